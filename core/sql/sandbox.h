/* An in-memory SQLite connection for users' SQL, after "Defense Against The Dark Arts" in SQLite's manual. It sees only
 * the tables that it is given. It cannot write, open a file, or call a function that depends on the clock or on chance.
 * Its memory is the task's, and it stops when the task does. One thread may use it at a time. */
#pragma once

#include "core/sql/allocator.h"
#include "core/sql/guards.h"
#include "core/sql/virtual_table.h"

typedef struct {
    const char *text;      /* the user's */
    const char *parameter; /* that gave it */
    const ew_sql_table *tables;
    size_t table_count;
    bool syntax_only; /* some tables are yet to be made, so an unknown one is no error, and nothing will be run */
} ew_sql_source;

typedef struct {
    ew_task task; /* a child, which owns all that the connection needs */
    ew_sql_source source;
    ew_sql_account account;
    ew_sql_names names;
    ew_virtual_table **tables;
    ew_sql_guards guards;
    sqlite3 *db;
    sqlite3_stmt *statement;
    unsigned selects, calls; /* how many the statement has, with its subqueries */
} ew_sandbox;

/* It closes with the task's scope. */
ew_status ew_sandbox_open(ew_task *t, ew_sql_source source, ew_sandbox **sandbox);

/* Compiles the user's text between two of ours, in place of any statement before. It must come to one SELECT.
 * Errors: EW_INVALID_PARAMETER, with the place in the user's text and the name that may have been meant. */
ew_status ew_sandbox_prepare(ew_sandbox *s, const char *before, const char *after);

/* Runs the statement to its end, and calls `take` at each row. It may be run again. */
ew_status ew_sandbox_run(ew_sandbox *s, ew_status (*take)(void *context, sqlite3_stmt *row), void *context);

/* The column that the statement's column `index` is taken from unchanged, or NULL. */
const ew_column *ew_sandbox_origin(const ew_sandbox *s, int index);
