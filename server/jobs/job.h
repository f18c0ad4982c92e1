/* What the files of the job system share. A job is in memory from its submission until it has ended and nobody
 * looks at it. After that it is a row in the store or, if it was never stored, some entries in the cache. */
#pragma once

#include <sys/queue.h>

#include "server/app/log.h"
#include "server/jobs/compute.h"
#include "server/jobs/jobs.h"

enum { EW_MAX_QUEUED = 10000, EW_QUICK_RUNS = 1024, EW_ID_SIZE = 19, EW_KEY_SIZE = 33, EW_PHASE_SIZE = 48 };

/* A job is unlisted while its request is being bound. */
typedef enum { EW_UNLISTED, EW_QUEUED, EW_RUNNING, EW_ENDED } ew_job_stage;

/* A shard is published to NATS, claimed by a worker, and done when that worker has delivered. */
typedef enum { EW_UNSENT, EW_SENT, EW_CLAIMED, EW_DONE } ew_shard_state;

/* The part of a job that one worker computes. Most jobs have one shard, which is all of the job. */
typedef struct {
    ew_shard_state state;
    char worker[64];
    double heard; /* from its worker, on ew_now() */
    double progress;
    char phase[EW_PHASE_SIZE];
    unsigned deaths; /* of workers that had it */
} ew_job_shard;

/* What the API says of a job, but for its id and name. JSON is made of it only when somebody asks. It owns a reference
 * to each of its values, which may be NULL. */
typedef struct {
    char graph[EW_MAX_NAME_LENGTH + 1];
    char filed_under[EW_MAX_NAME_LENGTH + 1]; /* decides who sees the job, and is not shown */
    const char *algorithm, *state, *waiting_for;
    int64_t revision;
    int64_t created_at, started_at, finished_at; /* on ew_wall_clock(); 0 for not yet */
    double progress, seconds;
    char phase[EW_PHASE_SIZE]; /* empty for none */
    size_t peak;
    json_t *params, *summary, *notes, *error, *workers;
} ew_job_status;

/* The unfinished jobs of one token, and what they take up. All but `token` is guarded by the lock of `jobs`. */
typedef struct ew_lane {
    ew_token *token;
    TAILQ_HEAD(, ew_job) jobs; /* oldest first */
    ew_job_counts counts;
    size_t queued_bytes;
    unsigned slots;
    unsigned long_trials; /* in progress; see queue.c */
    unsigned offered;     /* jobs that wait in NATS for a worker */
    uint64_t last_turn;   /* when one of its jobs last got a slot, counted in turns */
    struct ew_lane *next;
} ew_lane;

typedef struct ew_job {
    ew_jobs *jobs;
    char id[EW_ID_SIZE];
    char key[EW_KEY_SIZE];               /* a digest of the spec: equal keys mean equal results */
    char request_id[EW_REQUEST_ID_SIZE]; /* of the request that made it; empty after a restart */
    ew_job_spec spec;
    char name[EW_MAX_NAME_LENGTH + 1]; /* that it was submitted with, or empty */
    bool stored;
    ew_lane *lane;
    double timeout;              /* the lesser of its parameter and its token's limit, or 0 */
    ew_task owner;               /* owns the spec, pins the inputs on disk, and pins the result */
    ew_task resident;            /* holds the inputs that are only in memory, until they are spilled */
    bool large_params;           /* they are resident; once they are spilled, spec.params is NULL */
    int64_t spilled_params;      /* the bundle that has them, if the job is not stored */
    size_t footprint;            /* the bytes that `owner` had when it was submitted */
    size_t client_bytes;         /* what the request holds that waits for its end */
    pthread_mutex_t ending_lock; /* held while it is being ended, which may take a write to disk */

    /* For a job that workers do. The sums of its shards are guarded by the store's lock on its id. */
    unsigned shard_count;
    uint64_t *sums;
    size_t sum_count;

    /* Guarded by the lock of `jobs`. */
    ew_job_shard *shards; /* NULL if it runs here */
    size_t peak;          /* on its workers */
    unsigned max_deaths;  /* that any one shard has seen */
    bool offered;         /* it is queued, and its shards have been published */
    struct ew_job *older, *newer, *next_running;
    TAILQ_ENTRY(ew_job) in_lane;
    uint64_t number;         /* in order of submission */
    ew_job_status status;    /* as it was when the job was submitted, until it ends */
    const ew_result *result; /* once it has succeeded here */
    ew_job_stage stage;
    pthread_cond_t ended;
    size_t references;
    size_t clients; /* the requests that are waiting for it */
    bool released;  /* it goes on without clients, for one was told to come back later */
    bool abandoned; /* its last client has left, and it is about to be cancelled */
    bool deleted;
    ew_task *task;  /* while it runs here */
    double started; /* on ew_now() */
    int64_t started_at;
    size_t needs;          /* the bytes that it needs, as far as refused allocations have shown */
    atomic_size_t claimed; /* of its prefix's `job_memory`, in this attempt; may be read without the lock */
    bool on_trial;         /* this attempt has no slot, and waits for no memory */
    bool preempted;        /* its task was cancelled to make room for another */
    double retry_at;       /* on ew_now(), after it was refused memory */
    double lost_seconds;   /* in attempts that were interrupted */
    int64_t crashes;       /* of the daemon, in a row, while it ran; see crashes.c */
    bool excused;          /* another job ran beside it, so its third crash is no proof */
    bool isolated;         /* it must run alone */
} ew_job;

typedef struct {
    char id[EW_ID_SIZE], key[EW_KEY_SIZE];
} ew_quick_run;

struct ew_jobs {
    ew_context *ctx;
    const ew_options *options;
    char instance[EW_ID_SIZE]; /* tells this run of the daemon from others */
    pthread_mutex_t lock;
    pthread_cond_t work, dispatch, expiry;
    ew_journal *journal;
    ew_job *oldest, *newest;
    ew_job *running; /* those that have a task */
    ew_lane *lanes;  /* one for each token that has submitted a job */
    uint64_t submitted, turns;
    size_t queued_here;                /* the queued jobs that are not for workers */
    unsigned started;                  /* threads */
    unsigned slots;                    /* that are taken */
    unsigned isolated;                 /* unfinished jobs that must run alone */
    ew_quick_run quick[EW_QUICK_RUNS]; /* a ring; see ew_unstored_note_answered() */
    size_t quick_count;
    bool stopping, dispatcher_has_work, expiry_changed, expiring;
    pthread_t expirer;   /* if `expiring` */
    pthread_t threads[]; /* one for each slot */
};

/* job.c: a job's life. */

/* A job with one reference, which is in no list yet, for the caller of `t`. Its two tasks are children of `t`. NULL on
 * failure. */
ew_job *ew_job_new(ew_task *t, ew_jobs *jobs);
void ew_job_unref(void *job);

/* Gives a job its shards, if it is for workers. */
ew_status ew_job_divide(ew_task *t, ew_job *job);

/* Why a job fails that has run past its `timeout`. */
ew_error ew_job_timeout_error(const ew_job *job);

/* These need the lock. The first may release it for a while. The second gives NULL if no job in memory has the id. */
void ew_job_unref_locked(ew_job *job);
ew_job *ew_job_find(const ew_jobs *jobs, const char *id);
void ew_job_set_stage(ew_job *job, ew_job_stage stage);
void ew_job_start(ew_job *job);
void ew_job_announce(const ew_job *job);

/* Tells the store, if the job is in it, that it is running or queued. */
void ew_job_store_state(ew_job *job, const char *state);

/* Ends a job, unless it has ended. It failed or was cancelled if `error` is given. If not, it succeeded with
 * `result`, and `bundle` is that as it was stored, or 0. Returns false if it had ended. */
bool ew_job_end(ew_job *job, const ew_error *error, const ew_result *result, int64_t bundle);
void ew_job_cancel(ew_job *job);

/* crashes.c: jobs that may have caused a crash. */

/* Fails a job that has been through so many crashes, of the daemon or of workers, that it may be their cause. */
void ew_job_fail_if_crashing(ew_job *job, int64_t crashes);

/* Applies what the store knows of a job's crashes. Only for the start, while no other thread runs. */
void ew_job_suspect(ew_job *job, int64_t crashes, bool excused);

/* These need the lock. The first says whether the job must wait for a suspect. The second is called when a job starts,
 * and records if a suspect's deciding attempt now has company; it may release the lock for a while. */
bool ew_job_is_held_back(const ew_job *job);
void ew_excuse_suspect(ew_jobs *jobs);

/* spill.c: keeping a queued job's inputs out of memory. */

ew_status ew_job_set_params(ew_job *job, json_t *params);

/* For its status until it has a result: the parameters without their long lists. The caller releases them. */
json_t *ew_job_brief_params(const ew_job *job);

/* The job's spec, with its parameters read back if they were spilled. */
ew_status ew_job_load_spec(ew_task *t, const ew_job *job, ew_job_spec *spec);

/* Gives a bundle, pinned by the task, that has this unstored result. Jobs that name the same result share one. */
ew_status ew_job_store_input(ew_task *t, const ew_job *job, const ew_result *result, int64_t *bundle);

/* Moves what is resident to the store; if the disk refuses, it stays. No other thread may be able to start the job. */
void ew_job_spill(ew_job *job);

/* schedule.c: who runs next. All but the last need the lock. */

/* The token's lane, which is made if need be; NULL if there is no memory. */
ew_lane *ew_lane_of(ew_jobs *jobs, ew_token *token);

/* Whether the lane's prefix runs as many jobs as its token's `running_jobs` allows. */
bool ew_lane_is_at_limit(const ew_jobs *jobs, const ew_lane *lane);

unsigned ew_free_slots(const ew_jobs *jobs, const ew_lane *lane);

/* The queued job whose turn it is, if one may start now; else NULL. */
ew_job *ew_next_job(const ew_jobs *jobs);

/* Errors: EW_QUEUE_FULL. Each token has a queue of its own. */
ew_status ew_check_queue(ew_task *t, const ew_jobs *jobs, const ew_lane *lane);

/* The budget without which a job that wants so many bytes could wait for ever: for what is held for itself, or for
 * others that wait likewise. */
size_t ew_job_least_budget(const ew_job *job, size_t wanted);

/* The `may_wait` of a job's task. With nothing `lacking` it asks for a share of the prefix's `job_memory`. */
bool ew_job_may_wait(void *job, size_t wanted, size_t lacking);

/* status.c: what the API shows. All that is returned is the caller's to release. */

ew_job_status ew_job_status_copy(const ew_job_status *status);
void ew_job_status_release(void *status);

/* The status of a stored job that has not ended, which lasts no longer than its JSON; and the other way round. */
ew_job_status ew_job_status_from_json(const json_t *json);
json_t *ew_job_status_to_json(const char *id, const ew_job_status *status);

/* These need the lock. */
json_t *ew_job_json(const ew_job *job);
ew_job_status ew_job_status_final(const ew_job *job, const ew_error *error, const ew_result *result);

/* queue.c: running. */

/* Lists the job, which takes a reference until it ends. With a waiter it may run at once, and if it succeeds then, its
 * result is returned; else NULL. */
const ew_result *ew_job_enqueue(ew_job *job, ew_waiter waiter);

/* The body of each thread of the pool. */
void *ew_run_queue(void *jobs);

/* unstored.c: jobs that ended without being stored. They may leave the cache at any time; then these give NULL. */

ew_status ew_unstored_keep(ew_task *t, const ew_job *job, const ew_job_status *status);
ew_status ew_unstored_json(ew_task *t, ew_context *ctx, const char *id, json_t **json);
void ew_unstored_drop(ew_context *ctx, const char *id);

/* Says that a run's client has its result. Of those that were quick to compute only the latest few are kept, so that a
 * flood of them neither pushes costly work out of the cache, nor leaves a trail of cold memory to free. */
void ew_unstored_note_answered(const ew_job *job);

/* The result of the latest run with this key; and of the latest that took this job's place. */
ew_status ew_unstored_by_key(ew_task *t, ew_context *ctx, const char *key, const ew_result **result);
ew_status ew_unstored_successor(ew_task *t, ew_context *ctx, const char *id, const ew_result **result);

/* retention.c: the body of the thread that deletes the jobs that expire. */

void *ew_run_expiry(void *jobs);

/* lookup.c */

/* The result of a job that succeeded, and its stored result, which is pinned with its revision, or 0. */
ew_status ew_find_result(ew_task *t, ew_jobs *jobs, const json_t *json, const ew_result **result, int64_t *bundle);
