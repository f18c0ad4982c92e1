#include "core/dataset/join.h"
#include "core/dataset/join_rows.h"
#include "core/filter/select.h"
#include "tests/support/unit.h"

/* Some of the ids a to z, in order or shuffled, of which some have rows, in order or shuffled. */
static ew_join_keys random_keys(ew_task *t, ew_random *r) {
    uint32_t letters[26], count = (uint32_t)ew_random_below(r, 27), *numbers = must_alloc(t, 26, sizeof *numbers);
    uint8_t *nulls = must_alloc(t, 26, 1);
    ew_string_list ids = {0};
    for (uint32_t i = 0; i < 26; i++) {
        letters[i] = numbers[i] = i;
        nulls[i] = ew_random_below(r, 8) == 0;
    }
    ew_shuffle(r, letters, ew_random_below(r, 27));
    ew_shuffle(r, numbers, ew_random_below(r, count + 1));
    for (uint32_t i = 0; i < count; i++)
        assert_ok(ew_list_string(t, &ids, (ew_text){&(char){(char)('a' + letters[i])}, 1}));
    size_t rows = ew_random_below(r, count + 1);
    const uint32_t *listed = ew_random_below(r, 2) ? numbers : NULL;
    return (ew_join_keys){ew_listed(&ids), rows, listed, ew_random_below(r, 2) ? nulls : NULL};
}

static char letter_in(const ew_join_keys *keys, size_t row) {
    if (keys->nulls && keys->nulls[row])
        return 0;
    return *ew_string(&keys->ids, keys->numbers ? keys->numbers[row] : (uint32_t)row).bytes;
}

static void a_join_agrees_with_nested_loops(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        ew_random r = ew_random_stream(seed, 0);
        ew_join_keys left = random_keys(t, &r), right = random_keys(t, &r);
        size_t *rows;
        assert_ok(ew_join_rows(t, left, right, &rows));
        for (size_t i = 0; i < left.rows; i++) {
            size_t expected = EW_NO_ROW;
            for (size_t j = 0; j < right.rows; j++)
                if (letter_in(&left, i) && letter_in(&left, i) == letter_in(&right, j))
                    expected = j;
            assert_int_equal(rows[i], expected);
        }
    }
}

static void ids_that_differ_in_case_are_different(void **state) {
    ew_task *t = *state;
    ew_dataset *before = dataset_of(t, "a-A"), *after = dataset_of(t, "A-a");
    int64_t ages[] = {60, 7};
    assert_ok(ew_table_add(t, &after->nodes, (ew_column){"age", EW_I64, .values = ages}));
    after->revision = 1;
    ew_query query = {.columns = {(const char *[]){"age"}, 1}, .limit = 2, .graph = after};
    ew_selection chosen;
    assert_ok(ew_select(t, before, &before->nodes, &query, &chosen));
    assert_memory_equal(chosen.table.columns[0].values, ((int64_t[]){7, 60}), 2 * sizeof(int64_t));
}

static void a_result_joins_the_graph_only_with_one_row_for_each_id(void **state) {
    ew_task *t = *state;
    ew_dataset *d = dataset_of(t, "a-b b-c"), *other = dataset_of(t, "c x a");
    ew_node nodes[] = {2, 0, 2};
    ew_column columns[] = {{"node", EW_NODE, .values = nodes, .strings = other->node_ids},
                           {"score", EW_F64, .values = (double[]){1.5, 2.5, 3.5}}};
    assert_refused(ew_join_result(t, d, &(ew_table){3, 2, columns}, "job"), EW_INVALID_PARAMETER, "one row for each");
    assert_ok(ew_join_result(t, d, &(ew_table){2, 2, columns}, "job"));
    const ew_column *score = ew_table_find(&d->nodes, "score");
    assert_true(ew_element_number(score, 0) == 1.5 && ew_is_null(score, 1) && ew_element_number(score, 2) == 2.5);
}

UNIT_TESTS(UNIT_TEST(a_join_agrees_with_nested_loops), UNIT_TEST(ids_that_differ_in_case_are_different),
           UNIT_TEST(a_result_joins_the_graph_only_with_one_row_for_each_id))
