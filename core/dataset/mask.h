/* The filter engine. Every filter, on a graph or on a result, comes down to conditions on single columns, and they
 * narrow a mask of rows. No column is copied. Cost: O(rows) for each condition, on all threads. */
#pragma once

#include "core/base/simd.h"
#include "core/table/table.h"

typedef struct {
    const char *const *items;
    size_t count;
} ew_names;

/* The rows of a table that have passed so far. It starts as {rows}, which keeps all. */
typedef struct {
    size_t rows;
    uint8_t *keep; /* 1 or 0 for each row; NULL for all */
} ew_mask;

/* A test of one column's cells. A null cell fails every test but the first. */
typedef struct {
    ew_column column;
    enum {
        EW_IS_NULL,
        EW_IS_ONE_OF,  /* its key (order.h) is among `keys`, which ascend; see ew_one_of() */
        EW_HAS_STRING, /* one of its first `depth` elements is a string that is marked in `strings` */
        EW_IS_BETWEEN, /* its key is from `low` to `high`; see ew_comparing() */
        EW_IS_OUTSIDE  /* it is not */
    } test;
    const uint64_t *keys;
    size_t key_count;
    const uint8_t *strings;
    size_t depth;
    uint64_t low, high;
} ew_condition;

/* Keeps, of the rows that the mask has, those that meet any of the conditions. It changes `keep` in place. */
ew_status ew_mask_narrow(ew_task *t, ew_mask *mask, const ew_condition *any, size_t count);

/* The same for those that meet all of them, in one pass. */
ew_status ew_mask_narrow_all(ew_task *t, ew_mask *mask, const ew_condition *all, size_t count);

/* How many rows it keeps. */
size_t ew_mask_count(const ew_mask *mask);

/* Whether a cell of this column's type could have that value: "1.5" suits a number or text, but not an integer. */
bool ew_value_suits(const ew_column *c, const char *value);

/* The condition that a cell of a scalar column equals one of the values, which are read as the column's type. */
ew_status ew_one_of(ew_task *t, const ew_column *c, ew_names values, ew_condition *condition);

/* How a cell stands to a bound. Several, joined by |, make an operator: EW_BELOW | EW_EQUAL is "at most". */
typedef enum { EW_BELOW = 1, EW_EQUAL = 2, EW_ABOVE = 4 } ew_standing;

/* The standing of the only cell of a column. A greater cell must never stand lower. */
typedef ew_standing ew_cell_comparer(const ew_column *cell, const void *bound);

/* The condition that a cell of a scalar column, which is not coded, has one of the wanted standings. A bisection of all
 * values of the column's type turns it into a range, so compare() may be slow, and convert as it pleases. */
ew_condition ew_comparing(const ew_column *c, unsigned wanted, ew_cell_comparer *compare, const void *bound);

/* Sets *absent to the first of the values that no cell of the column equals, or to NULL. */
ew_status ew_find_absent(ew_task *t, const ew_column *c, size_t rows, ew_names values, const char **absent);

/* The condition that a cell of a coded column contains the text, in any case, in any of its elements. */
ew_status ew_containing(ew_task *t, const ew_column *c, const char *text, ew_condition *condition);

/* Sets met[i] to whether the row first + i meets an EW_IS_BETWEEN or EW_IS_OUTSIDE. */
EW_SIMD_DECLARE(void, ew_mark_range, (const ew_condition *condition, size_t first, size_t count, uint8_t *met));
