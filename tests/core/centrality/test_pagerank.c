#include "core/centrality/pagerank.h"
#include "tests/support/unit.h"

enum { MAX_NODES = 40 };

/* One step of the walk, from the definition. */
static void step(const ew_graph *g, double damping, const double *teleport, const double *from, double *to) {
    for (ew_node u = 0; u < g->n; u++) {
        double strength = 0;
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++)
            strength += ew_value(g, entry);
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++)
            to[g->targets[entry]] += from[u] * damping * ew_value(g, entry) / strength;
        for (ew_node v = 0; v < g->n; v++)
            to[v] += from[u] * (strength > 0 ? 1 - damping : 1) * teleport[v];
    }
}

static void scores_are_stationary(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 240; seed++) {
        const ew_dataset *d = random_dataset(t, seed, MAX_NODES, seed / 6 % 4);
        ew_view_spec spec = {.column = d->weight, .loops = true};
        const ew_graph *g = view_as(t, d, spec), *reversed = view_as(t, d, ew_view_reversed(spec));
        bool personal = seed % 5 == 0;
        double damping = (double[]){0.85, 0, 0.5, 0.99}[seed / 24 % 4], sum = 0;
        double score[MAX_NODES], teleport[MAX_NODES] = {0}, next[MAX_NODES] = {0}, preference[MAX_NODES], total = 0;
        for (ew_node u = 0; u < g->n; u++)
            total += preference[u] = personal && u > 0 ? (double)((u + seed) % 3) / 3 : 1;
        for (ew_node u = 0; u < g->n; u++)
            teleport[u] = preference[u] / total;
        assert_ok(ew_pagerank(t, g, reversed, damping, personal ? preference : NULL, score));
        step(g, damping, teleport, score, next);
        for (ew_node u = 0; u < g->n; u++) {
            assert_close(score[u], next[u], 1e-10);
            sum += score[u];
        }
        assert_close(sum, 1, 1e-12);
    }
}

static void undirected_scores_follow_strength_as_damping_nears_one(void **state) {
    ew_task *t = *state;
    const ew_graph *g = view_of(t, dataset_of(t, "a-b b-c"));
    double score[3];
    assert_ok(ew_pagerank(t, g, g, 1 - 1e-9, NULL, score));
    assert_close(score[1], 0.5, 1e-8);
}

static void weights_far_apart_do_not_matter_between_components(void **state) {
    ew_task *t = *state;
    const ew_dataset *d = dataset_of(t, "a-b:1e140 b-c:3e140 c-d:1e140 e-f:1e-140 f-g:3e-140 g-h:1e-140");
    const ew_graph *g = view_as(t, d, (ew_view_spec){.column = d->weight});
    double score[8];
    assert_ok(ew_pagerank(t, g, g, 0.85, NULL, score));
    for (int u = 0; u < 4; u++)
        assert_close(score[u], score[u + 4], 1e-10);
}

static void a_large_star_settles_at_high_damping(void **state) {
    enum { LEAVES = 20000 };
    ew_task *t = *state;
    double *score = must_alloc(t, LEAVES + 1, sizeof *score);
    for (int directed = 0; directed < 2; directed++) {
        ew_buffer edges = {0};
        for (int u = 0; u < LEAVES; u++)
            assert_ok(ew_buffer_printf(t, &edges, directed ? "%d>hub " : "%d-hub ", u));
        const ew_dataset *d = dataset_of(t, edges.data);
        const ew_graph *g = view_of(t, d), *reversed = view_as(t, d, ew_view_reversed((ew_view_spec){0}));
        double damping = directed ? 0.98 : 0.999, followed = damping * LEAVES;
        assert_ok(ew_pagerank(t, g, reversed, damping, NULL, score));
        assert_close(score[1], (followed + 1) / (LEAVES + 1 + followed + (directed ? 0 : damping)), 1e-12);
    }
}

static void no_convergence_is_an_error(void **state) {
    ew_task *t = *state;
    const ew_dataset *d = dataset_of(t, "a>b b>a c>a");
    const ew_graph *g = view_of(t, d), *reversed = view_as(t, d, ew_view_reversed((ew_view_spec){0}));
    assert_refused(ew_pagerank(t, g, reversed, 1 - 1e-9, NULL, (double[3]){0}), EW_UNDEFINED, "Lower damping");
}

UNIT_TESTS(UNIT_TEST(scores_are_stationary), UNIT_TEST(undirected_scores_follow_strength_as_damping_nears_one),
           UNIT_TEST(weights_far_apart_do_not_matter_between_components),
           UNIT_TEST(a_large_star_settles_at_high_damping), UNIT_TEST(no_convergence_is_an_error))
