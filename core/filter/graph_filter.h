/* The part of a graph that an algorithm runs on, chosen by expressions, by the `type` of nodes and edges and by the
 * `time` of edges. A row must pass all that are given. A member that goes takes its nodes, and a node its edges. */
#pragma once

#include "core/dataset/dataset.h"

/* Each field that is not NULL is a filter. Errors name it as node_type, edge_type, since, until, node_filter,
 * edge_filter or member_filter. */
typedef struct {
    const ew_names *node_types, *edge_types; /* keep these */
    const char *since, *until;               /* a date or a number; keep the times from the first up to the second */
    const char *nodes, *edges, *members;     /* SQLite expressions over those tables */
} ew_graph_filter;

/* Refuses a filter that could not run on the graph's columns. It reads no row. Errors: EW_INVALID_PARAMETER. */
ew_status ew_graph_filter_check(ew_task *t, const ew_dataset *d, const ew_graph_filter *filter);

/* The part that the filter keeps, which is `d` itself if no field is set. It is a subset (core/dataset/subset.h), whose
 * columns are only declared. Its rows and its views are remembered with `d`, under a key that includes the filter.
 * (*original)[u] is the number that the node u has in `d`; it is NULL if no filter is about nodes or members.
 * Errors: as above, and for a type that no row has, a bound that does not suit the column, or no node left. */
ew_status ew_graph_filter_apply(ew_task *t, const ew_dataset *d, const ew_graph_filter *filter, const ew_dataset **part,
                                const ew_node **original);
