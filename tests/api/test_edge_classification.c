#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/random.h"
#include "tests/support/api.h"

#define RUN "/v1/graphs/bank/run/"
#define SMALL "/v1/graphs/small/run/edge_classification"
#define HEADER "source,target,time,amount,channel,refund,label,reported\n"

enum { PAYMENTS = 600, START = 1700000000, HOUR = 3600 };

/* A payment an hour. Those to the accounts 0 to 4 are mostly fraud, which nothing but their past shows. `refund` is
 * filled in afterwards, and `reported` has the frauds alone. */
static void make_bank(void) {
    ew_random r = {1};
    char *text;
    size_t size;
    FILE *csv = open_memstream(&text, &size);
    fputs(HEADER, csv);
    for (int i = 0; i < PAYMENTS; i++) {
        int source = (int)ew_random_below(&r, 25), target = (int)ew_random_below(&r, 25);
        int amount = 1 + (int)ew_random_below(&r, 99);
        bool fraud = ew_random_unit(&r) < (target < 5 ? 0.9 : 0.02);
        fprintf(csv, "a%d,a%d,%d,%d,%s,%d,%d,%s\n", source, target, START + i * HOUR, amount, i % 3 ? "web" : "card",
                fraud * amount, fraud, fraud ? "fraud" : "");
    }
    fclose(csv);
    const reply *made = PUT(text, "/v1/graphs/bank?directed=true&weight=amount");
    free(text);
    require(made->status / 100 == 2, "%s", made->body);
}

static const reply *train(const char *name, const char *query) {
    make_bank();
    return assert_status(POST(NULL, RUN "edge_classification?name=%s&%s", name, query), 200);
}

static const char *notes_of(const reply *r) {
    const char *all = "";
    for (size_t i = 0; i < json_array_size(json_at(r, "notes")); i++)
        all = text_of("%s %s", all, string_in(r, text_of("notes.%zu", i)));
    return all;
}

static void it_learns_from_the_past_and_splits_by_time(void **state) {
    const reply *r = train("plain", "");
    assert_json(r, "summary.counts", "{'train': 360, 'val': 120, 'test': 120}");
    assert_json(r, "rows.359.split", "'train'");
    assert_json(r, "rows.360.split", "'val'");
    assert_json(r, "rows.480.split", "'test'");
    assert_true(number_in(r, "summary.average_precision.test") > 0.7);
    assert_true(number_in(r, "summary.intervals.auc.0") > 0.7);
    assert_contains(notes_of(r), "'channel', 'refund', 'reported'");
    assert_json(GET("/v1/jobs/plain"), "params.windows", "['1h', '1d']");
    assert_true(json_equal(json_at(r, "rows"), json_at(POST(NULL, RUN "predict?model=plain"), "rows")));

    r = assert_status(POST(NULL, RUN "predict?model=plain&output=thresholds&sort=-alerts"), 200);
    assert_json(r, "rows.0.alerts", "240");
    assert_status(POST(NULL, RUN "predict?model=plain&output=weights"), 200);
    r = assert_status(POST(NULL, RUN "predict?model=plain&nodes=a7&threshold=0"), 200);
    assert_json(r, "rows.0.prediction", "1");
    assert_true(json_array_size(json_at(r, "rows")) < PAYMENTS / 5);
}

static void labels_are_not_seen_before_their_delay(void **state) {
    const reply *r = train("late", "label_delay=30d");
    assert_true(number_in(r, "summary.auc.test") < 0.75);
    assert_contains(notes_of(r), "in hindsight");
    r = assert_status(POST(NULL, RUN "predict?model=late&output=features&offset=%d", PAYMENTS - 1), 200);
    assert_json(r, "rows.0.target_in_label_mean", "null");
}

/* The test period begins with the payment 480, when the labels of the 119 before it are pending. */
static void pending_labels_fit_nothing(void **state) {
    const reply *r = train("gap", "label_delay=5d");
    assert_json(r, "summary.counts", "{'train': 271, 'val': 90, 'test': 120}");
    assert_json(r, "rows.360.split", "'val'");
    assert_json(r, "rows.361.split", "null");
    assert_json(r, "rows.480.split", "'test'");
    assert_contains(notes_of(r), "The 119 edges within the 'label_delay' of 5d");
}

/* The first requests on a revision take the history of their own nodes, and the later ones that of all. */
static void a_score_after_a_write_is_the_same_each_time(void **state) {
    train("again", "method=linear&label_delay=2h");
    assert_status(POST(HEADER "a2,a3,1702200000,12.5,web,,,\n", "/v1/graphs/bank/edges"), 200);
    const reply *first = NULL;
    for (int i = 0; i < 6; i++) { /* the channel is not read, but keeps the reply from being cached */
        const char *edges = text_of("{\"edges\": [{\"source\": \"a9\", \"target\": \"a1\", \"channel\": \"c%d\"}, "
                                    "{\"source\": \"a1\", \"target\": \"new\", \"time\": 1701000000}]}",
                                    i);
        const reply *r = assert_status(POST(edges, RUN "predict?model=again&output=features"), 200);
        first = first ? first : r;
        assert_true(json_equal(json_at(r, "rows"), json_at(first, "rows")));
    }
    assert_true(number_in(first, "rows.0.target_in_count") > 10);
}

static void new_edges_are_read_as_the_file_was(void **state) {
    assert_status(
        PUT("card;shop;day;amount;label\n1;1;30/01/2024;1,5;0\n2;1;30/01/2024;9;1\n1;2;31/01/2024;2,5;0\n"
            "2;2;01/02/2024;8;1\n",
            "/v1/graphs/cards?source=card&target=shop&source_type=card&target_type=shop&time=day&weight=amount"),
        201);
    assert_status(POST(NULL, "/v1/graphs/cards/run/edge_classification?name=cards"), 200);
    const char *edges[] = {
        "{\"card\": 1, \"shop\": 1, \"day\": \"02/03/2024\", \"amount\": \"3,5\"}",
        "{\"source\": \"card/1\", \"target\": \"shop/1\", \"time\": \"2024-03-02\", \"amount\": 3.5}"};
    for (size_t i = 0; i < 2; i++) {
        const reply *r = assert_status(
            POST(text_of("{\"edges\": [%s]}", edges[i]), "/v1/graphs/cards/run/predict?model=cards&output=features"),
            200);
        assert_json(r, "rows.0.source", "'card/1'");
        assert_json(r, "rows.0.time", "'2024-03-02T00:00:00Z'");
        assert_json(r, "rows.0.pair_count", "1");
        assert_json(r, "rows.0.source_out_amount_ratio", "1.75");
    }
}

/* The second payment sees the first, and the third is between two nodes that the graph lacks. */
static void a_payment_is_scored_before_it_is_stored_as_it_is_after(void **state) {
    const char *edges =
        "{\"model\": \"live\", \"edges\": ["
        "{\"source\": \"a9\", \"target\": \"a1\", \"time\": 1702200000, \"amount\": 12.5, \"channel\": \"web\"},"
        "{\"source\": \"a1\", \"target\": \"a9\", \"time\": 1702200060, \"amount\": 12, \"channel\": \"atm\"},"
        "{\"source\": 77, \"target\": \"new\", \"time\": 1702200060, \"amount\": 3}]}";
    train("live", "edge_columns=channel&label_delay=2h&windows=1d,1h");
    const reply *scores = assert_status(POST(edges, RUN "predict"), 200);
    const reply *features = assert_status(POST(edges, RUN "predict?output=features"), 200);
    const reply *reasons = assert_status(POST(edges, RUN "predict?output=contributions&row_filter=edge=0"), 200);
    assert_json(features, "rows.1.reverse_idle", "60");
    assert_json(features, "rows.2.source_out_count", "0");
    assert_contains(notes_of(scores), "'channel' is missing for 1 of 3");
    assert_true(number_in(scores, "rows.0.score") > 0.5 && number_in(scores, "rows.1.score") < 0.5);
    double logit = 0;
    for (size_t i = 0; i < json_array_size(json_at(reasons, "rows")); i++)
        logit += number_in(reasons, text_of("rows.%zu.contribution", i));
    assert_true(fabs(1 / (1 + exp(-logit)) - number_in(scores, "rows.0.score")) < 1e-4);
    assert_json(reasons, "rows.0.feature", "'baseline'");
    assert_json(reasons, "rows.0.target", "'a1'");

    assert_status(POST(HEADER "a9,a1,1702200000,12.5,web,,,\na1,a9,1702200060,12,atm,,,\n77,new,1702200060,3,,,,\n",
                       "/v1/graphs/bank/edges"),
                  200);
    const reply *r = assert_status(POST(NULL, RUN "predict?model=live&offset=%d", PAYMENTS), 200);
    for (int i = 0; i < 3; i++)
        assert_true(fabs(number_in(r, text_of("rows.%d.score", i)) - number_in(scores, text_of("rows.%d.score", i))) <
                    1e-6);
    r = assert_status(POST(NULL, RUN "predict?model=live&output=features&offset=%d", PAYMENTS), 200);
    assert_true(json_equal(json_at(r, "rows"), json_at(features, "rows")));
}

static void new_edges_are_checked(void **state) {
    train("checked", "method=linear");
    const char *path = RUN "predict?model=checked";
    const reply *r = assert_status(POST("{\"edges\": [{\"source\": \"a1\", \"target\": \"a2\"}]}", "%s", path), 200);
    assert_contains(notes_of(r), "1 of 1 edges have no time");
    assert_contains(notes_of(r), "no 'amount'");
    assert_problem(POST("{\"edges\": [{\"source\": 1}]}", "%s", path), 400, "invalid_parameter", "'target'");
    assert_problem(POST("{\"edges\": [{\"amuont\": 1}]}", "%s", path), 400, "invalid_parameter", "amuont");
    assert_problem(POST("{\"edges\": [[1, 2]]}", "%s", path), 400, "invalid_parameter", "an object");
    assert_problem(POST("{\"edges\": [{\"source\": 1, \"target\": 2, \"time\": \"soon\"}]}", "%s", path), 422,
                   "invalid_input", "soon");
    assert_problem(POST("{\"edges\": [{\"source\": 1, \"target\": 2, \"time\": 1702200000000}]}", "%s", path), 422,
                   "invalid_input", "looks like milliseconds");
}

static void only_the_positives_need_be_known(void **state) {
    const reply *r = train("reported", "label=reported&unlabeled=negative&label_delay=100h");
    assert_json(r, "summary.classes", "['fraud', 'negative']");
    assert_json(r, "summary.counts", "{'train': 226, 'val': 75, 'test': 100}");
    assert_contains(notes_of(r), "The 100 edges of the last 100h");
    assert_true(number_in(r, "summary.auc.test") > 0.8);
    assert_problem(POST(NULL, RUN "edge_classification?label=reported"), 422, "invalid_input", "unlabeled=negative");
}

static void the_label_in_disguise_is_noticed(void **state) {
    assert_contains(notes_of(train("leak", "method=linear&edge_columns=refund")), "'refund' alone nearly separates");
    assert_contains(notes_of(train("leaks", "method=linear&weight=refund")), "'refund' alone nearly separates");
    assert_contains(notes_of(train("itself", "method=linear&weight=label")), "is the label");
    assert_problem(POST(NULL, RUN "edge_classification?edge_columns=label"), 400, "invalid_parameter", "is the label");
    assert_status(POST(NULL, RUN "predict?model=itself&nodes=a7&name=scored"), 200);
    assert_status(POST(NULL, "/v1/graphs/bank/edges?job=scored&columns=score"), 200);
    assert_problem(POST(NULL, RUN "edge_classification?edge_columns=score"), 400, "invalid_parameter", "was made from");
}

static void times_may_tie_or_be_missing(void **state) {
    assert_status(PUT("source,target,time,label\na,b,2024-01-01,x\nb,c,2024-01-01,y\na,c,2024-01-01,z\na,b,,x\n"
                      "a,b,2024-01-02,x\nc,a,2024-01-03,y\nc,a,2024-01-03,\n",
                      "/v1/graphs/small?directed=true"),
                  201);
    const reply *r = assert_status(POST(NULL, SMALL "?name=small"), 200);
    assert_json(r, "summary.counts", "{'train': 3, 'val': 1, 'test': 1}");
    assert_contains(notes_of(r), "1 of 7 edges have no time");
    r = assert_status(POST(NULL, "/v1/graphs/small/run/predict?model=small&output=features"), 200);
    assert_json(r, "rows.2.source_out_count", "0");
    assert_json(r, "rows.4.source_out_label_z_mean", "0.5");
    assert_json(r, "rows.4.pair_idle", "86400");
    assert_problem(POST(NULL, SMALL "?until=2024-01-01T12:00:00Z"), 422, "invalid_input", "the same time");
    assert_problem(POST(NULL, SMALL "?label_delay=soon"), 400, "invalid_parameter", "a span such as");
    assert_problem(POST(NULL, SMALL "?windows=0"), 400, "invalid_parameter", "longer than 0");
    assert_problem(POST(NULL, SMALL "?unlabeled=negative"), 422, "invalid_input", "one class or two");
    assert_problem(POST(NULL, "/v1/graphs/karate/run/edge_classification"), 400, "invalid_parameter", "label");
}

API_TESTS(API_TEST(it_learns_from_the_past_and_splits_by_time), API_TEST(labels_are_not_seen_before_their_delay),
          API_TEST(a_payment_is_scored_before_it_is_stored_as_it_is_after), API_TEST(new_edges_are_checked),
          API_TEST(only_the_positives_need_be_known), API_TEST(the_label_in_disguise_is_noticed),
          API_TEST(pending_labels_fit_nothing), API_TEST(a_score_after_a_write_is_the_same_each_time),
          API_TEST(new_edges_are_read_as_the_file_was), API_TEST(times_may_tie_or_be_missing))
