#include "core/filter/select.h"

#include <assert.h>
#include <strings.h>

#include "core/dataset/join_rows.h"
#include "core/dataset/near_miss.h"
#include "core/filter/expression.h"
#include "core/table/order.h"

/* A column of the table that names nodes or members, and so brings their columns with it. */
typedef struct {
    ew_column key;
    const ew_table *columns; /* the graph's nodes or members */
    ew_join_keys ids;        /* of those */
    const char *prefix;      /* of their names here */
} join;

enum { MAX_JOINS = 3 };

/* A query that is being answered. */
typedef struct {
    const ew_dataset *dataset; /* whose ids the table's nodes and members are numbers of */
    const ew_table *table;
    ew_table known; /* the columns that the query may name: the table's own, then the joined ones, only declared */
    ew_mask mask;
} query_state;

typedef struct {
    ew_column_source source;
    const join *join;
    const ew_column *column; /* of the graph */
    size_t rows;
} joined_column;

static ew_status load_joined(ew_task *t, const ew_column_source *source, ew_column *c) {
    const joined_column *j = (const joined_column *)source;
    const char *name = c->name;
    ew_column key = j->join->key;
    size_t *rows;
    EW_TRY(ew_column_load(t, &key));
    EW_TRY(ew_join_rows(t, ew_keys_of_column(&key, j->rows), j->join->ids, &rows));
    EW_TRY(ew_column_take(t, j->column, rows, j->rows, c));
    ew_free(t, rows);
    c->name = name;
    return EW_OK;
}

static bool holds(const ew_column *c, ew_type type) {
    return c && c->shape == EW_SCALAR && c->type == type;
}

static size_t list_joins(const ew_dataset *graph, const ew_table *table, join *joins) {
    const ew_column *first = table->columns;
    const ew_column *source = ew_table_find(table, "source"), *target = ew_table_find(table, "target");
    ew_join_keys nodes = ew_keys_of_nodes(graph, NULL, graph->nodes.rows);
    size_t count = 0;
    if (holds(first, EW_MEMBER) && first != graph->members.columns)
        joins[count++] = (join){*first, &graph->members, ew_keys_of_ids(graph->member_ids), ""};
    if (holds(first, EW_NODE) && strcmp(first->name, "node") == 0 && first != graph->nodes.columns)
        joins[count++] = (join){*first, &graph->nodes, nodes, ""};
    if (holds(source, EW_NODE))
        joins[count++] = (join){*source, &graph->nodes, nodes, "source_"};
    if (holds(target, EW_NODE))
        joins[count++] = (join){*target, &graph->nodes, nodes, "target_"};
    return count;
}

/* A column of the table's own hides a joined one of the same name. */
static ew_status declare_joined(ew_task *t, query_state *s, const join *j) {
    joined_column *sources;
    EW_NEW(t, sources, j->columns->count);
    for (uint32_t i = 1; i < j->columns->count; i++) {
        ew_column c = j->columns->columns[i];
        if (*j->prefix) {
            c.alias = NULL;
            if (!(c.name = ew_format(t, "%s%s", j->prefix, c.name)))
                return ew_failure(t);
        }
        sources[i] = (joined_column){{load_joined}, j, &j->columns->columns[i], s->table->rows};
        ew_column_declare(&c, &sources[i].source);
        if (!ew_table_find(s->table, c.name))
            s->known.columns[s->known.count++] = c;
    }
    return EW_OK;
}

static ew_status list_known_columns(ew_task *t, query_state *s, const ew_dataset *graph) {
    join *joins;
    EW_NEW(t, joins, MAX_JOINS);
    size_t count = list_joins(graph, s->table, joins), most = s->table->count;
    for (size_t i = 0; i < count; i++)
        most += joins[i].columns->count;
    EW_NEW(t, s->known.columns, most);
    memcpy(s->known.columns, s->table->columns, s->table->count * sizeof(ew_column));
    for (size_t i = 0; i < count; i++)
        EW_TRY(declare_joined(t, s, &joins[i]));
    return EW_OK;
}

/* The named column, loaded. It stays so for the rest of the query. */
static ew_status column_named(ew_task *t, query_state *s, const char *parameter, const char *name, ew_column *c) {
    const ew_column *found;
    EW_TRY(ew_table_require(t, &s->known, "such", parameter, name, &found));
    EW_TRY(ew_column_load(t, &s->known.columns[found - s->known.columns]));
    *c = *found;
    return EW_OK;
}

static ew_status scalar_named(ew_task *t, query_state *s, const char *parameter, const char *name, ew_column *c) {
    EW_TRY(column_named(t, s, parameter, name, c));
    if (c->shape != EW_SCALAR)
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                             "'%s' cannot use the column '%s', which holds vectors.", parameter, name);
    return EW_OK;
}

/* Keeps the rows that begin with one of the nodes, or have it as their `target`. A path counts by its first node. */
static ew_status filter_nodes(ew_task *t, query_state *s, const ew_dataset *graph, ew_names ids) {
    const ew_column *first = s->table->columns, *target = ew_table_find(s->table, "target");
    if (first->type != EW_NODE)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "node", "The rows of this table do not belong to nodes.");
    ew_dictionary index;
    uint8_t *wanted;
    EW_TRY(ew_node_index(t, s->dataset, &index));
    EW_NEW(t, wanted, index.strings.count);
    for (size_t i = 0; i < ids.count; i++) {
        ew_node node;
        EW_TRY(ew_node_require(t, graph, &index, "node", ew_text_of(ids.items[i]), &node));
        wanted[node] = 1;
    }
    ew_condition ends[2] = {{*first, EW_HAS_STRING, .strings = wanted, .depth = 1}};
    size_t count = 1;
    if (target && target->type == EW_NODE)
        ends[count++] = (ew_condition){*target, EW_HAS_STRING, .strings = wanted, .depth = 1};
    for (size_t i = 0; i < count; i++)
        EW_TRY(ew_column_load(t, &ends[i].column));
    return ew_mask_narrow(t, &s->mask, ends, count);
}

static ew_status containing(ew_task *t, ew_column c, const char *text, ew_condition *condition) {
    EW_TRY(ew_column_load(t, &c));
    return ew_containing(t, &c, text, condition);
}

/* Looks in the table's own columns, and in those that are joined to it and shown. */
static ew_status filter_text(ew_task *t, query_state *s, const ew_table *shown, const char *text) {
    const ew_table *own = s->table;
    ew_condition *any;
    size_t count = 0;
    EW_NEW(t, any, own->count + shown->count);
    for (const ew_column *c = own->columns; c < own->columns + own->count; c++)
        if (ew_is_coded(c->type))
            EW_TRY(containing(t, *c, text, &any[count++]));
    for (const ew_column *c = shown->columns; shown->columns != own->columns && c < shown->columns + shown->count; c++)
        if (ew_is_coded(c->type) && !ew_table_find(own, c->name))
            EW_TRY(containing(t, *c, text, &any[count++]));
    EW_TRY(ew_mask_narrow(t, &s->mask, any, count));
    while (count > 0)
        ew_free(t, any[--count].strings);
    return EW_OK;
}

/* Keeps the rows whose cell in the named column is one of the values. An empty value also matches null. */
static ew_status filter_column(ew_task *t, query_state *s, const char *name, ew_names values) {
    ew_column c;
    bool or_null = false;
    EW_TRY(scalar_named(t, s, "where", name, &c));
    for (size_t i = 0; i < values.count; i++) {
        const char *value = values.items[i];
        or_null |= !*value;
        if (*value && !ew_value_suits(&c, value))
            return ew_fail_param(t, EW_INVALID_PARAMETER, "where",
                                 "The column '%s' is of the type %s, and '%.120s' is not.", c.name, ew_column_kind(&c),
                                 value);
    }
    ew_condition any[2] = {[1] = {c, EW_IS_NULL}};
    EW_TRY(ew_one_of(t, &c, values, &any[0]));
    return ew_mask_narrow(t, &s->mask, any, 1 + or_null);
}

/* Names and values may both hold colons, so COLUMN:VALUE splits at the first one that follows a column's name. */
static ew_status name_in_item(ew_task *t, const query_state *s, const char *item, const char **name) {
    if (!strchr(item, ':'))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "where", "'where' takes COLUMN:VALUE, not '%.120s'.", item);
    for (int any_case = 0; any_case < 2; any_case++)
        for (uint32_t i = 0; i < s->known.count; i++) {
            size_t length = strlen(*name = s->known.columns[i].name);
            if ((any_case ? strncasecmp : strncmp)(item, *name, length) == 0 && item[length] == ':')
                return EW_OK;
        }
    *name = ew_copy(t, item, strcspn(item, ":"));
    return *name ? EW_OK : ew_failure(t);
}

/* Gathers the values of each column that `where` names, and filters by one column after another. */
static ew_status filter_where(ew_task *t, query_state *s, ew_names where) {
    const char **names, **values;
    EW_NEW(t, names, where.count);
    EW_NEW(t, values, where.count);
    for (size_t i = 0; i < where.count; i++)
        EW_TRY(name_in_item(t, s, where.items[i], &names[i]));
    for (size_t i = 0; i < where.count; i++) {
        const char *name = names[i];
        size_t count = 0;
        if (!name) /* its column is done */
            continue;
        for (size_t j = i; j < where.count; j++)
            if (names[j] == name) {
                values[count++] = where.items[j] + strlen(name) + 1;
                names[j] = NULL;
            }
        EW_TRY(filter_column(t, s, name, (ew_names){values, count}));
    }
    return EW_OK;
}

/* Adds a key to the end of the list, unless its column is a key already. */
static ew_status add_sort_key(ew_task *t, query_state *s, const char *key, const ew_ordering **keys) {
    bool descending = *key == '-' && !ew_table_find(&s->known, key);
    const ew_column *known = ew_table_find_given(&s->known, key + descending);
    for (; *keys; keys = (const ew_ordering **)&(*keys)->then)
        if (known && strcmp((*keys)->column->name, known->name) == 0)
            return EW_OK;
    ew_ordering *by;
    ew_column *c;
    EW_NEW(t, by, 1);
    EW_NEW(t, c, 1);
    *by = (ew_ordering){c, s->table->rows, s->mask.keep, descending};
    *keys = by;
    return scalar_named(t, s, "sort", key + descending, c);
}

static ew_status read_sort_keys(ew_task *t, query_state *s, ew_names sort, const ew_ordering **keys) {
    *keys = NULL;
    for (size_t i = 0; i < sort.count; i++) {
        const char *item = sort.items[i];
        bool whole = ew_table_find_given(&s->known, item) || ew_table_find_given(&s->known, item + (*item == '-'));
        char *rest = ew_copy(t, item, strlen(item));
        if (!rest)
            return ew_failure(t);
        while (rest)
            EW_TRY(add_sort_key(t, s, strsep(&rest, whole ? "" : ","), keys));
    }
    return EW_OK;
}

/* Lists the rows that passed, in order, as far as the page reaches. */
static ew_status order_rows(ew_task *t, query_state *s, ew_names sort, ew_selection *chosen) {
    size_t *rows, count = chosen->first + chosen->count;
    const ew_ordering *keys;
    EW_NEW(t, rows, count);
    chosen->order = rows;
    ew_scope scope = ew_scope_open(t);
    EW_TRY(read_sort_keys(t, s, sort, &keys));
    if (keys)
        EW_TRY(ew_first_rows(t, *keys, count, rows));
    for (size_t row = 0, at = 0; !keys && at < count; at += s->mask.keep[row++])
        rows[at] = row;
    ew_scope_close(t, scope);
    return EW_OK;
}

/* A column that is named twice is shown once. */
static ew_status choose_columns(ew_task *t, const query_state *s, ew_names names, ew_table *chosen) {
    chosen->count = 0;
    EW_NEW(t, chosen->columns, names.count);
    for (size_t i = 0; i < names.count; i++) {
        const ew_column *c;
        EW_TRY(ew_table_require(t, &s->known, "such", "columns", names.items[i], &c));
        if (!ew_table_find(chosen, c->name))
            chosen->columns[chosen->count++] = *c;
    }
    return EW_OK;
}

/* A page without rows, as when only the total is wanted, loads no column. */
static ew_status load_page(ew_task *t, ew_selection *chosen) {
    ew_table *table = &chosen->table;
    if (chosen->count > 0)
        return ew_columns_load(t, table);
    if (!(table->columns = ew_copy(t, table->columns, table->count * sizeof(ew_column))))
        return ew_failure(t);
    for (ew_column *c = table->columns; c < table->columns + table->count; c++)
        if (c->source && c->shape == EW_SCALAR)
            *c = ew_column_described(c);
    return ew_columns_load(t, table);
}

ew_status ew_select(ew_task *t, const ew_dataset *d, const ew_table *table, const ew_query *query,
                    ew_selection *chosen) {
    assert(table->count > 0);
    query_state s = {.dataset = d, .table = table, .known = *table, .mask = {table->rows}};
    const ew_dataset *graph = query->graph ? query->graph : d;
    *chosen = ew_select_all(table);
    if (ew_query_names_columns(query))
        EW_TRY(list_known_columns(t, &s, graph));
    if (query->columns.count)
        EW_TRY(choose_columns(t, &s, query->columns, &chosen->table));
    if (query->nodes.count)
        EW_TRY(filter_nodes(t, &s, graph, query->nodes));
    if (query->where.count)
        EW_TRY(filter_where(t, &s, query->where));
    if (query->candidate_filter)
        EW_TRY(ew_mask_where(t, &s.known, (ew_sql_expression){query->candidate_filter, "candidate_filter", "nodes"},
                             &s.mask));
    if (query->row_filter)
        EW_TRY(ew_mask_where(t, &s.known, (ew_sql_expression){query->row_filter, "row_filter", "rows"}, &s.mask));
    if (query->search)
        EW_TRY(filter_text(t, &s, &chosen->table, query->search));
    chosen->total = ew_mask_count(&s.mask);
    chosen->first = EW_MIN(query->offset, chosen->total);
    chosen->count = EW_MIN(query->limit, chosen->total - chosen->first);
    EW_TRY(load_page(t, chosen));
    return s.mask.keep || query->sort.count ? order_rows(t, &s, query->sort, chosen) : EW_OK;
}
