#include "core/paths/eccentricity.h"

#include "core/base/sort.h"
#include "core/paths/distances.h"
#include "core/paths/multi_source_bfs.h"
#include "core/paths/ring.h"
#include "core/paths/shortest_paths.h"

enum {
    SMALL = 64,         /* nodes of a component that is simply searched from each */
    PIVOTS = 8,         /* in a round; fixed, so that rounding does not depend on the threads */
    NODES_PER_BFS = 64, /* that a multi-source BFS serves in the time of a plain one */
};

/* Bounds add up the same lengths in different orders, so they meet only to within rounding. */
static const double ROUNDING = 1e-14;

/* One component, as a graph of its own. */
typedef struct {
    ew_task *task;
    ew_graph graph, reversed;
    double *lower, *upper;
    bool *searched;
    ew_node *open, open_count; /* the nodes whose bounds have not met */

    ew_node pivots[PIVOTS], farthest[PIVOTS]; /* from each */
    unsigned pivot_count;
    ew_distance_search *from, *to; /* [PIVOTS]; the same if there is no direction */

    double radius, *to_centre; /* of the most central pivot so far */
    ew_keyed *outskirts;       /* [2 n]: the nodes by their distance from it, of which the first n are in order */
    ew_node remaining;         /* of those; all after them have been searched */

    ew_msbfs *bfs;
    uint32_t *deepest; /* [slots][n]: the last level at which a multi-source BFS reached each node */
} bounds;

static bool have_met(double lower, double upper) {
    return upper - lower <= ROUNDING * lower && (lower != floor(lower) || upper - lower < 1);
}

static void add_pivot(bounds *b, ew_node u) {
    if (!b->searched[u] && b->pivot_count < PIVOTS)
        b->searched[b->pivots[b->pivot_count++] = u] = true;
}

/* Outlying pivots raise the lower bounds, and central ones cut the upper. The central ones come from different parts of
 * the list of open nodes, so that they do not all settle the same few. */
static void choose_pivots(bounds *b) {
    unsigned last_count = b->pivot_count;
    b->pivot_count = 0;
    for (unsigned i = 0; i < last_count && b->pivot_count < PIVOTS / 2; i++)
        add_pivot(b, b->farthest[i]);
    for (ew_node i = b->remaining; i > 0 && b->pivot_count < PIVOTS / 4; i--)
        add_pivot(b, (ew_node)b->outskirts[i - 1].index);
    for (size_t part = 0, parts = PIVOTS - b->pivot_count; part < parts; part++) {
        ew_node best = b->open[b->open_count * part / parts];
        for (size_t i = b->open_count * part / parts; i < b->open_count * (part + 1) / parts; i++) {
            ew_node u = b->open[i];
            if (b->lower[u] < b->lower[best] ||
                (b->lower[u] == b->lower[best] && ew_degree(&b->graph, u) > ew_degree(&b->graph, best)))
                best = u;
        }
        add_pivot(b, best);
    }
}

static void search_from_pivot(void *context, ew_piece piece) {
    bounds *b = context;
    size_t i = piece.index;
    if (ew_distances_from(b->task, &b->from[i], b->pivots[i], (ew_node_list){0}) != EW_OK ||
        (b->to != b->from && ew_distances_from(b->task, &b->to[i], b->pivots[i], (ew_node_list){0}) != EW_OK))
        return;
    const double *distance = b->from[i].distance;
    ew_node farthest = 0;
    double most = 0;
    for (ew_node u = 0; u < b->graph.n; u++)
        if (distance[u] > most)
            most = distance[farthest = u];
    b->farthest[i] = farthest;
}

static void move_centre(bounds *b, unsigned pivot) {
    ew_node n = b->graph.n;
    b->radius = b->lower[b->pivots[pivot]];
    memcpy(b->to_centre, b->to[pivot].distance, n * sizeof *b->to_centre);
    for (ew_node u = 0; u < n; u++)
        b->outskirts[u] = (ew_keyed){ew_key_of_f64(b->from[pivot].distance[u]), .index = u};
    ew_sort_keyed(b->outskirts, n, b->outskirts + n);
    b->remaining = n;
}

static void tighten_bounds(void *context, ew_piece piece) {
    const bounds *b = context;
    for (unsigned i = 0; i < b->pivot_count; i++) {
        const double *from = b->from[i].distance, *to = b->to[i].distance;
        double own = from[b->farthest[i]];
        for (const ew_node *u = b->open + piece.begin; u < b->open + piece.end; u++) {
            b->lower[*u] = EW_MAX(b->lower[*u], EW_MAX(to[*u], own - from[*u]));
            b->upper[*u] = EW_MIN(b->upper[*u], to[*u] + own);
        }
    }
}

/* A node's lower bound covers its distance to all that have been searched, and it reaches the others by way of the
 * centre. Returns how many of the outskirts could still be the farthest from an open node. */
static ew_node close_nodes(bounds *b) {
    while (b->remaining > 0 && b->searched[b->outskirts[b->remaining - 1].index])
        b->remaining--;
    double reach = b->remaining ? ew_f64_of_key(b->outskirts[b->remaining - 1].key) : -INFINITY, harmless = INFINITY;
    ew_node left = 0, suspects = 0;
    for (const ew_node *u = b->open; u < b->open + b->open_count; u++)
        if (!have_met(b->lower[*u], EW_MIN(b->upper[*u], b->to_centre[*u] + reach))) {
            harmless = EW_MIN(harmless, b->lower[*u] - b->to_centre[*u]);
            b->open[left++] = *u;
        }
    b->open_count = left;
    while (!b->graph.values && suspects < b->remaining &&
           ew_f64_of_key(b->outskirts[b->remaining - 1 - suspects].key) > harmless)
        suspects++;
    return suspects;
}

static ew_status run_round(ew_task *t, bounds *b) {
    choose_pivots(b);
    EW_TRY(ew_for(t, ew_pieces_of(b->pivot_count, 1), search_from_pivot, b));
    EW_TRY(ew_for(t, ew_pieces_of(b->open_count, 1 << 12), tighten_bounds, b));
    unsigned central = 0;
    for (unsigned i = 0; i < b->pivot_count; i++) {
        ew_node u = b->pivots[i];
        b->lower[u] = b->upper[u] = b->from[i].distance[b->farthest[i]];
        central = b->lower[u] < b->lower[b->pivots[central]] ? i : central;
    }
    if (b->lower[b->pivots[central]] < b->radius)
        move_centre(b, central);
    return EW_OK;
}

static void record_level(void *context, const ew_msbfs *f, ew_node frontier, uint64_t distance) {
    uint32_t *deepest = context;
    for (const ew_node *u = f->frontier; u < f->frontier + frontier; u++)
        deepest[*u] = EW_MAX(deepest[*u], (uint32_t)distance);
}

static void search_from_suspects(void *context, ew_piece piece) {
    const bounds *b = context;
    ew_node suspects[EW_MSBFS_WIDTH];
    unsigned count = 0;
    for (size_t i = piece.begin; i < piece.end; i++)
        suspects[count++] = (ew_node)b->outskirts[b->remaining + i].index;
    (void)EW_SIMD_PICK(b->task, ew_msbfs_run)(b->task, &b->bfs[piece.slot], suspects, count, record_level,
                                              b->deepest + (size_t)piece.slot * b->graph.n);
}

/* The farthest suspects go first, for they may clear the others. */
static ew_status settle_by_suspects(ew_task *t, bounds *b, ew_node suspects) {
    size_t slots = ew_slots(t, ew_pieces_of(suspects, EW_MSBFS_WIDTH)), n = b->graph.n;
    EW_TRY(ew_msbfs_open(t, &b->graph, &b->reversed, 0, (unsigned)slots, &b->bfs));
    EW_NEW(t, b->deepest, slots * n);
    for (ew_node all = suspects; b->open_count > 0; suspects = close_nodes(b)) {
        EW_TRY(ew_progress(t, 1 - (double)suspects / all));
        ew_node count = (ew_node)EW_MIN(suspects, slots * EW_MSBFS_WIDTH);
        b->remaining -= count;
        EW_TRY(ew_for(t, ew_pieces_at_most(count, EW_MSBFS_WIDTH, slots), search_from_suspects, b));
        for (size_t slot = 0; slot < slots; slot++)
            for (const ew_node *u = b->open; u < b->open + b->open_count; u++)
                b->lower[*u] = EW_MAX(b->lower[*u], b->deepest[slot * n + *u]);
    }
    return EW_OK;
}

static ew_status open_bounds(ew_task *t, bounds *b) {
    ew_node n = b->graph.n;
    EW_NEW(t, b->upper, n);
    EW_NEW(t, b->searched, n);
    EW_NEW(t, b->open, n);
    EW_NEW(t, b->to_centre, n);
    EW_NEW(t, b->outskirts, 2 * (size_t)n);
    for (; b->open_count < n; b->open_count++)
        b->upper[b->open[b->open_count] = b->open_count] = INFINITY;
    b->radius = INFINITY;
    EW_TRY(ew_distance_searches_open(t, &b->graph, PIVOTS, &b->from));
    b->to = b->from;
    return b->graph.directed ? ew_distance_searches_open(t, &b->reversed, PIVOTS, &b->to) : EW_OK;
}

typedef struct {
    ew_task *task;
    const ew_graph *graph, *reversed;
    const ew_components *components;
    uint32_t first_small;
    double *eccentricity;
} work;

/* Makes b->lower exact. Pivots are given as much time as the multi-source BFS would take, so the whole takes at most
 * twice the better. */
static ew_status close_bounds(ew_task *t, bounds *b) {
    EW_TRY(open_bounds(t, b));
    for (size_t searches = PIVOTS; b->open_count > 0; searches += PIVOTS) {
        EW_TRY(run_round(t, b));
        ew_node suspects = close_nodes(b);
        if (suspects > 0 && suspects < searches * EW_MAX(NODES_PER_BFS / EW_MAX(b->radius / 8, 1), 4))
            EW_TRY(settle_by_suspects(t, b, suspects));
        EW_TRY(ew_progress(t, 1 - (double)b->open_count / b->graph.n));
    }
    return EW_OK;
}

static ew_status measure_large(ew_task *t, const work *w, uint32_t component) {
    const ew_components *c = w->components;
    ew_scope scope = ew_scope_open(t);
    bounds b = {t};
    EW_TRY(ew_component_graph(t, w->graph, c, component, &b.graph));
    b.reversed = b.graph;
    if (b.graph.directed)
        EW_TRY(ew_component_graph(t, w->reversed, c, component, &b.reversed));
    EW_NEW(t, b.lower, b.graph.n);
    EW_TRY(ew_is_ring(&b.graph) ? ew_ring_eccentricity(t, &b.graph, b.lower) : close_bounds(t, &b));
    for (ew_node u = 0; u < b.graph.n; u++)
        w->eccentricity[c->nodes[c->begin[component] + u]] = b.lower[u];
    ew_scope_close(t, scope);
    return EW_OK;
}

static ew_status measure_small(ew_task *t, const work *w, uint32_t component) {
    const ew_components *c = w->components;
    ew_scope scope = ew_scope_open(t);
    ew_graph part;
    ew_path_search s;
    EW_TRY(ew_component_graph(t, w->graph, c, component, &part));
    EW_TRY(ew_path_search_open(t, &part, &s));
    for (ew_node u = 0; u < part.n; u++) {
        EW_TRY(ew_shortest_paths(t, &s, u, EW_NONE));
        w->eccentricity[c->nodes[c->begin[component] + u]] = s.distance[s.order[s.reached - 1]];
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

static void measure_small_ones(void *context, ew_piece piece) {
    const work *w = context;
    ew_task child;
    ew_task_open_child(&child, w->task);
    child.threads = 1;
    for (uint32_t i = w->first_small + (uint32_t)piece.begin; i < w->first_small + piece.end; i++)
        if (ew_component_size(w->components, i) == 1)
            w->eccentricity[w->components->nodes[w->components->begin[i]]] = 0;
        else if (measure_small(&child, w, i) != EW_OK)
            break;
    ew_task_close(&child);
}

ew_status ew_eccentricity(ew_task *t, const ew_graph *g, const ew_graph *reversed, const ew_components *components,
                          double *eccentricity) {
    work w = {t, g, reversed, components, .eccentricity = eccentricity};
    ew_phases phases = ew_phases_begin(t, g->n);
    for (; w.first_small < components->count && ew_component_size(components, w.first_small) > SMALL; w.first_small++) {
        ew_phase(&phases, NULL, ew_component_size(components, w.first_small));
        EW_TRY(measure_large(t, &w, w.first_small));
    }
    ew_phases_end(&phases);
    return ew_for(t, ew_pieces_of(components->count - w.first_small, 64), measure_small_ones, &w);
}
