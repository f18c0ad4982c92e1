/* Finding the edges that a list gives in both directions, which suggests that the graph is undirected. An edge's mirror
 * runs between the same nodes the other way. */
#pragma once

#include "core/table/table.h"

typedef struct {
    size_t count;
    const ew_column *ends;  /* the sources and the targets, which may be only declared */
    const ew_column *alike; /* the columns in which an edge and its mirror must agree; none is sparse */
    uint32_t alike_count;
} ew_mirror_search;

/* Matches each edge with at most one that runs the other way, and gives the share of edges that are matched, loops
 * aside. (*keep)[e] is 0 for the later of two. A list with a share far below `min_share` is known from a sample: then
 * the share is an estimate, and *keep is NULL. Cost: O(count), and a few bytes an edge. */
ew_status ew_find_mirrors(ew_task *t, const ew_mirror_search *search, double min_share, double *share, uint8_t **keep);
