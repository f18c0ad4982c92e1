#include <float.h>

#include "core/base/grain.h"
#include "core/dataset/memo.h"
#include "core/filter/expression.h"
#include "core/sql/comparisons.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

#define PICK(r, list) (list)[ew_random_below(r, EW_COUNT(list))]

static const int64_t JUNE = 1748736000000000; /* 2025-06-01 */
static const int64_t integers[] = {0,         1,         -1,           3, 10, 1000, (1LL << 53) + 1, 1LL << 53,
                                   INT64_MAX, INT64_MIN, INT64_MAX - 1};
static const double numbers[] = {0,      -0.0,    0.1, 0.3,      1,        2.5, 3, 1000, -1e-300, 9007199254740992.0,
                                 0x1p63, DBL_MAX, NAN, INFINITY, -INFINITY};
static const int64_t offsets[] = {
    0, 1, -1, 1000, 250000, 250001, 1000000, 86400000000, -2000000000000000, 251653564800000000};
static const char *const texts[] = {"", "3", "3.0", "10", "DE", "de", "it's", "é", "0.1", "1", "1000.0", "-1"};

static const char *const names[] = {"i", "u", "f", "d", "b", "time", "text", "\"a \"\"b\"", "[i]", "`d`"};
static const char *const operators[] = {"=", "==", "!=", "<>", "<", "<=", ">", ">="};
static const char *const literals[] = {"0",
                                       "-0.0",
                                       "1",
                                       "-1",
                                       "+3",
                                       "3.0",
                                       "003",
                                       "2.5",
                                       ".1",
                                       "0.3",
                                       "1e3",
                                       "1.",
                                       "1e999",
                                       "-1e999",
                                       "-1e-300",
                                       "9007199254740993",
                                       "9007199254740992.0",
                                       "9223372036854775807",
                                       "9223372036854775808",
                                       "-9223372036854775808",
                                       "-9223372036854775809",
                                       "18446744073709551615",
                                       "TRUE",
                                       "false",
                                       "''",
                                       "'3'",
                                       "' 3 '",
                                       "'3.0'",
                                       "'1e3'",
                                       "'0.1'",
                                       "'3x'",
                                       "'DE'",
                                       "'it''s'",
                                       "'é'",
                                       "'a AND b'"};
static const char *const times[] = {"'2025'",
                                    "'2025-06-01'",
                                    "'2025-06-01 00:00:00'",
                                    "'2025-06-01T00:00:00'",
                                    "'2025-06-01T00:00:00Z'",
                                    "'2025-06-01T00:00:00.25Z'",
                                    "'2025-06-01T00:00:00.250Z'",
                                    "'2025-06-01T00:00:00.250001Z'",
                                    "'2025-05-31T23:59:59.999999Z'",
                                    "'2025-06-01T00:00:00+02:00'",
                                    "'2025-06'",
                                    "'2025-05-31T22'",
                                    "'2025-05-31 19:00-05:00'"};

static ew_table random_table(ew_task *t, ew_random *r) {
    ew_table table = {ew_random_below(r, 300)};
    ew_string_list strings = {0};
    int64_t *i = ew_table_add_scalars(t, &table, "i", EW_I64), *u = ew_table_add_scalars(t, &table, "u", EW_U64);
    float *f = ew_table_add_scalars(t, &table, "f", EW_F32);
    double *d = ew_table_add_scalars(t, &table, "d", EW_F64);
    uint8_t *b = ew_table_add_scalars(t, &table, "b", EW_BOOL);
    int64_t *time = ew_table_add_scalars(t, &table, "time", EW_TIME);
    uint32_t *text = ew_table_add_scalars(t, &table, "text", EW_TEXT),
             *id = ew_table_add_scalars(t, &table, "a \"b", EW_NODE);
    for (size_t k = 0; k < EW_COUNT(texts); k++)
        assert_ok(ew_list_string(t, &strings, ew_text_of(texts[k])));
    for (size_t row = 0; row < table.rows; row++) {
        i[row] = PICK(r, integers);
        u[row] = PICK(r, integers);
        d[row] = PICK(r, numbers);
        f[row] = fabs(d[row]) == DBL_MAX ? FLT_MAX : (float)d[row];
        b[row] = (uint8_t)ew_random_below(r, 2);
        time[row] = JUNE + PICK(r, offsets);
        text[row] = (uint32_t)ew_random_below(r, EW_COUNT(texts));
        id[row] = (uint32_t)ew_random_below(r, EW_COUNT(texts));
    }
    for (ew_column *c = table.columns; c < table.columns + table.count; c++) {
        c->strings = ew_listed(&strings);
        c->nulls = ew_random_below(r, 2) ? must_alloc(t, table.rows, 1) : NULL;
        for (size_t row = 0; c->nulls && row < table.rows; row++)
            if ((c->nulls[row] = ew_random_below(r, 5) == 0))
                memset((char *)c->values + row * ew_type_size(c->type), 0, ew_type_size(c->type));
    }
    return table;
}

static const char *random_comparisons(ew_task *t, ew_random *r) {
    ew_buffer text = {0};
    do {
        const char *name = PICK(r, names), *space = ew_random_below(r, 2) ? " " : "", *operator= PICK(r, operators);
        const char *literal = strcmp(name, "time") == 0 ? PICK(r, times) : PICK(r, literals);
        if (*name == '"' && *literal != '\'' && strpbrk(operator, "<>")) /* ids are not ordered by numbers */
            operator= "!=";
        assert_ok(ew_buffer_printf(t, &text, "%s%s%s%s%s%s", text.size ? " aNd\n" : "", name, space, operator, space,
                                   literal));
    } while (ew_random_below(r, 4) == 0);
    return text.data;
}

static ew_mask random_mask(ew_task *t, ew_random r, size_t rows) {
    ew_mask mask = {rows, ew_random_below(&r, 3) ? NULL : must_alloc(t, rows, 1)};
    for (size_t row = 0; mask.keep && row < rows; row++)
        mask.keep[row] = ew_random_below(&r, 4) > 0;
    return mask;
}

static void comparisons_give_what_sqlite_does(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(3000, 200); seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_random r = ew_random_stream(seed, 1);
        ew_table table = random_table(t, &r);
        ew_sql_expression expression = {random_comparisons(t, &r), "row_filter", "rows"};
        ew_mask expected = random_mask(t, r, table.rows);
        assert_ok(ew_sql_narrow(t, &table, expression, &expected));
        FOR_EACH_ISA(t) {
            ew_mask mask = random_mask(t, r, table.rows);
            bool plain;
            assert_ok(ew_narrow_by_comparisons(t, &table, expression, &mask, &plain));
            require(plain, "%s is not recognised", expression.text);
            require(memcmp(mask.keep, expected.keep, table.rows) == 0, "seed %d: %s", (int)seed, expression.text);
        }
        ew_scope_close(t, scope);
    }
}

static void anything_else_is_left_to_sqlite(void **state) {
    static const char *const others[] = {"",
                                         "i",
                                         "i >",
                                         "i > 1 AND",
                                         "i > 1 OR d < 2",
                                         "i > 1 -1",
                                         "i > 0x10",
                                         "i > 1e",
                                         "i > 1AND d > 1",
                                         "i > -",
                                         "i > .",
                                         "i > d",
                                         "i => 1",
                                         "i << 1",
                                         "I > 1",
                                         "j > 1",
                                         "1 < i",
                                         "i = NULL",
                                         "i > 1 -- a",
                                         "i --1",
                                         "text = 'a",
                                         "text = 'a' 'b'",
                                         "text = \"DE\"",
                                         "text = x'41'",
                                         "text = 'de' COLLATE NOCASE",
                                         "time > 2025",
                                         "time > 'Z'",
                                         "order > 1",
                                         "i = true",
                                         "(i > 1)",
                                         "i > 1;",
                                         "\"i > 1",
                                         "[i > 1"};
    ew_task *t = *state;
    ew_random r = ew_random_stream(0, 1);
    ew_table table = random_table(t, &r);
    table.columns[1].name = "order";
    table.columns[2].alias = "True";
    for (size_t i = 0; i < EW_COUNT(others); i++) {
        bool plain;
        assert_ok(
            ew_narrow_by_comparisons(t, &table, (ew_sql_expression){others[i], "row_filter", "rows"}, NULL, &plain));
        require(!plain, "%s is taken for plain", others[i]);
    }
}

static void a_mention_is_outside_strings_and_comments(void **state) {
    const ew_column c = {"label", .alias = "is \"bad\""};
    assert_true(ew_sql_mentions("-- it's\nnodes.LABEL>1", &c));
    assert_true(ew_sql_mentions("/* ' */ x=[label]", &c));
    assert_true(ew_sql_mentions("\"is \"\"bad\"\"\"", &c));
    assert_false(ew_sql_mentions("labels = 'it''s label' /* label", &c));
}

static ew_status filter_both_ways(ew_task *t, const void *d) {
    const uint8_t *keep;
    EW_TRY(ew_nodes_where(t, d, "answer_filter", "node > 'a' AND node != 2.5", &keep));
    return ew_nodes_where(t, d, "answer_filter", "node LIKE 'b%'", &keep);
}

static void a_mask_of_nodes_is_remembered(void **state) {
    ew_task *t = *state;
    ew_dataset *d = dataset_of(t, "a-b b-c");
    const uint8_t *first, *again, *other;
    sweep_faults(filter_both_ways, d);
    assert_ok(ew_memo_open(t, &d->memo));
    assert_ok(ew_nodes_where(t, d, "answer_filter", "node > 'a'", &first));
    assert_ok(ew_nodes_where(t, d, "answer_filter", "node IN ('a', 'c')", &other));
    assert_ok(ew_nodes_where(t, d, "candidate_filter", "node > 'a'", &again));
    assert_ptr_equal(first, again);
    assert_memory_equal(first, "\0\1\1", 3);
    assert_memory_equal(other, "\1\0\1", 3);
}

UNIT_TESTS(UNIT_TEST(comparisons_give_what_sqlite_does), UNIT_TEST(anything_else_is_left_to_sqlite),
           UNIT_TEST(a_mention_is_outside_strings_and_comments), UNIT_TEST(a_mask_of_nodes_is_remembered))
