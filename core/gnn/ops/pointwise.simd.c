#include "core/gnn/ops/pointwise.h"

#include "core/base/branchless.h"

enum { GRAIN = 1 << 16, COSTLY_GRAIN = 1 << 14 };

typedef struct {
    const ew_matrix *from;
    ew_matrix *to;
    ew_activation activation;
    const float *bias;
    float value;
    uint64_t seed;
    const ew_matrix *addend;
} operands;

static ew_status for_elements(ew_task *t, void (*run)(void *, ew_piece), operands s) {
    return ew_for(t, ew_pieces_of(s.to->rows * s.to->columns, GRAIN), run, &s);
}

static void fill(void *context, ew_piece piece) {
    operands s = *(operands *)context;
    for (size_t i = piece.begin; i < piece.end; i++)
        s.to->values[i] = s.value;
}

ew_status EW_SIMD(ew_fill)(ew_task *t, ew_matrix *m, float value) {
    return for_elements(t, fill, (operands){.to = m, .value = value});
}

static void add(void *context, ew_piece piece) {
    operands s = *(operands *)context;
    const float *a = s.from->values, *b = s.addend->values;
    float *y = s.to->values;
#pragma GCC ivdep
    for (size_t i = piece.begin; i < piece.end; i++)
        y[i] = a[i] + b[i];
}

ew_status EW_SIMD(ew_add_matrices)(ew_task *t, const ew_matrix *a, const ew_matrix *b, ew_matrix *y) {
    return for_elements(t, add, (operands){a, y, .addend = b});
}

static void add_and_activate(void *context, ew_piece piece) {
    operands s = *(operands *)context;
    size_t width = s.to->columns, count = (piece.end - piece.begin) * width;
    float *restrict y = ew_matrix_row(s.to, piece.begin);
    for (size_t row = 0; row < count; row += width)
#pragma GCC ivdep
        for (size_t j = 0; j < width; j++)
            y[row + j] += s.bias[j];
    if (s.activation == EW_RELU)
        for (size_t i = 0; i < count; i++)
            y[i] = ew_pick(y[i] < 0, 0, y[i]);
    if (s.activation == EW_ELU)
        for (size_t i = 0; i < count; i++)
            y[i] = ew_pick(y[i] < 0, ew_exp(y[i]) - 1, y[i]);
}

ew_status EW_SIMD(ew_add_and_activate)(ew_task *t, ew_activation activation, const float *bias, ew_matrix *y) {
    return ew_for(t, ew_pieces_of(y->rows, COSTLY_GRAIN / y->columns), add_and_activate,
                  &(operands){.to = y, .activation = activation, .bias = bias});
}

static void scale_by_slope(void *context, ew_piece piece) {
    operands s = *(operands *)context;
    const float *y = s.from->values;
    float *dy = s.to->values;
    bool elu = s.activation == EW_ELU;
    for (size_t i = piece.begin; i < piece.end; i++)
        dy[i] *= ew_pick(y[i] > 0, 1, ew_pick(elu, y[i] + 1, 0));
}

ew_status EW_SIMD(ew_scale_by_slope)(ew_task *t, ew_activation activation, const ew_matrix *y, ew_matrix *dy) {
    return for_elements(t, scale_by_slope, (operands){y, dy, activation});
}

/* Whether element i survives, by a keyed hash of 32 bits: vectors multiply those quickly, unlike 64. */
static inline bool survives(uint64_t seed, uint32_t i, uint32_t threshold) {
    uint32_t x = (i + (uint32_t)seed) * 0x9e3779b1U;
    x = (x ^ (x >> 16) ^ (uint32_t)(seed >> 32)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x >= threshold;
}

static uint32_t threshold_of(float rate) {
    return (uint32_t)((double)rate * UINT32_MAX);
}

static void drop_dense(void *context, ew_piece piece) {
    operands s = *(operands *)context;
    const float *from = s.from->values + piece.begin;
    float *to = s.to->values + piece.begin, scale = 1 / (1 - s.value);
    uint64_t seed = ew_subseed(s.seed, piece.index);
    uint32_t threshold = threshold_of(s.value);
#pragma GCC ivdep
    for (size_t i = 0; i < piece.end - piece.begin; i++)
        to[i] = ew_pick(survives(seed, (uint32_t)i, threshold), from[i] * scale, 0);
}

ew_status EW_SIMD(ew_dropout_dense)(ew_task *t, const ew_matrix *m, float rate, uint64_t seed, ew_matrix *dropped) {
    return for_elements(t, drop_dense, (operands){m, dropped, .value = rate, .seed = seed});
}

/* One loop marks and counts each piece's survivors, so that the next knows where to put them. */
typedef struct {
    const ew_sparse *m;
    float rate;
    uint64_t seed;
    uint8_t *marks;
    uint64_t *starts, *offsets;
    uint32_t *indices;
    float *values;
} sparse_dropout;

static void mark_survivors(void *context, ew_piece piece) {
    const sparse_dropout *s = context;
    uint64_t seed = ew_subseed(s->seed, piece.index), first = s->m->offsets[piece.begin];
    uint32_t threshold = threshold_of(s->rate), count = 0, entries = (uint32_t)(s->m->offsets[piece.end] - first);
    uint8_t *marks = s->marks + first;
    for (uint32_t i = 0; i < entries; i++) {
        marks[i] = survives(seed, i, threshold);
        count += marks[i];
    }
    s->starts[piece.index + 1] = count;
}

/* Each entry is written, and then overwritten unless it survives. Stopping at the piece's last survivor keeps those
 * writes out of the next piece. */
static void move_survivors(void *context, ew_piece piece) {
    sparse_dropout s = *(sparse_dropout *)context;
    ew_sparse m = *s.m;
    uint64_t at = s.starts[piece.index], last = m.offsets[piece.end];
    float scale = 1 / (1 - s.rate);
    while (last > m.offsets[piece.begin] && !s.marks[last - 1])
        last--;
    for (size_t i = piece.begin; i < piece.end; i++) {
        for (uint64_t e = m.offsets[i], end = EW_MIN(m.offsets[i + 1], last); e < end; e++) {
            s.indices[at] = m.indices[e];
            s.values[at] = m.values[e] * scale;
            at += s.marks[e];
        }
        s.offsets[i + 1] = at;
    }
}

ew_status EW_SIMD(ew_dropout_sparse)(ew_task *t, ew_arena *a, const ew_sparse *m, float rate, uint64_t seed,
                                     ew_sparse *dropped) {
    ew_pieces pieces = ew_pieces_of_rows(m->offsets, m->rows, COSTLY_GRAIN);
    sparse_dropout s = {m, rate, seed};
    EW_TAKE(t, a, s.marks, m->offsets[m->rows]);
    EW_TAKE(t, a, s.starts, pieces.count + 1);
    EW_TAKE(t, a, s.offsets, m->rows + 1);
    EW_TRY(ew_for(t, pieces, mark_survivors, &s));
    s.starts[0] = s.offsets[0] = 0;
    for (size_t i = 0; i < pieces.count; i++)
        s.starts[i + 1] += s.starts[i];
    EW_TAKE(t, a, s.indices, s.starts[pieces.count]);
    EW_TAKE(t, a, s.values, s.starts[pieces.count]);
    *dropped = (ew_sparse){m->rows, m->columns, s.offsets, s.indices, s.values};
    return ew_for(t, pieces, move_survivors, &s);
}

/* What decays towards zero is cut off on the way, for denormal numbers are slow on many processors. */
static inline float flush_to_zero(float x) {
    const float least = 1e-18F;
    return ew_pick(fabsf(x) < least, 0, x);
}

static void adam_step(void *context, ew_piece piece) {
    const float beta1 = 0.9F, beta2 = 0.999F, epsilon = 1e-8F, least_square = 1e-30F;
    ew_adam a = *(ew_adam *)context;
    float rate = a.rate / (1 - powf(beta1, (float)a.steps));
    float bias_correction = 1 / (1 - powf(beta2, (float)a.steps));
#pragma GCC ivdep
    for (size_t i = piece.begin; i < piece.end; i++) {
        float gradient = flush_to_zero(a.gradient[i] + a.decay * a.weights[i]);
        float mean = flush_to_zero(beta1 * a.mean[i] + (1 - beta1) * gradient);
        float square = beta2 * a.square[i] + (1 - beta2) * (gradient * gradient + least_square);
        a.weights[i] = flush_to_zero(a.weights[i] - rate * mean / (sqrtf(square * bias_correction) + epsilon));
        a.mean[i] = mean;
        a.square[i] = square;
    }
}

ew_status EW_SIMD(ew_adam_step)(ew_task *t, ew_adam *adam) {
    adam->steps++;
    return ew_for(t, ew_pieces_of(adam->size, COSTLY_GRAIN * (size_t)2), adam_step, adam);
}
