/* Forward push, against PageRank with all jumps to the source. */
#include "core/centrality/pagerank.h"
#include "core/centrality/personalized_pagerank.h"
#include "tests/support/unit.h"

static ew_push_result pushed(ew_task *t, const ew_graph *g, ew_push_request request) {
    ew_push_result result;
    assert_ok(ew_personalized_pagerank(t, g, &request, &result));
    return result;
}

static void scores_keep_their_bounds(void **state) {
    enum { MAX_NODES = 60 };
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 252; seed++) {
        const ew_dataset *d = random_dataset(t, seed, MAX_NODES, seed / 7 % 4);
        ew_view_spec spec = {.column = d->weight, .loops = true};
        const ew_graph *g = view_as(t, d, spec), *reversed = view_as(t, d, ew_view_reversed(spec));
        ew_node source = (ew_node)(seed % g->n);
        double damping = (double[]){0.85, 0, 0.97}[seed / 28 % 3], tolerance = (double[]){1e-12, 1e-4, 0.1}[seed / 84];
        double preference[MAX_NODES] = {0}, exact[MAX_NODES], found[MAX_NODES] = {0}, missing = 0;
        preference[source] = 1;
        assert_ok(ew_pagerank(t, g, reversed, damping, preference, exact));
        ew_push_result r = pushed(t, g, (ew_push_request){&source, 1, damping, tolerance, SIZE_MAX});
        for (size_t i = 0; i < r.count; i++) {
            assert_true(r.sources[i] == source && (i == 0 || r.scores[i] <= r.scores[i - 1]));
            found[r.targets[i]] = r.scores[i];
        }
        for (ew_node u = 0; u < g->n; u++) {
            assert_true(found[u] <= exact[u] + 1e-9);
            assert_true(g->directed || g->values || exact[u] - found[u] <= tolerance * ew_degree(g, u) + 1e-9);
            missing += exact[u] - found[u];
        }
        assert_close(r.missing, missing, 1e-9);
        assert_true(tolerance > 1e-12 || missing < 1e-7);
    }
}

/* A grid of side 40, among so many nodes of which the rest are alone. */
static ew_graph grid_among(ew_task *t, ew_node n) {
    enum { SIDE = 40, EDGES = 2 * SIDE * SIDE };
    ew_node *sources = must_alloc(t, EDGES, sizeof *sources), *targets = must_alloc(t, EDGES, sizeof *targets);
    for (ew_node e = 0; e < EDGES; e++) {
        sources[e] = e / 2;
        targets[e] = (e / 2 + (e % 2 ? SIDE : 1)) % (SIDE * SIDE);
    }
    ew_graph g;
    assert_ok(ew_graph_from_edges(t, &(ew_edge_list){n, EDGES, sources, targets}, &g));
    return g;
}

static void the_rest_of_the_graph_costs_nothing_and_changes_nothing(void **state) {
    ew_task *t = *state, alone;
    ew_graph small = grid_among(t, 1600), large = grid_among(t, 1000000);
    ew_push_request request = {(ew_node[]){7, 900, 7, 3}, 4, 0.9, 1e-10, 25};
    ew_push_result expected = pushed(t, &small, request);
    ew_task_open(&alone, t->budget, NULL);
    ew_push_result result = pushed(&alone, &large, request);
    assert_true(result.count == 75 && result.sources[25] == 900 && result.sources[50] == 3);
    assert_memory_equal(result.targets, expected.targets, result.count * sizeof *result.targets);
    assert_memory_equal(result.scores, expected.scores, result.count * sizeof *result.scores);
    assert_true(alone.peak < large.n / 2);
    ew_task_close(&alone);
}

static void only_candidates_are_ranked(void **state) {
    ew_task *t = *state;
    const ew_graph *g = view_of(t, dataset_of(t, "a-b b-c c-d"));
    ew_push_result r = pushed(t, g, (ew_push_request){NULL, 0, 0.5, 1e-9, 1, (uint8_t[]){1, 0, 0, 1}});
    assert_int_equal(r.count, 4);
    assert_memory_equal(r.targets, ((ew_node[]){0, 0, 3, 3}), 4 * sizeof *r.targets);
}

UNIT_TESTS(UNIT_TEST(scores_keep_their_bounds), UNIT_TEST(the_rest_of_the_graph_costs_nothing_and_changes_nothing),
           UNIT_TEST(only_candidates_are_ranked))
