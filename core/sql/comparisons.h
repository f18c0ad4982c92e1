/* The fast path of filters. An expression that is only `column OP literal`, joined by AND, becomes conditions on whole
 * columns (core/dataset/mask.h), which cost about a hundredth of what SQLite does. The answer is SQLite's own: it reads
 * each literal and applies the column's affinity to it, and cells.h says how the cells compare. */
#pragma once

#include "core/sql/expression.h"

/* Sets *plain to whether the expression is of that form, and then narrows the mask, unless that is NULL. It loads the
 * columns that it compares. Whatever is in doubt, such as a name that is not exactly a column's, is not plain. */
ew_status ew_narrow_by_comparisons(ew_task *t, const ew_table *table, ew_sql_expression expression, ew_mask *mask,
                                   bool *plain);

/* Whether the column's name or alias occurs in the expression, outside its strings and comments. */
bool ew_sql_mentions(const char *text, const ew_column *c);
