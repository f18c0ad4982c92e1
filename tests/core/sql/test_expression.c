#include "core/sql/expression.h"
#include "tests/support/unit.h"

static ew_sql_expression filter_of(const char *text) {
    return (ew_sql_expression){text, "edge_filter", "edges"};
}

static ew_status narrow(ew_task *t, const ew_table *table, const char *text) {
    return ew_sql_narrow(t, table, filter_of(text), &(ew_mask){table->rows});
}

/* The mask as text, such as "0110". */
static const char *kept(ew_task *t, const ew_table *table, const char *text) {
    ew_mask mask = {table->rows};
    assert_ok(ew_sql_narrow(t, table, filter_of(text), &mask));
    char *digits = must_alloc(t, table->rows + 1, 1);
    for (size_t row = 0; row < table->rows; row++)
        digits[row] = (char)('0' + mask.keep[row]);
    return digits;
}

static ew_table *some_edges(ew_task *t) {
    return &dataset_of(t, "3>a:1 03>b:2 a>3:3 b>o'x:6")->edges;
}

static void rows_are_kept_where_it_is_true(void **state) {
    ew_task *t = *state;
    const ew_table *edges = some_edges(t);
    assert_string_equal(kept(t, edges, "weight > 1 AND weight < '6'"), "0110");
    assert_string_equal(kept(t, edges, "source = 3 OR edges.target = 'o''x' -- why not"), "1001");
    assert_string_equal(kept(t, edges, "nullif(weight, 2)"), "1011");
    assert_string_equal(kept(t, edges, "weight >= (SELECT avg(weight) FROM edges)"), "0011");
    assert_string_equal(kept(t, edges, "EXISTS (SELECT 1 FROM edges e WHERE e.source = edges.target)"), "1110");
    assert_string_equal(kept(t, edges, "source IN (SELECT value FROM json_each('[\"a\"]'))"), "0010");
}

static void a_mask_only_narrows(void **state) {
    ew_task *t = *state;
    ew_table table = {SIZED(100000, 40000)};
    int64_t *numbers = ew_table_add_scalars(t, &table, "n", EW_I64);
    for (size_t row = 0; row < table.rows; row++)
        numbers[row] = (int64_t)row;
    ew_mask mask = {table.rows};
    assert_ok(ew_sql_narrow(t, &table, filter_of("n % 2 = 0"), &mask));
    assert_ok(ew_sql_narrow(t, &table, filter_of("n % 3 = 0"), &mask));
    for (size_t row = 0; row < table.rows; row++)
        assert_int_equal(mask.keep[row], row % 6 == 0);
}

static void times_are_text_in_the_order_of_time(void **state) {
    ew_task *t = *state;
    ew_table table = {3};
    int64_t *times = ew_table_add_scalars(t, &table, "time", EW_TIME);
    times[1] = 250000;
    times[2] = 86400000000;
    table.columns[0].alias = "sent";
    assert_string_equal(kept(t, &table, "time > '1970-01-01T00:00:00Z'"), "011");
    assert_string_equal(kept(t, &table, "sent >= '1970-01-02'"), "001");
    assert_string_equal(kept(t, &table, "date(time) = '1970-01-01'"), "110");
    assert_string_equal(kept(t, &table, "time < '1970-01-01 00:00:01'"), "110");
    assert_string_equal(kept(t, &table, "time = '1970-01-02T02:00+02:00'"), "001");
    assert_string_equal(kept(t, &table, "time IN ('1970-01-02', '1970-01-01T00:00:00.25Z', 'never')"), "011");
    assert_string_equal(kept(t, &table, "time BETWEEN '1970' AND datetime('1970-01-01', '+1 day')"), "111");
    assert_string_equal(kept(t, &table, "time > '' AND time < 'z'"), "111");
    assert_refused(ew_sql_check(t, &table, filter_of("time = 86400")), EW_INVALID_PARAMETER, "unixepoch");
    assert_refused(ew_sql_narrow(t, &table, filter_of("time > '02/01/' || 1970"), &(ew_mask){3}), EW_INVALID_PARAMETER,
                   "'02/01/1970', which is no time");
}

static void ids_are_not_ordered_by_numbers(void **state) {
    ew_task *t = *state;
    const ew_table *edges = some_edges(t);
    static const char *const cases[] = {"source < 4", "4 >= target", "source BETWEEN 1 AND 10",
                                        "weight > 1 AND source > 2.5"};
    for (size_t i = 0; i < EW_COUNT(cases); i++)
        assert_refused(ew_sql_check(t, edges, filter_of(cases[i])), EW_INVALID_PARAMETER, "AS INTEGER");
    assert_string_equal(kept(t, edges, "source < '3'"), "0100");
    assert_string_equal(kept(t, edges, "CAST(source AS INTEGER) > 2"), "1100");
}

static void odd_names_are_names(void **state) {
    ew_task *t = *state;
    static const char *const names[] = {"size", "Size", "SIZE", "a\"b'); --", "rowid", "Count", "count"};
    ew_table table = {EW_COUNT(names)};
    for (size_t i = 0; i < table.rows; i++)
        ((uint8_t *)ew_table_add_scalars(t, &table, names[i], EW_BOOL))[i] = 1;
    assert_string_equal(kept(t, &table, "Size"), "0100000");
    assert_string_equal(kept(t, &table, "size OR \"SIZE\" /* ' */ OR [Count]"), "1010010");
    assert_string_equal(kept(t, &table, "\"a\"\"b'); --\" OR rowid"), "0001100");
    assert_string_equal(kept(t, &table, "count AND hex('Size') = '53697A65' AND (SELECT Count(*))"), "0000001");
}

static void a_wide_table_serves(void **state) {
    ew_task *t = *state;
    ew_table table = {2};
    for (size_t i = 0; i < 2500; i++)
        ((uint8_t *)ew_table_add_scalars(t, &table, ew_format(t, "c%zu", i), EW_BOOL))[i % 2] = 1;
    assert_string_equal(kept(t, &table, "c2499 AND NOT c0"), "01");
    assert_refused(narrow(t, &table, "EXISTS (SELECT * FROM edges)"), EW_INVALID_PARAMETER, "too many columns");
}

static void only_what_is_read_is_loaded(void **state) {
    ew_task *t = *state;
    ew_table *edges = some_edges(t);
    ew_column_declare(&edges->columns[1], &(ew_column_source){0}); /* which cannot be loaded */
    assert_string_equal(kept(t, edges, "WEIGHT > length(source) + length('target') - 5"), "0011");
}

static void mistakes_are_named_and_placed(void **state) {
    ew_task *t = *state;
    static const char *const cases[][2] = {
        {"1 AND\n wieght > 2", "line 2, column 2 (wieght > 2): no such column: wieght. Did you mean 'weight'?"},
        {"source = \"DE\"", "column 10 (\"DE\"): no such column: DE. Text goes in single quotes."},
        {"weight > > 2", "column 10 (> 2): near \">\": syntax error"},
        {"weight >", "at its end: syntax error"},
        {"", "at its end"},
        {"source = 'a", "column 10 ('a): a quote is not closed"},
        {"lenght(source)", "Did you mean 'length'?"},
        {"1 IN (SELECT 1 FROM egdes)", "column 21 (egdes)): no such table: egdes. Did you mean 'edges'?"},
        {"sum(weight) > 1", "misuse of aggregate"},
        {"weight > :least", "takes no parameters"},
        {"json(source || '{')", "malformed JSON"},
    };
    for (size_t i = 0; i < EW_COUNT(cases); i++)
        assert_refused(narrow(t, some_edges(t), cases[i][0]), EW_INVALID_PARAMETER, cases[i][1]);
}

static void it_stays_one_expression(void **state) {
    ew_task *t = *state;
    static const char *const cases[] = {"1) OR (1",
                                        "1; SELECT 1",
                                        "1); SELECT (1",
                                        "1) /*",
                                        "1 /*",
                                        "1 THEN 1 END /*",
                                        "0) UNION SELECT (1000000",
                                        "1 THEN 1 END UNION SELECT CASE WHEN 1",
                                        "SELECT 1",
                                        "1, 2",
                                        "1 LIMIT 1"};
    for (size_t i = 0; i < EW_COUNT(cases); i++)
        assert_refused(narrow(t, some_edges(t), cases[i]), EW_INVALID_PARAMETER, "'edge_filter'");
}

static void there_is_no_clock_and_no_chance(void **state) {
    ew_task *t = *state;
    static const char *const cases[] = {"random()",          "randomblob(1)", "CURRENT_TIMESTAMP",   "current_date",
                                        "date('n' || 'ow')", "unixepoch()",   "load_extension('x')", "strftime('%s')"};
    for (size_t i = 0; i < EW_COUNT(cases); i++)
        assert_refused(narrow(t, some_edges(t), cases[i]), EW_INVALID_PARAMETER, "the clock");
}

static ew_status filter_some_edges(ew_task *t, const void *edges) {
    EW_TRY(narrow(t, edges, "weight > 1"));
    return narrow(t, edges, "source IN (SELECT target FROM edges GROUP BY 1)");
}

static void faults_unwind(void **state) {
    sweep_faults(filter_some_edges, some_edges(*state));
}

UNIT_TESTS(UNIT_TEST(rows_are_kept_where_it_is_true), UNIT_TEST(a_mask_only_narrows),
           UNIT_TEST(times_are_text_in_the_order_of_time), UNIT_TEST(ids_are_not_ordered_by_numbers),
           UNIT_TEST(odd_names_are_names), UNIT_TEST(a_wide_table_serves), UNIT_TEST(only_what_is_read_is_loaded),
           UNIT_TEST(mistakes_are_named_and_placed), UNIT_TEST(it_stays_one_expression),
           UNIT_TEST(there_is_no_clock_and_no_chance), UNIT_TEST(faults_unwind))
