#include "core/centrality/closeness.h"

#include "core/catalog/lengths.h"

#define DIRECTION_AND_METHOD                                                                                         \
    "Distances lead *from* the node. NetworkX measures those that lead to it, which `direction=reversed` gives.\n\n" \
    "The time grows as nodes × edges. Without `length`, 512 breadth-first searches share each step (Then et al. "   \
    "2014). On a large graph use `samples`: each sum is then estimated, without bias, from the distances to that "   \
    "many nodes of the node's own component (Eppstein and Wang 2004). Its error falls as 1 / √`samples`, and a "   \
    "component that is no larger is exact."

#define SAMPLES_PARAM                                                                                     \
    {                                                                                                     \
        "samples", EW_PARAM_INTEGER, "Estimate from this many nodes of each component, drawn by `seed`.", \
            .range = "[2, inf)"                                                                           \
    }

static ew_status add_scores(ew_task *t, const ew_input *in, ew_closeness_kind kind, ew_result *out) {
    const ew_graph *reversed;
    double *score;
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_RESULT_SCALARS(t, out, score, "score", EW_F64);
    int64_t samples = ew_arg_integer(in, "samples");
    if (samples > 0 && samples < in->graph->n)
        EW_TRY(ew_sampled_closeness(t, in->graph, reversed, kind, (ew_node)samples, in->seed, score));
    else
        EW_TRY(ew_closeness(t, in->graph, reversed, kind, score));
    ew_node infinite = ew_count_infinite_scores(score, in->graph->n);
    if (infinite == 0)
        return EW_OK;
    return ew_note(t, "The score of %u nodes is null: it would be infinite, as they lie at distance 0 from %s.",
                   infinite, kind == EW_HARMONIC ? "another node" : "all that they reach");
}

static ew_status run_closeness(ew_task *t, const ew_input *in, ew_result *out) {
    return add_scores(t, in, ew_arg_bool(in, "normalized") ? EW_CLOSENESS_NORMALIZED : EW_CLOSENESS, out);
}

static ew_status run_harmonic(ew_task *t, const ew_input *in, ew_result *out) {
    return add_scores(t, in, EW_HARMONIC, out);
}

EW_ALGORITHM(closeness) = {
    .name = "closeness",
    .group = "nodes",
    .summary = "Scores each node by how near it is to the nodes that it can reach.",
    .details = "With d the distances to the r other nodes that a node reaches, the score is (r / Σd) · (r / (n − 1)), "
               "as Wasserman and Faust (1994) define it, so that a small component does not come out on top. "
               "Unnormalised, it is 1 / Σd. A node that reaches nothing scores 0, and one that reaches all at distance "
               "0 gets null. On an undirected graph, hanging "
               "trees are folded away first, so a forest takes linear time.\n\n" DIRECTION_AND_METHOD,
    .params = (const ew_param[]){{"normalized", EW_PARAM_BOOL, "Scale by the number of nodes reached.", "true"},
                                 EW_LENGTH_PARAM,
                                 SAMPLES_PARAM,
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"score", "number", "The node's closeness."}, {0}},
    .run = run_closeness,
    .view_only = true,
};

EW_ALGORITHM(harmonic) = {
    .name = "harmonic",
    .group = "nodes",
    .summary = "Scores each node by the sum of its inverse distances to all others.",
    .details = "The score is Σ 1 / d over the other nodes. One that cannot be reached adds 0, so the score suits "
               "graphs of several components (Boldi and Vigna 2014). A node at distance 0 from another gets "
               "null.\n\n" DIRECTION_AND_METHOD,
    .params = (const ew_param[]){EW_LENGTH_PARAM, SAMPLES_PARAM, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"score", "number", "The node's harmonic centrality."}, {0}},
    .run = run_harmonic,
    .view_only = true,
};
