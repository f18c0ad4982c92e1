#include "core/sql/cursor.h"

#include "core/sql/allocator.h"
#include "core/sql/cells.h"
#include "core/sql/times.h"

enum { ROWS_AHEAD = 8, LONG_TEXT = 16 << 10 };

/* It walks the places from `at` to `end`, which are rows or, with an index, places in its list of rows. Then it goes on
 * to the next group, if its method has more. */
typedef struct {
    sqlite3_vtab_cursor base;
    size_t row, at, end;
    const uint32_t *rows;
    const uint8_t *keep; /* of a piece */
    const ew_row_index *index;
    uint32_t groups_below; /* that a descent has yet to visit */
    ew_group_list found;   /* by a look-up */
    size_t visited;        /* of those */
} cursor;

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **opened) {
    *opened = sqlite3_malloc(sizeof(cursor));
    if (!*opened)
        return SQLITE_NOMEM;
    *(cursor *)*opened = (cursor){0};
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *c) {
    sqlite3_free(((cursor *)c)->found.groups);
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
    while (c->at == c->end && c->visited < c->found.count)
        enter_group(c, c->found.groups[c->visited++]);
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

/* Loading may read the store, which is not to be charged as the user's SQL. */
ew_status ew_sql_load_cells(ew_virtual_table *v, ew_declared_column *d) {
    if (d->cells.name)
        return EW_OK;
    ew_sql_account *account = ew_sql_switch_account(NULL);
    ew_column cells = *d->column;
    ew_status status = ew_column_load(v->task, &cells);
    ew_sql_switch_account(account);
    if (status == EW_OK)
        d->cells = cells;
    return status;
}

typedef struct {
    const ew_column *column;
    size_t rows;
    bool sorted;
} indexing;

static ew_status build_index(ew_task *t, const void *context, const void **value) {
    const indexing *i = context;
    return ew_index_rows(t, i->column, i->rows, i->sorted, (const ew_row_index **)value);
}

static ew_status prepare_index(ew_virtual_table *v, ew_declared_column *d, bool looks_up) {
    const ew_sql_table *source = &v->source;
    indexing what = {&d->cells, source->table->rows, !looks_up && ew_is_coded(d->column->type)};
    const void **index = (const void **)(looks_up ? &d->index : &d->sorted);
    EW_TRY(ew_sql_load_cells(v, d));
    if (!*index && source->key) {
        const char *key =
            ew_format(v->task, "%s of %s by %s", what.sorted ? "order" : "rows", source->key, d->column->name);
        EW_TRY(key ? ew_remember(v->task, source->dataset, key, build_index, &what, index) : ew_failure(v->task));
    } else if (!*index) {
        EW_TRY(build_index(v->task, &what, index));
    }
    if (!looks_up || !ew_is_coded(d->column->type) || d->strings.slots)
        return EW_OK;
    if (d->column->type == EW_NODE && source->dataset)
        return ew_node_index(v->task, source->dataset, &d->strings);
    return ew_dictionary_over(v->task, &d->cells.strings, &d->strings);
}

ew_status ew_sql_check_sought(const ew_virtual_table *v, const ew_column *c, sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    if (c->type != EW_TIME || type == SQLITE_NULL || type == SQLITE_BLOB)
        return EW_OK;
    sqlite3_value *copy = sqlite3_value_dup(value); /* reading a number as text changes it */
    const char *text = copy ? (const char *)sqlite3_value_text(copy) : NULL;
    ew_status status = text ? ew_sql_check_time(v->task, v->parameter, ew_text_of(text)) : ew_out_of_memory(v->task);
    sqlite3_value_free(copy);
    return status;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *unused, int count, sqlite3_value **values) {
    cursor *c = (cursor *)base;
    ew_virtual_table *v = (ew_virtual_table *)base->pVtab;
    ew_sql_method method = (ew_sql_method)(plan % EW_SQL_METHODS);
    const struct ew_sql_piece *piece = v->source.piece;
    int code = SQLITE_OK;
    *c = (cursor){*base, .found = c->found};
    c->found.count = 0;
    if (piece) {
        c->at = piece->begin;
        c->end = piece->end;
        c->keep = piece->keep;
    } else if (method == EW_SQL_SCAN || method == EW_SQL_ASCEND) {
        c->end = v->source.table->rows;
    }
    if (method != EW_SQL_SCAN) {
        ew_declared_column *d = &v->columns[plan / EW_SQL_METHODS];
        ew_sql_account *account = ew_sql_switch_account(NULL);
        ew_status status = prepare_index(v, d, count > 0);
        ew_sql_switch_account(account);
        if (status != EW_OK || (method == EW_SQL_LOOK_UP && ew_sql_check_sought(v, d->column, values[0]) != EW_OK))
            return SQLITE_ERROR;
        c->index = count > 0 ? d->index : d->sorted;
        c->rows = c->index->rows;
        c->groups_below = method == EW_SQL_DESCEND ? c->index->groups : 0;
        if (count > 0)
            code = (method == EW_SQL_LOOK_UP ? ew_sql_look_up : ew_sql_look_up_list)(d, values[0], &c->found);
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

/* Told no length, SQLite knows of the NUL, and functions need not copy the text. A run of them on a long one neither
 * jumps nor allocates, so a cancel is heard here. */
static int give_text(const ew_virtual_table *v, sqlite3_context *result, ew_text text) {
    sqlite3_result_text(result, text.bytes, -1, SQLITE_STATIC);
    return text.length < LONG_TEXT || ew_check(v->task) == EW_OK ? SQLITE_OK : SQLITE_INTERRUPT;
}

/* An index visits rows out of order. A text is three loads that wait for each other, so each is asked for a stage ahead
 * of the next. */
__attribute__((always_inline)) static inline void prefetch_cells(const ew_column *c, const uint32_t *rows) {
    const uint32_t *codes = c->values, *second = rows + ROWS_AHEAD, *first = second + ROWS_AHEAD;
    size_t row = first[ROWS_AHEAD];
    if (c->nulls)
        __builtin_prefetch(c->nulls + row);
    if (!ew_is_coded(c->type)) {
        __builtin_prefetch((const char *)c->values + row * (c->type == EW_BOOL ? 1 : c->type == EW_F32 ? 4 : 8));
    } else if (c->strings.count) {
        __builtin_prefetch(codes + row);
        __builtin_prefetch(c->strings.ends + codes[*first]);
        ew_fetch_string(&c->strings, codes[*second]);
    }
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int number) {
    const cursor *at = (cursor *)base;
    ew_virtual_table *v = (ew_virtual_table *)base->pVtab;
    size_t row = at->row;
    if ((uint32_t)number >= v->declared.strings.count) {
        sqlite3_result_int64(result, (sqlite3_int64)row);
        return SQLITE_OK;
    }
    const ew_column *c = &v->columns[number].cells;
    if (!c->name && ew_sql_load_cells(v, &v->columns[number]) != EW_OK)
        return SQLITE_ERROR;
    if (at->rows && at->at + 3 * (size_t)ROWS_AHEAD < at->end && c->shape == EW_SCALAR)
        prefetch_cells(c, at->rows + at->at);
    if (ew_is_null(c, row))
        return SQLITE_OK;
    if (c->shape != EW_SCALAR || c->type == EW_TIME)
        give_printed(v, result, c, row);
    else if (ew_is_coded(c->type))
        return give_text(v, result, ew_element_text(c, row));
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
