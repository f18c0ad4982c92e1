/* A message is acknowledged only when the daemon has said that its shard needs no more work. Whatever else happens, the
 * message comes back, here or to another worker: that is the only retry. */
#include "server/remote/worker.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/wait.h"
#include "server/app/embed.h"
#include "server/app/log.h"
#include "server/errors/problem.h"
#include "server/jobs/compute.h"
#include "server/remote/broker.h"
#include "server/remote/client.h"
#include "server/remote/wire.h"

static const double HEARTBEAT_SECONDS = 0.25, PAUSE_SECONDS = 1;

enum { TAKEN_MILLISECONDS = 3000 }; /* before looking again at a shard that another worker has */

struct ew_worker {
    ew_context ctx;
    ew_broker broker;
    ew_client client, reporter;
    char name[64], *escaped_name;
    char instance[32]; /* of the daemon whose bundles are in the cache */
    pthread_t thread;
    bool started;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    ew_task *task; /* while a shard is in hand */
};

/* The shard that this worker has in hand. */
typedef struct {
    ew_worker *worker;
    natsMsg *message;
    char job[32];
    unsigned shard;
    ew_task task;
    bool over; /* under the worker's lock */
} assignment;

/* False if the worker is stopping. */
static bool pause_for(ew_worker *w, double seconds) {
    pthread_mutex_lock(&w->lock);
    if (!w->stopping && seconds > 0)
        ew_wait_until(&w->changed, &w->lock, ew_now() + seconds);
    bool going = !w->stopping;
    pthread_mutex_unlock(&w->lock);
    return going;
}

static ew_status post_to_daemon(ew_task *t, ew_client *c, assignment *a, const char *verb, const ew_buffer *body,
                                ew_buffer *reply) {
    pthread_mutex_lock(&a->task.lock);
    size_t peak = a->task.peak;
    pthread_mutex_unlock(&a->task.lock);
    const char *phase = a->task.phase;
    char *escaped_phase = curl_easy_escape(c->curl, phase ? phase : "", 0);
    EW_TRY(escaped_phase ? ew_defer(t, curl_free, escaped_phase) : ew_out_of_memory(t));
    const char *path = ew_format(t, "/work/%s/%s?build=%s&worker=%s&shard=%u&progress=%.6f&peak_bytes=%zu%s%s", a->job,
                                 verb, ew_build, a->worker->escaped_name, a->shard, EW_MIN((double)a->task.progress, 1),
                                 peak, phase ? "&phase=" : "", escaped_phase);
    return path ? ew_client_request(t, c, path, body, reply) : ew_failure(t);
}

/* Keeps the shard this worker's, with NATS and with the daemon, and learns when the job is cancelled. */
static void *send_heartbeats(void *context) {
    assignment *a = context;
    ew_worker *w = a->worker;
    for (;;) {
        pthread_mutex_lock(&w->lock);
        if (!a->over)
            ew_wait_until(&w->changed, &w->lock, ew_now() + HEARTBEAT_SECONDS);
        bool over = a->over;
        pthread_mutex_unlock(&w->lock);
        if (over)
            return NULL;
        ew_task t;
        ew_buffer reply;
        natsMsg_InProgress(a->message, NULL);
        ew_task_open(&t, &w->ctx.budget, NULL);
        t.deadline = ew_now() + EW_DEAD_SECONDS / 2.0;
        if (post_to_daemon(&t, &w->reporter, a, "progress", &(ew_buffer){0}, &reply) == EW_OK && reply.size == 0)
            ew_task_cancel(&a->task);
        ew_task_close(&t);
    }
}

static ew_status fetch_bundle(ew_task *t, void *worker, int64_t id, const char *prefix, bool others, ew_bundle *b) {
    const char *path = ew_format(t, "/work/bundle?id=%" PRId64 "&prefix=%s&others=%d", id, prefix, others);
    ew_buffer bytes;
    EW_TRY(path ? ew_client_request(t, &((ew_worker *)worker)->client, path, NULL, &bytes) : ew_failure(t));
    EW_TRY(ew_buffer_fit(t, &bytes));
    return ew_wire_read(t, &bytes, b);
}

static ew_status append(ew_task *t, void *buffer, const void *bytes, size_t size) {
    return ew_buffer_add(t, buffer, bytes, size);
}

static ew_status compute(ew_task *t, const assignment *a, json_t *claim, ew_buffer *packed) {
    ew_context *ctx = &a->worker->ctx;
    ew_job_spec spec = {.params = json_object_get(claim, "params"), .inputs = json_object_get(claim, "inputs")};
    ew_shard shard = {a->shard, (unsigned)ew_json_integer_at(claim, "shards")};
    ew_result result;
    EW_TRY(ew_catalog_require(t, ew_json_string_at(claim, "algorithm"), &spec.algorithm));
    double timeout = json_number_value(json_object_get(spec.params, "timeout"));
    t->deadline = timeout > 0 ? ew_now() + timeout : 0;
    t->memory_limit = (size_t)ew_json_integer_at(claim, "job_memory");
    EW_TRY(ew_compute(t, ctx, &spec, shard.count > 1 ? &shard : NULL, &result));
    ew_bundle b = {0};
    if (shard.count > 1) {
        EW_JSON(t, b.header, json_object());
        EW_TRY(ew_bundle_put(t, &b, "sums", result.sums.data, result.sums.size));
    } else {
        EW_TRY(ew_pack_result(t, &result, &b));
    }
    return ew_wire_write(t, &b, (ew_sink){append, packed});
}

/* The result is in hand, so it is worth waiting for a daemon that is down or busy. */
static ew_status compute_and_deliver(ew_task *t, assignment *a, json_t *claim) {
    ew_buffer packed = {0}, reply;
    EW_TRY(compute(t, a, claim, &packed));
    ew_status status;
    while ((status = post_to_daemon(t, &a->worker->client, a, "result", &packed, &reply)) == EW_BUSY &&
           pause_for(a->worker, PAUSE_SECONDS))
        ew_task_recover(t);
    return status;
}

static void set_task(ew_worker *w, assignment *a, ew_task *task) {
    pthread_mutex_lock(&w->lock);
    w->task = task;
    a->over = !task;
    if (w->stopping)
        ew_task_cancel(&a->task);
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);
}

static ew_status work_on(assignment *a, json_t *claim) {
    ew_worker *w = a->worker;
    pthread_t reporter;
    const char *instance = ew_json_string_at(claim, "instance");
    if (strcmp(w->instance, instance) != 0) { /* after a restore, its numbers may mean other data */
        ew_cache_drop_all(w->ctx.cache, "");
        snprintf(w->instance, sizeof w->instance, "%s", instance);
    }
    if (pthread_create(&reporter, NULL, send_heartbeats, a) != 0)
        return ew_fail(&a->task, EW_BUSY, "Cannot start a thread.");
    set_task(w, a, &a->task);
    ew_status status = compute_and_deliver(&a->task, a, claim);
    set_task(w, a, NULL);
    pthread_join(reporter, NULL);
    return status;
}

/* Tells the daemon why the shard failed. If the fault is not the job's, the shard is only given back. */
static ew_status report_failure(ew_task *t, assignment *a, bool *finished) {
    ew_error error = a->task.error;
    bool its_own = error.status != EW_CANCELLED && error.status != EW_BUSY && error.status != EW_PRECONDITION_FAILED &&
                   error.status != EW_UNAUTHORIZED;
    error.status = its_own ? error.status : EW_CANCELLED;
    json_t *body;
    ew_buffer reply;
    EW_JSON(t, body, json_pack("{s:o}", "problem", ew_problem_of(&error)));
    char *text = (char *)ew_json_print(t, body);
    EW_TRY(text ? post_to_daemon(t, &a->worker->client, a, "failure", &(ew_buffer){text, strlen(text)}, &reply)
                : ew_failure(t));
    *finished = its_own;
    return EW_OK;
}

static ew_status claim_and_compute(ew_task *t, assignment *a, bool *finished) {
    ew_buffer reply;
    json_t *claim;
    const char *text;
    EW_TRY(post_to_daemon(t, &a->worker->client, a, "claim", &(ew_buffer){0}, &reply));
    if ((*finished = reply.size == 0))
        return EW_OK;
    claim = json_loadb(reply.data, reply.size, 0, NULL);
    EW_TRY(claim && ew_json_own(t, claim) &&
                   json_unpack(claim, "{s:s, s:s}", "algorithm", &text, "instance", &text) == 0
               ? EW_OK
               : ew_fail(t, EW_BUSY, "--server does not answer as an Edgewise daemon does."));
    double started = ew_now();
    ew_status status = work_on(a, claim);
    ew_log("job id=%s shard=%u algorithm=%s status=%s seconds=%.6f", a->job, a->shard,
           ew_json_string_at(claim, "algorithm"), ew_status_code(status), ew_now() - started);
    *finished = status == EW_OK;
    return *finished ? EW_OK : report_failure(t, a, finished);
}

static void handle_message(ew_worker *w, natsMsg *message) {
    assignment a = {.worker = w, .message = message};
    ew_task t;
    ew_task_open(&t, &w->ctx.budget, NULL);
    ew_task_open(&a.task, &w->ctx.budget, w->ctx.pool);
    const char *text = natsMsg_GetData(message);
    size_t length = text ? strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;
    bool finished = length == 0 || length >= sizeof a.job; /* not ours, and of no use to anyone */
    ew_status status = EW_OK;
    if (!finished) {
        memcpy(a.job, text, length);
        a.shard = (unsigned)strtoul(text + length, NULL, 10);
        status = claim_and_compute(&t, &a, &finished);
    }
    if (finished)
        natsMsg_Ack(message, NULL);
    else
        natsMsg_NakWithDelay(message, status == EW_NOT_READY ? TAKEN_MILLISECONDS : 0, NULL);
    if (status != EW_OK && status != EW_NOT_READY) {
        ew_log("job id=%s declined: %s", a.job, t.error.detail);
        pause_for(w, PAUSE_SECONDS);
    }
    ew_task_close(&a.task);
    ew_task_close(&t);
}

static void *work(void *context) {
    ew_worker *w = context;
    while (pause_for(w, 0)) {
        if (!ew_broker_is_up(&w->broker) && !ew_broker_connect(&w->broker, true)) {
            pause_for(w, HEARTBEAT_SECONDS);
            continue;
        }
        natsMsg *message = ew_broker_fetch(&w->broker);
        if (message)
            handle_message(w, message);
        natsMsg_Destroy(message);
    }
    ew_broker_close(&w->broker);
    return NULL;
}

ew_status ew_worker_start(ew_task *t, const ew_options *options, ew_worker **worker) {
    ew_worker *w;
    char host[HOST_NAME_MAX + 1] = "";
    EW_NEW(t, w, 1);
    *(*worker = w) =
        (ew_worker){.broker = {options}, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    EW_TRY(ew_context_open(t, options->memory, options->threads, &w->ctx));
    w->ctx.read = fetch_bundle;
    w->ctx.source = w;
    EW_TRY(ew_client_open(t, options, &w->client));
    EW_TRY(ew_client_open(t, options, &w->reporter));
    gethostname(host, sizeof host - 1);
    snprintf(w->name, sizeof w->name, "%.52s:%d", host, getpid());
    EW_TRY(ew_defer(t, curl_free, w->escaped_name = curl_easy_escape(w->client.curl, w->name, 0)));
    ew_log("worker %s of version %s, build %s", w->name, ew_version, ew_build);
    w->started = pthread_create(&w->thread, NULL, work, w) == 0;
    return w->started ? EW_OK : ew_fail(t, EW_INTERNAL, "Cannot start a thread.");
}

void ew_worker_stop(ew_worker *w) {
    pthread_mutex_lock(&w->lock);
    w->stopping = true;
    if (w->task)
        ew_task_cancel(w->task);
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);
    if (w->started)
        pthread_join(w->thread, NULL);
    ew_context_close(&w->ctx);
}
