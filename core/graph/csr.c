/* A counting sort in two steps, so that no step scatters over more memory than a cache holds. Pieces of the edge
 * list first scatter their entries into buckets of neighbouring rows; each bucket is then sorted, and rid of repeats,
 * by one thread. Both steps are stable, so repeats add up in the order of the list on any number of threads.
 *
 * While an entry waits in its bucket, its row within the bucket takes 16 bits beside it. */
#include "core/graph/csr.h"

#include <assert.h>

#include "core/base/sort.h"

enum { EDGES_PER_PIECE = 1 << 16, MAX_PIECES = 256, ENTRIES_PER_PIECE = 1 << 14 };
enum { EDGES_PER_BUCKET = 4096, USUAL_BUCKETS = 1024, ROW_BITS = 16, CACHE_LINE = 64 };
enum { SCRATCH_SHARE = 16 }; /* of the budget, which the copies of buckets may take on all threads */

typedef struct {
    ew_task *task;
    const ew_edge_list *edges;
    unsigned shift; /* row u is in bucket u >> shift */
    size_t buckets;
    ew_pieces pieces;  /* of the edge list */
    uint64_t *cursors; /* [piece][bucket]: first a count, then where the piece writes next */
    uint64_t *starts;  /* [buckets + 1] */
    uint64_t *kept;    /* [buckets]: entries left after merging */

    /* For each entry before merging, bucket after bucket. The last two are NULL unless they are wanted. */
    uint16_t *rows;
    ew_node *targets;
    double *values;
    size_t *origins; /* its place in the edge list */

    const ew_graph *graph; /* when tracing entries back: the graph that was built before */
    uint64_t *offsets;     /* the result: of the graph's rows or, when tracing, of its entries' origins */
    ew_buffer scratch[EW_MAX_THREADS];
} bucket_sort;

static inline bool left_out(const ew_edge_list *edges, size_t e) {
    return (!edges->loops && edges->sources[e] == edges->targets[e]) ||
           (edges->values && edges->values[e] == 0 && !edges->take_min);
}

static inline bool runs_both_ways(const ew_edge_list *edges, size_t e) {
    return !edges->directed && edges->sources[e] != edges->targets[e];
}

static inline ew_node row_of(const ew_edge_list *edges, size_t e) {
    return edges->upward ? EW_MIN(edges->sources[e], edges->targets[e]) : edges->sources[e];
}

static inline ew_node other_end(const ew_edge_list *edges, size_t e, ew_node end) {
    return edges->sources[e] ^ edges->targets[e] ^ end;
}

/* Does its part of a pass for the edges from `begin` to `end` of `slice`, whose edge 0 is edge `first` of the list. */
typedef void slice_pass(const bucket_sort *s, ew_edge_list slice, size_t first, ew_piece piece);

static void pass_over(const bucket_sort *s, ew_piece piece, slice_pass *pass) {
    const ew_edge_list *edges = s->edges;
    if (!edges->read)
        pass(s, *edges, 0, piece);
    for (size_t first = piece.begin; edges->read && first < piece.end && ew_check(s->task) == EW_OK;
         first += EW_SLICE_ROWS) {
        ew_edge_list slice = *edges;
        ew_task reader;
        slice.count = EW_MIN(EW_SLICE_ROWS, piece.end - first);
        ew_task_open_child(&reader, s->task);
        reader.threads = 1;
        if (edges->read(&reader, edges->context, first, &slice) == EW_OK)
            pass(s, slice, first, (ew_piece){piece.index, 0, slice.count});
        ew_task_close(&reader);
    }
}

static void count_slice(const bucket_sort *s, const ew_edge_list edges, size_t first, ew_piece piece) {
    uint64_t *counts = s->cursors + piece.index * s->buckets;
    for (size_t e = piece.begin; e < piece.end; e++)
        if (!left_out(&edges, e)) {
            ew_node u = row_of(&edges, e);
            counts[u >> s->shift]++;
            if (runs_both_ways(&edges, e))
                counts[other_end(&edges, e, u) >> s->shift]++;
        }
}

static void count_entries(void *context, ew_piece piece) {
    pass_over(context, piece, count_slice);
}

/* There are too many buckets for the processor to see that each is written in order, so it is told. */
static inline void scatter(const bucket_sort *s, uint64_t *cursors, ew_node u, ew_node v, const double *values,
                           size_t first, size_t e) {
    uint64_t at = cursors[u >> s->shift]++;
    s->rows[at] = (uint16_t)(u & ((1U << s->shift) - 1));
    s->targets[at] = v;
    __builtin_prefetch((char *)&s->rows[at] + CACHE_LINE, 1, 2);
    __builtin_prefetch((char *)&s->targets[at] + CACHE_LINE, 1, 2);
    if (s->values) {
        s->values[at] = values[e];
        __builtin_prefetch((char *)&s->values[at] + CACHE_LINE, 1, 2);
    } else if (s->origins) {
        s->origins[at] = first + e;
        __builtin_prefetch((char *)&s->origins[at] + CACHE_LINE, 1, 2);
    }
}

static void scatter_slice(const bucket_sort *s, const ew_edge_list edges, size_t first, ew_piece piece) {
    uint64_t *cursors = s->cursors + piece.index * s->buckets;
    for (size_t e = piece.begin; e < piece.end; e++)
        if (!left_out(&edges, e)) {
            ew_node u = row_of(&edges, e), v = other_end(&edges, e, u);
            scatter(s, cursors, u, v, edges.values, first, e);
            if (runs_both_ways(&edges, e))
                scatter(s, cursors, v, u, edges.values, first, e);
        }
}

static void scatter_entries(void *context, ew_piece piece) {
    pass_over(context, piece, scatter_slice);
}

static unsigned node_bits(const bucket_sort *s) {
    return 32 - (unsigned)__builtin_clz(s->edges->n);
}

/* Each of these two sorts a bucket by row and target, writes it back without repeats, counts the entries of each
 * row in lengths[], and returns how many there are in all. A key holds the row above the target. */
static uint64_t merge_plain(const bucket_sort *s, uint64_t first, size_t count, void *scratch, uint64_t *lengths) {
    uint64_t *keys = scratch, kept = 0;
    unsigned bits = node_bits(s);
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)s->rows[first + i] << bits | s->targets[first + i];
    ew_sort_u64(keys, count, keys + count);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || keys[i] != keys[i - 1]) {
            s->targets[first + kept++] = (ew_node)(keys[i] & ((1ULL << bits) - 1));
            lengths[keys[i] >> bits]++;
        }
    return kept;
}

static uint64_t merge_valued(const bucket_sort *s, uint64_t first, size_t count, void *scratch, uint64_t *lengths) {
    ew_keyed *items = scratch;
    uint64_t end = first;
    unsigned bits = node_bits(s);
    for (size_t i = 0; i < count; i++)
        items[i] =
            (ew_keyed){(uint64_t)s->rows[first + i] << bits | s->targets[first + i], {.number = s->values[first + i]}};
    ew_sort_keyed(items, count, items + count);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || items[i].key != items[i - 1].key) {
            s->targets[end] = (ew_node)(items[i].key & ((1ULL << bits) - 1));
            s->values[end++] = items[i].number;
            lengths[items[i].key >> bits]++;
        } else {
            double *value = &s->values[end - 1];
            *value = s->edges->take_min ? EW_MIN(*value, items[i].number) : *value + items[i].number;
        }
    return end - first;
}

/* The same as merge_plain(), for a bucket of hubs that is too large to copy. An American flag sort (McIlroy, Bostic and
 * McIlroy 1993) gathers its rows in place, and then each is sorted by itself. */
static ew_status merge_in_place(bucket_sort *s, size_t bucket, ew_buffer *scratch) {
    uint64_t first = s->starts[bucket], count = s->starts[bucket + 1] - first, *next, longest = 0, kept = 0;
    uint64_t *ends = s->offsets + 1 + (bucket << s->shift);
    size_t rows = EW_MIN((size_t)1 << s->shift, s->edges->n - (bucket << s->shift));
    uint16_t *row_at = s->rows + first;
    ew_node *targets = s->targets + first;
    EW_NEW(s->task, next, rows);
    for (size_t i = 0; i < count; i++)
        ends[row_at[i]]++;
    for (size_t row = 0; row < rows; row++) {
        longest = EW_MAX(longest, ends[row]);
        next[row] = row ? ends[row - 1] : 0;
        ends[row] += next[row];
    }
    EW_TRY(ew_buffer_reserve(s->task, scratch, longest * sizeof *targets));
    for (size_t row = 0, begin = 0, unchecked = 0; row < rows; begin = next[row++]) {
        for (; next[row] < ends[row]; next[row]++)
            for (uint64_t here = next[row]; row_at[here] != row;) {
                uint64_t there = next[row_at[here]]++;
                EW_SWAP(row_at[here], row_at[there]);
                EW_SWAP(targets[here], targets[there]);
                EW_TRY(ew_check_after(s->task, &unchecked, 0));
            }
        ew_sort_u32(targets + begin, next[row] - begin, scratch->data);
        uint64_t before = kept;
        for (size_t i = begin; i < next[row]; i++)
            if (i == begin || targets[i] != targets[kept - 1])
                targets[kept++] = targets[i];
        ends[row] = kept - before;
    }
    s->kept[bucket] = kept;
    ew_free(s->task, next);
    return EW_OK;
}

static void merge_buckets(void *context, ew_piece piece) {
    bucket_sort *s = context;
    ew_buffer *scratch = &s->scratch[piece.slot];
    for (size_t bucket = piece.begin; bucket < piece.end; bucket++) {
        uint64_t first = s->starts[bucket], count = s->starts[bucket + 1] - first;
        if (!s->values && 2 * count * sizeof(uint64_t) > s->task->budget->limit / SCRATCH_SHARE / s->task->threads) {
            if (merge_in_place(s, bucket, scratch) != EW_OK)
                return;
            continue;
        }
        if (ew_buffer_reserve(s->task, scratch, 2 * count * (s->values ? sizeof(ew_keyed) : sizeof(uint64_t))) != EW_OK)
            return;
        uint64_t *lengths = s->offsets + 1 + (bucket << s->shift);
        s->kept[bucket] = (s->values ? merge_valued : merge_plain)(s, first, count, scratch->data, lengths);
    }
}

/* Turns the counts into places: within a bucket, the pieces write one after another. */
static void place_pieces(bucket_sort *s) {
    for (size_t bucket = 0, at = 0; bucket < s->buckets; bucket++) {
        for (size_t piece = 0; piece < s->pieces.count; piece++) {
            uint64_t *cursor = &s->cursors[piece * s->buckets + bucket], count = *cursor;
            *cursor = at;
            at += count;
        }
        s->starts[bucket + 1] = at;
    }
}

/* Closes the gaps that repeats left, and gives their memory back. */
static ew_status close_gaps(ew_task *t, bucket_sort *s) {
    uint64_t end = 0;
    for (size_t bucket = 0; bucket < s->buckets; end += s->kept[bucket++])
        if (end != s->starts[bucket]) {
            memmove(s->targets + end, s->targets + s->starts[bucket], s->kept[bucket] * sizeof *s->targets);
            if (s->values)
                memmove(s->values + end, s->values + s->starts[bucket], s->kept[bucket] * sizeof *s->values);
        }
    for (ew_node u = 0; u < s->edges->n; u++)
        s->offsets[u + 1] += s->offsets[u];
    if (!(s->targets = ew_resize(t, s->targets, end, sizeof *s->targets)) ||
        (s->values && !(s->values = ew_resize(t, s->values, end, sizeof *s->values))))
        return ew_failure(t);
    return EW_OK;
}

/* Chooses the buckets, and counts what each piece has for each. Afterwards starts[buckets] is the total. */
static ew_status plan_buckets(bucket_sort *s) {
    const ew_edge_list *edges = s->edges;
    assert(edges->directed || !edges->upward);
    size_t wanted = EW_MIN(USUAL_BUCKETS, edges->count / EDGES_PER_BUCKET + 1);
    while (s->shift < ROW_BITS && edges->n >> s->shift >= wanted)
        s->shift++;
    s->buckets = ((size_t)edges->n + (1U << s->shift) - 1) >> s->shift;
    size_t whole_slices = (edges->count / MAX_PIECES / EW_SLICE_ROWS + 1) * EW_SLICE_ROWS;
    s->pieces = ew_pieces_at_most(edges->count, edges->read ? whole_slices : EDGES_PER_PIECE, MAX_PIECES);
    EW_NEW(s->task, s->cursors, (s->pieces.count + 2) * s->buckets + 1);
    s->kept = s->cursors + s->pieces.count * s->buckets;
    s->starts = s->kept + s->buckets;
    EW_TRY(ew_for(s->task, s->pieces, count_entries, s));
    place_pieces(s);
    return EW_OK;
}

/* Fills the buckets, and has `finish` sort them. */
static ew_status sort_buckets(bucket_sort *s, void (*finish)(void *, ew_piece)) {
    ew_task *t = s->task;
    EW_NEW(t, s->targets, s->starts[s->buckets]);
    EW_NEW(t, s->rows, s->starts[s->buckets]);
    EW_TRY(ew_for(t, s->pieces, scatter_entries, s));
    EW_TRY(ew_for(t, ew_pieces_of_rows(s->starts, s->buckets, ENTRIES_PER_PIECE), finish, s));
    for (unsigned slot = 0; slot < t->threads; slot++)
        ew_free(t, s->scratch[slot].data);
    ew_free(t, s->rows);
    return EW_OK;
}

ew_status ew_graph_from_edges(ew_task *t, const ew_edge_list *edges, ew_graph *g) {
    bucket_sort s = {.task = t, .edges = edges};
    EW_NEW(t, s.offsets, (size_t)edges->n + 1);
    EW_TRY(plan_buckets(&s));
    if (edges->values || edges->valued)
        EW_NEW(t, s.values, s.starts[s.buckets]);
    EW_TRY(sort_buckets(&s, merge_buckets));
    EW_TRY(close_gaps(t, &s));
    ew_free(t, s.cursors);
    *g = (ew_graph){edges->n, edges->directed, s.offsets, s.targets, s.values};
    return EW_OK;
}

/* Sorts each bucket as it was sorted for the graph, so the runs of equal keys are the graph's entries, in order. */
static void trace_buckets(void *context, ew_piece piece) {
    bucket_sort *s = context;
    ew_buffer *scratch = &s->scratch[piece.slot];
    for (size_t bucket = piece.begin; bucket < piece.end; bucket++) {
        uint64_t first = s->starts[bucket], count = s->starts[bucket + 1] - first;
        if (ew_buffer_reserve(s->task, scratch, 2 * count * sizeof(ew_keyed)) != EW_OK)
            return;
        ew_keyed *items = scratch->data;
        unsigned bits = node_bits(s);
        for (size_t i = 0; i < count; i++)
            items[i] =
                (ew_keyed){(uint64_t)s->rows[first + i] << bits | s->targets[first + i], {s->origins[first + i]}};
        ew_sort_keyed(items, count, items + count);
        uint64_t entry = s->graph->offsets[bucket << s->shift];
        for (size_t i = 0; i < count; i++) {
            if (i == 0 || items[i].key != items[i - 1].key)
                s->offsets[entry++] = first + i;
            s->origins[first + i] = items[i].index;
        }
        assert(entry == s->graph->offsets[EW_MIN((bucket + 1) << s->shift, s->graph->n)]);
    }
}

ew_status ew_edge_rows_of(ew_task *t, const ew_edge_list *edges, const ew_graph *g, ew_edge_rows *rows) {
    assert(g->n == edges->n && g->directed == edges->directed);
    bucket_sort s = {.task = t, .edges = edges, .graph = g};
    EW_NEW(t, s.offsets, ew_entries(g) + 1);
    EW_TRY(plan_buckets(&s));
    EW_NEW(t, s.origins, s.starts[s.buckets]);
    EW_TRY(sort_buckets(&s, trace_buckets));
    s.offsets[ew_entries(g)] = s.starts[s.buckets];
    ew_free(t, s.targets);
    ew_free(t, s.cursors);
    *rows = (ew_edge_rows){s.offsets, s.origins};
    return EW_OK;
}

typedef struct {
    const ew_graph *from;
    const ew_node *number;
    uint64_t *offsets;
    ew_node *targets;
    double *values;
    ew_keyed *scratch; /* two of the longest row for each slot */
    size_t longest;
} renumbering;

static void renumber_rows(void *context, ew_piece piece) {
    const renumbering *r = context;
    ew_keyed *items = r->scratch + 2 * r->longest * piece.slot;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        uint32_t degree = ew_degree(r->from, u);
        uint64_t from = r->from->offsets[u], to = r->offsets[r->number[u]];
        for (uint32_t i = 0; i < degree; i++)
            r->targets[to + i] = r->number[r->from->targets[from + i]];
        if (!r->values) {
            ew_sort_u32(r->targets + to, degree, (uint32_t *)items);
            continue;
        }
        for (uint32_t i = 0; i < degree; i++)
            items[i] = (ew_keyed){r->targets[to + i], {.number = r->from->values[from + i]}};
        ew_sort_keyed(items, degree, items + degree);
        for (uint32_t i = 0; i < degree; i++) {
            r->targets[to + i] = (ew_node)items[i].key;
            r->values[to + i] = items[i].number;
        }
    }
}

ew_status ew_graph_renumber(ew_task *t, const ew_graph *g, const ew_node *number, ew_graph *renumbered) {
    renumbering r = {.from = g, .number = number};
    EW_NEW(t, r.offsets, (size_t)g->n + 1);
    EW_NEW(t, r.targets, ew_entries(g));
    if (g->values)
        EW_NEW(t, r.values, ew_entries(g));
    for (ew_node u = 0; u < g->n; u++) {
        r.offsets[number[u] + 1] = ew_degree(g, u);
        r.longest = EW_MAX(r.longest, ew_degree(g, u));
    }
    for (ew_node u = 0; u < g->n; u++)
        r.offsets[u + 1] += r.offsets[u];
    ew_pieces pieces = ew_pieces_by_entries(g);
    EW_NEW(t, r.scratch, 2 * r.longest * ew_slots(t, pieces));
    EW_TRY(ew_for(t, pieces, renumber_rows, &r));
    ew_free(t, r.scratch);
    *renumbered = (ew_graph){g->n, g->directed, r.offsets, r.targets, r.values};
    return EW_OK;
}
