#include "core/catalog/args.h"
#include "core/structure/cores.h"

static ew_status run_core_number(ew_task *t, const ew_input *in, ew_result *out) {
    int64_t *core;
    EW_RESULT_SCALARS(t, out, core, "core", EW_I64);
    return ew_core_numbers(t, in->graph, core);
}

EW_ALGORITHM(core_number) = {
    .name = "core_number",
    .group = "nodes",
    .summary = "Says how deep each node lies in the dense heart of the graph.",
    .details =
        "The k-core is what remains when nodes with fewer than k neighbours are removed, again and again (Seidman "
        "1983). A node's core number is the largest k whose core holds it. Loops and weights do not count. The "
        "graph is peeled level by level, in linear time.",
    .view = EW_VIEW_UNDIRECTED,
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"core", "integer", "The core number; 0 for a node without neighbours."}, {0}},
    .view_only = true,
    .run = run_core_number,
};
