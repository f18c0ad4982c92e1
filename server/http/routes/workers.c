/* What workers ask of the daemon. These routes belong to one build, and are not for other clients: they reach
 * every team's data. */
#include <stdlib.h>

#include "server/app/embed.h"
#include "server/errors/status.h"
#include "server/http/request.h"
#include "server/remote/shards.h"
#include "server/remote/wire.h"

enum { BYTES_A_READ = 1 << 20 };

static const ew_param shard_params[] = {
    {"build", EW_PARAM_TEXT, "The worker's build.", .required = true},
    {"worker", EW_PARAM_TEXT, "The worker's name.", .required = true},
    {"shard", EW_PARAM_INTEGER, "Which shard of the job.", .required = true, .range = "[0, inf)"},
    {"progress", EW_PARAM_NUMBER, "How much of the shard is done.", .default_value = "0", .range = "[0, 1]"},
    {"phase", EW_PARAM_TEXT, "What the worker is doing now."},
    {"peak_bytes", EW_PARAM_INTEGER, "The most memory that it has held.", .default_value = "0", .range = "[0, inf)"},
    {"problem", EW_PARAM_OBJECT, "Why it failed."},
    {0}};

static const ew_param bundle_params[] = {{"id", EW_PARAM_INTEGER, "The bundle.", .required = true},
                                         {"prefix", EW_PARAM_TEXT, "Of the names of its parts.", .required = true},
                                         {"others", EW_PARAM_BOOL, "Send the other parts.", .required = true},
                                         {0}};

static ew_status read_shard(ew_task *t, const ew_request *r, ew_shard_name *name) {
    *name =
        (ew_shard_name){r->name, ew_json_string_at(r->args, "worker"), (size_t)ew_json_integer_at(r->args, "shard")};
    if (strcmp(ew_json_string_at(r->args, "build"), ew_build) != 0)
        return ew_fail(t, EW_PRECONDITION_FAILED, "The daemon is version %s, build %s, and a worker must be the same.",
                       ew_version, ew_build);
    return EW_OK;
}

static ew_status claim(ew_task *t, ew_request *r) {
    ew_shard_name name;
    json_t *spec;
    EW_TRY(read_shard(t, r, &name));
    EW_TRY(ew_remote_claim(t, r->service->jobs, name, &spec));
    if (!spec)
        return ew_reply_empty(r);
    char *text = json_dumps(spec, JSON_COMPACT); /* as it is: packed pairs stay packed */
    EW_TRY(ew_defer(t, free, text));
    return ew_reply_bytes(r, MHD_HTTP_OK, "application/json", text, strlen(text));
}

static ew_status record_progress(ew_task *t, ew_request *r, ew_shard_name *name, bool *wanted) {
    EW_TRY(read_shard(t, r, name));
    ew_heartbeat beat = {json_number_value(json_object_get(r->args, "progress")), ew_json_string_at(r->args, "phase"),
                         (size_t)ew_json_integer_at(r->args, "peak_bytes")};
    return ew_remote_report(t, r->service->jobs, *name, beat, wanted);
}

static ew_status report(ew_task *t, ew_request *r) {
    ew_shard_name name;
    bool wanted;
    EW_TRY(record_progress(t, r, &name, &wanted));
    return wanted ? ew_reply_json(r, MHD_HTTP_OK, json_true()) : ew_reply_empty(r);
}

static ew_status deliver(ew_task *t, ew_request *r) {
    ew_shard_name name;
    ew_buffer body = {0};
    ew_bundle bundle;
    bool wanted;
    EW_TRY(record_progress(t, r, &name, &wanted));
    for (size_t got = 1; got > 0; body.size += got) {
        EW_TRY(ew_buffer_reserve(t, &body, EW_MIN(BYTES_A_READ, body.size + 4096)));
        EW_TRY(r->upload.read(t, r->upload.context, (char *)body.data + body.size, body.capacity - body.size, &got));
    }
    EW_TRY(ew_wire_read(t, &body, &bundle));
    EW_TRY(ew_remote_deliver(t, r->service->jobs, name, &bundle));
    return ew_reply_empty(r);
}

static ew_status fail(ew_task *t, ew_request *r) {
    ew_shard_name name;
    EW_TRY(read_shard(t, r, &name));
    EW_TRY(ew_remote_fail(t, r->service->jobs, name, json_object_get(r->args, "problem")));
    return ew_reply_empty(r);
}

static ew_status write_bundle(ew_task *t, const void *bundle, ew_sink sink) {
    return ew_wire_write(t, bundle, sink);
}

static ew_status get_bundle(ew_task *t, ew_request *r) {
    ew_store *store = r->service->ctx->store;
    int64_t id = ew_json_integer_at(r->args, "id");
    ew_bundle *bundle;
    EW_NEW(t, bundle, 1);
    EW_TRY(ew_store_pin(t, store, id));
    EW_TRY(ew_store_read(t, store, id, ew_json_string_at(r->args, "prefix"),
                         json_is_true(json_object_get(r->args, "others")), bundle));
    return ew_reply_stream(r, "application/octet-stream", write_bundle, bundle);
}

EW_ROUTES(workers) = {
    {"POST", "/work/{job}/claim", claim, EW_NEEDS_OWN_TOKEN, EW_JSON_BODY, {shard_params}},
    {"POST", "/work/{job}/progress", report, EW_NEEDS_OWN_TOKEN, EW_JSON_BODY, {shard_params}},
    {"POST", "/work/{job}/result", deliver, EW_NEEDS_OWN_TOKEN, EW_FILE_BODY, {shard_params}},
    {"POST", "/work/{job}/failure", fail, EW_NEEDS_OWN_TOKEN, EW_JSON_BODY, {shard_params}},
    {"GET", "/work/bundle", get_bundle, EW_NEEDS_OWN_TOKEN, .params = {bundle_params}},
    {0},
};
