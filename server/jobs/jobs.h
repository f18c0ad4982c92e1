/* Jobs: submitting, running and finding them. There are three things to know:
 *
 * - A request (ew_job_request) is what a client asks for, with graphs and other jobs given by name.
 * - A job is a request whose names have been bound to pinned data. From then on it is a pure function of that data, so
 * it can be interrupted, restarted or answered from an earlier result, and nobody can tell.
 * - A result is what a job that succeeded has made.
 *
 * A job is known by its id, or by its name. Functions that give `json` give the job as the API shows it, and that
 * belongs to the task. Each works for the task's caller, to whom other teams' jobs are absent (server/access/token.h).
 * docs/architecture.md has the diagram of a job's states. */
#pragma once

#include "core/catalog/catalog.h"
#include "server/app/options.h"
#include "server/cache/context.h"
#include "server/jobs/journal.h"

typedef struct ew_jobs ew_jobs;

/* Starts the threads that run jobs, and queues the stored jobs that never ended. `t` is only for the error; after one,
 * stop and close *jobs unless it is NULL. */
ew_status ew_jobs_open(ew_task *t, ew_context *ctx, const ew_options *options, ew_jobs **jobs);

/* Records a clean stop, interrupts what runs and wakes all who wait. Then, once they have left, close. */
void ew_jobs_stop(ew_jobs *jobs);
void ew_jobs_close(ew_jobs *jobs);

/* A client that waits for a job, for `seconds` at most. */
typedef struct {
    double seconds;
    bool (*gone)(void *context); /* asked now and then whether the client has left; may be NULL */
    void *context;
} ew_waiter;

typedef struct {
    const ew_algorithm *algorithm;
    const char *graph;
    const json_t *params;
    const char *name;        /* or NULL */
    bool replace;            /* takes the name from another job, on success */
    int64_t expires_in;      /* milliseconds from its end until it is deleted, or 0 */
    const char *request_id;  /* for the log */
    const char *idempotency; /* the Idempotency-Key, or NULL */
    bool stored;             /* on disk before this returns */
    bool reuse;              /* an equal job, finished or not, will do */
    ew_waiter waiter;        /* if it will wait at all, the job may run on the calling thread */

    /* May refuse the revision of `graph` that the job is about to be bound to. It gets the context of `waiter`. */
    ew_status (*check_revision)(ew_task *t, void *context, int64_t revision);
} ew_job_request;

/* Gives the id of the job that answers the request, and its result if that is at hand already, or else NULL. Until the
 * task's scope closes it counts as a client of the job. An unstored job is cancelled when its last client leaves,
 * unless it was released. */
ew_status ew_jobs_submit(ew_task *t, ew_jobs *jobs, const ew_job_request *request, const char **id,
                         const ew_result **result);
void ew_jobs_release(ew_jobs *jobs, const char *id);

/* The job as it is once it ends, or once the waiter's time is up. Errors, here and below: EW_NOT_FOUND. */
ew_status ew_jobs_get(ew_task *t, ew_jobs *jobs, const char *job, ew_waiter waiter, json_t **json);

/* Whether a job, as the API shows it, has succeeded, failed or been cancelled. */
bool ew_job_has_ended(const json_t *json);

/* The result of a job that ew_jobs_get() gave. Errors: EW_NOT_READY, EW_CANCELLED, or the error that the job failed
 * with. */
ew_status ew_jobs_result(ew_task *t, ew_jobs *jobs, const json_t *json, const ew_result **result);

/* {"jobs": [job], "total"}: the stored jobs, and the unstored ones that have not ended. */
ew_status ew_jobs_list(ew_task *t, ew_jobs *jobs, ew_job_filter filter, json_t **page);

/* Cancelling a job that has ended changes nothing. */
ew_status ew_jobs_cancel(ew_task *t, ew_jobs *jobs, const char *job);
ew_status ew_jobs_delete(ew_task *t, ew_jobs *jobs, const char *job);

/* Deletes the jobs that ew_jobs_list() would list on all its pages, in several transactions. */
ew_status ew_jobs_delete_all(ew_task *t, ew_jobs *jobs, ew_job_filter filter, size_t *count);

/* It hears of every job that outlasts its request: one that is stored, or was released. */
ew_journal *ew_jobs_journal(const ew_jobs *jobs);

/* Errors: EW_FORBIDDEN, unless the job is a run of the caller's, or one that has ended without being stored. */
ew_status ew_jobs_cancel_as_reader(ew_task *t, ew_jobs *jobs, const char *id);

/* How many jobs wait and run now, and how many have ended since the start. */
typedef struct {
    size_t queued, running, succeeded, failed, cancelled;
    double seconds; /* that those which have ended ran for */
} ew_job_counts;

/* Those of one token, or of all if that is NULL. */
ew_job_counts ew_jobs_count(ew_jobs *jobs, const ew_token *token);
