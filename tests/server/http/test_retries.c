/* Idempotency-Key, If-Match and If-None-Match. */
#include <signal.h>
#include <sqlite3.h>
#include <unistd.h>

#include "tests/support/api.h"

#define HEADERS " HTTP/1.1\r\nHost: localhost\r\n"
#define FORM(boundary)                                                                                            \
    "--" boundary "\r\nContent-Disposition: form-data; name=\"file\"; filename=\"f\"\r\n\r\n7 8\n\r\n--" boundary \
    "--\r\n"

static const reply *with(const char *header, const char *method, const char *path, const char *body) {
    return send_request((request){method, path, body, .headers = {header}});
}

static const reply *keyed(const char *key, const char *method, const char *path, const char *body) {
    return with(text_of("Idempotency-Key: %s", key), method, path, body);
}

static void every_write_is_done_once(void **state) {
    static const request writes[] = {{"PUT", "/v1/graphs/g", "source,target,member\na,b,m\nb,c,m\n"},
                                     {"POST", "/v1/graphs/g/edges", "source,target,member\nc,d,n\n"},
                                     {"POST", "/v1/graphs/g/nodes", "node,member,age\na,m,3\n"},
                                     {"POST", "/v1/graphs/g/members", "member,label\nm,1\n"},
                                     {"POST", "/v1/graphs/g/remove", "{\"members\": [\"n\"]}"},
                                     {"POST", "/v1/graphs/g/run/degree?name=degrees"},
                                     {"POST", "/v1/jobs/degrees/cancel"},
                                     {"DELETE", "/v1/jobs/degrees"},
                                     {"POST", "/v1/graphs/g/generate?model=erdos_renyi&nodes=9&edges=9"},
                                     {"DELETE", "/v1/graphs/g"}};
    for (size_t i = 0; i < sizeof writes / sizeof *writes; i++) {
        const char *key = text_of("write-%zu", i);
        const reply *first = keyed(key, writes[i].method, writes[i].path, writes[i].body);
        require(first->status >= 200 && first->status <= 204, "%s: %s", writes[i].path, first->body);
        const char *graphs = GET("/v1/graphs")->body, *jobs = GET("/v1/jobs")->body;
        if (i % 3 == 1)
            restart_daemon(SIGKILL, "");
        const reply *again = assert_status(keyed(key, writes[i].method, writes[i].path, writes[i].body), first->status);
        assert_string_equal(again->body, first->body);
        json_object_del(first->headers, "date");
        json_object_del(first->headers, "x-request-id");
        json_object_del(again->headers, "date");
        json_object_del(again->headers, "x-request-id");
        assert_true(json_equal(first->headers, again->headers));
        assert_string_equal(GET("/v1/graphs")->body, graphs);
        assert_string_equal(GET("/v1/jobs")->body, jobs);
    }
}

static void a_key_serves_one_request(void **state) {
    assert_status(PUT("1 2\n", "/v1/graphs/k"), 201);
    assert_status(keyed("k", "POST", "/v1/graphs/k/edges?weight=none", "1 x 3 4 5\n\"\n"), 422); /* it is not used up */
    assert_status(keyed("k", "POST", "/v1/graphs/k/edges", "2 3\n"), 200);
    assert_problem(keyed("k", "POST", "/v1/graphs/k/edges", "2 4\n"), 409, "conflict", "different request");
    assert_status(keyed("k", "POST", "/v1/graphs/k/edges?header=false", "2 3\n"), 409);
    assert_status(keyed("k", "POST", "/v1/graphs/karate/edges", "2 3\n"), 409);
    assert_status(keyed("k", "PUT", "/v1/graphs/k", "2 3\n"), 409);
    assert_status(keyed("k", "DELETE", "/v1/graphs/k", NULL), 409);
    assert_status(keyed("k", "POST", "/v1/graphs/k/run/degree?name=k", NULL), 409);
    assert_status(keyed("j", "POST", "/v1/jobs", "{\"algorithm\": \"degree\", \"graph\": \"k\"}"), 202);
    assert_status(keyed("j", "DELETE", "/v1/graphs/k", NULL), 409);
    assert_problem(with("Idempotency-Key;", "DELETE", "/v1/graphs/k", NULL), 400, "bad_request", "empty");
    assert_json(GET("/v1/graphs/k"), "edge_rows", "2");
}

static void a_retry_may_have_a_new_boundary_and_a_stale_tag(void **state) {
    request form = {"POST", "/v1/graphs/k/edges", FORM("one"),
                    .headers = {"Content-Type: multipart/form-data; boundary=one", "Idempotency-Key: form",
                                text_of("If-Match: %s", header_in(GET("/v1/graphs/k"), "etag"))}};
    const reply *first = assert_status(send_request(form), 200);
    assert_status(POST("8 9\n", "/v1/graphs/k/edges"), 200);
    form.body = FORM("two");
    form.headers[0] = "Content-Type: multipart/form-data; boundary=two";
    assert_string_equal(send_request(form)->body, first->body);
    assert_json(GET("/v1/graphs/k"), "edge_rows", "4");
}

static const char *status_line(int client) {
    char line[13] = "";
    assert_true(read(client, line, sizeof line - 1) > 0);
    close(client);
    return text_of("%s", line);
}

static void copies_that_race_are_stored_once(void **state) {
    enum { COPIES = 8 };
    int appends[COPIES], runs[COPIES];
    assert_status(PUT("1 2\n", "/v1/graphs/race"), 201);
    for (int i = 0; i < COPIES; i++)
        appends[i] =
            raw_client("POST /v1/graphs/race/edges" HEADERS "Idempotency-Key: race\r\nContent-Length: 4\r\n\r\n2 ");
    for (int i = 0; i < COPIES; i++)
        runs[i] = raw_client("POST /v1/graphs/race/run/degree?name=race" HEADERS "Idempotency-Key: run\r\n\r\n");
    for (int i = 0; i < COPIES; i++)
        assert_string_equal(status_line(runs[i]), "HTTP/1.1 200");
    for (int i = 1; i < COPIES; i++) /* the first has stalled, and holds up no other */
        assert_int_equal(write(appends[i], "3\n", 2), 2);
    for (int i = 1; i < COPIES; i++)
        assert_string_equal(status_line(appends[i]), "HTTP/1.1 200");
    assert_int_equal(write(appends[0], "4\n", 2), 2);
    assert_string_equal(status_line(appends[0]), "HTTP/1.1 409");
    assert_json(GET("/v1/graphs/race"), "edge_rows", "2");
    assert_json(GET("/v1/jobs?graph=race"), "total", "1");
}

static void a_late_retry_spares_what_has_taken_the_name(void **state) {
    assert_status(keyed("job", "DELETE", "/v1/jobs/race", NULL), 204);
    assert_status(keyed("graph", "DELETE", "/v1/graphs/race", NULL), 204);
    assert_status(PUT("1 2\n", "/v1/graphs/race"), 201);
    assert_status(POST(NULL, "/v1/graphs/race/run/degree?name=race"), 200);
    assert_status(keyed("job", "DELETE", "/v1/jobs/race", NULL), 204);
    assert_status(keyed("graph", "DELETE", "/v1/graphs/race", NULL), 204);
    assert_status(GET("/v1/jobs/race"), 200);
    assert_status(GET("/v1/graphs/race"), 200);
}

static void a_retry_trains_no_second_model_on_a_graph_that_has_moved_on(void **state) {
    const char *run = "/v1/graphs/karate/run/node_classification?features=degree&columns=node,label";
    const char *job = header_in(assert_status(keyed("train", "POST", run, NULL), 200), "edgewise-job");
    assert_status(POST("1 10\n", "/v1/graphs/karate/edges"), 200);
    restart_daemon(SIGKILL, "");
    assert_string_equal(header_in(assert_status(keyed("train", "POST", run, NULL), 200), "edgewise-job"), job);
    assert_json(GET("/v1/jobs?graph=karate"), "total", "1");
}

static void a_retry_does_not_wait_for_the_first_client_of_a_run(void **state) {
    make_slow_graph();
    int first = raw_client("POST " SLOW_RUN "?name=long" HEADERS "Idempotency-Key: long\r\n\r\n");
    const char *job = string_in(await_field("/v1/jobs", "jobs.0.state", "running"), "jobs.0.id");
    const reply *again = assert_status(keyed("long", "POST", SLOW_RUN "?name=long&wait=0", NULL), 202);
    assert_string_equal(string_in(again, "id"), job);
    assert_status(POST(NULL, "/v1/jobs/long/cancel"), 200);
    assert_string_equal(status_line(first), "HTTP/1.1 409");
}

/* Runs a statement on the database while the daemon is stopped, and gives the first value, or 0. */
static int in_database(const char *sql) {
    sqlite3 *db;
    sqlite3_stmt *statement;
    stop_daemon(SIGTERM);
    assert_int_equal(sqlite3_open(text_of("%s/data/edgewise.db", the_daemon.folder), &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, NULL), SQLITE_OK);
    int value = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    sqlite3_close(db);
    start_daemon("");
    return value;
}

static void receipts_keep_no_deleted_text_and_expire(void **state) {
    const char *nodes = "node,diagnosis\nzelda,x\n";
    assert_status(PUT("source,target\na,b\n", "/v1/graphs/clinic"), 201);
    const reply *first = keyed("text", "POST", "/v1/graphs/clinic/nodes", nodes);
    assert_contains(first->body, "zelda");
    assert_status(POST("{\"nodes\": [\"zelda\"]}", "/v1/graphs/clinic/remove"), 200);
    assert_int_equal(in_database("SELECT count(*) FROM receipts WHERE reply LIKE '%zelda%'"), 0);
    assert_status(DELETE("/v1/graphs/clinic"), 204);
    assert_int_equal(in_database("SELECT count(*) FROM receipts WHERE reply LIKE '%diagnosis%'"
                                 " OR reply LIKE '%clinic%' OR graph = 'clinic'"),
                     0);
    const reply *again = assert_status(keyed("text", "POST", "/v1/graphs/clinic/nodes", nodes), 200);
    assert_json(again, "name", "'clinic'");
    assert_string_equal(header_in(again, "etag"), header_in(first, "etag"));

    in_database("UPDATE receipts SET created_at = created_at - 8 * 86400");
    assert_status(keyed("text", "PUT", "/v1/graphs/clinic", "1 2\n"), 201);
    assert_int_equal(in_database("SELECT count(*) FROM receipts"), 1);

    in_database("UPDATE receipts SET created_at = created_at - 8 * 86400");
    for (int tries = 0; in_database("SELECT count(*) FROM receipts") > 0; tries++) { /* each start sweeps */
        require(tries < 600, "the receipt outlasts the sweep");
        usleep(100000);
    }
}

static void reads_and_runs_hold_to_a_revision(void **state) {
    static const request reads[] = {{"GET", "/v1/graphs/p"},
                                    {"GET", "/v1/graphs/p/edges?limit=1"},
                                    {"HEAD", "/v1/graphs/p/nodes"},
                                    {"GET", "/v1/graphs/p/export"},
                                    {"POST", "/v1/graphs/p/run/degree"},
                                    {"POST", "/v1/graphs/p/run/degree?name=p&replace=true"},
                                    {"GET", "/v1/jobs/p/result"}};
    const char *old = text_of("If-Match: %s", header_in(PUT("1 2\n", "/v1/graphs/p"), "etag"));
    const char *tag = header_in(POST("2 3\n", "/v1/graphs/p/edges"), "etag");
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++) {
        assert_status(with(old, reads[i].method, reads[i].path, NULL), 412);
        const reply *r = assert_status(with(text_of("If-Match: %s", tag), reads[i].method, reads[i].path, NULL), 200);
        assert_memory_equal(header_in(r, "etag"), tag, strlen(tag) - 1);
    }
    assert_status(with(old, "POST", "/v1/jobs", "{\"algorithm\": \"degree\", \"graph\": \"p\"}"), 412);
    assert_status(with(old, "DELETE", "/v1/jobs/p", NULL), 412);
    assert_json(GET("/v1/jobs?graph=p"), "total", "1");
    assert_status(with(old, "GET", "/v1/graphs/absent/edges", NULL), 404);
}

static void tags_are_compared_as_the_standard_says(void **state) {
    int now = (int)number_in(GET("/v1/graphs/p"), "revision");
    const char *holding[] = {"*", text_of("%d", now), text_of("\"x\", W/\"1\",\"%d\"", now)};
    const char *failing[] = {text_of("W/\"%d\"", now), text_of("\"0%d\"", now), text_of("\"x,%d,y\"", now), "\"*\""};
    for (size_t i = 0; i < sizeof holding / sizeof *holding; i++)
        assert_status(with(text_of("If-Match: %s", holding[i]), "GET", "/v1/graphs/p", NULL), 200);
    for (size_t i = 0; i < sizeof failing / sizeof *failing; i++)
        assert_status(with(text_of("If-Match: %s", failing[i]), "DELETE", "/v1/graphs/p", NULL), 412);
    request two_lines = {"GET", "/v1/graphs/p", .headers = {"If-Match: \"x\"", text_of("If-Match: \"%d\"", now)}};
    assert_status(send_request(two_lines), 200);
    assert_status(with(text_of("If-None-Match: W/\"%d\"", now), "PUT", "/v1/graphs/p", "5 6\n"), 412);
    assert_status(with("If-None-Match: *", "PUT", "/v1/graphs/p", "5 6\n"), 412);
    assert_status(with("If-Match: *", "PUT", "/v1/graphs/new", "5 6\n"), 412);
    assert_status(with("If-None-Match: *", "PUT", "/v1/graphs/new", "5 6\n"), 201);
}

static void a_condition_is_tested_before_an_upload_and_after(void **state) {
    const char *put =
        "PUT /v1/graphs/late" HEADERS "If-None-Match: *\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n";
    char interim[sizeof "HTTP/1.1 100 Continue\r\n\r\n" - 1];
    int slow = raw_client(put);
    assert_int_equal(read(slow, interim, sizeof interim), sizeof interim);
    assert_status(PUT("1 2\n2 3\n", "/v1/graphs/late"), 201);
    assert_int_equal(write(slow, "5 6\n", 4), 4);
    assert_string_equal(status_line(slow), "HTTP/1.1 412");
    assert_string_equal(status_line(raw_client(put)), "HTTP/1.1 412"); /* with no body sent */
    assert_json(GET("/v1/graphs/late"), "edges", "2");
}

static void a_post_that_only_reads_spends_no_key(void **state) {
    assert_status(PUT("1 2\n2 3\n", "/v1/graphs/chain"), 201);
    assert_status(POST(NULL, "/v1/graphs/chain/run/node2vec?name=chain_vectors"), 200);
    for (int node = 1; node <= 2; node++)
        assert_status(send_request((request){"POST", "/v1/jobs/chain_vectors/nearest", text_of("{\"node\": %d}", node),
                                             .headers = {"Idempotency-Key: nearest"}}),
                      200);
}

API_TESTS(API_TEST(every_write_is_done_once), API_TEST(a_key_serves_one_request),
          API_TEST(a_retry_may_have_a_new_boundary_and_a_stale_tag), API_TEST(copies_that_race_are_stored_once),
          API_TEST(a_late_retry_spares_what_has_taken_the_name),
          API_TEST(a_retry_trains_no_second_model_on_a_graph_that_has_moved_on),
          API_TEST(a_retry_does_not_wait_for_the_first_client_of_a_run),
          API_TEST(receipts_keep_no_deleted_text_and_expire), API_TEST(reads_and_runs_hold_to_a_revision),
          API_TEST(tags_are_compared_as_the_standard_says), API_TEST(a_condition_is_tested_before_an_upload_and_after),
          API_TEST(a_post_that_only_reads_spends_no_key))
