#include "core/base/arena.h"

enum {
    ALIGNMENT = 64,
    SPARE_SHARE = 8, /* a new block is an eighth larger than asked for, so that a slightly larger round still fits */
    GROWTH_SHARE = 4 /* and at least a quarter of those before it, so that blocks are few */
};

typedef struct {
    char *bytes;
    size_t size;
} block;

static size_t block_count(const ew_arena *a) {
    return a->blocks.size / sizeof(block);
}

/* Moves on to the next block, which is made or replaced if it cannot hold so many bytes. */
static ew_status open_next_block(ew_task *t, ew_arena *a, size_t bytes) {
    EW_TRY(ew_buffer_pad(t, &a->blocks, (a->at.blocks + 1) * sizeof(block)));
    block *blocks = a->blocks.data, *next = &blocks[a->at.blocks];
    if (!next->bytes || next->size < bytes) {
        size_t before = 0;
        for (const block *b = blocks; b < next; b++)
            before += b->size;
        size_t lines =
            EW_MAX(bytes / ALIGNMENT + bytes / ALIGNMENT / SPARE_SHARE, before / ALIGNMENT / GROWTH_SHARE) + 1;
        ew_free(t, next->bytes);
        *next = (block){ew_alloc(t, lines, ALIGNMENT), lines * ALIGNMENT};
        if (!next->bytes)
            return ew_failure(t);
    }
    a->at = (ew_arena_mark){a->at.blocks + 1};
    return EW_OK;
}

static const block *open_block(const ew_arena *a) {
    return (const block *)a->blocks.data + a->at.blocks - 1;
}

void *ew_arena_take(ew_task *t, ew_arena *a, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX; /* which no budget has */
    bool fits = a->at.blocks && a->at.used < open_block(a)->size && bytes <= open_block(a)->size - a->at.used;
    if (!fits && open_next_block(t, a, bytes) != EW_OK)
        return NULL;
    void *memory = open_block(a)->bytes + a->at.used;
    a->at.used += (bytes / ALIGNMENT + 1) * ALIGNMENT;
    return memory;
}

void ew_arena_free(ew_task *t, ew_arena *a) {
    for (size_t i = 0; i < block_count(a); i++)
        ew_free(t, ((block *)a->blocks.data)[i].bytes);
    a->blocks.size = 0;
    ew_arena_reset(a);
}
