/* What each node has had of a list of items. An event is one edge row, so repeats stay apart. A loop is no event. Nor
 * is a *dislike*, an edge whose weight is 0 or less, which only keeps its item from being offered to that node. */
#pragma once

#include "core/dataset/view.h"

typedef struct ew_histories {
    uint32_t item_count;
    const ew_node *node_of;              /* [item_count]; EW_NONE for an item that the graph does not have */
    const uint32_t *item_of;             /* [n]; EW_NONE for a node that is no item */
    uint32_t missing;                    /* how many items it does not have */
    const uint64_t *offsets;             /* [n + 1]: node u has the events from offsets[u] up to offsets[u + 1] */
    const uint32_t *items;               /* for each event; they ascend within a node */
    const float *weights;                /* for each event, or NULL */
    const double *times;                 /* likewise; an empty time is the earliest */
    const uint32_t *ages;                /* with times: how many of the node's events are later */
    const struct ew_histories *dislikes; /* with only `offsets` and `items`; NULL if there are none */
} ew_histories;

typedef struct {
    ew_strings item_ids;
    const char *digest;     /* tells these ids from any others */
    ew_direction direction; /* EW_UNDIRECTED takes each edge both ways; the others do not, even if it is undirected */
    const char *weight, *time; /* names of edge columns, or NULL */
} ew_history_spec;

/* They are remembered, and outlast a write to a node column. Errors: as for a view; EW_INVALID_INPUT if a time is
 * neither a date nor a number. Cost: O(n + m). */
ew_status ew_histories_of(ew_task *t, const ew_dataset *d, const ew_history_spec *spec, const ew_histories **h);

static inline size_t ew_history_length(const ew_histories *h, ew_node u) {
    return h->offsets[u + 1] - h->offsets[u];
}

/* The end of the run of u's events, from `first` on, that are all of one item. */
static inline uint64_t ew_repeats_end(const ew_histories *h, ew_node u, uint64_t first) {
    uint64_t end = first + 1;
    while (end < h->offsets[u + 1] && h->items[end] == h->items[first])
        end++;
    return end;
}
