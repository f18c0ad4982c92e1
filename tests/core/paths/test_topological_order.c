#include "core/paths/topological_order.h"
#include "tests/support/unit.h"

/* Relaxes every edge n times. A level that reaches n shows a cycle. */
static bool longest_paths(const ew_graph *g, int64_t *level) {
    bool acyclic = true;
    for (ew_node round = 0; round < g->n; round++)
        for (ew_node u = 0; u < g->n; u++)
            for (const ew_node *v = ew_neighbors(g, u); v < ew_neighbors(g, u + 1); v++) {
                level[*v] = EW_MAX(level[*v], level[u] + 1);
                acyclic &= level[*v] < g->n;
            }
    return acyclic;
}

static void check_order(ew_task *t, const ew_edge_list *edges) {
    ew_graph g, reversed;
    ew_edge_list turned = *edges;
    EW_SWAP(turned.sources, turned.targets);
    assert_ok(ew_graph_from_edges(t, edges, &g));
    assert_ok(ew_graph_from_edges(t, &turned, &reversed));
    int64_t *level = must_alloc(t, 3 * (size_t)g.n, sizeof *level);
    ew_topology order = {level + g.n, level + 2 * (size_t)g.n};
    assert_ok(ew_topological_order(t, &g, &reversed, &order));
    assert_int_equal(order.cycle.count == 0, longest_paths(&g, level));
    for (size_t i = 0; i < order.cycle.count; i++)
        assert_true(ew_has_edge(&g, order.cycle.nodes[i], order.cycle.nodes[(i + 1) % order.cycle.count]));
    for (ew_node u = 0; order.cycle.count == 0 && u < g.n; u++) {
        int64_t before = 0;
        for (ew_node v = 0; v < g.n; v++)
            before += level[v] < level[u] || (level[v] == level[u] && v < u);
        assert_int_equal(order.level[u], level[u]);
        assert_int_equal(order.position[u], before);
        assert_true(level[u] < order.levels);
    }
}

/* Edges follow a hidden order, but for two of them with odd seeds. */
static void random_graphs_match_the_oracle(void **state) {
    ew_task *t = *state;
    enum { NODES = 61, MAX_EDGES = 200 };
    for (uint64_t seed = 0; seed < 200; seed++) {
        ew_random random = {seed};
        ew_node sources[MAX_EDGES], targets[MAX_EDGES], stride = 1 + ew_random_below(&random, NODES - 1);
        size_t count = ew_random_below(&random, MAX_EDGES);
        for (size_t i = 0; i < count; i++) {
            ew_node late = 1 + ew_random_below(&random, NODES - 1);
            sources[i] = ew_random_below(&random, seed % 2 && i < 2 ? NODES : late) * stride % NODES;
            targets[i] = late * stride % NODES;
        }
        check_order(t, &(ew_edge_list){NODES, count, sources, targets, .directed = true, .loops = true});
    }
}

UNIT_TESTS(UNIT_TEST(random_graphs_match_the_oracle))
