/* The k shortest paths that repeat no node, by Yen's method: each further path follows an earlier one up to a spur
 * node, and then leaves it. The tree of shortest paths to the target gives a lower bound for every spur, and a spur is
 * searched only once its bound is the least. That search is A*, and it ends at the first node whose path in the tree
 * does not run into the part that is kept; most often at once.
 *
 * Cost: one tree, and then about the length of each path; O(k n m log n) at worst.
 * Sources: Yen 1971, "Finding the K Shortest Loopless Paths in a Network"; Al Zoobi, Coudert and Nisse 2023, "Finding
 * the k Shortest Simple Paths: Time and Space Trade-offs". */
#pragma once

#include "core/paths/path_tree.h"

/* Path i is nodes[offsets[i]] up to nodes[offsets[i + 1]]. */
typedef struct {
    size_t count;
    double *distance;
    uint64_t *offsets;
    ew_node *nodes;
} ew_ranked_paths;

/* Shortest first; fewer than k if there are no more. `reversed` is g itself if that is undirected. */
ew_status ew_k_shortest_paths(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_node source, ew_node target,
                              size_t k, ew_ranked_paths *ranked);
