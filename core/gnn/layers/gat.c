/* The graph attention network. With z = x W, each head gives y_i = Σ α_ij z_j over node i and its neighbours, where the
 * weights α_i are the softmax of LeakyReLU(a_source · z_j + a_target · z_i).
 * Source: Veličković, Cucurull, Casanova, Romero, Liò and Bengio, "Graph Attention Networks", 2018.
 * Cost: one GEMM, and O(outputs) for each edge. */
#include "core/gnn/layer.h"

#include <assert.h>

enum { PROJECTION, ATTENTION };

static void gat_configure_sampler(const ew_architecture *design, ew_sampler *sampler) {
    sampler->depth = design->layers;
    sampler->loop_weight = 1;
    sampler->needs_entry_map = true;
}

/* The attention parameter has a row for each column of z, which holds its elements of a_source and of a_target. */
static void gat_declare_parameters(const ew_architecture *design, ew_layer *l) {
    l->parameters[PROJECTION] = ew_glorot_parameter(l->inputs, l->outputs);
    l->parameters[ATTENTION] = ew_zero_parameter(l->outputs, 2);
    l->parameters[ATTENTION].bound = ew_glorot_parameter(l->outputs / l->heads, 1).bound;
}

static ew_status gat_forward(ew_workspace *ws, ew_layer *l) {
    ew_matrix z;
    EW_TRY(ew_op_new(ws, l->x.rows, l->outputs, &z));
    EW_TRY(ew_op_linear(ws, &l->x, &l->parameters[PROJECTION], 0, &z));
    return ew_op_attention(ws, l->hops, l->heads, &z, &l->parameters[ATTENTION], &l->attention, &l->y);
}

static ew_status gat_backward(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx) {
    ew_matrix dz;
    EW_TRY(ew_op_new(ws, l->x.rows, l->outputs, &dz));
    EW_TRY(ew_op_attention_backward(ws, l->attention, &l->parameters[ATTENTION], dy, &dz));
    return ew_op_linear_backward(ws, &l->x, &l->parameters[PROJECTION], &dz, dx);
}

const ew_layer_kind ew_gat = {EW_ELU,
                              gat_configure_sampler,
                              gat_declare_parameters,
                              gat_forward,
                              gat_backward,
                              .name = "gat",
                              .parameter_names = {"weights", "attention"}};

void ew_network_attention(const ew_network *n, uint32_t layer, ew_sparse *edges, ew_matrix *weights) {
    assert(n->design.kind == &ew_gat && layer < n->design.layers);
    *edges = ew_graph_layer(n, layer)->hops->edges;
    *weights = ew_attention_weights(ew_graph_layer(n, layer)->attention);
}
