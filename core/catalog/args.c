#include "core/catalog/args.h"

#include <assert.h>
#include <inttypes.h>

#include "core/catalog/pairs.h"
#include "core/dataset/near_miss.h"

static const ew_param *param_of(const ew_input *in, const char *name) {
    const ew_param *p = ew_param_find((ew_param_lists){ew_own_params(in->algorithm), ew_common_params, NULL}, name);
    assert(p); /* an entry reads only the parameters that it declares */
    return p;
}

int ew_arg_choice(const ew_input *in, const char *name) {
    return ew_choice_index(param_of(in, name)->choices, ew_arg_text(in, name));
}

ew_status ew_arg_fit(ew_task *t, const ew_input *in, const char *name, int64_t max, int64_t *value) {
    if (ew_arg_given(in, name)) {
        *value = ew_arg_integer(in, name);
        if (*value > max)
            return ew_fail_param(t, EW_INVALID_PARAMETER, name,
                                 "'%s' is %" PRId64 ", but this graph allows %" PRId64 " at most.", name, *value, max);
        return EW_OK;
    }
    json_t *default_value;
    EW_TRY(ew_param_default(t, param_of(in, name), &default_value));
    *value = EW_MIN(json_integer_value(default_value), max);
    return ew_arg_record(t, in, name, json_integer(*value));
}

/* The table whose columns a parameter names, and what its rows are called. */
static const ew_table *table_of(const ew_input *in, const ew_param *p, const char **what) {
    assert(ew_is_column_param(p));
    bool nodes = p->type == EW_PARAM_NODE_COLUMN, edges = p->type == EW_PARAM_EDGE_COLUMN;
    *what = nodes ? "node" : edges ? "edge" : "member";
    return nodes ? &in->dataset->nodes : edges ? &in->dataset->edges : &in->dataset->members;
}

/* Points *column at a loaded copy, if it is only declared. */
static ew_status load_column(ew_task *t, const ew_input *in, const ew_column **column) {
    if (in->binding || !(*column)->source)
        return EW_OK;
    ew_column *copy = ew_copy(t, *column, sizeof *copy);
    *column = copy;
    return copy ? ew_column_load(t, copy) : ew_failure(t);
}

ew_status ew_arg_column(ew_task *t, const ew_input *in, const char *name, const ew_column **column) {
    const ew_param *p = param_of(in, name);
    const char *what;
    const ew_table *table = table_of(in, p, &what);
    const char *given = ew_arg_text(in, name), *wanted = given ? given : p->default_value;
    *column = given ? ew_table_find_given(table, given) : wanted ? ew_table_find_usual(table, wanted) : NULL;
    if (*column) {
        EW_TRY(load_column(t, in, column));
        return ew_arg_record(t, in, name, ew_json_text((*column)->name));
    }
    if (!p->required && (!given || strcmp(given, "none") == 0))
        return EW_OK;
    return ew_table_require(t, table, what, name, wanted, column);
}

ew_status ew_arg_columns(ew_task *t, const ew_input *in, const char *name, ew_table *columns) {
    const char *what;
    const ew_table *table = table_of(in, param_of(in, name), &what);
    const json_t *given = ew_arg(in, name);
    *columns = (ew_table){.rows = table->rows};
    if (!given)
        return EW_OK;
    json_t *stored_names;
    EW_JSON(t, stored_names, json_array());
    for (size_t i = 0; i < json_array_size(given); i++) {
        const ew_column *c;
        EW_TRY(ew_table_require(t, table, what, name, json_string_value(json_array_get(given, i)), &c));
        if (ew_table_find(columns, c->name))
            continue;
        EW_TRY(load_column(t, in, &c));
        EW_TRY(ew_table_add(t, columns, *c));
        EW_TRY(ew_json_append(t, stored_names, ew_json_text(c->name)));
    }
    return ew_arg_record(t, in, name, json_incref(stored_names));
}

ew_status ew_arg_nodes(ew_task *t, const ew_input *in, const char *name, ew_node **nodes, size_t *count) {
    const json_t *ids = ew_arg(in, name);
    *nodes = NULL;
    *count = !ids ? 0 : json_is_array(ids) ? json_array_size(ids) : 1;
    if (!ids)
        return EW_OK;
    ew_dictionary index;
    EW_TRY(ew_node_index(t, in->dataset, &index));
    EW_NEW(t, *nodes, *count);
    for (size_t i = 0; i < *count; i++) {
        const json_t *id = json_is_array(ids) ? json_array_get(ids, i) : ids;
        EW_TRY(ew_node_require(t, in->dataset, &index, name, ew_text_of(json_string_value(id)), *nodes + i));
    }
    return EW_OK;
}

ew_status ew_arg_pairs(ew_task *t, const ew_input *in, const char *name, ew_node **sources, ew_node **targets,
                       size_t *count) {
    const json_t *pairs = ew_arg(in, name);
    *sources = *targets = NULL;
    *count = 0;
    if (!pairs)
        return EW_OK;
    return ew_pairs_find(t, pairs, in->dataset, name, sources, targets, count);
}
