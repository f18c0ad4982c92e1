/* The stream of all events, and the end of a job's own. */
#include <signal.h>
#include <unistd.h>

#include "server/jobs/journal.h"
#include "tests/support/teams.h"

/* What the stream sends until it has sent `until`. */
static const char *listen_for(const char *token, const char *last_id, const char *until) {
    for (int tries = 1; tries < 20; tries++) {
        request q = {
            "GET", "/v1/events", .give_up = 0.15 * tries,
            .headers = {token, "Accept-Encoding: gzip", last_id ? text_of("Last-Event-ID: %s", last_id) : NULL}};
        const char *body = send_request(q)->body;
        if (strstr(body, until))
            return body;
    }
    require(false, "no event had '%s'", until);
    return NULL;
}

static const char *id_in(const char *events) {
    return text_of("%.16s", strstr(events, "\nid: ") + 5);
}

static const char *present(const char *token) {
    return id_in(listen_for(token, NULL, "event: heartbeat\n"));
}

static void it_resumes_with_what_was_missed_in_order(void **state) {
    static const char *const expected[] = {"event: graph",  "{\"name\":\"g\",\"revision\":2}",
                                           "event: job",    "\"name\":\"d\"",
                                           "\"queued\"",    "\"running\"",
                                           "\"succeeded\"", "\"revision\":4}",
                                           "\"deleted\"",   "{\"name\":\"g\",\"revision\":null}"};
    restart_with_token(SIGTERM, "");
    const char *start = present(OPERATOR);
    assert_status(send_as(OPERATOR, "PUT", "/v1/graphs/g", "1 2\n"), 201);
    assert_status(send_as(OPERATOR, "POST", "/v1/graphs/g/run/pagerank", NULL), 200);
    assert_status(send_as(OPERATOR, "POST", "/v1/graphs/g/run/degree?name=d", NULL), 200);
    assert_status(send_as(OPERATOR, "POST", "/v1/graphs/g/edges", "2 3\n"), 200);
    assert_status(send_as(OPERATOR, "DELETE", "/v1/graphs/g?jobs=true", NULL), 204);
    const char *events = listen_for(OPERATOR, start, "null}"), *at = events;
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        require((at = strstr(at, expected[i])), "%s is not in its place in %s", expected[i], events);
    assert_null(strstr(events, "pagerank"));
    assert_string_equal(listen_for(OPERATOR, id_in(events), "null}"), strstr(events, "event: job"));
}

static void it_says_when_it_cannot_resume(void **state) {
    const char *before = present(OPERATOR);
    restart_with_token(SIGKILL, "");
    const char *reset = listen_for(OPERATOR, before, "event: reset\n");
    listen_for(OPERATOR, "7", "event: reset\n");
    assert_null(strstr(listen_for(OPERATOR, id_in(reset), "event: heartbeat\n"), "reset"));
}

static void old_events_give_way(void **state) {
    ew_journal *j = ew_journal_open();
    uint64_t position = 0, kept = 1;
    json_t *data;
    for (int i = 0; i <= EW_JOURNAL_LENGTH; i++)
        ew_journal_add(j, (ew_event){.graph = "g", .revision = i + 1});
    assert_int_equal(ew_journal_next(j, &ew_own_writer, 0, &position, &data), EW_JOURNAL_GAP);
    assert_int_equal(ew_journal_next(j, &ew_own_writer, 0, &position, &data), EW_JOURNAL_SILENCE);
    assert_int_equal(ew_journal_next(j, &ew_own_writer, 0, &kept, &data), EW_JOURNAL_GRAPH);
    assert_int_equal(ew_json_integer_at(data, "revision"), 2);
    json_decref(data);
    ew_journal_close(j);
}

static void a_team_hears_only_of_its_own_until_its_token_lapses(void **state) {
    const char *a = make_token("'name': 'a', 'access': 'write', 'prefix': 'a.', 'read_prefixes': ['open.']");
    const char *b = make_token("'name': 'b', 'access': 'write', 'prefix': 'b.', 'read_prefixes': ['open.']");
    const char *start = present(a);
    char heard[4096];
    assert_status(send_as(OPERATOR, "PUT", "/v1/graphs/open.g", "1 2\n"), 201);
    assert_status(send_as(b, "PUT", "/v1/graphs/b.g", "1 2\n"), 201);
    assert_status(send_as(b, "POST", "/v1/graphs/open.g/run/pagerank?expires_in=1d", NULL), 200);
    assert_status(send_as(b, "DELETE", "/v1/jobs?graph=open.g", NULL), 200);
    assert_status(send_as(a, "POST", "/v1/graphs/open.g/run/degree?name=a.d", NULL), 200);
    const char *events = listen_for(a, start, "succeeded");
    assert_contains(events, "{\"name\":\"open.g\"");
    assert_true(!strstr(events, "b.g") && !strstr(events, "pagerank"));
    int stream = raw_client(text_of("GET /v1/events HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n", a));
    assert_true(read(stream, heard, sizeof heard) > 0);
    assert_status(send_as(OPERATOR, "DELETE", "/v1/tokens/a", NULL), 204);
    while (read(stream, heard, sizeof heard) > 0)
        continue;
    close(stream);
}

static void the_stream_of_a_job_ends_for_event_source(void **state) {
    const char *path = "/v1/jobs/a.d/events";
    assert_contains(send_as(OPERATOR, "GET", path, NULL)->body, "}\nid: end\n\n");
    assert_status(send_request((request){"GET", path, .headers = {OPERATOR, "Last-Event-ID: end"}}), 204);
}

API_TESTS(API_TEST(it_resumes_with_what_was_missed_in_order), API_TEST(it_says_when_it_cannot_resume),
          API_TEST(old_events_give_way), API_TEST(a_team_hears_only_of_its_own_until_its_token_lapses),
          API_TEST(the_stream_of_a_job_ends_for_event_source))
