#include "core/sql/vectors.h"

#include <stdlib.h>

#include "core/io/print.h"
#include "core/table/parse.h"

/* It reads leniently, and then holds what it has read to the text by printing it again. */
typedef struct {
    ew_task *task;
    ew_column column;
    ew_buffer values, offsets, indices, id;
    ew_dictionary nodes;
} reading;

/* Undoes the escapes of ew_print_json_text(), and returns the end of the string; NULL on failure. */
static const char *unquote(reading *r, const char *at) {
    r->id.size = 0;
    for (at += *at == '"'; *at && *at != '"'; at++) {
        char c = *at;
        if (c == '\\' && strnlen(at, 6) == 6 && at[1] == 'u') {
            c = (char)strtol((char[]){at[4], at[5], '\0'}, NULL, 16);
            at += 5;
        } else if (c == '\\' && at[1]) {
            at++;
            c = (char)(*at == 'n' ? '\n' : *at);
        }
        if (ew_buffer_add(r->task, &r->id, &c, 1) != EW_OK)
            return NULL;
    }
    return at + (*at == '"');
}

static ew_status read_element(reading *r, const char **at, uint32_t place) {
    ew_task *t = r->task;
    ew_type type = r->column.type;
    if (type == EW_NODE) {
        if (!(*at = unquote(r, *at)))
            return ew_failure(t);
        uint32_t node = ew_dictionary_find(&r->nodes, (ew_text){r->id.size ? r->id.data : "", r->id.size});
        return ew_buffer_add(t, &r->values, &(ew_node){node == EW_NONE ? 0 : node}, sizeof node);
    }
    ew_text text = {*at, strcspn(*at, ",]")};
    double number = 0;
    *at += text.length;
    ew_parse_number(text, &number);
    if (r->column.shape == EW_SPARSE && (number == 0 || place >= r->column.width))
        return EW_OK;
    if (r->column.shape == EW_SPARSE)
        EW_PUSH(t, &r->indices, uint32_t, place);
    if (type == EW_F32)
        return ew_buffer_add(t, &r->values, &(float){(float)number}, sizeof(float));
    if (type == EW_F64)
        return ew_buffer_add(t, &r->values, &number, sizeof number);
    return ew_buffer_add(t, &r->values, &(uint64_t){strtoull(text.bytes, NULL, 10)}, sizeof(uint64_t));
}

static void point_at_buffers(reading *r) {
    r->column.values = r->values.data;
    r->column.offsets = r->column.shape == EW_FIXED ? NULL : r->offsets.data;
    r->column.indices = r->column.shape == EW_SPARSE ? r->indices.data : NULL;
}

ew_status ew_sql_read_vectors(ew_task *t, const ew_dataset *d, const ew_column *like, const ew_strings *texts,
                              ew_column *read) {
    reading r = {t, {.type = like->type, .shape = like->shape, .width = like->width}};
    ew_printer p = {t};
    size_t unchecked = 0;
    if (!ew_is_numeric(like->type) && (like->type != EW_NODE || d->nodes.rows == 0))
        return EW_OK;
    if (like->type == EW_NODE)
        EW_TRY(ew_node_index(t, d, &r.nodes));
    r.column.strings = r.nodes.strings;
    EW_TRY(ew_buffer_reserve(t, &r.values, 0));
    EW_TRY(ew_buffer_reserve(t, &r.indices, 0));
    EW_PUSH(t, &r.offsets, uint64_t, 0);
    point_at_buffers(&r);
    for (uint32_t row = 0; row < texts->count; row++, p.text.size = 0) {
        ew_text text = ew_string(texts, row);
        uint32_t places = 0;
        for (const char *at = text.bytes; (*at == '[' || *at == ',') && *++at != ']';)
            EW_TRY(read_element(&r, &at, places++));
        if (like->shape != EW_RAGGED && places != like->width)
            return EW_OK;
        EW_PUSH(t, &r.offsets, uint64_t, r.values.size / ew_type_size(like->type));
        point_at_buffers(&r);
        ew_print_json_cell(&p, &r.column, row);
        if (!ew_text_equal(text, (ew_text){p.text.data, p.text.size}))
            return EW_OK;
        EW_TRY(ew_check_after(t, &unchecked, places));
    }
    *read = r.column;
    return EW_OK;
}
