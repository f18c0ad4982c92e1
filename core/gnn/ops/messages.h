/* The vector kernels behind ew_op_sum_messages(). No message is stored: both passes make each one in registers from
 * its source's row and the few rows of w that its edge's features pick, so memory does not grow with the edges. */
#pragma once

#include "core/gnn/ops.h"

typedef struct {
    const ew_hop *hop;
    const ew_sparse *edge_features;
    ew_matrix x, dx; /* [sources, n] */
    ew_matrix y, dy; /* [targets, n] */
    ew_matrix w;     /* [features, n] */
    ew_matrix dw;    /* [pieces · features, n]: each piece of the backward pass adds to a gradient of its own */
} ew_messages;

EW_SIMD_DECLARE(void, ew_sum_messages, (void *messages, ew_piece targets));
EW_SIMD_DECLARE(void, ew_sum_messages_backward, (void *messages, ew_piece sources));
