/* A largest matching in a two-sided graph. A node with one free neighbour can safely take it, and on sparse graphs that
 * rule settles most nodes. The rest are matched by push-relabel: each right node has a label, which is at most the
 * number of mates that must move to make it free. A free left node takes its lowest neighbour, whose old mate is then
 * free in its turn.
 *
 * Cost: O(n m), and a few searches of the graph on most inputs.
 * Sources: Karp and Sipser 1981, "Maximum Matchings in Sparse Random Graphs"; Kaya, Langguth, Manne and Uçar 2013,
 * "Push-relabel based algorithms for the maximum transversal problem". */
#pragma once

#include "core/flow/two_sides.h"

/* Every edge of `g` joins the two sides; its values are ignored. Fills mate[n], with EW_NONE for a free node. */
ew_status ew_largest_matching(ew_task *t, const ew_graph *g, const uint8_t *side, ew_node *mate);
