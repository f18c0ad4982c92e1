#include "core/catalog/filters.h"

#include "core/filter/expression.h"
#include "core/filter/graph_filter.h"

const ew_param ew_graph_filter_params[] = {EW_GRAPH_FILTER_PARAMS, {0}};

/* Leaves *types NULL if the parameter was not given. */
static ew_status read_types(ew_task *t, const json_t *params, const char *parameter, const ew_names **types) {
    const json_t *given = json_object_get(params, parameter);
    ew_names *names;
    if (!given)
        return EW_OK;
    EW_NEW(t, names, 1);
    *types = names;
    return ew_json_names(t, given, names);
}

static ew_status read_filter(ew_task *t, const json_t *params, ew_graph_filter *filter) {
    *filter = (ew_graph_filter){.since = ew_json_string_at(params, "since"),
                                .until = ew_json_string_at(params, "until"),
                                .nodes = ew_json_string_at(params, "node_filter"),
                                .edges = ew_json_string_at(params, "edge_filter"),
                                .members = ew_json_string_at(params, "member_filter")};
    EW_TRY(read_types(t, params, "node_type", &filter->node_types));
    return read_types(t, params, "edge_type", &filter->edge_types);
}

ew_status ew_filters_check(ew_task *t, const ew_dataset *d, const json_t *params) {
    static const char *const over_nodes[] = {"answer_filter", "candidate_filter"};
    for (size_t i = 0; i < EW_COUNT(over_nodes); i++) {
        ew_sql_expression expression = {ew_json_string_at(params, over_nodes[i]), over_nodes[i], "nodes"};
        if (expression.text)
            EW_TRY(ew_expression_check(t, &d->nodes, expression));
    }
    ew_graph_filter filter;
    EW_TRY(read_filter(t, params, &filter));
    return ew_graph_filter_check(t, d, &filter);
}

ew_status ew_filters_apply(ew_task *t, const ew_dataset *d, const json_t *params, const ew_dataset **part,
                           const ew_node **original) {
    ew_graph_filter filter;
    EW_TRY(read_filter(t, params, &filter));
    return ew_graph_filter_apply(t, d, &filter, part, original);
}
