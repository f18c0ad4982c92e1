/* Closeness from a sample. Each large weak component is searched by itself, against the edges from each of its targets.
 * The small ones go together to the exact method.
 *
 * Random targets share a multi-source BFS well if the graph is shallow, for they then reach a node at only a few
 * different levels. On a road network, and with lengths, they are taken singly, in waves of one for each thread. */
#include <assert.h>

#include "core/base/random.h"
#include "core/centrality/closeness_sums.h"
#include "core/graph/csr.h"
#include "core/graph/reorder.h"
#include "core/paths/components.h"
#include "core/paths/shortest_paths.h"

enum {
    SMALL_COMPONENT = 128, /* nodes, up to which the exact answer costs no more than a sample */
    TARGETS_PER_LEVEL = 8, /* from which sharing pays */
    NODES_PER_PIECE = 1 << 14,
};

/* One component, reordered for locality. */
typedef struct {
    ew_task *task;
    ew_closeness_kind kind;
    ew_graph graph, reversed;
    ew_node *targets, count;
    bool *is_target;
    double *sum,
        *reached; /* for each node: of its distances to targets or their inverses; how many targets those are */
    ew_path_search *searches;
    ew_node first, wave; /* the targets that are being searched from: the first, and how many */
    ew_msbfs *bfs;
} sample;

static ew_status draw_targets(ew_task *t, sample *s, ew_random *random) {
    ew_node n = s->graph.n;
    EW_NEW(t, s->is_target, n);
    EW_NEW(t, s->targets, s->count);
    for (ew_node u = 0, drawn = 0; drawn < s->count; u++)
        if ((s->is_target[u] = ew_random_below(random, n - u) < s->count - drawn))
            s->targets[drawn++] = u;
    return EW_OK;
}

static void search_singly(void *context, ew_piece piece) {
    const sample *s = context;
    (void)ew_shortest_paths(s->task, &s->searches[piece.index], s->targets[s->first + piece.index], EW_NONE);
}

/* A node adds its distances in the order of the targets, so the size of a wave changes nothing. */
static void add_wave(void *context, ew_piece piece) {
    const sample s = *(sample *)context;
    for (ew_node i = 0; i < s.wave; i++) {
        const double *distance = s.searches[i].distance;
        for (size_t u = piece.begin, target = s.targets[s.first + i]; u < piece.end; u++)
            if (distance[u] < INFINITY && u != target) {
                s.sum[u] += s.kind == EW_HARMONIC ? 1 / distance[u] : distance[u];
                s.reached[u]++;
            }
    }
}

static ew_status sum_singly(ew_task *t, sample *s) {
    unsigned slots = ew_slots(t, ew_pieces_of(s->count, 1));
    EW_NEW(t, s->searches, slots);
    for (unsigned slot = 0; slot < slots; slot++)
        EW_TRY(ew_path_search_open(t, &s->reversed, &s->searches[slot]));
    for (s->first = 0; s->first < s->count; s->first += s->wave) {
        s->wave = EW_MIN(slots, s->count - s->first);
        EW_TRY(ew_for(t, ew_pieces_of(s->wave, 1), search_singly, s));
        EW_TRY(ew_for(t, ew_pieces_of(s->graph.n, NODES_PER_PIECE), add_wave, s));
        EW_TRY(ew_progress(t, (double)(s->first + s->wave) / s->count));
    }
    return EW_OK;
}

static void search_together(void *context, ew_piece piece) {
    const sample *s = context;
    (void)EW_SIMD_PICK(s->task, ew_msbfs_run)(s->task, &s->bfs[piece.slot], s->targets + piece.begin,
                                              (unsigned)(piece.end - piece.begin), NULL, NULL);
}

static ew_status sum_together(ew_task *t, sample *s) {
    ew_pieces pieces = ew_pieces_of(s->count, EW_MSBFS_WIDTH);
    unsigned slots = ew_slots(t, pieces);
    EW_TRY(ew_msbfs_open(t, &s->graph, &s->reversed, ew_closeness_unit(s->kind == EW_HARMONIC, s->graph.n), slots,
                         &s->bfs));
    EW_TRY(ew_for_progress(t, pieces, search_together, s));
    for (ew_node u = 0; u < s->graph.n; u++) {
        ew_total_of_searches(s->bfs, slots, u, &s->sum[u], &s->reached[u]);
        s->reached[u] -= s->is_target[u];
    }
    return EW_OK;
}

/* Scores a connected part of a graph of `all` nodes. A node's own targets are a sample of the others. */
static ew_status estimate(ew_task *t, sample s, ew_random random, ew_node all, double *score) {
    ew_graph graph = s.graph, reversed = s.reversed;
    ew_node n = graph.n, *number, depth = 0;
    EW_NEW(t, number, n);
    EW_NEW(t, s.sum, n);
    EW_NEW(t, s.reached, n);
    EW_TRY(ew_reorder_by_locality(t, &reversed, EW_MSBFS_WIDTH, number));
    EW_TRY(ew_graph_renumber(t, &reversed, number, &s.reversed));
    s.graph = s.reversed;
    EW_TRY(draw_targets(t, &s, &random));
    if (!graph.values)
        EW_TRY(ew_bfs_depth(t, &s.reversed, 0, &depth)); /* from the node of the largest degree */
    bool together = !graph.values && s.count / TARGETS_PER_LEVEL >= depth;
    if (together && graph.directed)
        EW_TRY(ew_graph_renumber(t, &graph, number, &s.graph));
    EW_TRY(together ? sum_together(t, &s) : sum_singly(t, &s));
    for (ew_node u = 0; u < n; u++) {
        double scale = (n - 1.0) / (s.count - s.is_target[number[u]]);
        score[u] = ew_closeness_score(s.kind, s.sum[number[u]] * scale, s.reached[number[u]] * scale, all);
    }
    return EW_OK;
}

static ew_status solve_exactly(ew_task *t, const sample *s, ew_node all, double *score) {
    EW_TRY(ew_closeness(t, &s->graph, &s->reversed, s->kind, score));
    for (ew_node u = 0; s->kind == EW_CLOSENESS_NORMALIZED && u < s->graph.n; u++)
        score[u] *= (s->graph.n - 1.0) / (all - 1);
    return EW_OK;
}

ew_status ew_sampled_closeness(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_closeness_kind kind,
                               ew_node samples, uint64_t seed, double *score) {
    assert(reversed->n == g->n && samples >= 2 && samples < g->n);
    ew_scope scope = ew_scope_open(t);
    ew_components weak, groups;
    uint32_t *label, large = 0;
    EW_TRY(ew_weak_components(t, g, &weak));
    while (large < weak.count && ew_component_size(&weak, large) > EW_MAX(samples, SMALL_COMPONENT))
        large++;
    EW_NEW(t, label, g->n);
    for (ew_node u = 0; u < g->n; u++)
        label[u] = EW_MIN(weak.of[u], large);
    EW_TRY(ew_components_of_labels(t, g->n, label, &groups));
    ew_phases phases = ew_phases_begin(t, g->n);
    for (uint32_t i = 0; i < groups.count; i++) {
        ew_scope inner = ew_scope_open(t);
        const ew_node *nodes = groups.nodes + groups.begin[i];
        sample s = {t, kind, .count = samples};
        double *part_score;
        ew_phase(&phases, NULL, ew_component_size(&groups, i));
        EW_TRY(ew_component_graph(t, g, &groups, i, &s.graph));
        s.reversed = s.graph;
        if (g->directed)
            EW_TRY(ew_component_graph(t, reversed, &groups, i, &s.reversed));
        EW_NEW(t, part_score, s.graph.n);
        EW_TRY(weak.of[*nodes] < large ? estimate(t, s, ew_random_stream(seed, i), g->n, part_score)
                                       : solve_exactly(t, &s, g->n, part_score));
        for (ew_node u = 0; u < s.graph.n; u++)
            score[nodes[u]] = part_score[u];
        ew_scope_close(t, inner);
    }
    ew_phases_end(&phases);
    ew_scope_close(t, scope);
    return EW_OK;
}
