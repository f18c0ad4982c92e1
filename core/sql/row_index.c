#include "core/sql/row_index.h"

#include <assert.h>
#include <endian.h>
#include <stdlib.h>

#include "core/base/parallel.h"
#include "core/table/order.h"
#include "core/table/parse.h"

enum { ROWS_PER_PIECE = 1 << 16, MAX_PIECES = 8 };

/* A radix sort from the front, eight bytes at a time. A run is of strings that agree in their first `depth` bytes. */
static ew_status sort_strings(ew_task *t, const ew_strings *s, ew_keyed *items, size_t count, ew_keyed *scratch) {
    typedef struct {
        size_t begin, end, depth;
    } run;
    ew_buffer stack = {0};
    size_t unchecked = 0;
    EW_PUSH(t, &stack, run, {0, count, 0});
    while (stack.size) {
        stack.size -= sizeof(run);
        run r = ((run *)stack.data)[stack.size / sizeof(run)];
        for (size_t i = r.begin; i < r.end; i++) {
            ew_text text = ew_string(s, (uint32_t)items[i].index);
            uint64_t bytes = 0;
            memcpy(&bytes, text.bytes + r.depth, EW_MIN(text.length - r.depth, sizeof bytes));
            items[i].key = be64toh(bytes);
        }
        ew_sort_keyed(items + r.begin, r.end - r.begin, scratch);
        for (size_t begin = r.begin, end; begin < r.end; begin = end) {
            for (end = begin + 1; end < r.end && items[end].key == items[begin].key;)
                end++;
            if (end - begin > 1 && (items[begin].key & 0xFF))
                EW_PUSH(t, &stack, run, {begin, end, r.depth + sizeof(uint64_t)});
        }
        EW_TRY(ew_check_after(t, &unchecked, r.end - r.begin));
    }
    ew_free(t, stack.data);
    return EW_OK;
}

/* Whether SQLite could read the text as a number, though it would not write that number so. */
static bool is_odd_numeral(ew_text text, double *number) {
    ew_decimal decimal;
    if (ew_parse_decimal(text, &decimal) && decimal.scale == 0 && text.bytes[0] != '-' && text.length < 16)
        return false;
    char *end;
    *number = strtod(text.bytes, &end);
    return end > text.bytes && end[strspn(end, " \t\n\v\f\r")] == '\0' && !isnan(*number);
}

static ew_status list_numerals(ew_task *t, const ew_strings *s, ew_row_index *index) {
    ew_buffer numerals = {0};
    ew_keyed *scratch;
    double number;
    for (uint32_t i = 0; i < s->count; i++)
        if (is_odd_numeral(ew_string(s, i), &number))
            EW_PUSH(t, &numerals, ew_keyed, {ew_key_of_f64(number), {i + 1}});
    EW_TRY(ew_buffer_fit(t, &numerals));
    index->numerals = numerals.data;
    index->numeral_count = numerals.size / sizeof *scratch;
    EW_NEW(t, scratch, index->numeral_count);
    ew_sort_keyed(numerals.data, index->numeral_count, scratch);
    ew_free(t, scratch);
    return EW_OK;
}

static ew_status rank_strings(ew_task *t, const ew_strings *s, uint32_t **group_of) {
    ew_keyed *items;
    EW_NEW(t, *group_of, s->count);
    EW_NEW(t, items, 2 * (size_t)s->count);
    for (uint32_t i = 0; i < s->count; i++)
        items[i].index = i;
    EW_TRY(sort_strings(t, s, items, s->count, items + s->count));
    for (uint32_t i = 0; i < s->count; i++)
        (*group_of)[items[i].index] = i + 1;
    ew_free(t, items);
    return EW_OK;
}

/* A counting sort. Each piece counts its own rows, and then puts them behind those of the pieces before. */
typedef struct {
    const ew_column *column;
    const uint32_t *group_of;
    uint64_t least; /* of the keys, if they are counted directly */
    uint32_t groups, *counts, *rows;
} counting;

static inline uint32_t group_of_row(const counting *c, size_t row) {
    if (ew_is_null(c->column, row))
        return 0;
    uint64_t key = ew_key_of_cell(c->column, row);
    return c->group_of ? c->group_of[key] : (uint32_t)(key - c->least) + 1;
}

static void count_rows(void *context, ew_piece piece) {
    const counting c = *(counting *)context;
    uint32_t *counts = c.counts + piece.index * c.groups;
    for (size_t row = piece.begin; row < piece.end; row++)
        counts[group_of_row(&c, row)]++;
}

static void place_rows(void *context, ew_piece piece) {
    const counting c = *(counting *)context;
    uint32_t *next = c.counts + piece.index * c.groups;
    for (size_t row = piece.begin; row < piece.end; row++)
        c.rows[next[group_of_row(&c, row)]++] = (uint32_t)row;
}

static ew_status sort_by_counting(ew_task *t, counting c, size_t rows, ew_row_index *index) {
    c.groups = index->groups;
    ew_pieces pieces = ew_pieces_at_most(rows, ROWS_PER_PIECE, EW_MIN(MAX_PIECES, rows / c.groups / 2 + 1));
    uint32_t *offsets, placed = 0;
    EW_NEW(t, offsets, c.groups + 1);
    EW_NEW(t, c.rows, rows);
    EW_NEW(t, c.counts, pieces.count * c.groups);
    EW_TRY(ew_for(t, pieces, count_rows, &c));
    for (uint32_t group = 0; group < c.groups; offsets[++group] = placed)
        for (size_t piece = 0; piece < pieces.count; piece++) {
            uint32_t *count = &c.counts[piece * c.groups + group];
            placed += *count;
            *count = placed - *count;
        }
    EW_TRY(ew_for(t, pieces, place_rows, &c));
    ew_free(t, c.counts);
    index->offsets = offsets;
    index->rows = c.rows;
    return EW_OK;
}

static ew_status sort_by_keys(ew_task *t, const ew_column *c, size_t rows, ew_row_index *index) {
    ew_keyed *items, *scratch;
    uint32_t *sorted, *offsets, nulls = 0, count = 0, groups = 1;
    uint64_t *keys;
    EW_NEW(t, sorted, rows);
    EW_NEW(t, items, rows);
    EW_NEW(t, scratch, rows);
    for (size_t row = 0; row < rows; row++)
        if (ew_is_null(c, row))
            sorted[nulls++] = (uint32_t)row;
        else
            items[count++] = (ew_keyed){ew_key_of_cell(c, row), {row}};
    ew_sort_keyed(items, count, scratch);
    ew_free(t, scratch);
    for (uint32_t i = 0; i < count; i++)
        groups += i == 0 || items[i].key != items[i - 1].key;
    EW_NEW(t, offsets, groups + 1);
    EW_NEW(t, keys, groups);
    for (uint32_t i = 0, group = 0; i < count; i++) {
        if (i == 0 || items[i].key != items[i - 1].key) {
            offsets[++group] = nulls + i;
            keys[group] = items[i].key;
        }
        sorted[nulls + i] = (uint32_t)items[i].index;
    }
    offsets[groups] = (uint32_t)rows;
    ew_free(t, items);
    *index = (ew_row_index){groups, offsets, sorted, .keys = keys};
    return ew_check(t);
}

ew_status ew_index_rows(ew_task *t, const ew_column *c, size_t rows, bool sorted, const ew_row_index **made) {
    assert(ew_can_index(c, rows));
    ew_row_index *index;
    EW_NEW(t, index, 1);
    *made = index;
    if (ew_is_coded(c->type)) {
        uint32_t *group_of = NULL;
        index->groups = c->strings.count + 1;
        EW_TRY(sorted ? rank_strings(t, &c->strings, &group_of) : list_numerals(t, &c->strings, index));
        EW_TRY(sort_by_counting(t, (counting){c, group_of}, rows, index));
        ew_free(t, group_of);
        return EW_OK;
    }
    uint64_t least = UINT64_MAX, most = 0, *keys;
    for (size_t row = 0; row < rows; row++)
        if (!ew_is_null(c, row)) {
            uint64_t key = ew_key_of_cell(c, row);
            least = EW_MIN(least, key);
            most = EW_MAX(most, key);
        }
    if (most < least || most - least >= rows)
        return sort_by_keys(t, c, rows, index);
    index->groups = (uint32_t)(most - least) + 2;
    EW_NEW(t, keys, index->groups);
    for (uint32_t group = 1; group < index->groups; group++)
        keys[group] = least + group - 1;
    index->keys = keys;
    return sort_by_counting(t, (counting){c, .least = least}, rows, index);
}

uint32_t ew_group_of_key(const ew_row_index *index, uint64_t key) {
    uint32_t at = 1, count = index->groups - 1;
    for (; count > 1; count -= count / 2)
        at += (index->keys[at + count / 2] <= key) * (count / 2);
    return count && index->keys[at] == key ? at : EW_NONE;
}

size_t ew_first_numeral(const ew_row_index *index, uint64_t key) {
    size_t low = 0, high = index->numeral_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (index->numerals[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
