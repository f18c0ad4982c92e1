/* The rows of a table, grouped by the value of one column. It serves look-ups, GROUP BY and ORDER BY.
 * Cost: a counting sort, or a radix sort if the values are far apart; four bytes a row. */
#pragma once

#include "core/base/sort.h"
#include "core/table/table.h"

typedef struct {
    uint32_t groups;         /* group 0 has the nulls; any group may be empty */
    const uint32_t *offsets; /* [groups + 1]; group g has rows[offsets[g]] up to rows[offsets[g + 1]], ascending */
    const uint32_t *rows;

    /* For look-ups in a coded column, string i has the group i + 1. These are the groups of the strings that read as
     * numbers but are not written as integers are, such as 007 and 1.0, by ew_key_of_f64(). */
    const ew_keyed *numerals;
    size_t numeral_count;

    const uint64_t *keys; /* of any other column: each group's ew_key_of_cell(), which ascend from group 1 */
} ew_row_index;

static inline bool ew_can_index(const ew_column *c, size_t rows) {
    return c->shape == EW_SCALAR && rows < UINT32_MAX - 1;
}

/* The groups of a coded column are in SQL's order if `sorted`, and otherwise serve look-ups. Others do both. */
ew_status ew_index_rows(ew_task *t, const ew_column *c, size_t rows, bool sorted, const ew_row_index **index);

/* The group with this key, in the index of a column that is not coded; or EW_NONE. */
uint32_t ew_group_of_key(const ew_row_index *index, uint64_t key);

/* The first of the numerals whose key is no less than this. */
size_t ew_first_numeral(const ew_row_index *index, uint64_t key);
