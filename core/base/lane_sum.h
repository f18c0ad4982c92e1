/* For *.simd.c files: the sum of a vector's lanes. */
#pragma once

#include "core/base/simd.h"

/* Four at a time, so that it waits for a few additions and not for one in each lane. */
static inline float ew_sum_of_lanes(ew_vf32 x) {
    typedef float four __attribute__((vector_size(4 * sizeof(float))));
    union {
        ew_vf32 whole;
        four parts[EW_LANES32 / 4];
    } split = {x};
    four sum = split.parts[0];
    for (int i = 1; i < EW_LANES32 / 4; i++)
        sum += split.parts[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}
