/* A part of a dataset, chosen by masks. It copies no column: its own are only declared, and take their cells from the
 * whole when they are loaded, or slice by slice while a view is built. */
#pragma once

#include "core/dataset/dataset.h"

/* For each table, a 1 for each row to keep; or NULL for all. A member that goes takes its nodes, and a node its edges.
 */
typedef struct {
    uint8_t *nodes, *edges, *members;
} ew_dataset_masks;

/* The rows that stay of one table. */
typedef struct {
    ew_mask mask;
    size_t count;
    size_t *before;   /* for each block of rows, and after the last: how many stay before it */
    uint32_t *number; /* of nodes and members that stay, their new numbers, which are in the old order... */
    uint32_t *was;    /* ...the old number of each new one... */
    ew_strings ids;   /* ...and their ids */
} ew_kept_rows;

/* It does not point into the dataset, so it may be remembered. A table that is whole has {0}. */
typedef struct {
    ew_kept_rows nodes, edges, members;
} ew_subset;

/* The subset takes the masks over, and changes them. Cost: linear in the edges, and in the other tables that lose rows.
 */
ew_status ew_subset_choose(ew_task *t, const ew_dataset *d, ew_dataset_masks masks, ew_subset *subset);

/* The subset as a dataset, which remembers nothing and borrows from `subset` and from the whole. Cost: linear in the
 * columns; and in the stored edges, if `d` is a subset itself. */
ew_status ew_subset_open(ew_task *t, const ew_dataset *d, const ew_subset *subset, ew_dataset *part);
