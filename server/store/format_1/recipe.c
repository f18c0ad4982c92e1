/* A feature list was kept as JSON, with a step for each item:
 *
 *     "recipe": [{"name": "city", "item": "city", "columns": [{"name": "city", "width": 1, "categories": ["Oslo"]}]}]
 *
 * An item that is text is a node column. The columns of any other were packed as the table "kept STEP", behind a
 * column of ids that had strings only if the item named a job. */
#include "core/learn/recipe/recipe.h"
#include "core/catalog/feature_items.h"
#include "core/catalog/filters.h"
#include "core/learn/model/stored_table.h"
#include "server/store/format_1/models.h"

static ew_status put_text(ew_task *t, ew_model m, const char *name, const char *text) {
    return text ? ew_model_put_text(t, m, name, text) : ew_model_damaged(t, m, name, "is missing");
}

static ew_status upgrade_encoder(ew_task *t, const json_t *encoder, ew_model m) {
    const json_t *categories = json_object_get(encoder, "categories");
    EW_TRY(put_text(t, m, "column", ew_json_string_at(encoder, "name")));
    return categories ? ew_upgrade_names(t, categories, m, "categories")
                      : ew_model_put_integer(t, m, "width", ew_json_integer_at(encoder, "width"));
}

/* Numbered groups are joined by id. Theirs were not kept, but unless the model had a filter they are its graph's. */
static ew_status upgrade_kept(ew_task *t, const ew_old_model *old, size_t step, bool groups, ew_model m) {
    const char *name = ew_format(t, "kept %zu", step);
    ew_bundle parts = *old->parts;
    ew_table kept;
    parts.header = old->settings;
    EW_TRY(name ? ew_unpack_table(t, &parts, name, false, &kept) : ew_failure(t));
    ew_strings ids = groups ? old->result->dataset.node_ids : kept.columns[0].strings;
    EW_TRY(ew_model_put_strings(t, m, "kept_ids", ids));
    return ew_table_save(t, &(ew_table){kept.rows, kept.count - 1, kept.columns + 1}, ew_submodel(m, "kept"));
}

/* Whether an item may rest on the arbitrary numbers that tie its model, and so must never be computed again. */
static bool is_tied(const ew_old_model *old, const char *name, const char *item) {
    const ew_algorithm *algorithm = ew_catalog_find(name);
    const char *tie = ew_json_string_at(old->settings, "tied_by");
    return tie && (strstr(item, tie) || (algorithm && (algorithm->arbitrary || algorithm->apply)));
}

static ew_status upgrade_step(ew_task *t, const ew_old_model *old, size_t index, ew_model m) {
    const json_t *step = json_array_get(json_object_get(old->settings, "recipe"), index);
    json_t *item = json_object_get(step, "item"), *encoders = json_object_get(step, "columns"), *encoder;
    const char *name = ew_json_string_at(step, "name");
    bool has_categories = false, from_job = ew_names_a_job(item);
    size_t i;
    EW_TRY(put_text(t, m, "name", name));
    EW_TRY(put_text(t, m, "source", json_is_string(item) ? "column" : from_job ? "job" : "algorithm"));
    const char *text = json_is_object(item) ? ew_json_print(t, item) : json_string_value(item);
    EW_TRY(put_text(t, m, "item", text));
    if (name && text && ew_item_reads_columns(item) && !is_tied(old, name, text))
        EW_TRY(ew_model_put_integer(t, m, "revision", old->result->dataset.revision));
    EW_TRY(ew_model_put_integer(t, m, "encoders", (int64_t)json_array_size(encoders)));
    json_array_foreach(encoders, i, encoder) {
        has_categories |= json_object_get(encoder, "categories") != NULL;
        EW_TRY(upgrade_encoder(t, encoder, ew_submodel(m, "encoder/%zu", i)));
    }
    if (json_is_string(item))
        return EW_OK;
    bool groups = has_categories && !from_job; /* an algorithm that gave categories had numbered groups */
    if (groups)
        EW_TRY(put_text(t, m, "arbitrary", name));
    return upgrade_kept(t, old, index, groups, m);
}

/* The graph was known as [revision, nodes, direction, weight, ...], and is known by its digest instead. */
static ew_status upgrade_identity(ew_task *t, const ew_old_model *old, ew_model m) {
    const char *direction, *weight;
    json_int_t ignored;
    const ew_dataset *filtered;
    const ew_node *original;
    ew_recipe_input input;
    if (json_unpack(json_object_get(old->settings, "graph"), "[I, I, s, s]", &ignored, &ignored, &direction, &weight))
        return ew_model_damaged(t, m, "graph", "is missing");
    EW_TRY(ew_filters_apply(t, old->trained_on, old->result->params, &filtered, &original));
    ew_dataset loaded = *filtered;
    EW_TRY(ew_dataset_load(t, &loaded));
    filtered = &loaded;
    EW_TRY(ew_recipe_input_of(t, filtered, weight, direction, &input));
    return ew_model_put_text(t, m, "graph", input.identity);
}

ew_status ew_upgrade_recipe(ew_task *t, const ew_old_model *old, ew_model m) {
    size_t steps = json_array_size(json_object_get(old->settings, "recipe"));
    EW_TRY(ew_model_put_integer(t, m, "steps", (int64_t)steps));
    EW_TRY(upgrade_identity(t, old, m));
    for (size_t i = 0; i < steps; i++)
        EW_TRY(upgrade_step(t, old, i, ew_submodel(m, "%zu", i)));
    return ew_upgrade_scaling(t, old, "scaling", ew_submodel(m, "scaling"));
}
