#include "core/link/node_types.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/graph/csr.h"

enum { MAX_TYPES_LISTED = 12 };

ew_status ew_type_column(ew_task *t, const ew_dataset *d, ew_column *c, bool *found) {
    const ew_column *declared = ew_table_find_usual(&d->nodes, "type");
    *found = declared && declared->shape == EW_SCALAR;
    *c = *found ? *declared : (ew_column){0};
    return ew_column_load(t, c);
}

ew_text ew_node_type_name(const ew_column *c, ew_node u, char room[EW_TYPE_NAME_ROOM]) {
    if (ew_is_null(c, u))
        return ew_text_of("");
    if (ew_is_coded(c->type))
        return ew_element_text(c, u);
    if (c->type == EW_BOOL)
        return ew_text_of(ew_element_number(c, u) != 0 ? "true" : "false");
    if (c->type == EW_I64)
        snprintf(room, EW_TYPE_NAME_ROOM, "%" PRId64, ((const int64_t *)c->values)[u]);
    else
        snprintf(room, EW_TYPE_NAME_ROOM, "%.17g", ew_element_number(c, u));
    return ew_text_of(room);
}

ew_status ew_node_types_of(ew_task *t, const ew_dataset *d, ew_node_types *types) {
    ew_dictionary seen = {0};
    char room[EW_TYPE_NAME_ROOM];
    ew_column c;
    uint32_t *of;
    bool found;
    *types = (ew_node_types){0};
    EW_TRY(ew_type_column(t, d, &c, &found));
    if (!found)
        return EW_OK;
    EW_NEW(t, of, d->nodes.rows);
    for (ew_node u = 0; u < d->nodes.rows; u++)
        EW_TRY(ew_dictionary_add(t, &seen, ew_node_type_name(&c, u, room), &of[u]));
    EW_TRY(ew_dictionary_finish(t, &seen));
    *types = (ew_node_types){of, seen.strings};
    return EW_OK;
}

ew_status ew_node_type_require(ew_task *t, const ew_node_types *types, const char *parameter, const char *name,
                               uint32_t *type) {
    ew_buffer list = {0};
    uint32_t listed = 0;
    *type = ew_strings_scan(&types->names, ew_text_of(name));
    if (*type != EW_NONE)
        return EW_OK;
    for (uint32_t i = 0; i < types->names.count; i++) {
        ew_text known = ew_string(&types->names, i);
        if (known.length && listed++ < MAX_TYPES_LISTED)
            EW_TRY(ew_buffer_printf(t, &list, "%s'%.*s'", listed > 1 ? ", " : "", EW_SHOW(known)));
    }
    if (!listed)
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                             "No node has the type '%.120s', or any other. Upload the edges with source_type and "
                             "target_type, or give the nodes a column 'type'.",
                             name);
    return ew_fail_param(t, EW_INVALID_PARAMETER, parameter, "No node has the type '%.120s'. The types are %s%s.", name,
                         (const char *)list.data, listed > MAX_TYPES_LISTED ? " and more" : "");
}

ew_status ew_nodes_of_type(ew_task *t, const ew_dataset *d, const char *parameter, const char *name,
                           const uint8_t **mask) {
    ew_node_types types;
    uint32_t type;
    uint8_t *is;
    *mask = NULL;
    if (!name)
        return EW_OK;
    EW_TRY(ew_node_types_of(t, d, &types));
    EW_TRY(ew_node_type_require(t, &types, parameter, name, &type));
    EW_NEW(t, is, d->nodes.rows);
    for (ew_node u = 0; types.of && u < d->nodes.rows; u++)
        is[u] = types.of[u] == type;
    ew_free(t, types.of);
    *mask = is;
    return EW_OK;
}

static ew_status join_types(ew_task *t, const ew_dataset *d, uint32_t count, ew_link_types *types) {
    ew_node *sources, *targets;
    EW_NEW(t, sources, d->edges.rows);
    EW_NEW(t, targets, d->edges.rows);
    ew_edge_list edges = {.n = count, .sources = sources, .targets = targets, .loops = true};
    bool alike = false;
    for (size_t e = 0; e < d->edges.rows; e++)
        if (ew_sources(d)[e] != ew_targets(d)[e]) {
            sources[edges.count] = types->of[ew_sources(d)[e]];
            targets[edges.count] = types->of[ew_targets(d)[e]];
            alike |= sources[edges.count] == targets[edges.count];
            edges.count++;
        }
    types->unlike = edges.count > 0 && !alike;
    EW_TRY(ew_graph_from_edges(t, &edges, &types->joined));
    ew_free(t, sources);
    ew_free(t, targets);
    return EW_OK;
}

static ew_status build_types(ew_task *t, const void *context, const void **value) {
    ew_link_types *types;
    ew_node_types numbered;
    EW_NEW(t, types, 1);
    *value = types;
    EW_TRY(ew_node_types_of(t, context, &numbered));
    types->of = numbered.of;
    if (!numbered.of)
        return EW_OK;
    ew_dataset d = *(const ew_dataset *)context;
    ew_task reader; /* holds the ends, so that the remembered value does not */
    ew_task_open_child(&reader, t);
    reader.for_cache = false;
    ew_status status = ew_dataset_load_ends(&reader, &d);
    if (status == EW_OK)
        status = join_types(t, &d, numbered.names.count, types);
    ew_task_close(&reader);
    return status;
}

ew_status ew_link_types_of(ew_task *t, const ew_dataset *d, const ew_link_types **types) {
    const void *value;
    EW_TRY(ew_remember(t, d, "link types", build_types, d, &value));
    *types = value;
    return EW_OK;
}
