#include "core/knn/screen.h"

#if defined(EW_FOR_AVX512)
#include <immintrin.h>
#define lanes_above(x, y) _mm512_cmp_ps_mask(x, y, _CMP_GT_OQ)
#elif defined(EW_FOR_AVX2)
#include <immintrin.h>
#define lanes_above(x, y) _mm256_movemask_ps((ew_vf32)((x) > (y)))
#else
static inline unsigned lanes_above(ew_vf32 x, ew_vf32 y) {
    ew_vi32 bits = (x > y) & (ew_vi32){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}
#endif

uint64_t EW_SIMD(ew_promising_products)(const float *products, size_t count, const ew_knn_panel *panel, float handicap,
                                        float threshold) {
    uint64_t bits = 0;
    size_t at = 0;
    for (; at + EW_LANES32 <= count; at += EW_LANES32) {
        ew_vf32 x = *(const ew_vf32 *)(products + at);
        bits |= (uint64_t)(lanes_above(x - handicap, *(const ew_vf32 *)(panel->thresholds + at)) |
                           lanes_above(x - *(const ew_vf32 *)(panel->handicaps + at), threshold - (ew_vf32){0}))
                << at;
    }
    for (; at < count; at++)
        bits |= (uint64_t)(products[at] - handicap > panel->thresholds[at] ||
                           products[at] - panel->handicaps[at] > threshold)
                << at;
    return bits;
}
