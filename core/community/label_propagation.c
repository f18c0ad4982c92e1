#include "core/community/label_propagation.h"

#include <assert.h>
#include <float.h>

#include "core/base/random.h"
#include "core/paths/heap.h"

enum { BATCH_BITS = 3, BATCHES = 1 << BATCH_BITS, ENTRIES_PER_PIECE = 1 << 13, SHORT_ROW = 4 };

/* At first a tie goes to the label of highest priority, which lets borders move and makes for better communities. After
 * so many rounds a node keeps its own label in a tie, so that no label runs down a whole path. */
enum { OPEN_ROUNDS = 32 };
static const double SAME_WEIGHT = 1e-12;

/* If one node in so many has moved, it is cheaper to visit all than to find their neighbours. And if one in so many
 * has, it pays to list their neighbours in order. */
enum { VISIT_ALL_SHARE = 2, ORDERED_SHARE = 128 };

/* With weights, the rounds give way to finish_by_weight() after so many visits for each node. */
enum { MAX_VISITS = 64 };
static_assert((int)MAX_VISITS > OPEN_ROUNDS, "by then ties must be kept, and the queued nodes marked");

/* What a label has got from a node's neighbours. A weight is set back to 0 after each visit. A count never is: each
 * visit counts up from a floor that lies above all earlier counts. */
typedef union {
    double weight;
    uint64_t count;
} vote;

typedef struct {
    const ew_graph *g;
    ew_node *label;      /* g->n for a node that has none */
    uint32_t *size;      /* of each label: how many nodes have it */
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

/* Of labels with equal votes, the one with more nodes has priority, so that scraps join their neighbours. Among equally
 * large ones it is a random order, the same in every round. */
static inline uint32_t priority_of(const propagation *p, ew_node label) {
    enum { RANDOM_BITS = 22, LARGE = (1 << (32 - RANDOM_BITS)) - 1 };
    return EW_MIN(p->size[label], LARGE) << RANDOM_BITS | (label ^ p->salt) * 0x9e3779b1U >> (32 - RANDOM_BITS);
}

/* The best label so far, whose merit is its votes and then its priority. */
typedef struct {
    uint64_t merit;
    ew_node label;
} choice;

static inline choice better_of(choice best, uint64_t merit, ew_node label) {
    ew_node better = -(ew_node)(merit > best.merit);
    return (choice){EW_MAX(best.merit, merit), best.label ^ ((best.label ^ label) & better)};
}

/* With few neighbours, comparing all pairs is quicker than a table, and needs no branch. All of them have labels. */
static inline ew_node choose_among_few(const propagation *p, ew_node u) {
    const ew_node *row = ew_neighbors(p->g, u);
    uint32_t degree = ew_degree(p->g, u), seen[SHORT_ROW];
    choice best = {0};
#pragma GCC unroll 4
    for (uint32_t i = 0; i < SHORT_ROW; i++) {
        uint64_t count = 1;
        seen[i] = p->label[row[EW_MIN(i, degree - 1)]];
        for (uint32_t j = 0; j < i; j++)
            count += seen[j] == seen[i];
        best = better_of(best, (count << 32 | priority_of(p, seen[i])) & -(uint64_t)(i < degree), seen[i]);
    }
    return best.label;
}

static inline ew_node choose_by_count(const propagation *p, ew_node u, vote *votes) {
    const ew_node *row = ew_neighbors(p->g, u), *label = p->label, own = label[u], none = p->g->n;
    uint32_t degree = ew_degree(p->g, u), for_own = 0;
    for (uint32_t i = 0; i < degree; i++) {
        __builtin_prefetch(votes + label[row[i]]);
        for_own += label[row[i]] == own;
    }
    if (for_own > degree / 2 && own != none)
        return own;
    uint64_t floor = votes[none + 1].count;
    choice best = {0};
    votes[none + 1].count += degree;
    for (uint32_t i = 0; i < degree; i++) {
        ew_node other = label[row[i]];
        uint64_t count = votes[other].count = EW_MAX(votes[other].count, floor) + 1;
        best = better_of(best, ((count - floor) << 32 | priority_of(p, other)) & -(uint64_t)(other != none), other);
    }
    return best.merit >> 32 > (p->keeps_ties && own != none ? for_own : 0) ? best.label : own;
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
        best =
            EW_MAX(best, (unsigned __int128)votes[other].count << 64 | (uint64_t)priority_of(p, other) << 32 | other);
        votes[other].weight = 0;
    }
    double most = (vote){.count = (uint64_t)(best >> 64)}.weight;
    return most > (p->keeps_ties ? for_own * (1 + SAME_WEIGHT) : 0) ? (ew_node)best : label[u];
}

/* The queue has been dealt, so it has room for the choices. */
static void choose_all(void *context, ew_piece piece) {
    enum { OFFSETS_AHEAD = 16, ROW_AHEAD = 8, NODES_PER_LINE = 64 / sizeof(ew_node) };
    propagation copy = *(const propagation *)context, *p = &copy; /* copies stay in registers across the stores */
    const ew_graph graph = *p->g, *g = p->g = &graph;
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

/* Gives the batch's nodes their choices, lists those that this changes, and returns their count. */
static size_t make_moves(const propagation *p, ew_node *moved) {
    ew_node *label = p->label, *chosen = p->queue;
    size_t count = 0;
    for (size_t i = 0; i < p->batch_size; i++) {
        ew_node u = moved[count] = p->batch[i], other = chosen[count] = chosen[i];
        count += label[u] != other;
    }
    for (size_t i = 0; i < count; i++) {
        p->size[label[moved[i]]]--;
        p->size[label[moved[i]] = chosen[i]]++;
    }
    return count;
}

/* Visits the nodes of the queue, and leaves those that moved in p->dealt. */
static ew_status run_round(ew_task *t, propagation *p, size_t *moved) {
    size_t ends[BATCHES + 1] = {0}, count = p->count, kept = 0;
    const propagation same = *p;
    for (size_t i = 0; i < count; i++)
        ends[batch_of(&same, same.queue[i]) + 1]++;
    for (unsigned b = 0; b < BATCHES; b++)
        ends[b + 1] += ends[b];
    for (size_t i = 0; i < count; i++) {
        ew_node u = same.dealt[ends[batch_of(&same, same.queue[i])]++] = same.queue[i];
        atomic_store_explicit(&same.queued[u], false, memory_order_relaxed);
    }
    for (size_t b = 0, begin = 0; b < BATCHES; begin = ends[b++]) {
        p->batch = p->dealt + begin;
        p->batch_size = ends[b] - begin;
        if (p->batch_size > 0)
            EW_TRY(ew_for(t, pieces_of_nodes(p->g, p->batch_size), choose_all, p));
        kept += make_moves(p, p->dealt + kept);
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

/* The same where many have moved. It only marks them, without a branch, and leaves the queue to list_nodes(). */
static void mark_neighbors(void *context, ew_piece piece) {
    const propagation p = *(const propagation *)context;
    const ew_graph g = *p.g;
    atomic_bool ignored;
    for (size_t i = piece.begin; i < piece.end; i++) {
        ew_node u = p.dealt[i], own = p.label[u];
        const ew_node *row = ew_neighbors(&g, u);
        for (size_t first = 0, degree = ew_degree(&g, u); first < degree; first += SHORT_ROW)
#pragma GCC unroll 4
            for (size_t k = 0; k < SHORT_ROW; k++) {
                ew_node v = row[EW_MIN(first + k, degree - 1)];
                atomic_bool *marks[] = {&p.queued[v], &ignored};
                atomic_store_explicit(marks[p.label[v] == own], true, memory_order_relaxed);
            }
    }
}

/* Lists in order the nodes that may move: those that are queued, or all. */
static void list_nodes(propagation *p, bool all) {
    const propagation same = *p;
    size_t count = 0;
    for (ew_node u = 0, n = p->g->n; u < n; u++) {
        same.queue[count] = u;
        count += (all | atomic_load_explicit(&same.queued[u], memory_order_relaxed)) & !same.fixed[u];
    }
    p->count = count;
}

/* Lower for a node with a heavier edge. But a hub costs much to visit, so it waits for all nodes of a far lower degree.
 */
static double turn_of(const ew_graph *g, ew_node u) {
    enum { BITS_PER_CLASS = 4, EXPONENTS = 4096 }; /* the logarithms of all doubles lie closer together than that */
    int degree_class = ilogb(ew_degree(g, u) + 1.0) / BITS_PER_CLASS;
    double heaviest = DBL_MIN;
    for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++)
        heaviest = EW_MAX(heaviest, g->values[entry]);
    return degree_class * EXPONENTS - log2(heaviest);
}

/* Where weights fall steadily along a path, every label runs down all of it, one step a round. So the rest of the queue
 * is visited node by node, those with the heaviest edges first, and only the label that stays makes that journey. */
static ew_status finish_by_weight(ew_task *t, propagation *p) {
    const ew_graph *g = p->g;
    ew_heap heap;
    double *key;
    EW_TRY(ew_heap_open(t, g->n, &heap));
    EW_NEW(t, key, g->n);
    for (ew_node u = 0; u < g->n; u++)
        key[u] = turn_of(g, u);
    for (ew_node u = 0; u < g->n; u++) /* in order, which the queue is not */
        if (atomic_exchange_explicit(&p->queued[u], false, memory_order_relaxed))
            ew_heap_push(&heap, u, key[u]);
    for (size_t unchecked = 0; heap.count > 0;) {
        ew_node u = ew_heap_pop(&heap), chosen = choose_by_weight(p, u, p->votes);
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, u)));
        if (chosen == p->label[u])
            continue;
        p->size[p->label[u]]--;
        p->size[p->label[u] = chosen]++;
        for (const ew_node *v = ew_neighbors(g, u); v < ew_neighbors(g, u + 1); v++)
            if (p->label[*v] != chosen && !p->fixed[*v])
                ew_heap_push(&heap, *v, key[*v]);
    }
    return EW_OK;
}

static ew_status propagate(ew_task *t, propagation *p, uint64_t open_rounds, uint64_t seed) {
    memset(p->size, 0, p->g->n * sizeof *p->size);
    for (ew_node u = 0; u < p->g->n; u++)
        p->size[p->label[u]]++;
    list_nodes(p, true);
    for (uint64_t round = 0, visits = 0; p->count > 0; round++) {
        if (p->g->values && (visits += p->count) > (uint64_t)MAX_VISITS * p->g->n)
            return finish_by_weight(t, p);
        size_t moved;
        p->deal = ew_subseed(seed, round);
        p->keeps_ties = round >= open_rounds;
        EW_TRY(run_round(t, p, &moved));
        bool all = !p->keeps_ties && moved > p->g->n / VISIT_ALL_SHARE;
        bool many = moved > p->g->n / ORDERED_SHARE;
        p->count = 0;
        if (!all)
            EW_TRY(ew_for(t, pieces_of_nodes(p->g, moved), many ? mark_neighbors : queue_neighbors, p));
        if (many)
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
    EW_NEW(t, p.size, (size_t)g->n + 1);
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
