#include "core/catalog/node_groups.h"

#include "core/table/order.h"

/* For keys from `least` to `least + span`, such as the codes of text and most numbers of groups. */
static ew_status group_by_table(ew_task *t, const ew_column *c, ew_node n, uint64_t least, uint64_t span,
                                ew_node *first) {
    ew_node *first_with;
    EW_NEW(t, first_with, span + 1);
    memset(first_with, 0xff, (span + 1) * sizeof *first_with);
    for (ew_node u = 0; u < n; u++)
        if (first[u] != EW_NONE) {
            ew_node *known = &first_with[ew_key_of_cell(c, u) - least];
            first[u] = *known = EW_MIN(*known, u);
        }
    ew_free(t, first_with);
    return EW_OK;
}

static ew_status group_by_sorting(ew_task *t, const ew_column *c, ew_node n, ew_node *first) {
    ew_keyed *cells;
    size_t count = 0;
    EW_NEW(t, cells, 2 * (size_t)n);
    for (ew_node u = 0; u < n; u++)
        if (first[u] != EW_NONE)
            cells[count++] = (ew_keyed){ew_key_of_cell(c, u), {u}};
    ew_sort_keyed(cells, count, cells + n);
    for (size_t i = 1; i < count; i++)
        if (cells[i].key == cells[i - 1].key)
            first[cells[i].index] = first[cells[i - 1].index];
    ew_free(t, cells);
    return EW_OK;
}

ew_status ew_arg_node_groups(ew_task *t, const ew_input *in, const char *name, const ew_column **column,
                             ew_node **first) {
    *first = NULL;
    EW_TRY(ew_arg_column(t, in, name, column));
    if (!*column)
        return EW_OK;
    const ew_column c = **column;
    if (c.shape != EW_SCALAR)
        return ew_fail_param(t, EW_INVALID_PARAMETER, name,
                             "'%s' needs a column with one value for each node, and '%s' holds several.", name, c.name);
    ew_node n = (ew_node)in->dataset->nodes.rows, *group;
    uint64_t least = UINT64_MAX, most = 0;
    EW_NEW(t, group, n);
    *first = group;
    for (ew_node u = 0; u < n; u++) {
        group[u] = ew_is_null(&c, u) ? EW_NONE : u;
        if (group[u] != EW_NONE) {
            least = EW_MIN(least, ew_key_of_cell(&c, u));
            most = EW_MAX(most, ew_key_of_cell(&c, u));
        }
    }
    return most - least < 4 * (uint64_t)n ? group_by_table(t, &c, n, least, most - least, group)
                                          : group_by_sorting(t, &c, n, group);
}

ew_status ew_add_group_names(ew_task *t, ew_result *out, const char *name, const ew_column *column,
                             const size_t *nodes) {
    ew_column names;
    EW_TRY(ew_column_take(t, column, nodes, out->table.rows, &names));
    names.name = name;
    names.alias = NULL;
    names.categorical = names.type == EW_I64;
    return ew_table_add(t, &out->table, names);
}
