/* The vector kernels behind ew_op_layer_norm(). */
#pragma once

#include "core/gnn/ops.h"

struct ew_layer_norm {
    ew_matrix z, y;
    const float *skip, *gain, *bias;
    ew_activation activation;
    float *scales; /* one over each row's deviation */

    ew_matrix dy, dz;
    ew_matrix d_gains, d_biases; /* zeros, with a row for each piece */
};

/* Each works on the rows of one piece. The context is an ew_layer_norm. */
EW_SIMD_DECLARE(void, ew_layer_norm_rows, (void *context, ew_piece piece));
EW_SIMD_DECLARE(void, ew_layer_norm_rows_backward, (void *context, ew_piece piece));
