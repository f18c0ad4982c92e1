/* A minimum or maximum spanning forest, by Borůvka's method (1926). In each round every tree takes the best edge that
 * leaves it, which at least halves the trees. Equal lengths are told apart by the edges' lower and then higher ends, so
 * there is one answer, however the threads interleave.
 *
 * A node keeps its best edge from round to round for as long as that leaves its tree, and drops out once none does.
 * Cost: O((n + m) log n), and close to linear on most graphs; O(n) memory. */
#pragma once

#include "core/graph/graph.h"

/* `g` is undirected, and its values are lengths of any sign. Sets chosen[entry], which must start as zeros, for both
 * entries of each edge of the forest. */
ew_status ew_spanning_forest(ew_task *t, const ew_graph *g, bool maximum, uint8_t *chosen);
