#include "core/learn/features/float_block.h"

#include "core/base/parallel.h"

enum { ROWS_A_PIECE = 256 };

typedef struct {
    const ew_table *table;
    ew_matrix matrix;
} transposing;

static void transpose_rows(void *context, ew_piece piece) {
    const transposing *s = context;
    for (uint32_t j = 0; j < s->table->count; j++) {
        const float *column = s->table->columns[j].values;
        for (size_t row = piece.begin; row < piece.end; row++)
            ew_matrix_row(&s->matrix, row)[j] = column[row];
    }
}

ew_status ew_block_of_floats(ew_task *t, const ew_table *table, const ew_scaling *scaling, ew_feature_block *block) {
    transposing s = {table};
    block->names.count = table->count;
    EW_NEW(t, block->names.items, table->count);
    for (uint32_t j = 0; j < table->count; j++)
        block->names.items[j] = (ew_feature_name){table->columns[j].name, 1};
    if (scaling)
        return ew_scaling_apply(t, scaling, table, &block->x);
    EW_TRY(ew_matrix_new(t, table->rows, table->count, &s.matrix));
    block->x = ew_features_of(s.matrix);
    return ew_for(t, ew_pieces_of(table->rows, ROWS_A_PIECE), transpose_rows, &s);
}
