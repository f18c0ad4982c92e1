#include "core/flow/spanning_forest.h"

#include <assert.h>

/* A node's best edge out of its tree. */
typedef struct {
    double key; /* its length, negated for a maximum */
    ew_node to;
    uint32_t place; /* in the node's row */
} offer;

/* A tree goes by the number of one of its nodes. */
typedef struct {
    ew_graph graph;
    double sign;
    uint8_t *chosen;
    ew_node *live;            /* nodes with an edge out of their tree; each piece keeps its own from piece.begin on */
    uint32_t *live_count;     /* of each piece */
    uint32_t *tree;           /* of each live node; EW_NONE once it has dropped out */
    offer *offers;            /* of each live node */
    _Atomic ew_node *bidder;  /* for each tree, its node with the best offer; EW_NONE between rounds */
    _Atomic uint32_t *joined; /* for each tree, one that it has become part of, or itself */
} boruvka;

static void start_trees(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        b.live[u] = b.tree[u] = b.offers[u].to = u;
        atomic_init(&b.bidder[u], EW_NONE);
        atomic_init(&b.joined[u], u);
    }
    b.live_count[piece.index] = (uint32_t)(piece.end - piece.begin);
}

/* Whether an edge from a node of `tree` to v leaves it. A node that dropped out has all its neighbours in its tree. */
static bool leaves(const boruvka *b, uint32_t tree, ew_node v) {
    return (b->tree[v] != tree) & (b->tree[v] != EW_NONE);
}

/* Rows are sorted, so the first of equal lengths has the lowest ends. */
static offer best_offer(const boruvka *b, ew_node u) {
    const ew_node *neighbors = ew_neighbors(&b->graph, u);
    uint32_t tree = b->tree[u], degree = ew_degree(&b->graph, u);
    offer best = {INFINITY, EW_NONE};
    for (uint32_t i = 0; i < degree; i++) {
        double key = b->sign * ew_value(&b->graph, b->graph.offsets[u] + i);
        if (key < best.key && leaves(b, tree, neighbors[i]))
            best = (offer){key, neighbors[i], i};
    }
    return best;
}

static uint64_t ends_of(ew_node u, ew_node v) {
    return (uint64_t)EW_MIN(u, v) << 32 | EW_MAX(u, v);
}

static bool outbids(const boruvka *b, ew_node u, ew_node rival) {
    offer ours = b->offers[u], theirs = b->offers[rival];
    return ours.key != theirs.key ? ours.key < theirs.key : ends_of(u, ours.to) < ends_of(rival, theirs.to);
}

static void bid(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    for (size_t i = piece.begin, end = i + b.live_count[piece.index]; i < end; i++) {
        ew_node u = b.live[i];
        if (!leaves(&b, b.tree[u], b.offers[u].to))
            b.offers[u] = best_offer(&b, u);
        if (b.offers[u].to == EW_NONE)
            continue;
        _Atomic ew_node *bidder = &b.bidder[b.tree[u]];
        ew_node rival = *bidder;
        while ((rival == EW_NONE || outbids(&b, u, rival)) && !atomic_compare_exchange_weak(bidder, &rival, u))
            continue;
    }
}

/* Two trees may take the same edge. Then the lower stays as it is, and the higher joins it. */
static void join(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    for (size_t i = piece.begin, end = i + b.live_count[piece.index]; i < end; i++) {
        ew_node u = b.live[i], v = b.offers[u].to;
        if (b.bidder[b.tree[u]] != u)
            continue;
        bool mutual = b.bidder[b.tree[v]] == v && b.offers[v].to == u;
        b.chosen[b.graph.offsets[u] + b.offers[u].place] = true;
        if (!mutual)
            b.chosen[ew_entry_from(&b.graph, v, u)] = true;
        if (!mutual || b.tree[u] > b.tree[v])
            atomic_store_explicit(&b.joined[b.tree[u]], b.tree[v], memory_order_relaxed);
    }
}

/* Halves the path on its way. A racing store does no harm, for any tree further along will do. */
static uint32_t whole_tree(const boruvka *b, uint32_t tree) {
    for (;;) {
        uint32_t above = b->joined[tree], top = b->joined[above];
        if (above == top)
            return top;
        atomic_store_explicit(&b->joined[tree], top, memory_order_relaxed);
        tree = top;
    }
}

static void rename_trees(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    size_t kept = piece.begin;
    for (size_t i = piece.begin, end = i + b.live_count[piece.index]; i < end; i++) {
        ew_node u = b.live[i];
        if (b.offers[u].to == EW_NONE) {
            b.tree[u] = EW_NONE;
            continue;
        }
        if (b.bidder[b.tree[u]] == u)
            atomic_store_explicit(&b.bidder[b.tree[u]], EW_NONE, memory_order_relaxed);
        b.tree[u] = whole_tree(&b, b.tree[u]);
        b.live[kept++] = u;
    }
    b.live_count[piece.index] = (uint32_t)(kept - piece.begin);
}

ew_status ew_spanning_forest(ew_task *t, const ew_graph *g, bool maximum, uint8_t *chosen) {
    assert(!g->directed);
    boruvka b = {*g, maximum ? -1 : 1, chosen};
    ew_pieces pieces = ew_pieces_by_entries(g);
    ew_scope scope = ew_scope_open(t);
    EW_NEW(t, b.live, g->n);
    EW_NEW(t, b.live_count, pieces.count);
    EW_NEW(t, b.tree, g->n);
    EW_NEW(t, b.offers, g->n);
    EW_NEW(t, b.bidder, g->n);
    EW_NEW(t, b.joined, g->n);
    EW_TRY(ew_for(t, pieces, start_trees, &b));
    for (size_t live = g->n; live > 0;) {
        EW_TRY(ew_for(t, pieces, bid, &b));
        EW_TRY(ew_for(t, pieces, join, &b));
        EW_TRY(ew_for(t, pieces, rename_trees, &b));
        live = 0;
        for (size_t i = 0; i < pieces.count; i++)
            live += b.live_count[i];
    }
    ew_scope_close(t, scope);
    return EW_OK;
}
