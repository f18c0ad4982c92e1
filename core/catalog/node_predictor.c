#include "core/catalog/node_predictor.h"

#include "core/catalog/answers.h"
#include "core/catalog/explain.h"
#include "core/catalog/forecast_answers.h"
#include "core/catalog/labels_item.h"
#include "core/catalog/searched_networks.h"
#include "core/catalog/supervised.h"
#include "core/dataset/digest.h"
#include "core/learn/tasks/forecast_model.h"

static ew_status add_digest(ew_task *t, const ew_dataset *d, const ew_table *table, const ew_column *c,
                            json_t *digests) {
    ew_hex_digest digest;
    EW_TRY(ew_column_digest(t, d, table, c, &digest));
    return ew_json_set(t, digests, c->name, json_string(digest.text));
}

/* Describes all that a model can have read of in->dataset: the edges with their columns, and the node columns that its
 * provenance lists. While that stays the same, so do its answers. */
static ew_status describe_inputs(ew_task *t, const ew_input *in, const json_t *params, const json_t *provenance,
                                 json_t **inputs) {
    const ew_dataset *d = in->dataset;
    const ew_column *split = ew_trained_split_column(&d->nodes, params);
    ew_block_source source = ew_block_source_of(in);
    ew_hex_digest graph;
    EW_TRY(ew_graph_digest(t, d, NULL, &graph));
    EW_JSON(t, *inputs,
            json_pack("{s:s, s:O, s:s?, s:{}, s:{}}", "graph", graph.text, "direction", ew_arg(in, "direction"),
                      "weight", source.weight, "nodes", "edges"));
    for (const ew_column *c = d->nodes.columns + 1; c < d->nodes.columns + d->nodes.count; c++)
        if (c == split || ew_has_read(provenance, c->name))
            EW_TRY(add_digest(t, d, &d->nodes, c, json_object_get(*inputs, "nodes")));
    for (const ew_column *c = d->edges.columns + 2; c < d->edges.columns + d->edges.count; c++)
        EW_TRY(add_digest(t, d, &d->edges, c, json_object_get(*inputs, "edges")));
    return EW_OK;
}

static ew_status save_inputs(ew_task *t, const ew_input *in, ew_result *out) {
    json_t *inputs;
    EW_TRY(describe_inputs(t, in, in->params, out->provenance, &inputs));
    const char *text = ew_json_print(t, inputs);
    return text ? ew_model_put_text(t, out->model, "inputs", text) : ew_failure(t);
}

static ew_status read_options(ew_task *t, const ew_input *in, ew_node_model_options *options, json_t **named) {
    *options = (ew_node_model_options){(ew_node_method)ew_arg_choice(in, "method"), .c = ew_arg_number(in, "c")};
    *named = ew_arg(in, "features");
    if (options->c == 0)
        return ew_features_choose(t, in, &options->automatic, named);
    if (options->method == EW_METHOD_TREES)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "c", "'c' is a setting of method=linear, and not of trees.");
    return ew_arg_record(t, in, "method", json_string("linear"));
}

static ew_status make_named_block(ew_task *t, const ew_input *in, json_t *items, const ew_target *target,
                                  ew_examples *e, ew_result *out, ew_node_inputs *inputs) {
    ew_feature_block *named = &inputs->named;
    EW_TRY(ew_features_fit_both(t, in, items, target, out, &named->x, e->numbers ? &inputs->standard : NULL));
    ew_drop_lost_validation_rows(target, e);
    return ew_recipe_feature_names(t, ew_recipe_of(out), &named->names);
}

static ew_status train_ensemble(ew_task *t, const ew_input *in, const ew_target *target, ew_examples *e, double unit,
                                bool high_effort, ew_result *out, ew_matrix *scores) {
    ew_node_model_options options;
    ew_node_inputs inputs = {ew_block_source_of(in)};
    ew_node_model model;
    ew_fitted_ensemble fitted;
    ew_network_trials trials = {0};
    json_t *named;
    EW_TRY(read_options(t, in, &options, &named));
    inputs.source.examples = e;
    ew_phases phases = ew_phases_begin(t, high_effort ? 100 : 10);
    ew_phase(&phases, "features", named || options.c > 0 ? 2 : 0);
    if (named || options.c > 0)
        EW_TRY(make_named_block(t, in, named, target, e, out, &inputs));
    options.cross_fitted =
        json_object_get(out->provenance, "named") || ew_model_has(ew_recipe_of(out), EW_NEIGHBOR_LABELS "/label_prior");
    ew_phase(&phases, "training", 7);
    EW_TRY(ew_node_model_fit(t, &inputs, options, out->model, &model, &fitted));
    ew_phase(&phases, "explaining", 0);
    EW_TRY(ew_summarize_importance(t, &model, unit, in->seed, out));
    ew_phase(&phases, "predicting", 1);
    EW_TRY(ew_ensemble_apply(t, &model.ensemble, model.store, scores));
    ew_phase(&phases, "searching", high_effort ? 90 : 0);
    if (high_effort)
        EW_TRY(ew_add_searched_networks(t, in, target, &fitted, options.cross_fitted, out, scores, &trials));
    ew_phases_end(&phases);

    EW_TRY(ew_record_column(t, out->provenance, target->label));
    if (options.automatic && inputs.source.vectors) {
        ew_column vectors = *inputs.source.vectors;
        EW_TRY(ew_note_separation(t, target, vectors.name, &(ew_table){in->dataset->nodes.rows, 1, &vectors}));
        EW_TRY(ew_record_column(t, out->provenance, vectors.name));
    }
    if (options.automatic)
        EW_TRY(save_inputs(t, in, out));
    EW_TRY(ew_summarize_candidates(t, fitted.reports, out));
    return ew_summarize_trials(t, trials, out);
}

ew_status ew_train_node_model(ew_task *t, const ew_input *in, const ew_target *target, ew_examples *e, double unit,
                              ew_result *out, ew_matrix *scores) {
    const ew_algorithm *network;
    ew_inference inference;
    bool high_effort;
    EW_TRY(ew_select_network(t, in, &network));
    if (!network) {
        EW_TRY(ew_arg_high_effort(t, in, &high_effort));
        return train_ensemble(t, in, target, e, unit, high_effort, out, scores);
    }
    EW_TRY(ew_train_node_network(t, in, network, target, e, out, &inference));
    *scores = inference.outputs;
    return EW_OK;
}

ew_status ew_open_node_model(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                             size_t count, ew_node_model *model) {
    ew_node_inputs inputs = {ew_block_source_of(in)};
    EW_TRY(ew_node_model_load(t, trained->model, &trained->dataset, in->dataset, model));
    ew_block_set blocks = ew_ensemble_blocks(&model->ensemble, 0);
    if (blocks & EW_BLOCKS_NEEDING_LABELS)
        EW_TRY(ew_read_current_labels(t, in, trained, &inputs.source));
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, "features", 1);
    if (blocks & EW_NAMED_BLOCKS) {
        const ew_node *rows = ew_has_block(blocks, EW_BLOCK_NEIGHBOR_NAMED) ? NULL : nodes;
        EW_TRY(ew_features_replay_both(t, in, trained, rows, count, &inputs.named.x, &inputs.standard));
        EW_TRY(ew_recipe_feature_names(t, ew_recipe_of(trained), &inputs.named.names));
    }
    ew_phase(&phases, "features", 1);
    EW_TRY(ew_node_model_open(t, &inputs, trained->model, nodes, count, model));
    ew_phases_end(&phases);
    return EW_OK;
}

/* Automatic features cost a pass over the graph however few nodes are asked for. But until the model's inputs change,
 * the training's result has the answers. */
static ew_status has_answers(ew_task *t, const ew_input *in, const ew_result *trained, bool *has) {
    const char *text;
    json_t *now, *then;
    *has = false;
    if (!ew_model_has(trained->model, "inputs") || trained->table.rows != in->dataset->nodes.rows)
        return EW_OK;
    EW_TRY(ew_model_get_text(t, trained->model, "inputs", &text));
    EW_JSON(t, then, json_loads(text, 0, NULL));
    EW_TRY(describe_inputs(t, in, trained->params, trained->provenance, &now));
    *has = json_equal(now, then);
    return EW_OK;
}

static ew_status copy_answers(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                              size_t count, ew_result *out) {
    size_t *rows;
    EW_NEW(t, rows, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = nodes ? nodes[i] : i;
    EW_TRY(ew_start_answer(t, in, trained, nodes, count, out));
    for (uint32_t i = out->table.count; i < trained->table.count; i++) {
        ew_column column;
        EW_TRY(ew_column_take(t, &trained->table.columns[i], rows, count, &column));
        EW_TRY(ew_table_add(t, &out->table, column));
    }
    return EW_OK;
}

ew_status ew_apply_node_model(ew_task *t, const ew_input *in, const ew_result *trained, ew_answerer *answer,
                              ew_result *out) {
    ew_node *nodes;
    size_t count;
    bool answered;
    if (strcmp(ew_arg_text(in, "output"), "attention") != 0 && ew_is_forecast_model(trained->model))
        return ew_forecast_from_now(t, in, trained, out);
    if (strcmp(ew_arg_text(in, "output"), "features") == 0)
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, "output",
            "Of node models, only a forecast has output=features. output=contributions gives values too.");
    EW_TRY(ew_arg_answered(t, in, &nodes, &count));
    count = nodes ? count : in->dataset->nodes.rows;
    if (ew_is_network_model(trained)) {
        ew_inference inference;
        EW_TRY(ew_apply_node_network(t, in, trained, nodes, count, out, &inference));
        return inference.outputs.columns ? answer(t, in, trained, nodes, &inference.outputs, out) : EW_OK;
    }
    if (strcmp(ew_arg_text(in, "output"), "attention") == 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "output", "Only a model with method=gat has attention.");
    if (strcmp(ew_arg_text(in, "output"), "contributions") == 0 && ew_has_searched_networks(trained))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "output",
                             "This model has no contributions, for effort=high blended networks into it, and those mix "
                             "their features. A model with effort=normal has them.");
    if (strcmp(ew_arg_text(in, "output"), "contributions") == 0)
        return ew_explain_nodes(t, in, trained, nodes, count, out);
    EW_TRY(has_answers(t, in, trained, &answered));
    if (answered)
        return copy_answers(t, in, trained, nodes, count, out);
    ew_matrix scores = {0};
    bool with_ensemble;
    EW_TRY(ew_ensemble_has_weight(t, trained, &with_ensemble));
    ew_phases phases = ew_phases_begin(t, 2 * with_ensemble + ew_has_searched_networks(trained));
    if (with_ensemble) {
        ew_node_model model;
        ew_phase(&phases, "features", 1);
        EW_TRY(ew_open_node_model(t, in, trained, nodes, count, &model));
        ew_phase(&phases, "predicting", 1);
        EW_TRY(ew_ensemble_apply(t, &model.ensemble, model.store, &scores));
    }
    if (ew_has_searched_networks(trained)) {
        ew_phase(&phases, "inference", 1);
        EW_TRY(ew_apply_searched_networks(t, in, trained, nodes, count, &scores));
    }
    ew_phases_end(&phases);
    return answer(t, in, trained, nodes, &scores, out);
}
