/* Prometheus' text format. Labels hold only the patterns of routes and the names of tokens, which have no character
 * that needs escaping. So the series are few, and no client can add one. */
#include "server/http/metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "server/app/embed.h"

enum { STATUSES = 600, CLIENT_LEFT = 499 };

static const double bounds[] = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600};

typedef struct {
    const ew_route *route; /* NULL in the last, which counts all other requests */
    _Atomic uint64_t by_status[STATUSES], by_time[EW_COUNT(bounds) + 1], microseconds;
} tally;

struct ew_metrics {
    size_t count;
    tally *tallies;
};

ew_status ew_metrics_open(ew_task *t, ew_metrics **metrics) {
    ew_metrics *m;
    EW_NEW(t, m, 1);
    while (ew_route_at(m->count++))
        continue;
    EW_NEW(t, m->tallies, m->count);
    for (size_t i = 0; i < m->count; i++)
        m->tallies[i].route = ew_route_at(i);
    *metrics = m;
    return EW_OK;
}

void ew_metrics_count(ew_metrics *metrics, const ew_route *route, ew_token *token, unsigned status, double seconds) {
    tally *counts = metrics->tallies;
    size_t bucket = 0;
    while (counts->route && counts->route != route)
        counts++;
    while (bucket < EW_COUNT(bounds) && seconds > bounds[bucket])
        bucket++;
    counts->by_status[status ? status : CLIENT_LEFT]++;
    token->replies[(status ? status : CLIENT_LEFT) / 100 - 1]++;
    counts->by_time[bucket]++;
    counts->microseconds += (uint64_t)(seconds * 1e6);
}

/* Like the other printers here, it leaves any failure on the task. */
#define PRINT(...) (void)ew_buffer_printf(t, text, __VA_ARGS__)

static void print_heading(ew_task *t, ew_buffer *text, const char *name, const char *type, const char *help) {
    PRINT("# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_gauge(ew_task *t, ew_buffer *text, const char *name, const char *help, size_t value) {
    print_heading(t, text, name, "gauge", help);
    PRINT("%s %zu\n", name, value);
}

#define LABELS "{method=\"%s\",route=\"%s\""
#define LABELS_OF(counts) \
    (counts)->route ? (counts)->route->method : "other", (counts)->route ? (counts)->route->path : "other"

static void print_times(ew_task *t, ew_buffer *text, const tally *counts) {
    uint64_t up_to[EW_COUNT(bounds) + 1], all = 0;
    for (size_t i = 0; i < EW_COUNT(up_to); i++)
        up_to[i] = all += counts->by_time[i];
    if (all == 0)
        return;
    for (size_t i = 0; i < EW_COUNT(bounds); i++)
        PRINT("edgewise_request_duration_seconds_bucket" LABELS ",le=\"%g\"} %" PRIu64 "\n", LABELS_OF(counts),
              bounds[i], up_to[i]);
    PRINT("edgewise_request_duration_seconds_bucket" LABELS ",le=\"+Inf\"} %" PRIu64 "\n", LABELS_OF(counts), all);
    PRINT("edgewise_request_duration_seconds_sum" LABELS "} %.6f\n", LABELS_OF(counts),
          (double)counts->microseconds / 1e6);
    PRINT("edgewise_request_duration_seconds_count" LABELS "} %" PRIu64 "\n", LABELS_OF(counts), all);
}

static void print_requests(ew_task *t, ew_buffer *text, const ew_metrics *m) {
    print_heading(t, text, "edgewise_requests_total", "counter",
                  "Requests that have ended; 499 is a client that left first.");
    for (const tally *counts = m->tallies; counts < m->tallies + m->count; counts++)
        for (int status = 0; status < STATUSES; status++)
            if (counts->by_status[status])
                PRINT("edgewise_requests_total" LABELS ",status=\"%d\"} %" PRIu64 "\n", LABELS_OF(counts), status,
                      (uint64_t)counts->by_status[status]);
    print_heading(t, text, "edgewise_request_duration_seconds", "histogram",
                  "From a request's headers to the end of its reply.");
    for (size_t i = 0; i < m->count; i++)
        print_times(t, text, &m->tallies[i]);
}

typedef struct {
    const ew_token *token;
    ew_job_counts jobs;
    int64_t stored_bytes;
} token_usage;

/* Counts the daemon's own tokens, requests without one, and the stored tokens that have not been revoked. */
static ew_status count_by_token(ew_task *t, const ew_service *s, ew_buffer *usages) {
    const ew_token *const own[] = {&ew_own_writer, &ew_own_reader, &ew_nobody};
    for (size_t i = 0; i < EW_COUNT(own); i++)
        EW_TRY(ew_buffer_add(t, usages, &(token_usage){own[i], ew_jobs_count(s->jobs, own[i])}, sizeof(token_usage)));
    for (const ew_token *token = ew_store_tokens(s->ctx->store); token; token = token->older) {
        if (token->revoked)
            continue;
        token_usage usage = {token, ew_jobs_count(s->jobs, token)};
        if (token->limits.stored_bytes)
            EW_TRY(ew_store_prefix_bytes(t, s->ctx->store, token->prefix, &usage.stored_bytes));
        EW_TRY(ew_buffer_add(t, usages, &usage, sizeof usage));
    }
    return EW_OK;
}

static void print_by_token(ew_task *t, ew_buffer *text, const token_usage *first, const token_usage *end) {
    print_heading(t, text, "edgewise_token_requests_total", "counter", "Requests that have ended, by token.");
    for (const token_usage *u = first; u < end; u++)
        for (size_t i = 0; i < EW_COUNT(u->token->replies); i++)
            if (u->token->replies[i])
                PRINT("edgewise_token_requests_total{token=\"%s\",status=\"%zuxx\"} %" PRIu64 "\n", u->token->name,
                      i + 1, (uint64_t)u->token->replies[i]);
    print_heading(t, text, "edgewise_token_jobs_queued", "gauge", "Jobs that wait, by token.");
    for (const token_usage *u = first; u < end; u++)
        PRINT("edgewise_token_jobs_queued{token=\"%s\"} %zu\n", u->token->name, u->jobs.queued);
    print_heading(t, text, "edgewise_token_jobs_running", "gauge", "Jobs that run, by token.");
    for (const token_usage *u = first; u < end; u++)
        PRINT("edgewise_token_jobs_running{token=\"%s\"} %zu\n", u->token->name, u->jobs.running);
    print_heading(t, text, "edgewise_token_jobs_total", "counter", "Jobs that have ended, by token.");
    for (const token_usage *u = first; u < end; u++) {
        static const char *const states[] = {"succeeded", "failed", "cancelled"};
        const size_t counts[] = {u->jobs.succeeded, u->jobs.failed, u->jobs.cancelled};
        for (size_t i = 0; i < EW_COUNT(states); i++)
            PRINT("edgewise_token_jobs_total{token=\"%s\",state=\"%s\"} %zu\n", u->token->name, states[i], counts[i]);
    }
    print_heading(t, text, "edgewise_token_job_seconds_total", "counter", "How long those jobs ran.");
    for (const token_usage *u = first; u < end; u++)
        PRINT("edgewise_token_job_seconds_total{token=\"%s\"} %.6f\n", u->token->name, u->jobs.seconds);
    print_heading(t, text, "edgewise_token_stored_bytes", "gauge", "What counts against a token's stored_bytes.");
    for (const token_usage *u = first; u < end; u++)
        if (u->token->limits.stored_bytes)
            PRINT("edgewise_token_stored_bytes{token=\"%s\"} %" PRId64 "\n", u->token->name, u->stored_bytes);
}

static size_t resident_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file)
        fclose(file);
    return second ? strtoull(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : 0;
}

static ew_status get_metrics(ew_task *t, ew_request *r) {
    const ew_service *s = r->service;
    ew_job_counts jobs = ew_jobs_count(s->jobs, NULL);
    ew_buffer *text = &(ew_buffer){0}, usages = {0};
    EW_TRY(count_by_token(t, s, &usages));
    print_requests(t, text, s->metrics);
    print_gauge(t, text, "edgewise_requests_in_progress", "Requests that have not ended.", s->requests);
    print_gauge(t, text, "edgewise_jobs_queued", "Jobs that wait.", jobs.queued);
    print_gauge(t, text, "edgewise_jobs_running", "Jobs that run, here or on workers.", jobs.running);
    print_heading(t, text, "edgewise_jobs_total", "counter", "Jobs that have ended.");
    PRINT("edgewise_jobs_total{state=\"succeeded\"} %zu\nedgewise_jobs_total{state=\"failed\"} %zu\n"
          "edgewise_jobs_total{state=\"cancelled\"} %zu\n",
          jobs.succeeded, jobs.failed, jobs.cancelled);
    print_by_token(t, text, usages.data, (const token_usage *)usages.data + usages.size / sizeof(token_usage));
    print_gauge(t, text, "edgewise_memory_budget_bytes", "The budget that --memory sets.", s->ctx->budget.limit);
    print_gauge(t, text, "edgewise_memory_used_bytes", "What uploads, jobs and the cache hold of it.",
                s->ctx->budget.used);
    print_gauge(t, text, "process_resident_memory_bytes", "Resident memory of the process.", resident_bytes());
    print_gauge(t, text, "edgewise_storage_bytes", "The database and its log, on disk.", ew_store_bytes(s->ctx->store));
    print_heading(t, text, "edgewise_build_info", "gauge", "The version of the program.");
    PRINT("edgewise_build_info{version=\"%s\",build=\"%s\"} 1\n", ew_version, ew_build);
    EW_TRY(ew_check(t));
    return ew_reply_bytes(r, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", text->data, text->size);
}

EW_ROUTES(metrics) = {
    {"GET", "/metrics", get_metrics, EW_NEEDS_METRICS},
    {0},
};
