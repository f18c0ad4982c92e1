/* Triangles and clustering coefficients, on an undirected graph without loops. Edges are directed from lower
 * degree to higher, which keeps every row short, and each triangle is found once by intersecting two rows. */
#pragma once

#include "core/graph/graph.h"

/* Sets triangles[g->n] to the number of triangles at each node.
 * Cost: O(m sqrt m) at worst and near O(m) on sparse graphs; m + 5n words of scratch, and n more for each thread.
 * Source: the forward algorithm of Schank and Wagner 2005, "Finding, Counting and Listing All Triangles in Large
 * Graphs, an Experimental Study". */
ew_status ew_triangles(ew_task *t, const ew_graph *g, uint64_t *triangles);

/* The same, and sums[g->n]: over each node's triangles, the product of the values of their three edges. Here the graph
 * has values, and may have loops, which are in no triangle. Cost: 16 more bytes for each edge. */
ew_status ew_weighted_triangles(ew_task *t, const ew_graph *g, uint64_t *triangles, double *sums);

typedef struct {
    uint64_t triangles;  /* in the whole graph */
    double average;      /* of the coefficients of all nodes */
    double transitivity; /* the share of paths of two edges that a third one closes; 0 if there are none */
} ew_clustering;

/* From the counts of ew_triangles(): the figures of the whole graph and, unless `score` is NULL, each node's
 * coefficient, which is its triangles over its pairs of neighbours, or 0 if it has no pair.
 * Source: Watts and Strogatz 1998, "Collective Dynamics of 'Small-World' Networks". */
ew_clustering ew_clustering_from(const ew_graph *g, const uint64_t *triangles, double *score);
