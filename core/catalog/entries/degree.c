#include "core/graph/degree.h"

#include "core/catalog/args.h"

static ew_status add_degrees(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_result *out) {
    int64_t *total, *incoming, *outgoing;
    EW_RESULT_SCALARS(t, out, total, "degree", EW_I64);
    EW_TRY(ew_add_degrees(t, g, total));
    if (!g->directed)
        return EW_OK;
    EW_RESULT_SCALARS(t, out, incoming, "in", EW_I64);
    EW_RESULT_SCALARS(t, out, outgoing, "out", EW_I64);
    EW_TRY(ew_add_degrees(t, reversed, total));
    EW_TRY(ew_add_degrees(t, reversed, incoming));
    return ew_add_degrees(t, g, outgoing);
}

static ew_status add_strengths(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_result *out) {
    double *total, *incoming, *outgoing;
    EW_RESULT_SCALARS(t, out, total, "strength", EW_F64);
    EW_TRY(ew_add_strengths(t, g, total));
    if (!g->directed)
        return EW_OK;
    EW_RESULT_SCALARS(t, out, incoming, "in_strength", EW_F64);
    EW_RESULT_SCALARS(t, out, outgoing, "out_strength", EW_F64);
    EW_TRY(ew_add_strengths(t, reversed, total));
    EW_TRY(ew_add_strengths(t, reversed, incoming));
    return ew_add_strengths(t, g, outgoing);
}

static ew_status run_degree(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *reversed;
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_TRY(add_degrees(t, in->graph, reversed, out));
    return in->graph->values ? add_strengths(t, in->graph, reversed, out) : EW_OK;
}

EW_ALGORITHM(degree) = {
    .name = "degree",
    .group = "nodes",
    .summary = "Counts each node's neighbours and adds up the weights of its edges.",
    .details = "A repeated edge counts once, though its weights add up. Loops and edges of weight 0 do not count.",
    .view = EW_VIEW_WEIGHTS,
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"degree", "integer", "Distinct neighbours; on a directed graph, `in` plus `out`."},
                                  {"in", "integer", "Directed graphs: nodes with an edge to this one."},
                                  {"out", "integer", "Directed graphs: nodes that this one has an edge to."},
                                  {"strength", "number", "Weighted graphs: the weight of all its edges."},
                                  {"in_strength", "number", "Directed and weighted: the weight coming in."},
                                  {"out_strength", "number", "Directed and weighted: the weight going out."},
                                  {0}},
    .view_only = true,
    .run = run_degree,
};
