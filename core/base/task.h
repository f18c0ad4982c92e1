/* A task is one computation. It supplies memory (memory.h), threads (parallel.h), cancellation, progress,
 * notes and the error, so that nothing in core needs global state.
 *
 * Failure is sticky: the first error recorded on a task wins, and ew_check() repeats it. Allocating, failing
 * and checking are safe from any piece of a parallel loop; the rest belongs to the thread that runs the task. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "core/base/simd.h"
#include "core/base/status.h"

typedef struct ew_block ew_block;
typedef struct ew_pool ew_pool;

/* The memory that all tasks share. On a refusal `reclaim`, if set, is asked to free something, and says if it did. */
typedef struct {
    size_t limit;
    atomic_size_t used;
    atomic_size_t reclaimable; /* the most that `reclaim` could free; its owner keeps this up to date */
    atomic_size_t awaited;     /* what tasks with `may_wait` are waiting for */
    bool (*reclaim)(void *context);
    void *context;
    atomic_size_t windows; /* the large ones that tasks still open have used to decompress */
} ew_budget;

/* A part of the whole progress, which runs from 0 to 1. */
typedef struct {
    double from, to;
} ew_span;

typedef struct ew_task {
    struct ew_task *root; /* itself, unless it is a child */
    ew_budget *budget;
    ew_pool *pool;    /* NULL runs every loop on the calling thread */
    unsigned threads; /* the most that a loop may use */
    ew_isa isa;

    /* What the task owns; see memory.c. */
    pthread_mutex_t lock;
    ew_block *newest;
    uint64_t blocks_made;
    size_t owned;
    bool for_cache; /* builds something that outlives the root, and is left out of the root's peak */

    /* The rest counts only on a root. */
    atomic_size_t held;    /* owned by it and its children, or borrowed */
    size_t cached;         /* the part of `held` that is the cache's */
    size_t peak;           /* the most of held - cached */
    size_t wanted;         /* the most of held, with any request that was refused */
    atomic_int patience;   /* milliseconds that it may yet wait for memory, in all */
    atomic_size_t awaited; /* its part of the budget's `awaited` */
    size_t memory_limit;   /* the most that it may hold, however large the budget; 0 for no limit of its own */
    void *caller;          /* on whose behalf it works, for the program around core; core never looks at it */

    /* If set, each refusal asks it, from any thread, whether to go on waiting, and it may make room. The task would
     * hold `wanted` bytes with the request, and the budget is short of that by `lacking`. */
    bool (*may_wait)(void *context, size_t wanted, size_t lacking);
    void *may_wait_context;

    atomic_bool cancelled;
    double deadline;                  /* on ew_now(); 0 for none */
    bool (*abandoned)(void *context); /* if set, checks ask it now and then, from any thread; true cancels */
    void *abandoned_context;
    _Atomic double next_asking;
    _Atomic ew_status status;
    _Atomic double progress;
    _Atomic(const char *) phase; /* the name of what it is doing, or NULL */
    ew_span window;              /* the part of `progress` that this phase covers */
    char **notes;
    size_t note_count;

    /* For tests: when above zero, that allocation or that check, counted from 1, fails. */
    atomic_long failing_allocation, failing_check;

    ew_error error; /* last, for it is large, and seldom touched */
} ew_task;

#define EW_TIMEOUT_DETAIL "The job ran past its timeout. Allow it more seconds."

/* Seconds on a clock that never steps back. */
double ew_now(void);

void ew_task_open(ew_task *t, ew_budget *budget, ew_pool *pool);

/* A child owns its memory, and shares everything else with its parent. To run whole kernels inside the pieces of
 * a loop, give each piece a child with `threads` set to 1. */
void ew_task_open_child(ew_task *t, ew_task *parent);

/* Makes a child stand alone, so that its memory outlives its parent. */
void ew_task_detach(ew_task *t);

/* Runs what was deferred and frees what the task owns, newest first. */
void ew_task_close(ew_task *t);

/* Asks the task to stop at its next check. Safe from any thread. */
void ew_task_cancel(ew_task *t);

/* Forgets the error, for a caller that has another way to go on. No loop may be running. */
void ew_task_recover(ew_task *t);

/* EW_OK, or why to stop: an earlier error, EW_CANCELLED or EW_TIMEOUT. Serial work calls it every few
 * milliseconds; ew_for() calls it between pieces. */
ew_status ew_check(ew_task *t);

/* Checks the task once for every so much work. Start with *unchecked at 0. */
static inline ew_status ew_check_after(ew_task *t, size_t *unchecked, size_t work) {
    enum { WORK_BETWEEN_CHECKS = 1 << 18 };
    if ((*unchecked += work + 1) < WORK_BETWEEN_CHECKS)
        return EW_OK;
    *unchecked = 0;
    return ew_check(t);
}

/* Records an error, unless the task has one. `line` and `parameter` may be 0 and NULL. */
void ew_record_error_with(ew_task *t, ew_remedy remedy, ew_status status, uint64_t line, const char *parameter,
                          const char *format, ...) EW_PRINTF(6);
#define ew_record_error(t, ...) ew_record_error_with(t, EW_NO_REMEDY, __VA_ARGS__)

/* Each records an error and yields its status: `return ew_fail(t, EW_UNDEFINED, "...")`. A message is a
 * sentence or two for the user that names the cause and the way out. `status` is evaluated twice. */
#define ew_fail(t, status, ...) (ew_record_error(t, status, 0, NULL, __VA_ARGS__), (status))
#define ew_fail_line(t, status, line, ...) (ew_record_error(t, status, line, NULL, __VA_ARGS__), (status))
#define ew_fail_param(t, status, parameter, ...) (ew_record_error(t, status, 0, parameter, __VA_ARGS__), (status))
#define ew_fail_remedy(t, status, remedy, ...) (ew_record_error_with(t, remedy, status, 0, NULL, __VA_ARGS__), (status))

/* Adds a suggestion to the EW_AMBIGUOUS_INPUT that was just recorded, and returns the task's status. The arguments are
 * parameters and their values in turn, as in `return ew_suggest(t, "source", "1", "target", "3")`; a parameter whose
 * value is NULL is left out. A suggestion that the error has no room for is dropped. */
#define ew_suggest(t, ...) ew_record_suggestion(t, (const char *const[]){__VA_ARGS__, NULL})
ew_status ew_record_suggestion(ew_task *t, const char *const *settings);

/* Tells the user of something assumed, skipped or merged. A repeated note is kept once. */
ew_status ew_note(ew_task *t, const char *format, ...) EW_PRINTF(2);

/* Reports how much of the present phase is done, from 0 to 1, and checks the task. Progress never falls. */
ew_status ew_progress(ew_task *t, double done);

/* Divides the present phase into smaller ones, each of which reports its own progress from 0 to 1:
 *
 *     ew_phases phases = ew_phases_begin(t, 2);
 *     ew_phase(&phases, "features", 1);
 *     ...
 *     ew_phase(&phases, "training", 1);
 *     ...
 *     ew_phases_end(&phases);
 *
 * A phase covers `work` out of `total`. Count real work where it is known (nodes, epochs), and otherwise 1 for each.
 * The name is a string literal that clients see; NULL keeps the enclosing phase's. After a failure nothing need end. */
typedef struct {
    ew_task *task;
    const char *outer_name;
    ew_span outer;
    double total, done;
} ew_phases;

ew_phases ew_phases_begin(ew_task *t, double total);
void ew_phase(ew_phases *phases, const char *name, double work);
void ew_phases_end(const ew_phases *phases);
