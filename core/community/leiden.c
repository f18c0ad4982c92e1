/* An iteration moves nodes, refines the communities into clusters, merges each cluster into a node, and starts again on
 * that smaller graph, until nothing merges. Clusters grow only along edges, so the last level's nodes are connected
 * communities.
 *
 * A level that has over half of the graph's entries leaves no room for the next. That one is then merged from the graph
 * itself, which takes less than twice as long, and memory stays at one copy of the edges. */
#include "core/community/leiden.h"

#include <assert.h>

#include <float.h>

#include "core/community/leiden_steps.h"
#include "core/community/modularity.h"

/* An iteration that adds less modularity than this is the last. The first applies if the user has set the number of
 * iterations, and the second if not. */
static const double MIN_RISE = 1e-7, WORTHWHILE_RISE = 1e-3;

typedef struct {
    ew_leiden_level graph;
    ew_leiden_level source; /* what the next level is merged from: the graph, or the level itself */
    ew_leiden_level level;
    uint32_t *in_source; /* for each node of the graph, the node of the source that holds it */
    uint32_t *in_level;  /* for each node of the source, likewise */
    uint32_t *community; /* of each node of the level */
} hierarchy;

static void count_up(uint32_t *numbers, ew_node count) {
    for (ew_node u = 0; u < count; u++)
        numbers[u] = u;
}

/* Replaces the level by that of its clusters, each in the community that its nodes were in. */
static ew_status aggregate_level(ew_leiden_search *s, hierarchy *h, const uint32_t *cluster) {
    ew_components merged;
    ew_leiden_level below = h->level;
    uint32_t *label, *community;
    EW_NEW(s->t, label, h->source.n);
    for (ew_node u = 0; u < h->source.n; u++)
        label[u] = cluster[h->in_level[u]];
    EW_TRY(ew_components_of_labels(s->t, h->source.n, label, &merged));
    EW_TRY(ew_leiden_aggregate(s, &h->source, &merged, &h->level));
    EW_NEW(s->t, community, merged.count);
    for (uint32_t c = 0; c < merged.count; c++)
        community[c] = h->community[h->in_level[merged.nodes[merged.begin[c]]]];
    memcpy(h->community, community, merged.count * sizeof *community);
    memcpy(h->in_level, merged.of, h->source.n * sizeof *h->in_level);
    if (h->level.offsets[h->level.n] <= h->graph.offsets[h->graph.n] / 2) {
        for (ew_node u = 0; u < h->graph.n; u++)
            h->in_source[u] = h->in_level[h->in_source[u]];
        h->source = h->level;
        count_up(h->in_level, h->level.n);
    }
    ew_free(s->t, community);
    ew_components_free(s->t, &merged);
    if (below.offsets != h->graph.offsets) {
        ew_free(s->t, below.offsets);
        ew_free(s->t, below.volumes);
    }
    return EW_OK;
}

/* Makes each connected piece of a community a cluster, named after its first node, by breadth-first search. */
static ew_status split_disconnected(ew_task *t, const ew_leiden_level *g, const uint32_t *community,
                                    uint32_t *cluster) {
    ew_node *queue;
    uint32_t *unseen; /* a node's community, until it is reached */
    size_t unchecked = 0;
    EW_NEW(t, queue, g->n);
    EW_NEW(t, unseen, g->n);
    memcpy(unseen, community, g->n * sizeof *unseen);
    for (ew_node root = 0, next = 0, queued = 0; root < g->n; root++) {
        if (unseen[root] == EW_NONE)
            continue;
        unseen[queue[queued++] = root] = EW_NONE;
        for (; next < queued; next++) {
            ew_node u = queue[next];
            ew_leiden_prefetch(g, queue + next, queued - next, unseen);
            cluster[u] = root;
            for (uint64_t entry = g->offsets[u]; entry < g->ends[u]; entry++)
                if (unseen[g->targets[entry]] == community[root])
                    unseen[queue[queued++] = g->targets[entry]] = EW_NONE;
            EW_TRY(ew_check_after(t, &unchecked, g->ends[u] - g->offsets[u]));
        }
    }
    return EW_OK;
}

/* Appends, for each node of the graph, the node of the level that holds it. */
static ew_status keep_level(ew_task *t, const hierarchy *h, ew_buffer *levels) {
    for (ew_node u = 0; u < h->graph.n; u++)
        EW_PUSH(t, levels, uint32_t, h->in_level[h->in_source[u]]);
    return EW_OK;
}

/* Improves community[graph->n], or with `changed` repairs it, and reports progress as if each level took half as long
 * as the one before. `levels` may be NULL. */
static ew_status iterate(ew_leiden_search *s, const ew_leiden_level *graph, const bool *changed, uint32_t *community,
                         ew_buffer *levels) {
    ew_task *t = s->t;
    ew_scope scope = ew_scope_open(t);
    hierarchy h = {*graph, *graph, *graph, .community = community};
    uint32_t *cluster;
    EW_NEW(t, h.in_source, graph->n);
    EW_NEW(t, h.in_level, graph->n);
    EW_NEW(t, cluster, graph->n);
    count_up(h.in_source, graph->n);
    count_up(h.in_level, graph->n);
    for (int depth = 1;; depth++) {
        ew_components communities;
        bool repairs = changed && depth == 1;
        EW_TRY(ew_leiden_move_nodes(s, &h.level, repairs ? changed : NULL, community));
        ew_scope refining = ew_scope_open(t);
        EW_TRY(ew_components_of_labels(t, h.level.n, community, &communities));
        EW_TRY(repairs ? split_disconnected(t, &h.level, community, cluster)
                       : ew_leiden_refine(s, &h.level, &communities, cluster));
        ew_scope_close(t, refining);
        EW_TRY(ew_progress(t, 1 - ldexp(1, -depth)));
        ew_node alone = 0;
        while (alone < h.level.n && cluster[alone] == alone)
            alone++;
        if (alone == h.level.n)
            break;
        if (levels && depth > 1)
            EW_TRY(keep_level(t, &h, levels));
        EW_TRY(aggregate_level(s, &h, cluster));
    }
    for (ew_node u = 0; u < graph->n; u++)
        community[u] = h.in_level[h.in_source[u]];
    ew_scope_close(t, scope);
    return EW_OK;
}

/* The graph, with its weights in units of the largest, so that no sum overflows. */
typedef struct {
    const ew_graph *g;
    double unit, total;
    float *weights;
    double *volumes;
} scaled;

/* A loop stands once in its row, and has two ends. */
static double weight_of_ends(const scaled *w, ew_node u, uint64_t entry) {
    return (w->g->values ? w->g->values[entry] / w->unit : 1) * (1 + (w->g->targets[entry] == u));
}

static void scale_rows(void *context, ew_piece piece) {
    const scaled *w = context;
    for (ew_node u = piece.begin; u < piece.end; u++) {
        double volume = 0;
        for (uint64_t entry = w->g->offsets[u]; entry < w->g->offsets[u + 1]; entry++) {
            volume += weight_of_ends(w, u, entry);
            if (w->weights)
                w->weights[entry] = (float)fmax(w->g->values[entry] / w->unit, FLT_MIN);
        }
        w->volumes[u] = volume;
    }
}

static ew_status scale(ew_task *t, scaled *w) {
    const ew_graph *g = w->g;
    EW_NEW(t, w->volumes, g->n);
    if (g->values)
        EW_NEW(t, w->weights, ew_entries(g));
    for (uint64_t entry = 0; g->values && entry < ew_entries(g); entry++)
        w->unit = EW_MAX(w->unit, g->values[entry]);
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), scale_rows, w));
    for (ew_node u = 0; u < g->n; u++)
        w->total += w->volumes[u];
    return EW_OK;
}

/* The default limit: small graphs can afford more iterations. */
static uint32_t affordable_iterations(const ew_graph *g) {
    enum { MIN_ITERATIONS = 2, MAX_ITERATIONS = 10, SPARE_ENTRIES = 1500000 };
    return EW_MIN(MIN_ITERATIONS + SPARE_ENTRIES / ew_entries(g), MAX_ITERATIONS);
}

static ew_status search(ew_task *t, const ew_graph *g, ew_leiden_options options, uint32_t *community,
                        ew_leiden_result *result) {
    ew_leiden_search s = {.t = t, .random = ew_random_stream(options.seed, 0)};
    scaled w = {.g = g};
    unsigned slots = ew_slots(t, ew_pieces_of(g->n + ew_entries(g), 1));
    EW_NEW(t, s.targets, ew_entries(g));
    EW_NEW(t, s.weights, ew_entries(g));
    EW_NEW(t, s.accumulators, slots);
    for (unsigned slot = 0; slot < slots; slot++) {
        EW_NEW(t, s.accumulators[slot].to, g->n);
        EW_NEW(t, s.accumulators[slot].groups, g->n + 1);
    }
    EW_TRY(scale(t, &w));
    s.penalty = options.resolution / w.total;
    ew_leiden_level graph = {g->n, g->offsets, g->offsets + 1, g->targets, w.weights, w.volumes};
    uint32_t most = options.changed ? 1 : options.iterations ? options.iterations : affordable_iterations(g);
    ew_phases phases = ew_phases_begin(t, most);
    for (;; result->iterations++) {
        ew_phase(&phases, "communities", 1);
        s.gain = 0;
        result->levels.size = 0;
        EW_TRY(iterate(&s, &graph, options.changed, community, options.levels ? &result->levels : NULL));
        if (result->iterations == most || 2 * s.gain / w.total < (options.iterations ? MIN_RISE : WORTHWHILE_RISE))
            break;
    }
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_leiden(ew_task *t, const ew_graph *g, ew_leiden_options options, ew_leiden_result *result) {
    assert(!g->directed && options.resolution >= 0 && (options.start || !options.changed));
    uint32_t *community;
    EW_NEW(t, community, g->n);
    count_up(community, g->n);
    if (options.start && ew_entries(g) > 0)
        memcpy(community, options.start, g->n * sizeof *community);
    *result = (ew_leiden_result){.iterations = 1};
    if (options.levels) /* so that it outlives the search's scopes */
        EW_TRY(ew_buffer_reserve(t, &result->levels, 1));
    ew_scope scope = ew_scope_open(t);
    if (ew_entries(g) > 0)
        EW_TRY(search(t, g, options, community, result));
    ew_scope_close(t, scope);
    EW_TRY(ew_components_of_labels(t, g->n, community, &result->communities));
    return ew_modularity(t, g, &result->communities, options.resolution, &result->modularity);
}
