#include "core/learn/features/encoding.h"

#include "core/learn/features/categories.h"
#include "core/table/parse.h"

/* How messages name a column of a feature. */
static const char *title_of(ew_task *t, const char *feature, const char *column) {
    const char *title = strcmp(feature, column) == 0 ? NULL : ew_format(t, "%s: %.100s", feature, column);
    return title ? title : column;
}

/* A sparse column with a 1 at each cell's category. One that `categories` lacks is added if `learn`, else is zeros. */
static ew_status one_hot(ew_task *t, const ew_column *c, size_t rows, bool learn, ew_dictionary *categories,
                         ew_column *hot) {
    ew_column text;
    EW_TRY(ew_column_as_text(t, c, rows, &text));
    *hot = (ew_column){c->name, EW_BOOL, EW_SPARSE, .categorical = true};
    EW_NEW(t, hot->offsets, rows + 1);
    EW_NEW(t, hot->indices, rows);
    if (!(hot->values = ew_alloc(t, rows, 1)))
        return ew_failure(t);
    memset(hot->values, 1, rows);
    for (size_t row = 0, count = 0; row < rows; hot->offsets[++row] = count) {
        if (ew_is_null(&text, row))
            continue;
        if (learn)
            EW_TRY(ew_dictionary_add(t, categories, ew_element_text(&text, row), &hot->indices[count]));
        else
            hot->indices[count] = ew_dictionary_find(categories, ew_element_text(&text, row));
        count += hot->indices[count] != EW_NONE;
    }
    hot->width = categories->strings.count;
    return ew_check(t);
}

static ew_status as_numbers(ew_task *t, const ew_column *c, size_t rows, ew_column *numbers) {
    const double *values;
    EW_TRY(ew_column_numbers(t, c, rows, &values));
    *numbers = (ew_column){c->name, EW_F64, .values = (void *)values};
    return EW_OK;
}

static bool reads_as_numbers(const ew_column *c, const ew_strings *cells) {
    double number;
    for (uint32_t i = 0; i < cells->count; i++)
        if (!ew_parse_number(ew_string(cells, i), &number))
            return false;
    return c->type == EW_TEXT;
}

static bool is_usable(const ew_column *c) {
    return c->shape == EW_SCALAR || (c->shape != EW_RAGGED && !ew_is_coded(c->type) && !c->categorical);
}

ew_status ew_encoder_fit(ew_task *t, const char *feature, const ew_column *c, size_t rows, ew_encoder *encoder,
                         ew_column *encoded) {
    const char *title = title_of(t, feature, c->name);
    ew_dictionary categories = {0};
    *encoder = (ew_encoder){c->name, ew_feature_width(c)};
    *encoded = *c;
    if (!is_usable(c))
        return ew_fail(t, EW_INVALID_INPUT,
                       "The feature '%s' holds lists, and not vectors of numbers that are all of one length.", title);
    if (!ew_is_coded(c->type) && !c->categorical)
        return EW_OK;
    EW_TRY(one_hot(t, c, rows, true, &categories, encoded));
    if (c->categorical || !ew_mostly_unique(encoded->width, encoded->offsets[rows], rows)) {
        *encoder = (ew_encoder){c->name, encoded->width, true, categories.strings};
        return EW_OK;
    }
    if (reads_as_numbers(c, &categories.strings))
        return as_numbers(t, c, rows, encoded);
    return ew_fail(t, EW_INVALID_INPUT,
                   "The feature '%s' is text with mostly unique values (%u in %zu cells), from which nothing can be "
                   "learned. Leave it out.",
                   title, encoded->width, (size_t)encoded->offsets[rows]);
}

ew_status ew_encoder_apply(ew_task *t, const char *feature, const ew_encoder *encoder, const ew_table *table,
                           ew_column *encoded) {
    const char *title = title_of(t, feature, encoder->column);
    const ew_column *c = ew_table_find(table, encoder->column);
    size_t width = encoder->one_hot ? 1 : encoder->width;
    if (!c)
        return ew_fail(t, EW_INVALID_INPUT, "The model needs the feature '%s', which this graph does not give.", title);
    if (!is_usable(c) || (encoder->one_hot && c->shape != EW_SCALAR))
        return ew_fail(t, EW_INVALID_INPUT, "The feature '%s' holds lists here, but had width %zu in training.", title,
                       width);
    if (ew_feature_width(c) != width)
        return ew_fail(t, EW_INVALID_INPUT, "The feature '%s' has width %zu here, but had width %zu in training.",
                       title, ew_feature_width(c), width);
    *encoded = *c;
    if (!encoder->one_hot)
        return ew_is_coded(c->type) ? as_numbers(t, c, table->rows, encoded) : EW_OK;
    ew_dictionary categories;
    EW_TRY(ew_dictionary_over(t, &encoder->categories, &categories));
    return one_hot(t, c, table->rows, false, &categories, encoded);
}

ew_status ew_note_empty_rows(ew_task *t, const char *feature, const ew_table *columns) {
    size_t lacking = 0;
    for (size_t row = 0; row < columns->rows && columns->count > 0; row++) {
        uint32_t empty = 0;
        while (empty < columns->count && ew_is_null(&columns->columns[empty], row))
            empty++;
        lacking += empty == columns->count;
    }
    return lacking ? ew_note(t, "The feature '%s' is missing for %zu of %zu rows, so their cells count as empty.",
                             feature, lacking, columns->rows)
                   : EW_OK;
}
