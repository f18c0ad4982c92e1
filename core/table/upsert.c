#include "core/table/upsert.h"

#include <assert.h>
#include <inttypes.h>

#include "core/base/hash.h"
#include "core/base/parallel.h"
#include "core/table/compact.h"
#include "core/table/parse.h"

enum { FILTER_BITS = 1 << 17 };

typedef struct {
    const ew_strings *strings;
    ew_dictionary more;
    uint32_t *numbers;
    uint64_t filter[FILTER_BITS / 64]; /* a bit for the hash of each of `more`: unlike probing, a test is predictable */
} search;

static size_t bit_of(ew_text text) {
    return ew_hash(text.bytes, text.length, 0) % FILTER_BITS;
}

/* The strings are distinct, so each number has one writer. */
static void find_strings(void *context, ew_piece piece) {
    const search *s = context;
    for (uint32_t i = (uint32_t)piece.begin; i < piece.end; i++) {
        size_t bit = bit_of(ew_string(s->strings, i));
        if (!(s->filter[bit / 64] >> bit % 64 & 1))
            continue;
        uint32_t found = ew_dictionary_find(&s->more, ew_string(s->strings, i));
        if (found != EW_NONE)
            s->numbers[found] = i;
    }
}

static ew_status add_strings(ew_task *t, ew_strings *strings, const ew_strings *more, uint32_t *numbers, size_t added) {
    if (strings->count + added > EW_MAX_STRINGS)
        return ew_fail(t, EW_TOO_LARGE, "There would be more than %u distinct ids or texts, which is the limit.",
                       EW_MAX_STRINGS);
    uint32_t count = strings->count;
    uint64_t *ends, size = count ? strings->ends[count - 1] : 0;
    char *bytes;
    EW_NEW(t, ends, count + added);
    EW_NEW(t, bytes, size + more->ends[more->count - 1]);
    if (count) {
        memcpy(ends, strings->ends, count * sizeof *ends);
        memcpy(bytes, strings->bytes, size);
    }
    for (uint32_t i = 0; i < more->count; i++)
        if (numbers[i] == EW_NONE) {
            ew_text text = ew_string(more, i);
            memcpy(bytes + size, text.bytes, text.length);
            size += text.length + 1;
            ends[count] = size;
            numbers[i] = count++;
        }
    *strings = (ew_strings){count, ends, bytes};
    return EW_OK;
}

static bool begins_with(const ew_strings *strings, const ew_strings *more) {
    return more->count > 0 && more->count <= strings->count &&
           memcmp(strings->ends, more->ends, more->count * sizeof *more->ends) == 0 &&
           memcmp(strings->bytes, more->bytes, more->ends[more->count - 1]) == 0;
}

ew_status ew_strings_merge(ew_task *t, ew_strings *strings, const ew_strings *more, uint32_t **numbers) {
    search s = {strings};
    EW_NEW(t, s.numbers, more->count);
    *numbers = s.numbers;
    if (begins_with(strings, more)) { /* as with the ids of a result that is written back */
        for (uint32_t i = 0; i < more->count; i++)
            s.numbers[i] = i;
        return EW_OK;
    }
    memset(s.numbers, 0xff, more->count * sizeof *s.numbers);
    for (uint32_t i = 0; i < more->count; i++) {
        size_t bit = bit_of(ew_string(more, i));
        s.filter[bit / 64] |= 1ULL << bit % 64;
    }
    EW_TRY(ew_dictionary_over(t, more, &s.more));
    EW_TRY(ew_for(t, ew_pieces_of(more->count ? strings->count : 0, 1 << 15), find_strings, &s));
    ew_dictionary_free(t, &s.more);
    size_t added = 0;
    for (uint32_t i = 0; i < more->count; i++)
        added += s.numbers[i] == EW_NONE;
    return added ? add_strings(t, strings, more, s.numbers, added) : EW_OK;
}

static bool is_all_null(const ew_column *c, size_t rows) {
    return rows == 0 || (c->nulls && !memchr(c->nulls, 0, rows));
}

bool ew_is_untyped(const ew_column *c, size_t rows) {
    uint32_t words = 0;
    while (c->type == EW_TEXT && words < c->strings.count && ew_looks_missing(ew_string(&c->strings, words)))
        words++;
    return (c->type == EW_TEXT && words == c->strings.count) || is_all_null(c, rows);
}

/* Which cell each row of the result shows. */
typedef struct {
    const ew_upsert *upsert;
    const ew_column *under, *over;
    uint32_t *covers; /* for each row, 1 + the row of `over` that covers it, or 0; NULL if those simply follow */
    bool over_shows;  /* some cell of `over` is no null */
} layers;

typedef struct {
    const ew_column *column; /* NULL for a null */
    size_t row;
} cell;

static cell cell_of(const layers *l, size_t row) {
    const ew_upsert *o = l->upsert;
    size_t over = l->covers ? (size_t)l->covers[row] - 1 : o->in_place ? row : row - o->under_rows;
    if (l->over && over < o->over_rows && (!l->over->nulls || l->over->nulls[over] != EW_UNSET))
        return (cell){l->over->nulls && l->over->nulls[over] ? NULL : l->over, over};
    return (cell){l->under && row < o->under_rows && !(l->under->nulls && l->under->nulls[row]) ? l->under : NULL, row};
}

static bool may_cover(const layers *l) {
    return l->over && (l->covers || l->upsert->in_place);
}

static bool under_shows(const layers *l) {
    for (size_t row = 0; row < l->upsert->under_rows; row++)
        if (cell_of(l, row).column == l->under)
            return true;
    return false;
}

/* Chooses the type and shape of the result. A column none of whose cells reach the result has no part in that, so a
 * file that replaces every cell may change the type. */
static ew_status choose_form(ew_task *t, layers *l, ew_column *result) {
    l->over_shows = l->over && !is_all_null(l->over, l->upsert->over_rows);
    if (l->over_shows && l->under &&
        (may_cover(l) || l->under->type != l->over->type || l->under->shape != EW_SCALAR) && !under_shows(l))
        l->under = NULL;
    const ew_column *a = l->under ? l->under : l->over, *b = l->over_shows ? l->over : a;
    *result = (ew_column){a->name,  a->type == b->type ? a->type : EW_F64, a->shape,
                          a->width, a->categorical && a->type == b->type,  .strings = a->strings};
    if ((a->shape == EW_SCALAR) != (b->shape == EW_SCALAR) ||
        (a->type != b->type && !(ew_is_numeric(a->type) && ew_is_numeric(b->type))))
        return ew_fail(
            t, EW_INVALID_INPUT,
            "The column '%.120s' is of the type %s, but is given as %s. Send it for every row to change its type.",
            a->name, ew_column_kind(a), ew_column_kind(b));
    bool ragged = a->shape == EW_RAGGED || b->shape == EW_RAGGED,
         sparse = a->shape == EW_SPARSE || b->shape == EW_SPARSE;
    if (a->width != b->width && (sparse || !ragged))
        return ew_fail(t, EW_INVALID_INPUT, "The vectors in '%.120s' have %u numbers, and those in the file do not.",
                       a->name, a->width);
    result->shape = sparse ? EW_SPARSE : ragged ? EW_RAGGED : a->shape;
    result->width = ragged ? 0 : a->width;
    return EW_OK;
}

static ew_status check_widening(ew_task *t, const layers *l, const ew_column *result) {
    if (!l->under || (l->under->type != EW_I64 && l->under->type != EW_U64) || result->type != EW_F64 ||
        result->shape != EW_SCALAR)
        return EW_OK;
    const int64_t *integers = l->under->values;
    for (size_t row = 0; row < l->upsert->under_rows; row++)
        if ((__int128)(double)integers[row] != integers[row] && cell_of(l, row).column == l->under)
            return ew_fail(t, EW_INVALID_INPUT,
                           "The file has fractions in the integer column '%.120s', but as a number its %" PRId64
                           " would lose digits. Mend the file, or send types=%.120s:text.",
                           result->name, integers[row], result->name);
    return EW_OK;
}

static size_t length_of(cell c) {
    return c.column ? ew_row_begin(c.column, c.row + 1) - ew_row_begin(c.column, c.row) : 0;
}

static ew_status allocate(ew_task *t, const layers *l, ew_column *result) {
    size_t rows = l->upsert->rows;
    if (l->under && l->under->nulls)
        EW_NEW(t, result->nulls, rows);
    if (result->shape == EW_RAGGED || result->shape == EW_SPARSE) {
        EW_NEW(t, result->offsets, rows + 1);
        for (size_t row = 0; row < rows; row++)
            result->offsets[row + 1] = result->offsets[row] + length_of(cell_of(l, row));
    }
    if (result->shape == EW_SPARSE)
        EW_NEW(t, result->indices, result->offsets[rows]);
    result->values = ew_alloc(t, ew_row_begin(result, rows), ew_type_size(result->type));
    return result->values ? EW_OK : ew_failure(t);
}

static void copy_cell(cell from, ew_column *to, size_t row) {
    size_t length = length_of(from), first = ew_row_begin(from.column, from.row), at = ew_row_begin(to, row);
    size_t size = ew_type_size(to->type);
    if (from.column->type == to->type && length > 0)
        memcpy((char *)to->values + at * size, (const char *)from.column->values + first * size, length * size);
    for (size_t i = 0; i < length && from.column->type != to->type; i++)
        ((double *)to->values)[at + i] = ew_element_number(from.column, first + i);
    for (size_t i = 0; i < length && to->indices; i++)
        to->indices[at + i] = from.column->shape == EW_SPARSE ? from.column->indices[first + i] : (uint32_t)i;
}

static void recode_cell(cell from, const uint32_t *codes, ew_column *to, size_t row) {
    const uint32_t *cells = (const uint32_t *)from.column->values + ew_row_begin(from.column, from.row);
    for (size_t i = 0; i < length_of(from); i++)
        ((uint32_t *)to->values)[ew_row_begin(to, row) + i] = codes[cells[i]];
}

/* The commonest case, rows that follow others of the same form, needs no look at the earlier ones. */
static size_t copy_leading(const layers *l, ew_column *result) {
    const ew_column *under = l->under;
    size_t rows = l->upsert->under_rows;
    if (!under || may_cover(l) || under->type != result->type || result->offsets || rows == 0)
        return 0;
    memcpy(result->values, under->values, ew_row_begin(under, rows) * ew_type_size(under->type));
    if (under->nulls)
        memcpy(result->nulls, under->nulls, rows);
    return rows;
}

static ew_status fill(ew_task *t, const layers *l, ew_column *result) {
    uint32_t *codes = NULL;
    if (result->type == EW_TEXT && l->under && l->over_shows)
        EW_TRY(ew_strings_merge(t, &result->strings, &l->over->strings, &codes));
    for (size_t row = copy_leading(l, result); row < l->upsert->rows; row++) {
        cell from = cell_of(l, row);
        if (!from.column && !result->nulls)
            EW_NEW(t, result->nulls, l->upsert->rows);
        if (!from.column)
            result->nulls[row] = 1;
        else if (codes && from.column == l->over)
            recode_cell(from, codes, result, row);
        else
            copy_cell(from, result, row);
    }
    return ew_check(t);
}

static ew_status join_provenance(ew_task *t, const layers *l, ew_column *result) {
    const char *under = l->under ? l->under->provenance : NULL, *over = l->over ? l->over->provenance : NULL;
    if (under && may_cover(l) && !under_shows(l))
        under = NULL;
    result->provenance = under && over && !strstr(under, over) ? ew_format(t, "%s\n%s", under, over)
                         : under                               ? under
                                                               : over;
    return ew_check(t);
}

ew_status ew_upsert_column(ew_task *t, const ew_upsert *o, const ew_column *under, const ew_column *over,
                           ew_column *result) {
    assert((under || over) && o->under_rows <= o->rows);
    if (!over && o->rows == o->under_rows) {
        *result = *under;
        return EW_OK;
    }
    layers l = {o, under, over};
    if (o->places && over) {
        EW_NEW(t, l.covers, o->rows);
        for (uint32_t row = 0; row < o->over_rows; row++)
            l.covers[o->places[row]] = row + 1;
    }
    EW_TRY(choose_form(t, &l, result));
    EW_TRY(check_widening(t, &l, result));
    EW_TRY(allocate(t, &l, result));
    EW_TRY(fill(t, &l, result));
    EW_TRY(join_provenance(t, &l, result));
    if (!may_cover(&l))
        return EW_OK;
    ew_free(t, l.covers);
    if (result->nulls && !memchr(result->nulls, 1, o->rows))
        result->nulls = NULL;
    return ew_column_compact(t, result, o->rows);
}
