/* Changing a dataset. Each function leaves the arrays that it had as they were, so it may be a shared one. */
#pragma once

#include "core/dataset/dataset.h"

/* Appends the edges of `more`, and adds or updates by id its nodes and members, in just the columns that it has. A null
 * cell of `more` clears the value, unless it is EW_UNSET. Edges without a weight get 1. `more` is used up.
 * Errors: EW_INVALID_INPUT if types disagree, or a collection would have a node outside its members or an edge
 * between two. */
ew_status ew_dataset_merge(ew_task *t, ew_dataset *d, ew_dataset *more);

/* Makes a matrix the node column of its name. Its rows follow the node table if `in_table_order`, and else the ids,
 * which must be the numbers from 0 or from 1. Errors: EW_INVALID_INPUT. */
ew_status ew_dataset_attach(ew_task *t, ew_dataset *d, const ew_column *matrix, size_t rows, bool in_table_order);

/* Empties the columns of `table` that `more` has too, but for ids. Its list of columns must be the task's own. */
ew_status ew_clear_columns(ew_task *t, ew_table *table, const ew_table *more);

/* Notes that so many "Nodes", "Edges" or "Members" had no row in a write, and keep their values. */
ew_status ew_note_lacking(ew_task *t, const char *what, size_t count);

/* Once cells of `more` are in `d`: its weights count if `d` had none, and edges without a weight get 1. */
void ew_complete_weights(ew_dataset *d, const ew_dataset *more);

typedef struct {
    const uint8_t *nodes, *edges, *members; /* 1 for each row that goes, with the rows that need it; or NULL */
    const ew_node *sources, *targets;       /* every row of these pairs goes too */
    size_t pair_count;
} ew_removal;

/* Drops the texts that no row of the three tables has any longer. The dataset must have all its edges. */
ew_status ew_dataset_compact(ew_task *t, ew_dataset *d);

/* Loads a subset and compacts it, so that it can be stored as a graph of its own. */
ew_status ew_dataset_detach(ew_task *t, ew_dataset *part);

/* The result is loaded and compact. Errors: EW_INVALID_INPUT if no node would be left. */
ew_status ew_dataset_remove(ew_task *t, ew_dataset *d, const ew_removal *removal);
