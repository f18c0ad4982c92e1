/* The shortest paths from a set of sources to all nodes, as a forest with a source at each root. The distances come
 * first, by delta-stepping. Each node then takes as its predecessor the lowest nearer node whose edge accounts for its
 * distance, so the order in which threads found the paths leaves no trace.
 *
 * Cost: that of delta-stepping, and O(n + m). */
#pragma once

#include "core/paths/delta_stepping.h"

typedef struct {
    double *distance;  /* [n]; INFINITY if not reached */
    ew_node *previous; /* [n]; EW_NONE for a root, and for a node that was not reached */
} ew_path_tree;

/* A tree in which only the sources have been reached. */
ew_status ew_path_tree_open(ew_task *t, ew_node n, ew_node_list sources, ew_path_tree *tree);

/* `reversed` is g itself if that is undirected. Every source is a root. `light` is as for delta-stepping; a light
 * edge is then preferred as the way to a node. */
ew_status ew_shortest_path_tree(ew_task *t, const ew_graph *g, const ew_graph *reversed, const ew_graph *light,
                                ew_node_list sources, ew_path_tree *tree);

/* Makes (*root)[n]: where each node's path begins; EW_NONE if it was not reached. */
ew_status ew_path_tree_roots(ew_task *t, const ew_path_tree *tree, ew_node n, ew_node **root);

/* The path from its root to `target`; empty if that was not reached. */
ew_status ew_path_in_tree(ew_task *t, const ew_path_tree *tree, ew_node target, ew_node_list *path);
