#include "core/learn/tasks/regression.h"

#include <assert.h>

#include "core/base/sort.h"
#include "core/learn/labels/metrics.h"
#include "core/table/parse.h"

enum { MIN_TRAINING_ROWS = 3, MIN_CALIBRATION_ROWS = 20 };

/* When two models are compared: how many of the largest residuals are cut down to the next, and the standard errors by
 * which one must lead. */
enum { OUTLIERS = 5 };
static const double MIN_LEAD = 0.5;

/* The quantiles at which labels are cut into ranges. Lists of nodes are often chosen from the ends. */
static const double CUTS[] = {0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99};

/* Differences of two labels must be finite too. */
static const double MAX_LABEL = 1e300;

static ew_status read_label(ew_task *t, const ew_regression *r, size_t row, double *number) {
    const ew_column *label = r->label;
    bool coded = ew_is_coded(label->type);
    *number = NAN;
    if (ew_is_null(label, row) || (coded && ew_element_text(label, row).length == 0))
        return EW_OK;
    if (!coded)
        *number = ew_element_number(label, row);
    else if (!ew_parse_number(ew_element_text(label, row), number))
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The label '%s' holds '%.*s', which is not a number. To predict classes, use %s.",
                             label->name, EW_SHOW(ew_element_text(label, row)),
                             strcmp(r->noun, "node") == 0 ? "node_classification" : "graph_classification");
    if (!isfinite(*number))
        *number = NAN;
    if (fabs(*number) > MAX_LABEL)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The label '%s' holds %g, which is too large. Scale it down.", label->name, *number);
    return EW_OK;
}

/* Until the rows are split, `ranges` has one class, which every labelled row is in. */
static ew_status read_labels(ew_task *t, size_t rows, ew_regression *r) {
    double *truth;
    uint32_t *class_of;
    if (r->label->shape != EW_SCALAR)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The label '%s' holds vectors, and not a number for each %s.", r->label->name, r->noun);
    EW_NEW(t, truth, rows);
    EW_NEW(t, class_of, rows);
    for (size_t row = 0; row < rows; row++) {
        EW_TRY(read_label(t, r, row, &truth[row]));
        class_of[row] = isnan(truth[row]) ? EW_NONE : 0;
    }
    r->truth = truth;
    return ew_labels_from(t, class_of, rows, 1, &r->ranges);
}

static ew_status split_rows(ew_task *t, const ew_regression_options *options, ew_regression *r) {
    EW_NEW(t, r->role, options->rows);
    if (options->split)
        EW_TRY(ew_read_split(t, options->split, options->rows, r->role, &r->split_given));
    if (!r->split_given && r->ranges.offsets[options->rows] > 0)
        EW_TRY(ew_split_at_random(t, &r->ranges, options->train, options->seed, r->role));
    EW_TRY(ew_rows_in_role(t, &r->ranges, r->role, EW_TRAIN, &r->examples.train));
    return ew_rows_in_role(t, &r->ranges, r->role, EW_VAL, &r->examples.val);
}

static ew_status check_labels(ew_task *t, const ew_regression *r) {
    if (r->examples.train.count < MIN_TRAINING_ROWS)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "There are too few labels: %zu of the training %ss have a number in the column '%s', and "
                             "at least %d must.",
                             r->examples.train.count, r->noun, r->label->name, MIN_TRAINING_ROWS);
    if (r->spread.deviation == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The label '%s' is constant: every training %s has %.15g, so there is nothing to learn.",
                             r->label->name, r->noun, r->spread.mean);
    return EW_OK;
}

static ew_status sort_training_labels(ew_task *t, const ew_regression *r, double **sorted) {
    ew_row_list train = r->examples.train;
    uint64_t *keys;
    EW_NEW(t, *sorted, train.count);
    EW_NEW(t, keys, 2 * train.count);
    for (size_t i = 0; i < train.count; i++)
        keys[i] = ew_key_of_f64(r->truth[train.items[i]]);
    ew_sort_u64(keys, train.count, keys + train.count);
    for (size_t i = 0; i < train.count; i++)
        (*sorted)[i] = ew_f64_of_key(keys[i]);
    ew_free(t, keys);
    return EW_OK;
}

/* A label that was cut off would count against a model that rightly predicts it, so a few such rows judge no model.
 * More are a trend, and stay. */
static ew_status drop_cut_off_rows(ew_task *t, ew_regression *r) {
    ew_row_list *val = &r->examples.val, kept = {0};
    EW_NEW(t, kept.items, val->count);
    for (size_t i = 0; i < val->count; i++)
        if (!ew_is_cut_off(&r->scale, r->truth[val->items[i]]))
            kept.items[kept.count++] = val->items[i];
    if (kept.count >= MIN_CALIBRATION_ROWS && kept.count + OUTLIERS >= val->count)
        *val = kept;
    return EW_OK;
}

static ew_status hide_test_labels(ew_task *t, size_t rows, ew_regression *r) {
    ew_row_list train = r->examples.train;
    float *numbers;
    EW_NEW(t, numbers, rows);
    for (size_t row = 0; row < rows; row++)
        if (r->role[row] <= EW_VAL && !isnan(r->truth[row]))
            numbers[row] = ew_raw_score_of(&r->scale, r->truth[row]);
    for (size_t i = 0; i < train.count; i++)
        r->slope += ew_label_slope(&r->scale, r->truth[train.items[i]]) / (double)train.count;
    r->examples.labels = (ew_labels){rows};
    r->examples.numbers = numbers;
    return drop_cut_off_rows(t, r);
}

/* The cuts come from the training rows. Class 0 stays, so that the lowest rows are labelled too. */
static ew_status cut_into_ranges(ew_task *t, const double *sorted, ew_regression *r) {
    ew_labels *y = &r->ranges;
    ew_buffer items = {0};
    double cuts[1 + EW_COUNT(CUTS)] = {-INFINITY};
    for (size_t i = 0; i < EW_COUNT(CUTS); i++) {
        double cut = sorted[(size_t)(CUTS[i] * (double)(r->examples.train.count - 1))];
        if (cut > cuts[y->classes - 1])
            cuts[y->classes++] = cut;
    }
    for (size_t row = 0; row < y->rows; y->offsets[++row] = items.size / sizeof(uint32_t))
        for (uint32_t k = 0; k < y->classes && r->truth[row] > cuts[k]; k++)
            EW_PUSH(t, &items, uint32_t, k);
    y->items = items.data;
    y->multilabel = true;
    return EW_OK;
}

ew_status ew_regression_open(ew_task *t, const ew_regression_options *options, ew_regression *r) {
    assert(options->label && options->train > 0 && options->train <= 1);
    double *sorted;
    *r = (ew_regression){options->noun, options->label};
    EW_TRY(read_labels(t, options->rows, r));
    EW_TRY(split_rows(t, options, r));
    r->spread = ew_spread_of(r->truth, r->examples.train);
    EW_TRY(check_labels(t, r));
    EW_TRY(sort_training_labels(t, r, &sorted));
    EW_TRY(ew_label_scale_fit(t, sorted, r->examples.train.count, &r->scale));
    EW_TRY(hide_test_labels(t, options->rows, r));
    return cut_into_ranges(t, sorted, r);
}

ew_status ew_predict_numbers(ew_task *t, const ew_label_scale *scale, const ew_matrix *scores, ew_table *table) {
    assert(scores->columns == 1 && scores->rows == table->rows);
    double *prediction = ew_table_add_scalars(t, table, "prediction", EW_F64);
    if (!prediction)
        return ew_failure(t);
    for (size_t row = 0; row < table->rows; row++)
        if (!isfinite(prediction[row] = ew_prediction_of(scale, scores->values[row])))
            return ew_fail(t, EW_UNDEFINED, "The model's outputs are not finite. Scale the features down.");
    return EW_OK;
}

/* Under a heavy tail a few rows make up the squared error, so a large gain may be within three of its standard errors,
 * and a few training rows make up the mean, so any lower constant may clearly gain. There the model must gain at all,
 * and clearly rank the labels above the middle before the others. */
static ew_status beats_mean(ew_task *t, const ew_regression *r, const double *prediction, ew_row_list rows,
                            bool *beats) {
    ew_moments gain = {0};
    ew_ranking ranking;
    double *scores;
    uint8_t *above;
    EW_NEW(t, scores, rows.count);
    EW_NEW(t, above, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        double y = r->truth[rows.items[i]], unit = r->spread.deviation;
        scores[i] = prediction[rows.items[i]];
        above[i] = ew_raw_score_of(&r->scale, y) > 0;
        ew_moments_add(&gain, pow((y - r->spread.mean) / unit, 2) - pow((y - scores[i]) / unit, 2));
    }
    EW_TRY(ew_ranking_of(t, scores, above, rows.count, &ranking));
    *beats = r->scale.unit > 0 ? gain.sum > 0 && ew_clearly_ranks(&ranking) : ew_clearly_gains(gain);
    return EW_OK;
}

static ew_status evaluate(ew_task *t, const ew_regression *r, const double *prediction, ew_regression_report *report) {
    ew_row_list rows[EW_ROLES];
    double *mean;
    bool beats = false;
    for (int role = 0; role < EW_ROLES; role++) {
        EW_TRY(ew_rows_in_role(t, &r->ranges, r->role, (uint8_t)role, &rows[role]));
        report->counts[role] = rows[role].count;
        report->errors[role] = ew_errors_of(r->truth, prediction, rows[role]);
    }
    EW_NEW(t, mean, r->ranges.rows);
    for (size_t row = 0; row < r->ranges.rows; row++)
        mean[row] = r->spread.mean;
    report->baseline = ew_errors_of(r->truth, mean, rows[EW_TEST]);
    EW_TRY(beats_mean(t, r, prediction, rows[EW_TEST], &beats));
    if (beats || rows[EW_TEST].count == 0)
        return EW_OK;
    return ew_note(t,
                   "The model does not beat the baseline of always answering the mean by three standard errors, on %zu "
                   "test %ss. It may need other features, or more labels.",
                   rows[EW_TEST].count, r->noun);
}

bool ew_may_do_without_log(const ew_regression *r) {
    return r->scale.unit > 0 && r->examples.val.count >= MIN_CALIBRATION_ROWS;
}

ew_status ew_regression_without_log(ew_task *t, const ew_regression *r, ew_regression *plain) {
    ew_label_scale *s = &plain->scale;
    *plain = *r;
    *s = (ew_label_scale){r->spread.mean, r->spread.deviation, .up = 1, .down = 1};
    for (size_t i = 0; i < r->examples.train.count; i++) {
        double score = (r->truth[r->examples.train.items[i]] - s->mean) / s->deviation;
        s->lowest = fmin(s->lowest, score);
        s->highest = fmax(s->highest, score);
    }
    plain->slope = 0;
    return hide_test_labels(t, r->examples.labels.rows, plain);
}

static ew_label_scale calibrated_scale(const ew_regression *r, const ew_matrix *scores) {
    const ew_examples *e = &r->examples;
    ew_label_scale scale = r->scale;
    ew_label_scale_calibrate(&scale, r->truth, scores->values,
                             e->val.count >= MIN_CALIBRATION_ROWS ? e->val : e->train);
    return scale;
}

/* With m midway between the predictions a and b, a row's gain (y - b)^2 - (y - a)^2 is 2 (a - b) (y - m). Only y - m is
 * winsorized, so an outlier counts for little, and a wild prediction still counts against its model. */
ew_status ew_predicts_better(ew_task *t, const ew_regression *r, const ew_matrix *scores, const ew_regression *rival,
                             const ew_matrix *rival_scores, bool *better) {
    ew_row_list val = rival->examples.val;
    ew_label_scale scale = calibrated_scale(r, scores), rival_scale = calibrated_scale(rival, rival_scores);
    double *gaps, *residuals;
    uint64_t *sizes;
    assert(val.count > OUTLIERS);
    EW_NEW(t, gaps, val.count);
    EW_NEW(t, residuals, val.count);
    EW_NEW(t, sizes, 2 * val.count);
    for (size_t i = 0; i < val.count; i++) {
        double a = ew_prediction_of(&scale, scores->values[val.items[i]]);
        double b = ew_prediction_of(&rival_scale, rival_scores->values[val.items[i]]);
        gaps[i] = (a - b) / r->spread.deviation;
        residuals[i] = (r->truth[val.items[i]] - (a + b) / 2) / r->spread.deviation;
        sizes[i] = ew_key_of_f64(fabs(residuals[i]));
    }
    ew_sort_u64(sizes, val.count, sizes + val.count);
    double limit = ew_f64_of_key(sizes[val.count - 1 - OUTLIERS]);
    ew_moments gain = {0};
    for (size_t i = 0; i < val.count; i++)
        ew_moments_add(&gain, gaps[i] * fmax(-limit, fmin(residuals[i], limit)));
    *better = gain.sum > MIN_LEAD * sqrt(gain.squares);
    return EW_OK;
}

ew_status ew_regression_finish(ew_task *t, const ew_regression *r, const ew_matrix *scores, ew_model m, ew_table *table,
                               ew_regression_report *report) {
    ew_label_scale scale = calibrated_scale(r, scores);
    ew_column label = *r->label;
    label.name = "label";
    EW_TRY(ew_label_scale_save(t, &scale, m));
    EW_TRY(ew_table_add(t, table, label));
    EW_TRY(ew_add_split_column(t, r->role, table));
    EW_TRY(ew_predict_numbers(t, &scale, scores, table));
    return evaluate(t, r, ew_table_find(table, "prediction")->values, report);
}
