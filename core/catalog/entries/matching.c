#include "core/catalog/edge_result.h"
#include "core/catalog/path_args.h"
#include "core/flow/heaviest_matching.h"

enum { NODES_PER_PIECE = 1 << 14 };

/* Gives side[n] by a column's two values, the rarer on the left, and no side where it is null. If it has not exactly
 * two, *side is NULL. */
static ew_status sides_by_column(ew_task *t, const ew_column *column, ew_node n, const uint8_t **side) {
    ew_column loaded = *column, *c = &loaded;
    EW_TRY(ew_column_load(t, c));
    size_t size = ew_type_size(c->type), count[EW_NO_SIDE] = {0};
    const char *first[EW_NO_SIDE] = {0};
    uint8_t *of;
    *side = NULL;
    EW_NEW(t, of, n);
    for (ew_node u = 0; u < n && c->shape == EW_SCALAR; u++) {
        const char *cell = (const char *)c->values + u * size;
        of[u] = ew_is_null(c, u) ? EW_NO_SIDE : EW_LEFT_SIDE;
        if (of[u] == EW_NO_SIDE)
            continue;
        while (first[of[u]] && memcmp(first[of[u]], cell, size) != 0)
            if (++of[u] == EW_NO_SIDE)
                return EW_OK;
        first[of[u]] = cell;
        count[of[u]]++;
    }
    for (ew_node u = 0; u < n && count[EW_RIGHT_SIDE] < count[EW_LEFT_SIDE]; u++)
        of[u] ^= of[u] != EW_NO_SIDE;
    *side = count[EW_RIGHT_SIDE] ? of : NULL;
    return EW_OK;
}

static ew_status build_sides(ew_task *t, const void *graph, const void **value) {
    ew_two_sides *sides;
    EW_NEW(t, sides, 1);
    *value = sides;
    return ew_find_two_sides(t, graph, sides);
}

static ew_status refuse_odd_cycle(ew_task *t, const ew_dataset *d, const ew_two_sides *sides) {
    const char *shown;
    EW_TRY(ew_show_cycle(t, d, (ew_node_list){sides->odd_cycle, sides->cycle_length}, &shown));
    return ew_fail(t, EW_UNDEFINED,
                   "The graph is not two-sided, for it has a cycle of %u nodes: %s. Send a node column of two values "
                   "as 'side', or keep only the edges between two sides.",
                   sides->cycle_length, shown);
}

/* The sides, and the edges between them. They come from `side`, else from the edges, else from the nodes' types. */
static ew_status find_sides(ew_task *t, const ew_input *in, const uint8_t **side, ew_graph *across) {
    const ew_column *column;
    const ew_two_sides *found = NULL;
    EW_TRY(ew_arg_column(t, in, "side", &column));
    *across = *in->graph;
    if (!column) {
        const void *value;
        EW_TRY(ew_view_remember(t, in->dataset, in->spec, "two sides", build_sides, &value));
        found = value;
        if ((*side = found->side))
            return EW_OK;
        column = ew_arg_given(in, "side") ? NULL : ew_table_find_usual(&in->dataset->nodes, "type");
    }
    if (column)
        EW_TRY(sides_by_column(t, column, in->graph->n, side));
    if (!*side && found)
        return refuse_odd_cycle(t, in->dataset, found);
    if (!*side)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "side",
                             "The node column '%.120s' must hold exactly two values, one for each side.", column->name);
    EW_TRY(ew_edges_across(t, in->graph, *side, across));
    size_t passed_over = (ew_entries(in->graph) - ew_entries(across)) / 2;
    return passed_over
               ? ew_note(
                     t,
                     "The sides are the two values of '%.120s'. Edges that do not join them, and were left out: %zu.",
                     column->name, passed_over)
               : EW_OK;
}

typedef struct {
    const ew_graph *graph;
    ew_node *mate;
    uint8_t *matched; /* for each entry */
} matching;

static void mark_entries(void *context, ew_piece piece) {
    const matching m = *(const matching *)context;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++)
        if (m.mate[u] != EW_NONE)
            m.matched[ew_entry_from(m.graph, u, m.mate[u])] = true;
}

static ew_status run_matching(ew_task *t, const ew_input *in, ew_result *out) {
    matching m = {in->graph};
    const uint8_t *side = NULL;
    const uint64_t *entries;
    ew_graph across;
    EW_TRY(find_sides(t, in, &side, &across));
    EW_NEW(t, m.mate, across.n);
    EW_NEW(t, m.matched, ew_entries(in->graph));
    EW_TRY(ew_heaviest_matching(t, &across, side, m.mate));
    EW_TRY(ew_for(t, ew_pieces_of(across.n, NODES_PER_PIECE), mark_entries, &m));
    EW_TRY(ew_start_edge_result(t, in, m.matched, out, &entries));
    EW_TRY(ew_add_entry_numbers(t, out, "weight", entries, in->graph->values));
    EW_TRY(ew_summarize(t, out, "size", json_integer((json_int_t)out->table.rows)));
    return ew_summarize_last_column(t, out, "weight");
}

EW_ALGORITHM(matching) = {
    .name = "matching",
    .group = "links",
    .summary = "Pairs off the nodes of a two-sided graph, such as people and jobs, each at most once.",
    .details = "Without weights, or with `weight=none`, the matching has the most pairs. With weights it has the "
               "greatest total weight, which may take fewer pairs. Weights of a repeated pair add up, and loops are "
               "never matched.\n\n"
               "The sides are found from the edges. A cycle of odd length rules that out; then the node column `type` "
               "gives the sides if it has two values, and otherwise the job fails and shows the cycle. When a column "
               "gives the sides, only edges between them count, and a note tells how many others there are.\n\n"
               "The largest matching comes from push-relabel (Kaya, Langguth, Manne and Uçar 2013), the heaviest from "
               "shortest augmenting paths (Jonker and Volgenant 1987).",
    .example = "side=label",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_UNDIRECTED,
    .params = (const ew_param[]){{"side", EW_PARAM_NODE_COLUMN,
                                  "A node column with two values, one for each side. Nodes with none stay unmatched."},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){EW_EDGE_FIELDS, {"weight", "number", "The edge's weight, or 1."}, {0}},
    .summary_fields = (const ew_field[]){{"size", "integer", "How many pairs there are."},
                                         {"weight", "number", "The sum of their weights."},
                                         {0}},
    .run = run_matching,
    .view_only = true,
};
