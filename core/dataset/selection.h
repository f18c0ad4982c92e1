/* The rows and columns of a table that are to be written; core/filter/select.h chooses them. */
#pragma once

#include "core/dataset/dataset.h"

typedef struct {
    ew_table table;      /* the chosen columns, with all their rows */
    size_t total;        /* rows that passed the filters */
    size_t first, count; /* the page */
    const size_t *order; /* of those rows, to the page's end; NULL if they are all rows, as they stand */
} ew_selection;

/* The table row of the page's i-th row. */
static inline size_t ew_selected_row(const ew_selection *s, size_t i) {
    return s->order ? s->order[s->first + i] : s->first + i;
}

static inline ew_selection ew_select_all(const ew_table *table) {
    return (ew_selection){.table = *table, .total = table->rows, .count = table->rows};
}
