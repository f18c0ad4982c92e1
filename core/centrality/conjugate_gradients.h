/* Conjugate gradients with the Jacobi preconditioner, for the equations of PageRank and Katz centrality on an
 * undirected graph: x = b + factor · A·D⁻¹·x, where D is diagonal. With x = Dy they become (D − factor · A)y = b, whose
 * matrix is symmetric. That takes about the square root of the rounds that plain iteration would.
 *
 * Cost: O(n + m) a round.
 * Source: Hestenes and Stiefel 1952, "Methods of Conjugate Gradients for Solving Linear Systems". */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    const ew_graph *graph;
    const double *diagonal; /* NULL for ones. A node with 0 here has no edges, and keeps its x. */
    double factor;
    double *x, *residual;        /* [n]: a guess, and by how much it misses the equations; both are improved in place */
    double *direction, *product; /* [n]: scratch of finite numbers */
    double first_step;           /* if not 0, the first round takes a step of this length, and not the best one */
    double tolerance;            /* for the sum of the residuals' sizes, or with `each` for the largest */
    bool each;
    unsigned max_rounds;
} ew_walk_equations;

/* It also stops if the matrix proves not to be positive definite, or rounding leaves no step to take. So the caller
 * checks the answer. Reports progress. */
ew_status ew_conjugate_gradients(ew_task *t, const ew_walk_equations *equations);
