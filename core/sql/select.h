/* One SELECT over some tables, with its rows as a table. cells.h says how cells look to it, sandbox.h what it may do,
 * and gather.h which types come back. */
#pragma once

#include "core/sql/sandbox.h"

/* The value of :name. */
typedef struct {
    const char *name;
    enum { EW_SQL_NULL, EW_SQL_INTEGER, EW_SQL_REAL, EW_SQL_TEXT } type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
} ew_sql_value;

typedef struct {
    ew_sql_source source;
    const ew_sql_value *values;
    size_t value_count;
    const ew_dataset *dataset; /* whose nodes and members the result may name */
} ew_sql_query;

/* Errors: EW_INVALID_PARAMETER, with the place and the name that may have been meant. */
ew_status ew_sql_select(ew_task *t, const ew_sql_query *query, ew_table *result);

/* Refuses a query that does not compile, or lacks a value. It reads no row of a table that has no `dataset`. */
ew_status ew_sql_check_select(ew_task *t, const ew_sql_query *query);
