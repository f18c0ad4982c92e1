/* The automatic features of nodes at a cut. None is an absolute time or rests on ids, so each means the same at every
 * cut. On a directed graph, those marked * also come for each side, as `in_` and `out_`.
 *
 *     degree, triangles, in_amount_sum, ...     those of core/learn/blocks/structure_columns.h
 *     age, idle *                               the time since its first edge, and since its latest
 *     count_7d, amount_sum_7d, amount_max_7d *  its edges in each window before the cut
 *     neighbor_mean_NAME                        the mean of each of the above over its neighbours
 *     neighbor_LABEL_sum, _mean, _mean_hop2 *   the labels that were known of its neighbours
 *     neighbor_LABEL_sum_7d *                   those that became known in each window
 *
 * Cost: O(edges) for each feature, after counting triangles. */
#pragma once

#include "core/dataset/view.h"
#include "core/learn/tasks/chronology.h"

typedef struct {
    ew_direction direction;
    const char *weight;      /* an edge column, or NULL */
    const ew_strings *types; /* the values of the edge column `type` that are counted, or NULL */
    double horizon;          /* the windows are about a quarter of it, itself, and four times it */
    double ticks_a_second;

    /* Columns of doubles, with a row for each node of the whole graph: a number, or 1 and 0 for a class. */
    ew_table labels;
    const double *labelled; /* when each row of those became known, or NaN */
    double unknown;         /* what a label counts as until then: 0, or NaN for nothing */
} ew_past_description;

/* Makes a table with a row for each node of the past. */
ew_status ew_past_features(ew_task *t, const ew_past *past, const ew_past_description *how, ew_table *features);
