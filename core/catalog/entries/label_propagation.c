#include "core/community/label_propagation.h"

#include "core/catalog/node_groups.h"
#include "core/community/modularity.h"

static ew_status run_label_propagation(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *g = in->graph;
    const ew_column *given;
    ew_node *label;
    size_t *origins = NULL;
    ew_components found;
    double modularity;
    EW_TRY(ew_arg_node_groups(t, in, "labels", &given, &label));
    if (!given && ew_arg_bool(in, "fixed"))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "fixed", "'fixed' needs 'labels', the node column to keep.");
    if (!given) {
        EW_NEW(t, label, g->n);
        memset(label, 0xff, g->n * sizeof *label);
    }
    EW_TRY(ew_label_propagation(t, g, ew_arg_bool(in, "fixed"), in->seed, label));
    if (given)
        EW_NEW(t, origins, g->n);
    for (ew_node u = 0; given && u < g->n; u++)
        origins[u] = label[u];
    EW_TRY(ew_components_of_labels(t, g->n, label, &found));
    EW_TRY(ew_modularity(t, g, &found, 1, &modularity));
    EW_TRY(ew_add_groups(t, out, "community", found.of));
    if (given)
        EW_TRY(ew_add_group_names(t, out, "from_label", given, origins));
    EW_TRY(ew_summarize(t, out, "count", json_integer(found.count)));
    return ew_summarize(t, out, "modularity", ew_json_number(modularity));
}

EW_ALGORITHM(label_propagation) = {
    .name = "label_propagation",
    .group = "nodes",
    .summary = "Finds communities quickly, by letting each node take the commonest label among its neighbours.",
    .details = "Every node starts with a label of its own. In random order, nodes take the label that weighs most "
               "among their neighbours, or among equals the one that more nodes have, until each has such a label "
               "(Raghavan, Albert and "
               "Kumara 2007; Traag and Šubelj 2023). A loop is a vote for the node's own label. Another `seed` gives "
               "another partition. On a graph without clear groups one label can take nearly everything; `leiden` "
               "takes longer and finds a higher modularity.\n\n"
               "With `labels`, nodes start with their cells of that column, and keep their label in a tie. A node with "
               "an empty cell has no vote "
               "until a label reaches it, so a few labelled nodes divide the graph among them. In a component without "
               "any label, nodes start with their own.",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_UNDIRECTED | EW_VIEW_LOOPS,
    .params = (const ew_param[]){{"labels", EW_PARAM_NODE_COLUMN, "A node column of labels to start from."},
                                 {"fixed", EW_PARAM_BOOL, "Whether the nodes that have one of `labels` keep it.",
                                  "false"},
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){{"community", "integer", "From 0, largest first."},
                                  {"from_label", "text",
                                   "With `labels`: the one that the community has, of the same type as in that "
                                   "column; null if none reached it."},
                                  {0}},
    .summary_fields = (const ew_field[]){{"count", "integer", "How many communities there are."},
                                         {"modularity", "number", "As in `leiden`; null if there are no edges."},
                                         {0}},
    .view_only = true,
    .run = run_label_propagation,
    .arbitrary = true,
};
