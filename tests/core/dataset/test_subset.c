#include "core/base/grain.h"
#include "core/dataset/subset.h"
#include "tests/support/declared.h"
#include "tests/support/kept_rows.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

static uint8_t *lots_from(ew_task *t, const ew_table *table, int least) {
    uint8_t *keep = must_alloc(t, table->rows, 1);
    for (size_t row = 0; row < table->rows; row++)
        keep[row] = ew_element_number(ew_table_find(table, "lot"), row) >= least;
    return keep;
}

static void check_cells(const ew_column *c, const ew_column *expected, size_t first, size_t count) {
    size_t size = ew_type_size(c->type);
    require(memcmp(c->values, (char *)expected->values + first * size, count * size) == 0, "%s differs", c->name);
    for (size_t row = 0; row < count; row++)
        require(ew_is_null(c, row) == ew_is_null(expected, first + row), "the nulls of %s differ", c->name);
}

/* The edges are more than one slice, and many blocks. */
static void columns_and_their_slices_have_the_rows_that_stay(void **state) {
    enum { NODES = 1000, EDGES = EW_SLICE_ROWS + 10001 };
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(4, 2); seed++) {
        ew_random r = ew_random_stream(seed, 1);
        ew_node *sources = must_alloc(t, EDGES, sizeof *sources), *targets = must_alloc(t, EDGES, sizeof *targets);
        uint8_t *flags = must_alloc(t, EDGES, 1), *nulls = must_alloc(t, EDGES, 1);
        for (size_t e = 0; e < EDGES; e++) {
            sources[e] = (ew_node)(e / 20000); /* so whole blocks go with one node */
            targets[e] = (ew_node)ew_random_below(&r, NODES);
            nulls[e] = ew_random_below(&r, 50) == 0;
            flags[e] = !nulls[e] && e % 3;
        }
        ew_strings ids;
        ew_dataset d, stored, part;
        ew_subset subset;
        int for_nodes = seed % 2 ? 5 : 0, for_edges = (int)seed * 3;
        assert_ok(ew_counting_ids(t, NODES, 0, &ids));
        assert_ok(ew_dataset_make(t, ids, EDGES, sources, targets, &d));
        assert_ok(ew_table_add(t, &d.edges, (ew_column){"flag", EW_BOOL, .values = flags, .nulls = nulls}));
        const ew_dataset *expected = draw_lots(t, &d, seed, for_nodes, for_edges, 0);
        ew_dataset_masks masks = {for_nodes ? lots_from(t, &d.nodes, for_nodes) : NULL,
                                  lots_from(t, &d.edges, for_edges)};
        assert_ok(declare_dataset(t, &d, &stored));
        assert_ok(ew_subset_choose(t, &stored, masks, &subset));
        assert_ok(ew_subset_open(t, &stored, &subset, &part));
        assert_int_equal(part.edges.rows, expected->edges.rows);
        for (uint32_t i = 0; i < part.edges.count; i++) {
            ew_column c = part.edges.columns[i], slice;
            assert_non_null(c.source);
            for (size_t first = 0, count; first < part.edges.rows; first += count) {
                count = 1 + ew_random_below(&r, part.edges.rows - first);
                assert_ok(ew_column_slice(t, &c, first, count, &slice));
                check_cells(&slice, &expected->edges.columns[i], first, count);
            }
            assert_ok(ew_column_load(t, &c));
            check_cells(&c, &expected->edges.columns[i], 0, part.edges.rows);
        }
    }
}

UNIT_TESTS(UNIT_TEST(columns_and_their_slices_have_the_rows_that_stay))
