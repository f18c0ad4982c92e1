#include "core/centrality/closeness.h"

#include <assert.h>

#include "core/centrality/closeness_sums.h"
#include "core/centrality/degree_one.h"
#include "core/graph/csr.h"
#include "core/graph/reorder.h"
#include "core/paths/multi_source_paths.h"

typedef struct {
    uint32_t mass, count;
    ew_node nodes[EW_MSBFS_WIDTH];
} target_group;

/* The nodes here are reordered, so that those which lie close together have consecutive numbers. */
typedef struct {
    ew_task *task;
    bool inverses;
    ew_graph graph, reversed;
    uint32_t *mass;        /* how often each node counts as a target */
    double *sum, *reached; /* for each node: of its distances or their inverses; how many others they lead to */
    ew_buffer groups;      /* of targets, one for each run of the BFS */
    ew_msbfs *bfs;
    ew_multi_source_paths *searches;
} work;

/* The targets of one multi-source BFS all have the same mass. So masses are split into powers of two, and a node is a
 * target once for each bit that is set in its own. */
static ew_status group_targets(ew_task *t, work *w) {
    uint32_t bits = 0;
    for (ew_node u = 0; u < w->graph.n; u++)
        bits |= w->mass[u];
    for (; bits; bits &= bits - 1) {
        target_group group = {.mass = bits & -bits};
        for (ew_node u = 0; u < w->graph.n; u++) {
            if (w->mass[u] & group.mass)
                group.nodes[group.count++] = u;
            if (group.count == EW_MSBFS_WIDTH || (group.count > 0 && u + 1 == w->graph.n)) {
                EW_TRY(ew_buffer_add(t, &w->groups, &group, sizeof group));
                group.count = 0;
            }
        }
    }
    return EW_OK;
}

/* Each slot keeps its own sums, which are integers. */
static void bfs_piece(void *context, ew_piece piece) {
    const work *w = context;
    const target_group *group = (const target_group *)w->groups.data + piece.index;
    ew_msbfs *bfs = w->bfs + piece.slot;
    bfs->mass = group->mass;
    (void)EW_SIMD_PICK(w->task, ew_msbfs_run)(w->task, bfs, group->nodes, group->count, NULL, NULL);
}

static ew_status sum_hops(ew_task *t, work *w) {
    EW_TRY(group_targets(t, w));
    ew_pieces pieces = ew_pieces_of(w->groups.size / sizeof(target_group), 1);
    unsigned slots = ew_slots(t, pieces);
    EW_TRY(ew_msbfs_open(t, &w->graph, &w->reversed, ew_closeness_unit(w->inverses, w->graph.n), slots, &w->bfs));
    EW_TRY(ew_for_progress(t, pieces, bfs_piece, w));
    for (ew_node u = 0; u < w->graph.n; u++) {
        ew_total_of_searches(w->bfs, slots, u, &w->sum[u], &w->reached[u]);
        w->reached[u]--;
    }
    return EW_OK;
}

static void search_piece(void *context, ew_piece piece) {
    const work *w = context;
    ew_multi_source_paths *s = &w->searches[piece.slot];
    ew_node sources[EW_SOURCE_LANES];
    for (unsigned lane = 0; lane < EW_SOURCE_LANES; lane++)
        sources[lane] = (ew_node)piece.begin + lane;
    ew_task *t = w->task;
    double *sum = w->sum + piece.begin, *reached = w->reached + piece.begin;
    if (EW_SIMD_PICK(t, ew_multi_source_paths_run)(t, s, sources, (unsigned)(piece.end - piece.begin)) == EW_OK)
        EW_SIMD_PICK(t, ew_multi_source_paths_sum)(s, w->mass, w->inverses, sum, reached);
}

static ew_status sum_lengths(ew_task *t, work *w) {
    ew_pieces pieces = ew_pieces_of(w->graph.n, EW_SOURCE_LANES);
    EW_NEW(t, w->searches, ew_slots(t, pieces));
    for (unsigned slot = 0; slot < ew_slots(t, pieces); slot++)
        EW_TRY(ew_multi_source_paths_open(t, &w->graph, &w->searches[slot]));
    return ew_for_progress(t, pieces, search_piece, w);
}

/* Sets sum[] and reached[] for the nodes of `g`. `mass` is NULL if each counts once. */
static ew_status sum_distances(ew_task *t, const ew_graph *g, const ew_graph *reversed, const uint32_t *mass,
                               bool inverses, double *sum, double *reached) {
    work w = {t, inverses};
    ew_node *number;
    EW_NEW(t, number, g->n);
    EW_NEW(t, w.mass, g->n);
    EW_NEW(t, w.sum, (size_t)g->n + EW_SOURCE_LANES); /* the last batch writes all its lanes */
    EW_NEW(t, w.reached, (size_t)g->n + EW_SOURCE_LANES);
    /* Sources are alike if they lead to one node, and targets if one node leads to them. */
    EW_TRY(g->values ? ew_reorder_by_locality(t, reversed, EW_SOURCE_LANES, number)
                     : ew_reorder_by_locality(t, g, EW_MSBFS_WIDTH, number));
    EW_TRY(ew_graph_renumber(t, g, number, &w.graph));
    if (!g->directed)
        ew_drop_empty_rows(&w.graph);
    w.reversed = w.graph;
    if (g->directed && !g->values)
        EW_TRY(ew_graph_renumber(t, reversed, number, &w.reversed));
    for (ew_node u = 0; u < g->n; u++)
        w.mass[number[u]] = mass ? mass[u] : 1;
    EW_TRY(g->values ? sum_lengths(t, &w) : sum_hops(t, &w));
    for (ew_node u = 0; u < g->n; u++) {
        sum[u] = w.sum[number[u]];
        reached[u] = w.reached[number[u]];
    }
    return EW_OK;
}

/* Uses degree-one reduction. Masses cost a multi-source BFS extra runs, so without lengths the trees are left out only
 * if they are most of the graph. */
static ew_status sum_with_reduction(ew_task *t, const ew_graph *g, double *sum, double *reached) {
    ew_reduced_graph reduced;
    EW_TRY(ew_reduce_degree_one(t, g, &reduced));
    if (!g->values && reduced.leaf_count < g->n / 2)
        return sum_distances(t, g, g, NULL, false, sum, reached);
    EW_TRY(sum_distances(t, &reduced.core, &reduced.core, reduced.mass, false, sum, reached));
    for (ew_node u = 0; u < g->n; u++)
        reached[u] = ew_component_size(&reduced.components, reduced.components.of[u]) - 1;
    return ew_restore_tree_distances(t, &reduced, sum);
}

ew_status ew_closeness(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_closeness_kind kind, double *score) {
    assert(reversed->n == g->n);
    ew_scope scope = ew_scope_open(t);
    double *reached;
    EW_NEW(t, reached, g->n);
    EW_TRY(g->directed || kind == EW_HARMONIC ? sum_distances(t, g, reversed, NULL, kind == EW_HARMONIC, score, reached)
                                              : sum_with_reduction(t, g, score, reached));
    for (ew_node u = 0; u < g->n; u++)
        score[u] = ew_closeness_score(kind, score[u], reached[u], g->n);
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_node ew_count_infinite_scores(const double *score, ew_node n) {
    ew_node count = 0;
    for (ew_node u = 0; u < n; u++)
        count += !isfinite(score[u]);
    return count;
}
