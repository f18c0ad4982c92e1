/* Trees of shortest paths, paths to one target, negative lengths and earliest arrival, against plain relaxation. */
#include "core/base/grain.h"
#include "core/paths/bellman_ford.h"
#include "core/paths/bidirectional_dijkstra.h"
#include "core/paths/earliest_arrival.h"
#include "core/paths/light_edges.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

typedef enum { HOPS, TIED, FRACTIONS, WILD, KINDS } lengths;

static ew_edge_list random_edges(ew_task *t, uint64_t seed, ew_node most_nodes, lengths kind) {
    const ew_dataset *d = random_dataset(t, seed, most_nodes, seed / KINDS % 2 ? DIRECTED : 0);
    ew_random r = ew_random_stream(seed, 1);
    double *values = must_alloc(t, d->edges.rows, sizeof *values);
    for (size_t e = 0; e < d->edges.rows; e++) {
        double x = ew_random_unit(&r);
        values[e] = kind == TIED ? floor(3 * x) : kind == FRACTIONS ? x : pow(10, 200 * x - 100);
    }
    return (ew_edge_list){.n = d->node_ids.count,
                          .count = d->edges.rows,
                          .sources = ew_sources(d),
                          .targets = ew_targets(d),
                          .values = kind == HOPS ? NULL : values,
                          .directed = d->directed,
                          .take_min = true};
}

static ew_graph graph_of(ew_task *t, ew_edge_list edges, bool reversed) {
    ew_graph g;
    if (reversed)
        EW_SWAP(edges.sources, edges.targets);
    assert_ok(ew_graph_from_edges(t, &edges, &g));
    return g;
}

static ew_node_list some_sources(ew_task *t, uint64_t seed, ew_node n) {
    ew_node *nodes = must_alloc(t, 3, sizeof *nodes);
    for (size_t i = 0; i < 3; i++)
        nodes[i] = (ew_node)((seed + 7) * (i + 1) % n);
    return (ew_node_list){nodes, 1 + seed % 3};
}

/* NULL if the distances never settle, as with a negative cycle. */
static const double *relax_until_settled(ew_task *t, const ew_graph *g, ew_node_list sources) {
    ew_path_tree tree;
    assert_ok(ew_path_tree_open(t, g->n, sources, &tree));
    for (ew_node pass = 0; pass <= g->n; pass++) {
        bool changed = false;
        for (ew_node u = 0; u < g->n; u++)
            for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
                if (tree.distance[u] + ew_value(g, e) < tree.distance[g->targets[e]]) {
                    tree.distance[g->targets[e]] = tree.distance[u] + ew_value(g, e);
                    changed = true;
                }
        if (!changed)
            return tree.distance;
    }
    return NULL;
}

static double length_of_edge(const ew_graph *g, ew_node u, ew_node v) {
    assert_true(ew_has_edge(g, u, v));
    return ew_value(g, ew_entry_from(g, u, v));
}

static bool is_listed(ew_node_list list, ew_node u) {
    return list.count > 0 && (*list.nodes == u || is_listed((ew_node_list){list.nodes + 1, list.count - 1}, u));
}

static void check_tree(ew_task *t, const ew_graph *g, ew_node_list sources, ew_path_tree tree, const double *expected) {
    ew_node *root;
    assert_ok(ew_path_tree_roots(t, &tree, g->n, &root));
    for (ew_node v = 0; v < g->n; v++) {
        ew_node u = tree.previous[v];
        assert_true(tree.distance[v] == expected[v]);
        if (expected[v] == INFINITY)
            assert_true(u == EW_NONE && root[v] == EW_NONE);
        else if (u == EW_NONE)
            assert_true(root[v] == v && is_listed(sources, v) && expected[v] == 0);
        else
            assert_true(root[v] == root[u] && expected[u] + length_of_edge(g, u, v) == expected[v]);
    }
}

static void trees_are_shortest_and_the_same_on_any_threads(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 168; seed++) {
        ew_edge_list edges = random_edges(t, seed, seed % 5 ? 60 : 900, seed % KINDS);
        ew_graph g = graph_of(t, edges, false), reversed = graph_of(t, edges, true);
        ew_node_list sources = some_sources(t, seed, g.n);
        ew_path_tree trees[2];
        for (unsigned i = 0; i < 2; i++) {
            t->threads = 1 + 2 * i;
            assert_ok(ew_shortest_path_tree(t, &g, &reversed, NULL, sources, &trees[i]));
        }
        check_tree(t, &g, sources, trees[1], relax_until_settled(t, &g, sources));
        assert_memory_equal(trees[0].previous, trees[1].previous, g.n * sizeof(ew_node));
    }
}

/* A dense core, with nodes of ever fewer edges around it, which lie beyond the horizon. */
static void a_dense_graph_loses_nothing_to_the_horizon(void **state) {
    ew_task *t = *state;
    enum { N = 500, M = 12000 };
    static ew_node ends[2][M];
    static double values[M];
    for (uint64_t seed = 0; seed < 24; seed++) {
        ew_random r = ew_random_stream(seed, 0);
        for (size_t e = 0; e < M; e++) {
            for (int end = 0; end < 2; end++)
                ends[end][e] = (ew_node)(N * pow(ew_random_unit(&r), 2));
            double x = ew_random_unit(&r);
            values[e] = seed % 3 == 0 ? floor(99 * x) : seed % 3 == 1 ? x : exp(9 * x);
        }
        ew_graph g = graph_of(
            t,
            (ew_edge_list){
                .n = N, .count = M, .sources = ends[0], .targets = ends[1], .values = values, .take_min = true},
            false);
        ew_node_list sources = some_sources(t, seed * 19, N);
        ew_path_tree tree;
        ew_graph light;
        assert_true(ew_light_edge_limit(&g) > 0);
        assert_ok(ew_light_edges(t, &g, ew_light_edge_limit(&g), &light));
        assert_ok(ew_shortest_path_tree(t, &g, &g, seed % 4 ? &light : NULL, sources, &tree));
        check_tree(t, &g, sources, tree, relax_until_settled(t, &g, sources));
    }
}

/* Each leaf lies beyond the window of the one before, so the buckets would take quadratic time. */
static void the_heap_takes_over_from_lengths_that_defeat_the_buckets(void **state) {
    ew_task *t = *state;
    enum { N = 3000 };
    static ew_node from[N], to[N];
    static double values[N];
    for (ew_node u = 0; u < N; u++) {
        from[u] = u < N / 3 ? 0 : u;
        to[u] = u + 1;
        values[u] = u < N / 3 ? 1e9 * (u + 1) : 1;
    }
    ew_graph g =
        graph_of(t, (ew_edge_list){.n = N + 1, .count = N, .sources = from, .targets = to, .values = values}, false);
    ew_node_list source = {from, 1};
    ew_path_tree tree;
    assert_ok(ew_shortest_path_tree(t, &g, &g, NULL, source, &tree));
    check_tree(t, &g, source, tree, relax_until_settled(t, &g, source));
}

static void a_path_to_one_target_is_shortest_and_repeats_no_node(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 168; seed++) {
        ew_edge_list edges = random_edges(t, seed, seed % 5 ? 40 : 300, seed % KINDS);
        ew_graph g = graph_of(t, edges, false), reversed = graph_of(t, edges, true);
        ew_node_list sources = some_sources(t, seed, g.n), path;
        const double *expected = relax_until_settled(t, &g, sources);
        for (ew_node v = 0; v < g.n; v += 1 + g.n / 16) {
            assert_ok(ew_shortest_path(t, &g, &reversed, sources, v, &path));
            assert_true((path.count == 0) == (expected[v] == INFINITY));
            if (path.count == 0)
                continue;
            double length = 0;
            for (size_t i = 1; i < path.count; i++) {
                length += length_of_edge(&g, path.nodes[i - 1], path.nodes[i]);
                assert_false(is_listed((ew_node_list){path.nodes, i}, path.nodes[i]));
            }
            assert_true(is_listed(sources, *path.nodes) && path.nodes[path.count - 1] == v);
            assert_true(fabs(length - expected[v]) <= 1e-13 * expected[v]);
        }
    }
}

/* Potentials make lengths negative without changing any cycle's. One edge is then made shorter, which may. */
static void negative_lengths_give_a_tree_or_a_negative_cycle(void **state) {
    ew_task *t = *state;
    unsigned cycles = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        ew_edge_list edges = random_edges(t, seed, 50, TIED);
        for (size_t e = 0; e < edges.count; e++)
            ((double *)edges.values)[e] +=
                (double)(edges.sources[e] * 7 % 11) - edges.targets[e] * 7 % 11 - (e == seed % 9) * 4;
        edges.directed = edges.loops = true;
        ew_graph g = graph_of(t, edges, false);
        ew_node_list sources = some_sources(t, seed, g.n), cycle;
        ew_path_tree tree;
        if (edges.count == 0)
            continue;
        assert_ok(ew_bellman_ford(t, &g, sources, &tree, &cycle));
        const double *expected = relax_until_settled(t, &g, sources);
        double length = 0;
        for (size_t i = 0; i < cycle.count; i++)
            length += length_of_edge(&g, cycle.nodes[i], cycle.nodes[(i + 1) % cycle.count]);
        assert_true(expected ? cycle.count == 0 : length < 0);
        if (expected)
            check_tree(t, &g, sources, tree, expected);
        cycles += !expected;
    }
    assert_in_range(cycles, 20, 280);
}

static void arrivals_are_the_earliest_along_rising_times(void **state) {
    ew_task *t = *state;
    const int64_t epoch = INT64_C(1) << 60; /* doubles could not tell such times apart */
    for (uint64_t seed = 0; seed < 120; seed++) {
        ew_edge_list edges = random_edges(t, seed, 40, FRACTIONS);
        int64_t *time = must_alloc(t, edges.count, sizeof *time), *arrival = must_alloc(t, edges.n, sizeof *arrival);
        for (size_t e = 0; e < edges.count; e++)
            time[e] = epoch + (int64_t)(edges.values[e] * 8);
        ew_node_list sources = some_sources(t, seed, edges.n);
        for (ew_node u = 0; u < edges.n; u++)
            arrival[u] = is_listed(sources, u) ? 0 : INT64_MAX;
        for (size_t i = 0; i < 8 * edges.count; i++) {
            size_t e = i % edges.count;
            ew_node ends[2] = {edges.sources[e], edges.targets[e]};
            for (int from = 0; from <= !edges.directed; from++)
                if (arrival[ends[from]] < time[e])
                    arrival[ends[!from]] = EW_MIN(arrival[ends[!from]], time[e]);
        }
        ew_timeline timeline;
        ew_path_tree tree;
        size_t *row;
        assert_ok(ew_timeline_of(t, edges.sources, edges.targets, &(ew_column){"time", EW_I64, .values = time},
                                 edges.count, &timeline));
        assert_ok(ew_earliest_arrival(t, &timeline, edges.n, true, !edges.directed, sources, &tree, &row));
        for (ew_node v = 0; v < edges.n; v++) {
            ew_node u = tree.previous[v];
            if (u == EW_NONE) {
                assert_true(row[v] == EW_NO_ROW && arrival[v] == (tree.distance[v] == 0 ? 0 : INT64_MAX));
                continue;
            }
            assert_true(time[row[v]] == arrival[v] && arrival[u] < arrival[v] &&
                        tree.distance[v] == tree.distance[u] + 1);
            assert_int_equal(edges.sources[row[v]] ^ edges.targets[row[v]], u ^ v);
        }
    }
}

UNIT_TESTS(UNIT_TEST(a_dense_graph_loses_nothing_to_the_horizon),
           UNIT_TEST(trees_are_shortest_and_the_same_on_any_threads),
           UNIT_TEST(the_heap_takes_over_from_lengths_that_defeat_the_buckets),
           UNIT_TEST(a_path_to_one_target_is_shortest_and_repeats_no_node),
           UNIT_TEST(negative_lengths_give_a_tree_or_a_negative_cycle),
           UNIT_TEST(arrivals_are_the_earliest_along_rising_times))
