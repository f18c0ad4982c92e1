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

/* The relational graph convolutional network: y_i = x_i W_0 + Σ_r m_ir W_r, where m_ir is the mean of x over node i's
 * neighbours under relation r (relations.h). The network adds that sum to a layer of any kind whose design has
 * relations, so this kind supplies only the first term.
 * Source: Schlichtkrull, Kipf, Bloem, van den Berg, Titov and Welling, "Modeling Relational Data with Graph
 * Convolutional Networks", 2018.
 * Cost: one SpMM, and one row of a GEMM for each node and each relation that it has. */
static void rgcn_configure_sampler(const ew_architecture *design, ew_sampler *sampler) {
    sampler->depth = design->layers;
}

const ew_layer_kind ew_rgcn = {
    EW_RELU,        rgcn_configure_sampler, dense_declare_parameters,    dense_forward,
    dense_backward, .name = "rgcn",         .parameter_names = {"self"}, .weighs_self = true};
