#include "core/linalg/matvec.h"

#include "core/base/lane_sum.h"

enum { COLUMNS_AT_ONCE = 4 };

static inline void store(float *c, float sum, ew_gemm_scalars scalars) {
    *c = scalars.alpha * sum + (scalars.beta != 0 ? scalars.beta * *c : 0);
}

static inline ew_vf32 load(const float *at) {
    return *(const ew_vf32 *)at;
}

/* A row's last vector overlaps the one before, and counts only in the lanes that are new. */
static void dot_rows(ew_strided a, const float *b, ew_gemm_scalars scalars, float *c) {
    static const int32_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    size_t last = a.columns - EW_LANES32;
    ew_vi32 is_new = *(const ew_vi32 *)counting >= (int32_t)(-a.columns % EW_LANES32);
    for (size_t i = 0; i < a.rows; i++) {
        const float *row = a.values + i * a.row_step;
        ew_vf32 sums = (ew_vf32)((ew_vi32)(load(row + last) * load(b + last)) & is_new);
        for (size_t k = 0; k < last; k += EW_LANES32)
            sums += load(row + k) * load(b + k);
        store(c + i, ew_sum_of_lanes(sums), scalars);
    }
}

/* Sums one vector of rows at a time, and the last overlaps the one before. */
static void add_columns(ew_strided a, const float *b, ew_gemm_scalars scalars, float *c) {
    for (size_t i = 0; i < a.rows; i += EW_LANES32) {
        size_t first = EW_MIN(i, a.rows - EW_LANES32), k = 0;
        ew_vf32 sums[COLUMNS_AT_ONCE] = {0};
        for (; k + COLUMNS_AT_ONCE <= a.columns; k += COLUMNS_AT_ONCE)
            for (size_t j = 0; j < COLUMNS_AT_ONCE; j++)
                sums[j] += load(a.values + (k + j) * a.column_step + first) * b[k + j];
        for (; k < a.columns; k++)
            sums[0] += load(a.values + k * a.column_step + first) * b[k];
        ew_vf32 sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        for (size_t row = i; row < first + EW_LANES32; row++)
            store(c + row, sum[row - first], scalars);
    }
}

void EW_SIMD(ew_gemv_block)(const ew_strided *a, const float *b, ew_gemm_scalars scalars, float *c) {
    if (a->column_step == 1 && a->columns >= EW_LANES32)
        dot_rows(*a, b, scalars, c);
    else if (a->column_step != 1 && a->rows >= EW_LANES32)
        add_columns(*a, b, scalars, c);
    else
        EW_SIMD(ew_gemm_block)(a, b, 1, scalars, c);
}

void EW_SIMD(ew_spmm_column)(const ew_sparse *a, size_t begin, size_t end, const ew_matrix *b, ew_gemm_scalars scalars,
                             float *c) {
    for (size_t i = begin; i < end; i++) {
        float sum = 0;
        for (uint64_t e = a->offsets[i]; e < a->offsets[i + 1]; e++)
            sum += a->values[e] * b->values[a->indices[e]];
        store(c + i, sum, scalars);
    }
}

void EW_SIMD(ew_spmm_tn_column)(const ew_sparse *a, size_t begin, size_t end, const ew_strided *b, float *c) {
    for (size_t i = begin; i < end; i++) {
        float factor = b->values[i * b->row_step];
        for (uint64_t e = a->offsets[i]; e < a->offsets[i + 1]; e++)
            c[a->indices[e]] += a->values[e] * factor;
    }
}
