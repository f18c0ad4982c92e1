#include "core/catalog/describe.h"

#include <math.h>

#define ID_SCHEMA "{\"type\": [\"string\", \"integer\"]}"

static json_t *schema_of_type(ew_param_type type) {
    static const char *const schemas[] = {
        [EW_PARAM_BOOL] = "{\"type\": \"boolean\"}",
        [EW_PARAM_INTEGER] = "{\"type\": \"integer\"}",
        [EW_PARAM_NUMBER] = "{\"type\": \"number\"}",
        [EW_PARAM_TEXT] = "{\"type\": \"string\"}",
        [EW_PARAM_TIME] = "{\"type\": [\"string\", \"number\"], \"x-kind\": \"time\"}",
        [EW_PARAM_NODE] = "{\"type\": [\"string\", \"integer\"], \"x-kind\": \"node\"}",
        [EW_PARAM_PAIRS] = "{\"type\": \"array\", \"x-kind\": \"pairs\", \"items\":"
                           " {\"type\": \"array\", \"minItems\": 2, \"maxItems\": 2, \"items\": " ID_SCHEMA "}}",
        [EW_PARAM_NODE_COLUMN] = "{\"type\": \"string\", \"x-kind\": \"node column\"}",
        [EW_PARAM_EDGE_COLUMN] = "{\"type\": \"string\", \"x-kind\": \"edge column\"}",
        [EW_PARAM_MEMBER_COLUMN] = "{\"type\": \"string\", \"x-kind\": \"member column\"}",
        [EW_PARAM_GRAPH] = "{\"type\": \"string\", \"x-kind\": \"graph\"}",
        [EW_PARAM_JOB] = "{\"type\": \"string\", \"x-kind\": \"job\"}",
        [EW_PARAM_FEATURE] =
            "{\"type\": [\"string\", \"object\"], \"x-kind\": \"feature\", \"properties\": {\"algorithm\":"
            " {\"type\": \"string\"}, \"params\": {\"type\": \"object\"}, \"job\": {\"type\": \"string\"},"
            " \"as\": {\"type\": \"string\"}}}",
        [EW_PARAM_OBJECT] = "{\"type\": \"object\"}"};
    return json_loads(schemas[type], 0, NULL);
}

static json_t *list_of_choices(const char *choices) {
    json_t *list = json_array();
    for (size_t length; *choices; choices += length + (choices[length] == '|'))
        json_array_append_new(list, json_stringn(choices, length = strcspn(choices, "|")));
    return list;
}

json_t *ew_param_schema(ew_task *t, const ew_param *p) {
    json_t *schema = schema_of_type(p->type), *default_value;
    ew_range range = ew_param_range(p);
    if (isfinite(range.low))
        json_object_set_new(schema, range.low_open ? "exclusiveMinimum" : "minimum", json_real(range.low));
    if (isfinite(range.high))
        json_object_set_new(schema, range.high_open ? "exclusiveMaximum" : "maximum", json_real(range.high));
    if (p->choices)
        json_object_set_new(schema, p->type == EW_PARAM_FEATURE ? "examples" : "enum", list_of_choices(p->choices));
    if (p->list)
        schema = json_pack("{s:s, s:i, s:o}", "type", "array", "minItems", !p->may_be_empty, "items", schema);
    json_object_set_new(schema, "description", json_string(p->help));
    /* A default that depends on the graph is shown as `x-usual`. Otherwise a client that sends every `default` would
     * get another result than one that sends none. */
    if (p->default_value && ew_param_default(t, p, &default_value) == EW_OK)
        json_object_set(schema, ew_is_column_param(p) || p->fits ? "x-usual" : "default", default_value);
    return schema;
}

json_t *ew_params_schema(ew_task *t, ew_param_lists lists) {
    json_t *properties = json_object(), *required = json_array();
    for (; *lists; lists++)
        for (const ew_param *p = *lists; p->name; p++) {
            json_t *schema = ew_param_schema(t, p);
            if (*lists == ew_common_params)
                json_object_set_new(schema, "x-common", json_true());
            json_object_set_new(properties, p->name, schema);
            if (p->required && !p->default_value)
                json_array_append_new(required, json_string(p->name));
        }
    return json_pack("{s:s, s:o, s:o, s:b}", "type", "object", "properties", properties, "required", required,
                     "additionalProperties", false);
}

static void add_fields(json_t *described, const ew_field *fields) {
    for (; fields && fields->name; fields++)
        json_object_set_new(described, fields->name,
                            json_pack("{s:s, s:s}", "type", fields->kind, "description", fields->help));
}

json_t *ew_describe_algorithm(ew_task *t, const ew_algorithm *a) {
    static const ew_field first[][2] = {[EW_ROW_PER_NODE] = {{"node", "text", "The node's id."}},
                                        [EW_ROW_PER_MEMBER] = {{"member", "text", "The member's id."}},
                                        [EW_ROWS_OTHER] = {{0}}};
    json_t *fields = json_object(), *summary = json_object(), *columns = json_array(), *field;
    const char *name;
    add_fields(fields, first[a->rows]);
    add_fields(fields, a->columns);
    add_fields(summary, a->summary_fields);
    json_object_foreach(fields, name, field) {
        json_array_append_new(columns, json_string(name));
    }
    return json_pack("{s:s, s:s, s:s, s:s, s:s?, s:b, s:b, s:b, s:b, s:o, s:o, s:o, s:o}", "name", a->name, "group",
                     a->group, "summary", a->summary, "details", a->details, "example", a->example, "uses_weights",
                     a->view & EW_VIEW_WEIGHTS, "undirected", a->view & EW_VIEW_UNDIRECTED, "uses_loops",
                     a->view & EW_VIEW_LOOPS, "trains_model", a->apply != NULL, "params",
                     ew_params_schema(t, (ew_param_lists){ew_own_params(a), ew_common_params, NULL}), "columns",
                     columns, "column_details", fields, "summary_details", summary);
}
