#include "core/gnn/ops/messages.h"

#include "core/base/branchless.h"

/* A row is taken in strips of so many columns. With the width known, the compiler keeps a strip in registers. */
enum { STRIP = 4 * EW_LANES32 };

#define INLINE __attribute__((always_inline)) static inline

/* message = x + e · w, for the features e of one entry of the graph. */
INLINE void make_message(const ew_messages *m, const float *x, uint64_t entry, size_t first, size_t width,
                         float *restrict message) {
    const ew_sparse *e = m->edge_features;
    for (size_t k = 0; k < width; k++)
        message[k] = x[k];
    for (uint64_t at = e->offsets[entry]; at < e->offsets[entry + 1]; at++) {
        const float *w = ew_matrix_row(&m->w, e->indices[at]) + first;
        for (size_t k = 0; k < width; k++)
            message[k] += e->values[at] * w[k];
    }
}

INLINE void sum_strip(const ew_messages *m, size_t target, size_t first, size_t width) {
    const ew_sparse *edges = &m->hop->edges;
    float sum[STRIP], message[STRIP];
    memcpy(sum, ew_matrix_row(&m->x, target) + first, width * sizeof *sum);
    for (uint64_t e = edges->offsets[target]; e < edges->offsets[target + 1]; e++) {
        make_message(m, ew_matrix_row(&m->x, edges->indices[e]) + first, m->hop->entries[e], first, width, message);
        for (size_t k = 0; k < width; k++)
            sum[k] += ew_pick(message[k] < 0, 0, message[k]);
    }
    memcpy(ew_matrix_row(&m->y, target) + first, sum, width * sizeof *sum);
}

void EW_SIMD(ew_sum_messages)(void *messages, ew_piece targets) {
    ew_messages m = *(ew_messages *)messages;
    size_t whole = m.x.columns / STRIP * STRIP;
    for (size_t i = targets.begin; i < targets.end; i++) {
        for (size_t first = 0; first < whole; first += STRIP)
            sum_strip(&m, i, first, STRIP);
        if (whole < m.x.columns)
            sum_strip(&m, i, whole, m.x.columns - whole);
    }
}

INLINE void differentiate_strip(const ew_messages *m, size_t source, size_t first, size_t width) {
    const ew_sparse *readers = &m->hop->transposed, *features = m->edge_features;
    float sum[STRIP] = {0}, d_message[STRIP], *dx = ew_matrix_row(&m->dx, source) + first;
    if (source < m->dy.rows)
        memcpy(sum, ew_matrix_row(&m->dy, source) + first, width * sizeof *sum);
    for (uint64_t e = readers->offsets[source]; e < readers->offsets[source + 1]; e++) {
        uint64_t entry = m->hop->entries[m->hop->entry_map[e]];
        const float *dy = ew_matrix_row(&m->dy, readers->indices[e]) + first;
        make_message(m, ew_matrix_row(&m->x, source) + first, entry, first, width, d_message);
        for (size_t k = 0; k < width; k++)
            sum[k] += d_message[k] = ew_pick(d_message[k] > 0, dy[k], 0);
        for (uint64_t at = features->offsets[entry]; at < features->offsets[entry + 1]; at++) {
            float *dw = ew_matrix_row(&m->dw, features->indices[at]) + first, value = features->values[at];
            for (size_t k = 0; k < width; k++)
                dw[k] += value * d_message[k];
        }
    }
    for (size_t k = 0; k < width; k++)
        dx[k] += sum[k];
}

void EW_SIMD(ew_sum_messages_backward)(void *messages, ew_piece sources) {
    ew_messages m = *(ew_messages *)messages;
    size_t whole = m.x.columns / STRIP * STRIP;
    m.dw = ew_rows_of(&m.dw, sources.index * m.w.rows, m.w.rows);
    for (size_t j = sources.begin; j < sources.end; j++) {
        for (size_t first = 0; first < whole; first += STRIP)
            differentiate_strip(&m, j, first, STRIP);
        if (whole < m.x.columns)
            differentiate_strip(&m, j, whole, m.x.columns - whole);
    }
}
