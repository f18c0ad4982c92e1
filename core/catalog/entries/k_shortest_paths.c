#include "core/paths/k_shortest_paths.h"
#include "core/catalog/lengths.h"
#include "core/catalog/list_result.h"

static ew_status run_k_shortest_paths(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *reversed;
    ew_node *source, *target;
    ew_ranked_paths paths;
    size_t k = (size_t)ew_arg_integer(in, "k");
    EW_TRY(ew_arg_nodes(t, in, "source", &source, &(size_t){0}));
    EW_TRY(ew_arg_nodes(t, in, "target", &target, &(size_t){0}));
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_TRY(ew_blame_bound(t, ew_k_shortest_paths(t, in->graph, reversed, *source, *target, k, &paths), "k", "paths",
                          "Lower 'k'."));
    if (paths.count == 0)
        EW_TRY(ew_note(t, "No path leads from the source to the target."));
    else if (paths.count < k)
        EW_TRY(ew_note(t, "These are all the paths that repeat no node."));
    out->table.rows = paths.count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"distance", EW_F64, .values = paths.distance}));
    return ew_table_add(t, &out->table,
                        (ew_column){"path", EW_NODE, EW_RAGGED, .values = paths.nodes, .offsets = paths.offsets});
}

EW_ALGORITHM(k_shortest_paths) = {
    .name = "k_shortest_paths",
    .group = "links",
    .summary = "Lists the shortest few paths between two nodes.",
    .details = "No path visits a node twice, and the shortest comes first, as in NetworkX's `shortest_simple_paths`. "
               "Repeats of an edge are one edge, of their least length. If there are fewer than `k` paths, a note "
               "says so.\n\n"
               "The method is Yen's (1971), with each detour searched only once it could be the next shortest.",
    .example = "source=1&target=34&k=5",
    .params = (const ew_param[]){{"source", EW_PARAM_NODE, "Where the paths start.", .required = true},
                                 {"target", EW_PARAM_NODE, "Where they end.", .required = true},
                                 {"k", EW_PARAM_INTEGER, "How many paths to find.", "10", "[1, inf)"},
                                 EW_LENGTH_PARAM,
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"distance", "number", "The length of the path."},
                                  {"path", "vector", "The ids of its nodes, from the source to the target."},
                                  {0}},
    .run = run_k_shortest_paths,
    .view_only = true,
};
