#include "core/linalg/matmul.h"

#include <assert.h>

#include "core/base/parallel.h"
#include "core/linalg/matmul_tiles.h"
#include "core/linalg/matvec.h"

enum {
    LINE = 16,              /* floats in a cache line, the unit in which work is counted */
    DENSE_GRAIN = 1 << 15,  /* lines multiplied and added in a piece */
    SPARSE_GRAIN = 1 << 14, /* the same for a sparse factor */
    ROW_GRAIN = 48,         /* a multiple of the height of every tile */
    DEPTH = 256,            /* rows of b that are used while they are in cache */
    FEW_ROWS = 256,         /* a result with no more rows is split among threads along k, as partial sums */
    MAX_PARTIALS = 32,
    ENTRIES_PER_SUM = 16, /* a partial result pays for itself if it sums at least so many entries a row */
};

typedef struct {
    ew_task *task;
    ew_strided dense;
    const ew_sparse *sparse;
    const ew_matrix *b;
    ew_gemm_scalars scalars;
    ew_matrix *c;
    float *partials; /* one for each piece but the first, which writes to c */
    size_t partial_count;
} product;

/* The cache lines in a row; at least 1. */
static size_t lines_in(const ew_matrix *m) {
    return m->columns / LINE + (m->columns % LINE != 0 || m->columns == 0);
}

/* Multiplies by DEPTH rows of b at a time. The first pass applies beta, and the later ones add to its result. */
static void multiply_block(ew_task *t, ew_strided a, const float *b, size_t width, ew_gemm_scalars scalars, float *c) {
    size_t k = 0;
    do {
        ew_strided part = ew_block_of(a, 0, a.rows, k, EW_MIN(DEPTH, a.columns - k));
        if (width == 1)
            EW_SIMD_PICK(t, ew_gemv_block)(&part, b + k, scalars, c);
        else
            EW_SIMD_PICK(t, ew_gemm_block)(&part, b + k * width, width, scalars, c);
        scalars.beta = 1;
        k += DEPTH;
    } while (k < a.columns && ew_check(t) == EW_OK);
}

static void multiply_rows(void *context, ew_piece piece) {
    const product *p = context;
    multiply_block(p->task, ew_block_of(p->dense, piece.begin, piece.end - piece.begin, 0, p->dense.columns),
                   p->b->values, p->c->columns, p->scalars, ew_matrix_row(p->c, piece.begin));
}

static ew_status multiply_by_rows(ew_task *t, product p) {
    size_t rows = DENSE_GRAIN / (EW_MAX(p.dense.columns, LINE) * lines_in(p.c));
    return ew_for(t, ew_pieces_of(p.c->rows, (rows / ROW_GRAIN + 1) * ROW_GRAIN), multiply_rows, &p);
}

ew_status ew_gemm(ew_task *t, float alpha, const ew_matrix *a, const ew_matrix *b, float beta, ew_matrix *c) {
    assert(a->rows >= c->rows && b->rows >= a->columns && b->columns == c->columns);
    return multiply_by_rows(t,
                            (product){t, {c->rows, a->columns, a->columns, 1, a->values}, NULL, b, {alpha, beta}, c});
}

static void multiply_sparse_rows(void *context, ew_piece piece) {
    const product *p = context;
    (p->c->columns == 1 ? EW_SIMD_PICK(p->task, ew_spmm_column) : EW_SIMD_PICK(p->task, ew_spmm_rows))(
        p->sparse, piece.begin, piece.end, p->b, p->scalars, p->c->values);
}

ew_status ew_spmm(ew_task *t, float alpha, const ew_sparse *a, const ew_matrix *b, float beta, ew_matrix *c) {
    assert(a->rows >= c->rows && b->columns == c->columns);
    return ew_for(t, ew_pieces_of_rows(a->offsets, c->rows, SPARSE_GRAIN / lines_in(c)), multiply_sparse_rows,
                  &(product){t, .sparse = a, .b = b, .scalars = {alpha, beta}, .c = c});
}

static float *partial_of(const product *p, size_t piece) {
    return piece ? p->partials + (piece - 1) * p->c->rows * p->c->columns : p->c->values;
}

static void add_partials(void *context, ew_piece piece) {
    const product *p = context;
    size_t at = piece.begin, count = piece.end - at;
    for (size_t i = 1; i < p->partial_count; i++)
        EW_SIMD_PICK(p->task, ew_add_floats)(p->c->values + at, partial_of(p, i) + at, count);
}

/* Each piece sums some rows of the factors into a whole result of its own, and those are added in order. */
static ew_status sum_partials(ew_task *t, product p, ew_pieces pieces, void (*sum)(void *, ew_piece),
                              ew_buffer *scratch) {
    size_t size = p.c->rows * p.c->columns;
    if (pieces.count == 0) {
        memset(p.c->values, 0, size * sizeof(float));
        return EW_OK;
    }
    EW_TRY(ew_buffer_reserve(t, scratch, (pieces.count - 1) * size * sizeof(float)));
    p.partials = scratch->data;
    p.partial_count = pieces.count;
    EW_TRY(ew_for(t, pieces, sum, &p));
    return ew_for(t, ew_pieces_of(size, (size_t)SPARSE_GRAIN * LINE / pieces.count / LINE * LINE), add_partials, &p);
}

static void sum_dense_rows(void *context, ew_piece piece) {
    const product *p = context;
    multiply_block(p->task, ew_block_of(p->dense, 0, p->dense.rows, piece.begin, piece.end - piece.begin),
                   ew_matrix_row(p->b, piece.begin), p->c->columns, (ew_gemm_scalars){1, 0},
                   partial_of(p, piece.index));
}

ew_status ew_gemm_tn(ew_task *t, const ew_matrix *a, const ew_matrix *b, ew_buffer *scratch, ew_matrix *c) {
    assert(a->rows >= b->rows && a->columns == c->rows && b->columns == c->columns);
    product p = {t, {a->columns, b->rows, 1, a->columns, a->values}, NULL, b, {1, 0}, c};
    if (c->rows > FEW_ROWS)
        return multiply_by_rows(t, p);
    size_t grain = EW_MAX(DEPTH, DENSE_GRAIN / (EW_MAX(c->rows, LINE) * lines_in(c)));
    return sum_partials(t, p, ew_pieces_at_most(b->rows, grain, MAX_PARTIALS), sum_dense_rows, scratch);
}

/* Sets sum[m, width] to what the rows from `begin` up to `end` contribute to `width` columns of aᵀ · b, starting at
 * column `first`. */
static void scatter(const product *p, size_t begin, size_t end, size_t first, size_t width, float *sum) {
    ew_strided b = {p->b->rows, width, p->b->columns, 1, p->b->values + first};
    memset(sum, 0, p->c->rows * width * sizeof *sum);
    for (size_t row = begin; row < end && ew_check(p->task) == EW_OK; row += SPARSE_GRAIN)
        (p->c->columns == 1 ? EW_SIMD_PICK(p->task, ew_spmm_tn_column) : EW_SIMD_PICK(p->task, ew_spmm_tn_rows))(
            p->sparse, row, EW_MIN(row + SPARSE_GRAIN, end), &b, sum);
}

static void sum_sparse_rows(void *context, ew_piece piece) {
    const product *p = context;
    scatter(p, piece.begin, piece.end, 0, p->c->columns, partial_of(p, piece.index));
}

/* A strip of columns is summed in scratch and then copied to c. Summed in place, it would make each core prefetch the
 * cache lines that the others are writing. */
static void sum_strip(void *context, ew_piece piece) {
    const product *p = context;
    size_t width = piece.end - piece.begin;
    float *sum = p->partials + piece.begin * p->c->rows;
    scatter(p, 0, p->b->rows, piece.begin, width, sum);
    for (size_t i = 0; i < p->c->rows; i++)
        memcpy(ew_matrix_row(p->c, i) + piece.begin, sum + i * width, width * sizeof *sum);
}

/* Splits the work by columns of the result. That leaves the order of every sum as it is, so the split may depend on the
 * number of threads. */
static ew_status sum_strips(ew_task *t, product p, ew_buffer *scratch) {
    size_t lines = (lines_in(p.c) + t->threads - 1) / t->threads;
    if (lines == lines_in(p.c))
        return ew_for(t, ew_pieces_at_most(p.b->rows, 1, 1), sum_sparse_rows, &p);
    EW_TRY(ew_buffer_reserve(t, scratch, p.c->rows * p.c->columns * sizeof(float)));
    p.partials = scratch->data;
    return ew_for(t, ew_pieces_of(p.c->columns, lines * LINE), sum_strip, &p);
}

/* Each row of a scatters into many rows of c, so threads cannot share c. They take a partial result each, or a strip of
 * columns each where the entries are too few to pay for that many partial results. */
ew_status ew_spmm_tn(ew_task *t, const ew_sparse *a, const ew_matrix *b, ew_buffer *scratch, ew_matrix *c) {
    assert(a->rows >= b->rows && b->columns == c->columns);
    size_t work = a->offsets[b->rows] - a->offsets[0] + b->rows;
    size_t least = EW_MAX(c->rows * ENTRIES_PER_SUM, SPARSE_GRAIN / lines_in(c) + 1), count = 1;
    while (count < MAX_PARTIALS && count * least < work) /* a power of two shares out evenly */
        count *= 2;
    product p = {t, .sparse = a, .b = b, .c = c};
    if (count < lines_in(c) && work * lines_in(c) > SPARSE_GRAIN)
        return sum_strips(t, p, scratch);
    return sum_partials(t, p, ew_pieces_of_rows(a->offsets, b->rows, (work + count - 1) / count), sum_sparse_rows,
                        scratch);
}

typedef float quad __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float)), may_alias));

/* The block of 4 by 4 at row i and column j. Interleaving row 0 with 2 and 1 with 3, twice, transposes it. */
static inline void transpose_block(const ew_matrix *matrix, size_t i, size_t j, const ew_matrix *transposed) {
    quad rows[4], pairs[4];
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++)
        rows[k] = *(const quad *)(ew_matrix_row(matrix, i + k) + j);
#pragma GCC unroll 2
    for (size_t k = 0; k < 2; k++) {
        pairs[2 * k] = __builtin_shufflevector(rows[k], rows[k + 2], 0, 4, 1, 5);
        pairs[2 * k + 1] = __builtin_shufflevector(rows[k], rows[k + 2], 2, 6, 3, 7);
    }
#pragma GCC unroll 2
    for (size_t k = 0; k < 2; k++) {
        *(quad *)(ew_matrix_row(transposed, j + 2 * k) + i) =
            __builtin_shufflevector(pairs[k], pairs[k + 2], 0, 4, 1, 5);
        *(quad *)(ew_matrix_row(transposed, j + 2 * k + 1) + i) =
            __builtin_shufflevector(pairs[k], pairs[k + 2], 2, 6, 3, 7);
    }
}

void ew_matrix_transpose(const ew_matrix *matrix, ew_matrix *transposed) {
    ew_matrix from = *matrix, to = *transposed;
    for (size_t first = 0; first < from.rows; first += LINE) { /* each cache line is written at once */
        size_t end = EW_MIN(first + LINE, from.rows), j = 0;
        for (; end - first == LINE && j + 4 <= from.columns; j += 4)
            for (size_t i = first; i < end; i += 4)
                transpose_block(&from, i, j, &to);
        for (; j < from.columns; j++)
            for (size_t i = first; i < end; i++)
                ew_matrix_row(&to, j)[i] = ew_matrix_row(&from, i)[j];
    }
}
