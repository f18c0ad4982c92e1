/* Which rows a candidate is fitted on, and which are held out to stop it and to judge it.
 *
 * With enough validation rows there is one fit, on the training rows. Otherwise the training rows are cross-validated:
 * each fit leaves out one fold, and folds are added until they hold enough rows between them. Cost: O(rows). */
#pragma once

#include "core/learn/labels/neighbor_labels.h"
#include "core/linalg/matrix.h"

typedef struct {
    ew_row_list train; /* all that it may learn from */
    ew_row_list stop;  /* the fold that it leaves out, and then the validation rows */
    ew_row_list fold;  /* that fold alone */
} ew_holdout_fit;

typedef struct {
    ew_holdout_fit fits[EW_LABEL_FOLDS];
    unsigned count;
    ew_row_list val;  /* which no fit learns from */
    ew_row_list held; /* each fit's fold in turn, and then `val` */
} ew_holdout;

/* With so few labels none can be spared: there is one fit, and no row is held out. */
static inline bool ew_too_few_to_hold_out(const ew_examples *e) {
    return e->train.count < 8;
}

/* fold[row] is below EW_LABEL_FOLDS for each training row, as from ew_deal_label_folds(). */
ew_status ew_plan_holdout(ew_task *t, const ew_examples *e, const uint8_t *fold, uint64_t seed, ew_holdout *plan);

/* Adds one fit's part to held[plan->held.count, outputs], from its scores of all rows, less base[outputs]. A row of a
 * fold is scored by the fit that left it out, and a validation row by the mean of all fits. */
void ew_add_held_scores(const ew_holdout *plan, unsigned fit, const ew_matrix *scores, const float *base, float *held);

/* At most `max_rows` of the rows, at random. Given `classes` with one label a row, they take turns, so that rare
 * classes stay whole. If there are no more rows than that, *sample is the list itself. */
ew_status ew_sample_rows(ew_task *t, ew_row_list rows, const ew_labels *classes, size_t max_rows, uint64_t seed,
                         ew_row_list *sample);
