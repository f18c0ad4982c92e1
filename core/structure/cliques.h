/* Maximal cliques, by Bron and Kerbosch's search with Tomita's pivot. Each clique is found from its node of least
 * degree, the root. Only the root's neighbours of higher degree can join it, and they are few, so the search runs on a
 * small matrix of bits. Its other neighbours only serve to show that a clique is not maximal.
 *
 * Cost: O(m sqrt m) for the matrices, and O(3^(d/3)) for a root with d neighbours above it; in practice about linear
 * in the answer. Each thread takes 4 bytes a node.
 * Sources: Tomita, Tanaka and Takahashi 2006, "The Worst-Case Time Complexity for Generating All Maximal Cliques and
 * Computational Experiments"; Eppstein, Löffler and Strash 2010, "Listing All Maximal Cliques in Sparse Graphs in
 * Near-Optimal Time". */
#pragma once

#include "core/graph/node_lists.h"

/* Lists the maximal cliques of `min_size` nodes or more, each in ascending order. `g` is undirected and has no loops.
 */
ew_status ew_maximal_cliques(ew_task *t, const ew_graph *g, uint32_t min_size, ew_node_lists *cliques);

/* What one thread needs for its searches. The rest of this file is for cliques.c and cliques.simd.c alone. */
typedef struct {
    _Alignas(64) ew_task *task;
    const ew_graph *graph, *upward;
    uint32_t min_size;
    ew_list_writer *writer;
    size_t unchecked;
    uint32_t *place; /* for each node: 1 + its place in `above`, or 0 */
    ew_buffer bits, outsiders;

    ew_node root;
    const ew_node *above; /* the root's neighbours that can join it. Sets are bits for these. */
    size_t words;         /* in a set */
    uint64_t *rows;       /* a set of neighbours for each of `above`, and then for each outsider */
    uint64_t *clique;
} ew_clique_search;

/* Writes the cliques of one root. It is compiled for each instruction set, for the sake of counting bits. */
EW_SIMD_DECLARE(ew_status, ew_search_cliques, (ew_clique_search * s, ew_node root));
