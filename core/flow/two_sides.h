/* Splitting the nodes into two sides so that every edge joins both, which makes the graph bipartite. A breadth-first
 * search gives the sides by turns to its levels. An edge within a level closes a cycle of odd length, and then there is
 * no such split. Cost: O(n + m). */
#pragma once

#include "core/graph/graph.h"

enum { EW_LEFT_SIDE, EW_RIGHT_SIDE, EW_NO_SIDE };

typedef struct {
    uint8_t *side;      /* [n]; NULL if there is an odd cycle */
    ew_node *odd_cycle; /* its nodes, each once */
    uint32_t cycle_length;
} ew_two_sides;

/* `g` is undirected, and has no loops. In each component, the left side is no larger than the right. */
ew_status ew_find_two_sides(ew_task *t, const ew_graph *g, ew_two_sides *sides);

/* The graph of those edges that join a left node and a right one. If that is all of them, it shares g's arrays. */
ew_status ew_edges_across(ew_task *t, const ew_graph *g, const uint8_t *side, ew_graph *across);
