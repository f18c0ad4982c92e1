/* Starting and stopping the job system, and taking up the stored jobs that never ended. */
#include <stdio.h>
#include <stdlib.h>

#include "server/app/log.h"
#include "server/app/secret.h"
#include "server/jobs/job.h"

static ew_status reopen(ew_task *t, ew_job *job, const json_t *row) {
    json_t *params;
    EW_TRY(ew_store_job_params(t, job->jobs->ctx->store, job->id, &params));
    EW_TRY(ew_job_set_params(job, params));
    EW_JSON(&job->owner, job->spec.inputs, json_incref(json_object_get(row, "inputs")));
    EW_TRY(ew_catalog_require(t, job->status.algorithm, &job->spec.algorithm));
    return ew_job_divide(t, job);
}

/* A job that cannot be taken up again fails, and does not keep the daemon from starting. No thread of the pool runs
 * yet. */
static ew_status restore(ew_task *t, ew_jobs *jobs, const json_t *row) {
    ew_token *token = ew_store_tokens(jobs->ctx->store);
    while (token && token->id != ew_json_integer_at(row, "token"))
        token = token->older;
    t->caller = token;
    ew_job *job = ew_job_new(t, jobs);
    EW_TRY(job ? ew_defer(t, ew_job_unref, job) : ew_failure(t));
    json_t *json;
    EW_JSON(&job->owner, json, json_incref(json_object_get(row, "record")));
    job->stored = true;
    job->status = ew_job_status_from_json(json);
    snprintf(job->status.filed_under, sizeof job->status.filed_under, "%s", ew_json_string_at(row, "filed_under"));
    snprintf(job->id, sizeof job->id, "%s", ew_json_string_at(json, "id"));
    if (ew_json_string_at(json, "name"))
        snprintf(job->name, sizeof job->name, "%s", ew_json_string_at(json, "name"));
    snprintf(job->key, sizeof job->key, "%s", ew_json_string_at(row, "key"));
    ew_status status = reopen(t, job, row);
    ew_job_enqueue(job, (ew_waiter){0});
    if (status != EW_OK)
        ew_job_end(job, &t->error, NULL, 0);
    ew_task_recover(t);
    ew_job_suspect(job, ew_json_integer_at(row, "crashes"), ew_json_integer_at(row, "excused"));
    return EW_OK;
}

static ew_status start(ew_task *t, ew_jobs *jobs) {
    json_t *rows;
    if (!(jobs->journal = ew_journal_open()))
        return ew_out_of_memory(t);
    EW_TRY(ew_store_keep_jobs(t, jobs->ctx->store, jobs->options->keep_jobs));
    EW_TRY(ew_random_text(t, jobs->instance, sizeof jobs->instance - 1));
    /* A job that workers were computing did not cause the daemon's crash. */
    EW_TRY(ew_store_requeue(t, jobs->ctx->store, !jobs->options->nats));
    EW_TRY(ew_store_queued(t, jobs->ctx->store, &rows));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        ew_scope scope = ew_scope_open(t);
        EW_TRY(restore(t, jobs, json_array_get(rows, i)));
        ew_scope_close(t, scope);
    }
    unsigned threads = jobs->options->workers + 1; /* the last is for the spare slot */
    for (; jobs->started < threads; jobs->started++)
        if (pthread_create(&jobs->threads[jobs->started], NULL, ew_run_queue, jobs) != 0)
            return ew_fail(t, EW_INTERNAL, "Cannot start %u workers.", threads);
    jobs->expiring = pthread_create(&jobs->expirer, NULL, ew_run_expiry, jobs) == 0;
    return jobs->expiring ? EW_OK : ew_fail(t, EW_INTERNAL, "Cannot start a thread.");
}

ew_status ew_jobs_open(ew_task *t, ew_context *ctx, const ew_options *options, ew_jobs **opened) {
    ew_jobs *jobs = *opened = malloc(sizeof *jobs + (options->workers + 1) * sizeof *jobs->threads);
    if (!jobs)
        return ew_out_of_memory(t);
    *jobs = (ew_jobs){.ctx = ctx,
                      .options = options,
                      .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                      .work = PTHREAD_COND_INITIALIZER,
                      .dispatch = PTHREAD_COND_INITIALIZER,
                      .expiry = PTHREAD_COND_INITIALIZER};
    ew_task own;
    ew_task_open(&own, &ctx->budget, NULL);
    ew_status status = start(&own, jobs);
    ew_task_close(&own);
    return status == EW_OK ? EW_OK : ew_fail_remedy(t, status, own.error.remedy, "%s", own.error.detail);
}

void ew_jobs_stop(ew_jobs *jobs) {
    pthread_mutex_lock(&jobs->lock);
    jobs->stopping = true;
    for (ew_job *job = jobs->oldest; job; job = job->newer) {
        if (job->task)
            ew_task_cancel(job->task);
        pthread_cond_broadcast(&job->ended);
    }
    pthread_cond_broadcast(&jobs->work);
    pthread_cond_broadcast(&jobs->dispatch);
    pthread_cond_broadcast(&jobs->expiry);
    pthread_mutex_unlock(&jobs->lock);

    ew_task t;
    ew_task_open(&t, &jobs->ctx->budget, NULL);
    if (ew_store_requeue(&t, jobs->ctx->store, false) != EW_OK)
        ew_log("the stop cannot be recorded as clean: %s", t.error.detail);
    ew_task_close(&t);
}

void ew_jobs_close(ew_jobs *jobs) {
    for (unsigned i = 0; i < jobs->started; i++)
        pthread_join(jobs->threads[i], NULL);
    if (jobs->expiring)
        pthread_join(jobs->expirer, NULL);
    while (jobs->oldest)
        ew_job_unref(jobs->oldest);
    for (ew_lane *next; jobs->lanes; jobs->lanes = next) {
        next = jobs->lanes->next;
        free(jobs->lanes);
    }
    ew_journal_close(jobs->journal);
    free(jobs);
}

ew_journal *ew_jobs_journal(const ew_jobs *jobs) {
    return jobs->journal;
}

ew_job_counts ew_jobs_count(ew_jobs *jobs, const ew_token *token) {
    ew_job_counts sum = {0};
    pthread_mutex_lock(&jobs->lock);
    for (const ew_lane *lane = jobs->lanes; lane; lane = lane->next) {
        const ew_job_counts *c = &lane->counts;
        if (!token || lane->token == token)
            sum = (ew_job_counts){sum.queued + c->queued, sum.running + c->running,     sum.succeeded + c->succeeded,
                                  sum.failed + c->failed, sum.cancelled + c->cancelled, sum.seconds + c->seconds};
    }
    pthread_mutex_unlock(&jobs->lock);
    return sum;
}
