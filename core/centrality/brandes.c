/* Brandes's algorithm for one source at a time, for what the vector lanes cannot do. On grids sigma grows exponentially
 * with distance, and its values at one distance can lie further apart than the range of a double, so each has its own
 * exponent.
 *
 * The edges on shortest paths are listed first, each after all that lead to it. Both passes are then one loop over that
 * list, with no branch that depends on the graph's shape. */
#include "core/centrality/brandes.h"

#include <assert.h>

enum {
    SCALE_BITS = 512,
    AHEAD = 8 /* nodes whose memory is asked for early */,
    SHORT_ROWS = 6 /* entries, on average */
};

struct ew_path_count {
    double sigma;  /* times 2^(scale * SCALE_BITS) */
    double onward; /* delta / sigma */
    int32_t scale;
    ew_node rank; /* from 1: its level, or with lengths its place in the search's order; 0 if not reached */
};

typedef struct ew_path_count path_count;

typedef struct {
    ew_node from, to;
} step;

/* x at a scale that is no lower. Four steps down, any double is 0. */
static inline double rescaled(double x, int32_t from, int32_t to) {
    enum { VANISHING = 4 };
    return from == to ? x : ldexp(x, -SCALE_BITS * EW_MIN(to - from, VANISHING));
}

static inline void add_sigma(path_count *to, const path_count *from, double copies) {
    int32_t scale = EW_MAX(to->scale, from->scale);
    to->sigma = rescaled(to->sigma, to->scale, scale) + rescaled(copies * from->sigma, from->scale, scale);
    to->scale = scale;
}

/* Breadth-first search. Nodes and steps are written either way, and only their counts depend on the tests. */
static ew_status list_steps_by_hops(ew_task *t, ew_brandes *b, ew_node source, step **end) {
    const ew_graph g = *b->graph;
    path_count *counts = b->counts;
    ew_node *order = b->order, reached = 1;
    step *next = *end;
    size_t unchecked = 0;
    order[0] = source;
    counts[source].rank = 1;
    for (ew_node i = 0; i < reached; i++) {
        __builtin_prefetch(g.offsets + order[EW_MIN(i + 2 * AHEAD, reached - 1)]);
        __builtin_prefetch(ew_neighbors(&g, order[EW_MIN(i + AHEAD, reached - 1)]));
        ew_node u = order[i], level = counts[u].rank + 1;
        for (const ew_node *v = ew_neighbors(&g, u), *last = v + ew_degree(&g, u); v < last; v++) {
            ew_node w = *v, before = counts[w].rank, rank = before | (level & -(before == 0));
            counts[w].rank = rank;
            order[reached] = w;
            reached += before == 0;
            *next = (step){u, w};
            next += rank == level;
        }
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(&g, u)));
    }
    b->ordered = reached;
    *end = next;
    return EW_OK;
}

/* A length that is too small to change a sum would be tight in both directions, so a step must also lead to a later
 * rank. */
static ew_status list_steps_by_lengths(ew_task *t, ew_brandes *b, ew_node source, step **end) {
    const ew_graph g = *b->graph;
    const ew_path_search *s = &b->search;
    step *next = *end;
    size_t unchecked = 0;
    EW_TRY(ew_shortest_paths(t, &b->search, source, EW_NONE));
    for (b->ordered = 0; b->ordered < s->reached; b->ordered++)
        b->counts[b->order[b->ordered] = s->order[b->ordered]].rank = b->ordered + 1;
    for (const ew_node *u = s->order; u < s->order + s->reached; u++) {
        for (uint64_t e = g.offsets[*u]; e < g.offsets[*u + 1]; e++) {
            ew_node v = g.targets[e];
            *next = (step){*u, v};
            next += (s->distance[*u] + g.values[e] <= s->distance[v] * EW_LENGTH_TIE) &
                    (b->counts[v].rank > b->counts[*u].rank);
        }
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(&g, *u)));
    }
    *end = next;
    return EW_OK;
}

/* The forward pass. */
static void count_paths(const ew_brandes *b, const step *steps, const step *end) {
    b->counts[b->order[0]].sigma = 1;
    for (const step *s = steps; s < end; s++) {
        path_count *here = &b->counts[s->from];
        if (here->sigma > ldexp(1, SCALE_BITS)) {
            here->sigma = ldexp(here->sigma, -SCALE_BITS);
            here->scale++;
        }
        add_sigma(&b->counts[s->to], here, b->multiplicity[s->from].copies);
    }
}

/* The backward pass. It leaves the counts at zero. */
static void accumulate_dependencies(const ew_brandes *b, const step *steps, const step *end) {
    const ew_brandes same = *b; /* a copy stays in registers across the stores */
    ew_node source = same.order[0];
    for (const step *s = end; s-- > steps;) {
        path_count *here = &same.counts[s->from], next = same.counts[s->to];
        ew_multiplicity of_next = same.multiplicity[s->to];
        double share = rescaled(of_next.mass / next.sigma + of_next.copies * next.onward, here->scale, next.scale);
        here->onward += share;
        ew_credit_edge(&same, source, s->from, s->to, here->sigma * share);
    }
    bool all = same.ordered >= same.graph->n / 2; /* then the order of memory is faster */
    for (ew_node i = 0, count = all ? same.graph->n : same.ordered; i < count; i++) {
        ew_node u = all ? i : same.order[i];
        path_count *here = &same.counts[u];
        if (here->rank)
            ew_credit_node(&same, source, u, here->sigma * here->onward, same.multiplicity[u].mass);
        *here = (path_count){0};
    }
}

static ew_status add_source(ew_task *t, ew_brandes *b, ew_node source) {
    const ew_graph *g = b->graph;
    if (!b->counts) {
        if (g->values)
            EW_TRY(ew_path_search_open(t, g, &b->search));
        EW_NEW(t, b->order, (size_t)g->n + 1);
        EW_NEW(t, b->counts, g->n);
    }
    b->steps.size = 0;
    EW_TRY(ew_buffer_reserve(t, &b->steps, (ew_entries(g) + 1) * sizeof(step)));
    step *end = b->steps.data;
    EW_TRY((g->values ? list_steps_by_lengths : list_steps_by_hops)(t, b, source, &end));
    count_paths(b, b->steps.data, end);
    EW_TRY(ew_check(t));
    accumulate_dependencies(b, b->steps.data, end);
    return EW_OK;
}

static size_t credited_count(const ew_brandes *b) {
    return b->credit == EW_FOR_ENTRIES ? ew_entries(b->graph) : b->graph->n;
}

ew_status ew_brandes_open(ew_task *t, const ew_graph *g, const ew_multiplicity *multiplicity, const double *source_mass,
                          ew_path_credit credit, ew_brandes *b) {
    *b = (ew_brandes){.graph = g, .multiplicity = multiplicity, .source_mass = source_mass, .credit = credit};
    EW_NEW(t, b->total, credited_count(b));
    return ew_buffer_reserve(t, &b->steps, ew_entries(g) * sizeof(ew_dag_edge));
}

/* Leaves in `s` a search from the middle of a long shortest path in u's component. In a small one u will do. */
static ew_status search_from_center(ew_task *t, ew_path_search *s, ew_node u) {
    for (int sweep = 0; sweep < 2; sweep++) {
        EW_TRY(ew_shortest_paths(t, s, u, EW_NONE));
        if (s->reached <= EW_SOURCE_LANES)
            return EW_OK;
        u = s->order[s->reached - 1];
    }
    for (double half = s->distance[u] / 2; s->distance[u] > half;)
        u = s->previous[u];
    return ew_shortest_paths(t, s, u, EW_NONE);
}

ew_status ew_brandes_depths(ew_task *t, const ew_graph *g, uint32_t **depth) {
    *depth = NULL;
    if (ew_entries(g) > EW_MIN(SHORT_ROWS * (uint64_t)g->n, UINT32_MAX / 2))
        return EW_OK;
    EW_NEW(t, *depth, g->n);
    ew_scope scope = ew_scope_open(t);
    ew_path_search s;
    bool *known;
    EW_NEW(t, known, g->n);
    EW_TRY(ew_path_search_open(t, g, &s));
    for (ew_node first = 0; first < g->n && !g->directed; first++) {
        if (known[first])
            continue;
        EW_TRY(search_from_center(t, &s, first));
        for (const ew_node *u = s.order; u < s.order + s.reached; u++) {
            known[*u] = true;
            (*depth)[*u] = u == s.order ? 0 : (*depth)[s.previous[*u]] + 1;
        }
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_brandes_open_lanes(ew_task *t, const uint32_t *depth, ew_brandes *b) {
    const ew_graph *g = b->graph;
    size_t n = g->n;
    EW_NEW(t, b->sigma, n * EW_SOURCE_LANES);
    if (depth || b->credit != EW_FOR_ENTRIES)
        EW_NEW(t, b->delta, credited_count(b));
    EW_NEW(t, b->seen, n);
    EW_NEW(t, b->arriving, n);
    EW_NEW(t, b->reached, n + 1);
    b->depth = depth;
    if (depth)
        EW_NEW(t, b->share, n * EW_SOURCE_LANES);
    if (g->values) {
        EW_TRY(ew_multi_source_paths_open(t, g, &b->distances));
        EW_NEW(t, b->tight, ew_entries(g));
        if (b->credit == EW_FOR_ENTRIES)
            EW_NEW(t, b->tight_places, ew_entries(g));
        EW_NEW(t, b->first_tight, n);
        EW_NEW(t, b->end_tight, n);
        EW_NEW(t, b->in_degree, n * EW_SOURCE_LANES);
    }
    return EW_OK;
}

ew_status ew_brandes_add(ew_task *t, ew_brandes *b, const ew_node *sources, unsigned count) {
    assert(count <= EW_SOURCE_LANES);
    bool added = false;
    if (b->sigma)
        EW_TRY(EW_SIMD_PICK(t, ew_brandes_in_lanes)(t, b, sources, count, &added));
    for (unsigned i = 0; i < count && !added; i++)
        EW_TRY(add_source(t, b, sources[i]));
    return EW_OK;
}
