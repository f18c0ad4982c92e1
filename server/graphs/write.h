/* The write path: every way in which a graph is made, changed or deleted.
 *
 * A write reads its file first, so that a slow client holds up no one. Then it locks the graph's name, makes a new
 * revision from the current one (revise.h), and publishes that in one transaction. The lock is held until the task's
 * scope closes. */
#pragma once

#include "core/io/builder.h"
#include "server/graphs/revise.h"

/* What a write has done. */
typedef struct {
    json_t *record; /* the graph as the API shows it, or NULL if it was deleted */
    bool created;
} ew_written;

/* A write, and the steps of it that are up to the caller. They are given `context`. */
typedef struct {
    ew_context *ctx;
    const char *graph;
    const json_t *args; /* the request's parameters, checked and with their defaults */

    /* Reads the whole file into the builder, and finishes that as a dataset. */
    ew_status (*read_file)(ew_task *t, void *context, ew_builder *builder, ew_dataset *d);

    /* May refuse the write, once the lock is held. The revision is the current one, or 0 if there is no such graph. */
    ew_status (*check_revision)(ew_task *t, void *context, int64_t revision);

    /* Gives the receipt to be stored in the write's own transaction, or NULL. */
    ew_status (*make_receipt)(ew_task *t, void *context, ew_written written, const ew_receipt **receipt);

    void *context;

    /* What stands in place of the file, if the caller has found one: a job's result; or a pinned revision to copy. */
    const ew_result *result;
    ew_revision original;
} ew_graph_write;

/* Creates or replaces the graph: from the file, or from a dataset that came from no file. */
ew_status ew_write_graph_from_file(ew_task *t, const ew_graph_write *w, ew_written *written);
ew_status ew_write_graph_from_dataset(ew_task *t, const ew_graph_write *w, ew_dataset *d, json_t *read_as,
                                      ew_edge_header header, ew_written *written);

/* Creates or replaces the graph as a copy of `original`, less what the filters drop. */
ew_status ew_copy_graph(ew_task *t, const ew_graph_write *w, ew_written *written);

/* Adds the file to one of the graph's tables; or with `update`, sets cells of its edges. Errors, here and below:
 * EW_NOT_FOUND. */
ew_status ew_add_to_graph(ew_task *t, const ew_graph_write *w, ew_table_id into, ew_written *written);

/* Removes the rows and columns that the parameters name. */
ew_status ew_remove_from_graph(ew_task *t, const ew_graph_write *w, ew_written *written);

ew_status ew_delete_graph(ew_task *t, const ew_graph_write *w);

/* Adds the graph `karate`, unless this data folder has ever had it. */
ew_status ew_add_sample_graph(ew_task *t, ew_context *ctx);
