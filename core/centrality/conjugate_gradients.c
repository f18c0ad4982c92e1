#include "core/centrality/conjugate_gradients.h"

#include <assert.h>

#include "core/linalg/spmv.h"

enum { NODES_PER_PIECE = 1 << 13 };

typedef struct {
    double error, inner;
} totals;

typedef struct {
    ew_walk_equations of;
    double alpha, beta; /* the step along the direction; how much of it the next direction keeps */
    totals *partial;
} iteration;

static inline double diagonal_at(const iteration *it, size_t v) {
    return it->of.diagonal ? it->of.diagonal[v] : 1;
}

static inline double preconditioned(const iteration *it, size_t v, double residual) {
    return !it->of.diagonal ? residual : it->of.diagonal[v] > 0 ? residual / it->of.diagonal[v] : 0;
}

static inline void add_to(const iteration *it, totals *sum, totals part) {
    sum->error = it->of.each ? EW_MAX(sum->error, part.error) : sum->error + part.error;
    sum->inner += part.inner;
}

/* Runs a loop, and adds up its pieces' totals in order. */
static ew_status run_and_sum(ew_task *t, iteration *it, ew_pieces pieces, void (*run)(void *, ew_piece), totals *all) {
    EW_TRY(ew_for(t, pieces, run, it));
    *all = (totals){0};
    for (size_t i = 0; i < pieces.count; i++)
        add_to(it, all, it->partial[i]);
    return EW_OK;
}

static void update_direction(void *context, ew_piece piece) {
    const iteration it = *(iteration *)context;
    for (size_t v = piece.begin; v < piece.end; v++)
        it.of.direction[v] = preconditioned(&it, v, it.of.residual[v]) + it.beta * it.of.direction[v];
}

static void multiply_direction(void *context, ew_piece piece) {
    const iteration it = *(iteration *)context;
    const ew_graph g = *it.of.graph;
    const double *direction = it.of.direction;
    double inner = 0;
    for (size_t v = piece.begin; v < piece.end; v++) {
        it.of.product[v] =
            diagonal_at(&it, v) * direction[v] - it.of.factor * ew_spmv_row(&g, NULL, direction, v, EW_ROWS_IN_ORDER);
        inner += direction[v] * it.of.product[v];
    }
    it.partial[piece.index] = (totals){.inner = inner};
}

static void update_solution(void *context, ew_piece piece) {
    const iteration it = *(iteration *)context;
    totals sum = {0};
    for (size_t v = piece.begin; v < piece.end; v++) {
        double residual = it.of.residual[v] -= it.alpha * it.of.product[v];
        it.of.x[v] += it.alpha * (diagonal_at(&it, v) * it.of.direction[v]);
        add_to(&it, &sum, (totals){fabs(residual), residual * preconditioned(&it, v, residual)});
    }
    it.partial[piece.index] = sum;
}

ew_status ew_conjugate_gradients(ew_task *t, const ew_walk_equations *e) {
    assert(!e->graph->directed);
    ew_pieces rows = ew_pieces_by_entries(e->graph), nodes = ew_pieces_of(e->graph->n, NODES_PER_PIECE);
    iteration it = {*e};
    totals curvature, left = {.error = INFINITY};
    EW_NEW(t, it.partial, EW_MAX(rows.count, nodes.count));
    if (e->first_step == 0)
        EW_TRY(run_and_sum(t, &it, nodes, update_solution, &left)); /* a step of 0, which measures the residual */
    for (unsigned round = 0; round < e->max_rounds && left.error > e->tolerance; round++) {
        double before = left.inner;
        bool ordinary = round > 0 || e->first_step == 0;
        EW_TRY(ew_for(t, nodes, update_direction, &it));
        EW_TRY(run_and_sum(t, &it, rows, multiply_direction, &curvature));
        it.alpha = ordinary ? before / curvature.inner : e->first_step;
        if (!isnormal(it.alpha) || it.alpha < 0)
            break;
        EW_TRY(run_and_sum(t, &it, nodes, update_solution, &left));
        it.beta = ordinary ? left.inner / before : 0;
        EW_TRY(ew_progress(t, log(fmax(left.error, e->tolerance)) / log(e->tolerance)));
    }
    ew_free(t, it.partial);
    return EW_OK;
}
