/* From a list of edges to a graph in compressed sparse rows, and from its entries back to the list. */
#pragma once

#include "core/graph/graph.h"

typedef struct ew_edge_list {
    ew_node n;
    size_t count;
    const ew_node *sources, *targets;
    const double *values; /* or NULL; an edge of value 0 is left out, unless `take_min` is set */
    bool directed;
    bool loops;    /* keep them */
    bool take_min; /* repeats of a pair take their least value, and not the sum */
    bool upward;   /* each edge is first turned to run from its lesser node */

    /* A list that is not in memory has no arrays. It is read twice, in slices and on any thread: read() gives arrays
     * to `slice`, which stands for its `count` edges from `first` on. They have values if the list is `valued`. */
    ew_status (*read)(ew_task *t, const void *context, size_t first, struct ew_edge_list *slice);
    const void *context;
    bool valued;
} ew_edge_list;

/* Cost: O(n + count), and little memory beyond the graph's: without values, this much for each entry before merging. */
enum { EW_BYTES_TO_BUILD_ENTRY = 6 };
ew_status ew_graph_from_edges(ew_task *t, const ew_edge_list *edges, ew_graph *g);

/* The edges of a list that make up each entry of its graph: entry i comes from rows[offsets[i]] up to
 * rows[offsets[i + 1]], which ascend. Every entry has at least one. An undirected edge stands under both its entries,
 * and an edge that the graph leaves out under none. */
typedef struct {
    const uint64_t *offsets; /* [entries + 1] */
    const size_t *rows;
} ew_edge_rows;

/* `g` must be the graph of these edges. Cost: O(n + count); 8 bytes for each entry and each row that is listed. */
ew_status ew_edge_rows_of(ew_task *t, const ew_edge_list *edges, const ew_graph *g, ew_edge_rows *rows);

/* The graph in which node u is called number[u], a permutation. Kernels use it to gain locality. */
ew_status ew_graph_renumber(ew_task *t, const ew_graph *g, const ew_node *number, ew_graph *renumbered);
