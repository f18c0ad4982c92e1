#include "core/filter/expression.h"

#include "core/sql/comparisons.h"

ew_status ew_mask_where(ew_task *t, const ew_table *table, ew_sql_expression expression, ew_mask *mask) {
    bool plain;
    EW_TRY(ew_narrow_by_comparisons(t, table, expression, mask, &plain));
    return plain ? EW_OK : ew_sql_narrow(t, table, expression, mask);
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
    return plain ? EW_OK : ew_sql_check(t, table, expression);
}
