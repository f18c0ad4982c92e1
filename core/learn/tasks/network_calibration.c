#include "core/learn/tasks/network_calibration.h"

#include <math.h>

#include "core/learn/ensemble/blend.h"
#include "core/learn/ensemble/holdout.h"
#include "core/learn/estimators/linear.h"

static bool has_enough_rows(const ew_examples *e) {
    enum { MIN_ROWS = 100, MIN_OF_EACH_SIDE = 10 };
    size_t ones = 0;
    for (size_t i = 0; ew_is_binary(e) && i < e->val.count; i++)
        ones += ew_label_of(&e->labels, e->val.items[i]) == 1;
    return e->val.count >= MIN_ROWS && (!ew_is_binary(e) || EW_MIN(ones, e->val.count - ones) >= MIN_OF_EACH_SIDE);
}

/* Fills the part's row of held->scores from the rows of `outputs` that are listed, or else from all, and returns their
 * root mean square. To a blend, two classes have one score: the second's logit less the first's. What all logits of a
 * softmax share means nothing, and is taken away. */
static double take_scores(const ew_matrix *outputs, const uint32_t *rows, unsigned part, ew_held_scores *held) {
    size_t width = ew_output_count(held->examples), first = outputs->columns - width;
    bool is_softmax = width > 1 && !held->examples->labels.multilabel;
    double squares = 0;
    for (size_t i = 0; i < held->rows.count; i++) {
        const float *row = ew_matrix_row(outputs, rows ? rows[i] : i);
        float *scores = ew_matrix_row(&held->scores, part) + i * width, shared = first ? row[0] : 0;
        for (size_t c = 0; is_softmax && c < width; c++)
            shared += (row[c] - held->base[c]) / (float)width;
        for (size_t c = 0; c < width; c++) {
            scores[c] = row[first + c] - shared - held->base[c];
            squares += (double)scores[c] * scores[c];
        }
    }
    return sqrt(squares / (double)held->scores.columns);
}

static ew_status fit_linear_part(ew_task *t, const ew_features *x, uint64_t seed, ew_held_scores *held,
                                 ew_matrix *linear) {
    enum { MAX_ROWS = 100000 };
    ew_examples e = *held->examples;
    ew_features own;
    ew_matrix scores;
    e.base = held->base;
    EW_TRY(ew_sample_rows(t, e.train, &e.labels, MAX_ROWS, seed, &e.train));
    EW_TRY(ew_linear_fit(t, x, &e, &(double){0}, linear));
    EW_TRY(ew_features_take(t, x, held->rows.items, held->rows.count, &own));
    EW_TRY(ew_linear_apply(t, &own, linear, &scores));
    take_scores(&scores, NULL, EW_LINEAR_PART, held);
    return EW_OK;
}

static ew_status add_linear_part(ew_task *t, const ew_features *x, uint64_t seed, ew_held_scores *held,
                                 ew_matrix *linear) {
    ew_scope scope = ew_scope_open(t);
    ew_status status = fit_linear_part(t, x, seed, held, linear);
    if (status != EW_TOO_LARGE)
        return status;
    ew_task_recover(t);
    ew_scope_close(t, scope);
    held->scores.rows--;
    return EW_OK;
}

/* Scales the linear model by its weight in the blend, and moves its intercepts to the shifts. */
static ew_status save_linear_part(ew_task *t, ew_matrix linear, float weight, float *shifts, ew_model m) {
    for (size_t i = 0; i < linear.rows * linear.columns; i++)
        linear.values[i] *= weight;
    linear.rows--;
    for (size_t c = 0; c < linear.columns; c++)
        shifts[c] += ew_matrix_row(&linear, linear.rows)[c];
    return ew_model_put_matrix(t, m, "calibration/linear", &linear);
}

static void report_shares(const ew_blend *blend, double stretch, ew_calibration_report *report) {
    double network = blend->weights[EW_NETWORK_PART] * stretch;
    double linear = report->count > EW_LINEAR_PART ? blend->weights[EW_LINEAR_PART] : 0;
    report->shares[EW_LINEAR_PART] = linear > 0 ? linear / (network + linear) : 0;
    report->shares[EW_NETWORK_PART] = 1 - report->shares[EW_LINEAR_PART];
}

/* A network that was stopped early can rank well with scores close to the base, and would need a larger weight than the
 * blend's penalty allows. So such scores are first stretched. */
ew_status ew_calibration_fit(ew_task *t, const ew_examples *e, const ew_inference *inference, uint64_t seed, ew_model m,
                             ew_calibration_report *report) {
    const double least_size = 1e-3;
    *report = (ew_calibration_report){0};
    if (!has_enough_rows(e))
        return EW_OK;
    const ew_matrix *outputs = &inference->outputs;
    size_t width = ew_output_count(e);
    float *base;
    ew_blend blend;
    ew_matrix shift, linear = {0};
    EW_NEW(t, base, width);
    EW_TRY(ew_base_scores(t, e, e->train, base));
    ew_held_scores held = {e, e->val, base, .keeps_all = true};
    EW_TRY(ew_matrix_new(t, EW_CALIBRATED_PARTS, e->val.count * width, &held.scores));
    double size = take_scores(outputs, e->val.items, EW_NETWORK_PART, &held);
    EW_TRY(add_linear_part(t, &inference->x, seed, &held, &linear));
    report->count = (unsigned)held.scores.rows;
    EW_TRY(ew_candidate_skills(t, &held, report->scores));

    float stretch = (float)(1 / fmin(fmax(size, least_size), 1));
    for (size_t i = 0; i < held.scores.columns; i++)
        ew_matrix_row(&held.scores, EW_NETWORK_PART)[i] *= stretch;
    EW_TRY(ew_blend_fit(t, &held, &blend));
    report_shares(&blend, stretch, report);
    EW_TRY(ew_matrix_new(t, 1, outputs->columns, &shift));
    float *shifts = shift.values + outputs->columns - width;
    for (size_t c = 0; c < width; c++)
        shifts[c] = blend.bias[c] + (float)blend.weights[EW_NETWORK_PART] * (1 - stretch) * base[c];
    if (report->shares[EW_LINEAR_PART] > 0)
        EW_TRY(save_linear_part(t, linear, (float)blend.weights[EW_LINEAR_PART], shifts, m));
    EW_TRY(ew_model_put_number(t, m, "calibration/factor", blend.weights[EW_NETWORK_PART] * stretch));
    return ew_model_put_matrix(t, m, "calibration/shift", &shift);
}

/* Where two classes have two outputs, the path adds to the second. */
static ew_status add_linear_path(ew_task *t, ew_model m, const ew_inference *inference) {
    const ew_matrix *outputs = &inference->outputs;
    ew_features x = inference->x;
    ew_matrix linear, scores;
    EW_TRY(ew_model_get_matrix(t, m, "calibration/linear", x.columns, EW_ANY_SIZE, &linear));
    if (linear.columns > outputs->columns)
        return ew_model_damaged(t, m, "calibration/linear", "does not fit the classes");
    ew_scope scope = ew_scope_open(t);
    if (inference->x_rows)
        EW_TRY(ew_features_take(t, &inference->x, inference->x_rows, outputs->rows, &x));
    x = ew_features_slice(&x, 0, outputs->rows);
    EW_TRY(ew_matrix_new(t, outputs->rows, linear.columns, &scores));
    EW_TRY(ew_features_product(t, &x, &linear, &scores));
    for (size_t i = 0; i < outputs->rows; i++)
        for (size_t c = 0; c < scores.columns; c++)
            ew_matrix_row(outputs, i)[outputs->columns - scores.columns + c] += ew_matrix_row(&scores, i)[c];
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_calibration_apply(ew_task *t, ew_model m, const ew_inference *inference) {
    const ew_matrix *outputs = &inference->outputs;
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
    return ew_model_has(m, "calibration/linear") ? add_linear_path(t, m, inference) : EW_OK;
}
