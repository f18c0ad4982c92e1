/* To sweep the block k, with A_kk = LLᵀ and W_i = A_ik L⁻ᵀ, is to subtract W_i W_jᵀ from every other A_ij, and to put
 * W_i L⁻¹ for A_ik and −A_kk⁻¹ for A_kk. Once all blocks are swept, the matrix is −A⁻¹. */
#include "core/linalg/inverse.h"

#include <assert.h>
#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/base/parallel.h"

enum { BLOCK = 256, MIRRORED_ROWS = 32 };

/* The inverse of a sparse matrix has tiny entries, whose products would be subnormal and very slow. */
static const float NEGLIGIBLE = 1e-18F;

typedef struct {
    ew_matrix *a;
    size_t first, width; /* of the block that is being swept */
    float *factor;       /* [width, width]: L⁻¹ */
    float *panel;        /* [n, width]: W, with zeros in the block's own rows */
    float *scratch;      /* [BLOCK, BLOCK] for each slot */
} sweep;

static float *lower_entry(const ew_matrix *a, size_t i, size_t j) {
    return ew_matrix_row(a, EW_MAX(i, j)) + EW_MIN(i, j);
}

static void multiply_by_factor(const sweep *s, enum CBLAS_TRANSPOSE transpose, size_t rows, float *values) {
    cblas_strmm(CblasRowMajor, CblasRight, CblasLower, transpose, CblasNonUnit, (int)rows, (int)s->width, 1, s->factor,
                (int)s->width, values, (int)s->width);
    for (size_t i = 0; i < rows * s->width; i++)
        values[i] = fabsf(values[i]) < NEGLIGIBLE ? 0 : values[i];
}

static void sweep_column(void *context, ew_piece piece) {
    const sweep *s = context;
    size_t first = piece.index * BLOCK, rows = EW_MIN(BLOCK, s->a->rows - first), width = s->width;
    float *w = s->panel + first * width, *swept = s->scratch + (size_t)piece.slot * BLOCK * BLOCK;
    if (first == s->first) {
        memset(w, 0, rows * width * sizeof *w);
        return;
    }
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < width; j++)
            w[i * width + j] = *lower_entry(s->a, first + i, s->first + j);
    multiply_by_factor(s, CblasTrans, rows, w);
    memcpy(swept, w, rows * width * sizeof *w);
    multiply_by_factor(s, CblasNoTrans, rows, swept);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < width; j++)
            *lower_entry(s->a, first + i, s->first + j) = swept[i * width + j];
}

/* The longest rows go first. */
static void update_rows(void *context, ew_piece piece) {
    const sweep *s = context;
    size_t n = s->a->rows, first = ((n - 1) / BLOCK - piece.index) * BLOCK, rows = EW_MIN(BLOCK, n - first);
    int width = (int)s->width;
    if (first != s->first)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rows, (int)(first + rows), width, -1,
                    s->panel + first * s->width, width, s->panel, width, 1, ew_matrix_row(s->a, first), (int)n);
}

/* LAPACK stores by columns, so our lower triangle is its upper one. */
static ew_status sweep_pivot(ew_task *t, const sweep *s) {
    lapack_int width = (lapack_int)s->width, n = (lapack_int)s->a->rows;
    float *pivot = lower_entry(s->a, s->first, s->first);
    if (LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', width, pivot, n) != 0)
        return ew_fail(t, EW_UNDEFINED, "A matrix is too close to singular to be inverted. Try another method.");
    LAPACKE_strtri_work(LAPACK_COL_MAJOR, 'U', 'N', width, pivot, n);
    LAPACKE_slacpy_work(LAPACK_COL_MAJOR, 'U', width, width, pivot, n, s->factor, width);
    LAPACKE_slauum_work(LAPACK_COL_MAJOR, 'U', width, pivot, n);
    for (size_t i = 0; i < s->width; i++)
        for (size_t j = 0; j <= i; j++)
            pivot[i * s->a->rows + j] *= -1;
    return EW_OK;
}

static void negate_and_mirror(void *matrix, ew_piece piece) {
    const ew_matrix *a = matrix;
    for (size_t j = 0; j < piece.end; j++)
        for (size_t i = EW_MAX(piece.begin, j); i < piece.end; i++)
            ew_matrix_row(a, j)[i] = ew_matrix_row(a, i)[j] *= -1;
}

ew_status ew_invert_positive_definite(ew_task *t, ew_matrix *a) {
    assert(a->rows == a->columns);
    size_t n = a->rows, most = EW_MIN(BLOCK, n);
    ew_pieces blocks = ew_pieces_of((n + BLOCK - 1) / BLOCK, 1);
    ew_scope scope = ew_scope_open(t);
    sweep s = {a};
    EW_NEW(t, s.factor, most * most);
    EW_NEW(t, s.panel, n * most);
    EW_NEW(t, s.scratch, n > BLOCK ? (size_t)ew_slots(t, blocks) * BLOCK * BLOCK : 0);
    for (; s.first < n; s.first += BLOCK) {
        s.width = EW_MIN(BLOCK, n - s.first);
        EW_TRY(sweep_pivot(t, &s));
        EW_TRY(ew_for(t, blocks, sweep_column, &s));
        EW_TRY(ew_for(t, blocks, update_rows, &s));
        EW_TRY(ew_progress(t, (double)(s.first + s.width) / (double)n));
    }
    ew_scope_close(t, scope);
    return ew_for(t, ew_pieces_of(n, MIRRORED_ROWS), negate_and_mirror, a);
}
