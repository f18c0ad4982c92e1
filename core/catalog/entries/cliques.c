#include "core/structure/cliques.h"
#include "core/catalog/args.h"
#include "core/catalog/list_result.h"

static ew_status list_cliques(ew_task *t, const ew_input *in, ew_result *out) {
    ew_node_lists cliques;
    uint64_t largest = 0;
    EW_TRY(ew_maximal_cliques(t, in->graph, (uint32_t)EW_MIN(ew_arg_integer(in, "min_size"), UINT32_MAX), &cliques));
    EW_TRY(ew_start_list_result(t, &cliques, "clique", "size", out));
    for (size_t i = 0; i < cliques.count; i++)
        largest = EW_MAX(largest, cliques.offsets[i + 1] - cliques.offsets[i]);
    EW_TRY(ew_summarize(t, out, "cliques", json_integer((json_int_t)cliques.count)));
    return ew_summarize(t, out, "largest", json_integer((json_int_t)largest));
}

static ew_status run_cliques(ew_task *t, const ew_input *in, ew_result *out) {
    return ew_blame_bound(
        t, list_cliques(t, in, out), "min_size", "cliques",
        "Raise 'min_size', or filter the graph. No clique is larger than the 'max_truss' of 'truss'.");
}

EW_ALGORITHM(cliques) = {
    .name = "cliques",
    .group = "nodes",
    .summary = "Lists the groups in which every node is linked to every other.",
    .details = "Only maximal cliques are listed, which no further node could join, as in NetworkX's `find_cliques`. A "
               "node without neighbours is a clique of one. Loops, repeats and weights play no part. `sort=-size` "
               "puts the largest first.\n\n"
               "There can be exponentially many. If they do not fit in the memory budget the job is refused; a higher "
               "`min_size` leaves fewer, and shortens the search too.\n\n"
               "The method is Bron and Kerbosch's (1973), with the pivot of Tomita, Tanaka and Takahashi (2006).",
    .example = "min_size=4",
    .view = EW_VIEW_UNDIRECTED,
    .params = (const ew_param[]){{"min_size", EW_PARAM_INTEGER, "The fewest nodes that a clique may have.", "1",
                                  "[1, inf)"},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"clique", "vector", "The ids of its nodes, in the order of the node table."},
                                  {"size", "integer", "How many nodes it has."},
                                  {0}},
    .summary_fields = (const ew_field[]){{"cliques", "integer", "How many are listed."},
                                         {"largest", "integer", "The size of the largest; 0 if there is none."},
                                         {0}},
    .run = run_cliques,
    .view_only = true,
};
