/* The eccentricities of a ring: a connected graph in which every node has two neighbours, or with direction one. Bounds
 * do not help there, for no node is more central than another. But the way round gives every distance as a difference
 * of two running sums, and as a node moves round the ring so does the one farthest from it. Cost: O(n). */
#pragma once

#include "core/graph/graph.h"

/* `g` is connected, strongly if it is directed, and has no loops. */
bool ew_is_ring(const ew_graph *g);

/* Fills eccentricity[n]. */
ew_status ew_ring_eccentricity(ew_task *t, const ew_graph *g, double *eccentricity);
