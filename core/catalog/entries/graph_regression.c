#include "core/catalog/member_args.h"
#include "core/catalog/regressor.h"
#include "core/learn/tasks/member_regression.h"

static ew_status train(ew_task *t, const ew_input *in, const void *context, ew_regression *task, ew_result *out,
                       ew_matrix *scores) {
    const ew_member_training *training = context;
    ew_member_candidates candidates;
    EW_TRY(ew_regress_members(t, *training, &task->examples, out->model, scores, &candidates));
    return ew_summarize_member_candidates(t, training, &candidates, out);
}

static ew_status run_graph_regression(ew_task *t, const ew_input *in, ew_result *out) {
    ew_regression task;
    ew_member_training training;
    EW_TRY(ew_require_collection(t, in, "predict a number for its nodes, use node_regression"));
    EW_TRY(ew_regressor_read_labels(t, in, &task));
    EW_TRY(ew_arg_member_training(t, in, task.label, &training));
    return ew_regressor_run(t, in, &task, train, &training, out);
}

static ew_status apply_graph_regression(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    ew_label_scale scale;
    ew_matrix scores;
    const ew_graph *g;
    EW_TRY(ew_member_view(t, in, &g));
    EW_TRY(ew_label_scale_load(t, trained->model, &scale));
    EW_TRY(ew_member_regression_apply(t, trained->model, in->dataset, g, &scores));
    EW_TRY(ew_start_member_answer(t, in, trained, out));
    return ew_predict_numbers(t, &scale, &scores, &out->table);
}

EW_ALGORITHM(graph_regression) = {
    .name = "graph_regression",
    .group = "graphs",
    .summary =
        "Learns a member column of numbers, such as the solubility of molecules, and predicts it for every member.",
    .details =
        "`auto` fits three candidates to the `train` members and blends them by their errors on `val`, or on folds of "
        "`train` if `val` has fewer than 100. The figures to quote are those of `test`. `predict` applies the model to "
        "other collections. Every node and edge column counts, so remove any that gives the label away. A label with a "
        "heavy tail is treated as in `node_regression`.\n\n"
        "`svm` is support vector regression on the `kernel`, with `iterations` from 1 to 3 and the penalty chosen on "
        "the held-out members. `auto` tries it on up to 5,000 members. `trees` are boosted on the features that "
        "`graph_classification` describes.\n\n" EW_MEMBER_NETWORK_DETAILS
        " `auto` tries `gin` from 200 training members on, unless it would take minutes, and averages up to four such "
        "networks where they are quick.",
    .view = EW_VIEW_NONE,
    .params =
        (const ew_param[]){
            EW_MEMBER_METHOD_PARAMS,
            {"split", EW_PARAM_MEMBER_COLUMN,
             "A member column of `train`, `val` and `test`. Without one, or with `none`, the split is random.",
             .default_value = "split"},
            {"train", EW_PARAM_NUMBER,
             "The share that a random split trains on. The rest is halved into `val` and `test`.",
             .default_value = "0.6", .range = "(0, 1]"},
            {0}},
    .rows = EW_ROW_PER_MEMBER,
    .columns = (const ew_field[]){{"label", "number", "The member's known value."},
                                  {"split", "text", "`train`, `val` or `test`; null for a member that is in none."},
                                  {"prediction", "number", "The expected value, in the label's units."},
                                  {0}},
    .summary_fields =
        (const ew_field[]){
            EW_REGRESSOR_METRICS,
            {"candidates", "list",
             "Each method's `name`, `method`, `score` (the share of the baseline's held-out squared error that it "
             "removes by itself) and `share` of the blend. With `effort=high`, each setting of the network, with its "
             "`epochs`."},
            {0}},
    .run = run_graph_regression,
    .apply = apply_graph_regression,
};
