/* Betweenness, closeness, harmonic centrality and shortest paths over HTTP. */
#include "tests/support/one_graph.h"

static void assert_scores(const char *request_path, const double *expected, size_t count) {
    const reply *r = assert_status(run(request_path), 200);
    assert_int_equal(number_in(r, "total"), count);
    for (size_t i = 0; i < count; i++)
        assert_close(number_in(r, text_of("rows.%zu.score", i)), expected[i], 1e-12);
}

static void lengths_tie_though_their_sums_differ(void **state) {
    upload(",km\na,b,0.1\nb,d,0.2\na,c,0.15\nc,d,0.15\n", false);
    assert_scores("betweenness?length=km&normalized=false", (double[]){1, 0.5, 0, 0.5}, 4);
}

static void a_length_may_be_zero(void **state) {
    upload(",km\na,b,5\nb,c,0\nc,d,2\n", false);
    assert_json(run("shortest_paths?source=a&length=km"), "rows",
                "[{'node': 'a', 'distance': 0, 'previous': null}, {'node': 'b', 'distance': 5, 'previous': 'a'},"
                " {'node': 'c', 'distance': 5, 'previous': 'b'}, {'node': 'd', 'distance': 7, 'previous': 'c'}]");
    assert_json(run("shortest_paths?source=d&target=a&length=km"), "total", "4");
    assert_json(run("link_scores?metrics=distance&pairs=a,d&length=km"), "rows.0.distance", "7");
    assert_scores("betweenness?length=km&normalized=false", (double[]){0, 2, 2, 0}, 4);
    assert_scores("closeness?length=km", (double[]){3.0 / 17, 3.0 / 7, 3.0 / 7, 3.0 / 11}, 4);
    const reply *r = run("harmonic?length=km");
    assert_close(number_in(r, "rows.0.score"), 0.4 + 1.0 / 7, 1e-12);
    assert_json(r, "rows.1.score", "null");
    assert_contains(string_in(r, "notes.0"), "2 nodes is null");
}

static void hops_on_a_weighted_graph_get_a_note(void **state) {
    const char *const paths[] = {
        "shortest_paths?source=a",        "closeness?", "harmonic?", "betweenness?", "link_scores?",
        "link_candidates?metric=distance"};
    upload(",weight\na,b,5\nb,c,1\n", false);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        assert_contains(string_in(run(paths[i]), "notes.0"), "count hops");
        assert_json(run(text_of("%s&length=weight", paths[i])), "notes", "[]");
        assert_json(run(text_of("%s&length=none", paths[i])), "notes", "[]");
    }
    upload("\na,b\nb,c\n", false);
    assert_json(run("closeness"), "notes", "[]");
}

static void a_negative_length_is_refused(void **state) {
    upload(",km\na,b,1\nb,c,-1\n", false);
    assert_problem(run("betweenness?length=km"), 422, "invalid_input", "'b' to 'c'");
    assert_problem(run("closeness?length=miles"), 400, "invalid_parameter", "miles");
}

static void a_repeated_edge_is_one_path(void **state) {
    upload("\na,b\nb,c\nc,d\nd,a\nb,a\n", false);
    assert_scores("betweenness?normalized=false", (double[]){0.5, 0.5, 0.5, 0.5}, 4);
}

static void the_sample_graph_has_its_known_scores(void **state) {
    const reply *r = POST(NULL, "/v1/graphs/karate/run/betweenness?node=1");
    assert_close(number_in(r, "rows.0.score"), 0.43763528138528146, 1e-12);
    r = POST(NULL, "/v1/graphs/karate/run/betweenness?node=1&samples=99");
    assert_close(number_in(r, "rows.0.score"), 0.43763528138528146, 1e-12);
    assert_contains(string_in(r, "notes.0"), "exact");
    assert_true(number_in(POST(NULL, "/v1/graphs/karate/run/betweenness?node=1&samples=9"), "rows.0.score") !=
                number_in(POST(NULL, "/v1/graphs/karate/run/betweenness?node=1&samples=9&seed=1"), "rows.0.score"));
}

static void closeness_measures_from_the_node(void **state) {
    upload("\nx,h\ny,h\nz,h\nh,t\n", true);
    assert_scores("closeness", (double[]){1 / 3.0, 0.25, 1 / 3.0, 1 / 3.0, 0}, 5);
    assert_scores("closeness?normalized=false&direction=reversed", (double[]){0, 1 / 3.0, 0, 0, 1 / 7.0}, 5);
    assert_scores("harmonic", (double[]){1.5, 1, 1.5, 1.5, 0}, 5);
}

static void shortest_paths_lead_back_to_the_source(void **state) {
    upload(",km\na,b,1\nb,c,1.5\na,c,3\nd,a,1\n", true);
    assert_json(run("shortest_paths?source=a"), "rows",
                "[{'node': 'a', 'distance': 0, 'previous': null}, {'node': 'b', 'distance': 1, 'previous': 'a'},"
                " {'node': 'c', 'distance': 1, 'previous': 'a'}, {'node': 'd', 'distance': null, 'previous': null}]");
    assert_json(run("shortest_paths?source=a&target=c&length=km"), "rows",
                "[{'node': 'a', 'distance': 0, 'previous': null}, {'node': 'b', 'distance': 1, 'previous': 'a'},"
                " {'node': 'c', 'distance': 2.5, 'previous': 'b'}]");
    assert_json(run("shortest_paths?source=a&target=a"), "total", "1");
    assert_json(run("shortest_paths?source=a&target=d"), "rows", "[]");
    assert_contains(string_in(run("shortest_paths?source=a&target=d"), "notes.0"), "No path");
    assert_problem(run("shortest_paths?source=nobody"), 422, "unknown_node", "nobody");
}

static void paths_start_at_the_nearest_of_several_sources(void **state) {
    upload(",km\na,b,1\nb,c,5\nc,d,2\nx,y,1\n", false);
    const reply *r = run("shortest_paths?sources=a&sources=d&length=km");
    assert_json(r, "rows.1", "{'node': 'b', 'distance': 1, 'previous': 'a', 'origin': 'a'}");
    assert_json(r, "rows.2", "{'node': 'c', 'distance': 2, 'previous': 'd', 'origin': 'd'}");
    assert_json(r, "rows.4", "{'node': 'x', 'distance': null, 'previous': null, 'origin': null}");
    assert_json(run("shortest_paths?sources=a&sources=d&target=c"), "rows",
                "[{'node': 'd', 'distance': 0, 'previous': null, 'origin': 'd'},"
                " {'node': 'c', 'distance': 1, 'previous': 'd', 'origin': 'd'}]");
    assert_problem(run("shortest_paths"), 400, "invalid_parameter", "'source' is required");
    assert_problem(run("shortest_paths?source=a&sources=b"), 400, "invalid_parameter", "not both");
}

static void lengths_may_be_negative_but_cycles_may_not(void **state) {
    upload(",km\na,b,1\na,c,4\nc,b,-5\nb,d,1\nx,y,1\ny,x,-2\nz,z,-1\n", true);
    assert_json(run("shortest_paths?source=a&length=km"), "rows.3", "{'node': 'd', 'distance': 0, 'previous': 'b'}");
    assert_json(run("shortest_paths?source=a&target=b&length=km"), "rows.2.distance", "-1");
    assert_json(run("shortest_paths?source=d&length=km&direction=reversed"), "rows.0.distance", "0");
    assert_problem(run("shortest_paths?source=x&length=km"), 422, "undefined", "'x' → 'y' → 'x' has the length -1");
    assert_problem(run("shortest_paths?source=z&length=km"), 422, "undefined", "'z' → 'z'");
    assert_problem(run("shortest_paths?source=a&length=km&direction=undirected"), 422, "undefined",
                   "Without direction");
    upload(",km\na,b,0.3\nb,c,-0.1\nc,a,-0.2\n", true);
    assert_json(run("shortest_paths?source=a&length=km"), "rows.0.distance", "0");
    upload(",km\na,b,-1\nb,c,\n", true);
    assert_problem(run("shortest_paths?source=a&length=km"), 422, "invalid_input", "'b' to 'c'");
}

static void with_time_a_path_arrives_as_early_as_it_can(void **state) {
    upload(
        ",time,km\na,b,2024-01-02,1\nb,c,2024-01-01,1\nb,c,2024-01-05,1\nb,d,2024-01-02,1\na,c,2024-01-09,1\nc,d,,1\n",
        true);
    const reply *r = run("shortest_paths?source=a&time=time");
    assert_json(r, "rows.0", "{'node': 'a', 'distance': 0, 'previous': null, 'arrival': null}");
    assert_json(r, "rows.2", "{'node': 'c', 'distance': 2, 'previous': 'b', 'arrival': '2024-01-05T00:00:00Z'}");
    assert_json(r, "rows.3.distance", "null");
    assert_contains(string_in(r, "notes.0"), "1 of 6");
    assert_contains(string_in(run("shortest_paths?source=a&target=c&time=time&since=2024-01-03"), "rows.1.arrival"),
                    "2024-01-09");
    assert_json(run("shortest_paths?source=c&time=time&direction=reversed"), "rows.0.previous", "'b'");
    assert_problem(run("shortest_paths?source=a&time=time&length=km"), 400, "invalid_parameter", "Leave out");
}

static void distances_has_a_row_for_every_source_and_target(void **state) {
    upload(",km\na,b,1\nb,c,1.5\na,c,3\n", true);
    assert_json(run("distances?sources=b&sources=a&sources=b&targets=c&targets=a&length=km"), "rows",
                "[{'source': 'b', 'target': 'c', 'distance': 1.5}, {'source': 'b', 'target': 'a', 'distance': null},"
                " {'source': 'a', 'target': 'c', 'distance': 2.5}, {'source': 'a', 'target': 'a', 'distance': 0}]");
    assert_json(run("distances"), "total", "9");
}

static void k_shortest_paths_come_shortest_first(void **state) {
    upload(",km\na,b,1\nb,c,1.5\na,c,3\na,c,4\nb,a,1\n", true);
    const reply *r = run("k_shortest_paths?source=a&target=c&length=km");
    assert_json(r, "rows", "[{'distance': 2.5, 'path': ['a', 'b', 'c']}, {'distance': 3, 'path': ['a', 'c']}]");
    assert_contains(string_in(r, "notes.0"), "all the paths");
    assert_json(run("k_shortest_paths?source=a&target=c&k=1"), "rows", "[{'distance': 1, 'path': ['a', 'c']}]");
    assert_json(run("k_shortest_paths?source=c&target=a"), "rows", "[]");
}

static void eccentricity_stays_within_a_component(void **state) {
    assert_json(POST(NULL, "/v1/graphs/karate/run/eccentricity"), "summary", "{'diameter': 5, 'radius': 3}");
    upload(",km\na,b,1\nb,c,2\nc,a,4\nc,d,9\n", true);
    const reply *r = run("eccentricity?length=km");
    assert_json(r, "summary", "{'diameter': 6, 'radius': 3}");
    assert_json(r, "rows.3", "{'node': 'd', 'eccentricity': 0}");
    assert_contains(string_in(r, "notes.0"), "2 strong components");
}

static void a_unique_label_is_offered_wherever_a_node_is_named(void **state) {
    const char *hint = "Did you mean '2', which has that label?";
    upload("\n1,2\n2,3\n", false);
    assert_status(POST("id,label\n1,Bob\n2,Ada\n3,Bob\n", "/v1/graphs/g/nodes"), 200);
    assert_status(run("fastrp?name=vectors"), 200);
    const char *const runs[] = {"shortest_paths?source=Ada", "distances?targets=ada", "link_scores?pairs=1,Ada",
                                "degree?node=Ada"};
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
        assert_problem(run(runs[i]), 422, "unknown_node", hint);
    const char *const reads[] = {"graphs/g/nodes?node=Ada", "graphs/g/export?around=Ada",
                                 "jobs/vectors/result?node=Ada", "jobs/vectors/nearest?node=Ada"};
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++)
        assert_problem(GET("/v1/%s", reads[i]), 422, "unknown_node", hint);
    assert_problem(POST("{\"nodes\": [\"Ada\"]}", "/v1/graphs/g/remove"), 422, "unknown_node", hint);
    assert_string_equal(string_in(run("shortest_paths?source=Bob"), "detail"), "The graph has no node 'Bob'.");
}

API_TESTS(API_TEST(a_unique_label_is_offered_wherever_a_node_is_named), API_TEST(lengths_tie_though_their_sums_differ),
          API_TEST(a_length_may_be_zero), API_TEST(hops_on_a_weighted_graph_get_a_note),
          API_TEST(a_negative_length_is_refused), API_TEST(a_repeated_edge_is_one_path),
          API_TEST(the_sample_graph_has_its_known_scores), API_TEST(closeness_measures_from_the_node),
          API_TEST(shortest_paths_lead_back_to_the_source), API_TEST(paths_start_at_the_nearest_of_several_sources),
          API_TEST(lengths_may_be_negative_but_cycles_may_not), API_TEST(with_time_a_path_arrives_as_early_as_it_can),
          API_TEST(distances_has_a_row_for_every_source_and_target), API_TEST(k_shortest_paths_come_shortest_first),
          API_TEST(eccentricity_stays_within_a_component))
