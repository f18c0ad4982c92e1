/* Breadth-first search (BFS) from one node, counting hops. Each level is found top-down, from the frontier's edges. On
 * an undirected graph a large level is found bottom-up instead: each unreached node looks for one neighbour in the
 * frontier, which reads far fewer edges.
 *
 * Cost: O(n + m) of the part that it reaches.
 * Source: Beamer, Asanović and Patterson 2012, "Direction-Optimizing Breadth-First Search". */
#pragma once

#include "core/paths/path_search.h"

/* Ignores the graph's values. Stops at `target`, unless that is EW_NONE, or once it has `max_reached` nodes, the source
 * among them (SIZE_MAX for no limit). Safe from a piece. */
ew_status ew_bfs(ew_task *t, ew_path_search *search, ew_node source, ew_node target, size_t max_reached);

/* How many hops it is from the source to the farthest node that it reaches. */
ew_status ew_bfs_depth(ew_task *t, const ew_graph *g, ew_node source, ew_node *depth);
