/* The readout, which makes one row of each member's nodes: y = [Σ x / typical size ‖ mean x] W. The sum serves what
 * grows with a member, as its mass does, and the mean what does not.
 * Cost: O(inputs) for each node, and one GEMM over the members. */
#include "core/gnn/layer.h"

static void readout_declare_parameters(const ew_architecture *design, ew_layer *l) {
    l->parameters[0] = ew_glorot_parameter(2 * l->inputs, l->outputs);
}

static ew_status readout_forward(ew_workspace *ws, ew_layer *l) {
    EW_TRY(ew_op_new(ws, l->y.rows, 2 * l->inputs, &l->saved[0]));
    EW_TRY(ew_op_pool(ws, l->hops->edges.offsets, 1 / (float)l->design->member_size, &l->x.dense, &l->saved[0]));
    return ew_op_gemm(ws, 1, &l->saved[0], &l->parameters[0].value, 0, &l->y);
}

static ew_status readout_backward(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx) {
    ew_matrix d_pooled;
    EW_TRY(ew_op_dense_backward(ws, &l->saved[0], &l->parameters[0], dy, &d_pooled));
    return ew_op_pool_backward(ws, l->hops->edges.offsets, 1 / (float)l->design->member_size, &d_pooled, dx);
}

const ew_layer_kind ew_readout = {EW_RELU,
                                  NULL,
                                  readout_declare_parameters,
                                  readout_forward,
                                  readout_backward,
                                  .name = "readout",
                                  .parameter_names = {"weights"}};
