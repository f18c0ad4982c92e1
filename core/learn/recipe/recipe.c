/* A recipe's arrays:
 *
 *     steps, graph                        how many steps; the identity of the graph in training
 *     S/name, source, item, arbitrary     step S
 *     S/local, S/revision                 only if it has them
 *     S/encoders, S/encoder/E/...         how many columns it gave, and how column E is encoded
 *     S/kept/..., S/kept_ids              those columns, unless they are a node column; their ids, if a join needs them
 *     edge_sample/..., scaling/...
 *     standard/...                        a second scaling, without logs, if it was asked for and differs */
#include "core/learn/recipe/recipe.h"

#include <assert.h>

#include "core/dataset/digest.h"
#include "core/learn/features/encoding.h"
#include "core/learn/model/stored_encoder.h"
#include "core/learn/model/stored_scaling.h"
#include "core/learn/model/stored_table.h"
#include "core/learn/recipe/kept_features.h"

static const char *const source_names[EW_FEATURE_SOURCES] = {
    [EW_FROM_COLUMN] = "column", [EW_FROM_ALGORITHM] = "algorithm", [EW_FROM_JOB] = "job", [EW_FROM_MODEL] = "model"};

ew_status ew_recipe_input_of(ew_task *t, const ew_dataset *d, const char *weight, const char *direction,
                             ew_recipe_input *input) {
    ew_hex_digest digest;
    EW_TRY(ew_graph_digest(t, d, weight, &digest));
    *input = (ew_recipe_input){d, ew_format(t, "%s %s", digest.text, direction)};
    return input->identity ? EW_OK : ew_failure(t);
}

ew_status ew_recipe_is_unchanged(ew_task *t, ew_model m, ew_recipe_input input, bool *unchanged) {
    const char *identity;
    EW_TRY(ew_model_get_text(t, m, "graph", &identity));
    *unchanged = strcmp(identity, input.identity) == 0;
    return EW_OK;
}

/* The algorithm that ties the step to its graph, or NULL. */
static const char *tie_of(const ew_recipe_step *step) {
    return step->arbitrary ? step->arbitrary : step->local;
}

static ew_status save_step(ew_task *t, const ew_recipe_step *step, ew_model m) {
    EW_TRY(ew_model_put_text(t, m, "name", step->name));
    EW_TRY(ew_model_put_text(t, m, "source", source_names[step->source]));
    EW_TRY(ew_model_put_text(t, m, "item", step->item));
    if (step->revision)
        EW_TRY(ew_model_put_integer(t, m, "revision", step->revision));
    if (step->local)
        EW_TRY(ew_model_put_text(t, m, "local", step->local));
    return step->arbitrary ? ew_model_put_text(t, m, "arbitrary", step->arbitrary) : EW_OK;
}

static ew_status load_step(ew_task *t, ew_model m, ew_recipe_step *step) {
    int source;
    EW_TRY(ew_model_get_choice(t, m, "source", source_names, EW_FEATURE_SOURCES, &source));
    *step = (ew_recipe_step){.source = (ew_feature_source_kind)source};
    EW_TRY(ew_model_get_text(t, m, "name", &step->name));
    EW_TRY(ew_model_get_text(t, m, "item", &step->item));
    if (ew_model_has(m, "revision"))
        EW_TRY(ew_model_get_integer(t, m, "revision", 1, INT64_MAX, &step->revision));
    if (ew_model_has(m, "local"))
        EW_TRY(ew_model_get_text(t, m, "local", &step->local));
    return ew_model_has(m, "arbitrary") ? ew_model_get_text(t, m, "arbitrary", &step->arbitrary) : EW_OK;
}

static ew_status keep_columns(ew_task *t, const ew_recipe_builder *b, const ew_recipe_step *step,
                              const ew_table *columns, ew_model m) {
    if (step->arbitrary || step->source == EW_FROM_JOB)
        EW_TRY(ew_model_put_strings(t, m, "kept_ids", b->input.dataset->node_ids));
    return ew_table_save(t, columns, ew_submodel(m, "kept"));
}

ew_status ew_recipe_add(ew_task *t, ew_recipe_builder *b, const ew_recipe_step *step, const ew_table *columns) {
    assert(columns->rows == b->encoded.rows);
    ew_model m = ew_submodel(b->model, "%u", b->steps++);
    EW_TRY(save_step(t, step, m));
    if (tie_of(step))
        EW_TRY(ew_edge_sample_save(t, b->input.dataset, ew_submodel(b->model, "edge_sample")));
    EW_TRY(ew_model_put_integer(t, m, "encoders", columns->count));
    for (uint32_t i = 0; i < columns->count; i++) {
        ew_encoder encoder;
        ew_column encoded;
        EW_TRY(ew_encoder_fit(t, step->name, &columns->columns[i], columns->rows, &encoder, &encoded));
        EW_TRY(ew_encoder_save(t, &encoder, ew_submodel(m, "encoder/%u", i)));
        if (encoder.width > 0)
            EW_TRY(ew_table_add(t, &b->encoded, encoded));
    }
    return step->source == EW_FROM_COLUMN || step->source == EW_FROM_MODEL ? EW_OK
                                                                           : keep_columns(t, b, step, columns, m);
}

static ew_status fit_scaling(ew_task *t, const ew_table *encoded, ew_scale_rule rule, ew_model m, ew_features *x) {
    ew_scaling scaling;
    EW_TRY(ew_scaling_fit(t, encoded, rule, &scaling));
    EW_TRY(ew_scaling_save(t, &scaling, m));
    return ew_scaling_apply(t, &scaling, encoded, x);
}

ew_status ew_recipe_finish(ew_task *t, const ew_recipe_builder *b, ew_scale_rule rule, ew_features *x,
                           ew_features *standard) {
    if (b->encoded.count == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "features", "Every cell of the named features is empty.");
    EW_TRY(ew_model_put_integer(t, b->model, "steps", b->steps));
    EW_TRY(ew_model_put_text(t, b->model, "graph", b->input.identity));
    EW_TRY(fit_scaling(t, &b->encoded, rule, ew_submodel(b->model, "scaling"), x));
    if (!standard || !ew_model_has(b->model, "scaling/log_unit"))
        return EW_OK;
    return fit_scaling(t, &b->encoded, EW_SCALE_STANDARD, ew_submodel(b->model, "standard"), standard);
}

typedef struct {
    ew_node_rows wanted;
    ew_item_runner runner;
    bool unchanged; /* the nodes, edges and weights are exactly the training's */
} replay;

static ew_status take_wanted(ew_task *t, ew_node_rows wanted, ew_table all, ew_table *taken) {
    size_t *rows;
    *taken = all;
    if (all.rows != wanted.dataset->nodes.rows)
        return ew_fail(t, EW_INTERNAL, "The model is damaged: its features have other rows than its graph.");
    if (!wanted.nodes)
        return EW_OK;
    EW_NEW(t, rows, wanted.count);
    for (size_t i = 0; i < wanted.count; i++)
        rows[i] = wanted.nodes[i];
    return ew_table_take(t, &all, rows, wanted.count, taken);
}

static ew_status read_node_column(ew_task *t, const replay *r, const char *name, ew_table *columns) {
    const ew_table *nodes = &r->wanted.dataset->nodes;
    ew_column *column = ew_table_find(nodes, name);
    if (!column)
        return ew_fail_remedy(
            t, EW_INVALID_INPUT, EW_READ_AS_NODES,
            "The model needs the node column '%s', which this graph lacks. Add it to the graph's nodes.", name);
    return take_wanted(t, r->wanted, (ew_table){nodes->rows, 1, column}, columns);
}

static ew_status step_columns(ew_task *t, const replay *r, const ew_recipe_step *step, ew_model m, ew_table *columns) {
    ew_table all;
    ew_strings ids;
    if (step->source == EW_FROM_COLUMN)
        return read_node_column(t, r, step->item, columns);
    bool stale = !r->unchanged || (step->revision && step->revision != r->wanted.dataset->revision);
    if (step->source == EW_FROM_MODEL || (step->source == EW_FROM_ALGORITHM && !step->arbitrary && stale)) {
        EW_TRY(r->runner.run(t, r->runner.context, step->item, &all));
        return take_wanted(t, r->wanted, all, columns);
    }
    EW_TRY(ew_table_load(t, ew_submodel(m, "kept"), &all));
    if (r->unchanged)
        return take_wanted(t, r->wanted, all, columns);
    EW_TRY(ew_model_get_strings(t, m, "kept_ids", &ids));
    if (ids.count != all.rows)
        return ew_fail(t, EW_INVALID_INPUT,
                       "This model does not know which nodes its groups held. Train it again here.");
    return (step->arbitrary ? ew_carry_feature_over : ew_join_feature)(t, step->name, &all, ew_keys_of_ids(ids),
                                                                       r->wanted, columns);
}

static ew_status replay_step(ew_task *t, const replay *r, ew_model m, ew_table *encoded) {
    ew_recipe_step step;
    ew_table columns;
    int64_t encoders;
    EW_TRY(load_step(t, m, &step));
    EW_TRY(step_columns(t, r, &step, m, &columns));
    EW_TRY(ew_note_empty_rows(t, step.name, &columns));
    EW_TRY(ew_model_get_integer(t, m, "encoders", 0, EW_MAX_COLUMNS, &encoders));
    for (int i = 0; i < encoders; i++) {
        ew_encoder encoder;
        ew_column column;
        EW_TRY(ew_encoder_load(t, ew_submodel(m, "encoder/%d", i), &encoder));
        if (encoder.width == 0)
            continue;
        EW_TRY(ew_encoder_apply(t, step.name, &encoder, &columns, &column));
        EW_TRY(ew_table_add(t, encoded, column));
    }
    return EW_OK;
}

ew_status ew_recipe_values(ew_task *t, ew_model m, ew_recipe_input input, ew_item_runner runner, const ew_node *nodes,
                           size_t count, ew_table *values) {
    int64_t steps;
    EW_TRY(ew_model_get_integer(t, m, "steps", 1, INT32_MAX, &steps));
    *values = (ew_table){nodes ? count : input.dataset->nodes.rows};
    replay r = {{input.dataset, nodes, values->rows}, runner};
    EW_TRY(ew_recipe_is_unchanged(t, m, input, &r.unchanged));
    ew_phases phases = ew_phases_begin(t, (double)steps);
    for (int i = 0; i < steps; i++) {
        ew_phase(&phases, "features", 1);
        EW_TRY(replay_step(t, &r, ew_submodel(m, "%d", i), values));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_status apply_scaling(ew_task *t, const ew_table *encoded, ew_model m, ew_features *x) {
    ew_scaling scaling;
    size_t width = 0;
    for (uint32_t i = 0; i < encoded->count; i++)
        width += ew_feature_width(&encoded->columns[i]);
    EW_TRY(ew_scaling_load(t, m, width, &scaling));
    return ew_scaling_apply(t, &scaling, encoded, x);
}

ew_status ew_recipe_apply(ew_task *t, ew_model m, ew_recipe_input input, ew_item_runner runner, const ew_node *nodes,
                          size_t count, ew_features *x, ew_features *standard) {
    ew_table encoded;
    EW_TRY(ew_recipe_values(t, m, input, runner, nodes, count, &encoded));
    if (standard && ew_model_has(m, "standard/fill"))
        EW_TRY(apply_scaling(t, &encoded, ew_submodel(m, "standard"), standard));
    return apply_scaling(t, &encoded, ew_submodel(m, "scaling"), x);
}

static ew_status name_step(ew_task *t, ew_model m, ew_buffer *names) {
    ew_recipe_step step;
    int64_t encoders;
    EW_TRY(load_step(t, m, &step));
    EW_TRY(ew_model_get_integer(t, m, "encoders", 0, EW_MAX_COLUMNS, &encoders));
    for (int i = 0; i < encoders; i++) {
        ew_encoder encoder;
        EW_TRY(ew_encoder_load(t, ew_submodel(m, "encoder/%d", i), &encoder));
        const char *name = encoders == 1 || strcmp(encoder.column, "score") == 0 ? step.name
                           : step.source == EW_FROM_MODEL                        ? encoder.column
                                                          : ew_format(t, "%s_%s", step.name, encoder.column);
        if (encoder.width > 0)
            EW_TRY(ew_buffer_add(t, names, &(ew_feature_name){name, encoder.width}, sizeof(ew_feature_name)));
    }
    return ew_check(t);
}

ew_status ew_recipe_feature_names(ew_task *t, ew_model m, ew_feature_names *names) {
    ew_buffer list = {0};
    int64_t steps;
    EW_TRY(ew_model_get_integer(t, m, "steps", 1, INT32_MAX, &steps));
    for (int i = 0; i < steps; i++)
        EW_TRY(name_step(t, ew_submodel(m, "%d", i), &list));
    *names = (ew_feature_names){list.data, list.size / sizeof(ew_feature_name)};
    return EW_OK;
}

ew_status ew_recipe_check_graph(ew_task *t, ew_model m, const ew_dataset *trained_on, const ew_dataset *d) {
    ew_recipe_step step = {0};
    int64_t steps;
    bool same;
    if (!ew_model_has(m, "steps") || d->revision == trained_on->revision)
        return EW_OK;
    EW_TRY(ew_model_get_integer(t, m, "steps", 1, INT32_MAX, &steps));
    for (int i = 0; i < steps && !tie_of(&step); i++)
        EW_TRY(load_step(t, ew_submodel(m, "%d", i), &step));
    if (!tie_of(&step))
        return EW_OK;
    EW_TRY(ew_is_same_graph(t, ew_submodel(m, "edge_sample"), trained_on, d, &same));
    if (same)
        return EW_OK;
    return ew_fail_param(t, EW_INVALID_INPUT, "model",
                         "This model rests on numbers from %s, which mean something only on the graph that it was "
                         "trained on. This is another graph, or has lost most of those edges. Train it again here, or "
                         "use features that carry over, such as node columns and 'structure'.",
                         tie_of(&step));
}
