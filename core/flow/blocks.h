/* Blocks, or biconnected components: the largest parts that stay connected when any one node is taken out. Every edge
 * lies in exactly one, and a node that lies in several is a cut node. A depth-first search closes a block whenever it
 * leaves a subtree from which no edge leads above the subtree's parent.
 *
 * Cost: O(n + m). Source: Hopcroft and Tarjan 1973, "Efficient Algorithms for Graph Manipulation". */
#pragma once

#include "core/graph/graph.h"

/* Blocks are numbered from 0, in the order in which the search closes them. */
typedef struct {
    uint32_t count;
    uint32_t *size;   /* [count]: each block's nodes. A block of two is a single edge */
    uint32_t *toward; /* [n]: the block of the edge by which the search came to each node, or EW_NONE */
    uint8_t *is_cut;  /* [n] */
} ew_blocks;

/* `g` is undirected, and has no loops. */
ew_status ew_find_blocks(ew_task *t, const ew_graph *g, ew_blocks *b);

/* An edge lies in the block of its deeper end, which is never closed after that of the other. */
static inline uint32_t ew_block_of_edge(const ew_blocks *b, ew_node u, ew_node v) {
    return EW_MIN(b->toward[u], b->toward[v]);
}
