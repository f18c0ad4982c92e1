/* The inverse of a dense, symmetric, positive definite matrix of floats, by the sweep operator on blocks (Goodnight
 * 1979, "A Tutorial on the SWEEP Operator"). It does the work of a Cholesky factorization and its inversion, in steps
 * that all have the same size and so keep every thread busy.
 * Cost: n³ operations, and 256n floats of scratch. */
#pragma once

#include "core/linalg/matrix.h"

/* Reads the lower triangle, and writes the whole inverse in its place. It reports its progress.
 * Errors: EW_UNDEFINED if the matrix is not positive definite in single precision. */
ew_status ew_invert_positive_definite(ew_task *t, ew_matrix *a);
