/* A job's progress, as server-sent events. */
#include "server/http/request.h"

/* The id of the last event. EventSource connects again whenever a stream closes, and stops only when that gets 204. */
#define LAST_ID "end"

static const double POLL_SECONDS = 0.1, HEARTBEAT_SECONDS = 10;

typedef struct {
    ew_request *request;
    const char *id; /* a name could move to another job */
} subscription;

typedef struct {
    bool running, ended;
    double progress, sent_at;
    ew_digest phase;
} snapshot;

static ew_status send_event(ew_task *t, const subscription *w, ew_sink sink, snapshot *last) {
    json_t *json;
    EW_TRY(ew_jobs_get(t, w->request->service->jobs, w->id, ew_waiter_of(w->request, last->sent_at ? POLL_SECONDS : 0),
                       &json));
    const char *phase = ew_json_string_at(json, "phase");
    snapshot now = {strcmp(ew_json_string_at(json, "state"), "running") == 0, ew_job_has_ended(json),
                    json_number_value(json_object_get(json, "progress")), ew_now(),
                    ew_digest_of(phase, phase ? strlen(phase) : 0)};
    bool changed = !last->sent_at || now.ended || now.running != last->running || now.progress != last->progress ||
                   now.phase.low64 != last->phase.low64;
    if (!changed && now.sent_at < last->sent_at + HEARTBEAT_SECONDS)
        return EW_OK;
    *last = now;
    char *text = changed ? (char *)ew_json_print(t, json) : NULL;
    for (char *line_break = text; line_break && (line_break = strchr(line_break, '\n'));)
        *line_break = ' '; /* of packed pairs; it would end the event's line */
    const char *event =
        text ? ew_format(t, "data: %s\n%s\n", text, now.ended ? "id: " LAST_ID "\n" : "") : ": still here\n\n";
    EW_TRY(ew_check(t));
    return sink.write(t, sink.context, event, strlen(event));
}

static ew_status write_events(ew_task *t, const void *context, ew_sink sink) {
    for (snapshot last = {0}; !last.ended;) {
        ew_scope scope = ew_scope_open(t);
        EW_TRY(send_event(t, context, sink, &last));
        ew_scope_close(t, scope);
    }
    return EW_OK;
}

static ew_status get_events(ew_task *t, ew_request *r) {
    json_t *json;
    subscription *w;
    EW_TRY(ew_jobs_get(t, r->service->jobs, r->name, (ew_waiter){0}, &json));
    const char *last = ew_header(r, "Last-Event-ID");
    if (last && strcmp(last, LAST_ID) == 0)
        return ew_reply_empty(r);
    EW_NEW(t, w, 1);
    *w = (subscription){r, ew_json_string_at(json, "id")};
    return ew_reply_events(r, write_events, w);
}

EW_ROUTES(events) = {
    {"GET", "/v1/jobs/{job}/events", get_events, EW_NEEDS_READ},
    {0},
};
