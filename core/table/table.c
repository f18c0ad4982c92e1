#include "core/table/table.h"

#include <assert.h>
#include <strings.h>

#include "core/base/did_you_mean.h"
#include "core/base/parallel.h"
#include "core/table/parse.h"

enum { ELEMENTS_A_PIECE = 1 << 16 };

size_t ew_type_size(ew_type type) {
    return type == EW_BOOL ? 1 : type == EW_F32 || ew_is_coded(type) ? 4 : 8;
}

const char *ew_column_kind(const ew_column *c) {
    static const char *const kinds[EW_TYPES] = {
        [EW_BOOL] = "boolean", [EW_I64] = "integer", [EW_U64] = "integer", [EW_F32] = "number", [EW_F64] = "number",
        [EW_TIME] = "time",    [EW_TEXT] = "text",   [EW_NODE] = "text",   [EW_MEMBER] = "text"};
    return c->shape == EW_SCALAR ? kinds[c->type] : "vector";
}

void ew_column_declare(ew_column *c, const ew_column_source *source) {
    void *unmapped = (void *)(uintptr_t)64; /* NOLINT(performance-no-int-to-ptr): NULL would pass for "no nulls" */
    c->source = source;
    c->values = c->offsets = unmapped;
    c->indices = unmapped;
    c->nulls = unmapped;
    if (c->type == EW_TEXT)
        c->strings = (ew_strings){1, unmapped, unmapped};
}

ew_column ew_column_described(const ew_column *c) {
    return (ew_column){c->name,           c->type,
                       c->shape,          c->width,
                       c->categorical,    .strings = c->type == EW_TEXT ? (ew_strings){0} : c->strings,
                       .alias = c->alias, .provenance = c->provenance};
}

ew_status ew_column_load(ew_task *t, ew_column *c) {
    if (!c->source)
        return EW_OK;
    ew_column loaded = ew_column_described(c);
    EW_TRY(c->source->load(t, c->source, &loaded));
    *c = loaded;
    return EW_OK;
}

ew_status ew_column_slice(ew_task *t, const ew_column *c, size_t first, size_t count, ew_column *slice) {
    assert(c->shape == EW_SCALAR && slice != c);
    if (c->source && c->source->read) {
        *slice = ew_column_described(c);
        return c->source->read(t, c->source, first, count, slice);
    }
    *slice = *c;
    EW_TRY(ew_column_load(t, slice));
    if (first > 0) {
        slice->values = (char *)slice->values + first * ew_type_size(c->type);
        slice->nulls = slice->nulls ? slice->nulls + first : NULL;
    }
    return EW_OK;
}

ew_status ew_columns_load(ew_task *t, ew_table *table) {
    uint32_t i = 0;
    while (i < table->count && !table->columns[i].source)
        i++;
    if (i == table->count)
        return EW_OK;
    ew_column *columns = ew_copy(t, table->columns, table->count * sizeof *columns);
    if (!columns)
        return ew_failure(t);
    for (; i < table->count; i++)
        EW_TRY(ew_column_load(t, &columns[i]));
    table->columns = columns;
    return EW_OK;
}

ew_status ew_column_numbers(ew_task *t, const ew_column *column, size_t rows, const double **numbers) {
    ew_column loaded = *column, *c = &loaded;
    if (c->shape != EW_SCALAR)
        return ew_fail(t, EW_INVALID_INPUT, "The column '%s' holds vectors; one number a row is needed.", c->name);
    EW_TRY(ew_column_load(t, c));
    if (c->type == EW_F64 && !c->nulls) {
        *numbers = c->values;
        return EW_OK;
    }
    double *read;
    EW_NEW(t, read, rows);
    for (size_t row = 0; row < rows; row++)
        if (ew_is_null(c, row))
            read[row] = NAN;
        else if (!ew_is_coded(c->type))
            read[row] = ew_element_number(c, row);
        else if (!ew_parse_number(ew_element_text(c, row), &read[row]))
            return ew_fail_not_a_number(t, c->name, ew_element_text(c, row));
    *numbers = read;
    return EW_OK;
}

typedef struct {
    const ew_column *from;
    const size_t *rows;
    ew_column to;
    atomic_bool has_nulls;
} taking;

/* Copies of a known size need no call. */
static inline void copy_bytes(void *to, const void *from, size_t size) {
    if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (size > 0)
        memcpy(to, from, size);
}

static void take_rows(void *context, ew_piece piece) {
    taking *k = context;
    const ew_column from = *k->from, to = k->to;
    size_t size = ew_type_size(to.type);
    bool has_nulls = false;
    for (size_t i = piece.begin; i < piece.end; i++) {
        size_t row = k->rows[i];
        if (row == EW_NO_ROW || (from.nulls && from.nulls[row])) {
            to.nulls[i] = 1;
            has_nulls = true;
        }
        if (row == EW_NO_ROW)
            continue;
        size_t at = ew_row_begin(&to, i), length = ew_row_begin(&to, i + 1) - at, first = ew_row_begin(&from, row);
        copy_bytes((char *)to.values + at * size, (const char *)from.values + first * size, length * size);
        if (to.shape == EW_SPARSE)
            copy_bytes(to.indices + at, from.indices + first, length * sizeof *to.indices);
    }
    if (has_nulls)
        k->has_nulls = true;
}

ew_status ew_column_take(ew_task *t, const ew_column *column, const size_t *rows, size_t count, ew_column *taken) {
    ew_column loaded = *column, *c = &loaded;
    EW_TRY(ew_column_load(t, c));
    taking k = {c, rows, *c};
    ew_column *to = &k.to;
    if (c->shape == EW_RAGGED || c->shape == EW_SPARSE) {
        EW_NEW(t, to->offsets, count + 1);
        for (size_t i = 0; i < count; i++)
            to->offsets[i + 1] =
                to->offsets[i] + (rows[i] == EW_NO_ROW ? 0 : c->offsets[rows[i] + 1] - c->offsets[rows[i]]);
    }
    size_t elements = ew_row_begin(to, count);
    if (!(to->values = ew_alloc(t, elements, ew_type_size(c->type))))
        return ew_failure(t);
    if (c->shape == EW_SPARSE)
        EW_NEW(t, to->indices, elements);
    EW_NEW(t, to->nulls, count);
    EW_TRY(ew_for(t, ew_pieces_of(count, ELEMENTS_A_PIECE / (elements / (count + 1) + 1)), take_rows, &k));
    if (!k.has_nulls) {
        ew_free(t, to->nulls);
        to->nulls = NULL;
    }
    *taken = *to;
    return EW_OK;
}

ew_status ew_table_take(ew_task *t, const ew_table *table, const size_t *rows, size_t count, ew_table *taken) {
    ew_table to = {.rows = count, .count = table->count};
    EW_NEW(t, to.columns, to.count);
    for (uint32_t i = 0; i < to.count; i++)
        EW_TRY(ew_column_take(t, &table->columns[i], rows, count, &to.columns[i]));
    *taken = to;
    return EW_OK;
}

ew_column *ew_table_find(const ew_table *table, const char *name) {
    for (uint32_t i = 0; i < table->count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return NULL;
}

ew_column *ew_table_find_usual(const ew_table *table, const char *name) {
    ew_column *found = ew_table_find(table, name);
    for (uint32_t i = 0; i < table->count && !found; i++)
        if (strcasecmp(table->columns[i].name, name) == 0)
            found = &table->columns[i];
    return found;
}

ew_column *ew_table_find_given(const ew_table *table, const char *name) {
    ew_column *found = ew_table_find_usual(table, name);
    for (uint32_t i = 0; i < table->count && !found; i++)
        if (table->columns[i].alias && strcasecmp(table->columns[i].alias, name) == 0)
            found = &table->columns[i];
    return found;
}

ew_status ew_table_require(ew_task *t, const ew_table *table, const char *what, const char *parameter, const char *name,
                           const ew_column **column) {
    if ((*column = ew_table_find_given(table, name)))
        return EW_OK;
    ew_buffer names = {0};
    ew_closest_name closest = {name};
    for (uint32_t i = 0; i < table->count; i++)
        ew_closest_name_try(&closest, table->columns[i].name);
    EW_TRY(ew_buffer_printf(t, &names, "%s", table->count ? "" : "none"));
    for (uint32_t i = 0; i < table->count && names.size < 600; i++)
        EW_TRY(ew_buffer_printf(t, &names, "%s%.100s", i ? ", " : "", table->columns[i].name));
    return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                         "There is no %s column '%.120s' for '%s'.%s The columns are: %s.", what, name, parameter,
                         ew_did_you_mean(t, &closest), (const char *)names.data);
}

ew_status ew_table_add(ew_task *t, ew_table *table, ew_column column) {
    if (table->count == EW_MAX_COLUMNS)
        return ew_fail(t, EW_TOO_LARGE, "A table may have %d columns at most. Send wide numbers as a feature matrix.",
                       EW_MAX_COLUMNS);
    ew_column *columns = ew_resize(t, table->columns, table->count + 1, sizeof *columns);
    if (!columns)
        return ew_failure(t);
    table->columns = columns;
    if (!(column.name = ew_copy(t, column.name, strlen(column.name))))
        return ew_failure(t);
    columns[table->count++] = column;
    return EW_OK;
}

static void *add_zeros(ew_task *t, ew_table *table, ew_column column) {
    column.values = ew_alloc(t, table->rows, ew_row_begin(&column, 1) * ew_type_size(column.type));
    return column.values && ew_table_add(t, table, column) == EW_OK ? column.values : NULL;
}

void *ew_table_add_scalars(ew_task *t, ew_table *table, const char *name, ew_type type) {
    return add_zeros(t, table, (ew_column){.name = name, .type = type});
}

void *ew_table_add_vectors(ew_task *t, ew_table *table, const char *name, ew_type type, uint32_t width) {
    return add_zeros(t, table, (ew_column){.name = name, .type = type, .shape = EW_FIXED, .width = width});
}

ew_status ew_table_add_ids(ew_task *t, ew_table *table, const char *name, ew_type type) {
    assert(type == EW_NODE || type == EW_MEMBER);
    uint32_t *ids = ew_table_add_scalars(t, table, name, type);
    if (!ids)
        return ew_failure(t);
    for (size_t row = 0; row < table->rows; row++)
        ids[row] = (uint32_t)row;
    return EW_OK;
}
