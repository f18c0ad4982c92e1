/* Making revisions of graphs. Each is written and pinned, and has its record; publishing it is left to the caller. */
#pragma once

#include "server/cache/context.h"

typedef struct {
    int64_t id;
    json_t *record;
} ew_revision;

/* Stores a whole dataset. `choices`, how its files were read, is kept with it for later writes. It shares what it can
 * with the pinned revision `base`, unless that is 0. Ends that are only declared must be in `base`. */
ew_status ew_revise_whole(ew_task *t, ew_context *ctx, const ew_dataset *d, json_t *read_as, json_t *choices,
                          int64_t base, ew_revision *revision);

/* Stores a dataset that has just the rows of the pinned revision `base`, under any name and with any columns. Those
 * that are still declared, and in their old place, are neither read nor written. */
ew_status ew_revise_columns(ew_task *t, ew_context *ctx, ew_revision base, ew_dataset *d, json_t *read_as,
                            json_t *choices, ew_revision *revision);

/* The choices kept with a pinned revision, or NULL. */
ew_status ew_load_choices(ew_task *t, ew_context *ctx, int64_t revision, json_t **choices);

/* A pinned revision as a file is read against it: without the edges' rows, and without the edge columns that are
 * untyped, which no other part of it would show. */
ew_status ew_load_without_edge_rows(ew_task *t, ew_context *ctx, int64_t revision, ew_dataset *d, json_t **choices);

/* A change that keeps every node and edge in its row. */
typedef struct {
    const ew_table *edges; /* those that it appends, or NULL */
    bool sees_all_edges;   /* otherwise the dataset that it gets may have only the last of them */
    ew_status (*apply)(ew_task *t, ew_dataset *d, void *context);
    void *context;
    json_t *read_as, *choices;
} ew_append;

/* Applies it to a pinned revision. Cost: that of the change, and O(nodes). The old edges are neither read nor written,
 * unless they gain a column, a null or a wider type, or have vectors. */
ew_status ew_revise_appending(ew_task *t, ew_context *ctx, ew_revision before, const ew_append *append,
                              ew_revision *revision);

/* Frees what the cache keeps for appends to a graph that is gone. */
void ew_forget_pairs(ew_context *ctx, const char *graph);
