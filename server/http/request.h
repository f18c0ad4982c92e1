/* What a route's handler works with. A handler sets a reply and returns EW_OK, or fails the request's task, and the
 * error becomes the reply. It runs on a thread of its own, and may block. */
#pragma once

#include <microhttpd.h>

#include "core/io/stream.h"
#include "server/app/log.h"
#include "server/http/http.h"

typedef struct ew_request ew_request;
typedef struct ew_digester ew_digester;

typedef enum {
    EW_NO_BODY,
    EW_JSON_BODY, /* an object of parameters, which join those of the query */
    EW_FILE_BODY, /* the handler starts at once, and reads the body from `upload` while it arrives */
} ew_body;

typedef enum {
    EW_NEEDS_WRITE,
    EW_NEEDS_READ,
    EW_NEEDS_NOTHING,
    EW_NEEDS_METRICS,   /* a token of any kind that has no prefix */
    EW_NEEDS_OWN_TOKEN, /* the daemon's own write token */
} ew_access;

enum { EW_MAX_PARAM_LISTS = 3 };

typedef struct {
    const char *method;
    const char *path; /* may hold {algorithm}, and one more: {name} is a graph's */
    ew_status (*handle)(ew_task *t, ew_request *r);
    ew_access access;
    ew_body body;
    const ew_param *params[EW_MAX_PARAM_LISTS + 1];
    bool algorithm_params; /* it also takes the parameters of {algorithm} */
    bool any_query;        /* it passes over the query */
} ew_route;

/* Defines routes, in a list that ends with {0}: `EW_ROUTES(jobs) = {...};`. The linker gathers the lists. Each route
 * is described in schema/openapi.json too, but for its parameters. */
#define EW_ROUTES(id)                                                                                       \
    static const ew_route routes_##id[];                                                                    \
    static const ew_route *const route_list_##id __attribute__((used, section("ew_routes"))) = routes_##id; \
    static const ew_route routes_##id[]

/* Counts through all routes; NULL after the last. */
const ew_route *ew_route_at(size_t index);

/* The I/O thread runs beside the connection's thread, to parse an upload or to print a long reply. A pipe joins them.
 */
typedef struct {
    pthread_t thread;
    int connection_end, thread_end; /* of the pipe */
    bool running;
    ew_status (*run)(ew_task *t, ew_request *r);
} ew_io_thread;

typedef ew_status ew_body_writer(ew_task *t, const void *context, ew_sink sink);

typedef enum { EW_IDENTITY, EW_ZSTD, EW_GZIP } ew_coding;

/* Which of a resource's representations the reply is; see conditions.h. */
typedef struct {
    int64_t revision; /* that it shows, or 0 */
    char tag[40];     /* without its quotes and its coding; empty for none */
    ew_coding coding;
    bool by_accept; /* the Accept header chose its format */
} ew_representation;

struct ew_request {
    ew_task task; /* its caller is the request's token */
    ew_service *service;
    struct MHD_Connection *connection;
    const char *method, *path;
    char id[EW_REQUEST_ID_SIZE]; /* for the log */
    double started;
    bool http_1_0;

    /* See connection.c. */
    atomic_bool probed;
    bool guarded;
    ew_request *next_guarded;

    const ew_route *route;
    char allowed[64]; /* the methods of this path, if it lacks the one asked for */
    const char *name; /* of the graph, job or file in the path */
    const ew_algorithm *algorithm;
    const char *idempotency_key; /* see ew_idempotency_key() */
    json_t *args;                /* the route's parameters: checked, and with defaults */
    json_t *given;               /* the rest, which are the algorithm's */
    bool read_only;              /* it came with a read token */

    ew_buffer body;
    size_t received, drained;
    ew_source upload;      /* the file, without the form that may be around it */
    ew_digester *digester; /* of the file, if there is an Idempotency-Key */
    ew_io_thread io_thread;

    unsigned status;
    ew_representation representation;
    struct MHD_Response *response;
    ew_body_writer *write;
    const void *write_context;
};

/* A request header, or NULL. */
const char *ew_header(const ew_request *r, const char *name);

/* Whether any item of a header that is a list, on any of its lines, passes the test. */
bool ew_header_lists(const ew_request *r, const char *name, bool (*test)(ew_text item, const void *context),
                     const void *context);

/* Reads what is left of a file, if the route takes one. Errors: EW_CANCELLED if it is cut off. */
ew_status ew_finish_upload(ew_task *t, ew_request *r);

/* Waits `seconds` at most, and only while the client is there. */
ew_waiter ew_waiter_of(ew_request *r, double seconds);

/* Errors: EW_BAD_REQUEST. `what` is "graph", "job" or "token". */
ew_status ew_check_name(ew_task *t, const char *what, const char *name);

/* Replies. The bytes must last as long as the request's task. They are compressed if the client accepts that, and a GET
 * whose client has them already is answered with 304. */
ew_status ew_reply_bytes(ew_request *r, unsigned status, const char *type, const void *bytes, size_t size);
ew_status ew_reply_json(ew_request *r, unsigned status, const json_t *value);
ew_status ew_reply_empty(ew_request *r);
ew_status ew_reply_not_modified(ew_request *r);

/* Replies with what write() writes, however long. To learn whether it fails, and whether the reply is short, write()
 * is first run until it has written a little; so it may run twice. The context must last as long as the task. */
ew_status ew_reply_stream(ew_request *r, const char *type, ew_body_writer *write, const void *context);

/* The same with no first run, and never compressed, for server-sent events. */
ew_status ew_reply_events(ew_request *r, ew_body_writer *write, const void *context);

/* Adds a header to the reply that was set. */
ew_status ew_reply_header(ew_request *r, const char *name, const char *format, ...) EW_PRINTF(3);

/* Adds the header Location, for /v1/`kind`/`name`. */
ew_status ew_reply_location(ew_request *r, const char *kind, const char *name);

/* Adds the header Edgewise-Notes, if there are any notes, with as many as proxies will take. */
ew_status ew_reply_notes(ew_request *r, ew_names notes);

/* For the server's loop. */

/* Finds the route and reads the query; then, once it is all there, the JSON body. */
ew_status ew_route_request(ew_task *t, ew_request *r);
ew_status ew_read_arguments(ew_task *t, ew_request *r);

/* Refuses an upload for what its headers show. */
ew_status ew_check_before_upload(ew_task *t, ew_request *r);

/* Runs the route's handler, as far as If-Match, If-None-Match and Idempotency-Key allow. */
ew_status ew_dispatch_request(ew_task *t, ew_request *r);

/* Replies with the task's error. */
void ew_reply_problem(ew_request *r);

/* Starts run() on the I/O thread, which reads from the connection's thread if `reads`, and else writes to it. */
ew_status ew_io_thread_start(ew_request *r, bool reads, ew_status (*run)(ew_task *t, ew_request *r));
void ew_io_thread_join(ew_request *r);

/* False, or 0, once the other end has gone. */
bool ew_pipe_write(int end, const void *bytes, size_t size);
size_t ew_pipe_read(int end, void *bytes, size_t room);
