/* Each allocation carries a header that links it into its task's list, newest first. Deferred calls and charges
 * are blocks too, so one walk down the list undoes everything in order. The root's lock guards the lists and the
 * counters of a whole family of tasks.
 *
 * Large blocks are mapped directly. They come zeroed, grow without copying, go back to the system when freed, and
 * may use huge pages, which graph kernels need: their reads are scattered, and would otherwise miss the TLB. Where the
 * budget is roomy they are whole huge pages, for a remainder of small ones costs hundreds of faults. */
#include "core/base/memory.h"

#include <assert.h>
#include <stb/stb_sprintf.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define MAPPED_FROM SIZE_MAX /* the sanitizers see only what malloc hands out */
#else
#define MAPPED_FROM ((size_t)1 << 20)
#endif

/* A full budget must not stop a job from being watched or cancelled, nor a write that is done from being acknowledged.
 * So a small task is never refused, and any task may overdraw the budget a little for something small. */
enum { SMALL = 32 << 10, OVERDRAFT = 1 << 20 };

/* While a job waits for memory, work that has little yet may not grow past this, or a stream of newcomers could take
 * all that is freed. Work that is larger already goes on, for it frees its memory by finishing. */
enum { NEWCOMER = 1 << 20 };

enum { WAIT_MILLISECONDS = 10, HUGE_PAGE = 2 << 20 };

struct ew_block {
    alignas(64) ew_block *older;
    ew_block *newer;
    uint64_t serial;
    size_t size;          /* with this header */
    size_t charged;       /* to the budget */
    size_t borrowed : 56; /* from the cache */
    size_t padding : 8;   /* before this header, for its alignment */
    void (*release)(void *);
    void *object;
};

enum { MAX_PADDING = alignof(ew_block) - alignof(max_align_t) };

static ew_block *block_of(const void *memory) {
    return (ew_block *)memory - 1;
}

/* Adds to the family's counters; unsigned wrap-around makes negated sizes subtract. Needs the root's lock. */
static void add_to_counters(ew_task *t, size_t owned, size_t borrowed) {
    ew_task *root = t->root;
    t->owned += owned;
    size_t held = root->held + owned + borrowed;
    atomic_store_explicit(&root->held, held, memory_order_relaxed);
    root->cached += (t->for_cache ? owned : 0) + borrowed;
    root->peak = EW_MAX(root->peak, held - root->cached);
    root->wanted = EW_MAX(root->wanted, held);
}

/* By how much `bytes` more would pass the limit, even with the cache emptied. */
static size_t shortfall(const ew_budget *budget, size_t bytes) {
    size_t room = budget->limit + budget->reclaimable, total = budget->used + bytes;
    return total > room ? total - room : 0;
}

/* Takes `bytes` if that leaves `spare` free. It evicts from the cache only if the request can then be granted. */
static bool take_from_budget(ew_budget *budget, size_t bytes, size_t spare, bool may_overdraw) {
    for (size_t used = budget->used; bytes > 0; used = budget->used) {
        bool fits = used + bytes + spare <= budget->limit;
        if (!fits && !may_overdraw && shortfall(budget, bytes + spare) > 0)
            return false;
        if (!fits && budget->reclaim && budget->reclaim(budget->context))
            continue;
        if (!fits && !may_overdraw)
            return false;
        if (atomic_compare_exchange_weak(&budget->used, &used, used + bytes))
            break;
    }
    return true;
}

/* What this request must leave for the jobs that are waiting. */
static size_t left_for_waiters(ew_task *root, size_t bytes) {
    size_t awaited = root->budget->awaited;
    if (awaited == 0 || bytes <= SMALL)
        return 0;
    pthread_mutex_lock(&root->lock);
    size_t own = root->held - root->cached;
    pthread_mutex_unlock(&root->lock);
    return own < NEWCOMER && own + bytes >= NEWCOMER ? awaited : 0;
}

/* Whether to wait one more interval, which it takes out of the task's patience. */
static bool keeps_waiting(ew_task *root, size_t bytes, size_t wanted) {
    return ew_check(root) == EW_OK &&
           (!root->may_wait || root->may_wait(root->may_wait_context, wanted, shortfall(root->budget, bytes))) &&
           atomic_fetch_sub(&root->patience, WAIT_MILLISECONDS) > 0;
}

/* Tries again at intervals. Meanwhile a job announces what it needs in `awaited`, so that newcomers leave it free. */
static bool wait_for_room(ew_task *root, size_t bytes, size_t wanted) {
    ew_budget *budget = root->budget;
    if (!keeps_waiting(root, bytes, wanted))
        return false;
    size_t claim = root->may_wait ? bytes : 0;
    root->awaited += claim;
    budget->awaited += claim;
    bool granted;
    do {
        usleep(1000 * WAIT_MILLISECONDS);
        granted = take_from_budget(budget, bytes, claim ? 0 : left_for_waiters(root, bytes), false);
    } while (!granted && keeps_waiting(root, bytes, wanted));
    budget->awaited -= claim;
    root->awaited -= claim;
    return granted;
}

/* A task may share its own limit with others, so it asks `may_wait` even when the budget lacks nothing. */
static bool may_grow(ew_task *root, size_t wanted) {
    return !root->memory_limit || !root->may_wait || root->may_wait(root->may_wait_context, wanted, 0);
}

/* Takes `bytes` from the budget, now or after waiting. With them the task would hold `wanted`. */
static ew_status grant(ew_task *t, size_t bytes, size_t wanted) {
    ew_task *root = t->root;
    if (wanted > t->budget->limit || (root->memory_limit && wanted > root->memory_limit) ||
        (root->failing_allocation > 0 && atomic_fetch_sub(&root->failing_allocation, 1) == 1))
        return ew_fail_too_large(t, wanted);
    bool may_overdraw = wanted <= SMALL || (bytes <= SMALL && t->budget->used <= t->budget->limit + OVERDRAFT);
    if (may_grow(root, wanted) && (take_from_budget(t->budget, bytes, left_for_waiters(root, bytes), may_overdraw) ||
                                   wait_for_room(root, bytes, wanted)))
        return EW_OK;
    return ew_fail(t, EW_BUSY, "Other work holds the memory that this needs. Try again shortly.");
}

/* The same. A refusal is noted in `wanted`, from which the scheduler learns what the job needs. */
static bool reserve_bytes(ew_task *t, size_t bytes) {
    ew_task *root = t->root;
    size_t held = root->held, wanted = bytes > SIZE_MAX - held ? SIZE_MAX : held + bytes;
    if (grant(t, bytes, wanted) == EW_OK)
        return true;
    pthread_mutex_lock(&root->lock);
    root->wanted = EW_MAX(root->wanted, wanted);
    pthread_mutex_unlock(&root->lock);
    return false;
}

/* Maps one huge page too many, and cuts off both ends, so that the block begins on the boundary of one. */
static void *map_huge_pages(size_t size) {
    size = (size + (size_t)getpagesize() - 1) & -(size_t)getpagesize();
    char *memory = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)memory % HUGE_PAGE;
    if (before)
        munmap(memory, before);
    munmap(memory + before + size, HUGE_PAGE - before);
    madvise(memory + before, size, MADV_HUGEPAGE);
    return memory + before;
}

/* malloc() and aligning by hand is several times faster than glibc's posix_memalign(). The header is left to the
 * caller. */
static ew_block *system_alloc(size_t size, size_t *padding) {
    *padding = 0;
    if (size < MAPPED_FROM) {
        char *memory = malloc(size + MAX_PADDING);
        *padding = -(uintptr_t)memory % alignof(ew_block);
        if (!memory)
            return NULL;
        ASAN_POISON_MEMORY_REGION(memory + *padding + size, MAX_PADDING - *padding);
        return memset(memory + *padding, 0, size);
    }
    return map_huge_pages(size);
}

static void system_free(ew_block *b) {
    if (b->size < MAPPED_FROM)
        free((char *)b - b->padding);
    else
        munmap(b, b->size);
}

static ew_block *system_resize(ew_block *b, size_t size) {
    if (b->size >= MAPPED_FROM && size >= MAPPED_FROM) {
        void *moved = mremap(b, b->size, size, MREMAP_MAYMOVE);
        return moved == MAP_FAILED ? NULL : moved;
    }
    size_t padding;
    ew_block *moved = system_alloc(size, &padding);
    if (moved) {
        memcpy(moved, b, EW_MIN(size, b->size));
        moved->padding = padding;
        system_free(b);
    }
    return moved;
}

/* Makes the neighbours of `b` point at it. Like the next two, it needs the root's lock. */
static void relink(ew_task *t, ew_block *b) {
    if (b->older)
        b->older->newer = b;
    *(b->newer ? &b->newer->older : &t->newest) = b;
}

static void link_block(ew_task *t, ew_block *b) {
    b->older = t->newest;
    b->newer = NULL;
    b->serial = ++t->blocks_made;
    relink(t, b);
    add_to_counters(t, b->charged, b->borrowed);
}

static void unlink_block(ew_task *t, ew_block *b) {
    if (b->older)
        b->older->newer = b->newer;
    *(b->newer ? &b->newer->older : &t->newest) = b->older;
    add_to_counters(t, -b->charged, -(size_t)b->borrowed);
}

/* Saturates, so that a size which overflows is refused like any other that is too large. */
static size_t block_size(const ew_task *t, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return SIZE_MAX;
    bytes += sizeof(ew_block);
    return bytes >= MAPPED_FROM && ew_is_roomy(t->budget->limit) ? (bytes + HUGE_PAGE - 1) & -(size_t)HUGE_PAGE : bytes;
}

static ew_block *add_block(ew_task *t, const ew_block *header) {
    if (!reserve_bytes(t, header->charged))
        return NULL;
    size_t padding;
    ew_block *b = system_alloc(header->size, &padding);
    if (!b) {
        t->budget->used -= header->charged;
        (void)ew_out_of_memory(t);
        return NULL;
    }
    *b = *header;
    b->padding = padding;
    pthread_mutex_lock(&t->root->lock);
    link_block(t, b);
    pthread_mutex_unlock(&t->root->lock);
    return b;
}

void *ew_alloc(ew_task *t, size_t count, size_t size) {
    size_t bytes = block_size(t, count, size);
    ew_block *b = add_block(t, &(ew_block){.size = bytes, .charged = bytes});
    return b ? b + 1 : NULL;
}

void *ew_resize(ew_task *t, void *memory, size_t count, size_t size) {
    if (!memory)
        return ew_alloc(t, count, size);
    size_t before = block_of(memory)->size, after = block_size(t, count, size);
    size_t reserved = EW_MAX(before, after);
    if (after > before && !reserve_bytes(t, after - before))
        return NULL;
    pthread_mutex_lock(&t->root->lock);
    ew_block *b = system_resize(block_of(memory), after);
    if (b) {
        b->size = b->charged = after;
        relink(t, b);
        add_to_counters(t, after - before, 0);
    }
    pthread_mutex_unlock(&t->root->lock);
    t->budget->used -= reserved - (b ? after : before);
    if (!b)
        (void)ew_out_of_memory(t);
    return b ? b + 1 : NULL;
}

void ew_free(ew_task *t, const void *memory) {
    if (!memory)
        return;
    ew_block *b = block_of(memory);
    pthread_mutex_lock(&t->root->lock);
    assert(b->newer || b == t->newest); /* or the block is another task's */
    unlink_block(t, b);
    pthread_mutex_unlock(&t->root->lock);
    if (b->release)
        b->release(b->object);
    size_t charged = b->charged;
    system_free(b);
    if (charged)
        t->budget->used -= charged;
}

ew_scope ew_scope_open(ew_task *t) {
    return t->blocks_made;
}

void ew_scope_close(ew_task *t, ew_scope scope) {
    for (ew_block *b = t->newest, *older; b && b->serial > scope; b = older) {
        older = b->older;
        ew_free(t, b + 1);
    }
}

ew_status ew_defer(ew_task *t, void (*release)(void *), void *object) {
    return ew_borrow(t, release, object, 0);
}

ew_status ew_borrow(ew_task *t, void (*release)(void *), void *object, size_t bytes) {
    if (!object)
        return ew_out_of_memory(t);
    if (add_block(t, &(ew_block){.size = sizeof(ew_block), .borrowed = bytes, .release = release, .object = object}))
        return EW_OK;
    release(object);
    return ew_failure(t);
}

bool ew_holds(ew_task *t, const void *object) {
    pthread_mutex_lock(&t->root->lock);
    const ew_block *b = t->newest;
    while (b && b->object != object)
        b = b->older;
    pthread_mutex_unlock(&t->root->lock);
    return b != NULL;
}

ew_status ew_charge(ew_task *t, size_t bytes) {
    return add_block(t, &(ew_block){.size = sizeof(ew_block), .charged = bytes}) ? EW_OK : ew_failure(t);
}

void *ew_hand_over(ew_task *from, ew_task *to, const void *memory, size_t bytes) {
    assert(from->root == to->root);
    if (bytes == 0)
        return NULL;
    pthread_mutex_lock(&from->root->lock);
    ew_block *b = from->newest;
    while (b && b + 1 != memory)
        b = b->older;
    if (b) {
        unlink_block(from, b);
        link_block(to, b);
    }
    pthread_mutex_unlock(&from->root->lock);
    return b ? b + 1 : ew_copy(to, memory, bytes);
}

void ew_task_detach(ew_task *t) {
    pthread_mutex_lock(&t->root->lock);
    for (const ew_block *b = t->newest; b; b = b->older)
        add_to_counters(t, -b->charged, -(size_t)b->borrowed);
    pthread_mutex_unlock(&t->root->lock);
    t->root = t;
    for (const ew_block *b = t->newest; b; b = b->older)
        add_to_counters(t, b->charged, b->borrowed);
}

void *ew_copy(ew_task *t, const void *bytes, size_t size) {
    void *copy = ew_alloc(t, size + 1, 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *ew_format(ew_task *t, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char first_try[128];
    size_t size = (size_t)stbsp_vsnprintf(first_try, sizeof first_try, format, arguments) + 1;
    va_end(arguments);
    if (size <= sizeof first_try)
        return ew_copy(t, first_try, size - 1);
    char *text = ew_alloc(t, size, 1);
    if (text) {
        va_start(arguments, format);
        stbsp_vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}
