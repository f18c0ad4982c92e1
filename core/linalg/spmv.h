/* The sparse matrix-vector product (SpMV) in double precision, on a graph's own rows.
 *
 * Each row pulls from its neighbours, so every element of the result has one writer and a fixed order of addition.
 * ew_spmv() is the whole product. An iteration that visits only some rows, or does more work on each row in the same
 * pass, writes its own loop around ew_spmv_row() or ew_spmv_row_block(), which hold the arithmetic for all.
 * Cost: O(n + m) for each vector. */
#pragma once

#include "core/linalg/graph_matrix.h"
#include "core/linalg/panels.h"

/* y = alpha · M·x + beta · y + gamma · x. If beta is 0, y is not read. */
typedef struct {
    double alpha, beta, gamma;
} ew_spmv_scalars;

/* x[n, width] and y[n, width] do not overlap, and the width is 1 or EW_PANEL. `matrix` is an ew_graph_matrix; it is
 * untyped so that this function can serve as the `apply` of an ew_operator. */
ew_status ew_spmv(ew_task *t, const void *matrix, ew_spmv_scalars scalars, unsigned width, const double *x, double *y);

/* The same, and in the same pass y += factor · z[n, width]. */
ew_status ew_spmv_and_add(ew_task *t, const ew_graph_matrix *m, ew_spmv_scalars scalars, unsigned width,
                          const double *x, double factor, const double *z, double *y);

/* Fills ones[n] with 1 and sums[n] with the sums of A's rows. The largest sum bounds every eigenvalue.
 * Errors: EW_UNDEFINED if that sum is too large or too small to compute with. */
ew_status ew_row_sums(ew_task *t, const ew_graph *g, double *ones, double *sums, double *largest);

/* Rows are short and their ends are hard to predict, so the CPU does not run ahead to the next cache misses by itself.
 * A loop that takes the rows in their order therefore prefetches what the following rows will read. */
typedef enum { EW_ROWS_IN_ORDER, EW_ROWS_SCATTERED } ew_row_order;

#define EW_SPMV_INLINE static inline __attribute__((always_inline))

/* The part of ew_spmv_row() that the entries from `begin` up to `end` contribute. */
EW_SPMV_INLINE double ew_spmv_run(const ew_graph *g, const double *right, const double *x, uint64_t begin, uint64_t end,
                                  ew_row_order order) {
    enum { ENTRIES_AHEAD = 64 };
    uint64_t last = ew_entries(g) - 1;
    double sum = 0;
    for (uint64_t e = begin; e < end; e++) {
        if (order == EW_ROWS_IN_ORDER)
            __builtin_prefetch(x + g->targets[EW_MIN(e + ENTRIES_AHEAD, last)]);
        ew_node v = g->targets[e];
        double term = right ? right[v] * x[v] : x[v];
        sum += g->values ? g->values[e] * term : term;
    }
    return sum;
}

enum { EW_SHORT_ROW = 4 };

/* The same for at most EW_SHORT_ROW entries. A loop's end would be mispredicted, which costs more than they do. So this
 * reads on into the next rows, and masks what those would add. */
EW_SPMV_INLINE double ew_spmv_short_run(const ew_graph *g, const double *right, const double *x, uint64_t begin,
                                        uint64_t end) {
    typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
    typedef int64_t pair_mask __attribute__((vector_size(16), aligned(8), may_alias));
    static const int64_t masks[2 * EW_SHORT_ROW] = {-1, -1, -1, -1};
    double sum = 0;
#pragma GCC unroll 2
    for (uint64_t i = 0; i < EW_SHORT_ROW; i += 2) {
        const ew_node *v = g->targets + begin + i;
        pair terms = {x[v[0]], x[v[1]]};
        if (right)
            terms *= (pair){right[v[0]], right[v[1]]};
        if (g->values)
            terms *= *(const pair *)(g->values + begin + i);
        terms = (pair)((pair_mask)terms & *(const pair_mask *)(masks + EW_SHORT_ROW - (end - begin) + i));
        sum = sum + terms[0] + terms[1];
    }
    return sum;
}

/* Element u of A · diag(right) · x[n], where a NULL `right` stands for ones. A long row is summed in runs: one running
 * sum over a hub's row rounds so badly that an iteration on a large star would never converge. */
EW_SPMV_INLINE double ew_spmv_row(const ew_graph *g, const double *right, const double *x, size_t u,
                                  ew_row_order order) {
    enum { MAX_RUN_LENGTH = 256 };
    uint64_t begin = g->offsets[u], end = g->offsets[u + 1];
    uint64_t short_until =
        order == EW_ROWS_IN_ORDER && ew_entries(g) <= (uint64_t)EW_SHORT_ROW * g->n ? ew_entries(g) : 0;
    if (begin + EW_SHORT_ROW <= short_until && end - begin <= EW_SHORT_ROW)
        return ew_spmv_short_run(g, right, x, begin, end);
    if (__builtin_expect(end - begin <= MAX_RUN_LENGTH, true))
        return ew_spmv_run(g, right, x, begin, end, order);
    long double sum = 0;
    for (; begin < end; begin += MAX_RUN_LENGTH)
        sum += ew_spmv_run(g, right, x, begin, EW_MIN(begin + MAX_RUN_LENGTH, end), order);
    return (double)sum;
}

/* For *.simd.c files: adds row u of A · diag(right) · x[n, width] to sums[width]. The width is a compile-time constant
 * and a multiple of EW_LANES64, so the sums stay in registers. */
EW_SPMV_INLINE void ew_spmv_row_block(const ew_graph *g, const double *right, const double *x, size_t width, size_t u,
                                      ew_row_order order, ew_vf64 *sums) {
    enum { ENTRIES_AHEAD = 32 };
    uint64_t last = ew_entries(g) - 1;
    for (uint64_t e = g->offsets[u], end = g->offsets[u + 1]; e < end; e++) {
        if (order == EW_ROWS_IN_ORDER)
            __builtin_prefetch(x + g->targets[EW_MIN(e + ENTRIES_AHEAD, last)] * width);
        size_t v = g->targets[e];
#pragma GCC unroll 16
        for (size_t i = 0; i < width / EW_LANES64; i++)
            sums[i] += ew_value(g, e) * (right ? right[v] : 1) * ((const ew_vf64 *)(x + v * width))[i];
    }
}

/* The vector kernel behind ew_spmv(), and its context. */
typedef struct {
    ew_graph_matrix matrix;
    ew_spmv_scalars scalars;
    unsigned width;
    const double *x;
    double factor;
    const double *z; /* or NULL */
    double *y;
} ew_spmv_operands;

EW_SIMD_DECLARE(void, ew_spmv_piece, (void *operands, ew_piece piece));
