/* Degree-one reduction removes the trees that hang off an undirected graph, leaf by leaf, and adds their nodes to the
 * mass of the node that they hang from. No shortest path between other nodes enters such a tree, and within it every
 * path is the only one. So only the 2-core that is left needs searching, and a forest needs none.
 *
 * Cost: O(n + m) for each function.
 * Source: Sarıyüce, Saule, Kaya and Çatalyürek 2013, "Shattering and Compressing Networks for Betweenness
 * Centrality". */
#pragma once

#include "core/paths/components.h"

typedef struct {
    ew_graph core;   /* removed and merged nodes keep their numbers, and have empty rows */
    uint32_t *mass;  /* 1, plus the nodes of its hanging trees, plus the mass of its twins */
    uint64_t *pairs; /* unordered pairs whose paths pass through this node and end in its hanging trees */
    ew_components components;

    /* The removed nodes, each before its parent. */
    struct ew_leaf {
        ew_node node, parent;
        double length;
    } * leaves;
    ew_node leaf_count;

    ew_node *twin;    /* the node that stands for this one; itself unless it was merged */
    uint32_t *copies; /* 1, plus the twins that it stands for */
} ew_reduced_graph;

ew_status ew_reduce_degree_one(ew_task *t, const ew_graph *g, ew_reduced_graph *reduced);

/* In the original graph. */
static inline ew_node ew_size_of_component_at(const ew_reduced_graph *reduced, ew_node u) {
    return ew_component_size(&reduced->components, reduced->components.of[u]);
}

/* Twins are neighbours that have the same other neighbours, as the authors of one paper do. If there are no lengths
 * they lie on the same shortest paths, so one can stand for all. */
ew_status ew_merge_twins(ew_task *t, ew_reduced_graph *reduced);

/* Sets sums[u] to the sum of the distances from u to all of its component. It must hold, for each node of the core,
 * the sum of distance times mass over the core. No twins may have been merged. */
ew_status ew_restore_tree_distances(ew_task *t, const ew_reduced_graph *reduced, double *sums);
