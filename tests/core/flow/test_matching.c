#include "core/flow/heaviest_matching.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = 64;

/* Finds the best matching within each set of nodes from those within smaller sets. */
ORACLE static double best_weight(ew_task *t, const ew_graph *g) {
    double *best = must_alloc(t, 1U << g->n, sizeof *best);
    for (uint32_t set = 1; set < 1U << g->n; set++) {
        ew_node u = (ew_node)__builtin_ctz(set);
        uint32_t rest = set & (set - 1);
        best[set] = best[rest];
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++)
            if (rest >> g->targets[entry] & 1)
                best[set] = fmax(best[set], ew_value(g, entry) + best[rest ^ 1U << g->targets[entry]]);
    }
    return best[(1U << g->n) - 1];
}

/* Bellman and Ford's method: gains settle unless some alternating path or cycle would make the matching heavier. A left
 * node's gain is what it is worth to have it free, and a right node's to have taken it. */
ORACLE static void check_no_gain(ew_task *t, const ew_graph *g, const uint8_t *side, const ew_node *mate) {
    double *gain = must_alloc(t, g->n, sizeof *gain);
    for (ew_node u = 0; u < g->n; u++)
        gain[u] = (side[u] == EW_LEFT_SIDE) == (mate[u] == EW_NONE) ? 0 : -INFINITY;
    for (ew_node round = 0, changes = 1; changes > 0; round++) {
        assert_true(round <= g->n);
        changes = 0;
        for (ew_node u = 0; u < g->n; u++)
            for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
                ew_node v = g->targets[entry];
                bool left = side[u] == EW_LEFT_SIDE;
                double after = gain[u] + (left ? 1 : -1) * ew_value(g, entry);
                if (left != (mate[u] == v) && after > gain[v] + 1e-9) {
                    gain[v] = after;
                    changes++;
                }
            }
    }
    for (ew_node u = 0; u < g->n; u++)
        assert_true((side[u] == EW_LEFT_SIDE) == (mate[u] == EW_NONE) || gain[u] <= 1e-9);
}

/* Weights by turns: none, whole, and fractions. */
static void check_random(ew_task *t, uint64_t seed, ew_node most) {
    ew_scope scope = ew_scope_open(t);
    ew_dataset *d = random_dataset(t, seed / 3, most, WEIGHTED);
    ew_random r = ew_random_stream(seed, 0);
    for (size_t e = 0; seed % 3 == 2 && e < d->edges.rows; e++)
        ((double *)ew_table_find(&d->edges, "weight")->values)[e] = (1 + ew_random_below(&r, 30)) / 10.0;
    const ew_graph *whole = view_as(t, d, (ew_view_spec){.column = seed % 3 ? "weight" : NULL});
    uint8_t *side = must_alloc(t, whole->n, 1);
    ew_node *mate = must_alloc(t, whole->n, sizeof *mate);
    for (ew_node u = 0; u < whole->n; u++)
        side[u] = (uint8_t)ew_random_below(&r, 2);
    ew_graph g;
    assert_ok(ew_edges_across(t, whole, side, &g));
    assert_ok(ew_heaviest_matching(t, &g, side, mate));
    double twice = 0;
    for (ew_node u = 0; u < g.n; u++)
        if (mate[u] != EW_NONE) {
            assert_true(mate[mate[u]] == u && side[u] != side[mate[u]] && ew_has_edge(whole, u, mate[u]));
            twice += ew_value(whole, ew_entry_from(whole, u, mate[u]));
        }
    if (g.n <= 12)
        assert_close(twice / 2, best_weight(t, &g), 1e-9);
    check_no_gain(t, &g, side, mate);
    ew_scope_close(t, scope);
}

static void no_matching_is_better(void **state) {
    for (uint64_t seed = 0; seed < SIZED(1800, 180); seed++)
        check_random(*state, seed, seed % 7 < 4 ? 12 : 300);
}

static void there_are_two_sides_or_an_odd_cycle(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        const ew_graph *g = view_of(t, random_dataset(t, seed, 40, 0));
        ew_two_sides s;
        assert_ok(ew_find_two_sides(t, g, &s));
        for (ew_node u = 0; s.side && u < g->n; u++)
            for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++)
                assert_int_equal(s.side[u] + s.side[g->targets[entry]], 1);
        uint64_t seen = 0;
        for (uint32_t i = 0; i < s.cycle_length; i++) {
            assert_true(ew_has_edge(g, s.odd_cycle[i], s.odd_cycle[(i + 1) % s.cycle_length]));
            seen |= 1ULL << s.odd_cycle[i];
        }
        assert_int_equal(__builtin_popcountll(seen), s.cycle_length);
        assert_int_equal(s.cycle_length % 2, !s.side);
    }
}

UNIT_TESTS(UNIT_TEST(no_matching_is_better), UNIT_TEST(there_are_two_sides_or_an_odd_cycle))
