#include "core/catalog/regressor.h"

ew_status ew_regressor_read_labels(ew_task *t, const ew_input *in, ew_regression *r) {
    bool members = in->algorithm->rows == EW_ROW_PER_MEMBER;
    const ew_table *table = members ? &in->dataset->members : &in->dataset->nodes;
    ew_regression_options options = {members ? "member" : "node", table->rows, .train = ew_arg_number(in, "train"),
                                     .seed = in->seed};
    EW_TRY(ew_find_label(t, in, table, options.noun, &options.label));
    EW_TRY(ew_arg_column(t, in, "split", &options.split));
    EW_TRY(ew_regression_open(t, &options, r));
    return r->split_given ? EW_OK : ew_note_hindsight(t, in);
}

ew_status ew_regressor_report(ew_task *t, const ew_regression *r, const ew_matrix *scores, ew_result *out) {
    ew_regression_report report;
    EW_TRY(ew_regression_finish(t, r, scores, out->model, &out->table, &report));
    for (int role = 0; role < EW_ROLES; role++) {
        const ew_errors *e = &report.errors[role];
        EW_TRY(ew_summarize_figure(t, out, "rmse", role, e->rmse, e->intervals.rmse));
        EW_TRY(ew_summarize_figure(t, out, "mae", role, e->mae, e->intervals.mae));
        EW_TRY(ew_summarize_figure(t, out, "r2", role, e->r2, e->intervals.r2));
        EW_TRY(ew_summarize_count(t, out, "counts", role, report.counts[role]));
    }
    const ew_errors *b = &report.baseline;
    return ew_summarize(t, out, "baseline",
                        json_pack("{s:o, s:o, s:o, s:o}", "mean", ew_json_number(r->spread.mean), "rmse",
                                  ew_json_number(b->rmse), "mae", ew_json_number(b->mae), "r2", ew_json_number(b->r2)));
}

typedef struct {
    ew_regression task;
    ew_result result;
    ew_matrix scores;
    ew_input in; /* with parameters of its own, in which the training records what it chose */
} attempt;

static ew_status make_attempt(ew_task *t, const ew_input *in, ew_regressor_trainer *train, const void *context,
                              attempt *a) {
    a->in = *in;
    EW_JSON(t, a->in.params, json_copy(in->params));
    return train(t, &a->in, context, &a->task, &a->result, &a->scores);
}

ew_status ew_regressor_run(ew_task *t, const ew_input *in, const ew_regression *task, ew_regressor_trainer *train,
                           const void *context, ew_result *out) {
    attempt best = {*task, *out}, plain;
    bool plain_is_better = false;
    ew_phases phases = ew_phases_begin(t, 1 + ew_may_do_without_log(task));
    ew_phase(&phases, NULL, 1);
    EW_TRY(make_attempt(t, in, train, context, &best));
    ew_phase(&phases, NULL, 1);
    if (ew_may_do_without_log(&best.task)) {
        EW_TRY(ew_regression_without_log(t, &best.task, &plain.task));
        EW_TRY(ew_result_open(t, &plain.result));
        plain.result.table = best.result.table;
        EW_TRY(make_attempt(t, in, train, context, &plain));
        EW_TRY(ew_predicts_better(t, &plain.task, &plain.scores, &best.task, &best.scores, &plain_is_better));
    }
    ew_phases_end(&phases);
    const attempt *kept = plain_is_better ? &plain : &best;
    *out = kept->result;
    if (json_object_update(in->params, kept->in.params) != 0)
        return ew_out_of_memory(t);
    return ew_regressor_report(t, &kept->task, &kept->scores, out);
}

ew_status ew_regressor_answer(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes,
                              const ew_matrix *scores, ew_result *out) {
    ew_label_scale scale;
    EW_TRY(ew_label_scale_load(t, model->model, &scale));
    EW_TRY(ew_start_answer(t, in, model, nodes, scores->rows, out));
    return ew_predict_numbers(t, &scale, scores, &out->table);
}
