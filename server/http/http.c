/* libmicrohttpd calls serve() once with the headers, once for each piece of the body, and once at its end. A reply can
 * be queued only at the first call, which closes the connection, or at the last. */
#include "server/http/http.h"

#include <netdb.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "server/app/log.h"
#include "server/app/secret.h"
#include "server/http/access.h"
#include "server/http/connection.h"
#include "server/http/headers.h"
#include "server/http/metrics.h"

enum {
    MAX_CONNECTIONS = 4096,
    SILENT_SECONDS = 60,
    MADE_ID_LENGTH = 16,
    MEMORY_WAIT_MILLISECONDS = 10000,
    CONNECTION_BYTES = 128 << 10, /* for a URL, its headers and 60 bytes an argument; or a piece of the body */
    MAX_JSON_BODY_LENGTH = 64 << 20,
    MAX_DRAIN_LENGTH = 1 << 30, /* of a refused body: reading it lets a client that is still sending hear the refusal */
};

static ew_status read_upload(ew_task *t, void *request, void *bytes, size_t room, size_t *got) {
    *got = ew_pipe_read(((ew_request *)request)->io_thread.thread_end, bytes, room);
    return ew_check(t); /* a client that leaves cancels the task, so a cut body never looks whole */
}

static ew_status refuse_size(ew_task *t, const ew_request *r, size_t size) {
    bool file = r->route->body == EW_FILE_BODY;
    size_t limit = file ? r->service->options->max_upload : MAX_JSON_BODY_LENGTH;
    if (size <= limit)
        return EW_OK;
    return ew_fail(t, EW_TOO_LARGE, "The body is larger than %zu bytes, %s.", limit,
                   file ? "the limit that --max-upload sets" : "the limit for parameters");
}

static ew_status begin(ew_task *t, ew_request *r) {
    EW_TRY(ew_route_request(t, r));
    EW_TRY(ew_check_content(t, r));
    const char *length = ew_header(r, "Content-Length");
    EW_TRY(refuse_size(t, r, length ? strtoull(length, NULL, 10) : 0));
    if (r->route->body != EW_FILE_BODY)
        return EW_OK;
    EW_TRY(ew_read_arguments(t, r));
    EW_TRY(ew_check_before_upload(t, r));
    r->upload = (ew_source){read_upload, r};
    return ew_io_thread_start(r, true, ew_dispatch_request);
}

/* A DELETE takes none, but its body is read so that any are refused: they could only be meant to delete less. */
static bool reads_parameters(const ew_request *r) {
    return r->route->body == EW_JSON_BODY || strcmp(r->method, "DELETE") == 0;
}

/* False if the connection is not worth keeping. */
static bool receive(ew_request *r, const char *bytes, size_t size) {
    ew_task *t = &r->task;
    r->received += size;
    if (t->status == EW_OK && refuse_size(t, r, r->received) == EW_OK) {
        if (r->io_thread.running)
            ew_pipe_write(r->io_thread.connection_end, bytes, size);
        else if (reads_parameters(r))
            (void)ew_buffer_add(t, &r->body, bytes, size);
        return true;
    }
    r->drained += size;
    return r->drained < MAX_DRAIN_LENGTH;
}

static enum MHD_Result answer(ew_request *r) {
    ew_task *t = &r->task;
    if (r->io_thread.running)
        ew_io_thread_join(r);
    else if (t->status == EW_OK && ew_read_arguments(t, r) == EW_OK && ew_dispatch_request(t, r) != EW_OK)
        ew_record_error(t, EW_INTERNAL, 0, NULL, "The request failed for a cause that was not recorded.");
    if (t->status == EW_CANCELLED && ew_token_has_lapsed(ew_caller(t))) {
        ew_task_recover(t);
        (void)ew_require_valid(t, ew_caller(t));
    }
    if (!r->response || t->status != EW_OK)
        ew_reply_problem(r);
    if (!r->response)
        return MHD_NO;
    ew_add_access_headers(r);
    MHD_add_response_header(r->response, "X-Request-Id", r->id);
    return MHD_queue_response(r->connection, r->status, r->response);
}

/* Takes the id that a proxy or client has given the request, if that is a plain word, and else makes one. */
static ew_status identify(ew_task *t, ew_request *r) {
    static const char plain[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:";
    const char *given = ew_header(r, "X-Request-Id");
    if (given && *given && !given[strspn(given, plain)] && memccpy(r->id, given, '\0', sizeof r->id))
        return EW_OK;
    return ew_random_text(t, r->id, MADE_ID_LENGTH);
}

static enum MHD_Result serve(void *service, struct MHD_Connection *connection, const char *path, const char *method,
                             const char *version, const char *bytes, size_t *size, void **state) {
    ew_request *r = *state;
    if (r && *size) {
        bool keep = receive(r, bytes, *size);
        *size = 0;
        return keep ? MHD_YES : MHD_NO;
    }
    if (r)
        return answer(r);
    if (!(*state = r = malloc(sizeof *r)))
        return MHD_NO;
    *r =
        (ew_request){.service = service, .connection = connection, .method = method, .path = path, .started = ew_now()};
    r->http_1_0 = strcmp(version, MHD_HTTP_VERSION_1_0) == 0;
    r->service->requests++;
    ew_task_open(&r->task, &r->service->ctx->budget, r->service->ctx->pool);
    r->task.patience = MEMORY_WAIT_MILLISECONDS;
    r->task.caller = &ew_nobody;
    if (identify(&r->task, r) != EW_OK || ew_check_framing(&r->task, r) != EW_OK)
        return answer(r);
    const char *expect = ew_header(r, "Expect");
    bool refused = begin(&r->task, r) != EW_OK;
    return refused && expect && strcasecmp(expect, "100-continue") == 0 ? answer(r) : MHD_YES;
}

static void log_request(const ew_request *r, bool whole) {
    const ew_log_field fields[] = {{"method", r->method},
                                   {"path", r->path},
                                   {"status", .number = r->status},
                                   {"seconds", .number = ew_now() - r->started, .decimals = 6},
                                   {"request_id", r->id},
                                   {"token", ew_caller(&r->task)->name},
                                   {whole ? NULL : "unfinished", "true"},
                                   {0}};
    ew_log_event("request", fields);
}

static void finish(void *context, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode why) {
    ew_request *r = *state;
    if (!r)
        return;
    ew_end_guard(r, why == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    if (r->io_thread.running) {
        ew_task_cancel(&r->task);
        ew_io_thread_join(r);
    }
    ew_metrics_count(r->service->metrics, r->route, ew_caller(&r->task), r->status, ew_now() - r->started);
    log_request(r, why == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    if (r->response)
        MHD_destroy_response(r->response);
    ew_task_close(&r->task);
    r->service->requests--;
    free(r);
    *state = NULL;
}

/* The router decodes the path after splitting it, so that %2F is no separator. */
static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text) {
    return strlen(text);
}

static ew_status listen_at(ew_task *t, const ew_options *o, int *socket_out) {
    int listener = socket(o->address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, (const struct sockaddr *)&o->address, o->address_size) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        ew_record_error(t, EW_INTERNAL, 0, NULL, "Cannot listen on %s: %m. Choose another address with --listen.",
                        o->listen);
        close(listener);
        return EW_INTERNAL;
    }
    *socket_out = listener;
    return EW_OK;
}

static void log_address(int listener, const char *scheme) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(listener, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    ew_log(address.ss_family == AF_INET6 ? "listening on %s://[%s]:%s" : "listening on %s://%s:%s", scheme, host, port);
}

ew_status ew_http_start(ew_task *t, ew_service *service) {
    const ew_options *o = service->options;
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    struct MHD_OptionItem tls[4] = {0};
    if (o->tls_cert) {
        char *certificate, *key;
        EW_TRY(ew_read_secret(t, o->tls_cert, &certificate));
        EW_TRY(ew_read_secret(t, o->tls_key, &key));
        tls[0] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_CERT, 0, certificate};
        tls[1] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_KEY, 0, key};
        tls[2] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"};
        flags |= MHD_USE_TLS;
    }
    int listener;
    EW_TRY(ew_load_tokens(t, service));
    EW_TRY(ew_metrics_open(t, &service->metrics));
    EW_TRY(listen_at(t, o, &listener));
    service->daemon = MHD_start_daemon(
        flags, 0, NULL, NULL, serve, service, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, finish,
        NULL, MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILENT_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)CONNECTION_BYTES, MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
    if (!service->daemon)
        return ew_fail(t, EW_INTERNAL, "The HTTP server did not start.%s",
                       o->tls_cert ? " --tls-cert and --tls-key must be a certificate and its own key, in PEM." : "");
    log_address(listener, o->tls_cert ? "https" : "http");
    return EW_OK;
}

void ew_http_stop(ew_service *service) {
    for (double until = ew_now() + 1; service->requests > 0 && ew_now() < until;)
        usleep(2000);
    ew_reset_guarded_replies();
    MHD_stop_daemon(service->daemon);
}
