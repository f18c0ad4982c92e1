/* Turning the scores of a model of two classes into alerts. A row is an alert if its score is at least the threshold.
 */
#pragma once

#include "core/learn/tasks/classes.h"

enum { EW_MAX_THRESHOLDS = 1000 };

/* Fills an empty table with the columns `threshold`, `alerts`, `precision` and `recall`, from the highest threshold
 * down. They are measured on the held-out rows of `trained`, the table that training gave: the labelled `val` and
 * `test` rows, or all labelled rows if there is no column `split`, for then they were scored by cross-validation.
 *
 * Each distinct score is a threshold. If those are too many, the number of alerts grows by a constant factor from row
 * to row, so that the short lists that people can act on stay exact. The last row has every held-out row as an alert.
 * Errors: EW_INVALID_INPUT if no held-out row is positive. Cost: O(rows). */
ew_status ew_threshold_table(ew_task *t, const ew_classes *classes, ew_model m, const ew_table *trained,
                             ew_table *table);

/* For a model that was judged on other rows than its result has: keeps those from `first` on, which then serve in the
 * place of `trained`. */
ew_status ew_keep_held_out_rows(ew_task *t, const ew_table *judged, size_t first, ew_model m);

/* Decides the column `prediction` again from `score`, and makes `probability`, if the table has it, agree. A row
 * without a score stays as it is. */
ew_status ew_apply_threshold(ew_task *t, const ew_classes *classes, double threshold, ew_table *table);
