/* Making and revoking tokens, what each kind allows, and what the operator sees of them. */
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/teams.h"

static const char *in_folder(const char *name) {
    return text_of("%s/%s", the_daemon.folder, name);
}

static const char *secret_of(const char *token) {
    return strrchr(token, ' ') + 1;
}

static void a_daemon_without_a_token_makes_none(void **state) {
    make_slow_graph();
    assert_problem(POST(NULL, "/v1/tokens?name=a&access=read"), 403, "forbidden", "--token-file");
    assert_json(GET("/v1/tokens"), "", "{'tokens': [], 'total': 0}");
}

static void bad_tokens_are_refused_by_name(void **state) {
    static const char *const cases[][2] = {
        {"'name': 'a'", "access"},
        {"'name': 'a', 'access': 'all'", "access"},
        {"'name': 'a\\\"} 1', 'access': 'read'", "cannot name a token"},
        {"'name': '_write', 'access': 'read'", "cannot name a token"},
        {"'name': 'a', 'access': 'read', 'prefix': 'red'", "ends in a dot"},
        {"'name': 'a', 'access': 'read', 'prefix': ''", "prefix"},
        {"'name': 'a', 'access': 'read', 'prefix': 'r%.'", "ends in a dot"},
        {"'name': 'a', 'access': 'read', 'prefix': 'a.', 'read_prefixes': ['b.', '']", "prefix"},
        {"'name': 'a', 'access': 'read', 'read_prefixes': ['b.']", "sees every graph"},
        {"'name': 'a', 'access': 'metrics', 'prefix': 'a.'", "whole daemon"},
        {"'name': 'a', 'access': 'read', 'expires_at': 'soon'", "expires_at"},
        {"'name': 'a', 'access': 'read', 'expires_at': '1970-01-01'", "expires_at"},
        {"'name': 'a', 'access': 'read', 'limits': {'running_job': 1}", "running_jobs"},
        {"'name': 'a', 'access': 'read', 'limits': {'stored_bytes': 0}", "stored_bytes"},
    };
    restart_with_token(SIGTERM, "--threads 1");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const reply *r = send_as(OPERATOR, "POST", "/v1/tokens", text_of("{%s}", cases[i][0]));
        assert_contains(string_in(assert_status(r, 400), "detail"), cases[i][1]);
    }
    assert_json(send_as(OPERATOR, "GET", "/v1/tokens", NULL), "total", "0");
    assert_problem(send_as(OPERATOR, "DELETE", "/v1/tokens/a", NULL), 404, "not_found", "no token 'a'");
}

static void each_kind_reaches_only_its_routes(void **state) {
    const char *tokens[] = {make_token("'name': 'writer', 'access': 'write'"),
                            make_token("'name': 'team', 'access': 'write', 'prefix': 'a.'"),
                            make_token("'name': 'viewer', 'access': 'read', 'prefix': 'a.'"),
                            make_token("'name': 'scraper', 'access': 'metrics'")};
    static const struct {
        const char *method, *path;
        long statuses[4];
    } cases[] = {{"GET", "/metrics", {200, 403, 403, 200}},
                 {"GET", "/v1/algorithms", {200, 200, 200, 403}},
                 {"GET", "/v1/jobs", {200, 200, 200, 403}},
                 {"GET", "/v1/graphs/karate", {200, 404, 404, 403}},
                 {"POST", "/v1/graphs/a.g/generate?model=erdos_renyi&nodes=9&edges=9", {201, 200, 403, 403}},
                 {"POST", "/v1/graphs/a.g/run/degree", {200, 200, 200, 403}},
                 {"POST", "/v1/graphs/a.g/run/degree?name=a.j&replace=true", {200, 200, 403, 403}},
                 {"POST", "/v1/jobs/a.j/cancel", {200, 200, 403, 403}},
                 {"POST", "/v1/jobs/b.j/cancel", {404, 404, 404, 403}},
                 {"GET", "/v1/tokens", {403, 403, 403, 403}},
                 {"POST", "/v1/tokens?name=more&access=write", {403, 403, 403, 403}},
                 {"DELETE", "/v1/tokens/team", {403, 403, 403, 403}},
                 {"GET", "/work/bundle?id=1&prefix=x&others=true", {403, 403, 403, 403}},
                 {"POST", "/work/j_0/claim", {403, 403, 403, 403}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (size_t k = 0; k < 4; k++)
            assert_status(send_as(tokens[k], cases[i].method, cases[i].path, NULL), cases[i].statuses[k]);
    assert_problem(send_as(OPERATOR, "POST", "/v1/tokens?name=team&access=read", NULL), 409, "conflict", "'team'");
}

static void assert_lacks(const char *file, const char *text) {
    size_t size;
    const char *bytes = read_file(in_folder(file), &size);
    assert_null(memmem(bytes, size, text, strlen(text)));
}

static void tokens_outlive_crashes_and_backups_without_their_secrets(void **state) {
    const char *kept = make_token("'name': 'kept', 'access': 'read', 'expires_at': '2999-01-01T01:00+01:00'");
    const char *revoked = make_token("'name': 'revoked', 'access': 'read'"), *output;
    assert_status(send_as(OPERATOR, "DELETE", "/v1/tokens/revoked", NULL), 204);
    const reply *list = send_as(OPERATOR, "GET", "/v1/tokens", NULL);
    assert_json(list, "tokens.0.expires_at", "'2999-01-01T00:00:00.000Z'");
    assert_null(strstr(list->body, secret_of(kept)));
    assert_int_equal(run_program(text_of("backup %s --data %s", in_folder("copy"), in_folder("data")), &output), 0);
    stop_daemon(SIGKILL);
    const char *files[] = {"copy", "log", "data/edgewise.db", "data/edgewise.db-wal"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        assert_lacks(files[i], secret_of(kept));
    assert_int_equal(run_program(text_of("restore %s --data %s", in_folder("copy"), in_folder("data")), &output), 0);

    start_daemon(""); /* the flag is forgotten */
    assert_status(GET("/v1/graphs"), 401);
    assert_status(send_as(kept, "GET", "/v1/graphs", NULL), 200);
    assert_status(send_as(revoked, "GET", "/v1/graphs", NULL), 401);
    restart_with_token(SIGTERM, "--threads 1");
    assert_string_equal(send_as(OPERATOR, "GET", "/v1/tokens", NULL)->body, list->body);
    make_token("'name': 'revoked', 'access': 'read'");
    assert_status(send_as(revoked, "GET", "/v1/graphs", NULL), 401);
}

static int open_request(const char *token, const char *line, const char *rest) {
    return raw_client(text_of("%s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n%s\r\n%s", line, token, rest));
}

/* All that comes until the connection ends, or the last of it if that is long. */
static const char *read_to_end(int client) {
    char text[2048];
    const char *last = "";
    for (ssize_t got; (got = read(client, text, sizeof text)) > 0;)
        last = text_of("%s%.*s", strlen(last) < sizeof text ? last : "", (int)got, text);
    close(client);
    return last;
}

static void revoking_ends_what_is_under_way(void **state) {
    const char *token = make_token("'name': 'leaver', 'access': 'write'");
    const char *job =
        header_in(send_as(token, "POST", "/v1/jobs?graph=slow&algorithm=betweenness", NULL), "edgewise-job");
    int waits = open_request(token, text_of("GET /v1/jobs/%s?wait=600", job), "\r\n");
    int watches = open_request(token, text_of("GET /v1/jobs/%s/events", job), "\r\n");
    int runs = open_request(token, "POST " SLOW_RUN "?seed=2", "\r\n");
    int uploads = open_request(token, "PUT /v1/graphs/late", "Content-Length: 8\r\n\r\n1 2\n");
    int asks = open_request(token, "POST /v1/graphs/karate/run/degree", "Content-Length: 2\r\n\r\n{");
    await_as(OPERATOR, "/metrics", "\nedgewise_requests_in_progress 6\n");
    await_as(OPERATOR, "/metrics", "\nedgewise_jobs_running 2\n");
    assert_status(send_as(OPERATOR, "DELETE", "/v1/tokens/leaver", NULL), 204);
    assert_problem(send_as(token, "GET", "/v1/graphs", NULL), 401, "unauthorized", "revoked");
    assert_true(write(uploads, "2 3\n", 4) == 4 && write(asks, "}", 1) == 1);
    const int refused[] = {waits, runs, uploads, asks};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_contains(read_to_end(refused[i]), "401 Unauthorized");
    assert_null(strstr(read_to_end(watches), "\r\n0\r\n\r\n")); /* it is broken off */
    assert_status(send_as(OPERATOR, "GET", "/v1/graphs/late", NULL), 404);
    await_as(OPERATOR, "/metrics", "\nedgewise_jobs_running 1\n"); /* the stored job goes on */
    assert_status(send_as(OPERATOR, "DELETE", text_of("/v1/jobs/%s", job), NULL), 204);
}

static void expiry_ends_a_run(void **state) {
    char soon[32];
    strftime(soon, sizeof soon, "%FT%TZ", gmtime(&(time_t){time(NULL) + 2}));
    const char *token = make_token(text_of("'name': 'brief', 'access': 'read', 'expires_at': '%s'", soon));
    assert_problem(send_as(token, "POST", SLOW_RUN, NULL), 401, "unauthorized", "expired");
    assert_problem(send_as(token, "GET", "/v1/graphs", NULL), 401, "unauthorized", "expired");
}

static void the_log_and_the_metrics_name_the_token(void **state) {
    const char *token = make_token("'name': 'ann', 'access': 'write', 'prefix': 'a.'");
    const reply *r =
        send_request((request){"POST", "/v1/graphs/a.g/run/pagerank", .headers = {token, "X-Request-Id: trace-7"}});
    assert_string_equal(header_in(r, "x-request-id"), "trace-7");
    await_text(in_folder("log"), "path=/v1/graphs/a.g/run/pagerank status=200");
    const char *job = strstr(read_file(in_folder("log"), NULL), text_of("job id=%s", string_in(r, "job")));
    assert_contains(text_of("%.*s", (int)strcspn(job, "\n"), job), " request_id=trace-7 token=ann");
    r = send_request((request){"GET", "/token=_write", .headers = {token, "X-Request-Id: a token=_write"}});
    await_text(in_folder("log"), text_of(" request_id=%s token=ann\n", header_in(r, "x-request-id")));
    assert_contains(read_file(in_folder("log"), NULL), "path=\"/token=_write\" status=404");
    const char *metrics = send_as(OPERATOR, "GET", "/metrics", NULL)->body;
    assert_contains(metrics, "edgewise_token_requests_total{token=\"ann\",status=\"2xx\"} 1\n");
    assert_contains(metrics, "edgewise_token_requests_total{token=\"ann\",status=\"4xx\"} 1\n");
    assert_contains(metrics, "edgewise_token_jobs_total{token=\"ann\",state=\"succeeded\"} 1\n");
}

static void each_line_of_a_json_log_is_an_object(void **state) {
    restart_with_token(SIGTERM, "--log-format json");
    assert_status(send_as(OPERATOR, "POST", "/v1/graphs/karate/run/degree", NULL), 200);
    read_to_end(open_request(OPERATOR, "GET /\"},\\\x01\xff", "\r\n"));
    read_to_end(open_request(OPERATOR, text_of("GET /%0298d\xc3\xa9", 0), "\r\n"));
    stop_daemon(SIGTERM);
    char *rest = (char *)read_file(in_folder("log"), NULL);
    assert_contains(rest, "\"path\":\"/\\\"},\\\\??\",\"status\":404,");
    assert_contains(rest, "\"event\":\"job\"");
    for (char *line; *(line = strsep(&rest, "\n"));) {
        json_t *object = json_loads(line, 0, NULL);
        require(json_object_get(object, "time") && json_object_get(object, "event"), "not an event: %s", line);
        json_decref(object);
    }
    start_daemon("");
}

API_TESTS(API_TEST(a_daemon_without_a_token_makes_none), API_TEST(bad_tokens_are_refused_by_name),
          API_TEST(each_kind_reaches_only_its_routes),
          API_TEST(tokens_outlive_crashes_and_backups_without_their_secrets), API_TEST(revoking_ends_what_is_under_way),
          API_TEST(expiry_ends_a_run), API_TEST(the_log_and_the_metrics_name_the_token),
          API_TEST(each_line_of_a_json_log_is_an_object))
