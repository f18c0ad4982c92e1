#include "core/centrality/hits.h"

#include "core/catalog/args.h"

static ew_status run_hits(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *reversed;
    ew_hits_scores scores;
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_RESULT_SCALARS(t, out, scores.hub, "hub", EW_F64);
    EW_RESULT_SCALARS(t, out, scores.authority, "authority", EW_F64);
    EW_TRY(ew_hits(t, in->graph, reversed, &scores));
    if (!in->graph->directed)
        EW_TRY(ew_note(t, "Without direction, hub and authority are the same."));
    if (scores.tied)
        EW_TRY(
            ew_note(t, "Several parts of the graph share the largest singular value, so the scores are not unique."));
    return ew_summarize(t, out, "singular_value", ew_json_number(scores.singular_value));
}

EW_ALGORITHM(hits) = {
    .name = "hits",
    .group = "nodes",
    .summary =
        "Scores each node as a hub, which links to good authorities, and as an authority, which good hubs link to.",
    .details =
        "The hubs h and authorities a solve `σh = Aa` and `σa = Aᵀh` for the largest singular value σ of the weighted "
        "adjacency matrix A, in which a loop stands once (Kleinberg 1999). Each adds up to 1, unless the graph has no "
        "edge. On an undirected graph both are the scores of `eigenvector`, so scaled.\n\n"
        "Hubs that share authorities form a part of the graph, and only the part with the largest σ scores above 0. "
        "If several have it, all of them score, and alike if they have the same shape. The method is that of "
        "`eigenvector`, on the undirected graph that joins each edge's hub to its authority.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"hub", "number", "How good the authorities are that the node links to."},
                                  {"authority", "number", "How good the hubs are that link to it."},
                                  {0}},
    .summary_fields = (const ew_field[]){{"singular_value", "number", "σ."}, {0}},
    .run = run_hits,
    .view_only = true,
};
