#include "core/recommend/shortlist.h"

#if defined(EW_FOR_AVX512) || defined(EW_FOR_AVX2)
#include <immintrin.h>
#endif

/* A bit for each lane that is not below the floor. */
static inline unsigned lanes_at_least(ew_vf32 scores, float floor) {
#if defined(EW_FOR_AVX512)
    return _mm512_cmp_ps_mask(scores, _mm512_set1_ps(floor), _CMP_GE_OQ);
#elif defined(EW_FOR_AVX2)
    return (unsigned)_mm256_movemask_ps((__m256)(scores >= floor));
#else
    ew_vi32 bits = (scores >= floor) & (ew_vi32){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

size_t EW_SIMD(ew_next_at_least)(const float *scores, size_t at, size_t count, float floor) {
    for (; at + EW_LANES32 <= count; at += EW_LANES32) {
        unsigned lanes = lanes_at_least(*(const ew_vf32 *)(scores + at), floor);
        if (lanes)
            return at + (size_t)__builtin_ctz(lanes);
    }
    while (at < count && !(scores[at] >= floor))
        at++;
    return at;
}
