/* `effort=high`, and direction in networks with few labels, over HTTP. */
#include <math.h>
#include <signal.h>

#include "core/base/random.h"
#include "tests/support/api.h"
#include "tests/support/sanitizers.h"

enum { NODES = 272, FEW_NODES = 30, AHEAD = 3, MEMBERS = 24 };

static const reply *run(const char *graph, const char *query) {
    return POST(NULL, "/v1/graphs/%s/run/%s", graph, query);
}

/* A directed ring, in which a node's label is the bit of the node three steps ahead. Only a deep network sees so far.
 * With `lying`, a test node's label is wrong. */
static void put_ring(const char *graph, int count, uint64_t seed, bool lying) {
    static const char *const splits[] = {"train", "val", "train", "val", "train", "val", "train", "test"};
    ew_random r = ew_random_stream(seed, 0);
    const char *edges = "source,target\n", *nodes = "node,bit,label,amount,split\n";
    int bits[NODES];
    for (int i = 0; i < count; i++)
        bits[i] = (int)ew_random_below(&r, 2);
    for (int i = 0; i < count; i++) {
        int label = bits[(i + AHEAD) % count] ^ (lying && i % 8 == 7);
        edges = text_of("%s%d,%d\n", edges, i, (i + 1) % count);
        nodes = text_of("%s%d,%d,%d,%d,%s\n", nodes, i, bits[i], label, 10 * label, splits[i % 8]);
    }
    assert_status(PUT(edges, "/v1/graphs/%s?directed=true", graph), 201);
    assert_status(POST(nodes, "/v1/graphs/%s/nodes", graph), 200);
}

static void assert_alike(const reply *a, const reply *b, const char *column, int rows) {
    for (int i = 0; i < rows; i++) {
        const char *path = text_of("rows.%d.%s", i, column);
        assert_true(fabs(number_in(assert_status(a, 200), path) - number_in(assert_status(b, 200), path)) < 1e-3);
    }
}

/* Checks that the shares add up to 1, and gives that of the networks. */
static double share_of_networks(const reply *r, size_t *networks) {
    const json_t *list = json_at(r, "summary.candidates");
    double all = 0, share = 0;
    *networks = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *candidate = json_array_get(list, i);
        bool is_network = json_object_get(candidate, "epochs");
        all += json_number_value(json_object_get(candidate, "share"));
        share += is_network * json_number_value(json_object_get(candidate, "share"));
        *networks += is_network;
    }
    assert_true(fabs(all - 1) < 1e-6);
    return share;
}

static void networks_learn_what_the_ensemble_cannot_see(void **state) {
    size_t networks;
    put_ring("ring", NODES, 1, false);
    put_ring("lying", NODES, 1, true);
    put_ring("other", NODES, 2, false);
    if (SIZED(false, true)) /* the next test takes the sanitizers through the same code */
        return;
    assert_true(number_in(assert_status(run("ring", "node_classification?features=bit"), 200), "summary.auc.test") <
                0.8);
    const reply *r = assert_status(run("ring", "node_classification?features=bit&effort=high&name=far"), 200);
    assert_json(r, "summary.accuracy.test", "1");
    assert_true(share_of_networks(r, &networks) > 0.8);
    assert_int_equal(networks, 8);

    const reply *lying = run("lying", "node_classification?features=bit&effort=high&threads=1");
    assert_true(json_equal(json_at(r, "summary.candidates"), json_at(assert_status(lying, 200), "summary.candidates")));
    assert_json(lying, "summary.accuracy.test", "0");

    restart_daemon(SIGTERM, "");
    assert_alike(r, run("ring", "predict?model=far"), "score", NODES);
    assert_alike(r, run("ring", "predict?model=far&nodes=0&nodes=1"), "score", 2);
    const reply *elsewhere = assert_status(run("other", "predict?model=far"), 200);
    for (int i = 0; i < NODES; i++)
        assert_true(json_equal(json_at(elsewhere, text_of("rows.%d.label", i)),
                               json_at(elsewhere, text_of("rows.%d.prediction", i))));
    assert_problem(run("ring", "predict?model=far&output=contributions"), 400, "invalid_parameter", "effort=high");
}

static void with_few_labels_networks_are_judged_on_folds(void **state) {
    size_t networks;
    put_ring("few", FEW_NODES, 1, false);
    if (UNLESS_SEEKING_RACES(false, true)) /* so few nodes make one piece of work */
        return;
    put_ring("copy", FEW_NODES, 1, false);
    const reply *r = run("few", "node_regression?label=amount&features=auto,bit&effort=high&name=amounts");
    assert_true(share_of_networks(assert_status(r, 200), &networks) > 0);
    assert_status(POST("source,target,unread\n0,1,1\n", "/v1/graphs/copy/edges"), 200);
    assert_status(run("copy", "predict?model=amounts"), 200);
    assert_alike(r, run("few", "predict?model=amounts"), "prediction", FEW_NODES);

    put_ring("tiny", 8, 1, false);
    r = assert_status(run("tiny", "node_regression?label=amount&features=bit&effort=high"), 200);
    assert_true(share_of_networks(r, &networks) == 0 && networks == 0);
}

static void a_named_network_searches_the_settings_that_were_not_given(void **state) {
    size_t networks;
    const char *query = "gcn?features=bit&hidden=16&dropout=0&learning_rate=0.01&weight_decay=0&epochs=120";
    assert_true(number_in(assert_status(run("ring", query), 200), "summary.auc.test") < 0.8);
    const reply *r = assert_status(run("ring", text_of("%s&effort=high&name=tuned", query)), 200);
    assert_json(r, "summary.accuracy.test", "1");
    assert_true(share_of_networks(r, &networks) == 1 && networks == 6);
    const reply *job = GET("/v1/jobs/tuned");
    assert_json(job, "params.hidden", "16");
    assert_alike(r, run("ring", text_of("%s&layers=%g", query, number_in(job, "params.layers"))), "score", NODES);
}

/* The label follows from a node's own features, and its neighbours are random. A plain GCN cannot tell the two apart.
 */
static void a_network_is_no_worse_than_a_linear_model(void **state) {
    enum { COUNT = 400, QUERIES = 4 };
    static const char *const queries[] = {"gcn?label=label", "graphsage?label=label&batch_size=2&samples=2&epochs=1",
                                          "gcn?label=third", "node_regression?label=amount"};
    ew_random r = {1};
    const char *edges = "source,target\n", *nodes = "node,x,label,third,amount,split\n";
    for (int i = 0; i < COUNT; i++) {
        int x = (int)ew_random_below(&r, 90), y = x + i % 7;
        for (int j = 0; j < 3; j++)
            edges = text_of("%s%d,%d\n", edges, i, (int)ew_random_below(&r, COUNT));
        const char *split = i % 3 == 0 ? "train" : i % 3 == 1 ? "val" : "test";
        nodes = text_of("%s%d,%d,%d,%d,%d,%s\n", nodes, i, x, y >= 48, y / 32, y, split);
    }
    assert_status(PUT(edges, "/v1/graphs/own"), 201);
    assert_status(POST(nodes, "/v1/graphs/own/nodes"), 200);
    for (size_t i = 0; i < QUERIES; i++) {
        bool is_number = i + 1 == QUERIES;
        const char *column = is_number ? "prediction" : "probability";
        const reply *fit =
            run("own", text_of("%s&features=x&scale=standard&residual=false&name=own&replace=true", queries[i]));
        assert_true(number_in(assert_status(fit, 200), is_number ? "summary.r2.test" : "summary.accuracy.test") > 0.9);
        assert_true(number_in(fit, "summary.candidates.1.share") > 0.5);
        assert_alike(fit, run("own", "predict?model=own"), column, COUNT);
        for (int many = 0; many < 2; many++) {
            const reply *some = run("own", text_of("predict?model=own&nodes=%s%s", string_in(fit, "rows.7.node"),
                                                   many ? "&nodes=8&nodes=9" : ""));
            assert_true(fabs(number_in(some, text_of("rows.0.%s", column)) -
                             number_in(fit, text_of("rows.7.%s", column))) < 1e-3);
        }
    }
}

static void high_effort_needs_something_to_search(void **state) {
    assert_problem(run("few", "node_classification?effort=high&method=trees"), 400, "invalid_parameter", "trees");
    assert_problem(run("few", "gcn?effort=high&preset=paper"), 400, "invalid_parameter", "preset=paper");
    assert_problem(run("few", "graphsage?effort=high&supervised=false"), 400, "invalid_parameter", "without labels");
    assert_problem(run("few", "node_classification?effort=high&c=1"), 400, "invalid_parameter", "linear");
}

/* Single edges, which differ only in their direction from a marked node. No kernel sees that. */
static void settings_are_searched_for_members(void **state) {
    const char *members = "";
    size_t networks;
    for (int i = 0; i < MEMBERS; i++)
        members =
            text_of("%s%s{\"id\": %d, \"label\": %d, \"split\": \"%s\", \"nodes\": [{\"id\": 0, \"label\": \"a\"},"
                    " {\"id\": 1, \"label\": \"b\"}], \"edges\": [{\"source\": %d, \"target\": %d}]}",
                    members, i ? "," : "", i, i % 2, i < MEMBERS - 4 ? "train" : "test", i % 2, 1 - i % 2);
    assert_status(PUT(text_of("{\"directed\": true, \"members\": [%s]}", members), "/v1/graphs/arrows"), 201);
    const reply *r =
        assert_status(run("arrows", "graph_regression?effort=high&method=gcn&hidden=8&epochs=8&name=varied"), 200);
    assert_true(share_of_networks(r, &networks) == 1 && networks == 4); /* two would have changed `hidden` */
    assert_json(r, "summary.candidates.1.name", "\"gcn_2\"");
    assert_alike(r, run("arrows", "predict?model=varied"), "prediction", MEMBERS);
    r = assert_status(run("arrows", "graph_classification?effort=high&layers=1&epochs=8"), 200);
    assert_true(share_of_networks(r, &networks) == 1 && networks == 3);
    if (SIZED(false, true)) /* the whole search runs the same code, for far longer */
        return;

    r = assert_status(run("arrows", "graph_classification?effort=high&name=pointing"), 200);
    assert_json(r, "summary.accuracy", "1");
    assert_true(share_of_networks(r, &networks) >= 0.5 && networks == 6);
    assert_alike(r, run("arrows", "predict?model=pointing"), "score", MEMBERS);
    assert_problem(run("arrows", "graph_regression?effort=high&method=svm"), 400, "invalid_parameter", "method=auto");
}

/* A directed ring, in which a node's label is the bit of its successor. The bit is told by a wide, sparse vector. */
static void direction_is_kept_where_it_validates_better(void **state) {
    enum { COUNT = 100, WIDTH = 130 };
    ew_random r = {1};
    const char *edges = "source,target\n", *nodes = "node,label,split\n";
    const char *vectors = text_of("%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", COUNT, WIDTH, COUNT);
    int bits[COUNT];
    for (int i = 0; i < COUNT; i++)
        bits[i] = (int)ew_random_below(&r, 2);
    for (int i = 0; i < COUNT; i++) {
        edges = text_of("%s%d,%d\n", edges, i, (i + 1) % COUNT);
        nodes = text_of("%s%d,%d,%s\n", nodes, i, bits[(i + 1) % COUNT], i < 50 ? "train" : i < 80 ? "val" : "test");
        vectors = text_of("%s%d %d 1\n", vectors, i + 1, bits[i] + 1);
    }
    assert_status(PUT(edges, "/v1/graphs/wide?directed=true"), 201);
    assert_status(POST(nodes, "/v1/graphs/wide/nodes"), 200);
    assert_status(POST(vectors, "/v1/graphs/wide/nodes"), 200);
    assert_json(assert_status(run("wide", "gcn"), 200), "summary.accuracy.test", "1");

    nodes = "node,split\n";
    for (int i = 50; i < 80; i++)
        nodes = text_of("%s%d,test\n", nodes, i);
    assert_status(POST(nodes, "/v1/graphs/wide/nodes"), 200);
    const reply *unsure = assert_status(run("wide", "gcn"), 200);
    assert_alike(unsure, run("wide", "gcn?direction=undirected"), "score", COUNT);
    assert_contains(string_in(unsure, "notes.0"), "ignores direction");
}

API_TESTS(API_TEST(networks_learn_what_the_ensemble_cannot_see), API_TEST(with_few_labels_networks_are_judged_on_folds),
          API_TEST(a_named_network_searches_the_settings_that_were_not_given),
          API_TEST(a_network_is_no_worse_than_a_linear_model), API_TEST(high_effort_needs_something_to_search),
          API_TEST(settings_are_searched_for_members), API_TEST(direction_is_kept_where_it_validates_better))
