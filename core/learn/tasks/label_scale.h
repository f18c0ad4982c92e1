/* The way between a label that is a number and the raw score that a model learns. Models work in single precision and
 * minimise a squared error, so they see the label standardized:
 *
 *     raw score = (x - mean) / deviation
 *
 * Usually x is the label y. Under a heavy tail, as amounts have, a few rows would make up all of the error, so there
 * x = asinh((y - origin) / unit), which is a logarithm that takes any sign. The mean of a label is more than the label
 * of the mean x, so the way back corrects for the model's errors e (Duan 1983, "Smearing Estimate: A Nonparametric
 * Retransformation Method"):
 *
 *     prediction = origin + unit * (exp(x) * mean(exp(e)) - exp(-x) * mean(exp(-e))) / 2 */
#pragma once

#include "core/learn/labels/errors.h"
#include "core/learn/model/model.h"

typedef struct {
    double mean, deviation; /* of x in the training rows */
    double lowest, highest; /* their raw scores */
    double origin, unit;    /* `unit` is 0 without a heavy tail, and then the rest is unused */
    double up, down;        /* the means of exp(e) and exp(-e) */
} ew_label_scale;

/* `sorted` holds the training labels in ascending order. They must not all be the same. */
ew_status ew_label_scale_fit(ew_task *t, const double *sorted, size_t count, ew_label_scale *s);

/* Sets `up` and `down` from a model's raw scores for the listed rows. */
void ew_label_scale_calibrate(ew_label_scale *s, const double *truth, const float *scores, ew_row_list rows);

/* A label far outside the training's range counts as just outside it, so that one slip cannot sway a choice. */
float ew_raw_score_of(const ew_label_scale *s, double label);
bool ew_is_cut_off(const ew_label_scale *s, double label);

/* Under a heavy tail, x is kept within the training's range, beyond which a small error would be a huge one. */
double ew_prediction_of(const ew_label_scale *s, double raw_score);

/* How much the prediction moves with the raw score near this label. */
double ew_label_slope(const ew_label_scale *s, double label);

/* The scale is kept in the submodel "label". */
ew_status ew_label_scale_save(ew_task *t, const ew_label_scale *s, ew_model m);
ew_status ew_label_scale_load(ew_task *t, ew_model m, ew_label_scale *s);

static inline bool ew_is_regression_model(ew_model m) {
    return ew_model_has(m, "label/mean");
}
