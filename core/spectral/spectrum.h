/* Eigenpairs of a graph's Laplacian, or of another symmetric matrix of laplacian.h. Each component is solved by itself
 * with ew_eigen(), so each eigenvector lies on one component, and each component gives a Laplacian one null vector. The
 * low end of a Laplacian's spectrum is preconditioned by an approximate Cholesky factorization, and the high end by
 * shift_invert.h.
 *
 * The other matrices are brought to those cases. I less the renormalized matrix is a Laplacian, scaled on both sides;
 * and the low end of A is the high end of −A. Cost: that of ew_eigen() for each component. */
#pragma once

#include "core/spectral/laplacian.h"

/* A unit vector that is entries[i] at nodes[i], and 0 elsewhere. Its first largest entry is positive. */
typedef struct {
    double value;
    uint32_t size;
    const ew_node *nodes;
    const double *entries;
} ew_eigenpair;

typedef struct {
    size_t count;
    ew_eigenpair *pairs; /* ascending; the null vectors are exact, and come largest component first */
    bool cuts_repeat;    /* an eigenvalue that was left out equals one that was kept */
} ew_spectrum;

typedef struct {
    ew_laplacian_kind kind; /* any but EW_RANDOM_WALK */
    size_t k;               /* at most n; or 0 for all the eigenvalues up to `cutoff`, or with `largest` above it */
    bool largest;
    double cutoff;
    uint64_t seed;
    bool ignores_repeats; /* `cuts_repeat` is not needed, which spares the eigenpair after the k-th */
    size_t expected;      /* with a cutoff: the largest component has at least about so many eigenvalues to give */
} ew_spectrum_request;

/* The graph is undirected and has no loops. Residuals are below 1e-8 of each eigenvalue, rounding aside.
 * Errors: those of ew_eigen(); EW_TOO_LARGE if a large component has too many eigenvalues on that side of the cutoff.
 */
ew_status ew_find_spectrum(ew_task *t, const ew_graph *g, const ew_spectrum_request *request, ew_spectrum *s);

/* That limit, for a component that is too large for LAPACK; and its error. */
enum { EW_MAX_BELOW_CUTOFF = 540 };
ew_status ew_refuse_cutoff(ew_task *t, const ew_spectrum_request *request, size_t nodes);

/* Writes the eigenvectors as the columns of rows[n][s->count], which starts as zeros. */
ew_status ew_spectrum_rows(ew_task *t, const ew_spectrum *s, double *rows);
