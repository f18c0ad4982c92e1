#include "core/gnn/pass.h"

#include <assert.h>

enum { ALIGNMENT = 16, INITIAL_GRAIN = 1 << 16 };

ew_parameter *ew_layer_parameter(ew_layer *l, uint32_t index, const char **name) {
    assert(index < EW_LAYER_PARAMETERS);
    static const char *const names[] = {"bias", "self_weights", "relation_weights", "norm_gain"};
    ew_parameter *shared[] = {&l->bias, &l->self, &l->by_relation, &l->gain};
    *name = index < EW_MAX_PARAMETERS ? l->kind->parameter_names[index] : names[index - EW_MAX_PARAMETERS];
    return index < EW_MAX_PARAMETERS ? &l->parameters[index] : shared[index - EW_MAX_PARAMETERS];
}

/* First come each layer's own parameters and its bias, and then those that the network adds to the layers. */
static ew_parameter *parameter_of(const ew_network *n, size_t index) {
    const char *name;
    size_t depth = EW_MAX(n->depth, 1), own = depth * EW_KIND_PARAMETERS;
    if (index < own)
        return ew_layer_parameter(&n->layers[index / EW_KIND_PARAMETERS], index % EW_KIND_PARAMETERS, &name);
    return ew_layer_parameter(&n->layers[index % depth], index / depth, &name);
}

static size_t parameter_count(const ew_network *n) {
    return (size_t)n->depth * EW_LAYER_PARAMETERS;
}

static size_t padded_size(const ew_matrix *m) {
    return (m->rows * m->columns + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* On nodes, a residual network starts close to a linear model that answers the base scores: its norms and its last
 * weights are small. It then learns first what a linear model would, and a deep one learns sooner. */
static void start_small(ew_layer *l, bool last) {
    const float scale = 0.1F;
    l->gain.center = scale - 1;
    if (last)
        l->parameters[0].bound *= scale;
}

static void declare_layer(const ew_network *n, uint32_t i) {
    const ew_architecture *design = &n->design;
    ew_layer *l = &n->layers[i];
    bool last = i + 1 == n->depth, is_projection = ew_has_projections(design) && (i == 0 || i > design->layers);
    bool is_readout = design->member_size && i == design->layers + 1;
    l->design = design;
    l->kind = is_readout ? &ew_readout : is_projection ? &ew_dense : design->kind;
    l->heads = last ? 1 : EW_MAX(design->heads, 1);
    l->inputs = i ? l[-1].outputs : design->inputs;
    l->outputs = last ? design->outputs : design->hidden * l->heads;
    l->activation = last || l->kind == &ew_dense ? EW_LINEAR : l->kind->activation;
    /* A few features have none to spare, and nor have the hidden values that a node's outputs are read from. */
    l->has_dropout = !is_projection || (i == 0 && l->inputs > l->outputs) || (last && design->member_size);
    l->is_residual = design->residual && !is_projection;
    l->bias = ew_zero_parameter(1, l->outputs);
    /* GIN weighs a node together with its neighbours, which serves a member but cannot tell a node from them. */
    if (l->is_residual && (!l->kind->weighs_self || (l->kind == &ew_gin && !design->member_size)))
        l->self = ew_glorot_parameter(l->inputs, l->outputs);
    if (ew_relation_count(design) && !is_projection) {
        l->by_relation = ew_zero_parameter(ew_relation_count(design) * l->inputs, l->outputs);
        /* Beside another kind's own term they start at zero, so direction counts only as far as it is found to help. */
        l->by_relation.bound =
            l->kind == &ew_rgcn || design->member_size ? ew_glorot_parameter(l->inputs, l->outputs).bound : 0;
    }
    if (design->layer_norm && !last && !is_projection)
        l->gain = ew_zero_parameter(1, l->outputs);
    l->kind->declare_parameters(design, l);
    if (design->residual && !design->member_size)
        start_small(l, last);
}

/* All parameters lie in one array, so that they are updated and restored at once. Each is padded to a multiple of
 * ALIGNMENT floats. */
ew_status ew_network_open(ew_task *t, const ew_architecture *design, const ew_graph *g, ew_network *n) {
    assert(design->layers >= 1 && design->layers <= EW_MAX_LAYERS && design->heads <= EW_MAX_HEADS);
    assert(!g->directed && !design->relations == !ew_relation_count(design));
    *n = (ew_network){t, *design, {g}, .workspace = {t}};
    design = &n->design;
    design->kind->configure_sampler(design, &n->sampler);
    n->sampler.relations = design->relations;
    EW_NEW(t, n->sampler.row_of_node, g->n);
    n->depth = design->layers + 2 * ew_has_projections(design) + (design->member_size > 0);
    EW_NEW(t, n->layers, n->depth);
    for (uint32_t i = 0; i < n->depth; i++)
        declare_layer(n, i);
    for (size_t i = 0; i < parameter_count(n); i++)
        n->size += padded_size(&parameter_of(n, i)->value);
    EW_NEW(t, n->weights, n->size);
    for (size_t i = 0, at = 0; i < parameter_count(n); at += padded_size(&parameter_of(n, i++)->value))
        parameter_of(n, i)->value.values = n->weights + at;
    return EW_OK;
}

typedef struct {
    ew_parameter *parameter;
    uint64_t seed;
} initialization;

static void draw_weights(void *context, ew_piece piece) {
    const initialization *s = context;
    ew_random r = ew_random_stream(s->seed, piece.index);
    for (size_t i = piece.begin; i < piece.end; i++)
        s->parameter->value.values[i] =
            s->parameter->center + (float)(2 * ew_random_unit(&r) - 1) * s->parameter->bound;
}

ew_status ew_network_initialize(ew_network *n, uint64_t seed) {
    EW_NEW(n->task, n->gradient, n->size);
    for (size_t i = 0; i < parameter_count(n); i++) {
        ew_parameter *p = parameter_of(n, i);
        p->gradient.values = n->gradient + (p->value.values - n->weights);
        EW_TRY(ew_for(n->task, ew_pieces_of(p->value.rows * p->value.columns, INITIAL_GRAIN), draw_weights,
                      &(initialization){p, ew_subseed(seed, i)}));
    }
    return EW_OK;
}

ew_status ew_network_replicate(ew_task *t, const ew_network *n, float *gradient, ew_network *replica) {
    *replica = *n;
    replica->task = t;
    replica->workspace = (ew_workspace){t};
    replica->gradient = gradient;
    if (!(replica->layers = ew_copy(t, n->layers, n->depth * sizeof *n->layers)))
        return ew_failure(t);
    for (size_t i = 0; gradient && i < parameter_count(n); i++) {
        ew_parameter *p = parameter_of(replica, i);
        p->gradient.values = gradient + (p->value.values - n->weights);
    }
    return EW_OK;
}

/* The caller has set the layer's hops and inputs. A residual layer that works `in_place` overwrites the latter. */
static ew_status forward_layer(ew_workspace *ws, ew_layer *l, bool in_place) {
    ew_matrix input = l->x.dense;
    if (l->has_dropout)
        EW_TRY(ew_op_dropout(ws, &l->x, &l->dropout_seed));
    EW_TRY(ew_op_new(ws, l->hops ? l->hops->edges.rows : l->x.rows, l->outputs, &l->y));
    EW_TRY(l->kind->forward(ws, l));
    if (l->self.value.rows)
        EW_TRY(ew_op_linear(ws, &l->x, &l->self, 1, &l->y));
    if (l->by_relation.value.rows)
        EW_TRY(ew_op_relational_conv(ws, l->grouped, &l->x, &l->by_relation, &l->relation_means, &l->y));
    l->activated = l->y;
    if (in_place)
        l->y = ew_rows_of(&input, 0, l->y.rows);
    else if (l->is_residual || l->gain.value.rows)
        EW_TRY(ew_op_new(ws, l->activated.rows, l->outputs, &l->y));
    if (l->gain.value.rows)
        return ew_op_layer_norm(ws, &l->gain, &l->bias, l->activation, l->is_residual ? &input : NULL, &l->activated,
                                &l->norm, &l->y);
    EW_TRY(ew_op_activate(ws, l->activation, &l->bias, &l->activated));
    return l->is_residual ? ew_op_add(ws, &l->activated, &input, &l->y) : EW_OK;
}

static void assign_hops(ew_network *n, const ew_minibatch *batch) {
    uint32_t layers = n->design.layers, hops_each = batch->subgraph.depth / layers;
    for (uint32_t i = 0; i < layers; i++) {
        ew_layer *l = ew_graph_layer(n, i);
        size_t hop = (size_t)(layers - 1 - i) * hops_each;
        l->hops = hops_each ? batch->subgraph.hops + hop : NULL;
        l->grouped = batch->subgraph.grouped ? batch->subgraph.grouped + hop : NULL;
        l->target_basis = i + 1 == layers && batch->seed_basis ? batch->seed_basis : n->design.basis;
    }
    if (n->design.member_size)
        ew_graph_layer(n, layers)->hops = &batch->members;
}

static ew_status forward_layers(ew_network *n, const ew_minibatch *batch, bool keeps_tensors) {
    ew_workspace *ws = &n->workspace;
    assign_hops(n, batch);
    for (ew_layer *l = n->layers; l < n->layers + n->depth; l++) {
        bool in_place = l->is_residual && !keeps_tensors;
        ew_arena_mark mark = ew_mark_arena(&ws->arena);
        l->x = l > n->layers ? ew_features_of(l[-1].y) : batch->x;
        EW_TRY(forward_layer(ws, l, in_place));
        if (in_place)
            ew_arena_rewind(&ws->arena, mark);
    }
    return EW_OK;
}

ew_status ew_network_forward(ew_network *n, const ew_minibatch *batch, float dropout, uint64_t seed) {
    assert(dropout >= 0);
    n->workspace.dropout = dropout;
    n->workspace.random = (ew_random){seed};
    return forward_layers(n, batch, true);
}

ew_status ew_network_evaluate(ew_network *n, const ew_minibatch *batch) {
    n->workspace.dropout = 0;
    return forward_layers(n, batch, n->design.kind == &ew_gat);
}

ew_status ew_network_forward_layer(ew_network *n, const ew_minibatch *batch, uint32_t layer) {
    assert(layer < n->depth);
    n->workspace.dropout = 0;
    n->layers[layer].hops = batch->subgraph.hops;
    n->layers[layer].grouped = batch->subgraph.grouped;
    n->layers[layer].x = batch->x;
    return forward_layer(&n->workspace, &n->layers[layer], false);
}

/* The gradient of all that lies between the layer's dropout and its sum with the input. It overwrites dy, unless the
 * layer is residual. It adds to dx, which is NULL in the first layer. */
static ew_status backward_branch(ew_workspace *ws, ew_layer *l, ew_matrix d_outputs, ew_matrix *dx) {
    ew_matrix dy = d_outputs;
    if (l->is_residual)
        EW_TRY(ew_op_new(ws, d_outputs.rows, d_outputs.columns, &dy));
    if (l->is_residual && !l->gain.value.rows)
        ew_op_copy(&d_outputs, &dy);
    EW_TRY(l->gain.value.rows ? ew_op_layer_norm_backward(ws, l->norm, &l->gain, &l->bias, &d_outputs, &dy)
                              : ew_op_activate_backward(ws, l->activation, &l->bias, &l->activated, &dy));
    if (l->self.value.rows)
        EW_TRY(ew_op_linear_backward(ws, &l->x, &l->self, &dy, dx));
    if (l->by_relation.value.rows)
        EW_TRY(ew_op_relational_conv_backward(ws, l->grouped, &l->x, &l->by_relation, &l->relation_means, &dy, dx));
    EW_TRY(l->kind->backward(ws, l, &dy, dx));
    return dx && l->has_dropout ? ew_op_dropout_backward(ws, l->dropout_seed, dx) : EW_OK;
}

/* Replaces d, the gradient of the layer's outputs, by that of its inputs, and keeps no other tensor. A residual layer
 * on a whole graph has as many sources as targets, so there it only adds to d. */
static ew_status backward_layer(ew_workspace *ws, ew_layer *l, ew_matrix *d) {
    ew_matrix dx, dy = *d;
    ew_arena_mark before_dx = ew_mark_arena(&ws->arena);
    EW_TRY(ew_op_zeros(ws, l->x.rows, l->inputs, &dx));
    ew_arena_mark after_dx = ew_mark_arena(&ws->arena);
    EW_TRY(backward_branch(ws, l, dy, &dx));
    bool in_place = l->is_residual && dx.rows == dy.rows;
    *d = in_place ? dy : dx;
    ew_matrix d_targets = ew_rows_of(d, 0, dy.rows);
    if (l->is_residual)
        EW_TRY(ew_op_add(ws, &dx, &dy, &d_targets));
    ew_arena_rewind(&ws->arena, in_place ? before_dx : after_dx);
    return EW_OK;
}

ew_status ew_network_backward(ew_network *n, ew_matrix *d_outputs) {
    assert(n->gradient && d_outputs->rows == ew_network_outputs(n)->rows);
    ew_matrix d = *d_outputs;
    for (uint32_t i = n->depth - 1; i > 0; i--)
        EW_TRY(backward_layer(&n->workspace, &n->layers[i], &d));
    return backward_branch(&n->workspace, n->layers, d, NULL);
}
