/* A minimum or maximum spanning forest, by Borůvka's method (1926). In each round every tree takes the best edge that
 * leaves it, which at least halves the trees, and the edges within a tree are dropped. Of equal lengths the earlier
 * edge is the better, so there is one answer on any number of threads.
 *
 * Where edges far outnumber nodes, the best of them go first. Their forest is part of the answer, and makes nearly all
 * the others needless.
 *
 * Cost: O((n + m) log n), and close to linear on most graphs.
 * Source of the filter: Osipov, Sanders and Singler 2009, "The Filter-Kruskal Minimum Spanning Tree Algorithm". */
#pragma once

#include "core/graph/csr.h"

/* The edges are in memory, and may hold loops and repeats. Their direction is ignored, and their values are lengths of
 * any sign. `forest` gets some of them, in their order, and always has values. */
ew_status ew_spanning_forest(ew_task *t, const ew_edge_list *edges, bool maximum, ew_edge_list *forest);
