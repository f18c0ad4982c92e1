/* Alternating least squares (Hu, Koren and Volinsky 2008, "Collaborative Filtering for Implicit Feedback Datasets").
 * Users and items get vectors whose products are near 1 for the pairs that there are, with a confidence of 1 + αv, and
 * near 0 for all others. Each side in turn is solved for with the other fixed, by conjugate gradients.
 *
 * The fixed side Y is whitened first, so that YᵀY + λI becomes the identity. A step of the solver then costs only the
 * row's entries, and a few steps suffice. The model is the whitened items, and a profile's vector is solved for afresh.
 * Items are scored longest first, until no shorter one could enter the shortlist.
 * Cost: O(f) for each entry and O(f²) for each user and item in a sweep, with f = 64 factors. */
#pragma once

#include "core/recommend/als_row.h"

typedef struct {
    double regularization; /* λ */
    float confidence, tolerance;
} ew_als_settings;

/* Half a sweep: the best factors for the `rows`, given those of their columns, which are left whitened. */
ew_status ew_als_solve(ew_task *t, ew_als_settings settings, const ew_sparse *rows, ew_matrix *fixed,
                       ew_matrix *solved);
