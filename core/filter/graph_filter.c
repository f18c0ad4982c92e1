#include "core/filter/graph_filter.h"

#include "core/dataset/subset.h"
#include "core/filter/expression.h"
#include "core/table/calendar.h"
#include "core/table/parse.h"

/* 1973. Smaller numbers are years or steps, and no Unix times at all. */
static const double EARLIEST_UNIX_TIME = 1e8;

typedef enum { NODES, EDGES, MEMBERS, TABLES } table_kind;

static const char *const row_names[TABLES] = {"node", "edge", "member"};
static const char *const table_names[TABLES] = {"nodes", "edges", "members"};

static const ew_table *table_of(const ew_dataset *d, table_kind kind) {
    return kind == NODES ? &d->nodes : kind == EDGES ? &d->edges : &d->members;
}

/* One field of the filter: types, or a bound, with the column that it tests; or else an expression. */
typedef struct {
    const char *parameter;
    table_kind table;
    const char *column_name;
    const ew_names *types;
    const char *text;
    bool upper;
    const ew_column *column;
} clause;

static ew_sql_expression expression_of(const clause *c) {
    return (ew_sql_expression){c->text, c->parameter, table_names[c->table]};
}

enum { MAX_CLAUSES = 7 };

typedef struct {
    const ew_dataset *dataset;
    clause items[MAX_CLAUSES];
    size_t count;
} clause_list;

static ew_status list_clauses(ew_task *t, const ew_dataset *d, const ew_graph_filter *filter, clause_list *list) {
    const clause all[MAX_CLAUSES] = {{"node_type", NODES, "type", .types = filter->node_types},
                                     {"edge_type", EDGES, "type", .types = filter->edge_types},
                                     {"since", EDGES, "time", .text = filter->since},
                                     {"until", EDGES, "time", .text = filter->until, .upper = true},
                                     {"member_filter", MEMBERS, .text = filter->members},
                                     {"node_filter", NODES, .text = filter->nodes},
                                     {"edge_filter", EDGES, .text = filter->edges}};
    list->dataset = d;
    list->count = 0;
    for (size_t i = 0; i < MAX_CLAUSES; i++) {
        clause c = all[i];
        if (!c.types && !c.text)
            continue;
        if (c.table == MEMBERS && d->members.rows == 0)
            return ew_fail_param(t, EW_INVALID_PARAMETER, c.parameter,
                                 "'%s' needs a collection, and this graph has no members.", c.parameter);
        c.column = c.column_name ? ew_table_find_usual(table_of(d, c.table), c.column_name) : NULL;
        if (c.column_name && (!c.column || c.column->shape != EW_SCALAR))
            return ew_fail_param(t, EW_INVALID_PARAMETER, c.parameter,
                                 "'%s' needs the %s column '%s', and the graph has none.", c.parameter,
                                 row_names[c.table], c.column_name);
        list->items[list->count++] = c;
    }
    return EW_OK;
}

ew_status ew_graph_filter_check(ew_task *t, const ew_dataset *d, const ew_graph_filter *filter) {
    clause_list list;
    EW_TRY(list_clauses(t, d, filter, &list));
    for (const clause *c = list.items; c < list.items + list.count; c++)
        if (!c->column)
            EW_TRY(ew_expression_check(t, table_of(d, c->table), expression_of(c)));
    return EW_OK;
}

/* A type that no row has is most likely a slip, and is refused. */
static ew_status type_condition(ew_task *t, const clause *c, size_t rows, ew_condition *condition) {
    const char *absent;
    EW_TRY(ew_find_absent(t, c->column, rows, *c->types, &absent));
    if (absent)
        return ew_fail_param(t, EW_INVALID_PARAMETER, c->parameter, "No %s has the type '%.120s'.", row_names[c->table],
                             absent);
    return ew_one_of(t, c->column, *c->types, condition);
}

/* How many units of a column of Unix times make a second. */
static ew_status unix_unit(ew_task *t, const char *parameter, const ew_column *times, size_t rows, double *unit) {
    double latest = 0;
    for (size_t row = 0; row < rows; row++) {
        double time = ew_element_number(times, row);
        latest = time > latest ? time : latest;
    }
    if (latest < EARLIEST_UNIX_TIME)
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                             "The column 'time' holds plain numbers, not dates, so give '%s' as a number.", parameter);
    *unit = ew_unix_units(latest);
    return EW_OK;
}

static ew_standing compare_with_number(const ew_column *cell, const void *bound) {
    return ew_element_number(cell, 0) < *(const double *)bound ? EW_BELOW : EW_ABOVE;
}

/* A bound is a number, in the column's own unit, or a date. Beside a date, numbers count as Unix times. */
static ew_status time_condition(ew_task *t, const clause *c, size_t rows, ew_condition *condition) {
    ew_column times = *c->column;
    if (ew_is_coded(times.type)) { /* text serves if it reads as numbers */
        const double *numbers;
        EW_TRY(ew_column_numbers(t, c->column, rows, &numbers));
        times = (ew_column){times.name, EW_F64, .values = (double *)numbers};
    }
    double bound, unit = 1;
    int64_t microseconds;
    if (ew_parse_number(ew_text_of(c->text), &bound)) {
        if (times.type == EW_TIME && bound != 0 && (fabs(bound) < EARLIEST_UNIX_TIME || ew_unix_units(bound) > 1))
            return ew_fail_param(
                t, EW_INVALID_PARAMETER, c->parameter,
                "The column 'time' holds dates, so give '%s' as a date, such as 2024-01-01, or in Unix seconds.",
                c->parameter);
    } else if (ew_parse_time(ew_text_of(c->text), &microseconds)) {
        if (times.type != EW_TIME)
            EW_TRY(unix_unit(t, c->parameter, &times, rows, &unit));
        bound = (double)microseconds / (EW_MICROSECONDS / unit);
    } else {
        return ew_fail_param(t, EW_INVALID_PARAMETER, c->parameter, "'%s' must be a date or a number, not '%.120s'.",
                             c->parameter, c->text);
    }
    *condition = ew_comparing(&times, c->upper ? EW_BELOW : EW_ABOVE, compare_with_number, &bound);
    return EW_OK;
}

/* Each value has its length before it, so that no two filters share a key, whatever their values hold. */
static ew_status add_to_key(ew_task *t, const clause *c, ew_buffer *key) {
    ew_names values = c->types ? *c->types : (ew_names){&c->text, 1};
    EW_TRY(ew_buffer_printf(t, key, "%s=", c->parameter));
    for (size_t i = 0; i < values.count; i++)
        EW_TRY(ew_buffer_printf(t, key, "%zu:%s", strlen(values.items[i]), values.items[i]));
    return ew_buffer_printf(t, key, " ");
}

static ew_status apply_clause(ew_task *t, ew_task *scratch, const ew_dataset *d, clause c, ew_mask *mask) {
    if (!c.column)
        return ew_mask_where(t, table_of(d, c.table), expression_of(&c), mask);
    ew_column loaded = *c.column;
    ew_condition condition;
    EW_TRY(ew_column_load(scratch, &loaded));
    c.column = &loaded;
    EW_TRY((c.types ? type_condition : time_condition)(scratch, &c, mask->rows, &condition));
    return ew_mask_narrow(t, mask, &condition, 1);
}

/* The columns that it reads belong to `scratch`, so that a subset that is remembered does not hold them. */
static ew_status choose_rows(ew_task *t, ew_task *scratch, const clause_list *list, ew_subset *subset) {
    const ew_dataset *d = list->dataset;
    ew_mask masks[TABLES] = {{d->nodes.rows}, {d->edges.rows}, {d->members.rows}};
    const char *culprit = NULL; /* if no node is left: the first clause that empties its table, or else the last */
    bool emptied = false;
    for (const clause *c = list->items; c < list->items + list->count; c++) {
        EW_TRY(apply_clause(t, scratch, d, *c, &masks[c->table]));
        if (c->table != EDGES && !emptied) {
            culprit = c->parameter;
            emptied = ew_mask_count(&masks[c->table]) == 0;
        }
    }
    EW_TRY(
        ew_subset_choose(t, d, (ew_dataset_masks){masks[NODES].keep, masks[EDGES].keep, masks[MEMBERS].keep}, subset));
    if (culprit && subset->nodes.count == 0)
        return ew_fail_param(t, EW_INVALID_PARAMETER, culprit, "'%s' leaves no node of the graph.", culprit);
    return EW_OK;
}

static ew_status build_subset(ew_task *t, const void *list, const void **value) {
    ew_subset *subset;
    ew_task scratch;
    EW_NEW(t, subset, 1);
    *value = subset;
    ew_task_open_child(&scratch, t);
    scratch.for_cache = false;
    ew_status status = choose_rows(t, &scratch, list, subset);
    ew_task_close(&scratch);
    return status;
}

ew_status ew_graph_filter_apply(ew_task *t, const ew_dataset *d, const ew_graph_filter *filter, const ew_dataset **part,
                                const ew_node **original) {
    clause_list list;
    *part = d;
    *original = NULL;
    EW_TRY(list_clauses(t, d, filter, &list));
    if (list.count == 0)
        return EW_OK;

    const char *prefix = d->memo.get ? d->memo.prefix : "";
    const void *subset;
    ew_buffer key = {0};
    ew_dataset *kept;
    EW_TRY(ew_buffer_printf(t, &key, "%s", prefix));
    for (size_t i = 0; i < list.count; i++)
        EW_TRY(add_to_key(t, &list.items[i], &key));
    EW_TRY(ew_buffer_printf(t, &key, "/ ")); /* a part of a part has other rows than both filters at once would mark */
    EW_TRY(ew_remember(t, d, (const char *)key.data + strlen(prefix), build_subset, &list, &subset));
    EW_NEW(t, kept, 1);
    EW_TRY(ew_subset_open(t, d, subset, kept));
    kept->memo = (ew_memo){d->memo.get, d->memo.store, key.data};
    *part = kept;
    *original = ((const ew_subset *)subset)->nodes.was;
    return EW_OK;
}
