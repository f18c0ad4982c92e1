#include "core/catalog/classifier.h"

#include "core/learn/tasks/unlabeled.h"

/* A member has one label, so there a bar is an error, and needs no note. */
ew_bar_rule ew_bar_rule_of(const ew_input *in) {
    if (ew_arg_given(in, "multilabel"))
        return ew_arg_bool(in, "multilabel") ? EW_BARS_SPLIT : EW_BARS_KEPT;
    return in->algorithm->rows == EW_ROW_PER_NODE ? EW_BARS_SPLIT_WITH_NOTE : EW_BARS_SPLIT;
}

ew_status ew_classifier_read_labels(ew_task *t, const ew_input *in, ew_classification *c) {
    bool members = in->algorithm->rows == EW_ROW_PER_MEMBER;
    const ew_table *table = members ? &in->dataset->members : &in->dataset->nodes;
    const char *class_weight = ew_arg_text(in, "class_weight");
    ew_classification_options options = {.noun = members ? "member" : "node",
                                         .rows = table->rows,
                                         .bars = ew_bar_rule_of(in),
                                         .train = ew_arg_given(in, "train") ? ew_arg_number(in, "train") : 1,
                                         .seed = in->seed,
                                         .positive = ew_arg_text(in, "positive"),
                                         .balanced = class_weight && strcmp(class_weight, "balanced") == 0};
    EW_TRY(ew_find_label(t, in, table, options.noun, &options.label));
    EW_TRY(ew_arg_column(t, in, "split", &options.split));
    if (ew_takes_unlabeled_as_negative(in->params)) {
        ew_column *filled;
        EW_NEW(t, filled, 1);
        EW_TRY(ew_fill_unlabeled(t, options.label, options.rows, &options.positive, filled));
        options.label = filled;
    }
    EW_TRY(ew_classification_open(t, &options, c));
    if (!c->split_given)
        EW_TRY(ew_note_hindsight(t, in));
    return ew_record_positive(t, in, c);
}

ew_status ew_record_positive(ew_task *t, const ew_input *in, const ew_classification *c) {
    if (c->classes.positive == EW_NONE)
        return EW_OK;
    return ew_arg_record(t, in, "positive", ew_json_text(ew_string(&c->names, c->classes.positive).bytes));
}

static ew_status add_scores(ew_task *t, const ew_class_scores *s, int role, bool ranked, ew_result *out) {
    const ew_agreement *a = &s->agreement, *at_k = &s->at_k;
    const ew_ranking *r = &s->ranking;
    EW_TRY(ew_summarize_figure(t, out, "accuracy", role, a->accuracy, a->intervals.accuracy));
    EW_TRY(ew_summarize_figure(t, out, "micro_f1", role, a->micro_f1, a->intervals.micro_f1));
    EW_TRY(ew_summarize_figure(t, out, "macro_f1", role, a->macro_f1, a->intervals.macro_f1));
    EW_TRY(ew_summarize_figure(t, out, "micro_f1_at_k", role, at_k->micro_f1, at_k->intervals.micro_f1));
    EW_TRY(ew_summarize_figure(t, out, "macro_f1_at_k", role, at_k->macro_f1, at_k->intervals.macro_f1));
    if (ranked) {
        EW_TRY(ew_summarize_figure(t, out, "auc", role, r->auc, r->intervals.auc));
        EW_TRY(ew_summarize_figure(t, out, "average_precision", role, r->average_precision,
                                   r->intervals.average_precision));
        EW_TRY(ew_summarize_count(t, out, "positives", role, r->positives));
    }
    return ew_summarize_count(t, out, "counts", role, s->count);
}

ew_status ew_summarize_classes(ew_task *t, const ew_classification *c, const uint64_t *confusion, ew_result *out) {
    json_t *names = json_array();
    EW_TRY(ew_summarize(t, out, "classes", names));
    for (uint32_t i = 0; i < c->names.count; i++)
        EW_TRY(ew_json_append(t, names, ew_json_text(ew_string(&c->names, i).bytes)));
    if (!confusion)
        return EW_OK;
    json_t *matrix = json_array();
    EW_TRY(ew_summarize(t, out, "confusion", matrix));
    for (uint32_t i = 0; i < c->names.count; i++) {
        json_t *row = json_array();
        EW_TRY(ew_json_append(t, matrix, row));
        for (uint32_t j = 0; j < c->names.count; j++)
            EW_TRY(ew_json_append(t, row, json_integer((json_int_t)*confusion++)));
    }
    return EW_OK;
}

ew_status ew_classifier_report(ew_task *t, const ew_classifier *c, const ew_matrix *logits, ew_result *out) {
    ew_classification_report report;
    EW_TRY(ew_classification_finish(t, &c->task, logits, out->model, &out->table, &report));
    for (int role = 0; role < EW_ROLES; role++)
        EW_TRY(add_scores(t, &report.scores[role], role, c->task.classes.positive != EW_NONE, out));
    EW_TRY(ew_summarize(t, out, "majority_baseline", ew_json_number(report.majority_baseline)));
    return ew_summarize_classes(t, &c->task, report.confusion, out);
}

ew_status ew_classifier_answer(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes,
                               const ew_matrix *logits, ew_result *out) {
    ew_classes classes;
    EW_TRY(ew_classes_load(t, model->model, &classes));
    EW_TRY(ew_start_answer(t, in, model, nodes, logits->rows, out));
    return ew_predict_classes(t, &classes, logits, &out->table, &(ew_predictions){0});
}
