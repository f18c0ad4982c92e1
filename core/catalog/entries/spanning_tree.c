#include "core/catalog/edge_result.h"
#include "core/catalog/lengths.h"
#include "core/flow/spanning_forest.h"

/* The column `length` if one is sent, else the weights, else a column of that name. */
static ew_status choose_lengths(ew_task *t, const ew_input *in, const char **name) {
    const ew_column *length = ew_table_find_usual(&in->dataset->edges, "length");
    *name = in->spec.column;
    if (*name && !ew_arg_given(in, "length")) {
        if (length && strcmp(length->name, *name) != 0)
            EW_TRY(ew_note(t, "The weights in '%.120s' served as lengths. To use the column '%s', send it as 'length'.",
                           *name, length->name));
        return ew_arg_record(t, in, "length", ew_json_text(*name));
    }
    EW_TRY(ew_arg_column(t, in, "length", &length));
    *name = length ? length->name : NULL;
    return EW_OK;
}

/* It works on the stored edges, for a view would merge repeats. */
static ew_status run_spanning_tree(ew_task *t, const ew_input *in, ew_result *out) {
    ew_dataset d = *in->dataset;
    const char *column;
    EW_TRY(choose_lengths(t, in, &column));
    EW_TRY(ew_dataset_load_ends(t, &d));
    ew_edge_list edges = {d.node_ids.count, d.edges.rows, ew_sources(&d), ew_targets(&d)}, forest;
    if (column)
        EW_TRY(ew_signed_lengths(t, &d, column, &edges.values));
    EW_TRY(ew_spanning_forest(t, &edges, ew_arg_bool(in, "maximum"), &forest));
    out->table.rows = forest.count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"source", EW_NODE, .values = (void *)forest.sources}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"target", EW_NODE, .values = (void *)forest.targets}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"length", EW_F64, .values = (void *)forest.values}));
    EW_TRY(ew_summarize_last_column(t, out, "total"));
    return ew_summarize(t, out, "trees", json_integer((json_int_t)(forest.n - forest.count)));
}

EW_ALGORITHM(spanning_tree) = {
    .name = "spanning_tree",
    .group = "links",
    .summary = "Finds the edges of least, or greatest, total length that hold the graph together.",
    .details = "Each component gets a tree, so the rows are a forest. Of a repeated pair the shortest edge counts, or "
               "with `maximum` the longest. Lengths may be 0 or negative. Of equal lengths, the edge that was stored "
               "first is preferred.\n\n"
               "The method is Borůvka's (1926).",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_UNDIRECTED | EW_VIEW_NONE,
    .params = (const ew_param[]){{"length", EW_PARAM_EDGE_COLUMN,
                                  "The edge column to add up. If the graph has weights, they are the default, as in "
                                  "NetworkX. With `none`, every edge counts 1.",
                                  .default_value = "length"},
                                 {"maximum", EW_PARAM_BOOL, "Find the greatest total.", .default_value = "false"},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){EW_EDGE_FIELDS, {"length", "number", "The edge's length."}, {0}},
    .summary_fields = (const ew_field[]){{"total", "number", "The sum of the lengths."},
                                         {"trees", "integer", "One for each component, isolated nodes included."},
                                         {0}},
    .run = run_spanning_tree,
    .view_only = true,
};
