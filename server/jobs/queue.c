/* Running jobs. Every attempt at a job goes through execute(), on one of two kinds of thread. A thread of the pool
 * takes the next queued job when there is a slot for it. The thread of a client that waits runs that client's own job:
 * in a slot if one is free, and else on trial, for a short time after which the job is interrupted and queued.
 * schedule.c says which job is next. */
#include <assert.h>
#include <math.h>

#include "core/base/wait.h"
#include "server/jobs/job.h"

/* When every slot is taken, a job may still run on its client's thread for a while, so that a short one passes the
 * long ones. A trial that runs out is wasted work, so only a few of a token's at a time get the long one. */
static const double SHORT_TRIAL_SECONDS = 0.03, LONG_TRIAL_SECONDS = 2;
enum { MAX_LONG_TRIALS = 2 };

/* A running job waits for memory that requests hold, or that others are freeing, for this long and for as long as its
 * earlier attempts took, up to a limit. Then it unwinds, in case they are waiting for its own. */
static const double MIN_PATIENCE_SECONDS = 2, MAX_PATIENCE_SECONDS = 30;

/* How long a job that was refused memory waits before it tries again: a running upload shows in no job's count. */
static const double RETRY_SECONDS = 0.2;

/* Computes the result and puts it where it belongs. */
static ew_status compute(ew_task *t, ew_job *job, const ew_result **result, int64_t *bundle) {
    ew_context *ctx = job->jobs->ctx;
    ew_result fresh;
    ew_job_spec spec;
    EW_TRY(ew_job_load_spec(t, job, &spec));
    EW_TRY(ew_compute(t, ctx, &spec, NULL, &fresh));
    if (job->stored)
        EW_TRY(ew_store_result(t, ctx, &fresh, bundle));
    EW_TRY(ew_keep_result(t, ctx, job->id, &fresh));

    /* Those who wait for the job must find its result, however short of memory the cache is. */
    if (ew_load_result(&job->owner, ctx, job->id, 0, result) != EW_OK)
        return ew_out_of_memory(t);
    return *result ? EW_OK : ew_fail(t, EW_CANCELLED, "The job was deleted.");
}

/* A job that was refused memory gets EW_BUSY and tries again, unless the budget can never give it enough. */
static ew_status classify_refusal(ew_task *t, const ew_job *job) {
    ew_jobs *jobs = job->jobs;
    pthread_mutex_lock(&jobs->lock);
    size_t needs = ew_job_least_budget(job, t->wanted);
    pthread_mutex_unlock(&jobs->lock);
    if (needs <= jobs->ctx->budget.limit)
        return EW_BUSY;
    ew_task_recover(t);
    return ew_fail_too_large(t, needs);
}

/* Computes the job and ends it, unless it was interrupted and must run again. Whoever cancels a task has ended its job
 * already, or needs its memory, or is stopping the daemon, or is a client that left and may not have been the last. */
static ew_status attempt(ew_task *t, ew_job *job, double trial) {
    bool on_trial = trial > 0 && (job->timeout == 0 || trial < job->timeout);
    t->deadline = on_trial ? job->started + trial : job->timeout > 0 ? job->started + job->timeout : 0;
    const ew_result *result = NULL;
    int64_t bundle = 0;
    ew_job_store_state(job, "running");
    ew_status status = compute(t, job, &result, &bundle);
    if (status == EW_TIMEOUT && !on_trial)
        t->error = ew_job_timeout_error(job);
    if (status == EW_BUSY)
        status = classify_refusal(t, job);
    if (status == EW_BUSY || status == EW_CANCELLED || (status == EW_TIMEOUT && on_trial))
        ew_job_store_state(job, "queued");
    else if (!ew_job_end(job, status == EW_OK ? NULL : &t->error, result, bundle))
        ew_drop_result(job->jobs->ctx, job->id, true);
    return status;
}

static void attach_task(ew_job *job, ew_task *t, bool on_trial) {
    job->task = t;
    job->on_trial = on_trial;
    job->claimed = 0;
    job->preempted = false;
    job->next_running = job->jobs->running;
    job->jobs->running = job;
}

static void detach_task(ew_job *job) {
    ew_job **link = &job->jobs->running;
    while (*link != job)
        link = &(*link)->next_running;
    *link = job->next_running;
    job->task = NULL;
}

/* Queues an interrupted job again, unless it ends meanwhile. One that kept others from memory while it waited for
 * `waited` seconds leaves them as long. Called and left with the lock held. */
static void requeue(ew_job *job, size_t needs, double waited) {
    ew_jobs *jobs = job->jobs;
    if (!jobs->stopping) {
        pthread_mutex_unlock(&jobs->lock);
        ew_job_spill(job);
        pthread_mutex_lock(&jobs->lock);
    }
    if (job->stage != EW_RUNNING)
        return;
    ew_job_set_stage(job, EW_QUEUED);
    job->needs = EW_MAX(job->needs, needs);
    job->retry_at = needs ? ew_now() + RETRY_SECONDS + waited : 0;
    job->lost_seconds += ew_now() - job->started;
}

/* Runs a queued job, for `trial` seconds at most unless that is 0. Called and left with the lock held. */
static void execute(ew_job *job, double trial, ew_waiter waiter) {
    assert(job->stage == EW_QUEUED);
    ew_jobs *jobs = job->jobs;
    int patience = trial > 0 ? 0 : (int)(1000 * fmin(MIN_PATIENCE_SECONDS + job->lost_seconds, MAX_PATIENCE_SECONDS));
    ew_task t;
    ew_task_open(&t, &jobs->ctx->budget, jobs->ctx->pool);
    t.abandoned = job->stored ? NULL : waiter.gone;
    t.abandoned_context = waiter.context;
    t.patience = patience;
    t.memory_limit = job->lane->token->limits.job_memory;
    t.caller = job->lane->token;
    t.may_wait = ew_job_may_wait;
    t.may_wait_context = job;
    ew_job_start(job);
    job->references++;
    attach_task(job, &t, trial > 0);
    ew_excuse_suspect(jobs);
    pthread_mutex_unlock(&jobs->lock);

    ew_status status = attempt(&t, job, trial);
    ew_task_cancel(&t); /* which tells a job that waits that this memory is on its way */
    ew_scope_close(&t, 0);

    pthread_mutex_lock(&jobs->lock);
    detach_task(job);
    if (job->stage == EW_RUNNING)
        requeue(job, status == EW_BUSY || job->preempted ? t.wanted : 0, t.patience <= 0 ? patience / 1000.0 : 0);
    ew_task_close(&t);
    ew_job_unref_locked(job);
}

static void run_in_slot(ew_job *job, ew_waiter waiter) {
    ew_jobs *jobs = job->jobs;
    ew_lane *lane = job->lane;
    lane->last_turn = ++jobs->turns;
    lane->slots++;
    jobs->slots++;
    execute(job, 0, waiter);
    jobs->slots--;
    lane->slots--;
}

static void run_on_trial(ew_job *job, ew_waiter waiter) {
    ew_lane *lane = job->lane;
    bool at_length = lane->long_trials < MAX_LONG_TRIALS;
    lane->long_trials += at_length;
    execute(job, fmin(waiter.seconds, at_length ? LONG_TRIAL_SECONDS : SHORT_TRIAL_SECONDS), waiter);
    lane->long_trials -= at_length;
}

void *ew_run_queue(void *context) {
    ew_jobs *jobs = context;
    pthread_mutex_lock(&jobs->lock);
    while (!jobs->stopping) {
        ew_job *job = ew_next_job(jobs);
        if (job) {
            if (jobs->queued_here > 1) /* this thread may have been the only one that watched the others */
                pthread_cond_signal(&jobs->work);
            run_in_slot(job, (ew_waiter){0});
        } else if (jobs->queued_here) {
            ew_wait_until(&jobs->work, &jobs->lock, ew_now() + RETRY_SECONDS / 2);
        } else {
            pthread_cond_wait(&jobs->work, &jobs->lock);
        }
    }
    pthread_mutex_unlock(&jobs->lock);
    return NULL;
}

/* Whether a new job finds a slot that no queued one is in line for. It is first in line if its token has no other. */
static bool has_slot(const ew_job *job) {
    const ew_lane *lane = job->lane;
    unsigned slots = ew_free_slots(job->jobs, lane);
    return job->jobs->queued_here < slots ||
           (slots && lane->token->role == EW_WRITER && lane->slots == 0 && lane->counts.queued == 0);
}

static bool runs_here(const ew_job *job) {
    return !job->shards && !job->jobs->stopping && !ew_job_is_held_back(job) &&
           !ew_lane_is_at_limit(job->jobs, job->lane);
}

static void add_to_list(ew_job *job) {
    ew_jobs *jobs = job->jobs;
    job->references++;
    job->number = ++jobs->submitted;
    job->older = jobs->newest;
    *(job->older ? &job->older->newer : &jobs->oldest) = job;
    jobs->newest = job;
    ew_job_set_stage(job, EW_QUEUED);
}

/* A client that will wait to the end runs the job itself if there is a slot, which spares two switches of thread. */
const ew_result *ew_job_enqueue(ew_job *job, ew_waiter waiter) {
    ew_jobs *jobs = job->jobs;
    ew_task_detach(&job->owner);
    ew_task_detach(&job->resident);
    job->footprint = job->owner.owned;
    pthread_mutex_lock(&jobs->lock);
    bool starts_now = jobs->started && runs_here(job) && (has_slot(job) || waiter.seconds > 0);
    if (job->resident.held && !starts_now) {
        pthread_mutex_unlock(&jobs->lock);
        ew_job_spill(job);
        pthread_mutex_lock(&jobs->lock);
    }
    bool room = has_slot(job), here = runs_here(job);
    add_to_list(job);
    if (here && room && isinf(waiter.seconds))
        run_in_slot(job, waiter);
    else if (here && !room && waiter.seconds > 0)
        run_on_trial(job, waiter);
    const ew_result *result = job->result;
    bool waiting = jobs->queued_here > 0;
    pthread_mutex_unlock(&jobs->lock);
    if (waiting)
        pthread_cond_signal(&jobs->work);
    return result;
}
