#include "core/paths/distances.h"
#include "core/catalog/lengths.h"
#include "core/catalog/list_result.h"

/* The nodes of a list, each once; all nodes if it was not given. */
static ew_status read_nodes(ew_task *t, const ew_input *in, const char *name, ew_node_list *set) {
    ew_node *nodes, n = in->dataset->node_ids.count;
    size_t given;
    EW_TRY(ew_arg_nodes(t, in, name, &nodes, &given));
    if (!nodes) {
        EW_NEW(t, nodes, n);
        for (ew_node u = 0; u < n; u++)
            nodes[u] = u;
        *set = (ew_node_list){nodes, n};
        return EW_OK;
    }
    bool *listed;
    EW_NEW(t, listed, n);
    *set = (ew_node_list){nodes};
    for (size_t i = 0; i < given; i++)
        if (!listed[nodes[i]])
            listed[nodes[set->count++] = nodes[i]] = true;
    return EW_OK;
}

static ew_status list_pairs(ew_task *t, ew_node_list sources, ew_node_list targets, ew_result *out, double **distance) {
    ew_node *source, *target;
    size_t rows = out->table.rows = sources.count * targets.count;
    if (rows > t->budget->limit / (sizeof *source + sizeof *target + sizeof **distance))
        return ew_fail(t, EW_TOO_LARGE, "There are too many rows."); /* before any of them is allocated */
    EW_RESULT_SCALARS(t, out, source, "source", EW_NODE);
    EW_RESULT_SCALARS(t, out, target, "target", EW_NODE);
    EW_RESULT_SCALARS(t, out, *distance, "distance", EW_F64);
    for (size_t i = 0, unchecked = 0; i < sources.count; i++) {
        for (size_t j = 0; j < targets.count; j++)
            source[i * targets.count + j] = sources.nodes[i];
        memcpy(target + i * targets.count, targets.nodes, targets.count * sizeof *target);
        EW_TRY(ew_check_after(t, &unchecked, targets.count));
    }
    return EW_OK;
}

static ew_status run_distances(ew_task *t, const ew_input *in, ew_result *out) {
    const ew_graph *reversed;
    ew_node_list sources, targets;
    double *distance = NULL;
    EW_TRY(read_nodes(t, in, "sources", &sources));
    EW_TRY(read_nodes(t, in, "targets", &targets));
    EW_TRY(ew_blame_bound(t, list_pairs(t, sources, targets, out, &distance), "sources",
                          "rows for all sources and targets", "Name fewer in 'sources' or 'targets'."));
    EW_TRY(ew_input_reversed(t, in, &reversed));
    return ew_distances(t, in->graph, reversed, sources, targets, distance);
}

EW_ALGORITHM(distances) = {
    .name = "distances",
    .group = "links",
    .summary = "Measures the distance from each of some nodes to each of some others.",
    .details = "There is a row for every source and target, source by source, in the order given. A node that is "
               "named twice counts once.\n\n"
               "It searches from each node of the shorter list. Without `length`, 512 breadth-first searches share "
               "each step where paths are short (Then et al. 2014).",
    .example = "sources=1",
    .params = (const ew_param[]){{"sources", EW_PARAM_NODE, "Where the paths start; by default all nodes.",
                                  .list = true},
                                 {"targets", EW_PARAM_NODE, "Where they end; by default all nodes.", .list = true},
                                 EW_LENGTH_PARAM,
                                 {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"source", "text", "Where the path starts."},
                                  {"target", "text", "Where it ends."},
                                  {"distance", "number", "Along a shortest path; null if there is none."},
                                  {0}},
    .run = run_distances,
    .view_only = true,
};
