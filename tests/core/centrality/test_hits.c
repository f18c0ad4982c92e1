/* HITS, against Kleinberg's iteration. */
#include "core/centrality/hits.h"
#include "tests/support/catalog.h"

enum { MAX_NODES = 30 };

/* Sets `to` to A · from, scaled to add up to 1. */
static ORACLE void multiply(const ew_graph *g, const double *from, double *to) {
    double sum = 0;
    for (ew_node u = 0; u < g->n; u++) {
        to[u] = 0;
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
            to[u] += ew_value(g, e) * from[g->targets[e]];
        sum += to[u];
    }
    for (ew_node u = 0; sum > 0 && u < g->n; u++)
        to[u] /= sum;
}

static void scores_are_the_limit_of_the_iteration(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 112; seed++) {
        const ew_dataset *d = random_dataset(t, seed, MAX_NODES, seed / 7 % 4);
        ew_view_spec spec = {.column = d->weight, .loops = true};
        const ew_graph *g = view_as(t, d, spec), *reversed = view_as(t, d, ew_view_reversed(spec));
        ew_hits_scores s = {(double[MAX_NODES]){0}, (double[MAX_NODES]){0}};
        double hub[MAX_NODES], authority[MAX_NODES];
        assert_ok(ew_hits(t, g, reversed, &s));
        /* Where the limit depends on the start, the scores must be a fixed point. */
        for (ew_node u = 0; u < g->n; u++)
            hub[u] = s.tied || !g->directed ? s.hub[u] : 1;
        for (int round = 0; round < 5000; round++) {
            multiply(reversed, hub, authority);
            multiply(g, authority, hub);
        }
        for (ew_node u = 0; u < g->n; u++) {
            assert_close(s.hub[u], hub[u], 1e-8);
            assert_close(s.authority[u], authority[u], 1e-8);
        }
    }
}

static void parts_of_one_shape_score_alike_and_lesser_ones_nothing(void **state) {
    ew_task *t = *state;
    const ew_result *result = run_entry(t, "hits", dataset_of(t, "a>b a>c b>d b>e e>a"), NULL);
    for (size_t u = 0; u < 5; u++) {
        assert_close(number_at(result, "hub", u), u < 2 ? 0.5 : 0, 1e-10);
        assert_close(number_at(result, "authority", u), u > 0 ? 0.25 : 0, 1e-10);
    }
    assert_true(number_at(result, "hub", 4) == 0);
}

UNIT_TESTS(UNIT_TEST(scores_are_the_limit_of_the_iteration),
           UNIT_TEST(parts_of_one_shape_score_alike_and_lesser_ones_nothing))
