#include "core/gnn/ops/layer_norm.h"

/* Four at a time, so that each row waits for a few additions and not for one in each lane. */
static inline float add_lanes(ew_vf32 v) {
    typedef float quad __attribute__((vector_size(4 * sizeof(float))));
    union {
        ew_vf32 whole;
        quad parts[EW_LANES32 / 4];
    } lanes = {v};
    quad sum = lanes.parts[0];
    for (size_t i = 1; i < EW_COUNT(lanes.parts); i++)
        sum += lanes.parts[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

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
    float sum = add_lanes(sums);
    for (; j < width; j++)
        sum += b ? a[j] * b[j] : a[j];
    return sum / (float)width;
}

void EW_SIMD(ew_layer_norm_rows)(void *context, ew_piece piece) {
    const float epsilon = 1e-5F;
    ew_layer_norm s = *(ew_layer_norm *)context;
    size_t width = s.y.columns;
    for (size_t i = piece.begin; i < piece.end; i++) {
        float *restrict y = ew_matrix_row(&s.y, i), *restrict z = ew_matrix_row(&s.standard, i);
        float mean = mean_of(y, NULL, width);
        for (size_t j = 0; j < width; j++)
            z[j] = y[j] - mean;
        float scale = s.scales[i] = 1 / sqrtf(mean_of(z, z, width) + epsilon);
#pragma GCC ivdep
        for (size_t j = 0; j < width; j++) {
            z[j] *= scale;
            y[j] = z[j] * (1 + s.gain[j]);
        }
    }
}

/* A standardized row cannot move along the row of ones, nor along itself, so its gradient loses those two parts. */
void EW_SIMD(ew_layer_norm_rows_backward)(void *context, ew_piece piece) {
    ew_layer_norm s = *(ew_layer_norm *)context;
    size_t width = s.y.columns;
    float *restrict d_gain = ew_matrix_row(&s.d_gains, piece.index);
    for (size_t i = piece.begin; i < piece.end; i++) {
        float *restrict dy = ew_matrix_row(&s.y, i), *restrict z = ew_matrix_row(&s.standard, i);
#pragma GCC ivdep
        for (size_t j = 0; j < width; j++) {
            d_gain[j] += dy[j] * z[j];
            dy[j] *= 1 + s.gain[j];
        }
        float along_ones = mean_of(dy, NULL, width), along_itself = mean_of(dy, z, width), scale = s.scales[i];
        for (size_t j = 0; j < width; j++)
            dy[j] = scale * (dy[j] - along_ones - along_itself * z[j]);
    }
}
