/* What a kind of layer supplies. The kinds are in layers/, and are written with the operations of ops.h. */
#pragma once

#include "core/gnn/network.h"

enum { EW_MAX_PARAMETERS = 5, EW_MAX_SAVED = 4 };

/* A layer computes y = activation(norm(f(x) + x W_self + Σ_r A_r x W_r) + bias) + x, where the terms inside see x after
 * dropout. Its kind supplies f. The network adds the bias, and those other parts that the design asks for. */
struct ew_layer {
    const ew_architecture *design;
    const ew_layer_kind *kind;
    size_t inputs, outputs; /* widths */
    uint32_t heads;
    ew_activation activation;
    bool has_dropout, is_residual;
    ew_parameter parameters[EW_MAX_PARAMETERS], bias; /* stored models hold their values in this order */
    ew_parameter self, by_relation, gain;             /* W_self, the W_r and the norm's; an absent one has no rows */

    /* The pass in progress. */
    const ew_hop *hops;           /* outward from the layer's targets; NULL in a dense layer */
    const ew_basis *target_basis; /* a Spectral CNN has no hops, but the rows of its basis at the targets */
    ew_features x;                /* [sources, inputs], after dropout */
    ew_matrix y;                  /* [targets, outputs] */
    ew_matrix activated;          /* y before x is added; with a norm, the rows that it standardized */
    ew_layer_norm *norm;
    const ew_grouped_hop *grouped;
    ew_matrix relation_means;
    uint64_t dropout_seed;

    /* What forward() leaves for backward(). */
    ew_matrix saved[EW_MAX_SAVED];
    union {
        ew_attention *attention;
        ew_max_pool *max_pool;
        ew_lstm *lstm;
    };
};

struct ew_layer_kind {
    ew_activation activation;

    /* Says how many hops the network needs, and how their edges are chosen and weighted. */
    void (*configure_sampler)(const ew_architecture *design, ew_sampler *sampler);

    /* Gives the layer's parameters their shapes. The network allocates them. */
    void (*declare_parameters)(const ew_architecture *design, ew_layer *l);

    /* Fills l->y. The network adds the bias and applies the activation. */
    ew_status (*forward)(ew_workspace *ws, ew_layer *l);

    /* Sets the gradient of each parameter, and adds to dx, which is NULL in the first layer. It may overwrite dy. */
    ew_status (*backward)(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx);

    /* Stored models know the kind and its parameters by these names. */
    const char *name, *parameter_names[EW_MAX_PARAMETERS];

    bool weighs_self; /* f has weights for a node's own row, so a residual layer needs no W_self */
};

static inline ew_layer *ew_last_layer(const ew_network *n) {
    return &n->layers[n->depth - 1];
}

/* The layers of the design's own kind, from 0. */
static inline ew_layer *ew_graph_layer(const ew_network *n, uint32_t i) {
    return &n->layers[i + ew_has_projections(&n->design)];
}

/* Every parameter that a layer may have, by a number below EW_LAYER_PARAMETERS. An absent one has no rows. */
enum { EW_KIND_PARAMETERS = EW_MAX_PARAMETERS + 1, EW_LAYER_PARAMETERS = EW_KIND_PARAMETERS + 3 };
ew_parameter *ew_layer_parameter(ew_layer *l, uint32_t index, const char **name);

/* A parameter that starts at random, with the bound of Glorot and Bengio, "Understanding the difficulty of training
 * deep feedforward neural networks", 2010. */
static inline ew_parameter ew_glorot_parameter(size_t inputs, size_t outputs) {
    return (ew_parameter){{inputs, outputs}, {inputs, outputs}, sqrtf(6 / (float)(inputs + outputs))};
}

static inline ew_parameter ew_zero_parameter(size_t rows, size_t columns) {
    return (ew_parameter){{rows, columns}, {rows, columns}};
}
