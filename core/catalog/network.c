#include "core/catalog/network.h"

#include "core/catalog/answers.h"
#include "core/catalog/network_features.h"
#include "core/catalog/network_tuning.h"
#include "core/learn/tasks/network_calibration.h"
#include "core/learn/tasks/network_model.h"

/* Every network runs on the undirected view, and learns of direction through its relations. */
static ew_status open_graph(ew_task *t, const ew_input *in, const ew_algorithm *entry, ew_network_graph *on) {
    ew_view_spec spec = {EW_UNDIRECTED, entry->view & EW_VIEW_WEIGHTS ? in->spec.column : NULL};
    *on = (ew_network_graph){in->dataset, spec, .direction = in->spec.direction};
    return ew_view(t, in->dataset, spec, &on->graph);
}

/* Direction reaches a network on nodes through its relations, so the edge features need not tell it. */
static ew_status encode_edges(ew_task *t, const ew_input *in, ew_result *out, ew_network_graph *on) {
    ew_table columns;
    ew_edge_encoding *encoding;
    if (!ew_arg_given(in, "edge_features"))
        return EW_OK;
    EW_NEW(t, encoding, 1);
    on->edge_encoding = encoding;
    EW_TRY(ew_arg_columns(t, in, "edge_features", &columns));
    EW_TRY(ew_table_encoding_fit(t, &columns, true, &encoding->columns));
    return ew_network_graph_save(t, *on, out->model);
}

static ew_status add_embedding(ew_task *t, const ew_matrix *embedding, ew_result *out) {
    return ew_table_add(t, &out->table,
                        (ew_column){"embedding", EW_F32, EW_FIXED, embedding->columns, .values = embedding->values});
}

static ew_status summarize_training(ew_task *t, const ew_trainer *trained, ew_result *out) {
    json_t *history;
    EW_JSON(t, history, json_array());
    for (uint32_t i = 0; i < trained->epochs; i++) {
        const ew_epoch *e = &trained->history[i];
        json_t *item = json_pack("{s:i, s:o}", "epoch", (int)i + 1, "loss", ew_json_number(e->loss));
        EW_TRY(ew_json_append(t, history, item));
        if (!isnan(e->val.loss))
            EW_TRY(ew_json_set(t, item, "val_loss", ew_json_number(e->val.loss)));
        if (!isnan(e->val.accuracy))
            EW_TRY(ew_json_set(t, item, "val_accuracy", ew_json_number(e->val.accuracy)));
    }
    EW_TRY(ew_summarize(t, out, "best_epoch", json_integer(trained->best + 1)));
    return ew_summarize(t, out, "history", json_incref(history));
}

/* The trial that a search chose stands for the network. */
static ew_status summarize_candidates(ew_task *t, const char *method, ew_network_trials trials,
                                      const ew_calibration_report *report, ew_result *out) {
    const double *scores = report->scores, *shares = report->shares;
    bool listed = false;
    for (ew_network_trial *trial = trials.items; trial < trials.items + trials.count; trial++) {
        listed |= trial->share > 0 && trial->epochs;
        trial->share *= report->count ? shares[EW_NETWORK_PART] : 1;
    }
    EW_TRY(ew_summarize_trials(t, trials, out));
    if (report->count && !listed)
        EW_TRY(ew_summarize_candidate(t, method, method, scores[EW_NETWORK_PART], shares[EW_NETWORK_PART], 0, out));
    if (report->count > EW_LINEAR_PART)
        EW_TRY(ew_summarize_candidate(t, "linear", "linear", scores[EW_LINEAR_PART], shares[EW_LINEAR_PART], 0, out));
    return EW_OK;
}

typedef struct {
    ew_network network;
    ew_node_head head;
    ew_trainer trainer;
} attempt;

static ew_status train(ew_task *t, ew_network_graph on, const ew_network_settings *settings, const ew_features *x,
                       const ew_examples *e, attempt *a) {
    EW_TRY(ew_network_open_on(t, on, settings->design, &a->network));
    a->head = (ew_node_head){&a->network, x, e, settings->stopping};
    return ew_train_on_nodes(&a->head, &settings->training, &a->trainer);
}

/* Where direction is in doubt, a network without it is trained first, and one with it must validate better. */
static ew_status train_best(ew_task *t, ew_network_graph on, ew_network_settings settings, const ew_features *x,
                            const ew_examples *e, attempt attempts[2], const attempt **best) {
    bool in_doubt = e && settings.doubts_direction, tries_both = in_doubt && e->val.count;
    ew_phases phases = ew_phases_begin(t, 1 + tries_both);
    ew_phase(&phases, NULL, 1);
    settings.design.directed &= !in_doubt;
    EW_TRY(train(t, on, &settings, x, e, attempts));
    *best = attempts;
    if (tries_both) {
        const ew_trainer *without = &attempts[0].trainer, *with = &attempts[1].trainer;
        ew_arena_free(t, &attempts[0].network.workspace.arena);
        ew_phase(&phases, NULL, 1);
        settings.design.directed = true;
        EW_TRY(train(t, on, &settings, x, e, attempts + 1));
        *best += ew_validates_better(with->history[with->best].val, without->history[without->best].val);
    }
    ew_phases_end(&phases);
    if (!in_doubt || *best != attempts)
        return EW_OK;
    return ew_note(t, "The network ignores direction, for with so few labels no 'val' nodes showed that it helps.");
}

ew_status ew_train_node_network(ew_task *t, const ew_input *in, const ew_algorithm *entry, const ew_target *target,
                                ew_examples *e, ew_result *out, ew_inference *inference) {
    enum { SEARCH_WORK = 5 }; /* in trainings */
    ew_network_graph on;
    ew_features x;
    ew_network_settings settings;
    attempt attempts[2];
    const attempt *best;
    ew_network_trials trials = {0};
    ew_calibration_report report = {0};
    bool tunes = ew_wants_high_effort(in);
    if (tunes && ew_wants_paper_preset(in))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "effort", "effort=high searches among settings, and %s.",
                             e ? "preset=paper fixes them" : "without labels none can be judged");
    double steps = ew_arg_given(in, "epochs") ? ew_arg_number(in, "epochs") : EW_DEFAULT_STEPS;
    ew_phases phases = ew_phases_begin(t, 1 + (1 + SEARCH_WORK * tunes) * steps);
    ew_phase(&phases, "features", 1);
    EW_TRY(open_graph(t, in, entry, &on));
    EW_TRY(encode_edges(t, in, out, &on));
    EW_TRY(ew_network_features_fit(t, in, target, out, &x));
    if (target) {
        ew_drop_lost_validation_rows(target, e);
        EW_TRY(ew_record_column(t, out->provenance, target->label));
    }
    if (tunes) {
        ew_phase(&phases, "searching", SEARCH_WORK * steps);
        EW_TRY(ew_tune_network(t, in, entry, &(ew_network_inputs){on, x, in->seed}, e, &trials));
    }
    ew_phase(&phases, "training", steps);
    EW_TRY(ew_network_settings_of(t, in, entry, on.graph, &x, e, &settings));
    EW_TRY(train_best(t, on, settings, &x, e, attempts, &best));
    ew_phases_end(&phases);
    *inference = best->head.inference;
    if (entry->transductive)
        EW_TRY(ew_model_put_text(t, out->model, "tied_by", entry->name));
    if (!ew_wants_paper_preset(in))
        EW_TRY(ew_calibration_fit(t, e, inference, in->seed, out->model, &report));
    EW_TRY(ew_calibration_apply(t, out->model, inference));
    EW_TRY(summarize_candidates(t, entry->name, trials, &report, out));
    EW_TRY(ew_network_save(t, &best->network, out->model));
    return summarize_training(t, &best->trainer, out);
}

ew_status ew_run_network(ew_task *t, const ew_input *in, ew_result *out) {
    ew_inference inference;
    ew_classifier c;
    if (json_is_false(ew_arg(in, "supervised"))) {
        EW_TRY(ew_train_node_network(t, in, in->algorithm, NULL, NULL, out, &inference));
    } else {
        EW_TRY(ew_classifier_read_labels(t, in, &c.task));
        ew_target target = {c.task.label->name, &c.task.truth, c.task.role, &c.task.examples};
        EW_TRY(ew_train_node_network(t, in, in->algorithm, &target, &c.task.examples, out, &inference));
        EW_TRY(ew_classifier_report(t, &c, &inference.outputs, out));
    }
    return add_embedding(t, &inference.embedding, out);
}

typedef struct {
    const ew_input *in;
    const ew_result *model;
} recipe;

static ew_status replay_features(ew_task *t, const void *context, const ew_node *nodes, size_t count, ew_features *x) {
    const recipe *r = context;
    return ew_features_replay(t, r->in, r->model, nodes, count, x);
}

static ew_status check_output(ew_task *t, const char *output, const char *method) {
    if (strcmp(output, "contributions") == 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "output",
                             "A model with method=%s has no contributions, for networks mix their features. Linear "
                             "models and trees have them.",
                             method);
    if (strcmp(output, "attention") == 0 && strcmp(method, "gat") != 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "output", "Only a model with method=gat has attention.");
    return EW_OK;
}

ew_status ew_apply_node_network(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                                size_t count, ew_result *out, ew_inference *inference) {
    const char *method = ew_json_string_at(trained->params, "method"), *output = ew_arg_text(in, "output");
    const ew_algorithm *entry;
    ew_network_graph on;
    ew_network n;
    ew_classes classes = {.names.count = 1}; /* a number has one output */
    EW_TRY(ew_catalog_require(t, method ? method : trained->algorithm, &entry));
    EW_TRY(check_output(t, output, entry->name));
    if (ew_model_has_classes(trained->model))
        EW_TRY(ew_classes_load(t, trained->model, &classes));
    EW_TRY(open_graph(t, in, entry, &on));
    EW_TRY(ew_network_load(t, trained->model, on, classes.names.count, &n));
    EW_TRY(
        ew_network_predict(&n, (ew_feature_source){replay_features, &(recipe){in, trained}}, nodes, count, inference));
    if (strcmp(output, "attention") != 0)
        return ew_calibration_apply(t, trained->model, inference);
    inference->outputs.columns = 0;
    return ew_attention_table(t, &n, inference, &out->table);
}

ew_status ew_apply_network(ew_task *t, const ew_input *in, const ew_result *model, ew_result *out) {
    ew_node *nodes;
    size_t count;
    ew_inference inference;
    EW_TRY(ew_arg_answered(t, in, &nodes, &count));
    count = nodes ? count : in->dataset->nodes.rows;
    EW_TRY(ew_apply_node_network(t, in, model, nodes, count, out, &inference));
    if (!inference.outputs.columns)
        return EW_OK;
    if (ew_model_has_classes(model->model))
        EW_TRY(ew_classifier_answer(t, in, model, nodes, &inference.outputs, out));
    else
        EW_TRY(ew_start_node_rows(t, in, nodes, count, out));
    return add_embedding(t, &inference.embedding, out);
}
