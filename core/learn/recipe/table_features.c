#include "core/learn/recipe/table_features.h"

#include "core/learn/model/stored_scaling.h"

enum { MAX_WHOLE_CATEGORIES = 64 };

/* Two values say no more as categories than as numbers. */
static bool has_few_whole_values(const ew_column *c, size_t rows) {
    double seen[MAX_WHOLE_CATEGORIES];
    size_t count = 0;
    if (c->shape != EW_SCALAR || !ew_is_numeric(c->type) || c->categorical)
        return false;
    for (size_t row = 0; row < rows; row++) {
        double value = ew_element_number(c, row);
        size_t i = 0;
        while (i < count && seen[i] != value)
            i++;
        if (i < count || ew_is_null(c, row))
            continue;
        if (count == MAX_WHOLE_CATEGORIES || value != floor(value))
            return false;
        seen[count++] = value;
    }
    return count > 2;
}

static ew_status add_encoder(ew_task *t, const ew_column *c, bool named, ew_table_encoding *encoding,
                             ew_table *encoded) {
    ew_encoder *encoder = encoding->encoders + encoding->count;
    ew_column column;
    ew_status status = ew_encoder_fit(t, c->name, c, encoded->rows, encoder, &column);
    if (status == EW_INVALID_INPUT && !named) {
        ew_task_recover(t);
        return EW_OK;
    }
    EW_TRY(status);
    encoding->count++;
    return ew_table_add(t, encoded, column);
}

ew_status ew_table_encoding_fit(ew_task *t, const ew_table *columns, bool named, ew_table_encoding *encoding) {
    ew_table encoded = {columns->rows};
    *encoding = (ew_table_encoding){0};
    EW_NEW(t, encoding->encoders, 2 * (size_t)columns->count);
    for (uint32_t i = 0; i < columns->count; i++) {
        ew_column c = columns->columns[i];
        EW_TRY(add_encoder(t, &c, named, encoding, &encoded));
        c.categorical = has_few_whole_values(&c, columns->rows);
        if (c.categorical)
            EW_TRY(add_encoder(t, &c, named, encoding, &encoded));
    }
    return ew_scaling_fit(t, &encoded, EW_SCALE_ADAPTIVE, &encoding->scaling);
}

ew_status ew_table_features(ew_task *t, const ew_table_encoding *encoding, const ew_table *table, ew_features *x) {
    ew_table encoded = {table->rows};
    if (table->rows == 0 || encoding->scaling.width == 0) {
        *x = (ew_features){table->rows, encoding->scaling.width};
        return ew_matrix_new(t, x->rows, x->columns, &x->dense);
    }
    for (const ew_encoder *e = encoding->encoders; e < encoding->encoders + encoding->count; e++) {
        ew_column column;
        EW_TRY(ew_encoder_apply(t, e->column, e, table, &column));
        EW_TRY(ew_table_add(t, &encoded, column));
    }
    return ew_scaling_apply(t, &encoding->scaling, &encoded, x);
}

ew_status ew_append_feature_row(ew_task *t, const ew_features *x, size_t row, size_t first, ew_buffer *indices,
                                ew_buffer *values) {
    for (ew_feature_cells at = ew_feature_cells_of(x, row); ew_next_feature_cell(&at);)
        if (at.value != 0) {
            EW_PUSH(t, indices, uint32_t, (uint32_t)(first + at.column));
            EW_PUSH(t, values, float, at.value);
        }
    return EW_OK;
}

ew_status ew_table_encoding_save(ew_task *t, const ew_table_encoding *encoding, ew_model m) {
    EW_TRY(ew_model_put_integer(t, m, "encoders", encoding->count));
    for (uint32_t i = 0; i < encoding->count; i++)
        EW_TRY(ew_encoder_save(t, &encoding->encoders[i], ew_submodel(m, "%u", i)));
    return ew_scaling_save(t, &encoding->scaling, ew_submodel(m, "scaling"));
}

ew_status ew_table_encoding_load(ew_task *t, ew_model m, ew_table_encoding *encoding) {
    int64_t count;
    size_t width = 0;
    EW_TRY(ew_model_get_integer(t, m, "encoders", 0, EW_MAX_COLUMNS, &count));
    *encoding = (ew_table_encoding){(uint32_t)count};
    EW_NEW(t, encoding->encoders, encoding->count);
    for (uint32_t i = 0; i < encoding->count; i++) {
        EW_TRY(ew_encoder_load(t, ew_submodel(m, "%u", i), &encoding->encoders[i]));
        width += encoding->encoders[i].width;
    }
    return ew_scaling_load(t, ew_submodel(m, "scaling"), width, &encoding->scaling);
}
