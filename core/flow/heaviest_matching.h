/* A matching of the greatest weight in a two-sided graph, by the Hungarian method with shortest paths. Each right node
 * has a price, and each matched left node has the mate that is worth most to it after paying. The left nodes come in
 * one at a time. Dijkstra's search finds the chain of moves that loses least, and ends at a free right node or with a
 * left node that goes without. The prices then rise so that everyone is content again.
 *
 * Cost: O(n m log n), but on sparse graphs most searches end after a few nodes.
 * Source: Jonker and Volgenant 1987, "A Shortest Augmenting Path Algorithm for Dense and Sparse Linear Assignment
 * Problems". */
#pragma once

#include "core/flow/two_sides.h"

/* Every edge of `g` joins the two sides, and its values are weights. Fills mate[n], with EW_NONE for a free node. */
ew_status ew_heaviest_matching(ew_task *t, const ew_graph *g, const uint8_t *side, ew_node *mate);
