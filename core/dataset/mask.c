#include "core/dataset/mask.h"

#include <assert.h>
#include <float.h>

#include "core/base/parallel.h"
#include "core/table/order.h"
#include "core/table/parse.h"

enum { ROWS_PER_PIECE = 1 << 16, STRINGS_PER_PIECE = 1 << 13 };

/* The rows that are marked at a time, so that the marks stay in the nearest cache. */
enum { MARKED_ROWS = 4096 };

/* For so few values, scanning a column's strings for each is quicker than indexing them. */
enum { FEW_VALUES = 8 };

/* The place of the last of some ascending keys that is no greater than `key`; or 0. It has no branch to mispredict. */
static inline size_t floor_of(const uint64_t *keys, size_t count, uint64_t key) {
    size_t at = 0;
    for (; count > 1; count -= count / 2)
        at += (keys[at + count / 2] <= key) * (count / 2);
    return at;
}

/* The place of `key` itself, or `count` if it is not there. */
static inline size_t place_of(const uint64_t *keys, size_t count, uint64_t key) {
    size_t at = floor_of(keys, count, key);
    return count && keys[at] == key ? at : count;
}

static inline bool has_key(const ew_condition *condition, size_t row) {
    uint64_t key = ew_key_of_cell(&condition->column, row);
    return condition->keys[floor_of(condition->keys, condition->key_count, key)] == key;
}

static inline bool has_string(const ew_condition *condition, size_t row) {
    const ew_column *c = &condition->column;
    if (c->shape == EW_SCALAR)
        return condition->strings[((const uint32_t *)c->values)[row]];
    size_t begin = ew_row_begin(c, row), length = EW_MIN(ew_row_begin(c, row + 1) - begin, condition->depth);
    bool found = false;
    for (size_t i = 0; i < length; i++)
        found |= condition->strings[((const uint32_t *)c->values)[begin + i]];
    return found;
}

static void mark_rows(const ew_task *t, const ew_condition *given, size_t first, size_t count, uint8_t *met) {
    const ew_condition condition = *given; /* or the compiler must assume that each byte written changes it */
    const ew_column *c = &condition.column;
    switch (condition.test) {
    case EW_IS_NULL:
        for (size_t i = 0; i < count; i++)
            met[i] = ew_is_null(c, first + i);
        break;
    case EW_IS_ONE_OF:
        for (size_t i = 0; i < count; i++)
            met[i] = condition.key_count > 0 && !ew_is_null(c, first + i) && has_key(&condition, first + i);
        break;
    case EW_HAS_STRING:
        for (size_t i = 0; i < count; i++)
            met[i] = !(c->nulls && c->nulls[first + i]) && has_string(&condition, first + i);
        break;
    case EW_IS_BETWEEN:
    case EW_IS_OUTSIDE: EW_SIMD_PICK(t, ew_mark_range)(given, first, count, met);
    }
}

/* It joins whole blocks, for the compiler does a loop of a known length in vectors. */
static void join_marks(uint8_t *restrict marks, const uint8_t *restrict others, bool both) {
    if (both)
        for (size_t i = 0; i < MARKED_ROWS; i++)
            marks[i] &= others[i];
    else
        for (size_t i = 0; i < MARKED_ROWS; i++)
            marks[i] |= others[i];
}

typedef struct {
    const ew_task *task;
    const ew_condition *conditions;
    size_t count;
    bool all;
    const uint8_t *before;
    uint8_t *after;
} narrowing;

static void narrow_rows(void *context, ew_piece piece) {
    const narrowing *n = context;
    uint8_t passed[MARKED_ROWS] = {0}, met[MARKED_ROWS] = {0};
    for (size_t first = piece.begin; first < piece.end; first += MARKED_ROWS) {
        size_t rows = EW_MIN(MARKED_ROWS, piece.end - first);
        for (size_t i = 0; i < n->count; i++) {
            mark_rows(n->task, &n->conditions[i], first, rows, i == 0 ? passed : met);
            if (i > 0)
                join_marks(passed, met, n->all);
        }
        if (n->before)
            join_marks(passed, memcpy(met, n->before + first, rows), true);
        memcpy(n->after + first, passed, rows);
    }
}

static ew_status narrow(ew_task *t, ew_mask *mask, const ew_condition *conditions, size_t count, bool all) {
    const uint8_t *before = mask->keep;
    for (const ew_condition *c = conditions; c < conditions + count; c++)
        assert(c->test == EW_HAS_STRING ? ew_is_coded(c->column.type) : c->column.shape == EW_SCALAR);
    if (!before)
        EW_NEW(t, mask->keep, mask->rows);
    return ew_for(t, ew_pieces_of(mask->rows, ROWS_PER_PIECE), narrow_rows,
                  &(narrowing){t, conditions, count, all, before, mask->keep});
}

ew_status ew_mask_narrow(ew_task *t, ew_mask *mask, const ew_condition *any, size_t count) {
    return narrow(t, mask, any, count, false);
}

ew_status ew_mask_narrow_all(ew_task *t, ew_mask *mask, const ew_condition *all, size_t count) {
    assert(count > 0);
    return narrow(t, mask, all, count, true);
}

/* It adds in runs whose sums fit a byte, which the compiler does in vectors. */
size_t ew_mask_count(const ew_mask *mask) {
    enum { RUN = 192 };
    size_t count = 0, row = 0;
    if (!mask->keep)
        return mask->rows;
    for (; row + RUN <= mask->rows; row += RUN) {
        uint8_t sum = 0;
        for (size_t i = 0; i < RUN; i++)
            sum += mask->keep[row + i];
        count += sum;
    }
    for (; row < mask->rows; row++)
        count += mask->keep[row];
    return count;
}

/* A bisection of the values of a type, by their keys. */
typedef struct {
    ew_type type;
    ew_cell_comparer *compare;
    const void *bound;
    uint64_t least, greatest;
} bisection;

static ew_standing standing_at(const bisection *b, uint64_t key) {
    union {
        uint8_t truth;
        uint64_t integer;
        float single;
        double number;
    } cell;
    switch (b->type) {
    case EW_BOOL: cell.truth = ew_f64_of_key(key) >= 1; break;
    case EW_F32: cell.single = (float)ew_f64_of_key(key); break;
    case EW_F64: cell.number = ew_f64_of_key(key); break;
    case EW_U64: cell.integer = key; break;
    default: cell.integer = key ^ ew_key_of_i64(0);
    }
    return b->compare(&(ew_column){.type = b->type, .values = &cell}, b->bound);
}

/* The least key that stands at least so high, or with `last` the greatest that stands at most so; or an end. */
static uint64_t bisect(const bisection *b, ew_standing standing, bool last) {
    uint64_t low = b->least, high = b->greatest;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2 + last;
        if (last ? standing_at(b, middle) > standing : standing_at(b, middle) >= standing)
            high = middle - last;
        else
            low = middle + !last;
    }
    return low;
}

ew_condition ew_comparing(const ew_column *c, unsigned wanted, ew_cell_comparer *compare, const void *bound) {
    assert(c->shape == EW_SCALAR && !ew_is_coded(c->type) && wanted > 0);
    bisection b = {c->type, compare, bound, 0, UINT64_MAX};
    if (c->type == EW_BOOL || c->type == EW_F32 || c->type == EW_F64) {
        double most = c->type == EW_BOOL ? 1 : c->type == EW_F32 ? FLT_MAX : DBL_MAX;
        b.least = ew_key_of_f64(-most);
        b.greatest = ew_key_of_f64(most);
    }
    bool outside = wanted == (EW_BELOW | EW_ABOVE);
    unsigned inside = outside ? EW_EQUAL : wanted;
    ew_standing lowest = inside & EW_BELOW ? EW_BELOW : inside & EW_EQUAL ? EW_EQUAL : EW_ABOVE;
    ew_standing highest = inside & EW_ABOVE ? EW_ABOVE : inside & EW_EQUAL ? EW_EQUAL : EW_BELOW;
    uint64_t low = bisect(&b, lowest, false), high = bisect(&b, highest, true);
    if (!(standing_at(&b, low) & inside)) /* no value stands so, which is to be outside the range of all */
        return (ew_condition){*c, outside ? EW_IS_BETWEEN : EW_IS_OUTSIDE, .low = b.least, .high = b.greatest};
    return (ew_condition){*c, outside ? EW_IS_OUTSIDE : EW_IS_BETWEEN, .low = low, .high = high};
}

/* The key that a cell with this value would have, in a column that is not coded. False if there is no such cell. */
static bool parse_key(const ew_column *c, ew_text value, uint64_t *key) {
    int64_t integer = 0;
    double number = 0;
    bool readable;
    if (c->type == EW_BOOL) {
        bool truth = ew_text_is(value, "true");
        readable = truth || ew_text_is(value, "false");
        *key = ew_key_of_f64(truth);
    } else if (c->type == EW_F32 || c->type == EW_F64) {
        readable = ew_parse_number(value, &number);
        *key = ew_key_of_f64(c->type == EW_F32 ? (double)(float)number : number);
    } else {
        readable = c->type == EW_TIME ? ew_parse_time(value, &integer) : ew_parse_integer(value, &integer);
        *key = c->type == EW_U64 ? (uint64_t)integer : ew_key_of_i64(integer);
    }
    return readable;
}

bool ew_value_suits(const ew_column *c, const char *value) {
    return ew_is_coded(c->type) || parse_key(c, ew_text_of(value), &(uint64_t){0});
}

/* The keys of a list of values. */
typedef struct {
    uint64_t *of_value; /* for each value, if it is `possible` */
    bool *possible;
    uint64_t *sorted; /* those of the possible values */
    size_t count;
} key_list;

static ew_status list_keys(ew_task *t, const ew_column *c, ew_names values, key_list *keys) {
    assert(c->shape == EW_SCALAR);
    ew_dictionary index = {0};
    bool indexed = ew_is_coded(c->type) && values.count > FEW_VALUES;
    keys->count = 0;
    EW_NEW(t, keys->of_value, values.count);
    EW_NEW(t, keys->possible, values.count);
    EW_NEW(t, keys->sorted, 2 * values.count);
    ew_scope scope = ew_scope_open(t);
    if (indexed)
        EW_TRY(ew_dictionary_over(t, &c->strings, &index));
    for (size_t i = 0; i < values.count; i++) {
        ew_text value = ew_text_of(values.items[i]);
        uint64_t *key = &keys->of_value[i];
        if (ew_is_coded(c->type))
            *key = indexed ? ew_dictionary_find(&index, value) : ew_strings_scan(&c->strings, value);
        keys->possible[i] = ew_is_coded(c->type) ? *key != EW_NONE : parse_key(c, value, key);
        if (keys->possible[i])
            keys->sorted[keys->count++] = *key;
    }
    ew_scope_close(t, scope);
    ew_sort_u64(keys->sorted, keys->count, keys->sorted + keys->count);
    return EW_OK;
}

ew_status ew_one_of(ew_task *t, const ew_column *c, ew_names values, ew_condition *condition) {
    key_list keys;
    EW_TRY(list_keys(t, c, values, &keys));
    *condition = keys.count == 1 ? (ew_condition){*c, EW_IS_BETWEEN, .low = keys.sorted[0], .high = keys.sorted[0]}
                                 : (ew_condition){*c, EW_IS_ONE_OF, keys.sorted, keys.count};
    return EW_OK;
}

ew_status ew_find_absent(ew_task *t, const ew_column *c, size_t rows, ew_names values, const char **absent) {
    ew_scope scope = ew_scope_open(t);
    key_list keys;
    bool *seen;
    EW_TRY(list_keys(t, c, values, &keys));
    EW_NEW(t, seen, keys.count + 1);
    seen[keys.count] = true; /* stands for all other cells */
    for (size_t row = 0, unseen = keys.count; row < rows && unseen > 0; row++) {
        size_t place = ew_is_null(c, row) ? keys.count : place_of(keys.sorted, keys.count, ew_key_of_cell(c, row));
        unseen -= !seen[place];
        seen[place] = true;
    }
    *absent = NULL;
    for (size_t i = 0; i < values.count && !*absent; i++)
        if (!keys.possible[i] || !seen[place_of(keys.sorted, keys.count, keys.of_value[i])])
            *absent = values.items[i];
    ew_scope_close(t, scope);
    return ew_check(t);
}

typedef struct {
    const ew_strings *strings;
    const char *text;
    uint8_t *found;
} search;

static void search_strings(void *context, ew_piece piece) {
    const search *s = context;
    for (uint32_t i = (uint32_t)piece.begin; i < piece.end; i++)
        s->found[i] = strcasestr(ew_string(s->strings, i).bytes, s->text) != NULL;
}

ew_status ew_containing(ew_task *t, const ew_column *c, const char *text, ew_condition *condition) {
    assert(ew_is_coded(c->type));
    search s = {&c->strings, text};
    EW_NEW(t, s.found, c->strings.count);
    *condition = (ew_condition){*c, EW_HAS_STRING, .strings = s.found, .depth = SIZE_MAX};
    return ew_for(t, ew_pieces_of(c->strings.count, STRINGS_PER_PIECE), search_strings, &s);
}
