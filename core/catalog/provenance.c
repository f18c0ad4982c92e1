#include "core/catalog/provenance.h"

#include "core/sql/comparisons.h"

static const char *read_key(ew_param_type kind) {
    return kind == EW_PARAM_NODE_COLUMN ? "read" : kind == EW_PARAM_EDGE_COLUMN ? "read_edges" : "read_members";
}

ew_status ew_record_column_in(ew_task *t, json_t *provenance, ew_param_type kind, const char *name) {
    if (!json_object_get(provenance, read_key(kind)))
        EW_TRY(ew_json_set(t, provenance, read_key(kind), json_object()));
    return ew_json_set(t, json_object_get(provenance, read_key(kind)), name, json_true());
}

bool ew_has_read_in(const json_t *provenance, ew_param_type kind, const char *column) {
    return json_object_get(json_object_get(provenance, read_key(kind)), column) != NULL;
}

ew_status ew_record_column(ew_task *t, json_t *provenance, const char *name) {
    return ew_record_column_in(t, provenance, EW_PARAM_NODE_COLUMN, name);
}

bool ew_has_read(const json_t *provenance, const char *column) {
    return ew_has_read_in(provenance, EW_PARAM_NODE_COLUMN, column);
}

const char *ew_arbitrary_source(const json_t *provenance) {
    return ew_json_string_at(provenance, "arbitrary");
}

ew_status ew_record_local_source(ew_task *t, json_t *provenance, const char *algorithm) {
    return ew_json_set(t, provenance, "local", json_string(algorithm));
}

const char *ew_local_source(const json_t *provenance) {
    return ew_json_string_at(provenance, "local");
}

/* A list that comes in by several ways is kept once. */
static ew_status record_naming(ew_task *t, json_t *provenance, const json_t *naming) {
    if (!json_object_get(provenance, "named"))
        EW_TRY(ew_json_set(t, provenance, "named", json_array()));
    json_t *namings = json_object_get(provenance, "named");
    for (size_t i = 0; i < json_array_size(namings); i++)
        if (json_equal(json_array_get(namings, i), naming))
            return EW_OK;
    return ew_json_append(t, namings, json_deep_copy(naming));
}

ew_status ew_record_provenance(ew_task *t, json_t *provenance, const json_t *source) {
    const char *column, *arbitrary = ew_arbitrary_source(source);
    const json_t *value;
    size_t i;
    for (ew_param_type kind = EW_PARAM_NODE_COLUMN; kind <= EW_PARAM_MEMBER_COLUMN; kind++)
        json_object_foreach(json_object_get(source, read_key(kind)), column, value) {
            EW_TRY(ew_record_column_in(t, provenance, kind, column));
        }
    json_array_foreach(json_object_get(source, "named"), i, value) {
        EW_TRY(record_naming(t, provenance, value));
    }
    if (ew_local_source(source))
        EW_TRY(ew_record_local_source(t, provenance, ew_local_source(source)));
    return arbitrary ? ew_json_set(t, provenance, "arbitrary", json_string(arbitrary)) : EW_OK;
}

static ew_status record_nodes(ew_task *t, json_t *provenance, const ew_param *p, json_t *nodes) {
    json_t *naming;
    EW_JSON(t, naming, json_pack(p->list ? "{s:s, s:O}" : "{s:s, s:[O]}", "parameter", p->name, "nodes", nodes));
    return record_naming(t, provenance, naming);
}

/* A filter reads node columns, but tells nothing to a job that has the same filter. */
static ew_status record_filters(ew_task *t, json_t *provenance, const ew_input *in, const json_t *params) {
    const json_t *types = json_object_get(params, "node_type");
    const ew_table *nodes = &in->dataset->nodes;
    const ew_column *type = ew_table_find_usual(nodes, "type");
    if (types && type && !json_equal(types, ew_arg(in, "node_type")))
        EW_TRY(ew_record_column(t, provenance, type->name));
    static const char *const expressions[] = {"node_filter", "answer_filter"};
    for (size_t e = 0; e < EW_COUNT(expressions); e++) {
        const json_t *filter = json_object_get(params, expressions[e]);
        for (uint32_t i = 1; filter && !json_equal(filter, ew_arg(in, expressions[e])) && i < nodes->count; i++)
            if (ew_sql_mentions(json_string_value(filter), &nodes->columns[i]))
                EW_TRY(ew_record_column(t, provenance, nodes->columns[i].name));
    }
    return EW_OK;
}

/* An entry that trains on nodes records its label itself, for it may not have read it. */
ew_status ew_record_run(ew_task *t, json_t *provenance, const ew_input *in, const ew_algorithm *algorithm,
                        json_t *params) {
    for (const ew_param *p = ew_own_params(algorithm); p->name; p++) {
        json_t *value = json_object_get(params, p->name);
        if (value && ew_is_column_param(p) && (p->type != EW_PARAM_NODE_COLUMN || !algorithm->apply))
            for (size_t i = 0; i < (p->list ? json_array_size(value) : 1); i++)
                EW_TRY(ew_record_column_in(t, provenance, p->type,
                                           json_string_value(p->list ? json_array_get(value, i) : value)));
        if (value && p->type == EW_PARAM_NODE)
            EW_TRY(record_nodes(t, provenance, p, value));
    }
    EW_TRY(record_filters(t, provenance, in, params));
    return algorithm->arbitrary || algorithm->apply
               ? ew_json_set(t, provenance, "arbitrary", json_string(algorithm->name))
               : EW_OK;
}
