#include "core/learn/tasks/member_regression.h"

#include "core/learn/ensemble/blend.h"
#include "core/learn/estimators/svr.h"

enum { MAX_ITERATIONS_TRIED = 3 };

/* The time of a machine grows with the square of the members or faster, and on many it no longer beats the others. */
enum { MAX_SVM_MEMBERS = 5000 };

/* Networks that differ only in their seed err differently, so `auto` averages several while they are cheap. */
enum { MAX_NETWORKS = 4, SECONDS_FOR_NETWORKS = 30, SECONDS_AT_HIGH_EFFORT = 600 };

static const char *const weight_names[EW_MEMBER_METHODS] = {"bias", "svm", "trees", "networks"};

typedef struct {
    ew_member_training training;
    const ew_examples *examples;
    ew_holdout plan;
    ew_features named;
    ew_member_model model;
    bool tried[EW_MEMBER_METHODS];
    ew_network_trials trials;
    ew_matrix fits[EW_MEMBER_METHODS]; /* [fits of the plan, members]: each fit's raw scores */
} regression;

static ew_status fit_svm(ew_task *t, regression *r, ew_matrix *scores) {
    const ew_examples *e = r->examples;
    ew_row_list held[EW_LABEL_FOLDS];
    uint32_t *fold;
    ew_svr svr;
    EW_NEW(t, fold, e->labels.rows);
    for (size_t row = 0; row < e->labels.rows; row++)
        fold[row] = EW_NONE;
    for (size_t i = 0; i < e->train.count; i++)
        fold[e->train.items[i]] = EW_LABEL_FOLDS;
    for (unsigned fit = 0; fit < r->plan.count; fit++) {
        held[fit] = r->plan.fits[fit].stop;
        for (size_t i = 0; i < r->plan.fits[fit].fold.count; i++)
            fold[r->plan.fits[fit].fold.items[i]] = fit;
    }
    unsigned kernels = r->training.choose_iterations ? MAX_ITERATIONS_TRIED : 1;
    EW_TRY(ew_profile_only_kernel(t, &r->training));
    EW_TRY(ew_svr_fit(t, &(ew_svr_search){e, fold, held, r->plan.count, kernels, ew_fill_member_kernel, &r->training},
                      &svr));
    *scores = svr.scores;
    r->model.svm = svr.mean;
    return ew_keep_supports(t, &r->training, svr.kernel, &r->model);
}

/* The ensemble's own calibration is undone, for the blend calibrates all the methods together. */
static ew_status fit_trees(ew_task *t, regression *r, ew_matrix *scores) {
    ew_ensemble *trees = &r->model.trees.ensemble;
    ew_fitted_ensemble fitted;
    ew_features x;
    EW_TRY(ew_member_trees_open(t, &r->training, &r->named, &r->model.trees, &x));
    EW_TRY(ew_matrix_ensemble_fit(t, &x, r->examples, &ew_matrix_candidates[1], 1, r->training.seed, &fitted, NULL));
    *trees = fitted.blend;
    trees->members->weight = 1;
    trees->bias.values[0] = 0;
    EW_TRY(ew_matrix_new(t, r->plan.count, x.rows, scores));
    for (unsigned fit = 0; fit < r->plan.count; fit++) {
        ew_matrix own;
        EW_TRY(ew_predictor_apply(t, &trees->members->fits[fit], &x, &own));
        memcpy(ew_matrix_row(scores, fit), own.values, x.rows * sizeof(float));
    }
    return EW_OK;
}

static unsigned networks_per_fit(const regression *r) {
    const ew_member_training *training = &r->training;
    if (training->method != EW_MEMBER_AUTO || r->plan.count > 1)
        return 1;
    double cost = ew_member_network_cost(&training->network, training->dataset, r->examples->train.count);
    double seconds = training->high_effort ? SECONDS_AT_HIGH_EFFORT : SECONDS_FOR_NETWORKS;
    return (unsigned)fmax(1, fmin(MAX_NETWORKS, seconds / cost));
}

static ew_status fit_networks(ew_task *t, regression *r, ew_matrix *scores) {
    ew_member_training *training = &r->training;
    unsigned repeats = networks_per_fit(r), count = repeats * r->plan.count;
    ew_examples examples[MAX_NETWORKS * EW_LABEL_FOLDS];
    ew_matrix own[MAX_NETWORKS * EW_LABEL_FOLDS];
    ew_member_graphs graphs;
    ew_holdout searched = r->plan;
    if (training->method == EW_MEMBER_NETWORK && training->high_effort)
        EW_TRY(ew_matrix_holdout(t, r->examples, training->seed, &searched));
    for (unsigned i = 0; i < count; i++) {
        examples[i] = *r->examples;
        examples[i].train = r->plan.fits[i / repeats].train;
        examples[i].val = r->plan.fits[i / repeats].stop;
    }
    EW_TRY(ew_member_networks_open(t, &training->network, &training->kernel, training->dataset, training->graph,
                                   &r->named, 1, &r->model.networks, &graphs));
    EW_TRY(ew_search_member_networks(t, &graphs, r->examples, &searched, training->dataset, &training->network,
                                     &r->model.networks, &r->trials));
    EW_TRY(ew_member_networks_fit(t, &training->network, &graphs, examples, count, &r->model.networks, own));
    EW_TRY(ew_matrix_new(t, r->plan.count, own->rows, scores));
    for (unsigned i = 0; i < count; i++)
        for (size_t row = 0; row < own->rows; row++)
            ew_matrix_row(scores, i / repeats)[row] += own[i].values[row] / (float)repeats;
    return EW_OK;
}

static float mean_of_fits(const ew_matrix *fits, size_t row) {
    float sum = 0;
    for (size_t fit = 0; fit < fits->rows; fit++)
        sum += ew_matrix_row(fits, fit)[row];
    return sum / (float)fits->rows;
}

/* Sets weights[method], with the bias in the place of EW_MEMBER_AUTO. With no row held out, all weigh the same. */
static ew_status blend(ew_task *t, const regression *r, double *weights, ew_member_candidates *candidates) {
    ew_member_method methods[EW_MEMBER_METHODS];
    double skills[EW_MEMBER_METHODS], total = 0;
    size_t count = 0;
    float base;
    ew_blend fitted;
    for (ew_member_method m = EW_MEMBER_SVM; m < EW_MEMBER_METHODS; m++)
        if (r->tried[m])
            methods[count++] = m;
    if (r->plan.held.count == 0) {
        for (size_t k = 0; k < count; k++)
            weights[methods[k]] = candidates->shares[methods[k]] = 1 / (double)count;
        return EW_OK;
    }
    ew_held_scores held = {r->examples, r->plan.held, &base};
    EW_TRY(ew_base_scores(t, r->examples, r->examples->train, &base));
    EW_TRY(ew_matrix_new(t, count, held.rows.count, &held.scores));
    for (size_t k = 0; k < count; k++)
        for (unsigned fit = 0; fit < r->plan.count; fit++) {
            ew_matrix own = {r->examples->labels.rows, 1, ew_matrix_row(&r->fits[methods[k]], fit)};
            ew_add_held_scores(&r->plan, fit, &own, &base, ew_matrix_row(&held.scores, k));
        }
    EW_TRY(ew_candidate_skills(t, &held, skills));
    EW_TRY(ew_blend_fit(t, &held, &fitted));
    for (size_t k = 0; k < count; k++)
        total += fitted.weights[k];
    for (size_t k = 0; k < count; k++) {
        weights[methods[k]] = fitted.weights[k];
        candidates->scores[methods[k]] = skills[k];
        candidates->shares[methods[k]] = total > 0 ? fitted.weights[k] / total : fitted.kept[k];
    }
    weights[EW_MEMBER_AUTO] = fitted.bias[0];
    return EW_OK;
}

/* A network that was asked for needs no folds, for it is compared with nothing. */
static ew_status plan_fits(ew_task *t, regression *r) {
    const ew_member_training *training = &r->training;
    const ew_examples *e = r->examples;
    EW_TRY(ew_choose_member_methods(t, training, e->train.count, r->tried));
    if (training->method == EW_MEMBER_AUTO && !training->high_effort)
        r->tried[EW_MEMBER_SVM] &= training->dataset->members.rows <= MAX_SVM_MEMBERS;
    if (training->method != EW_MEMBER_NETWORK)
        return ew_matrix_holdout(t, e, training->seed, &r->plan);
    r->plan = (ew_holdout){{{e->train, e->val}}, 1, e->val, e->val};
    return EW_OK;
}

ew_status ew_regress_members(ew_task *t, ew_member_training training, const ew_examples *e, ew_model m,
                             ew_matrix *scores, ew_member_candidates *candidates) {
    static ew_status (*const fit[])(ew_task *, regression *, ew_matrix *) = {
        [EW_MEMBER_SVM] = fit_svm, [EW_MEMBER_TREES] = fit_trees, [EW_MEMBER_NETWORK] = fit_networks};
    regression r = {training, e};
    double weights[EW_MEMBER_METHODS] = {0};
    *candidates = EW_NO_MEMBER_CANDIDATES;
    EW_TRY(plan_fits(t, &r));
    EW_TRY(ew_member_model_open(t, &training, &r.model, &r.named));
    ew_phases phases =
        ew_phases_begin(t, r.tried[EW_MEMBER_SVM] + r.tried[EW_MEMBER_TREES] + r.tried[EW_MEMBER_NETWORK]);
    for (ew_member_method i = EW_MEMBER_SVM; i < EW_MEMBER_METHODS; i++)
        if (r.tried[i]) {
            ew_phase(&phases, "training", 1);
            EW_TRY(fit[i](t, &r, &r.fits[i]));
        }
    ew_phases_end(&phases);
    candidates->trials = r.trials;
    EW_TRY(blend(t, &r, weights, candidates));
    EW_TRY(ew_matrix_new(t, e->labels.rows, 1, scores));
    for (size_t row = 0; row < scores->rows; row++) {
        double sum = weights[EW_MEMBER_AUTO];
        for (ew_member_method i = EW_MEMBER_SVM; i < EW_MEMBER_METHODS; i++)
            sum += r.tried[i] ? weights[i] * mean_of_fits(&r.fits[i], row) : 0;
        scores->values[row] = (float)sum;
    }
    for (ew_member_method i = EW_MEMBER_AUTO; i < EW_MEMBER_METHODS; i++)
        EW_TRY(ew_model_put_number(t, ew_submodel(m, "blend"), weight_names[i], weights[i]));
    ew_drop_unshared_parts(candidates, &r.model);
    return ew_member_model_save(t, &r.model, m);
}

ew_status ew_member_regression_apply(ew_task *t, ew_model m, const ew_dataset *d, const ew_graph *g,
                                     ew_matrix *scores) {
    double weights[EW_MEMBER_METHODS];
    ew_member_model model;
    ew_member_answers a;
    for (ew_member_method i = EW_MEMBER_AUTO; i < EW_MEMBER_METHODS; i++)
        EW_TRY(ew_model_get_number(t, ew_submodel(m, "blend"), weight_names[i], &weights[i]));
    EW_TRY(ew_member_model_load(t, m, 2, &model));
    EW_TRY(ew_member_model_apply(t, &model, d, g, &a));
    EW_TRY(ew_matrix_new(t, EW_MAX(d->members.rows, 1), 1, scores));
    for (size_t row = 0; row < scores->rows; row++)
        scores->values[row] = (float)(weights[EW_MEMBER_AUTO] + weights[EW_MEMBER_SVM] * a.svm[row].margin +
                                      (a.trees.values ? weights[EW_MEMBER_TREES] * a.trees.values[row] : 0) +
                                      (a.networks.values ? weights[EW_MEMBER_NETWORK] * a.networks.values[row] : 0));
    return EW_OK;
}
