/* Support vector machines on a precomputed kernel, by libsvm: soft margins, and one against one for several classes
 * (Chang and Lin 2011, "LIBSVM: A Library for Support Vector Machines"). A fit costs between O(rows²) and O(rows³).
 * A fit cannot be interrupted, so a task is checked only between fits. */
#pragma once

#include <libsvm/svm.h>
#include <math.h>

#include "core/learn/labels/labels.h"

/* A square kernel matrix as libsvm reads it, and what each slot needs to fit on some of its rows. */
typedef struct {
    const ew_labels *labels;
    struct svm_node *rows;
    double variance; /* of the examples in the kernel's space */
    double cache_megabytes;
    struct svm_problem *problems;
    const float *numbers; /* if set, a fit is a regression on these, and its margins are its predictions */
} ew_svm_data;

/* Makes room for a kernel on the rows of `labels`, and charges the task for `slots` fits at once. */
ew_status ew_svm_open(ew_task *t, const ew_labels *labels, unsigned slots, ew_svm_data *data);
ew_status ew_svm_set_kernel(ew_task *t, const double *kernel, ew_svm_data *data);

/* Fits on the labelled rows whose `fold` is neither EW_NONE nor `left_out`; there must be one. The penalty C is
 * `cost` over the variance, so that one range of costs suits kernels of any scale. A fit that leaves a fold out only
 * serves to make a choice, and stops sooner. Free the model with ew_svm_free(). */
struct svm_model *ew_svm_fit(const ew_svm_data *data, unsigned slot, const uint32_t *fold, uint32_t left_out,
                             double cost);
void ew_svm_free(struct svm_model *model);

typedef struct {
    uint32_t class;
    double margin; /* with two classes, how far the example lies on the side of class 1; else 0 */
} ew_svm_decision;

ew_svm_decision ew_svm_predict(const ew_svm_data *data, const struct svm_model *model, size_t row);

/* A model as plain arrays, in libsvm's layout. */
typedef struct {
    uint32_t classes, supports;
    uint32_t *rows;       /* of the support vectors, among the examples it was fitted on */
    int *groups;          /* each class's number, then how many support vectors each has */
    double *coefficients; /* [classes - 1][supports], then an offset for each pair of classes */
} ew_svm;

static inline size_t ew_svm_coefficient_count(const ew_svm *svm) {
    return (size_t)(svm->classes - 1) * svm->supports + (size_t)svm->classes * (svm->classes - 1) / 2;
}

ew_status ew_svm_export(ew_task *t, const struct svm_model *model, ew_svm *svm);

/* Predicts new examples from kernel[count][svm->supports], their products with the support vectors. */
ew_status ew_svm_apply(ew_task *t, const ew_svm *svm, const double *kernel, size_t count, ew_svm_decision *decisions);

/* The slope that makes 1 / (1 + exp(-slope x margin)) the likeliest chance of class 1, given decisions on examples that
 * were not fitted on (Platt 1999, "Probabilistic Outputs for Support Vector Machines and Comparisons to Regularized
 * Likelihood Methods"). It is above 0 and has no intercept, so the order and the predictions stay. */
double ew_calibrate_margins(const ew_labels *truth, const ew_svm_decision *decisions, ew_row_list rows);

static inline double ew_platt_probability(uint32_t class, double margin, double slope) {
    return 1 / (1 + exp((class ? -slope : slope) * margin));
}
