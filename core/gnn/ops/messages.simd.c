#include "core/gnn/ops/messages.h"

/* A row is taken in strips of so many vectors, which stay in registers. */
enum { VECTORS = 4, STRIP = VECTORS * EW_LANES32 };

#define INLINE __attribute__((always_inline)) static inline

/* The columns from `first` on: some vectors, of which so many lanes are used. */
typedef struct {
    size_t first, vectors, lanes;
} strip;

/* Calls function(..., strip) for each strip of a row. The shape of a whole strip is a constant. */
#define FOR_EACH_STRIP(width, function, ...)                            \
    do {                                                                \
        size_t first = 0;                                               \
        for (; first + STRIP <= (width); first += STRIP)                \
            function(__VA_ARGS__, (strip){first, VECTORS, EW_LANES32}); \
        for (; first + EW_LANES32 <= (width); first += EW_LANES32)      \
            function(__VA_ARGS__, (strip){first, 1, EW_LANES32});       \
        if (first < (width))                                            \
            function(__VA_ARGS__, (strip){first, 1, (width)-first});    \
    } while (0)

INLINE ew_vf32 load(const ew_matrix *m, size_t row, strip s, size_t v) {
    const float *at = ew_matrix_row(m, row) + s.first + v * EW_LANES32;
    if (s.lanes == EW_LANES32)
        return *(const ew_vf32 *)at;
    ew_vf32 value = {0};
    memcpy(&value, at, s.lanes * sizeof *at);
    return value;
}

INLINE void store(const ew_matrix *m, size_t row, strip s, size_t v, ew_vf32 value) {
    float *at = ew_matrix_row(m, row) + s.first + v * EW_LANES32;
    if (s.lanes == EW_LANES32)
        *(ew_vf32 *)at = value;
    else
        memcpy(at, &value, s.lanes * sizeof *at);
}

/* Zero in the lanes where `gate` is not above 0. A gate that is NaN lets the value through. */
INLINE ew_vf32 gated(ew_vf32 value, ew_vf32 gate) {
    return (ew_vf32)((ew_vi32)value & ~(gate <= 0));
}

/* message = x[source] + e[entry] · w. */
INLINE void make_message(const ew_messages *m, size_t source, uint64_t entry, strip s, ew_vf32 *message) {
    const ew_sparse *e = m->edge_features;
    for (size_t v = 0; v < s.vectors; v++)
        message[v] = load(&m->x, source, s, v);
    for (uint64_t at = e->offsets[entry]; at < e->offsets[entry + 1]; at++)
        for (size_t v = 0; v < s.vectors; v++)
            message[v] += e->values[at] * load(&m->w, e->indices[at], s, v);
}

INLINE void sum_strip(const ew_messages *m, size_t target, strip s) {
    const ew_sparse *edges = &m->hop->edges;
    ew_vf32 sum[VECTORS], message[VECTORS];
    for (size_t v = 0; v < s.vectors; v++)
        sum[v] = load(&m->x, target, s, v);
    for (uint64_t e = edges->offsets[target]; e < edges->offsets[target + 1]; e++) {
        make_message(m, edges->indices[e], m->hop->entries[e], s, message);
        for (size_t v = 0; v < s.vectors; v++)
            sum[v] += gated(message[v], message[v]);
    }
    for (size_t v = 0; v < s.vectors; v++)
        store(&m->y, target, s, v, sum[v]);
}

void EW_SIMD(ew_sum_messages)(void *messages, ew_piece targets) {
    ew_messages m = *(ew_messages *)messages;
    for (size_t i = targets.begin; i < targets.end; i++)
        FOR_EACH_STRIP(m.x.columns, sum_strip, &m, i);
}

INLINE void differentiate_strip(const ew_messages *m, size_t source, strip s) {
    const ew_sparse *readers = &m->hop->transposed, *features = m->edge_features;
    ew_vf32 sum[VECTORS], d_message[VECTORS];
    for (size_t v = 0; v < s.vectors; v++)
        sum[v] = load(&m->dx, source, s, v) + (source < m->dy.rows ? load(&m->dy, source, s, v) : (ew_vf32){0});
    for (uint64_t e = readers->offsets[source]; e < readers->offsets[source + 1]; e++) {
        uint64_t entry = m->hop->entries[m->hop->entry_map[e]];
        make_message(m, source, entry, s, d_message);
        for (size_t v = 0; v < s.vectors; v++)
            sum[v] += d_message[v] = gated(load(&m->dy, readers->indices[e], s, v), d_message[v]);
        for (uint64_t at = features->offsets[entry], end = features->offsets[entry + 1]; at < end; at++) {
            uint32_t row = features->indices[at];
            float value = features->values[at];
            for (size_t v = 0; v < s.vectors; v++)
                store(&m->dw, row, s, v, load(&m->dw, row, s, v) + value * d_message[v]);
        }
    }
    for (size_t v = 0; v < s.vectors; v++)
        store(&m->dx, source, s, v, sum[v]);
}

void EW_SIMD(ew_sum_messages_backward)(void *messages, ew_piece sources) {
    ew_messages m = *(ew_messages *)messages;
    m.dw = ew_rows_of(&m.dw, sources.index * m.w.rows, m.w.rows);
    for (size_t j = sources.begin; j < sources.end; j++)
        FOR_EACH_STRIP(m.x.columns, differentiate_strip, &m, j);
}
