#include "core/catalog/auto_item.h"
#include "core/catalog/feature_items.h"
#include "core/catalog/packed_pairs.h"
#include "core/catalog/table_items.h"
#include "core/catalog/written_columns.h"
#include "core/sql/select.h"

enum { GRAPH_TABLES = 3 };

static ew_status read_values(ew_task *t, json_t *bind, ew_sql_query *query) {
    ew_sql_value *v;
    const char *name;
    json_t *given;
    EW_NEW(t, v, json_object_size(bind));
    query->values = v;
    query->value_count = json_object_size(bind);
    json_object_foreach(bind, name, given) {
        if (json_is_null(given))
            *v = (ew_sql_value){name, EW_SQL_NULL};
        else if (json_is_integer(given) || json_is_boolean(given))
            *v = (ew_sql_value){name, EW_SQL_INTEGER, .integer = json_integer_value(given) + json_is_true(given)};
        else if (json_is_real(given))
            *v = (ew_sql_value){name, EW_SQL_REAL, .real = json_real_value(given)};
        else if (strcmp(name, "pairs") == 0 && ew_packed_pairs_text(given).bytes)
            *v = (ew_sql_value){name, EW_SQL_TEXT, .text = ew_packed_pairs_text(given).bytes};
        else
            *v = (ew_sql_value){name, EW_SQL_TEXT,
                                .text = json_is_string(given) ? json_string_value(given) : ew_json_print(t, given)};
        v++;
    }
    return ew_check(t);
}

static ew_status name_tables(ew_task *t, const json_t *items, ew_sql_table *tables) {
    for (size_t i = GRAPH_TABLES; i < GRAPH_TABLES + json_array_size(items); i++) {
        const char *name = tables[i].name = ew_item_name(json_array_get(items, i - GRAPH_TABLES));
        for (size_t before = 0; before < i; before++)
            if (strcasecmp(tables[before].name, name) == 0)
                return ew_fail_param(t, EW_INVALID_PARAMETER, "tables",
                                     "Two tables are called '%.64s'. Give one another name with \"as\".", name);
    }
    return EW_OK;
}

static ew_status make_tables(ew_task *t, const ew_input *in, ew_sql_table *tables, ew_phases *phases, ew_result *out) {
    const json_t *items = ew_arg(in, "tables");
    for (size_t i = 0; i < json_array_size(items); i++) {
        ew_sql_table *table = &tables[GRAPH_TABLES + i];
        const ew_result *result;
        ew_phase(phases, "tables", 1);
        EW_TRY(ew_item_result(t, in, json_array_get(items, i), out->provenance, &result));
        *table = (ew_sql_table){table->name, &result->table, &result->dataset, result->job};
    }
    return EW_OK;
}

static ew_status record_reads(ew_task *t, const ew_sql_table *read, ew_param_type kind, ew_result *out) {
    for (uint32_t i = kind == EW_PARAM_EDGE_COLUMN ? 2 : 1; i < read->table->count; i++)
        if (read->reads[i]) {
            EW_TRY(ew_record_column_in(t, out->provenance, kind, read->table->columns[i].name));
            EW_TRY(ew_record_origins(t, out->provenance, &read->table->columns[i]));
        }
    return EW_OK;
}

/* The query, with the graph's tables and the names of the others. */
static ew_status read_query(ew_task *t, const ew_input *in, ew_sql_table **tables, ew_sql_query *query) {
    const ew_dataset *d = in->dataset;
    EW_NEW(t, *tables, GRAPH_TABLES + json_array_size(ew_arg(in, "tables")));
    (*tables)[0] = (ew_sql_table){"nodes", &d->nodes};
    (*tables)[1] = (ew_sql_table){"edges", &d->edges};
    (*tables)[2] = (ew_sql_table){"members", &d->members};
    *query = (ew_sql_query){{ew_arg_text(in, "sql"), "sql", *tables, GRAPH_TABLES}, .dataset = d};
    EW_TRY(name_tables(t, ew_arg(in, "tables"), *tables));
    return read_values(t, ew_arg(in, "bind"), query);
}

/* The columns of `tables` are not known until they are made, so a statement that names one has only its syntax checked.
 */
static ew_status check_query(ew_task *t, const ew_input *in) {
    ew_sql_table *tables;
    ew_sql_query query;
    EW_TRY(read_query(t, in, &tables, &query));
    query.source.syntax_only = json_array_size(ew_arg(in, "tables")) > 0;
    return ew_sql_check_select(t, &query);
}

static ew_status run_query(ew_task *t, const ew_input *in, ew_result *out) {
    size_t items = json_array_size(ew_arg(in, "tables"));
    ew_sql_table *tables;
    ew_sql_query query;
    EW_TRY(read_query(t, in, &tables, &query));
    for (int i = 0; i < GRAPH_TABLES; i++) {
        tables[i].dataset = in->dataset;
        tables[i].key = tables[i].name;
        EW_NEW(t, tables[i].reads, tables[i].table->count);
    }
    query.source.table_count += items;
    ew_phases phases = ew_phases_begin(t, (double)items + 1);
    EW_TRY(make_tables(t, in, tables, &phases, out));
    ew_phase(&phases, "query", 1);
    EW_TRY(ew_sql_select(t, &query, &out->table));
    ew_phases_end(&phases);
    EW_TRY(record_reads(t, &tables[0], EW_PARAM_NODE_COLUMN, out));
    EW_TRY(record_reads(t, &tables[1], EW_PARAM_EDGE_COLUMN, out));
    return record_reads(t, &tables[2], EW_PARAM_MEMBER_COLUMN, out);
}

EW_ALGORITHM(query) = {
    .name = "query",
    .group = "nodes",
    .summary = "Answers one SQL SELECT over the graph's tables and any results.",
    .details =
        "The language is SQLite's. The tables are `nodes`, `edges` and `members`, less what the filters drop, and one "
        "for each item of `tables`. `edges` has the rows as they are stored, so an undirected edge stands once. Ids "
        "are text, booleans 0 and 1, times ISO 8601 text in UTC, and vectors JSON arrays.\n\n"
        "A join or a look-up by any column goes through an index, which is built once and kept in the cache, and so "
        "does a `GROUP BY` or `ORDER BY` of one column. SQL cannot write, read the clock or draw random numbers.",
    .example = "sql=SELECT+source,count(*)+AS+edges+FROM+edges+GROUP+BY+source",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .view_only = true,
    .params =
        (const ew_param[]){
            {"sql", EW_PARAM_TEXT, "One `SELECT`, which may begin with `WITH`.", .required = true},
            {"bind", EW_PARAM_OBJECT, "The value of each `:name`. A list becomes JSON text, for `json_each`."},
            {"tables", EW_PARAM_FEATURE,
             "More tables: algorithms' names, `{\"algorithm\", \"params\"}` or `{\"job\"}`. Each is named for its "
             "algorithm or job, or by `\"as\"`. Algorithms inherit `seed`, `direction`, `weight` and the filters.",
             .choices = EW_AUTO "|" EW_STRUCTURE, .list = true, .may_be_empty = true, .whole_results = true},
            {0}},
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){{"COLUMN", "text", "Each column of the `SELECT`, in the type of its values."}, {0}},
    .run = run_query,
    .check = check_query,
};
