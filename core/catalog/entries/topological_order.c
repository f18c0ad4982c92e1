#include "core/paths/topological_order.h"
#include "core/catalog/path_args.h"

static ew_status run_topological_order(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *reversed;
    ew_topology order;
    if (!in->graph->directed && ew_entries(in->graph))
        return ew_fail(t, EW_UNDEFINED, "A topological order needs edges with a direction. %s",
                       in->dataset->directed ? "Leave out direction=undirected."
                                             : "If each row means one way, upload the graph with directed=true.");
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_RESULT_SCALARS(t, out, order.position, "position", EW_I64);
    EW_RESULT_SCALARS(t, out, order.level, "level", EW_I64);
    EW_TRY(ew_topological_order(t, in->graph, reversed, &order));
    if (order.cycle.count == 0)
        return ew_summarize(t, out, "levels", json_integer(order.levels));
    const char *shown;
    EW_TRY(ew_show_cycle(t, in->dataset, order.cycle, &shown));
    return ew_fail(t, EW_UNDEFINED, "There is no topological order, for the graph has the cycle %s. %s", shown,
                   order.cycle.count == 1 ? "To leave loops out, send the edge_filter 'source != target'."
                                          : "The algorithm 'cycles' lists all the short ones.");
}

EW_ALGORITHM(topological_order) = {
    .name = "topological_order",
    .group = "nodes",
    .summary = "Orders the nodes so that every edge leads to a later one, as tasks follow those they depend on.",
    .details = "Level 0 has the nodes that no edge leads to, and each further level those that only earlier levels "
               "lead to, as in NetworkX's `topological_generations`. The nodes of one level are independent of each "
               "other, and keep the order of the node table. If an edge means \"depends on\", send "
               "`direction=reversed`.\n\n"
               "A graph with a cycle has no such order, and the error shows one. A loop is a cycle.\n\n"
               "The method is Kahn's (1962).",
    .view = EW_VIEW_LOOPS,
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"position", "integer", "The node's place in the order, from 0."},
                                  {"level", "integer", "How many edges the longest path to it has."},
                                  {0}},
    .summary_fields = (const ew_field[]){{"levels", "integer", "How many levels there are."}, {0}},
    .run = run_topological_order,
    .view_only = true,
};
