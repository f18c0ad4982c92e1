#include "core/catalog/edge_result.h"
#include "tests/support/catalog.h"

const size_t ew_max_grain = 64;

/* Whether a stored edge is the first of its pair. */
ORACLE static bool is_first(const ew_dataset *d, size_t edge, bool directed) {
    const ew_node *sources = ew_sources(d), *targets = ew_targets(d);
    for (size_t e = 0; e < edge; e++)
        if ((sources[e] == sources[edge] && targets[e] == targets[edge]) ||
            (!directed && sources[e] == targets[edge] && targets[e] == sources[edge]))
            return false;
    return true;
}

static void check_rows(ew_task *t, const ew_dataset *d, ew_view_spec spec, bool heavy_only) {
    const ew_graph *g = view_as(t, d, spec);
    uint8_t *heavy = must_alloc(t, ew_entries(g), 1);
    for (uint64_t entry = 0; entry < ew_entries(g); entry++)
        heavy[entry] = g->values[entry] > 2;
    ew_result out;
    const uint64_t *entries;
    assert_ok(ew_result_open(t, &out));
    assert_ok(ew_start_edge_result(t, &(ew_input){.dataset = d, .spec = spec, .graph = g}, heavy_only ? heavy : NULL,
                                   &out, &entries));
    assert_ok(ew_add_entry_numbers(t, &out, "weight", entries, g->values));
    assert_ok(ew_add_entry_flags(t, &out, "heavy", entries, heavy));
    assert_ok(ew_add_entry_counts(t, &out, "head", entries, g->targets));
    size_t row = 0;
    for (size_t e = 0; e < d->edges.rows; e++) {
        ew_node u = ew_sources(d)[e], v = ew_targets(d)[e];
        bool turned = g->directed && spec.direction == EW_REVERSED;
        uint64_t entry = turned ? ew_entry_from(g, v, u) : ew_entry_from(g, u, v);
        if ((u == v && !spec.loops) || !is_first(d, e, g->directed) || (heavy_only && !heavy[entry]))
            continue;
        assert_true(row < out.table.rows);
        assert_int_equal(((const ew_node *)column_of(&out, "source")->values)[row], u);
        assert_int_equal(((const ew_node *)column_of(&out, "target")->values)[row], v);
        assert_true(number_at(&out, "weight", row) == g->values[entry]);
        assert_true(number_at(&out, "heavy", row) == heavy[entry]);
        assert_true(number_at(&out, "head", row++) == g->targets[entry]);
    }
    assert_int_equal(row, out.table.rows);
}

static void each_pair_has_one_row_as_it_was_first_stored(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 48; seed++) {
        const ew_dataset *d = random_dataset(t, seed / 2, 30, WEIGHTED | (seed % 2 ? DIRECTED : 0));
        for (ew_direction direction = EW_STORED; direction <= EW_UNDIRECTED; direction++)
            for (int flags = 0; flags < 4; flags++)
                check_rows(t, d, (ew_view_spec){direction, "weight", .loops = flags & 1}, flags & 2);
    }
}

UNIT_TESTS(UNIT_TEST(each_pair_has_one_row_as_it_was_first_stored))
