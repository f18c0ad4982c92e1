/* Distances between two sets of nodes, by a search from each node of the smaller. Each thread takes whole searches; or,
 * where paths have few hops, many at a time: 512 by multi-source BFS, or 16 with lengths.
 *
 * Cost: about O(n + m) for each node of the smaller set. */
#pragma once

#include "core/paths/delta_stepping.h"
#include "core/paths/path_search.h"

/* Searches that want only the distances, on one thread: by whichever method suits the graph. */
typedef struct {
    double *distance; /* [n], of the last search; INFINITY if not reached */
    ew_stepping *stepping;
    ew_path_search plain;
    bool *seen; /* [n], if it counts hops on a sparse graph */
} ew_distance_search;

ew_status ew_distance_searches_open(ew_task *t, const ew_graph *g, size_t count, ew_distance_search **searches);

/* Given any `targets`, only their distances count. Safe from a piece. */
ew_status ew_distances_from(ew_task *t, ew_distance_search *s, ew_node source, ew_node_list targets);

/* Fills distance[sources.count][targets.count]. Neither list may repeat a node. `reversed` is g itself if that is
 * undirected. */
ew_status ew_distances(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_node_list sources,
                       ew_node_list targets, double *distance);
