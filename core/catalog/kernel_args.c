#include "core/catalog/kernel_args.h"

#include "core/catalog/filters.h"

ew_status ew_arg_kernel(ew_task *t, const ew_input *in, ew_kernel_kind kind, ew_graph_kernel *kernel) {
    *kernel = (ew_graph_kernel){.kind = kind,
                                .normalized = ew_arg_bool(in, "normalized"),
                                .iterations = ew_arg_integer(in, "iterations"),
                                .node_labels = ew_arg_text(in, "labels"),
                                .edge_labels = ew_arg_text(in, "edge_labels"),
                                .shapes = {ew_arg_integer(in, "size"), ew_arg_bool(in, "connected")}};
    return ew_check_graph_kernel(t, kernel);
}

/* The collection that `against` names, as this job's filters leave it. */
static ew_status find_other(ew_task *t, const ew_input *in, const ew_dataset **other, const ew_graph **g) {
    ew_dataset *d;
    const ew_node *original;
    EW_NEW(t, d, 1);
    EW_TRY(ew_arg_graph(t, in, "against", d));
    EW_TRY(ew_filters_apply(t, d, in->params, other, &original));
    *d = **other;
    *other = d;
    EW_TRY(ew_dataset_load(t, d));
    return ew_view(t, *other, (ew_view_spec){.direction = EW_UNDIRECTED}, g);
}

ew_status ew_add_kernel_matrix(ew_task *t, const ew_input *in, const ew_graph_kernel *kernel, ew_result *out) {
    const ew_dataset *other = in->dataset;
    const ew_graph *other_graph = in->graph;
    ew_column matrix;
    if (ew_arg_given(in, "against"))
        EW_TRY(find_other(t, in, &other, &other_graph));
    EW_TRY(ew_kernel_matrix(t, kernel, in->dataset, in->graph, other, other_graph, &matrix));
    return ew_table_add(t, &out->table, matrix);
}
