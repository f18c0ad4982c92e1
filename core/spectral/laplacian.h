/* The matrices of a graph with no loops. A holds its weights, and the diagonal D their sums by row. Where such a sum
 * is 0, so is its inverse. */
#pragma once

#include "core/linalg/spmv.h"

/* An isolated node has a row of zeros in the first three. */
typedef enum {
    EW_COMBINATORIAL, /* D − A */
    EW_SYMMETRIC,     /* I − D^-½ A D^-½ */
    EW_RANDOM_WALK,   /* I − D⁻¹A */
    EW_ADJACENCY,     /* A */
    EW_RENORMALIZED,  /* (D + I)^-½ (A + I) (D + I)^-½ */
} ew_laplacian_kind;

/* Cost: O(m), and at most two vectors. Errors: EW_UNDEFINED if a node's weights are too small to divide by. */
ew_status ew_laplacian(ew_task *t, const ew_graph *g, ew_laplacian_kind kind, ew_graph_matrix *m);

/* A number that no eigenvalue of a symmetric matrix from above exceeds in size. */
ew_status ew_laplacian_bound(ew_task *t, const ew_graph_matrix *laplacian, double *bound);

/* The same for A. It also fills x[g->n] with a rough guess at the leading eigenvector. */
ew_status ew_adjacency_bound(ew_task *t, const ew_graph *g, double *x, double *bound);

/* The entries that are not zero, by row and then by column. */
typedef struct {
    size_t count;
    ew_node *rows, *columns;
    double *values;
} ew_triplets;

ew_status ew_list_entries(ew_task *t, const ew_graph_matrix *m, ew_triplets *list);
