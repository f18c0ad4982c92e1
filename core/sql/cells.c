#include "core/sql/cells.h"

#include "core/table/parse.h"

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
