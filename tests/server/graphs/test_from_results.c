/* Results in place of files, and updates of edges by pair. */
#include <signal.h>

#include "tests/support/api.h"

#define BANK "/v1/graphs/bank"

static void put_bank(const char *directed) {
    DELETE(BANK);
    assert_status(PUT("source,target,amount\nann,bob,10\nbob,ann,20\nann,bob,30\nbob,cy,40\ncy,cy,50\ncy,7,60\n",
                      BANK "?directed=%s&mirrored=false", directed),
                  201);
    assert_status(POST("node,zip\nann,007\nbob,1.50\n", BANK "/nodes?types=zip:text"), 200);
}

/* Stores a query as the job "q". */
static void ask(const char *graph, const char *sql) {
    assert_status(POST(text_of("{\"sql\": \"%s\"}", sql), "/v1/graphs/%s/run/query?name=q&replace=true", graph), 200);
}

static void run(const char *graph, const char *algorithm) {
    assert_status(POST(NULL, "/v1/graphs/%s/run/%s&name=r&replace=true&limit=0", graph, algorithm), 200);
}

static const char *csv(const char *graph, const char *table, const char *columns) {
    return assert_status(GET("/v1/graphs/%s/%s?format=csv&columns=%s", graph, table, columns), 200)->body;
}

static void columns_are_picked_renamed_and_keep_their_types(void **state) {
    put_bank("true");
    ask("bank", "SELECT zip AS code, node, 9007199254740993 AS big, 0.1 + 0.2 AS sum, 'x' AS label FROM nodes");
    const reply *r = assert_status(POST(NULL, BANK "/nodes?job=q"), 200);
    assert_json(r, "columns.nodes", "{'zip': 'text', 'code': 'text', 'big': 'integer', 'sum': 'number'}");
    assert_contains(r->body, "'label' was left out");
    assert_json(GET(BANK "/nodes?limit=1&columns=code,big,sum"), "rows.0.code", "'007'");
    assert_contains(csv("bank", "nodes", "big,sum"), "9007199254740993,0.30000000000000004\n");
    r = assert_status(POST(NULL, BANK "/nodes?job=q&columns=label,code:Type"), 200);
    assert_json(r, "columns.nodes.label", "'text'");
    assert_json(r, "columns.nodes.type", "'text'");
}

static void an_unstored_job_is_named_by_its_id(void **state) {
    put_bank("true");
    const char *id = string_in(POST(NULL, BANK "/run/degree?weight=none"), "job");
    const reply *r = assert_status(POST(NULL, BANK "/nodes?job=%s&columns=degree:ties", id), 200);
    assert_string_equal(string_in(r, "read_as.job"), id);
    assert_contains(csv("bank", "nodes", "node,ties"), "ann,2\n");
}

static void missing_rows_keep_their_values_or_lose_them(void **state) {
    put_bank("true");
    ask("bank", "SELECT 7 AS node, 'new' AS zip");
    assert_contains(assert_status(POST(NULL, BANK "/nodes?job=q"), 200)->body, "keep the values that they had: 3");
    assert_string_equal(csv("bank", "nodes", "node,zip"), "node,zip\nann,007\nbob,1.50\ncy,\n7,new\n");
    ask("bank", "SELECT 'cy' AS node, 5 AS zip");
    assert_problem(POST(NULL, BANK "/nodes?job=q"), 422, "invalid_input", "is of the type text");
    assert_json(POST(NULL, BANK "/nodes?job=q&clear=true"), "notes", "[]");
    assert_string_equal(csv("bank", "nodes", "node,zip"), "node,zip\nann,\nbob,\ncy,5\n7,\n");
    assert_status(POST("node,zip\nann,6\n", BANK "/nodes?clear=true"), 200);
    assert_string_equal(csv("bank", "nodes", "node,zip"), "node,zip\nann,6\nbob,\ncy,\n7,\n");
}

static void results_of_other_revisions_and_graphs_join_by_id(void **state) {
    put_bank("true");
    ask("bank", "SELECT node, upper(node) AS name FROM nodes");
    assert_status(POST("{\"nodes\": [\"ann\"]}", BANK "/remove"), 200);
    assert_contains(POST(NULL, BANK "/nodes?job=q")->body, "removed since were left out: 1");
    assert_string_equal(csv("bank", "nodes", "node,name"), "node,name\nbob,BOB\ncy,CY\n7,7\n");
    assert_status(PUT("source,target\ncy,zed\n", "/v1/graphs/other"), 201);
    assert_status(DELETE(BANK), 204);
    assert_contains(POST(NULL, "/v1/graphs/other/nodes?job=q")->body, "were added: 3");
    assert_string_equal(csv("other", "nodes", "node,name"), "node,name\ncy,CY\nzed,\nann,ANN\nbob,BOB\n7,7\n");
}

/* Each is written for some nodes and then for others, so that old and new cells are merged. */
static void vectors_and_lists_read_back_as_they_were(void **state) {
    static const char *const runs[] = {"fastrp?dimensions=4",     "gdv?seed=0",    "wl_colors?seed=0",
                                       "shortest_paths?source=1", "leiden?seed=0", "layout?seed=0"};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        assert_status(PUT(NULL, "/v1/graphs/club%zu?graph=karate", i), 201);
        const char *graph = text_of("club%zu", i);
        assert_status(POST("{\"columns\": {\"nodes\": [\"label\"]}}", "/v1/graphs/%s/remove", graph), 200);
        run(graph, runs[i]);
        for (int half = 0; half < 2; half++) {
            assert_status(
                POST(text_of("{\"tables\": [{\"job\": \"r\"}], \"sql\": \"SELECT * FROM r WHERE node %% 2 = %d\"}",
                             half),
                     "/v1/graphs/%s/run/query?name=q&replace=true", graph),
                200);
            assert_status(POST(NULL, "/v1/graphs/%s/nodes?job=%s", graph, half ? "r" : "q"), 200);
        }
        assert_status(POST(NULL, "/v1/graphs/%s/nodes?job=r", graph), 200);
        assert_string_equal(GET("/v1/graphs/%s/nodes?format=csv", graph)->body,
                            GET("/v1/jobs/r/result?format=csv")->body);
        assert_status(POST("node\nnewcomer\n", "/v1/graphs/%s/nodes", graph), 200);
        assert_status(GET("/v1/graphs/%s/export?format=graphml", graph), 200);
    }
}

static void lists_of_ids_become_text_and_merge(void **state) {
    put_bank("true");
    run("bank", "k_shortest_paths?source=ann&target=cy&k=1");
    assert_status(POST("{\"tables\": [{\"job\": \"r\"}], \"sql\": \"SELECT 'ann' AS node, path FROM r\"}",
                       BANK "/run/query?name=q&replace=true"),
                  200);
    assert_status(POST(NULL, BANK "/nodes?job=q"), 200);
    run("bank", "k_shortest_paths?source=cy&target=7&k=1");
    assert_status(POST("{\"tables\": [{\"job\": \"r\"}], \"sql\": \"SELECT 'cy' AS node, path FROM r\"}",
                       BANK "/run/query?name=q&replace=true"),
                  200);
    assert_status(POST(NULL, BANK "/nodes?job=q"), 200);
    assert_status(POST("{\"nodes\": [\"bob\"]}", BANK "/remove"), 200);
    assert_json(GET(BANK "/nodes?columns=path"), "rows",
                "[{'path': ['ann', 'bob', 'cy']}, {'path': ['cy', '7']}, {'path': null}]");
}

static void a_row_sets_every_edge_of_its_pair(void **state) {
    for (int directed = 0; directed < 2; directed++) {
        put_bank(directed ? "true" : "false");
        run("bank", "bridges?seed=0");
        const reply *r = assert_status(POST(NULL, BANK "/edges?job=r&update=true&columns=bridge"), 200);
        assert_json(r, "edge_rows", "6");
        assert_json(r, "columns.edges", "{'amount': 'integer', 'bridge': 'boolean'}");
        assert_json(GET(BANK "/edges?row_filter=bridge+IS+NULL&columns=amount"), "rows", "[{'amount': 50}]");
    }
}

static void a_file_updates_edges(void **state) {
    put_bank("true");
    const reply *r = POST("source,target,amount\nann,bob,1\n7,cy,2\nnobody,ann,3\n", BANK "/edges?update=true");
    assert_contains(assert_status(r, 200)->body, "no edge of the graph were left out: 2");
    assert_json(r, "nodes", "4");
    assert_string_equal(csv("bank", "edges", "amount"), "amount\n1\n20\n1\n40\n50\n60\n");
    assert_status(POST("source,target,amount\nann,bob,2\nann,bob,3.5\n", BANK "/edges?update=true"), 200);
    assert_string_equal(csv("bank", "edges", "amount"), "amount\n2\n20\n3.5\n40\n50\n60\n");
    assert_problem(POST("source,target,amount\nbob,cy,2\nbob,cy,3\n", BANK "/edges?update=true"), 422, "invalid_input",
                   "2 rows that differ in 'amount'");
    assert_status(
        POST("[{\"source\": \"bob\", \"target\": \"cy\", \"weight\": 4}, {\"source\": \"cy\", \"target\": \"cy\","
             " \"amount\": null}]",
             BANK "/edges?update=true"),
        200);
    assert_json(GET(BANK), "weighted", "true");
    assert_string_equal(csv("bank", "edges", "amount,weight"), "amount,weight\n2,1\n20,1\n3.5,1\n40,4\n,1\n60,1\n");

    put_bank("false");
    assert_status(POST("source,target,amount\n7,cy,2\n", BANK "/edges?update=true&clear=true"), 200);
    assert_string_equal(csv("bank", "edges", "target,amount"), "target,amount\nbob,\nann,\nbob,\ncy,\ncy,\n7,2\n");
    assert_json(POST("source,target,amount\nbob,ann,1\nann,cy,1\n", BANK "/edges"), "edges", "5");
}

static void a_query_over_the_edges_updates_each_row(void **state) {
    put_bank("false");
    ask("bank", "SELECT amount * 2 AS twice, target, source FROM edges");
    assert_json(POST(NULL, BANK "/edges?job=q&update=true"), "notes", "[]");
    assert_string_equal(csv("bank", "edges", "twice"), "twice\n20\n40\n60\n80\n100\n120\n");
    ask("bank", "SELECT source, target, amount AS twice FROM edges WHERE amount < 45");
    assert_status(POST(NULL, BANK "/edges?job=q&update=true"), 200);
    assert_string_equal(csv("bank", "edges", "twice"), "twice\n10\n20\n30\n40\n100\n120\n");
    const char *ranked = "SELECT source, target, rank() OVER (ORDER BY amount DESC) AS twice FROM edges";
    ask("bank", ranked);
    assert_problem(POST(NULL, BANK "/edges?job=q&update=true"), 422, "invalid_input", "ORDER BY edges.rowid");
    ask("bank", text_of("%s WHERE amount < 60 ORDER BY edges.rowid", ranked));
    assert_status(POST(NULL, BANK "/edges?job=q&update=true"), 200);
    assert_string_equal(csv("bank", "edges", "twice"), "twice\n5\n4\n3\n2\n1\n120\n");
}

static void a_result_becomes_a_graph_or_more_edges(void **state) {
    put_bank("true");
    ask("bank",
        "SELECT sum(amount) AS total, length(target) AS target, length(source) AS source FROM edges GROUP BY 3, 2");
    const reply *r = assert_status(PUT(NULL, "/v1/graphs/sums?job=q&weight=total"), 201);
    assert_json(r, "directed", "true");
    assert_json(r, "weighted", "true");
    assert_string_equal(csv("sums", "edges", "source,target,total"),
                        "source,target,total\n2,1,60\n2,2,50\n3,2,40\n3,3,60\n");
    assert_json(POST(NULL, "/v1/graphs/sums/edges?job=q&columns=total:weight"), "columns.edges", "{'total': 'number'}");
    assert_json(GET("/v1/graphs/sums"), "edge_rows", "8");
    assert_json(PUT(NULL, "/v1/graphs/sums?job=q&directed=false&source=total&columns=target"), "nodes", "6");

    run("bank", "spanning_tree?seed=0");
    assert_json(PUT(NULL, "/v1/graphs/tree?job=r"), "directed", "false");
    run("karate", "knn?features=degree,pagerank&top=33&metric=euclidean");
    assert_json(PUT(NULL, "/v1/graphs/alike?job=r&columns=score"), "edge_rows", "561");
    assert_json(PUT(NULL, "/v1/graphs/alike?job=r&columns=score&mirrored=false"), "edge_rows", "1122");
    run("karate", "pagerank?seed=0");
    assert_json(PUT(NULL, "/v1/graphs/alike?job=r"), "columns.nodes", "{'score': 'number'}");
}

static void members_are_written_and_made(void **state) {
    assert_status(PUT("member,source,target\n1,a,b\n2,a,b\n2,b,c\n", "/v1/graphs/shapes?member=member"), 201);
    ask("shapes", "SELECT count(*) AS size, member + 0 AS member FROM nodes GROUP BY 2");
    assert_status(POST(NULL, "/v1/graphs/shapes/members?job=q"), 200);
    assert_string_equal(csv("shapes", "members", "member,size"), "member,size\n1,2\n2,3\n");
    ask("shapes", "SELECT member, source, target FROM edges JOIN nodes ON node = source");
    assert_json(PUT(NULL, "/v1/graphs/again?job=q"), "members", "2");
    assert_string_equal(csv("again", "nodes", "node,member"), csv("shapes", "nodes", "node,member"));
    ask("shapes", "SELECT target AS member, source, target FROM edges");
    assert_problem(PUT(NULL, "/v1/graphs/again?job=q"), 422, "invalid_input", "two members");
}

static void a_refused_write_changes_nothing(void **state) {
    static const char *const bad[][4] = {
        {"SELECT node, 1 AS x FROM nodes", "nodes?columns=y", "400", "no result column 'y'"},
        {"SELECT node, 1 AS x, 2 AS y FROM nodes", "nodes?columns=x:z,y:z", "400", "Two columns"},
        {"SELECT node, 1 AS x FROM nodes", "nodes?columns=x:", "400", "needs a name"},
        {"SELECT node, 1 AS x FROM nodes", "nodes?node=x", "422", "several rows for the node '1'"},
        {"SELECT node, upper(node) AS x FROM nodes", "nodes?node=x", "400", "kept for ids"},
        {"SELECT node, 1 AS x FROM nodes", "nodes?types=x:text", "400", "does not apply"},
        {"SELECT node, 1 AS x FROM nodes", "edges?update=true", "400", "no result column 'source'"},
        {"SELECT zip AS node FROM nodes", "nodes?clear=true", "422", "Row 3 of the result has no id"},
        {"SELECT '' AS node", "nodes?clear=true", "422", "has no id"},
        {"SELECT 'x' AS member", "members?clear=true", "422", "not a collection"},
        {"SELECT source, target FROM edges", "edges?update=true", "422", "no column to set"},
        {"SELECT source, target FROM edges", "edges?clear=true", "400", "needs update=true"},
        {"SELECT source, target FROM edges", "edges?directed=false", "400", "cannot change"},
        {"SELECT source, target, 'x' AS weight FROM edges", "edges?update=false", "422", "'x'"},
        {"SELECT source, target, 'x' AS amount FROM edges LIMIT 1", "edges?update=true", "422", "type integer"}};
    put_bank("true");
    const char *before = GET(BANK)->body;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        ask("bank", bad[i][0]);
        const reply *r = POST(NULL, BANK "/%s&job=q", bad[i][1]);
        assert_contains(r->body, bad[i][3]);
        assert_string_equal(text_of("%ld", r->status), bad[i][2]);
    }
    assert_status(POST(NULL, BANK "/nodes?job=nothing"), 404);
    assert_problem(POST("node\nx\n", BANK "/nodes?job=q"), 400, "invalid_parameter", "no body");
    assert_problem(POST("node\nx\n", BANK "/nodes?columns=x"), 400, "invalid_parameter", "needs 'job'");
    ask("bank", "SELECT * FROM edges WHERE 0");
    assert_problem(PUT(NULL, BANK "?job=q"), 422, "invalid_input", "no rows");
    assert_string_equal(GET(BANK)->body, before);
    assert_json(POST(NULL, BANK "/edges?job=q"), "edge_rows", "6");
    assert_json(POST(NULL, BANK "/edges?job=q&update=true"), "edge_rows", "6");
}

static void keys_and_conditions_hold(void **state) {
    put_bank("true");
    ask("bank", "SELECT * FROM edges");
    request append = {"POST", BANK "/edges?job=q", .headers = {"Idempotency-Key: once"}};
    const char *first = assert_status(send_request(append), 200)->body;
    assert_status(DELETE("/v1/jobs/q"), 204);
    assert_json(send_request(append), "edge_rows", "12");
    assert_string_equal(GET(BANK)->body, first);
    ask("bank", "SELECT * FROM edges");
    assert_status(
        send_request((request){"POST", BANK "/edges?job=q&update=true", .headers = {"Idempotency-Key: once"}}), 409);
    assert_status(send_request((request){"POST", BANK "/edges?job=q&update=true", .headers = {"If-Match: \"1\""}}),
                  412);
}

static const reply *learn(const char *graph, const char *body) {
    return POST(body, "/v1/graphs/%s/run/node_classification?method=linear&limit=0", graph);
}

#define assert_leak(r) assert_problem(r, 400, "invalid_parameter", "was made from the label 'label'")

static void a_column_made_from_the_label_is_no_feature(void **state) {
    const char *guess = "{\"features\": [\"degree\", \"guess\"]}";
    assert_status(PUT(NULL, "/v1/graphs/club?graph=karate"), 201);
    run("club", "node_classification?features=degree&method=linear");
    assert_status(POST(NULL, "/v1/graphs/club/nodes?job=r&columns=score:guess"), 200);
    assert_leak(learn("club", guess));

    assert_status(DELETE("/v1/jobs/r"), 204);
    assert_status(POST("source,target\n1,99\n", "/v1/graphs/club/edges"), 200);
    assert_status(POST("node,guess\n1,0.5\n", "/v1/graphs/club/nodes"), 200);
    assert_status(POST("{\"nodes\": [99]}", "/v1/graphs/club/remove"), 200);
    restart_daemon(SIGTERM, "");
    assert_status(PUT(NULL, "/v1/graphs/twin?graph=club"), 201);
    assert_status(PUT(NULL, "/v1/graphs/most?graph=twin&node_filter=node!=12"), 201);
    assert_leak(learn("most", guess));
    assert_leak(
        learn("most", "{\"features\": [{\"algorithm\": \"aggregate\", \"params\": {\"node_columns\": \"guess\"}}]}"));

    ask("most", "SELECT source, target, guess AS hint FROM edges JOIN nodes ON node = source");
    assert_status(POST(NULL, "/v1/graphs/most/edges?job=q&update=true"), 200);
    run("most", "pagerank?weight=hint");
    assert_status(POST(NULL, "/v1/graphs/most/nodes?job=r"), 200);
    assert_leak(learn("most", "{\"features\": [\"score\"]}"));
    assert_leak(learn("most", "{\"weight\": \"hint\"}"));
    run("most", "fastrp?features=guess&dimensions=4");
    assert_status(POST(NULL, "/v1/graphs/most/nodes?job=r&columns=embedding:features"), 200);
    assert_leak(learn("most", "{}"));

    run("most", "pagerank?seed=0");
    assert_status(POST(NULL, "/v1/graphs/most/nodes?job=r&columns=score:guess"), 200);
    assert_status(learn("most", guess), 200);
    assert_status(POST("node,guess\n1,0.5\n2,0.25\n", "/v1/graphs/club/nodes?clear=true"), 200);
    assert_status(learn("club", guess), 200);
    assert_leak(learn("twin", guess));
}

static void a_members_label_is_told_from_its_nodes_labels(void **state) {
    const char *edges = "member,source,target\n", *members = "member,label\n";
    for (int m = 0; m < 24; m++) {
        edges = text_of("%s%d,a,b\n%d,b,c\n%d,c,%s\n", edges, m, m, m, m % 2 ? "a" : "d");
        members = text_of("%s%d,%s\n", members, m, m % 2 ? "ring" : "chain");
    }
    assert_status(PUT(edges, "/v1/graphs/rings?member=member"), 201);
    assert_status(POST(members, "/v1/graphs/rings/members"), 200);
    ask("rings", "SELECT node, substr(node, -1) AS label FROM nodes");
    assert_status(POST(NULL, "/v1/graphs/rings/nodes?job=q&columns=label"), 200);
    ask("rings", "SELECT member, count(DISTINCT label) AS kinds FROM nodes GROUP BY 1");
    assert_status(POST(NULL, "/v1/graphs/rings/members?job=q"), 200);
    run("rings", "graph_classification?method=trees&features=kinds");
    assert_status(POST(NULL, "/v1/graphs/rings/members?job=r&columns=prediction"), 200);
    assert_leak(POST(NULL, "/v1/graphs/rings/run/graph_classification?method=trees&features=prediction"));
}

API_TESTS(API_TEST(columns_are_picked_renamed_and_keep_their_types), API_TEST(an_unstored_job_is_named_by_its_id),
          API_TEST(missing_rows_keep_their_values_or_lose_them),
          API_TEST(results_of_other_revisions_and_graphs_join_by_id),
          API_TEST(vectors_and_lists_read_back_as_they_were), API_TEST(lists_of_ids_become_text_and_merge),
          API_TEST(a_row_sets_every_edge_of_its_pair), API_TEST(a_file_updates_edges),
          API_TEST(a_query_over_the_edges_updates_each_row), API_TEST(a_result_becomes_a_graph_or_more_edges),
          API_TEST(members_are_written_and_made), API_TEST(a_refused_write_changes_nothing),
          API_TEST(keys_and_conditions_hold), API_TEST(a_column_made_from_the_label_is_no_feature),
          API_TEST(a_members_label_is_told_from_its_nodes_labels))
