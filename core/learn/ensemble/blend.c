#include "core/learn/ensemble/blend.h"

#include <assert.h>
#include <lbfgs.h>
#include <math.h>

#include "core/linalg/matmul.h"

enum { CORRECTIONS = 16, MAX_STEPS = 100 };

/* The objective is the sum of the rows' losses + WEIGHT_PENALTY · |weights|² + BIAS_PENALTY · |b|². */
static const double WEIGHT_PENALTY = 5, BIAS_PENALTY = 2;

/* A candidate is dropped if that raises the objective by less than the larger of an amount and a share. */
static const double TOLERATED_RISE = 0.5, TOLERATED_SHARE = 1e-3;

static const double MIN_FALL = 1e-5; /* of the objective in two steps, as a share of it */
static const double MIN_SQUARED_ERROR = 1e-6;

/* `values` are the weights, and then b. A candidate that is not active has weight 0. */
typedef struct {
    double *values;
    bool *active;
    double objective;
} solution;

/* L-BFGS sees each value divided by its scale, so that the objective curves about alike along all. */
typedef struct {
    ew_task *task;
    const ew_held_scores *held;
    size_t candidates, outputs;
    ew_loss loss;
    double loss_factor; /* from the mean loss to its part of the objective */
    double *scales, *point;
    const bool *active;
    float *weights, *slopes, *intercepts;
} solver;

static ew_status mean_loss(ew_task *t, const ew_held_scores *held, const ew_loss *loss, size_t candidate,
                           double *mean) {
    size_t bytes = held->scores.columns * sizeof(float);
    if (candidate < held->scores.rows)
        memcpy(loss->scores.values, ew_matrix_row(&held->scores, candidate), bytes);
    else
        memset(loss->scores.values, 0, bytes);
    return ew_loss_at(t, loss, held->base, mean);
}

ew_status ew_candidate_skills(ew_task *t, const ew_held_scores *held, double *skills) {
    ew_scope scope = ew_scope_open(t);
    ew_loss loss;
    double of_base, own;
    EW_TRY(ew_loss_open(t, held->examples, held->rows, &loss));
    EW_TRY(mean_loss(t, held, &loss, held->scores.rows, &of_base));
    for (size_t k = 0; k < held->scores.rows; k++) {
        EW_TRY(mean_loss(t, held, &loss, k, &own));
        skills[k] = of_base > 0 ? 1 - own / of_base : 0;
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

/* Leaves each candidate's slope, and the sums of the residuals in the loss. */
static ew_status blended_loss(solver *s, double *mean) {
    const ew_matrix *scores = &s->held->scores;
    float *blended = s->loss.scores.values;
    EW_TRY(ew_gemm(s->task, 1, &(ew_matrix){1, s->candidates, s->weights}, scores, 0,
                   &(ew_matrix){1, scores->columns, blended}));
    EW_TRY(ew_loss_at(s->task, &s->loss, s->intercepts, mean));
    return ew_gemm(s->task, 1, scores, &(ew_matrix){scores->columns, 1, blended}, 0,
                   &(ew_matrix){s->candidates, 1, s->slopes});
}

/* After a failure it reports a flat minimum, so that the search ends at once. */
static double evaluate(void *context, const double *point, double *gradient, int count, double step) {
    solver *s = context;
    double mean;
    for (size_t k = 0; k < s->candidates; k++)
        s->weights[k] = (float)(point[k] * s->scales[k]);
    for (size_t c = 0, i = s->candidates; c < s->outputs; c++, i++)
        s->intercepts[c] = s->held->base[c] + (float)(point[i] * s->scales[i]);
    memset(gradient, 0, (size_t)count * sizeof *gradient);
    if (blended_loss(s, &mean) != EW_OK)
        return 0;
    double objective = mean * s->loss_factor, row_factor = s->loss_factor / (double)s->held->rows.count;
    for (size_t i = 0; i < (size_t)count; i++) {
        bool is_weight = i < s->candidates;
        double value = point[i] * s->scales[i], penalty = is_weight ? WEIGHT_PENALTY : BIAS_PENALTY;
        double slope = is_weight ? s->slopes[i] : s->loss.sums[i - s->candidates];
        objective += penalty * value * value;
        if (!is_weight || s->active[i])
            gradient[i] = (slope * row_factor + 2 * penalty * value) * s->scales[i];
    }
    return objective;
}

/* Starts from the solution as it stands. A line search that fails has reached the limit of single precision. */
static ew_status minimize(solver *s, solution *x) {
    size_t count = s->candidates + s->outputs;
    lbfgs_parameter_t settings;
    lbfgs_parameter_init(&settings);
    settings.m = CORRECTIONS;
    settings.past = 2;
    settings.delta = MIN_FALL;
    settings.max_iterations = MAX_STEPS;
    settings.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
    s->active = x->active;
    for (size_t i = 0; i < count; i++)
        s->point[i] = i < s->candidates && !x->active[i] ? 0 : x->values[i] / s->scales[i];
    if (lbfgs((int)count, s->point, &x->objective, evaluate, NULL, s, &settings) == LBFGSERR_OUTOFMEMORY)
        return ew_out_of_memory(s->task);
    for (size_t i = 0; i < count; i++)
        x->values[i] = s->point[i] * s->scales[i];
    return ew_check(s->task);
}

/* Minimises without bounds, and drops the candidate of the most negative weight, until none is negative. */
static ew_status solve(solver *s, solution *x) {
    for (;;) {
        size_t lowest = 0;
        EW_TRY(minimize(s, x));
        for (size_t k = 1; k < s->candidates; k++)
            lowest = x->values[k] < x->values[lowest] ? k : lowest;
        if (!(x->values[lowest] < 0))
            return EW_OK;
        x->active[lowest] = false;
    }
}

static ew_status new_solution(const solver *s, solution *x) {
    EW_NEW(s->task, x->values, s->candidates + s->outputs);
    EW_NEW(s->task, x->active, s->candidates);
    return EW_OK;
}

/* A squared error is divided by the best candidate's, which makes it a log likelihood as the other losses are. */
static ew_status open_solver(ew_task *t, const ew_held_scores *held, solver *s, size_t *best) {
    double rows = (double)held->rows.count, least = INFINITY;
    *s = (solver){t, held, held->scores.rows, ew_output_count(held->examples)};
    EW_TRY(ew_loss_open(t, held->examples, held->rows, &s->loss));
    EW_NEW(t, s->scales, s->candidates + s->outputs);
    EW_NEW(t, s->point, s->candidates + s->outputs);
    EW_NEW(t, s->weights, s->candidates);
    EW_NEW(t, s->slopes, s->candidates);
    EW_NEW(t, s->intercepts, s->outputs);
    for (size_t k = 0; k < s->candidates; k++) {
        double mean;
        EW_TRY(mean_loss(t, held, &s->loss, k, &mean));
        *best = mean < least ? k : *best;
        least = fmin(least, mean);
    }
    s->loss_factor = held->examples->numbers ? rows / fmax(2 * least, MIN_SQUARED_ERROR) : rows;

    /* For classes, the curvature p (1 - p) of a score is about its share of the loss. */
    double curvature = held->examples->numbers ? s->loss_factor / rows : least / (double)(2 * s->outputs);
    for (size_t k = 0; k < s->candidates; k++) {
        double squares = 0;
        for (const float *z = ew_matrix_row(&held->scores, k); z < ew_matrix_row(&held->scores, k + 1); z++)
            squares += *z * *z;
        s->scales[k] = 1 / sqrt(curvature * squares + 2 * WEIGHT_PENALTY);
    }
    for (size_t c = 0; c < s->outputs; c++)
        s->scales[s->candidates + c] = 1 / sqrt(curvature * rows + 2 * BIAS_PENALTY);
    return EW_OK;
}

static size_t count_active(const solver *s, const solution *x) {
    size_t count = 0;
    for (size_t k = 0; k < s->candidates; k++)
        count += x->active[k];
    return count;
}

static ew_status drop_candidates(solver *s, solution *x) {
    double tolerated = x->objective + fmax(TOLERATED_RISE, x->objective * TOLERATED_SHARE);
    solution without;
    EW_TRY(new_solution(s, &without));
    for (size_t k = s->candidates; k-- > 0 && count_active(s, x) > 1;) {
        if (!x->active[k])
            continue;
        memcpy(without.values, x->values, (s->candidates + s->outputs) * sizeof *x->values);
        memcpy(without.active, x->active, s->candidates * sizeof *x->active);
        without.active[k] = false;
        EW_TRY(solve(s, &without));
        if (without.objective <= tolerated) {
            solution spare = *x;
            *x = without;
            without = spare;
        }
    }
    return EW_OK;
}

ew_status ew_blend_fit(ew_task *t, const ew_held_scores *held, ew_blend *blend) {
    size_t candidates = held->scores.rows, outputs = ew_output_count(held->examples), best = 0;
    assert(candidates > 0 && held->scores.columns == held->rows.count * outputs);
    EW_NEW(t, blend->weights, candidates);
    EW_NEW(t, blend->kept, candidates);
    EW_NEW(t, blend->bias, outputs);
    ew_scope scope = ew_scope_open(t);
    solver s;
    solution x;
    EW_TRY(open_solver(t, held, &s, &best));
    EW_TRY(new_solution(&s, &x));
    for (size_t k = 0; k < candidates; k++) {
        x.values[k] = 1 / (double)candidates;
        x.active[k] = true;
    }
    EW_TRY(solve(&s, &x));
    if (!held->keeps_all)
        EW_TRY(drop_candidates(&s, &x));
    double sum = 0;
    for (size_t k = 0; k < candidates; k++) {
        sum += blend->weights[k] = x.values[k];
        blend->kept[k] = x.active[k];
    }
    blend->kept[best] |= count_active(&s, &x) == 0;
    for (size_t c = 0; c < outputs; c++)
        blend->bias[c] = (float)((1 - sum) * held->base[c] + x.values[candidates + c]);
    ew_scope_close(t, scope);
    return EW_OK;
}
