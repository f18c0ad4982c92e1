/* A job's life in memory: its references, its stages and its end. */
#include "server/jobs/job.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/app/log.h"
#include "server/errors/problem.h"

ew_job *ew_job_new(ew_task *t, ew_jobs *jobs) {
    pthread_mutex_lock(&jobs->lock);
    ew_lane *lane = ew_lane_of(jobs, ew_caller(t));
    pthread_mutex_unlock(&jobs->lock);
    ew_job *job = lane ? malloc(sizeof *job) : NULL;
    if (!job) {
        (void)ew_out_of_memory(t);
        return NULL;
    }
    *job = (ew_job){.jobs = jobs,
                    .lane = lane,
                    .ending_lock = PTHREAD_MUTEX_INITIALIZER,
                    .ended = PTHREAD_COND_INITIALIZER,
                    .references = 1};
    ew_task_open_child(&job->owner, t);
    ew_task_open_child(&job->resident, t);
    return job;
}

ew_status ew_job_divide(ew_task *t, ew_job *job) {
    const ew_sharding *sharding = job->spec.algorithm->sharding;
    if (!job->stored || !job->jobs->options->nats)
        return EW_OK;
    ew_dataset d;
    job->shard_count = 1;
    if (sharding) {
        EW_TRY(ew_open_dataset(t, job->jobs->ctx, ew_spec_revision(&job->spec), &d));
        job->shard_count = sharding->count(d.node_ids.count, job->spec.params);
        job->sum_count = (size_t)sharding->words * d.node_ids.count;
    }
    EW_NEW(&job->owner, job->shards, job->shard_count);
    return EW_OK;
}

ew_error ew_job_timeout_error(const ew_job *job) {
    ew_error error = {EW_TIMEOUT};
    if (job->timeout != job->lane->token->limits.job_seconds)
        return (ew_error){EW_TIMEOUT, .parameter = "timeout", .detail = EW_TIMEOUT_DETAIL};
    snprintf(error.detail, sizeof error.detail,
             "The job ran past its token's limit job_seconds, which is %g. Use a smaller graph or smaller parameters.",
             job->timeout);
    return error;
}

void ew_job_unref_locked(ew_job *job) {
    ew_jobs *jobs = job->jobs;
    assert(job->references > 0);
    if (--job->references > 0)
        return;
    if (job->older || jobs->oldest == job) {
        *(job->older ? &job->older->newer : &jobs->oldest) = job->newer;
        *(job->newer ? &job->newer->older : &jobs->newest) = job->older;
    }
    pthread_mutex_unlock(&jobs->lock);
    ew_job_status_release(&job->status);
    ew_task_close(&job->resident);
    ew_task_close(&job->owner);
    free(job);
    pthread_mutex_lock(&jobs->lock);
}

void ew_job_unref(void *job) {
    ew_jobs *jobs = ((ew_job *)job)->jobs;
    pthread_mutex_lock(&jobs->lock);
    ew_job_unref_locked(job);
    pthread_mutex_unlock(&jobs->lock);
}

ew_job *ew_job_find(const ew_jobs *jobs, const char *id) {
    ew_job *job = jobs->newest;
    while (job && (job->deleted || strcmp(job->id, id) != 0))
        job = job->older;
    return job;
}

void ew_job_announce(const ew_job *job) {
    const ew_job_status *s = &job->status;
    const char *state = job->stage == EW_QUEUED ? "queued" : job->stage == EW_RUNNING ? "running" : s->state;
    if ((job->stored || job->released) && !job->deleted)
        ew_journal_add(job->jobs->journal,
                       (ew_event){job->id, job->name, s->filed_under, s->algorithm, state, s->graph, s->revision});
}

void ew_job_set_stage(ew_job *job, ew_job_stage stage) {
    ew_jobs *jobs = job->jobs;
    ew_lane *lane = job->lane;
    size_t queued = (size_t)((stage == EW_QUEUED) - (job->stage == EW_QUEUED)); /* wraps around for -1 */
    jobs->queued_here += job->shards ? 0 : queued;
    lane->counts.queued += queued;
    lane->queued_bytes += queued * job->footprint;
    lane->counts.running += (size_t)((stage == EW_RUNNING) - (job->stage == EW_RUNNING));
    bool offered = job->shards && job->stage == EW_RUNNING && stage == EW_QUEUED; /* its messages are still there */
    lane->offered += offered - job->offered;
    job->offered = offered;
    if (job->shards) {
        jobs->dispatcher_has_work = true;
        pthread_cond_signal(&jobs->dispatch);
    }
    if (job->stage == EW_UNLISTED)
        TAILQ_INSERT_TAIL(&lane->jobs, job, in_lane);
    if (stage == EW_ENDED)
        TAILQ_REMOVE(&lane->jobs, job, in_lane);
    jobs->isolated -= job->isolated && stage == EW_ENDED;
    bool changes = job->stage != stage;
    job->stage = stage;
    if (changes)
        ew_job_announce(job);
    if (job->stored && stage == EW_ENDED) {
        jobs->expiry_changed = true;
        pthread_cond_signal(&jobs->expiry);
    }
}

void ew_job_start(ew_job *job) {
    ew_job_set_stage(job, EW_RUNNING);
    job->started = ew_now();
    job->started_at = ew_wall_clock();
}

void ew_job_store_state(ew_job *job, const char *state) {
    if (!job->stored)
        return;
    ew_task t;
    ew_task_open(&t, &job->jobs->ctx->budget, NULL);
    if (ew_store_mark_job(&t, job->jobs->ctx->store, job->id, state) != EW_OK)
        ew_log("job id=%s cannot be marked as %s: %s", job->id, state, t.error.detail);
    ew_task_close(&t);
}

static ew_status keep_status(ew_task *t, const ew_job *job, const ew_job_status *status, int64_t bundle) {
    json_t *json;
    if (!job->stored)
        return ew_unstored_keep(t, job, status);
    EW_JSON(t, json, ew_job_status_to_json(job->id, status));
    return ew_store_end_job(t, job->jobs->ctx->store, json, bundle);
}

/* False if the job has ended already. */
static bool final_status(ew_job *job, const ew_error *error, const ew_result *result, ew_job_status *status) {
    pthread_mutex_lock(&job->jobs->lock);
    bool open = job->stage != EW_ENDED;
    if (open)
        *status = ew_job_status_final(job, error, result);
    pthread_mutex_unlock(&job->jobs->lock);
    return open;
}

static void log_end(const ew_job *job, const ew_job_status *status) {
    const char *code = ew_json_string_at(status->error, "code");
    const ew_log_field fields[] = {{"id", job->id},
                                   {"algorithm", status->algorithm},
                                   {"graph", status->graph},
                                   {"state", status->state},
                                   {"seconds", .number = status->seconds, .decimals = 6},
                                   {"request_id", job->request_id},
                                   {"token", job->lane->token->name},
                                   {code ? "error" : NULL, code},
                                   {0}};
    ew_log_event("job", fields);
}

/* The end is stored before anyone hears of it. If the disk refuses, the job fails; and if it refuses that too, the job
 * stays in memory to say so, and runs again after a restart. */
bool ew_job_end(ew_job *job, const ew_error *error, const ew_result *result, int64_t bundle) {
    assert(error || result);
    ew_jobs *jobs = job->jobs;
    ew_job_status status;
    pthread_mutex_lock(&job->ending_lock);
    if (!final_status(job, error, result, &status)) {
        pthread_mutex_unlock(&job->ending_lock);
        return false;
    }
    ew_task t;
    ew_task_open(&t, &jobs->ctx->budget, NULL);
    t.caller = job->lane->token;
    bool stays = keep_status(&t, job, &status, bundle) != EW_OK && job->stored;
    if (stays && !error) {
        ew_job_status_release(&status);
        final_status(job, &t.error, NULL, &status);
        stays = keep_status(&t, job, &status, 0) != EW_OK;
    }
    ew_task_close(&t);
    log_end(job, &status);

    pthread_mutex_lock(&jobs->lock);
    ew_job_counts *counts = &job->lane->counts;
    ++*(status.error ? &counts->failed : error ? &counts->cancelled : &counts->succeeded);
    counts->seconds += status.seconds;
    job->result = job->task && status.summary ? result : NULL;
    EW_SWAP(job->status, status);
    ew_job_set_stage(job, EW_ENDED);
    if (job->task)
        ew_task_cancel(job->task);
    job->references -= !stays; /* never the last: the caller has one */
    pthread_mutex_unlock(&jobs->lock);
    pthread_cond_broadcast(&job->ended);
    pthread_mutex_unlock(&job->ending_lock);
    ew_job_status_release(&status);
    return true;
}

void ew_job_cancel(ew_job *job) {
    ew_job_end(job, &(ew_error){.status = EW_CANCELLED}, NULL, 0);
}
