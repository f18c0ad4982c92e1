/* Binding checks a new job's parameters against what they name, before the job is queued: columns and nodes must be in
 * the graph, other graphs must exist, and a job's name is replaced by its id, so that it cannot come to mean another.
 * It goes by the parameters' types, and never by the name of an algorithm. */
#include "core/base/did_you_mean.h"
#include "core/catalog/args.h"
#include "core/catalog/feature_items.h"
#include "core/catalog/filters.h"

static ew_status bind_job(ew_task *t, const ew_input *in, json_t *name) {
    const ew_result *result;
    EW_TRY(in->resolver->job(t, in->resolver->context, json_string_value(name), &result));
    return json_string_set(name, result->job) == 0 ? EW_OK : ew_out_of_memory(t);
}

static bool may_be_item(const ew_param *p, const ew_algorithm *algorithm) {
    return algorithm && (p->whole_results || ew_can_be_feature(algorithm));
}

static ew_status bind_feature(ew_task *t, const ew_input *in, const ew_param *p, json_t *item) {
    if (p->whole_results && json_object_get(item, "job") && !json_object_get(item, "as")) /* it keeps the job's name */
        EW_TRY(ew_json_set(t, item, "as", json_copy(json_object_get(item, "job"))));
    if (json_object_get(item, "job"))
        return bind_job(t, in, json_object_get(item, "job"));
    const char *name = json_is_string(item) ? json_string_value(item) : ew_json_string_at(item, "algorithm");
    if (json_is_string(item) &&
        (ew_table_find(&in->dataset->nodes, name) || (p->choices && ew_choice_index(p->choices, name) >= 0)))
        return EW_OK;
    const ew_algorithm *algorithm = ew_catalog_find(name);
    if (!may_be_item(p, algorithm)) {
        ew_closest_name closest = {.name = name};
        for (char *choices = p->choices ? ew_format(t, "%s", p->choices) : NULL; choices;)
            ew_closest_name_try(&closest, strsep(&choices, "|"));
        for (uint32_t i = 0; i < in->dataset->nodes.count; i++)
            ew_closest_name_try(&closest, in->dataset->nodes.columns[i].name);
        for (size_t i = 0; i < ew_catalog_size(); i++)
            if (may_be_item(p, ew_catalog_entry(i)))
                ew_closest_name_try(&closest, ew_catalog_entry(i)->name);
        return ew_fail_param(t, EW_INVALID_PARAMETER, p->name,
                             "'%.64s' in '%s' is neither a node column nor an algorithm%s.%s", name, p->name,
                             p->whole_results ? ". A job is given as {\"job\": NAME}" : " with a row for each node",
                             ew_did_you_mean(t, &closest));
    }
    /* The item keeps only what it gave, for it inherits the rest from its job. */
    json_t *given = json_object_get(item, "params"), *bound;
    EW_TRY(ew_catalog_bind(t, algorithm, in->dataset, given, in->resolver, &bound));
    return !given || json_object_update_existing(given, bound) == 0 ? EW_OK : ew_out_of_memory(t);
}

static ew_status bind_items(ew_task *t, const ew_input *in, const ew_param *p, json_t *value) {
    for (size_t i = 0; i < (p->list ? json_array_size(value) : 1); i++) {
        json_t *item = p->list ? json_array_get(value, i) : value;
        ew_dataset other;
        if (p->type == EW_PARAM_GRAPH)
            EW_TRY(in->resolver->graph(t, in->resolver->context, json_string_value(item), &other));
        else if (p->type == EW_PARAM_JOB)
            EW_TRY(bind_job(t, in, item));
        else if (p->type == EW_PARAM_FEATURE)
            EW_TRY(bind_feature(t, in, p, item));
    }
    return EW_OK;
}

/* Nodes must be in the graph, unless they are for a model that serves others too. */
static ew_status bind_nodes(ew_task *t, const ew_input *in, const ew_param *p) {
    const ew_param *model = ew_param_find((ew_param_lists){ew_own_params(in->algorithm), NULL}, "model");
    ew_node *nodes;
    size_t count;
    if (model && model->type == EW_PARAM_JOB && ew_arg_given(in, "model")) {
        const ew_result *trained;
        EW_TRY(ew_arg_job(t, in, "model", &trained));
        const ew_algorithm *trainer = ew_catalog_find(trained->algorithm);
        if (trainer && trainer->serves_unknown_nodes)
            return EW_OK;
    }
    return ew_arg_nodes(t, in, p->name, &nodes, &count);
}

static ew_status bind_list(ew_task *t, const ew_input *in, const ew_param *list) {
    for (const ew_param *p = list; p->name; p++) {
        json_t *value = json_object_get(in->params, p->name);
        const ew_column *column;
        ew_node *nodes, *targets;
        size_t count;
        if (ew_is_column_param(p) && p->list)
            EW_TRY(ew_arg_columns(t, in, p->name, &(ew_table){0}));
        else if (ew_is_column_param(p))
            EW_TRY(ew_arg_column(t, in, p->name, &column));
        else if (p->type == EW_PARAM_NODE && value)
            EW_TRY(bind_nodes(t, in, p));
        else if (p->type == EW_PARAM_PAIRS && !in->resolver->awaited)
            EW_TRY(ew_arg_pairs(t, in, p->name, &nodes, &targets, &count));
        else if (value)
            EW_TRY(bind_items(t, in, p, value));
    }
    return EW_OK;
}

ew_status ew_catalog_bind(ew_task *t, const ew_algorithm *algorithm, const ew_dataset *d, const json_t *given,
                          const ew_resolver *resolver, json_t **params) {
    EW_TRY(ew_catalog_resolve(t, algorithm, d, given, params));
    ew_input in = {.algorithm = algorithm, .params = *params, .resolver = resolver, .dataset = d, .binding = true};
    EW_TRY(bind_list(t, &in, ew_own_params(algorithm)));
    EW_TRY(bind_list(t, &in, ew_common_params));
    EW_TRY(ew_filters_check(t, d, *params));
    return algorithm->check ? algorithm->check(t, &in) : EW_OK;
}
