/* Each edge is kept once, pointing at its end of higher rank. A triangle is then found once, from its lowest node u:
 * with the row of u marked, it is a marked entry in the row of one of those neighbours. Nodes go by their ranks here,
 * so the marks that are read most, those of the hubs, lie together in the cache. */
#include "core/structure/triangles.h"

#include <assert.h>

#include "core/graph/degree_order.h"

enum { ENTRIES_PER_PIECE = 2048, ROWS_AHEAD = 8, NODES_PER_LINE = 64 / sizeof(ew_node) };

typedef struct {
    const ew_graph *graph;
    ew_node *rank;
    uint64_t *offsets; /* by rank; these rows are not sorted */
    ew_node *targets;
    size_t max_row;
    uint32_t *scratch; /* for each slot: a mark for each node, then a count for each entry of a row */
    uint64_t *found;   /* by rank */
    uint64_t *triangles;

    /* Only if products are summed: */
    double *values;   /* of the entries */
    double *products; /* for each entry, the sum over the triangles that were found from its row */
} search;

static void count_higher_neighbors(void *context, ew_piece piece) {
    const search *s = context;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        const ew_node *row = ew_neighbors(s->graph, u);
        uint32_t above = 0;
        for (uint32_t i = 0; i < ew_degree(s->graph, u); i++)
            above += s->rank[row[i]] > s->rank[u];
        s->offsets[s->rank[u] + 1] = above;
    }
}

static void fill_rows(void *context, ew_piece piece) {
    const search *s = context;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        const ew_node *neighbor = ew_neighbors(s->graph, u), own = s->rank[u];
        for (uint64_t at = s->offsets[own], end = s->offsets[own + 1]; at < end; neighbor++) {
            s->targets[at] = s->rank[*neighbor];
            if (s->values)
                s->values[at] = s->graph->values[neighbor - s->graph->targets];
            at += s->rank[*neighbor] > own;
        }
    }
}

/* Ranks the nodes by degree, and builds the graph in which each edge points to its end of higher rank. */
static ew_status orient(ew_task *t, search *s) {
    const ew_graph *g = s->graph;
    EW_TRY(ew_rank_by_degree(t, g, &s->rank));
    EW_NEW(t, s->offsets, (size_t)g->n + 1);
    EW_NEW(t, s->targets, ew_entries(g) / 2 + 2 * ROWS_AHEAD); /* looking ahead stays inside */
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), count_higher_neighbors, s));
    for (ew_node u = 0; u < g->n; u++) {
        s->max_row = EW_MAX(s->max_row, s->offsets[u + 1]);
        s->offsets[u + 1] += s->offsets[u];
    }
    return ew_for(t, ew_pieces_by_entries(g), fill_rows, s);
}

static inline __attribute__((always_inline)) void prefetch_rows(const search *s, uint64_t e) {
    const ew_node *ahead = s->targets + s->offsets[s->targets[e + ROWS_AHEAD]];
    __builtin_prefetch(s->offsets + s->targets[e + 2 * ROWS_AHEAD]);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + NODES_PER_LINE);
}

/* Counts the marked entries in the row of the node at targets[e], and credits each to its mark. */
static inline uint32_t close_triangles(const search *s, uint64_t e, const uint32_t *marks, uint32_t *counts) {
    prefetch_rows(s, e);
    ew_node v = s->targets[e];
    uint32_t closed = 0;
    for (const ew_node *w = s->targets + s->offsets[v], *end = s->targets + s->offsets[v + 1]; w < end; w++)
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
    ew_node v = s->targets[e];
    uint32_t closed = 0;
    for (uint64_t third = s->offsets[v], end = s->offsets[v + 1]; third < end; third++)
        if (marks[s->targets[third]]) {
            uint32_t i = marks[s->targets[third]] - 1;
            double product = s->values[e] * s->values[first + i] * s->values[third];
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
    uint32_t *marks = s->scratch + piece.slot * (s->graph->n + s->max_row), *counts = marks + s->graph->n;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        const ew_node *row = s->targets + s->offsets[u];
        uint32_t length = (uint32_t)(s->offsets[u + 1] - s->offsets[u]);
        uint64_t own = 0;
        if (length < 2)
            continue;
        for (uint32_t i = 0; i < length; i++)
            marks[row[i]] = i + 1;
        for (uint32_t i = 0; i < length; i++) {
            uint64_t first = s->offsets[u];
            uint32_t closed = s->values ? weigh_triangles(s, first, first + i, marks, counts)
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

static ew_status find_triangles(ew_task *t, search *s) {
    const ew_graph *g = s->graph;
    assert(!g->directed);
    EW_NEW(t, s->found, g->n);
    EW_TRY(orient(t, s));
    ew_pieces pieces = ew_pieces_of_rows(s->offsets, g->n, ENTRIES_PER_PIECE);
    EW_NEW(t, s->scratch, ew_slots(t, pieces) * (g->n + s->max_row));
    EW_TRY(ew_for_progress(t, pieces, search_rows, s));
    return ew_for(t, ew_pieces_of(g->n, 1 << 15), restore_order, s);
}

ew_status ew_triangles(ew_task *t, const ew_graph *g, uint64_t *triangles) {
    ew_scope scope = ew_scope_open(t);
    EW_TRY(find_triangles(t, &(search){.graph = g, .triangles = triangles}));
    ew_scope_close(t, scope);
    return EW_OK;
}

/* One thread adds the entries' products to their nodes, so that the order of the additions is always the same. The
 * lowest node of a triangle has both of the entries that were credited. */
ew_status ew_weighted_triangles(ew_task *t, const ew_graph *g, uint64_t *triangles, double *sums) {
    assert(g->values);
    ew_scope scope = ew_scope_open(t);
    search s = {.graph = g, .triangles = triangles};
    double *by_rank;
    size_t unchecked = 0;
    EW_NEW(t, by_rank, g->n);
    EW_NEW(t, s.values, ew_entries(g) / 2);
    EW_NEW(t, s.products, ew_entries(g) / 2);
    EW_TRY(find_triangles(t, &s));
    for (ew_node u = 0; u < g->n; u++) {
        for (uint64_t e = s.offsets[u]; s.found[u] && e < s.offsets[u + 1]; e++) {
            by_rank[u] += s.products[e] / 2;
            by_rank[s.targets[e]] += s.products[e];
        }
        EW_TRY(ew_check_after(t, &unchecked, s.offsets[u + 1] - s.offsets[u]));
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
