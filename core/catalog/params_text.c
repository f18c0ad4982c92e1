/* Parameters that are written as text, in a query or as a default, become the JSON that a body would hold. */
#include <assert.h>

#include "core/catalog/params.h"
#include "core/dataset/dataset.h"
#include "core/table/parse.h"

/* Text that is not of the parameter's type stays text, and is refused when it is checked. */
static json_t *value_of_text(const ew_param *p, ew_text text) {
    int64_t integer;
    double number;
    if (p->type == EW_PARAM_BOOL) {
        static const char *const words[] = {"false", "true", "False", "True", "0", "1"};
        for (size_t i = 0; i < EW_COUNT(words); i++)
            if (ew_text_equal(text, ew_text_of(words[i])))
                return json_boolean(i % 2);
    } else if (p->type == EW_PARAM_INTEGER || p->type == EW_PARAM_NUMBER) {
        if (ew_parse_integer(text, &integer))
            return json_integer(integer);
        if (ew_parse_number(text, &number))
            return json_real(number);
    }
    return json_stringn(text.bytes, text.length);
}

static ew_status not_utf8(ew_task *t, const ew_param *p) {
    return ew_fail_param(t, EW_INVALID_PARAMETER, p->name, "The value of '%s' is not UTF-8.", p->name);
}

/* JSON that came in a query has passed none of the checks on a body. So this bounds its depth, and refuses an object
 * for `pairs`, which would be taken for a packed list (packed_pairs.h). */
static bool is_safe(const json_t *value, int depth) {
    const char *key;
    const json_t *item;
    size_t index;
    bool safe = depth < EW_MAX_NESTING && !json_is_object(json_object_get(value, "pairs"));
    json_object_foreach((json_t *)value, key, item) {
        safe = safe && is_safe(item, depth + 1);
    }
    json_array_foreach(value, index, item) {
        safe = safe && is_safe(item, depth + 1);
    }
    return safe;
}

/* Leaves *parsed NULL if the text is not a JSON array or object. */
static ew_status parse_json(ew_task *t, const ew_param *p, const char *text, json_t **parsed) {
    if (!(*parsed = *text == '[' || *text == '{' ? json_loads(text, 0, NULL) : NULL))
        return EW_OK;
    EW_JSON(t, *parsed, *parsed);
    if (!is_safe(*parsed, 0))
        return ew_fail_param(t, EW_INVALID_PARAMETER, p->name,
                             "'%s' must be nested 64 deep at most, and any 'pairs' in it must be a list.", p->name);
    return EW_OK;
}

/* Appends the items of one value of a list. Features, pairs and objects may be written as JSON; anything else is split
 * at commas. */
static ew_status add_items(ew_task *t, const ew_param *p, const char *text, json_t *items) {
    json_t *parsed = NULL;
    if (p->type == EW_PARAM_FEATURE || p->type == EW_PARAM_PAIRS || p->type == EW_PARAM_OBJECT)
        EW_TRY(parse_json(t, p, text, &parsed));
    if (parsed) {
        int failed = json_is_array(parsed) ? json_array_extend(items, parsed) : json_array_append(items, parsed);
        return failed ? ew_out_of_memory(t) : EW_OK;
    }
    if (p->type == EW_PARAM_PAIRS) { /* pairs=a,b */
        json_t *pair = json_array();
        EW_TRY(ew_json_append(t, items, pair));
        items = pair;
    }
    for (;; text++) {
        size_t length = strcspn(text, p->whole || p->type == EW_PARAM_NODE ? "" : ",");
        if (json_array_append_new(items, value_of_text(p, (ew_text){text, length})) != 0)
            return not_utf8(t, p);
        if (!*(text += length))
            return EW_OK;
    }
}

ew_status ew_params_add_text(ew_task *t, ew_param_lists lists, const char *name, const char *value, json_t *given) {
    const ew_param *p = ew_param_find(lists, name);
    if (!p)
        return ew_params_refuse_name(t, lists, name);
    if (!value)
        value = p->type == EW_PARAM_BOOL ? "true" : "";
    json_t *before = json_object_get(given, name);
    if (p->list || p->type == EW_PARAM_PAIRS) {
        if (!before)
            EW_TRY(ew_json_set(t, given, name, before = json_array()));
        return add_items(t, p, value, before);
    }
    if (before)
        return ew_fail_param(t, EW_INVALID_PARAMETER, name, "'%s' is given twice, but takes one value.", name);
    json_t *parsed = NULL;
    EW_TRY(p->type == EW_PARAM_OBJECT ? parse_json(t, p, value, &parsed) : EW_OK);
    if (parsed)
        return ew_json_set(t, given, name, json_incref(parsed));
    return json_object_set_new(given, name, value_of_text(p, ew_text_of(value))) == 0 ? EW_OK : not_utf8(t, p);
}

ew_status ew_param_default(ew_task *t, const ew_param *p, json_t **value) {
    assert(p->default_value);
    EW_JSON(t, *value, p->list ? json_array() : value_of_text(p, ew_text_of(p->default_value)));
    return p->list ? add_items(t, p, p->default_value, *value) : EW_OK;
}
