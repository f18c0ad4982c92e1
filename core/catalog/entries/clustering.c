#include "core/catalog/args.h"
#include "core/structure/triangles.h"

static ew_status run_clustering(ew_task *t, const ew_input *in, ew_result *out) {
    double *score;
    uint64_t *triangles;
    EW_RESULT_SCALARS(t, out, score, "score", EW_F64);
    EW_RESULT_SCALARS(t, out, triangles, "triangles", EW_U64);
    EW_TRY(ew_triangles(t, in->graph, triangles));
    ew_clustering whole = ew_clustering_from(in->graph, triangles, score);
    EW_TRY(ew_summarize(t, out, "average", ew_json_number(whole.average)));
    EW_TRY(ew_summarize(t, out, "transitivity", ew_json_number(whole.transitivity)));
    return ew_summarize(t, out, "triangles", json_integer((json_int_t)whole.triangles));
}

EW_ALGORITHM(clustering) = {
    .name = "clustering",
    .group = "nodes",
    .summary = "Scores each node by the share of its pairs of neighbours that are joined.",
    .details = "A node with k neighbours and t triangles scores t / C(k, 2), and 0 if k < 2 (Watts and Strogatz 1998). "
               "Weights, loops and repeated edges are ignored.\n\n"
               "Each triangle is found once, from its node of least degree, so a hub costs no more than its edges.",
    .view = EW_VIEW_UNDIRECTED,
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
