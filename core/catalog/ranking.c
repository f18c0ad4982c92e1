#include "core/catalog/ranking.h"

#include "core/link/node_types.h"

static ew_status read_sources(ew_task *t, const ew_input *in, ew_ranking_args *args) {
    const uint8_t *of_type;
    ew_node *sources;
    EW_TRY(ew_arg_answered(t, in, &sources, &args->source_count));
    EW_TRY(ew_nodes_of_type(t, in->dataset, "source_type", ew_arg_text(in, "source_type"), &of_type));
    if (of_type)
        EW_TRY(ew_keep_marked_nodes(t, in->dataset->nodes.rows, of_type, &sources, &args->source_count));
    args->sources = sources;
    return EW_OK;
}

static ew_status read_targets(ew_task *t, const ew_input *in, ew_ranking_args *args) {
    const uint8_t *offered;
    uint8_t *both;
    EW_TRY(ew_arg_candidates(t, in, &offered));
    EW_TRY(ew_nodes_of_type(t, in->dataset, "target_type", ew_arg_text(in, "target_type"), &args->targets));
    if (!offered)
        return EW_OK;
    EW_NEW(t, both, in->dataset->nodes.rows);
    for (size_t u = 0; u < in->dataset->nodes.rows; u++)
        both[u] = offered[u] && (!args->targets || args->targets[u]);
    args->targets = both;
    return EW_OK;
}

ew_status ew_arg_ranking(ew_task *t, const ew_input *in, ew_ranking_args *args) {
    args->top = EW_MIN((size_t)ew_arg_integer(in, "top"), in->dataset->nodes.rows + 1);
    EW_TRY(read_sources(t, in, args));
    return read_targets(t, in, args);
}

ew_status ew_ranked_rows(ew_task *t, size_t count, ew_node *sources, ew_node *targets, double *scores, ew_result *out) {
    out->table.rows = count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"source", EW_NODE, .values = sources}));
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"target", EW_NODE, .values = targets}));
    return ew_table_add(t, &out->table, (ew_column){"score", EW_F64, .values = scores});
}
