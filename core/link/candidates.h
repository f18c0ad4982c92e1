/* The best missing links by one metric. A candidate for u is another node that no edge joins to u in either direction,
 * whose type some edge joins to u's (node_types.h), and whose score is above zero; or finite, if it is a distance. */
#pragma once

#include "core/link/metrics.h"
#include "core/link/node_types.h"

typedef struct {
    ew_link_metric metric;
    size_t top;           /* at least 1 */
    const ew_node *nodes; /* the sources, or NULL for all; one that repeats counts once */
    size_t count;
    bool overall;     /* the best `top` of all sources together, with each undirected pair once; else of each source */
    uint32_t max_row; /* if not 0, paths3 and the overlaps are estimated from so many entries of each row */
    const uint8_t *targets; /* [n]: 1 for each node that may be offered; NULL for all */
    bool similar;           /* any other node is a candidate, whatever its type and even if it is a neighbour */
    double min_score;       /* for metrics of common neighbours: lower scores make no candidates */
} ew_candidate_query;

static inline bool ew_may_offer(const ew_candidate_query *q, ew_node v) {
    return !q->targets || q->targets[v];
}

/* Where edges join only unlike types, the two ends of a missing link have no neighbour in common. */
static inline ew_link_metric ew_usual_candidate_metric(const ew_link_types *types) {
    return types->unlike ? EW_PATHS3 : EW_ADAMIC_ADAR;
}

/* Best first; unless `overall`, source by source. */
typedef struct {
    size_t count;
    ew_node *sources, *targets;
    double *scores;
} ew_candidates;

/* Cost: for each source, the edges that the metric looks along. Metrics of common neighbours skip the row of a hub if
 * the other neighbours settle the best. Katz passes many times over all within a few dozen steps.
 * Memory is O(n) for each thread, and the answer. Errors: as ew_link_scores(). */
ew_status ew_link_candidates(ew_task *t, const ew_link_setup *s, const ew_candidate_query *q, ew_candidates *found);

/* Leaves a note that says why a search by this metric found nothing. */
ew_status ew_explain_no_candidates(ew_task *t, const ew_link_setup *s, ew_link_metric metric);
