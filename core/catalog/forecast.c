#include "core/catalog/forecast.h"

#include "core/catalog/classifier.h"
#include "core/catalog/explain.h"
#include "core/catalog/forecast_answers.h"
#include "core/catalog/regressor.h"
#include "core/learn/features/categories.h"
#include "core/learn/tasks/thresholds.h"
#include "core/learn/tasks/unlabeled.h"
#include "core/table/calendar.h"
#include "core/table/time_span.h"

enum { MAX_COUNTED_CLASSES = 8 };

typedef struct {
    const ew_column *label;
    ew_forecast_model model;
    ew_forecast_source source;
    ew_periods periods;
    ew_table examples; /* their label and their split */
} forecast;

static ew_status check_method(ew_task *t, const ew_input *in) {
    const ew_algorithm *network;
    bool high_effort;
    EW_TRY(ew_select_network(t, in, &network));
    EW_TRY(ew_arg_high_effort(t, in, &high_effort));
    const char *odd = network                         ? "method"
                      : high_effort                   ? "effort"
                      : ew_arg_given(in, "c")         ? "c"
                      : ew_arg_bool(in, "multilabel") ? "multilabel"
                                                      : NULL;
    return odd ? ew_fail_param(t, EW_INVALID_PARAMETER, odd,
                               "This '%s' does not go with 'label_time'. A forecast learns one label a node, with "
                               "method=auto, linear or trees.",
                               odd)
               : EW_OK;
}

static ew_status open_chronology(ew_task *t, const ew_input *in, forecast *f) {
    const ew_table *nodes = &in->dataset->nodes;
    const ew_column *label_time, *split;
    EW_TRY(check_method(t, in));
    EW_TRY(ew_find_label(t, in, nodes, "node", &f->label));
    EW_TRY(ew_arg_column(t, in, "label_time", &label_time));
    if (!label_time && !(label_time = ew_table_find_usual(nodes, "label_time")))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "label_time",
                             "A forecast needs 'label_time': a node column that says when each label became known.");
    if (f->label->shape != EW_SCALAR || strcmp(f->label->name, label_time->name) == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "label", "The label '%s' %s.", f->label->name,
                             f->label->shape != EW_SCALAR ? "holds vectors" : "cannot also be 'label_time'");
    EW_TRY(ew_arg_record(t, in, "label", ew_json_text(f->label->name)));
    EW_TRY(ew_arg_record(t, in, "label_time", ew_json_text(label_time->name)));
    EW_TRY(ew_arg_column(t, in, "split", &split));
    if (split)
        EW_TRY(ew_note(t, "A forecast is split by time, so the column '%s' was not used.", split->name));
    return ew_chronology_open(t, in->dataset, label_time, ew_arg_text(in, "until"), &f->source.outcomes.line);
}

/* `label` has a class or number for each node. In a forecast of events, `negative` is a row of the negative class. */
static ew_status open_periods(ew_task *t, const ew_input *in, const ew_column *label, size_t negative, forecast *f) {
    const ew_chronology *line = &f->source.outcomes.line;
    const char *given = ew_arg_text(in, "horizon");
    double horizon = 0, ticks = line->edges.ticks_a_second;
    ew_column targets;
    size_t *rows;
    if (given)
        EW_TRY(ew_read_positive_span(t, "horizon", given, ticks, &horizon));
    EW_TRY(ew_read_outcomes(t, &f->model, f->label, ew_takes_unlabeled_as_negative(in->params), &f->source));
    EW_TRY(ew_periods_of(t, &f->source.outcomes, horizon, &f->periods));
    f->model.horizon = f->periods.horizon;
    f->model.ticks_a_second = ticks;
    f->model.clock = line->now;
    if (!given)
        EW_TRY(ew_arg_record(t, in, "horizon", json_string(ew_format_span(t, f->model.horizon, ticks))));

    f->examples = (ew_table){f->periods.examples};
    EW_NEW(t, rows, f->examples.rows);
    for (size_t i = 0; i < f->examples.rows; i++)
        rows[i] = f->periods.became_known[i] ? f->periods.node[i] : negative;
    EW_TRY(ew_column_take(t, label, rows, f->examples.rows, &targets));
    ew_free(t, rows);
    EW_TRY(ew_table_add(t, &f->examples, targets));
    return ew_add_split_column(t, f->periods.role, &f->examples);
}

/* Fits a model, keeps it in `out`, and gives every example's raw scores. */
static ew_status train(ew_task *t, const ew_input *in, const forecast *f, const ew_examples *e, double unit,
                       ew_result *out, ew_matrix *scores) {
    ew_forecast_model model = f->model;
    ew_forecast_source *source = ew_copy(t, &f->source, sizeof *source);
    ew_candidate_reports reports;
    ew_block_store *sample;
    ew_phases phases = ew_phases_begin(t, 4 * (double)f->periods.count);
    ew_phase(&phases, "training", 3 * (double)f->periods.count);
    EW_TRY(source ? ew_forecast_features_fit(t, in, &model, source, out) : ew_failure(t));
    EW_TRY(ew_forecast_model_fit(t, source, &f->periods, e, (ew_node_method)ew_arg_choice(in, "method"), in->seed,
                                 &model, &reports, &sample));
    EW_TRY(ew_note_timeless_features(t, in, source, out));
    EW_TRY(ew_distinguish_timeless(t, &model, source->timeless.names));
    EW_TRY(ew_summarize_importance(t, &(ew_node_model){model.ensemble, sample}, unit, in->seed, out));
    ew_keep_only_blocks(sample, 0);
    EW_TRY(ew_summarize_candidates(t, reports, out));
    EW_TRY(ew_matrix_new(t, f->periods.examples, ew_output_count(e), scores));
    for (const ew_period *p = f->periods.items; p < f->periods.items + f->periods.count; p++) {
        ew_phase(&phases, "predicting", 1);
        EW_TRY(ew_forecast_scores(t, &model, source, p->cut, f->periods.node + p->first, p->count, p->first, scores));
    }
    ew_phases_end(&phases);
    EW_TRY(ew_record_column(t, out->provenance, f->label->name));
    EW_TRY(ew_record_column(t, out->provenance, ew_arg_text(in, "label_time")));
    return ew_forecast_model_save(t, &model, out->model);
}

/* A time as the edges have it, which `until` takes. */
static json_t *time_as_json(ew_task *t, const ew_chronology *line, double time) {
    ew_buffer text = {0};
    if (line->edges.column->type != EW_TIME)
        return time == floor(time) && fabs(time) < 0x1p63 ? json_integer((json_int_t)time) : json_real(time);
    int64_t microseconds =
        (int64_t)floor(time) * EW_MICROSECONDS + (int64_t)ceil((time - floor(time)) * EW_MICROSECONDS);
    ew_moment m = ew_moment_of(microseconds);
    ew_status status = ew_buffer_printf(t, &text, "%04d-%02d-%02dT%02d:%02d:%02d", m.date.year, m.date.month,
                                        m.date.day, m.hour, m.minute, m.second);
    if (status == EW_OK)
        status = m.microsecond ? ew_buffer_printf(t, &text, ".%06dZ", m.microsecond) : ew_buffer_printf(t, &text, "Z");
    return status == EW_OK ? json_string(text.data) : NULL;
}

/* Describes the periods, and puts the forecast from now in the place of the examples' rows. */
static ew_status finish(ew_task *t, const ew_input *in, const forecast *f, ew_result *out) {
    const ew_chronology *line = &f->source.outcomes.line;
    json_t *periods = json_array();
    EW_TRY(ew_summarize(t, out, "periods", periods));
    EW_TRY(ew_summarize(t, out, "now", time_as_json(t, line, line->now)));
    for (const ew_period *p = f->periods.items; p < f->periods.items + f->periods.count; p++)
        EW_TRY(ew_json_append(t, periods,
                              json_pack("{s:o, s:o, s:s, s:I, s:I}", "cut", time_as_json(t, line, p->cut), "end",
                                        time_as_json(t, line, p->end), "split", ew_role_names[p->role], "examples",
                                        (json_int_t)p->count, "labels", (json_int_t)p->labels)));
    ew_result trained = *out;
    trained.params = in->params;
    out->table = (ew_table){0};
    return ew_forecast_from_now(t, in, &trained, out);
}

/* Classes. */

/* The first row with a class other than `name`, or EW_NO_ROW. If `times` is given, the row must have one. */
static size_t find_other_class(const ew_column *text, size_t rows, ew_text name, const double *times) {
    for (size_t row = 0; row < rows; row++)
        if (!ew_is_unlabeled(text, row) && !(times && isnan(times[row])) &&
            !ew_text_equal(ew_class_name_in(ew_element_text(text, row)), name))
            return row;
    return EW_NO_ROW;
}

/* It is a forecast of events with unlabeled=negative, or if only one class has times, as when the bad cases have a date
 * and the good ones none. Then *label has the negative class in the row *negative, which is one more than the nodes. */
static ew_status find_events(ew_task *t, const ew_input *in, forecast *f, ew_column *label, size_t *negative,
                             const char **positive) {
    const double *times = f->source.outcomes.line.labelled;
    size_t n = in->dataset->nodes.rows, *rows;
    ew_string_list classes = {0};
    ew_column text, longer;
    EW_TRY(ew_column_as_text(t, f->label, n, &text));
    size_t dated = find_other_class(&text, n, ew_text_of(""), times);
    ew_text first = dated == EW_NO_ROW ? ew_text_of("") : ew_class_name_in(ew_element_text(&text, dated));
    bool one_dated_class = dated != EW_NO_ROW && find_other_class(&text, n, first, times) == EW_NO_ROW;
    f->model.events = one_dated_class || ew_takes_unlabeled_as_negative(in->params);
    if (!f->model.events)
        return EW_OK;
    if (!ew_takes_unlabeled_as_negative(in->params) && find_other_class(&text, n, first, NULL) == EW_NO_ROW)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The nodes have only one class, '%.*s', in the column '%s'. If only the positives are "
                             "known, send unlabeled=negative.",
                             EW_SHOW(first), f->label->name);
    if (one_dated_class && !*positive && !(*positive = ew_format(t, "%.*s", (int)first.length, first.bytes)))
        return ew_failure(t);
    EW_NEW(t, rows, n + 1);
    for (size_t u = 0; u <= n; u++)
        rows[u] = u < n ? u : EW_NO_ROW;
    EW_TRY(ew_column_take(t, f->label, rows, n + 1, &longer));
    EW_TRY(ew_fill_unlabeled(t, &longer, n + 1, positive, label));
    *negative = n;
    EW_TRY(ew_list_string(t, &classes, ew_text_of(*positive)));
    f->model.classes = ew_listed(&classes);
    return EW_OK;
}

ew_status ew_forecast_classes(ew_task *t, const ew_input *in, ew_result *out) {
    ew_classification_options options = {"example", .bars = EW_BARS_KEPT, .train = 1,
                                         .positive = ew_arg_text(in, "positive"),
                                         .balanced = strcmp(ew_arg_text(in, "class_weight"), "balanced") == 0};
    forecast f = {0};
    size_t negative = EW_NO_ROW;
    ew_classifier c;
    ew_matrix scores, logits;
    EW_TRY(open_chronology(t, in, &f));
    ew_column label = *f.label;
    EW_TRY(find_events(t, in, &f, &label, &negative, &options.positive));
    EW_TRY(open_periods(t, in, &label, negative, &f));
    options.rows = f.examples.rows;
    options.label = &f.examples.columns[0];
    options.split = &f.examples.columns[1];
    EW_TRY(ew_classification_open(t, &options, &c.task));
    EW_TRY(ew_record_positive(t, in, &c.task));
    if (!f.model.events) { /* the classes are known only now */
        f.model.classes = c.task.classes.names;
        f.model.classes.count = EW_MIN(f.model.classes.count, MAX_COUNTED_CLASSES);
        EW_TRY(ew_read_outcomes(t, &f.model, f.label, false, &f.source));
    }
    EW_TRY(train(t, in, &f, &c.task.examples, 1, out, &scores));
    EW_TRY(ew_logits_of_scores(t, &scores, &logits));
    out->table = (ew_table){f.examples.rows};
    EW_TRY(ew_classifier_report(t, &c, &logits, out));
    if (c.task.classes.positive != EW_NONE)
        EW_TRY(ew_keep_held_out_rows(t, &out->table, f.periods.items[f.periods.count - 2].first, out->model));
    return finish(t, in, &f, out);
}

/* Numbers. */

static ew_status train_numbers(ew_task *t, const ew_input *in, const void *context, ew_regression *task, ew_result *out,
                               ew_matrix *scores) {
    return train(t, in, context, &task->examples, task->slope, out, scores);
}

ew_status ew_forecast_numbers(ew_task *t, const ew_input *in, ew_result *out) {
    forecast f = {.model.numbers = true};
    ew_regression task;
    EW_TRY(open_chronology(t, in, &f));
    EW_TRY(open_periods(t, in, f.label, EW_NO_ROW, &f));
    ew_regression_options options = {"example", f.examples.rows, &f.examples.columns[0], &f.examples.columns[1], 1};
    EW_TRY(ew_regression_open(t, &options, &task));
    out->table = (ew_table){f.examples.rows};
    EW_TRY(ew_regressor_run(t, in, &task, train_numbers, &f, out));
    return finish(t, in, &f, out);
}
