#include "core/sql/gather.h"

#include "core/io/print.h"
#include "core/io/utf8.h"
#include "core/sql/vectors.h"
#include "core/table/parse.h"

enum { BATCH = 1024, BATCH_BYTES = 1 << 16 };

typedef union {
    int64_t integer;
    double real;
    uint32_t text;
} value;

static bool is_text(ew_text text) {
    for (size_t at = 0, length; at < text.length; at += length) {
        bool ascii = !(text.bytes[at] & 0x80);
        if (!(length = ascii ? text.bytes[at] != '\0' : ew_utf8_multibyte_length(text.bytes + at, text.length - at)))
            return false;
    }
    return true;
}

/* A large dictionary is several times faster when it is given many texts at once. */
static ew_status number_texts(ew_task *t, ew_gathered_column *c) {
    uint32_t numbers[BATCH];
    ew_strings pending = ew_listed(&c->pending);
    EW_TRY(pending.count ? ew_dictionary_add_all(t, &c->texts, &pending, numbers) : EW_OK);
    for (uint32_t i = 0; i < pending.count; c->numbered++)
        if (((uint8_t *)c->types.data)[c->numbered] == SQLITE_TEXT)
            ((value *)c->values.data)[c->numbered].text = numbers[i++];
    c->pending.ends.size = c->pending.bytes.size = 0;
    return EW_OK;
}

static ew_status gather_value(ew_task *t, ew_gathered_column *c, sqlite3_value *given) {
    int type = sqlite3_value_type(given);
    value v = {0};
    if (type == SQLITE_INTEGER) {
        v.integer = sqlite3_value_int64(given);
    } else if (type == SQLITE_FLOAT) {
        v.real = sqlite3_value_double(given);
    } else if (type != SQLITE_NULL) {
        ew_text text = {(const char *)sqlite3_value_text(given)};
        text.length = (size_t)sqlite3_value_bytes(given);
        if (type == SQLITE_TEXT && !text.bytes)
            return ew_out_of_memory(t);
        if (type == SQLITE_BLOB || !is_text(text))
            return ew_fail(t, EW_INVALID_PARAMETER,
                           "The column '%.120s' holds bytes that are not text. Select their hex() instead.", c->name);
        EW_TRY(ew_list_string(t, &c->pending, text));
    }
    c->has[type] = true;
    EW_PUSH(t, &c->types, uint8_t, (uint8_t)type);
    EW_TRY(ew_buffer_add(t, &c->values, &v, sizeof v));
    return c->pending.ends.size == BATCH * sizeof(uint64_t) || c->pending.bytes.size > BATCH_BYTES ? number_texts(t, c)
                                                                                                   : EW_OK;
}

ew_status ew_gather_row(ew_gathering *g, sqlite3_stmt *row) {
    for (uint32_t i = 0; i < g->count; i++)
        EW_TRY(gather_value(g->task, &g->columns[i], sqlite3_column_value(row, (int)i)));
    g->rows++;
    return EW_OK;
}

static bool integers_lie_in(const ew_gathered_column *c, int64_t least, int64_t most) {
    const value *values = c->values.data;
    for (size_t row = 0; row < c->types.size; row++)
        if (((uint8_t *)c->types.data)[row] == SQLITE_INTEGER &&
            (values[row].integer < least || values[row].integer > most))
            return false;
    return true;
}

static ew_status finish_numbers(ew_task *t, const ew_gathered_column *c, ew_column *column) {
    const uint8_t *types = c->types.data;
    value *values = column->values = c->values.data;
    bool infinite = false;
    column->type = EW_F64;
    for (size_t row = 0; row < c->types.size; row++) {
        if (types[row] == SQLITE_INTEGER)
            values[row].real = (double)values[row].integer;
        infinite |= isinf(values[row].real) != 0;
    }
    return infinite ? ew_note(t, "The column '%.120s' has infinite values, which are shown as null.", c->name) : EW_OK;
}

static ew_status finish_integers(ew_task *t, const ew_gathered_column *c, ew_column *column) {
    const int64_t *integers = column->values = c->values.data;
    column->type = EW_I64;
    column->categorical = c->origin && c->origin->categorical;
    if (!c->origin || c->origin->type != EW_BOOL || !integers_lie_in(c, 0, 1))
        return EW_OK;
    uint8_t *truths;
    EW_NEW(t, truths, c->types.size);
    for (size_t row = 0; row < c->types.size; row++)
        truths[row] = (uint8_t)integers[row];
    ew_free(t, integers);
    column->type = EW_BOOL;
    column->values = truths;
    return EW_OK;
}

static ew_status print_numbers(ew_task *t, ew_gathered_column *c) {
    ew_printer p = {t};
    for (size_t row = 0; row < c->types.size; row++, p.text.size = 0) {
        value *v = (value *)c->values.data + row;
        uint8_t type = ((uint8_t *)c->types.data)[row];
        if (type == SQLITE_INTEGER)
            ew_print_i64(&p, v->integer);
        else if (type == SQLITE_FLOAT && isinf(v->real))
            ew_print(&p, v->real > 0 ? "Inf" : "-Inf");
        else if (type == SQLITE_FLOAT)
            ew_print_f64(&p, v->real);
        if (p.text.size)
            EW_TRY(ew_dictionary_add(t, &c->texts, (ew_text){p.text.data, p.text.size}, &v->text));
    }
    return ew_note(t, "The column '%.120s' has values of several types, so all are given as text.", c->name);
}

/* Each of the next two reads the distinct texts as another type, into a column with a row for each. If one is not of
 * that type, the column is left without values. */

static ew_status read_times(ew_task *t, const ew_strings *texts, ew_column *read) {
    ew_printer p = {t};
    int64_t *times;
    EW_NEW(t, times, texts->count);
    for (uint32_t i = 0; i < texts->count; i++, p.text.size = 0) {
        bool is_time = ew_parse_time(ew_string(texts, i), &times[i]);
        if (is_time)
            ew_print_time(&p, times[i]);
        if (!is_time || !ew_text_equal(ew_string(texts, i), (ew_text){p.text.data, p.text.size})) {
            ew_free(t, times);
            return EW_OK;
        }
    }
    *read = (ew_column){.type = EW_TIME, .values = times};
    return EW_OK;
}

static ew_status read_ids(ew_task *t, const ew_dataset *d, ew_type type, const ew_strings *texts, ew_column *read) {
    ew_dictionary index;
    uint32_t *ids;
    if ((type == EW_NODE ? d->nodes.rows : d->members.rows) == 0)
        return EW_OK;
    EW_TRY(type == EW_NODE ? ew_node_index(t, d, &index) : ew_dictionary_over(t, &d->member_ids, &index));
    EW_NEW(t, ids, texts->count);
    ew_dictionary_find_all(&index, texts, ids);
    for (uint32_t i = 0; i < texts->count; i++)
        if (ids[i] == EW_NONE)
            return EW_OK;
    *read = (ew_column){.type = type, .values = ids, .strings = index.strings};
    return EW_OK;
}

/* The type that a column of text would have, if all its values suit. */
static ew_type intended_type(const ew_gathered_column *c) {
    if (strcmp(c->name, "node") == 0 || strcmp(c->name, "source") == 0 || strcmp(c->name, "target") == 0)
        return EW_NODE;
    if (strcmp(c->name, "member") == 0)
        return EW_MEMBER;
    return c->origin ? c->origin->type : c->texts.strings.count ? EW_TIME : EW_TEXT;
}

static ew_status finish_texts(const ew_gathering *g, ew_gathered_column *c, ew_column *column) {
    ew_task *t = g->task;
    const value *values = c->values.data;
    EW_TRY(number_texts(t, c));
    if (c->has[SQLITE_INTEGER] || c->has[SQLITE_FLOAT])
        EW_TRY(print_numbers(t, c));
    EW_TRY(ew_dictionary_finish(t, &c->texts));
    ew_type type = intended_type(c);
    ew_column read = {0};
    if (c->origin && c->origin->shape != EW_SCALAR)
        EW_TRY(ew_sql_read_vectors(t, g->dataset, c->origin, &c->texts.strings, &read));
    else if (type == EW_NODE || type == EW_MEMBER)
        EW_TRY(read_ids(t, g->dataset, type, &c->texts.strings, &read));
    else if (type == EW_TIME)
        EW_TRY(read_times(t, &c->texts.strings, &read));
    if (read.values) {
        size_t *rows = c->values.data;
        for (size_t row = 0; row < g->rows; row++)
            rows[row] = column->nulls && column->nulls[row] ? EW_NO_ROW : values[row].text;
        EW_TRY(ew_column_take(t, &read, rows, g->rows, column));
    } else {
        uint32_t *codes;
        EW_NEW(t, codes, g->rows);
        for (size_t row = 0; row < g->rows; row++)
            codes[row] = values[row].text;
        *column = (ew_column){.type = EW_TEXT, .values = codes, .nulls = column->nulls, .strings = c->texts.strings};
    }
    ew_free(t, values);
    return EW_OK;
}

static ew_status finish_column(const ew_gathering *g, ew_gathered_column *c, ew_column *column) {
    static const int64_t max_exact = 1LL << 53;
    ew_task *t = g->task;
    EW_TRY(ew_buffer_fit(t, &c->values));
    if (c->has[SQLITE_NULL]) {
        EW_NEW(t, column->nulls, g->rows);
        for (size_t row = 0; row < g->rows; row++)
            column->nulls[row] = ((uint8_t *)c->types.data)[row] == SQLITE_NULL;
    }
    bool reals = c->has[SQLITE_FLOAT], integers = c->has[SQLITE_INTEGER], texts = c->has[SQLITE_TEXT];
    if (!reals && !integers && !texts && c->origin && c->origin->shape == EW_SCALAR) { /* no value shows the type */
        reals = c->origin->type == EW_F32 || c->origin->type == EW_F64;
        integers = ew_is_numeric(c->origin->type) || c->origin->type == EW_BOOL;
    }
    if (!texts && reals && integers_lie_in(c, -max_exact, max_exact))
        return finish_numbers(t, c, column);
    return !texts && !reals && integers ? finish_integers(t, c, column) : finish_texts(g, c, column);
}

ew_status ew_gather_finish(ew_gathering *g, ew_table *table) {
    *table = (ew_table){g->rows};
    for (ew_gathered_column *c = g->columns; c < g->columns + g->count; c++) {
        ew_column column = {0};
        EW_TRY(finish_column(g, c, &column));
        ew_free(g->task, c->types.data);
        column.name = c->name;
        EW_TRY(ew_table_add(g->task, table, column));
        EW_TRY(ew_check(g->task));
    }
    return EW_OK;
}
