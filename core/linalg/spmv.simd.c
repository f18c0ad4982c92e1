#include "core/linalg/spmv.h"

enum { VECTORS = EW_PANEL / EW_LANES64 };

/* What a row's own element of x, and its sum over the neighbours, are multiplied by. */
EW_SPMV_INLINE double own_weight(const ew_spmv_operands *p, size_t u) {
    return p->scalars.gamma + (p->matrix.diagonal ? p->scalars.alpha * p->matrix.diagonal[u] : 0);
}

EW_SPMV_INLINE double sum_weight(const ew_spmv_operands *p, size_t u) {
    return (p->matrix.subtract ? -p->scalars.alpha : p->scalars.alpha) * (p->matrix.left ? p->matrix.left[u] : 1);
}

EW_SPMV_INLINE void multiply_vector(ew_spmv_operands p, ew_graph g, const double *right, ew_piece piece) {
    for (size_t u = piece.begin; u < piece.end; u++) {
        double sum = ew_spmv_row(&g, right, p.x, u, EW_ROWS_IN_ORDER);
        sum = sum_weight(&p, u) * sum + own_weight(&p, u) * p.x[u];
        if (p.z)
            sum += p.factor * p.z[u];
        p.y[u] = p.scalars.beta != 0 ? sum + p.scalars.beta * p.y[u] : sum;
    }
}

EW_SPMV_INLINE void multiply_panel(ew_spmv_operands p, ew_graph g, const double *right, ew_piece piece) {
    const ew_vf64 *x = (const ew_vf64 *)p.x;
    ew_vf64 *y = (ew_vf64 *)p.y;
    for (size_t u = piece.begin; u < piece.end; u++) {
        ew_vf64 sums[VECTORS] = {0};
        ew_spmv_row_block(&g, right, p.x, EW_PANEL, u, EW_ROWS_IN_ORDER, sums);
        for (size_t i = 0, at = u * VECTORS; i < VECTORS; i++, at++) {
            ew_vf64 sum = sum_weight(&p, u) * sums[i] + own_weight(&p, u) * x[at];
            if (p.z)
                sum += p.factor * ((const ew_vf64 *)p.z)[at];
            if (p.scalars.beta != 0)
                sum += p.scalars.beta * y[at];
            y[at] = sum;
        }
    }
}

EW_SPMV_INLINE void multiply(const ew_spmv_operands *p, const double *values, const double *right, ew_piece piece) {
    ew_graph g = *p->matrix.graph;
    g.values = values;
    if (p->width == 1)
        multiply_vector(*p, g, right, piece);
    else
        multiply_panel(*p, g, right, piece);
}

/* The constant arguments give each kind of matrix a loop of its own. */
void EW_SIMD(ew_spmv_piece)(void *operands, ew_piece piece) {
    const ew_spmv_operands *p = operands;
    const double *values = p->matrix.graph->values, *right = p->matrix.right;
    if (values && right)
        multiply(p, values, right, piece);
    else if (values)
        multiply(p, values, NULL, piece);
    else if (right)
        multiply(p, NULL, right, piece);
    else
        multiply(p, NULL, NULL, piece);
}
