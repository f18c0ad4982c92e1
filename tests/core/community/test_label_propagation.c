#include "core/community/label_propagation.h"

#include "core/base/grain.h"
#include "core/paths/components.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

static ew_node *no_labels(ew_task *t, ew_node n) {
    return memset(must_alloc(t, n, sizeof(ew_node)), 0xff, n * sizeof(ew_node));
}

static double votes_for(const ew_graph *g, const ew_node *label, ew_node u, ew_node wanted) {
    double votes = 0;
    for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++)
        votes += label[g->targets[entry]] == wanted ? ew_value(g, entry) : 0;
    return votes;
}

static void every_node_ends_with_a_heaviest_label(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 216; seed++) {
        const ew_dataset *d = random_dataset(t, seed, 80, seed / 6 % 2 ? WEIGHTED : 0);
        const ew_graph *g = view_as(t, d, (ew_view_spec){.column = d->weight, .loops = true});
        bool given = seed / 12 % 3 > 0, fixed = seed / 12 % 3 > 1;
        ew_node *label = no_labels(t, g->n);
        bool *labelled = must_alloc(t, g->n, sizeof *labelled);
        ew_components parts;
        assert_ok(ew_weak_components(t, g, &parts));
        for (ew_node u = 0; given && u < g->n; u += 7) {
            label[u] = u % 21;
            labelled[parts.of[u]] = true;
        }
        assert_ok(ew_label_propagation(t, g, fixed, seed, label));
        for (ew_node u = 0; u < g->n; u++) {
            assert_true(labelled[parts.of[u]] ? label[u] % 7 == 0 && label[u] < 21 : parts.of[label[u]] == parts.of[u]);
            if (fixed && u % 7 == 0)
                assert_int_equal(label[u], u % 21);
            else
                for (uint32_t i = 0; i < ew_degree(g, u); i++)
                    assert_true(votes_for(g, label, u, label[u]) >=
                                votes_for(g, label, u, label[ew_neighbors(g, u)[i]]));
        }
    }
}

static void planted_groups_are_found_alike_on_any_threads(void **state) {
    ew_task *t = *state;
    enum { GROUPS = 40, NODES = 2000, EDGES = 16 * NODES };
    ew_node *sources = must_alloc(t, 2 * EDGES, sizeof *sources), *targets = sources + EDGES;
    ew_random random = {0};
    for (size_t i = 0; i < EDGES; i++) {
        ew_node u = sources[i] = i % NODES, v = ew_random_below(&random, NODES);
        targets[i] = i / NODES == 1 ? v : v - v % GROUPS + u % GROUPS;
    }
    for (size_t edges = 2 * NODES; edges <= EDGES; edges *= 8) {
        ew_graph g;
        ew_node *label[2] = {no_labels(t, NODES), no_labels(t, NODES)};
        assert_ok(ew_graph_from_edges(t, &(ew_edge_list){NODES, edges, sources, targets}, &g));
        for (int i = 0; i < 2; i++) {
            t->threads = i ? 3 : 1;
            assert_ok(ew_label_propagation(t, &g, false, 0, label[i]));
        }
        assert_memory_equal(label[0], label[1], NODES * sizeof(ew_node));
        for (ew_node u = 0; edges == EDGES && u < NODES; u++)
            assert_int_equal(label[0][u] % GROUPS, u % GROUPS);
    }
}

static void one_label_runs_down_a_long_path(void **state) {
    enum { N = 3000 };
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 1; u < N; u++)
        assert_ok(ew_buffer_printf(t, &edges, "%d-%d ", u - 1, u));
    ew_node *label = no_labels(t, N);
    label[0] = 0;
    assert_ok(ew_label_propagation(t, view_of(t, dataset_of(t, edges.data)), false, 0, label));
    for (ew_node u = 0; u < N; u++)
        assert_int_equal(label[u], 0);
}

static void a_tie_goes_to_the_label_with_more_nodes(void **state) {
    ew_task *t = *state;
    const ew_graph *g = view_of(t, dataset_of(t, "0-1 1-2 2-3"));
    for (uint64_t seed = 0; seed < 20; seed++) {
        ew_node label[] = {0, EW_NONE, 2, 2};
        assert_ok(ew_label_propagation(t, g, true, seed, label));
        assert_int_equal(label[1], 2);
    }
}

/* Each node prefers its next, so the last two decide. Given labels are all different, and travel in the same way. */
static void rising_weights_leave_one_label(void **state) {
    enum { N = 3000 };
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 1; u < N; u++)
        assert_ok(ew_buffer_printf(t, &edges, "%d-%d:%d ", u - 1, u, u));
    const ew_graph *g = view_of(t, dataset_of(t, edges.data));
    for (int given = 0; given < 2; given++) {
        ew_node *label = no_labels(t, N);
        for (ew_node u = 0; given && u < N; u++)
            label[u] = u;
        assert_ok(ew_label_propagation(t, g, false, 0, label));
        for (ew_node u = 0; u < N; u++)
            assert_true(label[u] == label[0] && label[u] >= N - 2);
    }
}

UNIT_TESTS(UNIT_TEST(rising_weights_leave_one_label), UNIT_TEST(every_node_ends_with_a_heaviest_label),
           UNIT_TEST(planted_groups_are_found_alike_on_any_threads), UNIT_TEST(one_label_runs_down_a_long_path),
           UNIT_TEST(a_tie_goes_to_the_label_with_more_nodes))
