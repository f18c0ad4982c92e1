/* The operations that networks are made of. A layer touches tensors through this list alone, so a layer reads like its
 * formula, and the arithmetic has one home. The vector kernels are in ops/ and in core/linalg.
 *
 * A tensor is a matrix of floats, stored by rows, and x[m, n] states its shape. The caller allocates the results. A hop
 * (sampler.h) is a sparse matrix A[targets, sources], and the targets are the first of the sources.
 *
 * Each forward operation is followed by its backward one, in which dy is the gradient of the loss with respect to y.
 * A backward operation sets the gradients of parameters. It adds to dx, the gradient of its input, where it says so,
 * because an input may feed several operations. It needs the transposed hop. */
#pragma once

#include "core/base/random.h"
#include "core/gnn/relations.h"
#include "core/learn/features/features.h"

/* What the operations of one pass share. Their tensors last until the owner resets the arena. */
typedef struct {
    ew_task *task;
    ew_arena arena;
    ew_buffer partials; /* scratch for the transposed products */
    float dropout;      /* the rate; 0 outside training */
    ew_random random;   /* seeds the dropout masks */
} ew_workspace;

/* A tensor that is learned. */
typedef struct {
    ew_matrix value, gradient;
    float bound, center; /* its initial values are uniform within `bound` of `center` */
} ew_parameter;

/* Tensors */

/* A view of `count` rows. */
static inline ew_matrix ew_rows_of(const ew_matrix *m, size_t first, size_t count) {
    return (ew_matrix){count, m->columns, ew_matrix_row(m, first)};
}

/* Each allocates a tensor in the workspace: one that is not cleared, one of zeros, and the transpose of a small one. */
ew_status ew_op_new(ew_workspace *ws, size_t rows, size_t columns, ew_matrix *m);
ew_status ew_op_zeros(ew_workspace *ws, size_t rows, size_t columns, ew_matrix *m);
ew_status ew_op_transpose(ew_workspace *ws, const ew_matrix *m, ew_matrix *transposed);

ew_status ew_op_fill(ew_workspace *ws, float value, ew_matrix *m);

/* y[m, n] = x[m, n]. */
void ew_op_copy(const ew_matrix *x, ew_matrix *y);

/* Products. A factor may have more rows than the product reads. */

/* c[m, n] = alpha · a[m, k] · b[k, n] + beta · c. */
ew_status ew_op_gemm(ew_workspace *ws, float alpha, const ew_matrix *a, const ew_matrix *b, float beta, ew_matrix *c);
ew_status ew_op_spmm(ew_workspace *ws, float alpha, const ew_sparse *a, const ew_matrix *b, float beta, ew_matrix *c);

/* c[m, n] = a[k, m]ᵀ · b[k, n]. */
ew_status ew_op_gemm_tn(ew_workspace *ws, const ew_matrix *a, const ew_matrix *b, ew_matrix *c);
ew_status ew_op_spmm_tn(ew_workspace *ws, const ew_sparse *a, const ew_matrix *b, ew_matrix *c);

/* y[m, out] = x[m, in] · w[in, out] + beta · y, where x is dense or sparse. Backward adds to dx[m, in] unless that is
 * NULL. */
ew_status ew_op_linear(ew_workspace *ws, const ew_features *x, const ew_parameter *w, float beta, ew_matrix *y);
ew_status ew_op_linear_backward(ew_workspace *ws, const ew_features *x, ew_parameter *w, const ew_matrix *dy,
                                ew_matrix *dx);

/* The backward pass of y = x · w for an x that feeds nothing else, so it allocates dx and sets it. */
ew_status ew_op_dense_backward(ew_workspace *ws, const ew_matrix *x, ew_parameter *w, const ew_matrix *dy,
                               ew_matrix *dx);

/* y[targets, out] = A · x[sources, in] · w[in, out], with the two products in the cheaper order. `saved` receives the
 * first product, which backward needs and may overwrite. Backward adds to dx[sources, in] unless that is NULL. */
ew_status ew_op_graph_conv(ew_workspace *ws, const ew_hop *hop, const ew_features *x, const ew_parameter *w,
                           ew_matrix *saved, ew_matrix *y);
ew_status ew_op_graph_conv_backward(ew_workspace *ws, const ew_hop *hop, const ew_features *x, ew_parameter *w,
                                    ew_matrix *saved, const ew_matrix *dy, ew_matrix *dx);

/* y[targets, out] += Σ_r A_r · x[sources, in] · w_r, where A_r takes the mean over each target's neighbours under
 * relation r, and w[relations · in, out] has the w_r one below the other. `saved` receives what backward needs
 * and overwrites. Backward adds to dx[sources, in] unless that is NULL, as it must be for a sparse x. */
ew_status ew_op_relational_conv(ew_workspace *ws, const ew_grouped_hop *hop, const ew_features *x,
                                const ew_parameter *w, ew_matrix *saved, ew_matrix *y);
ew_status ew_op_relational_conv_backward(ew_workspace *ws, const ew_grouped_hop *hop, const ew_features *x,
                                         ew_parameter *w, ew_matrix *saved, const ew_matrix *dy, ew_matrix *dx);

/* Pointwise */

/* y[m, n] = a[m, n] + b[m, n]. A term may have more rows than y, and y may be one of the terms. */
ew_status ew_op_add(ew_workspace *ws, const ew_matrix *a, const ew_matrix *b, ew_matrix *y);

/* y[m, n] = (offset + a[m, n]) ⊙ b[m, n], for small tensors. y may be a or b. */
void ew_op_multiply(float offset, const ew_matrix *a, const ew_matrix *b, ew_matrix *y);

typedef enum { EW_LINEAR, EW_RELU, EW_ELU } ew_activation;

/* y[m, n] = activation(y + bias[1, n]). Backward takes the y that came out, and turns dy into the gradient of the y
 * that went in. */
ew_status ew_op_activate(ew_workspace *ws, ew_activation activation, const ew_parameter *bias, ew_matrix *y);
ew_status ew_op_activate_backward(ew_workspace *ws, ew_activation activation, ew_parameter *bias, const ew_matrix *y,
                                  ew_matrix *dy);

/* Replaces x[m, n] by a copy in which the share ws->dropout of the elements is zero, and the rest are scaled up to keep
 * the mean. The mask is a function of *seed, so backward applies it to dx[m, n] without storing it; that is for a dense
 * x only. At a rate of 0 both do nothing. */
ew_status ew_op_dropout(ew_workspace *ws, ew_features *x, uint64_t *seed);
ew_status ew_op_dropout_backward(ew_workspace *ws, uint64_t seed, ew_matrix *dx);

/* Norm */

/* Scales each row of y[m, n] to unit length, and puts what it was divided by in lengths[m] unless that is NULL. A row
 * of zeros stays zero. Backward takes the y that came out, and turns dy into the gradient of the y that went in. Both
 * run on the calling thread. */
void ew_op_l2_normalize(ew_matrix *y, float *lengths);
void ew_op_l2_normalize_backward(const ew_matrix *y, const float *lengths, ew_matrix *dy);

typedef struct ew_layer_norm ew_layer_norm;

/* Layer norm (Ba, Kiros and Hinton, "Layer Normalization", 2016), and in the same pass all that follows it in a layer.
 * Each row of z[m, n] is brought to mean 0 and variance 1, in place, and then
 *
 *     y[m, n] = activation(z ⊙ (1 + gain[1, n]) + bias[1, n]) + skip[m, n]
 *
 * `skip` may be NULL, or y itself. Backward sets dz[m, n], the gradient of the z that went in; it may be dy. */
ew_status ew_op_layer_norm(ew_workspace *ws, const ew_parameter *gain, const ew_parameter *bias,
                           ew_activation activation, const ew_matrix *skip, ew_matrix *z, ew_layer_norm **saved,
                           ew_matrix *y);
ew_status ew_op_layer_norm_backward(ew_workspace *ws, ew_layer_norm *saved, ew_parameter *gain, ew_parameter *bias,
                                    const ew_matrix *dy, ew_matrix *dz);

/* Attention */

enum { EW_MAX_HEADS = 64 };

typedef struct ew_attention ew_attention;

/* Graph attention. The heads are interleaved: column f · heads + h is feature f of head h. Each head computes
 * y_i = Σ α_ij z_j over the edges of row i, where α_i is the softmax of LeakyReLU(a_source · z_j + a_target · z_i),
 * with dropout on α. The shapes are z[sources, n] and y[targets, n], and a[n, 2] holds a_source and a_target as its
 * columns. Backward sets dz[sources, n]. */
ew_status ew_op_attention(ew_workspace *ws, const ew_hop *hop, uint32_t heads, const ew_matrix *z,
                          const ew_parameter *a, ew_attention **saved, ew_matrix *y);
ew_status ew_op_attention_backward(ew_workspace *ws, ew_attention *saved, ew_parameter *a, const ew_matrix *dy,
                                   ew_matrix *dz);

/* α[edges, heads], before dropout. */
ew_matrix ew_attention_weights(const ew_attention *saved);

/* Messages */

/* y_i = x_i + Σ ReLU(x_j + e_ij · w) over the edges of row i, for x[sources, n] and y[targets, n]. e[entries of the
 * graph, features] is found through the hop's `entries`, and the hop has no loops. Backward adds to dx[sources, n]. */
ew_status ew_op_sum_messages(ew_workspace *ws, const ew_hop *hop, const ew_sparse *e, const ew_matrix *x,
                             const ew_parameter *w, ew_matrix *y);
ew_status ew_op_sum_messages_backward(ew_workspace *ws, const ew_hop *hop, const ew_sparse *e, const ew_matrix *x,
                                      ew_parameter *w, const ew_matrix *dy, ew_matrix *dx);

/* Pooling over members. Member i has the rows of x[nodes, n] from offsets[i] to offsets[i + 1]. */

/* y[members, 2 · n] holds `scale` times the sum of each member's rows, and then their mean, or zeros if there are none.
 * Backward adds to dx[nodes, n]. */
ew_status ew_op_pool(ew_workspace *ws, const uint64_t *offsets, float scale, const ew_matrix *x, ew_matrix *y);
ew_status ew_op_pool_backward(ew_workspace *ws, const uint64_t *offsets, float scale, const ew_matrix *dy,
                              ew_matrix *dx);

/* Pooling over each target's neighbours. Every target has at least one. */

typedef struct ew_max_pool ew_max_pool;

/* y[targets, n] is the largest of each column of x[sources, n] among the target's neighbours. Backward sets
 * dx[sources, n]. */
ew_status ew_op_max_pool(ew_workspace *ws, const ew_hop *hop, const ew_matrix *x, ew_max_pool **saved, ew_matrix *y);
ew_status ew_op_max_pool_backward(ew_workspace *ws, ew_max_pool *saved, const ew_matrix *dy, ew_matrix *dx);

enum { EW_INPUT_GATE, EW_FORGET_GATE, EW_OUTPUT_GATE, EW_CANDIDATE, EW_GATES };

typedef struct ew_lstm ew_lstm;

/* An LSTM (Hochreiter and Schmidhuber, "Long Short-Term Memory", 1997) with a forget gate reads each target's
 * neighbours in the order of its row; all rows are equally long. x[sources, EW_GATES · n] is each input's contribution
 * to the gates, side by side, and recurrence[n, EW_GATES · n] gives that of the state. The operation allocates
 * y[targets, n], the last state. Backward overwrites dy, and sets dx[sources, EW_GATES · n]. */
ew_status ew_op_lstm(ew_workspace *ws, const ew_hop *hop, const ew_matrix *x, const ew_parameter *recurrence,
                     ew_lstm **saved, ew_matrix *y);
ew_status ew_op_lstm_backward(ew_workspace *ws, ew_lstm *saved, ew_parameter *recurrence, ew_matrix *dy, ew_matrix *dx);

/* The optimizer */

/* Adam (Kingma and Ba, "Adam: A Method for Stochastic Optimization", 2015). Weight decay is an L2 penalty: it adds
 * decay · weights to the gradient. */
typedef struct {
    float rate, decay;
    size_t size; /* of each array */
    float *weights;
    const float *gradient;
    float *mean, *square; /* the running means of the gradient and of its square; they start at zero */
    uint64_t steps;
} ew_adam;

ew_status ew_op_adam_step(ew_workspace *ws, ew_adam *adam);
