#include "core/centrality/katz_centrality.h"

#include "core/catalog/args.h"

static ew_status run_katz_centrality(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *incoming;
    double *score, alpha = ew_arg_number(in, "alpha");
    EW_TRY(ew_view(t, in->dataset, ew_view_reversed(in->spec), &incoming));
    EW_RESULT_SCALARS(t, out, score, "score", EW_F64);
    if (!ew_arg_given(in, "alpha"))
        EW_TRY(ew_default_katz_alpha(t, incoming, &alpha));
    EW_TRY(ew_katz_centrality(t, incoming, alpha, ew_arg_bool(in, "normalized"), score));
    return ew_summarize(t, out, "alpha", ew_json_number(alpha));
}

EW_ALGORITHM(katz_centrality) = {
    .name = "katz_centrality",
    .group = "nodes",
    .summary = "Scores each node by the walks that lead to it, the short ones counting most.",
    .details =
        "The scores solve `x = 1 + αAᵀx` for the weighted adjacency matrix A, in which a loop stands once. So a walk "
        "of k "
        "steps counts αᵏ times the product of its weights (Katz 1953). Unlike `eigenvector`, it scores every node of "
        "every component, and suits directed graphs without cycles.\n\n"
        "The sum is finite only if `alpha` is below 1 / λ_max, and a larger one is `undefined`. NetworkX's default, "
        "0.1, is too large for most social graphs. So the default is 0.1 or 0.75 / ρ, whichever is less, where ρ is an "
        "upper bound on λ_max from a few rounds of power iteration. Give one `alpha` to compare graphs or "
        "revisions.\n\n"
        "Each score is right to about nine digits.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS | EW_VIEW_NONE,
    .params =
        (const ew_param[]){
            {"alpha", EW_PARAM_NUMBER,
             "What each step of a walk multiplies it by. By default 0.1, or less if the graph needs that.",
             .range = "(0, inf)"},
            {"normalized", EW_PARAM_BOOL, "Scale the scores so that their squares add up to 1.", "true"},
            {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"score", "number", "The node's Katz centrality."}, {0}},
    .summary_fields = (const ew_field[]){{"alpha", "number", "The `alpha` that was used."}, {0}},
    .run = run_katz_centrality,
    .view_only = true,
};
