#include "core/learn/tasks/edge_classification.h"
#include "core/catalog/candidates.h"
#include "core/catalog/classifier.h"
#include "core/catalog/edge_answers.h"
#include "core/catalog/edge_result.h"
#include "core/catalog/explain.h"
#include "core/catalog/written_columns.h"
#include "core/table/time_span.h"

enum { MAX_COLUMNS_NAMED = 8 };

static ew_status choose_own_columns(ew_task *t, const ew_input *in, ew_edge_task_options *o) {
    const ew_column *weight;
    ew_table named;
    EW_TRY(ew_arg_column(t, in, "weight", &weight));
    EW_TRY(ew_arg_columns(t, in, "edge_columns", &named));
    if (ew_table_find(&named, o->label->name))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "edge_columns",
                             "The column '%s' is the label, and would give the answers away. Leave it out.",
                             o->label->name);
    o->own = (ew_table){named.rows};
    if (weight && strcmp(weight->name, o->label->name) == 0)
        EW_TRY(ew_note(t, "The weight '%s' is the label, so it is no feature.", weight->name));
    else if (weight)
        EW_TRY(ew_table_add(t, &o->own, *weight));
    for (uint32_t i = 0; i < named.count; i++)
        if (!ew_table_find(&o->own, named.columns[i].name))
            EW_TRY(ew_table_add(t, &o->own, named.columns[i]));
    return EW_OK;
}

static ew_status read_options(ew_task *t, const ew_input *in, ew_edge_task_options *o) {
    *o = (ew_edge_task_options){.unlabeled_negative = strcmp(ew_arg_text(in, "unlabeled"), "negative") == 0,
                                .label_delay = ew_arg_text(in, "label_delay"),
                                .train = ew_arg_number(in, "train"),
                                .positive = ew_arg_text(in, "positive"),
                                .balanced = strcmp(ew_arg_text(in, "class_weight"), "balanced") == 0,
                                .seed = in->seed};
    EW_TRY(ew_arg_column(t, in, "time", &o->time));
    EW_TRY(ew_arg_column(t, in, "label", &o->label));
    if (strcmp(o->time->name, o->label->name) == 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "label", "'%s' cannot be both the label and the time.",
                             o->label->name);
    EW_TRY(ew_refuse_copies_of_label(t, in, &in->dataset->edges, ew_table_find(&in->dataset->edges, o->label->name)));
    EW_TRY(ew_json_names(t, ew_arg(in, "windows"), &o->windows));
    return choose_own_columns(t, in, o);
}

static ew_status note_unused_columns(ew_task *t, const ew_table *all, const ew_table *used) {
    ew_buffer names = {0};
    size_t count = 0;
    for (const ew_column *c = all->columns; c < all->columns + all->count; c++)
        if (!ew_table_find(used, c->name) && count++ < MAX_COLUMNS_NAMED)
            EW_TRY(ew_buffer_printf(t, &names, "%s'%.64s'", names.size ? ", " : "", c->name));
    return count ? ew_note(t,
                           "These edge columns were left out, for they may hide the label: %s%s. To use them, list "
                           "them in 'edge_columns'.",
                           (const char *)names.data, count > MAX_COLUMNS_NAMED ? " and more" : "")
                 : EW_OK;
}

static ew_status record_choices(ew_task *t, const ew_input *in, const ew_edge_model *model) {
    const ew_edge_history_spec *spec = &model->spec;
    const ew_classes *classes = &model->classes;
    json_t *windows = json_array();
    EW_TRY(ew_arg_record(t, in, "windows", windows));
    for (unsigned w = 0; w < spec->window_count; w++)
        EW_TRY(ew_json_append(t, windows, json_string(ew_format_span(t, spec->windows[w], spec->ticks_a_second))));
    return classes->positive == EW_NONE
               ? EW_OK
               : ew_arg_record(t, in, "positive", ew_json_text(ew_string(&classes->names, classes->positive).bytes));
}

static ew_status fit_model(ew_task *t, const ew_input *in, const ew_edge_task_options *options, ew_edge_task *task,
                           ew_result *out) {
    ew_node_method method = (ew_node_method)ew_arg_choice(in, "method");
    ew_candidate_reports reports;
    ew_block_store *sample;
    EW_TRY(ew_edge_task_fit(t, options, ew_edge_candidates + (method == EW_METHOD_TREES),
                            method == EW_METHOD_AUTO ? 2 : 1, task, &reports, &sample));
    EW_TRY(ew_summarize_importance(t, &(ew_node_model){task->model.ensemble, sample}, 1, in->seed, out));
    ew_keep_only_blocks(sample, 0);
    EW_TRY(ew_summarize_candidates(t, reports, out));
    return ew_edge_model_save(t, &task->model, out->model);
}

static ew_status run_edge_classification(ew_task *t, const ew_input *in, ew_result *out) {
    ew_edge_task_options options;
    ew_edge_task task;
    ew_matrix logits;
    ew_phases phases = ew_phases_begin(t, 3);
    ew_phase(&phases, "training", 2);
    EW_TRY(read_options(t, in, &options));
    EW_TRY(ew_edge_task_open(t, in->dataset, &options, &task));
    EW_TRY(note_unused_columns(t, &in->dataset->edges, &task.dataset.edges));
    EW_TRY(record_choices(t, in, &task.model));
    EW_TRY(fit_model(t, in, &options, &task, out));
    ew_phase(&phases, "predicting", 1);
    EW_TRY(ew_stored_edge_logits(t, &task.model, &task.dataset, NULL, task.dataset.edges.rows, &logits));
    ew_phases_end(&phases);
    EW_TRY(ew_start_dated_edge_rows(t, &task.dataset.edges, task.model.time, out));
    return ew_classifier_report(t, &(ew_classifier){task.classification}, &logits, out);
}

EW_ALGORITHM(edge_classification) = {
    .name = "edge_classification",
    .group = "learning",
    .summary = "Learns an edge column of classes, such as which payments are fraud, from what came before each edge.",
    .details =
        "An edge is judged by its weight, by any `edge_columns`, and by the edges of **strictly earlier** times: those "
        "out of and into its source and its target, those of its pair, and those of the reverse pair. Edges of one "
        "time do not see each other. Each row goes from its `source` to its `target`, whatever the graph's "
        "direction.\n\n"
        "**Features.** A name gives the edges, the figure and the window, as in `target_in_amount_sum_7d`; without a "
        "window it covers the whole past. `count` counts edges, and `partners` the nodes that were met for the first "
        "time. `idle` and `age` are the time since the latest edge and since the first. The first four numeric columns "
        "and the label have a `sum`, a `mean` and a `last` value, and `ratio` is the edge's own value over that mean. "
        "The label counts as 1 for `positive`; with more classes, each of the first eight is counted. It is seen once "
        "`label_delay` has passed, and its windows end that much earlier. Dates add `time_of_day`.\n\n"
        "**The split** is by time: the earliest 60% of the labelled edges train, the next 20% validate and the latest "
        "test. Edges of one time stay together. Those within `label_delay` before the test period are left out, for "
        "their labels are pending when it begins, and the earlier ones are shared 3:1. If that would leave under a "
        "fifth, all are kept, and a note says that the figures are in hindsight. The test labels fit and choose "
        "nothing, though later edges see them as "
        "they would in production. An edge without a time is in no split and has no past.\n\n"
        "**The model** blends logistic regression and boosted trees, and is calibrated, as in `node_classification`. A "
        "note names a weight or column that alone nearly separates the labels. `predict` scores stored edges, or those "
        "in `edges`, which are not stored yet. With `output=contributions` it gives reasons, and with "
        "`output=features` the features.",
    .example = "method=auto",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .view_only = true,
    .params =
        (const ew_param[]){
            {"label", EW_PARAM_EDGE_COLUMN, "The edge column to learn.", .default_value = "label", .required = true},
            {"time", EW_PARAM_EDGE_COLUMN, "The edge column of dates or numbers that says when.",
             .default_value = "time", .required = true},
            {"edge_columns", EW_PARAM_EDGE_COLUMN,
             "More columns to learn from, beside the weight. They must be known when the edge is to be judged.",
             .list = true, .may_be_empty = true},
            {"label_delay", EW_PARAM_TEXT,
             "How long after an edge its label becomes known: a span such as `12h` or `30d`, or a number in the unit "
             "of the times.",
             .default_value = "0"},
            {"windows", EW_PARAM_TEXT,
             "Up to six spans, such as `1h,7d`. By default up to four are chosen to suit the training period.",
             .list = true, .may_be_empty = true},
            {"unlabeled", EW_PARAM_TEXT,
             "`negative` is for when only the positives are known: an empty label is then negative, once "
             "`label_delay` has passed.",
             .default_value = "unknown", .choices = "unknown|negative"},
            {"method", EW_PARAM_TEXT, "`auto` blends a linear model and boosted trees; the others fit only one.",
             .default_value = "auto", .choices = "auto|linear|trees"},
            {"train", EW_PARAM_NUMBER, "The share that trains. The rest is halved into `val` and `test`.",
             .default_value = "0.6", .range = "(0, 1]"},
            EW_CLASS_PARAMS,
            {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){EW_EDGE_FIELDS,
                                  {"time", "time", "Its time. There is a row for each edge row, in their order."},
                                  {"label", "text", "What the edge is known to be, in the type of the label column."},
                                  {"split", "text", "`train`, `val` or `test`; null for an edge that is in none."},
                                  {"prediction", "text", "The likeliest class."},
                                  {"probability", "number", "Of that prediction."},
                                  {"score", "number", "With two classes: the probability of `positive`."},
                                  {0}},
    .summary_fields = (const ew_field[]){EW_CLASSIFIER_METRICS, EW_CANDIDATES_FIELD, EW_IMPORTANCE_FIELD, {0}},
    .run = run_edge_classification,
    .apply = ew_apply_edge_model,
    .apply_params = "edges",
    .apply_outputs = "contributions|features",
};
