/* The light edges of a dense graph with lengths are its shortest, about two for each node. Nearly all shortest paths
 * through its core keep to them, so a search that has them apart reads a small part of the graph. They are worth
 * remembering with the view.
 *
 * Cost: O(n + m). */
#pragma once

#include "core/graph/graph.h"

/* The graph of the edges shorter than `limit`. */
ew_status ew_light_edges(ew_task *t, const ew_graph *g, double limit, ew_graph *light);
