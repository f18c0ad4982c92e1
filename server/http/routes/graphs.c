/* Looking at graphs, and deleting them. */
#include "server/http/graphs.h"

#include "server/http/conditions.h"
#include "server/http/tables.h"

static const ew_param list_params[] = {
    {"limit", EW_PARAM_INTEGER, "The most graphs to return.", .range = "[0, inf)"},
    {"after", EW_PARAM_TEXT, "Only the graphs after this name: the `next` of the page before."},
    {"offset", EW_PARAM_INTEGER, "How many graphs to skip.", .default_value = "0", .range = "[0, inf)"},
    {0}};

static const ew_param delete_params[] = {
    {"jobs", EW_PARAM_BOOL, "Delete the jobs on this graph too.", .default_value = "false"}, {0}};

static ew_status list_graphs(ew_task *t, ew_request *r) {
    int64_t limit = json_object_get(r->args, "limit") ? ew_json_integer_at(r->args, "limit") : -1;
    const char *after = ew_json_string_at(r->args, "after");
    ew_buffer page;
    EW_TRY(ew_store_graph_page(t, r->service->ctx->store, after ? after : "", ew_json_integer_at(r->args, "offset"),
                               limit, &page));
    return ew_reply_bytes(r, MHD_HTTP_OK, "application/json", page.data, page.size);
}

static ew_status get_graph(ew_task *t, ew_request *r) {
    int64_t revision;
    json_t *record;
    EW_TRY(ew_store_require_graph(t, r->service->ctx->store, r->name, &revision, &record));
    EW_TRY(ew_check_conditions(t, r, revision));
    return ew_reply_graph(r, MHD_HTTP_OK, record);
}

static ew_status delete_jobs(ew_task *t, const ew_request *r) {
    if (!json_is_true(json_object_get(r->args, "jobs")))
        return EW_OK;
    return ew_jobs_delete_all(t, r->service->jobs, (ew_job_filter){.graph = r->name}, &(size_t){0});
}

static ew_status check_and_delete_jobs(ew_task *t, void *request, int64_t revision) {
    EW_TRY(ew_check_conditions(t, request, revision));
    return revision ? delete_jobs(t, request) : EW_OK;
}

/* The jobs go first, so that a request which was cut short can be sent again; and then any that came meanwhile. */
static ew_status delete_graph(ew_task *t, ew_request *r) {
    ew_graph_write write = ew_graph_write_of(r);
    write.check_revision = check_and_delete_jobs;
    EW_TRY(ew_delete_graph(t, &write));
    EW_TRY(ew_reply_written(r, (ew_written){0}));
    return delete_jobs(t, r);
}

static ew_status get_table(ew_task *t, ew_request *r) {
    const char *table = strrchr(r->route->path, '/') + 1;
    bool edges = strcmp(table, "edges") == 0;
    ew_dataset d;
    EW_TRY(ew_request_dataset(t, r, &d));
    return ew_reply_table(r, &d, edges ? &d.edges : strcmp(table, "nodes") == 0 ? &d.nodes : &d.members, NULL);
}

EW_ROUTES(graphs) = {
    {"GET", "/v1/graphs", list_graphs, EW_NEEDS_READ, .params = {list_params}},
    {"GET", "/v1/graphs/{name}", get_graph, EW_NEEDS_READ},
    {"DELETE", "/v1/graphs/{name}", delete_graph, EW_NEEDS_WRITE, .params = {delete_params}},
    {"GET", "/v1/graphs/{name}/nodes", get_table, EW_NEEDS_READ, .params = {ew_table_params}},
    {"GET", "/v1/graphs/{name}/edges", get_table, EW_NEEDS_READ, .params = {ew_table_params}},
    {"GET", "/v1/graphs/{name}/members", get_table, EW_NEEDS_READ, .params = {ew_table_params}},
    {0},
};
