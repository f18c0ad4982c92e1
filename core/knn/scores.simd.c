/* These loops wait on memory, so they can afford doubles, whose squares neither overflow nor lose digits. */
#include "core/knn/scores.h"

enum { FLOATS_AHEAD = 512, STEP = 2 * EW_LANES64 };

static inline ew_vf64 widen(const float *from) {
    ew_vf64 wide = {0};
    for (int lane = 0; lane < EW_LANES64; lane++)
        wide[lane] = from[lane];
    return wide;
}

/* Adds the lanes by halves, which keeps the chain of additions short. */
static inline double total_of(const ew_vf64 sums[2]) {
    ew_vf64 all = sums[0] + sums[1];
    for (int half = EW_LANES64 / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++)
            all[lane] += all[lane + half];
    return all[0];
}

ew_dot_sums EW_SIMD(ew_dot_floats)(const float *a, const float *b, size_t width) {
    ew_vf64 products[2] = {0}, squares[2] = {0};
    size_t at = 0;
    for (; at + STEP <= width; at += STEP) {
        __builtin_prefetch(b + at + FLOATS_AHEAD);
        for (int k = 0; k < 2; k++) {
            ew_vf64 y = widen(b + at + k * EW_LANES64);
            products[k] += widen(a + at + k * EW_LANES64) * y;
            squares[k] += y * y;
        }
    }
    ew_dot_sums sums = {total_of(products), total_of(squares)};
    for (; at < width; at++) {
        sums.product += (double)a[at] * b[at];
        sums.square += (double)b[at] * b[at];
    }
    return sums;
}

double EW_SIMD(ew_squared_distance_of_floats)(const float *a, const float *b, size_t width) {
    ew_vf64 squares[2] = {0};
    size_t at = 0;
    for (; at + STEP <= width; at += STEP)
        for (int k = 0; k < 2; k++) {
            ew_vf64 apart = widen(a + at + k * EW_LANES64) - widen(b + at + k * EW_LANES64);
            squares[k] += apart * apart;
        }
    double square = total_of(squares);
    for (; at < width; at++)
        square += ((double)a[at] - b[at]) * ((double)a[at] - b[at]);
    return square;
}
