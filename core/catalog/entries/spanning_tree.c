#include "core/catalog/args.h"
#include "core/catalog/edge_result.h"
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

/* A view gives a repeated pair its least length, and a maximum forest takes the greatest. */
static ew_status take_greatest_repeats(ew_task *t, const ew_input *in, ew_graph *g) {
    const ew_table *edges = &in->dataset->edges;
    const ew_edge_rows *from;
    const double *stored;
    double *greatest;
    EW_TRY(ew_view_edge_rows(t, in->dataset, in->spec, &from));
    if (from->offsets[ew_entries(g)] == ew_entries(g))
        return EW_OK;
    EW_TRY(ew_column_numbers(t, ew_table_find_given(edges, in->spec.column), edges->rows, &stored));
    EW_NEW(t, greatest, ew_entries(g));
    for (uint64_t entry = 0; entry < ew_entries(g); entry++) {
        greatest[entry] = g->values[entry];
        bool repeated = from->offsets[entry + 1] - from->offsets[entry] > 1;
        for (uint64_t at = from->offsets[entry]; repeated && at < from->offsets[entry + 1]; at++) {
            double length = isnan(stored[from->rows[at]]) ? 1 : stored[from->rows[at]]; /* an empty weight */
            greatest[entry] = EW_MAX(greatest[entry], length);
        }
    }
    g->values = greatest;
    return ew_check(t);
}

static ew_status run_spanning_tree(ew_task *t, const ew_input *given, ew_result *out) {
    ew_input in = *given;
    bool maximum = ew_arg_bool(&in, "maximum");
    in.spec.lengths = true;
    EW_TRY(choose_lengths(t, given, &in.spec.column));
    EW_TRY(ew_view(t, in.dataset, in.spec, &in.graph));
    ew_graph g = *in.graph;
    if (maximum && g.values)
        EW_TRY(take_greatest_repeats(t, &in, &g));
    uint8_t *chosen;
    const uint64_t *entries;
    EW_NEW(t, chosen, ew_entries(&g));
    EW_TRY(ew_spanning_forest(t, &g, maximum, chosen));
    EW_TRY(ew_start_edge_result(t, &in, chosen, out, &entries));
    EW_TRY(ew_add_entry_numbers(t, out, "length", entries, g.values));
    EW_TRY(ew_summarize_last_column(t, out, "total"));
    return ew_summarize(t, out, "trees", json_integer((json_int_t)(g.n - out->table.rows)));
}

EW_ALGORITHM(spanning_tree) = {
    .name = "spanning_tree",
    .group = "links",
    .summary = "Finds the edges of least, or greatest, total length that hold the graph together.",
    .details = "Each component gets a tree, so the rows are a forest. Of a repeated pair the shortest edge counts, or "
               "with `maximum` the longest. A length may be 0. Among equal lengths, the edge whose "
               "nodes come first in the graph is taken.\n\n"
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
};
