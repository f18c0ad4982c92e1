/* Joins the catalog to the task of regression, as classifier.h does for classification:
 *
 *     run:    ew_regressor_read_labels(); fit to r.examples; ew_regressor_report() with every node's raw score
 *     apply:  ew_regressor_answer() with the raw scores of the nodes that were asked for */
#pragma once

#include "core/catalog/feature_list.h"
#include "core/catalog/supervised.h"
#include "core/learn/tasks/regression.h"

/* clang-format off */
#define EW_REGRESSOR_PARAMS                                                                                            \
    EW_FEATURE_PARAMS,                                                                                                 \
    EW_LABEL_PARAM,                                                                                                    \
    EW_SPLIT_PARAMS

#define EW_REGRESSOR_COLUMNS                                                                                           \
    {"label", "number", "The node's known value."},                                                                    \
    {"split", "text", "`train`, `val` or `test`; null for a node that is in none."},                                   \
    {"prediction", "number", "The expected value, in the label's units."}

#define EW_REGRESSOR_METRICS                                                                                           \
    {"rmse", "object", "The root of the mean squared error. Like `mae` and `r2`, it is `{train, val, test}`."},        \
    {"mae", "object", "The mean absolute error."},                                                                     \
    {"r2", "object", "The share of the labels' variance that is explained; 0 is no better than their own mean."},      \
    {"baseline", "object", "The test `rmse`, `mae` and `r2` of always answering the training rows' `mean`."},          \
    EW_UNCERTAINTY_METRICS
/* clang-format on */

/* Opens the task as the parameters say, on nodes or on members as the entry's rows are. */
ew_status ew_regressor_read_labels(ew_task *t, const ew_input *in, ew_regression *r);

/* What features must not give away. As with classes, making them may cost some nodes their role; call
 * ew_rows_in_role() on r->ranges for r->examples.val afterwards. */
static inline ew_target ew_regression_target(const ew_regression *r) {
    return (ew_target){r->label->name, &r->ranges, r->role, &r->examples};
}

/* Finishes the task, and puts its report in the summary. `scores` has one column, in the units of r->examples. */
ew_status ew_regressor_report(ew_task *t, const ew_regression *r, const ew_matrix *scores, ew_result *out);

/* Fits a model to task->examples, keeps it in `out`, and gives every row's raw score. */
typedef ew_status ew_regressor_trainer(ew_task *t, const ew_input *in, const void *context, ew_regression *task,
                                       ew_result *out, ew_matrix *scores);

/* Trains and reports. Labels that took a logarithm are also learned without it, and the better model is kept. */
ew_status ew_regressor_run(ew_task *t, const ew_input *in, const ew_regression *task, ew_regressor_trainer *train,
                           const void *context, ew_result *out);

/* As ew_classifier_answer(). */
ew_status ew_regressor_answer(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes,
                              const ew_matrix *scores, ew_result *out);
