/* The largest eigenvalue of a graph's adjacency matrix A, and its eigenvector. Since A has no negative entry, that
 * eigenvalue is real and is the spectral radius, and the vector has no negative entry either (Perron and Frobenius).
 *
 * An undirected graph goes to the symmetric eigensolver, which starts from a positive vector. A directed one takes
 * power iteration (perron_directed.h). Cost: O(m) for each product; their number depends on the gap to the next
 * eigenvalue. */
#pragma once

#include "core/graph/graph.h"

/* λ_max, directed or not, to about 1e-11; exactly 0 if there is no cycle, an undirected edge counting as one. It frees
 * its scratch and leaves no note, so a builder may call it. Errors: EW_UNDEFINED if it does not converge. */
ew_status ew_spectral_radius(ew_task *t, const ew_graph *g, double *radius);

/* The same, but a radius that is hard to find, and surely `enough` or more, may be given as INFINITY. */
ew_status ew_spectral_radius_up_to(ew_task *t, const ew_graph *g, double enough, double *radius);

/* The unit vector[g->n] to which (A + I)ᵏ·1 converges in direction as k grows, and its eigenvalue. *tied says whether
 * several (strong) components have that eigenvalue. A directed graph with no cycle has radius 0 and gets zeros. Errors:
 * as above. */
ew_status ew_perron_vector(ew_task *t, const ew_graph *g, double *vector, double *radius, bool *tied);
