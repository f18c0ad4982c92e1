#include "tests/support/api.h"

enum { PAPERS = 60 };

static const char *const networks[] = {"gcn?",
                                       "chebnet?",
                                       "gat?epochs=60&",
                                       "graphsage?epochs=20&hidden=16&batch_size=8&",
                                       "graphsage?epochs=40&hidden=16&aggregator=pool&",
                                       "graphsage?epochs=40&hidden=16&aggregator=lstm&samples=3,2&",
                                       "gcn?preset=paper&",
                                       "gat?preset=paper&epochs=60&",
                                       "gcn?layers=12&hidden=16&epochs=40&",
                                       "gin?hidden=16&epochs=30&",
                                       "rgcn?hidden=16&epochs=30&",
                                       "spectral_cnn?k=4&",
                                       "spectral_cnn?k=4&smooth=false&"};
enum { NETWORKS = sizeof networks / sizeof *networks, INDUCTIVE = NETWORKS - 2 };

static const char columns[] = "columns=node,prediction,probability,embedding";

/* Three topics. Each is a ring with chords, with one link to the next, and has a word of its own, which every fifth
 * paper lacks. `label` is right; `wrong` differs from it on the test papers; `both` has a second label for topic 0. */
static void upload_papers(const char *name) {
    static const char *const topics[] = {"a", "b", "c"}, *const roles[] = {"train", "train", "val", "test"};
    const char *nodes = "", *edges = "[0,1],[1,2]";
    for (int i = 0; i < PAPERS; i++) {
        int topic = i % 3, role = i / 3 % 4, word = i % 5 ? topic : -1;
        nodes =
            text_of("%s%s{\"id\":%d,\"label\":\"%s\",\"wrong\":\"%s\",\"both\":\"%s%s\",\"split\":\"%s\",\"same\":1,"
                    "\"features\":[%d,%d,%d]}",
                    nodes, i ? "," : "", i, topics[topic], topics[(topic + (role == 3)) % 3], topics[topic],
                    topic ? "" : "|z", roles[role], word == 0, word == 1, word == 2);
        edges = text_of("%s,[%d,%d],[%d,%d]", edges, i, (i + 3) % PAPERS, i, (i + 21) % PAPERS);
    }
    const char *graph = text_of("{\"nodes\":[%s],\"edges\":[%s]}", nodes, edges);
    assert_true(PUT(graph, "/v1/graphs/%s", name)->status / 100 == 2);
}

static const reply *train(const char *network, const char *more) {
    return assert_status(POST(NULL, "/v1/graphs/papers/run/%s%s", network, more), 200);
}

static void networks_learn_and_never_see_test_labels(void **state) {
    upload_papers("papers");
    for (int i = 0; i < NETWORKS; i++) {
        const reply *right = train(networks[i], columns);
        const reply *wrong = train(networks[i], text_of("label=wrong&threads=1&%s", columns));
        require(number_in(right, "summary.accuracy.test") > 0.9, "%s does not learn", networks[i]);
        assert_true(number_in(wrong, "summary.accuracy.test") < 0.1);
        assert_true(json_equal(json_at(right, "rows"), json_at(wrong, "rows")));
        int best = (int)number_in(right, "summary.best_epoch") - 1;
        assert_close(number_in(right, text_of("summary.history.%d.val_accuracy", best)),
                     number_in(right, "summary.accuracy.val"), 1e-12);
    }
}

static void models_label_added_nodes_and_other_graphs(void **state) {
    for (int i = 0; i < INDUCTIVE; i++) {
        upload_papers("papers");
        const reply *trained = train(networks[i], columns);
        const char *predict = text_of("run/predict?model=%s&%s", string_in(trained, "job"), columns);
        upload_papers("other");
        const reply *again = assert_status(POST(NULL, "/v1/graphs/other/%s", predict), 200);
        assert_true(json_equal(json_at(trained, "rows"), json_at(again, "rows")));

        assert_status(POST("[{\"node\":\"new\",\"features\":[0,1,0]}]", "/v1/graphs/papers/nodes"), 200);
        assert_status(POST("source,target\nnew,4\nnew,7\n", "/v1/graphs/papers/edges"), 200);
        const reply *all = assert_status(POST(NULL, "/v1/graphs/papers/%s", predict), 200);
        const reply *two = assert_status(POST(NULL, "/v1/graphs/papers/%s&nodes=new&nodes=4", predict), 200);
        assert_json(two, "total", "2");
        assert_json(two, "rows.0.prediction", "'b'");
        assert_true(json_equal(json_at(two, "rows.0"), json_at(all, text_of("rows.%d", PAPERS))));
        assert_true(json_equal(json_at(two, "rows.1"), json_at(all, "rows.4")));
    }
}

static void removing_an_unrelated_node_changes_no_sampled_prediction(void **state) {
    const char *nodes = "{\"id\":\"alone\",\"features\":[0]}", *edges = "[0,1]";
    for (int i = 0; i < 20; i++) {
        nodes = text_of("%s,{\"id\":%d,\"label\":%d,\"features\":[%d]}", nodes, i, i % 2, i * 7 % 11);
        edges = text_of("%s,[%d,%d],[%d,%d]", edges, i, (i + 2) % 20, i, (i + 5) % 20);
    }
    assert_status(PUT(text_of("{\"nodes\":[%s],\"edges\":[%s]}", nodes, edges), "/v1/graphs/ring"), 201);
    assert_status(POST(NULL, "/v1/graphs/ring/run/graphsage?epochs=3&hidden=4&samples=2,2&name=sampled"), 200);
    const char *predict = text_of("/v1/graphs/ring/run/predict?model=sampled&nodes=3&nodes=4&nodes=5&%s", columns);
    const reply *before = assert_status(POST(NULL, "%s", predict), 200);
    assert_status(POST("{\"nodes\":[\"alone\"]}", "/v1/graphs/ring/remove"), 200);
    assert_true(json_equal(json_at(before, "rows"), json_at(assert_status(POST(NULL, "%s", predict), 200), "rows")));
}

static void a_spectral_model_serves_only_its_own_edges(void **state) {
    upload_papers("papers");
    const reply *trained = train("spectral_cnn?", "epochs=5");
    const char *path = text_of("/v1/graphs/papers/run/predict?model=%s&nodes=7", string_in(trained, "job"));
    assert_true(json_equal(json_at(trained, "rows.7"), json_at(POST(NULL, "%s", path), "rows.0")));
    assert_status(POST("node,remark\n7,new\n", "/v1/graphs/papers/nodes"), 200);
    assert_true(json_equal(json_at(trained, "rows.7"), json_at(POST(NULL, "%s", path), "rows.0")));
    assert_status(POST("source,target\n4,5\n", "/v1/graphs/papers/edges"), 200);
    assert_problem(POST(NULL, "%s", path), 422, "invalid_input", "tied to revision");
}

static void attention_sums_to_one_over_a_node_and_its_neighbours(void **state) {
    upload_papers("papers");
    const char *model = string_in(train("gat?", "epochs=10&heads=2&preset=paper"), "job");
    const reply *r = POST(NULL, "/v1/graphs/papers/run/predict?model=%s&output=attention&nodes=30", model);
    assert_json(assert_status(r, 200), "columns", "['source', 'target', 'layer', 'head', 'weight']");
    assert_json(r, "total", "15");
    double sums[2][2] = {0};
    for (int i = 0; i < 15; i++) {
        assert_json(r, text_of("rows.%d.target", i), "'30'");
        assert_contains(" 9 27 30 33 51 ", text_of(" %s ", string_in(r, text_of("rows.%d.source", i))));
        sums[(int)number_in(r, text_of("rows.%d.layer", i))][(int)number_in(r, text_of("rows.%d.head", i))] +=
            number_in(r, text_of("rows.%d.weight", i));
    }
    for (int i = 0; i < 4; i++)
        assert_close(sums[i / 2][i % 2], i < 3, 1e-6);
}

static void unsupervised_embeddings_serve_as_features_and_for_nearest(void **state) {
    upload_papers("papers");
    const reply *r = train("graphsage?", "supervised=false&hidden=16&epochs=50&name=vectors");
    assert_json(r, "columns", "['node', 'embedding']");
    const reply *near = assert_status(GET("/v1/jobs/vectors/nearest?node=31&top=1"), 200);
    assert_int_equal(strtol(string_in(near, "rows.0.node"), NULL, 10) % 3, 31 % 3);
    r = assert_status(POST("{\"features\": [{\"job\": \"vectors\"}]}", "/v1/graphs/papers/run/gcn"), 200);
    assert_true(number_in(r, "summary.accuracy.test") > 0.9);
}

static void several_labels_any_depth_and_patience(void **state) {
    upload_papers("papers");
    assert_json(train("gcn?", "label=both"), "rows.9.prediction", "'a|z'");
    assert_int_equal(json_array_size(json_at(train("gcn?", "layers=1&residual=false"), "rows.0.embedding")), 3);
    assert_int_equal(json_array_size(json_at(train("gat?", "layers=4&epochs=3"), "rows.0.embedding")), 64);
    assert_int_equal(json_array_size(json_at(train("gcn?", "epochs=7"), "summary.history")), 7);
    assert_int_equal(json_array_size(json_at(train("gcn?", "learning_rate=1e-30&patience=4"), "summary.history")), 5);
    assert_json(train("gcn?", "split=none&train=1&epochs=9"), "summary.best_epoch", "9");
}

static const json_t *params_of(const reply *result) {
    return json_at(assert_status(GET("/v1/jobs/%s", string_in(result, "job")), 200), "params");
}

static void a_network_is_a_method_of_the_tasks(void **state) {
    upload_papers("papers");
    const char *rows = "columns=node,prediction,probability&epochs=10";
    const reply *task = train("node_classification?method=gat&", rows), *entry = train("gat?", rows);
    assert_true(json_equal(json_at(task, "rows"), json_at(entry, "rows")));
    const char *predict = text_of("/v1/graphs/papers/run/predict?model=%s", string_in(task, "job"));
    assert_true(json_equal(json_at(task, "rows"),
                           json_at(POST(NULL, "%s&columns=node,prediction,probability", predict), "rows")));
    assert_json(POST(NULL, "%s&output=attention&nodes=30", predict), "total", "80");
    assert_problem(POST(NULL, "%s&output=contributions", predict), 400, "invalid_parameter", "no contributions");

    static const char *const selecting[][2] = {
        {"heads=2", "gat"}, {"order=1", "chebnet"}, {"samples=2", "graphsage"}, {"k=3", "spectral_cnn"}, {"", "gcn"}};
    for (size_t i = 0; i < sizeof selecting / sizeof *selecting; i++) {
        const json_t *params = params_of(train("node_classification?epochs=1&", selecting[i][0]));
        assert_string_equal(json_string_value(json_object_get(params, "method")), selecting[i][1]);
    }
    const char *path = "/v1/graphs/papers/run/node_classification";
    assert_problem(POST(NULL, "%s?method=gcn&heads=2", path), 400, "invalid_parameter", "method=gat, and not of gcn");
    assert_problem(POST(NULL, "%s?method=trees&layers=2", path), 400, "invalid_parameter", "not of trees");
    assert_problem(POST(NULL, "%s?heads=2&order=2", path), 400, "invalid_parameter", "not of gat");
    assert_problem(POST(NULL, "%s?method=gcn&c=1", path), 400, "invalid_parameter", "not of gcn");
}

/* Each of 600 nodes has one edge of each type, to a hub with the feature 1 and one with the feature -1. Its label says
 * which of the two edges is which, and `amount` says the same as a number. `by_direction` tells them by their direction
 * instead of their type. Nothing else differs between nodes. */
static void upload_hubs(bool by_direction) {
    const char *edges = "source,target,type\n", *nodes = "node,label,amount,x\nup,,,1\ndown,,,-1\n";
    for (int i = 0; i < 600; i++) {
        const char *first = i % 2 ? "up" : "down", *second = i % 2 ? "down" : "up";
        edges = by_direction ? text_of("%s%d,%s,a\n%s,%d,a\n", edges, i, first, second, i)
                             : text_of("%s%d,%s,a\n%d,%s,b\n", edges, i, first, i, second);
        nodes = text_of("%s%d,%s,%d,0\n", nodes, i, first, 10 + 5 * (i % 2));
    }
    assert_true(PUT(edges, "/v1/graphs/papers?directed=%s", by_direction ? "true" : "false")->status / 100 == 2);
    assert_status(POST(nodes, "/v1/graphs/papers/nodes"), 200);
}

#define QUICK "features=x&hidden=8&layers=1&epochs=40&limit=2"

static void direction_reaches_every_network(void **state) {
    static const char *const methods[] = {"gcn", "gat&heads=1", "graphsage", "chebnet", "spectral_cnn&k=1",
                                          "gin", "rgcn"};
    upload_hubs(true);
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        const char *query = text_of("node_classification?" QUICK "&method=%s", methods[i]);
        require(number_in(train(query, ""), "summary.accuracy.test") == 1, "%s", methods[i]);
        require(number_in(train(query, "&direction=undirected"), "summary.accuracy.test") < 0.7, "%s", methods[i]);
    }
    assert_contains(train("gcn?preset=paper&", QUICK)->body, "undirected view");

    const reply *r = train("node_regression?method=gcn&label=amount&", QUICK);
    assert_true(number_in(r, "summary.rmse.test") < 0.1);
    r = POST(NULL, "/v1/graphs/papers/run/predict?model=%s&nodes=7&direction=reversed", string_in(r, "job"));
    assert_close(number_in(r, "rows.0.prediction"), 10, 0.05);
}

static void edge_types_are_known_by_name_and_a_new_one_counts_as_none(void **state) {
    upload_hubs(false);
    assert_json(train("rgcn?name=typed&", QUICK), "summary.accuracy.test", "1.0");
    assert_status(POST(NULL, "/v1/graphs/papers/run/predict?model=typed&output=thresholds"), 200);
    assert_status(PUT("source,target,type\nv,down,new\nv,up,new\nu,down,b\nu,up,a\n", "/v1/graphs/retyped"), 201);
    assert_status(POST("node,x\nup,1\ndown,-1\nu,0\nv,0\nalone,0\n", "/v1/graphs/retyped/nodes"), 200);
    const reply *r = POST(NULL, "/v1/graphs/retyped/run/predict?model=typed&nodes=u&nodes=v&nodes=alone");
    assert_json(r, "rows.0.prediction", "'up'");
    assert_true(json_equal(json_at(r, "rows.1.embedding"), json_at(r, "rows.2.embedding")));

    assert_status(PUT("source,target\nu,v\n", "/v1/graphs/plain"), 201);
    assert_status(POST("node,x\nu,0\nv,0\n", "/v1/graphs/plain/nodes"), 200);
    assert_problem(POST(NULL, "/v1/graphs/plain/run/predict?model=typed"), 422, "invalid_input", "'type'");
}

/* The topics' rings look alike, so only an embedding tells them apart. */
static void without_a_vector_column_a_network_makes_its_own_features(void **state) {
    const char *edges = "source,target\n", *nodes = "node,label\n";
    for (int i = 0; i < PAPERS; i++) {
        edges = text_of("%s%d,%d\n%d,%d\n", edges, i, (i + 3) % PAPERS, i, (i + 21) % PAPERS);
        nodes = text_of("%s%d,topic %d\n", nodes, i, i % 3);
    }
    assert_true(PUT(edges, "/v1/graphs/papers")->status / 100 == 2);
    assert_status(POST(nodes, "/v1/graphs/papers/nodes"), 200);
    const reply *r = train("gcn?", "epochs=20&name=made");
    assert_json(r, "summary.accuracy.test", "1.0");
    assert_status(POST("source,target\nnew,4\nnew,7\n", "/v1/graphs/papers/edges"), 200);
    assert_json(POST(NULL, "/v1/graphs/papers/run/predict?model=made&nodes=new"), "rows.0.prediction", "'topic 1'");
}

static void bad_input_is_named(void **state) {
    upload_papers("papers");
    assert_problem(POST(NULL, "/v1/graphs/papers/run/gcn?label=same"), 422, "invalid_input", "class");
    assert_problem(POST(NULL, "/v1/graphs/papers/run/gat?learning_rate=1e30"), 422, "undefined", "Lower learning_rate");
    assert_problem(POST(NULL, "/v1/graphs/papers/run/gat?hidden=16384&heads=64&layers=3"), 413, "too_large", "");

    const char *model = string_in(train("gcn?", "epochs=1"), "job");
    PUT("{\"nodes\":[{\"id\":1,\"features\":[1,0],\"label\":\"a\",\"split\":\"test\"},"
        "{\"id\":2,\"features\":[0,1],\"label\":\"b\",\"split\":\"val\"}],\"edges\":[[1,2]]}",
        "/v1/graphs/narrow");
    assert_problem(POST(NULL, "/v1/graphs/narrow/run/predict?model=%s", model), 422, "invalid_input", "features");
    assert_problem(POST(NULL, "/v1/graphs/narrow/run/gcn"), 422, "invalid_input", "train");

    PUT("source,target,weight\nx,y,2\ny,z,-1\n", "/v1/graphs/signed");
    POST("node,label\nx,a\ny,a\nz,b\n", "/v1/graphs/signed/nodes");
    assert_problem(POST(NULL, "/v1/graphs/signed/run/gcn"), 422, "invalid_input", "'z'");
}

API_TESTS(API_TEST(networks_learn_and_never_see_test_labels), API_TEST(models_label_added_nodes_and_other_graphs),
          API_TEST(removing_an_unrelated_node_changes_no_sampled_prediction),
          API_TEST(a_spectral_model_serves_only_its_own_edges),
          API_TEST(attention_sums_to_one_over_a_node_and_its_neighbours),
          API_TEST(unsupervised_embeddings_serve_as_features_and_for_nearest),
          API_TEST(several_labels_any_depth_and_patience), API_TEST(bad_input_is_named),
          API_TEST(a_network_is_a_method_of_the_tasks), API_TEST(direction_reaches_every_network),
          API_TEST(edge_types_are_known_by_name_and_a_new_one_counts_as_none),
          API_TEST(without_a_vector_column_a_network_makes_its_own_features))
