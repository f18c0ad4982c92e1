/* What every node and every pair has done, up to any moment.
 *
 * The edges are listed three times, in *ledgers*: by source, by target and by pair. The *run* of one node or pair is in
 * order of time, and each of its entries holds running totals. So a figure over any stretch of time takes two binary
 * searches and a subtraction, however busy the node is, and no later edge can change it.
 *
 * Cost: O(n + m) to build, the sort by time included; 40 bytes an edge, and 24 to 36 more for each measure. */
#pragma once

#include "core/table/table.h"

enum { EW_MAX_MEASURES = 12 };

/* A *measure* is a number that each edge may have, such as its amount, or 1 if it was a fraud and 0 if not. A time or a
 * value that is not finite is unknown. */
typedef struct {
    size_t count;
    ew_node nodes;
    const ew_node *sources, *targets;
    const double *times;
    unsigned measures;
    const double *values[EW_MAX_MEASURES];
} ew_dated_edges;

/* The totals of an entry cover its run, up to and including itself. */
typedef struct {
    uint32_t *first; /* for each node, and after the last: where its entries begin */
    double *time;
    uint32_t *partners; /* how many distinct nodes were at the other end; NULL for pairs */
    double *sum[EW_MAX_MEASURES];
    uint32_t *known[EW_MAX_MEASURES]; /* how many values the sum has; NULL if every edge has one */
} ew_ledger;

typedef struct {
    ew_node nodes;
    ew_ledger out, in;
    ew_ledger pairs;     /* the entries of a source are in runs by rising target... */
    double *pair_target; /* ...which are numbers like the times, so that one search serves both */
    double latest;       /* of all times; -infinity if there is none */
} ew_edge_history;

/* New array of the rows that have a time, earliest first, and those of one time in their order.
 * Errors: EW_TOO_LARGE for rows that 32 bits cannot number. */
ew_status ew_rows_by_time(ew_task *t, const double *times, size_t rows, uint32_t **order, size_t *count);

/* Edges without a time are left out. The history does not point into `edges`, and no scratch is left on the task. */
ew_status ew_edge_history_build(ew_task *t, const ew_dated_edges *edges, ew_edge_history *history);

/* The time of the first edge from one node to another, or NaN. Either may be EW_NONE. Cost: O(log degree). */
double ew_first_contact(const ew_edge_history *history, ew_node source, ew_node target);

/* Values are held within this size, so that no sum overflows. */
static inline double ew_bounded_measure(double value) {
    return value < -1e27 ? -1e27 : value > 1e27 ? 1e27 : value;
}
