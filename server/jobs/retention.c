/* Deleting jobs: one, all that pass a filter, and those whose time is up. */
#include "core/base/wait.h"
#include "server/jobs/job.h"

/* The wall clock may be set while the thread sleeps; and jobs that expire close together go in one write. */
static const double LONGEST_SLEEP_SECONDS = 60, SHORTEST_SLEEP_SECONDS = 0.1, RETRY_SECONDS = 5;

/* Takes out of memory the jobs that have been deleted, given by id as ew_store_delete_jobs() gives them. */
static ew_status forget(ew_task *t, ew_jobs *jobs, json_t *gone) {
    ew_job **found;
    size_t count = 0;
    EW_NEW(t, found, json_object_size(gone));
    pthread_mutex_lock(&jobs->lock);
    for (ew_job *job = jobs->newest; job; job = job->older)
        if (json_object_get(gone, job->id)) {
            job->deleted = true;
            job->references++;
            found[count++] = job;
        }
    pthread_mutex_unlock(&jobs->lock);
    for (size_t i = 0; i < count; i++) { /* the newest first, so that none starts in the slot of another */
        ew_job_cancel(found[i]);
        ew_job_unref(found[i]);
    }

    const char *id;
    const json_t *job;
    json_object_foreach(gone, id, job) {
        ew_unstored_drop(jobs->ctx, id);
        ew_drop_result(jobs->ctx, id, true);
        if (ew_json_string_at(job, "filed_under"))
            ew_journal_add(jobs->journal,
                           (ew_event){id, ew_json_string_at(job, "name"), ew_json_string_at(job, "filed_under"),
                                      ew_json_string_at(job, "algorithm"), "deleted", ew_json_string_at(job, "graph"),
                                      ew_json_integer_at(job, "revision")});
    }
    return EW_OK;
}

ew_status ew_jobs_delete(ew_task *t, ew_jobs *jobs, const char *name) {
    json_t *json, *gone;
    EW_TRY(ew_jobs_get(t, jobs, name, (ew_waiter){0}, &json));
    const char *id = ew_json_string_at(json, "id");
    EW_TRY(ew_jobs_cancel(t, jobs, id));
    EW_TRY(ew_store_delete_job(t, jobs->ctx->store, id, &gone));
    if (json_object_size(gone) == 0)
        EW_TRY(ew_json_set(t, gone, id, json_object()));
    return forget(t, jobs, gone);
}

static ew_status delete_stored(ew_task *t, ew_jobs *jobs, ew_job_filter filter, size_t *count) {
    for (size_t deleted = EW_DELETION_BATCH; deleted == EW_DELETION_BATCH; *count += deleted) {
        json_t *gone;
        ew_scope scope = ew_scope_open(t);
        EW_TRY(ew_store_delete_jobs(t, jobs->ctx->store, filter, &gone));
        EW_TRY(forget(t, jobs, gone));
        deleted = json_object_size(gone);
        ew_scope_close(t, scope);
    }
    return EW_OK;
}

/* Cancelling a running job starts a queued one, which must not then be taken for one of those that were running. So
 * the unstored jobs are listed first and cancelled last, and the store is not asked again after a short batch. */
ew_status ew_jobs_delete_all(ew_task *t, ew_jobs *jobs, ew_job_filter filter, size_t *count) {
    ew_job_filter unstored = filter;
    json_t *page, *gone, *json;
    size_t i;
    unstored.limit = INT32_MAX;
    unstored.only_unstored = true;
    EW_TRY(ew_jobs_list(t, jobs, unstored, &page));
    EW_JSON(t, gone, json_object());
    json_array_foreach(json_object_get(page, "jobs"), i, json) {
        EW_TRY(ew_json_set(t, gone, ew_json_string_at(json, "id"), json_object()));
    }
    *count = json_object_size(gone);
    EW_TRY(delete_stored(t, jobs, filter, count));
    json_array_foreach(json_object_get(page, "jobs"), i, json) {
        EW_TRY(ew_jobs_cancel(t, jobs, ew_json_string_at(json, "id")));
    }
    return forget(t, jobs, gone);
}

/* Deletes some of the jobs that have expired, and gives the seconds until it should look again. */
static ew_status expire_some(ew_task *t, ew_jobs *jobs, double *seconds) {
    json_t *gone;
    int64_t next, now = ew_wall_clock();
    EW_TRY(ew_store_next_expiry(t, jobs->ctx->store, &next));
    *seconds = EW_MIN((double)(next - now) / 1e6, LONGEST_SLEEP_SECONDS);
    if (next > now) {
        *seconds = EW_MAX(*seconds, SHORTEST_SLEEP_SECONDS);
        return EW_OK;
    }
    *seconds = 0;
    EW_TRY(ew_store_expire_jobs(t, jobs->ctx->store, now, &gone));
    ew_log("expired jobs=%zu", json_object_size(gone));
    return forget(t, jobs, gone);
}

void *ew_run_expiry(void *object) {
    ew_jobs *jobs = object;
    for (bool stopping = false; !stopping;) {
        ew_task t;
        double seconds = 0;
        ew_task_open(&t, &jobs->ctx->budget, NULL);
        if (expire_some(&t, jobs, &seconds) != EW_OK) {
            ew_log("expired jobs stay for now: %s", t.error.detail);
            seconds = RETRY_SECONDS;
        }
        ew_task_close(&t);
        pthread_mutex_lock(&jobs->lock);
        if (!jobs->stopping && !jobs->expiry_changed)
            ew_wait_until(&jobs->expiry, &jobs->lock, ew_now() + seconds);
        jobs->expiry_changed = false;
        stopping = jobs->stopping;
        pthread_mutex_unlock(&jobs->lock);
    }
    return NULL;
}
