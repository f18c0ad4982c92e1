/* Aggregates: for each node, statistics of a column over the node's edge rows or over its neighbours. It is SQL's
 * GROUP BY with a node for each group. Sums over amounts and times often tell a model more than structure does.
 *
 * Every edge row counts, also a repeat, a loop (once) or a row of weight 0. Neighbours are distinct, and a node is not
 * its own. Nulls are passed over. A directed graph has two sides, whose columns begin with `in_` and `out_`.
 *
 * Cost: O(nodes + edges) for each column and hop. */
#pragma once

#include "core/dataset/view.h"

/* `std` divides by the count. `span` is the maximum less the minimum. Over no values, count and sum are 0 and the rest
 * are null. */
typedef enum {
    EW_STAT_COUNT,
    EW_STAT_SUM,
    EW_STAT_MEAN,
    EW_STAT_STD,
    EW_STAT_MIN,
    EW_STAT_MAX,
    EW_STAT_SPAN,
    EW_STATISTICS
} ew_statistic;
#define EW_STATISTIC_NAMES "count|sum|mean|std|min|max|span"

const char *ew_statistic_name(ew_statistic statistic);

enum { EW_MAX_AGGREGATED_CATEGORIES = 32 };

/* What a column gives depends on its type:
 *
 *     number    amount_count, amount_sum, amount_mean, amount_std, amount_min, amount_max, amount_span
 *     boolean   the same, of 0 and 1, so that the mean is a share
 *     time      no sum; mean, min and max are times, and std and span are seconds
 *     text      `type=cites_count` and `type=cites_mean`, a share, for each category; so too categorical integers
 *     vector    a vector for each statistic but the count, place by place; only over neighbours */
typedef struct {
    const ew_column *column;      /* NULL counts the edge rows themselves, as `count` */
    bool of_nodes;                /* it is a node column, aggregated over neighbours */
    unsigned statistics;          /* a bit for each ew_statistic; those that the type lacks are left out */
    const ew_strings *categories; /* takes the column as text, with these categories; NULL for its commonest */
} ew_aggregation;

static inline bool ew_has_categories(const ew_column *c) {
    return ew_is_coded(c->type) || c->categorical;
}

/* The statistics that a column's type has, and those among them that are given unless others are asked for. */
unsigned ew_possible_statistics(const ew_column *c);
unsigned ew_usual_statistics(const ew_column *c);

/* Appends columns to `out`, which has a row for each node. Each hop after the first adds the same columns again, as
 * `amount_mean_hop2`, made from the neighbours' values of the hop before: the sum of their counts and sums, the least
 * of their minima, the greatest of their maxima, and the mean of the rest.
 * Errors: EW_INVALID_PARAMETER if `out` has a column of the same name. */
ew_status ew_aggregate(ew_task *t, const ew_dataset *d, ew_aggregation what, unsigned hops, ew_table *out);

/* The same edge rows, in a dataset whose stored direction is the one asked for. */
ew_status ew_orient_edges(ew_task *t, const ew_dataset *d, ew_direction direction, ew_dataset *oriented);

/* The commonest values of a scalar column as text, at most EW_MAX_AGGREGATED_CATEGORIES; ties go in byte order.
 * *distinct, unless it is NULL, is how many there are in all. */
ew_status ew_commonest_categories(ew_task *t, const ew_column *c, size_t rows, ew_strings *categories,
                                  size_t *distinct);

/* The edge columns that have a role. Any may be NULL. */
typedef struct {
    const ew_column *weight, *time, *type;
    const ew_strings *types; /* the categories of `type`; NULL for its commonest. A model stores those it trained on */
} ew_edge_roles;

/* The dataset's weight, and its columns `time` and `type` if they are fit for those roles. */
ew_edge_roles ew_edge_roles_of(const ew_dataset *d);

/* Appends what is worth knowing about edges with these roles. All are scalar integers or numbers, with nulls, and none
 * is an absolute time, which would mislead a model about later days. On each side:
 *
 *     count; weight_sum, _mean, _std, _min, _max; time_std, time_span; type=NAME_count
 *
 * A directed graph also compares its sides: weight_balance is (in - out) / (|in| + |out|) of the sums; time_span
 * covers both sides; time_min_lag, time_mean_lag and time_max_lag are out less in. */
ew_status ew_aggregate_roles(ew_task *t, const ew_dataset *d, ew_edge_roles roles, unsigned hops, ew_table *out);
