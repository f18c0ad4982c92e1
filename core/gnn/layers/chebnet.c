/* ChebNet: y = Σ T_k(L̃) x W_k for k from 0 to the order, where T_k are the Chebyshev polynomials. L̃ = L − I maps the
 * symmetric Laplacian's spectrum, which lies in [0, 2], into [−1, 1] on every graph alike. Term k matters only within k
 * hops of the targets, and is computed only there.
 * Source: Defferrard, Bresson and Vandergheynst, "Convolutional Neural Networks on Graphs with Fast Localized Spectral
 * Filtering", 2016.
 * Cost: one GEMM and one SpMM for each term. */
#include "core/gnn/layer.h"
#include "core/linalg/chebyshev.h"

static void chebnet_configure_sampler(const ew_architecture *design, ew_sampler *sampler) {
    sampler->depth = design->layers * design->order;
}

static void chebnet_declare_parameters(const ew_architecture *design, ew_layer *l) {
    l->parameters[0] = ew_zero_parameter((design->order + 1) * l->inputs, l->outputs);
    l->parameters[0].bound = ew_glorot_parameter(l->inputs, l->outputs).bound;
}

/* W_k. The terms' weights are stacked in one parameter. */
static ew_parameter term_weights(const ew_layer *l, uint32_t k) {
    const ew_parameter *all = &l->parameters[0];
    ew_parameter w = {ew_rows_of(&all->value, k * l->inputs, l->inputs)};
    if (all->gradient.values)
        w.gradient = ew_rows_of(&all->gradient, k * l->inputs, l->inputs);
    return w;
}

static size_t rows_within(const ew_layer *l, uint32_t hops) {
    return hops ? l->hops[hops - 1].edges.columns : l->y.rows;
}

/* Term k is kept in buffer k % 2, where it overwrites the term that is two steps older. */
typedef struct {
    ew_workspace *workspace;
    ew_layer *layer;
    ew_matrix *dx, buffers[2];
} recurrence;

static ew_matrix *buffer_of(recurrence *r, uint32_t k) {
    r->buffers[k % 2].rows = rows_within(r->layer, k);
    return &r->buffers[k % 2];
}

static ew_status start(ew_workspace *ws, ew_layer *l, ew_matrix *dx, recurrence *r) {
    *r = (recurrence){ws, l, dx};
    EW_TRY(ew_op_new(ws, l->x.rows, l->outputs, &r->buffers[0]));
    return ew_op_new(ws, l->x.rows, l->outputs, &r->buffers[1]);
}

/* A hop holds D^-½ A D^-½, which is −L̃. Giving the interval from 1 down to −1 restores the sign. */
static ew_chebyshev series_of(recurrence *r, ew_status (*step)(ew_task *, void *, uint32_t, ew_spmv_scalars)) {
    return (ew_chebyshev){.low = 1, .high = -1, r->layer->design->order, step, r};
}

static ew_status step_inward(ew_task *t, void *context, uint32_t k, ew_spmv_scalars step) {
    recurrence *r = context;
    ew_parameter w = term_weights(r->layer, k);
    EW_TRY(ew_op_linear(r->workspace, &r->layer->x, &w, step.beta, buffer_of(r, k)));
    if (step.alpha == 0)
        return EW_OK;
    return ew_op_spmm(r->workspace, step.alpha, &r->layer->hops[k].edges, buffer_of(r, k + 1), 1, buffer_of(r, k));
}

/* Clenshaw's rule sums the terms x W_k, so every sparse product is as narrow as the output. */
static ew_status chebnet_forward(ew_workspace *ws, ew_layer *l) {
    recurrence r;
    EW_TRY(start(ws, l, NULL, &r));
    ew_chebyshev series = series_of(&r, step_inward);
    EW_TRY(step_inward(ws->task, &r, series.degree, (ew_spmv_scalars){0}));
    EW_TRY(ew_chebyshev_sum(ws->task, &series));
    l->y = *buffer_of(&r, 0);
    return EW_OK;
}

static ew_status step_outward(ew_task *t, void *context, uint32_t k, ew_spmv_scalars step) {
    recurrence *r = context;
    ew_parameter w = term_weights(r->layer, k);
    if (k > 1) { /* the buffer holds term k − 2, which has fewer rows; in the others it is zero */
        size_t known = rows_within(r->layer, k - 2);
        ew_matrix rest = ew_rows_of(buffer_of(r, k), known, rows_within(r->layer, k) - known);
        EW_TRY(ew_op_fill(r->workspace, 0, &rest));
    }
    if (k > 0)
        EW_TRY(ew_op_spmm(r->workspace, step.alpha, &r->layer->hops[k - 1].transposed, buffer_of(r, k - 1), step.beta,
                          buffer_of(r, k)));
    return ew_op_linear_backward(r->workspace, &r->layer->x, &w, buffer_of(r, k), r->dx);
}

/* L̃ is symmetric, so the gradient of x W_k is T_k(L̃) dy. */
static ew_status chebnet_backward(ew_workspace *ws, ew_layer *l, ew_matrix *dy, ew_matrix *dx) {
    recurrence r;
    EW_TRY(start(ws, l, dx, &r));
    ew_chebyshev series = series_of(&r, step_outward);
    ew_op_copy(dy, buffer_of(&r, 0));
    EW_TRY(step_outward(ws->task, &r, 0, (ew_spmv_scalars){0}));
    return ew_chebyshev_terms(ws->task, &series);
}

const ew_layer_kind ew_chebnet = {
    EW_RELU,          chebnet_configure_sampler, chebnet_declare_parameters,     chebnet_forward,
    chebnet_backward, .name = "chebnet",         .parameter_names = {"weights"}, .weighs_self = true};
