/* The least squares problem of one user or item in ALS (als.c). */
#pragma once

#include "core/linalg/matrix.h"

enum { EW_ALS_FACTORS = 64 };

typedef struct {
    const float *fixed; /* the other side's whitened factors y, EW_ALS_FACTORS for each */
    float confidence;   /* α */
    float tolerance;    /* of the residual, relative to the right side */
} ew_als_problem;

/* Solves (I + α Σ v_j y_j y_jᵀ) z = Σ (1 + α v_j) y_j by conjugate gradients, over the entries v of one row. */
EW_SIMD_DECLARE(void, ew_als_solve_row, (const ew_als_problem *p, const ew_sparse *rows, size_t row, float *z));
