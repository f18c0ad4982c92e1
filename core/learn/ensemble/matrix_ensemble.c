#include "core/learn/ensemble/matrix_ensemble.h"

#include <math.h>

enum { THE_BLOCK };
static const char *const block_names[] = {"features", NULL};

const ew_candidate ew_matrix_candidates[2] = {{"linear", &ew_linear_estimator, 1 << THE_BLOCK},
                                              {"trees", &ew_trees_estimator, 1 << THE_BLOCK}};

static ew_status lend_matrix(ew_task *t, const void *context, unsigned block, ew_feature_block *made) {
    *made = (ew_feature_block){*(const ew_features *)context};
    return EW_OK;
}

static ew_status open_store(ew_task *t, const ew_features *x, ew_block_store **store) {
    size_t bytes = x->is_sparse ? x->sparse.offsets[x->rows] * (sizeof(float) + sizeof(uint32_t))
                                : x->rows * x->columns * sizeof(float);
    return ew_block_store_open(t, &(ew_block_maker){x->rows, lend_matrix, x, {x->columns}, {bytes + 1}}, store);
}

ew_status ew_deal_example_folds(ew_task *t, const ew_examples *e, uint64_t seed, uint8_t **fold) {
    size_t rows = e->labels.rows;
    EW_NEW(t, *fold, rows);
    ew_scope scope = ew_scope_open(t);
    uint32_t *class_of, *dealt;
    ew_labels known;
    EW_NEW(t, class_of, rows);
    EW_NEW(t, dealt, rows);
    for (size_t row = 0; row < rows; row++)
        class_of[row] = EW_NONE;
    for (size_t i = 0; i < e->train.count; i++)
        class_of[e->train.items[i]] = e->numbers ? 0 : ew_label_of(&e->labels, e->train.items[i]);
    EW_TRY(ew_labels_from(t, class_of, rows, EW_MAX(e->labels.classes, 1), &known));
    EW_TRY(ew_stratified_folds(t, &known, EW_LABEL_FOLDS, seed, dealt));
    for (size_t row = 0; row < rows; row++)
        (*fold)[row] = (uint8_t)EW_MIN(dealt[row], EW_LABEL_FOLDS);
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_matrix_holdout(ew_task *t, const ew_examples *e, uint64_t seed, ew_holdout *plan) {
    uint8_t *fold;
    EW_TRY(ew_deal_example_folds(t, e, seed, &fold));
    return ew_plan_holdout(t, e, fold, seed, plan);
}

static ew_status measure_held(ew_task *t, const ew_features *x, const ew_ensemble_options *options,
                              const ew_ensemble *ensemble, ew_held_accuracy *held) {
    ew_scope scope = ew_scope_open(t);
    ew_holdout plan;
    size_t right = 0, scored = 0;
    EW_TRY(ew_plan_holdout(t, options->examples, options->fold, options->seed, &plan));
    for (unsigned i = 0; i < plan.count && plan.held.count; i++) {
        ew_row_list rows = plan.fits[i].stop;
        ew_features taken;
        ew_matrix scores;
        EW_TRY(ew_features_take(t, x, rows.items, rows.count, &taken));
        EW_TRY(ew_predictor_apply(t, &ensemble->members->fits[i], &taken, &scores));
        for (size_t j = 0; j < rows.count; j++)
            right += ew_likeliest_class(&scores, j) == ew_label_of(&options->examples->labels, rows.items[j]);
        scored += rows.count;
    }
    *held = (ew_held_accuracy){scored ? (double)right / (double)scored : NAN, plan.held.count};
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_matrix_ensemble_fit(ew_task *t, const ew_features *x, const ew_examples *e, const ew_candidate *candidates,
                                 unsigned count, uint64_t seed, ew_fitted_ensemble *fitted, ew_held_accuracy *held) {
    ew_block_store *store;
    uint8_t *fold;
    EW_TRY(open_store(t, x, &store));
    EW_TRY(ew_deal_example_folds(t, e, seed, &fold));
    ew_ensemble_options options = {.examples = e, .fold = fold, .candidates = candidates, .count = count, .seed = seed};
    EW_TRY(ew_ensemble_fit(t, &options, store, fitted));
    return held ? measure_held(t, x, &options, &fitted->blend, held) : EW_OK;
}

ew_status ew_matrix_ensemble_apply(ew_task *t, const ew_ensemble *ensemble, const ew_features *x, ew_matrix *scores) {
    ew_block_store *store;
    EW_TRY(open_store(t, x, &store));
    return ew_ensemble_apply(t, ensemble, store, scores);
}

ew_status ew_matrix_ensemble_of_linear(ew_task *t, ew_matrix coefficients, ew_ensemble *ensemble) {
    ew_predictor linear = {&ew_linear_estimator, ew_copy(t, &coefficients, sizeof coefficients)};
    if (!linear.state)
        return ew_failure(t);
    return ew_ensemble_of_one(t, "linear", linear, THE_BLOCK, coefficients.rows - 1, 1, ensemble);
}

ew_status ew_matrix_ensemble_save(ew_task *t, const ew_ensemble *ensemble, ew_model m) {
    return ew_ensemble_save(t, ensemble, block_names, ew_submodel(m, "ensemble"));
}

ew_status ew_matrix_ensemble_load(ew_task *t, ew_model m, size_t columns, size_t outputs, ew_ensemble *ensemble) {
    EW_TRY(ew_ensemble_load(t, ew_submodel(m, "ensemble"), block_names, ensemble));
    bool fits = ensemble->bias.columns == outputs;
    for (unsigned i = 0; i < ensemble->count; i++)
        fits &= ensemble->members[i].columns == columns;
    return fits ? EW_OK : ew_model_damaged(t, m, "ensemble", "does not match the features and classes");
}
