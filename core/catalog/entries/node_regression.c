#include "core/catalog/explain.h"
#include "core/catalog/forecast.h"
#include "core/catalog/regressor.h"

static ew_status train(ew_task *t, const ew_input *in, const void *context, ew_regression *task, ew_result *out,
                       ew_matrix *scores) {
    ew_target target = ew_regression_target(task);
    return ew_train_node_model(t, in, &target, &task->examples, task->slope, out, scores);
}

static ew_status run_node_regression(ew_task *t, const ew_input *in, ew_result *out) {
    ew_regression task;
    if (ew_wants_forecast(in))
        return ew_forecast_numbers(t, in, out);
    EW_TRY(ew_regressor_read_labels(t, in, &task));
    return ew_regressor_run(t, in, &task, train, NULL, out);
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
        "With `label_time` it is a forecast, as there. Its examples are the nodes whose numbers became known in each "
        "period, and its rows predict those that are not known yet.\n\n"
        "Judge the model by `r2`, or by `rmse` and `mae` beside those of `baseline`. `predict` applies it to new "
        "nodes and other graphs.",
    .example = "label=node", /* the sample has no other numbers than its ids */
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){EW_REGRESSOR_PARAMS, EW_FORECAST_PARAMS, EW_METHOD_PARAM, EW_NETWORK_TASK_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = (const ew_field[]){EW_REGRESSOR_COLUMNS, {0}},
    .summary_fields = (const ew_field[]){EW_REGRESSOR_METRICS,
                                         EW_CANDIDATES_FIELD,
                                         EW_IMPORTANCE_FIELD,
                                         EW_FORECAST_FIELDS,
                                         EW_TRAINING_FIELDS,
                                         {0}},
    .run = run_node_regression,
    .apply = apply_node_regression,
    .apply_outputs = "contributions|attention|features",
    .shift_invariant = true,
};
