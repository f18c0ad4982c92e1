#include "core/catalog/written_columns.h"

#include "core/sql/comparisons.h"

static const ew_param_type kinds[] = {EW_PARAM_NODE_COLUMN, EW_PARAM_EDGE_COLUMN, EW_PARAM_MEMBER_COLUMN};

static const ew_table *table_of(const ew_dataset *d, ew_param_type kind) {
    return kind == EW_PARAM_NODE_COLUMN ? &d->nodes : kind == EW_PARAM_EDGE_COLUMN ? &d->edges : &d->members;
}

/* Stored numbers are data, and are never made again, so it does not matter whether they are arbitrary. */
ew_status ew_provenance_of_writes(ew_task *t, const ew_result *result, const ew_dataset *now, const char **line) {
    const ew_algorithm *algorithm;
    json_t *provenance;
    EW_JSON(t, provenance, json_object());
    EW_TRY(ew_catalog_require(t, result->algorithm, &algorithm));
    EW_TRY(ew_record_provenance(t, provenance, result->provenance));
    EW_TRY(ew_record_run(t, provenance, &(ew_input){algorithm, .dataset = now}, algorithm, result->params));
    json_object_del(provenance, "arbitrary");
    json_object_del(provenance, "local");
    *line = json_object_size(provenance) ? ew_json_print(t, provenance) : NULL;
    return ew_check(t);
}

ew_status ew_record_origins(ew_task *t, json_t *provenance, const ew_column *c) {
    for (const char *line = c->provenance; line && *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        json_t *source;
        EW_JSON(t, source, json_loadb(line, length, 0, NULL));
        EW_TRY(ew_record_provenance(t, provenance, source));
        line += length;
    }
    return EW_OK;
}

ew_status ew_record_origins_of_read(ew_task *t, json_t *provenance, const ew_dataset *d) {
    for (const ew_column *c = d->nodes.columns; c < d->nodes.columns + d->nodes.count; c++)
        if (c->provenance && ew_has_read(provenance, c->name))
            EW_TRY(ew_record_origins(t, provenance, c));
    return EW_OK;
}

static bool names_column(const ew_param *p, const json_t *value, const ew_table *table, const ew_column *c) {
    for (size_t i = 0; value && i < (p->list ? json_array_size(value) : 1); i++)
        if (ew_table_find_given(table, json_string_value(p->list ? json_array_get(value, i) : value)) == c)
            return true;
    return false;
}

/* The parameter that takes values from the column, or NULL. */
static const char *parameter_naming(const ew_input *in, ew_param_type kind, const ew_column *c) {
    const ew_param *const lists[] = {ew_own_params(in->algorithm), ew_common_params};
    for (size_t i = 0; i < EW_COUNT(lists); i++)
        for (const ew_param *p = lists[i]; p->name; p++)
            if (p->type == kind && names_column(p, ew_arg(in, p->name), table_of(in->dataset, kind), c))
                return p->name;
    return NULL;
}

static bool is_filtered_by(const ew_input *in, ew_param_type kind, const ew_column *c) {
    static const struct {
        const char *name;
        ew_param_type kind;
    } filters[] = {{"node_filter", EW_PARAM_NODE_COLUMN},
                   {"answer_filter", EW_PARAM_NODE_COLUMN},
                   {"candidate_filter", EW_PARAM_NODE_COLUMN},
                   {"edge_filter", EW_PARAM_EDGE_COLUMN},
                   {"member_filter", EW_PARAM_MEMBER_COLUMN}};
    for (size_t i = 0; i < EW_COUNT(filters); i++) {
        const char *text = filters[i].kind == kind ? ew_json_string_at(in->params, filters[i].name) : NULL;
        if (text && ew_sql_mentions(text, c))
            return true;
    }
    return false;
}

ew_status ew_record_origins_of_run(ew_task *t, json_t *provenance, const ew_input *in) {
    EW_TRY(ew_record_origins_of_read(t, provenance, in->dataset));
    for (size_t k = 0; k < EW_COUNT(kinds); k++) {
        const ew_table *table = table_of(in->dataset, kinds[k]);
        for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
            if (c->provenance && (parameter_naming(in, kinds[k], c) || is_filtered_by(in, kinds[k], c)))
                EW_TRY(ew_record_origins(t, provenance, c));
    }
    return EW_OK;
}

static bool has_automatic_features(const ew_input *in) {
    const json_t *items = json_object_get(in->params, "features");
    for (size_t i = 0; i < json_array_size(items); i++)
        if (json_is_string(json_array_get(items, i)) &&
            strcmp(json_string_value(json_array_get(items, i)), "auto") == 0)
            return true;
    return !items;
}

/* Members are learned from all that is in them, and nodes and edges from the automatic features' few columns. */
static bool is_learned_from(const ew_input *in, ew_param_type labelled, ew_param_type kind, const ew_column *c) {
    const char *parameter = parameter_naming(in, kind, c);
    if (parameter)
        return strcmp(parameter, "label") != 0 && strcmp(parameter, "split") != 0 &&
               strcmp(parameter, "label_time") != 0;
    if (!in->algorithm->apply)
        return false;
    if (labelled == EW_PARAM_MEMBER_COLUMN)
        return kind != EW_PARAM_MEMBER_COLUMN;
    if (kind == EW_PARAM_NODE_COLUMN)
        return c->shape != EW_SCALAR && strcasecmp(c->name, "features") == 0 && has_automatic_features(in);
    return kind == EW_PARAM_EDGE_COLUMN && strcmp(c->name, "type") == 0 && has_automatic_features(in);
}

ew_status ew_refuse_copies_of_label(ew_task *t, const ew_input *in, const ew_table *table, const ew_column *label) {
    const ew_dataset *d = in->dataset;
    ew_param_type labelled = table == &d->nodes ? kinds[0] : table == &d->edges ? kinds[1] : kinds[2];
    for (size_t k = 0; k < EW_COUNT(kinds); k++) {
        const ew_table *columns = table_of(d, kinds[k]);
        for (const ew_column *c = columns->columns; c < columns->columns + columns->count; c++) {
            json_t *provenance;
            if (!c->provenance || c == label || !is_learned_from(in, labelled, kinds[k], c))
                continue;
            EW_JSON(t, provenance, json_object());
            EW_TRY(ew_record_origins(t, provenance, c));
            if (ew_has_read_in(provenance, labelled, label->name))
                return ew_fail_param(t, EW_INVALID_PARAMETER, "features",
                                     "The column '%.120s' was made from the label '%.120s', and would give the answers "
                                     "away. Leave it out, or remove it from the graph.",
                                     c->name, label->name);
        }
    }
    return EW_OK;
}
