#include "core/catalog/supervised.h"

#include "core/catalog/written_columns.h"
#include "core/learn/recipe/known_columns.h"
#include "core/learn/tasks/split.h"
#include "core/learn/tasks/unlabeled.h"

ew_status ew_find_label(ew_task *t, const ew_input *in, const ew_table *table, const char *noun,
                        const ew_column **label) {
    const ew_column *usual = ew_table_find_usual(table, "label");
    if (!ew_arg_given(in, "label") && table == &in->dataset->nodes && in->dataset->members.rows > 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "label",
                             "This graph is a collection, and %s labels nodes, such as the atoms of molecules. To "
                             "label its members, use graph_classification. To label its nodes, name their column in "
                             "'label'.",
                             in->algorithm->name);
    if (!ew_arg_given(in, "label") && usual)
        EW_TRY(ew_arg_record(t, in, "label", ew_json_text(usual->name)));
    EW_TRY(ew_arg_column(t, in, "label", label));
    if (!*label)
        return ew_table_require(t, table, noun, "label", ew_arg_given(in, "label") ? ew_arg_text(in, "label") : "label",
                                label);
    return ew_refuse_copies_of_label(t, in, table, *label);
}

bool ew_takes_unlabeled_as_negative(const json_t *params) {
    const char *unlabeled = ew_json_string_at(params, "unlabeled");
    return unlabeled && strcmp(unlabeled, "negative") == 0;
}

/* A column that lacks the positive class, or has further ones, cannot be filled, and stays as it is. */
ew_status ew_learned_label(ew_task *t, const ew_input *in, const ew_result *trained, const ew_column **label) {
    const char *positive = ew_json_string_at(trained->params, "positive");
    ew_column *filled;
    *label = ew_table_find(&in->dataset->nodes, ew_json_string_at(trained->params, "label"));
    if (!*label || !ew_takes_unlabeled_as_negative(trained->params))
        return EW_OK;
    EW_NEW(t, filled, 1);
    ew_status status = ew_fill_unlabeled(t, *label, in->dataset->nodes.rows, &positive, filled);
    if (status == EW_INVALID_INPUT || status == EW_INVALID_PARAMETER) {
        ew_task_recover(t);
        return EW_OK;
    }
    *label = filled;
    return status;
}

ew_status ew_note_hindsight(ew_task *t, const ew_input *in) {
    if (in->algorithm->rows != EW_ROW_PER_NODE || !ew_table_find_usual(&in->dataset->edges, "time") ||
        !ew_arg_given(in, "train") || ew_arg_number(in, "train") == 1)
        return EW_OK;
    return ew_note(t, "The edges have times, but the nodes were split at random, so the figures are in hindsight: "
                      "features see edges that came after a label was known. For a forecast, send 'label_time' to "
                      "node_classification or node_regression.");
}

/* Sets summary[name][key], taking over the reference to `value`. */
static ew_status summarize_in(ew_task *t, ew_result *out, const char *name, const char *key, json_t *value) {
    if (!json_object_get(out->summary, name))
        json_object_set_new(out->summary, name, json_object()); /* if this fails, so does the next */
    return ew_json_set(t, json_object_get(out->summary, name), key, value);
}

ew_status ew_summarize_count(ew_task *t, ew_result *out, const char *name, int role, size_t count) {
    return summarize_in(t, out, name, ew_role_names[role], json_integer((json_int_t)count));
}

ew_status ew_summarize_figure(ew_task *t, ew_result *out, const char *name, int role, double figure,
                              ew_interval interval) {
    EW_TRY(summarize_in(t, out, name, ew_role_names[role], ew_json_number(figure)));
    return role == EW_TEST ? ew_summarize_interval(t, out, name, interval) : EW_OK;
}

ew_status ew_summarize_interval(ew_task *t, ew_result *out, const char *name, ew_interval interval) {
    double ends[] = {interval.low, interval.high};
    return summarize_in(t, out, "intervals", name, isnan(interval.low) ? json_null() : ew_json_numbers(ends, 2));
}

ew_status ew_start_node_rows(ew_task *t, const ew_input *in, const ew_node *nodes, size_t count, ew_result *out) {
    if (!nodes)
        return ew_catalog_start_rows(t, EW_ROW_PER_NODE, in->dataset, out);
    out->table.rows = count;
    return ew_table_add(t, &out->table, (ew_column){"node", EW_NODE, .values = (void *)nodes});
}

ew_status ew_start_answer(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes, size_t count,
                          ew_result *out) {
    const ew_column *label;
    EW_TRY(ew_learned_label(t, in, model, &label));
    EW_TRY(ew_start_node_rows(t, in, nodes, count, out));
    EW_TRY(ew_add_known_labels(t, label, nodes, &model->table, &out->table));
    return ew_add_known_split(t, (ew_node_rows){in->dataset, nodes, count}, &model->dataset, &model->table,
                              &out->table);
}
