/* Finding a job wherever it is: in memory, in the cache or in the store. */
#include <stdio.h>

#include "core/base/wait.h"
#include "server/errors/problem.h"
#include "server/jobs/job.h"

static const double POLL_SECONDS = 0.05;

/* Needs the lock. */
static ew_job *find_visible(const ew_task *t, const ew_jobs *jobs, const char *id) {
    ew_job *job = ew_job_find(jobs, id);
    return job && ew_token_owns(ew_caller(t), job->status.filed_under) ? job : NULL;
}

/* Gives the job's id and, if it is in memory, the job, which the task then refers to. */
static ew_status locate(ew_task *t, ew_jobs *jobs, const char *name, const char **id, ew_job **job) {
    json_t *row = NULL;
    if (strncmp(name, "j_", 2) != 0)
        EW_TRY(ew_store_job(t, jobs->ctx->store, EW_BY_NAME, name, &row));
    *id = row ? ew_json_string_at(json_object_get(row, "record"), "id") : name;
    pthread_mutex_lock(&jobs->lock);
    if ((*job = find_visible(t, jobs, *id)))
        (*job)->references++;
    pthread_mutex_unlock(&jobs->lock);
    return *job ? ew_defer(t, ew_job_unref, *job) : EW_OK;
}

static ew_status await(ew_task *t, ew_job *job, ew_waiter waiter, json_t **json) {
    ew_jobs *jobs = job->jobs;
    double until = ew_now() + waiter.seconds;
    bool gone = false;
    pthread_mutex_lock(&jobs->lock);
    while (job->stage != EW_ENDED && !jobs->stopping && !gone && ew_now() < until) {
        ew_wait_until(&job->ended, &jobs->lock, EW_MIN(until, ew_now() + POLL_SECONDS));
        gone = job->stage != EW_ENDED && waiter.gone && waiter.gone(waiter.context);
    }
    bool interrupted = job->stage != EW_ENDED && jobs->stopping && waiter.seconds > 0;
    json_t *now = ew_job_json(job);
    pthread_mutex_unlock(&jobs->lock);
    EW_JSON(t, *json, now);
    if (gone)
        return ew_fail(t, EW_CANCELLED, "The client has left.");
    return interrupted ? ew_fail(t, EW_BUSY, "The daemon is stopping. Stored jobs run again when it starts.") : EW_OK;
}

/* Names move, and only the store knows where they are. The same goes for sizes and for expiry. */
static ew_status take_from_store(ew_task *t, json_t *json, const json_t *stored) {
    static const char *const members[] = {"name", "bytes", "expires_at"};
    for (size_t i = 0; stored && i < EW_COUNT(members); i++)
        EW_TRY(ew_json_set(t, json, members[i], json_incref(json_object_get(stored, members[i]))));
    return EW_OK;
}

ew_status ew_jobs_get(ew_task *t, ew_jobs *jobs, const char *name, ew_waiter waiter, json_t **json) {
    const char *id;
    ew_job *job;
    json_t *row;
    EW_TRY(locate(t, jobs, name, &id, &job));
    EW_TRY(job ? await(t, job, waiter, json) : ew_unstored_json(t, jobs->ctx, id, json));
    if (job ? !job->stored : *json != NULL)
        return EW_OK;
    EW_TRY(ew_store_job(t, jobs->ctx->store, EW_BY_ID, id, &row));
    json_t *stored = json_object_get(row, "record");
    if (job)
        return take_from_store(t, *json, stored);
    *json = stored;
    return stored ? EW_OK : ew_no_job(t, name);
}

ew_status ew_find_result(ew_task *t, ew_jobs *jobs, const json_t *json, const ew_result **result, int64_t *bundle) {
    const char *id = ew_json_string_at(json, "id"), *state = ew_json_string_at(json, "state");
    if (!ew_job_has_ended(json))
        return ew_fail(t, EW_NOT_READY, "The job %s is still %s. GET /v1/jobs/%s?wait=60 waits for it.", id, state, id);
    if (strcmp(state, "cancelled") == 0)
        return ew_fail(t, EW_CANCELLED, "The job %s was cancelled, and has no result.", id);
    if (strcmp(state, "failed") == 0)
        return ew_problem_raise(t, json_object_get(json, "error"));
    if (!bundle) {
        EW_TRY(ew_load_result(t, jobs->ctx, id, 0, result));
        if (*result)
            return EW_OK;
    }
    json_t *row;
    EW_TRY(ew_store_job(t, jobs->ctx->store, EW_BY_ID, id, &row));
    if (bundle)
        *bundle = ew_json_integer_at(row, "result");
    EW_TRY(ew_load_result(t, jobs->ctx, id, ew_json_integer_at(row, "result"), result));
    if (!*result)
        EW_TRY(ew_unstored_successor(t, jobs->ctx, id, result));
    return *result ? EW_OK : ew_no_job(t, id);
}

ew_status ew_jobs_result(ew_task *t, ew_jobs *jobs, const json_t *json, const ew_result **result) {
    return ew_find_result(t, jobs, json, result, NULL);
}

/* Needs the lock. */
static json_t *listed_now(const ew_job *job) {
    json_t *json = ew_job_json(job), *listed = ew_listed_job(json);
    json_decref(json);
    return listed;
}

/* The store has an unfinished job as it was submitted. */
static ew_status refresh_listed(ew_task *t, ew_jobs *jobs, json_t *json) {
    pthread_mutex_lock(&jobs->lock);
    const ew_job *job = ew_job_find(jobs, ew_json_string_at(json, "id"));
    json_t *now = job ? listed_now(job) : NULL;
    pthread_mutex_unlock(&jobs->lock);
    ew_status status = now ? take_from_store(t, now, json) : EW_OK;
    json_object_update_new(json, now);
    return status;
}

ew_status ew_jobs_list(ew_task *t, ew_jobs *jobs, ew_job_filter filter, json_t **page) {
    json_t *unstored;
    char number[24];
    EW_JSON(t, unstored, json_object());
    pthread_mutex_lock(&jobs->lock);
    for (const ew_job *job = jobs->oldest; job; job = job->newer)
        if (!job->stored && job->stage != EW_ENDED && ew_token_owns(ew_caller(t), job->status.filed_under)) {
            snprintf(number, sizeof number, "%" PRIu64, job->number);
            json_object_set_new(unstored, number, listed_now(job));
        }
    pthread_mutex_unlock(&jobs->lock);
    EW_TRY(ew_store_jobs(t, jobs->ctx->store, filter, unstored, page));

    size_t i;
    json_t *json;
    json_array_foreach(json_object_get(*page, "jobs"), i, json) {
        if (!ew_job_has_ended(json))
            EW_TRY(refresh_listed(t, jobs, json));
    }
    return EW_OK;
}

ew_status ew_jobs_cancel(ew_task *t, ew_jobs *jobs, const char *name) {
    const char *id;
    ew_job *job;
    EW_TRY(locate(t, jobs, name, &id, &job));
    if (job)
        ew_job_cancel(job);
    return EW_OK;
}
