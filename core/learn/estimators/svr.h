/* Support vector regression on a precomputed kernel, by libsvm (Smola and Schölkopf 2004, "A tutorial on support vector
 * regression"), with the kernel and the cost chosen by the squared error of rows that are held out.
 * Cost: three fits for each kernel and fold, on all threads; 24 bytes for each pair of rows. */
#pragma once

#include "core/learn/estimators/svm_search.h"
#include "core/linalg/matrix.h"

typedef struct {
    const ew_examples *examples; /* of numbers */
    /* Fit i learns from the rows whose fold is neither i nor EW_NONE, and is judged on held[i]. */
    const uint32_t *fold;
    const ew_row_list *held;
    unsigned fits;
    unsigned kernels; /* as in ew_svm_search */
    ew_status (*fill)(ew_task *t, const void *context, unsigned kernel, double *matrix);
    const void *context;
} ew_svr_search;

typedef struct {
    unsigned kernel;
    ew_svm mean;      /* the mean of the fits, as a machine of two classes whose margin is the prediction */
    ew_matrix scores; /* [fits, rows] */
} ew_svr;

ew_status ew_svr_fit(ew_task *t, const ew_svr_search *search, ew_svr *svr);
