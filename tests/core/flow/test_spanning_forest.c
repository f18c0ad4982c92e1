#include "core/flow/spanning_forest.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = 64;

/* Kruskal's method, for whole lengths from -2 to 2. It meets equal edges in their order. */
ORACLE static bool *by_kruskal(ew_task *t, const ew_edge_list *edges, bool maximum) {
    bool *chosen = must_alloc(t, edges->count, sizeof *chosen);
    uint32_t *tree = must_alloc(t, edges->n, sizeof *tree);
    for (ew_node u = 0; u < edges->n; u++)
        tree[u] = u;
    for (int length = -2; length <= 2; length++)
        for (size_t e = 0; e < edges->count; e++) {
            uint32_t from = tree[edges->sources[e]], to = tree[edges->targets[e]];
            if (from == to || (edges->values ? edges->values[e] : 1) != (maximum ? -length : length))
                continue;
            chosen[e] = true;
            for (ew_node v = 0; v < edges->n; v++)
                tree[v] = tree[v] == from ? to : tree[v];
        }
    return chosen;
}

static void check_forest(ew_task *t, const ew_edge_list *edges, bool maximum) {
    const bool *chosen = by_kruskal(t, edges, maximum);
    ew_edge_list forest;
    size_t at = 0;
    assert_ok(ew_spanning_forest(t, edges, maximum, &forest));
    for (size_t e = 0; e < edges->count; e++)
        if (chosen[e]) {
            assert_true(at < forest.count);
            assert_true(forest.sources[at] == edges->sources[e] && forest.targets[at] == edges->targets[e]);
            assert_true(forest.values[at++] == (edges->values ? edges->values[e] : 1));
        }
    assert_int_equal(at, forest.count);
}

static void the_forest_is_kruskals(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(200, 40); seed++) {
        const ew_dataset *d = random_dataset(t, seed, 300, WEIGHTED);
        double *lengths = ew_table_find(&d->edges, "weight")->values;
        for (size_t e = 0; e < d->edges.rows; e++)
            lengths[e] -= 2;
        ew_edge_list edges = {d->node_ids.count, d->edges.rows, ew_sources(d), ew_targets(d),
                              seed % 5 ? lengths : NULL};
        check_forest(t, &edges, false);
        check_forest(t, &edges, true);
    }
}

UNIT_TESTS(UNIT_TEST(the_forest_is_kruskals))
