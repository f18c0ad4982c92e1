/* From an SQLite expression over a table to a mask of its rows. Plain comparisons are done on whole columns
 * (core/sql/comparisons.h), and anything else by SQLite. The answer is the same either way. */
#pragma once

#include "core/dataset/dataset.h"
#include "core/sql/expression.h"

/* Keeps, of the rows that the mask has, those where the expression is true. mask->keep is then not NULL. Of declared
 * columns, only those that it reads are loaded.
 * Errors, here and below: EW_INVALID_PARAMETER, with the place and the name that may have been meant. */
ew_status ew_mask_where(ew_task *t, const ew_table *table, ew_sql_expression expression, ew_mask *mask);

/* A 1 for each node where the expression that was given in `parameter` is true. It is remembered with the dataset. */
ew_status ew_nodes_where(ew_task *t, const ew_dataset *d, const char *parameter, const char *text,
                         const uint8_t **keep);

/* Refuses an expression that could not run on a table with these columns. It reads no row. */
ew_status ew_expression_check(ew_task *t, const ew_table *table, ew_sql_expression expression);
