/* The dense layer: y = x W, for each row by itself. It projects a network's inputs and outputs.
 * Cost: one GEMM. */
#include "core/gnn/layer.h"

static void dense_declare_parameters(const ew_architecture *design, ew_layer *l) {
    l->parameters[0] = ew_glorot_parameter(l->inputs, l->outputs);
}

static ew_status dense_forward(ew_workspace *ws, ew_layer *l) {
    return ew_op_linear(ws, &l->x, &l->parameters[0], 0, &l->y);
}

static ew_status dense_backward(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx) {
    return ew_op_linear_backward(ws, &l->x, &l->parameters[0], dy, dx);
}

const ew_layer_kind ew_dense = {EW_RELU,
                                NULL,
                                dense_declare_parameters,
                                dense_forward,
                                dense_backward,
                                .name = "dense",
                                .parameter_names = {"weights"}};
