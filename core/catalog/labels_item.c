#include "core/catalog/labels_item.h"

#include "core/catalog/supervised.h"
#include "core/learn/tasks/current_labels.h"

bool ew_is_labels_item(const ew_input *in, const json_t *item, const char *label) {
    const char *name = json_is_string(item) ? json_string_value(item) : ew_json_string_at(item, "algorithm");
    const json_t *params = json_object_get(item, "params");
    const char *given = ew_json_string_at(params, "label");
    if (!name || strcmp(name, EW_NEIGHBOR_LABELS) != 0 ||
        (json_is_string(item) && ew_table_find(&in->dataset->nodes, name)))
        return false;
    return json_object_size(params) == (given && strcmp(given, label) == 0 ? 1 : 0);
}

const ew_column *ew_trained_split_column(const ew_table *nodes, const json_t *params) {
    const char *name = ew_json_string_at(params, "split");
    if (!name)
        return ew_table_find_usual(nodes, "split");
    return strcmp(name, "none") == 0 ? NULL : ew_table_find(nodes, name);
}

ew_status ew_read_current_labels(ew_task *t, const ew_input *in, const ew_result *trained, ew_block_source *source) {
    const ew_table *nodes = &in->dataset->nodes;
    const ew_column *split = ew_trained_split_column(nodes, trained->params), *label;
    EW_TRY(ew_learned_label(t, in, trained, &label));
    return ew_current_labels(t, (ew_training_record){trained->model, &trained->dataset, &trained->table}, label, split,
                             source);
}

static ew_status add_blocks(ew_task *t, ew_auto_features *f, ew_table *columns) {
    static const char *const names[EW_AUTO_BLOCKS] = {[EW_BLOCK_LABELS_HOP_1] = EW_NEIGHBOR_LABELS "_hop1",
                                                      [EW_BLOCK_LABELS_HOP_2] = EW_NEIGHBOR_LABELS "_hop2",
                                                      [EW_BLOCK_LABELS_FAR] = EW_NEIGHBOR_LABELS "_hop3to6",
                                                      [EW_BLOCK_RELATION_LABELS] = EW_NEIGHBOR_LABELS "_by_relation"};
    for (ew_auto_block block = 0; block < EW_AUTO_BLOCKS; block++) {
        ew_feature_block made;
        if (!ew_has_block(ew_auto_features_available(f), block))
            continue;
        EW_TRY(ew_auto_features_make(t, f, block, NULL, 0, &made));
        ew_column column = {names[block], EW_F32, EW_FIXED, (uint32_t)made.x.columns, .values = made.x.dense.values};
        EW_TRY(ew_table_add(t, columns, column));
    }
    ew_auto_features_close(t, f);
    return EW_OK;
}

ew_status ew_labels_item_fit(ew_task *t, const ew_input *in, const ew_examples *e, ew_model m, ew_feature *feature) {
    ew_block_source source = ew_block_source_of(in);
    ew_auto_features *f;
    source.examples = e;
    *feature = (ew_feature){EW_NEIGHBOR_LABELS, {in->dataset->nodes.rows}};
    EW_JSON(t, feature->provenance, json_object());
    EW_TRY(ew_deal_source_folds(t, &source));
    EW_TRY(ew_auto_features_fit(t, &source, EW_BLOCKS_NEEDING_LABELS, m, &f));
    return add_blocks(t, f, &feature->table);
}

ew_status ew_labels_item_apply(ew_task *t, const ew_input *in, const ew_result *trained, ew_model m,
                               ew_table *columns) {
    ew_block_source source = ew_block_source_of(in);
    ew_auto_features *f;
    *columns = (ew_table){in->dataset->nodes.rows};
    EW_TRY(ew_read_current_labels(t, in, trained, &source));
    EW_TRY(ew_auto_features_load(t, &source, EW_BLOCKS_NEEDING_LABELS & ew_auto_features_stored(m), m, &f));
    return add_blocks(t, f, columns);
}
