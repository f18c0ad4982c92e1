#include "server/graphs/removal.h"

#include "core/catalog/pairs.h"
#include "core/dataset/near_miss.h"
#include "core/filter/expression.h"

enum { NODES, EDGES, MEMBERS, TABLES };

static const char *const table_names[TABLES] = {"nodes", "edges", "members"};
static const char *const row_names[TABLES] = {"node", "edge", "member"};

/* The members of an object that has one for each table. */
static ew_status by_table(ew_task *t, const json_t *args, const char *parameter, json_t *values[TABLES]) {
    const char *key;
    json_t *value;
    memset(values, 0, TABLES * sizeof(json_t *));
    json_object_foreach(json_object_get(args, parameter), key, value) {
        int table = 0;
        while (table < TABLES && strcmp(key, table_names[table]) != 0)
            table++;
        if (table == TABLES)
            return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                                 "'%s' has the members nodes, edges and members, and not '%.64s'.", parameter, key);
        values[table] = json_is_null(value) ? NULL : value;
    }
    return EW_OK;
}

static ew_status read_matching(ew_task *t, const json_t *args, const ew_dataset *d, uint8_t *gone[TABLES]) {
    const ew_table *tables[TABLES] = {&d->nodes, &d->edges, &d->members};
    json_t *expressions[TABLES];
    EW_TRY(by_table(t, args, "matching", expressions));
    for (int i = 0; i < TABLES; i++) {
        ew_sql_expression expression = {json_string_value(expressions[i]), "matching", table_names[i]};
        ew_mask mask = {tables[i]->rows};
        if (!expressions[i])
            continue;
        if (!expression.text)
            return ew_fail_param(t, EW_INVALID_PARAMETER, "matching",
                                 "'matching' holds expressions as text, as in {\"edges\": \"amount < 10\"}.");
        if (i == MEMBERS && d->members.rows == 0)
            return ew_fail_param(t, EW_INVALID_PARAMETER, "matching", "The graph has no members to match.");
        EW_TRY(ew_mask_where(t, tables[i], expression, &mask));
        EW_TRY(ew_note(t, "Of the %s, %zu matched.", table_names[i], ew_mask_count(&mask)));
        gone[i] = mask.keep;
    }
    return EW_OK;
}

static ew_status mark_members(ew_task *t, const json_t *args, const ew_dataset *d, uint8_t **gone) {
    ew_dictionary index;
    ew_names ids;
    EW_TRY(ew_json_names(t, json_object_get(args, "members"), &ids));
    if (ids.count == 0)
        return EW_OK;
    EW_TRY(ew_dictionary_over(t, &d->member_ids, &index));
    if (!*gone)
        EW_NEW(t, *gone, d->members.rows);
    for (size_t i = 0; i < ids.count; i++) {
        uint32_t member = ew_dictionary_find(&index, ew_text_of(ids.items[i]));
        if (member == EW_NONE)
            return ew_fail_param(t, EW_INVALID_PARAMETER, "members", "The graph has no member '%.120s'.", ids.items[i]);
        (*gone)[member] = 1;
    }
    return EW_OK;
}

static ew_status mark_nodes(ew_task *t, const json_t *args, const ew_dataset *d, uint8_t **gone) {
    ew_dictionary index;
    ew_names ids;
    EW_TRY(ew_json_names(t, json_object_get(args, "nodes"), &ids));
    if (ids.count == 0)
        return EW_OK;
    EW_TRY(ew_node_index(t, d, &index));
    if (!*gone)
        EW_NEW(t, *gone, d->nodes.rows);
    for (size_t i = 0; i < ids.count; i++) {
        ew_node u;
        EW_TRY(ew_node_require(t, d, &index, "nodes", ew_text_of(ids.items[i]), &u));
        (*gone)[u] = 1;
    }
    return EW_OK;
}

ew_status ew_read_removal(ew_task *t, const json_t *args, const ew_dataset *d, ew_removal *removal, bool *any) {
    const json_t *edges = json_object_get(args, "edges");
    uint8_t *gone[TABLES] = {0};
    ew_node *sources = NULL, *targets = NULL;
    size_t pairs = 0;
    EW_TRY(read_matching(t, args, d, gone));
    EW_TRY(mark_nodes(t, args, d, &gone[NODES]));
    if (edges)
        EW_TRY(ew_pairs_find(t, edges, d, "edges", &sources, &targets, &pairs));
    EW_TRY(mark_members(t, args, d, &gone[MEMBERS]));
    *removal = (ew_removal){gone[NODES], gone[EDGES], gone[MEMBERS], sources, targets, pairs};
    *any = gone[NODES] || gone[EDGES] || gone[MEMBERS] || pairs > 0;
    return EW_OK;
}

static ew_status drop_columns(ew_task *t, const json_t *names, const char *what, ew_table *table, bool *any) {
    bool *gone, listed = json_is_array(names);
    uint32_t count = 0;
    EW_NEW(t, gone, table->count);
    for (size_t i = 0; i < (listed ? json_array_size(names) : 1); i++) {
        const char *name = json_string_value(listed ? json_array_get(names, i) : names);
        const ew_column *c;
        if (!name)
            return ew_fail_param(t, EW_INVALID_PARAMETER, "columns",
                                 "'columns' holds lists of names, as in {\"nodes\": [\"rank\"]}.");
        EW_TRY(ew_table_require(t, table, what, "columns", name, &c));
        if (c->type == EW_NODE || c->type == EW_MEMBER)
            return ew_fail_param(t, EW_INVALID_PARAMETER, "columns",
                                 "The column '%s' holds ids, and cannot be removed.", c->name);
        *any = gone[c - table->columns] = true;
    }
    for (uint32_t i = 0; i < table->count; i++)
        if (!gone[i])
            table->columns[count++] = table->columns[i];
    table->count = count;
    return EW_OK;
}

ew_status ew_remove_columns(ew_task *t, const json_t *args, ew_dataset *d, bool *any) {
    ew_table *tables[TABLES] = {&d->nodes, &d->edges, &d->members};
    json_t *names[TABLES];
    *any = false;
    EW_TRY(by_table(t, args, "columns", names));
    EW_TRY(ew_dataset_unshare(t, d));
    for (int i = 0; i < TABLES; i++)
        if (names[i])
            EW_TRY(drop_columns(t, names[i], row_names[i], tables[i], any));
    if (!d->weight || ew_table_find(&d->edges, d->weight))
        return EW_OK;
    d->weight = NULL;
    return ew_note(t, "The weights were removed, so the graph is unweighted.");
}
