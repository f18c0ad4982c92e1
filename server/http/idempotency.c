/* Nothing is locked while a body arrives, so a retry never waits for a first attempt that has stalled. If two copies of
 * a request race, the store takes one receipt and refuses the other write, whose client then gets the first reply. */
#include "server/http/idempotency.h"

#include "server/errors/status.h"
#include "server/http/conditions.h"
#include "server/http/graphs.h"

/* No header holds a line break, so no other token can spell the same key. */
ew_status ew_read_idempotency_key(ew_task *t, ew_request *r) {
    const char *key = r->read_only ? NULL : ew_header(r, "Idempotency-Key"), *prefix = ew_caller(t)->prefix;
    r->idempotency_key = key && *key && *prefix ? ew_format(t, "%s\n%s", prefix, key) : key;
    return key && !r->idempotency_key ? ew_failure(t) : EW_OK;
}

const char *ew_idempotency_key(const ew_request *r) {
    return r->idempotency_key;
}

static ew_digest digest_text(const char *text) {
    return ew_digest_of(text, strlen(text));
}

static ew_status refuse_reuse(ew_task *t) {
    return ew_fail(t, EW_CONFLICT, "This Idempotency-Key was used for a different request. Send a new key for each.");
}

static ew_status find_receipt(ew_task *t, const ew_request *r, ew_receipt *receipt) {
    if (!*ew_idempotency_key(r))
        return ew_fail(t, EW_BAD_REQUEST, "Idempotency-Key is empty. Leave it out, or give each request its own.");
    return ew_store_receipt(t, r->service->ctx->store, digest_text(ew_idempotency_key(r)), receipt);
}

static ew_status refuse_key_of_job(ew_task *t, const ew_request *r) {
    json_t *job;
    EW_TRY(ew_store_job(t, r->service->ctx->store, EW_BY_IDEMPOTENCY, ew_idempotency_key(r), &job));
    return job ? refuse_reuse(t) : EW_OK;
}

ew_status ew_key_for_job(ew_task *t, const ew_request *r, const char **key) {
    ew_receipt receipt = {0};
    if ((*key = ew_idempotency_key(r)))
        EW_TRY(find_receipt(t, r, &receipt));
    return receipt.status ? refuse_reuse(t) : EW_OK;
}

/* A file is digested as it is read, and without the form around it, whose boundary is new each time. */
struct ew_digester {
    ew_source source;
    XXH3_state_t *state;
};

static ew_status read_and_digest(ew_task *t, void *context, void *bytes, size_t room, size_t *got) {
    ew_digester *d = context;
    EW_TRY(d->source.read(t, d->source.context, bytes, room, got));
    XXH3_128bits_update(d->state, bytes, *got);
    return EW_OK;
}

static void free_state(void *state) {
    XXH3_freeState(state);
}

static ew_status digest_upload(ew_task *t, ew_request *r) {
    EW_NEW(t, r->digester, 1);
    *r->digester = (ew_digester){r->upload, XXH3_createState()};
    EW_TRY(ew_defer(t, free_state, r->digester->state));
    XXH3_128bits_reset(r->digester->state);
    r->upload = (ew_source){read_and_digest, r->digester};
    return EW_OK;
}

static ew_digest digest_request(const ew_request *r) {
    ew_digest parts[] = {digest_text(r->method), digest_text(r->route->path), digest_text(r->name ? r->name : ""),
                         ew_json_digest(r->args, NULL),
                         r->digester ? XXH3_128bits_digest(r->digester->state) : (ew_digest){0}};
    return ew_digest_of(parts, sizeof parts);
}

static ew_status check_same_request(ew_task *t, const ew_request *r, const ew_receipt *first) {
    return XXH128_isEqual(first->request, digest_request(r)) ? EW_OK : refuse_reuse(t);
}

ew_status ew_make_receipt(ew_task *t, const ew_request *r, unsigned status, json_t *reply, const ew_receipt **receipt) {
    ew_receipt *made = NULL;
    if (ew_idempotency_key(r)) {
        EW_NEW(t, made, 1);
        *made = (ew_receipt){digest_text(ew_idempotency_key(r)), digest_request(r), status, reply};
    }
    *receipt = made;
    return EW_OK;
}

static ew_status reply_again(ew_task *t, ew_request *r) {
    ew_receipt first;
    EW_TRY(ew_finish_upload(t, r));
    EW_TRY(find_receipt(t, r, &first));
    EW_TRY(check_same_request(t, r, &first));
    if (!first.reply)
        return ew_reply_empty(r);
    EW_TRY(ew_json_set(t, first.reply, "name", json_string(r->name)));
    return ew_reply_graph(r, first.status, first.reply);
}

/* It asks with a task of its own, so that the request's error stands if there is none. */
static bool has_receipt_now(ew_request *r) {
    ew_task asking;
    ew_receipt receipt;
    ew_task_open(&asking, r->task.budget, NULL);
    bool found = find_receipt(&asking, r, &receipt) == EW_OK && receipt.status;
    ew_task_close(&asking);
    return found;
}

static ew_status write_graph(ew_task *t, ew_request *r) {
    EW_TRY(ew_check_conditions_early(t, r));
    return r->route->handle(t, r);
}

ew_status ew_write_graph_once(ew_task *t, ew_request *r) {
    ew_receipt first;
    if (!ew_idempotency_key(r))
        return write_graph(t, r);
    if (r->route->body == EW_FILE_BODY)
        EW_TRY(digest_upload(t, r));
    EW_TRY(find_receipt(t, r, &first));
    if (first.status)
        return reply_again(t, r);
    EW_TRY(refuse_key_of_job(t, r));
    ew_status status = write_graph(t, r);
    if (status == EW_OK || status == EW_CANCELLED || status == EW_TOO_LARGE || !has_receipt_now(r))
        return status;
    ew_task_recover(t);
    return reply_again(t, r);
}

/* Gives the id of the job that the key was first sent for. */
static ew_status bind_key_to_job(ew_task *t, ew_request *r, char id[EW_MAX_NAME_LENGTH + 1]) {
    ew_receipt first;
    const ew_receipt *receipt;
    const char *job;
    EW_TRY(ew_store_lock_name(t, r->service->ctx->store, ew_idempotency_key(r)));
    EW_TRY(find_receipt(t, r, &first));
    if (first.status) {
        EW_TRY(check_same_request(t, r, &first));
    } else {
        EW_TRY(refuse_key_of_job(t, r));
        EW_TRY(ew_identify_job(t, r, &job));
        EW_JSON(t, first.reply, json_pack("{s:s}", "id", job));
        EW_TRY(ew_make_receipt(t, r, MHD_HTTP_OK, first.reply, &receipt));
        EW_TRY(ew_store_add_receipt(t, r->service->ctx->store, receipt));
    }
    memccpy(id, ew_json_string_at(first.reply, "id"), '\0', EW_MAX_NAME_LENGTH);
    return EW_OK;
}

/* Cancelling or deleting one job twice does no harm; but a name may have passed to another job. So the receipt is
 * stored first, with the job's id, and each copy of the request acts on that. */
ew_status ew_end_job_once(ew_task *t, ew_request *r) {
    char *id;
    EW_NEW(t, id, EW_MAX_NAME_LENGTH + 1);
    ew_scope scope = ew_scope_open(t);
    EW_TRY(bind_key_to_job(t, r, id));
    ew_scope_close(t, scope);
    r->name = id;
    ew_status status = r->route->handle(t, r);
    if (status != EW_NOT_FOUND || strcmp(r->method, "DELETE") != 0)
        return status;
    ew_task_recover(t);
    return ew_reply_empty(r);
}

static ew_status bind_key_to_time(ew_task *t, ew_request *r, int64_t *time) {
    ew_receipt first;
    const ew_receipt *receipt;
    EW_TRY(ew_store_lock_name(t, r->service->ctx->store, ew_idempotency_key(r)));
    EW_TRY(find_receipt(t, r, &first));
    if (first.status) {
        *time = ew_json_integer_at(first.reply, "time");
        return check_same_request(t, r, &first);
    }
    EW_TRY(refuse_key_of_job(t, r));
    EW_JSON(t, first.reply, json_pack("{s:I}", "time", (json_int_t)*time));
    EW_TRY(ew_make_receipt(t, r, MHD_HTTP_OK, first.reply, &receipt));
    return ew_store_add_receipt(t, r->service->ctx->store, receipt);
}

ew_status ew_time_first_sent(ew_task *t, ew_request *r, int64_t *time) {
    ew_scope scope = ew_scope_open(t);
    *time = ew_wall_clock();
    if (ew_idempotency_key(r))
        EW_TRY(bind_key_to_time(t, r, time));
    ew_scope_close(t, scope);
    return EW_OK;
}
