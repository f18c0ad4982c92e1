/* Copies of graphs, and removing by condition. */
#include <signal.h>

#include "tests/support/api.h"
#include "tests/support/sanitizers.h"
#include "tests/support/teams.h"

static const char *exported(const char *graph) {
    return text_of("%s%s", GET("/v1/graphs/%s/nodes?format=csv", graph)->body,
                   GET("/v1/graphs/%s/edges?format=csv", graph)->body);
}

static unsigned draw(uint64_t *state, unsigned below) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (unsigned)(*state >> 33) % below;
}

/* It has loops, repeats, nulls and nodes without edges. */
static void put_random(uint64_t seed, const char *name) {
    const char *edges = "source,target,weight,amount,kind\n", *nodes = "node,age,country\n";
    unsigned n = 10 + draw(&seed, 20);
    for (unsigned e = 0; e < 4 * n; e++) {
        unsigned u = draw(&seed, n), v = draw(&seed, n), weight = 1 + draw(&seed, 5), amount = draw(&seed, 110);
        edges = text_of("%sn%u,n%u,%u,%s,k%u\n", edges, u, v, weight, amount < 100 ? text_of("%u", amount) : "",
                        draw(&seed, 3));
    }
    for (unsigned u = 0; u < n + 2; u++) {
        unsigned age = u ? draw(&seed, 90) : 40, country = u ? draw(&seed, 3) : 1;
        nodes = text_of("%sn%u,%s,c%u\n", nodes, u, age < 80 ? text_of("%u", age) : "", country);
    }
    DELETE("/v1/graphs/%s", name);
    assert_status(PUT(edges, "/v1/graphs/%s?mirrored=false&directed=%s", name, draw(&seed, 2) ? "true" : "false"), 201);
    assert_status(POST(nodes, "/v1/graphs/%s/nodes", name), 200);
}

static const char *const node_filters[] = {"1", "age>=20", "country!='c0'", "age%252=0+OR+country='c2'"};
static const char *const edge_filters[] = {"1", "amount<70", "kind!='k1'+AND+weight>1",
                                           "amount+IS+NULL+OR+source<target"};

static void a_filtered_run_equals_the_run_on_the_copy(void **state) {
    static const char *const runs[] = {"pagerank?seed=0",
                                       "leiden?seed=3",
                                       "degree?seed=0",
                                       "components?seed=0",
                                       "betweenness?seed=0",
                                       "clustering?seed=0",
                                       "bridges?seed=0",
                                       "fastrp?dimensions=4",
                                       "link_candidates?top=3",
                                       "shortest_paths?source=n0&length=weight",
                                       "aggregate?edge_columns=amount&node_columns=age",
                                       "query?sql=SELECT+kind,country,sum(amount)+FROM+edges+JOIN+nodes+ON+node=source+"
                                       "GROUP+BY+1,2"};
    for (unsigned seed = 0; seed < SIZED(32, 16); seed++) {
        const char *filters =
            text_of("node_filter=%s&edge_filter=%s", node_filters[seed % 4], edge_filters[seed / 4 % 4]);
        put_random(seed, "whole");
        assert_non_null(json_at(PUT(NULL, "/v1/graphs/part?graph=whole&%s", filters), "revision"));
        for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
            assert_string_equal(
                assert_status(POST(NULL, "/v1/graphs/whole/run/%s&format=csv&%s", runs[i], filters), 200)->body,
                POST(NULL, "/v1/graphs/part/run/%s&format=csv", runs[i])->body);
        forget_replies(state);
    }
}

static void removing_what_matches_leaves_what_a_copy_keeps(void **state) {
    for (unsigned seed = 0; seed < 4; seed++) {
        put_random(seed, "whole");
        const reply *copy =
            PUT(NULL, "/v1/graphs/part?graph=whole&node_filter=(age<30)+IS+NOT+1&edge_filter=(amount>50)+IS+NOT+1");
        const reply *r =
            POST("{\"matching\": {\"nodes\": \"age < 30\", \"edges\": \"amount > 50\"}}", "/v1/graphs/whole/remove");
        assert_true(number_in(r, "edges") == number_in(copy, "edges"));
        assert_string_equal(exported("whole"), exported("part"));
    }
}

static void a_copy_outlives_its_original_and_grows_apart(void **state) {
    put_random(1, "whole");
    const char *rows = exported("whole");
    const reply *original = GET("/v1/graphs/whole"),
                *copy = assert_status(PUT(NULL, "/v1/graphs/twin?graph=whole"), 201);
    static const char *const same[] = {"directed", "weighted", "nodes", "edges", "edge_rows", "self_loops", "columns"};
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        assert_true(json_equal(json_at(original, same[i]), json_at(copy, same[i])));
    assert_status(POST("source,target\nn0,new\n", "/v1/graphs/whole/edges"), 200);
    assert_status(DELETE("/v1/graphs/whole"), 204);
    restart_daemon(SIGTERM, "");
    assert_string_equal(exported("twin"), rows);
    assert_true(number_in(POST("source,target\nn0,other\n", "/v1/graphs/twin/edges"), "edges") ==
                number_in(copy, "edges") + 1);
    assert_json(assert_status(PUT(NULL, "/v1/graphs/twin?graph=twin&node_filter=node='other'"), 200), "nodes", "1");
}

static void members_are_copied_and_removed_by_condition(void **state) {
    assert_status(PUT("member,source,target\nx,a,b\ny,c,d\ny,d,e\n", "/v1/graphs/shapes?member=member"), 201);
    assert_json(PUT(NULL, "/v1/graphs/one?graph=shapes&member_filter=member='y'"), "nodes", "3");
    assert_json(POST("{\"matching\": {\"members\": \"member = 'x'\"}}", "/v1/graphs/shapes/remove"), "members", "1");
    assert_string_equal(exported("one"), exported("shapes"));
}

static void columns_are_removed(void **state) {
    put_random(2, "whole");
    const char *kinds = GET("/v1/graphs/whole/edges?format=csv&columns=source,target,kind")->body;
    const reply *r =
        POST("{\"columns\": {\"nodes\": [\"age\"], \"edges\": [\"weight\", \"amount\"]}}", "/v1/graphs/whole/remove");
    assert_json(r, "columns", "{'nodes': {'country': 'text'}, 'edges': {'kind': 'text'}, 'members': {}}");
    assert_json(r, "weighted", "false");
    assert_string_equal(GET("/v1/graphs/whole/edges?format=csv")->body, kinds);
    assert_status(POST(NULL, "/v1/graphs/whole/run/pagerank"), 200);
    assert_json(POST("source,target,kind\nn0,n1,k9\n", "/v1/graphs/whole/edges"), "weighted", "false");
    r = POST("{\"matching\": {\"edges\": \"kind != 'k9'\"}, \"columns\": {\"edges\": [\"kind\"]}}",
             "/v1/graphs/whole/remove");
    assert_json(r, "edge_rows", "1");
    assert_json(r, "columns.edges", "{}");
}

static void what_is_refused_changes_nothing(void **state) {
    static const char *const bad[][2] = {
        {"{\"matching\": {\"nodes\": \"agee > 1\"}}", "Did you mean 'age'?"},
        {"{\"matching\": {\"node\": \"1\"}}", "not 'node'"},
        {"{\"matching\": {\"edges\": 1}}", "as text"},
        {"{\"matching\": {\"members\": \"1\"}}", "no members"},
        {"{\"matching\": {\"nodes\": \"1\"}}", "every node"},
        {"{\"matching\": {}, \"columns\": {\"nodes\": []}}", "Say what to remove"},
        {"{\"matching\": {\"edges\": \"1\"}, \"columns\": {\"nodes\": [\"contry\"]}}", "Did you mean 'country'?"},
        {"{\"columns\": {\"edges\": [\"source\"]}}", "holds ids"},
        {"{\"columns\": {\"edges\": [1]}}", "lists of names"}};
    put_random(3, "whole");
    const char *before = GET("/v1/graphs/whole")->body;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_contains(string_in(POST(bad[i][0], "/v1/graphs/whole/remove"), "detail"), bad[i][1]);
    assert_status(PUT(NULL, "/v1/graphs/whole?graph=nothing"), 404);
    assert_problem(PUT(NULL, "/v1/graphs/whole?graph=karate&node_filter=0"), 400, "invalid_parameter",
                   "leaves no node");
    assert_problem(PUT(NULL, "/v1/graphs/whole?graph=karate&directed=true"), 400, "invalid_parameter", "only filters");
    assert_problem(PUT("a,b\n", "/v1/graphs/whole?graph=karate"), 400, "invalid_parameter", "no body");
    assert_problem(PUT("a,b\n", "/v1/graphs/whole?edge_filter=1"), 400, "invalid_parameter", "needs 'graph'");
    assert_status(send_request((request){"PUT", "/v1/graphs/whole?graph=karate", .headers = {"If-None-Match: *"}}),
                  412);
    assert_string_equal(GET("/v1/graphs/whole")->body, before);

    request copy = {"PUT", "/v1/graphs/keyed?graph=whole", .headers = {"Idempotency-Key: copy"}};
    double revision = number_in(assert_status(send_request(copy), 201), "revision");
    assert_true(number_in(assert_status(send_request(copy), 201), "revision") == revision);
}

static void a_token_cannot_take_what_it_may_not_see(void **state) {
    const char *id = string_in(POST(NULL, "/v1/graphs/karate/run/degree?name=degrees"), "job");
    restart_with_token(SIGTERM, "");
    const char *red = make_token("'name': 'red', 'access': 'write', 'prefix': 'red.'");
    assert_status(send_as(red, "PUT", "/v1/graphs/red.g?graph=karate", NULL), 404);
    assert_status(send_as(red, "PUT", "/v1/graphs/red.g?job=degrees", NULL), 404);
    assert_status(send_as(red, "PUT", text_of("/v1/graphs/red.g?job=%s", id), NULL), 404);
    assert_status(send_as(OPERATOR, "PUT", "/v1/graphs/red.g?graph=karate", NULL), 201);
    assert_status(send_as(red, "POST", "/v1/graphs/red.g/nodes?job=degrees", NULL), 404);
    assert_status(send_as(red, "PUT", "/v1/graphs/red.h?graph=red.g", NULL), 201);
}

API_TESTS(API_TEST(a_filtered_run_equals_the_run_on_the_copy), API_TEST(removing_what_matches_leaves_what_a_copy_keeps),
          API_TEST(a_copy_outlives_its_original_and_grows_apart), API_TEST(members_are_copied_and_removed_by_condition),
          API_TEST(columns_are_removed), API_TEST(what_is_refused_changes_nothing),
          API_TEST(a_token_cannot_take_what_it_may_not_see))
