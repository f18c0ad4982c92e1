/* The store is the only truth about which jobs are unfinished. So whenever the connection to NATS is new, or the stream
 * has lost messages, all unfinished shards are published again. */
#include "server/remote/dispatch.h"

#include "core/base/wait.h"
#include "server/app/log.h"
#include "server/remote/broker.h"
#include "server/remote/shards.h"

static const double TICK_SECONDS = 0.1;

/* Workers take messages in order. So only this many of a token's jobs wait in NATS, and another token's job waits for
 * no more than that. */
enum { MAX_OFFERED = 4 };

/* Whether the job's shards may be published. Needs the lock. */
static bool offer(ew_job *job) {
    ew_lane *lane = job->lane;
    if (job->stage == EW_QUEUED && !job->offered && lane->offered < MAX_OFFERED &&
        !ew_lane_is_at_limit(job->jobs, lane)) {
        job->offered = true;
        lane->offered++;
    }
    return job->offered || job->stage == EW_RUNNING;
}

/* Counts a dead worker against the shard, and says whether it counts against the job too. One outage can silence the
 * workers of all shards at once. So a job is judged by the shard that lost the most. Needs the lock. */
static bool count_death(ew_job *job, ew_job_shard *shard) {
    bool counts = ++shard->deaths > job->max_deaths;
    job->max_deaths += counts;
    return counts;
}

static void handle_dead_worker(ew_job *job, unsigned shard, bool counts) {
    ew_task t;
    int64_t crashes = 0;
    ew_task_open(&t, &job->jobs->ctx->budget, NULL);
    if (counts && ew_store_count_crash(&t, job->jobs->ctx->store, job->id, &crashes) != EW_OK)
        ew_log("job id=%s cannot count a dead worker: %s", job->id, t.error.detail);
    ew_task_close(&t);
    ew_log("job id=%s shard=%u lost its worker", job->id, shard);
    ew_job_release_shard(job, shard);
    ew_job_fail_if_crashing(job, crashes);
}

/* Called and left with the lock held; the caller refers to the job. */
static void supervise(ew_job *job, ew_broker *broker) {
    ew_jobs *jobs = job->jobs;
    for (unsigned i = 0; i < job->shard_count && job->stage != EW_ENDED && !jobs->stopping; i++) {
        ew_job_shard *shard = &job->shards[i];
        bool late = job->stage == EW_RUNNING && job->timeout > 0 && ew_now() > job->started + job->timeout;
        bool dead = shard->state == EW_CLAIMED && ew_now() > shard->heard + EW_DEAD_SECONDS;
        bool unsent = shard->state == EW_UNSENT && broker->connection && offer(job);
        if (!late && !dead && !unsent)
            continue;
        bool counts = dead && count_death(job, shard);
        if (unsent)
            shard->state = EW_SENT; /* if publishing fails, the next connection makes up for it */
        pthread_mutex_unlock(&jobs->lock);
        if (late)
            ew_job_end(job, (ew_error[]){ew_job_timeout_error(job)}, NULL, 0);
        else if (dead)
            handle_dead_worker(job, i, counts);
        else
            ew_broker_publish(broker, job->id, i);
        pthread_mutex_lock(&jobs->lock);
    }
}

/* A job stays in the list while it is referred to, so the walk survives the lock being released. */
static void supervise_all(ew_jobs *jobs, ew_broker *broker, bool republish) {
    ew_job *held = NULL;
    for (ew_job *job = jobs->oldest; job; job = job->newer) {
        if (!job->shards || job->stage == EW_ENDED)
            continue;
        for (unsigned i = 0; i < job->shard_count && republish; i++)
            if (job->shards[i].state == EW_SENT || job->shards[i].state == EW_CLAIMED)
                job->shards[i].state = EW_UNSENT;
        job->references++;
        if (held)
            ew_job_unref_locked(held);
        supervise(held = job, broker);
    }
    if (held)
        ew_job_unref_locked(held);
}

/* A message stays in the stream until its shard is done, so the stream should hold at least this many. */
static size_t published_shards(const ew_jobs *jobs) {
    size_t count = 0;
    for (const ew_job *job = jobs->oldest; job; job = job->newer)
        if (job->stage != EW_ENDED)
            count += ew_shards_in(job, EW_SENT) + ew_shards_in(job, EW_CLAIMED);
    return count;
}

static void *dispatch(void *context) {
    ew_jobs *jobs = context;
    ew_broker broker = {jobs->options};
    for (bool stopping = false; !stopping;) {
        bool reconnected = !ew_broker_is_up(&broker) && ew_broker_connect(&broker, false);
        uint64_t messages = 0;
        bool counted = !reconnected && ew_broker_count(&broker, &messages);
        pthread_mutex_lock(&jobs->lock);
        bool lost = counted && messages < published_shards(jobs);
        if (lost)
            ew_log("the NATS stream has lost messages, so unfinished jobs are published again");
        jobs->dispatcher_has_work = false;
        supervise_all(jobs, &broker, reconnected || lost);
        if (!jobs->dispatcher_has_work && !jobs->stopping)
            ew_wait_until(&jobs->dispatch, &jobs->lock, ew_now() + TICK_SECONDS);
        stopping = jobs->stopping;
        pthread_mutex_unlock(&jobs->lock);
    }
    ew_broker_close(&broker);
    return NULL;
}

ew_status ew_dispatcher_start(ew_task *t, ew_jobs *jobs, pthread_t *thread) {
    return pthread_create(thread, NULL, dispatch, jobs) == 0 ? EW_OK
                                                             : ew_fail(t, EW_INTERNAL, "Cannot start a thread.");
}
