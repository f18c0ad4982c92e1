#include "core/table/compact.h"

static bool is_null_element(const ew_column *c, size_t element) {
    return c->nulls &&
           (c->shape == EW_SCALAR ? c->nulls[element] : c->shape == EW_FIXED && c->nulls[element / c->width]);
}

/* Sets used[i] for each string that some element has, and returns how many those are. */
static uint32_t mark_used(const ew_column *c, size_t elements, uint8_t *used) {
    const uint32_t *codes = c->values;
    uint32_t count = 0;
    for (size_t i = 0; i < elements && count < c->strings.count; i++)
        if (!is_null_element(c, i)) {
            count += !used[codes[i]];
            used[codes[i]] = 1;
        }
    return count;
}

static ew_status keep_used(ew_task *t, ew_column *c, size_t elements, const uint8_t *used, uint32_t used_count) {
    ew_string_list kept = {0};
    uint32_t *numbers, *codes;
    size_t size = 0;
    EW_NEW(t, numbers, c->strings.count);
    EW_NEW(t, codes, elements);
    for (uint32_t i = 0; i < c->strings.count; i++)
        size += used[i] ? ew_string(&c->strings, i).length + 1 : 0;
    EW_TRY(ew_buffer_reserve(t, &kept.bytes, size));
    EW_TRY(ew_buffer_reserve(t, &kept.ends, used_count * sizeof(uint64_t)));
    for (uint32_t i = 0, count = 0; i < c->strings.count; i++)
        if (used[i]) {
            numbers[i] = count++;
            EW_TRY(ew_list_string(t, &kept, ew_string(&c->strings, i)));
        }
    for (size_t i = 0; i < elements; i++)
        codes[i] = is_null_element(c, i) ? 0 : numbers[((const uint32_t *)c->values)[i]];
    c->values = codes;
    c->strings = ew_listed(&kept);
    ew_free(t, numbers);
    return ew_check(t);
}

ew_status ew_column_compact(ew_task *t, ew_column *c, size_t rows) {
    if (c->type != EW_TEXT)
        return EW_OK;
    uint8_t *used;
    EW_NEW(t, used, c->strings.count);
    uint32_t used_count = mark_used(c, ew_row_begin(c, rows), used);
    if (used_count < c->strings.count)
        EW_TRY(keep_used(t, c, ew_row_begin(c, rows), used, used_count));
    ew_free(t, used);
    return EW_OK;
}

ew_status ew_table_compact(ew_task *t, ew_table *table) {
    for (uint32_t i = 0; i < table->count; i++)
        EW_TRY(ew_column_compact(t, &table->columns[i], table->rows));
    return EW_OK;
}
