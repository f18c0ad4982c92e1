/* An undirected graph with each edge kept once, pointing at its end of higher degree, or of higher number among equals.
 * No row is then longer than sqrt(2m). The nodes keep their numbers, and the rows stay sorted. */
#pragma once

#include "core/graph/graph.h"

/* Whether an edge between the two points from u to v. */
static inline bool ew_points_upward(const ew_graph *g, ew_node u, ew_node v) {
    return ((uint64_t)ew_degree(g, u) << 32 | u) < ((uint64_t)ew_degree(g, v) << 32 | v);
}

/* `g` has no loops. Cost: O(n + m). */
ew_status ew_upward_graph(ew_task *t, const ew_graph *g, ew_graph *upward, uint32_t *longest_row);
