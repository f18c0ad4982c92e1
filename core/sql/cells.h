/* How cells look to SQL. Whatever answers in SQLite's place, such as a comparison of whole columns, must agree.
 *
 *   column              affinity  value
 *   text, node, member  TEXT      its text. So `node = 3` compares with '3'. For ids, `node < 3` is refused
 *   integer             INTEGER   itself; above INT64_MAX, the nearest REAL. So `count = '3'` compares with 3
 *   boolean             INTEGER   0 or 1, which are SQL's FALSE and TRUE
 *   number              REAL      itself; a float is the double that its printed digits read as
 *   time                TEXT      as ew_print_time() writes it, and compared as a moment (times.h)
 *   vector              TEXT      as ew_print_json_cell() writes it
 *
 * A cell is NULL where ew_is_null() says so. Text compares by its bytes. A column answers to its name and to its alias,
 * in any case; but where a table's names differ only in case, each answers to its own spelling. */
#pragma once

#include "core/io/print.h"

/* The value of a scalar cell of numbers. The printer is scratch. */
double ew_sql_real(ew_printer *scratch, const ew_column *c, size_t row);

/* The type that a column is declared with. */
const char *ew_sql_type(const ew_column *c);
