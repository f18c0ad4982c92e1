/* The lists of jobs and of graphs. */
#include "tests/support/api.h"

static void a_list_leaves_out_long_values(void **state) {
    assert_status(POST(NULL, "/v1/graphs/karate/run/gcn?preset=paper&hidden=2&name=network&limit=0"), 200);
    const reply *list = GET("/v1/jobs"), *job = GET("/v1/jobs/network");
    assert_int_equal(json_array_size(json_at(job, "summary.history")), 200);
    assert_null(json_at(list, "jobs.0.summary.history"));
    assert_true(list->size < 4000);
    json_object_del(json_at(job, "summary"), "history");
    assert_true(json_equal(json_at(list, "jobs.0"), job->json));
}

static void a_record_shows_its_pairs_as_a_list(void **state) {
    assert_status(POST("{\"pairs\": [[1, 34]]}", "/v1/graphs/karate/run/link_scores?name=scores"), 200);
    assert_json(GET("/v1/jobs/scores"), "params.pairs", "[['1', '34']]");
    const reply *list = GET("/v1/jobs?limit=1");
    assert_json(list, "jobs.0.params.pairs", "[['1', '34']]");
    assert_json(list, "total", "2");
}

static void a_column_may_have_any_name(void **state) {
    const char *columns = "{'$json': 'text'}";
    assert_json(PUT("source,target,$json\na,b,x\n", "/v1/graphs/odd"), "columns.edges", columns);
    assert_json(POST("node,$json\na,y\n", "/v1/graphs/odd/nodes"), "columns.nodes", columns);
    assert_json(GET("/v1/graphs"), "graphs.1.columns.edges", columns);
    assert_json(GET("/v1/graphs/odd"), "columns.nodes", columns);
    assert_json(POST(NULL, "/v1/graphs/odd/run/features?of=$json&name=odd&limit=1"), "rows",
                "[{'node': 'a', '$json': 'y'}]");
}

static void graphs_come_in_pages(void **state) {
    assert_status(PUT("1 2\n", "/v1/graphs/zebra"), 201);
    const reply *page = GET("/v1/graphs?offset=1&limit=1");
    assert_json(page, "total", "3");
    assert_int_equal(json_array_size(json_at(page, "graphs")), 1);
    assert_true(json_equal(json_at(page, "graphs.0"), GET("/v1/graphs/odd")->json));
    assert_json(GET("/v1/graphs?limit=0"), "", "{'graphs': [], 'total': 3}");
}

API_TESTS(API_TEST(a_list_leaves_out_long_values), API_TEST(a_record_shows_its_pairs_as_a_list),
          API_TEST(a_column_may_have_any_name), API_TEST(graphs_come_in_pages))
