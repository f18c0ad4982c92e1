#include "core/learn/tasks/member_classification.h"

#include <assert.h>

#include "core/base/random.h"
#include "core/learn/estimators/svm_search.h"

enum { MAX_ITERATIONS_TRIED = 7 };

/* Each fold of each repeat is a trial, and the last trial fits the model that is kept. */
typedef struct {
    const ew_classification *task;
    ew_member_training *training;
    size_t folds, repeats; /* no folds with a split column */
    ew_svm_search search;
    bool tried[EW_MEMBER_METHODS];
    ew_features named;
    double *rivals; /* for each trial, the best held-out accuracy of its SVM and its trees */
} cross_validation;

ew_status ew_rarest_class(ew_task *t, const ew_classification *c, uint32_t *class, size_t *size) {
    const ew_labels *y = &c->truth;
    size_t *sizes;
    EW_NEW(t, sizes, y->classes);
    for (size_t i = 0; i < y->offsets[y->rows]; i++)
        sizes[y->items[i]]++;
    *class = 0;
    for (uint32_t i = 0; i < y->classes; i++)
        *class = sizes[i] < sizes[*class] ? i : *class;
    *size = sizes[*class];
    ew_free(t, sizes);
    return EW_OK;
}

static ew_status check_labels(ew_task *t, const ew_classification *c, size_t folds) {
    uint32_t rarest;
    size_t size;
    if (c->truth.multilabel)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "A member has several labels in '%s', written a|b. Give each one.", c->label->name);
    EW_TRY(ew_rarest_class(t, c, &rarest, &size));
    if (size >= folds)
        return EW_OK;
    return ew_fail_param(t, EW_INVALID_INPUT, "folds",
                         "The class '%.*s' has %zu member%s, too few for %zu folds. %s more members, or give them a "
                         "'split' column.",
                         EW_SHOW(ew_string(&c->names, rarest)), size, size == 1 ? "" : "s", folds,
                         size == 1 ? "Label" : "Lower 'folds', label");
}

static ew_svm_trial *last_trial(const cross_validation *cv) {
    return cv->search.trials + cv->search.trial_count - 1;
}

static ew_status plan_trials(ew_task *t, cross_validation *cv) {
    const ew_labels *y = &cv->task->truth;
    ew_svm_search *search = &cv->search;
    uint32_t *fold;
    *search = (ew_svm_search){
        &cv->task->examples.labels, cv->training->seed, cv->training->choose_iterations ? MAX_ITERATIONS_TRIED : 1,
        ew_fill_member_kernel,      cv->training,       .trial_count = cv->folds * cv->repeats + 1};
    EW_NEW(t, search->trials, search->trial_count);
    EW_NEW(t, cv->rivals, search->trial_count);
    EW_NEW(t, fold, y->rows);
    for (size_t i = 0; i + 1 < search->trial_count; i++) {
        if (i % cv->folds == 0)
            EW_TRY(ew_stratified_folds(t, y, (uint32_t)cv->folds, ew_subseed(~search->seed, i), fold));
        EW_NEW(t, search->trials[i].role, y->rows);
        for (size_t row = 0; row < y->rows; row++)
            search->trials[i].role[row] = fold[row] == i % cv->folds ? EW_TEST : EW_TRAIN;
    }
    last_trial(cv)->role = cv->task->role;
    return EW_OK;
}

static ew_status fit_svm(ew_task *t, cross_validation *cv, ew_member_model *model, ew_member_report *report) {
    ew_phases phases = ew_phases_begin(t, 1 + (double)cv->search.trial_count);
    ew_phase(&phases, "features", 1);
    EW_TRY(ew_profile_only_kernel(t, cv->training));
    ew_phase(&phases, "training", (double)cv->search.trial_count);
    EW_TRY(ew_svm_run_trials(t, &cv->search, &model->svm));
    EW_TRY(ew_keep_supports(t, cv->training, last_trial(cv)->kernel, model));
    ew_phases_end(&phases);
    for (size_t i = 0; i < cv->search.trial_count; i++)
        cv->rivals[i] = cv->search.trials[i].accuracy;
    report->candidates.scores[EW_MEMBER_SVM] = last_trial(cv)->accuracy;
    report->candidates.shares[EW_MEMBER_SVM] = 1;
    report->penalty = last_trial(cv)->penalty;
    return EW_OK;
}

/* The last trial's decisions, with each labelled member's replaced by that of its fold in the first repeat. */
static const ew_svm_decision *out_of_fold(const cross_validation *cv) {
    const ew_svm_trial *trials = cv->search.trials;
    ew_svm_decision *decisions = last_trial(cv)->decisions;
    for (size_t i = 0; i < cv->folds; i++)
        for (size_t row = 0; row < cv->task->truth.rows; row++)
            if (trials[i].role[row] == EW_TEST)
                decisions[row] = trials[i].decisions[row];
    return decisions;
}

/* How much of a trial's decisions the trees make. Two methods whose held-out accuracies lie within two standard errors
 * count alike, which mostly beats either. An SVM of more than two classes has no margin to blend, and gives way only
 * to trees that are better by one standard error. */
static double share_of_trees(const cross_validation *cv, const ew_svm_trial *svm, ew_held_accuracy trees) {
    if (!cv->tried[EW_MEMBER_SVM])
        return 1;
    double lead = trees.accuracy - svm->accuracy,
           error = sqrt(svm->accuracy * (1 - svm->accuracy) / (double)trees.rows);
    if (cv->search.labels->classes > 2)
        return lead > error;
    return lead > 2 * error ? 1 : lead >= -2 * error ? 0.5 : 0;
}

/* A network costs far more than the others, so it must lead them: by one standard error to count as much as they do,
 * and by two to replace them. Of more than two classes it replaces them at one. */
static double share_of_network(const cross_validation *cv, size_t trial, ew_held_accuracy network) {
    if (cv->training->method == EW_MEMBER_NETWORK)
        return 1;
    double rival = cv->rivals[trial], lead = network.accuracy - rival,
           error = sqrt(rival * (1 - rival) / (double)network.rows);
    return !(lead > error) ? 0 : lead > 2 * error || cv->search.labels->classes > 2 ? 1 : 0.5;
}

/* The methods that came before keep the rest, in their proportions. */
static void give_share(ew_member_candidates *candidates, ew_member_method method, double score, double share) {
    for (ew_member_method m = EW_MEMBER_SVM; m < method; m++)
        candidates->shares[m] *= 1 - share;
    candidates->scores[method] = score;
    candidates->shares[method] = share;
}

static uint64_t seed_of(const cross_validation *cv, size_t trial) {
    return ew_subseed(cv->training->seed, trial);
}

/* Also makes sure that the trial has decisions. */
static ew_status examples_of(ew_task *t, const cross_validation *cv, ew_svm_trial *trial, ew_examples *e) {
    *e = (ew_examples){cv->task->examples.labels};
    if (!trial->decisions)
        EW_NEW(t, trial->decisions, e->labels.rows);
    EW_TRY(ew_rows_in_role(t, &e->labels, trial->role, EW_TRAIN, &e->train));
    return ew_rows_in_role(t, &e->labels, trial->role, EW_VAL, &e->val);
}

/* Fits trees to a trial's training rows, and gives them their share of its decisions. The last trial's are kept. */
static ew_status try_trees(ew_task *t, const cross_validation *cv, const ew_features *x, size_t i, ew_ensemble *trees,
                           ew_member_report *report) {
    ew_svm_trial *trial = cv->search.trials + i;
    ew_examples e;
    ew_fitted_ensemble fitted;
    ew_held_accuracy held;
    ew_matrix scores = {0};
    EW_TRY(examples_of(t, cv, trial, &e));
    ew_scope scope = ew_scope_open(t);
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, NULL, 1);
    EW_TRY(ew_matrix_ensemble_fit(t, x, &e, &ew_matrix_candidates[1], 1, seed_of(cv, i), &fitted, &held));
    double share = share_of_trees(cv, trial, held);
    cv->rivals[i] = fmax(cv->rivals[i], held.accuracy);
    ew_phase(&phases, NULL, 1);
    if (share > 0)
        EW_TRY(ew_matrix_ensemble_apply(t, &fitted.blend, x, &scores));
    ew_decide_by_scores(&scores, share < 1, trial->decisions);
    ew_phases_end(&phases);
    if (trial == last_trial(cv)) {
        *trees = fitted.blend;
        give_share(&report->candidates, EW_MEMBER_TREES, held.accuracy, share);
    } else {
        ew_scope_close(t, scope);
    }
    return EW_OK;
}

static ew_status fit_trees(ew_task *t, cross_validation *cv, ew_member_model *model, ew_member_report *report) {
    ew_features x;
    ew_phases phases = ew_phases_begin(t, 1 + (double)cv->search.trial_count);
    ew_phase(&phases, "features", 1);
    EW_TRY(ew_member_trees_open(t, cv->training, &cv->named, &model->trees, &x));
    for (size_t i = 0; i < cv->search.trial_count; i++) {
        ew_phase(&phases, "training", 1);
        EW_TRY(try_trees(t, cv, &x, i, &model->trees.ensemble, report));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_held_accuracy accuracy_on(const ew_examples *e, const ew_matrix *scores) {
    size_t right = 0;
    for (size_t i = 0; i < e->val.count; i++)
        right += ew_likeliest_class(scores, e->val.items[i]) == ew_label_of(&e->labels, e->val.items[i]);
    return (ew_held_accuracy){e->val.count ? (double)right / (double)e->val.count : NAN, e->val.count};
}

/* Trains a network for each of `count` trials from `first` on, and gives it its share of their decisions. A network
 * that has rivals holds rows out, to be compared with them. A search of settings takes one trial at a time. */
static ew_status try_networks(ew_task *t, const cross_validation *cv, const ew_member_graphs *graphs, size_t first,
                              size_t count, ew_member_networks *networks, ew_member_report *report) {
    ew_member_network_settings settings = cv->training->network;
    ew_examples *examples;
    ew_matrix *scores;
    ew_network_trials searched = {0};
    assert(count == 1 || settings.search_seconds == 0);
    settings.search_seconds /= (double)cv->search.trial_count;
    EW_NEW(t, examples, count);
    EW_NEW(t, scores, count);
    for (size_t i = 0; i < count; i++) {
        ew_holdout plan;
        EW_TRY(examples_of(t, cv, cv->search.trials + first + i, examples + i));
        bool alone = cv->training->method == EW_MEMBER_NETWORK;
        if (alone && settings.search_seconds == 0)
            continue;
        EW_TRY(ew_matrix_holdout(t, examples + i, seed_of(cv, first + i), &plan));
        EW_TRY(ew_search_member_networks(t, graphs, examples + i, &plan, cv->training->dataset, &settings, networks,
                                         &searched));
        if (alone)
            continue;
        examples[i].train = plan.fits->train;
        examples[i].val = plan.fits->stop;
    }
    EW_TRY(ew_member_networks_fit(t, &settings, graphs, examples, (unsigned)count, networks, scores));
    for (size_t i = 0; i < count; i++) {
        ew_held_accuracy held = accuracy_on(examples + i, scores + i);
        double share = share_of_network(cv, first + i, held);
        if (share > 0)
            ew_decide_by_scores(scores + i, share < 1, cv->search.trials[first + i].decisions);
        if (first + i + 1 == cv->search.trial_count) {
            give_share(&report->candidates, EW_MEMBER_NETWORK, held.accuracy, share);
            report->candidates.trials = searched;
        }
    }
    return EW_OK;
}

/* The folds are there to measure the model that is kept. So they train networks only if that model has one. */
static ew_status fit_networks(ew_task *t, cross_validation *cv, ew_member_model *model, ew_member_report *report) {
    const ew_member_training *training = cv->training;
    size_t folds = cv->search.trial_count - 1;
    ew_member_graphs graphs;
    ew_phases phases = ew_phases_begin(t, (double)cv->search.trial_count);
    ew_phase(&phases, "training", 1);
    EW_TRY(ew_member_networks_open(t, &training->network, &training->kernel, training->dataset, training->graph,
                                   &cv->named, ew_output_count(&cv->task->examples), &model->networks, &graphs));
    ew_member_networks of_folds = model->networks;
    EW_TRY(try_networks(t, cv, &graphs, folds, 1, &model->networks, report));
    ew_phase(&phases, "training", (double)folds);
    size_t at_once = training->network.search_seconds > 0 ? 1 : folds;
    for (size_t i = 0; report->candidates.shares[EW_MEMBER_NETWORK] > 0 && i < folds; i += at_once)
        EW_TRY(try_networks(t, cv, &graphs, i, at_once, &of_folds, report));
    ew_phases_end(&phases);
    return EW_OK;
}

/* Runs the trials, and fills in all of the model but its slope. */
static ew_status fit(ew_task *t, cross_validation *cv, ew_member_model *model, ew_member_report *report) {
    static ew_status (*const fit_method[])(ew_task *, cross_validation *, ew_member_model *, ew_member_report *) = {
        [EW_MEMBER_SVM] = fit_svm, [EW_MEMBER_TREES] = fit_trees, [EW_MEMBER_NETWORK] = fit_networks};
    const bool *tried = cv->tried;
    *report = (ew_member_report){.candidates = EW_NO_MEMBER_CANDIDATES, .penalty = NAN};
    EW_TRY(ew_member_model_open(t, cv->training, model, &cv->named));
    ew_phases phases = ew_phases_begin(t, tried[EW_MEMBER_SVM] + tried[EW_MEMBER_TREES] + tried[EW_MEMBER_NETWORK]);
    for (ew_member_method m = EW_MEMBER_SVM; m < EW_MEMBER_METHODS; m++)
        if (tried[m]) {
            ew_phase(&phases, NULL, 1);
            EW_TRY(fit_method[m](t, cv, model, report));
        }
    ew_phases_end(&phases);
    ew_drop_unshared_parts(&report->candidates, model);
    report->iterations = (model->svm.classes ? model->kernel : model->trees.kernel).iterations;
    return EW_OK;
}

/* The standard deviation among the folds is summed by Welford's method. */
static void measure_accuracy(const cross_validation *cv, ew_member_report *report) {
    const ew_labels *y = &cv->task->truth;
    size_t tests = EW_MAX(cv->search.trial_count - 1, 1);
    double all_right = 0, all_tested = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < tests; i++) {
        const ew_svm_trial *trial = cv->search.trials + i;
        double right = 0, tested = 0;
        for (size_t row = 0; row < y->rows; row++)
            if (trial->role[row] == EW_TEST && ew_label_count(y, row)) {
                right += trial->decisions[row].class == ew_label_of(y, row);
                tested++;
            }
        all_right += right;
        all_tested += tested;
        double before = mean;
        mean += (right / tested - mean) / (double)(i + 1);
        squares += (right / tested - before) * (right / tested - mean);
    }
    report->accuracy = all_right / all_tested;
    report->accuracy_std = cv->folds ? sqrt(squares / (double)tests) : NAN;
}

ew_status ew_classify_members(ew_task *t, const ew_classification *c, ew_member_training training,
                              ew_member_folds folds, ew_model m, ew_table *table, ew_member_report *report) {
    assert(table->rows == training.dataset->members.rows &&
           (c->split_given || (folds.folds >= 2 && folds.repeats >= 1)));
    cross_validation cv = {c, &training, c->split_given ? 0 : folds.folds, folds.repeats};
    ew_member_model model;
    ew_predictions predictions;
    ew_row_list evaluated; /* with folds, every labelled member has the role EW_TRAIN */
    EW_TRY(check_labels(t, c, cv.folds));
    EW_TRY(ew_choose_member_methods(t, &training, c->examples.train.count, cv.tried));
    EW_TRY(ew_rows_in_role(t, &c->truth, c->role, cv.folds ? EW_TRAIN : EW_TEST, &evaluated));
    EW_TRY(plan_trials(t, &cv));
    EW_TRY(fit(t, &cv, &model, report));
    const ew_svm_decision *decisions = out_of_fold(&cv);
    /* With a split column no label is free to fit the slope on. */
    model.slope = cv.folds ? ew_calibrate_margins(&c->truth, decisions, evaluated) : EW_USUAL_SLOPE;
    EW_TRY(ew_member_model_save(t, &model, m));

    EW_TRY(ew_classification_begin_result(t, c, m, table));
    if (c->split_given)
        EW_TRY(ew_add_split_column(t, c->role, table));
    EW_TRY(ew_add_member_predictions(t, &model, &c->classes, decisions, table, &predictions));

    measure_accuracy(&cv, report);
    report->tested = evaluated.count;
    report->accuracy_interval = ew_wilson_interval(report->accuracy, (double)evaluated.count);
    if (predictions.score)
        EW_TRY(ew_classification_ranking(t, c, predictions.score, evaluated, &report->ranking));
    EW_TRY(ew_compare_with_majority(t, c, &predictions, evaluated, &report->majority_baseline));
    return ew_classification_confusion(t, c, &predictions.labels, evaluated, &report->confusion);
}
