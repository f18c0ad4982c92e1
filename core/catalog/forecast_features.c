#include "core/catalog/forecast_features.h"

#include "core/catalog/labels_item.h"
#include "core/catalog/written_columns.h"

enum { MAX_LISTING_LENGTH = 400 };

#define DATED_ITEMS "forecast/items"

typedef struct {
    const ew_input *in;
    json_t *items;
    json_t *provenance; /* of the training; NULL in `predict`, which checks nothing */
} dated_items;

/* Whether a feature could know a label before its time. */
static ew_status check_origins(ew_task *t, const ew_input *in, const char *name, json_t *provenance) {
    const char *const hidden[] = {ew_arg_text(in, "label"), ew_arg_text(in, "label_time")};
    EW_TRY(ew_record_origins_of_read(t, provenance, in->dataset));
    for (size_t i = 0; i < EW_COUNT(hidden); i++)
        if (ew_has_read(provenance, hidden[i]))
            return ew_fail_param(t, EW_INVALID_PARAMETER, "features",
                                 "The feature '%s' rests on the column '%s', and would give the answers away. Leave it "
                                 "out: '" EW_AUTO "' has the neighbours' labels as they were known at each cut.",
                                 name, hidden[i]);
    if (json_array_size(json_object_get(provenance, "named")) == 0)
        return EW_OK;
    return ew_fail_param(t, EW_INVALID_PARAMETER, "features",
                         "The feature '%s' lists nodes, which may have been chosen by what was known only later. Leave "
                         "it out: '" EW_AUTO "' has the nearness to the labels that were known at each cut.",
                         name);
}

static ew_status check_dated(ew_task *t, const dated_items *d, const ew_feature *feature) {
    const char *arbitrary = ew_arbitrary_source(feature->provenance), *local = ew_local_source(feature->provenance);
    EW_TRY(check_origins(t, d->in, feature->name, feature->provenance));
    if (arbitrary || local)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "features",
                             "The numbers of %s mean something else at each cut, so a forecast cannot learn from them. "
                             "Leave '%s' out.",
                             arbitrary ? arbitrary : local, feature->name);
    return ew_record_provenance(t, d->provenance, feature->provenance);
}

/* A date that is yet to come at the cut was not known then. */
static float number_at_cut(const ew_past *past, double ticks_a_second, const ew_column *c, size_t element) {
    double number = ew_element_number(c, element), passed = past->cut - number * ticks_a_second;
    return (float)(c->type != EW_TIME ? number : passed > 0 ? passed : NAN);
}

/* Adds a column of floats for each place of a column of numbers. */
static ew_status add_places(ew_task *t, const ew_past *past, double ticks_a_second, const char *name,
                            const ew_column *c, ew_table *features) {
    uint32_t first = features->count;
    for (size_t place = 0; place < ew_feature_width(c); place++) {
        const char *own = c->shape == EW_SCALAR ? name : ew_format(t, "%s_%zu", name, place);
        while (own && ew_table_find(features, own))
            own = ew_format(t, "%s_", own);
        if (!own || !ew_table_add_scalars(t, features, own, EW_F32))
            return ew_failure(t);
    }
    for (size_t u = 0; u < features->rows; u++)
        for (ew_places at = ew_places_of(c, u); ew_next_place(&at);)
            ((float *)features->columns[first + at.place].values)[u] =
                ew_is_null(c, u) ? NAN
                : at.stored      ? number_at_cut(past, ticks_a_second, c, at.element)
                                 : 0;
    return ew_check(t);
}

typedef struct {
    dated_items list;
    double ticks_a_second;
} dated_context;

static ew_status add_dated_items(ew_task *t, const void *context, const ew_past *past, ew_table *features) {
    const dated_context *d = context;
    ew_input in = *d->list.in;
    in.dataset = &past->dataset;
    for (size_t i = 0; i < json_array_size(d->list.items); i++) {
        ew_feature feature;
        EW_TRY(ew_feature_columns(t, &in, json_array_get(d->list.items, i), &feature));
        if (d->list.provenance)
            EW_TRY(check_dated(t, &d->list, &feature));
        for (const ew_column *c = feature.table.columns; c < feature.table.columns + feature.table.count; c++) {
            bool plain = feature.table.count == 1 || strcmp(c->name, "score") == 0;
            const char *name = plain ? feature.name : ew_format(t, "%s_%s", feature.name, c->name);
            if (!ew_is_coded(c->type) && !c->categorical && c->shape != EW_RAGGED)
                EW_TRY(add_places(t, past, d->ticks_a_second, name, c, features));
        }
    }
    return EW_OK;
}

static ew_status lend_items(ew_task *t, dated_items list, ew_forecast_source *source) {
    ew_block_source view = ew_block_source_of(list.in);
    dated_context context = {list, EW_MAX(source->outcomes.line.edges.ticks_a_second, 1)};
    source->direction = view.direction;
    source->weight = view.weight;
    source->add_named = json_array_size(list.items) ? add_dated_items : NULL;
    source->context = ew_copy(t, &context, sizeof context);
    return source->context ? EW_OK : ew_failure(t);
}

static bool is_timeless(const ew_input *in, const ew_forecast_model *model, json_t *item) {
    const ew_column *c = json_is_string(item) ? ew_table_find(&in->dataset->nodes, json_string_value(item)) : NULL;
    return c ? c->type != EW_TIME || model->ticks_a_second == 0 : ew_names_a_job(item);
}

static ew_status fit_timeless(ew_task *t, const ew_input *in, json_t *items, ew_feature_block *block, ew_result *out) {
    for (size_t i = 0; i < json_array_size(items); i++) {
        ew_scope scope = ew_scope_open(t);
        ew_feature feature;
        EW_TRY(ew_feature_columns(t, in, json_array_get(items, i), &feature));
        EW_TRY(check_origins(t, in, feature.name, feature.provenance));
        ew_scope_close(t, scope);
    }
    EW_TRY(ew_features_fit(t, in, items, NULL, out, &block->x));
    return ew_recipe_feature_names(t, ew_recipe_of(out), &block->names);
}

ew_status ew_forecast_features_fit(ew_task *t, const ew_input *in, ew_forecast_model *model, ew_forecast_source *source,
                                   ew_result *out) {
    const ew_column *vectors = ew_usual_vectors(in);
    json_t *named, *dated, *timeless;
    bool has_vectors = false;
    EW_TRY(ew_features_choose(t, in, &model->automatic, &named));
    EW_JSON(t, dated, json_array());
    EW_JSON(t, timeless, json_array());
    for (size_t i = 0; i < json_array_size(named); i++) {
        json_t *item = json_array_get(named, i);
        has_vectors |= vectors && json_is_string(item) && strcmp(json_string_value(item), vectors->name) == 0;
        if (!(model->automatic && ew_is_labels_item(in, item, ew_arg_text(in, "label"))))
            EW_TRY(ew_json_append(t, is_timeless(in, model, item) ? timeless : dated, json_incref(item)));
    }
    if (model->automatic && vectors && !has_vectors)
        EW_TRY(ew_json_append(t, timeless, ew_json_text(vectors->name)));
    source->timeless = (ew_feature_block){0};
    if (json_array_size(timeless))
        EW_TRY(fit_timeless(t, in, timeless, &source->timeless, out));
    const char *text = ew_json_print(t, dated);
    EW_TRY(text ? ew_model_put_text(t, out->model, DATED_ITEMS, text) : ew_failure(t));
    return lend_items(t, (dated_items){in, dated, out->provenance}, source);
}

static ew_status list_name(ew_task *t, const char *name, ew_dictionary *listed, ew_buffer *text) {
    uint32_t before = listed->strings.count, number;
    EW_TRY(ew_dictionary_add(t, listed, ew_text_of(name), &number));
    if (number < before || text->size >= MAX_LISTING_LENGTH)
        return EW_OK;
    EW_TRY(ew_buffer_printf(t, text, "%s'%.64s'", before ? ", " : "", name));
    return text->size < MAX_LISTING_LENGTH ? EW_OK : ew_buffer_printf(t, text, " and so on");
}

ew_status ew_note_timeless_features(ew_task *t, const ew_input *in, const ew_forecast_source *source,
                                    const ew_result *out) {
    const ew_table *nodes = &in->dataset->nodes;
    ew_dictionary listed = {0};
    ew_buffer text = {0};
    for (size_t i = 0; i < source->timeless.names.count; i++)
        EW_TRY(list_name(t, source->timeless.names.items[i].name, &listed, &text));
    for (const ew_column *c = nodes->columns + 1; c < nodes->columns + nodes->count; c++)
        if (ew_has_read(out->provenance, c->name))
            EW_TRY(list_name(t, c->name, &listed, &text));
    return text.size ? ew_note(t,
                               "These node columns and jobs have no history, so every cut saw them as they are today: "
                               "%s. If they reflect later events, the figures are too good.",
                               (const char *)text.data)
                     : EW_OK;
}

ew_status ew_forecast_features_replay(ew_task *t, const ew_input *in, const ew_result *trained,
                                      ew_forecast_source *source) {
    const char *text;
    json_t *dated;
    source->timeless = (ew_feature_block){0};
    if (ew_model_has(ew_recipe_of(trained), "steps")) {
        EW_TRY(ew_features_replay(t, in, trained, NULL, in->dataset->nodes.rows, &source->timeless.x));
        EW_TRY(ew_recipe_feature_names(t, ew_recipe_of(trained), &source->timeless.names));
    }
    EW_TRY(ew_model_get_text(t, trained->model, DATED_ITEMS, &text));
    EW_JSON(t, dated, json_loads(text, 0, NULL));
    return lend_items(t, (dated_items){in, dated}, source);
}

ew_status ew_distinguish_timeless(ew_task *t, const ew_forecast_model *model, ew_feature_names names) {
    for (ew_feature_name *f = names.items; f < names.items + names.count; f++)
        while (ew_strings_scan(&model->names, ew_text_of(f->name)) != EW_NONE)
            if (!(f->name = ew_format(t, "%s_", f->name)))
                return ew_failure(t);
    return EW_OK;
}
