#include "core/learn/tasks/network_calibration.h"

#include <math.h>

#include "core/learn/ensemble/blend.h"

static bool has_enough_rows(const ew_examples *e) {
    enum { MIN_ROWS = 100, MIN_OF_EACH_SIDE = 10 };
    size_t ones = 0;
    for (size_t i = 0; ew_is_binary(e) && i < e->val.count; i++)
        ones += ew_label_of(&e->labels, e->val.items[i]) == 1;
    return e->val.count >= MIN_ROWS && (!ew_is_binary(e) || EW_MIN(ones, e->val.count - ones) >= MIN_OF_EACH_SIDE);
}

/* Fills held->scores, and returns their root mean square. To a blend, two classes have one score: the second's logit
 * less the first's. What all logits of a softmax share means nothing, and is taken away. */
static double take_scores(const ew_matrix *outputs, ew_held_scores *held) {
    size_t width = ew_output_count(held->examples), first = outputs->columns - width;
    bool is_softmax = width > 1 && !held->examples->labels.multilabel;
    double squares = 0;
    for (size_t i = 0; i < held->rows.count; i++) {
        const float *row = ew_matrix_row(outputs, held->rows.items[i]);
        float *scores = held->scores.values + i * width, shared = first ? row[0] : 0;
        for (size_t c = 0; is_softmax && c < width; c++)
            shared += (row[c] - held->base[c]) / (float)width;
        for (size_t c = 0; c < width; c++) {
            scores[c] = row[first + c] - shared - held->base[c];
            squares += (double)scores[c] * scores[c];
        }
    }
    return sqrt(squares / (double)held->scores.columns);
}

/* It is a blend of one candidate. A network that was stopped early can rank well with scores close to the base, and
 * would need a larger weight than the blend's penalty allows. So such scores are first stretched. */
ew_status ew_calibration_fit(ew_task *t, const ew_examples *e, const ew_matrix *outputs, ew_model m) {
    const double least_size = 1e-3;
    if (!has_enough_rows(e))
        return EW_OK;
    size_t width = ew_output_count(e);
    float *base;
    ew_blend blend;
    ew_matrix shift;
    EW_NEW(t, base, width);
    EW_TRY(ew_base_scores(t, e, e->train, base));
    ew_held_scores held = {e, e->val, base};
    EW_TRY(ew_matrix_new(t, 1, e->val.count * width, &held.scores));
    float stretch = (float)(1 / fmin(fmax(take_scores(outputs, &held), least_size), 1));
    for (size_t i = 0; i < held.scores.columns; i++)
        held.scores.values[i] *= stretch;
    EW_TRY(ew_blend_fit(t, &held, &blend));
    EW_TRY(ew_matrix_new(t, 1, outputs->columns, &shift));
    for (size_t c = 0; c < width; c++)
        shift.values[outputs->columns - width + c] = blend.bias[c] + (float)blend.weights[0] * (1 - stretch) * base[c];
    EW_TRY(ew_model_put_number(t, m, "calibration/factor", blend.weights[0] * stretch));
    return ew_model_put_matrix(t, m, "calibration/shift", &shift);
}

ew_status ew_calibration_apply(ew_task *t, ew_model m, const ew_matrix *outputs) {
    double factor;
    ew_matrix shift;
    if (!ew_model_has(m, "calibration/factor"))
        return EW_OK;
    EW_TRY(ew_model_get_number(t, m, "calibration/factor", &factor));
    EW_TRY(ew_model_get_matrix(t, m, "calibration/shift", 1, outputs->columns, &shift));
    for (size_t i = 0; i < outputs->rows; i++) {
        float *row = ew_matrix_row(outputs, i);
        for (size_t c = 0; c < outputs->columns; c++)
            row[c] = (float)factor * row[c] + shift.values[c];
    }
    return EW_OK;
}
