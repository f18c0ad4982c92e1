/* Communities by the Leiden algorithm, which seeks a partition of high modularity (modularity.h).
 *
 * It repeats three steps on ever smaller graphs. Local moving takes each node to the neighbouring community that raises
 * Q most. Refinement splits each community into well-connected clusters. Aggregation makes each cluster one node.
 *
 * Source: Traag, Waltman and van Eck 2019, "From Louvain to Leiden: Guaranteeing Well-Connected Communities". */
#pragma once

#include "core/base/buffer.h"
#include "core/paths/components.h"

typedef struct {
    double resolution;
    uint32_t iterations; /* at most; or 0 to go on while that pays, which on a large graph is twice */
    uint64_t seed;
    const uint32_t *start; /* [n]: the community, below n, that each node starts in; NULL starts each alone */

    /* With `start`, this may mark the nodes whose edges have changed since. The search then only repairs: in a single
     * iteration, moving begins at those nodes, and a community is split only where it has come apart. */
    const bool *changed;

    bool levels; /* whether to keep them */
} ew_leiden_options;

typedef struct {
    ew_components communities;
    double modularity;
    uint32_t iterations; /* that were run, each from the partition of the one before */

    /* If asked for: the clusters that the last iteration merged, as n numbers below n for each level, finest first.
     * Each cluster lies within one of the next level. The communities themselves are left out. */
    ew_buffer levels;
} ew_leiden_result;

/* The graph must be undirected. Every community is connected. With no edges, each node is alone and Q is NaN.
 * Cost: near O(m) an iteration; 8 bytes an entry (12 with weights), and 90 a node with 12 more for each thread. */
ew_status ew_leiden(ew_task *t, const ew_graph *g, ew_leiden_options options, ew_leiden_result *result);
