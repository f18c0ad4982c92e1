#include "core/link/unit_weights.h"

#include <assert.h>
#include <math.h>

#include "core/base/sort.h"

typedef struct {
    ew_task *task;
    const ew_graph *graph;
    double *lengths, *values, *mirrored;
    uint32_t *by_value;
} scaling;

/* It divides by the largest weight first, so that no square overflows. */
static void measure_rows(void *context, ew_piece piece) {
    const scaling *s = context;
    const ew_graph *g = s->graph;
    for (size_t u = piece.begin; u < piece.end; u++) {
        double largest = 0, square = 0;
        for (uint64_t at = g->offsets[u]; at < g->offsets[u + 1]; at++)
            largest = EW_MAX(largest, g->values[at]);
        for (uint64_t at = g->offsets[u]; at < g->offsets[u + 1]; at++)
            square += g->values[at] / largest * (g->values[at] / largest);
        s->lengths[u] = largest * sqrt(square);
    }
}

static ew_status scale_rows(ew_task *t, const scaling *s, ew_piece piece) {
    const ew_graph *g = s->graph;
    ew_buffer room = {0};
    for (ew_node a = (ew_node)piece.begin; a < piece.end; a++) {
        uint64_t first = g->offsets[a];
        uint32_t degree = ew_degree(g, a);
        EW_TRY(ew_buffer_reserve(t, &room, 2 * sizeof(ew_keyed) * degree));
        ew_keyed *order = room.data;
        for (uint32_t i = 0; i < degree; i++) {
            s->values[first + i] = g->values[first + i] / s->lengths[g->targets[first + i]];
            s->mirrored[first + i] = g->values[first + i] / s->lengths[a];
            order[i] = (ew_keyed){~ew_key_of_f64(s->values[first + i]), {i}};
        }
        ew_sort_keyed(order, degree, order + degree);
        for (uint32_t i = 0; i < degree; i++)
            s->by_value[first + i] = (uint32_t)order[i].index;
    }
    ew_free(t, room.data);
    return EW_OK;
}

static void scale_piece(void *context, ew_piece piece) {
    const scaling *s = context;
    (void)scale_rows(s->task, s, piece); /* a failure stays on the task */
}

static ew_status build_unit_weights(ew_task *t, const void *graph, const void **value) {
    const ew_graph *g = graph;
    assert(!g->directed && g->values);
    scaling s = {t, g};
    ew_unit_weights *weights;
    EW_NEW(t, weights, 1);
    EW_NEW(t, s.lengths, g->n);
    EW_NEW(t, s.values, ew_entries(g));
    EW_NEW(t, s.mirrored, ew_entries(g));
    EW_NEW(t, s.by_value, ew_entries(g));
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), measure_rows, &s));
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), scale_piece, &s));
    ew_free(t, s.lengths);
    *weights = (ew_unit_weights){s.values, s.mirrored, s.by_value};
    *value = weights;
    return EW_OK;
}

ew_status ew_unit_weights_of(ew_task *t, const ew_dataset *d, ew_view_spec spec, const ew_unit_weights **weights) {
    const void *value;
    EW_TRY(ew_view_remember(t, d, spec, "unit weights", build_unit_weights, &value));
    *weights = value;
    return EW_OK;
}
