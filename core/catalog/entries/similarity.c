#include "core/catalog/ranking.h"
#include "core/link/candidates.h"

static ew_link_metric chosen_metric(const ew_input *in) {
    static const ew_link_metric metrics[] = {EW_JACCARD, EW_COSINE, EW_OVERLAP, EW_COMMON_NEIGHBORS, EW_ADAMIC_ADAR};
    ew_link_metric metric = metrics[ew_arg_choice(in, "metric")];
    return metric == EW_COSINE && in->spec.column ? EW_WEIGHTED_COSINE : metric;
}

static ew_status run_similarity(ew_task *t, const ew_input *in, ew_result *out) {
    ew_ranking_args args;
    ew_candidates found;
    EW_TRY(ew_arg_ranking(t, in, &args));
    ew_candidate_query query = {chosen_metric(in),
                                args.top,
                                args.sources,
                                args.source_count,
                                .targets = args.targets,
                                .similar = true,
                                .min_score = ew_arg_number(in, "min_score")};
    EW_TRY(ew_link_candidates(t, &(ew_link_setup){in->dataset, .weight = in->spec.column}, &query, &found));
    if (found.count == 0)
        EW_TRY(ew_note(t, "There are no rows: no source shares a neighbour with a target%s.",
                       query.min_score > 0 ? " and reaches 'min_score'" : ""));
    return ew_ranked_rows(t, found.count, found.sources, found.targets, found.scores, out);
}

EW_ALGORITHM(similarity) = {
    .name = "similarity",
    .group = "links",
    .summary = "Finds the nodes most like each node, by the neighbours that they share.",
    .details =
        "Two nodes may be alike whether or not an edge joins them. On a graph of users and items, an item gets "
        "the items that the same users have, and a user gets users. Saved as a graph, the rows are the "
        "projection onto one side.\n\n"
        "With c shared neighbours and the degrees a and b, `jaccard` is c / (a + b − c), `cosine` is c / √(a·b), "
        "`overlap` is c / min(a, b) and `common_neighbors` is c. `adamic_adar` adds 1 / ln k for each shared "
        "neighbour of degree k. Only `cosine` uses weights: it is then the cosine of the two nodes' rows of "
        "weights. Loops never count.\n\n"
        "The rows come source by source, best first. Nodes that share no neighbour get no row, so a source may "
        "have fewer than `top`. Ties are in the order of the node table, but with `overlap` the search decides "
        "which of the last ties are kept.\n\n"
        "It never builds all pairs, so memory grows only with the graph and the answer, and it skips the edges "
        "of hubs where those cannot change the best.",
    .example = "top=3",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_UNDIRECTED | EW_VIEW_NONE,
    .view_only = true,
    .params = (const ew_param[]){{"metric", EW_PARAM_TEXT, "What `score` measures.", "jaccard",
                                  .choices = "jaccard|cosine|overlap|common_neighbors|adamic_adar"},
                                 {"min_score", EW_PARAM_NUMBER, "Leave out pairs that score less.", "0", "[0, inf)"},
                                 EW_RANKING_PARAMS,
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "A node."},
                                  {"target", "text", "A node that is like it."},
                                  {"score", "number", "The metric's value."},
                                  {0}},
    .run = run_similarity,
};
