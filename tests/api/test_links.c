/* link_scores and link_candidates over HTTP. */
#include "tests/support/api.h"

static void a_pair_gets_every_metric(void **state) {
    assert_status(PUT("source,target\na,b\na,c\nb,c\nb,d\nc,d\nd,e\nx,y\n", "/v1/graphs/kite"), 201);
    const reply *r =
        assert_status(POST("{\"pairs\": [[\"a\", \"d\"], [\"a\", \"x\"]]}", "/v1/graphs/kite/run/link_scores"), 200);
    assert_json(r, "columns",
                "['source', 'target', 'distance', 'common_neighbors', 'jaccard', 'sorensen', 'adamic_adar',"
                " 'resource_allocation', 'preferential_attachment', 'paths3', 'walk_count', 'katz']");
    const double expected[] = {2, 2, 2 / 3.0, 0.8, 2 / log(3), 2 / 3.0, 6, 2 / 3.0, 2};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_close(number_in(r, text_of("rows.0.%s", string_in(r, text_of("columns.%zu", i + 2)))), expected[i],
                     1e-12);
    assert_json(r, "rows.1.distance", "null");
    assert_json(r, "rows.1.katz", "0");
    assert_problem(POST("{\"pairs\": [[\"a\", \"nobody\"]]}", "/v1/graphs/kite/run/link_scores"), 422, "unknown_node",
                   "nobody");
}

static void katz_converges_or_states_its_bound(void **state) {
    assert_status(PUT("source,target\na,b\na,c\na,d\nb,c\nb,d\nc,d\n", "/v1/graphs/k4"), 201);
    const reply *r = POST(NULL, "/v1/graphs/k4/run/link_scores?metrics=katz&beta=0.25");
    assert_json(r, "total", "6");
    assert_close(number_in(r, "rows.0.katz"), 0.8, 1e-9);
    assert_close(number_in(POST(NULL, "/v1/graphs/k4/run/link_scores"), "summary.beta"), 1 / 6.0, 1e-9);
    assert_problem(POST(NULL, "/v1/graphs/k4/run/link_scores?metrics=katz&beta=0.5"), 422, "undefined", "0.333");
    assert_json(POST(NULL, "/v1/graphs/k4/run/link_scores?metrics=katz&beta=0.5&max_length=2"), "rows.0.katz", "1");
}

static void three_metrics_follow_direction(void **state) {
    assert_status(PUT("source,target,weight\na,b,2\nb,c,3\n", "/v1/graphs/chain?directed=true"), 201);
    const reply *r = POST("{\"pairs\": [[\"a\", \"c\"], [\"c\", \"a\"]], \"steps\": 2}",
                          "/v1/graphs/chain/run/link_scores?metrics=katz,walk_count,distance,jaccard&length=weight");
    assert_json(r, "rows",
                "[{'source': 'a', 'target': 'c', 'katz': 1.5, 'walk_count': 1, 'distance': 5, 'jaccard': 1},"
                " {'source': 'c', 'target': 'a', 'katz': 0, 'walk_count': 0, 'distance': null, 'jaccard': 1}]");
    assert_contains(string_in(r, "notes.0"), "undirected");
}

static void all_pairs_are_for_small_graphs(void **state) {
    assert_status(POST(NULL, "/v1/graphs/big/generate?model=erdos_renyi&nodes=1001&edges=2000"), 201);
    assert_problem(POST(NULL, "/v1/graphs/big/run/link_scores"), 400, "invalid_parameter", "link_candidates");
}

static void candidates_come_best_first(void **state) {
    assert_json(POST(NULL, "/v1/graphs/kite/run/link_candidates?metric=common_neighbors&nodes=e&nodes=a&nodes=e"),
                "rows",
                "[{'source': 'e', 'target': 'b', 'score': 1}, {'source': 'e', 'target': 'c', 'score': 1},"
                " {'source': 'a', 'target': 'd', 'score': 2}]");
    assert_json(POST(NULL, "/v1/graphs/kite/run/link_candidates?metric=common_neighbors&overall=true&top=2"), "rows",
                "[{'source': 'a', 'target': 'd', 'score': 2}, {'source': 'b', 'target': 'e', 'score': 1}]");
}

static void a_user_gets_items(void **state) {
    assert_status(PUT("source,target\n1,1\n2,1\n2,2\n", "/v1/graphs/shop?source_type=user&target_type=item"), 201);
    const reply *r = POST(NULL, "/v1/graphs/shop/run/link_candidates?nodes=user/1");
    assert_close(number_in(r, "rows.0.score"), 0.5, 1e-12);
    assert_json(GET("/v1/jobs/%s", string_in(r, "job")), "params.metric", "'paths3'");
    const char *const metrics[] = {"paths3", "katz", "distance", "walk_count", "preferential_attachment"};
    for (size_t i = 0; i < sizeof metrics / sizeof *metrics; i++)
        assert_json(POST(NULL, "/v1/graphs/shop/run/link_candidates?nodes=user/1&columns=target&metric=%s", metrics[i]),
                    "rows", "[{'target': 'item/2'}]");
}

static void items_are_like_those_of_the_same_users(void **state) {
    assert_status(PUT("source,target,weight\n1,1,3\n1,2,4\n2,1,4\n2,2,3\n2,3,1\n",
                      "/v1/graphs/films?source_type=user&target_type=item"),
                  201);
    assert_json(POST(NULL, "/v1/graphs/films/run/similarity?nodes=item/1"), "rows",
                "[{'source': 'item/1', 'target': 'item/2', 'score': 1.0},"
                " {'source': 'item/1', 'target': 'item/3', 'score': 0.5}]");
    const reply *r =
        POST(NULL, "/v1/graphs/films/run/similarity?source_type=item&metric=cosine&min_score=0.9&name=alike");
    assert_json(r, "total", "2");
    assert_close(number_in(r, "rows.0.score"), 0.96, 1e-12);
    assert_json(PUT(NULL, "/v1/graphs/projection?job=alike"), "nodes", "2");
    assert_contains(
        string_in(POST(NULL, "/v1/graphs/films/run/similarity?source_type=item&target_type=user"), "notes.0"),
        "no rows");
    assert_problem(POST(NULL, "/v1/graphs/films/run/similarity?target_type=film"), 400, "invalid_parameter", "user");
}

API_TESTS(API_TEST(items_are_like_those_of_the_same_users), API_TEST(a_pair_gets_every_metric),
          API_TEST(katz_converges_or_states_its_bound), API_TEST(three_metrics_follow_direction),
          API_TEST(all_pairs_are_for_small_graphs), API_TEST(candidates_come_best_first), API_TEST(a_user_gets_items))
