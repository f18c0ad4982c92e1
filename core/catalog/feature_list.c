/* Reads a feature list and runs its items, for a recipe (core/learn/recipe/recipe.h) to encode, scale and keep. */
#include "core/catalog/feature_list.h"

#include "core/catalog/feature_checks.h"
#include "core/catalog/labels_item.h"

enum { MAX_LISTING_LENGTH = 400 };

/* Any column may hide the label, so none but `used` is taken unasked. */
static ew_status note_unused_columns(ew_task *t, const ew_input *in, const ew_column *used, const char *advice) {
    const ew_table *nodes = &in->dataset->nodes;
    const char *label = ew_arg_text(in, "label"), *split = ew_arg_text(in, "split");
    const char *label_time = ew_arg_text(in, "label_time");
    ew_buffer unused = {0};
    size_t unlisted = 0;
    for (const ew_column *c = nodes->columns + 1; c < nodes->columns + nodes->count; c++) {
        if (c == used || (label && strcmp(c->name, label) == 0) || (split && strcmp(c->name, split) == 0) ||
            (label_time && strcmp(c->name, label_time) == 0) || strcmp(c->name, "split") == 0 ||
            c == ew_table_find_usual(nodes, "label_time"))
            continue;
        if (unused.size < MAX_LISTING_LENGTH)
            EW_TRY(ew_buffer_printf(t, &unused, "%s%s", unused.size ? ", " : "", c->name));
        else
            unlisted++;
    }
    if (unlisted)
        EW_TRY(ew_buffer_printf(t, &unused, " and %zu more", unlisted));
    return unused.size ? ew_note(t, "These node columns were not used: %s. To use them, name them in 'features'%s.",
                                 (const char *)unused.data, advice)
                       : EW_OK;
}

static ew_status default_items(ew_task *t, const ew_input *in, json_t **items) {
    const ew_column *vectors = ew_table_find_usual(&in->dataset->nodes, "features");
    vectors = vectors && vectors->shape != EW_SCALAR ? vectors : NULL;
    *items = json_pack("[s]", vectors ? vectors->name : EW_STRUCTURE);
    EW_TRY(ew_arg_record(t, in, "features", *items));
    if (!vectors)
        EW_TRY(ew_note(t, "No 'features' were named, so log degree, PageRank, clustering and core number were used."));
    return note_unused_columns(t, in, vectors, "");
}

ew_status ew_features_choose(ew_task *t, const ew_input *in, bool *automatic, json_t **named) {
    const json_t *items = ew_arg(in, "features");
    *automatic = !items;
    *named = NULL;
    if (!items) {
        EW_TRY(ew_arg_record(t, in, "features", json_pack("[s]", EW_AUTO)));
        return note_unused_columns(t, in, ew_usual_vectors(in), " beside '" EW_AUTO "'");
    }
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        if (ew_is_auto_item(in, item)) {
            *automatic = true;
            continue;
        }
        if (!*named)
            EW_JSON(t, *named, json_array());
        EW_TRY(ew_json_append(t, *named, json_incref(item)));
    }
    return EW_OK;
}

static ew_status recipe_input(ew_task *t, const ew_input *in, ew_recipe_input *input) {
    const char *weight = ew_arg_given(in, "weight") ? ew_arg_text(in, "weight") : in->dataset->weight;
    return ew_recipe_input_of(t, in->dataset, weight, ew_arg_text(in, "direction"), input);
}

/* An algorithm's name is kept as {"algorithm"}, so that a later node column of that name cannot take its place. */
static ew_status describe_step(ew_task *t, const ew_input *in, json_t *item, const ew_feature *feature,
                               ew_recipe_step *step) {
    const char *name = json_string_value(item);
    *step = (ew_recipe_step){feature->name, EW_FROM_COLUMN, name, ew_arbitrary_source(feature->provenance)};
    if (name && ew_table_find(&in->dataset->nodes, name))
        return EW_OK;
    if (ew_is_auto_item(in, item)) {
        step->source = EW_FROM_MODEL;
        return EW_OK;
    }
    if (name)
        EW_JSON(t, item, json_pack("{s:s}", "algorithm", name));
    step->source = ew_names_a_job(item) ? EW_FROM_JOB : EW_FROM_ALGORITHM;
    step->local = step->source == EW_FROM_ALGORITHM ? ew_local_source(feature->provenance) : NULL;
    step->revision = ew_item_reads_columns(item) ? in->dataset->revision : 0;
    step->item = ew_json_print(t, item);
    return step->item ? EW_OK : ew_failure(t);
}

static ew_status add_item(ew_task *t, const ew_input *in, json_t *item, const ew_target *target,
                          ew_recipe_builder *recipe, ew_result *out) {
    ew_feature feature;
    ew_recipe_step step;
    if (target && ew_is_labels_item(in, item, target->label)) {
        EW_TRY(ew_labels_item_fit(t, in, target->examples, ew_submodel(recipe->model, EW_NEIGHBOR_LABELS), &feature));
        step = (ew_recipe_step){feature.name, EW_FROM_MODEL, EW_NEIGHBOR_LABELS, .local = EW_NEIGHBOR_LABELS};
        return ew_recipe_add(t, recipe, &step, &feature.table);
    }
    EW_TRY(ew_is_auto_item(in, item) ? ew_auto_item_fit(t, in, ew_submodel(recipe->model, EW_AUTO), &feature)
                                     : ew_feature_columns(t, in, item, &feature));
    if (target)
        EW_TRY(ew_check_feature(t, in, target, item, &feature));
    EW_TRY(ew_record_provenance(t, out->provenance, feature.provenance));
    EW_TRY(describe_step(t, in, item, &feature, &step));
    return ew_recipe_add(t, recipe, &step, &feature.table);
}

static ew_scale_rule scale_rule(const ew_input *in) {
    ew_scale_rule rule = ew_arg_given(in, "scale") ? ew_arg_choice(in, "scale") : EW_SCALE_AUTO;
    return rule == EW_SCALE_NONE && in->algorithm->shift_invariant ? EW_SCALE_CENTER : rule;
}

ew_status ew_features_fit(ew_task *t, const ew_input *in, json_t *items, const ew_target *target, ew_result *out,
                          ew_features *x) {
    return ew_features_fit_both(t, in, items, target, out, x, NULL);
}

ew_status ew_features_fit_both(ew_task *t, const ew_input *in, json_t *items, const ew_target *target, ew_result *out,
                               ew_features *x, ew_features *standard) {
    ew_recipe_input input;
    if (!items)
        EW_TRY(default_items(t, in, &items));
    EW_TRY(recipe_input(t, in, &input));
    ew_recipe_builder recipe = ew_recipe_begin(input, ew_recipe_of(out));
    ew_phases phases = ew_phases_begin(t, (double)json_array_size(items));
    for (size_t i = 0; i < json_array_size(items); i++) {
        ew_phase(&phases, "features", 1);
        EW_TRY(add_item(t, in, json_array_get(items, i), target, &recipe, out));
    }
    ew_phases_end(&phases);
    return ew_recipe_finish(t, &recipe, scale_rule(in), x, standard);
}

typedef struct {
    const ew_input *in;
    const ew_result *model;
} replay;

static ew_status run_item_again(ew_task *t, const void *context, const char *text, ew_table *columns) {
    const replay *r = context;
    ew_feature feature;
    json_t *item;
    if (strcmp(text, EW_AUTO) == 0)
        return ew_auto_item_apply(t, r->in, ew_submodel(ew_recipe_of(r->model), EW_AUTO), columns);
    if (strcmp(text, EW_NEIGHBOR_LABELS) == 0)
        return ew_labels_item_apply(t, r->in, r->model, ew_submodel(ew_recipe_of(r->model), EW_NEIGHBOR_LABELS),
                                    columns);
    EW_JSON(t, item, json_loads(text, 0, NULL));
    EW_TRY(ew_feature_columns(t, r->in, item, &feature));
    *columns = feature.table;
    return EW_OK;
}

ew_status ew_features_replay(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes, size_t count,
                             ew_features *x) {
    return ew_features_replay_both(t, in, model, nodes, count, x, NULL);
}

ew_status ew_features_replay_both(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes,
                                  size_t count, ew_features *x, ew_features *standard) {
    ew_recipe_input input;
    EW_TRY(recipe_input(t, in, &input));
    return ew_recipe_apply(t, ew_recipe_of(model), input, (ew_item_runner){run_item_again, &(replay){in, model}}, nodes,
                           count, x, standard);
}

ew_status ew_features_values(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes, size_t count,
                             ew_table *values) {
    ew_recipe_input input;
    ew_feature_names names;
    EW_TRY(recipe_input(t, in, &input));
    EW_TRY(ew_recipe_values(t, ew_recipe_of(model), input, (ew_item_runner){run_item_again, &(replay){in, model}},
                            nodes, count, values));
    EW_TRY(ew_recipe_feature_names(t, ew_recipe_of(model), &names));
    for (uint32_t i = 0; i < values->count; i++)
        values->columns[i].name = names.items[i].name;
    return EW_OK;
}

ew_status ew_graph_is_unchanged(ew_task *t, const ew_input *in, const ew_result *model, bool *unchanged) {
    ew_recipe_input input;
    *unchanged = in->dataset->revision == model->dataset.revision;
    if (*unchanged || !ew_model_has(ew_recipe_of(model), "graph"))
        return EW_OK;
    EW_TRY(recipe_input(t, in, &input));
    return ew_recipe_is_unchanged(t, ew_recipe_of(model), input, unchanged);
}
