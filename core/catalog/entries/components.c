#include "core/paths/components.h"

#include "core/catalog/args.h"

enum { WEAK, STRONG };

static ew_status run_components(ew_task *t, const ew_input *in, ew_result *out) {
    ew_components found;
    EW_TRY((ew_arg_choice(in, "kind") == WEAK ? ew_weak_components : ew_strong_components)(t, in->graph, &found));
    EW_TRY(ew_add_groups(t, out, "component", found.of));
    EW_TRY(ew_summarize(t, out, "count", json_integer(found.count)));
    return ew_summarize(t, out, "largest", json_integer(ew_largest_component_size(&found)));
}

EW_ALGORITHM(components) = {
    .name = "components",
    .group = "nodes",
    .summary = "Splits the graph into the parts that paths hold together.",
    .details = "Two nodes share a weak component if a path joins them when direction is ignored, and a strong one if "
               "each reaches the other. On an undirected graph the two kinds are the same. An isolated node is a "
               "component of its own. Weights play no part.\n\n"
               "Weak components come from a parallel union-find (Sutton, Ben-Nun and Barak 2018), strong ones from "
               "Tarjan's search (1972).",
    .params = (const ew_param[]){{"kind", EW_PARAM_TEXT, "Whether paths may go against an edge's direction (`weak`).",
                                  .default_value = "weak", .choices = "weak|strong"},
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"component", "integer",
                                   "From 0, largest first; equals come in the order of their first nodes."},
                                  {0}},
    .summary_fields = (const ew_field[]){{"count", "integer", "How many components there are."},
                                         {"largest", "integer", "The nodes in component 0."},
                                         {0}},
    .view_only = true,
    .run = run_components,
    .arbitrary = true,
};
