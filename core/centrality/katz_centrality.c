#include "core/centrality/katz_centrality.h"

#include <assert.h>

#include "core/centrality/conjugate_gradients.h"
#include "core/linalg/spmv.h"
#include "core/spectral/perron.h"

enum { BOUNDING_ROUNDS = 8, TRUSTING_ROUNDS = 128, MAX_ROUNDS = 100000 };
static const double USUAL_ALPHA = 0.1, MAX_DEFAULT_DECAY = 0.75;
static const double TOLERANCE = 1e-10, ROUNDING = 1e-14;
static const double MAX_PROVING_SCORE = 1e8; /* far beyond it, rounding hides the 1 in the equations */
static const double RADIUS_ERROR = 1e-9;     /* an alpha this near the bound may well be on it */

/* For any positive x, λ_max is at most the largest (Ax)ᵤ / xᵤ (Collatz and Wielandt). Power iteration improves x, with
 * a shift that keeps it positive and damps the swings of a bipartite graph. */
ew_status ew_default_katz_alpha(ew_task *t, const ew_graph *reversed, double *alpha) {
    ew_scope scope = ew_scope_open(t);
    ew_node n = reversed->n;
    double *x, *image, bound, enough = MAX_DEFAULT_DECAY / USUAL_ALPHA;
    EW_NEW(t, x, n);
    EW_NEW(t, image, n);
    EW_TRY(ew_row_sums(t, reversed, x, image, &bound));
    for (int round = 0; round < BOUNDING_ROUNDS && bound > enough; round++) {
        double before = 0, after = 0, ratio = 0, unit = 1 / bound;
        for (ew_node u = 0; u < n; u++) {
            image[u] *= unit;
            before += x[u] * x[u];
            after += image[u] * image[u];
        }
        double shift = sqrt(after / before) / 4, scale = 1 / (2 * sqrt(after));
        for (ew_node u = 0; u < n; u++)
            x[u] = (image[u] + shift * x[u]) * scale;
        EW_TRY(ew_spmv(t, &(ew_graph_matrix){reversed}, (ew_spmv_scalars){1}, 1, x, image));
        for (ew_node u = 0; u < n; u++)
            ratio = image[u] > ratio * x[u] ? image[u] / x[u] : ratio;
        bound = ratio > 0 ? fmin(bound, ratio) : bound;
    }
    *alpha = bound > enough ? MAX_DEFAULT_DECAY / bound : USUAL_ALPHA;
    ew_scope_close(t, scope);
    return EW_OK;
}

typedef struct {
    double error;        /* the most by which a score has changed, beyond what rounding explains */
    double largest, sum; /* of the scores */
} totals;

typedef struct {
    const ew_graph *reversed;
    double alpha;
    double *score, *next;
    ew_pieces rows;
    totals *partial, all;
} iteration;

/* No score is below 1. Holding them there keeps out what conjugate gradients make of a series that diverges. */
static void pull(void *context, ew_piece piece) {
    const iteration it = *(iteration *)context;
    const ew_graph g = *it.reversed;
    totals sum = {0};
    for (size_t v = piece.begin; v < piece.end; v++) {
        double walks = it.alpha * ew_spmv_row(&g, NULL, it.score, v, EW_ROWS_IN_ORDER);
        double score = it.next[v] = 1 + (walks < 0 ? 0 : walks);
        double error = fabs(score - it.score[v]) - ROUNDING * score;
        sum = (totals){EW_MAX(sum.error, error), EW_MAX(sum.largest, score), sum.sum + score};
    }
    it.partial[piece.index] = sum;
}

static bool has_overflowed(const iteration *it) {
    return !isfinite(it->all.sum);
}

static bool has_converged(const iteration *it) {
    return it->all.error <= TOLERANCE && !has_overflowed(it);
}

static ew_status iterate(ew_task *t, iteration *it, unsigned rounds) {
    for (; rounds > 0 && !has_converged(it) && !has_overflowed(it); rounds--) {
        EW_TRY(ew_for(t, it->rows, pull, it));
        EW_SWAP(it->score, it->next);
        it->all = (totals){0};
        for (const totals *part = it->partial; part < it->partial + it->rows.count; part++)
            it->all = (totals){fmax(it->all.error, part->error), fmax(it->all.largest, part->largest),
                               it->all.sum + part->sum};
        EW_TRY(ew_progress(t, log(fmax(it->all.error, TOLERANCE)) / log(TOLERANCE)));
    }
    return EW_OK;
}

/* Starts afresh, and takes at most so many rounds of conjugate gradients and so many plain ones. */
static ew_status solve(ew_task *t, iteration *it, unsigned gradient_rounds, unsigned plain_rounds) {
    ew_scope scope = ew_scope_open(t);
    const ew_graph *g = it->reversed;
    for (ew_node u = 0; u < g->n; u++) {
        it->score[u] = g->directed;
        it->next[u] = 1;
    }
    if (!g->directed) {
        ew_walk_equations e = {g,
                               .factor = it->alpha,
                               .x = it->score,
                               .residual = it->next,
                               .tolerance = TOLERANCE / 2,
                               .each = true,
                               .max_rounds = gradient_rounds};
        EW_NEW(t, e.direction, g->n);
        EW_NEW(t, e.product, g->n);
        EW_TRY(ew_conjugate_gradients(t, &e));
    }
    ew_scope_close(t, scope);
    it->all = (totals){.error = INFINITY};
    return iterate(t, it, plain_rounds);
}

/* If λ_max itself cannot be found, the iteration has to decide. */
static ew_status refuse_divergence(ew_task *t, const iteration *it) {
    double radius;
    ew_status status = ew_spectral_radius_up_to(t, it->reversed, 1 / it->alpha, &radius);
    if (status == EW_UNDEFINED) {
        ew_task_recover(t);
        return EW_OK;
    }
    if (status == EW_OK && radius == INFINITY)
        return ew_fail_param(t, EW_UNDEFINED, "alpha",
                             "The Katz series diverges: on this graph 'alpha' must be below 1/λ_max, and %.9g is not. "
                             "Lower it, or leave it out.",
                             it->alpha);
    if (status == EW_OK && it->alpha * radius > 1 - RADIUS_ERROR)
        return ew_fail_param(t, EW_UNDEFINED, "alpha",
                             "The Katz series diverges: on this graph 'alpha' must be below 1/λ_max = %.9g, and it is "
                             "%.9g. Lower it, or leave it out.",
                             1 / radius, it->alpha);
    return status;
}

static void scale_to_unit_length(double *score, ew_node n, double largest) {
    double squares = 0, unit = 1 / largest;
    for (ew_node u = 0; u < n; u++)
        squares += score[u] * unit * (score[u] * unit);
    double scale = 1 / sqrt(squares);
    for (ew_node u = 0; u < n; u++)
        score[u] = score[u] * unit * scale;
}

ew_status ew_katz_centrality(ew_task *t, const ew_graph *reversed, double alpha, bool normalized, double *score) {
    assert(alpha > 0);
    ew_scope scope = ew_scope_open(t);
    iteration it = {reversed, alpha, score, .rows = ew_pieces_by_entries(reversed)};
    EW_NEW(t, it.next, reversed->n);
    EW_NEW(t, it.partial, it.rows.count);
    EW_TRY(solve(t, &it, TRUSTING_ROUNDS, reversed->directed ? TRUSTING_ROUNDS : TRUSTING_ROUNDS / 8));
    if (!has_converged(&it) || it.all.largest > MAX_PROVING_SCORE)
        EW_TRY(refuse_divergence(t, &it));
    if (!has_converged(&it))
        EW_TRY(reversed->directed ? iterate(t, &it, MAX_ROUNDS) : solve(t, &it, MAX_ROUNDS, MAX_ROUNDS));
    if (!has_converged(&it))
        return ew_fail_param(
            t, EW_UNDEFINED, "alpha", "With an 'alpha' of %.9g, the Katz series %s. Lower it, or leave it out.", alpha,
            has_overflowed(&it) ? "grows too large to compute with" : "converges too slowly, if at all");
    if (it.score != score)
        memcpy(score, it.score, reversed->n * sizeof *score);
    if (normalized)
        scale_to_unit_length(score, reversed->n, it.all.largest);
    ew_scope_close(t, scope);
    return EW_OK;
}
