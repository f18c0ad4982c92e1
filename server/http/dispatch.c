/* Between the router and a route's handler: what holds for all the routes of a kind. */
#include "server/http/conditions.h"
#include "server/http/idempotency.h"
#include "server/http/multipart.h"

static bool is_under(const ew_request *r, const char *path) {
    return strncmp(r->route->path, path, strlen(path)) == 0;
}

static bool writes_graph(const ew_request *r) {
    return r->route->access == EW_NEEDS_WRITE && is_under(r, "/v1/graphs/{name}");
}

/* Of the routes under a job. A POST with a body only reads. */
static bool ends_job(const ew_request *r) {
    return strcmp(r->route->method, "GET") != 0 && r->route->body == EW_NO_BODY;
}

/* With a key, a stale If-Match may be that of a retry, which only its body can show. */
ew_status ew_check_before_upload(ew_task *t, ew_request *r) {
    if (!writes_graph(r))
        return EW_OK;
    EW_TRY(ew_require_writable(t, r->name));
    return ew_idempotency_key(r) ? EW_OK : ew_check_conditions_early(t, r);
}

ew_status ew_finish_upload(ew_task *t, ew_request *r) {
    char rest[16 << 10];
    for (size_t got = r->route->body == EW_FILE_BODY; got > 0;)
        EW_TRY(r->upload.read(t, r->upload.context, rest, sizeof rest, &got));
    return EW_OK;
}

/* The token may have lapsed while the body arrived. */
ew_status ew_dispatch_request(ew_task *t, ew_request *r) {
    EW_TRY(writes_graph(r) ? ew_require_writable(t, r->name) : ew_require_valid(t, ew_caller(t)));
    if (writes_graph(r) && r->route->body == EW_FILE_BODY)
        EW_TRY(ew_open_form(t, r, &r->upload));
    if (writes_graph(r))
        return ew_write_graph_once(t, r);
    bool on_job = is_under(r, "/v1/jobs/{job}");
    if (on_job && ends_job(r) && ew_idempotency_key(r))
        return ew_end_job_once(t, r);
    if (on_job && ew_has_conditions(r))
        EW_TRY(ew_identify_job(t, r, &r->name));
    return r->route->handle(t, r);
}
