#include "core/flow/max_flow.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = 64;

/* The least capacity of all cuts; and the nodes that lie on the target's side in every cut of that capacity. */
ORACLE static double least_cut(const ew_graph *g, ew_node source, ew_node target, uint32_t *near_target) {
    double least = INFINITY;
    for (uint32_t side = 0; side < 1U << g->n; side++) {
        if (side >> source & 1 || !(side >> target & 1))
            continue;
        double capacity = 0;
        for (ew_node u = 0; u < g->n; u++)
            for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++)
                capacity += !(side >> u & 1) && side >> g->targets[entry] & 1 ? ew_value(g, entry) : 0;
        *near_target = capacity < least ? side : capacity == least ? *near_target & side : *near_target;
        least = fmin(least, capacity);
    }
    return least;
}

/* Takes off the nodes that no flow enters, again and again, which leaves none unless some runs in a circle. */
ORACLE static void check_acyclic(ew_task *t, const ew_graph *g, const ew_flow *f) {
    uint32_t *entering = must_alloc(t, g->n, sizeof *entering), count = 0;
    ew_node *order = must_alloc(t, g->n, sizeof *order);
    for (uint64_t entry = 0; entry < ew_entries(g); entry++)
        entering[g->targets[entry]] += f->flow[entry] > 0;
    for (ew_node u = 0; u < g->n; u++)
        if (entering[u] == 0)
            order[count++] = u;
    for (uint32_t i = 0; i < count; i++)
        for (uint64_t entry = g->offsets[order[i]]; entry < g->offsets[order[i] + 1]; entry++)
            if (f->flow[entry] > 0 && --entering[g->targets[entry]] == 0)
                order[count++] = g->targets[entry];
    assert_int_equal(count, g->n);
}

/* A flow that fills a cut is a largest one. */
ORACLE static void check_flow(ew_task *t, const ew_graph *g, ew_node source, ew_node target, const ew_flow *f,
                              double slack) {
    double *gain = must_alloc(t, g->n, sizeof *gain), cut = 0;
    bool *reached = must_alloc(t, g->n, sizeof *reached);
    for (ew_node u = 0; u < g->n; u++)
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
            ew_node v = g->targets[entry];
            assert_true(f->flow[entry] <= ew_value(g, entry));
            assert_true(g->directed ? f->flow[entry] >= 0 : f->flow[entry] == -f->flow[ew_entry_from(g, v, u)]);
            gain[u] -= fmax(f->flow[entry], 0);
            gain[v] += fmax(f->flow[entry], 0);
            cut += f->in_cut[entry] ? ew_value(g, entry) : 0;
        }
    for (ew_node u = 0; u < g->n; u++)
        assert_true(fabs(gain[u] - ((u == target) - (u == source)) * f->value) <= slack * f->value);
    assert_true(fabs(cut - (g->directed ? 1 : 2) * f->value) <= slack * f->value);
    reached[source] = true;
    for (bool more = true; more;) {
        more = false;
        for (ew_node u = 0; u < g->n; u++)
            for (uint64_t entry = g->offsets[u]; reached[u] && entry < g->offsets[u + 1]; entry++)
                if (!f->in_cut[entry] && !reached[g->targets[entry]])
                    more = reached[g->targets[entry]] = true;
    }
    assert_false(reached[target]);
    check_acyclic(t, g, f);
}

/* Capacities by turns: none, whole, fractions, and of any size that a view allows. */
static void check_random(ew_task *t, uint64_t seed, ew_node most) {
    ew_scope scope = ew_scope_open(t);
    ew_dataset *d = random_dataset(t, seed / 8, most, WEIGHTED | (seed & 4 ? DIRECTED : 0));
    ew_random r = ew_random_stream(seed, 0);
    unsigned kind = seed % 4;
    double *weights = ew_table_find(&d->edges, "weight")->values;
    for (size_t e = 0; kind > 1 && e < d->edges.rows; e++)
        weights[e] = kind == 2 ? ew_random_unit(&r) : pow(10, 460 * ew_random_unit(&r) - 320);
    ew_view_spec spec = {.column = kind ? "weight" : NULL};
    const ew_graph *g = view_as(t, d, spec);
    ew_node source = ew_random_below(&r, g->n), target = ew_random_below(&r, g->n);
    ew_flow f;
    uint32_t near_target = 0;
    if (source != target) {
        assert_ok(ew_max_flow(t, g, view_as(t, d, ew_view_reversed(spec)), source, target, &f));
        check_flow(t, g, source, target, &f, kind > 1 ? 1e-10 : 0);
    }
    if (source != target && g->n <= 10) {
        assert_true(fabs(least_cut(g, source, target, &near_target) - f.value) <= 1e-10 * f.value);
        for (ew_node u = 0; kind < 2 && u < g->n; u++)
            for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
                int step = (int)(near_target >> g->targets[entry] & 1) - (int)(near_target >> u & 1);
                assert_int_equal(f.in_cut[entry], g->directed ? step > 0 : step != 0);
            }
    }
    ew_scope_close(t, scope);
}

static void the_value_is_that_of_the_least_cut(void **state) {
    for (uint64_t seed = 0; seed < SIZED(4000, 400); seed++)
        check_random(*state, seed, 10);
}

static void larger_flows_fill_their_cuts(void **state) {
    for (uint64_t seed = 0; seed < SIZED(1600, 200); seed++)
        check_random(*state, seed, 200);
}

/* Across a grid, from a node that feeds its first row to one that drains its last, much flow has to turn back. */
static void flows_cross_a_grid(void **state) {
    ew_task *t = *state;
    enum { SIDE = 16 };
    for (uint64_t seed = 0; seed < SIZED(40, 8); seed++) {
        ew_random r = ew_random_stream(seed, 0);
        ew_buffer text = {0};
        char link = seed % 2 ? '>' : '-';
        assert_ok(ew_buffer_printf(t, &text, "s t"));
        for (int i = 0; i < SIDE; i++)
            assert_ok(ew_buffer_printf(t, &text, " s%c%d:1e30 %d%ct:1e30", link, i, SIDE * SIDE - 1 - i, link));
        for (int u = 0; u < SIDE * SIDE; u++)
            for (int way = 0; way < 4; way++) {
                int v = u + (int[]){1, -1, SIDE, -SIDE}[way];
                if (v >= 0 && v < SIDE * SIDE)
                    assert_ok(ew_buffer_printf(t, &text, " %d%c%d:%d", u, link, v, (int)ew_random_below(&r, 100)));
            }
        const ew_dataset *d = dataset_of(t, text.data);
        ew_flow f;
        assert_ok(ew_max_flow(t, view_of(t, d), view_as(t, d, (ew_view_spec){EW_REVERSED, "weight"}), 0, 1, &f));
        check_flow(t, view_of(t, d), 0, 1, &f, 0);
    }
}

/* The source feeds every node of a trunk, so its arcs lead to all distances from the target. */
static void many_feeders_share_a_trunk(void **state) {
    ew_task *t = *state;
    enum { TRUNK = 100 };
    for (uint64_t seed = 0; seed < 40; seed++) {
        ew_random r = ew_random_stream(seed, 0);
        ew_buffer text = {0};
        char link = seed % 2 ? '>' : '-';
        assert_ok(ew_buffer_printf(t, &text, "s t %d%ct:%d", TRUNK, link, 8 * (int)seed + 20));
        for (int u = 0; u < TRUNK; u++)
            assert_ok(ew_buffer_printf(t, &text, " s%c%d:%d %d%c%d:%d", link, u, 1 + (int)ew_random_below(&r, 4), u,
                                       link, u + 1, 2 * u + (int)ew_random_below(&r, 200)));
        const ew_dataset *d = dataset_of(t, text.data);
        ew_flow f;
        assert_ok(ew_max_flow(t, view_of(t, d), view_as(t, d, (ew_view_spec){EW_REVERSED, "weight"}), 0, 1, &f));
        check_flow(t, view_of(t, d), 0, 1, &f, 0);
    }
}

UNIT_TESTS(UNIT_TEST(many_feeders_share_a_trunk), UNIT_TEST(the_value_is_that_of_the_least_cut),
           UNIT_TEST(larger_flows_fill_their_cuts), UNIT_TEST(flows_cross_a_grid))
