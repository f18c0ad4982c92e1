/* A node's eccentricity is its greatest distance to any node of its component. A search from a pivot bounds that of
 * every other node by the triangle inequality, so pivots are taken, central and outlying ones together, until all the
 * bounds meet. Only nodes far from the centre can be the farthest from another; where hops count and the bounds are
 * slow to meet, a multi-source BFS from those settles the rest.
 *
 * Cost: O(n + m) for each pivot. Few are needed on most graphs, and n where all nodes are alike, as on a torus. A
 * plain ring needs none (ring.h).
 * Sources: Takes and Kosters 2013, "Computing the Eccentricity Distribution of Large Graphs"; Li and others 2022, "On
 * Scalable Computation of Graph Eccentricities". */
#pragma once

#include "core/paths/components.h"

/* Fills eccentricity[n]. The nodes of each component must all reach each other, so on a directed graph they are the
 * strong ones. `reversed` is g itself if that is undirected. */
ew_status ew_eccentricity(ew_task *t, const ew_graph *g, const ew_graph *reversed, const ew_components *components,
                          double *eccentricity);
