#include "core/base/arena.h"

/* The block is made an eighth larger than the last round needed, so that a slightly larger round still fits. */
enum { ALIGNMENT = 64, SPARE_SHARE = 8 };

void *ew_arena_take(ew_task *t, ew_arena *a, size_t count, size_t size) {
    size_t bytes;
    void *memory;
    if (!__builtin_mul_overflow(count, size, &bytes) && a->used < a->size && bytes <= a->size - a->used) {
        memory = a->block + a->used;
    } else {
        memory = ew_alloc(t, count, size);
        if (!memory || ew_buffer_add(t, &a->extra, &memory, sizeof memory) != EW_OK)
            return NULL;
    }
    a->used += (bytes / ALIGNMENT + 1) * ALIGNMENT;
    return memory;
}

void ew_arena_rewind(ew_task *t, ew_arena *a, ew_arena_mark mark) {
    for (; a->extra.size > mark.extra; a->extra.size -= sizeof(void *))
        ew_free(t, ((void **)a->extra.data)[a->extra.size / sizeof(void *) - 1]);
    a->peak = EW_MAX(a->peak, a->used);
    a->used = mark.used;
}

ew_status ew_arena_reset(ew_task *t, ew_arena *a) {
    ew_arena_rewind(t, a, (ew_arena_mark){0});
    size_t needed = a->peak;
    a->peak = 0;
    if (needed > a->size) {
        ew_free(t, a->block);
        a->size = needed + needed / SPARE_SHARE;
        EW_NEW(t, a->block, a->size);
    }
    return EW_OK;
}

void ew_arena_free(ew_task *t, ew_arena *a) {
    ew_arena_rewind(t, a, (ew_arena_mark){0});
    ew_free(t, a->block);
    *a = (ew_arena){.extra = a->extra};
}
