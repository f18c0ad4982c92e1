#include "server/http/graphs.h"

#include "server/http/conditions.h"
#include "server/http/idempotency.h"
#include "server/http/reading.h"

ew_status ew_request_dataset(ew_task *t, ew_request *r, ew_dataset *d) {
    int64_t revision;
    EW_TRY(ew_store_require_graph(t, r->service->ctx->store, r->name, &revision, NULL));
    EW_TRY(ew_check_conditions(t, r, revision));
    return ew_open_dataset(t, r->service->ctx, revision, d);
}

static unsigned http_status_of(ew_written written) {
    return !written.record ? MHD_HTTP_NO_CONTENT : written.created ? MHD_HTTP_CREATED : MHD_HTTP_OK;
}

static ew_status read_file(ew_task *t, void *request, ew_builder *builder, ew_dataset *d) {
    return ew_read_upload(t, request, builder, d);
}

static ew_status check_revision(ew_task *t, void *request, int64_t revision) {
    return ew_check_conditions(t, request, revision);
}

static ew_status make_receipt(ew_task *t, void *request, ew_written written, const ew_receipt **receipt) {
    return ew_make_receipt(t, request, http_status_of(written), written.record, receipt);
}

ew_graph_write ew_graph_write_of(ew_request *r) {
    return (ew_graph_write){r->service->ctx, r->name, r->args, read_file, check_revision, make_receipt, r};
}

ew_status ew_reply_written(ew_request *r, ew_written written) {
    int64_t revision = ew_json_integer_at(written.record, "revision");
    ew_journal_add(ew_jobs_journal(r->service->jobs), (ew_event){.graph = r->name, .revision = revision});
    if (!written.record)
        return ew_reply_empty(r);
    return ew_reply_graph(r, http_status_of(written), written.record);
}

ew_status ew_put_graph(ew_task *t, ew_request *r, ew_dataset *d, json_t *read_as, ew_edge_header header) {
    ew_graph_write write = ew_graph_write_of(r);
    ew_written written;
    EW_TRY(ew_write_graph_from_dataset(t, &write, d, read_as, header, &written));
    return ew_reply_written(r, written);
}

ew_status ew_reply_graph(ew_request *r, unsigned status, const json_t *record) {
    ew_tag_reply(r, ew_json_integer_at(record, "revision"), 0);
    EW_TRY(ew_reply_json(r, status, record));
    return status == MHD_HTTP_CREATED ? ew_reply_location(r, "graphs", r->name) : EW_OK;
}
