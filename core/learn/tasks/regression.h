/* The task of predicting a number for each row. Like classification.h, it owns the labels, the split, the evaluation
 * and the result columns, and whatever is fitted sees only `examples`:
 *
 *     ew_regression_open();  fit a model to r.examples;  ew_regression_finish() with every row's raw score
 *
 * Labels become raw scores, and raw scores predictions, as label_scale.h says. */
#pragma once

#include "core/learn/tasks/label_scale.h"
#include "core/learn/tasks/split.h"

typedef struct {
    const char *noun; /* what messages call a row: "node" or "member" */
    size_t rows;
    const ew_column *label;
    const ew_column *split; /* NULL, or one without any role, asks for a random split */
    double train;           /* the share that a random split trains on */
    uint64_t seed;
} ew_regression_options;

typedef struct {
    const char *noun;
    const ew_column *label;
    const double *truth; /* every row's label, or NaN */
    ew_labels ranges;    /* the labels as classes, for leakage.h: class k says "above the kth cut" */
    uint8_t *role;
    bool split_given; /* the roles came from a column */
    ew_spread spread; /* of the training labels */
    ew_label_scale scale;
    double slope; /* the mean of ew_label_slope() over the training rows */
    ew_examples examples;
} ew_regression;

/* Reads the labels and splits the rows. Errors: EW_INVALID_INPUT, with a message of its own for a label that is no
 * number, too few labelled training rows, and a label that is the same in all of them. */
ew_status ew_regression_open(ew_task *t, const ew_regression_options *options, ew_regression *r);

/* A heavy tail may come straight from a feature's, and then the logarithm bends what is a line. It also makes too much
 * of the step from zero to any amount. Whether the labels took one, and validation rows could judge it; and the same
 * task without it, which shares the rows and their roles. */
bool ew_may_do_without_log(const ew_regression *r);
ew_status ew_regression_without_log(ew_task *t, const ew_regression *r, ew_regression *plain);

/* Whether a model of the task `r` has less squared error than one of `rival` on the latter's validation rows, given
 * every row's raw score by each. A few outliers cannot decide, and the rival wins if it is close. */
ew_status ew_predicts_better(ew_task *t, const ew_regression *r, const ew_matrix *scores, const ew_regression *rival,
                             const ew_matrix *rival_scores, bool *better);

typedef struct {
    size_t counts[EW_ROLES]; /* of the labelled rows */
    ew_errors errors[EW_ROLES];
    ew_errors baseline; /* of always answering the training rows' mean, on the test rows */
} ew_regression_report;

/* Keeps the scale with the model, adds the columns `label`, `split` and `prediction`, and evaluates them. `scores` has
 * one column. A note says if the model does not clearly beat the baseline. */
ew_status ew_regression_finish(ew_task *t, const ew_regression *r, const ew_matrix *scores, ew_model m, ew_table *table,
                               ew_regression_report *report);

/* Adds the column `prediction`. Errors: EW_UNDEFINED if one is not finite. */
ew_status ew_predict_numbers(ew_task *t, const ew_label_scale *scale, const ew_matrix *scores, ew_table *table);
