/* Spanning trees, flows, matchings, bridges and cut nodes over HTTP. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/one_graph.h"
#include "tests/support/sanitizers.h"

static void a_forest_takes_one_of_repeated_edges(void **state) {
    upload(",weight,km\nb,a,4,1\nb,c,2,-1\nc,a,3,5\na,b,1,2\na,a,0,0\nx,y,7,7\n", false);
    const reply *r = run("spanning_tree");
    assert_json(r, "rows",
                "[{'source': 'b', 'target': 'c', 'length': 2}, {'source': 'a', 'target': 'b', 'length': 1},"
                " {'source': 'x', 'target': 'y', 'length': 7}]");
    assert_json(r, "summary", "{'total': 10, 'trees': 2}");
    assert_json(r, "notes", "[]");
    assert_json(run("spanning_tree?maximum=true"), "summary.total", "14");
    assert_json(run("spanning_tree?length=km"), "summary.total", "7");
    assert_json(run("spanning_tree?weight=km&maximum=true"), "summary.total", "14");
    assert_json(run("spanning_tree?length=none"), "summary.total", "3");
    assert_problem(run("spanning_tree?length=miles"), 400, "invalid_parameter", "miles");
    upload(",length\na,b,2\nb,c,\n", false);
    assert_problem(run("spanning_tree"), 422, "invalid_input", "'b' to 'c'");
}

static void decimal_capacities_add_up_exactly(void **state) {
    upload(",weight\ns,a,1e100\na,b,0.1\na,c,0.2\nb,d,5\nc,d,5\nd,e,0.3\nd,x,9\ne,t,1e100\nt,s,2\n", true);
    const reply *r = run("max_flow?source=s&target=t&columns=flow");
    assert_json(r, "summary.value", "0.3");
    const double flows[] = {0.3, 0.1, 0.2, 0.1, 0.2, 0.3, 0, 0.3, 0};
    for (size_t i = 0; i < sizeof flows / sizeof *flows; i++)
        assert_true(number_in(r, text_of("rows.%zu.flow", i)) == flows[i]);
    assert_json(run("max_flow?source=s&target=t"), "rows.5",
                "{'source': 'd', 'target': 'e', 'flow': 0.3, 'in_cut': true}");
    assert_json(run("max_flow?source=s&target=t&direction=reversed"), "rows.8",
                "{'source': 't', 'target': 's', 'flow': 2, 'in_cut': true}");
    assert_contains(string_in(run("max_flow?source=x&target=t"), "notes.0"), "No path");
}

static void flow_against_an_undirected_row_is_negative(void **state) {
    upload(",capacity\na,s,2\na,t,5\ns,a,1\n", false);
    assert_json(run("max_flow?source=s&target=t&weight=capacity"), "rows",
                "[{'source': 'a', 'target': 's', 'flow': -3, 'in_cut': true},"
                " {'source': 'a', 'target': 't', 'flow': 3, 'in_cut': false}]");
    assert_contains(string_in(run("max_flow?source=s&target=t"), "notes.0"), "'capacity'");
}

static void a_flow_needs_two_nodes_and_capacities(void **state) {
    upload(",weight\na,b,1\nb,c,-1\n", true);
    assert_problem(run("max_flow?source=a&target=c"), 422, "invalid_input", "'b' to 'c'");
    assert_problem(run("max_flow?source=a&target=a&weight=none"), 400, "invalid_parameter", "both 'a'");
    assert_problem(run("max_flow?source=a"), 400, "invalid_parameter", "target");
    assert_problem(run("max_flow?source=a&target=z&weight=none"), 422, "unknown_node", "'z'");
}

static void the_heaviest_matching_may_be_smaller(void **state) {
    upload(",weight\nann,cook,1\nbob,cook,5\nbob,drive,1\nann,ann,9\n", true);
    const reply *r = run("matching");
    assert_json(r, "rows", "[{'source': 'bob', 'target': 'cook', 'weight': 5}]");
    assert_json(r, "summary", "{'size': 1, 'weight': 5}");
    assert_json(run("matching?weight=none"), "summary", "{'size': 2, 'weight': 2}");
}

static void an_odd_cycle_is_shown_unless_a_column_gives_the_sides(void **state) {
    upload("\nx,a\na,b\nb,c\nc,d\nd,e\ne,a\n", false);
    assert_problem(run("matching"), 422, "undefined", "cycle of 5 nodes: 'a' → 'b' → 'c' → 'd' → 'e' → 'a'.");
    assert_status(POST("node,type,age\nx,job,1\na,man,2\nb,job,3\nc,man,4\nd,man,5\ne,,6\n", "/v1/graphs/g/nodes"),
                  200);
    const reply *r = run("matching");
    assert_json(r, "rows",
                "[{'source': 'x', 'target': 'a', 'weight': 1}, {'source': 'b', 'target': 'c', 'weight': 1}]");
    assert_contains(string_in(r, "notes.0"), "left out: 3.");
    assert_problem(run("matching?side=none"), 422, "undefined", "cycle of 5");
    assert_problem(run("matching?side=age"), 400, "invalid_parameter", "exactly two values");
    assert_problem(run("matching?side=team"), 400, "invalid_parameter", "team");
}

static void a_repeated_edge_is_no_bridge(void **state) {
    upload("\nd,c\na,b\nb,c\nc,a\nd,e\ne,d\ne,e\n", false);
    const reply *r = run("bridges");
    assert_json(r, "summary", "{'bridges': 1, 'blocks': 3, 'largest': 3}");
    assert_json(r, "rows.0.bridge", "true");
    assert_json(r, "rows.1", "{'source': 'a', 'target': 'b', 'block': 0, 'bridge': false}");
    assert_contains(string_in(r, "notes.0"), "parallel=false");
    assert_json(run("bridges?parallel=false"), "summary.bridges", "2");
    assert_json(run("articulation_points"), "summary.count", "2");
    upload("\na,b\nb,a\nb,c\nb,c\n", true);
    r = run("bridges");
    assert_json(r, "rows.0.bridge", "true");
    assert_json(r, "rows.1.bridge", "false");
}

static void a_long_path_needs_no_deep_stack(void **state) {
    const int edges = SIZED(300001, 20001);
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    fputs(",weight\n", file);
    for (int u = 0; u < edges; u++)
        fprintf(file, "%d,%d,%d\n", u, u + 1, 3 + u % 2);
    fclose(file);
    upload(text, false);
    free(text);
    assert_int_equal(number_in(run("bridges?limit=1"), "summary.bridges"), edges);
    assert_int_equal(number_in(run("articulation_points?limit=1"), "summary.count"), edges - 1);
    assert_int_equal(number_in(run("spanning_tree?limit=1"), "total"), edges);
    assert_int_equal(number_in(run(text_of("max_flow?source=0&target=%d&limit=1", edges)), "summary.value"), 3);
    assert_int_equal(number_in(run("matching?weight=none&limit=1"), "summary.size"), (edges + 1) / 2);
    assert_int_equal(number_in(run("matching?limit=1"), "summary.weight"), edges / 2 * 4);
}

API_TESTS(API_TEST(a_forest_takes_one_of_repeated_edges), API_TEST(decimal_capacities_add_up_exactly),
          API_TEST(flow_against_an_undirected_row_is_negative), API_TEST(a_flow_needs_two_nodes_and_capacities),
          API_TEST(the_heaviest_matching_may_be_smaller),
          API_TEST(an_odd_cycle_is_shown_unless_a_column_gives_the_sides), API_TEST(a_repeated_edge_is_no_bridge),
          API_TEST(a_long_path_needs_no_deep_stack))
