/* The graph isomorphism network: y_i = MLP(x_i + Σ x_j) over the neighbours j, where the MLP has one hidden layer.
 * A sum tells apart neighbourhoods that a mean cannot, so the network can be as discerning as the
 * Weisfeiler-Lehman test. With edge features e (GINE), a neighbour's term is ReLU(x_j + e_ij W_edge).
 * Sources: Xu, Hu, Leskovec and Jegelka, "How Powerful are Graph Neural Networks?", 2019; Hu, Liu, Gomes, Zitnik,
 * Liang, Pande and Leskovec, "Strategies for Pre-training Graph Neural Networks", 2020.
 * Cost: two GEMMs, and O(inputs) for each edge and each of its features that is not zero. */
#include "core/gnn/layer.h"

enum { INNER, INNER_BIAS, OUTER, EDGE };
enum { SUM, HIDDEN };

/* Without edge features, a loop gives each node its own term. */
static void gin_configure_sampler(const ew_architecture *design, ew_sampler *sampler) {
    sampler->depth = design->layers;
    sampler->unweighted = true;
    sampler->loop_weight = design->edge_inputs == 0;
    sampler->needs_entries = sampler->needs_entry_map = design->edge_inputs > 0;
}

static void gin_declare_parameters(const ew_architecture *design, ew_layer *l) {
    size_t hidden = EW_MAX(l->outputs, design->hidden);
    l->parameters[INNER] = ew_glorot_parameter(l->inputs, hidden);
    l->parameters[INNER_BIAS] = ew_zero_parameter(1, hidden);
    l->parameters[OUTER] = ew_glorot_parameter(hidden, l->outputs);
    l->parameters[EDGE] = ew_glorot_parameter(design->edge_inputs, l->inputs);
}

static ew_status gin_forward(ew_workspace *ws, ew_layer *l) {
    ew_parameter *p = l->parameters;
    ew_matrix *sum = &l->saved[SUM], *hidden = &l->saved[HIDDEN];
    EW_TRY(ew_op_new(ws, l->y.rows, p[INNER].value.columns, hidden));
    if (l->design->edge_inputs) {
        EW_TRY(ew_op_new(ws, l->y.rows, l->inputs, sum));
        EW_TRY(ew_op_sum_messages(ws, l->hops, l->design->edge_features, &l->x.dense, &p[EDGE], sum));
        EW_TRY(ew_op_gemm(ws, 1, sum, &p[INNER].value, 0, hidden));
    } else {
        EW_TRY(ew_op_graph_conv(ws, l->hops, &l->x, &p[INNER], sum, hidden));
    }
    EW_TRY(ew_op_activate(ws, EW_RELU, &p[INNER_BIAS], hidden));
    return ew_op_gemm(ws, 1, hidden, &p[OUTER].value, 0, &l->y);
}

/* With edge features a dense layer comes first, so there is a dx. */
static ew_status gin_backward(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx) {
    ew_parameter *p = l->parameters;
    ew_matrix *sum = &l->saved[SUM], *hidden = &l->saved[HIDDEN], d_hidden, d_sum;
    EW_TRY(ew_op_dense_backward(ws, hidden, &p[OUTER], dy, &d_hidden));
    EW_TRY(ew_op_activate_backward(ws, EW_RELU, &p[INNER_BIAS], hidden, &d_hidden));
    if (!l->design->edge_inputs)
        return ew_op_graph_conv_backward(ws, l->hops, &l->x, &p[INNER], sum, &d_hidden, dx);
    EW_TRY(ew_op_dense_backward(ws, sum, &p[INNER], &d_hidden, &d_sum));
    return ew_op_sum_messages_backward(ws, l->hops, l->design->edge_features, &l->x.dense, &p[EDGE], &d_sum, dx);
}

const ew_layer_kind ew_gin = {EW_RELU,
                              gin_configure_sampler,
                              gin_declare_parameters,
                              gin_forward,
                              gin_backward,
                              .name = "gin",
                              .parameter_names = {"inner_weights", "inner_bias", "outer_weights", "edge_weights"},
                              .weighs_self = true};
