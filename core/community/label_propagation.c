#include "core/community/label_propagation.h"

#include <assert.h>

#include "core/base/random.h"

enum { BATCH_BITS = 3, BATCHES = 1 << BATCH_BITS, ENTRIES_PER_PIECE = 1 << 13, SHORT_ROW = 4 };

/* Lots let borders wander, which makes for better communities. After so many rounds a node keeps its label in a tie, so
 * that the search surely ends. */
enum { ROUNDS_WITH_LOTS = 32 };
static const double SAME_WEIGHT = 1e-12;

/* If one node in so many has moved, it is cheaper to visit all than to find their neighbours. And if one in so many is
 * to be visited, it pays to list them in order. */
enum { VISIT_ALL_SHARE = 4, ORDERED_SHARE = 32 };

typedef struct {
    const ew_graph *g;
    ew_node *label;      /* g->n for a node that has none */
    bool *fixed;         /* whether each node keeps its label */
    double *votes;       /* for each slot, the weight of each label; zeros between visits */
    atomic_bool *queued; /* whether each node is to be visited in the next round */
    ew_node *queue;      /* those nodes, in any order */
    atomic_size_t count; /* of them */
    ew_node *dealt;      /* this round's nodes, batch by batch; then those that have moved */
    const ew_node *batch;
    size_t batch_size;
    uint64_t salt; /* of this round's lots */
    bool draws_lots;
} propagation;

/* A label's ticket in the lottery among equals. Distinct labels have distinct tickets, and none is 0. */
static inline uint64_t ticket_of(uint32_t salt, ew_node label) {
    return (uint64_t)((label ^ salt) * 0x9e3779b1U | 1) << 32 | label;
}

/* Without weights, and with few neighbours, comparing all pairs is quicker than a table, and needs no branch. */
static inline ew_node choose_among_few(const propagation *p, ew_node u, uint32_t salt) {
    const ew_node *row = ew_neighbors(p->g, u), none = p->g->n, own = p->label[u];
    uint32_t degree = ew_degree(p->g, u);
    ew_node seen[SHORT_ROW];
    uint64_t best = own;
    for (uint32_t i = 0; i < SHORT_ROW; i++)
        seen[i] = p->label[row[i & -(uint32_t)(i < degree)]] * (i < degree) + none * (i >= degree);
    for (uint32_t i = 0; i < SHORT_ROW; i++) {
        uint64_t votes = 0;
        for (uint32_t j = 0; j < SHORT_ROW; j++)
            votes += seen[j] == seen[i];
        uint64_t rank = (votes << 60 | (ticket_of(salt, seen[i]) >> 36 << 32) | seen[i]) & -(uint64_t)(seen[i] != none);
        best = EW_MAX(best, rank);
    }
    return (ew_node)best;
}

static inline ew_node choose(const propagation *p, ew_node u, uint32_t salt, double *votes) {
    const ew_graph g = *p->g;
    const ew_node *label = p->label;
    for (uint64_t entry = g.offsets[u]; entry < g.offsets[u + 1]; entry++)
        votes[label[g.targets[entry]]] += ew_value(&g, entry);
    votes[g.n] = 0;
    double for_own = votes[label[u]], most = 0;
    unsigned __int128 best = 0;
    for (uint64_t entry = g.offsets[u]; entry < g.offsets[u + 1]; entry++) {
        ew_node other = label[g.targets[entry]];
        uint64_t bits; /* numbers that are not negative sort as their bits do */
        memcpy(&bits, &votes[other], sizeof bits);
        unsigned __int128 rank = (unsigned __int128)bits << 64 | ticket_of(salt, other);
        best = EW_MAX(best, rank);
        most = EW_MAX(most, votes[other]);
        votes[other] = 0;
    }
    return most > (p->draws_lots ? 0 : for_own * (1 + SAME_WEIGHT)) ? (ew_node)best : label[u];
}

/* The queue has been dealt, so it has room for the choices. */
static void choose_all(void *context, ew_piece piece) {
    enum { OFFSETS_AHEAD = 16, ROW_AHEAD = 8 };
    const propagation *p = context;
    const ew_graph *g = p->g;
    double *votes = p->votes + piece.slot * ((size_t)g->n + 1);
    for (size_t i = piece.begin; i < piece.end; i++) {
        if (i + OFFSETS_AHEAD < p->batch_size) {
            __builtin_prefetch(g->offsets + p->batch[i + OFFSETS_AHEAD]);
            __builtin_prefetch(ew_neighbors(g, p->batch[i + ROW_AHEAD]));
        }
        ew_node u = p->batch[i];
        uint32_t salt = (uint32_t)ew_mix(p->salt + u);
        bool few = !g->values && p->draws_lots && ew_degree(g, u) - 1 < SHORT_ROW;
        p->queue[i] = few ? choose_among_few(p, u, salt) : choose(p, u, salt, votes);
    }
}

static ew_pieces pieces_of_nodes(const ew_graph *g, size_t count) {
    return ew_pieces_of(count, 1 + ENTRIES_PER_PIECE * (uint64_t)g->n / (ew_entries(g) + g->n));
}

static inline unsigned batch_of(const propagation *p, ew_node u) {
    return ew_mix(p->salt + u) >> (64 - BATCH_BITS);
}

/* Visits the nodes of the queue, and leaves those that moved in p->dealt. */
static ew_status run_round(ew_task *t, propagation *p, size_t *moved) {
    size_t ends[BATCHES + 1] = {0}, count = p->count, kept = 0;
    for (size_t i = 0; i < count; i++)
        ends[batch_of(p, p->queue[i]) + 1]++;
    for (unsigned b = 0; b < BATCHES; b++)
        ends[b + 1] += ends[b];
    for (size_t i = 0; i < count; i++) {
        ew_node u = p->dealt[ends[batch_of(p, p->queue[i])]++] = p->queue[i];
        atomic_store_explicit(&p->queued[u], false, memory_order_relaxed);
    }
    for (size_t b = 0, begin = 0; b < BATCHES; begin = ends[b++]) {
        p->batch = p->dealt + begin;
        p->batch_size = ends[b] - begin;
        if (p->batch_size > 0)
            EW_TRY(ew_for(t, pieces_of_nodes(p->g, p->batch_size), choose_all, p));
        for (size_t i = 0; i < p->batch_size; i++) {
            ew_node u = p->dealt[kept] = p->batch[i];
            kept += p->label[u] != p->queue[i];
            p->label[u] = p->queue[i];
        }
    }
    *moved = kept;
    return EW_OK;
}

static void append_to_queue(propagation *p, const ew_node *nodes, size_t count) {
    memcpy(p->queue + atomic_fetch_add(&p->count, count), nodes, count * sizeof *nodes);
}

static void queue_neighbors(void *context, ew_piece piece) {
    enum { AT_ONCE = 256 };
    propagation *p = context;
    ew_node found[AT_ONCE];
    size_t count = 0;
    for (size_t i = piece.begin; i < piece.end; i++) {
        ew_node u = p->dealt[i];
        for (const ew_node *v = ew_neighbors(p->g, u), *end = v + ew_degree(p->g, u); v < end; v++) {
            if (p->label[*v] == p->label[u] || p->fixed[*v] ||
                atomic_load_explicit(&p->queued[*v], memory_order_relaxed) ||
                atomic_exchange_explicit(&p->queued[*v], true, memory_order_relaxed))
                continue;
            found[count++] = *v;
            if (count == AT_ONCE) {
                append_to_queue(p, found, count);
                count = 0;
            }
        }
    }
    append_to_queue(p, found, count);
}

/* Lists in order the nodes that are queued, or all that may move. */
static void list_nodes(propagation *p, bool all) {
    size_t count = 0;
    for (ew_node u = 0, n = p->g->n; u < n; u++) {
        p->queue[count] = u;
        count += all ? !p->fixed[u] : atomic_load_explicit(&p->queued[u], memory_order_relaxed);
    }
    p->count = count;
}

static ew_status propagate(ew_task *t, propagation *p, uint64_t seed) {
    list_nodes(p, true);
    for (uint64_t round = 0; p->count > 0; round++) {
        size_t moved;
        p->salt = ew_subseed(seed, round);
        p->draws_lots = round < ROUNDS_WITH_LOTS;
        EW_TRY(run_round(t, p, &moved));
        bool all = p->draws_lots && moved > p->g->n / VISIT_ALL_SHARE;
        p->count = 0;
        if (!all)
            EW_TRY(ew_for(t, pieces_of_nodes(p->g, moved), queue_neighbors, p));
        if (all || p->count > p->g->n / ORDERED_SHARE)
            list_nodes(p, all);
        EW_TRY(ew_progress(t, 1 - (double)p->count / p->g->n));
    }
    return EW_OK;
}

ew_status ew_label_propagation(ew_task *t, const ew_graph *g, bool fixed, uint64_t seed, ew_node *label) {
    assert(!g->directed);
    ew_scope scope = ew_scope_open(t);
    propagation p = {g, label};
    bool any = false;
    EW_NEW(t, p.fixed, g->n);
    EW_NEW(t, p.queued, g->n);
    EW_NEW(t, p.queue, g->n);
    EW_NEW(t, p.dealt, g->n);
    EW_NEW(t, p.votes, ew_slots(t, ew_pieces_of(g->n, 1)) * ((size_t)g->n + 1));
    for (ew_node u = 0; u < g->n; u++) {
        any |= label[u] != EW_NONE;
        p.fixed[u] = fixed && label[u] != EW_NONE;
        label[u] = EW_MIN(label[u], g->n);
    }
    if (any)
        EW_TRY(propagate(t, &p, seed));
    for (ew_node u = 0; u < g->n; u++) {
        p.fixed[u] = label[u] < g->n;
        label[u] = p.fixed[u] ? label[u] : u;
    }
    EW_TRY(propagate(t, &p, seed));
    ew_scope_close(t, scope);
    return EW_OK;
}
