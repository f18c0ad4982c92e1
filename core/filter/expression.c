#include "core/filter/expression.h"

#include "core/sql/comparisons.h"

/* A copy of the table, with the columns loaded that SQLite will read. */
static ew_status load_what_is_read(ew_task *t, const ew_table *table, ew_sql_expression expression, ew_table *loaded) {
    bool *reads;
    *loaded = *table;
    EW_NEW(t, reads, table->count);
    EW_TRY(ew_sql_check(t, table, expression, reads));
    if (!(loaded->columns = ew_copy(t, table->columns, table->count * sizeof(ew_column))))
        return ew_failure(t);
    for (uint32_t i = 0; i < table->count; i++)
        if (reads[i])
            EW_TRY(ew_column_load(t, &loaded->columns[i]));
    return EW_OK;
}

ew_status ew_mask_where(ew_task *t, const ew_table *table, ew_sql_expression expression, ew_mask *mask) {
    ew_task reader; /* holds the columns, so that a mask that is remembered does not */
    ew_table loaded;
    bool plain;
    EW_TRY(ew_narrow_by_comparisons(t, table, expression, mask, &plain));
    if (plain)
        return EW_OK;
    ew_task_open_child(&reader, t);
    reader.for_cache = false;
    ew_status status = load_what_is_read(&reader, table, expression, &loaded);
    if (status == EW_OK)
        status = ew_sql_narrow(t, &loaded, expression, mask);
    ew_task_close(&reader);
    return status;
}

typedef struct {
    const ew_table *table;
    ew_sql_expression expression;
} mask_request;

static ew_status build_mask(ew_task *t, const void *request, const void **value) {
    const mask_request *r = request;
    ew_mask mask = {r->table->rows};
    EW_TRY(ew_mask_where(t, r->table, r->expression, &mask));
    *value = mask.keep;
    return EW_OK;
}

ew_status ew_nodes_where(ew_task *t, const ew_dataset *d, const char *parameter, const char *text,
                         const uint8_t **keep) {
    const char *key = ew_format(t, "nodes where %s", text);
    const void *value;
    if (!key)
        return ew_failure(t);
    EW_TRY(ew_remember(t, d, key, build_mask, &(mask_request){&d->nodes, {text, parameter, "nodes"}}, &value));
    *keep = value;
    return EW_OK;
}

ew_status ew_expression_check(ew_task *t, const ew_table *table, ew_sql_expression expression) {
    bool plain;
    EW_TRY(ew_narrow_by_comparisons(t, table, expression, NULL, &plain));
    return plain ? EW_OK : ew_sql_check(t, table, expression, NULL);
}
