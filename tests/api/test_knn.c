#include "tests/support/api.h"

static const reply *run(const char *graph, const char *query) {
    return POST(NULL, "/v1/graphs/%s/run/%s", graph, query);
}

static void put_points(void) {
    PUT("source,target\na,b\nb,c\nc,zero\nzero,empty\n", "/v1/graphs/points");
    assert_status(POST("[{\"node\": \"a\", \"features\": [1, 0], \"age\": 10, \"city\": \"Oslo\"},"
                       " {\"node\": \"b\", \"features\": [6, 0], \"age\": 22, \"city\": \"Rome\"},"
                       " {\"node\": \"c\", \"features\": [3, 4], \"age\": 50, \"city\": \"Oslo\"},"
                       " {\"node\": \"zero\", \"features\": [0, 0], \"age\": 90}]",
                       "/v1/graphs/points/nodes"),
                  200);
}

static void each_metric_gives_the_nearest_first(void **state) {
    put_points();
    const reply *r = assert_status(run("points", "knn"), 200);
    assert_json(r, "total", "6");
    assert_json(r, "rows.0", "{'source': 'a', 'target': 'b', 'score': 1.0}");
    assert_close(number_in(r, "rows.1.score"), 0.6, 1e-12);
    assert_contains(string_in(r, "notes.0"), "2 of the nodes");
    assert_json(run("points", "knn?metric=euclidean&top=2&nodes=b"), "rows",
                "[{'source': 'b', 'target': 'a', 'score': 5.0}, {'source': 'b', 'target': 'c', 'score': 5.0}]");
    assert_json(run("points", "knn?metric=dot&top=1&nodes=c&nodes=empty&nodes=c"), "rows",
                "[{'source': 'c', 'target': 'b', 'score': 18.0}]");
    assert_json(run("points", "knn?metric=euclidean&top=1&nodes=a&features=features,age"), "rows",
                "[{'source': 'a', 'target': 'b', 'score': 13.0}]");
    assert_problem(run("points", "knn?features=city"), 422, "invalid_input", "'city'");
    assert_problem(run("points", "knn?nodes=nobody"), 422, "unknown_node", "nobody");
}

static void an_embedding_has_the_neighbors_that_nearest_gives(void **state) {
    assert_status(PUT("source,target\na,b\nb,c\nc,a\nc,d\nloop,loop\n", "/v1/graphs/few"), 201);
    assert_problem(run("few", "knn"), 400, "invalid_parameter", "'features'");
    assert_status(run("few", "deepwalk?dimensions=8&name=vectors"), 200);
    const char *const bodies[] = {"{\"features\": [{\"job\": \"vectors\"}]}",
                                  "{\"features\": [{\"algorithm\": \"deepwalk\", \"params\": {\"dimensions\": 8}}]}"};
    const reply *nearest = assert_status(GET("/v1/jobs/vectors/nearest?node=a"), 200);
    for (int b = 0; b < 2; b++) {
        const reply *r = assert_status(POST(bodies[b], "/v1/graphs/few/run/knn"), 200);
        assert_json(r, "total", "12"); /* the node that has only a loop was never trained */
        for (int i = 0; i < 3; i++) {
            assert_string_equal(string_in(r, text_of("rows.%d.target", i)),
                                string_in(nearest, text_of("rows.%d.node", i)));
            assert_true(number_in(r, text_of("rows.%d.score", i)) ==
                        number_in(nearest, text_of("rows.%d.similarity", i)));
        }
    }
}

static void types_pick_the_sources_and_targets(void **state) {
    put_points();
    assert_status(POST("node,type\na,user\nb,user\nc,item\n", "/v1/graphs/points/nodes"), 200);
    const reply *r = run("points", "knn?source_type=user&target_type=item&columns=source,target&exact=false");
    assert_json(r, "rows", "[{'source': 'a', 'target': 'c'}, {'source': 'b', 'target': 'c'}]");
    assert_json(r, "summary", "{'exact': true, 'recall': 1.0}");
    assert_json(run("points", "knn?target_type=user&candidate_filter=age>10&columns=target"), "rows",
                "[{'target': 'b'}, {'target': 'b'}]");
    assert_problem(run("points", "knn?source_type=film"), 400, "invalid_parameter", "item");
}

static void nearest_takes_a_vector(void **state) {
    put_points();
    assert_status(run("points", "features?of=features&name=places"), 200);
    const reply *r = assert_status(GET("/v1/jobs/places/nearest?vector=3e200,4e200&top=2"), 200);
    assert_json(r, "rows.0.node", "'c'");
    assert_close(number_in(r, "rows.1.similarity"), 0.6, 1e-6);
    assert_json(POST("{\"vector\": [3, 4], \"top\": 1, \"candidate_filter\": \"age < 50\"}", "/v1/jobs/places/nearest"),
                "rows", "[{'node': 'a', 'similarity': 0.6}]");
    assert_problem(GET("/v1/jobs/places/nearest?vector=1,2,3"), 400, "invalid_parameter", "3 numbers");
    assert_problem(GET("/v1/jobs/places/nearest?vector=1,2&node=a"), 400, "invalid_parameter", "'vector'");
    assert_problem(GET("/v1/jobs/places/nearest?vector=0,0"), 422, "undefined", "zeros");
}

API_TESTS(API_TEST(types_pick_the_sources_and_targets), API_TEST(nearest_takes_a_vector),
          API_TEST(each_metric_gives_the_nearest_first), API_TEST(an_embedding_has_the_neighbors_that_nearest_gives))
