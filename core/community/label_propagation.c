#include "core/community/label_propagation.h"

#include <assert.h>

#include "core/base/random.h"

enum { BATCH_BITS = 3, BATCHES = 1 << BATCH_BITS, ENTRIES_PER_PIECE = 1 << 13, SHORT_ROW = 4 };

/* At first a tie goes to the label of highest priority, which lets borders move and makes for better communities. After
 * so many rounds a node keeps its own label in a tie, so that no label runs down a whole path. */
enum { OPEN_ROUNDS = 32 };
static const double SAME_WEIGHT = 1e-12;

/* If one node in so many has moved, it is cheaper to visit all than to find their neighbours. And if one in so many is
 * to be visited, it pays to list them in order. */
enum { VISIT_ALL_SHARE = 4, ORDERED_SHARE = 32 };

/* What a label has got from a node's neighbours. A weight is set back to 0 after each visit. A count never is: each
 * visit counts up from a floor that lies above all earlier counts. */
typedef union {
    double weight;
    uint64_t count;
} vote;

typedef struct {
    const ew_graph *g;
    ew_node *label;      /* g->n for a node that has none */
    bool *fixed;         /* whether each node keeps its label */
    vote *votes;         /* for each slot: one for each label, one for none, and then the floor */
    atomic_bool *queued; /* whether each node is to be visited in the next round */
    ew_node *queue;      /* those nodes, in any order */
    atomic_size_t count; /* of them */
    ew_node *dealt;      /* this round's nodes, batch by batch; then those that have moved */
    const ew_node *batch;
    size_t batch_size;
    uint64_t deal; /* the seed of this round's batches */
    uint32_t salt; /* of the labels' priorities */
    bool keeps_ties;
} propagation;

/* Labels have a random order of priority, the same in every round. The two factors are inverses modulo 2^32. */
static inline uint32_t priority_of(uint32_t salt, ew_node label) {
    return (label ^ salt) * 0x9e3779b1U;
}

static inline ew_node label_with(uint32_t salt, uint32_t priority) {
    return (priority * 0xe8b2f51U) ^ salt;
}

/* With few neighbours, comparing all pairs is quicker than a table, and needs no branch. All of them have labels. */
static inline ew_node choose_among_few(const propagation *p, ew_node u) {
    const ew_node *row = ew_neighbors(p->g, u);
    uint32_t degree = ew_degree(p->g, u), seen[SHORT_ROW];
    uint64_t best = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < SHORT_ROW; i++) {
        uint64_t earlier = 0;
        seen[i] = priority_of(p->salt, p->label[row[EW_MIN(i, degree - 1)]]);
        for (uint32_t j = 0; j < i; j++)
            earlier += seen[j] == seen[i];
        best = EW_MAX(best, (earlier << 32 | seen[i]) & -(uint64_t)(i < degree));
    }
    return label_with(p->salt, (uint32_t)best);
}

static inline ew_node choose_by_count(const propagation *p, ew_node u, vote *votes) {
    const ew_node *row = ew_neighbors(p->g, u), *label = p->label, own = label[u], none = p->g->n;
    uint32_t degree = ew_degree(p->g, u), salt = p->salt, for_own = 0;
    for (uint32_t i = 0; i < degree; i++) {
        __builtin_prefetch(votes + label[row[i]]);
        for_own += label[row[i]] == own;
    }
    if (for_own > degree / 2 && own != none)
        return own;
    uint64_t floor = votes[none + 1].count, best = 0;
    votes[none + 1].count += degree;
    for (uint32_t i = 0; i < degree; i++) {
        ew_node other = label[row[i]];
        uint64_t count = votes[other].count = EW_MAX(votes[other].count, floor) + 1;
        best = EW_MAX(best, ((count - floor) << 32 | priority_of(salt, other)) & -(uint64_t)(other != none));
    }
    return best >> 32 > (p->keeps_ties && own != none ? for_own : 0) ? label_with(salt, (uint32_t)best) : own;
}

static inline ew_node choose_by_weight(const propagation *p, ew_node u, vote *votes) {
    const ew_graph g = *p->g;
    const ew_node *label = p->label;
    for (uint64_t entry = g.offsets[u]; entry < g.offsets[u + 1]; entry++)
        votes[label[g.targets[entry]]].weight += g.values[entry];
    votes[g.n].weight = 0;
    double for_own = votes[label[u]].weight;
    unsigned __int128 best = 0;
    for (uint64_t entry = g.offsets[u]; entry < g.offsets[u + 1]; entry++) {
        ew_node other = label[g.targets[entry]];
        /* Numbers that are not negative sort as their bits do. */
        best = EW_MAX(best, (unsigned __int128)votes[other].count << 64 | priority_of(p->salt, other));
        votes[other].weight = 0;
    }
    double most = (vote){.count = (uint64_t)(best >> 64)}.weight;
    return most > (p->keeps_ties ? for_own * (1 + SAME_WEIGHT) : 0) ? label_with(p->salt, (uint32_t)best) : label[u];
}

/* The queue has been dealt, so it has room for the choices. */
static void choose_all(void *context, ew_piece piece) {
    enum { OFFSETS_AHEAD = 16, ROW_AHEAD = 8, NODES_PER_LINE = 64 / sizeof(ew_node) };
    const propagation *p = context;
    const ew_graph *g = p->g;
    vote *votes = p->votes + piece.slot * ((size_t)g->n + 2);
    for (size_t i = piece.begin; i < piece.end; i++) {
        if (i + OFFSETS_AHEAD < p->batch_size) {
            __builtin_prefetch(g->offsets + p->batch[i + OFFSETS_AHEAD]);
            const ew_node *row = ew_neighbors(g, p->batch[i + ROW_AHEAD]);
            __builtin_prefetch(row);
            __builtin_prefetch(row + EW_MIN(ew_degree(g, p->batch[i + ROW_AHEAD]), NODES_PER_LINE));
        }
        ew_node u = p->batch[i];
        bool few = !p->keeps_ties && ew_degree(g, u) - 1 < SHORT_ROW;
        p->queue[i] = g->values ? choose_by_weight(p, u, votes)
                      : few     ? choose_among_few(p, u)
                                : choose_by_count(p, u, votes);
    }
}

static ew_pieces pieces_of_nodes(const ew_graph *g, size_t count) {
    return ew_pieces_of(count, 1 + ENTRIES_PER_PIECE * (uint64_t)g->n / (ew_entries(g) + g->n));
}

static inline unsigned batch_of(const propagation *p, ew_node u) {
    return ew_mix(p->deal + u) >> (64 - BATCH_BITS);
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

static ew_status propagate(ew_task *t, propagation *p, uint64_t open_rounds, uint64_t seed) {
    list_nodes(p, true);
    for (uint64_t round = 0; p->count > 0; round++) {
        size_t moved;
        p->deal = ew_subseed(seed, round);
        p->keeps_ties = round >= open_rounds;
        EW_TRY(run_round(t, p, &moved));
        bool all = !p->keeps_ties && moved > p->g->n / VISIT_ALL_SHARE;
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
    propagation p = {g, label, .salt = (uint32_t)ew_mix(seed + 1)};
    bool any = false;
    EW_NEW(t, p.fixed, g->n);
    EW_NEW(t, p.queued, g->n);
    EW_NEW(t, p.queue, g->n);
    EW_NEW(t, p.dealt, g->n);
    EW_NEW(t, p.votes, ew_slots(t, ew_pieces_of(g->n, 1)) * ((size_t)g->n + 2));
    for (ew_node u = 0; u < g->n; u++) {
        any |= label[u] != EW_NONE;
        p.fixed[u] = fixed && label[u] != EW_NONE;
        label[u] = EW_MIN(label[u], g->n);
    }
    if (any)
        EW_TRY(propagate(t, &p, 0, seed));
    for (ew_node u = 0; u < g->n; u++) {
        p.fixed[u] = label[u] < g->n;
        label[u] = p.fixed[u] ? label[u] : u;
    }
    EW_TRY(propagate(t, &p, OPEN_ROUNDS, seed));
    ew_scope_close(t, scope);
    return EW_OK;
}
