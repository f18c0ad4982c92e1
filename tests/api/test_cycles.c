/* Cycles, topological orders, trusses and cliques over HTTP. */
#include <signal.h>
#include <stdio.h>

#include "tests/support/one_graph.h"

static void each_cycle_is_listed_once(void **state) {
    upload("\na,b\nb,c\nc,a\nb,a\na,b\nc,c\nc,d\nd,e\ne,f\nf,b\n", true);
    const reply *r = run("cycles?sort=length");
    assert_json(r, "rows",
                "[{'cycle': ['c'], 'length': 1}, {'cycle': ['a', 'b'], 'length': 2},"
                " {'cycle': ['a', 'b', 'c'], 'length': 3}]");
    assert_json(r, "summary", "{'cycles': 3}");
    assert_json(run("cycles?max_length=9000000000&nodes=e"), "rows",
                "[{'cycle': ['e', 'f', 'b', 'c', 'd'], 'length': 5}]");
    assert_json(run("cycles?min_length=3&direction=reversed"), "rows.0.cycle", "['a', 'c', 'b']");
    assert_json(run("cycles?direction=undirected"), "summary.cycles", "2");
    assert_json(run("cycles?by=node&limit=2"), "rows", "[{'node': 'a', 'cycles': 2}, {'node': 'b', 'cycles': 2}]");
    assert_json(run("cycles?node_filter=node!='a'&min_length=2&max_length=5"), "rows.0.cycle",
                "['b', 'c', 'd', 'e', 'f']");
}

static const char payments[] = ",time,amount,length,memo\n"
                               "a,b,2024-03-05,98,1,rent\nb,c,2024-03-06,97,2,\nc,a,2024-03-01,100,3,fee\n"
                               "c,a,2024-03-04,99,4,loan\nx,y,2024-03-01,1,1,\ny,x,2024-03-01,2,1,\ny,x,,3,1,\n";

static void times_must_rise(void **state) {
    upload(payments, true);
    const reply *r = run("cycles?time=time&edge_columns=amount,length,memo");
    assert_json(r, "rows",
                "[{'cycle': ['c', 'a', 'b'], 'length': 3, 'start': '2024-03-01T00:00:00Z',"
                " 'end': '2024-03-06T00:00:00Z',"
                " 'times': ['2024-03-01T00:00:00Z', '2024-03-05T00:00:00Z', '2024-03-06T00:00:00Z'],"
                " 'amount': [100, 98, 97], 'edge_length': [3, 1, 2], 'memo': null}]");
    assert_contains(string_in(r, "notes.0"), "1 of 7");
    assert_json(run("cycles?time=time&max_duration=172800&edge_columns=amount"), "rows.0.amount", "[99, 98, 97]");
    assert_json(run("cycles?time=time&max_duration=172799"), "rows", "[]");
    assert_json(run("cycles?time=time&direction=reversed"), "rows", "[]");
    assert_json(run("cycles?time=time&direction=undirected"), "rows.0.cycle", "['c', 'a', 'b']");
    assert_json(run("cycles?min_length=3&edge_columns=amount"), "rows.0.amount", "[98, 97, 100]");
    assert_json(run("cycles?edge_filter=amount<100&min_length=3&edge_columns=amount,source"), "rows.0",
                "{'cycle': ['a', 'b', 'c'], 'length': 3, 'amount': [98, 97, 99], 'source': ['a', 'b', 'c']}");
    const char *formats[] = {"csv", "table", "npz"};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        assert_status(run(text_of("cycles?time=time&edge_columns=amount,memo&format=%s", formats[i])), 200);
}

static void counts_of_cycles_are_features(void **state) {
    upload(payments, true);
    const char *item = "{\"algorithm\": \"cycles\", \"params\": {\"time\": \"time\"}}";
    const reply *r = POST(text_of("{\"features\": [%s], \"k\": 2}", item), "/v1/graphs/g/run/kmeans");
    assert_status(r, 200);
    assert_true(number_in(r, "rows.0.cluster") == number_in(r, "rows.2.cluster"));
    assert_true(number_in(r, "rows.0.cluster") != number_in(r, "rows.3.cluster"));
    assert_problem(POST("{\"features\": [{\"algorithm\": \"cycles\", \"params\": {\"by\": \"cycle\"}}], \"k\": 2}",
                        "/v1/graphs/g/run/kmeans"),
                   400, "invalid_parameter", "by=node");
}

static void bad_questions_about_cycles_are_refused(void **state) {
    upload(payments, true);
    assert_problem(run("cycles?max_length=0"), 400, "invalid_parameter", "max_length");
    assert_problem(run("cycles?min_length=5"), 400, "invalid_parameter", "'max_length' must be");
    assert_problem(run("cycles?nodes=z"), 422, "unknown_node", "'z'");
    assert_problem(run("cycles?time=day"), 400, "invalid_parameter", "day");
    assert_problem(run("cycles?time=memo"), 422, "invalid_input", "rent");
    assert_problem(run("cycles?max_duration=3"), 400, "invalid_parameter", "needs 'time'");
    assert_problem(run("cycles?edge_columns=sum"), 400, "invalid_parameter", "sum");
    assert_problem(run("cycles?by=node&edge_columns=amount"), 400, "invalid_parameter", "by=node");
}

static void an_order_or_a_cycle_is_shown(void **state) {
    upload("\nlink,test\ncompile,link\nfetch,compile\nfetch,link\nfetch,link\nlint,test\n", true);
    const reply *r = run("topological_order?sort=position");
    assert_json(r, "rows",
                "[{'node': 'fetch', 'position': 0, 'level': 0}, {'node': 'lint', 'position': 1, 'level': 0},"
                " {'node': 'compile', 'position': 2, 'level': 1}, {'node': 'link', 'position': 3, 'level': 2},"
                " {'node': 'test', 'position': 4, 'level': 3}]");
    assert_json(r, "summary", "{'levels': 4}");
    assert_json(run("topological_order?sort=position&direction=reversed"), "rows.0.node", "'test'");
    assert_problem(run("topological_order?direction=undirected"), 422, "undefined", "Leave out direction");
    upload("\ns,a\na,b\nb,c\nc,a\nc,t\n", true);
    assert_problem(run("topological_order"), 422, "undefined", "'b' → 'c' → 'a' → 'b'");
    upload("\nx€€€€€€€€€€€€€€€€,x€€€€€€€€€€€€€€€€\n", true);
    assert_problem(run("topological_order"), 422, "undefined", "€' → 'x€");
    upload("\na,b\nb,b\n", true);
    assert_problem(run("topological_order"), 422, "undefined", "'b' → 'b'");
    assert_json(run("topological_order?edge_filter=source!=target"), "summary.levels", "2");
    upload("\na,b\n", false);
    assert_problem(run("topological_order"), 422, "undefined", "directed=true");
}

static void trusses_and_cliques_ignore_direction_loops_and_repeats(void **state) {
    upload("\na,b\nb,a\na,c\nd,a\nb,c\nb,d\nc,d\nd,e\ne,c\ne,f\nz,z\n", true);
    const reply *r = run("truss?sort=truss&limit=3");
    assert_json(r, "rows",
                "[{'source': 'e', 'target': 'f', 'truss': 2}, {'source': 'd', 'target': 'e', 'truss': 3},"
                " {'source': 'e', 'target': 'c', 'truss': 3}]");
    assert_json(r, "summary", "{'max_truss': 4}");
    assert_json(run("cliques?sort=-size"), "rows",
                "[{'clique': ['a', 'b', 'c', 'd'], 'size': 4}, {'clique': ['c', 'd', 'e'], 'size': 3},"
                " {'clique': ['e', 'f'], 'size': 2}, {'clique': ['z'], 'size': 1}]");
    assert_json(run("cliques?min_size=3"), "summary", "{'cliques': 2, 'largest': 4}");
    assert_json(run("cliques?min_size=9000000000"), "rows", "[]");
    assert_problem(run("cliques?min_size=0"), 400, "invalid_parameter", "min_size");
}

/* Moon and Moser's graph: 30 triples, with every edge but those within a triple. It has 3^30 maximal cliques. */
static void exponential_answers_are_refused_or_stopped(void **state) {
    static char edges[1 << 15];
    size_t size = 0;
    for (int u = 0; u < 90; u++)
        for (int v = 0; v < u / 3 * 3; v++)
            size += (size_t)snprintf(edges + size, sizeof edges - size, "\n%d,%d", u, v);
    restart_daemon(SIGTERM, "--memory 64M");
    upload(edges, false);
    const reply *r = run("cliques");
    assert_problem(r, 413, "too_large", "Raise 'min_size'");
    assert_json(r, "parameter", "'min_size'");
    assert_problem(run("cycles?max_length=20"), 413, "too_large", "Lower 'max_length'");
    assert_contains(run("cycles?max_length=20&by=node&timeout=0.05")->body, "timeout");
    assert_contains(run("cliques?min_size=31&timeout=0.05")->body, "timeout");
    assert_json(run("cycles?max_length=3&limit=0"), "summary.cycles", "109620");

    /* These fit, but are so many that they are counted before they are stored. */
    r = run("cliques?node_filter=node-0<30&offset=59048");
    assert_json(r, "summary", "{'cliques': 59049, 'largest': 10}");
    assert_int_equal(json_array_size(json_at(r, "rows.0.clique")), 10);
    assert_json(run("cycles?min_length=4&node_filter=node-0<45&limit=0"), "summary.cycles", "369495");

    r = run("k_shortest_paths?source=0&target=1&k=100000000");
    assert_problem(r, 413, "too_large", "Lower 'k'");
    assert_json(r, "parameter", "'k'");
    make_slow_graph();
    r = POST(NULL, "/v1/graphs/slow/run/distances");
    assert_problem(r, 413, "too_large", "Name fewer");
    assert_json(r, "parameter", "'sources'");
}

API_TESTS(API_TEST(each_cycle_is_listed_once), API_TEST(times_must_rise), API_TEST(counts_of_cycles_are_features),
          API_TEST(bad_questions_about_cycles_are_refused), API_TEST(an_order_or_a_cycle_is_shown),
          API_TEST(trusses_and_cliques_ignore_direction_loops_and_repeats),
          API_TEST(exponential_answers_are_refused_or_stopped))
