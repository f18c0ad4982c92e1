#include "core/table/order.h"

#include <assert.h>
#include <endian.h>

#include "core/base/top_k.h"

enum { ROWS_A_CHECK = 1 << 20 };

/* The eight bytes from `depth` on, as a key. Text holds no NUL, so zeros stand for its end. */
static uint64_t key_at(ew_text text, size_t depth) {
    uint64_t key = 0;
    memcpy(&key, text.bytes + depth, EW_MIN(sizeof key, text.length - depth));
    return be64toh(key);
}

/* Sorts strings that agree before `depth` by their next eight bytes, and then each run that agrees in those too. */
static void sort_strings(const ew_strings *strings, ew_keyed *items, size_t count, size_t depth, ew_keyed *scratch) {
    for (bool alike = true; alike; depth += sizeof items->key) {
        for (size_t i = 0; i < count; i++)
            items[i].key = key_at(ew_string(strings, (uint32_t)items[i].index), depth);
        ew_sort_keyed(items, count, scratch);
        alike = items[0].key == items[count - 1].key && (uint8_t)items[0].key;
    }
    for (size_t begin = 0, end = 1; begin < count; begin = end++) {
        while (end < count && items[end].key == items[begin].key)
            end++;
        if (end - begin > 1 && (uint8_t)items[begin].key)
            sort_strings(strings, items + begin, end - begin, depth, scratch);
    }
}

static ew_status rank_strings(ew_task *t, const ew_strings *strings, uint32_t **rank) {
    ew_keyed *items;
    EW_NEW(t, *rank, strings->count);
    EW_NEW(t, items, 2 * (size_t)strings->count);
    for (uint32_t i = 0; i < strings->count; i++)
        items[i].index = i;
    if (strings->count > 1)
        sort_strings(strings, items, strings->count, 0, items + strings->count);
    for (uint32_t i = 0; i < strings->count; i++)
        (*rank)[items[i].index] = i;
    ew_free(t, items);
    return EW_OK;
}

static inline uint64_t sort_key(const ew_column *c, const uint32_t *rank, bool descending, size_t row) {
    uint64_t key = rank ? rank[ew_key_of_cell(c, row)] : ew_key_of_cell(c, row);
    return descending ? ~key : key;
}

static ew_status first_by_one_key(ew_task *t, ew_ordering by, size_t count, size_t *first) {
    const ew_column c = *by.column;
    ew_top_k top = {count, .batched = true};
    uint32_t *rank = NULL;
    const ew_keyed *items;
    size_t held;
    if (ew_is_coded(c.type))
        EW_TRY(rank_strings(t, &c.strings, &rank));
    EW_TRY(ew_buffer_reserve(t, &top.items, 2 * EW_MIN(2 * count + EW_TOP_K_SLACK, by.rows) * sizeof *items));
    for (size_t row = 0; row < by.rows; row++) {
        if (row % ROWS_A_CHECK == 0)
            EW_TRY(ew_check(t));
        if ((by.among && !by.among[row]) || ew_is_null(&c, row))
            continue;
        EW_TRY(ew_top_k_offer(t, &top, (ew_keyed){sort_key(&c, rank, by.descending, row), {row}}));
    }
    EW_TRY(ew_top_k_drain(t, &top, &items, &held));
    for (size_t i = 0; i < held; i++)
        first[i] = items[i].index;
    for (size_t row = 0; held < count; row++)
        if ((!by.among || by.among[row]) && ew_is_null(&c, row))
            first[held++] = row;
    ew_top_k_free(t, &top);
    ew_free(t, rank);
    return EW_OK;
}

static bool cells_tie(const ew_column *c, size_t a, size_t b) {
    bool null = ew_is_null(c, a);
    return null == ew_is_null(c, b) && (null || ew_key_of_cell(c, a) == ew_key_of_cell(c, b));
}

/* Rows in the order of the keys so far. */
typedef struct {
    size_t *rows, count;
    size_t wanted;   /* how many of the first must be right in the end */
    bool *tied;      /* [count]: whether a row ties with the one before it */
    ew_keyed *items; /* scratch for twice as many */
} tied_rows;

static void sort_tie(const tied_rows *r, const ew_ordering *by, const uint32_t *rank, size_t begin, size_t end) {
    size_t keyed = 0, nulls = 0, *rows = r->rows + begin;
    for (size_t i = 0; i < end - begin; i++)
        if (ew_is_null(by->column, rows[i]))
            rows[nulls++] = rows[i];
        else
            r->items[keyed++] = (ew_keyed){sort_key(by->column, rank, by->descending, rows[i]), {rows[i]}};
    ew_sort_keyed(r->items, keyed, r->items + keyed);
    memmove(rows + keyed, rows, nulls * sizeof *rows);
    for (size_t i = 0; i < keyed; i++) {
        rows[i] = r->items[i].index;
        r->tied[begin + i] = i > 0 && r->items[i].key == r->items[i - 1].key;
    }
    if (nulls)
        r->tied[begin + keyed] = false;
}

static ew_status sort_ties(ew_task *t, const tied_rows *r, const ew_ordering *by) {
    uint32_t *rank = NULL;
    if (ew_is_coded(by->column->type))
        EW_TRY(rank_strings(t, &by->column->strings, &rank));
    for (size_t begin = 0, end = 1, unchecked = 0; begin < r->wanted; begin = end++) {
        while (end < r->count && r->tied[end])
            end++;
        if (end - begin > 1)
            sort_tie(r, by, rank, begin, end);
        EW_TRY(ew_check_after(t, &unchecked, end - begin));
    }
    ew_free(t, rank);
    return EW_OK;
}

/* `first` is in the order of the first key. Only its rows, and the later ones that tie with its last, can come first.
 */
static ew_status break_ties(ew_task *t, ew_ordering by, size_t count, size_t *first) {
    ew_scope scope = ew_scope_open(t);
    ew_buffer rows = {0};
    size_t last = first[count - 1];
    EW_TRY(ew_buffer_add(t, &rows, first, count * sizeof *first));
    for (size_t row = last + 1; row < by.rows; row++)
        if ((!by.among || by.among[row]) && cells_tie(by.column, last, row))
            EW_PUSH(t, &rows, size_t, row);
    tied_rows r = {rows.data, rows.size / sizeof *first, count};
    EW_NEW(t, r.tied, r.count);
    EW_NEW(t, r.items, 2 * r.count);
    for (size_t i = 1; i < r.count; i++)
        r.tied[i] = cells_tie(by.column, r.rows[i - 1], r.rows[i]);
    for (const ew_ordering *next = by.then; next; next = next->then)
        EW_TRY(sort_ties(t, &r, next));
    memcpy(first, r.rows, count * sizeof *first);
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_first_rows(ew_task *t, ew_ordering by, size_t count, size_t *first) {
    assert(by.column->shape == EW_SCALAR && count <= by.rows);
    if (count == 0)
        return EW_OK;
    EW_TRY(first_by_one_key(t, by, count, first));
    return by.then ? break_ties(t, by, count, first) : EW_OK;
}
