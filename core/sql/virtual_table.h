/* A table shown to SQLite as a virtual table, which reads the columns where they lie. A look-up by any column goes
 * through an index (row_index.h), as does a scan in the order of one, so SQLite need not sort to group. */
#pragma once

#include <sqlite3.h>

#include "core/dataset/dataset.h"
#include "core/sql/names.h"

/* A hidden column with the row's number. Like other names that users must not write, it is not UTF-8. */
#define EW_SQL_ROW_COLUMN "\xff"

typedef struct {
    const char *name;
    const ew_table *table;
    const ew_dataset *dataset; /* if set, its node ids are the table's, and its index of them serves */
    const char *key;           /* if set, it stands for the table there, and the table's indexes are remembered */
    bool *reads;               /* if set, a statement marks here the columns that it reads */
    const struct ew_sql_piece {
        size_t begin, end;
        const uint8_t *keep;
    } * piece; /* if set, the table has only these rows, and no indexes */
} ew_sql_table;

typedef struct ew_virtual_table ew_virtual_table;

/* Lets the connection name the table. `sql` is the statement to come, from `parameter`: of a table with more columns
 * than SQLite allows, only those are declared that it may name. The task must outlive the connection. */
ew_status ew_virtual_table_add(ew_task *t, sqlite3 *db, const ew_sql_names *names, const char *sql,
                               const char *parameter, ew_sql_table table, ew_virtual_table **added);

/* The column that SQLite knows by this name, or NULL. */
const ew_column *ew_virtual_column(const ew_virtual_table *v, const char *name);

/* Notes that a statement reads that column. Errors: EW_INVALID_PARAMETER for `*` over too many columns. */
ew_status ew_virtual_table_read(const ew_virtual_table *v, const char *name);
