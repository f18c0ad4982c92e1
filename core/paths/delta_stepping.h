/* Delta-stepping: distances from a set of sources, in parallel. Nodes wait in buckets of distances delta wide, and all
 * of the nearest bucket relax their edges at once. A thread goes straight on with the nodes that it has itself put into
 * that bucket (bucket fusion), which saves most rounds on a road network. The distances are the only ones that no edge
 * can lower, so they do not depend on the order of the work, and equal those of Dijkstra's algorithm to the last bit.
 *
 * Cost: about O(n + m). If the lengths defeat the buckets a heap takes over, so O(m log n) at worst.
 * Sources: Meyer and Sanders 2003, "Δ-stepping: a parallelizable shortest path algorithm"; Zhang and others 2020,
 * "Optimizing Ordered Graph Algorithms with GraphIt". */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    const ew_node *nodes;
    size_t count;
} ew_node_list;

typedef struct ew_stepping ew_stepping;

/* The length below which an edge is light (light_edges.h); 0 if the search has no use for such edges on this graph. */
double ew_light_edge_limit(const ew_graph *g);

/* Prepares for any number of searches, each on up to `threads` threads. Without values, every edge has length 1.
 * `light` has the edges below that limit, or is NULL. */
ew_status ew_stepping_open(ew_task *t, const ew_graph *g, const ew_graph *light, unsigned threads, ew_stepping **s);

/* Sets distance[n] to the distance from the nearest source, or INFINITY. Given any `targets`, it stops once theirs are
 * known, and the others mean nothing. Safe from a piece if it was opened for one thread. */
ew_status ew_stepping_run(ew_stepping *s, ew_node_list sources, ew_node_list targets, double *distance);
