#include "core/base/grain.h"
#include "core/dataset/memo.h"
#include "core/filter/graph_filter.h"
#include "core/filter/select.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

enum { TYPES = 12, TIMES = 20 };

/* Adds `type`, from 0 to TYPES - 1 or null, as integers, numbers or text; and `time`, from 0 to TIMES - 1 or null.
 * Returns the types, with -1 for null. */
static int *add_columns(ew_task *t, ew_random *r, ew_table *table, ew_type as) {
    int *types = must_alloc(t, table->rows, sizeof *types);
    ew_column type = {"type", as, .values = must_alloc(t, table->rows, 8), .nulls = must_alloc(t, table->rows, 1)};
    double *times = ew_table_add_scalars(t, table, "time", EW_F64);
    assert_ok(ew_counting_ids(t, TYPES, 0, &type.strings));
    for (size_t row = 0; row < table->rows; row++) {
        types[row] = (int)ew_random_below(r, TYPES + 1) - 1;
        times[row] = ew_random_below(r, 10) ? (double)ew_random_below(r, TIMES) : NAN;
        if (types[row] < 0)
            type.nulls[row] = 1;
        else if (as == EW_I64)
            ((int64_t *)type.values)[row] = types[row];
        else if (as == EW_F64)
            ((double *)type.values)[row] = types[row];
        else
            ((uint32_t *)type.values)[row] = (uint32_t)types[row];
    }
    assert_ok(ew_table_add(t, table, type));
    return types;
}

static void types_times_and_where_agree_with_a_plain_loop(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        ew_random r = ew_random_stream(seed, 1);
        ew_dataset *d = random_dataset(t, seed, 200, 0);
        const int *types = add_columns(t, &r, &d->edges, (ew_type[]){EW_I64, EW_F64, EW_TEXT}[seed % 3]);
        const double *times = ew_table_find(&d->edges, "time")->values;
        const char *values[TYPES], *where[TYPES];
        bool wanted[TYPES + 1] = {0}, present[TYPES + 1] = {0}, all_present = true; /* by type + 1 */
        for (size_t e = 0; e < d->edges.rows; e++)
            present[types[e] + 1] = true;
        ew_names names = {values, 1 + ew_random_below(&r, TYPES)};
        for (size_t i = 0; i < names.count; i++) {
            int type = (int)ew_random_below(&r, TYPES);
            wanted[type + 1] = true;
            all_present &= present[type + 1];
            values[i] = ew_format(t, "%d", type);
            where[i] = ew_format(t, "type:%d", type);
        }

        ew_selection chosen;
        size_t count = 0, *rows;
        assert_ok(ew_select(t, d, &d->edges, &(ew_query){.where = {where, names.count}, .limit = SIZE_MAX}, &chosen));
        for (size_t e = 0; e < d->edges.rows; e++)
            if (wanted[types[e] + 1])
                assert_int_equal(ew_selected_row(&chosen, count++), e);
        assert_int_equal(chosen.total, count);

        const ew_graph_filter filter = {.edge_types = &names, .since = "5", .until = "15"};
        const ew_dataset *part;
        const ew_node *original;
        if (!all_present) {
            assert_refused(ew_graph_filter_apply(t, d, &filter, &part, &original), EW_INVALID_PARAMETER, "No edge has");
            continue;
        }
        assert_ok(ew_graph_filter_apply(t, d, &filter, &part, &original));
        assert_ok(ew_stored_edge_rows(t, part, &rows));
        count = 0;
        for (size_t e = 0; e < d->edges.rows; e++)
            if (wanted[types[e] + 1] && times[e] >= 5 && times[e] < 15)
                assert_int_equal(rows[count++], e);
        assert_int_equal(part->edges.rows, count);
    }
}

static void an_empty_value_matches_null(void **state) {
    ew_task *t = *state;
    ew_dataset *d = dataset_of(t, "a-b:1 b-c:nan c-d:2");
    const char *where[] = {"weight:", "weight:2", "weight:heavy"};
    ew_selection chosen;
    assert_ok(ew_select(t, d, &d->edges, &(ew_query){.where = {where, 2}, .limit = 3}, &chosen));
    assert_true(chosen.total == 2 && ew_selected_row(&chosen, 0) == 1 && ew_selected_row(&chosen, 1) == 2);
    assert_refused(ew_select(t, d, &d->edges, &(ew_query){.where = {where, 3}}, &chosen), EW_INVALID_PARAMETER,
                   "'heavy' is not");
}

static const ew_graph *view_of_types(ew_task *t, const ew_dataset *d, ew_names types) {
    const ew_dataset *part;
    const ew_node *original;
    assert_ok(ew_graph_filter_apply(t, d, &(ew_graph_filter){.node_types = &types}, &part, &original));
    return view_of(t, part);
}

static void each_filter_has_views_of_its_own(void **state) {
    ew_task *t = *state;
    ew_dataset *d = dataset_of(t, "a-b b-ab");
    ew_column type = d->nodes.columns[0];
    const char *names[] = {"a", "b", "ab"};
    type.name = "type";
    type.type = EW_TEXT;
    assert_ok(ew_table_add(t, &d->nodes, type));
    assert_ok(ew_memo_open(t, &d->memo));
    const ew_graph *two = view_of_types(t, d, (ew_names){names, 2});
    assert_int_equal(two->n, 2);
    assert_int_equal(view_of_types(t, d, (ew_names){names + 2, 1})->n, 1);
    assert_int_equal(view_of(t, d)->n, 3);
    assert_ptr_equal(view_of_types(t, d, (ew_names){names, 2}), two);
    assert_refused(ew_graph_filter_check(t, d, &(ew_graph_filter){.since = "1"}), EW_INVALID_PARAMETER,
                   "needs the edge column 'time'");
}

static const ew_dataset *part_of(ew_task *t, const ew_dataset *d, ew_graph_filter filter) {
    const ew_dataset *part;
    assert_ok(ew_graph_filter_apply(t, d, &filter, &part, &(const ew_node *){NULL}));
    return part;
}

static void a_part_of_a_part_is_remembered_apart(void **state) {
    ew_task *t = *state;
    ew_dataset *d = dataset_of(t, "a>b:5 b>c:1 c>d:7 d>b:1");
    ew_graph_filter both = {.nodes = "node != 'a'", .edges = "weight > 2"};
    assert_ok(ew_memo_open(t, &d->memo));
    const ew_dataset *outer = part_of(t, d, (ew_graph_filter){.nodes = both.nodes});
    ew_dataset parts[] = {*part_of(t, outer, (ew_graph_filter){.edges = both.edges}), *part_of(t, d, both)};
    for (ew_dataset *part = parts; part < parts + EW_COUNT(parts); part++) {
        assert_ok(ew_dataset_load(t, part));
        assert_true(part->nodes.rows == 3 && part->edges.rows == 1);
        assert_string_equal(ew_string(&part->node_ids, ew_sources(part)[0]).bytes, "c");
    }
}

UNIT_TESTS(UNIT_TEST(a_part_of_a_part_is_remembered_apart), UNIT_TEST(types_times_and_where_agree_with_a_plain_loop),
           UNIT_TEST(an_empty_value_matches_null), UNIT_TEST(each_filter_has_views_of_its_own))
