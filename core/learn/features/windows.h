/* When a graph's edges happened, and the part of them that falls into a window of time. Times and spans are in ticks,
 * as in core/table/time_span.h. Cost: linear in the edges. */
#pragma once

#include "core/dataset/dataset.h"

typedef struct {
    const ew_column *column;
    const double *of_edge; /* NaN where there is none */
    size_t undated;        /* how many have none */
    double first, latest;  /* both NaN if no edge has a time */
    double ticks_a_second;
    double until; /* the job's bound of that name, or NaN */
} ew_edge_times;

/* Reads the edge column `time`. `until` is NULL, or a date or number that the graph's filter has accepted.
 * Errors: EW_INVALID_PARAMETER without that column, naming `parameter` as what needs it. */
ew_status ew_edge_times_of(ew_task *t, const ew_dataset *d, const char *parameter, const char *until,
                           ew_edge_times *times);

/* The dataset with all its nodes, and only the edges whose time is `from` or later. Its columns are loaded. */
ew_status ew_edges_since(ew_task *t, const ew_dataset *d, const double *times, double from, ew_dataset *window);

/* Appends the columns of `figures` to `out`, each under its name and the window's, as in `amount_sum_7d`. */
ew_status ew_add_window_columns(ew_task *t, const ew_table *figures, const char *window, ew_table *out);
