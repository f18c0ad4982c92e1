/* Each edge is kept once, pointing at its end of higher rank. A triangle is then found once, from its lowest node u:
 * with the row of u marked, it is a marked entry in the row of one of those neighbours. Nodes go by their ranks here,
 * so the marks that are read most, those of the hubs, lie together in the cache. */
#include "core/structure/triangles.h"

#include <assert.h>

#include "core/structure/upward.h"

enum { ENTRIES_PER_PIECE = 2048, ROWS_AHEAD = 8, NODES_PER_LINE = 64 / sizeof(ew_node) };
static_assert(2 * ROWS_AHEAD <= EW_SIEVE_PADDING, "looking ahead must stay inside");

typedef struct {
    ew_graph up; /* by rank */
    ew_node *rank;
    size_t max_row;
    uint32_t *scratch; /* for each slot: a mark for each node, then a count for each entry of a row */
    uint64_t *found;   /* by rank */
    uint64_t *triangles;
    double *products; /* with values: for each entry, the sum over the triangles that were found from its row */
} search;

static inline __attribute__((always_inline)) void prefetch_rows(const search *s, uint64_t e) {
    const ew_node *ahead = s->up.targets + s->up.offsets[s->up.targets[e + ROWS_AHEAD]];
    __builtin_prefetch(s->up.offsets + s->up.targets[e + 2 * ROWS_AHEAD]);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + NODES_PER_LINE);
}

/* Counts the marked entries in the row of the node at targets[e], and credits each to its mark. */
static inline uint32_t close_triangles(const search *s, uint64_t e, const uint32_t *marks, uint32_t *counts) {
    prefetch_rows(s, e);
    ew_node v = s->up.targets[e];
    uint32_t closed = 0;
    for (const ew_node *w = s->up.targets + s->up.offsets[v], *end = s->up.targets + s->up.offsets[v + 1]; w < end; w++)
        if (marks[*w]) {
            counts[marks[*w] - 1]++;
            closed++;
        }
    return closed;
}

/* The same, and credits each triangle's product to its two entries in the row that begins at `first`. */
static inline uint32_t weigh_triangles(const search *s, uint64_t first, uint64_t e, const uint32_t *marks,
                                       uint32_t *counts) {
    prefetch_rows(s, e);
    ew_node v = s->up.targets[e];
    uint32_t closed = 0;
    for (uint64_t third = s->up.offsets[v], end = s->up.offsets[v + 1]; third < end; third++)
        if (marks[s->up.targets[third]]) {
            uint32_t i = marks[s->up.targets[third]] - 1;
            double product = s->up.values[e] * s->up.values[first + i] * s->up.values[third];
            s->products[e] += product;
            s->products[first + i] += product;
            counts[i]++;
            closed++;
        }
    return closed;
}

static void add_triangles(const search *s, ew_node u, uint64_t count) {
    if (count)
        __atomic_fetch_add(&s->found[u], count, __ATOMIC_RELAXED);
}

static void search_rows(void *context, ew_piece piece) {
    const search *s = context;
    uint32_t *marks = s->scratch + piece.slot * (s->up.n + s->max_row), *counts = marks + s->up.n;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        const ew_node *row = s->up.targets + s->up.offsets[u];
        uint32_t length = (uint32_t)(s->up.offsets[u + 1] - s->up.offsets[u]);
        uint64_t own = 0;
        if (length < 2)
            continue;
        for (uint32_t i = 0; i < length; i++)
            marks[row[i]] = i + 1;
        for (uint32_t i = 0; i < length; i++) {
            uint64_t first = s->up.offsets[u];
            uint32_t closed = s->up.values ? weigh_triangles(s, first, first + i, marks, counts)
                                           : close_triangles(s, first + i, marks, counts);
            counts[i] += closed;
            own += closed;
        }
        add_triangles(s, u, own);
        for (uint32_t i = 0; i < length; i++) {
            add_triangles(s, row[i], counts[i]);
            marks[row[i]] = counts[i] = 0;
        }
    }
}

static void restore_order(void *context, ew_piece piece) {
    const search *s = context;
    for (size_t u = piece.begin; u < piece.end; u++)
        s->triangles[u] = s->found[s->rank[u]];
}

static ew_status find_triangles(ew_task *t, const ew_graph *g, search *s) {
    EW_NEW(t, s->found, g->n);
    EW_TRY(ew_ranked_upward_graph(t, g, &s->rank, &s->up));
    s->max_row = ew_longest_row(&s->up);
    ew_pieces pieces = ew_pieces_of_rows(s->up.offsets, g->n, ENTRIES_PER_PIECE);
    EW_NEW(t, s->scratch, ew_slots(t, pieces) * (g->n + s->max_row));
    EW_TRY(ew_for_progress(t, pieces, search_rows, s));
    return ew_for(t, ew_pieces_of(g->n, 1 << 15), restore_order, s);
}

ew_status ew_triangles(ew_task *t, const ew_graph *g, uint64_t *triangles) {
    ew_scope scope = ew_scope_open(t);
    EW_TRY(
        find_triangles(t, &(ew_graph){g->n, g->directed, g->offsets, g->targets}, &(search){.triangles = triangles}));
    ew_scope_close(t, scope);
    return EW_OK;
}

/* One thread adds the entries' products to their nodes, so that the order of the additions is always the same. The
 * lowest node of a triangle has both of the entries that were credited. */
ew_status ew_weighted_triangles(ew_task *t, const ew_graph *g, uint64_t *triangles, double *sums) {
    assert(g->values);
    ew_scope scope = ew_scope_open(t);
    search s = {.triangles = triangles};
    double *by_rank;
    size_t unchecked = 0;
    EW_NEW(t, by_rank, g->n);
    EW_NEW(t, s.products, ew_entries(g) / 2);
    EW_TRY(find_triangles(t, g, &s));
    for (ew_node u = 0; u < g->n; u++) {
        for (uint64_t e = s.up.offsets[u]; s.found[u] && e < s.up.offsets[u + 1]; e++) {
            by_rank[u] += s.products[e] / 2;
            by_rank[s.up.targets[e]] += s.products[e];
        }
        EW_TRY(ew_check_after(t, &unchecked, s.up.offsets[u + 1] - s.up.offsets[u]));
    }
    for (ew_node u = 0; u < g->n; u++)
        sums[u] = by_rank[s.rank[u]];
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_clustering ew_clustering_from(const ew_graph *g, const uint64_t *triangles, double *score) {
    uint64_t corners = 0;
    double all_pairs = 0, sum = 0;
    for (ew_node u = 0; u < g->n; u++) {
        double degree = ew_degree(g, u), pairs = degree * (degree - 1) / 2;
        double coefficient = triangles[u] ? (double)triangles[u] / pairs : 0;
        if (score)
            score[u] = coefficient;
        corners += triangles[u];
        all_pairs += pairs;
        sum += coefficient;
    }
    return corners ? (ew_clustering){corners / 3, sum / g->n, (double)corners / all_pairs} : (ew_clustering){0};
}
