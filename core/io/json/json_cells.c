/* The attributes of a JSON node, edge or member. Dialects wrap them in an object, which is opened. An array of numbers
 * is a vector; any other array or object is kept as its JSON. */
#include <math.h>

#include "core/io/json/json_graph.h"
#include "core/io/notes.h"
#include "core/table/parse.h"

enum { EXACT_DIGITS = 15 }; /* a double holds any integer of so many */

static const char *const wrappers[] = {"data", "attributes", "properties", "metadata", "position"};

/* Gathers the array into f->numbers, unless that would lose something. */
static ew_status read_vector(ew_task *t, ew_json_file *f, const ew_queued_token *array, bool *is_vector) {
    *is_vector = false;
    f->numbers.size = 0;
    for (const ew_queued_token *item = array + 1; item->kind != EW_TOKEN_CLOSE; item++) {
        ew_text text = ew_token_text(&f->tokens, item);
        double number = NAN;
        int64_t integer;
        if (item->kind != EW_TOKEN_NULL && (item->kind != EW_TOKEN_NUMBER || !ew_parse_number(text, &number)))
            return EW_OK;
        if (text.length > EXACT_DIGITS && ew_parse_integer(text, &integer) && (__int128)number != integer)
            return EW_OK;
        EW_PUSH(t, &f->numbers, double, number);
    }
    *is_vector = true;
    return EW_OK;
}

/* A null weight is 1, so NaN must reach the builder as it is written, to be refused. */
static bool is_bad_weight(const ew_json_file *f, const ew_json_row *row, uint32_t column, const ew_queued_token *null) {
    const ew_builder *builder = f->builder;
    ew_text name = ew_string(&builder->tables[row->table].names.strings, column);
    const char *chosen = builder->options.weight ? builder->options.weight : builder->earlier.weight;
    return row->table == EW_EDGES && !ew_text_is(ew_token_text(&f->tokens, null), "null") &&
           (chosen ? ew_text_is(name, chosen) : ew_text_is(name, "weight") || ew_text_is(name, "value"));
}

static ew_status set_value(ew_task *t, ew_json_file *f, const ew_json_row *row, uint32_t column,
                           const ew_queued_token *value) {
    ew_builder *builder = f->builder;
    ew_text text = {""};
    bool is_vector = false;
    if (value->kind == EW_TOKEN_ARRAY)
        EW_TRY(read_vector(t, f, value, &is_vector));
    if (is_vector)
        return ew_builder_vector(t, builder, row->table, column, row->row, f->numbers.data,
                                 f->numbers.size / sizeof(double));
    if (value->kind != EW_TOKEN_NULL || is_bad_weight(f, row, column, value))
        EW_TRY(ew_token_format(&f->tokens, value, &f->formatted, &text));
    return value->kind >= EW_TOKEN_STRING ? ew_builder_string(t, builder, row->table, column, row->row, text)
                                          : ew_builder_cell(t, builder, row->table, column, row->row, text);
}

ew_status ew_json_set_cell(ew_task *t, ew_json_file *f, const ew_json_row *row, ew_text name,
                           const ew_queued_token *value) {
    uint32_t column;
    EW_TRY(ew_builder_column(t, f->builder, row->table, name, EW_KIND_UNKNOWN, &column));
    return set_value(t, f, row, column, value);
}

/* Within a wrapper, a name that the object has used already gets the wrapper's in front, as `position_x`. */
static ew_status set_field(ew_task *t, ew_json_file *f, const ew_json_row *row, const ew_queued_token *key,
                           const char *wrapper) {
    ew_buffer *setters = &f->setters[row->table];
    ew_text name = key + 1 == row->type ? ew_text_of("type") : ew_token_text(&f->tokens, key);
    uint32_t column;
    EW_TRY(ew_builder_column(t, f->builder, row->table, name, EW_KIND_UNKNOWN, &column));
    EW_TRY(ew_buffer_pad(t, setters, (column + 1) * sizeof(uint64_t)));
    uint64_t *setter = (uint64_t *)setters->data + column;
    if (wrapper && *setter == f->objects) {
        f->name.size = 0;
        EW_TRY(ew_buffer_printf(t, &f->name, "%s_%.*s", wrapper, (int)name.length, name.bytes));
        return ew_json_set_cell(t, f, row, (ew_text){f->name.data, f->name.size}, key + 1);
    }
    if (*setter == f->objects)
        EW_TRY(ew_note_overwritten(t, row->table, name));
    *setter = f->objects;
    return set_value(t, f, row, column, key + 1);
}

static bool is_used(const ew_json_row *row, const ew_queued_token *value) {
    for (size_t i = 0; i < EW_COUNT(row->used); i++)
        if (row->used[i] == value)
            return true;
    return false;
}

static int wrapper_at(const ew_json_file *f, const ew_queued_token *key) {
    for (int i = 0; key[1].kind == EW_TOKEN_OBJECT && i < (int)EW_COUNT(wrappers); i++)
        if (ew_text_is(ew_token_text(&f->tokens, key), wrappers[i]))
            return i;
    return -1;
}

ew_status ew_json_set_cells(ew_task *t, ew_json_file *f, const ew_json_row *row, const ew_queued_token *object) {
    const ew_queued_token *wrapped[EW_COUNT(wrappers)] = {0};
    f->objects++;
    for (const ew_queued_token *key = object + 1; key->kind != EW_TOKEN_CLOSE; key = ew_next_key(key)) {
        int wrapper = wrapper_at(f, key);
        if (is_used(row, key + 1))
            continue;
        if (wrapper >= 0 && !wrapped[wrapper])
            wrapped[wrapper] = key + 1;
        else
            EW_TRY(set_field(t, f, row, key, NULL));
    }
    for (size_t i = 0; i < EW_COUNT(wrappers); i++)
        for (const ew_queued_token *key = wrapped[i] ? wrapped[i] + 1 : NULL; key && key->kind != EW_TOKEN_CLOSE;
             key = ew_next_key(key))
            if (!is_used(row, key + 1))
                EW_TRY(set_field(t, f, row, key, wrappers[i]));
    return EW_OK;
}
