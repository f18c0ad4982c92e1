/* GraphSAGE: y = x W_self + m W_neighbours, where m aggregates a sample of the node's neighbours. It is their mean; or
 * the largest of each column of ReLU(x W + b); or the last state of an LSTM that reads them in the random order in
 * which they were drawn.
 * Source: Hamilton, Ying and Leskovec, "Inductive Representation Learning on Large Graphs", 2017.
 * Cost: bounded by the fanout for each target, whatever its degree. */
#include "core/gnn/layer.h"

enum { SELF, NEIGHBORS, MESSAGE, MESSAGE_BIAS, RECURRENCE }; /* the parameters */
enum { MESSAGES, AGGREGATES, D_MESSAGES, D_AGGREGATES };     /* the saved tensors */

static void sage_configure_sampler(const ew_architecture *design, ew_sampler *sampler) {
    sampler->depth = design->layers;
    sampler->fanouts = design->fanouts;
    sampler->node_ids = design->node_ids;
    sampler->sequences = sampler->needs_entry_map = design->kind == &ew_sage_lstm;
}

static void mean_declare_parameters(const ew_architecture *design, ew_layer *l) {
    l->parameters[SELF] = l->parameters[NEIGHBORS] = ew_glorot_parameter(l->inputs, l->outputs);
}

static ew_status mean_forward(ew_workspace *ws, ew_layer *l) {
    EW_TRY(ew_op_graph_conv(ws, l->hops, &l->x, &l->parameters[NEIGHBORS], &l->saved[AGGREGATES], &l->y));
    return ew_op_linear(ws, &l->x, &l->parameters[SELF], 1, &l->y);
}

static ew_status mean_backward(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx) {
    EW_TRY(ew_op_graph_conv_backward(ws, l->hops, &l->x, &l->parameters[NEIGHBORS], &l->saved[AGGREGATES], dy, dx));
    return ew_op_linear_backward(ws, &l->x, &l->parameters[SELF], dy, dx);
}

const ew_layer_kind ew_sage_mean = {EW_RELU,
                                    sage_configure_sampler,
                                    mean_declare_parameters,
                                    mean_forward,
                                    mean_backward,
                                    .name = "graphsage_mean",
                                    .parameter_names = {"self", "neighbors"},
                                    .weighs_self = true};

/* The other two aggregators first turn each source into a message: once, however often it was drawn. */
static void declare_message_parameters(const ew_architecture *design, ew_layer *l, size_t width) {
    l->parameters[SELF] = ew_glorot_parameter(l->inputs, l->outputs);
    l->parameters[NEIGHBORS] = ew_glorot_parameter(design->aggregate, l->outputs);
    l->parameters[MESSAGE] = ew_glorot_parameter(l->inputs, width);
    l->parameters[MESSAGE_BIAS] = ew_zero_parameter(1, width);
}

static ew_status make_messages(ew_workspace *ws, ew_layer *l, ew_activation activation) {
    EW_TRY(ew_op_new(ws, l->x.rows, l->parameters[MESSAGE].value.columns, &l->saved[MESSAGES]));
    EW_TRY(ew_op_linear(ws, &l->x, &l->parameters[MESSAGE], 0, &l->saved[MESSAGES]));
    return ew_op_activate(ws, activation, &l->parameters[MESSAGE_BIAS], &l->saved[MESSAGES]);
}

static ew_status make_messages_backward(ew_workspace *ws, ew_layer *l, ew_activation activation, ew_matrix *dx) {
    ew_matrix *d_messages = &l->saved[D_MESSAGES];
    EW_TRY(ew_op_activate_backward(ws, activation, &l->parameters[MESSAGE_BIAS], &l->saved[MESSAGES], d_messages));
    return ew_op_linear_backward(ws, &l->x, &l->parameters[MESSAGE], d_messages, dx);
}

static ew_status combine(ew_workspace *ws, ew_layer *l) {
    EW_TRY(ew_op_gemm(ws, 1, &l->saved[AGGREGATES], &l->parameters[NEIGHBORS].value, 0, &l->y));
    return ew_op_linear(ws, &l->x, &l->parameters[SELF], 1, &l->y);
}

static ew_status combine_backward(ew_workspace *ws, ew_layer *l, const ew_matrix *dy, ew_matrix *dx) {
    ew_features aggregates = ew_features_of(l->saved[AGGREGATES]);
    EW_TRY(ew_op_new(ws, l->x.rows, l->saved[MESSAGES].columns, &l->saved[D_MESSAGES]));
    EW_TRY(ew_op_zeros(ws, aggregates.rows, aggregates.columns, &l->saved[D_AGGREGATES]));
    EW_TRY(ew_op_linear_backward(ws, &aggregates, &l->parameters[NEIGHBORS], dy, &l->saved[D_AGGREGATES]));
    return ew_op_linear_backward(ws, &l->x, &l->parameters[SELF], dy, dx);
}

static void pool_declare_parameters(const ew_architecture *design, ew_layer *l) {
    declare_message_parameters(design, l, design->aggregate);
}

static ew_status pool_forward(ew_workspace *ws, ew_layer *l) {
    EW_TRY(make_messages(ws, l, EW_RELU));
    EW_TRY(ew_op_new(ws, l->y.rows, l->design->aggregate, &l->saved[AGGREGATES]));
    EW_TRY(ew_op_max_pool(ws, l->hops, &l->saved[MESSAGES], &l->max_pool, &l->saved[AGGREGATES]));
    return combine(ws, l);
}

static ew_status pool_backward(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx) {
    EW_TRY(combine_backward(ws, l, dy, dx));
    EW_TRY(ew_op_max_pool_backward(ws, l->max_pool, &l->saved[D_AGGREGATES], &l->saved[D_MESSAGES]));
    return make_messages_backward(ws, l, EW_RELU, dx);
}

const ew_layer_kind ew_sage_pool = {EW_RELU,
                                    sage_configure_sampler,
                                    pool_declare_parameters,
                                    pool_forward,
                                    pool_backward,
                                    .name = "graphsage_pool",
                                    .parameter_names = {"self", "neighbors", "message", "message_bias"},
                                    .weighs_self = true};

static void lstm_declare_parameters(const ew_architecture *design, ew_layer *l) {
    declare_message_parameters(design, l, EW_GATES * design->aggregate);
    l->parameters[RECURRENCE] = ew_glorot_parameter(design->aggregate, EW_GATES * design->aggregate);
}

static ew_status lstm_forward(ew_workspace *ws, ew_layer *l) {
    EW_TRY(make_messages(ws, l, EW_LINEAR));
    EW_TRY(ew_op_lstm(ws, l->hops, &l->saved[MESSAGES], &l->parameters[RECURRENCE], &l->lstm, &l->saved[AGGREGATES]));
    return combine(ws, l);
}

static ew_status lstm_backward(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx) {
    EW_TRY(combine_backward(ws, l, dy, dx));
    EW_TRY(
        ew_op_lstm_backward(ws, l->lstm, &l->parameters[RECURRENCE], &l->saved[D_AGGREGATES], &l->saved[D_MESSAGES]));
    return make_messages_backward(ws, l, EW_LINEAR, dx);
}

const ew_layer_kind ew_sage_lstm = {EW_RELU,
                                    sage_configure_sampler,
                                    lstm_declare_parameters,
                                    lstm_forward,
                                    lstm_backward,
                                    .name = "graphsage_lstm",
                                    .parameter_names = {"self", "neighbors", "message", "message_bias", "recurrence"},
                                    .weighs_self = true};
