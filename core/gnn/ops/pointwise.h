/* The vector kernels behind the pointwise operations of ops.h. */
#pragma once

#include "core/gnn/ops.h"

EW_SIMD_DECLARE(ew_status, ew_fill, (ew_task * t, ew_matrix *m, float value));
EW_SIMD_DECLARE(ew_status, ew_add_matrices, (ew_task * t, const ew_matrix *a, const ew_matrix *b, ew_matrix *y));

/* y = activation(y + bias). Backward, dy is multiplied by the activation's derivative, which follows from y. */
EW_SIMD_DECLARE(ew_status, ew_add_and_activate,
                (ew_task * t, ew_activation activation, const float *bias, ew_matrix *y));
EW_SIMD_DECLARE(ew_status, ew_scale_by_slope,
                (ew_task * t, ew_activation activation, const ew_matrix *y, ew_matrix *dy));

/* `dropped` may be `m`. A sparse matrix loses the dropped entries altogether. */
EW_SIMD_DECLARE(ew_status, ew_dropout_dense,
                (ew_task * t, const ew_matrix *m, float rate, uint64_t seed, ew_matrix *dropped));
EW_SIMD_DECLARE(ew_status, ew_dropout_sparse,
                (ew_task * t, ew_arena *a, const ew_sparse *m, float rate, uint64_t seed, ew_sparse *dropped));

EW_SIMD_DECLARE(ew_status, ew_adam_step, (ew_task * t, ew_adam *adam));
