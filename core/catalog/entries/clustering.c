#include "core/catalog/chosen_view.h"
#include "core/structure/weighted_clustering.h"

enum { PLAIN, WEIGHTED, DIRECTED };

static ew_status score_by_kind(ew_task *t, const ew_input *given, uint64_t *triangles, double *score,
                               ew_clustering *whole) {
    static const unsigned views[] = {[PLAIN] = EW_VIEW_UNDIRECTED,
                                     [WEIGHTED] = EW_VIEW_UNDIRECTED | EW_VIEW_WEIGHTS | EW_VIEW_LOOPS,
                                     [DIRECTED] = 0};
    int kind = ew_arg_choice(given, "kind");
    ew_input in;
    EW_TRY(ew_choose_view(t, given, views[kind], &in));
    if (kind == WEIGHTED)
        return ew_weighted_clustering(t, in.graph, triangles, score, whole);
    if (in.graph->directed) {
        const ew_graph *reversed, *undirected;
        EW_TRY(ew_input_reversed(t, &in, &reversed));
        in.spec.direction = EW_UNDIRECTED;
        EW_TRY(ew_view(t, in.dataset, in.spec, &undirected));
        return ew_directed_clustering(t, in.graph, reversed, undirected, triangles, score, whole);
    }
    EW_TRY(ew_triangles(t, in.graph, triangles));
    *whole = ew_clustering_from(in.graph, triangles, score);
    return EW_OK;
}

static ew_status run_clustering(ew_task *t, const ew_input *in, ew_result *out) {
    double *score;
    uint64_t *triangles;
    EW_RESULT_SCALARS(t, out, score, "score", EW_F64);
    EW_RESULT_SCALARS(t, out, triangles, "triangles", EW_U64);
    ew_clustering whole;
    EW_TRY(score_by_kind(t, in, triangles, score, &whole));
    EW_TRY(ew_summarize(t, out, "average", ew_json_number(whole.average)));
    EW_TRY(ew_summarize(t, out, "transitivity", ew_json_number(whole.transitivity)));
    return ew_summarize(t, out, "triangles", json_integer((json_int_t)whole.triangles));
}

EW_ALGORITHM(clustering) = {
    .name = "clustering",
    .group = "nodes",
    .summary = "Scores each node by the share of its pairs of neighbours that are joined.",
    .details =
        "A node with k neighbours and t triangles scores t / C(k, 2), and 0 if k < 2 (Watts and Strogatz 1998). "
        "Weights, direction, loops and repeated edges are ignored, unless `kind` says otherwise:\n\n"
        "- `weighted`: a triangle counts for the geometric mean of its three weights, each divided by the graph's "
        "largest, which may be a loop's (Onnela, Saramäki, Kertész and Kaski 2005). Direction is ignored.\n"
        "- `directed`: the triangles at a node, whichever way their edges run, over the d(d − 1) − 2r that could be, "
        "where d is its in-degree plus its out-degree and r the number of neighbours joined both ways (Fagiolo 2007). "
        "Weights are ignored.\n\n"
        "`kind` changes only `score` and `average`. "
        "Each triangle is found once, from its node of least degree, so a hub costs no more than its edges.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){{"kind", EW_PARAM_TEXT, "What the score heeds.", .default_value = "plain",
                                  .choices = "plain|weighted|directed"},
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"score", "number", "The local clustering coefficient, from 0 to 1."},
                                  {"triangles", "integer", "Triangles that the node is in."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){{"average", "number", "The mean score of all nodes, those with k < 2 included."},
                           {"transitivity", "number", "The share of two-edge paths that a third edge closes."},
                           {"triangles", "integer", "Triangles in the graph."},
                           {0}},
    .view_only = true,
    .run = run_clustering,
};
