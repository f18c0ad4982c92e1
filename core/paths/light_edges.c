#include "core/paths/light_edges.h"

typedef struct {
    const ew_graph *graph;
    double limit;
    uint64_t *offsets;
    ew_node *targets;
    double *values;
} sieve;

static void count_rows(void *context, ew_piece piece) {
    const sieve s = *(const sieve *)context;
    for (size_t u = piece.begin; u < piece.end; u++) {
        uint64_t count = 0;
        for (uint64_t e = s.graph->offsets[u]; e < s.graph->offsets[u + 1]; e++)
            count += s.graph->values[e] < s.limit;
        s.offsets[u + 1] = count;
    }
}

static void copy_rows(void *context, ew_piece piece) {
    const sieve s = *(const sieve *)context;
    const ew_graph g = *s.graph;
    for (uint64_t e = g.offsets[piece.begin], at = s.offsets[piece.begin]; e < g.offsets[piece.end]; e++)
        if (g.values[e] < s.limit) {
            s.targets[at] = g.targets[e];
            s.values[at++] = g.values[e];
        }
}

ew_status ew_light_edges(ew_task *t, const ew_graph *g, double limit, ew_graph *light) {
    sieve s = {g, limit};
    EW_NEW(t, s.offsets, (size_t)g->n + 1);
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), count_rows, &s));
    for (ew_node u = 0; u < g->n; u++)
        s.offsets[u + 1] += s.offsets[u];
    EW_NEW(t, s.targets, s.offsets[g->n]);
    EW_NEW(t, s.values, s.offsets[g->n]);
    *light = (ew_graph){g->n, g->directed, s.offsets, s.targets, s.values};
    return ew_for(t, ew_pieces_by_entries(g), copy_rows, &s);
}
