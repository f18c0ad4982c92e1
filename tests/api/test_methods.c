/* The parameter `method` of link_prediction and graph_classification, over HTTP. */
#include <signal.h>
#include <stdio.h>

#include "core/base/random.h"
#include "tests/support/api.h"
#include "tests/support/sanitizers.h"

enum { MEMBERS = 60 };

static const reply *run(const char *graph, const char *query) {
    return POST(NULL, "/v1/graphs/%s/run/%s", graph, query);
}

static void assert_same(const reply *a, const reply *b, const char *path) {
    assert_true(json_equal(json_at(assert_status(a, 200), path), json_at(assert_status(b, 200), path)));
}

static void every_link_method_learns_and_is_stored(void **state) {
    assert_status(POST(NULL, "/v1/graphs/ring/generate?model=watts_strogatz&nodes=320&degree=16&rewire=0.1"), 201);
    const char *const methods[] = {"auto", "linear", "trees"};
    const reply *trained[3];
    for (int i = 0; i < 3; i++) {
        trained[i] = run("ring", text_of("link_prediction?method=%s&name=%s&nodes=3&top=5", methods[i], methods[i]));
        assert_true(number_in(assert_status(trained[i], 200), "summary.auc") > 0.85);
    }
    assert_json(trained[0], "summary.candidates.0.name", "'linear'");
    assert_json(trained[0], "summary.candidates.4.name", "'trees_ranker'");
    assert_true(number_in(trained[0], "summary.hits_at_10.model") > 0.7);
    assert_true(number_in(trained[0], "summary.hits_at_10.baselines.preferential_attachment") < 0.4);
    assert_json(trained[0], "summary.hits_at_10.links", "512");
    assert_json(trained[2], "summary.candidates.0.name", "'trees'");
    assert_json(trained[2], "summary.candidates.1.name", "'trees_ranker'");
    assert_same(trained[0], run("ring", "link_prediction?nodes=3&top=5&threads=1"), "rows");
    restart_daemon(SIGTERM, "");
    for (int i = 0; i < 3; i++) {
        assert_same(trained[i], run("ring", text_of("predict?model=%s&nodes=3", methods[i])), "rows");
        assert_same(trained[i], run("ring", text_of("predict?model=%s&nodes=3&top=40&limit=5", methods[i])), "rows");
    }
    assert_status(POST(NULL, "/v1/graphs/small/generate?model=watts_strogatz&nodes=50&degree=6&rewire=0.1"), 201);
    assert_same(run("small", "link_prediction"), run("small", "link_prediction?method=linear"), "rows");
    assert_problem(run("ring", "link_prediction?method=svm"), 400, "invalid_parameter", "method");
}

/* Paths of three nodes, which differ only in a charge: it is high in the odd members. The last third are `test`, and
 * with `lying` have the wrong label. */
static void put_paths(const char *graph, uint64_t seed, const char *column, bool lying) {
    ew_random r = ew_random_stream(seed, 0);
    const char *members = "";
    for (int i = 0; i < MEMBERS; i++) {
        bool test = 3 * i >= 2 * MEMBERS;
        members = text_of("%s%s{\"id\": %d, \"label\": \"%s\", \"part\": \"%s\", \"nodes\": [{\"id\": 0, \"%s\": %f},"
                          " {\"id\": 1}, {\"id\": 2}], \"edges\": [{\"source\": 0, \"target\": 1},"
                          " {\"source\": 1, \"target\": 2}]}",
                          members, i ? "," : "", i, i % 2 != (lying && test) ? "high" : "low", test ? "test" : "train",
                          column, 1 + 10 * (i % 2) + (double)ew_random_below(&r, 2));
    }
    assert_status(PUT(text_of("{\"members\": [%s]}", members), "/v1/graphs/%s", graph), 201);
}

static void auto_takes_trees_where_a_column_decides(void **state) {
    put_paths("known", 1, "charge", false);
    put_paths("new", 2, "charge", false);
    put_paths("other", 2, "mass", false);
    const reply *r = assert_status(run("known", "graph_classification?folds=2&name=charged&positive=high"), 200);
    assert_json(r, "summary.accuracy", "1");
    assert_json(r, "summary.candidates.1", "{'name': 'trees', 'method': 'trees', 'score': 1, 'share': 1}");
    r = assert_status(run("new", "predict?model=charged"), 200);
    for (int i = 0; i < MEMBERS; i++) {
        assert_string_equal(string_in(r, text_of("rows.%d.prediction", i)), i % 2 ? "high" : "low");
        assert_true((number_in(r, text_of("rows.%d.score", i)) > 0.5) == i % 2);
    }
    assert_problem(run("other", "predict?model=charged"), 422, "invalid_input", "'charge'");
}

static void a_setting_of_the_kernel_selects_the_svm(void **state) {
    const reply *r = assert_status(run("known", "graph_classification?folds=2&kernel=wl"), 200);
    assert_json(r, "summary.accuracy", "0.5");
    assert_int_equal(json_array_size(json_at(r, "summary.candidates")), 1);
    r = assert_status(run("known", "graph_classification?folds=2&kernel=graphlet&size=3&method=trees"), 200);
    assert_json(r, "summary.accuracy", "1");
    assert_json(r, "summary.penalty", "null");
}

static void test_labels_and_threads_change_no_score(void **state) {
    put_paths("lying", 1, "charge", true);
    const reply *honest = run("known", "graph_classification?split=part&positive=high&columns=prediction,score");
    const reply *lying =
        run("lying", "graph_classification?split=part&positive=high&columns=prediction,score&threads=1");
    assert_same(honest, lying, "rows");
    assert_json(honest, "summary.accuracy", "1");
    assert_json(lying, "summary.accuracy", "0");
}

/* Single bonds of three kinds, which only a text column of the edges tells apart. Their kernel matrix takes 96 MB. */
static void trees_serve_where_the_kernel_has_no_room(void **state) {
    enum { BONDS = 2000, ROOM_A_BOND = 160 };
    if (UNLESS_SEEKING_RACES(false, true)) /* the tests above share the same work among threads */
        return;
    char *body = malloc(BONDS * ROOM_A_BOND), *end = body;
    require(body, "no memory");
    for (int i = 0; i < BONDS; i++)
        end += sprintf(end,
                       "%s{\"id\": %d, \"label\": %d, \"nodes\": [{\"id\": 0}, {\"id\": 1}],"
                       " \"edges\": [{\"source\": 0, \"target\": 1, \"bond\": \"b%d\"}]}%s",
                       i ? "," : "{\"members\": [", i, i % 3, i % 3, i + 1 < BONDS ? "" : "]}");
    restart_daemon(SIGTERM, "--memory 64M");
    const reply *r = PUT(body, "/v1/graphs/bonds");
    free(body);
    assert_status(r, 201);
    assert_problem(run("bonds", "graph_classification?method=svm"), 413, "too_large", "kernel matrix");
    r = assert_status(run("bonds", "graph_classification?folds=2&name=bonded&limit=1"), 200);
    assert_json(r, "summary.accuracy", "1");
    assert_contains(string_in(r, "notes.0"), "svm was left out");
    assert_json(run("bonds", "predict?model=bonded&limit=3"), "rows.2.prediction", "2");
}

API_TESTS(API_TEST(every_link_method_learns_and_is_stored), API_TEST(auto_takes_trees_where_a_column_decides),
          API_TEST(a_setting_of_the_kernel_selects_the_svm), API_TEST(test_labels_and_threads_change_no_score),
          API_TEST(trees_serve_where_the_kernel_has_no_room))
