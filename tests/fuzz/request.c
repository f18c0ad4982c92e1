/* An input is a request: a line such as "PUT /v1/graphs/g?header=true", and then the body. FUZZ_PREFIX goes in front
 * of that line, which keeps a run to one route or format. The request is routed and decoded as in the daemon, and then
 * acts on a graph in memory, with no store and no jobs. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/catalog/pairs.h"
#include "core/dataset/change.h"
#include "server/graphs/read_options.h"
#include "server/http/multipart.h"
#include "server/http/reading.h"
#include "server/http/tables.h"
#include "tests/fuzz/trial.h"
#include "tests/support/unit.h"

enum { LARGEST_UPLOAD = 1 << 20, SHORT_READ = 7 };

static bool route_ends_in(const ew_request *r, const char *part) {
    return strcmp(strrchr(r->route->path, '/'), part) == 0;
}

/* Half of the files arrive a few bytes at a time, so that tokens straddle the ends of buffers. */
static ew_status try_file(ew_task *t, ew_request *r, ew_text file) {
    bool whole = strcmp(r->method, "PUT") == 0;
    ew_dataset graph = *trial_graph(), more;
    ew_builder builder = {.into = route_ends_in(r, "/nodes")     ? EW_NODES
                                  : route_ends_in(r, "/members") ? EW_MEMBERS
                                                                 : EW_EDGES,
                          .graph = whole ? NULL : &graph};
    json_t *read_as;
    r->upload = source_of(t, file.bytes, file.length, file.length % 2 ? SHORT_READ : SIZE_MAX);
    EW_TRY(ew_open_form(t, r, &r->upload));
    EW_TRY(ew_read_upload(t, r, &builder, whole ? &graph : &more));
    EW_TRY(ew_describe_reading(t, &builder, &read_as));
    if (builder.matrix.shape != EW_SCALAR) {
        builder.matrix.name = ew_json_string_at(r->args, "column");
        EW_TRY(ew_dataset_attach(t, &graph, &builder.matrix, builder.matrix_rows, false));
    } else if (!whole) {
        EW_TRY(ew_dataset_merge(t, &graph, &more));
    }
    return try_dataset(t, &graph);
}

static ew_status find_graph(ew_task *t, void *context, const char *name, ew_dataset *d) {
    *d = *trial_graph();
    return EW_OK;
}

static ew_status find_job(ew_task *t, void *context, const char *name, const ew_result **result) {
    return ew_fail(t, EW_NOT_FOUND, "There is no job '%s'.", name);
}

static ew_status try_pairs(ew_task *t, const json_t *pairs) {
    ew_node *sources, *targets;
    size_t count;
    return pairs ? ew_pairs_find(t, pairs, trial_graph(), "pairs", &sources, &targets, &count) : EW_OK;
}

static ew_status try_parameters(ew_task *t, const ew_algorithm *algorithm, const json_t *given) {
    json_t *params;
    EW_TRY(ew_catalog_bind(t, algorithm, trial_graph(), given, &(ew_resolver){find_graph, find_job}, &params));
    if (!ew_json_print(t, params))
        return ew_failure(t);
    return try_pairs(t, json_object_get(params, "pairs"));
}

static ew_status try_request(ew_task *t, ew_request *r, ew_text body) {
    const ew_dataset *graph = trial_graph();
    EW_TRY(ew_route_request(t, r));
    if (r->route->body == EW_JSON_BODY)
        EW_TRY(ew_buffer_add(t, &r->body, body.bytes, body.length));
    EW_TRY(ew_read_arguments(t, r));
    if (r->route->body == EW_FILE_BODY && ew_param_find(r->route->params, "encoding"))
        return try_file(t, r, body);
    if (r->route->algorithm_params)
        EW_TRY(try_parameters(t, r->algorithm, r->given));
    if (route_ends_in(r, "/remove"))
        return try_pairs(t, json_object_get(r->args, "edges"));
    if (ew_param_find(r->route->params, "where"))
        return ew_reply_table(r, graph, route_ends_in(r, "/edges") ? &graph->edges : &graph->nodes, NULL);
    return EW_OK;
}

/* Called once the headers are in. Its answer closes the connection. */
static enum MHD_Result serve(void *body, struct MHD_Connection *connection, const char *path, const char *method,
                             const char *version, const char *bytes, size_t *size, void **state) {
    static const ew_options options = {.max_upload = LARGEST_UPLOAD};
    ew_request r = {.service = &(ew_service){&options}, .connection = connection, .method = method, .path = path};
    trial_open(&r.task);
    ew_status status = try_request(&r.task, &r, *(const ew_text *)body);
    if (r.response)
        MHD_destroy_response(r.response);
    trial_close(&r.task, status);
    return MHD_NO;
}

static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    return strlen(text);
}

/* Reading the query and the headers needs a connection of libmicrohttpd's. It gets one end of a socket pair. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static struct MHD_Daemon *library;
    static ew_text body;
    if (!library)
        library = MHD_start_daemon(MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, serve, &body, MHD_OPTION_UNESCAPE_CALLBACK,
                                   keep_escapes, NULL, MHD_OPTION_END);
    const char *line = (const char *)data, *end = memchr(line, '\n', size), *prefix = getenv("FUZZ_PREFIX");
    int pair[2];
    if (!end)
        return 0;
    body = (ew_text){end + 1, size - (size_t)(end + 1 - line)};
    bool form = memmem(body.bytes, body.length, "--bb", 4) != NULL;
    if (!library || socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0)
        abort();
    dprintf(pair[0], "%s%.*s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", prefix ? prefix : "", (int)(end - line), line,
            form ? "Content-Type: multipart/form-data; boundary=bb\r\n" : "");
    shutdown(pair[0], SHUT_WR);
    MHD_add_connection(library, pair[1], &(struct sockaddr){AF_UNIX}, sizeof(struct sockaddr));
    do
        MHD_run(library);
    while (MHD_get_daemon_info(library, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections > 0);
    close(pair[0]);
    return 0;
}
