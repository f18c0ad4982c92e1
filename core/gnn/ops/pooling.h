/* The vector kernels behind ew_op_pool(). Each works on the members of one piece. */
#pragma once

#include "core/gnn/ops.h"

typedef struct {
    const uint64_t *offsets;
    float scale;
    ew_matrix nodes;   /* x, or backward dx */
    ew_matrix members; /* y, or backward dy */
} ew_pooling;

EW_SIMD_DECLARE(void, ew_pool_members, (void *pooling, ew_piece piece));
EW_SIMD_DECLARE(void, ew_pool_members_backward, (void *pooling, ew_piece piece));
