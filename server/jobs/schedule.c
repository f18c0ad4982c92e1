/* Which job may run, and which gives way when memory is short. All but ew_job_may_wait() need the lock.
 *
 * Slots. --workers jobs run at once, each in a slot. Each token's jobs wait in a lane of their own, and a free slot
 * goes to the lane that has fewest, or among equals to the one whose last turn is longest ago. When all are taken there
 * is one spare slot, for a write token that has none. So a small job does not wait for the end of another token's long
 * ones.
 *
 * Memory. No job knows its needs in advance, so conflicts are settled as they arise, by wound-wait (Rosenkrantz,
 * Stearns and Lewis, "System Level Concurrency Control for Distributed Database Systems", 1978). Write tokens' jobs
 * rank above read tokens', and older ones above newer. A job that is short of memory preempts jobs of lower rank, and
 * waits while they unwind. If those of higher rank hold what it needs, it unwinds itself, and stays queued until they
 * leave room. So the first in rank always gets its memory, and is never restarted for another job's sake.
 *
 * The jobs of a prefix share its limit `job_memory` by the same rule. There a job keeps its claim to the most that it
 * has held, and does not wait for those that it preempts, for they take no more. */
#include <stdlib.h>

#include "server/errors/status.h"
#include "server/jobs/job.h"

/* What the budget holds that belongs to no job: the JSON that a request holds, and the like. */
enum { SLACK = 256 << 10 };

/* Of the budget, the small parameters of one token's queued jobs may take at most this fraction. */
enum { OWN_QUEUE_DIVISOR = 4, QUEUE_DIVISOR = 16 };

static bool outranks(const ew_job *job, const ew_job *other) {
    ew_role role = job->lane->token->role;
    return role != other->lane->token->role ? role == EW_WRITER : job->number < other->number;
}

/* Whether the running jobs of higher rank leave it so many bytes. None do while one of them is waiting for more. */
static bool fits_beside_higher_ranks(const ew_job *job, size_t bytes) {
    for (const ew_job *other = job->jobs->running; other; other = other->next_running) {
        if (!outranks(other, job))
            continue;
        if (other->task->awaited)
            return false;
        bytes += EW_MAX((size_t)other->task->held, other->needs);
    }
    return bytes <= job->jobs->ctx->budget.limit;
}

static bool share_prefix(const ew_lane *lane, const ew_lane *other) {
    return strcmp(lane->token->prefix, other->token->prefix) == 0;
}

/* The same within its prefix and its token's `job_memory`. */
static bool fits_in_prefix(const ew_job *job, size_t bytes) {
    size_t limit = job->lane->token->limits.job_memory;
    for (const ew_job *other = job->jobs->running; other && limit; other = other->next_running)
        if (share_prefix(job->lane, other->lane) && outranks(other, job) && !other->task->cancelled)
            bytes += other->claimed;
    return !limit || bytes <= limit;
}

static void preempt(ew_job *job) {
    job->preempted = true;
    ew_task_cancel(job->task);
}

/* Whether the job may hold so many bytes of its prefix's. It preempts those that then no longer fit. */
static bool claim(ew_job *job, size_t bytes) {
    if (!fits_in_prefix(job, bytes))
        return false;
    job->claimed = EW_MAX((size_t)job->claimed, bytes);
    for (;;) {
        ew_job *first = NULL; /* in rank, for without it those below it may fit */
        for (ew_job *other = job->jobs->running; other; other = other->next_running)
            if (share_prefix(job->lane, other->lane) && outranks(job, other) && !other->task->cancelled &&
                !fits_in_prefix(other, other->claimed) && (!first || outranks(other, first)))
                first = other;
        if (!first)
            return true;
        preempt(first);
    }
}

/* Preempts the largest job of lower rank, unless enough is being freed already, or all of them would not be enough. */
static void preempt_for(const ew_job *job, size_t lacking) {
    size_t freeing = 0, preemptible = 0;
    ew_job *largest = NULL;
    for (ew_job *other = job->jobs->running; other; other = other->next_running) {
        if (other->task->cancelled) {
            freeing += other->task->held;
        } else if (outranks(job, other)) {
            preemptible += other->task->held;
            largest = largest && largest->task->held > other->task->held ? largest : other;
        }
    }
    if (largest && freeing < lacking && freeing + preemptible >= lacking)
        preempt(largest);
}

/* What is held for a job outside its own task. */
static size_t overhead_of(const ew_job *job) {
    return job->client_bytes + job->footprint + job->resident.owned;
}

static bool make_room(ew_job *job, size_t wanted, size_t lacking) {
    if (job->on_trial || !fits_beside_higher_ranks(job, wanted + overhead_of(job)))
        return false;
    job->needs = EW_MAX(job->needs, wanted);
    preempt_for(job, lacking);
    return true;
}

bool ew_job_may_wait(void *context, size_t wanted, size_t lacking) {
    ew_job *job = context;
    bool only_claims = job->task->memory_limit && lacking == 0;
    if (only_claims && wanted <= job->claimed)
        return true;
    pthread_mutex_lock(&job->jobs->lock);
    bool goes_on = only_claims ? claim(job, wanted) : make_room(job, wanted, lacking);
    pthread_mutex_unlock(&job->jobs->lock);
    return goes_on;
}

size_t ew_job_least_budget(const ew_job *job, size_t wanted) {
    size_t bytes = wanted + overhead_of(job) + SLACK;
    for (const ew_job *other = job->jobs->oldest; other; other = other->newer)
        bytes += other != job && other->stage == EW_QUEUED && other->needs ? overhead_of(other) : 0;
    return bytes;
}

ew_lane *ew_lane_of(ew_jobs *jobs, ew_token *token) {
    ew_lane *lane = jobs->lanes;
    while (lane && lane->token != token)
        lane = lane->next;
    if (!lane && (lane = malloc(sizeof *lane))) {
        *lane = (ew_lane){token, TAILQ_HEAD_INITIALIZER(lane->jobs), .next = jobs->lanes};
        jobs->lanes = lane;
    }
    return lane;
}

/* A job that has been offered to workers counts, for they take it without asking. */
bool ew_lane_is_at_limit(const ew_jobs *jobs, const ew_lane *lane) {
    size_t running = 0, limit = lane->token->limits.running_jobs;
    for (const ew_lane *other = jobs->lanes; other && limit; other = other->next)
        if (share_prefix(lane, other))
            running += other->counts.running + other->offered;
    return limit && running >= limit;
}

unsigned ew_free_slots(const ew_jobs *jobs, const ew_lane *lane) {
    unsigned slots = jobs->options->workers;
    if (jobs->slots < slots)
        return slots - jobs->slots;
    return jobs->slots == slots && lane->token->role == EW_WRITER && lane->slots == 0;
}

static bool is_ready(const ew_job *job) {
    if (job->stage != EW_QUEUED || job->shards || ew_job_is_held_back(job))
        return false;
    return !job->needs || (ew_now() >= job->retry_at && fits_beside_higher_ranks(job, job->needs) &&
                           fits_in_prefix(job, EW_MIN(job->needs, job->lane->token->limits.job_memory)));
}

static bool goes_before(const ew_lane *lane, const ew_lane *other) {
    return lane->slots != other->slots ? lane->slots < other->slots : lane->last_turn <= other->last_turn;
}

ew_job *ew_next_job(const ew_jobs *jobs) {
    ew_job *next = NULL;
    for (const ew_lane *lane = jobs->lanes; lane && jobs->queued_here; lane = lane->next) {
        if (!lane->counts.queued || !ew_free_slots(jobs, lane) || (next && !goes_before(lane, next->lane)) ||
            ew_lane_is_at_limit(jobs, lane))
            continue;
        ew_job *job = TAILQ_FIRST(&lane->jobs);
        while (job && !is_ready(job))
            job = TAILQ_NEXT(job, in_lane);
        next = job ? job : next;
    }
    return next;
}

ew_status ew_check_queue(ew_task *t, const ew_jobs *jobs, const ew_lane *lane) {
    if (lane->counts.queued >= EW_MAX_QUEUED)
        return ew_fail(t, EW_QUEUE_FULL, "%d jobs are queued, which is the limit. Try again later.", EW_MAX_QUEUED);
    if (lane->queued_bytes >
        jobs->ctx->budget.limit / (lane->token == &ew_own_writer ? OWN_QUEUE_DIVISOR : QUEUE_DIVISOR))
        return ew_fail(t, EW_QUEUE_FULL, "%zu jobs are queued, which is all that --memory allows. Try again later.",
                       lane->counts.queued);
    return EW_OK;
}
