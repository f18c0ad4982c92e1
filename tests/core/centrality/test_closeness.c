/* Closeness and harmonic centrality, against one search from each node. */
#include "core/base/random.h"
#include "core/centrality/closeness.h"
#include "core/paths/shortest_paths.h"
#include "tests/support/all_pairs.h"

static double closeness_at(ew_task *t, ew_path_search *s, ew_node u, ew_closeness_kind kind) {
    assert_ok(ew_shortest_paths(t, s, u, EW_NONE));
    double sum = 0, inverses = 0, r = s->reached - 1;
    for (ew_node i = 1; i < s->reached; i++) {
        sum += s->distance[s->order[i]];
        inverses += 1 / s->distance[s->order[i]];
    }
    return kind == EW_HARMONIC || r == 0 ? inverses : kind == EW_CLOSENESS ? 1 / sum : r * r / sum / (s->graph->n - 1);
}

/* Small cycles and single nodes, from which trees hang that are most of the graph. */
static const ew_dataset *mostly_trees(ew_task *t, uint64_t seed) {
    enum { ROOTS = 12, NODES = 90 };
    ew_random random = {seed};
    ew_buffer edges = {0};
    assert_ok(ew_buffer_printf(t, &edges, "0-1 1-2 2-3 3-0 3-4 4-5 5-6 6-4 7-8 8-9 9-7 10 11 alone "));
    for (int u = ROOTS; u < NODES; u++)
        assert_ok(ew_buffer_printf(t, &edges, seed % 2 ? "%d-%d:%d " : "%d-%d ", u, (int)ew_random_below(&random, u),
                                   1 + u % 5));
    return dataset_of(t, edges.data);
}

/* Each shortcut starts a wave along the chain, which the next one overtakes. */
static const ew_dataset *chain_with_slow_shortcuts(ew_task *t) {
    ew_buffer edges = {0};
    for (int u = 600; u > 0; u--)
        assert_ok(ew_buffer_printf(t, &edges, "hub-%d:%d %d-%d:1 ", u, 2 * u, u, u - 1));
    return dataset_of(t, edges.data);
}

static void check_closeness(ew_task *t, const ew_dataset *d, ew_closeness_kind kind) {
    const ew_graph *g = lengths_of(t, d, EW_STORED), *reversed = lengths_of(t, d, EW_REVERSED);
    double *score = must_alloc(t, g->n, sizeof *score);
    ew_path_search s;
    assert_ok(ew_path_search_open(t, g, &s));
    FOR_EACH_ISA(t) {
        assert_ok(ew_closeness(t, g, reversed, kind, score));
        for (ew_node u = 0; u < g->n; u += 1 + g->n / 100)
            assert_close(score[u], closeness_at(t, &s, u, kind), 1e-12);
    }
}

static void closeness_matches_plain_searches(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 84; seed++)
        check_closeness(t, random_dataset(t, seed, seed < 28 && !(seed & WEIGHTED) ? 1400 : 70, seed % 4), seed % 3);
    for (uint64_t seed = 0; seed < 12; seed++)
        check_closeness(t, mostly_trees(t, seed), seed % 3);
    check_closeness(t, chain_with_slow_shortcuts(t), EW_CLOSENESS);
}

/* Two rings with chords, which are shallow if those are many, beside a short path and a lone node. */
static const ew_dataset *rings(ew_task *t, uint64_t seed) {
    ew_random random = {seed};
    ew_buffer edges = {0};
    char link = seed & DIRECTED ? '>' : '-';
    assert_ok(ew_buffer_printf(t, &edges, "x%cy y%cz alone ", link, link));
    for (int ring = 0, size = 200; ring < 2; ring++, size -= 50)
        for (int i = 0; i < size + (seed & 4 ? 4 * size : 3); i++) {
            int u = i % size, v = i < size ? (i + 1) % size : (int)ew_random_below(&random, size);
            assert_ok(ew_buffer_printf(t, &edges, seed & WEIGHTED ? "%d.%d%c%d.%d:%d " : "%d.%d%c%d.%d ", ring, u, link,
                                       ring, v, 1 + i % 3));
        }
    return dataset_of(t, edges.data);
}

static void samples_are_unbiased_and_small_components_exact(void **state) {
    enum { SEEDS = 40, SAMPLES = 100, MAX_NODES = 354, EXACT_NODES = 4 };
    ew_task *t = *state;
    for (uint64_t shape = 0; shape < SIZED(24, 8); shape++) {
        const ew_dataset *d = rings(t, shape);
        const ew_graph *g = lengths_of(t, d, EW_STORED), *reversed = lengths_of(t, d, EW_REVERSED);
        ew_closeness_kind kind = shape % 3;
        double exact[MAX_NODES], score[MAX_NODES], again[MAX_NODES], mean[MAX_NODES] = {0}, bias = 0;
        assert_ok(ew_closeness(t, g, reversed, kind, exact));
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            t->threads = seed ? 1 : 3;
            assert_ok(ew_sampled_closeness(t, g, reversed, kind, SAMPLES, seed, seed ? score : again));
            for (ew_node u = 0; u < g->n; u++)
                mean[u] += (seed ? score : again)[u] / SEEDS;
        }
        assert_ok(ew_sampled_closeness(t, g, reversed, kind, SAMPLES, 0, score));
        assert_memory_equal(score, again, sizeof score);
        for (ew_node u = 0; u < EXACT_NODES; u++)
            assert_close(score[u], exact[u], 1e-12);
        for (ew_node u = EXACT_NODES; u < g->n; u++) {
            assert_close(mean[u] / exact[u], 1, 0.25);
            bias += (mean[u] / exact[u] - 1) / g->n;
        }
        assert_close(bias, 0, 0.015);
    }
}

/* All distances are 1, so any sample tells the truth, whether or not the node itself is in it. */
static void a_sample_of_a_clique_is_exact(void **state) {
    enum { NODES = 130 };
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 0; u < NODES; u++)
        for (int v = 0; v < u; v++)
            assert_ok(ew_buffer_printf(t, &edges, "%d-%d ", u, v));
    const ew_graph *g = view_of(t, dataset_of(t, edges.data));
    for (ew_node samples = 2; samples < NODES; samples *= 8) {
        double score[NODES];
        assert_ok(ew_sampled_closeness(t, g, g, EW_HARMONIC, samples, 0, score));
        for (ew_node u = 0; u < NODES; u++)
            assert_close(score[u], NODES - 1, 1e-12);
    }
}

UNIT_TESTS(UNIT_TEST(closeness_matches_plain_searches), UNIT_TEST(samples_are_unbiased_and_small_components_exact),
           UNIT_TEST(a_sample_of_a_clique_is_exact))
