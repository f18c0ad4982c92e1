#include "core/base/grain.h"
#include "core/io/print.h"
#include "core/sql/select.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

static ew_status select_from(ew_task *t, const ew_dataset *d, const char *sql, ew_table *result) {
    ew_sql_table *tables = ew_copy(
        t, (ew_sql_table[]){{"nodes", &d->nodes, d, "nodes"}, {"edges", &d->edges, d, "edges"}}, 2 * sizeof *tables);
    return tables ? ew_sql_select(t, &(ew_sql_query){{sql, "sql", tables, 2}, .dataset = d}, result) : ew_failure(t);
}

#define PICK(r, list) (list)[ew_random_below(r, EW_COUNT(list))]

/* Texts that SQLite may take for numbers, and some that only differ after many bytes. */
static const char *const words[] = {"1",
                                    "01",
                                    "1.0",
                                    "2",
                                    "-2",
                                    "+2",
                                    "1e1",
                                    "10",
                                    " 3",
                                    "3",
                                    "0.1",
                                    "0.10",
                                    "a",
                                    "A",
                                    "b",
                                    "é",
                                    "o'x",
                                    "0x10",
                                    "inf",
                                    "9007199254740993",
                                    "long prefix a",
                                    "long prefix",
                                    "long prefix B"};
static const char *const columns[] = {"word", "small", "large", "real", "single", "flag", "time", "count", "vector"};

static void add_random_columns(ew_task *t, ew_random *r, ew_table *table) {
    static const int64_t larges[] = {INT64_MIN, INT64_MAX, 9007199254740993, 9007199254740992, -2, 0, 1, 10};
    static const double reals[] = {0.1, 1, 2, -0.5, 0, 10, 0x1p53, 1e300, NAN, INFINITY};
    static const ew_type types[] = {EW_TEXT, EW_I64, EW_I64, EW_F64, EW_F32, EW_BOOL, EW_TIME, EW_U64, EW_F32};
    ew_dictionary texts = {0};
    for (size_t i = 0; i < EW_COUNT(words); i++)
        assert_ok(ew_dictionary_add(t, &texts, ew_text_of(words[i]), &(uint32_t){0}));
    for (size_t i = 0; i < EW_COUNT(columns); i++) {
        bool vector = i + 1 == EW_COUNT(columns);
        void *values = vector ? ew_table_add_vectors(t, table, columns[i], types[i], 1)
                              : ew_table_add_scalars(t, table, columns[i], types[i]);
        ew_column *c = &table->columns[table->count - 1];
        c->strings = c->type == EW_TEXT ? texts.strings : c->strings;
        c->nulls = ew_random_below(r, 3) ? must_alloc(t, table->rows, 1) : NULL;
        for (size_t row = 0; row < table->rows; row++) {
            int64_t few = (int64_t)ew_random_below(r, 5);
            if (c->nulls && (c->nulls[row] = ew_random_below(r, 4) == 0))
                continue;
            switch (c->type) {
            case EW_TEXT: ((uint32_t *)values)[row] = (uint32_t)ew_random_below(r, EW_COUNT(words)); break;
            case EW_I64: ((int64_t *)values)[row] = i == 1 ? few - 2 : PICK(r, larges); break;
            case EW_F64: ((double *)values)[row] = PICK(r, reals); break;
            case EW_F32: ((float *)values)[row] = (float)few / 10; break;
            case EW_BOOL: ((uint8_t *)values)[row] = few % 2; break;
            case EW_TIME: ((int64_t *)values)[row] = few * 43200000000; break;
            default: ((uint64_t *)values)[row] = (uint64_t)few;
            }
        }
    }
}

/* The only moment that these queries write in two ways is midnight. */
static int collate_moments(void *context, int a_length, const void *a, int b_length, const void *b) {
    int lengths[] = {a_length, b_length};
    const char *texts[] = {a, b};
    for (int i = 0; i < 2; i++)
        if (lengths[i] == 20 && memcmp(texts[i] + 10, "T00:00:00Z", 10) == 0)
            lengths[i] = 10;
    int order = memcmp(a, b, (size_t)EW_MIN(lengths[0], lengths[1]));
    return order ? order : lengths[0] - lengths[1];
}

/* The plain table gets each cell as JSON, as a client would. */
static void copy_to_sqlite(ew_task *t, sqlite3 *db, const char *name, const ew_table *table) {
    ew_printer p = {t};
    assert_ok(ew_buffer_printf(t, &p.text, "CREATE TABLE %s(", name));
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++) {
        const char *kind = ew_column_kind(c), *type = strstr("integer boolean", kind) ? "INTEGER"
                                                      : strcmp(kind, "number")        ? "TEXT"
                                                                                      : "REAL";
        assert_ok(ew_buffer_printf(t, &p.text, "%s%s %s%s", c == table->columns ? "" : ",", c->name, type,
                                   c->type == EW_TIME ? " COLLATE moments" : ""));
    }
    assert_ok(ew_buffer_printf(t, &p.text, ")"));
    assert_int_equal(sqlite3_exec(db, p.text.data, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_stmt *insert;
    const char *sql =
        ew_format(t, "INSERT INTO %s VALUES (%.*s)", name, 2 * (int)table->count - 1, "?,?,?,?,?,?,?,?,?,?,?,?");
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &insert, NULL), SQLITE_OK);
    for (size_t row = 0; row < table->rows; row++) {
        for (int i = 0; i < (int)table->count; i++) {
            const ew_column *c = &table->columns[i];
            p.text.size = 0;
            ew_print_json_cell(&p, c, row);
            ew_print_char(&p, '\0');
            const char *json = p.text.data;
            int quotes = *json == '"';
            if (*json == 'n')
                sqlite3_bind_null(insert, i + 1);
            else if (quotes || *json == '[')
                sqlite3_bind_text(insert, i + 1, json + quotes, (int)strlen(json) - 2 * quotes, SQLITE_TRANSIENT);
            else if (c->type == EW_F32 || c->type == EW_F64)
                sqlite3_bind_double(insert, i + 1, strtod(json, NULL));
            else
                sqlite3_bind_int64(insert, i + 1, *json == 't' ? 1 : strtoll(json, NULL, 10));
        }
        assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
}

/* In a pattern, N and E stand for any column of nodes and of edges, V for a value and O for an operator. X is a column
 * of edges that stays the same. A result is one column of quoted values, so that types are compared too. */
static const char *random_query(ew_task *t, ew_random *r) {
    static const char *const patterns[] = {
        "select quote(E) || quote(E) from edges where E = V",
        "select rowid from edges where E O V and E O V",
        "select rowid from edges where E = V or E = V or E is V",
        "select rowid from edges where E in (V, V, V, V)",
        "select rowid from edges where E = V collate nocase or E = cast(V as integer) or E = cast(V as text)",
        "select rowid from edges where E = cast(V as real)",
        "select rowid from edges where E in (select N from nodes where N O V)",
        "select e.rowid || ' ' || n.rowid from edges e join nodes n on e.E = n.N",
        "select e.rowid || ' ' || n.rowid from nodes n cross join edges e on e.E = +n.N",
        "select e.rowid || quote(n.rowid) from edges e left join nodes n on n.N = e.E and n.N O V",
        "select quote(e.rowid) || ' ' || quote(n.rowid) from edges e full join nodes n on n.N = e.E",
        "select count(*) from edges a join edges b using (X) join nodes on node = b.target",
        "select (select count(*) from edges e where e.E = n.N) from nodes n",
        "select quote(X) || count(E) || quote(max(E)) from edges group by X",
        "select quote(X) || count(*) from edges where E O V group by X order by X desc",
        "select quote(X) || count(*) from edges where E in (V, V) group by X order by X",
        "select count(*) from edges group by X collate nocase",
        "select count(*) from edges group by E, E",
        "select count(distinct E) || quote(min(E)) from edges",
        "select quote(max(X)) from edges where X O V",
        "select quote(v) from (select distinct X as v from edges where E O V)",
        "select quote(X) from edges order by X",
        "select quote(X) from edges order by X desc limit 7 offset 2",
        "select quote(X) from edges order by X nulls last",
        "select quote(X) from edges order by X desc nulls first limit 9",
        "select quote(e.X) from edges e join nodes n on n.node = e.source order by e.X",
        "select quote(X) || rank() over (partition by E order by X) from edges",
        "with recursive w(n) as (select V union select target from edges join w on source = n) select quote(n) from w",
        "select quote(E like V) || quote(E glob V) || quote(instr(E, V)) || quote(trim(E, V)) from edges",
        "select quote(replace(E, V, V)) || quote(E like V escape '!') from edges"};
    static const char *const values[] = {"1",
                                         "'1'",
                                         "1.0",
                                         "'1.0'",
                                         "2",
                                         "-2",
                                         "'01'",
                                         "3",
                                         "10",
                                         "0.1",
                                         "'0.1'",
                                         "0",
                                         "null",
                                         "true",
                                         "'a'",
                                         "'A'",
                                         "'%'",
                                         "'l_ng%b'",
                                         "''",
                                         "x'31'",
                                         "1e300",
                                         "9007199254740993",
                                         "9007199254740992.0",
                                         "9223372036854775807",
                                         "'1970-01-02'",
                                         "'1970-01-02T00:00:00Z'",
                                         "'[0.1]'"};
    static const char *const operators[] = {"=", "=", "<", "<=", ">", ">=", "<>", "is", "is not"};
    const char *same = ew_random_below(r, 4) ? PICK(r, columns) : "source";
    ew_buffer sql = {0};
    for (const char *at = PICK(r, patterns); *at; at++) {
        bool id = ew_random_below(r, 4) == 0;
        const char *part = *at == 'N'   ? (id ? "node" : PICK(r, columns))
                           : *at == 'E' ? (id ? "target" : PICK(r, columns))
                           : *at == 'V' ? PICK(r, values)
                           : *at == 'O' ? PICK(r, operators)
                           : *at == 'X' ? same
                                        : (char[]){*at, '\0'};
        assert_ok(ew_buffer_printf(t, &sql, "%s", part));
    }
    return sql.data;
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void check_query(ew_task *t, const ew_dataset *d, sqlite3 *db, const char *sql) {
    ew_table result;
    char **expected;
    int rows;
    if (select_from(t, d, sql, &result) != EW_OK) {
        require(strstr(t->error.detail, "which is no time") || strstr(t->error.detail, "orders ids"), "%s: %s", sql,
                t->error.detail);
        ew_task_recover(t);
        return;
    }
    assert_int_equal(sqlite3_get_table(db, sql, &expected, &rows, NULL, NULL), SQLITE_OK);
    require(result.rows == (size_t)rows, "%s gives %zu rows, not %d", sql, result.rows, rows);
    const char **got = must_alloc(t, result.rows, sizeof *got);
    const ew_column *c = result.columns;
    for (size_t row = 0; row < result.rows; row++)
        got[row] =
            c->type == EW_I64 ? ew_format(t, "%lld", ((long long *)c->values)[row]) : ew_element_text(c, row).bytes;
    if (rows && (!strstr(sql, "order by") || strstr(sql, " over "))) {
        qsort(got, result.rows, sizeof *got, compare_texts);
        qsort(expected + 1, result.rows, sizeof *expected, compare_texts);
    }
    for (size_t row = 0; row < result.rows; row++)
        require(strcmp(got[row], expected[row + 1]) == 0, "%s gives %s, not %s", sql, got[row], expected[row + 1]);
    sqlite3_free_table(expected);
}

static void queries_give_what_plain_sqlite_gives(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(40, 6); seed++) {
        ew_scope scope = ew_scope_open(t);
        ew_random r = ew_random_stream(seed, 0);
        ew_dataset *d = seed % 2 ? random_dataset(t, seed / 2, 14, DIRECTED)
                                 : dataset_of(t, "1>01 01>1.0 1.0>2 2>a a>A A>1 2>2 1e1>10 10>0.10 0.1>3 3>1 1>01 b");
        sqlite3 *db;
        add_random_columns(t, &r, &d->nodes);
        add_random_columns(t, &r, &d->edges);
        assert_int_equal(sqlite3_open(":memory:", &db), SQLITE_OK);
        assert_int_equal(sqlite3_create_collation(db, "moments", SQLITE_UTF8, NULL, collate_moments), SQLITE_OK);
        copy_to_sqlite(t, db, "nodes", &d->nodes);
        copy_to_sqlite(t, db, "edges", &d->edges);
        for (int i = 0; i < 120; i++) {
            ew_scope query_scope = ew_scope_open(t);
            check_query(t, d, db, random_query(t, &r));
            ew_scope_close(t, query_scope);
        }
        sqlite3_close(db);
        ew_scope_close(t, scope);
    }
}

static void selected_columns_keep_their_types(void **state) {
    ew_task *t = *state;
    ew_dataset *d = random_dataset(t, 2, 30, DIRECTED);
    ew_random r = ew_random_stream(1, 0);
    ew_table result;
    add_random_columns(t, &r, &d->edges);
    assert_ok(select_from(t, d, "SELECT * FROM (SELECT * FROM edges)", &result));
    assert_true(result.rows > 10 && result.rows == d->edges.rows && result.count == d->edges.count);
    for (uint32_t i = 0; i < result.count; i++) {
        ew_printer got = {t}, expected = {t};
        assert_string_equal(ew_column_kind(&result.columns[i]), ew_column_kind(&d->edges.columns[i]));
        for (size_t row = 0; row < result.rows; row++) {
            ew_print_json_cell(&got, &result.columns[i], row);
            ew_print_json_cell(&expected, &d->edges.columns[i], row);
        }
        assert_true(
            ew_text_equal((ew_text){got.text.data, got.text.size}, (ew_text){expected.text.data, expected.text.size}));
    }
}

#define COUNTING "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n"

/* Its rows pass SQLite's cache, so they are sorted through the temporary files. */
static void a_long_sort_is_right(void **state) {
    ew_task *t = *state;
    ew_table result;
    assert_ok(select_from(t, dataset_of(t, "a"),
                          COUNTING " LIMIT 5003) SELECT i * 77 % 5003 AS k, printf('%.1000c', 'x') FROM n ORDER BY k",
                          &result));
    for (size_t row = 0; row < 5003; row++)
        assert_int_equal(((int64_t *)result.columns[0].values)[row], row);
}

static ew_status join_and_group(ew_task *t, const void *d) {
    return select_from(
        t, d, "SELECT node, trim(node, 'a'), weight / 2, count(*) FROM edges JOIN nodes ON node = source GROUP BY 1",
        &(ew_table){0});
}

static void faults_unwind(void **state) {
    sweep_faults(join_and_group, dataset_of(*state, "a>b:1 b>c:2 a>c:3"));
}

UNIT_TESTS(UNIT_TEST(queries_give_what_plain_sqlite_gives), UNIT_TEST(selected_columns_keep_their_types),
           UNIT_TEST(a_long_sort_is_right), UNIT_TEST(faults_unwind))
