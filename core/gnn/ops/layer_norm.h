/* The vector kernels behind ew_op_layer_norm(). */
#pragma once

#include "core/gnn/ops.h"

struct ew_layer_norm {
    ew_matrix y;        /* backward: dy */
    ew_matrix standard; /* each row of the input, less its mean and over its deviation */
    float *scales;      /* one over each row's deviation */
    const float *gain;
    ew_matrix d_gains; /* backward: zeros, with a row for each piece */
};

/* Each works on the rows of one piece. The context is an ew_layer_norm. */
EW_SIMD_DECLARE(void, ew_layer_norm_rows, (void *context, ew_piece piece));
EW_SIMD_DECLARE(void, ew_layer_norm_rows_backward, (void *context, ew_piece piece));
