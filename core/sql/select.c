#include "core/sql/select.h"

#include "core/base/did_you_mean.h"
#include "core/sql/gather.h"

/* Of a bound text's length and the functions that may each read all of it, with no look for a cancel between them. */
enum { MAX_PRODUCT = 1000000000 };

static ew_status bind_value(ew_task *t, const ew_sql_query *query, const ew_sandbox *s, int index) {
    sqlite3_stmt *statement = s->statement;
    const char *name = sqlite3_bind_parameter_name(statement, index);
    if (!name || *name == '?')
        return ew_fail_param(t, EW_INVALID_PARAMETER, query->source.parameter,
                             "Values are bound by name. Write :name in place of ?, and give it in 'bind'.");
    ew_closest_name closest = {name + 1};
    for (const ew_sql_value *v = query->values; v < query->values + query->value_count; v++) {
        ew_closest_name_try(&closest, v->name);
        if (strcmp(v->name, name + 1) != 0)
            continue;
        if (v->type == EW_SQL_INTEGER)
            sqlite3_bind_int64(statement, index, v->integer);
        else if (v->type == EW_SQL_REAL)
            sqlite3_bind_double(statement, index, v->real);
        else if (v->type == EW_SQL_TEXT &&
                 (strlen(v->text) * s->calls > MAX_PRODUCT ||
                  sqlite3_bind_text(statement, index, v->text, -1, SQLITE_STATIC) != SQLITE_OK))
            return ew_fail_param(t, EW_INVALID_PARAMETER, "bind", "The value for %.120s is too long for this SQL.",
                                 name);
        return EW_OK;
    }
    return ew_fail_param(t, EW_INVALID_PARAMETER, "bind", "'bind' has no value for %.120s.%s", name,
                         ew_did_you_mean(t, &closest));
}

/* A name that is taken gets a number, and one that is empty the word "column". */
static ew_status name_column(ew_task *t, const ew_sandbox *s, int index, ew_dictionary *taken, const char **name) {
    const char *given = sqlite3_column_name(s->statement, index);
    const char *stem = given ? ew_sql_unmark_names(t, &s->names, *given ? given : "column") : NULL;
    *name = stem;
    for (unsigned copy = 2; *name; *name = ew_format(t, "%s_%u", stem, copy++)) {
        uint32_t before = taken->strings.count, number;
        EW_TRY(ew_dictionary_add(t, taken, ew_text_of(*name), &number));
        if (number == before)
            return EW_OK;
    }
    return ew_out_of_memory(t);
}

static ew_status gather_row(void *gathering, sqlite3_stmt *row) {
    return ew_gather_row(gathering, row);
}

static ew_status prepare(ew_task *t, const ew_sql_query *query, ew_sandbox **s) {
    EW_TRY(ew_sandbox_open(t, query->source, s));
    EW_TRY(ew_sandbox_prepare(*s, "", ""));
    for (int i = 1; i <= sqlite3_bind_parameter_count((*s)->statement); i++)
        EW_TRY(bind_value(t, query, *s, i));
    return EW_OK;
}

ew_status ew_sql_select(ew_task *t, const ew_sql_query *query, ew_table *result) {
    ew_sandbox *s;
    EW_TRY(prepare(t, query, &s));
    ew_gathering g = {t, query->dataset, .count = (uint32_t)sqlite3_column_count(s->statement)};
    ew_dictionary names = {0};
    EW_NEW(t, g.columns, g.count);
    for (int i = 0; i < (int)g.count; i++) {
        EW_TRY(name_column(t, s, i, &names, &g.columns[i].name));
        g.columns[i].origin = ew_sandbox_origin(s, i);
    }
    EW_TRY(ew_sandbox_run(s, gather_row, &g));
    return ew_gather_finish(&g, result);
}

ew_status ew_sql_check_select(ew_task *t, const ew_sql_query *query) {
    ew_scope scope = ew_scope_open(t);
    EW_TRY(prepare(t, query, &(ew_sandbox *){NULL}));
    ew_scope_close(t, scope);
    return EW_OK;
}
