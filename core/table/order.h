/* The order of a column's cells: numbers by size, and text by its code points. */
#pragma once

#include "core/base/sort.h"
#include "core/table/table.h"

/* Equal cells have equal keys. Keys also sort as their cells do, unless the column is coded. */
static inline uint64_t ew_key_of_cell(const ew_column *c, size_t row) {
    switch (c->type) {
    case EW_I64:
    case EW_TIME: return ew_key_of_i64(((const int64_t *)c->values)[row]);
    case EW_U64: return ((const uint64_t *)c->values)[row];
    case EW_BOOL:
    case EW_F32:
    case EW_F64: return ew_key_of_f64(ew_element_number(c, row));
    default: return ((const uint32_t *)c->values)[row];
    }
}

typedef struct ew_ordering {
    const ew_column *column; /* a scalar one */
    size_t rows;
    const uint8_t *among; /* the rows that take part, or NULL for all */
    bool descending;
    const struct ew_ordering *then; /* what orders the ties, by its `column`, `descending` and `then`; or NULL */
} ew_ordering;

/* Lists the `count` rows that come first, of which there must be so many. Ties keep their order, and nulls come last.
 * Cost: O(rows) time and O(count) memory; and for text, linear in the distinct strings. Further keys each cost as much
 * as those rows and the ones that tie with the last of them. */
ew_status ew_first_rows(ew_task *t, ew_ordering by, size_t count, size_t *first);
