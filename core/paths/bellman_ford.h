/* Shortest paths where lengths may be negative: Bellman and Ford's method with Tarjan's subtree disassembly. When a
 * node's distance falls, those of all below it in the tree are out of date, so they leave the tree and pass nothing on.
 * If the node that lowered it is among them, the two lie on a negative cycle, which is thus found as soon as it forms.
 *
 * Cost: O(n m) at worst, and usually a few passes over the edges.
 * Source: Cherkassky and Goldberg 1999, "Negative-cycle detection algorithms". */
#pragma once

#include "core/paths/path_tree.h"

/* If the sources reach a cycle of negative length, *cycle has its nodes in order and the tree means nothing; else it is
 * empty. A cycle that is negative only by rounding, as 0.3 - 0.1 - 0.2 is, does not count. */
ew_status ew_bellman_ford(ew_task *t, const ew_graph *g, ew_node_list sources, ew_path_tree *tree, ew_node_list *cycle);
