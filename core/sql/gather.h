/* The rows of a statement, gathered into a table. In SQLite a value has a type, and here a column has one. It is
 *
 *   - that of the column which it was selected from, if all its values suit that: boolean, time, vector, node, member;
 *   - integer, if all are; number, if all are numbers, and no integer is too large for a double;
 *   - node, if it is called node, source or target and all are nodes' ids; and likewise member;
 *   - time, if it was computed, as max(time) is, and all are written as times are;
 *   - else text, in which any numbers are printed. */
#pragma once

#include <sqlite3.h>

#include "core/dataset/dataset.h"

typedef struct {
    const char *name;
    const ew_column *origin; /* that it was selected from, or NULL */
    ew_buffer types;         /* a byte for each row: SQLITE_NULL, SQLITE_INTEGER, SQLITE_FLOAT or SQLITE_TEXT */
    ew_buffer values;        /* and eight bytes: 0, the number, or the text's place in `texts` */
    ew_dictionary texts;
    ew_string_list pending; /* the texts of the rows from `numbered` on, which are yet to be found in `texts` */
    size_t numbered;
    bool has[SQLITE_NULL + 1]; /* by type */
} ew_gathered_column;

/* The caller fills in all but `rows`, and of each column the name and the origin. */
typedef struct {
    ew_task *task;
    const ew_dataset *dataset;
    size_t rows;
    uint32_t count;
    ew_gathered_column *columns;
} ew_gathering;

/* Errors: EW_INVALID_PARAMETER for a blob, and for text that is not UTF-8. */
ew_status ew_gather_row(ew_gathering *g, sqlite3_stmt *row);

ew_status ew_gather_finish(ew_gathering *g, ew_table *table);
