#include "core/base/grain.h"
#include "core/structure/truss.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

/* For k = 3, 4 and so on, removes edges in fewer than k - 2 triangles until there are none. */
ORACLE static uint32_t *truss_by_definition(ew_task *t, const ew_graph *g) {
    size_t n = g->n;
    uint32_t *truss = must_alloc(t, ew_entries(g), sizeof *truss);
    bool *linked = must_alloc(t, n * n, sizeof *linked);
    for (ew_node u = 0; u < n; u++)
        for (uint32_t i = 0; i < ew_degree(g, u); i++)
            linked[u * n + ew_neighbors(g, u)[i]] = true;
    for (size_t k = 3, left = ew_entries(g); left > 0;) {
        size_t before = left;
        for (ew_node u = 0; u < n; u++)
            for (ew_node v = 0; v < u; v++) {
                size_t triangles = 0;
                for (size_t w = 0; linked[u * n + v] && w < n; w++)
                    triangles += linked[u * n + w] & linked[v * n + w];
                if (linked[u * n + v] && triangles < k - 2) {
                    linked[u * n + v] = linked[v * n + u] = false;
                    truss[ew_entry_from(g, u, v)] = truss[ew_entry_from(g, v, u)] = (uint32_t)k - 1;
                    left -= 2;
                }
            }
        k += left == before;
    }
    return truss;
}

static void check_truss(ew_task *t, const ew_graph *g) {
    uint32_t *truss = must_alloc(t, ew_entries(g), sizeof *truss), largest, expected = 0;
    assert_ok(ew_truss_numbers(t, g, truss, &largest));
    assert_memory_equal(truss, truss_by_definition(t, g), ew_entries(g) * sizeof *truss);
    for (uint64_t entry = 0; entry < ew_entries(g); entry++)
        expected = EW_MAX(expected, truss[entry]);
    assert_int_equal(largest, expected);
}

static void small_graphs_match_the_definition(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(200, 60); seed++)
        check_truss(t, view_of(t, random_dataset(t, seed, 60, 0)));
}

static void a_graph_with_hubs_does_too(void **state) {
    ew_task *t = *state;
    enum { NODES = 400, EDGES = 6000 };
    ew_node *ends = must_alloc(t, 2 * EDGES, sizeof *ends);
    ew_random random = {0};
    for (size_t i = 0; i < 2 * EDGES; i++)
        ends[i] = ew_random_below(&random, 1 + ew_random_below(&random, 1 + ew_random_below(&random, NODES)));
    ew_graph g;
    assert_ok(ew_graph_from_edges(t, &(ew_edge_list){NODES, EDGES, ends, ends + EDGES}, &g));
    check_truss(t, &g);
}

UNIT_TESTS(UNIT_TEST(small_graphs_match_the_definition), UNIT_TEST(a_graph_with_hubs_does_too))
