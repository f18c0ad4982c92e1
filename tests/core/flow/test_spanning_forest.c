#include "core/flow/spanning_forest.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = 64;

/* Kruskal's method, for lengths from 1 to 4. It meets equal edges in the order of their ends. */
ORACLE static uint8_t *by_kruskal(ew_task *t, const ew_graph *g, bool maximum) {
    uint8_t *chosen = must_alloc(t, ew_entries(g), 1);
    uint32_t *tree = must_alloc(t, g->n, sizeof *tree);
    for (ew_node u = 0; u < g->n; u++)
        tree[u] = u;
    for (int step = 1; step <= 4; step++)
        for (ew_node u = 0; u < g->n; u++)
            for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
                uint32_t from = tree[u], to = tree[g->targets[entry]];
                if (from == to || ew_value(g, entry) != (maximum ? 5 - step : step))
                    continue;
                chosen[entry] = chosen[ew_entry_from(g, g->targets[entry], u)] = true;
                for (ew_node v = 0; v < g->n; v++)
                    tree[v] = tree[v] == from ? to : tree[v];
            }
    return chosen;
}

static void the_forest_is_kruskals(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(200, 40); seed++) {
        const ew_dataset *d = random_dataset(t, seed, 300, WEIGHTED);
        const ew_graph *g = view_as(t, d, (ew_view_spec){.column = seed % 5 ? "weight" : NULL, .lengths = true});
        for (int maximum = 0; maximum < 2; maximum++) {
            uint8_t *chosen = must_alloc(t, ew_entries(g), 1);
            assert_ok(ew_spanning_forest(t, g, maximum, chosen));
            assert_memory_equal(chosen, by_kruskal(t, g, maximum), ew_entries(g));
        }
    }
}

UNIT_TESTS(UNIT_TEST(the_forest_is_kruskals))
