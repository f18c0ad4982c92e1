#include "server/remote/shards.h"

#include <stdio.h>

#include "server/errors/problem.h"
#include "server/jobs/job.h"
#include "server/remote/wire.h"

/* Gives the job, which the task then refers to, if that shard of it is still to be done; else NULL. */
static ew_status find_open(ew_task *t, ew_jobs *jobs, ew_shard_name name, ew_job **found) {
    if (!jobs->options->nats)
        return ew_fail(t, EW_CONFLICT, "This daemon was started without --nats, and has no workers.");
    pthread_mutex_lock(&jobs->lock);
    ew_job *job = ew_job_find(jobs, name.job);
    bool open =
        job && job->stage != EW_ENDED && name.shard < job->shard_count && job->shards[name.shard].state != EW_DONE;
    if ((*found = open ? job : NULL))
        job->references++;
    pthread_mutex_unlock(&jobs->lock);
    return open ? ew_defer(t, ew_job_unref, job) : EW_OK;
}

/* Notes that the worker is alive, and gives it the shard if that is free. Says whether the shard is its own. A worker
 * that outlived a restart of the daemon, or a long silence, takes its shard back this way. */
static bool record_heartbeat(ew_job *job, ew_shard_name name, ew_heartbeat beat) {
    ew_job_shard *shard = &job->shards[name.shard];
    pthread_mutex_lock(&job->jobs->lock);
    bool starts = job->stage == EW_QUEUED;
    if (starts)
        ew_job_start(job);
    if (shard->state < EW_CLAIMED) {
        shard->state = EW_CLAIMED;
        snprintf(shard->worker, sizeof shard->worker, "%s", name.worker);
    }
    bool own = shard->state == EW_CLAIMED && strncmp(shard->worker, name.worker, sizeof shard->worker - 1) == 0;
    if (own) {
        shard->heard = ew_now();
        shard->progress = EW_MAX(shard->progress, beat.progress);
        snprintf(shard->phase, sizeof shard->phase, "%s", beat.phase ? beat.phase : "");
        job->peak = EW_MAX(job->peak, beat.peak_bytes);
    }
    pthread_mutex_unlock(&job->jobs->lock);
    if (starts)
        ew_job_store_state(job, "running");
    return own;
}

ew_status ew_remote_claim(ew_task *t, ew_jobs *jobs, ew_shard_name name, json_t **spec) {
    ew_job *job;
    *spec = NULL;
    EW_TRY(find_open(t, jobs, name, &job));
    if (!job)
        return EW_OK;
    ew_job_spec loaded;
    EW_TRY(ew_job_load_spec(t, job, &loaded));
    if (!record_heartbeat(job, name, (ew_heartbeat){0}))
        return ew_fail(t, EW_NOT_READY, "Another worker has this shard.");
    EW_JSON(t, *spec,
            json_pack("{s:s, s:O, s:O, s:i, s:s, s:I}", "algorithm", loaded.algorithm->name, "params", loaded.params,
                      "inputs", loaded.inputs, "shards", job->shard_count, "instance", jobs->instance, "job_memory",
                      (json_int_t)job->lane->token->limits.job_memory));
    return EW_OK;
}

ew_status ew_remote_report(ew_task *t, ew_jobs *jobs, ew_shard_name name, ew_heartbeat beat, bool *wanted) {
    ew_job *job;
    EW_TRY(find_open(t, jobs, name, &job));
    if ((*wanted = job != NULL))
        record_heartbeat(job, name, beat);
    return EW_OK;
}

static void mark_done(ew_job *job, ew_shard_name name) {
    pthread_mutex_lock(&job->jobs->lock);
    ew_job_shard *shard = &job->shards[name.shard];
    *shard = (ew_job_shard){.state = EW_DONE, .progress = 1};
    snprintf(shard->worker, sizeof shard->worker, "%s", name.worker);
    pthread_mutex_unlock(&job->jobs->lock);
}

static ew_status end_with(ew_task *t, ew_job *job, ew_shard_name name, const ew_result *result) {
    int64_t bundle;
    EW_TRY(ew_store_result(t, job->jobs->ctx, result, &bundle));
    mark_done(job, name);
    ew_job_end(job, NULL, result, bundle);
    return EW_OK;
}

/* The last shard is added to a copy, so that its delivery can fail and be tried again. */
static ew_status add_shard(ew_task *t, ew_job *job, ew_shard_name name, const ew_part *part, bool last) {
    if (!part || part->size != job->sum_count * sizeof *job->sums)
        return ew_fail(t, EW_INVALID_INPUT, "A shard of this job must have %zu sums.", job->sum_count);
    uint64_t *sums = job->sums;
    if (!sums || last)
        EW_NEW(t, sums, job->sum_count);
    for (size_t i = 0; i < job->sum_count; i++)
        sums[i] = (job->sums ? job->sums[i] : 0) + ((const uint64_t *)part->data)[i];
    if (last) {
        ew_result result;
        ew_job_spec spec;
        EW_TRY(ew_job_load_spec(t, job, &spec));
        EW_TRY(ew_compute(t, job->jobs->ctx, &spec, &(ew_shard){.sums = sums}, &result));
        return end_with(t, job, name, &result);
    }
    if (!job->sums && !(job->sums = ew_copy(&job->owner, sums, part->size))) {
        ew_task_recover(&job->owner);
        return ew_fail(t, EW_BUSY, "There is no memory for the sums of this job now.");
    }
    mark_done(job, name);
    return EW_OK;
}

ew_status ew_remote_deliver(ew_task *t, ew_jobs *jobs, ew_shard_name name, const ew_bundle *b) {
    ew_job *job;
    EW_TRY(ew_store_lock_name(t, jobs->ctx->store, name.job));
    EW_TRY(find_open(t, jobs, name, &job));
    if (!job)
        return EW_OK;
    record_heartbeat(job, name, (ew_heartbeat){0});
    if (job->shard_count == 1) {
        ew_dataset d;
        ew_result result;
        EW_TRY(ew_open_dataset(t, jobs->ctx, ew_spec_revision(&job->spec), &d));
        EW_TRY(ew_wire_unpack(t, b, job->spec.algorithm->name, &d, &result));
        return end_with(t, job, name, &result);
    }
    pthread_mutex_lock(&jobs->lock);
    bool last = ew_shards_in(job, EW_DONE) + 1 == job->shard_count;
    pthread_mutex_unlock(&jobs->lock);
    return add_shard(t, job, name, ew_bundle_find(b, "sums"), last);
}

ew_status ew_remote_fail(ew_task *t, ew_jobs *jobs, ew_shard_name name, const json_t *problem) {
    ew_job *job;
    ew_error error = ew_error_of(problem);
    EW_TRY(find_open(t, jobs, name, &job));
    if (!job || !record_heartbeat(job, name, (ew_heartbeat){0}))
        return EW_OK;
    if (error.status == EW_CANCELLED)
        ew_job_release_shard(job, name.shard);
    else
        ew_job_end(job, error.status == EW_TIMEOUT ? (ew_error[]){ew_job_timeout_error(job)} : &error, NULL, 0);
    return EW_OK;
}

unsigned ew_shards_in(const ew_job *job, ew_shard_state state) {
    unsigned count = 0;
    for (unsigned i = 0; i < job->shard_count; i++)
        count += job->shards[i].state == state;
    return count;
}

void ew_job_release_shard(ew_job *job, size_t shard) {
    pthread_mutex_lock(&job->jobs->lock);
    if (job->shards[shard].state == EW_CLAIMED)
        job->shards[shard] = (ew_job_shard){.state = EW_SENT, .deaths = job->shards[shard].deaths};
    bool idle = job->stage == EW_RUNNING && ew_shards_in(job, EW_CLAIMED) == 0;
    if (idle)
        ew_job_set_stage(job, EW_QUEUED);
    pthread_mutex_unlock(&job->jobs->lock);
    if (idle)
        ew_job_store_state(job, "queued");
}
