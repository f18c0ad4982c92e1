/* node_classification and node_regression with no parameters, and what their models do on later and other graphs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/random.h"
#include "core/base/status.h"
#include "tests/support/api.h"

enum { NODES = 600, NEW_NODES = 18, CLASSES = 3, EDGES_A_NODE = 4 };

typedef enum { TRUE_LABELS, WRONG_TEST_LABELS, RANDOM_LABELS, NO_LABELS } labelling;

static const char *role_of(int u) {
    return (const char *[]){"train", "train", "train", "val", "test"}[u % 5];
}

/* Node u is of class u % CLASSES, and so are most of the old nodes that it links to. Its vector hints at the class. */
static const char *edges_of(int first, int end, uint64_t seed) {
    static char text[1 << 16];
    char *at = text + sprintf(text, "source,target\n");
    for (int u = first; u < end; u++) {
        ew_random random = ew_random_stream(seed, (uint64_t)u);
        for (int i = 0; i < EDGES_A_NODE; i++) {
            int v = (int)ew_random_below(&random, NODES);
            at += sprintf(at, "n%d,n%d\n", u, ew_random_unit(&random) < 0.6 ? v - v % CLASSES + u % CLASSES : v);
        }
    }
    return text;
}

static void upload_nodes(const char *graph, int first, int end, labelling labels) {
    static char text[1 << 17];
    char *at = text + sprintf(text, "{\"nodes\": [");
    for (int u = first; u < end; u++) {
        ew_random random = ew_random_stream(99, (uint64_t)u);
        double x = (u % CLASSES == 0) + 2 * ew_random_unit(&random),
               y = (u % CLASSES == 1) + 2 * ew_random_unit(&random);
        int label = labels == RANDOM_LABELS ? (int)ew_random_below(&random, CLASSES)
                                            : (u + (labels == WRONG_TEST_LABELS && u % 5 == 4)) % CLASSES;
        at += sprintf(at, "%s{\"id\": \"n%d\", \"features\": [%.3f, %.3f]", u > first ? "," : "", u, x, y);
        if (labels != NO_LABELS)
            at += sprintf(at, ", \"label\": %d, \"income\": %.1f, \"split\": \"%s\"", label, 1000 + 100 * (label + x),
                          role_of(u));
        at += sprintf(at, "}");
    }
    sprintf(at, "]}");
    assert_status(POST(text, "/v1/graphs/%s/nodes", graph), 200);
}

static void upload(const char *graph, uint64_t seed, labelling labels) {
    assert_true(PUT(edges_of(0, NODES, seed), "/v1/graphs/%s", graph)->status < 300);
    upload_nodes(graph, 0, NODES, labels);
}

/* Among the nodes from `first` to `end` that are, or would be, test nodes. */
static double accuracy(const reply *r, int first, int end) {
    size_t i, right = 0, count = 0;
    const json_t *row;
    json_array_foreach(json_at(assert_status(r, 200), "rows"), i, row) {
        int u = (int)strtol(json_string_value(json_object_get(row, "node")) + 1, NULL, 10);
        if (u < first || u >= end || (u < NODES && u % 5 != 4))
            continue;
        right += json_number_value(json_object_get(row, "prediction")) == u % CLASSES;
        count++;
    }
    return (double)right / (double)count;
}

static const char *predictions(const char *graph, const char *query) {
    return assert_status(
               POST(NULL, "/v1/graphs/%s/run/%s&columns=node,prediction,probability&format=csv", graph, query), 200)
        ->body;
}

static void the_blend_beats_the_nodes_own_features(void **state) {
    upload("g", 1, TRUE_LABELS);
    const reply *r = assert_status(POST(NULL, "/v1/graphs/g/run/node_classification?name=auto&threads=1"), 200);
    assert_true(number_in(r, "summary.accuracy.test") > 0.9);
    assert_close(accuracy(r, 0, NODES), number_in(r, "summary.accuracy.test"), 1e-12);
    double shares = 0;
    for (size_t i = 0; i < json_array_size(json_at(r, "summary.candidates")); i++) {
        assert_true(number_in(r, text_of("summary.candidates.%zu.score", i)) < 1);
        shares += number_in(r, text_of("summary.candidates.%zu.share", i));
    }
    assert_close(shares, 1, 1e-9);

    r = assert_status(POST(NULL, "/v1/graphs/g/run/node_classification?features=features&method=trees"), 200);
    assert_true(number_in(r, "summary.accuracy.test") < 0.8);
    assert_int_equal(json_array_size(json_at(r, "summary.candidates")), 1);
    assert_json(r, "summary.candidates.0.method", "'trees'");
    assert_problem(POST(NULL, "/v1/graphs/g/run/node_classification?c=1&method=trees"), 400, "invalid_parameter",
                   "'c'");
}

static void neither_test_labels_nor_threads_change_a_prediction(void **state) {
    upload("wrong", 1, WRONG_TEST_LABELS);
    assert_string_equal(predictions("wrong", "node_classification?threads=3"), predictions("g", "predict?model=auto"));
}

static void random_labels_give_chance(void **state) {
    upload("noise", 1, RANDOM_LABELS);
    const reply *r =
        assert_status(POST(NULL, "/v1/graphs/noise/run/node_classification?sort=-probability&limit=1"), 200);
    assert_true(number_in(r, "summary.accuracy.test") < 0.45);
    assert_true(number_in(r, "rows.0.probability") < 0.6);
}

static void serving_computes_what_training_did(void **state) {
    const reply *trained = GET("/v1/jobs/auto/result?node=n7");
    assert_status(POST("node,remark\nn7,unread\n", "/v1/graphs/g/nodes"), 200);
    assert_true(json_equal(json_at(POST(NULL, "/v1/graphs/g/run/predict?model=auto&nodes=n7"), "rows"),
                           json_at(trained, "rows")));
    assert_string_equal(predictions("wrong", "predict?model=auto"), predictions("g", "predict?model=auto"));
    assert_close(number_in(POST(NULL, "/v1/graphs/wrong/run/predict?model=auto&nodes=n7"), "rows.0.probability"),
                 number_in(trained, "rows.0.probability"), 1e-5);
}

static void new_nodes_are_served_with_no_loss_on_the_old(void **state) {
    double before = accuracy(GET("/v1/jobs/auto/result"), 0, NODES);
    assert_status(POST(edges_of(NODES, NODES + NEW_NODES, 1), "/v1/graphs/g/edges"), 200);
    upload_nodes("g", NODES, NODES + NEW_NODES, NO_LABELS);
    const reply *r = POST(NULL, "/v1/graphs/g/run/predict?model=auto");
    assert_true(accuracy(r, 0, NODES) >= before - 0.01);
    assert_true(accuracy(r, NODES, NODES + NEW_NODES) > 0.75);
}

static double chance_of_class_0(const char *node) {
    const reply *r = assert_status(POST(NULL, "/v1/graphs/g/run/predict?model=auto&nodes=%s", node), 200);
    return number_in(r, "rows.0.prediction") == 0 ? number_in(r, "rows.0.probability") : 0;
}

static void new_labels_spread_unless_they_are_held_out(void **state) {
    const char *fans = "node,label,split\nf1,0,%s\nf2,0,%s\nf3,0,%s\n";
    assert_status(POST("source,target\nhub,f1\nhub,f2\nhub,f3\n", "/v1/graphs/g/edges"), 200);
    double unknown = chance_of_class_0("hub");
    assert_status(POST(text_of(fans, "val", "test", "test"), "/v1/graphs/g/nodes"), 200);
    assert_true(chance_of_class_0("hub") == unknown);
    assert_status(POST(text_of(fans, "train", "train", "train"), "/v1/graphs/g/nodes"), 200);
    assert_true(chance_of_class_0("hub") > fmax(unknown, 0.7));
}

static void a_nodes_own_label_never_sways_it(void **state) {
    const char *nodes[] = {"n0", "n6", "f1"}; /* two from the training, and one labelled since */
    for (size_t i = 0; i < EW_COUNT(nodes); i++) {
        double before = chance_of_class_0(nodes[i]);
        assert_status(POST(text_of("node,label\n%s,2\n", nodes[i]), "/v1/graphs/g/nodes"), 200);
        assert_true(before > 0 && chance_of_class_0(nodes[i]) == before);
    }
}

static void another_graph_gets_a_candidate_without_ids_or_labels(void **state) {
    upload("other", 2, NO_LABELS);
    const reply *r = POST(NULL, "/v1/graphs/other/run/predict?model=auto");
    assert_true(accuracy(r, 0, NODES) > 0.7);
    assert_contains(r->body, "needs no ids or labels");
}

static void a_number_is_learned(void **state) {
    upload("g", 1, TRUE_LABELS);
    const reply *r =
        assert_status(POST(NULL, "/v1/graphs/g/run/node_regression?label=income&name=income&limit=1"), 200);
    assert_json(r, "columns", "['node', 'label', 'split', 'prediction']");
    assert_true(number_in(r, "summary.r2.test") > 0.7);
    assert_close(number_in(POST(NULL, "/v1/graphs/wrong/run/predict?model=income&limit=1"), "rows.0.prediction"),
                 number_in(r, "rows.0.prediction"), 1e-6);
}

static void a_line_through_heavy_tails_is_found(void **state) {
    static char text[1 << 16];
    char *at = text + sprintf(text, "node,amount,fee\n");
    ew_random random = {7};
    for (int u = 0; u < NODES; u++) {
        double amount = round(100 / pow(1 - ew_random_unit(&random), 0.5)) + u % 10;
        at += sprintf(at, "n%d,%.0f,%.0f\n", u, amount, 1000 + 3 * amount);
    }
    assert_status(POST(text, "/v1/graphs/g/nodes"), 200);
    const reply *r = POST(NULL, "/v1/graphs/g/run/node_regression?label=fee&features=amount&limit=0");
    assert_true(number_in(assert_status(r, 200), "summary.r2.test") > 0.999);

    /* The attempt without a logarithm makes a search of its own. It wins, though a `val` fee lies far beyond the
     * training's. */
    r = POST(NULL, "/v1/graphs/g/run/node_regression?label=fee&features=amount&scale=standard&effort=high&layers=1"
                   "&hidden=4&epochs=8&limit=0");
    assert_true(number_in(assert_status(r, 200), "summary.r2.test") > 0.99);
    assert_true(number_in(r, "summary.candidates.1.epochs") > 0);
}

/* One in nine spends nothing, and a `val` node has a slip. By its logarithm the label gets an R2 of 0.6. */
static void a_label_with_zeros_is_learned_in_spite_of_a_slip(void **state) {
    static char text[1 << 16];
    static const char *const parts[] = {"train", "val", "train", "test"};
    char *at = text + sprintf(text, "node,means,spent,part\n");
    ew_random random = {7};
    for (int u = 0; u < NODES; u++) {
        double means = pow(ew_random_unit(&random), 16), spent = u % 9 > 0 ? 10 + 1000 * means : 0;
        at += sprintf(at, "n%d,%.3f,%.1f,%s\n", u, means, u == 1 ? -1e9 : spent, parts[u % 4]);
    }
    assert_status(POST(text, "/v1/graphs/g/nodes"), 200);
    const reply *r = POST(NULL, "/v1/graphs/g/run/node_regression?label=spent&features=means&split=part&limit=0");
    assert_true(number_in(assert_status(r, 200), "summary.r2.test") > 0.7);
}

static void a_handful_of_labels_will_do(void **state) {
    assert_true(number_in(POST(NULL, "/v1/graphs/karate/run/node_classification"), "summary.accuracy.test") > 0.8);
    assert_status(POST("node,side\n1,a\n2,a\n6,a\n34,b\n33,b\n24,b\n", "/v1/graphs/karate/nodes"), 200);
    const reply *r =
        assert_status(POST(NULL, "/v1/graphs/karate/run/node_classification?label=side&node=7&node=27"), 200);
    assert_json(r, "rows.0.prediction", "'a'");
    assert_json(r, "rows.1.prediction", "'b'");
}

API_TESTS(API_TEST(the_blend_beats_the_nodes_own_features),
          API_TEST(neither_test_labels_nor_threads_change_a_prediction), API_TEST(random_labels_give_chance),
          API_TEST(serving_computes_what_training_did), API_TEST(new_nodes_are_served_with_no_loss_on_the_old),
          API_TEST(new_labels_spread_unless_they_are_held_out), API_TEST(a_nodes_own_label_never_sways_it),
          API_TEST(another_graph_gets_a_candidate_without_ids_or_labels), API_TEST(a_number_is_learned),
          API_TEST(a_line_through_heavy_tails_is_found), API_TEST(a_label_with_zeros_is_learned_in_spite_of_a_slip),
          API_TEST(a_handful_of_labels_will_do))
