/* A view is a dataset's edges as a graph. Its builder alone checks weights and lengths, so kernels trust them. */
#pragma once

#include "core/dataset/dataset.h"
#include "core/graph/csr.h"

typedef enum { EW_STORED, EW_REVERSED, EW_UNDIRECTED } ew_direction;

typedef struct {
    ew_direction direction; /* has no effect on an undirected dataset */
    const char *column;     /* the edge column that gives values, or NULL */
    bool lengths;           /* the values are distances, and not strengths */
    bool loops;
    bool negative; /* lengths may be below zero, which few kernels allow */
} ew_view_spec;

/* Weights of a repeated pair add up; weight 0 is no edge; an empty weight is 1. Lengths take the least, and may
 * be 0. The view is remembered with the dataset.
 * Errors: EW_INVALID_INPUT, naming the edge; EW_INVALID_PARAMETER if there is no such column. */
ew_status ew_view(ew_task *t, const ew_dataset *d, ew_view_spec spec, const ew_graph **g);

/* Whether that edge column holds a length below zero; a loop's counts too. It is remembered. Errors: as for a view. */
ew_status ew_has_negative_lengths(ew_task *t, const ew_dataset *d, const char *column, bool *negative);

/* The edges that a view is built from, good while `d` is. Long declared columns stay where they are, and the list then
 * reads them in slices. Errors, here or when it does: as for the view. */
ew_status ew_list_edges(ew_task *t, const ew_dataset *d, ew_view_spec spec, ew_edge_list *edges);

/* For each entry of a view, the rows of d->edges that it came from. They index the columns of `d`; if `d` is a
 * subset, ew_stored_edge_rows() leads on to the stored rows. They are built when first asked for, and remembered.
 *
 *     for (uint64_t at = from->offsets[entry]; at < from->offsets[entry + 1]; at++)
 *         total += amounts[from->rows[at]];
 *
 * Errors: as for the view. */
ew_status ew_view_edge_rows(ew_task *t, const ew_dataset *d, ew_view_spec spec, const ew_edge_rows **from);

/* Remembers something that is computed from that view alone, such as an eigenvalue: build() gets the graph as its
 * context, and `name` tells its value from others. */
ew_status ew_view_remember(ew_task *t, const ew_dataset *d, ew_view_spec spec, const char *name, ew_memo_build *build,
                           const void **value);

/* The view with every edge turned round. */
static inline ew_view_spec ew_view_reversed(ew_view_spec spec) {
    if (spec.direction != EW_UNDIRECTED)
        spec.direction = spec.direction == EW_STORED ? EW_REVERSED : EW_STORED;
    return spec;
}
