/* Earliest arrival: how soon each node can be reached along edges whose times rise strictly. One pass over the edges in
 * order of time follows each whose source was reached before it. Every repeat of a pair is a chance of its own.
 *
 * Cost: O(n + m), the sort included.
 * Source: Wu and others 2014, "Path Problems in Temporal Graphs". */
#pragma once

#include "core/paths/path_tree.h"

/* The edges that have a time, earliest first, and those of one time in the order of their rows. */
typedef struct {
    size_t count;
    struct ew_contact {
        ew_node source, target;
        uint64_t moment; /* 1 for the earliest time, 2 for the next, and so on */
        size_t row;
    } * contacts;
} ew_timeline;

/* Integers and times are compared exactly. Errors: EW_INVALID_INPUT if the column holds neither those nor numbers. */
ew_status ew_timeline_of(ew_task *t, const ew_node *sources, const ew_node *targets, const ew_column *times,
                         size_t rows, ew_timeline *timeline);

/* Edges are followed `forwards`, `backwards` or both ways. The tree's distances count hops, and (*last_row)[n] has the
 * edge by which each node is first reached, or EW_NO_ROW. Of those that arrive at one time it ends the fewest hops. */
ew_status ew_earliest_arrival(ew_task *t, const ew_timeline *timeline, ew_node n, bool forwards, bool backwards,
                              ew_node_list sources, ew_path_tree *tree, size_t **last_row);
