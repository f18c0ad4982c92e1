/* Setting the cells of edges that a dataset has, by pair. */
#pragma once

#include "core/dataset/dataset.h"

typedef struct {
    bool clear;     /* an edge without a row loses its values in those columns, and does not keep them */
    bool both_ways; /* a directed edge without a row of its own takes that of the opposite pair */
    bool any_order; /* the rows of a pair are known to be in the order of its edges, wherever they stand */
} ew_edge_update;

/* Sets the edge columns that `more` has, which must be loaded in `d` if it has them too. No other is loaded, and no
 * edge is added. In an undirected dataset a pair has no order. Every edge of a pair takes that pair's row; but a pair
 * with as many rows as edges has them matched in order, if all rows follow the order of the edges. A cell that is
 * EW_UNSET changes nothing. Errors: EW_INVALID_INPUT if a pair's rows differ and cannot be matched, or types disagree.
 * Cost: O(edges + rows), and a binary search among a node's rows for each edge. */
ew_status ew_update_edges(ew_task *t, ew_dataset *d, const ew_dataset *more, ew_edge_update how);
