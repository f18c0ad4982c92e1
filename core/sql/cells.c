#include "core/sql/cells.h"

#include "core/table/parse.h"

static int byte_at(ew_text text, size_t at) {
    if (at == text.length)
        return -2;
    return at + 1 == text.length && text.bytes[at] == 'Z' ? -1 : (unsigned char)text.bytes[at];
}

/* How many digits more than four a year has. An offset can carry the last day of 9999 into such a year. */
static int extra_year_digits(ew_text text) {
    size_t at = 0;
    while (at < text.length && text.bytes[at] >= '0' && text.bytes[at] <= '9')
        at++;
    return at > 4 && at < text.length && text.bytes[at] == '-' ? (int)at - 4 : 0;
}

int ew_sql_compare_times(ew_text a, ew_text b) {
    int longer = extra_year_digits(a) - extra_year_digits(b);
    if (longer)
        return longer;
    size_t at = 0;
    while (at + 1 < a.length && at + 1 < b.length && a.bytes[at] == b.bytes[at])
        at++;
    for (;; at++) {
        int x = byte_at(a, at), y = byte_at(b, at);
        if (x != y || x < 0)
            return x - y;
    }
}

double ew_sql_real(ew_printer *scratch, const ew_column *c, size_t row) {
    double number = ew_element_number(c, row);
    if (c->type == EW_F32) {
        scratch->text.size = 0;
        ew_print_f32(scratch, (float)number);
        ew_parse_number((ew_text){scratch->text.data, scratch->text.size}, &number);
    }
    return number;
}

const char *ew_sql_type(const ew_column *c) {
    if (c->shape != EW_SCALAR || ew_is_coded(c->type))
        return "TEXT";
    return c->type == EW_TIME ? "TEXT COLLATE time" : c->type == EW_F32 || c->type == EW_F64 ? "REAL" : "INTEGER";
}
