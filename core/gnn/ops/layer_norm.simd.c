#include "core/gnn/ops/layer_norm.h"

#include "core/base/branchless.h"
#include "core/base/lane_sum.h"

/* The mean of a[j] · b[j], or of a[j] if b is NULL. */
static inline float mean_of(const float *a, const float *b, size_t width) {
    ew_vf32 sums = {0};
    size_t j = 0;
    for (; j + EW_LANES32 <= width; j += EW_LANES32) {
        ew_vf32 terms = *(const ew_vf32 *)(a + j);
        if (b)
            terms *= *(const ew_vf32 *)(b + j);
        sums += terms;
    }
    float sum = ew_sum_of_lanes(sums);
    for (; j < width; j++)
        sum += b ? a[j] * b[j] : a[j];
    return sum / (float)width;
}

/* A row waits for its mean, and then for its deviation. So each step takes several rows, which wait side by side. */
enum { ROWS_AT_ONCE = 16 };

/* `activation` is a constant wherever this is inlined. */
static inline __attribute__((always_inline)) void normalize(ew_layer_norm s, ew_activation activation, size_t begin,
                                                            size_t end) {
    const float epsilon = 1e-5F;
    size_t width = s.z.columns;
    for (size_t i = begin; i < end; i++) {
        float *z = ew_matrix_row(&s.z, i), mean = mean_of(z, NULL, width);
        for (size_t j = 0; j < width; j++)
            z[j] -= mean;
    }
    for (size_t i = begin; i < end; i++)
        s.scales[i] = 1 / sqrtf(mean_of(ew_matrix_row(&s.z, i), ew_matrix_row(&s.z, i), width) + epsilon);
    for (size_t i = begin; i < end; i++) {
        float *y = ew_matrix_row(&s.y, i), *z = ew_matrix_row(&s.z, i), scale = s.scales[i];
        const float *skip = s.skip ? s.skip + i * width : z, skip_factor = s.skip ? 1 : 0;
#pragma GCC ivdep
        for (size_t j = 0; j < width; j++) {
            z[j] *= scale;
            float v = z[j] * (1 + s.gain[j]) + s.bias[j];
            if (activation != EW_LINEAR)
                v = ew_pick(v < 0, activation == EW_ELU ? ew_exp(v) - 1 : 0, v);
            y[j] = v + skip_factor * skip[j];
        }
    }
}

/* A standardized row cannot move along the row of ones, nor along itself, so its gradient loses those two parts. */
static inline __attribute__((always_inline)) void normalize_backward(ew_layer_norm s, ew_activation activation,
                                                                     size_t piece, size_t begin, size_t end) {
    size_t width = s.z.columns;
    float *d_gain = ew_matrix_row(&s.d_gains, piece), *d_bias = ew_matrix_row(&s.d_biases, piece);
    for (size_t i = begin; i < end; i++) {
        float *dy = ew_matrix_row(&s.dy, i), *dz = ew_matrix_row(&s.dz, i), *z = ew_matrix_row(&s.z, i);
#pragma GCC ivdep
        for (size_t j = 0; j < width; j++) {
            float v = z[j] * (1 + s.gain[j]) + s.bias[j], dv = dy[j];
            if (activation != EW_LINEAR)
                dv *= ew_pick(v > 0, 1, activation == EW_ELU ? ew_exp(v) : 0);
            d_bias[j] += dv;
            d_gain[j] += dv * z[j];
            dz[j] = dv * (1 + s.gain[j]);
        }
    }
    for (size_t i = begin; i < end; i++) {
        float *restrict dz = ew_matrix_row(&s.dz, i), *restrict z = ew_matrix_row(&s.z, i);
        float along_ones = mean_of(dz, NULL, width), along_itself = mean_of(dz, z, width), scale = s.scales[i];
        for (size_t j = 0; j < width; j++)
            dz[j] = scale * (dz[j] - along_ones - along_itself * z[j]);
    }
}

#define WITH_ACTIVATION(function, s, ...)                   \
    switch ((s).activation) {                               \
    case EW_RELU: function(s, EW_RELU, __VA_ARGS__); break; \
    case EW_ELU: function(s, EW_ELU, __VA_ARGS__); break;   \
    default: function(s, EW_LINEAR, __VA_ARGS__);           \
    }

void EW_SIMD(ew_layer_norm_rows)(void *context, ew_piece piece) {
    for (size_t i = piece.begin; i < piece.end; i += ROWS_AT_ONCE)
        WITH_ACTIVATION(normalize, *(ew_layer_norm *)context, i, EW_MIN(i + ROWS_AT_ONCE, piece.end))
}

void EW_SIMD(ew_layer_norm_rows_backward)(void *context, ew_piece piece) {
    for (size_t i = piece.begin; i < piece.end; i += ROWS_AT_ONCE)
        WITH_ACTIVATION(normalize_backward, *(ew_layer_norm *)context, piece.index, i,
                        EW_MIN(i + ROWS_AT_ONCE, piece.end))
}
