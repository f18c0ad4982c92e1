/* graph_regression, networks on the members of a collection, and edge features, over HTTP. */
#include <signal.h>

#include "core/base/random.h"
#include "core/base/status.h"
#include "tests/support/api.h"

enum { MEMBERS = 90, FEW = 12 };

#define SMALL "layers=1&hidden=16&epochs=40&batch_size=8&learning_rate=0.02&dropout=0"

static const reply *run(const char *graph, const char *query) {
    return POST(NULL, "/v1/graphs/%s/run/%s", graph, query);
}

static void assert_predicts_alike(const reply *a, const reply *b, int rows) {
    for (int i = 0; i < rows; i++) {
        const char *path = text_of("rows.%d.prediction", i);
        assert_true(fabs(number_in(assert_status(a, 200), path) - number_in(assert_status(b, 200), path)) < 1e-3);
    }
}

/* A chain of 1 to 6 atoms. Its label counts the atoms `rare`, and twice the double bonds; its `energy` adds the member
 * column `heat`. With `lying`, a test member's label is wrong. */
static const char *chain(ew_random *r, int id, const char *rare, bool lying) {
    const char *nodes = "", *edges = "", *split = id % 6 == 4 ? "val" : id % 6 == 5 ? "test" : "train";
    int label = 0, atoms = 1 + (int)ew_random_below(r, 6), heat = (int)ew_random_below(r, 30);
    for (int i = 0; i < atoms; i++) {
        bool is_rare = ew_random_below(r, 3) == 0, is_double = i > 0 && ew_random_below(r, 3) == 0;
        label += is_rare + 2 * is_double;
        nodes = text_of("%s%s{\"id\": %d, \"label\": \"%s\"}", nodes, i ? "," : "", i, is_rare ? rare : "C");
        if (i > 0)
            edges = text_of("%s%s{\"source\": %d, \"target\": %d, \"label\": \"%s\"}", edges, i > 1 ? "," : "", i - 1,
                            i, is_double ? "double" : "single");
    }
    return text_of("{\"id\": %d, \"label\": %d, \"energy\": %d, \"heat\": %d, \"size\": \"%s\", \"split\": \"%s\","
                   " \"nodes\": [%s], \"edges\": [%s]}",
                   id, lying && id % 6 == 5 ? -label : label, label + heat, heat, label > 2 ? "high" : "low", split,
                   nodes, edges);
}

static void put_chains(const char *graph, int count, const char *rare, bool lying) {
    ew_random r = {1};
    const char *members = "";
    for (int i = 0; i < count; i++)
        members = text_of("%s%s%s", members, i ? "," : "", chain(&r, i, rare, lying));
    assert_status(PUT(text_of("{\"members\": [%s]}", members), "/v1/graphs/%s", graph), 201);
}

static void every_method_learns_a_number_and_is_stored(void **state) {
    const char *const queries[] = {"method=svm", "method=trees", SMALL, "method=gcn&" SMALL,
                                   "method=auto&effort=high&" SMALL};
    const char *const first[] = {"svm", "trees", "gin", "gcn", "svm"};
    const double least_r2[] = {0.7, 0.3, 0.9, 0.2, 0.85}; /* gcn sees no bonds */
    const reply *trained[EW_COUNT(queries)];
    put_chains("known", MEMBERS, "N", false);
    put_chains("few", FEW, "N", false);
    for (size_t i = 0; i < EW_COUNT(queries); i++) {
        trained[i] = assert_status(run("known", text_of("graph_regression?name=m%zu&%s", i, queries[i])), 200);
        require(number_in(trained[i], "summary.r2.test") > least_r2[i], "%s: R2 is %g", queries[i],
                number_in(trained[i], "summary.r2.test"));
        assert_string_equal(string_in(trained[i], "summary.candidates.0.method"), first[i]);
    }
    assert_json(trained[4], "summary.counts", "{'train': 60, 'val': 15, 'test': 15}");
    assert_json(trained[4], "summary.candidates.2.name", "'gin'");
    assert_json(trained[4], "rows.5.split", "'test'");
    assert_true(number_in(trained[4], "summary.intervals.rmse.1") < number_in(trained[4], "summary.baseline.rmse"));
    restart_daemon(SIGTERM, "");
    for (size_t i = 0; i < EW_COUNT(queries); i++)
        assert_predicts_alike(trained[i], run("few", text_of("predict?model=m%zu", i)), FEW);
}

static void test_labels_and_threads_change_no_prediction(void **state) {
    const char *query = "graph_regression?method=auto&effort=high&layers=1&hidden=8&epochs=3&columns=prediction";
    put_chains("lying", MEMBERS, "N", true);
    const reply *honest = assert_status(run("known", query), 200);
    const reply *lying = assert_status(run("lying", text_of("%s&threads=1", query)), 200);
    assert_true(json_equal(json_at(honest, "rows"), json_at(lying, "rows")));
}

static void a_new_category_is_none_of_the_known_ones(void **state) {
    put_chains("sulfur", FEW, "S", false);
    put_chains("boron", FEW, "B", false);
    assert_predicts_alike(run("sulfur", "predict?model=m2"), run("boron", "predict?model=m2"), FEW);
    assert_status(PUT("{\"members\": [{\"id\": \"methane\", \"nodes\": [{\"id\": 0, \"label\": \"C\"}], \"edges\": []},"
                      " {\"id\": \"nothing\", \"nodes\": [], \"edges\": []}]}",
                      "/v1/graphs/bare"),
                  201);
    assert_true(fabs(number_in(assert_status(run("bare", "predict?model=m2"), 200), "rows.0.prediction")) < 1);
    assert_status(run("bare", "predict?model=m4"), 200);
}

static void member_columns_count_only_if_named(void **state) {
    const char *const methods[] = {"method=trees", SMALL};
    for (size_t i = 0; i < EW_COUNT(methods); i++) {
        const char *query = text_of("graph_regression?label=energy&%s", methods[i]);
        const reply *named = assert_status(run("known", text_of("%s&features=heat&name=h%zu", query, i)), 200);
        assert_true(number_in(named, "summary.r2.test") > 0.8);
        assert_true(number_in(assert_status(run("known", query), 200), "summary.r2.test") < 0.3);
        assert_predicts_alike(named, run("few", text_of("predict?model=h%zu", i)), FEW);
        assert_problem(run("bare", text_of("predict?model=h%zu", i)), 422, "invalid_input", "'heat'");
    }
}

static void a_network_classifies_members(void **state) {
    const reply *r = run("known", "graph_classification?label=size&name=sized&" SMALL);
    assert_true(number_in(assert_status(r, 200), "summary.accuracy") > 0.85);
    assert_json(r, "summary.candidates.0.share", "1");
    const reply *again = assert_status(run("few", "predict?model=sized"), 200);
    for (int i = 0; i < FEW; i++)
        assert_true(fabs(number_in(r, text_of("rows.%d.score", i)) - number_in(again, text_of("rows.%d.score", i))) <
                    1e-4);
    r = assert_status(run("known", "graph_classification?label=size&split=none&folds=2&" SMALL), 200);
    assert_true(number_in(r, "summary.accuracy") > 0.8);
}

/* Stars of 2 to 4 leaves, which differ only in whether their edges point inward. No kernel sees that. */
static void auto_takes_a_network_where_direction_decides(void **state) {
    const char *members = "";
    for (int i = 0; i < MEMBERS; i++) {
        const char *edges = "";
        for (int leaf = 1; leaf <= 2 + i % 3; leaf++)
            edges = text_of("%s%s{\"source\": %d, \"target\": %d}", edges, leaf > 1 ? "," : "", i % 2 ? leaf : 0,
                            i % 2 ? 0 : leaf);
        members = text_of("%s%s{\"id\": %d, \"label\": \"%s\", \"edges\": [%s]}", members, i ? "," : "", i,
                          i % 2 ? "in" : "out", edges);
    }
    assert_status(PUT(text_of("{\"directed\": true, \"members\": [%s]}", members), "/v1/graphs/stars"), 201);
    const reply *r = run("stars", "graph_classification?folds=2&method=auto&effort=high&name=starred&" SMALL);
    assert_json(assert_status(r, 200), "summary.accuracy", "1");
    assert_json(r, "summary.candidates.2", "{'name': 'gin', 'method': 'gin', 'score': 1, 'share': 1}");
    assert_json(run("stars", "predict?model=starred"), "rows.1.prediction", "'in'");
    assert_json(run("stars", "graph_classification?folds=2&method=gcn&" SMALL), "summary.accuracy", "1");
    r = assert_status(run("stars", "graph_classification?folds=2&direction=undirected&" SMALL), 200);
    assert_true(number_in(r, "summary.accuracy") < 0.7);
}

/* A ring, in which a node's label says whether one of its two edges is hot. The nodes all look alike. */
static void put_ring(const char *graph, uint64_t seed) {
    enum { NODES = 80 };
    ew_random r = {seed};
    const char *edges = "source,target,kind\n", *nodes = "node,label,one\n";
    bool hot[NODES];
    for (int i = 0; i < NODES; i++)
        hot[i] = ew_random_below(&r, 3) == 0;
    for (int i = 0; i < NODES; i++) {
        edges = text_of("%sn%d,n%d,%s\n", edges, i, (i + 1) % NODES, hot[i] ? "hot" : "cold");
        nodes = text_of("%sn%d,%s,1\n", nodes, i, hot[i] || hot[(i + NODES - 1) % NODES] ? "near" : "far");
    }
    assert_status(PUT(edges, "/v1/graphs/%s?directed=false", graph), 201);
    assert_status(POST(nodes, "/v1/graphs/%s/nodes", graph), 200);
}

static void gin_on_nodes_reads_edge_features(void **state) {
    put_ring("ring", 1);
    put_ring("other", 2);
    const reply *r = run("ring", "node_classification?features=one&edge_features=kind&hidden=16&layers=1&name=warm");
    assert_json(assert_status(r, 200), "summary.accuracy.test", "1");
    restart_daemon(SIGTERM, "");
    r = assert_status(run("other", "predict?model=warm&nodes=n1&nodes=n2&nodes=n3&nodes=n4&nodes=n5&nodes=n6"), 200);
    for (int i = 0; i < 6; i++)
        assert_string_equal(string_in(r, text_of("rows.%d.prediction", i)), string_in(r, text_of("rows.%d.label", i)));
    assert_status(PUT("source,target,size\nn1,n2,3\n", "/v1/graphs/unkind"), 201);
    assert_status(POST("node,one\nn1,1\n", "/v1/graphs/unkind/nodes"), 200);
    assert_problem(run("unkind", "predict?model=warm"), 422, "invalid_input", "'kind'");
    assert_problem(run("ring", "node_classification?method=gcn&edge_features=kind"), 400, "invalid_parameter", "gin");
}

static void bad_input_is_named(void **state) {
    assert_status(PUT("source,target\na,b\n", "/v1/graphs/plain"), 201);
    assert_problem(run("plain", "graph_regression"), 422, "invalid_input", "node_regression");
    assert_problem(run("known", "graph_regression?label=size"), 422, "invalid_input", "graph_classification");
    assert_problem(run("known", "graph_regression?features=label"), 400, "invalid_parameter", "is the label");
    assert_problem(run("known", "graph_regression?features=heat&method=svm"), 400, "invalid_parameter", "kernel");
    assert_problem(run("known", "graph_regression?method=trees&layers=2"), 400, "invalid_parameter", "'layers'");
    assert_problem(run("known", "graph_regression?method=gcn&edge_features=label"), 400, "invalid_parameter", "gin");
    assert_problem(run("known", "graph_regression?learning_rate=1e30&norm=none"), 422, "undefined", "learning_rate");
}

API_TESTS(API_TEST(every_method_learns_a_number_and_is_stored), API_TEST(test_labels_and_threads_change_no_prediction),
          API_TEST(a_new_category_is_none_of_the_known_ones), API_TEST(member_columns_count_only_if_named),
          API_TEST(a_network_classifies_members), API_TEST(auto_takes_a_network_where_direction_decides),
          API_TEST(gin_on_nodes_reads_edge_features), API_TEST(bad_input_is_named))
