/* One stream of server-sent events for all the jobs and graphs that a token may see. */
#include "server/jobs/journal.h"

#include "server/http/request.h"

static const double POLL_SECONDS = 0.2, HEARTBEAT_SECONDS = 10;

static const ew_param journal_params[] = {
    {"last_event_id", EW_PARAM_TEXT, "The event after which to resume, unless the header Last-Event-ID names one."},
    {0}};

typedef struct {
    ew_request *request;
    uint64_t position;
    double sent_at;
} listener;

/* An event that stands for no change gets a new id each time, or equal ids would show that other teams were idle. */
static ew_status send_event(ew_task *t, listener *l, const char *kind, const json_t *data, ew_sink sink) {
    char id[EW_EVENT_ID_SIZE];
    l->sent_at = ew_now();
    ew_journal_id(l->position, data ? 0 : (uint16_t)ew_wall_clock() | 1, id);
    const char *text = data ? ew_json_print(t, data) : "{}";
    const char *event = text ? ew_format(t, "event: %s\nid: %s\ndata: %s\n\n", kind, id, text) : NULL;
    return event ? sink.write(t, sink.context, event, strlen(event)) : ew_failure(t);
}

static ew_status send_next(ew_task *t, listener *l, ew_sink sink) {
    ew_request *r = l->request;
    ew_waiter waiter = ew_waiter_of(r, l->sent_at ? POLL_SECONDS : 0);
    json_t *data;
    ew_journal_news news =
        ew_journal_next(ew_jobs_journal(r->service->jobs), ew_caller(t), waiter.seconds, &l->position, &data);
    if (news == EW_JOURNAL_JOB || news == EW_JOURNAL_GRAPH)
        EW_JSON(t, data, data);
    EW_TRY(ew_require_valid(t, ew_caller(t)));
    if (r->service->stopping)
        return ew_fail(t, EW_BUSY, "The daemon is stopping.");
    if (news != EW_JOURNAL_SILENCE)
        return send_event(t, l,
                          news == EW_JOURNAL_GAP   ? "reset"
                          : news == EW_JOURNAL_JOB ? "job"
                                                   : "graph",
                          data, sink);
    if (waiter.gone(waiter.context))
        return ew_fail(t, EW_CANCELLED, "The client has left.");
    return !l->sent_at || ew_now() > l->sent_at + HEARTBEAT_SECONDS ? send_event(t, l, "heartbeat", NULL, sink)
                                                                    : ew_check(t);
}

static ew_status write_journal(ew_task *t, const void *context, ew_sink sink) {
    for (listener l = *(const listener *)context;;) {
        ew_scope scope = ew_scope_open(t);
        EW_TRY(send_next(t, &l, sink));
        ew_scope_close(t, scope);
    }
}

/* The position is taken before the reply begins, so a client that reads the lists once it has the headers misses
 * nothing. */
static ew_status get_journal(ew_task *t, ew_request *r) {
    const char *last = ew_header(r, "Last-Event-ID");
    listener *l;
    if (!last || !*last)
        last = ew_json_string_at(r->args, "last_event_id");
    EW_NEW(t, l, 1);
    *l = (listener){r, last && *last ? ew_journal_position(last) : ew_journal_end(ew_jobs_journal(r->service->jobs))};
    return ew_reply_events(r, write_journal, l);
}

EW_ROUTES(journal) = {
    {"GET", "/v1/events", get_journal, EW_NEEDS_READ, .params = {journal_params}},
    {0},
};
