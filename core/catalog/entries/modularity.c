#include "core/community/modularity.h"

#include "core/catalog/node_groups.h"

static ew_status read_groups(ew_task *t, const ew_input *in, const ew_column **column, ew_components *groups) {
    ew_node *first;
    EW_TRY(ew_arg_node_groups(t, in, "community", column, &first));
    for (ew_node u = 0; u < in->graph->n; u++)
        if (first[u] == EW_NONE)
            return ew_fail_param(t, EW_INVALID_INPUT, "community",
                                 "The node '%.*s' has no value in '%s', and every node needs a group. Fill the column, "
                                 "or leave such nodes out with the node_filter '\"%s\" IS NOT NULL'.",
                                 EW_SHOW(ew_string(&in->dataset->node_ids, u)), (*column)->name, (*column)->name);
    return ew_components_of_labels(t, in->graph->n, first, groups);
}

static ew_status run_modularity(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_column *column;
    const ew_graph *reversed;
    ew_components groups;
    ew_partition_scores scores;
    size_t *firsts;
    int64_t *size;
    EW_TRY(read_groups(t, in, &column, &groups));
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_TRY(ew_score_partition(t, in->graph, reversed, &groups, ew_arg_number(in, "resolution"), &scores));
    out->table.rows = groups.count;
    EW_NEW(t, firsts, groups.count);
    EW_NEW(t, size, groups.count);
    for (uint32_t c = 0; c < groups.count; c++) {
        firsts[c] = groups.nodes[groups.begin[c]];
        size[c] = ew_component_size(&groups, c);
    }
    EW_TRY(ew_add_group_names(t, out, "community", column, firsts));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"size", EW_I64, .values = size}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"conductance", EW_F64, .values = scores.conductance}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"share", EW_F64, .values = scores.share}));
    EW_TRY(ew_summarize(t, out, "count", json_integer(groups.count)));
    return ew_summarize(t, out, "modularity", ew_json_number(scores.modularity));
}

EW_ALGORITHM(modularity) = {
    .name = "modularity",
    .group = "nodes",
    .summary = "Scores a partition of the nodes: how well each group stands apart, and the modularity of all.",
    .details = "Nodes with equal cells in `community` form a group, and each group gets a row, largest first.\n\n"
               "    Q = Σ_c [ w_c / m − resolution · (k_c / 2m)² ],\n\n"
               "where w_c is the weight of the edges within group c, k_c the strength of its nodes, and m the weight "
               "of all edges (Newman and Girvan 2004). A loop adds twice its weight to its node's strength. On a "
               "directed graph the last factor is the group's out-strength times its in-strength, over m² (Leicht and "
               "Newman 2008); `direction=undirected` gives the figure that `leiden` reports.\n\n"
               "Conductance is the weight of the edges between a group and the rest, over the lesser of their two "
               "strengths. On a directed graph, edges count in both directions and strengths are out-strengths, as in "
               "NetworkX.",
    .example = "community=label",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
    .params = (const ew_param[]){{"community", EW_PARAM_NODE_COLUMN, "The node column of groups, with no empty cell.",
                                  "community", .required = true},
                                 {"resolution", EW_PARAM_NUMBER, "Higher values favour smaller groups.", "1",
                                  "[0, 1e15]"},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"community", "text", "The group's value, of the same type as in the column."},
                                  {"size", "integer", "How many nodes it has."},
                                  {"conductance", "number",
                                   "Low for a group that stands apart; null if it or the rest has no strength."},
                                  {"share", "number", "Its term of Q. The shares add up to the modularity."},
                                  {0}},
    .summary_fields = (const ew_field[]){{"count", "integer", "How many groups there are."},
                                         {"modularity", "number", "Q; null if there are no edges."},
                                         {0}},
    .view_only = true,
    .run = run_modularity,
};
