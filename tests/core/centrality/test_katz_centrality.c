/* Katz centrality, against Gaussian elimination. */
#include "core/centrality/katz_centrality.h"
#include "core/spectral/perron.h"
#include "tests/support/catalog.h"

enum { MAX_NODES = 40 };

/* Solves (I − αAᵀ)x = 1. The series converges exactly if every pivot is positive, which this returns. */
static bool eliminate(const ew_graph *g, double alpha, double *x) {
    double m[MAX_NODES][MAX_NODES] = {0};
    for (ew_node u = 0; u < g->n; u++) {
        m[u][u] += x[u] = 1;
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
            m[g->targets[e]][u] -= alpha * ew_value(g, e);
    }
    for (ew_node i = 0; i < g->n; i++) {
        if (m[i][i] <= 1e-12)
            return false;
        for (ew_node row = 0; row < g->n; row++) {
            double factor = row == i ? 0 : m[row][i] / m[i][i];
            x[row] -= factor * x[i];
            for (ew_node j = i; j < g->n; j++)
                m[row][j] -= factor * m[i][j];
        }
    }
    for (ew_node i = 0; i < g->n; i++)
        x[i] /= m[i][i];
    return true;
}

static void scores_solve_their_equations_or_are_refused(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 168; seed++) {
        const ew_dataset *d = random_dataset(t, seed, MAX_NODES, seed / 7 % 4);
        ew_view_spec spec = {.column = d->weight, .loops = true};
        const ew_graph *g = view_as(t, d, spec), *reversed = view_as(t, d, ew_view_reversed(spec));
        double radius, usual, score[MAX_NODES], expected[MAX_NODES];
        assert_ok(ew_spectral_radius(t, g, &radius));
        assert_ok(ew_default_katz_alpha(t, reversed, &usual));
        assert_true(usual <= 0.1 && usual * radius <= 0.75 + 1e-9 && (usual == 0.1 || usual * radius > 0.4));
        double bound = radius > 0 ? 1 / radius : 1, alphas[] = {usual, 0.99 * bound, bound, 1.01 * bound, 50 * bound};
        for (size_t i = 0; i < EW_COUNT(alphas); i++) {
            ew_status status = ew_katz_centrality(t, reversed, alphas[i], false, score);
            if (radius > 0 && i >= 2) {
                assert_true(i == 2 || !eliminate(g, alphas[i], expected));
                assert_refused(status, EW_UNDEFINED, "must be below");
                continue;
            }
            assert_ok(status);
            assert_true(eliminate(g, alphas[i], expected));
            for (ew_node u = 0; u < g->n; u++)
                assert_close(score[u], expected[u], 1e-9);
        }
    }
}

/* Each node cites the 30 before it. No alpha diverges here, but walks are so many that most would overflow. */
static void the_default_suits_a_deep_graph_without_cycles(void **state) {
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 0; u < 1200; u++)
        for (int v = EW_MAX(u - 30, 0); v < u; v++)
            assert_ok(ew_buffer_printf(t, &edges, "%d>%d ", u, v));
    const ew_dataset *d = dataset_of(t, edges.data);
    const ew_result *result = run_entry(t, "katz_centrality", d, "normalized=false");
    assert_close(number_at(result, "score", 0), 4, 1e-6);
    assert_refused(try_entry(t, "katz_centrality", d, "alpha=2", NULL, &(ew_result){0}), EW_UNDEFINED, "too large");
}

/* The eigenvalues of a long chain lie too close together to be found soon, but a lower bound will do. */
static void divergence_is_proved_without_the_eigenvalue(void **state) {
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 1; u < 2000; u++)
        assert_ok(ew_buffer_printf(t, &edges, "%d>%d %d>%d ", u - 1, u, u, u - 1));
    const ew_dataset *d = dataset_of(t, edges.data);
    assert_refused(try_entry(t, "katz_centrality", d, "alpha=0.51", NULL, &(ew_result){0}), EW_UNDEFINED,
                   "0.51 is not");
    assert_close(number_at(run_entry(t, "katz_centrality", d, "alpha=0.49&normalized=false"), "score", 1000), 50, 1e-6);
}

UNIT_TESTS(UNIT_TEST(divergence_is_proved_without_the_eigenvalue),
           UNIT_TEST(scores_solve_their_equations_or_are_refused),
           UNIT_TEST(the_default_suits_a_deep_graph_without_cycles))
