#include "core/recommend/als_row.h"

enum { VECTORS = EW_ALS_FACTORS / EW_LANES32, ENTRIES_AHEAD = 8, CACHE_LINE_FLOATS = 16 };

#define INLINE static inline __attribute__((always_inline))
#define FOR_VECTORS(v) _Pragma("GCC unroll 16") for (size_t v = 0; v < VECTORS; v++)

/* Each lane's partner, `apart` lanes away. */
#define FOUR_LANES(first, apart) \
    (first) ^ (apart), ((first) + 1) ^ (apart), ((first) + 2) ^ (apart), ((first) + 3) ^ (apart)
#if EW_VECTOR_BYTES == 64
#define PARTNERS(x, apart)                                                                          \
    __builtin_shufflevector(x, x, FOUR_LANES(0, apart), FOUR_LANES(4, apart), FOUR_LANES(8, apart), \
                            FOUR_LANES(12, apart))
#elif EW_VECTOR_BYTES == 32
#define PARTNERS(x, apart) __builtin_shufflevector(x, x, FOUR_LANES(0, apart), FOUR_LANES(4, apart))
#else
#define PARTNERS(x, apart) __builtin_shufflevector(x, x, FOUR_LANES(0, apart))
#endif

/* The dot product, in every lane. */
INLINE ew_vf32 dot(const ew_vf32 *a, const ew_vf32 *b) {
    ew_vf32 sum = {0};
    FOR_VECTORS(v) {
        sum += a[v] * b[v];
    }
    if (EW_LANES32 > 8)
        sum += PARTNERS(sum, 8 % EW_LANES32);
    if (EW_LANES32 > 4)
        sum += PARTNERS(sum, 4 % EW_LANES32);
    sum += PARTNERS(sum, 2);
    return sum + PARTNERS(sum, 1);
}

/* The factors of an entry's column. Those of a later entry, perhaps of the next row, are fetched meanwhile. */
INLINE const ew_vf32 *factors_at(const ew_als_problem *p, const ew_sparse *rows, uint64_t e, uint64_t last) {
    const float *soon = p->fixed + (size_t)rows->indices[EW_MIN(e + ENTRIES_AHEAD, last)] * EW_ALS_FACTORS;
#pragma GCC unroll 4
    for (size_t at = 0; at < EW_ALS_FACTORS; at += CACHE_LINE_FLOATS)
        __builtin_prefetch(soon + at);
    return (const ew_vf32 *)(p->fixed + (size_t)rows->indices[e] * EW_ALS_FACTORS);
}

void EW_SIMD(ew_als_solve_row)(const ew_als_problem *p, const ew_sparse *rows, size_t row, float *z) {
    uint64_t first = rows->offsets[row], end = rows->offsets[row + 1], last = rows->offsets[rows->rows] - 1;
    ew_vf32 solution[VECTORS] = {0}, residual[VECTORS] = {0}, direction[VECTORS], product[VECTORS];
    for (uint64_t e = first; e < end; e++) {
        const ew_vf32 *y = factors_at(p, rows, e, last);
        FOR_VECTORS(v) {
            residual[v] += (1 + p->confidence * rows->values[e]) * y[v];
        }
    }
    ew_vf32 error = dot(residual, residual), turn = {0};
    float enough = error[0] * p->tolerance * p->tolerance + 1e-30F;
    FOR_VECTORS(v) {
        direction[v] = turn;
    }
    for (int step = 0; step < EW_ALS_FACTORS && error[0] > enough; step++) {
        FOR_VECTORS(v) {
            product[v] = direction[v] = residual[v] + turn * direction[v];
        }
        for (uint64_t e = first; e < end; e++) {
            const ew_vf32 *y = factors_at(p, rows, e, last);
            ew_vf32 along = dot(y, direction) * (p->confidence * rows->values[e]);
            FOR_VECTORS(v) {
                product[v] += along * y[v];
            }
        }
        ew_vf32 length = error / dot(direction, product), before = error;
        FOR_VECTORS(v) {
            solution[v] += length * direction[v];
            residual[v] -= length * product[v];
        }
        error = dot(residual, residual);
        turn = error / before;
    }
    FOR_VECTORS(v) {
        ((ew_vf32 *)z)[v] = solution[v];
    }
}
