#include "core/base/random.h"
#include "core/community/leiden.h"
#include "core/graph/csr.h"
#include "tests/support/unit.h"

/* Newman's sum over all pairs. */
static double modularity_of(ew_task *t, const ew_graph *g, const uint32_t *community, double resolution) {
    double *strength = must_alloc(t, g->n, sizeof *strength), total = 0, sum = 0;
    for (ew_node u = 0; u < g->n; u++)
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
            double weight = ew_value(g, entry) * (g->targets[entry] == u ? 2 : 1);
            strength[u] += weight;
            total += weight;
            sum += community[g->targets[entry]] == community[u] ? weight : 0;
        }
    for (ew_node u = 0; u < g->n; u++)
        for (ew_node v = 0; v < g->n; v++)
            sum -= community[u] == community[v] ? resolution * strength[u] * strength[v] / total : 0;
    return sum / total;
}

static void check_connected(ew_task *t, const ew_graph *g, const ew_components *found) {
    bool *seen = must_alloc(t, g->n, sizeof *seen);
    ew_node *queue = must_alloc(t, g->n, sizeof *queue);
    for (uint32_t c = 0; c < found->count; c++) {
        size_t count = 1;
        seen[queue[0] = found->nodes[found->begin[c]]] = true;
        for (size_t at = 0; at < count; at++)
            for (uint64_t entry = g->offsets[queue[at]]; entry < g->offsets[queue[at] + 1]; entry++)
                if (found->of[g->targets[entry]] == c && !seen[g->targets[entry]])
                    seen[queue[count++] = g->targets[entry]] = true;
        assert_int_equal(count, ew_component_size(found, c));
    }
}

static void check_no_move_pays(ew_task *t, const ew_graph *g, uint32_t *community, double resolution,
                               double modularity) {
    for (ew_node u = 0; u < g->n; u++) {
        uint32_t own = community[u];
        for (uint32_t i = 0; i <= ew_degree(g, u); i++) {
            community[u] = i < ew_degree(g, u) ? community[ew_neighbors(g, u)[i]] : g->n;
            assert_true(modularity_of(t, g, community, resolution) < modularity + 1e-7);
            community[u] = own;
        }
    }
}

static void communities_are_connected_and_locally_best(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 180; seed++) {
        const ew_dataset *d = random_dataset(t, seed, 30, seed / 6 % 2 ? WEIGHTED : 0);
        const ew_graph *g = view_as(t, d, (ew_view_spec){.column = d->weight, .loops = true});
        double resolution = (double[]){1, 0, 0.5, 1, 3}[seed % 5];
        ew_leiden_result found;
        assert_ok(ew_leiden(t, g, (ew_leiden_options){resolution, 100, seed}, &found));
        check_connected(t, g, &found.communities);
        if (ew_entries(g) == 0) {
            assert_true(isnan(found.modularity));
            continue;
        }
        assert_close(found.modularity, modularity_of(t, g, found.communities.of, resolution), 1e-12);
        check_no_move_pays(t, g, found.communities.of, resolution, found.modularity);
    }
}

static void planted_groups_are_found_alike_on_any_threads(void **state) {
    ew_task *t = *state;
    enum { GROUPS = 20, NODES = 10000, EDGES = 16 * NODES };
    ew_node *sources = must_alloc(t, 2 * EDGES, sizeof *sources), *targets = sources + EDGES;
    ew_random random = {0};
    for (size_t i = 0; i < EDGES; i++) {
        ew_node u = sources[i] = i % NODES, v = ew_random_below(&random, NODES);
        targets[i] = i / NODES < 4 ? v : v - v % GROUPS + u % GROUPS;
    }
    ew_graph g;
    ew_leiden_result found, rough[2];
    assert_ok(ew_graph_from_edges(t, &(ew_edge_list){NODES, EDGES, sources, targets}, &g));
    assert_ok(ew_leiden(t, &g, (ew_leiden_options){1, 2}, &found));
    assert_int_equal(found.communities.count, GROUPS);
    for (ew_node u = 0; u < NODES; u++)
        assert_int_equal(found.communities.of[u], u % GROUPS);
    for (int i = 0; i < 2; i++, t->threads = 1)
        assert_ok(ew_leiden(t, &g, (ew_leiden_options){30, 1}, &rough[i]));
    check_connected(t, &g, &rough[0].communities);
    assert_memory_equal(rough[0].communities.of, rough[1].communities.of, NODES * sizeof *found.communities.of);
}

static void the_default_is_repeated_by_asking_for_its_iterations(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        const ew_graph *g = view_of(t, random_dataset(t, seed, 300, 0));
        ew_leiden_result first, again;
        assert_ok(ew_leiden(t, g, (ew_leiden_options){1}, &first));
        assert_ok(ew_leiden(t, g, (ew_leiden_options){1, first.iterations}, &again));
        assert_memory_equal(first.communities.of, again.communities.of, g->n * sizeof *first.communities.of);
    }
}

static void levels_are_nested_and_connected(void **state) {
    ew_task *t = *state;
    size_t seen = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        const ew_graph *g = view_of(t, random_dataset(t, seed, 300, WEIGHTED));
        ew_leiden_result plain, found;
        assert_ok(ew_leiden(t, g, (ew_leiden_options){1}, &plain));
        assert_ok(ew_leiden(t, g, (ew_leiden_options){1, .levels = true}, &found));
        assert_memory_equal(plain.communities.of, found.communities.of, g->n * sizeof *plain.communities.of);
        ew_components above = found.communities, level;
        for (size_t i = found.levels.size / sizeof(uint32_t) / g->n; i-- > 0; above = level, seen++) {
            assert_ok(ew_components_of_labels(t, g->n, (uint32_t *)found.levels.data + i * g->n, &level));
            check_connected(t, g, &level);
            assert_true(level.count > above.count);
            for (ew_node u = 0; u < g->n; u++)
                assert_int_equal(above.of[u], above.of[level.nodes[level.begin[level.of[u]]]]);
        }
    }
    assert_true(seen > 12);
}

static void the_scale_of_the_weights_does_not_matter(void **state) {
    ew_task *t = *state;
    const char *graphs[] = {"a-b:9e149 b-c:1e149 c-d:9e149", "a-b:9e-300 b-c:1e-300 c-d:9e-300"};
    for (size_t i = 0; i < EW_COUNT(graphs); i++) {
        ew_leiden_result found;
        assert_ok(ew_leiden(t, view_of(t, dataset_of(t, graphs[i])), (ew_leiden_options){1, 2}, &found));
        assert_close(found.modularity, 18.0 / 19 - 0.5, 1e-12);
    }
}

UNIT_TESTS(UNIT_TEST(communities_are_connected_and_locally_best),
           UNIT_TEST(planted_groups_are_found_alike_on_any_threads),
           UNIT_TEST(the_default_is_repeated_by_asking_for_its_iterations), UNIT_TEST(levels_are_nested_and_connected),
           UNIT_TEST(the_scale_of_the_weights_does_not_matter))
