#include "core/gnn/prefetch.h"

#include <assert.h>

enum { MAX_DRAWS_AHEAD = 1 << 22 };

typedef struct ew_prefetch_slot {
    ew_task task;
    ew_arena arena;
    uint32_t *row_of_node;
    ew_sampled_subgraph subgraph;
} prefetch_slot;

typedef struct {
    const ew_prefetcher *prefetcher;
    const ew_subgraph_series *series;
    size_t first;
} prefetch_round;

static void close_slot(void *object) {
    ew_task_close(&((prefetch_slot *)object)->task);
}

static ew_status open_slots(ew_task *t, ew_prefetcher *l) {
    EW_NEW(t, l->slots, t->threads);
    for (prefetch_slot *own = l->slots; own < l->slots + t->threads; own++) {
        ew_task_open_child(&own->task, t);
        own->task.threads = 1;
        EW_TRY(ew_defer(t, close_slot, own));
    }
    return EW_OK;
}

static ew_status sample_in_slot(const prefetch_round *s, size_t index, prefetch_slot *own) {
    ew_sampler sampler = *s->series->sampler;
    if (!own->row_of_node)
        EW_NEW(&own->task, own->row_of_node, sampler.graph->n);
    sampler.row_of_node = own->row_of_node;
    ew_arena_reset(&own->arena);
    return s->series->make(&own->task, &own->arena, &sampler, s->series->context, index, &own->subgraph);
}

static void make_piece(void *context, ew_piece piece) {
    const prefetch_round *s = context;
    (void)sample_in_slot(s, s->first + piece.index, &s->prefetcher->slots[piece.index]);
}

ew_status ew_next_subgraph(ew_task *t, ew_arena *a, ew_prefetcher *l, const ew_subgraph_series *series, size_t index,
                           ew_sampled_subgraph *subgraph) {
    assert(index < series->count);
    size_t fitting = (size_t)(MAX_DRAWS_AHEAD / ew_max_sampled_nodes(series->sampler, series->seeds));
    size_t at_once = EW_MIN(EW_MIN(series->count, t->threads), fitting);
    if (at_once <= 1)
        return series->make(t, a, series->sampler, series->context, index, subgraph);
    if (!l->slots)
        EW_TRY(open_slots(t, l));
    if (index % at_once == 0)
        EW_TRY(ew_for(t, ew_pieces_of(EW_MIN(at_once, series->count - index), 1), make_piece,
                      &(prefetch_round){l, series, index}));
    *subgraph = l->slots[index % at_once].subgraph;
    return EW_OK;
}
