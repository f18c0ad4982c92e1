/* Tables of distances and eccentricities against Floyd and Warshall; the k shortest paths against a list of all. */
#include <stdlib.h>

#include "core/paths/distances.h"
#include "core/paths/eccentricity.h"
#include "core/paths/k_shortest_paths.h"
#include "tests/support/all_pairs.h"

static double distance_in(const all_pairs *a, ew_node u, ew_node v) {
    return u == v ? 0 : a->distance[u * a->n + v];
}

static ew_node_list every_nth(ew_task *t, size_t n, size_t step) {
    ew_node *nodes = must_alloc(t, n, sizeof *nodes);
    size_t count = 0;
    for (size_t u = 0; u < n; u += step)
        nodes[count++] = (ew_node)(n - 1 - u);
    return (ew_node_list){nodes, count};
}

static void check_distances(ew_task *t, const all_pairs *a, size_t source_step, size_t target_step) {
    ew_node_list sources = every_nth(t, a->n, source_step), targets = every_nth(t, a->n, target_step);
    double *distance = must_alloc(t, sources.count * targets.count, sizeof *distance);
    assert_ok(ew_distances(t, a->graph, a->reversed, sources, targets, distance));
    for (size_t i = 0; i < sources.count; i++)
        for (size_t j = 0; j < targets.count; j++)
            assert_true(*distance++ == distance_in(a, sources.nodes[i], targets.nodes[j]));
}

static void check_eccentricities(ew_task *t, const all_pairs *a) {
    ew_components c;
    double *eccentricity = must_alloc(t, a->n, sizeof *eccentricity);
    assert_ok(ew_strong_components(t, a->graph, &c));
    assert_ok(ew_eccentricity(t, a->graph, a->reversed, &c, eccentricity));
    for (ew_node u = 0; u < a->n; u++) {
        double expected = 0;
        for (ew_node v = 0; v < a->n; v++)
            if (distance_in(a, u, v) + distance_in(a, v, u) < INFINITY)
                expected = EW_MAX(expected, distance_in(a, u, v));
        assert_true(eccentricity[u] == expected);
    }
}

static void distances_and_eccentricities_are_exact(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 84; seed++) {
        all_pairs a = solve_all_pairs(t, random_dataset(t, seed, UNLESS_SEEKING_RACES(170, 110), seed / 6 % 4));
        check_distances(t, &a, 1, 1);
        check_distances(t, &a, 1, 2);
        check_distances(t, &a, 20, 30);
        check_distances(t, &a, 1000, 40);
        check_eccentricities(t, &a);
    }
}

/* Some have a chord, so that bounds must settle them; and some one edge that is longer than all the rest together. */
static void rings_have_exact_eccentricities(void **state) {
    ew_task *t = *state;
    for (unsigned seed = 0; seed < 24; seed++) {
        unsigned flags = seed % 4, n = 67 + seed / 4;
        ew_buffer edges = {0};
        for (unsigned u = 0; u < n + (seed / 8 == 2); u++) {
            unsigned from = u * 59 % n, to = (u + 1 + (u == n)) * 59 % n;
            assert_ok(ew_buffer_printf(t, &edges, "%u%c%u", from, flags & DIRECTED ? '>' : '-', to));
            assert_ok(flags & WEIGHTED ? ew_buffer_printf(t, &edges, ":%u ", u == 9 && seed / 8 == 1 ? 9999 : u * u % 7)
                                       : ew_buffer_printf(t, &edges, " "));
        }
        all_pairs a = solve_all_pairs(t, dataset_of(t, edges.data));
        check_eccentricities(t, &a);
    }
}

static void list_lengths(ew_task *t, const ew_graph *g, ew_node u, ew_node target, unsigned visited, double length,
                         ew_buffer *lengths) {
    if (u == target)
        assert_ok(ew_buffer_add(t, lengths, &length, sizeof length));
    for (uint64_t e = g->offsets[u]; u != target && e < g->offsets[u + 1]; e++)
        if (!(visited >> g->targets[e] & 1))
            list_lengths(t, g, g->targets[e], target, visited | 1U << u, length + ew_value(g, e), lengths);
}

static int by_length(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check_path(const ew_graph *g, const ew_ranked_paths *r, size_t i, ew_node source, ew_node target) {
    const ew_node *nodes = r->nodes + r->offsets[i];
    size_t count = r->offsets[i + 1] - r->offsets[i];
    unsigned visited = 1U << source;
    double length = 0;
    for (size_t j = 1; j < count; visited |= 1U << nodes[j++]) {
        assert_true(ew_has_edge(g, nodes[j - 1], nodes[j]) && !(visited >> nodes[j] & 1));
        length += ew_value(g, ew_entry_from(g, nodes[j - 1], nodes[j]));
    }
    assert_true(nodes[0] == source && nodes[count - 1] == target && length == r->distance[i]);
    for (size_t j = 0; j < i; j++)
        assert_false(r->offsets[j + 1] - r->offsets[j] == count &&
                     memcmp(r->nodes + r->offsets[j], nodes, count * sizeof *nodes) == 0);
}

static void the_k_shortest_paths_head_the_list_of_all(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 600; seed++) {
        const ew_dataset *d = random_dataset(t, seed, 10, seed / 7 % 4);
        for (size_t e = 0; d->weight && seed % 5 == 0 && e < d->edges.rows; e += 2)
            ((double *)ew_table_find(&d->edges, d->weight)->values)[e] = 0;
        const ew_graph *g = lengths_of(t, d, EW_STORED);
        ew_node source = (ew_node)(seed % g->n), target = (ew_node)(seed / 3 % g->n);
        size_t k = seed % 2 ? 300 : 7;
        ew_buffer all = {0};
        ew_ranked_paths r;
        assert_ok(ew_buffer_reserve(t, &all, 0));
        list_lengths(t, g, source, target, 0, 0, &all);
        qsort(all.data, all.size / sizeof(double), sizeof(double), by_length);
        assert_ok(ew_k_shortest_paths(t, g, lengths_of(t, d, EW_REVERSED), source, target, k, &r));
        assert_int_equal(r.count, EW_MIN(k, all.size / sizeof(double)));
        assert_memory_equal(r.distance, all.data, r.count * sizeof(double));
        for (size_t i = 0; i < r.count; i++)
            check_path(g, &r, i, source, target);
    }
}

UNIT_TESTS(UNIT_TEST(distances_and_eccentricities_are_exact), UNIT_TEST(rings_have_exact_eccentricities),
           UNIT_TEST(the_k_shortest_paths_head_the_list_of_all))
