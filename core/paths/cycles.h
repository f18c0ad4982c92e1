/* Simple cycles of bounded length. Each is found once, from its node of highest degree, the root, and only through
 * nodes below that, so a search never walks the row of a greater hub (Chiba and Nishizeki 1985, "Arboricity and
 * Subgraph Listing Algorithms").
 *
 * The search meets in the middle. A BFS goes backwards from the root, and keeps the edges that it crosses. A
 * depth-first search goes forwards, and for its last steps follows only those edges. The BFS adds a level, up to half
 * the greatest length, whenever the forward search has done as much work as that will take. When a long search has
 * found nothing for a while, another BFS tells where the path cut off its own way back, and the search resumes before
 * that point.
 *
 * With times, a path is dropped as soon as they would have to fall twice, for round a cycle they fall only once; or
 * as soon as they lie too far apart.
 *
 * Cost: up to length 4, O(m sqrt m) and the cycles themselves. At any length, polynomial time for each cycle, whether
 * `min_length` and the times let it count or not. Each thread takes 20 to 40 bytes a node. */
#pragma once

#include "core/graph/csr.h"
#include "core/graph/node_lists.h"
#include "core/paths/schedule.h"

/* A loop is a cycle of length 1. Without direction, other cycles have three nodes or more, and one way round counts. */
typedef struct {
    const ew_graph *graph, *reversed;
    uint32_t min_length, max_length;
    const ew_node_list *through; /* only cycles with one of these nodes; NULL for all */
    const ew_timing *timing;     /* only cycles that can be travelled in time; NULL for all */
} ew_cycle_query;

/* With `timing`, a cycle starts where its earliest round does. Otherwise it starts at a node of `through`, or else at
 * its lowest node. */
ew_status ew_list_cycles(ew_task *t, const ew_cycle_query *query, ew_node_lists *cycles);

/* Adds to counts[n] the cycles that each node lies on, and stores none of them. */
ew_status ew_count_cycles(ew_task *t, const ew_cycle_query *query, int64_t *counts, uint64_t *total);

/* For each node of the listed cycles, the row of the edge that leaves it: that of the earliest round, or without
 * `timing` the first that `from` has for the entry. */
ew_status ew_cycle_edges(ew_task *t, const ew_cycle_query *query, const ew_node_lists *cycles, const ew_edge_rows *from,
                         size_t **rows);
