/* Getting a graph out, whole or in part, with the results of jobs on it. */
#include "core/catalog/filters.h"
#include "core/dataset/join.h"
#include "core/dataset/near_miss.h"
#include "core/dataset/subgraph.h"
#include "core/io/write_graph.h"
#include "server/http/accept.h"
#include "server/http/conditions.h"
#include "server/http/filtering.h"
#include "server/http/graphs.h"

enum { DEFAULT_MAX_NODES = 500 };

static const ew_param export_params[] = {
    {"format", EW_PARAM_TEXT, "How to write the graph. Without it, the Accept header decides, and else it is JSON.",
     .choices = "json|graphml|gexf|csv|mtx"},
    {"with", EW_PARAM_TEXT, "Finished jobs, by id or name, whose columns to add.", .list = true},
    EW_GRAPH_FILTER_PARAMS,
    {"around", EW_PARAM_NODE, "Only the neighbourhood of these nodes.", .list = true},
    {"hops", EW_PARAM_INTEGER, "How many edges, in either direction, the neighbourhood reaches.", .default_value = "2",
     .range = "[0, inf)"},
    {"max_nodes", EW_PARAM_INTEGER,
     "The most nodes to keep: with `around` the nearest (500 by default), and else those with the most neighbours.",
     .range = "[1, inf)"},
    {"verbatim", EW_PARAM_BOOL, "In CSV, do not guard text that a spreadsheet would run as a formula.",
     .default_value = "false"},
    {0}};

/* What a format has room for. With only edges, a job's columns on nodes and members move to their ends. */
typedef enum { WEIGHTS, EDGES, EVERYTHING } capacity;

typedef struct {
    const char *name, *type;
    ew_graph_writer *write;
    capacity holds;
} graph_format;

/* In the order of the choices of `format`. */
static const graph_format formats[] = {
    {"json", "application/json", ew_export_json, EVERYTHING},
    {"graphml", "application/graphml+xml", ew_export_graphml, EVERYTHING},
    {"gexf", "application/gexf+xml", ew_export_gexf, EVERYTHING},
    {"csv", "text/csv; charset=utf-8", ew_export_csv, EDGES},
    {"mtx", "text/plain; charset=utf-8", ew_export_mtx, WEIGHTS},
};

typedef struct {
    const graph_format *format;
    ew_export graph;
} export_reply;

static ew_status write_graph(ew_task *t, const void *context, ew_sink sink) {
    const export_reply *reply = context;
    return reply->format->write(t, &reply->graph, sink);
}

static ew_status take_filtered(ew_task *t, ew_request *r, ew_dataset *d) {
    const ew_dataset *part;
    const ew_node *original;
    ew_begin_filtering(r);
    EW_TRY(ew_end_filtering(r, ew_filters_apply(t, d, r->args, &part, &original)));
    *d = *part;
    return ew_dataset_load(t, d);
}

static ew_status take_neighborhood(ew_task *t, const ew_request *r, const ew_dataset *d, ew_names ids, size_t max_nodes,
                                   ew_subgraph *subgraph) {
    ew_dictionary index;
    ew_node *centres;
    EW_TRY(ew_node_index(t, d, &index));
    EW_NEW(t, centres, ids.count);
    for (size_t i = 0; i < ids.count; i++)
        EW_TRY(ew_node_require(t, d, &index, "around", ew_text_of(ids.items[i]), &centres[i]));
    return ew_subgraph_around(t, d, centres, ids.count, (uint64_t)ew_json_integer_at(r->args, "hops"), max_nodes,
                              subgraph);
}

static ew_status take_subgraph(ew_task *t, const ew_request *r, ew_export *graph) {
    size_t max_nodes = (size_t)ew_json_integer_at(r->args, "max_nodes");
    ew_subgraph subgraph = {graph->dataset};
    ew_names around;
    EW_TRY(ew_json_names(t, json_object_get(r->args, "around"), &around));
    if (around.count)
        EW_TRY(take_neighborhood(t, r, &graph->dataset, around, max_nodes ? max_nodes : DEFAULT_MAX_NODES, &subgraph));
    else if (max_nodes && max_nodes < graph->dataset.nodes.rows)
        EW_TRY(ew_subgraph_hubs(t, &graph->dataset, max_nodes, &subgraph));
    *graph = (ew_export){subgraph.dataset, subgraph.order, subgraph.truncated};
    if (!subgraph.truncated)
        return EW_OK;
    return ew_note(t,
                   around.count ? "The neighbourhood was cut off at its %zu nearest nodes. Raise max_nodes for more."
                                : "The graph was cut off at the %zu nodes with the most neighbours, by max_nodes.",
                   subgraph.dataset.nodes.rows);
}

static ew_status join_job(ew_task *t, const ew_request *r, const char *job, ew_dataset *d) {
    json_t *json;
    const ew_result *result;
    EW_TRY(ew_jobs_get(t, r->service->jobs, job, (ew_waiter){0}, &json));
    EW_TRY(ew_jobs_result(t, r->service->jobs, json, &result));
    for (size_t i = 0; i < json_array_size(result->notes); i++)
        EW_TRY(ew_note(t, "%s: %s", job, json_string_value(json_array_get(result->notes, i))));
    return ew_join_result(t, d, &result->table, job);
}

/* Other programs look for weights under the name `weight`, so those under any other are repeated there. */
static ew_status name_weights(ew_task *t, ew_dataset *d) {
    if (!d->weight || ew_table_find_usual(&d->edges, "weight"))
        return EW_OK;
    ew_column weights = *ew_table_find(&d->edges, d->weight);
    d->weight = weights.name = "weight";
    return ew_table_add(t, &d->edges, weights);
}

static ew_status add_columns(ew_task *t, const ew_request *r, capacity holds, ew_dataset *d) {
    uint32_t own_node_columns = d->nodes.count, own_member_columns = d->members.count;
    ew_names jobs;
    EW_TRY(ew_json_names(t, json_object_get(r->args, "with"), &jobs));
    if (jobs.count && holds == WEIGHTS)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "with",
                             "A matrix has no room for a job's columns. "
                             "Leave 'with' out, or choose another format.");
    EW_TRY(ew_dataset_unshare(t, d));
    EW_TRY(name_weights(t, d));
    for (size_t i = 0; i < jobs.count; i++)
        EW_TRY(join_job(t, r, jobs.items[i], d));
    if (holds == EDGES && d->members.rows)
        EW_TRY(ew_join_through(t, &d->nodes, "member", &d->members, own_member_columns));
    for (int end = 0; holds == EDGES && end < 2; end++)
        EW_TRY(ew_join_through(t, &d->edges, end ? "target" : "source", &d->nodes, own_node_columns));
    return EW_OK;
}

/* A matrix has no media type of its own, so only `format` asks for one. */
static const graph_format *format_of(ew_request *r) {
    const char *name = ew_json_string_at(r->args, "format");
    const graph_format *best = formats;
    ew_preference preference = {0};
    if (name)
        return &formats[ew_choice_index(export_params[0].choices, name)];
    r->representation.by_accept = true;
    for (const graph_format *f = formats; f < formats + EW_COUNT(formats); f++)
        if (f->holds != WEIGHTS && ew_prefers(ew_preference_for(r, "Accept", f->type), &preference))
            best = f;
    return best;
}

/* A name in `with` may pass to another job, so the tag covers the ids. */
static ew_status tag_export(ew_task *t, ew_request *r, const export_reply *reply) {
    ew_buffer rest = {0};
    ew_names jobs;
    EW_TRY(ew_json_names(t, json_object_get(r->args, "with"), &jobs));
    EW_TRY(ew_buffer_printf(t, &rest, "%s", reply->format->name));
    for (size_t i = 0; i < jobs.count; i++) {
        json_t *json;
        EW_TRY(ew_jobs_get(t, r->service->jobs, jobs.items[i], (ew_waiter){0}, &json));
        EW_TRY(ew_buffer_printf(t, &rest, " %s", ew_json_string_at(json, "id")));
    }
    ew_tag_reply(r, reply->graph.dataset.revision, ew_variant_of(r, rest.data));
    return EW_OK;
}

static ew_status export_graph(ew_task *t, ew_request *r) {
    export_reply *reply;
    EW_NEW(t, reply, 1);
    reply->format = format_of(r);
    EW_TRY(ew_request_dataset(t, r, &reply->graph.dataset));
    EW_TRY(tag_export(t, r, reply));
    if (ew_client_has_reply(r))
        return ew_reply_not_modified(r);
    EW_TRY(take_filtered(t, r, &reply->graph.dataset));
    EW_TRY(take_subgraph(t, r, &reply->graph));
    EW_TRY(add_columns(t, r, reply->format->holds, &reply->graph.dataset));
    reply->graph.verbatim = json_is_true(json_object_get(r->args, "verbatim"));
    EW_TRY(ew_reply_stream(r, reply->format->type, write_graph, reply));
    EW_TRY(ew_reply_notes(r, (ew_names){(const char **)t->notes, t->note_count}));
    return ew_reply_header(r, "Content-Disposition", "attachment; filename=\"%s.%s\"", r->name, reply->format->name);
}

EW_ROUTES(export) = {
    {"GET", "/v1/graphs/{name}/export", export_graph, EW_NEEDS_READ, .params = {export_params}},
    {0},
};
