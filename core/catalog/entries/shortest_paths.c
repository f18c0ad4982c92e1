#include "core/catalog/lengths.h"
#include "core/catalog/path_args.h"
#include "core/paths/bellman_ford.h"
#include "core/paths/bfs.h"
#include "core/paths/bidirectional_dijkstra.h"
#include "core/paths/light_edges.h"

typedef struct {
    ew_node_list sources;
    bool has_origin;
    ew_node *target;        /* or NULL */
    const ew_column *times; /* or NULL */
    const ew_dataset *dataset;
} question;

/* The columns of the result, in which EW_NONE and EW_NO_ROW stand for null. */
typedef struct {
    ew_path_tree tree;
    ew_node *origin;
    size_t *last_row;
} answer;

static ew_status read_question(ew_task *t, const ew_input *in, question *q) {
    ew_node *sources;
    *q = (question){.has_origin = ew_arg_given(in, "sources"), .dataset = in->dataset};
    if (q->has_origin == ew_arg_given(in, "source"))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "source",
                             q->has_origin ? "Give 'source' or 'sources', not both."
                                           : "'source' is required, or 'sources' for the nearest of several.");
    EW_TRY(ew_arg_nodes(t, in, q->has_origin ? "sources" : "source", &sources, &q->sources.count));
    q->sources.nodes = sources;
    EW_TRY(ew_arg_nodes(t, in, "target", &q->target, &(size_t){0}));
    EW_TRY(ew_arg_column(t, in, "time", &q->times));
    if (q->times && in->spec.column)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "length",
                             "With 'time' the earliest path counts, however long it is. Leave out 'length' or 'time'.");
    return EW_OK;
}

static ew_status search_in_time(ew_task *t, const ew_input *in, const question *q, answer *a) {
    const ew_timeline *timeline;
    ew_direction direction = ew_input_direction(in);
    EW_TRY(ew_input_timeline(t, in, q->times, &timeline));
    return ew_earliest_arrival(t, timeline, in->dataset->node_ids.count, direction != EW_REVERSED,
                               direction != EW_STORED, q->sources, &a->tree, &a->last_row);
}

static double length_between(const ew_graph *g, ew_node u, ew_node v) {
    return ew_value(g, ew_entry_from(g, u, v));
}

static ew_status refuse_cycle(ew_task *t, const ew_dataset *d, const ew_graph *g, ew_node_list cycle) {
    const char *shown;
    double length = 0;
    for (size_t i = 0; i < cycle.count; i++)
        length += length_between(g, cycle.nodes[i], cycle.nodes[(i + 1) % cycle.count]);
    EW_TRY(ew_show_cycle(t, d, cycle, &shown));
    return ew_fail_param(t, EW_UNDEFINED, "length",
                         "The negative cycle %s has the length %g, so each turn round it makes a path shorter.%s",
                         shown, length, g->directed ? "" : " Without direction, any negative edge is such a cycle.");
}

static ew_status build_light_edges(ew_task *t, const void *g, const void **value) {
    ew_graph *light;
    EW_NEW(t, light, 1);
    *value = light;
    return ew_light_edges(t, g, ew_light_edge_limit(g), light);
}

static ew_status search_by_hops(ew_task *t, const ew_graph *g, ew_node source, ew_path_tree *tree) {
    ew_path_search s;
    EW_TRY(ew_path_search_open(t, g, &s));
    EW_TRY(ew_bfs(t, &s, source, EW_NONE, SIZE_MAX));
    for (ew_node u = 0; u < g->n; u++)
        s.previous[u] = ew_predecessor(&s, u);
    *tree = (ew_path_tree){s.distance, s.previous};
    return EW_OK;
}

typedef struct {
    ew_node *nodes;
    uint8_t *nulls;
} nullable_nodes;

static void mark_nulls(void *context, ew_piece piece) {
    const nullable_nodes c = *(const nullable_nodes *)context;
    for (size_t row = piece.begin; row < piece.end; row++) {
        bool null = c.nodes[row] == EW_NONE;
        c.nodes[row] += null; /* to 0 */
        c.nulls[row] = null;
    }
}

static ew_status add_nodes(ew_task *t, ew_result *out, const char *name, ew_node *nodes) {
    nullable_nodes c = {nodes};
    EW_NEW(t, c.nulls, out->table.rows);
    EW_TRY(ew_for(t, ew_pieces_of(out->table.rows, 1 << 16), mark_nulls, &c));
    return ew_table_add(t, &out->table, (ew_column){name, EW_NODE, .values = nodes, .nulls = c.nulls});
}

static ew_status add_answer(ew_task *t, const question *q, const answer *a, ew_result *out) {
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"distance", EW_F64, .values = a->tree.distance}));
    EW_TRY(add_nodes(t, out, "previous", a->tree.previous));
    if (q->has_origin)
        EW_TRY(add_nodes(t, out, "origin", a->origin));
    if (!q->times)
        return EW_OK;
    ew_column arrival;
    EW_TRY(ew_column_take(t, q->times, a->last_row, out->table.rows, &arrival));
    arrival.name = "arrival";
    arrival.alias = NULL;
    return ew_table_add(t, &out->table, arrival);
}

/* A row for each node of the path. The distances are added up along `g`, or without it come from the `whole` answer. */
static ew_status add_path(ew_task *t, const question *q, ew_node_list path, const ew_graph *g, const answer *whole,
                          ew_result *out) {
    answer a;
    ew_node *nodes;
    out->table.rows = path.count;
    EW_RESULT_SCALARS(t, out, nodes, "node", EW_NODE);
    EW_TRY(ew_path_tree_open(t, (ew_node)path.count, (ew_node_list){0}, &a.tree));
    EW_NEW(t, a.origin, path.count);
    EW_NEW(t, a.last_row, path.count);
    for (size_t i = 0; i < path.count; i++) {
        ew_node u = nodes[i] = path.nodes[i];
        if (g)
            a.tree.distance[i] = i ? a.tree.distance[i - 1] + length_between(g, nodes[i - 1], u) : 0;
        else
            a.tree.distance[i] = whole->tree.distance[u];
        a.tree.previous[i] = i ? nodes[i - 1] : EW_NONE;
        a.origin[i] = nodes[0];
        a.last_row[i] = whole->last_row ? whole->last_row[u] : EW_NO_ROW;
    }
    if (path.count == 0)
        EW_TRY(ew_note(t, "No path leads from the source to the target."));
    return add_answer(t, q, &a, out);
}

static ew_status add_from_tree(ew_task *t, const question *q, answer *a, ew_result *out) {
    if (q->target) {
        ew_node_list path;
        EW_TRY(ew_path_in_tree(t, &a->tree, *q->target, &path));
        return add_path(t, q, path, NULL, a, out);
    }
    EW_TRY(ew_catalog_start_rows(t, EW_ROW_PER_NODE, q->dataset, out));
    if (q->has_origin)
        EW_TRY(ew_path_tree_roots(t, &a->tree, q->dataset->node_ids.count, &a->origin));
    return add_answer(t, q, a, out);
}

static ew_status run_shortest_paths(ew_task *t, const ew_input *in, ew_result *out) {
    question q;
    answer a = {0};
    ew_node_list path, cycle;
    const ew_graph *g, *reversed;
    EW_TRY(read_question(t, in, &q));
    if (q.times) {
        EW_TRY(search_in_time(t, in, &q, &a));
        return add_from_tree(t, &q, &a, out);
    }
    ew_view_spec spec = in->spec;
    if (spec.column)
        EW_TRY(ew_has_negative_lengths(t, in->dataset, spec.column, &spec.negative));
    spec.loops = spec.negative;
    EW_TRY(ew_view(t, in->dataset, spec, &g));
    if (spec.negative) {
        EW_TRY(ew_bellman_ford(t, g, q.sources, &a.tree, &cycle));
        return cycle.count ? refuse_cycle(t, in->dataset, g, cycle) : add_from_tree(t, &q, &a, out);
    }
    if (!g->values && q.sources.count == 1 && !q.target) {
        EW_TRY(search_by_hops(t, g, *q.sources.nodes, &a.tree));
        return add_from_tree(t, &q, &a, out);
    }
    EW_TRY(ew_view(t, in->dataset, ew_view_reversed(spec), &reversed));
    if (q.target) {
        EW_TRY(ew_shortest_path(t, g, reversed, q.sources, *q.target, &path));
        return add_path(t, &q, path, g, &a, out);
    }
    const void *light = NULL;
    if (ew_light_edge_limit(g) > 0)
        EW_TRY(ew_view_remember(t, in->dataset, spec, "light edges", build_light_edges, &light));
    EW_TRY(ew_shortest_path_tree(t, g, reversed, light, q.sources, &a.tree));
    return add_from_tree(t, &q, &a, out);
}

EW_ALGORITHM(shortest_paths) = {
    .name = "shortest_paths",
    .group = "nodes",
    .summary = "Finds the distance from one node, or the nearest of several, to every other; or a shortest path.",
    .details =
        "Without `target` every node has a row, and following `previous` leads back to the source. With `target` the "
        "rows are the nodes of one shortest path, from the source on; if there is no path there are no rows, and a "
        "note says so.\n\n"
        "Lengths may be negative. If the source reaches a cycle of negative length, the error shows it. A negative "
        "loop is such a cycle, and so is any negative edge without direction.\n\n"
        "With `time`, each edge of a path must be strictly later than the one before, and the path that arrives first "
        "counts. Every repeat of an edge is a chance of its own, and `since` sets the start. `distance` is then the "
        "hops of that path.\n\n"
        "The search is breadth first, or with `length` delta-stepping (Meyer and Sanders 2003); from both ends for a "
        "`target`; and Bellman and Ford's if a length is negative, which can take nodes × edges steps.",
    .example = "source=1",
    .view = EW_VIEW_NONE,
    .params =
        (const ew_param[]){
            {"source", EW_PARAM_NODE, "Where the paths start. Give this or `sources`."},
            {"sources", EW_PARAM_NODE, "Start from whichever of these nodes is nearest.", .list = true},
            {"target", EW_PARAM_NODE, "Give only a path to this node."},
            {"length", EW_PARAM_EDGE_COLUMN, "An edge column of distances. Without it, paths count hops."},
            {"time", EW_PARAM_EDGE_COLUMN, "An edge column of times or numbers, which must rise along a path."},
            {0}},
    .rows = EW_ROWS_OTHER,
    .columns =
        (const ew_field[]){
            {"node", "text", "The node's id."},
            {"distance", "number", "From the source; null if it cannot be reached."},
            {"previous", "text", "The node before it on a shortest path; null if there is none."},
            {"origin", "text", "With `sources`: the one at which its path starts."},
            {"arrival", "time", "With `time`: that of the path's last edge, as the column has it; null at a source."},
            {0}},
    .run = run_shortest_paths,
    .view_only = true,
};
