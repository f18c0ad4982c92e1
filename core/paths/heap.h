/* A min-heap of nodes, with decrease-key. Each parent has four children, which fill a cache line. */
#pragma once

#include <math.h>

#include "core/graph/graph.h"

enum { EW_HEAP_ARITY = 4 };

typedef struct {
    double key;
    ew_node node;
} ew_heap_item;

typedef struct {
    ew_heap_item *items; /* from 1; the four past `count` have infinite keys, so that every parent has all children */
    uint32_t *place;     /* of each node among the items; 0 if it is not queued */
    uint32_t count;
} ew_heap;

/* Its memory is touched only as it fills, so a short search of a large graph stays cheap. */
static inline ew_status ew_heap_open(ew_task *t, ew_node n, ew_heap *h) {
    size_t room = (size_t)n + 2 * EW_HEAP_ARITY;
    *h = (ew_heap){0};
    EW_NEW(t, h->place, n);
    EW_NEW(t, h->items, room);
    for (size_t i = 0; i < 2 * EW_HEAP_ARITY; i++)
        h->items[i].key = INFINITY;
    h->items += EW_HEAP_ARITY - 2; /* siblings then start a line */
    return EW_OK;
}

static inline void ew_heap_put(ew_heap *h, size_t at, ew_heap_item item) {
    h->items[at] = item;
    h->place[item.node] = (uint32_t)at;
}

static inline void ew_heap_sift_up(ew_heap *h, size_t at, ew_heap_item item) {
    for (size_t parent; at > 1 && item.key < h->items[parent = (at + 2) / EW_HEAP_ARITY].key; at = parent)
        ew_heap_put(h, at, h->items[parent]);
    ew_heap_put(h, at, item);
}

/* Queues the node, or lowers its key. A key that is no lower changes nothing. */
static inline void ew_heap_push(ew_heap *h, ew_node node, double key) {
    size_t at = h->place[node] ? h->place[node] : ++h->count;
    h->items[h->count + EW_HEAP_ARITY].key = INFINITY;
    if (key < h->items[at].key)
        ew_heap_sift_up(h, at, (ew_heap_item){key, node});
}

/* INFINITY if the heap is empty. */
static inline double ew_heap_least_key(const ew_heap *h) {
    return h->items[1].key;
}

/* Takes out a node of the least key. The hole sinks to a leaf first, which takes no branch that is hard to predict. */
static inline ew_node ew_heap_pop(ew_heap *h) {
    ew_heap_item *items = h->items, last = items[h->count];
    ew_node least = items[1].node;
    items[h->count--].key = INFINITY;
    size_t at = 1;
    for (size_t first; (first = EW_HEAP_ARITY * at - 2) <= h->count;) {
        const ew_heap_item *child = items + first;
        size_t left = child[1].key < child[0].key, right = 2 + (child[3].key < child[2].key);
        size_t best = left + (right - left) * (child[right].key < child[left].key);
        ew_heap_put(h, at, child[best]);
        at = first + best;
    }
    if (h->count)
        ew_heap_sift_up(h, at, last);
    h->place[least] = 0;
    return least;
}

static inline void ew_heap_clear(ew_heap *h) {
    for (; h->count; h->items[h->count--].key = INFINITY)
        h->place[h->items[h->count].node] = 0;
}
