#include "core/catalog/feature_checks.h"

#include "core/catalog/written_columns.h"

/* One parameter's list of nodes, as it falls on this graph. */
typedef struct {
    const ew_input *in;
    const json_t *item;
    const char *parameter;
    const json_t *ids;
    ew_node *nodes; /* for each id; EW_NONE if this graph lacks it */
} node_list;

static ew_status run_without(ew_task *t, const void *context, const bool *hidden, ew_table *columns) {
    const node_list *list = context;
    json_t *reduced, *ids;
    ew_feature feature;
    EW_JSON(t, ids, json_array());
    EW_JSON(t, reduced, json_deep_copy(list->item));
    for (size_t i = 0; i < json_array_size(list->ids); i++)
        if (list->nodes[i] == EW_NONE || !hidden[list->nodes[i]])
            EW_TRY(ew_json_append(t, ids, json_copy(json_array_get(list->ids, i))));
    EW_TRY(ew_json_set(t, json_object_get(reduced, "params"), list->parameter, json_incref(ids)));
    EW_TRY(ew_feature_columns(t, list->in, reduced, &feature));
    *columns = feature.table;
    return EW_OK;
}

/* The list must be the item's own and its only one, and the numbers of different runs must compare. */
static bool can_run_without(const node_list *list, const ew_feature *feature) {
    return json_equal(json_object_get(json_object_get(list->item, "params"), list->parameter), list->ids) &&
           json_array_size(json_object_get(feature->provenance, "named")) == 1 &&
           !ew_arbitrary_source(feature->provenance);
}

static ew_status check_list(ew_task *t, const ew_target *target, node_list list, ew_feature *feature) {
    ew_dictionary index;
    bool *is_named;
    EW_TRY(ew_node_index(t, list.in->dataset, &index));
    EW_NEW(t, list.nodes, json_array_size(list.ids));
    EW_NEW(t, is_named, target->truth->rows);
    for (size_t i = 0; i < json_array_size(list.ids); i++) {
        list.nodes[i] = ew_dictionary_find(&index, ew_text_of(json_string_value(json_array_get(list.ids, i))));
        if (list.nodes[i] != EW_NONE)
            is_named[list.nodes[i]] = true;
    }
    ew_named_nodes named = {feature->name, list.parameter, is_named,
                            can_run_without(&list, feature) ? run_without : NULL, &list};
    EW_TRY(ew_prevent_leakage(t, target, &named, &feature->table));
    ew_free(t, is_named);
    return EW_OK;
}

ew_status ew_check_feature(ew_task *t, const ew_input *in, const ew_target *target, const json_t *item,
                           ew_feature *feature) {
    EW_TRY(ew_record_origins_of_read(t, feature->provenance, in->dataset));
    if (ew_has_read(feature->provenance, target->label))
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, "features",
            "The feature '%s' %s the label '%s', and would give the answers away. Leave it out.", feature->name,
            json_is_string(item) && strcmp(feature->name, target->label) == 0 ? "is" : "was made from", target->label);
    const json_t *record;
    size_t i;
    json_array_foreach(json_object_get(feature->provenance, "named"), i, record) {
        node_list list = {in, item, ew_json_string_at(record, "parameter"), json_object_get(record, "nodes")};
        EW_TRY(check_list(t, target, list, feature));
    }
    return ew_note_separation(t, target, feature->name, &feature->table);
}
