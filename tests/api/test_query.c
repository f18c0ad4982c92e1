#include <signal.h>
#include <unistd.h>

#include "tests/support/api.h"

#define BANK "/v1/graphs/bank"
#define COUNTING "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

/* `more` is further members of the body, each after a comma. */
static const reply *query_with(const char *sql, const char *more) {
    json_t *string = json_string(sql);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    const reply *r = POST(text_of("{\"sql\": %s%s}", quoted, more), BANK "/run/query");
    free(quoted);
    json_decref(string);
    return r;
}

static const reply *query(const char *sql) {
    return query_with(sql, "");
}

static void a_bank_is_made(void **state) {
    assert_status(PUT("source,target,amount,time\n1,2,10,2025-05-31T10:00:00Z\n1,3,2000,2025-06-01T00:00:00.5Z\n"
                      "2,3,1500,2025-06-01T00:00:00Z\n3,o'x,5,2025-07-01T00:00:00Z\n1,2,7,2025-07-02T00:00:00Z\n",
                      BANK "?directed=true"),
                  201);
    assert_status(POST("node,country,vip,label\n1,DE,true,a\n2,DE,false,b\n3,FR,,a\no'x,,true,b\n", BANK "/nodes"),
                  200);
}

static void tables_are_joined_and_grouped(void **state) {
    assert_json(query("SELECT country, sum(amount) AS sent FROM edges JOIN nodes ON node = source GROUP BY 1"), "rows",
                "[{'country': 'DE', 'sent': 3517}, {'country': 'FR', 'sent': 5}]");
    assert_json(query("SELECT amount FROM edges WHERE source = 1 AND time >= '2025-06-01' ORDER BY time DESC;"), "rows",
                "[{'amount': 7}, {'amount': 2000}]");
    assert_json(query("WITH RECURSIVE walk(n) AS (SELECT '2' UNION SELECT target FROM edges JOIN walk ON source = n) "
                      "SELECT count(*) AS reached FROM walk"),
                "rows", "[{'reached': 3}]");
    assert_json(query("SELECT count(*) AS n FROM members"), "rows", "[{'n': 0}]");
    assert_json(query_with("SELECT count(*) AS n FROM edges", ", \"since\": \"2025-07-01\""), "rows", "[{'n': 2}]");
}

static void a_time_may_be_written_in_any_way(void **state) {
    assert_json(query("SELECT amount FROM edges WHERE time = '2025-05-31 12:00+02:00'"), "rows", "[{'amount': 10}]");
    assert_json(query("SELECT count(*) AS n FROM edges WHERE time <= '2025-06-01'"), "rows", "[{'n': 2}]");
    assert_json(query_with("SELECT count(*) AS n FROM edges", ", \"edge_filter\": \"time < '2025-05-31 11:00'\""),
                "rows", "[{'n': 1}]");
    assert_problem(query_with("SELECT * FROM edges WHERE time = :t", ", \"bind\": {\"t\": 1748736000}"), 400,
                   "invalid_parameter", "no time");
}

static void a_mistake_is_refused_before_a_job_is_queued(void **state) {
    static const char *const params[] = {"\"sql\": \"SELECT contry FROM nodes\"", "\"sql\": \"SELECT :a\"",
                                         "\"sql\": \"SELECT * FORM degree\", \"tables\": [\"degree\"]"};
    for (size_t i = 0; i < sizeof params / sizeof *params; i++)
        assert_status(
            POST(text_of("{\"graph\": \"bank\", \"algorithm\": \"query\", \"params\": {%s}}", params[i]), "/v1/jobs"),
            400);
    assert_status(
        POST("{\"graph\": \"bank\", \"algorithm\": \"query\", \"params\": {\"sql\": \"SELECT 1\"}}", "/v1/jobs"), 202);
}

static void columns_take_the_types_of_their_values(void **state) {
    assert_json(query("SELECT vip, vip, 1 AS vip, NULL AS '' FROM nodes WHERE node IN (1, 3)"), "rows",
                "[{'vip': true, 'vip_2': true, 'vip_3': 1, 'column': null},"
                " {'vip': null, 'vip_2': null, 'vip_3': 1, 'column': null}]");
    const reply *r = query("SELECT 1 AS a, 1 AS b, 9007199254740993 AS c UNION ALL SELECT 0.5, 'x', 0.5");
    assert_json(r, "rows", "[{'a': 1, 'b': '1', 'c': '9007199254740993'}, {'a': 0.5, 'b': 'x', 'c': '0.5'}]");
    assert_contains(string_in(r, "notes.0"), "several types");
    assert_json(query("SELECT * FROM edges WHERE 0"), "rows", "[]");
    assert_string_equal(POST(NULL, BANK "/run/query?sql=SELECT+max(time)+AS+last+FROM+edges&format=csv")->body,
                        "last\n2025-07-02T00:00:00Z\n");
    assert_problem(query("SELECT x'00' AS b"), 400, "invalid_parameter", "hex()");
    assert_problem(query("SELECT CAST(x'ff' AS TEXT)"), 400, "invalid_parameter", "not text");
}

static void values_are_bound(void **state) {
    assert_json(
        query_with("SELECT count(*) AS n, :yes + :half AS x, :none AS y FROM edges WHERE target = :id OR "
                   "source IN (SELECT value FROM json_each(:ids))",
                   ", \"bind\": {\"id\": \"o'x\", \"ids\": [\"2\"], \"yes\": true, \"half\": 0.5, \"none\": null}"),
        "rows", "[{'n': 2, 'x': 1.5, 'y': null}]");
    assert_json(POST(NULL, BANK "/run/query?sql=SELECT+:a+AS+a&bind=%%7B%%22a%%22:4%%7D"), "rows", "[{'a': 4}]");
    assert_problem(query_with("SELECT :lest", ", \"bind\": {\"least\": 1}"), 400, "invalid_parameter", "mean 'least'?");
    assert_problem(query("SELECT ?"), 400, "invalid_parameter", "by name");
}

static void results_are_tables(void **state) {
    assert_status(POST(NULL, BANK "/run/components?name=parts"), 200);
    const reply *r = query_with(
        "SELECT round(sum(score), 6) AS rank, count(DISTINCT component) AS parts, max(d.degree) AS most, (SELECT "
        "count(*) "
        "FROM link_scores) AS pairs FROM pagerank JOIN parts USING (node) JOIN d USING (node) JOIN structure USING "
        "(node)",
        ", \"tables\": [\"pagerank\", {\"job\": \"parts\"}, {\"algorithm\": \"degree\", \"as\": \"d\"}, \"structure\", "
        "{\"algorithm\": \"link_scores\", \"params\": {\"pairs\": [[1, 3]]}}]");
    assert_json(r, "rows", "[{'rank': 1, 'parts': 1, 'most': 3, 'pairs': 1}]");
    assert_problem(query_with("SELECT 1", ", \"tables\": [\"degree\", \"degree\"]"), 400, "invalid_parameter",
                   "Two tables");
    assert_problem(query_with("SELECT 1", ", \"tables\": \"pagernk\""), 400, "invalid_parameter", "mean 'pagerank'?");
    assert_problem(query_with("SELEC 1", ", \"tables\": \"degree\""), 400, "invalid_parameter", "line 1, column 1");
}

static const reply *as_feature(const char *name, const char *sql) {
    assert_status(query_with(sql, text_of(", \"name\": \"%s\"", name)), 200);
    return POST(text_of("{\"of\": {\"job\": \"%s\"}}", name), BANK "/run/features");
}

static void a_result_with_nodes_is_a_feature(void **state) {
    assert_json(as_feature("sent", "SELECT sum(amount), source AS node FROM edges GROUP BY 2 UNION ALL SELECT 1, NULL"),
                "rows",
                "[{'node': '1', 'query': 2017}, {'node': '2', 'query': 1500}, {'node': '3', 'query': 5},"
                " {'node': 'o\\u0027x', 'query': null}]");
    assert_json(as_feature("stranger", "SELECT '2' AS node, 4 UNION SELECT 'nobody', 5"), "rows.1.query", "4");
    assert_problem(as_feature("twice", "SELECT source AS node, amount FROM edges"), 400, "invalid_parameter",
                   "several rows for the node '1'");
    assert_json(POST(NULL, BANK "/run/query?sql=SELECT+max(target)+AS+node+FROM+edges&columns=vip"), "rows",
                "[{'vip': true}]");

    assert_status(query_with("SELECT node, label = 'a' FROM nodes", ", \"name\": \"leak\""), 200);
    assert_problem(POST("{\"features\": {\"job\": \"leak\"}}", BANK "/run/node_classification"), 400,
                   "invalid_parameter", "label");
}

static void vectors_come_back_as_vectors(void **state) {
    assert_json(
        query_with("SELECT orbits ->> 0 AS degree, orbits FROM gdv WHERE node = 'o''x'", ", \"tables\": \"gdv\""),
        "rows.0.orbits.0", "1");
}

static void mistakes_are_placed(void **state) {
    assert_problem(query("SELECT node,\n  contry FROM nodes"), 400, "invalid_parameter",
                   "line 2, column 3 (contry FROM nodes): no such column: contry. Did you mean 'country'?");
    assert_problem(query("SELECT e.amout FROM edges e"), 400, "invalid_parameter", "mean 'amount'?");
    assert_problem(query("SELECT 1 FROM nodes WHERE country = \"DE\""), 400, "invalid_parameter", "no such column: DE");
    assert_problem(query("SELECT country FROM edges"), 400, "invalid_parameter", "The table nodes has");
    assert_problem(query("SELECT 1 FROM nodes a JOIN nodes b USING (nod)"), 400, "invalid_parameter", "mean 'node'?");
    assert_problem(query("SELECT * FROM node"), 400, "invalid_parameter", "mean 'nodes'?");
}

static void sql_only_reads_its_tables(void **state) {
    const char *file = text_of("%s/attached.db", the_daemon.folder);
    const char *const refused[] = {"DELETE FROM edges",
                                   "UPDATE nodes SET vip = 1",
                                   "CREATE TABLE t(a)",
                                   "CREATE TEMP TABLE t(a)",
                                   "DROP TABLE edges",
                                   "UPDATE sqlite_master SET sql = ''",
                                   "PRAGMA database_list",
                                   "SELECT * FROM pragma_database_list",
                                   "SELECT count(*) FROM pragma_compile_options",
                                   "BEGIN",
                                   "VACUUM",
                                   "ANALYZE",
                                   "REINDEX",
                                   "EXPLAIN SELECT 1",
                                   "SELECT 1; SELECT 2",
                                   " ",
                                   "SELECT * FROM graphs",
                                   "SELECT * FROM dbstat",
                                   "SELECT * FROM sqlite_stmt",
                                   "SELECT fts3_tokenizer('simple')",
                                   "SELECT random()",
                                   "SELECT date('now')",
                                   "SELECT CURRENT_TIME",
                                   text_of("ATTACH '%s' AS a", file),
                                   text_of("VACUUM INTO '%s'", file)};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        require(query(refused[i])->status == 400, "%s was not refused", refused[i]);
    assert_int_not_equal(access(file, F_OK), 0);
    assert_json(query("SELECT count(*) AS n FROM edges"), "rows", "[{'n': 5}]");
}

static void endless_work_stops(void **state) {
    assert_contains(query_with(COUNTING "SELECT count(*) FROM n", ", \"timeout\": 0.1")->body, "\"timeout\"");
    assert_problem(query("SELECT trim(hex(zeroblob(450000)), hex(zeroblob(450000)) || 'a')"), 400, "invalid_parameter",
                   "too long together");
    const char *calls = "SELECT length(:x)";
    for (int i = 0; i < 1500; i++)
        calls = text_of("%s,hex(1)", calls);
    assert_problem(query_with(calls, text_of(", \"bind\": {\"x\": \"%0900000d\"}", 0)), 400, "invalid_parameter",
                   "too long for this SQL");
    assert_problem(query("SELECT zeroblob(1e9)"), 400, "invalid_parameter", "The limit is");
    const reply *job =
        assert_status(POST("{\"graph\": \"bank\", \"algorithm\": \"query\", \"params\": {\"sql\": \"" COUNTING
                           "SELECT max(i) FROM n\"}}",
                           "/v1/jobs"),
                      202);
    const char *path = text_of("/v1/jobs/%s", string_in(job, "id"));
    await_field(path, "state", "running");
    POST(NULL, "%s/cancel", path);
    await_field(path, "state", "cancelled");
}

static void memory_is_the_budget(void **state) {
    restart_daemon(SIGTERM, "--memory 64M");
    static const char *const greedy[] = {COUNTING "SELECT hex(zeroblob(200000)) || i FROM n",
                                         COUNTING "SELECT hex(zeroblob(200000)) FROM n ORDER BY -i",
                                         COUNTING "SELECT count(DISTINCT hex(zeroblob(200000)) || i) FROM n"};
    for (size_t i = 0; i < sizeof greedy / sizeof *greedy; i++)
        assert_contains(query(greedy[i])->body, "too_large");
    assert_json(query("SELECT count(*) AS n FROM edges"), "rows", "[{'n': 5}]");
}

/* The ids take over half of the budget, so they must count once. Were they not counted as the job's own, it would wait
 * for ever for their room. */
static void a_job_may_miss_the_budget_by_its_ids_alone(void **state) {
    enum { NODES = 8000, ID_LENGTH = 4000 };
    static const char greedy[] =
        "{\"sql\": \"" COUNTING
        "SELECT count(DISTINCT printf('%.900c', 'x') || i) FROM (SELECT i FROM n LIMIT 25000)\"}";
    char *file = malloc((size_t)NODES * (ID_LENGTH + 8)), *end = file + sprintf(file, "source,target\n");
    for (int u = 0; u < NODES; u++)
        end += sprintf(end, "hub,n%0*d\n", ID_LENGTH, u);
    restart_daemon(SIGTERM, "");
    assert_status(PUT(file, "/v1/graphs/long"), 201);
    free(file);
    restart_daemon(SIGTERM, "--memory 56M");
    assert_status(POST(greedy, BANK "/run/query"), 200);
    assert_status(POST(NULL, "/v1/graphs/long/run/degree?limit=0"), 200);
    assert_contains(POST(greedy, "/v1/graphs/long/run/query")->body, "too_large");
}

API_TESTS(API_TEST(a_bank_is_made), API_TEST(tables_are_joined_and_grouped), API_TEST(a_time_may_be_written_in_any_way),
          API_TEST(a_mistake_is_refused_before_a_job_is_queued), API_TEST(columns_take_the_types_of_their_values),
          API_TEST(values_are_bound), API_TEST(results_are_tables), API_TEST(a_result_with_nodes_is_a_feature),
          API_TEST(vectors_come_back_as_vectors), API_TEST(mistakes_are_placed), API_TEST(sql_only_reads_its_tables),
          API_TEST(endless_work_stops), API_TEST(memory_is_the_budget),
          API_TEST(a_job_may_miss_the_budget_by_its_ids_alone))
