#include "core/gnn/ops/pooling.h"

static float share_of_node(const ew_pooling *p, size_t member) {
    return 1 / (float)EW_MAX(p->offsets[member + 1] - p->offsets[member], 1);
}

void EW_SIMD(ew_pool_members)(void *pooling, ew_piece piece) {
    ew_pooling p = *(ew_pooling *)pooling;
    size_t width = p.nodes.columns;
    for (size_t m = piece.begin; m < piece.end; m++) {
        float *restrict y = memset(ew_matrix_row(&p.members, m), 0, width * sizeof *y), share = share_of_node(&p, m);
        for (uint64_t u = p.offsets[m]; u < p.offsets[m + 1]; u++)
            for (size_t k = 0; k < width; k++)
                y[k] += ew_matrix_row(&p.nodes, u)[k];
        for (size_t k = 0; k < width; k++) {
            y[width + k] = share * y[k];
            y[k] *= p.scale;
        }
    }
}

void EW_SIMD(ew_pool_members_backward)(void *pooling, ew_piece piece) {
    ew_pooling p = *(ew_pooling *)pooling;
    size_t width = p.nodes.columns;
    for (size_t m = piece.begin; m < piece.end; m++) {
        const float *restrict dy = ew_matrix_row(&p.members, m), share = share_of_node(&p, m);
        for (uint64_t u = p.offsets[m]; u < p.offsets[m + 1]; u++)
            for (size_t k = 0; k < width; k++)
                ew_matrix_row(&p.nodes, u)[k] += p.scale * dy[k] + share * dy[width + k];
    }
}
