#include "core/structure/stats.h"

#include <assert.h>

#include "core/graph/degree.h"

ew_graph_size ew_graph_size_of(const ew_graph *g) {
    uint64_t edges = g->directed ? ew_entries(g) : ew_entries(g) / 2;
    double n = g->n;
    return (ew_graph_size){edges, edges ? (double)ew_entries(g) / (n * (n - 1)) : 0, 2 * (double)edges / n};
}

ew_status ew_degree_distribution(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_degree_histogram *h) {
    assert(reversed->n == g->n);
    int64_t *degree, *nodes_of_degree;
    *h = (ew_degree_histogram){0};
    EW_NEW(t, degree, g->n);
    EW_TRY(ew_add_degrees(t, g, degree));
    if (g->directed)
        EW_TRY(ew_add_degrees(t, reversed, degree));
    for (ew_node u = 0; u < g->n; u++)
        h->max_degree = EW_MAX(h->max_degree, degree[u]);
    EW_NEW(t, nodes_of_degree, h->max_degree + 1);
    for (ew_node u = 0; u < g->n; u++)
        h->count += nodes_of_degree[degree[u]]++ == 0;
    h->isolated = nodes_of_degree[0];
    EW_NEW(t, h->degree, h->count);
    EW_NEW(t, h->nodes, h->count);
    for (int64_t k = 0, row = 0; k <= h->max_degree; k++)
        if (nodes_of_degree[k] > 0) {
            h->degree[row] = k;
            h->nodes[row++] = nodes_of_degree[k];
        }
    ew_free(t, degree);
    ew_free(t, nodes_of_degree);
    return EW_OK;
}

/* Sums over the entries, of the deviations of the two degrees from their means. */
typedef struct {
    double product, source_squares, target_squares;
} moments;

typedef struct {
    const ew_graph *g;
    uint32_t *in_degree;
    double source_mean, target_mean;
    moments *of_piece;
} mixing;

static void add_moments(void *context, ew_piece piece) {
    const mixing *m = context;
    const ew_graph g = *m->g;
    const uint32_t *in_degree = m->in_degree;
    moments sums = {0};
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        uint64_t around = 0;
        for (uint64_t entry = g.offsets[u]; entry < g.offsets[u + 1]; entry++)
            around += in_degree[g.targets[entry]];
        double out = ew_degree(&g, u), x = out - m->source_mean, y = in_degree[u] - m->target_mean;
        sums.product += x * ((double)around - out * m->target_mean);
        sums.source_squares += out * x * x;
        sums.target_squares += in_degree[u] * y * y;
    }
    m->of_piece[piece.index] = sums;
}

ew_status ew_assortativity(ew_task *t, const ew_graph *g, const ew_graph *reversed, double *assortativity) {
    assert(reversed->n == g->n);
    ew_scope scope = ew_scope_open(t);
    ew_pieces pieces = ew_pieces_by_entries(g);
    mixing m = {g};
    moments all = {0};
    uint64_t sources = 0, targets = 0; /* a node of degree k is the end of k entries */
    EW_NEW(t, m.in_degree, g->n);
    EW_NEW(t, m.of_piece, pieces.count);
    for (ew_node u = 0; u < g->n; u++) {
        m.in_degree[u] = ew_degree(reversed, u);
        sources += (uint64_t)ew_degree(g, u) * ew_degree(g, u);
        targets += (uint64_t)m.in_degree[u] * m.in_degree[u];
    }
    m.source_mean = (double)sources / (double)ew_entries(g);
    m.target_mean = (double)targets / (double)ew_entries(g);
    EW_TRY(ew_for(t, pieces, add_moments, &m));
    for (size_t i = 0; i < pieces.count; i++) {
        all.product += m.of_piece[i].product;
        all.source_squares += m.of_piece[i].source_squares;
        all.target_squares += m.of_piece[i].target_squares;
    }
    double spread = sqrt(all.source_squares * all.target_squares);
    *assortativity = spread > 0 ? fmax(-1, fmin(all.product / spread, 1)) : NAN;
    ew_scope_close(t, scope);
    return EW_OK;
}
