/* `recommend`, and `predict` with its model, over HTTP. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/random.h"
#include "tests/support/api.h"

#define SIDES "source=user&target=item&source_type=user&target_type=item"

/* Each user keeps to the items of one of ten departments, the last digit of both ids. */
static const char *purchases(unsigned users, unsigned items, unsigned rows) {
    char *text;
    size_t size;
    ew_random r = {1};
    FILE *file = open_memstream(&text, &size);
    fputs("user,item,time\n", file);
    for (unsigned row = 0; row < rows; row++) {
        unsigned user = row % users;
        fprintf(file, "%u,%u,%u\n", user, (unsigned)ew_random_below(&r, items / 10) * 10 + user % 10, row);
    }
    fclose(file);
    const char *kept = text_of("%s", text);
    free(text);
    return kept;
}

static const reply *run(const char *request_path) {
    return POST(NULL, "/v1/graphs/shop/run/%s", request_path);
}

static size_t rows_in(const reply *r) {
    return json_array_size(json_at(assert_status(r, 200), "rows"));
}

static char department_of(const reply *r, size_t row, const char *column) {
    const char *id = string_in(r, text_of("rows.%zu.%s", row, column));
    return id[strlen(id) - 1];
}

static void every_method_finds_the_departments_on_any_threads(void **state) {
    static const char *const methods[] = {"ease", "als", "rp3", "auto"};
    assert_status(PUT(purchases(200, 150, 1400), "/v1/graphs/shop?" SIDES), 201);
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        const reply *r = run(text_of("recommend?method=%s&top=1&threads=1", methods[i]));
        size_t right = 0;
        assert_int_equal(rows_in(r), 200);
        for (size_t row = 0; row < 200; row++)
            right += department_of(r, row, "source") == department_of(r, row, "target");
        assert_in_range(right, 190, 200);
        assert_json(r, "summary.split", "'moment'");
        assert_json(r, "notes", "[]");
        assert_true(number_in(r, "summary.ndcg") > 3 * number_in(r, "summary.baselines.popularity.ndcg"));
        const reply *again =
            send_request((request){"POST", text_of("/v1/graphs/shop/run/recommend?method=%s&top=1", methods[i]),
                                   .headers = {"Cache-Control: no-cache"}});
        assert_true(json_equal(json_at(r, "rows"), json_at(again, "rows")));
        assert_true(
            json_equal(json_at(r, "rows"), json_at(run(text_of("predict?model=%s", string_in(r, "job"))), "rows")));
    }
    assert_json(run("recommend?method=rp3&time=none&top=0"), "summary.split", "'random'");
    assert_json(run("recommend?method=rp3&test=0&top=0"), "summary.ndcg", "null");
}

static void later_users_are_served_from_their_edges(void **state) {
    assert_int_equal(rows_in(run("recommend?method=ease&top=0&name=taste")), 0);
    assert_status(POST("user,item,time\nnew,3,9000\nnew,13,9001\n", "/v1/graphs/shop/edges?" SIDES), 200);
    assert_status(POST("node,type\nuser/idle,user\n", "/v1/graphs/shop/nodes"), 200);
    restart_daemon(SIGTERM, "");
    const reply *r = run("predict?model=taste&nodes=user/new&nodes=user/new");
    assert_int_equal(rows_in(r), 10);
    assert_json(r, "notes", "[]");
    for (size_t row = 0; row < 10; row++)
        assert_true(department_of(r, row, "target") == '3' &&
                    strcmp(string_in(r, text_of("rows.%zu.target", row)), "item/3") != 0);

    const char *popular = string_in(run("recommend?method=popularity&nodes=user/idle&until=9000"), "rows.0.target");
    r = run("predict?model=taste&nodes=user/idle&nodes=nobody&top=1&columns=source,target,target_type");
    assert_json(r, "rows",
                text_of("[{'source': 'user/idle', 'target': '%s', 'target_type': 'item'},"
                        " {'source': 'nobody', 'target': '%s', 'target_type': 'item'}]",
                        popular, popular));
    assert_contains(string_in(r, "notes.0"), "'nobody'");
    assert_contains(string_in(r, "notes.1"), "'user/idle'");
}

static void filters_follow_the_stock(void **state) {
    const char *ask = "predict?model=taste&nodes=user/new&candidate_filter=stock%3E0&columns=target_title";
    assert_status(POST("node,title,stock\nitem/23,Tea,1\nitem/4,Jam,2\nitem/3,Had,1\n", "/v1/graphs/shop/nodes"), 200);
    assert_json(run(ask), "rows", "[{'target_title': 'Tea'}, {'target_title': 'Jam'}]");
    assert_status(POST("node,stock\nitem/23,0\n", "/v1/graphs/shop/nodes"), 200);
    assert_json(run(ask), "rows", "[{'target_title': 'Jam'}]");
    assert_int_equal(rows_in(run("predict?model=taste&top=2&answer_filter=node+LIKE+'%25/19_'")), 20);
    assert_status(POST("{\"nodes\": [\"item/4\"]}", "/v1/graphs/shop/remove"), 200);
    assert_int_equal(rows_in(run(ask)), 0);
    assert_int_equal(rows_in(run("predict?model=taste&nodes=user/new&top=1000")), 147);
}

static void bad_requests_name_their_cause(void **state) {
    assert_problem(run("recommend?source_type=buyer"), 400, "invalid_parameter", "'user', 'item'");
    assert_problem(run("recommend?source_type=user&target_type=user"), 422, "invalid_input", "No edge joins");
    assert_problem(run("predict?model=taste&nodes=item/3"), 400, "invalid_parameter", "has the type 'item'");
    assert_contains(run("recommend?nodes=nobody")->body, "unknown_node");
    assert_problem(POST(NULL, "/v1/graphs/karate/run/predict?model=taste"), 422, "invalid_input", "none of the items");
    assert_contains(string_in(run("recommend?method=rp3&source_type=item&top=1"), "rows.0.target"), "user/");
}

static void friends_of_friends_on_one_side(void **state) {
    assert_status(PUT("source,target\na,b\nb,c\na,d\nd,c\nc,e\nx,y\nx,z\nx,w\nx,v\n", "/v1/graphs/shop"), 200);
    const reply *r = run("recommend?method=rp3&nodes=a&top=100");
    assert_json(r, "rows.0.target", "'c'");
    assert_int_equal(rows_in(r), 7);
    assert_problem(run("recommend?target_type=item"), 400, "invalid_parameter", "or any other");
}

static void sources_are_the_users_without_types(void **state) {
    assert_status(PUT("source,target\nann,tea\nann,jam\nbob,tea\n", "/v1/graphs/shop"), 200);
    assert_json(run("recommend?columns=source,target"), "rows", "[{'source': 'bob', 'target': 'jam'}]");
    assert_json(run("recommend?columns=source,target&direction=reversed"), "rows",
                "[{'source': 'jam', 'target': 'bob'}]");
    assert_status(PUT(purchases(200, 400, 3000), "/v1/graphs/shop?source=user&target=item"), 200);
    const reply *r = run("recommend?method=rp3&top=1");
    assert_int_equal(rows_in(r), 200);
    assert_contains(string_in(r, "notes.0"), "overlapping ids");
    assert_int_equal(rows_in(run("recommend?method=rp3&top=1&direction=undirected")), 400);
}

static void a_dislike_only_bars_its_item(void **state) {
    static const char *const methods[] = {"ease", "als", "rp3", "popularity"};
    assert_status(PUT("source,target,weight\nann,tea,1\nann,jam,0\nann,ham,-2\nbob,tea,1\nbob,jam,1\nbob,ham,1\n"
                      "bob,egg,1\ncy,tea,-1\ncy,jam,-1\ncy,egg,0\n",
                      "/v1/graphs/shop"),
                  200);
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        assert_json(run(text_of("recommend?method=%s&name=likes&replace=true&columns=source,target", methods[i])),
                    "rows", "[{'source': 'ann', 'target': 'egg'}, {'source': 'cy', 'target': 'ham'}]");
    assert_status(POST("source,target,weight\nann,egg,-1\n", "/v1/graphs/shop/edges"), 200);
    assert_int_equal(rows_in(run("predict?model=likes&nodes=ann")), 0);
}

static void a_method_that_does_not_fit_gives_way(void **state) {
    assert_status(PUT(purchases(9000, 9000, 12000), "/v1/graphs/shop?" SIDES), 200);
    restart_daemon(SIGTERM, "--memory 128M");
    const reply *r = run("recommend?method=ease&top=0&test=0");
    assert_contains(string_in(r, "notes.0"), "ease would take too much");
    assert_string_not_equal(string_in(r, "summary.method"), "ease");
}

API_TESTS(API_TEST(every_method_finds_the_departments_on_any_threads),
          API_TEST(later_users_are_served_from_their_edges), API_TEST(filters_follow_the_stock),
          API_TEST(bad_requests_name_their_cause), API_TEST(friends_of_friends_on_one_side),
          API_TEST(sources_are_the_users_without_types), API_TEST(a_dislike_only_bars_its_item),
          API_TEST(a_method_that_does_not_fit_gives_way))
