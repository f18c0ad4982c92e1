/* link_prediction with method=graphsage and with effort=high, over HTTP. */
#include <signal.h>

#include "core/base/random.h"
#include "tests/support/api.h"
#include "tests/support/sanitizers.h"

static const reply *run(const char *graph, const char *query) {
    return POST(NULL, "/v1/graphs/%s/run/%s", graph, query);
}

/* A network that saw the edges that it scores, by a message or by a feature, would find them here. */
static void a_random_graph_gives_chance(void **state) {
    assert_status(POST(NULL, "/v1/graphs/random/generate?model=erdos_renyi&nodes=300&edges=1200"), 201);
    const reply *r = run("random", "link_prediction?method=graphsage&test=0.3&top=1");
    assert_close(number_in(assert_status(r, 200), "summary.auc"), 0.5, 0.06);
    assert_true(number_in(r, "summary.candidates.0.score") < 0.03);
    assert_null(strstr(r->body, "never related"));
}

static void graphsage_serves_as_it_was_trained(void **state) {
    assert_status(POST(NULL, "/v1/graphs/ring/generate?model=watts_strogatz&nodes=100&degree=8&rewire=0.02"), 201);
    const reply *trained = run("ring", "link_prediction?method=graphsage&nodes=3&top=4&name=sage");
    assert_true(number_in(assert_status(trained, 200), "summary.auc") > 0.9);
    assert_json(trained, "summary.candidates.0.method", "'graphsage'");
    assert_json(trained, "summary.candidates.0.share", "1");
    assert_true(json_equal(json_at(trained, "rows"),
                           json_at(run("ring", "link_prediction?method=graphsage&nodes=3&top=4&threads=1"), "rows")));
    restart_daemon(SIGTERM, "");
    assert_string_equal(run("ring", "predict?model=sage&nodes=3&format=csv")->body,
                        GET("/v1/jobs/sage/result?format=csv")->body);

    const reply *r = run("ring", "predict?model=sage&pairs=3,8&pairs=8,3&pairs=3,50");
    assert_close(number_in(assert_status(r, 200), "rows.0.probability"), number_in(r, "rows.1.probability"), 0);
    assert_true(number_in(r, "rows.0.probability") > number_in(r, "rows.2.probability"));
    r = POST("{\"nodes\": [3], \"candidate_filter\": \"node = '9'\"}", "/v1/graphs/ring/run/predict?model=sage");
    assert_json(assert_status(r, 200), "total", "1");

    assert_status(POST("source,target\nnew,50\nnew,51\nnew,52\n", "/v1/graphs/ring/edges"), 200);
    r = run("ring", "predict?model=sage&pairs=new,53&pairs=new,3");
    assert_true(number_in(assert_status(r, 200), "rows.0.probability") > number_in(r, "rows.1.probability"));
    assert_problem(run("random", "predict?model=sage"), 422, "invalid_input", "another graph");
}

/* Nodes link within their kind, but too seldom for their neighbours to show it. */
static void high_effort_adds_networks_that_read_node_features(void **state) {
    enum { NODES = 1000, KINDS = 20, EDGES = 2800 };
    static char nodes[NODES * 80], edges[EDGES * 12];
    if (SIZED(false, true)) /* the search and the head each have smaller tests */
        return;
    ew_random random = ew_random_stream(0, 0);
    char *at = edges + sprintf(edges, "source,target\n");
    for (int i = 0; i < EDGES; i++)
        at += sprintf(at, "%d,%d\n", i % NODES, (int)ew_random_below(&random, NODES / KINDS) * KINDS + i % KINDS);
    at = nodes + sprintf(nodes, "node,kind\n");
    for (int u = 0; u < NODES; u++)
        at += sprintf(at, "%d,k%d\n", u, u % KINDS);
    assert_status(PUT(edges, "/v1/graphs/kinds"), 201);
    assert_status(POST(nodes, "/v1/graphs/kinds/nodes"), 200);
    const reply *r = run("kinds", "link_prediction?effort=high&features=kind&operator=average&nodes=0&name=high");
    assert_true(number_in(assert_status(r, 200), "summary.auc") > 0.9);
    double shares = 0;
    for (size_t i = 0; i < json_array_size(json_at(r, "summary.candidates")); i++)
        if (json_object_get(json_array_get(json_at(r, "summary.candidates"), i), "epochs"))
            shares += number_in(r, text_of("summary.candidates.%zu.share", i));
    assert_true(shares > 0);
    assert_string_equal(run("kinds", "predict?model=high&nodes=0&format=csv")->body,
                        GET("/v1/jobs/high/result?format=csv")->body);
}

static void what_a_network_cannot_take_is_explained(void **state) {
    assert_problem(run("ring", "link_prediction?method=graphsage&features=katz"), 400, "invalid_parameter", "metric");
    assert_problem(run("ring", "link_prediction?method=trees&effort=high"), 400, "invalid_parameter", "method=auto");
    assert_problem(run("karate", "link_prediction?method=graphsage"), 422, "undefined", "too small");
    assert_contains(run("karate", "link_prediction?effort=high")->body, "too few to judge");
    assert_contains(run("ring", "link_prediction?effort=high&features=katz")->body, "no feature of nodes");
}

API_TESTS(API_TEST(a_random_graph_gives_chance), API_TEST(graphsage_serves_as_it_was_trained),
          API_TEST(high_effort_adds_networks_that_read_node_features),
          API_TEST(what_a_network_cannot_take_is_explained))
