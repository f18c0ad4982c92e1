#include "core/catalog/forecast_answers.h"

#include "core/catalog/answers.h"
#include "core/catalog/forecast_features.h"
#include "core/catalog/supervised.h"
#include "core/learn/recipe/known_columns.h"
#include "core/learn/tasks/reasons.h"
#include "core/learn/tasks/regression.h"

typedef struct {
    ew_forecast_model model;
    ew_forecast_source source;
    const ew_column *label; /* may be NULL */

    ew_node *asked; /* NULL for all */
    size_t asked_count;
    ew_node *open; /* those of them that are scored */
    size_t open_count;
    size_t *place; /* of each asked node among those, or EW_NO_ROW */
} question;

static ew_status open_source(ew_task *t, const ew_input *in, const ew_result *trained, question *q) {
    const char *label = ew_json_string_at(trained->params, "label");
    const char *time = ew_json_string_at(trained->params, "label_time");
    const ew_column *label_time = ew_table_find(&in->dataset->nodes, time);
    const ew_chronology *line = &q->source.outcomes.line;
    q->label = ew_table_find(&in->dataset->nodes, label);
    if (q->label && q->label->shape != EW_SCALAR)
        q->label = NULL;
    if (!q->label || !label_time)
        EW_TRY(ew_note(t,
                       "This graph has no node column '%s', so no earlier label was seen, and the training's "
                       "figures may not hold.",
                       q->label ? time : label));
    EW_TRY(ew_forecast_model_load(t, trained->model, &q->model));
    EW_TRY(ew_chronology_open(t, in->dataset, label_time, ew_arg_text(in, "until"), &q->source.outcomes.line));
    if (EW_MAX(line->edges.ticks_a_second, 1) != EW_MAX(q->model.ticks_a_second, 1))
        return ew_fail(t, EW_INVALID_INPUT, "The times of these edges are in another unit than the model's were.");
    if (line->now - line->edges.latest > q->model.horizon)
        EW_TRY(ew_note(t,
                       "The latest edge is %.1f horizons before now, so every node looks idle. If edges are "
                       "missing, add them or send 'until'.",
                       (line->now - line->edges.latest) / q->model.horizon));
    EW_TRY(ew_read_outcomes(t, &q->model, q->label, false, &q->source));
    EW_TRY(ew_forecast_features_replay(t, in, trained, &q->source));
    return ew_distinguish_timeless(t, &q->model, q->source.timeless.names);
}

static ew_status find_open_cases(ew_task *t, const ew_input *in, question *q) {
    const ew_outcomes *o = &q->source.outcomes;
    size_t absent = 0;
    EW_TRY(ew_arg_answered(t, in, &q->asked, &q->asked_count));
    q->asked_count = q->asked ? q->asked_count : in->dataset->nodes.rows;
    EW_NEW(t, q->open, q->asked_count);
    EW_NEW(t, q->place, q->asked_count);
    for (size_t i = 0; i < q->asked_count; i++) {
        ew_node u = q->asked ? q->asked[i] : (ew_node)i;
        absent += o->line.appeared[u] >= o->line.now;
        q->place[i] = ew_is_open_case(o, u, o->line.now) ? q->open_count : EW_NO_ROW;
        if (q->place[i] != EW_NO_ROW)
            q->open[q->open_count++] = u;
    }
    return absent ? ew_note(t, "%zu of the nodes have no edge before now, so they are not scored.", absent) : EW_OK;
}

static ew_status predict_open_cases(ew_task *t, const ew_result *trained, const question *q, ew_table *table) {
    ew_matrix scores, logits;
    ew_label_scale scale;
    ew_classes classes;
    *table = (ew_table){q->open_count};
    EW_TRY(ew_matrix_new(t, q->open_count, q->model.ensemble.bias.columns, &scores));
    EW_TRY(
        ew_forecast_scores(t, &q->model, &q->source, q->source.outcomes.line.now, q->open, q->open_count, 0, &scores));
    if (q->model.numbers) {
        EW_TRY(ew_label_scale_load(t, trained->model, &scale));
        return ew_predict_numbers(t, &scale, &scores, table);
    }
    EW_TRY(ew_classes_load(t, trained->model, &classes));
    EW_TRY(ew_logits_of_scores(t, &scores, &logits));
    return ew_predict_classes(t, &classes, &logits, table, &(ew_predictions){0});
}

static ew_status add_columns(ew_task *t, const ew_table *from, ew_table *to) {
    for (uint32_t i = 0; i < from->count; i++)
        EW_TRY(ew_table_add(t, to, from->columns[i]));
    return EW_OK;
}

static ew_status answer_predictions(ew_task *t, const ew_input *in, const ew_result *trained, const question *q,
                                    ew_result *out) {
    ew_table open, all;
    uint8_t *roles;
    EW_TRY(predict_open_cases(t, trained, q, &open));
    EW_TRY(ew_table_take(t, &open, q->place, q->asked_count, &all));
    EW_TRY(ew_start_node_rows(t, in, q->asked, q->asked_count, out));
    EW_TRY(ew_add_known_labels(t, q->label, q->asked, &trained->table, &out->table));
    EW_NEW(t, roles, q->asked_count);
    EW_TRY(ew_add_split_column(t, memset(roles, EW_NO_ROLE, q->asked_count), &out->table));
    return add_columns(t, &all, &out->table);
}

static ew_status describe_open_cases(ew_task *t, const question *q, ew_described_nodes *described) {
    return ew_describe_nodes(t, &q->model, &q->source, q->source.outcomes.line.now, q->open, q->open_count, described);
}

static ew_status answer_features(ew_task *t, const ew_input *in, const question *q, ew_result *out) {
    ew_described_nodes described;
    EW_TRY(describe_open_cases(t, q, &described));
    EW_TRY(ew_start_node_rows(t, in, q->open, q->open_count, out));
    return add_columns(t, &described.dated, &out->table);
}

static ew_status answer_reasons(ew_task *t, const ew_input *in, const ew_result *trained, const question *q,
                                ew_result *out) {
    ew_table values = {q->open_count};
    ew_described_nodes described;
    ew_block_store *store;
    if (q->asked && q->open_count == 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "nodes",
                             "None of these nodes is scored, for each has a known label or no earlier edge.");
    EW_TRY(describe_open_cases(t, q, &described));
    if (q->source.timeless.x.columns)
        EW_TRY(ew_features_values(t, in, trained, q->open, q->open_count, &values));
    for (uint32_t i = 0; i < values.count; i++)
        values.columns[i].name = q->source.timeless.names.items[i].name;
    EW_TRY(add_columns(t, &described.dated, &values));
    EW_TRY(ew_open_forecast_blocks(t, &q->model, &q->source, &described, &store));
    return ew_contribution_table(t, &q->model.ensemble, store, trained->model, q->open, &values, &out->table);
}

ew_status ew_forecast_from_now(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out) {
    const char *output = ew_arg_given(in, "output") ? ew_arg_text(in, "output") : "predictions";
    question *q;
    EW_NEW(t, q, 1);
    EW_TRY(open_source(t, in, trained, q));
    EW_TRY(find_open_cases(t, in, q));
    if (strcmp(output, "features") == 0)
        return answer_features(t, in, q, out);
    if (strcmp(output, "contributions") == 0)
        return answer_reasons(t, in, trained, q, out);
    return answer_predictions(t, in, trained, q, out);
}
