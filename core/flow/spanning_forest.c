#include "core/flow/spanning_forest.h"

#include <assert.h>

#include "core/base/sort.h"

/* So many edges for each node go first, if the graph has twice as many. A sample finds the last of them. */
static const double FIRST_EDGES_PER_NODE = 1.5;
enum { SAMPLES = 1024, EDGES_PER_PIECE = 1 << 14, TREES_PER_PIECE = 1 << 13 };

/* An edge between two trees. */
typedef struct __attribute__((packed, aligned(4))) {
    uint64_t key; /* the best edge has the least */
    uint32_t row; /* in the list of edges */
    uint32_t a, b;
} tree_link;

/* A tree's best link so far. The key is inverted, so that zeros stand for none. */
typedef struct {
    uint64_t merit;
    uint64_t link; /* its row in the high half, and in the low half the exclusive or of its trees */
} offer;

/* The trees for which a part has offers. Where near nodes have near numbers, most of its memory is never touched. */
typedef struct {
    uint32_t first, last;
} tree_range;

/* The links that come from one piece of the edges. They stay in order. */
typedef struct {
    tree_link *links;
    size_t count;
} link_run;

typedef enum { ALL_EDGES, FIRST_EDGES, OTHER_EDGES } edge_batch;

typedef struct {
    ew_task *task;
    ew_edge_list edges;
    uint64_t flip; /* turns keys round for a maximum */
    ew_pieces pieces;
    _Atomic uint8_t *chosen; /* for each edge */

    edge_batch batch;
    ew_keyed last_first; /* the key and row of the worst edge that goes first */
    uint32_t *tree_of;   /* for each node, in the forest of those */
    tree_link *spare;    /* a piece's worth for each slot */
    link_run *runs;      /* for each piece */

    uint32_t trees;
    unsigned parts; /* the runs are shared out among so many, each with its own offers for all trees */
    offer *offers;
    size_t offer_room;
    tree_range *ranges;       /* for each part */
    _Atomic uint32_t *joined; /* for each tree, one that it becomes part of; itself if it has no link */
    uint32_t *renamed;        /* each tree's number in the next round; EW_NONE if it is finished */
} boruvka;

static uint64_t key_of_row(const boruvka *b, size_t row) {
    return b->edges.values ? ew_key_of_f64(b->edges.values[row]) ^ b->flip : 0;
}

static void find_last_first(boruvka *b, double share) {
    ew_keyed sample[SAMPLES], scratch[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t row = i * b->edges.count / SAMPLES;
        sample[i] = (ew_keyed){key_of_row(b, row), .index = row};
    }
    ew_sort_keyed(sample, SAMPLES, scratch);
    b->last_first = sample[(size_t)(share * SAMPLES)];
}

/* The loops below have no branch that depends on the lengths, for it would be mispredicted half of the time. So a loop
 * that keeps some links writes every one, and the next overwrites one that is not wanted. */
static void list_links(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    tree_link *spare = b.spare + piece.slot * b.pieces.grain;
    size_t count = 0;
    for (size_t row = piece.begin; row < piece.end; row++) {
        tree_link e = {key_of_row(&b, row), (uint32_t)row, b.edges.sources[row], b.edges.targets[row]};
        if (b.batch == OTHER_EDGES) {
            e.a = b.tree_of[e.a];
            e.b = b.tree_of[e.b];
        }
        spare[count] = e;
        count += (e.a != e.b) & (b.batch != FIRST_EDGES || e.key < b.last_first.key + (row <= b.last_first.index));
    }
    b.runs[piece.index] = (link_run){ew_resize(b.task, NULL, count, sizeof *spare), count};
    if (b.runs[piece.index].links)
        memcpy(b.runs[piece.index].links, spare, count * sizeof *spare);
}

static void raise_offer(offer *best, offer other) {
    uint64_t better = -(uint64_t)(other.merit > best->merit);
    best->merit ^= (best->merit ^ other.merit) & better;
    best->link ^= (best->link ^ other.link) & better;
}

static void make_offers(void *context, ew_piece part) {
    const boruvka b = *(const boruvka *)context;
    offer *best = b.offers + part.index * b.trees;
    tree_range range = {UINT32_MAX, 0};
    for (size_t i = part.index * b.pieces.count / b.parts; i < (part.index + 1) * b.pieces.count / b.parts; i++)
        for (const tree_link *at = b.runs[i].links, *end = at + b.runs[i].count; at < end; at++) {
            tree_link e = *at;
            offer o = {~e.key, (uint64_t)e.row << 32 | (e.a ^ e.b)};
            raise_offer(&best[e.a], o);
            raise_offer(&best[e.b], o);
            range = (tree_range){EW_MIN(range.first, EW_MIN(e.a, e.b)), EW_MAX(range.last, EW_MAX(e.a, e.b))};
        }
    b.ranges[part.index] = range;
}

/* Leaves the offers as zeros for the next round. */
static void take_offers(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    for (uint32_t tree = (uint32_t)piece.begin; tree < piece.end; tree++) {
        offer best = {0};
        for (size_t part = 0; part < b.parts; part++)
            if (tree >= b.ranges[part].first && tree <= b.ranges[part].last) {
                raise_offer(&best, b.offers[part * b.trees + tree]);
                b.offers[part * b.trees + tree] = (offer){0};
            }
        atomic_init(&b.joined[tree], (uint32_t)best.link ^ tree);
        if (best.merit)
            atomic_store_explicit(&b.chosen[best.link >> 32], true, memory_order_relaxed);
    }
}

/* The links lead at last to two trees that took the same one, and the lower stands for all. Each step halves the path;
 * a racing store does no harm, for any tree further along will do. */
static void find_roots(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    for (uint32_t tree = (uint32_t)piece.begin; tree < piece.end; tree++) {
        uint32_t at = tree, next = b.joined[at];
        for (uint32_t after; (after = b.joined[next]) != at; next = b.joined[at = after])
            atomic_store_explicit(&b.joined[at], after, memory_order_relaxed);
        b.renamed[tree] = at == next && b.batch != FIRST_EDGES ? EW_NONE : EW_MIN(at, next);
    }
}

/* Numbers the roots from 0, and gives each tree its root's number. */
static uint32_t number_roots(const boruvka *b) {
    uint32_t *renamed = b->renamed, count = 0, trees = b->trees;
    for (uint32_t tree = 0; tree < trees; tree++) {
        atomic_init(&b->joined[tree], count);
        count += renamed[tree] == tree;
    }
    return count;
}

static void rename_trees(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    for (size_t tree = piece.begin; tree < piece.end; tree++)
        if (b.renamed[tree] != EW_NONE)
            b.renamed[tree] = b.joined[b.renamed[tree]];
}

static void follow_trees(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    for (size_t u = piece.begin; u < piece.end; u++)
        b.tree_of[u] = b.renamed[b.tree_of[u]];
}

static void drop_inner_links(void *context, ew_piece piece) {
    const boruvka b = *(const boruvka *)context;
    tree_link *links = b.runs[piece.index].links;
    size_t kept = 0;
    for (size_t i = 0, count = b.runs[piece.index].count; i < count; i++) {
        tree_link e = {links[i].key, links[i].row, b.renamed[links[i].a], b.renamed[links[i].b]};
        links[kept] = e;
        kept += e.a != e.b;
    }
    b.runs[piece.index].count = kept;
}

static size_t count_links(const boruvka *b) {
    size_t count = 0;
    for (size_t i = 0; i < b->pieces.count; i++)
        count += b->runs[i].count;
    return count;
}

static ew_status grow_trees(ew_task *t, boruvka *b, edge_batch batch) {
    ew_scope scope = ew_scope_open(t);
    b->batch = batch;
    EW_TRY(ew_for(t, b->pieces, list_links, b));
    while (count_links(b) > 0) {
        ew_pieces trees = ew_pieces_of(b->trees, TREES_PER_PIECE);
        b->parts = (unsigned)EW_MIN(ew_slots(t, b->pieces), b->offer_room / b->trees);
        EW_TRY(ew_for(t, ew_pieces_of(b->parts, 1), make_offers, b));
        EW_TRY(ew_for(t, trees, take_offers, b));
        EW_TRY(ew_for(t, trees, find_roots, b));
        b->trees = number_roots(b);
        EW_TRY(ew_for(t, trees, rename_trees, b));
        EW_TRY(ew_for(t, b->pieces, drop_inner_links, b));
        if (batch == FIRST_EDGES)
            EW_TRY(ew_for(t, ew_pieces_of(b->edges.n, TREES_PER_PIECE), follow_trees, b));
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

static ew_status choose_edges(ew_task *t, boruvka *b) {
    ew_node n = b->trees = b->edges.n;
    size_t slots = ew_slots(t, b->pieces);
    b->offer_room = EW_MIN(slots * n, n + b->edges.count);
    EW_NEW(t, b->offers, b->offer_room);
    EW_NEW(t, b->ranges, slots);
    EW_NEW(t, b->spare, slots * b->pieces.grain);
    EW_NEW(t, b->runs, b->pieces.count);
    EW_NEW(t, b->joined, n);
    EW_NEW(t, b->renamed, n);
    if ((double)b->edges.count <= 2 * FIRST_EDGES_PER_NODE * n)
        return grow_trees(t, b, ALL_EDGES);
    EW_NEW(t, b->tree_of, n);
    for (ew_node u = 0; u < n; u++)
        b->tree_of[u] = u;
    find_last_first(b, FIRST_EDGES_PER_NODE * n / (double)b->edges.count);
    EW_TRY(grow_trees(t, b, FIRST_EDGES));
    return grow_trees(t, b, OTHER_EDGES);
}

typedef struct {
    ew_edge_list edges;
    const _Atomic uint8_t *chosen;
    size_t *begin; /* of each piece's edges in the forest */
    ew_node *sources, *targets;
    double *lengths;
} forest_copy;

static void count_chosen(void *context, ew_piece piece) {
    const forest_copy c = *(const forest_copy *)context;
    size_t count = 0;
    for (size_t row = piece.begin; row < piece.end; row++)
        count += c.chosen[row];
    c.begin[piece.index + 1] = count;
}

static void copy_chosen(void *context, ew_piece piece) {
    const forest_copy c = *(const forest_copy *)context;
    for (size_t row = piece.begin, at = c.begin[piece.index], end = c.begin[piece.index + 1]; at < end; row++) {
        c.sources[at] = c.edges.sources[row];
        c.targets[at] = c.edges.targets[row];
        c.lengths[at] = c.edges.values ? c.edges.values[row] : 1;
        at += c.chosen[row];
    }
}

ew_status ew_spanning_forest(ew_task *t, const ew_edge_list *edges, bool maximum, ew_edge_list *forest) {
    assert(!edges->read);
    if (edges->count > UINT32_MAX)
        return ew_fail(t, EW_TOO_LARGE, "A spanning forest takes at most %u edges. Filter some out.", UINT32_MAX);
    boruvka b = {t, *edges, maximum ? UINT64_MAX : 0, ew_pieces_of(edges->count, EDGES_PER_PIECE)};
    EW_NEW(t, b.chosen, edges->count);
    ew_scope scope = ew_scope_open(t);
    EW_TRY(choose_edges(t, &b));
    ew_scope_close(t, scope);

    forest_copy c = {*edges, b.chosen};
    EW_NEW(t, c.begin, b.pieces.count + 1);
    EW_TRY(ew_for(t, b.pieces, count_chosen, &c));
    for (size_t i = 0; i < b.pieces.count; i++)
        c.begin[i + 1] += c.begin[i];
    size_t count = c.begin[b.pieces.count];
    EW_NEW(t, c.sources, count);
    EW_NEW(t, c.targets, count);
    EW_NEW(t, c.lengths, count);
    *forest = (ew_edge_list){edges->n, count, c.sources, c.targets, c.lengths};
    return ew_for(t, b.pieces, copy_chosen, &c);
}
