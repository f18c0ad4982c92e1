#include "core/gnn/ops.h"

#include <assert.h>
#include <cblas.h>

#include "core/gnn/ops/aggregators.h"
#include "core/gnn/ops/attention.h"
#include "core/gnn/ops/layer_norm.h"
#include "core/gnn/ops/messages.h"
#include "core/gnn/ops/pointwise.h"
#include "core/gnn/ops/pooling.h"
#include "core/linalg/matmul.h"

enum { CACHE_LINE_FLOATS = 16, FLOATS_PER_PIECE = 1 << 14 };

ew_status ew_op_new(ew_workspace *ws, size_t rows, size_t columns, ew_matrix *m) {
    *m = (ew_matrix){rows, columns, ew_arena_take(ws->task, &ws->arena, rows, columns * sizeof(float))};
    return m->values ? EW_OK : ew_failure(ws->task);
}

ew_status ew_op_zeros(ew_workspace *ws, size_t rows, size_t columns, ew_matrix *m) {
    EW_TRY(ew_op_new(ws, rows, columns, m));
    return ew_op_fill(ws, 0, m);
}

ew_status ew_op_transpose(ew_workspace *ws, const ew_matrix *m, ew_matrix *transposed) {
    EW_TRY(ew_op_new(ws, m->columns, m->rows, transposed));
    ew_matrix_transpose(m, transposed);
    return EW_OK;
}

ew_status ew_op_fill(ew_workspace *ws, float value, ew_matrix *m) {
    return EW_SIMD_PICK(ws->task, ew_fill)(ws->task, m, value);
}

void ew_op_copy(const ew_matrix *x, ew_matrix *y) {
    assert(x->rows == y->rows && x->columns == y->columns);
    memcpy(y->values, x->values, x->rows * x->columns * sizeof *x->values);
}

ew_status ew_op_gemm(ew_workspace *ws, float alpha, const ew_matrix *a, const ew_matrix *b, float beta, ew_matrix *c) {
    return ew_gemm(ws->task, alpha, a, b, beta, c);
}

ew_status ew_op_spmm(ew_workspace *ws, float alpha, const ew_sparse *a, const ew_matrix *b, float beta, ew_matrix *c) {
    return ew_spmm(ws->task, alpha, a, b, beta, c);
}

ew_status ew_op_gemm_tn(ew_workspace *ws, const ew_matrix *a, const ew_matrix *b, ew_matrix *c) {
    return ew_gemm_tn(ws->task, a, b, &ws->partials, c);
}

ew_status ew_op_spmm_tn(ew_workspace *ws, const ew_sparse *a, const ew_matrix *b, ew_matrix *c) {
    return ew_spmm_tn(ws->task, a, b, &ws->partials, c);
}

ew_status ew_op_linear(ew_workspace *ws, const ew_features *x, const ew_parameter *w, float beta, ew_matrix *y) {
    return x->is_sparse ? ew_op_spmm(ws, 1, &x->sparse, &w->value, beta, y)
                        : ew_op_gemm(ws, 1, &x->dense, &w->value, beta, y);
}

ew_status ew_op_linear_backward(ew_workspace *ws, const ew_features *x, ew_parameter *w, const ew_matrix *dy,
                                ew_matrix *dx) {
    EW_TRY(x->is_sparse ? ew_op_spmm_tn(ws, &x->sparse, dy, &w->gradient)
                        : ew_op_gemm_tn(ws, &x->dense, dy, &w->gradient));
    if (!dx)
        return EW_OK;
    ew_matrix transposed, rows_used = ew_rows_of(dx, 0, dy->rows);
    EW_TRY(ew_op_transpose(ws, &w->value, &transposed));
    return ew_op_gemm(ws, 1, dy, &transposed, 1, &rows_used);
}

ew_status ew_op_dense_backward(ew_workspace *ws, const ew_matrix *x, ew_parameter *w, const ew_matrix *dy,
                               ew_matrix *dx) {
    ew_matrix transposed;
    EW_TRY(ew_op_gemm_tn(ws, x, dy, &w->gradient));
    EW_TRY(ew_op_transpose(ws, &w->value, &transposed));
    EW_TRY(ew_op_new(ws, dy->rows, x->columns, dx));
    return ew_op_gemm(ws, 1, dy, &transposed, 0, dx);
}

/* (A x) W is cheaper than A (x W) if x is no wider than y, or if sampling leaves far fewer targets than sources. */
static bool aggregates_first(const ew_hop *hop, const ew_features *x, const ew_parameter *w) {
    return !x->is_sparse && (w->value.rows <= EW_MAX(w->value.columns, CACHE_LINE_FLOATS) || hop->is_sampled);
}

ew_status ew_op_graph_conv(ew_workspace *ws, const ew_hop *hop, const ew_features *x, const ew_parameter *w,
                           ew_matrix *saved, ew_matrix *y) {
    assert(x->rows >= hop->edges.columns && y->rows == hop->edges.rows);
    if (aggregates_first(hop, x, w)) {
        EW_TRY(ew_op_new(ws, y->rows, w->value.rows, saved));
        EW_TRY(ew_op_spmm(ws, 1, &hop->edges, &x->dense, 0, saved));
        return ew_op_gemm(ws, 1, saved, &w->value, 0, y);
    }
    EW_TRY(ew_op_new(ws, x->rows, y->columns, saved));
    EW_TRY(ew_op_linear(ws, x, w, 0, saved));
    return ew_op_spmm(ws, 1, &hop->edges, saved, 0, y);
}

ew_status ew_op_graph_conv_backward(ew_workspace *ws, const ew_hop *hop, const ew_features *x, ew_parameter *w,
                                    ew_matrix *saved, const ew_matrix *dy, ew_matrix *dx) {
    assert(hop->transposed.offsets);
    if (!aggregates_first(hop, x, w)) { /* x W is not needed again, so its gradient takes its place */
        EW_TRY(ew_op_spmm(ws, 1, &hop->transposed, dy, 0, saved));
        return ew_op_linear_backward(ws, x, w, saved, dx);
    }
    if (!dx)
        return ew_op_gemm_tn(ws, saved, dy, &w->gradient);
    ew_matrix d_aggregated;
    EW_TRY(ew_op_dense_backward(ws, saved, w, dy, &d_aggregated));
    return ew_op_spmm(ws, 1, &hop->transposed, &d_aggregated, 1, dx);
}

static ew_matrix groups_of(const ew_grouped_hop *hop, uint32_t relation, const ew_matrix *m) {
    return ew_rows_of(m, hop->starts[relation], hop->starts[relation + 1] - hop->starts[relation]);
}

/* The rows of the means that belong to one relation. */
static ew_sparse means_of(const ew_grouped_hop *hop, uint32_t relation) {
    ew_sparse means = hop->means.edges;
    means.offsets += hop->starts[relation];
    means.rows = hop->starts[relation + 1] - hop->starts[relation];
    return means;
}

static ew_parameter weights_of(const ew_parameter *w, uint32_t relation, size_t inputs) {
    ew_parameter own = {ew_rows_of(&w->value, relation * inputs, inputs)};
    if (w->gradient.values)
        own.gradient = ew_rows_of(&w->gradient, relation * inputs, inputs);
    return own;
}

/* A dense x is averaged first, for all relations at once. A sparse one is multiplied first, relation by relation. */
ew_status ew_op_relational_conv(ew_workspace *ws, const ew_grouped_hop *hop, const ew_features *x,
                                const ew_parameter *w, ew_matrix *saved, ew_matrix *y) {
    assert(w->value.rows == hop->relations * x->columns && y->rows == hop->owners.edges.columns);
    size_t groups = hop->means.edges.rows;
    ew_matrix messages;
    EW_TRY(ew_op_new(ws, groups, y->columns, &messages));
    EW_TRY(x->is_sparse ? ew_op_new(ws, x->rows, y->columns, saved) : ew_op_new(ws, groups, x->columns, saved));
    if (!x->is_sparse)
        EW_TRY(ew_op_spmm(ws, 1, &hop->means.edges, &x->dense, 0, saved));
    for (uint32_t r = 0; r < hop->relations; r++) {
        ew_matrix own = groups_of(hop, r, &messages);
        ew_parameter weights = weights_of(w, r, x->columns);
        ew_sparse means = means_of(hop, r);
        if (own.rows && x->is_sparse) {
            EW_TRY(ew_op_linear(ws, x, &weights, 0, saved));
            EW_TRY(ew_op_spmm(ws, 1, &means, saved, 0, &own));
        } else if (own.rows) {
            ew_matrix averaged = groups_of(hop, r, saved);
            EW_TRY(ew_op_gemm(ws, 1, &averaged, &weights.value, 0, &own));
        }
    }
    return ew_op_spmm(ws, 1, &hop->owners.transposed, &messages, 1, y);
}

ew_status ew_op_relational_conv_backward(ew_workspace *ws, const ew_grouped_hop *hop, const ew_features *x,
                                         ew_parameter *w, ew_matrix *saved, const ew_matrix *dy, ew_matrix *dx) {
    assert(hop->means.transposed.offsets && !(x->is_sparse && dx));
    ew_matrix d_messages, transposed;
    EW_TRY(ew_op_new(ws, hop->means.edges.rows, dy->columns, &d_messages));
    EW_TRY(ew_op_new(ws, dy->columns, dx ? x->columns : 0, &transposed));
    EW_TRY(ew_op_spmm(ws, 1, &hop->owners.edges, dy, 0, &d_messages));
    for (uint32_t r = 0; r < hop->relations; r++) {
        ew_matrix d_own = groups_of(hop, r, &d_messages);
        ew_parameter weights = weights_of(w, r, x->columns);
        ew_sparse means = means_of(hop, r);
        if (!d_own.rows) {
            EW_TRY(ew_op_fill(ws, 0, &weights.gradient));
        } else if (x->is_sparse) {
            ew_matrix d_product = ew_rows_of(saved, 0, means.columns);
            EW_TRY(ew_op_spmm_tn(ws, &means, &d_own, &d_product));
            EW_TRY(ew_op_linear_backward(ws, x, &weights, &d_product, NULL));
        } else {
            ew_matrix averaged = groups_of(hop, r, saved);
            EW_TRY(ew_op_gemm_tn(ws, &averaged, &d_own, &weights.gradient));
            if (!dx)
                continue;
            ew_matrix_transpose(&weights.value, &transposed);
            EW_TRY(ew_op_gemm(ws, 1, &d_own, &transposed, 0, &averaged)); /* their gradient takes their place */
        }
    }
    if (!dx)
        return EW_OK;
    ew_matrix d_sources = ew_rows_of(dx, 0, hop->means.edges.columns);
    return ew_op_spmm(ws, 1, &hop->means.transposed, saved, 1, &d_sources);
}

ew_status ew_op_add(ew_workspace *ws, const ew_matrix *a, const ew_matrix *b, ew_matrix *y) {
    assert(a->rows >= y->rows && b->rows >= y->rows && a->columns == y->columns && b->columns == y->columns);
    return EW_SIMD_PICK(ws->task, ew_add_matrices)(ws->task, a, b, y);
}

void ew_op_multiply(float offset, const ew_matrix *a, const ew_matrix *b, ew_matrix *y) {
    assert(a->rows == y->rows && b->rows == y->rows && a->columns == y->columns && b->columns == y->columns);
    for (size_t i = 0; i < y->rows * y->columns; i++)
        y->values[i] = (offset + a->values[i]) * b->values[i];
}

ew_status ew_op_activate(ew_workspace *ws, ew_activation activation, const ew_parameter *bias, ew_matrix *y) {
    assert(bias->value.columns == y->columns);
    return EW_SIMD_PICK(ws->task, ew_add_and_activate)(ws->task, activation, bias->value.values, y);
}

/* The sum of the rows of m is a product with a column of ones. */
static ew_status sum_rows(ew_workspace *ws, const ew_matrix *m, ew_matrix *sum) {
    ew_matrix ones;
    EW_TRY(ew_op_new(ws, m->rows, 1, &ones));
    EW_TRY(ew_op_fill(ws, 1, &ones));
    return ew_op_gemm_tn(ws, &ones, m, sum);
}

ew_status ew_op_activate_backward(ew_workspace *ws, ew_activation activation, ew_parameter *bias, const ew_matrix *y,
                                  ew_matrix *dy) {
    if (activation != EW_LINEAR)
        EW_TRY(EW_SIMD_PICK(ws->task, ew_scale_by_slope)(ws->task, activation, y, dy));
    return sum_rows(ws, dy, &bias->gradient);
}

ew_status ew_op_dropout(ew_workspace *ws, ew_features *x, uint64_t *seed) {
    if (ws->dropout == 0)
        return EW_OK;
    ew_task *t = ws->task;
    ew_features whole = *x;
    *seed = ew_random_u64(&ws->random);
    if (whole.is_sparse)
        return EW_SIMD_PICK(t, ew_dropout_sparse)(t, &ws->arena, &whole.sparse, ws->dropout, *seed, &x->sparse);
    EW_TRY(ew_op_new(ws, whole.rows, whole.columns, &x->dense));
    return EW_SIMD_PICK(t, ew_dropout_dense)(t, &whole.dense, ws->dropout, *seed, &x->dense);
}

ew_status ew_op_dropout_backward(ew_workspace *ws, uint64_t seed, ew_matrix *dx) {
    return ws->dropout == 0 ? EW_OK : EW_SIMD_PICK(ws->task, ew_dropout_dense)(ws->task, dx, ws->dropout, seed, dx);
}

void ew_op_l2_normalize(ew_matrix *y, float *lengths) {
    const float epsilon = 1e-6F;
    int width = (int)y->columns;
    for (size_t i = 0; i < y->rows; i++) {
        float *row = ew_matrix_row(y, i), length = sqrtf(cblas_sdot(width, row, 1, row, 1) + epsilon * epsilon);
        cblas_sscal(width, 1 / length, row, 1);
        if (lengths)
            lengths[i] = length;
    }
}

/* Only the part of dy that is orthogonal to y can change a unit vector. */
void ew_op_l2_normalize_backward(const ew_matrix *y, const float *lengths, ew_matrix *dy) {
    int width = (int)y->columns;
    for (size_t i = 0; i < y->rows; i++) {
        float *unit = ew_matrix_row(y, i), *d = ew_matrix_row(dy, i);
        cblas_saxpy(width, -cblas_sdot(width, unit, 1, d, 1), unit, 1, d, 1);
        cblas_sscal(width, 1 / lengths[i], d, 1);
    }
}

static ew_pieces pieces_of_rows(const ew_matrix *m) {
    return ew_pieces_of(m->rows, FLOATS_PER_PIECE / m->columns + 1);
}

ew_status ew_op_layer_norm(ew_workspace *ws, const ew_parameter *gain, const ew_parameter *bias,
                           ew_activation activation, const ew_matrix *skip, ew_matrix *z, ew_layer_norm **saved,
                           ew_matrix *y) {
    assert(gain->value.columns == y->columns && z->rows == y->rows && (!skip || skip->rows >= y->rows));
    EW_TAKE(ws->task, &ws->arena, *saved, 1);
    ew_layer_norm *s = *saved;
    *s = (ew_layer_norm){*z, *y, skip ? skip->values : NULL, gain->value.values, bias->value.values, activation};
    EW_TAKE(ws->task, &ws->arena, s->scales, y->rows);
    return ew_for(ws->task, pieces_of_rows(y), EW_SIMD_PICK(ws->task, ew_layer_norm_rows), s);
}

ew_status ew_op_layer_norm_backward(ew_workspace *ws, ew_layer_norm *saved, ew_parameter *gain, ew_parameter *bias,
                                    const ew_matrix *dy, ew_matrix *dz) {
    saved->dy = *dy;
    saved->dz = *dz;
    EW_TRY(ew_op_zeros(ws, pieces_of_rows(dy).count, dy->columns, &saved->d_gains));
    EW_TRY(ew_op_zeros(ws, pieces_of_rows(dy).count, dy->columns, &saved->d_biases));
    EW_TRY(ew_for(ws->task, pieces_of_rows(dy), EW_SIMD_PICK(ws->task, ew_layer_norm_rows_backward), saved));
    EW_TRY(sum_rows(ws, &saved->d_biases, &bias->gradient));
    return sum_rows(ws, &saved->d_gains, &gain->gradient);
}

/* a[n, 2] is spread over scorer[n, 2 · heads], in which each row is zero but in the two columns of its own head. One
 * product with z then gives every head's two scores. This is where element i of `a` goes. */
static size_t scorer_index(size_t heads, size_t i) {
    return i * heads + i / 2 % heads;
}

ew_status ew_op_attention(ew_workspace *ws, const ew_hop *hop, uint32_t heads, const ew_matrix *z,
                          const ew_parameter *a, ew_attention **saved, ew_matrix *y) {
    assert(heads >= 1 && heads <= EW_MAX_HEADS && z->columns % heads == 0 && y->columns == z->columns);
    ew_task *t = ws->task;
    EW_TAKE(t, &ws->arena, *saved, 1);
    ew_attention *s = *saved;
    *s = (ew_attention){hop, heads, .z = *z, .y = *y};

    EW_TRY(ew_op_zeros(ws, z->columns, 2 * (size_t)heads, &s->scorer));
    for (size_t i = 0; i < 2 * z->columns; i++)
        s->scorer.values[scorer_index(heads, i)] = a->value.values[i];
    EW_TRY(ew_op_new(ws, z->rows, s->scorer.columns, &s->scores));
    EW_TRY(ew_op_gemm(ws, 1, z, &s->scorer, 0, &s->scores));

    EW_TRY(ew_op_new(ws, hop->edges.offsets[y->rows], heads, &s->weights));
    EW_TRY(EW_SIMD_PICK(t, ew_attention_softmax)(t, s));
    ew_features dropped = ew_features_of(s->weights);
    EW_TRY(ew_op_dropout(ws, &dropped, &(uint64_t){0}));
    s->dropped = dropped.dense;
    return EW_SIMD_PICK(t, ew_attention_sum)(t, s);
}

ew_status ew_op_attention_backward(ew_workspace *ws, ew_attention *saved, ew_parameter *a, const ew_matrix *dy,
                                   ew_matrix *dz) {
    assert(saved->hop->entry_map);
    saved->dy = *dy;
    saved->dz = *dz;
    EW_TRY(ew_op_new(ws, saved->weights.rows, saved->heads, &saved->d_edges));
    EW_TRY(ew_op_zeros(ws, saved->scores.rows, saved->scores.columns, &saved->d_scores));
    EW_TRY(EW_SIMD_PICK(ws->task, ew_attention_backward)(ws->task, saved));

    ew_parameter scorer = {saved->scorer};
    ew_features z = ew_features_of(saved->z);
    EW_TRY(ew_op_new(ws, scorer.value.rows, scorer.value.columns, &scorer.gradient));
    EW_TRY(ew_op_linear_backward(ws, &z, &scorer, &saved->d_scores, dz));
    for (size_t i = 0; i < 2 * z.columns; i++)
        a->gradient.values[i] = scorer.gradient.values[scorer_index(saved->heads, i)];
    return EW_OK;
}

ew_matrix ew_attention_weights(const ew_attention *saved) {
    return saved->weights;
}

/* The rows of a sparse matrix, for work on `width` floats at each entry. */
static ew_pieces pieces_of_entries(const uint64_t *offsets, size_t rows, size_t width) {
    return ew_pieces_of_rows(offsets, rows, 4 * (size_t)FLOATS_PER_PIECE / width + 1);
}

ew_status ew_op_sum_messages(ew_workspace *ws, const ew_hop *hop, const ew_sparse *e, const ew_matrix *x,
                             const ew_parameter *w, ew_matrix *y) {
    assert(hop->entries && y->rows == hop->edges.rows && e->columns == w->value.rows);
    return ew_for(ws->task, pieces_of_entries(hop->edges.offsets, y->rows, y->columns),
                  EW_SIMD_PICK(ws->task, ew_sum_messages), &(ew_messages){hop, e, *x, .y = *y, .w = w->value});
}

ew_status ew_op_sum_messages_backward(ew_workspace *ws, const ew_hop *hop, const ew_sparse *e, const ew_matrix *x,
                                      ew_parameter *w, const ew_matrix *dy, ew_matrix *dx) {
    enum { MAX_PIECES = 32 };
    const ew_sparse *readers = &hop->transposed;
    size_t size = w->value.rows * w->value.columns;
    ew_messages m = {hop, e, *x, *dx, .dy = *dy, .w = w->value};
    ew_pieces pieces = pieces_of_entries(readers->offsets, readers->rows, x->columns);
    assert(hop->entry_map);
    if (pieces.count > MAX_PIECES)
        pieces = ew_pieces_of_rows(readers->offsets, readers->rows,
                                   (readers->offsets[readers->rows] + readers->rows) / MAX_PIECES + 1);
    EW_TRY(ew_op_zeros(ws, pieces.count * w->value.rows, w->value.columns, &m.dw));
    EW_TRY(ew_for(ws->task, pieces, EW_SIMD_PICK(ws->task, ew_sum_messages_backward), &m));
    return sum_rows(ws, &(ew_matrix){pieces.count, size, m.dw.values}, &(ew_matrix){1, size, w->gradient.values});
}

ew_status ew_op_pool(ew_workspace *ws, const uint64_t *offsets, float scale, const ew_matrix *x, ew_matrix *y) {
    assert(y->columns == 2 * x->columns && offsets[y->rows] == x->rows);
    return ew_for(ws->task, pieces_of_entries(offsets, y->rows, x->columns), EW_SIMD_PICK(ws->task, ew_pool_members),
                  &(ew_pooling){offsets, scale, *x, *y});
}

ew_status ew_op_pool_backward(ew_workspace *ws, const uint64_t *offsets, float scale, const ew_matrix *dy,
                              ew_matrix *dx) {
    return ew_for(ws->task, pieces_of_entries(offsets, dy->rows, dx->columns),
                  EW_SIMD_PICK(ws->task, ew_pool_members_backward), &(ew_pooling){offsets, scale, *dx, *dy});
}

ew_status ew_op_max_pool(ew_workspace *ws, const ew_hop *hop, const ew_matrix *x, ew_max_pool **saved, ew_matrix *y) {
    assert(y->rows == hop->edges.rows && y->columns == x->columns);
    EW_TAKE(ws->task, &ws->arena, *saved, 1);
    **saved = (ew_max_pool){hop, *x, *y};
    EW_TAKE(ws->task, &ws->arena, (*saved)->argmax, y->rows * y->columns);
    return EW_SIMD_PICK(ws->task, ew_max_pool_forward)(ws->task, *saved);
}

ew_status ew_op_max_pool_backward(ew_workspace *ws, ew_max_pool *saved, const ew_matrix *dy, ew_matrix *dx) {
    assert(saved->hop->transposed.offsets);
    saved->dx = *dx;
    saved->dy = *dy;
    return EW_SIMD_PICK(ws->task, ew_max_pool_backward)(ws->task, saved);
}

ew_status ew_op_lstm(ew_workspace *ws, const ew_hop *hop, const ew_matrix *x, const ew_parameter *recurrence,
                     ew_lstm **saved, ew_matrix *y) {
    size_t width = recurrence->value.rows, targets = hop->edges.rows, edges = hop->edges.offsets[targets];
    assert(x->columns == EW_GATES * width);
    EW_TAKE(ws->task, &ws->arena, *saved, 1);
    ew_lstm *s = *saved;
    *s = (ew_lstm){ws->task, hop, edges / EW_MAX(targets, 1), *x, recurrence->value};
    EW_TRY(ew_op_new(ws, edges, EW_GATES * width, &s->gates));
    EW_TRY(ew_op_new(ws, edges, width, &s->cells));
    EW_TRY(ew_op_new(ws, edges, width, &s->states));
    *y = ew_rows_of(&s->states, edges - targets, targets);
    return EW_SIMD_PICK(ws->task, ew_lstm_forward)(s);
}

/* A source's gradient is the sum over the steps that read it: a product with the transposed hop, once its columns name
 * rows of `gates` in place of targets. */
static ew_status sum_steps_by_source(ew_workspace *ws, const ew_lstm *s, ew_matrix *dx) {
    ew_sparse readers = s->hop->transposed;
    uint32_t *rows;
    EW_TAKE(ws->task, &ws->arena, rows, s->gates.rows);
    for (size_t e = 0; e < s->gates.rows; e++) {
        size_t target = readers.indices[e], step = s->hop->entry_map[e] - target * s->steps;
        rows[e] = (uint32_t)(step * s->hop->edges.rows + target);
    }
    readers.indices = rows;
    return ew_op_spmm(ws, 1, &readers, &s->gates, 0, dx);
}

ew_status ew_op_lstm_backward(ew_workspace *ws, ew_lstm *saved, ew_parameter *recurrence, ew_matrix *dy,
                              ew_matrix *dx) {
    assert(saved->hop->entry_map);
    saved->d_states = *dy;
    EW_TRY(ew_op_zeros(ws, dy->rows, dy->columns, &saved->d_cells));
    EW_TRY(ew_op_transpose(ws, &saved->recurrence, &saved->transposed_recurrence));
    EW_TRY(EW_SIMD_PICK(ws->task, ew_lstm_backward)(saved));
    /* Each state feeds the gates of the step after it. */
    ew_matrix d_later_gates = ew_rows_of(&saved->gates, dy->rows, saved->gates.rows - dy->rows);
    EW_TRY(ew_op_gemm_tn(ws, &saved->states, &d_later_gates, &recurrence->gradient));
    return sum_steps_by_source(ws, saved, dx);
}

ew_status ew_op_adam_step(ew_workspace *ws, ew_adam *adam) {
    return EW_SIMD_PICK(ws->task, ew_adam_step)(ws->task, adam);
}
