/* The features of an edge that follow from what came strictly before it. They describe six runs of edge_history.h: the
 * edges out of and into its source (`source_out`, `source_in`) and its target, those of its `pair`, and those of the
 * `reverse` pair. A name says which run, which figure and which window, as in `target_in_amount_sum_7d`:
 *
 *     count, partners        edges; and nodes at the other end that had not been there before
 *     idle, age              the time since the latest edge, and since the first
 *     M_sum, M_mean          of the measure M
 *     M_last                 its mean over the edges of the latest time
 *     M_ratio                the edge's own M over the size of M_mean
 *
 * A figure without a window covers the whole past. A label is seen once its delay has passed, and its windows end that
 * much earlier. What is undefined, as the mean of nothing is, is NaN.
 *
 * Training and serving both come here, so they cannot differ. Cost: O(windows · log degree + features) an edge. */
#pragma once

#include "core/learn/features/edge_history.h"

enum { EW_MAX_HISTORY_WINDOWS = 6 };

/* Spans are in the ticks of core/table/time_span.h. */
typedef struct {
    double ticks_a_second; /* above 0 adds the feature `time_of_day`, in hours since midnight UTC */
    unsigned window_count;
    double windows[EW_MAX_HISTORY_WINDOWS]; /* rising */
    double label_delay;
    unsigned amounts, measures; /* the measures from `amounts` on are labels */
    const char *names[EW_MAX_MEASURES];
} ew_edge_history_spec;

/* Edges that a history lacks. Their nodes have numbers of their own. */
typedef struct {
    ew_dated_edges edges;
    const ew_node *stored; /* for each of those nodes, its number in the history, or EW_NONE */
} ew_added_edges;

/* Adds a column of floats for each feature to a table with a row for each of the edges, which need the values of the
 * amounts only. An edge without a time has no past. */
ew_status ew_history_features(ew_task *t, const ew_edge_history_spec *spec, const ew_edge_history *history,
                              const ew_dated_edges *edges, ew_table *table);

/* The same, as if the edges had been added to the history: the later among them see the earlier. */
ew_status ew_added_edge_features(ew_task *t, const ew_edge_history_spec *spec, const ew_edge_history *history,
                                 const ew_added_edges *added, ew_table *table);
