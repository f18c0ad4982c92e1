/* The half of a virtual table that runs: it carries out the plan that virtual_table.c chose, and hands over cells. */
#pragma once

#include "core/io/print.h"
#include "core/sql/look_up.h"
#include "core/sql/virtual_table.h"

struct ew_virtual_table {
    sqlite3_vtab base;
    sqlite3_module module;
    ew_task *task;
    ew_sql_table source;
    const ew_sql_names *names;
    const char *sql, *parameter;
    ew_dictionary declared; /* the names of the columns, in SQLite's order. The row's number comes after them */
    ew_declared_column *columns;
    ew_printer scratch;
};

typedef enum {
    EW_SQL_SCAN,
    EW_SQL_LOOK_UP,
    EW_SQL_LOOK_UP_LIST,
    EW_SQL_ASCEND,
    EW_SQL_DESCEND,
    EW_SQL_METHODS
} ew_sql_method;

/* A plan as one number, SQLite's idxNum. */
static inline int ew_sql_plan(ew_sql_method method, int column) {
    return column * EW_SQL_METHODS + (int)method;
}

/* Fills in d->cells, if that is not done yet. */
ew_status ew_sql_load_cells(ew_virtual_table *v, ew_declared_column *d);

/* Refuses a value that a column of times cannot be compared with (times.h). */
ew_status ew_sql_check_sought(const ew_virtual_table *v, const ew_column *c, sqlite3_value *value);

extern const sqlite3_module ew_sql_cursor_methods;
