#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/random.h"
#include "tests/support/api.h"

#define RUN "/v1/graphs/bank/run/"
#define FORECAST RUN "node_classification?label_time=reported&unlabeled=negative"
#define QUICK FORECAST "&horizon=10d&method=linear"

enum { ACCOUNTS = 300, MULES = 60, DAYS = 60, DAY = 86400, START = 1700006400 };

static void load(const char *method, const char *path, char *text) {
    const reply *r = send_request((request){method, path, text});
    free(text);
    require(r->status / 100 == 2, "%s", r->body);
}

/* The mule a<i> collects a burst of payments on day i - 10, and is reported on day i. Other accounts, from a60 on, just
 * trade, and those from a290 on begin on the last day. `loss` and `kind` follow from the size of the burst. */
static void make_bank(void) {
    ew_random r = {1};
    char *text;
    size_t size;
    FILE *csv = open_memstream(&text, &size);
    fputs("source,target,time,amount\n", csv);
    for (int i = 0; i < 3000; i++)
        fprintf(csv, "a%d,a%d,%d,%d\n", i % (ACCOUNTS - 10), (int)ew_random_below(&r, ACCOUNTS - 10),
                START + i * DAYS / 3000 * DAY, 1 + (int)ew_random_below(&r, 99));
    for (int mule = 10; mule < MULES; mule++)
        for (int i = 0; i < 15 + 10 * (mule % 3); i++)
            fprintf(csv, "a%d,a%d,%d,20\n", MULES + (int)ew_random_below(&r, 200), mule, START + (mule - 10) * DAY);
    for (int i = ACCOUNTS - 10; i < ACCOUNTS; i++)
        fprintf(csv, "a%d,a100,%d,5\n", i, START + (DAYS - 1) * DAY);
    fclose(csv);
    load("PUT", "/v1/graphs/bank?directed=true&weight=amount", text);
    csv = open_memstream(&text, &size);
    fputs("node,label,reported,loss,kind,age\n", csv);
    for (int mule = 10; mule < MULES; mule++)
        fprintf(csv, "a%d,mule,%d,%d,k%d,%d\n", mule, START + mule * DAY, 100 * (mule % 3) + mule % 7, mule % 3,
                mule % 5);
    fclose(csv);
    load("POST", "/v1/graphs/bank/nodes", text);
}

static const char *notes_of(const reply *r) {
    const char *all = "";
    for (size_t i = 0; i < json_array_size(json_at(r, "notes")); i++)
        all = text_of("%s %s", all, string_in(r, text_of("notes.%zu", i)));
    return all;
}

static void it_learns_at_cuts_and_forecasts_from_now(void **state) {
    make_bank();
    const reply *r = assert_status(POST(NULL, FORECAST "&horizon=10d&name=risk"), 200);
    assert_json(r, "summary.positives", "{'train': 30, 'val': 10, 'test': 10}");
    assert_json(r, "summary.counts.test", "250"); /* neither the 40 known mules nor the 10 accounts to come */
    assert_json(r, "summary.periods.4.split", "'test'");
    assert_true(number_in(r, "summary.periods.4.cut") == START + 49 * DAY + 1);
    assert_true(number_in(r, "summary.now") == START + 59 * DAY + 1);
    assert_true(number_in(r, "summary.average_precision.test") > 0.9);
    assert_true(json_equal(json_at(r, "rows"), json_at(POST(NULL, RUN "predict?model=risk"), "rows")));
    r = assert_status(POST(NULL, RUN "predict?model=risk&nodes=a20&nodes=a295&threshold=0"), 200);
    assert_json(
        r, "rows.0",
        "{'node': 'a20', 'label': 'mule', 'split': null, 'prediction': null, 'probability': null, 'score': null}");
    assert_json(r, "rows.1.prediction", "'mule'");
    r = assert_status(POST(NULL, RUN "predict?model=risk&output=thresholds&sort=-alerts"), 200);
    assert_json(r, "rows.0.alerts", "510");
    assert_status(POST(NULL, RUN "predict?model=risk&output=weights"), 200);

    /* From an earlier moment, the mules to come are scored too. */
    r = assert_status(POST(NULL, RUN "predict?model=risk&until=%d&sort=-score", START + 50 * DAY), 200);
    assert_json(r, "rows.0.label", "'mule'");
    assert_contains(notes_of(r), "10 of the nodes have no edge before now");
}

static void a_later_revision_is_scored_and_explained(void **state) {
    make_bank();
    assert_status(POST(NULL, FORECAST "&horizon=10d&name=later&features=auto,age,pagerank"), 200);
    const char *burst = "source,target,time,amount\n";
    for (int i = 0; i < 25; i++)
        burst = text_of("%sa%d,fresh,%d,20\n", burst, 70 + i, START + DAYS * DAY);
    assert_status(POST(burst, "/v1/graphs/bank/edges"), 200);
    restart_daemon(SIGTERM, "");
    const reply *r = assert_status(POST(NULL, RUN "predict?model=later&sort=-score&limit=1"), 200);
    assert_json(r, "rows.0.node", "'fresh'");
    double score = number_in(r, "rows.0.score"), sum = 0;
    r = assert_status(POST(NULL, RUN "predict?model=later&nodes=fresh&output=contributions&limit=1000"), 200);
    for (size_t i = 0; i < json_array_size(json_at(r, "rows")); i++)
        sum += number_in(r, text_of("rows.%zu.contribution", i));
    assert_true(fabs(1 / (1 + exp(-sum)) - score) < 1e-3);
    r = assert_status(POST(NULL, RUN "predict?model=later&nodes=fresh&output=features"), 200);
    assert_json(r, "rows.0.in_count_2d", "25");
    assert_json(r, "rows.0.in_amount_sum_40d", "500");
    assert_json(r, "rows.0.age", "1");
    assert_problem(POST(NULL, RUN "predict?model=later&nodes=a20&output=contributions"), 400, "invalid_parameter",
                   "known label");
}

static void the_test_period_changes_no_model(void **state) {
    make_bank();
    const reply *before = assert_status(POST(NULL, QUICK "&features=auto,pagerank"), 200);
    assert_status(
        POST(text_of("source,target,time,amount\na70,a71,%d,9999\nnew,a12,%d,1\n", START + 50 * DAY, START + 55 * DAY),
             "/v1/graphs/bank/edges"),
        200);
    assert_status(POST(text_of("node,label,reported\na70,mule,%d\n", START + 50 * DAY), "/v1/graphs/bank/nodes"), 200);
    const reply *after = assert_status(POST(NULL, QUICK "&features=auto,pagerank"), 200);
    assert_json(after, "summary.positives.test", "11");
    assert_true(json_equal(json_at(before, "summary.importance"), json_at(after, "summary.importance")));
}

static void numbers_and_classes_are_forecast_too(void **state) {
    make_bank();
    const reply *r = POST(NULL, RUN "node_regression?label=loss&label_time=reported&horizon=10d&name=loss");
    assert_json(assert_status(r, 200), "summary.counts", "{'train': 30, 'val': 10, 'test': 10}");
    assert_true(number_in(r, "summary.r2.test") > 0.7);
    assert_true(json_equal(json_at(r, "rows"), json_at(POST(NULL, RUN "predict?model=loss"), "rows")));
    assert_status(POST(NULL, RUN "predict?model=loss&nodes=a100&output=contributions"), 200);
    r = assert_status(POST(NULL, RUN "node_classification?label=kind&label_time=reported&horizon=10d"), 200);
    assert_json(r, "summary.classes", "['k0', 'k1', 'k2']");
    assert_true(number_in(r, "summary.accuracy.test") > 0.6);
}

static void horizons_are_chosen_or_refused_with_counts(void **state) {
    make_bank();
    assert_status(POST(NULL, FORECAST "&method=linear&name=chosen"), 200);
    assert_json(GET("/v1/jobs/chosen"), "params.horizon", "'7d'");
    const reply *r =
        assert_problem(POST(NULL, FORECAST "&horizon=25d"), 422, "invalid_input", "leaves 2 whole periods");
    assert_contains(string_in(r, "detail"), "horizon=7d would do");
    assert_problem(POST(NULL, FORECAST "&horizon=1m"), 422, "invalid_input", "0 positives to train on");
    assert_problem(POST(NULL, FORECAST "&until=%d", START + 11 * DAY), 422, "invalid_input", "these 1 positives");
    assert_problem(POST(NULL, FORECAST "&horizon=soon"), 400, "invalid_parameter", "such as 90s");
    assert_problem(POST(NULL, FORECAST "&horizon=0"), 400, "invalid_parameter", "longer than 0");
    assert_problem(POST(NULL, RUN "node_classification?horizon=10d"), 400, "invalid_parameter", "'label_time'");
    assert_contains(notes_of(POST(NULL, FORECAST "&horizon=3d&method=linear")), "only 3 of the positives");
}

static void features_without_a_history_are_named_or_refused(void **state) {
    make_bank();
    assert_status(POST(NULL, RUN "core_number?name=cores"), 200);
    const reply *r = assert_status(POST("{\"features\": [\"age\", {\"job\": \"cores\"}, \"pagerank\"]}", QUICK), 200);
    assert_contains(notes_of(r), "as they are today: 'age', 'core_number'.");
    assert_status(POST(NULL, QUICK "&features=age"), 200);
    assert_problem(POST(NULL, QUICK "&features=auto,reported"), 400, "invalid_parameter", "give the answers away");
    assert_problem(POST(NULL, QUICK "&features=auto,label"), 400, "invalid_parameter", "give the answers away");
    assert_problem(POST(NULL, QUICK "&features=auto,fastrp"), 400, "invalid_parameter", "at each cut");
    assert_problem(POST(NULL, QUICK "&features=auto,leiden"), 400, "invalid_parameter", "at each cut");
    assert_problem(POST("{\"features\": [{\"algorithm\": \"pagerank\", \"params\": {\"sources\": [\"a20\"]}}]}", QUICK),
                   400, "invalid_parameter", "lists nodes");
    assert_problem(POST(NULL, FORECAST "&method=gcn"), 400, "invalid_parameter", "method=auto, linear or trees");
}

static void rows_without_a_time_are_counted(void **state) {
    make_bank();
    assert_status(POST("source,target,time,amount\na70,a71,,3\n", "/v1/graphs/bank/edges"), 200);
    assert_status(POST("node,label\na70,mule\na71,mule\n", "/v1/graphs/bank/nodes"), 200);
    const reply *r = assert_status(POST(NULL, QUICK "&where=node:a70"), 200);
    assert_contains(notes_of(r), "1 of 4271 edges have no time");
    assert_contains(notes_of(r), "2 positives have no time");
    assert_json(r, "summary.counts.test", "248");
    assert_json(r, "rows.0.score", "null");

    /* Good accounts need no date. Without unlabeled=negative, they are the only negatives. */
    assert_status(POST("node,label\na80,fine\na81,fine\na82,fine\n", "/v1/graphs/bank/nodes"), 200);
    r = assert_status(POST(NULL, RUN "node_classification?label_time=reported&horizon=10d&method=linear"), 200);
    assert_json(r, "summary.counts.test", "13");
}

static void positives_alone_need_unlabeled_negative(void **state) {
    make_bank();
    assert_problem(POST(NULL, RUN "node_classification"), 422, "invalid_input", "unlabeled=negative");
    assert_problem(POST(NULL, RUN "node_classification?label_time=reported"), 422, "invalid_input",
                   "unlabeled=negative");
    const reply *r = assert_status(POST(NULL, RUN "node_classification?unlabeled=negative&name=plain"), 200);
    assert_json(r, "summary.classes", "['mule', 'negative']");
    assert_json(r, "summary.positives", "{'train': 30, 'val': 10, 'test': 10}");
    assert_contains(notes_of(r), "in hindsight");
    assert_contains(notes_of(POST(NULL, RUN "node_regression?label=loss&method=linear")), "in hindsight");

    assert_status(POST("node,label_time\nidle,1\n", "/v1/graphs/bank/nodes"), 200);
    assert_null(
        strstr(notes_of(POST(NULL, RUN "node_classification?unlabeled=negative&method=linear")), ", label_time"));

    /* A write that changes no label makes the model read them again, and to the same effect. */
    assert_status(POST("node,label\nidle,\n", "/v1/graphs/bank/nodes"), 200);
    const reply *again = assert_status(POST(NULL, RUN "predict?model=plain"), 200);
    for (int i = 0; i < 20; i++)
        assert_true(fabs(number_in(r, text_of("rows.%d.score", i)) - number_in(again, text_of("rows.%d.score", i))) <
                    0.01);
}

/* Each node u has an edge a day for three days, and every third is reported on the next. */
static void dates_vectors_and_filters_serve_too(void **state) {
    const char *edges = "source,target,time\n", *nodes = "node,label,label_time,opened\n";
    const char *vectors = "";
    for (int u = 0; u < 75; u++) {
        for (int day = u / 3 + 1; day < u / 3 + 4; day++)
            edges = text_of("%s%d,%d,2024-01-%02dT12:00:00.25Z\n", edges, u, u / 2, day);
        long reported = 1000L * (1704067200 + (u / 3 + 3) * DAY);
        nodes =
            text_of("%s%d,%s,2024-01-%02d\n", nodes, u, u % 3 ? "false," : text_of("true,%ld", reported), u / 3 + 1);
        vectors = text_of("%s%s{\"node\": \"%d\", \"features\": [%d, 1]}", vectors, u ? "," : "", u, u % 3);
    }
    assert_status(PUT(edges, "/v1/graphs/iso"), 201);
    assert_status(POST(nodes, "/v1/graphs/iso/nodes"), 200);
    assert_status(POST(text_of("[%s]", vectors), "/v1/graphs/iso/nodes"), 200);
    const char *body = "{\"features\": [\"auto\", \"opened\", \"gdv\", {\"algorithm\": \"aggregate\", \"params\": "
                       "{\"windows\": [\"2d\"]}}], \"node_filter\": \"node != '74'\", \"class_weight\": \"balanced\"}";
    const reply *r = assert_status(POST(body, "/v1/graphs/iso/run/node_classification?horizon=5d&name=iso"), 200);
    assert_json(r, "summary.now", "'2024-01-28T00:00:00.000001Z'");
    assert_json(r, "total", "74");
    assert_contains(notes_of(r), "'features'");
    r = assert_status(POST(NULL, "/v1/graphs/iso/run/predict?model=iso&nodes=1&output=features&until=2024-01-03"), 200);
    assert_json(r, "rows.0.opened", "172800");
    assert_json(r, "rows.0.aggregate_count_2d", "5"); /* two to 0, two from 2 and one from 3 */
    assert_problem(POST(NULL, "/v1/graphs/iso/run/predict?model=iso&until=2020-01-01"), 422, "invalid_input",
                   "before 'until'");
    assert_status(POST(NULL, "/v1/graphs/iso/run/predict?model=iso&answer_filter=0"), 200);
    assert_status(POST(NULL, "/v1/graphs/iso/run/predict?model=iso&answer_filter=0&output=features"), 200);
    assert_status(POST(NULL, "/v1/graphs/iso/run/predict?model=iso&answer_filter=0&threshold=0.5"), 200);
}

static void aggregate_has_windows(void **state) {
    const char *edges = "source,target,time,amount,type\na,b,2024-01-01,1,x\na,b,2024-01-03,2,y\na,c,2024-01-09,4,y\n"
                        "a,c,2024-01-10,8,y\na,c,,16,y\n";
    assert_status(PUT(edges, "/v1/graphs/dated?directed=true&weight=amount"), 201);
    const reply *r = assert_status(POST(NULL, "/v1/graphs/dated/run/aggregate?windows=1h,1w,8d"), 200);
    assert_json(r, "rows.0.out_amount_sum", "31");
    assert_json(r, "rows.0.out_amount_sum_1h", "8");
    assert_json(r, "rows.0.out_amount_sum_1w", "12");
    assert_json(r, "rows.0.out_count_8d", "3");
    assert_json(r, "rows.0.out_type=x_count_1h", "0");
    assert_json(r, "rows.1.in_amount_mean_1w", "null");
    assert_contains(notes_of(r), "1 of 5 edges have no time");
    r = POST(NULL,
             "/v1/graphs/dated/run/aggregate?windows=7d&until=2024-01-10&edge_columns=amount&direction=undirected");
    assert_json(assert_status(r, 200), "rows.0.amount_sum_7d", "6");
    assert_status(POST(NULL, "/v1/graphs/dated/run/aggregate?windows=1h&until=2030-01-01&hops=2"), 200);
    assert_problem(POST(NULL, "/v1/graphs/dated/run/aggregate?windows=0"), 400, "invalid_parameter", "longer than 0");
    assert_status(PUT("a,b\nb,c\n", "/v1/graphs/undated"), 201);
    assert_problem(POST(NULL, "/v1/graphs/undated/run/aggregate?windows=1d"), 400, "invalid_parameter",
                   "column 'time'");
}

API_TESTS(API_TEST(it_learns_at_cuts_and_forecasts_from_now), API_TEST(a_later_revision_is_scored_and_explained),
          API_TEST(the_test_period_changes_no_model), API_TEST(numbers_and_classes_are_forecast_too),
          API_TEST(horizons_are_chosen_or_refused_with_counts),
          API_TEST(features_without_a_history_are_named_or_refused), API_TEST(rows_without_a_time_are_counted),
          API_TEST(positives_alone_need_unlabeled_negative), API_TEST(dates_vectors_and_filters_serve_too),
          API_TEST(aggregate_has_windows))
