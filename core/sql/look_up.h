/* Which groups of an index (row_index.h) may hold cells that equal a value of SQL's. Whether 7 equals '07' depends on
 * affinities that SQLite does not tell. So all are found that could, and SQLite tests each row again. */
#pragma once

#include <sqlite3.h>

#include "core/sql/row_index.h"

typedef struct {
    const ew_column *column;
    ew_column cells;                    /* that column, loaded. It and the rest are made when first needed */
    const ew_row_index *index, *sorted; /* for look-ups, and for scans in order */
    ew_dictionary strings;
} ew_declared_column;

/* In SQLite's memory. It starts as {0}. */
typedef struct {
    uint32_t *groups;
    size_t count, capacity;
    uint32_t next_string; /* after the one last found: tables that are joined by node mostly have the same order */
} ew_group_list;

/* Each fills an empty list, with no group twice, and returns SQLite's code. The second takes the right side of IN. */
int ew_sql_look_up(const ew_declared_column *d, sqlite3_value *value, ew_group_list *found);
int ew_sql_look_up_list(const ew_declared_column *d, sqlite3_value *list, ew_group_list *found);
