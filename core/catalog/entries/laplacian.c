#include "core/catalog/chosen_view.h"
#include "core/catalog/spectral.h"

static ew_status run_laplacian(ew_task *t, const ew_input *in, ew_result *out) {
    ew_graph_matrix matrix;
    ew_triplets list;
    ew_input chosen;
    EW_TRY(ew_choose_view(t, in, ew_arg_bool(in, "directed") ? EW_VIEW_WEIGHTS : EW_SPECTRAL_VIEW, &chosen));
    EW_TRY(ew_laplacian(t, chosen.graph, ew_arg_matrix_kind(in), &matrix));
    EW_TRY(ew_list_entries(t, &matrix, &list));
    out->table.rows = list.count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"source", EW_NODE, .values = list.rows}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"target", EW_NODE, .values = list.columns}));
    return ew_table_add(t, &out->table, (ew_column){"value", EW_F64, .values = list.values});
}

EW_ALGORITHM(laplacian) = {
    .name = "laplacian",
    .group = "spectra",
    .summary = "Lists the entries of the graph's Laplacian, or of a related matrix.",
    .details = "A holds the weights, without loops, and the diagonal matrix D holds each node's strength.\n\n"
               "| `kind` | Matrix |\n|---|---|\n"
               "| `combinatorial` | D − A |\n"
               "| `symmetric` | I − D^-½ A D^-½ |\n"
               "| `random_walk` | I − D⁻¹A |\n"
               "| `adjacency` | A |\n"
               "| `gcn` | (D + I)^-½ (A + I) (D + I)^-½, with the weights as they are |\n\n"
               "Each entry that is not zero gets a row, in the order of the node table. An isolated node has a row of "
               "zeros in the three Laplacians, and so appears only under `gcn`.\n\n"
               "With `directed=true`, row u of A holds the edges that leave u, and D the out-strengths; add "
               "`direction=reversed` for in-strengths. The inverse of a strength of 0 is taken as 0, so under "
               "`symmetric` the edges into a sink have no entry.",
    .example = "kind=symmetric",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){{"kind", EW_PARAM_TEXT, "Which matrix.", .default_value = "combinatorial",
                                  .choices = EW_MATRIX_KINDS},
                                 {"directed", EW_PARAM_BOOL, "Whether a directed graph keeps its direction.", "false"},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "The node of the entry's row."},
                                  {"target", "text", "The node of its column."},
                                  {"value", "number", "The entry."},
                                  {0}},
    .view_only = true,
    .run = run_laplacian,
};
