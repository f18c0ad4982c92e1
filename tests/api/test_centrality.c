/* Centralities of edges, of walks and from samples, on graphs whose values are known. */
#include "tests/support/api.h"

static const reply *run(const char *graph, const char *query) {
    return POST(NULL, "/v1/graphs/%s/run/%s", graph, query);
}

static void edge_betweenness_finds_the_busiest_tie(void **state) {
    const reply *r = run("karate", "edge_betweenness?sort=-score&limit=1&normalized=false");
    assert_json(r, "total", "78");
    assert_json(r, "rows.0.source", "'1'");
    assert_json(r, "rows.0.target", "'32'");
    assert_close(number_in(r, "rows.0.score"), 71.392857142857, 1e-12);
    assert_close(number_in(run("karate", "edge_betweenness?sort=-score"), "rows.0.score"), 71.392857142857 / 561,
                 1e-12);
    assert_status(PUT("source,target,km\na,b,9\na,b,1\nb,b,1\nb,c,1\na,c,3\n", "/v1/graphs/roads?directed=true"), 201);
    for (int reversed = 0; reversed < 2; reversed++)
        assert_json(run("roads", text_of("edge_betweenness?normalized=false&length=km%s",
                                         reversed ? "&direction=reversed" : "")),
                    "rows",
                    "[{'source': 'a', 'target': 'b', 'score': 2}, {'source': 'b', 'target': 'c', 'score': 2}, "
                    "{'source': 'a', 'target': 'c', 'score': 0}]");
    assert_problem(run("roads", "edge_betweenness?length=miles"), 400, "invalid_parameter", "miles");
    assert_problem(run("roads", "edge_betweenness?samples=0"), 400, "invalid_parameter", "samples");
}

static void endpoints_count_too(void **state) {
    assert_json(run("karate", "betweenness?endpoints=true&normalized=false&where=node:12"), "rows.0.score", "33");
    assert_close(number_in(run("karate", "betweenness?endpoints=true&where=node:12"), "rows.0.score"), 2.0 / 34, 1e-12);
}

static void katz_chooses_an_alpha_that_converges(void **state) {
    const reply *r = run("karate", "katz_centrality?sort=-score");
    assert_json(r, "summary.alpha", "0.1");
    assert_json(r, "rows.0.node", "'34'");
    assert_close(number_in(r, "rows.0.score"), 0.331406, 1e-5);
    assert_problem(run("karate", "katz_centrality?alpha=0.15"), 422, "undefined", "below 1/λ_max = 0.14868");
    assert_problem(run("karate", "katz_centrality?alpha=0"), 400, "invalid_parameter", "alpha");
    assert_status(PUT("source,target,weight\na,b,100\n", "/v1/graphs/heavy"), 201);
    assert_close(number_in(run("heavy", "katz_centrality?normalized=false"), "rows.0.score"), 4, 1e-9);
}

static void hits_tells_hubs_from_authorities(void **state) {
    assert_status(PUT("source,target\na,c\nb,c\nb,d\n", "/v1/graphs/web?directed=true"), 201);
    const reply *r = run("web", "hits?sort=-hub");
    assert_json(r, "rows.0.node", "'b'");
    assert_json(r, "rows.0.authority", "0");
    assert_close(number_in(r, "rows.0.hub"), 0.6180339887, 1e-9);
    assert_close(number_in(r, "summary.singular_value"), 1.6180339887, 1e-9);
    assert_json(run("web", "hits?sort=-hub&direction=reversed"), "rows.0.node", "'c'");
    assert_status(PUT("source,target,weight\na,b,-1\n", "/v1/graphs/negative"), 201);
    assert_contains(run("negative", "hits")->body, "negative weights");
}

static void each_node_gets_its_own_pagerank(void **state) {
    const reply *r = run("karate", "personalized_pagerank?nodes=17&nodes=34&top=3&tolerance=1e-12");
    const reply *exact = run("karate", "pagerank?sources=34&sort=-score");
    assert_json(r, "total", "6");
    assert_json(r, "rows.3.source", "'34'");
    assert_string_equal(string_in(r, "rows.5.target"), string_in(exact, "rows.2.node"));
    assert_close(number_in(r, "rows.5.score"), number_in(exact, "rows.2.score"), 1e-9);
    assert_json(run("karate", "personalized_pagerank"), "total", "340");
    r = run("karate", "personalized_pagerank?nodes=17&top=1&candidate_filter=node='34'");
    assert_json(r, "rows.0.target", "'34'");
    assert_json(run("karate", "personalized_pagerank?answer_filter=node='none'"), "total", "0");
    assert_problem(run("karate", "personalized_pagerank?candidate_filter=nothing"), 400, "invalid_parameter",
                   "nothing");
    assert_problem(run("karate", "personalized_pagerank?nodes=99"), 422, "unknown_node", "'99'");
    assert_problem(run("karate", "personalized_pagerank?tolerance=0"), 400, "invalid_parameter", "tolerance");
}

static void a_column_says_where_the_walk_jumps(void **state) {
    assert_status(PUT("{\"nodes\": [{\"id\": \"a\", \"p\": 3, \"debt\": -1, \"zero\": 0, \"name\": \"Al\"}, {\"id\": "
                      "\"b\", \"p\": 1}, {\"id\": \"c\"}], "
                      "\"edges\": [{\"source\": \"a\", \"target\": \"b\"}]}",
                      "/v1/graphs/people"),
                  201);
    const reply *r = run("people", "pagerank?personalization=p&damping=0.5");
    assert_close(number_in(r, "rows.0.score"), 7.0 / 12, 1e-9);
    assert_json(r, "rows.2.score", "0");
    assert_contains(run("people", "pagerank?personalization=debt")->body, "The node 'a' has -1");
    assert_contains(run("people", "pagerank?personalization=zero")->body, "nowhere to jump");
    assert_contains(run("people", "pagerank?personalization=name")->body, "'Al'");
    assert_problem(run("people", "pagerank?personalization=q"), 400, "invalid_parameter", "'q'");
    assert_problem(run("people", "pagerank?personalization=p&sources=a"), 400, "invalid_parameter", "only one");
}

static void a_sample_of_a_small_graph_is_exact(void **state) {
    assert_close(number_in(run("karate", "closeness?samples=5"), "rows.0.score"), 33.0 / 58, 1e-12);
    assert_problem(run("karate", "harmonic?samples=1"), 400, "invalid_parameter", "samples");
}

API_TESTS(API_TEST(edge_betweenness_finds_the_busiest_tie), API_TEST(endpoints_count_too),
          API_TEST(katz_chooses_an_alpha_that_converges), API_TEST(hits_tells_hubs_from_authorities),
          API_TEST(each_node_gets_its_own_pagerank), API_TEST(a_column_says_where_the_walk_jumps),
          API_TEST(a_sample_of_a_small_graph_is_exact))
