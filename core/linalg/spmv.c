#include "core/linalg/spmv.h"

#include <assert.h>
#include <math.h>

/* Finding where a piece begins is a binary search, so a large graph has larger pieces. */
enum { ENTRIES_PER_PIECE = 1 << 13, MANY_PIECES = 128 };

ew_status ew_spmv_and_add(ew_task *t, const ew_graph_matrix *m, ew_spmv_scalars scalars, unsigned width,
                          const double *x, double factor, const double *z, double *y) {
    assert((width == 1 || width == EW_PANEL) && x != y);
    const ew_graph *g = m->graph;
    size_t grain = EW_MIN(EW_MAX(ENTRIES_PER_PIECE, ew_entries(g) / MANY_PIECES), 16 * ENTRIES_PER_PIECE);
    return ew_for(t, ew_pieces_of_rows(g->offsets, g->n, grain), EW_SIMD_PICK(t, ew_spmv_piece),
                  &(ew_spmv_operands){*m, scalars, width, x, factor, z, y});
}

ew_status ew_spmv(ew_task *t, const void *matrix, ew_spmv_scalars scalars, unsigned width, const double *x, double *y) {
    return ew_spmv_and_add(t, matrix, scalars, width, x, 0, NULL, y);
}

ew_status ew_row_sums(ew_task *t, const ew_graph *g, double *ones, double *sums, double *largest) {
    for (ew_node u = 0; u < g->n; u++)
        ones[u] = 1;
    EW_TRY(ew_spmv(t, &(ew_graph_matrix){g}, (ew_spmv_scalars){1}, 1, ones, sums));
    *largest = 0;
    for (ew_node u = 0; u < g->n; u++)
        *largest = EW_MAX(*largest, sums[u]);
    if (*largest != 0 && !isnormal(*largest))
        return ew_fail(t, EW_UNDEFINED, "The weights are too large or too small to compute with. Rescale them.");
    return EW_OK;
}
