#include "core/catalog/explain.h"
#include "core/catalog/regressor.h"

typedef struct {
    ew_regression task;
    ew_result result;
    ew_matrix scores;
} attempt;

static ew_status train(ew_task *t, const ew_input *in, attempt *a) {
    ew_target target = ew_regression_target(&a->task);
    return ew_train_node_model(t, in, &target, &a->task.examples, a->task.slope, &a->result, &a->scores);
}

static ew_status try_without_log(ew_task *t, const ew_input *in, attempt *best) {
    attempt plain;
    bool better;
    EW_TRY(ew_regression_without_log(t, &best->task, &plain.task));
    EW_TRY(ew_result_open(t, &plain.result));
    plain.result.table = best->result.table;
    EW_TRY(train(t, in, &plain));
    EW_TRY(ew_predicts_better(t, &plain.task, &plain.scores, &best->task, &best->scores, &better));
    if (better)
        *best = plain;
    return EW_OK;
}

static ew_status run_node_regression(ew_task *t, const ew_input *in, ew_result *out) {
    attempt best = {.result = *out};
    EW_TRY(ew_regressor_read_labels(t, in, &best.task));
    ew_phases phases = ew_phases_begin(t, 1 + ew_may_do_without_log(&best.task));
    ew_phase(&phases, NULL, 1);
    EW_TRY(train(t, in, &best));
    ew_phase(&phases, NULL, 1);
    if (ew_may_do_without_log(&best.task))
        EW_TRY(try_without_log(t, in, &best));
    ew_phases_end(&phases);
    *out = best.result;
    return ew_regressor_report(t, &best.task, &best.scores, out);
}

static ew_status apply_node_regression(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    return ew_apply_node_model(t, in, trained, ew_regressor_answer, out);
}

EW_ALGORITHM(node_regression) = {
    .name = "node_regression",
    .group = "learning",
    .summary =
        "Learns a node column of numbers, and predicts it for every node. It chooses its own features and model.",
    .details =
        "It works as `node_classification` does, with the same features, candidates, blend, networks and checks "
        "against "
        "leaks. The linear candidates are ridge regressions, and everything minimises the squared error, so "
        "`prediction` estimates the mean. A label with a heavy tail (a kurtosis above 12), as amounts have, is learned "
        "as a logarithm that takes any sign. Its predictions are corrected to be means again (Duan 1983), and do not "
        "extrapolate beyond the training's labels. Such a label is also learned as it is, and that model is kept if "
        "its squared error on at least 20 `val` nodes is lower by half a standard error.\n\n"
        "Judge the model by `r2`, or by `rmse` and `mae` beside those of `baseline`. `predict` applies it to new "
        "nodes and other graphs.",
    .example = "label=node", /* the sample has no other numbers than its ids */
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){EW_REGRESSOR_PARAMS, EW_METHOD_PARAM, EW_NETWORK_TASK_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){EW_REGRESSOR_COLUMNS, {0}},
    .summary_fields =
        (const ew_field[]){EW_REGRESSOR_METRICS, EW_CANDIDATES_FIELD, EW_IMPORTANCE_FIELD, EW_TRAINING_FIELDS, {0}},
    .run = run_node_regression,
    .apply = apply_node_regression,
    .apply_outputs = "contributions|attention",
    .shift_invariant = true,
};
