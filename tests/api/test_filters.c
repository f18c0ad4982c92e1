#include "tests/support/api.h"

/* The body of a request, in which ` stands for a double quote. */
static const char *body_of(const char *text) {
    char *body = (char *)text_of("%s", text);
    for (char *at = body; (at = strchr(at, '`'));)
        *at = '"';
    return body;
}

static const reply *run(const char *graph, const char *algorithm, const char *body) {
    return POST(body_of(body), "/v1/graphs/%s/run/%s", graph, algorithm);
}

static const reply *csv(const char *path) {
    return assert_status(GET("%s&format=csv", path), 200);
}

static void put_bank(void) {
    DELETE("/v1/graphs/bank");
    assert_status(PUT("source,target,amount,time\n"
                      "ann,bob,1500,2025-06-02\nbob,cy,2000,2025-05-30\ncy,ann,5000,2025-07-01T09:30:00.25Z\n"
                      "ann,o'neil,3000,2025-06-01\nbob,ann,20,2025-06-10\ncy,dee,,2025-06-10\n",
                      "/v1/graphs/bank?directed=true&weight=none&source=source&target=target"),
                  201);
    assert_status(POST(body_of("[{`node`: `ann`, `country`: `DE`, `age`: 30, `a \\`b\\`, c`: 1},"
                               " {`node`: `bob`, `country`: `DE`, `age`: 41}, {`node`: `cy`, `country`: `DE`},"
                               " {`node`: `o'neil`, `country`: `IE`, `age`: 30, `a \\`b\\`, c`: 2}]"),
                       "/v1/graphs/bank/nodes"),
                  200);
}

static void a_node_takes_its_edges_and_an_edge_leaves_its_nodes(void **state) {
    put_bank();
    const char *const bodies[] = {
        "{`edge_filter`: `amount > 1000 AND time >= '2025-06-01'`, `node_filter`: `country = 'DE'`}",
        "{`edge_filter`: `amount / 10 > 100`, `since`: `2025-06-01`, `node_filter`: `lower(country) IN ('de')`}"};
    for (int i = 0; i < 2; i++)
        assert_string_equal(run("bank", "degree?columns=node,degree,age&format=csv", bodies[i])->body,
                            "node,degree,age\nann,2,30\nbob,1,41\ncy,1,\n");
    assert_json(run("bank", "stats", "{`edge_filter`: `0`}"), "summary.nodes", "5");
    assert_json(run("bank", "stats", "{`edge_filter`: `amount > (SELECT avg(amount) FROM edges)`}"), "summary.edges",
                "2");
    assert_json(run("bank", "degree", "{`node_filter`: `node = 'o''neil' AND \\`a \\`\\`b\\`\\`, c\\` > 1`}"), "total",
                "1");
    assert_string_equal(
        csv("/v1/graphs/bank/export?node_filter=age>0&edge_filter=amount<2000")->body,
        "source,target,amount,time\nann,bob,1500,2025-06-02T00:00:00Z\nbob,ann,20,2025-06-10T00:00:00Z\n");
    assert_problem(run("bank", "shortest_paths?source=cy&node_filter=age>0", "{}"), 422, "unknown_node",
                   "filters drop");
    assert_problem(GET("/v1/graphs/bank/export?node_filter=age>0&around=cy"), 422, "unknown_node", "cy");
}

static void a_filter_reads_the_revision_that_it_runs_on(void **state) {
    put_bank();
    assert_json(run("bank", "degree", "{`node_filter`: `age = 30`}"), "total", "2");
    assert_status(POST("node,age\ncy,30\n", "/v1/graphs/bank/nodes"), 200);
    assert_json(run("bank", "degree", "{`node_filter`: `age = 30`}"), "total", "3");
}

static void a_bad_filter_is_refused_before_the_job_is_queued(void **state) {
    static const char *const bad[][3] = {
        {"degree", "`edge_filter`: `amont > 1`", "Did you mean 'amount'?"},
        {"degree", "`node_filter`: `age > 1 AND AND`", "column 13"},
        {"degree", "`node_filter`: `country = \\`DE\\``", "DE"},
        {"degree", "`node_filter`: `1) OR (1`", "node_filter"},
        {"degree", "`node_filter`: ``", "node_filter"},
        {"degree", "`member_filter`: `1`", "needs a collection"},
        {"knn", "`candidate_filter`: `contry = 'DE'`", "Did you mean 'country'?"},
        {"link_candidates", "`answer_filter`: `random() > 0`", "random"},
        {"knn", "`features`: [{`algorithm`: `degree`, `params`: {`edge_filter`: `tme > 1`}}]", "'time'"}};
    put_bank();
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_problem(
            POST(body_of(text_of("{`graph`: `bank`, `algorithm`: `%s`, `params`: {%s}}", bad[i][0], bad[i][1])),
                 "/v1/jobs"),
            400, "invalid_parameter", bad[i][2]);
    const reply *r = run("bank", "degree", "{`node_filter`: `age > 99`, `edge_filter`: `1`}");
    assert_json(assert_problem(r, 400, "invalid_parameter", "leaves no node"), "parameter", "'node_filter'");
    assert_problem(GET("/v1/graphs/bank/edges?row_filter=target_agee>1"), 400, "invalid_parameter", "'target_age'");
    assert_problem(GET("/v1/graphs/bank/edges?sort=amount,-tme"), 400, "invalid_parameter", "'tme'");
}

static void tables_name_the_columns_of_their_ends(void **state) {
    put_bank();
    assert_string_equal(csv("/v1/graphs/bank/edges?columns=source,target_country&row_filter=source_age>=30"
                            "&sort=-target_country,-amount")
                            ->body,
                        "source,target_country\nann,IE\nbob,DE\nann,DE\nbob,DE\n");
    assert_json(GET("/v1/graphs/bank/edges?where=target_country:&limit=0"), "total", "1");
    assert_string_equal(csv("/v1/graphs/bank/nodes?columns=node&sort=-a%20%22b%22,%20c&sort=-age,-node")->body,
                        "node\no'neil\nann\nbob\ndee\ncy\n");
    assert_status(run("bank", "link_scores?name=scores", "{`metrics`: [`jaccard`]}"), 200);
    assert_string_equal(csv("/v1/jobs/scores/result?columns=source,target&row_filter=source_age=target_age")->body,
                        "source,target\nann,o'neil\n");
    assert_json(GET("/v1/graphs/bank/edges?row_filter=amount>1e9"), "rows", "[]");
    assert_status(GET("/v1/graphs/bank/edges?row_filter=amount>1e9&format=npz&columns=time,source_country"), 200);
}

static void members_go_with_their_nodes(void **state) {
    assert_status(PUT("member,source,target\nx,a,b\ny,c,d\ny,d,e\nz,f,g\n", "/v1/graphs/shapes?member=member"), 201);
    assert_status(POST("member,size\nx,1\ny,2\nz,3\n", "/v1/graphs/shapes/members"), 200);
    assert_string_equal(
        run("shapes", "graphlet_counts?columns=member,size&format=csv", "{`member_filter`: `size > 1`}")->body,
        "member,size\ny,2\nz,3\n");
    assert_json(run("shapes", "degree", "{`member_filter`: `member != 'y'`}"), "total", "4");
    assert_json(GET("/v1/graphs/shapes/export?member_filter=size=3"), "members", "[{'id': 'z', 'size': 3}]");
    assert_problem(run("shapes", "degree", "{`member_filter`: `size > 3`, `node_filter`: `1`}"), 400,
                   "invalid_parameter", "'member_filter' leaves");
}

static void predict_answers_some_nodes_from_the_whole_graph(void **state) {
    const char *const trainers[] = {"node_classification?features=degree,pagerank", "gcn?epochs=3"};
    for (int i = 0; i < 2; i++) {
        assert_status(run("karate", text_of("%s&name=model&replace=true", trainers[i]), "{}"), 200);
        assert_string_equal(
            run("karate", "predict?format=csv", "{`model`: `model`, `answer_filter`: `node LIKE '_4'`}")->body,
            run("karate", "predict?format=csv", "{`model`: `model`, `nodes`: [14, 24, 34]}")->body);
        const reply *r = run("karate", "predict", "{`model`: `model`, `nodes`: [1], `answer_filter`: `node = 2`}");
        assert_json(r, "rows", "[]");
        assert_problem(run("karate", "predict", "{`model`: `model`, `candidate_filter`: `1`}"), 400,
                       "invalid_parameter", "does not apply");
    }
}

static void a_filter_of_training_is_not_inherited_and_cannot_leak_labels(void **state) {
    assert_json(run("karate", "node_classification?name=part&features=degree", "{`node_filter`: `node != 12`}"),
                "total", "33");
    const reply *r = run("karate", "predict", "{`model`: `part`}");
    assert_json(r, "total", "34");
    assert_contains(r->body, "trained with 'node_filter'");
    assert_contains(
        assert_status(run("karate", "node_classification",
                          "{`features`: [{`algorithm`: `degree`, `params`: {`node_filter`: `label < 'N'`}}]}"),
                      400)
            ->body,
        "label");
}

static void rankings_offer_only_candidates(void **state) {
    assert_status(run("karate", "link_prediction?name=links", "{}"), 200);
    assert_status(run("karate", "fastrp?name=vectors&limit=0", "{}"), 200);
    const reply *r = run("karate", "predict", "{`model`: `links`, `top`: 3, `candidate_filter`: `node = 1`}");
    assert_json(r, "total", "3");
    for (int i = 0; i < 3; i++)
        assert_string_equal(string_in(r, text_of("rows.%d.target", i)), "1");
    assert_string_equal(run("karate", "predict?format=csv&columns=source,target",
                            "{`model`: `links`, `answer_filter`: `node = 17`, `candidate_filter`: `node = 1`}")
                            ->body,
                        "source,target\n17,1\n");
    assert_contains(run("karate", "predict", "{`model`: `links`, `answer_filter`: `0`}")->body, "No node passes");
    assert_problem(run("karate", "predict", "{`model`: `links`, `pairs`: [[1, 2]], `answer_filter`: `1`}"), 400,
                   "invalid_parameter", "either");
    const char *const names[] = {"candidate_filter", "row_filter"};
    for (int i = 0; i < 2; i++)
        assert_json(GET("/v1/jobs/vectors/nearest?node=1&top=1&columns=node&%s=node=30", names[i]), "rows",
                    "[{'node': '30'}]");
}

API_TESTS(API_TEST(a_node_takes_its_edges_and_an_edge_leaves_its_nodes),
          API_TEST(a_filter_reads_the_revision_that_it_runs_on),
          API_TEST(a_bad_filter_is_refused_before_the_job_is_queued), API_TEST(tables_name_the_columns_of_their_ends),
          API_TEST(members_go_with_their_nodes), API_TEST(predict_answers_some_nodes_from_the_whole_graph),
          API_TEST(a_filter_of_training_is_not_inherited_and_cannot_leak_labels),
          API_TEST(rankings_offer_only_candidates))
