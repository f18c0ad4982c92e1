/* Betweenness, against its definition on a table of all distances. */
#include "core/base/random.h"
#include "core/centrality/betweenness.h"
#include "tests/support/all_pairs.h"
#include "tests/support/catalog.h"

static double betweenness_at(const all_pairs *a, size_t v) {
    double sum = 0;
    for (size_t s = 0, n = a->n; s < n; s++)
        for (size_t u = 0; u < n; u++)
            if (a->paths[s * n + u] && a->distance[s * n + v] + a->distance[v * n + u] == a->distance[s * n + u])
                sum += a->paths[s * n + v] * a->paths[v * n + u] / a->paths[s * n + u];
    return a->graph->directed ? sum : sum / 2;
}

/* The pairs that v is one of, and that a path joins. */
static double pairs_with(const all_pairs *a, size_t v) {
    double sum = 0;
    for (size_t u = 0, n = a->n; u < n; u++)
        sum += u == v ? 0 : (a->paths[u * n + v] > 0) + (a->paths[v * n + u] > 0);
    return a->graph->directed ? sum : sum / 2;
}

/* For the entry e in the row of u. */
static ORACLE double edge_betweenness_at(const all_pairs *a, size_t u, uint64_t e) {
    double sum = 0;
    for (size_t s = 0, n = a->n, v = a->graph->targets[e]; s < n; s++)
        for (size_t end = 0; end < n; end++) {
            double before = s == u ? 0 : a->distance[s * n + u], after = v == end ? 0 : a->distance[v * n + end];
            if (s != end && a->paths[s * n + end] && before + ew_value(a->graph, e) + after == a->distance[s * n + end])
                sum +=
                    (s == u ? 1 : a->paths[s * n + u]) * (v == end ? 1 : a->paths[v * n + end]) / a->paths[s * n + end];
        }
    return sum;
}

static double *betweenness_of(ew_task *t, ew_betweenness b, unsigned shards) {
    size_t words = (size_t)b.graph->n * EW_BETWEENNESS_WORDS;
    uint64_t *sums = must_alloc(t, words, sizeof *sums);
    double *score = must_alloc(t, b.graph->n, sizeof *score);
    for (unsigned shard = 0; shard < shards; shard++)
        assert_ok(ew_betweenness_add_shard(t, &b, shard, shards, sums));
    ew_betweenness_scores(&b, sums, score);
    return score;
}

/* A random graph in which each node has become up to three twins, some of them with a leaf. */
static const ew_dataset *with_twins(ew_task *t, uint64_t seed) {
    const ew_dataset *d = random_dataset(t, seed, 14, 0);
    ew_buffer edges = {0};
    assert_ok(ew_buffer_printf(t, &edges, "0.0-0.1 1.1-leaf 2.0-stem stem-tip "));
    for (size_t e = 0; e < d->edges.rows + d->nodes.rows; e++) {
        size_t u = e < d->edges.rows ? ew_sources(d)[e] : e - d->edges.rows,
               v = e < d->edges.rows ? ew_targets(d)[e] : u;
        for (size_t i = 0; i <= (u + 1) % 3; i++)
            for (size_t j = 0; j <= (v + 1) % 3; j++)
                assert_ok(ew_buffer_printf(t, &edges, "%zu.%zu-%zu.%zu ", u, i, v, j));
    }
    return dataset_of(t, edges.data);
}

static void betweenness_matches_its_definition(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 160; seed++) {
        all_pairs a = solve_all_pairs(t, seed < 112 ? random_dataset(t, seed, 60, seed % 4) : with_twins(t, seed));
        double expected[60];
        for (size_t v = 0; v < a.n; v++)
            expected[v] = betweenness_at(&a, v);
        FOR_EACH_ISA(t) {
            const double *score = betweenness_of(t, (ew_betweenness){a.graph, a.reversed, a.graph->n}, 1);
            const double *with_ends =
                betweenness_of(t, (ew_betweenness){a.graph, a.reversed, a.graph->n, .endpoints = true}, 2);
            for (size_t v = 0; v < a.n; v++) {
                assert_close(score[v], expected[v], 1e-12);
                assert_close(with_ends[v], expected[v] + pairs_with(&a, v), 1e-12);
            }
        }
    }
}

static void edge_betweenness_matches_its_definition(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 120; seed++) {
        all_pairs a = solve_all_pairs(t, seed < 112 ? random_dataset(t, seed, 45, seed % 4) : with_twins(t, seed));
        const ew_graph *g = a.graph;
        double *score = must_alloc(t, ew_entries(g), sizeof *score),
               *expected = must_alloc(t, ew_entries(g), sizeof *score);
        for (ew_node u = 0; u < g->n; u++)
            for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
                expected[e] = edge_betweenness_at(&a, u, e);
        FOR_EACH_ISA(t) {
            assert_ok(ew_edge_betweenness(t, &(ew_betweenness){g, a.reversed, g->n}, score));
            for (uint64_t e = 0; e < ew_entries(g); e++)
                assert_close(score[e], expected[e], 1e-12);
        }
    }
}

static void shards_add_up_to_the_same_bytes(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 28; seed++) {
        const ew_dataset *d = random_dataset(t, seed, 150, seed % 4);
        ew_betweenness b = {lengths_of(t, d, EW_STORED), lengths_of(t, d, EW_REVERSED), .normalized = true};
        b.samples = seed % 3 ? b.graph->n : (b.graph->n + 1) / 2;
        const double *whole = betweenness_of(t, b, 1);
        for (unsigned shards = 2; shards < 20; shards += 9)
            assert_memory_equal(betweenness_of(t, b, shards), whole, b.graph->n * sizeof *whole);
    }
}

static void samples_are_unbiased(void **state) {
    enum { SEEDS = 400 };
    ew_task *t = *state;
    const ew_graph *g = view_of(t, dataset_of(t, "a-b b-c c-d d-a d-e e-f e-g"));
    double mean[7] = {0}, edge_score[14], edge_mean = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const double *score = betweenness_of(t, (ew_betweenness){g, g, 3, seed}, 1);
        for (size_t u = 0; u < EW_COUNT(mean); u++)
            mean[u] += score[u] / SEEDS;
        assert_ok(ew_edge_betweenness(t, &(ew_betweenness){g, g, 3, seed}, edge_score));
        assert_close(edge_score[ew_entry_from(g, 3, 4)], 12, 0);
        edge_mean += edge_score[0] / SEEDS;
    }
    assert_close(edge_mean, 3.5, 0.05);
    for (size_t u = 0; u < EW_COUNT(mean); u++)
        assert_close(mean[u], ((double[]){2, 0.5, 2, 9.5, 9, 0, 0})[u], 0.05);
}

/* Joints j0 to jN with a diamond between each two, and perhaps a plain path of the same length beside them. */
static const ew_dataset *diamonds(ew_task *t, int count, bool bypass) {
    ew_buffer edges = {0};
    for (int i = 0; i <= count; i++)
        assert_ok(ew_buffer_printf(t, &edges, "j%d ", i));
    for (int i = 0; i < count; i++)
        assert_ok(ew_buffer_printf(t, &edges, "j%d>a%d j%d>b%d a%d>j%d b%d>j%d ", i, i, i, i, i, i + 1, i, i + 1));
    if (bypass)
        assert_ok(ew_buffer_printf(t, &edges, "j0>p:%d p>j%d:%d", count, count, count));
    return dataset_of(t, edges.data);
}

static void counts_of_paths_may_pass_any_integer_or_double(void **state) {
    enum { LONG = 1100, HALF = 3 * LONG / 2 };
    ew_task *t = *state;
    const ew_result *o = run_entry(t, "betweenness", diamonds(t, 70, false), "normalized=false&direction=undirected");
    assert_close(number_at(o, "score", 35), 11026, 1e-12);
    ew_buffer tied = {0}; /* the two sides of each diamond are twins */
    for (int i = 0; i < LONG; i++)
        assert_ok(ew_buffer_printf(t, &tied, "j%d-a%d j%d-b%d a%d-b%d a%d-j%d b%d-j%d ", i, i, i, i, i, i, i, i + 1, i,
                                   i + 1));
    o = run_entry(t, "betweenness", dataset_of(t, tied.data), "normalized=false");
    assert_close(number_at(o, "score", HALF), HALF * HALF, 1e-12);
    assert_close(number_at(o, "score", HALF + 1), (HALF + 1) * (HALF - 2) / 2.0, 1e-12);
    o = run_entry(t, "betweenness", diamonds(t, LONG, false), "normalized=false");
    assert_close(number_at(o, "score", LONG / 2), HALF * HALF, 1e-12);
    o = run_entry(t, "betweenness", diamonds(t, LONG, true), "normalized=false&length=weight");
    assert_close(number_at(o, "score", LONG / 2), HALF * HALF, 1e-12);
    assert_close(number_at(o, "score", 3 * LONG + 1), 0, 1e-12);
    o = run_entry(t, "betweenness", diamonds(t, LONG, false), "normalized=false&endpoints=true");
    assert_close(number_at(o, "score", LONG / 2), HALF * HALF + 2 * HALF, 1e-12);
    o = run_entry(t, "edge_betweenness", diamonds(t, LONG, false), "normalized=false");
    assert_close(number_at(o, "score", (size_t)4 * LONG / 2), (HALF + 1) * (1 + (HALF - 2) / 2.0), 1e-12);
}

/* On a ring of odd size all sources look alike, so any sample has the exact sum of scores. So few are taken singly. */
static void a_thin_sample_of_a_deep_graph_adds_up(void **state) {
    enum { NODES = 201, HALF = NODES / 2 };
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 0; u < NODES; u++)
        assert_ok(ew_buffer_printf(t, &edges, "%d-%d:2 ", u, (u + 1) % NODES));
    for (int kind = 0; kind < 4; kind++) {
        const ew_result *o =
            run_entry(t, kind % 2 ? "edge_betweenness" : "betweenness", dataset_of(t, edges.data),
                      kind / 2 ? "normalized=false&samples=3&length=weight" : "normalized=false&samples=3");
        double mean = 0;
        for (size_t row = 0; row < NODES; row++)
            mean += number_at(o, "score", row) / NODES;
        assert_close(mean, HALF * (HALF + (kind % 2 ? 1 : -1)) / 2.0, 1e-12);
    }
}

static void a_length_lost_in_rounding_leads_only_onwards(void **state) {
    ew_task *t = *state;
    const ew_result *o =
        run_entry(t, "betweenness", dataset_of(t, "a>b:1e9 b>c:1e-9 c>b:1e-9 c>d:1"), "normalized=false&length=weight");
    for (size_t u = 0; u < 4; u++)
        assert_close(number_at(o, "score", u), ((double[]){0, 2, 2, 0})[u], 1e-12);
}

UNIT_TESTS(UNIT_TEST(betweenness_matches_its_definition), UNIT_TEST(edge_betweenness_matches_its_definition),
           UNIT_TEST(shards_add_up_to_the_same_bytes), UNIT_TEST(samples_are_unbiased),
           UNIT_TEST(counts_of_paths_may_pass_any_integer_or_double), UNIT_TEST(a_thin_sample_of_a_deep_graph_adds_up),
           UNIT_TEST(a_length_lost_in_rounding_leads_only_onwards))
