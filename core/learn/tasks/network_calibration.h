/* Calibration of a network's outputs: one factor for all, which is temperature scaling (Guo, Pleiss, Sun and
 * Weinberger, "On Calibration of Modern Neural Networks", 2017), and a shift for each. They are kept as the arrays
 * "calibration/factor" and "calibration/shift". */
#pragma once

#include "core/learn/labels/labels.h"
#include "core/learn/model/model.h"

/* Fits them to the validation rows of outputs[rows, classes or 1]. With too few such rows it stores nothing. */
ew_status ew_calibration_fit(ew_task *t, const ew_examples *e, const ew_matrix *outputs, ew_model m);

/* Changes the outputs in place, unless the model has no calibration. */
ew_status ew_calibration_apply(ew_task *t, ew_model m, const ew_matrix *outputs);
