#include "core/catalog/feature_items.h"

#include <math.h>

#include "core/catalog/auto_item.h"
#include "core/catalog/filters.h"
#include "core/catalog/untrained.h"
#include "core/learn/recipe/kept_features.h"

/* A query may put the column anywhere, and has it as text if some id is not the graph's. */
static const ew_column *ids_of(const ew_table *table) {
    const ew_column *ids = ew_table_find(table, "node");
    return table->count > 1 && ids && ew_is_coded(ids->type) && ids->shape == EW_SCALAR ? ids : NULL;
}

static ew_status refuse_repeats(ew_task *t, const char *job, const ew_column *ids, size_t rows) {
    bool *seen;
    EW_NEW(t, seen, ids->strings.count);
    for (size_t row = 0; row < rows; row++) {
        if (ew_is_null(ids, row))
            continue;
        uint32_t id = ((const uint32_t *)ids->values)[row];
        if (seen[id])
            return ew_fail(t, EW_INVALID_PARAMETER,
                           "The job '%s' cannot be a feature, for it has several rows for the node '%.*s'.", job,
                           EW_SHOW(ew_element_text(ids, row)));
        seen[id] = true;
    }
    ew_free(t, seen);
    return EW_OK;
}

static ew_table without_ids(const ew_table *table) {
    return (ew_table){table->rows, table->count - 1, table->columns + 1};
}

static ew_status join_untrained(ew_task *t, const ew_dataset *d, const ew_result *result, ew_join_keys keys,
                                ew_feature *feature) {
    const uint8_t *untrained;
    uint8_t *taken;
    size_t *rows;
    EW_TRY(ew_untrained_rows(t, result, &untrained));
    if (!untrained)
        return EW_OK;
    EW_TRY(ew_join_rows(t, ew_keys_of_nodes(d, NULL, d->nodes.rows), keys, &rows));
    EW_NEW(t, taken, d->nodes.rows);
    for (size_t u = 0; u < d->nodes.rows; u++)
        taken[u] = rows[u] != EW_NO_ROW && untrained[rows[u]];
    feature->untrained = taken;
    return EW_OK;
}

/* Gives the feature the columns of a result that was computed on `source`, with a row for each node of d. */
static ew_status join_result(ew_task *t, const ew_dataset *d, const ew_dataset *source, const ew_result *result,
                             ew_feature *feature) {
    const ew_column *ids = ids_of(&result->table);
    ew_table columns = {result->table.rows};
    EW_NEW(t, columns.columns, result->table.count);
    for (const ew_column *c = result->table.columns; c < result->table.columns + result->table.count; c++)
        if (c != ids)
            columns.columns[columns.count++] = *c;
    ew_join_keys keys = ew_keys_of_column(ids, columns.rows);
    keys.nodes_of = ids->type == EW_NODE ? source : NULL;
    EW_TRY(join_untrained(t, d, result, keys, feature));
    return ew_join_feature(t, feature->name, &columns, keys, (ew_node_rows){d, NULL, d->nodes.rows}, &feature->table);
}

static ew_status job_columns(ew_task *t, const ew_input *in, const char *name, ew_feature *feature) {
    const ew_result *job;
    const ew_algorithm *algorithm;
    EW_TRY(in->resolver->job(t, in->resolver->context, name, &job));
    EW_TRY(ew_catalog_require(t, job->algorithm, &algorithm));
    if (!ids_of(&job->table))
        return ew_fail(t, EW_INVALID_PARAMETER,
                       "The job '%s' cannot be a feature, for %s does not give a row for each node.", name,
                       job->algorithm);
    EW_TRY(refuse_repeats(t, name, ids_of(&job->table), job->table.rows));
    feature->name = algorithm->name;
    EW_TRY(join_result(t, in->dataset, &job->dataset, job, feature));
    EW_TRY(ew_record_provenance(t, feature->provenance, job->provenance));
    EW_TRY(ew_record_run(t, feature->provenance, in, algorithm, job->params));
    if (!ew_same_graph_name(in->dataset, &job->dataset)) /* it is a table by id, and says nothing of these edges */
        json_object_del(feature->provenance, "arbitrary");
    return EW_OK;
}

ew_status ew_run_inline(ew_task *t, const ew_input *in, const ew_algorithm *algorithm, json_t *given, ew_result *result,
                        json_t **used) {
    static const char *const inherited[] = {"seed", "direction", "weight"};
    json_t *params;
    EW_JSON(t, params, given ? json_copy(given) : json_object());
    for (size_t i = 0; i < EW_COUNT(inherited) - !(algorithm->view & EW_VIEW_WEIGHTS); i++)
        if (ew_arg_given(in, inherited[i]) && !json_object_get(params, inherited[i]))
            EW_TRY(ew_json_set(t, params, inherited[i], json_incref(ew_arg(in, inherited[i]))));
    return ew_catalog_run(t, algorithm, in->dataset, params, in->resolver, result, used);
}

bool ew_can_be_feature(const ew_algorithm *algorithm) {
    const ew_param *by = ew_param_find((ew_param_lists){ew_own_params(algorithm), NULL}, "by");
    return algorithm->rows == EW_ROW_PER_NODE || (by && by->choices && ew_choice_index(by->choices, "node") >= 0);
}

/* The item's parameters, with by=node. */
static ew_status ask_by_node(ew_task *t, const char *name, json_t **given) {
    const char *by = ew_json_string_at(*given, "by");
    if (by && strcmp(by, "node") != 0)
        return ew_fail(t, EW_INVALID_PARAMETER, "As a feature, %s needs by=node, which gives a row for each node.",
                       name);
    json_t *params;
    EW_JSON(t, params, *given ? json_copy(*given) : json_object());
    *given = params;
    return ew_json_set(t, params, "by", json_string("node"));
}

static ew_status algorithm_columns(ew_task *t, const ew_input *in, const char *name, json_t *given,
                                   ew_feature *feature) {
    const ew_algorithm *algorithm = ew_catalog_find(name);
    ew_result result;
    json_t *used;
    if (!algorithm || !ew_can_be_feature(algorithm))
        return ew_fail(t, EW_INVALID_PARAMETER,
                       "The feature '%.64s' is neither a node column nor an algorithm with a row for each node.", name);
    if (algorithm->rows != EW_ROW_PER_NODE)
        EW_TRY(ask_by_node(t, name, &given));
    EW_TRY(ew_run_inline(t, in, algorithm, given, &result, &used));
    feature->name = algorithm->name;
    feature->table = without_ids(&result.table);
    EW_TRY(ew_untrained_rows(t, &result, &feature->untrained));
    if (result.table.rows < in->dataset->nodes.rows) /* it had a filter of its own */
        EW_TRY(join_result(t, in->dataset, in->dataset, &result, feature));
    EW_TRY(ew_record_provenance(t, feature->provenance, result.provenance));
    return ew_record_run(t, feature->provenance, in, algorithm, used);
}

/* Counts have long tails, so they enter as log(1 + x). A share of the whole is first taken against its mean, so that
 * graphs of different sizes compare. */
static const struct {
    const char *algorithm, *column, *name;
    enum { AS_IT_IS, COUNT, SHARE } kind;
} structure[] = {{"degree", "degree", "log_degree", COUNT},
                 {"pagerank", "score", "log_pagerank", SHARE},
                 {"clustering", "score", "clustering", AS_IT_IS},
                 {"core_number", "core", "log_core_number", COUNT}};

static ew_status measure_structure(ew_task *t, const ew_input *in, float *values) {
    size_t n = in->dataset->nodes.rows, count = EW_COUNT(structure);
    json_t *undirected;
    EW_JSON(t, undirected, json_pack("{s:s}", "direction", "undirected"));
    ew_phases phases = ew_phases_begin(t, (double)count);
    for (size_t i = 0; i < count; i++, values += n) {
        const ew_algorithm *algorithm;
        ew_result result;
        EW_TRY(ew_catalog_require(t, structure[i].algorithm, &algorithm));
        ew_phase(&phases, NULL, 1);
        EW_TRY(
            ew_run_inline(t, in, algorithm, algorithm->view & EW_VIEW_UNDIRECTED ? undirected : NULL, &result, NULL));
        const ew_column *column = ew_table_find(&result.table, structure[i].column);
        double unit = structure[i].kind == SHARE ? (double)n : 1;
        bool logarithm = structure[i].kind != AS_IT_IS;
        for (size_t u = 0; u < n; u++)
            values[u] = (float)(logarithm ? log1p(unit * ew_element_number(column, u)) : ew_element_number(column, u));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_status build_structure(ew_task *t, const void *context, const void **value) {
    const ew_input *in = context;
    float *values;
    EW_NEW(t, values, EW_COUNT(structure) * in->dataset->nodes.rows);
    ew_scope scope = ew_scope_open(t);
    EW_TRY(measure_structure(t, in, values));
    ew_scope_close(t, scope);
    *value = values;
    return EW_OK;
}

/* They are remembered, so that a model answers for a few nodes without a pass over the graph. */
static ew_status structure_columns(ew_task *t, const ew_input *in, ew_feature *feature) {
    size_t n = in->dataset->nodes.rows;
    const void *values;
    const char *key = ew_format(t, EW_STRUCTURE " %s %s", ew_arg_text(in, "direction"),
                                ew_arg_given(in, "weight") ? ew_arg_text(in, "weight") : "");
    EW_TRY(key ? ew_remember(t, in->dataset, key, build_structure, in, &values) : ew_failure(t));
    *feature = (ew_feature){EW_STRUCTURE, {n}, feature->provenance};
    for (size_t i = 0; i < EW_COUNT(structure); i++)
        EW_TRY(ew_table_add(t, &feature->table,
                            (ew_column){structure[i].name, EW_F32, .values = (float *)values + i * n}));
    return EW_OK;
}

ew_status ew_feature_columns(ew_task *t, const ew_input *in, json_t *item, ew_feature *feature) {
    const char *name = json_string_value(item), *job = ew_json_string_at(item, "job");
    ew_column *column = name ? ew_table_find(&in->dataset->nodes, name) : NULL;
    feature->untrained = NULL;
    EW_JSON(t, feature->provenance, json_object());
    if (job)
        return job_columns(t, in, job, feature);
    if (column) {
        *feature = (ew_feature){column->name, {in->dataset->nodes.rows, 1, column}, feature->provenance};
        return ew_record_column(t, feature->provenance, name);
    }
    if (ew_is_auto_item(in, item)) {
        ew_model discarded;
        EW_TRY(ew_model_new(t, EW_MODEL_VERSION, &discarded));
        return ew_auto_item_fit(t, in, discarded, feature);
    }
    name = name ? name : ew_json_string_at(item, "algorithm");
    return strcmp(name, EW_STRUCTURE) == 0 ? structure_columns(t, in, feature)
                                           : algorithm_columns(t, in, name, json_object_get(item, "params"), feature);
}

bool ew_names_a_job(json_t *value) {
    const char *key;
    json_t *part;
    json_object_foreach(value, key, part) {
        if (strcmp(key, "job") == 0 || strcmp(key, "init") == 0 || ew_names_a_job(part))
            return true;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        if (ew_names_a_job(json_array_get(value, i)))
            return true;
    return false;
}

/* A column or a feature list that is left out may have a default, so it counts. Only `length` is known to have none. */
bool ew_item_reads_columns(const json_t *item) {
    const json_t *params = json_object_get(item, "params");
    const char *name = ew_json_string_at(item, "algorithm");
    const ew_algorithm *algorithm = name ? ew_catalog_find(name) : NULL;
    if (!algorithm)
        return false;
    if (json_object_get(params, "weight") || json_object_get(params, "length"))
        return true;
    for (const ew_param *p = ew_graph_filter_params; p->name; p++)
        if (json_object_get(params, p->name))
            return true;
    for (const ew_param *p = ew_own_params(algorithm); p->name; p++)
        if ((ew_is_column_param(p) && strcmp(p->name, "length") != 0) || p->type == EW_PARAM_FEATURE ||
            p->type == EW_PARAM_GRAPH)
            return true;
    return false;
}
