#include "core/structure/weighted_clustering.h"

#include <assert.h>

typedef struct {
    const ew_graph *undirected, *forward, *reversed;
    double unit;      /* the cube root of the largest weight */
    double *values;   /* for each entry of `undirected` */
    double *possible; /* for each node, the sum of products at which it scores 1 */
    double *pairs;    /* for each node, its pairs of neighbours */
} valuation;

static void value_by_weight(void *context, ew_piece piece) {
    const valuation *v = context;
    const ew_graph *g = v->undirected;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        double neighbors = 0;
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
            v->values[entry] = g->values ? cbrt(g->values[entry]) / v->unit : 1;
            neighbors += g->targets[entry] != u;
        }
        v->possible[u] = v->pairs[u] = neighbors * (neighbors - 1) / 2;
    }
}

/* An edge's value is the number of directions in which it runs. Any two of a node's edges that lead to different
 * neighbours can be closed in two directions. */
static void value_by_direction(void *context, ew_piece piece) {
    const valuation *v = context;
    const ew_graph *g = v->undirected, *forward = v->forward, *reversed = v->reversed;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        uint64_t out = forward->offsets[u], in = reversed->offsets[u];
        double neighbors = ew_degree(g, u), sum = 0, squares = 0;
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
            bool leaves = out < forward->offsets[u + 1] && forward->targets[out] == g->targets[entry];
            bool enters = in < reversed->offsets[u + 1] && reversed->targets[in] == g->targets[entry];
            double value = v->values[entry] = leaves + enters;
            out += leaves;
            in += enters;
            sum += value;
            squares += value * value;
        }
        v->possible[u] = sum * sum - squares;
        v->pairs[u] = neighbors * (neighbors - 1) / 2;
    }
}

static ew_status score_nodes(ew_task *t, valuation v, void (*value_rows)(void *, ew_piece), uint64_t *triangles,
                             double *score, ew_clustering *whole) {
    ew_scope scope = ew_scope_open(t);
    ew_graph g = *v.undirected;
    uint64_t corners = 0;
    double sum = 0, pairs = 0;
    EW_NEW(t, v.values, ew_entries(&g));
    EW_NEW(t, v.possible, g.n);
    EW_NEW(t, v.pairs, g.n);
    EW_TRY(ew_for(t, ew_pieces_by_entries(&g), value_rows, &v));
    g.values = v.values;
    EW_TRY(ew_weighted_triangles(t, &g, triangles, score));
    for (ew_node u = 0; u < g.n; u++) {
        score[u] = triangles[u] ? score[u] / v.possible[u] : 0;
        sum += score[u];
        corners += triangles[u];
        pairs += v.pairs[u];
    }
    *whole = corners ? (ew_clustering){corners / 3, sum / g.n, (double)corners / pairs} : (ew_clustering){0};
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_weighted_clustering(ew_task *t, const ew_graph *g, uint64_t *triangles, double *score,
                                 ew_clustering *whole) {
    assert(!g->directed);
    double largest = 0;
    for (uint64_t entry = 0; g->values && entry < ew_entries(g); entry++)
        largest = EW_MAX(largest, g->values[entry]);
    return score_nodes(t, (valuation){g, .unit = cbrt(largest)}, value_by_weight, triangles, score, whole);
}

ew_status ew_directed_clustering(ew_task *t, const ew_graph *g, const ew_graph *reversed, const ew_graph *undirected,
                                 uint64_t *triangles, double *score, ew_clustering *whole) {
    assert(!undirected->directed && g->n == undirected->n && reversed->n == g->n);
    return score_nodes(t, (valuation){undirected, g, reversed}, value_by_direction, triangles, score, whole);
}
