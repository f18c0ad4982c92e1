/* An undirected graph with each edge kept once, pointing at its end of higher degree, or of higher number among equals.
 * No row is then longer than sqrt(2m). Loops are left out. Cost: O(n + m). */
#pragma once

#include "core/graph/sieve.h"

/* The nodes keep their numbers, and the rows stay sorted. The result has no values. */
ew_status ew_upward_graph(ew_task *t, const ew_graph *g, ew_graph *upward);

/* Node u is called (*rank)[u], by rising degree, so that the hubs lie together in the cache. The rows are not sorted,
 * and keep their values. */
ew_status ew_ranked_upward_graph(ew_task *t, const ew_graph *g, ew_node **rank, ew_graph *upward);

uint32_t ew_longest_row(const ew_graph *g);
