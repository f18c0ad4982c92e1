#include "core/flow/max_flow.h"

#include "core/catalog/args.h"
#include "core/catalog/edge_result.h"

static ew_status run_max_flow(ew_task *t, const ew_input *in, ew_result *out) {
    ew_node *source, *target;
    size_t given;
    const ew_graph *reversed;
    const uint64_t *entries;
    ew_flow f;
    EW_TRY(ew_arg_nodes(t, in, "source", &source, &given));
    EW_TRY(ew_arg_nodes(t, in, "target", &target, &given));
    if (*source == *target)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "target",
                             "The source and the target are both '%.*s'. A flow needs two different nodes.",
                             EW_SHOW(ew_string(&in->dataset->node_ids, *source)));
    EW_TRY(ew_input_reversed(t, in, &reversed));
    EW_TRY(ew_start_edge_result(t, in, NULL, out, &entries));
    EW_TRY(ew_max_flow(t, in->graph, reversed, *source, *target, &f));
    EW_TRY(ew_add_entry_numbers(t, out, "flow", entries, f.flow));
    EW_TRY(ew_add_entry_flags(t, out, "in_cut", entries, f.in_cut));
    if (f.value == 0)
        EW_TRY(ew_note(t, "No path leads from the source to the target."));
    const ew_column *capacity = ew_table_find_usual(&in->dataset->edges, "capacity");
    if (capacity && !in->spec.column)
        EW_TRY(ew_note(t, "Every edge has the capacity 1. To use the column '%s' instead, send it as 'weight'.",
                       capacity->name));
    return ew_summarize(t, out, "value", json_real(f.value));
}

EW_ALGORITHM(max_flow) = {
    .name = "max_flow",
    .group = "links",
    .summary = "Finds how much can flow from one node to another, and the edges that limit it.",
    .details =
        "Weights are capacities, and those of a repeated pair add up. Without weights each pair has the capacity "
        "1, so the value counts paths that share no edge; NetworkX would take those capacities as infinite. "
        "An undirected edge carries its capacity either way. Loops and edges of weight 0 have no row.\n\n"
        "As much leaves each node as enters it, and nothing runs in a circle. The edges `in_cut` are full, "
        "their capacities add up to the value, and without them no path leads to the target. Of several such "
        "cuts this is the nearest to the target, as in NetworkX.\n\n"
        "Flows are counted in decimals, to 12 digits of the value or more, so amounts such as 0.1 add up "
        "exactly and a capacity such as 1e100 does no harm. The method is push-relabel (Goldberg and Tarjan "
        "1988).",
    .example = "source=1&target=34",
    .view = EW_VIEW_WEIGHTS,
    .params = (const ew_param[]){{"source", EW_PARAM_NODE, "Where the flow starts.", .required = true},
                                 {"target", EW_PARAM_NODE, "Where it ends.", .required = true},
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){EW_EDGE_FIELDS,
                                  {"flow", "number",
                                   "What it carries. On an undirected edge, negative if that runs from the row's "
                                   "`target` to its `source`."},
                                  {"in_cut", "boolean", "Whether it is in the minimum cut."},
                                  {0}},
    .summary_fields = (const ew_field[]){{"value", "number", "What arrives at the target."}, {0}},
    .run = run_max_flow,
    .view_only = true,
};
