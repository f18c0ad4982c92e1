#include "core/catalog/table_items.h"

#include "core/catalog/feature_items.h"

const char *ew_item_name(const json_t *item) {
    static const char *const keys[] = {"as", "job", "algorithm"};
    for (size_t i = 0; i < EW_COUNT(keys); i++)
        if (json_object_get(item, keys[i]))
            return ew_json_string_at(item, keys[i]);
    return json_string_value(item);
}

/* A node column, `structure` or `auto`, beside the ids. */
static ew_status feature_result(ew_task *t, ew_input in, json_t *item, ew_result *result) {
    ew_feature feature;
    EW_TRY(ew_dataset_load(t, &result->dataset));
    in.dataset = &result->dataset;
    EW_TRY(ew_feature_columns(t, &in, item, &feature));
    EW_TRY(ew_catalog_start_rows(t, EW_ROW_PER_NODE, in.dataset, result));
    for (uint32_t i = 0; i < feature.table.count; i++)
        if (!ew_table_find(&result->table, feature.table.columns[i].name))
            EW_TRY(ew_table_add(t, &result->table, feature.table.columns[i]));
    result->provenance = feature.provenance;
    return EW_OK;
}

ew_status ew_item_result(ew_task *t, const ew_input *in, json_t *item, json_t *provenance, const ew_result **result) {
    const char *job = ew_json_string_at(item, "job");
    const char *name = json_is_string(item) ? json_string_value(item) : ew_json_string_at(item, "algorithm");
    const ew_algorithm *algorithm = name ? ew_catalog_find(name) : NULL;
    ew_result *made;
    EW_NEW(t, made, 1);
    *result = made;
    if (job) {
        EW_TRY(in->resolver->job(t, in->resolver->context, job, result));
        EW_TRY(ew_catalog_require(t, (*result)->algorithm, &algorithm));
    } else if (algorithm) {
        json_t *used;
        EW_TRY(ew_run_inline(t, in, algorithm, json_object_get(item, "params"), made, &used));
        made->params = used;
        made->dataset = *in->dataset;
    } else {
        made->dataset = *in->dataset;
        EW_TRY(feature_result(t, *in, item, made));
    }
    EW_TRY(ew_record_provenance(t, provenance, (*result)->provenance));
    return algorithm ? ew_record_run(t, provenance, in, algorithm, (*result)->params) : EW_OK;
}
