/* Scores a partition of the nodes. Its modularity is
 *
 *     Q = the sum over groups of  inner / total - resolution * (out / total) * (in / total),
 *
 * where `inner` is the weight of the entries within a group, `out` and `in` that of the entries which start and end in
 * it, and `total` that of all entries. An undirected edge has two entries, and an undirected loop counts as two.
 *
 * Sources: Newman and Girvan 2004, "Finding and Evaluating Community Structure in Networks"; Leicht and Newman 2008,
 * "Community Structure in Directed Networks". Cost: one pass over the entries, about a byte for each, and 40 for each
 * group. */
#pragma once

#include "core/paths/components.h"

typedef struct {
    double modularity; /* NaN if there are no edges */
    double *share;     /* [groups]: each group's term of Q */

    /* [groups]: the weight of the edges between a group and the rest, in either direction, over the lesser of their two
     * volumes (`out` above). Not finite if that is 0. */
    double *conductance;
} ew_partition_scores;

/* `reversed` is g itself if that is undirected. */
ew_status ew_score_partition(ew_task *t, const ew_graph *g, const ew_graph *reversed, const ew_components *groups,
                             double resolution, ew_partition_scores *scores);

/* Q alone, on an undirected graph. */
ew_status ew_modularity(ew_task *t, const ew_graph *g, const ew_components *groups, double resolution,
                        double *modularity);
