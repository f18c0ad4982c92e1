/* Brandes's algorithm for one source at a time, for what the vector lanes cannot do. On grids sigma grows exponentially
 * with distance, and its values at one distance can lie further apart than the range of a double, so each has its own
 * exponent. */
#include "core/centrality/brandes.h"

#include <assert.h>

enum { SCALE_BITS = 512, SHORT_ROWS = 6 /* entries, on average */ };

struct ew_path_count {
    double sigma; /* times 2^(scale * SCALE_BITS) */
    double share; /* (mass + delta) / sigma */
    int32_t scale;
    ew_node rank;        /* its place in the search's order */
    uint32_t successors; /* the nodes that come next after it on shortest paths */
};

typedef struct ew_path_count path_count;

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

/* The forward pass: finds sigma, and lists each node's successors in b->steps. A length that is too small to change a
 * sum would be tight in both directions, so an edge must also lead to a later rank. */
static ew_status count_paths(ew_task *t, ew_brandes *b) {
    const ew_graph g = *b->graph;
    const ew_path_search *s = &b->search;
    size_t unchecked = 0;
    for (ew_node i = 0; i < s->reached; i++)
        b->counts[s->order[i]] = (path_count){.sigma = i == 0, .rank = i};
    ew_node *successor = b->steps.data;
    for (ew_node i = 0; i < s->reached; i++) {
        ew_node u = s->order[i];
        path_count *here = &b->counts[u];
        if (here->sigma > ldexp(1, SCALE_BITS)) {
            here->sigma = ldexp(here->sigma, -SCALE_BITS);
            here->scale++;
        }
        for (uint64_t e = g.offsets[u]; e < g.offsets[u + 1]; e++) {
            ew_node v = g.targets[e];
            if (s->distance[u] + ew_value(&g, e) <= s->distance[v] * EW_LENGTH_TIE && b->counts[v].rank > i) {
                add_sigma(&b->counts[v], here, b->multiplicity[u].copies);
                *successor++ = v;
                here->successors++;
            }
        }
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(&g, u)));
    }
    b->steps.size = (size_t)((char *)successor - (char *)b->steps.data);
    return EW_OK;
}

/* The backward pass, which reads the list of successors from its end. */
static void accumulate_dependencies(ew_brandes *b) {
    const ew_path_search *s = &b->search;
    const ew_node *successor = (const ew_node *)((char *)b->steps.data + b->steps.size);
    for (ew_node i = s->reached; i-- > 0;) {
        ew_node u = s->order[i];
        path_count *here = &b->counts[u];
        double onward = 0;
        for (uint32_t k = 0; k < here->successors; k++) {
            const path_count *next = &b->counts[*--successor];
            double share = rescaled(next->share, here->scale, next->scale);
            ew_credit_edge(b, s->order[0], u, *successor, here->sigma * share);
            onward += share;
        }
        here->share = b->multiplicity[u].mass / here->sigma + b->multiplicity[u].copies * onward;
        ew_credit_node(b, s->order[0], u, here->sigma * onward, b->multiplicity[u].mass);
    }
}

static ew_status add_source(ew_task *t, ew_brandes *b, ew_node source) {
    if (!b->counts) {
        EW_TRY(ew_path_search_open(t, b->graph, &b->search));
        EW_NEW(t, b->counts, b->graph->n);
    }
    EW_TRY(ew_shortest_paths(t, &b->search, source, EW_NONE));
    EW_TRY(count_paths(t, b));
    accumulate_dependencies(b);
    return EW_OK;
}

ew_status ew_brandes_open(ew_task *t, const ew_graph *g, const ew_multiplicity *multiplicity, const double *source_mass,
                          ew_path_credit credit, ew_brandes *b) {
    size_t n = g->n, credited = credit == EW_FOR_ENTRIES ? ew_entries(g) : n;
    *b = (ew_brandes){.graph = g, .multiplicity = multiplicity, .source_mass = source_mass, .credit = credit};
    EW_NEW(t, b->total, credited);
    EW_NEW(t, b->sigma, n * EW_SOURCE_LANES);
    EW_NEW(t, b->delta, credited);
    EW_NEW(t, b->seen, n);
    EW_NEW(t, b->arriving, n);
    EW_NEW(t, b->reached, n + 1);
    if (ew_entries(g) <= EW_MIN(SHORT_ROWS * n, UINT32_MAX / 2))
        EW_NEW(t, b->share, n * EW_SOURCE_LANES);
    if (g->values) {
        EW_TRY(ew_multi_source_paths_open(t, g, &b->distances));
        EW_NEW(t, b->tight, ew_entries(g));
        if (credit == EW_FOR_ENTRIES)
            EW_NEW(t, b->tight_places, ew_entries(g));
        EW_NEW(t, b->first_tight, n);
        EW_NEW(t, b->end_tight, n);
        EW_NEW(t, b->in_degree, n * EW_SOURCE_LANES);
    }
    return ew_buffer_reserve(t, &b->steps, ew_entries(g) * sizeof(ew_dag_edge));
}

ew_status ew_brandes_add(ew_task *t, ew_brandes *b, const ew_node *sources, unsigned count) {
    assert(count <= EW_SOURCE_LANES);
    bool added;
    EW_TRY(EW_SIMD_PICK(t, ew_brandes_in_lanes)(t, b, sources, count, &added));
    for (unsigned i = 0; i < count && !added; i++)
        EW_TRY(add_source(t, b, sources[i]));
    return EW_OK;
}
