/* `effort=high`, and direction in networks with few labels, over HTTP. */
#include <math.h>
#include <signal.h>

#include "core/base/random.h"
#include "tests/support/api.h"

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

static void high_effort_belongs_to_auto(void **state) {
    assert_problem(run("few", "node_classification?effort=high&method=trees"), 400, "invalid_parameter", "trees");
    assert_problem(run("few", "node_classification?effort=high&layers=3"), 400, "invalid_parameter", "gcn");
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
    const reply *r = assert_status(run("arrows", "graph_classification?effort=high&name=pointing"), 200);
    assert_json(r, "summary.accuracy", "1");
    assert_true(share_of_networks(r, &networks) >= 0.5 && networks == 6);
    assert_alike(r, run("arrows", "predict?model=pointing"), "score", MEMBERS);
    assert_problem(run("arrows", "graph_regression?effort=high&method=gin"), 400, "invalid_parameter", "method=auto");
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
          API_TEST(high_effort_belongs_to_auto), API_TEST(settings_are_searched_for_members),
          API_TEST(direction_is_kept_where_it_validates_better))
