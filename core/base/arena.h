/* Memory for work that repeats with nearly the same sizes. It is a few blocks that are handed out again and again, so
 * after the first round an epoch allocates nothing and touches no new page. It starts as {0}. */
#pragma once

#include "core/base/buffer.h"

typedef struct {
    size_t blocks; /* that this round has begun */
    size_t used;   /* bytes of the last of them */
} ew_arena_mark;

typedef struct {
    ew_buffer blocks;
    ew_arena_mark at;
} ew_arena;

/* Like ew_alloc(), but the bytes are not cleared. */
void *ew_arena_take(ew_task *t, ew_arena *a, size_t count, size_t size);

#define EW_TAKE(t, arena, pointer, count)                              \
    do {                                                               \
        (pointer) = ew_arena_take(t, arena, count, sizeof *(pointer)); \
        if (!(pointer))                                                \
            return ew_failure(t);                                      \
    } while (0)

static inline ew_arena_mark ew_mark_arena(const ew_arena *a) {
    return a->at;
}

/* Takes back what was taken since the mark, so that what comes next reuses memory that is still in the cache. */
static inline void ew_arena_rewind(ew_arena *a, ew_arena_mark mark) {
    a->at = mark;
}

/* Ends a round: takes everything back. */
static inline void ew_arena_reset(ew_arena *a) {
    a->at = (ew_arena_mark){0};
}

/* Takes everything back, and frees the blocks. The arena can be used again. */
void ew_arena_free(ew_task *t, ew_arena *a);
