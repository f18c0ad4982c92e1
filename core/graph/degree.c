#include "core/graph/degree.h"

typedef struct {
    const ew_graph *graph;
    int64_t *degree;
    double *strength;
} sums;

static void count_rows(void *context, ew_piece piece) {
    const sums *s = context;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++)
        s->degree[u] += ew_degree(s->graph, u);
}

static void sum_rows(void *context, ew_piece piece) {
    const sums *s = context;
    for (size_t u = piece.begin; u < piece.end; u++) {
        double sum = s->graph->values ? 0 : ew_degree(s->graph, (ew_node)u);
        for (uint64_t e = s->graph->offsets[u]; s->graph->values && e < s->graph->offsets[u + 1]; e++)
            sum += s->graph->values[e];
        s->strength[u] += sum;
    }
}

ew_status ew_add_degrees(ew_task *t, const ew_graph *g, int64_t *degree) {
    return ew_for(t, ew_pieces_of(g->n, 1 << 16), count_rows, &(sums){.graph = g, .degree = degree});
}

ew_status ew_add_strengths(ew_task *t, const ew_graph *g, double *strength) {
    return ew_for(t, ew_pieces_by_entries(g), sum_rows, &(sums){.graph = g, .strength = strength});
}
