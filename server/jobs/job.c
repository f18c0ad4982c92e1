/* A job's life in memory: its references, its stages and its end. */
#include "server/jobs/job.h"

#include <assert.h>
#include <stdlib.h>

#include "server/app/log.h"
#include "server/errors/problem.h"

ew_job *ew_job_new(ew_task *t, ew_jobs *jobs) {
    ew_job *job = malloc(sizeof *job);
    if (!job) {
        (void)ew_out_of_memory(t);
        return NULL;
    }
    *job = (ew_job){
        .jobs = jobs, .ending_lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER, .references = 1};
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

void ew_job_set_stage(ew_job *job, ew_job_stage stage) {
    ew_jobs *jobs = job->jobs;
    size_t queued = (size_t)((stage == EW_QUEUED) - (job->stage == EW_QUEUED)); /* wraps around for -1 */
    jobs->counts.queued += queued;
    jobs->queued_here += job->shards ? 0 : queued;
    jobs->by_role[job->role].queued += queued;
    jobs->by_role[job->role].queued_bytes += queued * job->footprint;
    jobs->counts.running += (size_t)((stage == EW_RUNNING) - (job->stage == EW_RUNNING));
    jobs->isolated -= job->isolated && stage == EW_ENDED;
    job->stage = stage;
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
    ew_log("job id=%s algorithm=%s graph=%s state=%s seconds=%.6f%s%s", job->id, status->algorithm, status->graph,
           status->state, status->seconds, code ? " error=" : "", code ? code : "");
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
    bool stays = keep_status(&t, job, &status, bundle) != EW_OK && job->stored;
    if (stays && !error) {
        ew_job_status_release(&status);
        final_status(job, &t.error, NULL, &status);
        stays = keep_status(&t, job, &status, 0) != EW_OK;
    }
    ew_task_close(&t);
    log_end(job, &status);

    pthread_mutex_lock(&jobs->lock);
    ++*(status.error ? &jobs->counts.failed : error ? &jobs->counts.cancelled : &jobs->counts.succeeded);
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
