/* The columns of one table as a matrix of features, for rows that no algorithm describes: the atoms and bonds of
 * molecules, or the edges of a graph. Text is one-hot, and numbers are scaled (EW_SCALE_ADAPTIVE). Whole numbers with
 * few values, such as a charge or the number of an element, count both as numbers and as categories.
 * Cost: linear in the table. */
#pragma once

#include "core/learn/model/stored_encoder.h"

typedef struct {
    uint32_t count;
    ew_encoder *encoders;
    ew_scaling scaling;
} ew_table_encoding;

/* Learns how to encode every column of the table. One that holds lists or mostly unique text is refused if the user
 * `named` the columns, and else left out. Errors: those of ew_encoder_fit() and ew_scaling_fit(). */
ew_status ew_table_encoding_fit(ew_task *t, const ew_table *columns, bool named, ew_table_encoding *encoding);

/* Finds the columns by name. A table without rows needs none. Errors: those of ew_encoder_apply(). */
ew_status ew_table_features(ew_task *t, const ew_table_encoding *encoding, const ew_table *table, ew_features *x);

/* Steps through the stored cells of a row of features, dense or sparse:
 *
 *     for (ew_feature_cells at = ew_feature_cells_of(x, row); ew_next_feature_cell(&at);) */
typedef struct {
    size_t column;
    float value;
    size_t next, count;
    const uint32_t *indices;
    const float *values;
} ew_feature_cells;

static inline ew_feature_cells ew_feature_cells_of(const ew_features *x, size_t row) {
    const ew_sparse *s = &x->sparse;
    if (!x->is_sparse)
        return (ew_feature_cells){.count = x->columns, .values = ew_matrix_row(&x->dense, row)};
    return (ew_feature_cells){.next = s->offsets[row], s->offsets[row + 1], s->indices, s->values};
}

static inline bool ew_next_feature_cell(ew_feature_cells *at) {
    if (at->next == at->count)
        return false;
    at->column = at->indices ? at->indices[at->next] : at->next;
    at->value = at->values[at->next++];
    return true;
}

/* For building a sparse matrix: appends the columns, counted from `first`, and the values of a row's cells that are
 * not zero. */
ew_status ew_append_feature_row(ew_task *t, const ew_features *x, size_t row, size_t first, ew_buffer *indices,
                                ew_buffer *values);

/* Give it a submodel of its own. */
ew_status ew_table_encoding_save(ew_task *t, const ew_table_encoding *encoding, ew_model m);
ew_status ew_table_encoding_load(ew_task *t, ew_model m, ew_table_encoding *encoding);
