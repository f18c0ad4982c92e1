#include "core/catalog/network.h"

#include "core/catalog/answers.h"
#include "core/gnn/node_head.h"
#include "core/learn/tasks/network_model.h"

static ew_network_graph graph_of(const ew_input *in) {
    return (ew_network_graph){in->dataset, in->spec, in->graph};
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
        if (!isnan(e->val.loss)) {
            EW_TRY(ew_json_set(t, item, "val_loss", ew_json_number(e->val.loss)));
            EW_TRY(ew_json_set(t, item, "val_accuracy", ew_json_number(e->val.accuracy)));
        }
    }
    EW_TRY(ew_summarize(t, out, "best_epoch", json_integer(trained->best + 1)));
    return ew_summarize(t, out, "history", json_incref(history));
}

static ew_status train(ew_task *t, const ew_input *in, ew_architecture design, const ew_classifier *c, ew_result *out) {
    const ew_examples *examples = design.unsupervised ? NULL : &c->task.examples;
    design.layers = design.layers ? design.layers : ew_arg_integer(in, "layers");
    design.inputs = c->x.columns;
    design.hidden = ew_arg_integer(in, "hidden");
    design.outputs = examples ? examples->labels.classes : design.hidden;
    design.seed = in->seed;
    if (!ew_arg_given(in, "epochs"))
        EW_TRY(ew_arg_record(t, in, "epochs",
                             json_integer(ew_default_epochs(&design, examples ? examples->train.count : c->x.rows))));
    ew_network_training training = {.learning_rate = ew_arg_number(in, "learning_rate"),
                                    .weight_decay = ew_arg_number(in, "weight_decay"),
                                    .dropout = ew_arg_number(in, "dropout"),
                                    .epochs = ew_arg_integer(in, "epochs"),
                                    .patience = ew_arg_integer(in, "patience"),
                                    .seed = in->seed};
    ew_network n;
    ew_node_head head = {&n, &c->x, examples, EW_STOP_BY_ACCURACY};
    ew_trainer trained;
    EW_TRY(ew_network_open_on(t, graph_of(in), design, &n));
    EW_TRY(ew_train_on_nodes(&head, &training, &trained));
    if (examples)
        EW_TRY(ew_classifier_report(t, c, &head.inference.outputs, out));
    EW_TRY(add_embedding(t, &head.inference.embedding, out));
    EW_TRY(summarize_training(t, &trained, out));
    return ew_network_save(t, &n, out->model);
}

ew_status ew_run_network(ew_task *t, const ew_input *in, ew_architecture design, ew_result *out) {
    ew_classifier c = {0};
    double steps = ew_arg_given(in, "epochs") ? ew_arg_number(in, "epochs") : EW_DEFAULT_STEPS;
    ew_phases phases = ew_phases_begin(t, 1 + steps);
    ew_phase(&phases, "features", 1);
    if (design.unsupervised)
        EW_TRY(ew_features_fit(t, in, ew_arg(in, "features"), NULL, out, &c.x));
    else
        EW_TRY(ew_classifier_prepare(t, in, out, &c));
    ew_phase(&phases, "training", steps);
    EW_TRY(train(t, in, design, &c, out));
    ew_phases_end(&phases);
    return EW_OK;
}

typedef struct {
    const ew_input *in;
    const ew_result *model;
} recipe;

static ew_status replay_features(ew_task *t, const void *context, const ew_node *nodes, size_t count, ew_features *x) {
    const recipe *r = context;
    return ew_features_replay(t, r->in, r->model, nodes, count, x);
}

ew_status ew_apply_network(ew_task *t, const ew_input *in, const ew_result *model, ew_result *out) {
    const char *output = ew_arg_text(in, "output");
    ew_node *nodes;
    size_t count;
    ew_network n;
    ew_inference inference;
    ew_classes classes = {0};
    EW_TRY(ew_arg_answered(t, in, &nodes, &count));
    if (!json_is_false(json_object_get(model->params, "supervised")))
        EW_TRY(ew_classes_load(t, model->model, &classes));
    EW_TRY(ew_network_load(t, model->model, graph_of(in), classes.names.count, &n));
    count = nodes ? count : in->graph->n;
    EW_TRY(
        ew_network_predict(&n, (ew_feature_source){replay_features, &(recipe){in, model}}, nodes, count, &inference));
    if (output && strcmp(output, "attention") == 0)
        return ew_attention_table(t, &n, &inference, &out->table);
    if (n.design.unsupervised)
        EW_TRY(ew_start_node_rows(t, in, nodes, count, out));
    else
        EW_TRY(ew_classifier_answer(t, in, model, nodes, &inference.outputs, out));
    return add_embedding(t, &inference.embedding, out);
}
