/* SQLite ignores the case of names, but a table may have both `name` and `Name`. Such twins are told apart by setting
 * the top bit of their capitals, in the tables' declarations and in the user's SQL alike. That changes no length, so
 * errors keep their places. Other names are left alone. */
#pragma once

#include "core/table/table.h"

/* It starts as {0}. */
typedef struct {
    ew_dictionary twins;
} ew_sql_names;

/* Adds the table's twins. */
ew_status ew_sql_find_twins(ew_task *t, ew_sql_names *names, const ew_table *table);

/* Each returns a copy that the task owns, or NULL on failure: of a column's name or of some SQL, as SQLite is to see
 * it; and of any text from SQLite, as the user is to see it. */
char *ew_sql_mark_name(ew_task *t, const ew_sql_names *names, const char *name);
char *ew_sql_mark_names(ew_task *t, const ew_sql_names *names, const char *sql);
char *ew_sql_unmark_names(ew_task *t, const ew_sql_names *names, const char *text);
