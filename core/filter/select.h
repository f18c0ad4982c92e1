/* Choosing the rows and columns of a table: filters, then a sort, then a page. */
#pragma once

#include "core/dataset/selection.h"

typedef struct {
    ew_names columns; /* none means all */
    ew_names sort;    /* columns, each after '-' to descend. An item that names none is split at its commas */
    ew_names nodes;   /* rows of any of these ids */
    ew_names where;   /* COLUMN:VALUE. Values of one column are alternatives, and an empty one matches null */
    const char *row_filter, *candidate_filter; /* expressions, or NULL. They differ only in how errors name them */
    const char *search;
    size_t offset, limit;
    const ew_dataset *graph; /* whose node and member columns are joined by id; NULL for the table's own dataset */
} ew_query;

static inline bool ew_query_names_columns(const ew_query *q) {
    return q->columns.count || q->sort.count || q->where.count || q->row_filter || q->candidate_filter;
}

/* `table` is one of the dataset's, or a result on it. Where its rows stand for nodes or members, the query may also
 * name their columns; and those of a `source` or `target` after that word, as in target_title.
 * Columns may be only declared; the chosen ones come loaded. Errors: EW_INVALID_PARAMETER, EW_UNKNOWN_NODE. */
ew_status ew_select(ew_task *t, const ew_dataset *d, const ew_table *table, const ew_query *query, ew_selection *s);
