/* Edges are relaxed in batches, by short loops that do one thing each and do not branch on the data. The processor then
 * has many reads from memory in flight, and does not guess wrong at the end of every short row.
 *
 * In a dense graph without direction, most nodes lie within a few short edges of the core, and their long edges lead
 * only to each other. So once the search is in the core it puts up a horizon, and makes no offer beyond it. The nodes
 * that are left outside have few edges, and look over those for what they missed. */
#include "core/paths/delta_stepping.h"

#include <assert.h>
#include <stdalign.h>

#include "core/base/sort.h"
#include "core/paths/heap.h"

enum {
    FAR = 256,              /* the last bucket, for all that lies beyond the window that the others cover */
    BATCH = 128,            /* nodes */
    SHORT_ROW = 4,          /* entries */
    ROWS_AHEAD = 4,         /* how early a long row is prefetched */
    STRETCH = 512,          /* entries whose offers are gathered before any is taken up */
    MAX_FUSED = 1024,       /* nodes; a larger bucket is better shared */
    PIECE_WORK = 384,       /* entries that are worth a thread */
    CACHED_NODES = 1 << 16, /* a graph of no more needs little prefetching */
    SAMPLE = 255,           /* entries from which delta is chosen */
    LIGHT_EDGES = 2,        /* that an average node has within the horizon */
    CORE_SHARE = 256,       /* a search that has read this part of the graph has reached its core */
    PATIENCE = 8,           /* passes over the graph, after which the heap takes over */
};

typedef ew_heap_item offer; /* of a distance to a node */

/* An offer that was taken up. It is stale once a better one has been; if rounding hides that, a node works twice. */
typedef struct {
    float distance;
    ew_node node;
} ticket;

typedef struct {
    alignas(64) ew_buffer buckets[FAR + 1]; /* of tickets */
    ew_buffer shared, fused;                /* out of the present bucket: for all threads, and for this one */
    ew_buffer spares[FAR + 1];              /* of buckets that are done: their memory is still in the cache */
    unsigned spare_count;
    uint64_t work;
} worker;

struct ew_stepping {
    ew_task *task;
    ew_graph graph;
    const ew_graph *light_edges; /* or NULL */
    double per_delta, degree;    /* 1 / delta; the mean degree at the end of an edge */
    bool is_local;               /* nodes that are neighbours in memory are often so in the graph, as on roads */
    unsigned threads;
    worker *workers;
    _Atomic double *distance;
    double base; /* the distance at which the window begins */
    unsigned bucket;
    double horizon; /* long rows make no offers from here on; usually INFINITY */
    double light;   /* how far ahead the horizon is put; 0 if the graph gets none */
    ew_heap heap;   /* opened when first needed */
};

static inline double distance_of(_Atomic double *distance, ew_node u) {
    return atomic_load_explicit(distance + u, memory_order_relaxed);
}

static inline size_t count_of(const ew_buffer *tickets) {
    return tickets->size / sizeof(ticket);
}

/* While there is a horizon, all other edges lead beyond it. */
static inline const ew_graph *edges_in_play(const ew_stepping *s) {
    return s->light_edges && s->horizon < INFINITY ? s->light_edges : &s->graph;
}

static inline double place_in_window(const ew_stepping *s, double distance) {
    return (distance - s->base) * s->per_delta;
}

static inline ew_status enqueue(const ew_stepping *s, worker *w, offer o) {
    double place = place_in_window(s, o.key);
    ew_buffer *bucket = &w->buckets[(int)EW_MIN(place, (double)FAR)];
    if (bucket->capacity - bucket->size < sizeof(ticket)) {
        if (!bucket->data && w->spare_count)
            *bucket = w->spares[--w->spare_count];
        EW_TRY(ew_buffer_reserve(s->task, bucket, BATCH * sizeof(ticket)));
    }
    ((ticket *)bucket->data)[count_of(bucket)] = (ticket){(float)o.key, o.node};
    bucket->size += sizeof(ticket);
    return EW_OK;
}

static ew_status take_up(const ew_stepping *s, worker *w, const offer *offers, size_t count) {
    for (const offer *o = offers; o < offers + count; o++)
        for (double known = distance_of(s->distance, o->node); o->key < known;)
            if (atomic_compare_exchange_weak_explicit(s->distance + o->node, &known, o->key, memory_order_relaxed,
                                                      memory_order_relaxed)) {
                __builtin_prefetch(edges_in_play(s)->offsets + o->node);
                EW_TRY(enqueue(s, w, *o));
                break;
            }
    return EW_OK;
}

/* Writes the offer either way, and returns 1 if it is worth keeping. */
static inline size_t make_offer(const ew_graph *g, _Atomic double *distance, uint64_t entry, double here, offer *o) {
    ew_node v = g->targets[entry];
    double there = here + ew_value(g, entry);
    o->key = there;
    o->node = v;
    return there < distance_of(distance, v);
}

__attribute__((always_inline)) static inline void prefetch_entry(const ew_graph *g, uint64_t entry) {
    __builtin_prefetch(g->targets + entry);
    if (g->values)
        __builtin_prefetch(g->values + entry);
}

/* Asks for the cache lines on either side of a node's own. */
__attribute__((always_inline)) static inline void prefetch_around(const ew_graph *g, _Atomic double *distance,
                                                                  ew_node u, uint64_t entry) {
    prefetch_entry(g, entry > 16 ? entry - 16 : 0);
    prefetch_entry(g, entry + 16);
    __builtin_prefetch(g->offsets + u - 8);
    __builtin_prefetch(g->offsets + u + 8);
    __builtin_prefetch((const void *)(distance + u - 8));
    __builtin_prefetch((const void *)(distance + u + 8));
}

/* Asks for the start of a row, after which the processor follows it by itself. */
__attribute__((always_inline)) static inline void prefetch_row(const ew_graph *g, ew_node u) {
    for (uint64_t e = g->offsets[u], end = EW_MIN(g->offsets[u + 1], e + 128); e < end + 7; e += 8)
        prefetch_entry(g, e);
}

static ew_status relax_long_rows(const ew_stepping *s, worker *w, const offer *rows, size_t count) {
    const ew_graph g = *edges_in_play(s);
    _Atomic double *distance = s->distance;
    double horizon = s->horizon;
    offer offers[2 * STRETCH];
    size_t listed = 0;
    for (const offer *row = rows; row < rows + count; row++)
        for (uint64_t e = g.offsets[row->node], end = g.offsets[row->node + 1]; e < end;) {
            double here = row->key;
            if (row + ROWS_AHEAD < rows + count)
                prefetch_row(&g, row[ROWS_AHEAD].node);
            for (uint64_t stop = EW_MIN(end, e + STRETCH); e < stop; e++) {
                double there = here + ew_value(&g, e);
                if (there < horizon)
                    offers[listed++] = (offer){there, g.targets[e]};
            }
            if (listed < STRETCH && (e < end || row + 1 < rows + count))
                continue;
            for (size_t i = 0; i < listed; i++)
                __builtin_prefetch((const void *)(distance + offers[i].node));
            EW_TRY(take_up(s, w, offers, listed));
            listed = 0;
        }
    return EW_OK;
}

static ew_status relax_batch(const ew_stepping *s, worker *w, const ticket *batch, size_t count) {
    const ew_graph g = *edges_in_play(s);
    _Atomic double *distance = s->distance;
    offer live[BATCH], long_rows[BATCH], offers[BATCH * SHORT_ROW];
    uint64_t entries[BATCH * SHORT_ROW], work = count;
    double here[BATCH * SHORT_ROW];
    size_t lives = 0, longs = 0, listed = 0, made = 0;
    for (const ticket *o = batch; o < batch + count; o++) {
        __builtin_prefetch(g.offsets + o->node);
        double known = distance_of(distance, o->node);
        live[lives].key = known;
        live[lives].node = o->node;
        lives += o->distance <= (float)known;
    }
    for (const offer *o = live; o < live + lives; o++) {
        uint64_t first = g.offsets[o->node], degree = ew_degree(&g, o->node), is_long = degree > SHORT_ROW;
        prefetch_entry(&g, first);
        prefetch_entry(&g, first + SHORT_ROW - 1);
        if (s->is_local)
            prefetch_around(&g, distance, o->node, first);
#pragma GCC unroll 4
        for (size_t i = 0; i < SHORT_ROW; i++) {
            entries[listed + i] = first + i;
            here[listed + i] = o->key;
        }
        long_rows[longs] = *o;
        longs += is_long;
        listed += degree & (is_long - 1);
        work += degree;
    }
    for (size_t i = 0; i < listed; i++)
        made += make_offer(&g, distance, entries[i], here[i], offers + made);
    w->work += work;
    EW_TRY(take_up(s, w, offers, made));
    return longs ? relax_long_rows(s, w, long_rows, longs) : EW_OK;
}

static ew_status relax(const ew_stepping *s, worker *w, const ew_buffer *tickets, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i += BATCH)
        EW_TRY(relax_batch(s, w, (const ticket *)tickets->data + i, EW_MIN(end - i, BATCH)));
    return EW_OK;
}

/* The items of a round are the workers' shared tickets, one worker's after another's. */
static ew_status relax_and_fuse(const ew_stepping *s, ew_piece piece) {
    worker *w = &s->workers[piece.slot];
    for (size_t i = 0, first = 0; first < piece.end; first += count_of(&s->workers[i++].shared)) {
        const ew_buffer *shared = &s->workers[i].shared;
        EW_TRY(relax(s, w, shared, EW_MAX(piece.begin, first) - first, EW_MIN(piece.end - first, count_of(shared))));
    }
    ew_buffer *own = &w->buckets[s->bucket];
    for (uint64_t until = w->work + MAX_FUSED * BATCH; own->size && count_of(own) < MAX_FUSED && w->work < until;) {
        EW_SWAP(*own, w->fused);
        own->size = 0;
        EW_TRY(relax(s, w, &w->fused, 0, count_of(&w->fused)));
    }
    return EW_OK;
}

static void relax_piece(void *context, ew_piece piece) {
    (void)relax_and_fuse(context, piece);
}

/* Moves a bucket's tickets to the workers' `shared`, and returns how many they are. */
static size_t share_bucket(ew_stepping *s, unsigned bucket) {
    size_t count = 0;
    for (worker *w = s->workers; w < s->workers + s->threads; w++) {
        EW_SWAP(w->buckets[bucket], w->shared);
        w->buckets[bucket].size = 0;
        count += count_of(&w->shared);
    }
    return count;
}

/* Where rows are short and alike each thread gets one piece, which is mostly its own part of the frontier. */
static ew_status run_round(ew_stepping *s, size_t count) {
    size_t pieces = (size_t)s->threads * (s->degree > 2 * SHORT_ROW ? 16 : 1);
    if (s->threads == 1 || (double)count * s->degree < 2 * PIECE_WORK)
        return relax_and_fuse(s, (ew_piece){.end = count});
    return ew_for(s->task, ew_pieces_at_most(count, (size_t)(PIECE_WORK / s->degree), pieces), relax_piece, s);
}

/* Begins a new window at the nearest of the far tickets. s->base is INFINITY if there is none. */
static ew_status move_window(ew_stepping *s) {
    s->workers->work += share_bucket(s, FAR);
    s->bucket = 0;
    s->base = INFINITY;
    for (worker *w = s->workers; w < s->workers + s->threads; w++) {
        ticket *far = w->shared.data;
        size_t live = 0;
        for (size_t i = 0; i < count_of(&w->shared); i++)
            if (far[i].distance <= (float)distance_of(s->distance, far[i].node)) {
                s->base = EW_MIN(s->base, distance_of(s->distance, far[i].node));
                far[live++] = far[i];
            }
        w->shared.size = live * sizeof *far;
    }
    for (worker *w = s->workers; w < s->workers + s->threads; w++)
        for (size_t i = 0; i < count_of(&w->shared); i++) {
            ew_node u = ((const ticket *)w->shared.data)[i].node;
            EW_TRY(enqueue(s, w, (offer){distance_of(s->distance, u), u}));
        }
    return EW_OK;
}

/* Each node beyond the horizon looks for the offers that it was not made. */
static void pull_offers(void *context, ew_piece piece) {
    const ew_stepping *s = context;
    const ew_graph g = s->graph;
    for (ew_node v = (ew_node)piece.begin; v < piece.end; v++) {
        if (distance_of(s->distance, v) < s->horizon)
            continue;
        offer best = {INFINITY, v};
        for (uint64_t e = g.offsets[v]; e < g.offsets[v + 1]; e++) {
            double through = distance_of(s->distance, g.targets[e]) + g.values[e];
            best.key = EW_MIN(best.key, through);
        }
        if (take_up(s, &s->workers[piece.slot], &best, 1) != EW_OK)
            return;
    }
}

static ew_status for_all_nodes(ew_stepping *s, void (*run)(void *, ew_piece)) {
    if (s->threads > 1)
        return ew_for(s->task, ew_pieces_of(s->graph.n, 1 << 13), run, s);
    run(s, (ew_piece){.end = s->graph.n});
    return ew_check(s->task);
}

/* Dijkstra's algorithm, from all nodes that have a distance so far. */
static ew_status finish_with_heap(ew_stepping *s) {
    const ew_graph *g = &s->graph;
    double *distance = (double *)s->distance;
    if (!s->heap.items)
        EW_TRY(ew_heap_open(s->task, g->n, &s->heap));
    for (ew_node u = 0; u < g->n; u++)
        if (distance[u] < INFINITY)
            ew_heap_push(&s->heap, u, distance[u]);
    for (size_t unchecked = 0; s->heap.count;) {
        ew_node u = ew_heap_pop(&s->heap);
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++) {
            offer o;
            if (make_offer(g, s->distance, e, distance[u], &o))
                ew_heap_push(&s->heap, o.node, distance[o.node] = o.key);
        }
        EW_TRY(ew_check_after(s->task, &unchecked, ew_degree(g, u)));
    }
    return EW_OK;
}

static void forget_distances(void *context, ew_piece piece) {
    double *distance = (double *)((const ew_stepping *)context)->distance;
    for (size_t u = piece.begin; u < piece.end; u++)
        distance[u] = INFINITY;
}

static ew_status restart(ew_stepping *s, ew_node_list sources, double *distance) {
    s->distance = (_Atomic double *)distance;
    EW_TRY(for_all_nodes(s, forget_distances));
    for (worker *w = s->workers; w < s->workers + s->threads; w++) {
        w->work = 0;
        for (unsigned bucket = 0; bucket <= FAR; bucket++)
            w->buckets[bucket].size = 0;
    }
    s->base = s->bucket = 0;
    s->horizon = INFINITY;
    for (size_t i = 0; i < sources.count; i++) {
        assert(sources.nodes[i] < s->graph.n);
        EW_TRY(take_up(s, s->workers, &(offer){0, sources.nodes[i]}, 1));
    }
    return EW_OK;
}

/* The present bucket is empty. The horizon is lifted before the search reaches it, or leaves the window. */
static ew_status next_bucket(ew_stepping *s) {
    for (worker *w = s->workers; w < s->workers + s->threads; w++)
        if (w->buckets[s->bucket].data && w->spare_count < EW_COUNT(w->spares)) {
            w->spares[w->spare_count++] = w->buckets[s->bucket];
            w->buckets[s->bucket] = (ew_buffer){0};
        }
    s->bucket++;
    if (s->horizon < INFINITY && (place_in_window(s, s->horizon) < s->bucket + 1 || s->bucket == FAR)) {
        EW_TRY(for_all_nodes(s, pull_offers));
        s->horizon = INFINITY;
    }
    return s->bucket == FAR ? move_window(s) : EW_OK;
}

ew_status ew_stepping_run(ew_stepping *s, ew_node_list sources, ew_node_list targets, double *distance) {
    EW_TRY(restart(s, sources, distance));
    uint64_t work = 0, size = ew_entries(&s->graph) + s->graph.n;
    bool wants_horizon = s->light > 0;
    for (size_t settled = 0, unchecked = 0; s->base < INFINITY;) {
        size_t count = share_bucket(s, s->bucket);
        EW_TRY(count > 0 ? run_round(s, count) : next_bucket(s));
        while (settled < targets.count && place_in_window(s, distance[targets.nodes[settled]]) < s->bucket)
            if (++settled == targets.count)
                return EW_OK;
        uint64_t before = work;
        work = 0;
        for (const worker *w = s->workers; w < s->workers + s->threads; w++)
            work += w->work;
        if (work > PATIENCE * size)
            return finish_with_heap(s);
        if (wants_horizon && work > size / CORE_SHARE) {
            double horizon = (s->base + s->bucket / s->per_delta + s->light) * (1 - 1e-12); /* short of any rounding */
            s->horizon = place_in_window(s, horizon) >= s->bucket + 1 ? horizon : INFINITY;
            wants_horizon = false;
        }
        EW_TRY(ew_check_after(s->task, &unchecked, work - before));
    }
    return EW_OK;
}

/* A wider bucket means fewer rounds, but more nodes that relax their edges too early and must do so again. That
 * happens once a node has several edges shorter than delta, so delta is the median length over the degree, scaled. */
static void choose_delta(ew_stepping *s) {
    const ew_graph *g = &s->graph;
    uint64_t lengths[SAMPLE], scratch[SAMPLE], degrees = 0;
    size_t count = 0, local = 0, sampled = EW_MIN(ew_entries(g), SAMPLE);
    for (size_t i = 0; i < sampled; i++) {
        uint64_t e = i * ew_entries(g) / sampled;
        degrees += ew_degree(g, g->targets[e]);
        local += g->offsets[g->targets[e]] + 32 - e < 64;
        if (ew_value(g, e) > 1e-300) /* its inverse must be finite */
            lengths[count++] = ew_key_of_f64(ew_value(g, e));
    }
    ew_sort_u64(lengths, count, scratch);
    s->degree = degrees > sampled ? (double)degrees / (double)sampled : 1;
    s->is_local = local > sampled / 4 && g->n > CACHED_NODES;
    s->per_delta = 1;
    if (!g->values || count == 0)
        return;
    s->per_delta = EW_MIN(s->degree / 4, 64) / ew_f64_of_key(lengths[count / 2]);
    if (!g->directed && ew_entries(g) > (uint64_t)8 * LIGHT_EDGES * g->n)
        s->light = ew_f64_of_key(lengths[count * LIGHT_EDGES * g->n / ew_entries(g)]);
}

double ew_light_edge_limit(const ew_graph *g) {
    ew_stepping s = {.graph = *g};
    choose_delta(&s);
    return s.light;
}

ew_status ew_stepping_open(ew_task *t, const ew_graph *g, const ew_graph *light, unsigned threads, ew_stepping **s) {
    assert(threads == 1 || threads == t->threads);
    EW_NEW(t, *s, 1);
    **s = (ew_stepping){t, *g, light, .threads = threads};
    EW_NEW(t, (*s)->workers, threads);
    choose_delta(*s);
    return EW_OK;
}
