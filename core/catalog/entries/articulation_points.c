#include "core/catalog/args.h"
#include "core/flow/blocks.h"

static ew_status run_articulation_points(ew_task *t, const ew_input *in, ew_result *out) {
    ew_blocks blocks;
    json_int_t count = 0;
    EW_TRY(ew_find_blocks(t, in->graph, &blocks));
    for (ew_node u = 0; u < in->graph->n; u++)
        count += blocks.is_cut[u];
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"is_cut", EW_BOOL, .values = blocks.is_cut}));
    return ew_summarize(t, out, "count", json_integer(count));
}

EW_ALGORITHM(articulation_points) = {
    .name = "articulation_points",
    .group = "nodes",
    .summary = "Finds the nodes whose loss would split the graph.",
    .details = "An articulation point, or cut node, lies on every path between some two other nodes of its component. "
               "Weights, loops and repeats play no part. `bridges` gives the blocks that these nodes hold together.\n\n"
               "The method is Hopcroft and Tarjan's depth-first search (1973).",
    .view = EW_VIEW_UNDIRECTED,
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"is_cut", "boolean", "Whether the graph has more components without it."}, {0}},
    .summary_fields = (const ew_field[]){{"count", "integer", "How many cut nodes there are."}, {0}},
    .run = run_articulation_points,
    .view_only = true,
};
