#include "core/sql/functions.h"

#include <strings.h>

/* clang-format off */
static const char *const allowed[] = {
    "abs", "char", "coalesce", "concat", "concat_ws", "format", "glob", "hex", "ifnull", "iif", "instr", "length",
    "like", "likelihood", "likely", "lower", "ltrim", "max", "min", "nullif", "octet_length", "printf", "quote",
    "replace", "round", "rtrim", "sign", "soundex", "substr", "substring", "trim", "typeof", "unicode", "unlikely",
    "upper", "zeroblob",

    "avg", "count", "group_concat", "string_agg", "sum", "total",

    "cume_dist", "dense_rank", "first_value", "lag", "last_value", "lead", "nth_value", "ntile", "percent_rank", "rank",
    "row_number",

    "date", "datetime", "julianday", "strftime", "time", "timediff", "unixepoch",

    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "ceil", "ceiling", "cos", "cosh", "degrees", "exp",
    "floor", "ln", "log", "log10", "log2", "mod", "pi", "pow", "power", "radians", "sin", "sinh", "sqrt", "tan", "tanh",
    "trunc",

    "->", "->>", "json", "json_array", "json_array_length", "json_extract", "json_group_array", "json_group_object",
    "json_insert", "json_object", "json_quote", "json_remove", "json_replace", "json_set", "json_type", "json_valid",
};
/* clang-format on */

bool ew_sql_function_is_allowed(const char *name) {
    for (size_t i = 0; i < EW_COUNT(allowed); i++)
        if (strcasecmp(name, allowed[i]) == 0)
            return true;
    return false;
}

void ew_sql_closest_function(ew_closest_name *closest) {
    for (size_t i = 0; i < EW_COUNT(allowed); i++)
        ew_closest_name_try(closest, allowed[i]);
}
