/* Calibrates a network's outputs, and gives them a linear path from the node's own features:
 *
 *     outputs = factor · the network's + x · linear + shift
 *
 * The path is a linear model (linear.h) that is fitted by itself, and the two are blended (blend.h) on the validation
 * rows. So where the graph only misleads, a network still does as well as logistic regression. The factor is
 * temperature scaling (Guo, Pleiss, Sun and Weinberger, "On Calibration of Modern Neural Networks", 2017).
 *
 * The arrays are "calibration/factor", "calibration/shift" and, if the path has a share, "calibration/linear". */
#pragma once

#include "core/gnn/network.h"
#include "core/learn/labels/labels.h"
#include "core/learn/model/model.h"

enum { EW_NETWORK_PART, EW_LINEAR_PART, EW_CALIBRATED_PARTS };

/* As in ew_candidate_report, for the first `count` parts. */
typedef struct {
    unsigned count;
    double scores[EW_CALIBRATED_PARTS], shares[EW_CALIBRATED_PARTS];
} ew_calibration_report;

/* Fits them to the validation rows of an inference over all nodes. With too few such rows it stores nothing, and the
 * report has no parts. A linear model that would not fit the memory budget is left out. */
ew_status ew_calibration_fit(ew_task *t, const ew_examples *e, const ew_inference *inference, uint64_t seed, ew_model m,
                             ew_calibration_report *report);

/* Changes the outputs in place, unless the model has no calibration. */
ew_status ew_calibration_apply(ew_task *t, ew_model m, const ew_inference *inference);
