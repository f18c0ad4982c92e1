/* Checking the values of parameters, and putting each in its canonical form, so that requests which mean the
 * same have the same JSON: 1 and 1.0 are one number, and 7 and "7" one id. */
#include <math.h>

#include "core/catalog/packed_pairs.h"
#include "core/catalog/params.h"
#include "core/table/parse.h"

static const char *number_wanted(ew_task *t, const ew_param *p) {
    const char *number = p->type == EW_PARAM_INTEGER ? "a whole number" : "a number";
    ew_range range = ew_param_range(p);
    if (!p->range)
        return number;
    if (isinf(range.high))
        return ew_format(t, range.low_open ? "%s above %g" : "%s of %g or more", number, range.low);
    return ew_format(t, "%s %s %.10g %s %.10g", number, range.low_open ? "above" : "from", range.low,
                     range.high_open ? "to below" : "up to", range.high);
}

static const char *choices_wanted(ew_task *t, const char *choices) {
    ew_buffer text = {0};
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        const char *before = text.size == 0 ? "" : choices[length] ? ", " : " or ";
        if (ew_buffer_printf(t, &text, "%s%.*s", before, (int)length, choices) != EW_OK)
            return NULL;
    }
    return text.data;
}

/* What an error says that the value must be. */
static const char *expectation(ew_task *t, const ew_param *p) {
    switch (p->type) {
    case EW_PARAM_BOOL: return "true or false";
    case EW_PARAM_INTEGER:
    case EW_PARAM_NUMBER: return number_wanted(t, p);
    case EW_PARAM_TIME:
        return "a date such as 2024-01-31, a time such as 2024-01-31T12:00:00Z (in a query, write + as %2B), or a "
               "number";
    case EW_PARAM_NODE: return "a node's id";
    case EW_PARAM_OBJECT: return "an object";
    case EW_PARAM_PAIRS: return "a list of pairs of ids, such as [[\"a\", \"b\"]]";
    case EW_PARAM_FEATURE: return "a column, an algorithm's name, {\"algorithm\", \"params\"} or {\"job\"}";
    default: return p->choices ? choices_wanted(t, p->choices) : "text";
    }
}

static ew_status refuse(ew_task *t, const ew_param *p, const json_t *value) {
    const char *wanted = expectation(t, p), *found = ew_json_print(t, value);
    if (!wanted || !found)
        return ew_failure(t);
    return ew_fail_param(t, EW_INVALID_PARAMETER, p->name, "%s'%s' must be %s, not %.120s.",
                         p->list ? "Each item of " : "", p->name, wanted, found);
}

/* Each of these returns a new reference to the value in canonical form, or NULL if it is not valid. */

static json_t *checked_number(const ew_param *p, json_t *value) {
    ew_range range = ew_param_range(p);
    double number = json_number_value(value);
    if (!json_is_number(value) || number < range.low || number > range.high ||
        (range.low_open && number == range.low) || (range.high_open && number == range.high))
        return NULL;
    if (p->type == EW_PARAM_NUMBER)
        return json_real(number);
    if (json_is_integer(value))
        return json_incref(value);
    return number == floor(number) && fabs(number) <= 0x1p53 ? json_integer((json_int_t)number) : NULL;
}

/* Ids, labels and the like are text, but JSON may give them as numbers or truth values. */
static json_t *as_text(const ew_param *p, json_t *value) {
    if (json_is_integer(value))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return json_sprintf("%.15g", json_real_value(value));
    if (json_is_boolean(value) && p->type == EW_PARAM_TEXT)
        return json_string(json_is_true(value) ? "true" : "false");
    return json_is_string(value) ? json_incref(value) : NULL;
}

static json_t *checked_text(const ew_param *p, json_t *value) {
    json_t *text = as_text(p, value);
    if (!text || !p->choices || ew_choice_index(p->choices, json_string_value(text)) >= 0)
        return text;
    json_decref(text);
    return NULL;
}

static json_t *checked_time(const ew_param *p, json_t *value) {
    json_t *text = checked_text(p, value);
    int64_t time;
    double number;
    if (!text || ew_parse_time(ew_text_of(json_string_value(text)), &time) ||
        ew_parse_number(ew_text_of(json_string_value(text)), &number))
        return text;
    json_decref(text);
    return NULL;
}

static json_t *checked_pairs(const ew_param *p, json_t *value) {
    size_t i;
    const json_t *pair;
    json_array_foreach(value, i, pair) {
        for (size_t end = 0; end < 2; end++)
            if (json_array_size(pair) != 2 ||
                !(json_is_string(json_array_get(pair, end)) || json_is_integer(json_array_get(pair, end))))
                return NULL;
    }
    bool packed = strcmp(p->name, "pairs") == 0 && ew_packed_pairs_text(value).bytes;
    return json_is_array(value) || packed ? json_incref(value) : NULL;
}

static json_t *checked_feature(const ew_param *p, json_t *value) {
    const char *name, *as = NULL;
    json_t *params = NULL;
    bool valid = json_is_string(value) || json_unpack(value, "{s:s, s?s !}", "job", &name, "as", &as) == 0 ||
                 (json_unpack(value, "{s:s, s?o, s?s !}", "algorithm", &name, "params", &params, "as", &as) == 0 &&
                  (!params || json_is_object(params)));
    return valid && (!as || (p->whole_results && *as)) ? json_deep_copy(value) : NULL;
}

static json_t *checked(const ew_param *p, json_t *value) {
    switch (p->type) {
    case EW_PARAM_BOOL: return json_is_boolean(value) ? value : NULL;
    case EW_PARAM_INTEGER:
    case EW_PARAM_NUMBER: return checked_number(p, value);
    case EW_PARAM_TIME: return checked_time(p, value);
    case EW_PARAM_PAIRS: return checked_pairs(p, value);
    case EW_PARAM_FEATURE: return checked_feature(p, value);
    case EW_PARAM_OBJECT: return json_is_object(value) ? json_incref(value) : NULL;
    default: return checked_text(p, value);
    }
}

static ew_status resolve_param(ew_task *t, const ew_param *p, json_t *value, json_t *resolved) {
    if (!p->list) {
        json_t *valid = checked(p, value);
        return valid ? ew_json_set(t, resolved, p->name, valid) : refuse(t, p, value);
    }
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    if (count == 0 && p->may_be_empty)
        return EW_OK;
    if (count == 0) /* for most lists, leaving them out means all, which is the opposite of none */
        return ew_fail_param(t, EW_INVALID_PARAMETER, p->name, "'%s' is an empty list. Leave it out, or fill it.",
                             p->name);
    json_t *items = json_array();
    EW_TRY(ew_json_set(t, resolved, p->name, items));
    for (size_t i = 0; i < count; i++) {
        json_t *item = json_is_array(value) ? json_array_get(value, i) : value, *valid = checked(p, item);
        EW_TRY(valid ? ew_json_append(t, items, valid) : refuse(t, p, item));
    }
    return EW_OK;
}

ew_status ew_params_resolve(ew_task *t, ew_param_lists lists, const json_t *given, json_t **resolved) {
    EW_JSON(t, *resolved, json_object());
    for (; *lists; lists++)
        for (const ew_param *p = *lists; p->name; p++) {
            json_t *value = json_object_get(given, p->name);
            if (json_is_null(value))
                value = NULL;
            if (!value && p->default_value && !p->fits && !ew_is_column_param(p))
                EW_TRY(ew_param_default(t, p, &value));
            if (value)
                EW_TRY(resolve_param(t, p, value, *resolved));
            else if (p->required && !p->default_value)
                return ew_fail_param(t, EW_INVALID_PARAMETER, p->name, "'%s' is required. %s", p->name, p->help);
        }
    return EW_OK;
}
