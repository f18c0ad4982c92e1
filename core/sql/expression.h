/* Any SQLite expression over a table's columns, as a filter. cells.h says how cells look to it, and sandbox.h what it
 * may do. It may hold subqueries over the same table. Cost: 40 to 100 ns a row, on all threads. */
#pragma once

#include "core/dataset/mask.h"

typedef struct {
    const char *text;
    const char *parameter;  /* that gave it, for errors */
    const char *table_name; /* what it may call the table: "nodes", "edges", "members" or "rows" */
} ew_sql_expression;

/* Checks the expression against a table, of which only the columns' names and types are needed.
 * Errors: EW_INVALID_PARAMETER, with the place and the name that may have been meant. */
ew_status ew_sql_check(ew_task *t, const ew_table *table, ew_sql_expression expression);

/* Keeps, of the rows that the mask has, those where the expression is true. It loads the columns that it reads, and
 * looks at no other. Errors: as above, and for what fails on some row, such as malformed JSON. */
ew_status ew_sql_narrow(ew_task *t, const ew_table *table, ew_sql_expression expression, ew_mask *mask);
