#include "core/learn/tasks/label_scale.h"

#include <assert.h>
#include <math.h>

/* Labels have a heavy tail if their kurtosis is above this. It is 3 for the normal law, and 9 for the exponential. */
static const double HEAVY_TAIL = 12;

/* How many times longer the upper tail must be than the lower for the labels to count as amounts above their least. */
static const double ONE_SIDED = 10;

static const double MARGIN = 3;    /* deviations beyond the training's range, at which other labels are cut off */
static const double MAX_ERROR = 3; /* likewise for errors, in units of their own root mean square */

static double transformed(const ew_label_scale *s, double label) {
    return s->unit > 0 ? asinh((label - s->origin) / s->unit) : label;
}

static bool has_heavy_tail(const double *labels, size_t count, ew_spread spread) {
    ew_moments m = {0};
    for (size_t i = 0; i < count; i++)
        ew_moments_add(&m, (labels[i] - spread.mean) / spread.deviation);
    return m.fourths * (double)count > HEAVY_TAIL * m.squares * m.squares;
}

/* Amounts are measured from their least, in a unit so small that most are on the logarithm's curve. Other labels are
 * measured from their median, in a unit so large that most are on its straight part. Labels that equal the origin, as
 * most may, say nothing of the unit. */
static void choose_origin(const double *sorted, size_t count, ew_label_scale *s) {
    double least = sorted[0], median = sorted[count / 2], most = sorted[count - 1];
    bool amounts = most - median > ONE_SIDED * (median - least);
    size_t below = 0, above = 0;
    s->origin = amounts ? least : median;
    for (size_t i = 0; i < count; i++) {
        below += sorted[i] < s->origin;
        above += sorted[i] > s->origin;
    }
    double up = above ? sorted[count - above + (amounts ? above / 10 : above * 3 / 4)] - s->origin : 0;
    double down = below ? s->origin - sorted[below / 4] : 0;
    s->unit = fmax(fmax(up, down), (most - least) * 1e-100);
}

ew_status ew_label_scale_fit(ew_task *t, const double *sorted, size_t count, ew_label_scale *s) {
    assert(count > 0 && sorted[0] < sorted[count - 1]);
    ew_row_list all = {.count = count};
    double *x;
    EW_NEW(t, all.items, count);
    EW_NEW(t, x, count);
    for (uint32_t i = 0; i < count; i++)
        all.items[i] = i;
    *s = (ew_label_scale){.up = 1, .down = 1};
    if (has_heavy_tail(sorted, count, ew_spread_of(sorted, all)))
        choose_origin(sorted, count, s);
    for (size_t i = 0; i < count; i++)
        x[i] = transformed(s, sorted[i]);
    ew_spread spread = ew_spread_of(x, all);
    s->mean = spread.mean;
    s->deviation = spread.deviation;
    s->lowest = (x[0] - s->mean) / s->deviation;
    s->highest = (x[count - 1] - s->mean) / s->deviation;
    ew_free(t, x);
    ew_free(t, all.items);
    return EW_OK;
}

static double standardized(const ew_label_scale *s, double label) {
    return (transformed(s, label) - s->mean) / s->deviation;
}

float ew_raw_score_of(const ew_label_scale *s, double label) {
    return (float)fmax(s->lowest - MARGIN, fmin(standardized(s, label), s->highest + MARGIN));
}

bool ew_is_cut_off(const ew_label_scale *s, double label) {
    double score = standardized(s, label);
    return score < s->lowest - MARGIN || score > s->highest + MARGIN;
}

static double within_range(const ew_label_scale *s, double raw_score) {
    return raw_score < s->lowest ? s->lowest : raw_score > s->highest ? s->highest : raw_score;
}

static double error_of(const ew_label_scale *s, double label, float raw_score) {
    return s->deviation * (ew_raw_score_of(s, label) - within_range(s, raw_score));
}

void ew_label_scale_calibrate(ew_label_scale *s, const double *truth, const float *scores, ew_row_list rows) {
    if (s->unit == 0 || rows.count == 0)
        return;
    double n = (double)rows.count, squares = 0;
    for (size_t i = 0; i < rows.count; i++)
        squares += pow(error_of(s, truth[rows.items[i]], scores[rows.items[i]]), 2);
    double limit = MAX_ERROR * sqrt(squares / n);
    s->up = s->down = 0;
    for (size_t i = 0; i < rows.count; i++) {
        double error = fmax(-limit, fmin(error_of(s, truth[rows.items[i]], scores[rows.items[i]]), limit));
        s->up += exp(error) / n;
        s->down += exp(-error) / n;
    }
}

double ew_prediction_of(const ew_label_scale *s, double raw_score) {
    if (s->unit == 0)
        return s->mean + s->deviation * raw_score;
    double x = s->mean + s->deviation * within_range(s, raw_score);
    return s->origin + s->unit * (exp(x) * s->up - exp(-x) * s->down) / 2;
}

double ew_label_slope(const ew_label_scale *s, double label) {
    return s->deviation * (s->unit > 0 ? hypot(s->unit, label - s->origin) : 1);
}

static const struct {
    const char *name;
    size_t offset;
} fields[] = {
    {"label/mean", offsetof(ew_label_scale, mean)},     {"label/deviation", offsetof(ew_label_scale, deviation)},
    {"label/lowest", offsetof(ew_label_scale, lowest)}, {"label/highest", offsetof(ew_label_scale, highest)},
    {"label/origin", offsetof(ew_label_scale, origin)}, {"label/unit", offsetof(ew_label_scale, unit)},
    {"label/up", offsetof(ew_label_scale, up)},         {"label/down", offsetof(ew_label_scale, down)}};

ew_status ew_label_scale_save(ew_task *t, const ew_label_scale *s, ew_model m) {
    for (size_t i = 0; i < EW_COUNT(fields); i++)
        EW_TRY(ew_model_put_number(t, m, fields[i].name, *(const double *)((const char *)s + fields[i].offset)));
    return EW_OK;
}

ew_status ew_label_scale_load(ew_task *t, ew_model m, ew_label_scale *s) {
    for (size_t i = 0; i < EW_COUNT(fields); i++)
        EW_TRY(ew_model_get_number(t, m, fields[i].name, (double *)((char *)s + fields[i].offset)));
    return EW_OK;
}
