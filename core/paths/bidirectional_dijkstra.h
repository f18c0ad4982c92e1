/* A shortest path to one target. Dijkstra's algorithm runs from both ends, on the side that has read fewer edges, until
 * no path through the two frontiers can beat the best that joins them. Ends that prove far apart are left to
 * delta-stepping, which covers the whole graph in less time than a heap takes for a large part of it.
 *
 * Cost: O(m log n) of the part that it reaches.
 * Source: Pohl 1971, "Bi-directional Search". */
#pragma once

#include "core/paths/path_tree.h"

/* From the nearest of the sources; *path is empty if there is none. `reversed` is g itself if that is undirected. */
ew_status ew_shortest_path(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_node_list sources,
                           ew_node target, ew_node_list *path);
