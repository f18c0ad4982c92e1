/* Sizes, expiry, deleting in bulk, and walking the lists by their cursors. */
#include <signal.h>
#include <unistd.h>

#include "tests/support/teams.h"

static const char *submit(const char *graph, const char *algorithm, const char *more) {
    const char *body = text_of("{\"graph\": \"%s\", \"algorithm\": \"%s\"%s}", graph, algorithm, more);
    const char *path = text_of("/v1/jobs/%s", string_in(assert_status(POST(body, "/v1/jobs"), 202), "id"));
    assert_json(GET("%s?wait=60", path), "state", "'succeeded'");
    return path;
}

static void await_deletion(const char *path) {
    for (int waited = 0; GET("%s", path)->status != 404; waited += 20, usleep(20000))
        require(waited < 60000, "%s stays", path);
    assert_status(GET("%s/result", path), 404);
}

static void graphs_and_jobs_show_their_bytes(void **state) {
    make_slow_graph();
    const reply *graph = GET("/v1/graphs/slow");
    assert_in_range(number_in(graph, "bytes") / number_in(graph, "edge_rows"), 8, 16);
    const reply *job = GET("%s", submit("slow", "pagerank", ""));
    assert_in_range(number_in(job, "bytes") / number_in(graph, "nodes"), 8, 40);
    assert_json(job, "expires_at", "null");
    assert_true(json_equal(json_at(GET("/v1/jobs"), "jobs.0"), job->json));
    assert_json(GET("/v1/jobs/%s", string_in(POST(NULL, "/v1/graphs/karate/run/degree"), "job")), "bytes", "0");
}

static void a_job_expires_on_request_even_over_a_restart(void **state) {
    const char *stays = submit("karate", "degree", ", \"expires_in\": \"30d\"");
    const char *at = string_in(GET("%s", stays), "expires_at");
    assert_status(POST(NULL, "/v1/graphs/karate/run/degree?name=brief&expires_in=0.2"), 200);
    await_deletion("/v1/jobs/brief");
    const char *id = string_in(POST("{\"expires_in\": 1}", "/v1/graphs/karate/run/degree"), "job");
    restart_daemon(SIGKILL, "");
    await_deletion(text_of("/v1/jobs/%s", id));
    assert_string_equal(string_in(GET("%s", stays), "expires_at"), at);
    assert_json(GET("/v1/jobs"), "total", "2");
    static const char *const wrong[] = {"0", "-1", "soon", "1e30", ""};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_problem(POST(NULL, "/v1/graphs/karate/run/degree?expires_in=%s", wrong[i]), 400, "invalid_parameter",
                       "expires_in");
}

static void a_model_that_expires_stands_in_for_no_other(void **state) {
    const char *run = "/v1/graphs/karate/run/gcn?epochs=2&limit=0",
               *brief = string_in(POST(NULL, "%s&expires_in=1h", run), "job");
    assert_string_not_equal(string_in(POST(NULL, "%s", run), "job"), brief);
}

static void keep_jobs_takes_those_without_a_name(void **state) {
    const char *output, *first = submit("karate", "degree", ", \"name\": \"nightly\"");
    assert_int_equal(run_program("--keep-jobs never", &output), 2);
    assert_contains(output, "--keep-jobs");
    restart_daemon(SIGTERM, "--keep-jobs 0.2s");
    assert_json(GET("%s", first), "expires_at", "null");
    submit("karate", "degree", ", \"name\": \"nightly\", \"replace\": true");
    await_deletion(first);
    assert_json(GET("/v1/jobs"), "total", "3");
    restart_daemon(SIGTERM, "--workers 1");
    assert_json(GET("%s", submit("karate", "degree", "")), "expires_at", "null");
}

static void jobs_are_deleted_by_their_filters(void **state) {
    assert_problem(DELETE("/v1/jobs"), 400, "invalid_parameter", "graph, state, algorithm or before");
    assert_problem(DELETE("/v1/jobs?before=1700000000000"), 400, "invalid_parameter", "date");
    assert_status(DELETE("/v1/jobs?algorithm=degre"), 404);
    assert_json(DELETE("/v1/jobs?graph="), "deleted", "0");
    assert_json(DELETE("/v1/jobs?before=2001-01-01"), "deleted", "0");
    assert_json(DELETE("/v1/jobs?algorithm=gcn&graph=karate"), "deleted", "1");
    usleep(2000);
    const char *late = submit("karate", "pagerank", "");
    assert_json(DELETE("/v1/jobs?before=%s", string_in(GET("%s", late), "created_at")), "deleted", "3");
    await_field(text_of("/v1/jobs/%s", submit_slow_job()), "state", "running");
    const char *queued = submit_slow_job(), *unstored = string_in(POST(NULL, SLOW_RUN "?wait=0"), "id");
    assert_json(DELETE("/v1/jobs?state=queued"), "deleted", "2");
    assert_status(GET("/v1/jobs/%s", queued), 404);
    assert_status(GET("/v1/jobs/%s", unstored), 404);
    assert_status(send_request((request){"DELETE", "/v1/graphs/slow?jobs=true", .headers = {"If-Match: 0"}}), 412);
    assert_json(GET("/v1/jobs?state=running"), "total", "1");
    assert_status(DELETE("/v1/graphs/slow?jobs=true"), 204);
    submit("karate", "degree", ""); /* the one worker came free */
    assert_json(GET("/v1/jobs"), "total", "2");
    assert_status(DELETE("/v1/graphs/karate"), 204);
    assert_json(DELETE("/v1/jobs?graph=karate"), "deleted", "2");
}

static void deleting_the_running_jobs_spares_the_queue(void **state) {
    make_slow_graph();
    for (int i = 0; i < 10; i++) {
        const char *running = string_in(POST(NULL, SLOW_RUN "?wait=0"), "id");
        await_field(text_of("/v1/jobs/%s", running), "state", "running");
        const char *queued = text_of("/v1/jobs/%s", submit_slow_job());
        assert_json(DELETE("/v1/jobs?state=running"), "deleted", "1");
        await_field(queued, "state", "running");
        assert_json(DELETE("/v1/jobs?before=9999-12-31T23:59:59-12:00&graph=slow"), "deleted", "1");
    }
}

static void a_repeated_deletion_spares_later_jobs(void **state) {
    const request deletion = {"DELETE", "/v1/jobs?graph=g", .headers = {"Idempotency-Key: sweep"}};
    assert_status(PUT("1 2\n", "/v1/graphs/g"), 201);
    submit("g", "degree", "");
    assert_json(send_request(deletion), "deleted", "1");
    usleep(2000);
    const char *later = submit("g", "degree", "");
    assert_json(send_request(deletion), "deleted", "0");
    assert_status(DELETE("%s", later), 204);
}

static void pages_hold_while_jobs_come_and_go(void **state) {
    for (int i = 0; i < 7; i++)
        submit("g", "degree", "");
    const reply *all = GET("/v1/jobs"), *page = GET("/v1/jobs?limit=3");
    assert_null(json_at(all, "next"));
    assert_status(DELETE("/v1/jobs/%s", string_in(page, "jobs.2.id")), 204);
    submit("g", "degree", "");
    submit("g", "degree", "");
    page = GET("/v1/jobs?limit=3&graph=g&after=%s", string_in(page, "next"));
    assert_json(page, "total", "8");
    assert_string_equal(string_in(page, "jobs.0.id"), string_in(all, "jobs.3.id"));
    page = GET("/v1/jobs?limit=1&after=%s", string_in(page, "next"));
    assert_string_equal(string_in(page, "jobs.0.id"), string_in(all, "jobs.6.id"));
    assert_null(json_at(page, "next"));
    assert_problem(GET("/v1/jobs?after=3"), 400, "invalid_parameter", "`next`");
}

static void a_team_lists_and_deletes_only_its_own(void **state) {
    static const char *const graphs[] = {"a.1", "a.2", "b.1", "open.1", "open.x.1"};
    restart_with_token(SIGTERM, "");
    const char *a = make_token("'name': 'a', 'access': 'write', 'prefix': 'a.', 'read_prefixes': ['open.', 'open.x.']");
    const char *b = make_token("'name': 'b', 'access': 'write', 'prefix': 'b.', 'read_prefixes': ['open.']");
    for (size_t i = 0; i < sizeof graphs / sizeof *graphs; i++)
        assert_status(send_as(OPERATOR, "PUT", text_of("/v1/graphs/%s", graphs[i]), "1 2\n"), 201);
    const reply *page = send_as(a, "GET", "/v1/graphs?limit=2&after=a.1", NULL);
    assert_json(page, "total", "4");
    assert_json(page, "next", "'open.1'");
    page = send_as(a, "GET", "/v1/graphs?limit=1&offset=3", NULL);
    assert_json(page, "graphs.0.name", "'open.x.1'");
    assert_null(json_at(page, "next"));
    for (int i = 0; i < 2; i++)
        assert_status(send_as(i ? a : b, "POST", "/v1/graphs/open.1/run/degree?expires_in=1d", NULL), 200);
    assert_status(send_as(a, "DELETE", "/v1/graphs/open.1?jobs=true", NULL), 403);
    assert_json(send_as(a, "DELETE", "/v1/jobs?graph=g", NULL), "deleted", "0");
    assert_json(send_as(a, "DELETE", "/v1/jobs?state=succeeded", NULL), "deleted", "1");
    assert_json(send_as(b, "GET", "/v1/jobs", NULL), "total", "1");
    assert_json(send_as(OPERATOR, "GET", "/v1/jobs", NULL), "total", "9");
}

API_TESTS(API_TEST(graphs_and_jobs_show_their_bytes), API_TEST(a_job_expires_on_request_even_over_a_restart),
          API_TEST(a_model_that_expires_stands_in_for_no_other), API_TEST(keep_jobs_takes_those_without_a_name),
          API_TEST(jobs_are_deleted_by_their_filters), API_TEST(deleting_the_running_jobs_spares_the_queue),
          API_TEST(a_repeated_deletion_spares_later_jobs), API_TEST(pages_hold_while_jobs_come_and_go),
          API_TEST(a_team_lists_and_deletes_only_its_own))
