/* A hash of the unordered pair partitions the edges into classes, so an edge and its mirror fall into the same one.
 * Each is matched in a small hash table of its own. One thin class is a fair sample of all, and is tried first. */
#include "core/dataset/mirror.h"

#include <assert.h>

#include "core/base/hash.h"
#include "core/base/parallel.h"
#include "core/base/random.h"

enum { MAX_CLASS_BITS = 4, MAX_SAMPLE = 1 << 14, MIN_SAMPLE = 1 << 10 };

typedef struct {
    uint64_t pair;   /* 0 would be a loop, and marks a free slot */
    size_t edge;     /* one of the pair's edges that agree */
    int64_t balance; /* unmatched edges that run from the lesser node, less those that run from the greater */
} slot;

typedef struct {
    ew_task *task;
    const ew_mirror_search *search;
    unsigned bits; /* there are 2^bits classes */
    uint8_t *keep;
    atomic_size_t edges, matched;
} matching;

typedef struct {
    ew_node source, target;
    size_t row;
} listed_edge;

static inline uint64_t pair_of(listed_edge e) {
    return (uint64_t)EW_MIN(e.source, e.target) << 32 | EW_MAX(e.source, e.target);
}

/* The top `bits` bits of a multiplicative hash, shifted in two steps because `bits` may be 0. Loops are in no class. */
static inline bool in_class(listed_edge e, unsigned bits, size_t which) {
    return (pair_of(e) * 0x9e3779b97f4a7c15 >> 1) >> (63 - bits) == which && e.source != e.target;
}

static ew_text bytes_of_cell(const ew_column *c, size_t row) {
    size_t size = ew_type_size(c->type), first = ew_row_begin(c, row);
    return (ew_text){(const char *)c->values + first * size, (ew_row_begin(c, row + 1) - first) * size};
}

static uint64_t hash_edge(const ew_mirror_search *s, size_t e, uint64_t hash) {
    for (uint32_t i = 0; i < s->alike_count; i++) {
        ew_text cell = bytes_of_cell(&s->alike[i], e);
        hash = ew_hash(cell.bytes, cell.length, hash + ew_is_null(&s->alike[i], e));
    }
    return hash;
}

static bool agree(const ew_mirror_search *s, size_t e, size_t other) {
    for (uint32_t i = 0; i < s->alike_count; i++) {
        const ew_column *c = &s->alike[i];
        if (ew_is_null(c, e) != ew_is_null(c, other) || !ew_text_equal(bytes_of_cell(c, e), bytes_of_cell(c, other)))
            return false;
    }
    return true;
}

static ew_status list_class(const matching *m, ew_task *reader, size_t which, ew_buffer *edges) {
    const ew_mirror_search *s = m->search;
    unsigned bits = m->bits;
    for (size_t first = 0; first < s->count; first += EW_SLICE_ROWS) {
        size_t count = EW_MIN(EW_SLICE_ROWS, s->count - first);
        ew_column ends[2];
        for (int side = 0; side < 2; side++)
            EW_TRY(ew_column_slice(reader, &s->ends[side], first, count, &ends[side]));
        const ew_node *sources = ends[0].values, *targets = ends[1].values;
        for (size_t i = 0; i < count; i++) {
            listed_edge e = {sources[i], targets[i], first + i};
            if (in_class(e, bits, which))
                EW_PUSH(m->task, edges, listed_edge, e);
        }
        ew_scope_close(reader, 0);
        EW_TRY(ew_check(reader));
    }
    return EW_OK;
}

static ew_status match_class(matching *m, size_t which) {
    const ew_mirror_search *s = m->search;
    ew_buffer listed = {0};
    ew_task reader;
    ew_task_open_child(&reader, m->task);
    ew_status status = list_class(m, &reader, which, &listed);
    ew_task_close(&reader);
    EW_TRY(status);
    size_t count = listed.size / sizeof(listed_edge), size = count + count / 4 + 1, matched = 0;
    uint64_t key = ew_process_key();
    slot *slots;
    EW_NEW(m->task, slots, size);
    for (size_t i = 0; i < count; i++) {
        listed_edge edge = ((const listed_edge *)listed.data)[i];
        size_t e = edge.row;
        uint64_t pair = pair_of(edge), hash = hash_edge(s, e, ew_mix(pair ^ key));
        slot *at = slots + (size_t)((unsigned __int128)hash * size >> 64);
        while (at->pair && (at->pair != pair || !agree(s, e, at->edge)))
            at = at + 1 == slots + size ? slots : at + 1;
        int sign = edge.source < edge.target ? 1 : -1;
        if (at->balance * sign < 0) {
            matched += 2;
            if (m->keep)
                m->keep[e] = 0;
        }
        *at = (slot){pair, e, at->balance + sign};
    }
    m->edges += count;
    m->matched += matched;
    ew_free(m->task, slots);
    ew_free(m->task, listed.data);
    return EW_OK;
}

static void match_piece(void *context, ew_piece piece) {
    (void)match_class(context, piece.index);
}

static double share_of(const matching *m) {
    return m->edges ? (double)m->matched / (double)m->edges : 0;
}

ew_status ew_find_mirrors(ew_task *t, const ew_mirror_search *search, double min_share, double *share, uint8_t **keep) {
    assert(min_share >= 0 && min_share <= 1);
    matching sample = {.task = t, .search = search}, all = sample;
    while (search->count >> sample.bits > MAX_SAMPLE)
        sample.bits++;
    *keep = NULL;
    if (sample.bits > 0) {
        EW_TRY(match_class(&sample, 0));
        *share = share_of(&sample);
        if (sample.edges >= MIN_SAMPLE && *share < min_share / 2)
            return EW_OK;
    }
    all.bits = EW_MIN(sample.bits, MAX_CLASS_BITS);
    EW_NEW(t, all.keep, search->count);
    memset(all.keep, 1, search->count);
    size_t class_bytes = ((search->count >> all.bits) + 1) * (sizeof(listed_edge) + sizeof(slot)) * 5 / 4;
    unsigned threads = t->threads; /* no more classes at once than half the budget holds */
    t->threads = (unsigned)EW_MIN(threads, EW_MAX(t->budget->limit / 2 / class_bytes, 1));
    ew_status status = ew_for(t, ew_pieces_of(1U << all.bits, 1), match_piece, &all);
    t->threads = threads;
    EW_TRY(status);
    *share = share_of(&all);
    *keep = all.keep;
    return EW_OK;
}
