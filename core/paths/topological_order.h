/* A topological order, in which every edge leads to a later node. The nodes that no edge leads to form level 0. Taking
 * them away frees those of level 1, and so on. If nodes are left over, each has an edge from another of them, and
 * following those edges backwards runs into a cycle.
 *
 * Cost: O(n + m). Source: Kahn 1962, "Topological Sorting of Large Networks". */
#pragma once

#include "core/paths/path_tree.h"

typedef struct {
    int64_t *level;    /* [n]: the edges of the longest path that ends at the node */
    int64_t *position; /* [n]: by level, and within a level by the nodes' numbers */
    uint32_t levels;
    ew_node_list cycle; /* if this is not empty, there is no order */
} ew_topology;

/* The caller provides `level` and `position`. A loop is a cycle. */
ew_status ew_topological_order(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_topology *order);
