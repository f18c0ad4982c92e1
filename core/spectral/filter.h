/* Spectral filters: U g(Λ) Uᵀx, for the Laplacian L = UΛUᵀ of an undirected graph with no loops, or another
 * symmetric matrix of laplacian.h.
 *
 * A polynomial g needs no eigenvectors, only products with L. The heat kernel is smooth, so it is summed as a series of
 * Chebyshev polynomials. No polynomial matches a sharp cutoff, so those filters find the eigenvectors on one side.
 * Source: Hammond, Vandergheynst and Gribonval, "Wavelets on graphs via spectral graph theory", 2011. */
#pragma once

#include "core/spectral/laplacian.h"

typedef enum {
    EW_HEAT,       /* e^(−time·λ) */
    EW_LOW_PASS,   /* 1 if λ ≤ cutoff, else 0 */
    EW_HIGH_PASS,  /* 1 if λ > cutoff, else 0 */
    EW_POLYNOMIAL, /* Σ coefficients[i]·λⁱ */
    EW_CHEBYSHEV, /* Σ coefficients[i]·Tᵢ(s), where s is 2λ / lambda_max − 1 for a Laplacian, and else λ / lambda_max */
} ew_response;

typedef struct {
    ew_laplacian_kind kind; /* any but EW_RANDOM_WALK */
    ew_response response;
    double time, cutoff; /* not negative, but for the cutoff of a matrix that is no Laplacian */
    const double *coefficients;
    size_t count; /* of coefficients; at least 1 */
    uint64_t seed;
    double lambda_max; /* above 0 */
} ew_filter;

/* Filters each column of `signals` in place. Heat and polynomials take only products with L, and two panels of
 * scratch: for heat, about 6·√(time·λ_max) products with a Laplacian, and 6·time·λ_max with the others. The sharp
 * filters find every eigenpair up to the cutoff. Errors: those of ew_find_spectrum(); EW_TOO_LARGE for too long a time
 * on a matrix that is no Laplacian. */
ew_status ew_apply_filter(ew_task *t, const ew_graph *g, const ew_filter *filter, ew_panels signals);
