#include "core/paths/distances.h"

#include "core/paths/light_edges.h"
#include "core/paths/multi_source_bfs.h"
#include "core/paths/multi_source_paths.h"
#include "core/paths/shortest_paths.h"

/* A multi-source BFS may visit a node at every level, and a visit costs about so many of a plain BFS. */
enum { COST_OF_LEVEL = 2 };

enum {
    SHORT_ROW = 4, /* entries; a graph is sparse if its rows are no longer on average */
    LONG_ROW = 8,  /* if they are longer than this, paths from different nodes soon merge */
};

/* The searches go from `starts` to `ends`, which are the sources and the targets, or on the reversed graph the targets
 * and the sources. */
typedef struct {
    ew_task *task;
    const ew_graph *graph, *reversed;
    ew_node_list starts, ends;
    double *distance;
    size_t start_stride, end_stride;
    ew_distance_search *searches;
    ew_multi_source_paths *lanes;
    ew_msbfs *bfs;
    uint32_t *end_of;    /* [n]: 1 + a node's place among the ends, or 0 */
    ew_msbfs_set *known; /* [slots][ends.count]: the starts whose distance has been written */
} matrix;

typedef struct {
    const matrix *matrix;
    ew_msbfs_set *known;
    double *distance; /* from its first start */
} batch;

ew_status ew_distance_searches_open(ew_task *t, const ew_graph *g, size_t count, ew_distance_search **searches) {
    bool is_thin = ew_entries(g) < (g->directed ? 1.1 : 2.2) * g->n; /* its frontiers are too small for batches */
    double limit = ew_light_edge_limit(g);
    ew_graph *light = NULL;
    if (limit > 0) {
        EW_NEW(t, light, 1);
        EW_TRY(ew_light_edges(t, g, limit, light));
    }
    EW_NEW(t, *searches, count);
    for (ew_distance_search *s = *searches; s < *searches + count; s++)
        if (g->values && !is_thin) {
            EW_NEW(t, s->distance, g->n);
            EW_TRY(ew_stepping_open(t, g, light, 1, &s->stepping));
        } else {
            EW_TRY(ew_path_search_open(t, g, &s->plain));
            s->distance = s->plain.distance;
            if (!g->values && ew_entries(g) <= (uint64_t)SHORT_ROW * g->n)
                EW_NEW(t, s->seen, g->n);
        }
    return EW_OK;
}

/* A BFS that does not branch on what it finds, nor on the length of a short row, which it pads with the row's own
 * node. */
static ew_status count_hops(ew_task *t, const ew_distance_search *s, ew_node source) {
    const ew_graph g = *s->plain.graph;
    bool *seen = memset(s->seen, 0, g.n);
    ew_node *queue = s->plain.order, done = 0, queued = 1;
    uint64_t entries = ew_entries(&g);
    for (ew_node u = 0; u < g.n; u++)
        s->distance[u] = INFINITY;
    seen[queue[0] = source] = true;
    for (size_t hops = 0, unchecked = 0; done < queued; hops++) {
        EW_TRY(ew_check_after(t, &unchecked, queued - done));
        for (ew_node level_end = queued; done < level_end; done++) {
            ew_node u = queue[done];
            uint64_t e = g.offsets[u], end = g.offsets[u + 1];
            s->distance[u] = (double)(int64_t)hops;
            if (e + SHORT_ROW <= entries && queued + SHORT_ROW <= g.n) {
#pragma GCC unroll 4
                for (unsigned i = 0; i < SHORT_ROW; i++, e++) {
                    ew_node v = queue[queued] = u ^ ((u ^ g.targets[e]) & -(ew_node)(e < end));
                    queued += !seen[v];
                    seen[v] = true;
                }
            }
            for (; e < end; e++)
                if (!seen[g.targets[e]])
                    seen[queue[queued++] = g.targets[e]] = true;
        }
    }
    return EW_OK;
}

ew_status ew_distances_from(ew_task *t, ew_distance_search *s, ew_node source, ew_node_list targets) {
    if (s->seen)
        return count_hops(t, s, source);
    return s->stepping ? ew_stepping_run(s->stepping, (ew_node_list){&source, 1}, targets, s->distance)
                       : ew_shortest_paths(t, &s->plain, source, EW_NONE);
}

static void copy_distances(const matrix *m, size_t start, const double *distance) {
    for (size_t end = 0; end < m->ends.count; end++)
        m->distance[start * m->start_stride + end * m->end_stride] = distance[m->ends.nodes[end]];
}

static void search_from_one(void *context, ew_piece piece) {
    const matrix *m = context;
    ew_distance_search *s = &m->searches[piece.slot];
    if (ew_distances_from(m->task, s, m->starts.nodes[piece.index], m->ends) == EW_OK)
        copy_distances(m, piece.index, s->distance);
}

static void search_in_lanes(void *context, ew_piece piece) {
    const matrix *m = context;
    ew_multi_source_paths *s = &m->lanes[piece.slot];
    unsigned count = (unsigned)(piece.end - piece.begin);
    if (EW_SIMD_PICK(m->task, ew_multi_source_paths_run)(m->task, s, m->starts.nodes + piece.begin, count) != EW_OK)
        return;
    for (size_t end = 0; end < m->ends.count; end++)
        for (unsigned lane = 0; lane < count; lane++)
            m->distance[(piece.begin + lane) * m->start_stride + end * m->end_stride] =
                s->distance[(size_t)m->ends.nodes[end] * EW_SOURCE_LANES + lane];
}

static void record_level(void *context, const ew_msbfs *f, ew_node frontier, uint64_t distance) {
    const batch *b = context;
    const matrix *m = b->matrix;
    for (const ew_node *u = f->frontier; u < f->frontier + frontier; u++) {
        if (!m->end_of[*u])
            continue;
        size_t end = m->end_of[*u] - 1;
        double *cells = b->distance + end * m->end_stride;
        for (size_t word = 0; word < EW_MSBFS_WIDTH / 64; word++)
            for (uint64_t bits = f->seen[*u].words[word] & ~b->known[end].words[word]; bits; bits &= bits - 1)
                cells[(64 * word + (size_t)__builtin_ctzll(bits)) * m->start_stride] = (double)distance;
        b->known[end] = f->seen[*u];
    }
}

static void search_from_many(void *context, ew_piece piece) {
    const matrix *m = context;
    batch b = {m, m->known + piece.slot * m->ends.count, m->distance + piece.begin * m->start_stride};
    memset(b.known, 0, m->ends.count * sizeof *b.known);
    for (size_t start = piece.begin; start < piece.end; start++)
        for (size_t end = 0; end < m->ends.count; end++)
            m->distance[start * m->start_stride + end * m->end_stride] = INFINITY;
    (void)EW_SIMD_PICK(m->task, ew_msbfs_run)(m->task, &m->bfs[piece.slot], m->starts.nodes + piece.begin,
                                              (unsigned)(piece.end - piece.begin), record_level, &b);
}

static ew_status search_in_batches(ew_task *t, matrix *m, ew_pieces batches) {
    EW_TRY(ew_msbfs_open(t, m->reversed, m->graph, 0, ew_slots(t, batches), &m->bfs));
    EW_NEW(t, m->known, ew_slots(t, batches) * m->ends.count);
    EW_NEW(t, m->end_of, m->graph->n);
    for (uint32_t end = 0; end < m->ends.count; end++)
        m->end_of[m->ends.nodes[end]] = end + 1;
    return ew_for_progress(t, batches, search_from_many, m);
}

/* How many levels a BFS has, judging by the start that has the most edges. */
static ew_status count_levels(ew_task *t, const matrix *m, double *levels) {
    ew_node start = m->starts.nodes[0];
    for (const ew_node *u = m->starts.nodes; u < m->starts.nodes + m->starts.count; u++)
        start = ew_degree(m->graph, *u) > ew_degree(m->graph, start) ? *u : start;
    ew_path_search s;
    EW_TRY(ew_path_search_open(t, m->graph, &s));
    EW_TRY(ew_bfs(t, &s, start, EW_NONE, SIZE_MAX));
    *levels = s.distance[s.order[s.reached - 1]] + 1;
    return EW_OK;
}

static ew_status fill_matrix(ew_task *t, matrix *m) {
    size_t count = m->starts.count, width = EW_MIN((count + t->threads - 1) / t->threads, EW_MSBFS_WIDTH);
    double levels = INFINITY;
    if (!m->graph->values && width > 4 * COST_OF_LEVEL)
        EW_TRY(count_levels(t, m, &levels));
    if (levels * COST_OF_LEVEL < (double)width)
        return search_in_batches(t, m, ew_pieces_of(count, width));
    if (m->graph->values && width >= EW_SOURCE_LANES && ew_entries(m->graph) > (uint64_t)LONG_ROW * m->graph->n) {
        ew_pieces batches = ew_pieces_of(count, EW_SOURCE_LANES);
        EW_NEW(t, m->lanes, ew_slots(t, batches));
        for (unsigned slot = 0; slot < ew_slots(t, batches); slot++)
            EW_TRY(ew_multi_source_paths_open(t, m->graph, &m->lanes[slot]));
        return ew_for_progress(t, batches, search_in_lanes, m);
    }
    if (m->graph->values && count == 1) {
        ew_stepping *stepping;
        double *distance;
        EW_NEW(t, distance, m->graph->n);
        EW_TRY(ew_stepping_open(t, m->graph, NULL, t->threads, &stepping));
        EW_TRY(ew_stepping_run(stepping, m->starts, m->ends, distance));
        copy_distances(m, 0, distance);
        return EW_OK;
    }
    ew_pieces pieces = ew_pieces_of(count, 1);
    EW_TRY(ew_distance_searches_open(t, m->graph, ew_slots(t, pieces), &m->searches));
    return ew_for_progress(t, pieces, search_from_one, m);
}

ew_status ew_distances(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_node_list sources,
                       ew_node_list targets, double *distance) {
    matrix m = {t, g, reversed, sources, targets, distance, targets.count, 1};
    if (targets.count < sources.count)
        m = (matrix){t, reversed, g, targets, sources, distance, 1, targets.count};
    ew_scope scope = ew_scope_open(t);
    EW_TRY(fill_matrix(t, &m));
    ew_scope_close(t, scope);
    return EW_OK;
}
