/* The ends of a file's edges while it is being read. They are held in memory until they take a share of the budget.
 * From then on, if there is a spool, they go to it as they come. */
#pragma once

#include "core/table/table.h"

/* Somewhere outside memory. add() writes the sources and targets of `count` edges, which follow `first` others; if
 * that is 0 it begins a new list. It gives the sources from which the two columns can be read or loaded for as long as
 * the spool lasts, and what they load is the task's own. `first` is a multiple of EW_SLICE_ROWS. */
typedef struct {
    ew_status (*add)(ew_task *t, void *context, const ew_node *const ends[2], size_t first, size_t count,
                     const ew_column_source *sources[2]);
    void *context;
} ew_spool;

/* It starts as {spool}, which may be NULL. */
typedef struct {
    const ew_spool *spool;
    size_t spooled; /* how many edges have gone there */
    const ew_column_source *sources[2];
    ew_buffer held[2]; /* an ew_node for each edge after those */
} ew_ends;

/* Call it after adding to `held`. Errors: EW_TOO_LARGE as soon as there are more edges than the budget could index. */
ew_status ew_ends_spool(ew_task *t, ew_ends *ends);

static inline ew_status ew_ends_add(ew_task *t, ew_ends *ends, ew_node source, ew_node target) {
    EW_PUSH(t, &ends->held[0], ew_node, source);
    EW_PUSH(t, &ends->held[1], ew_node, target);
    return ends->spool && ends->held[0].size % (EW_SLICE_ROWS * sizeof source) == 0 ? ew_ends_spool(t, ends) : EW_OK;
}

typedef struct {
    size_t count;
    const ew_node *sources, *targets;
} ew_ends_slice;

/* Some of the edges from `first` on, which is 0 or where the last slice ended. It lasts until the scope closes. */
ew_status ew_ends_read(ew_task *t, const ew_ends *ends, size_t first, ew_ends_slice *slice);

/* Gives the first two columns of `edges` their cells: arrays of the task's or, if some edges were spooled, a source. */
ew_status ew_ends_finish(ew_task *t, ew_ends *ends, ew_table *edges);
