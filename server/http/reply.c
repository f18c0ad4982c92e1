/* Replies: whole ones from memory, and long ones that the I/O thread writes as the client reads. */
#include <assert.h>
#include <stb/stb_sprintf.h>
#include <stdarg.h>

#include "server/errors/problem.h"
#include "server/http/access.h"
#include "server/http/compress.h"
#include "server/http/conditions.h"
#include "server/http/connection.h"

/* A tiny reply fits one packet as it is. */
enum { TINY_REPLY = 1024, SHORT_REPLY = 256 << 10, STREAM_BLOCK = 64 << 10 };

static ew_status add_header(ew_request *r, const char *name, const char *value) {
    return MHD_add_response_header(r->response, name, value) == MHD_YES ? EW_OK : ew_out_of_memory(&r->task);
}

ew_status ew_reply_header(ew_request *r, const char *name, const char *format, ...) {
    assert(r->response);
    char value[512];
    va_list arguments;
    va_start(arguments, format);
    stbsp_vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    return add_header(r, name, value);
}

/* A proxy may serve the daemon under a path of its own, where only a relative reference is right. */
ew_status ew_reply_location(ew_request *r, const char *kind, const char *name) {
    static const char up[] = "../../../../";
    int depth = -2; /* of the request's folder, below /v1/ */
    if (!ew_is_proxied(r))
        return ew_reply_header(r, "Location", "/v1/%s/%s", kind, name);
    for (const char *c = r->path; *c; c++)
        depth += *c == '/';
    return ew_reply_header(r, "Location", "%.*s%s/%s", 3 * depth, up, kind, name);
}

static bool is_read(const ew_request *r) {
    return r->route && strcmp(r->route->method, "GET") == 0;
}

static ew_status add_tag(ew_request *r) {
    const ew_representation *is = &r->representation;
    char tag[sizeof is->tag + 16], *end = stpcpy(stpcpy(tag, "\""), is->tag);
    if (is->coding)
        end = stpcpy(stpcpy(end, "-"), ew_coding_name(is->coding));
    stpcpy(end, "\"");
    return add_header(r, "ETag", tag);
}

static ew_status describe_representation(ew_request *r) {
    const ew_representation *is = &r->representation;
    if (is->coding && r->status != MHD_HTTP_NOT_MODIFIED)
        EW_TRY(add_header(r, "Content-Encoding", ew_coding_name(is->coding)));
    if (*is->tag)
        EW_TRY(add_tag(r));
    if (!*is->tag || !is_read(r))
        return is->coding ? add_header(r, "Vary", "Accept-Encoding") : EW_OK;
    EW_TRY(add_header(r, "Cache-Control", "no-cache"));
    return add_header(r, "Vary", is->by_accept ? "Accept, Accept-Encoding" : "Accept-Encoding");
}

static ew_status set_reply(ew_request *r, unsigned status, const char *type, struct MHD_Response *response) {
    if (r->response)
        MHD_destroy_response(r->response);
    r->status = status;
    if (!(r->response = response))
        return ew_out_of_memory(&r->task);
    if (type)
        EW_TRY(add_header(r, "Content-Type", type));
    EW_TRY(describe_representation(r));
    return add_header(r, "X-Content-Type-Options", "nosniff");
}

static ew_status reply_as_it_is(ew_request *r, unsigned status, const char *type, ew_text body) {
    return set_reply(r, status, type,
                     MHD_create_response_from_buffer(body.length, (void *)body.bytes, MHD_RESPMEM_PERSISTENT));
}

ew_status ew_reply_not_modified(ew_request *r) {
    return reply_as_it_is(r, MHD_HTTP_NOT_MODIFIED, NULL, (ew_text){"", 0});
}

static ew_status write_text(ew_task *t, const void *text, ew_sink sink) {
    return sink.write(t, sink.context, ((const ew_text *)text)->bytes, ((const ew_text *)text)->length);
}

static ew_status write_to_buffer(ew_task *t, void *buffer, const void *bytes, size_t size) {
    return ew_buffer_add(t, buffer, bytes, size);
}

/* The body stays as it is if there is no memory to compress it, for it may tell of a write that has been done. */
static void compress_body(ew_request *r, ew_text *body) {
    ew_task *t = &r->task;
    ew_coding coding = ew_accepted_coding(r);
    ew_buffer packed = {0};
    if (!coding || t->status != EW_OK)
        return;
    if (ew_buffer_reserve(t, &packed, TINY_REPLY) != EW_OK ||
        ew_write_encoded(t, coding, write_text, body, (ew_sink){write_to_buffer, &packed}) != EW_OK) {
        ew_task_recover(t);
        return;
    }
    r->representation.coding = coding;
    *body = (ew_text){packed.data, packed.size};
}

ew_status ew_reply_bytes(ew_request *r, unsigned status, const char *type, const void *bytes, size_t size) {
    ew_text body = {bytes, size};
    if (status == MHD_HTTP_OK && is_read(r)) {
        if (!*r->representation.tag)
            ew_tag_reply(r, r->representation.revision, ew_hash(bytes, size, 0));
        if (ew_client_has_reply(r))
            return ew_reply_not_modified(r);
    }
    if (size > TINY_REPLY && status < MHD_HTTP_BAD_REQUEST)
        compress_body(r, &body);
    return reply_as_it_is(r, status, type, body);
}

static ew_status reply_json_as(ew_request *r, unsigned status, const char *type, const json_t *value) {
    char *text = (char *)ew_json_print(&r->task, value);
    if (!text)
        return ew_failure(&r->task);
    size_t length = strlen(text);
    text[length] = '\n';
    return ew_reply_bytes(r, status, type, text, length + 1);
}

ew_status ew_reply_json(ew_request *r, unsigned status, const json_t *value) {
    return reply_json_as(r, status, "application/json", value);
}

ew_status ew_reply_empty(ew_request *r) {
    return ew_reply_bytes(r, MHD_HTTP_NO_CONTENT, NULL, "", 0);
}

/* All that the request holds is freed first, so that there is room for the reply. */
void ew_reply_problem(ew_request *r) {
    ew_task *t = &r->task;
    ew_status status = ew_failure(t);
    json_t *problem = ew_problem_of(&t->error);
    ew_scope_close(t, 0);
    ew_task_recover(t);
    r->representation = (ew_representation){0};
    if (!problem || reply_json_as(r, ew_status_http(status), "application/problem+json", problem) != EW_OK)
        (void)ew_reply_bytes(r, ew_status_http(status), NULL, "", 0);
    json_decref(problem);
    if (r->response && (status == EW_BUSY || status == EW_QUEUE_FULL))
        (void)ew_reply_header(r, "Retry-After", "1");
    if (r->response && status == EW_UNAUTHORIZED)
        (void)ew_reply_header(r, "WWW-Authenticate", "Bearer");
    if (r->response && status == EW_METHOD_NOT_ALLOWED)
        (void)ew_reply_header(r, "Allow", "%s", r->allowed);
}

static ew_status write_to_pipe(ew_task *t, void *request, const void *bytes, size_t size) {
    bool heard = ew_pipe_write(((ew_request *)request)->io_thread.thread_end, bytes, size);
    return heard ? EW_OK : ew_fail(t, EW_CANCELLED, "The client has left.");
}

static ew_status write_body(ew_task *t, ew_request *r) {
    return ew_write_encoded(t, r->representation.coding, r->write, r->write_context, (ew_sink){write_to_pipe, r});
}

/* A failure midway breaks the connection, so the client cannot take the part for the whole. */
static ssize_t next_block(void *request, uint64_t position, char *bytes, size_t room) {
    ew_request *r = request;
    if (!r->io_thread.running && ew_io_thread_start(r, false, write_body) != EW_OK)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    size_t got = ew_pipe_read(r->io_thread.connection_end, bytes, room);
    if (got > 0)
        return (ssize_t)got;
    return r->task.status == EW_OK ? MHD_CONTENT_READER_END_OF_STREAM : MHD_CONTENT_READER_END_WITH_ERROR;
}

static bool is_head(const ew_request *r) {
    return strcmp(r->method, "HEAD") == 0;
}

static ew_status reply_in_blocks(ew_request *r, const char *type, uint64_t size) {
    return set_reply(r, MHD_HTTP_OK, type, MHD_create_response_from_callback(size, STREAM_BLOCK, next_block, r, NULL));
}

/* libmicrohttpd 0.9.75 sends the last chunk even in reply to HEAD, where it would pass for the start of the next reply.
 * So HEAD gets no chunks: it is told the length if there is one, and else its connection is closed. */
static ew_status reply_live(ew_request *r, const char *type, ew_body_writer *write, const void *context) {
    r->write = write;
    r->write_context = context;
    EW_TRY(reply_in_blocks(r, type, MHD_SIZE_UNKNOWN));
    if (is_head(r))
        MHD_set_response_options(r->response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    else if (r->http_1_0)
        ew_guard_reply(r);
    return EW_OK;
}

ew_status ew_reply_events(ew_request *r, ew_body_writer *write, const void *context) {
    EW_TRY(reply_live(r, "text/event-stream", write, context));
    EW_TRY(ew_reply_header(r, "Cache-Control", "no-store"));
    return ew_reply_header(r, "X-Accel-Buffering", "no");
}

static ew_status count_bytes(ew_task *t, void *total, const void *bytes, size_t size) {
    *(uint64_t *)total += size;
    return EW_OK;
}

static ew_status reply_length(ew_request *r, const char *type, ew_body_writer *write, const void *context) {
    uint64_t size = 0;
    EW_TRY(ew_write_encoded(&r->task, r->representation.coding, write, context, (ew_sink){count_bytes, &size}));
    return reply_in_blocks(r, type, size);
}

/* The start of a reply, which is all of it unless it overflowed. */
typedef struct {
    ew_buffer bytes;
    bool overflowed;
} reply_prefix;

static ew_status write_to_prefix(ew_task *t, void *context, const void *bytes, size_t size) {
    reply_prefix *s = context;
    s->overflowed = s->bytes.size + size > SHORT_REPLY;
    return s->overflowed ? ew_fail(t, EW_TOO_LARGE, "The reply is long.") : ew_buffer_add(t, &s->bytes, bytes, size);
}

ew_status ew_reply_stream(ew_request *r, const char *type, ew_body_writer *write, const void *context) {
    ew_task *t = &r->task;
    reply_prefix s = {0};
    EW_TRY(ew_buffer_reserve(t, &s.bytes, 1024));
    ew_scope scope = ew_scope_open(t);
    ew_status status = write(t, context, (ew_sink){write_to_prefix, &s});
    ew_scope_close(t, scope);
    if (!s.overflowed)
        return status == EW_OK ? ew_reply_bytes(r, MHD_HTTP_OK, type, s.bytes.data, s.bytes.size) : status;
    ew_free(t, s.bytes.data);
    ew_task_recover(t);
    r->representation.coding = ew_accepted_coding(r);
    return is_head(r) ? reply_length(r, type, write, context) : reply_live(r, type, write, context);
}
