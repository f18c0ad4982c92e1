#include "core/sql/cursor.h"

#include "core/sql/allocator.h"
#include "core/sql/cells.h"
#include "core/table/parse.h"

enum { PREFETCHED_ROWS = 12 };

/* It walks the places from `at` to `end`, which are rows or, with an index, places in its list of rows. Then it goes on
 * to the next group, if its method has more. */
typedef struct {
    sqlite3_vtab_cursor base;
    size_t row, at, end;
    const uint32_t *rows;
    size_t listed;       /* how many of those there are */
    const uint8_t *keep; /* of a piece */
    const ew_row_index *index;
    uint32_t groups_below;        /* that a descent has yet to visit */
    size_t numeral, numerals_end; /* that a look-up has yet to visit */
    uint32_t first_group;         /* of a look-up, which may be among the numerals too */
} cursor;

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **opened) {
    *opened = sqlite3_malloc(sizeof(cursor));
    return *opened ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *c) {
    sqlite3_free(c);
    return SQLITE_OK;
}

static void enter_group(cursor *c, uint32_t group) {
    c->at = c->index->offsets[group];
    c->end = c->index->offsets[group + 1];
}

/* Moves on to the first row at or after `at`. If there is none, `at` is left at `end`. */
static inline void find_row(cursor *c) {
    while (c->keep && c->at < c->end && !c->keep[c->at])
        c->at++;
    while (c->at == c->end && c->groups_below)
        enter_group(c, --c->groups_below);
    for (; c->at == c->end && c->numeral < c->numerals_end; c->numeral++)
        if (c->index->numerals[c->numeral].index != c->first_group)
            enter_group(c, (uint32_t)c->index->numerals[c->numeral].index);
    if (c->at < c->end)
        c->row = c->rows ? c->rows[c->at] : c->at;
}

static int next_row(sqlite3_vtab_cursor *base) {
    cursor *c = (cursor *)base;
    c->at++;
    find_row(c);
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    return ((cursor *)base)->at == ((cursor *)base)->end;
}

typedef struct {
    const ew_column *column;
    size_t rows;
} indexing;

static ew_status build_index(ew_task *t, const void *context, const void **value) {
    const indexing *i = context;
    return ew_index_rows(t, i->column, i->rows, (const ew_row_index **)value);
}

static ew_status prepare_index(ew_virtual_table *v, ew_declared_column *d, bool looks_up) {
    const ew_sql_table *source = &v->source;
    indexing what = {d->column, source->table->rows};
    if (!d->index && source->remembered) {
        const char *key = ew_format(v->task, "rows of %s by %s", source->name, d->column->name);
        EW_TRY(key ? ew_remember(v->task, source->dataset, key, build_index, &what, (const void **)&d->index)
                   : ew_failure(v->task));
    } else if (!d->index) {
        EW_TRY(build_index(v->task, &what, (const void **)&d->index));
    }
    if (!looks_up || !ew_is_coded(d->column->type) || d->strings.slots)
        return EW_OK;
    if (d->column->type == EW_NODE && source->dataset)
        return ew_node_index(v->task, source->dataset, &d->strings);
    return ew_dictionary_over(v->task, &d->column->strings, &d->strings);
}

static ew_text text_of_value(sqlite3_value *value) {
    const char *bytes = (const char *)sqlite3_value_text(value);
    return (ew_text){bytes ? bytes : "", bytes ? (size_t)sqlite3_value_bytes(value) : 0};
}

/* A number equals its own text or, if it comes from a column of numbers, any text that reads as it. SQLite does not
 * tell which, so both are offered. Its reading of decimals may be a few last places off ours. */
static uint32_t find_text(cursor *c, const ew_declared_column *d, sqlite3_value *value) {
    enum { LAST_PLACES = 4 };
    char digits[32];
    ew_text text;
    if (sqlite3_value_type(value) == SQLITE_TEXT) {
        text = text_of_value(value);
    } else {
        double number = sqlite3_value_double(value);
        c->numeral = ew_first_numeral(d->index, ew_key_of_f64(number) - LAST_PLACES);
        c->numerals_end = ew_first_numeral(d->index, ew_key_of_f64(number) + LAST_PLACES);
        text = ew_text_of(sqlite3_snprintf(sizeof digits, digits, "%lld", sqlite3_value_int64(value)));
    }
    uint32_t string = d->column->strings.count ? ew_dictionary_find(&d->strings, text) : EW_NONE;
    return string == EW_NONE ? EW_NONE : d->index->group_of[string];
}

static uint32_t find_number(const ew_declared_column *d, sqlite3_value *value) {
    int type = sqlite3_value_numeric_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return EW_NONE;
    double number = sqlite3_value_double(value);
    switch (d->column->type) {
    case EW_I64: return ew_group_of_key(d->index, ew_key_of_i64(sqlite3_value_int64(value)));
    case EW_U64: return ew_group_of_key(d->index, (uint64_t)sqlite3_value_int64(value));
    case EW_F32: return ew_group_of_key(d->index, ew_key_of_f64((float)number));
    default: return ew_group_of_key(d->index, ew_key_of_f64(number));
    }
}

/* Finds at least the rows whose cell equals the value. */
static int look_up(cursor *c, const ew_declared_column *d, sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    int64_t time;
    c->first_group = EW_NONE;
    c->end = 0;
    if (type == SQLITE_NULL || type == SQLITE_BLOB)
        return SQLITE_OK;
    if (ew_is_coded(d->column->type)) {
        c->first_group = find_text(c, d, value);
    } else if (d->column->type == EW_TIME) {
        if (type == SQLITE_TEXT && ew_parse_time(text_of_value(value), &time))
            c->first_group = ew_group_of_key(d->index, ew_key_of_i64(time));
    } else if (d->column->type == EW_U64 && sqlite3_value_double(value) >= 0x1p63) {
        c->end = c->listed;
    } else if (type == SQLITE_TEXT) { /* reading it as a number changes it */
        sqlite3_value *copy = sqlite3_value_dup(value);
        if (!copy)
            return SQLITE_NOMEM;
        c->first_group = find_number(d, copy);
        sqlite3_value_free(copy);
    } else {
        c->first_group = find_number(d, value);
    }
    if (c->first_group != EW_NONE)
        enter_group(c, c->first_group);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *unused, int count, sqlite3_value **values) {
    cursor *c = (cursor *)base;
    ew_virtual_table *v = (ew_virtual_table *)base->pVtab;
    ew_sql_method method = (ew_sql_method)(plan % EW_SQL_METHODS);
    const struct ew_sql_piece *piece = v->source.piece;
    int code = SQLITE_OK;
    *c = piece ? (cursor){*base, .at = piece->begin, .end = piece->end, .keep = piece->keep}
               : (cursor){*base, .end = v->source.table->rows};
    if (method != EW_SQL_SCAN) {
        ew_declared_column *d = &v->columns[plan / EW_SQL_METHODS];
        ew_sql_account *account = ew_sql_switch_account(NULL);
        ew_status status = prepare_index(v, d, method == EW_SQL_LOOK_UP);
        ew_sql_switch_account(account);
        if (status != EW_OK)
            return SQLITE_ERROR;
        c->index = d->index;
        c->rows = d->index->rows;
        c->listed = c->end;
        if (method == EW_SQL_LOOK_UP)
            code = look_up(c, d, values[0]);
        if (method == EW_SQL_DESCEND) {
            c->end = 0;
            c->groups_below = d->index->groups;
        }
    }
    find_row(c);
    return code;
}

static void give_printed(ew_virtual_table *v, sqlite3_context *result, const ew_column *c, size_t row) {
    v->scratch.text.size = 0;
    if (c->shape == EW_SCALAR)
        ew_print_plain(&v->scratch, c, row);
    else
        ew_print_json_cell(&v->scratch, c, row);
    sqlite3_result_text64(result, v->scratch.text.data, v->scratch.text.size, SQLITE_TRANSIENT, SQLITE_UTF8);
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int number) {
    const cursor *at = (cursor *)base;
    ew_virtual_table *v = (ew_virtual_table *)base->pVtab;
    size_t row = at->row;
    if ((uint32_t)number >= v->declared.strings.count) {
        sqlite3_result_int64(result, (sqlite3_int64)row);
        return SQLITE_OK;
    }
    const ew_column *c = v->columns[number].column;
    if (at->at + PREFETCHED_ROWS < at->listed && c->shape == EW_SCALAR)
        __builtin_prefetch((const char *)c->values + at->rows[at->at + PREFETCHED_ROWS] * ew_type_size(c->type));
    if (ew_is_null(c, row))
        return SQLITE_OK;
    if (c->shape != EW_SCALAR || c->type == EW_TIME)
        give_printed(v, result, c, row);
    else if (ew_is_coded(c->type)) /* told no length, SQLite knows of the NUL, and functions need not copy the text */
        sqlite3_result_text(result, ew_element_text(c, row).bytes, -1, SQLITE_STATIC);
    else if (c->type == EW_BOOL)
        sqlite3_result_int(result, ((const uint8_t *)c->values)[row]);
    else if (c->type == EW_I64 || (c->type == EW_U64 && ((const int64_t *)c->values)[row] >= 0))
        sqlite3_result_int64(result, ((const int64_t *)c->values)[row]);
    else
        sqlite3_result_double(result, ew_sql_real(&v->scratch, c, row));
    return SQLITE_OK;
}

static int give_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    *rowid = (sqlite3_int64)((cursor *)base)->row + 1;
    return SQLITE_OK;
}

const sqlite3_module ew_sql_cursor_methods = {
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_cell,
    .xRowid = give_rowid,
};
