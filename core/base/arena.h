/* Memory for work that repeats with nearly the same sizes. After the first round or two it is one block that is
 * handed out again and again, so an epoch allocates nothing and touches no new page. It starts as {0}. */
#pragma once

#include "core/base/buffer.h"

typedef struct {
    char *block;
    size_t size;
    size_t used;     /* in this round, with what did not fit; so it can pass `size` */
    size_t peak;     /* the most that `used` has been before a rewind */
    ew_buffer extra; /* pointers to what did not fit in the block */
} ew_arena;

/* Like ew_alloc(), but the bytes are not cleared. */
void *ew_arena_take(ew_task *t, ew_arena *a, size_t count, size_t size);

#define EW_TAKE(t, arena, pointer, count)                              \
    do {                                                               \
        (pointer) = ew_arena_take(t, arena, count, sizeof *(pointer)); \
        if (!(pointer))                                                \
            return ew_failure(t);                                      \
    } while (0)

typedef struct {
    size_t used, extra;
} ew_arena_mark;

static inline ew_arena_mark ew_mark_arena(const ew_arena *a) {
    return (ew_arena_mark){a->used, a->extra.size};
}

/* Takes back what was taken since the mark, so that what comes next reuses memory that is still in the cache. */
void ew_arena_rewind(ew_task *t, ew_arena *a, ew_arena_mark mark);

/* Ends a round: takes everything back, and grows the block if the round did not fit in it. */
ew_status ew_arena_reset(ew_task *t, ew_arena *a);

/* Takes everything back, and frees the block. The arena can be used again. */
void ew_arena_free(ew_task *t, ew_arena *a);
