/* Some of SQLite's functions take time in the product of their arguments' lengths, and hear no cancel: one trim() of a
 * megabyte by another would run for an hour. Guards stand in their place. Each refuses a product that is too large,
 * looks for a cancel, and has SQLite's own function answer, on a second connection. */
#pragma once

#include <sqlite3.h>

enum { EW_SQL_GUARDS = 8 };

/* It starts as {0}. */
typedef struct {
    sqlite3 *plain; /* opened when first needed, as are the statements */
    struct ew_sql_guard {
        sqlite3 **plain;
        const char *call;
        sqlite3_stmt *statement;
    } guards[EW_SQL_GUARDS];
} ew_sql_guards;

/* Returns SQLite's code. */
int ew_sql_guards_add(ew_sql_guards *g, sqlite3 *db);
void ew_sql_guards_close(ew_sql_guards *g);
