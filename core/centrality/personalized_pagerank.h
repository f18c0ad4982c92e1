/* Personalized PageRank from single nodes, by forward push. The source starts with a residual of 1. Pushing a node
 * keeps the share 1 − damping of its residual as its score, and spreads the rest over its edges. A node is pushed
 * while its residual is at least `tolerance` times its degree, and the source at least once.
 *
 * So each entry that is read settles tolerance · (1 − damping) of a total of 1, and the nodes that are touched live in
 * a hash table: nothing depends on the size of the graph. No score is too high, and all together are too low by the
 * residual that is left.
 *
 * Cost: O(1 / (tolerance · (1 − damping)) + the source's degree) for each source, in time and for each thread in
 * memory. Source: Andersen, Chung and Lang 2006, "Local Graph Partitioning using PageRank Vectors". */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    const ew_node *sources; /* of which repeats count once; NULL for all nodes */
    size_t count;
    double damping, tolerance;
    size_t top;               /* at least 1 */
    const uint8_t *candidate; /* [n]: whether a node may be a target; NULL if all may */
} ew_push_request;

/* Source by source, the targets with the highest scores, best first; ties in the order of the nodes. */
typedef struct {
    size_t count;
    ew_node *sources, *targets;
    double *scores;
    double missing; /* the most by which the scores of one source, listed or not, add up to less than 1 */
} ew_push_result;

/* The scores approach those of ew_pagerank() when all jumps land on the source.
 * Errors: EW_UNDEFINED if a node's weights cannot be divided by. */
ew_status ew_personalized_pagerank(ew_task *t, const ew_graph *g, const ew_push_request *request,
                                   ew_push_result *result);
