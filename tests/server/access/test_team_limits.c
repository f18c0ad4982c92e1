/* The limits of tokens, and the turns that their jobs take. */
#include <signal.h>
#include <unistd.h>

#include "tests/support/teams.h"

static const char *team_token(const char *name, const char *prefix, const char *limits) {
    return make_token(text_of("'name': '%s', 'access': 'write', 'prefix': '%s', 'read_prefixes': ['all.'], "
                              "'limits': {%s}",
                              name, prefix, limits));
}

static const reply *generate(const char *token, const char *graph, int nodes) {
    return send_as(token, "POST",
                   text_of("/v1/graphs/%s/generate?model=erdos_renyi&nodes=%d&edges=%d", graph, nodes, 3 * nodes),
                   NULL);
}

/* Gives the job's path. */
static const char *submit(const char *token, const char *graph) {
    const reply *r = send_as(token, "POST", text_of("/v1/jobs?algorithm=betweenness&graph=%s", graph), NULL);
    return text_of("/v1/jobs/%s", string_in(assert_status(r, 202), "id"));
}

static void delete_job(const char *path) {
    assert_status(send_as(OPERATOR, "DELETE", path, NULL), 204);
}

static void running_jobs_are_counted_by_prefix_and_after_a_restart(void **state) {
    restart_with_token(SIGTERM, "--threads 1");
    assert_status(generate(OPERATOR, "all.slow", 100000), 201);
    assert_status(generate(OPERATOR, "all.small", 30), 201);
    const char *one = team_token("one", "a.", "'running_jobs': 1"), *two = team_token("two", "a.", "'running_jobs': 1");
    const char *slow = submit(one, "all.slow");
    await_as(one, slow, "\"running\"");
    const char *small = submit(two, "all.small");
    assert_json(send_as(one, "GET", small, NULL), "waiting_for", "'running_jobs'");
    assert_json(send_as(two, "POST", "/v1/graphs/all.small/run/degree?wait=0.05", NULL), "waiting_for",
                "'running_jobs'");
    assert_status(
        send_as(team_token("other", "b.", "'running_jobs': 1"), "POST", "/v1/graphs/all.small/run/degree", NULL), 200);

    assert_status(send_as(OPERATOR, "DELETE", "/v1/tokens/one", NULL), 204);
    restart_with_token(SIGKILL, "--threads 1 --workers 1");
    await_as(two, slow, "\"running\"");
    assert_json(send_as(two, "GET", small, NULL), "waiting_for", "'running_jobs'");
    delete_job(slow);
    await_as(two, small, "\"succeeded\"");
}

static void job_seconds_and_job_memory_are_named(void **state) {
    const char *brief = team_token("brief", "c.", "'job_seconds': 0.05");
    const char *path = "/v1/graphs/all.slow/run/betweenness";
    assert_problem(send_as(brief, "POST", path, "{'timeout': 600}"), 422, "timeout", "job_seconds, which is 0.05");
    assert_problem(send_as(brief, "POST", path, "{'timeout': 0.01}"), 422, "timeout", "its timeout");
    await_as(brief, submit(brief, "all.slow"), "job_seconds");

    const char *lean = team_token("lean", "d.", "'job_memory': 1000000");
    assert_problem(send_as(lean, "POST", "/v1/graphs/all.slow/run/pagerank", NULL), 413, "too_large",
                   "job_memory is 1000000");
    await_as(lean, submit(lean, "all.slow"), "job_memory");
    assert_status(send_as(lean, "POST", "/v1/graphs/all.small/run/pagerank", NULL), 200);
    assert_status(send_as(OPERATOR, "POST", "/v1/graphs/all.slow/run/pagerank?limit=1", NULL), 200);
}

static void the_jobs_of_a_prefix_share_job_memory(void **state) {
    restart_with_token(SIGTERM, "--threads 1");
    const reply *r = send_as(OPERATOR, "POST", "/v1/graphs/all.slow/run/betweenness?samples=32&limit=0", NULL);
    r = send_as(OPERATOR, "GET", text_of("/v1/jobs/%s", string_in(r, "job")), NULL);
    const char *limit = text_of("'job_memory': %.0f", 1.7 * number_in(r, "peak_bytes")); /* for one job, and not two */
    const char *token = team_token("m1", "m.", limit), *first = submit(token, "all.slow");
    const char *second = submit(team_token("m2", "m.", limit), "all.slow");
    await_as(token, second, "\"waiting_for\":\"memory\"");
    const char *others = submit(team_token("n", "n.", limit), "all.slow");
    await_as(OPERATOR, others, "\"running\"");
    assert_json(send_as(token, "GET", first, NULL), "state", "'running'");
    delete_job(first);
    await_as(token, second, "\"running\"");
    delete_job(second);
    delete_job(others);
    restart_with_token(SIGTERM, "--threads 1 --workers 1");
}

#define ENDLESS(union) "(WITH RECURSIVE c(x) AS (SELECT 1 " union " SELECT x + 1 FROM c) SELECT count(*) FROM c)"

static const char *in_url(const char *text) {
    const char *special = strpbrk(text, " +");
    return special ? text_of("%.*s%%%02X%s", (int)(special - text), text, *special, in_url(special + 1)) : text;
}

static void a_filter_outside_a_job_is_held_to_the_same_limits(void **state) {
    const char *token = team_token("j", "j.", "'job_seconds': 0.05"), *endless = in_url(ENDLESS("UNION ALL"));
    const char *before = assert_status(generate(token, "j.g", 30), 201)->body;
    static const char *const requests[][2] = {{"GET", "/nodes?row_filter"},
                                              {"GET", "/export?node_filter"},
                                              {"POST", "/run/degree?row_filter"},
                                              {"PUT", "?graph=j.g&edge_filter"}};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        assert_problem(send_as(token, requests[i][0], text_of("/v1/graphs/j.g%s=%s", requests[i][1], endless), NULL),
                       422, "timeout", "job_seconds");
    assert_problem(
        send_as(token, "POST", "/v1/graphs/j.g/remove", "{'matching': {'nodes': '" ENDLESS("UNION ALL") "'}}"), 422,
        "timeout", "job_seconds");
    assert_string_equal(send_as(token, "GET", "/v1/graphs/j.g", NULL)->body, before);
    assert_problem(send_as(team_token("k", "j.", "'job_memory': 1000000"), "GET",
                           text_of("/v1/graphs/j.g/nodes?row_filter=%s", in_url(ENDLESS("UNION"))), NULL),
                   413, "too_large", "job_memory");
}

static void a_filter_holds_up_only_its_own_graph_and_stops_with_its_client(void **state) {
    const char *body = "{\"matching\": {\"nodes\": \"" ENDLESS("UNION ALL") "\"}}";
    int client = raw_client(text_of("POST /v1/graphs/j.g/remove HTTP/1.1\r\nHost: localhost\r\n" OPERATOR
                                    "\r\nContent-Length: %zu\r\n\r\n%s",
                                    strlen(body), body));
    await_as(OPERATOR, "/metrics", "\nedgewise_requests_in_progress 2\n");
    for (int i = 0; i < 200; i++)
        assert_status(send_as(OPERATOR, "DELETE", text_of("/v1/graphs/absent%d", i), NULL), 404);
    close(client);
    await_as(OPERATOR, "/metrics", "\nedgewise_requests_in_progress 1\n");
    assert_json(send_as(OPERATOR, "GET", "/v1/graphs/j.g", NULL), "nodes", "30");
}

static void a_write_past_stored_bytes_changes_nothing(void **state) {
    const char *token = team_token("e1", "e.", "'stored_bytes': 100000");
    const char *before = assert_status(generate(token, "e.g", 2000), 201)->body;
    assert_problem(generate(token, "e.g", 20000), 507, "storage_full", "stored_bytes is 100000");
    assert_problem(generate(token, "e.g", 20000), 507, "storage_full", "at least"); /* before it takes any disk */
    assert_problem(generate(team_token("e2", "e.", "'stored_bytes': 100000"), "e.h", 2000), 507, "storage_full",
                   "stored_bytes");
    assert_problem(send_as(token, "POST", "/v1/graphs/all.slow/run/degree?name=e.big", NULL), 507, "storage_full",
                   "stored_bytes");
    assert_string_equal(send_as(token, "GET", "/v1/graphs/e.g", NULL)->body, before);
    assert_status(send_as(token, "POST", "/v1/graphs/all.slow/run/degree?limit=1", NULL), 200); /* it stores nothing */
    assert_contains(send_as(OPERATOR, "GET", "/metrics", NULL)->body, "edgewise_token_stored_bytes{token=\"e1\"} ");

    const char *over = team_token("e3", "e.", "'stored_bytes': 10"); /* it may still make room */
    assert_problem(send_as(over, "POST", "/v1/jobs?graph=e.g&algorithm=degree", NULL), 507, "storage_full",
                   "stored_bytes");
    assert_status(generate(over, "e.g", 1000), 200);
    assert_status(send_as(over, "DELETE", "/v1/graphs/e.g", NULL), 204);
    assert_status(generate(token, "e.h", 2000), 201);
}

static void what_others_store_under_a_prefix_counts(void **state) {
    const char *token = team_token("i", "i.", "'stored_bytes': 100000");
    assert_status(generate(token, "i.first", 10), 201);
    assert_status(generate(OPERATOR, "i.gift", 20000), 201);
    assert_status(generate(token, "i.second", 10), 507);
    assert_status(send_as(token, "DELETE", "/v1/graphs/i.gift", NULL), 204);
    assert_status(generate(token, "i.second", 10), 201);
    assert_status(send_as(OPERATOR, "POST", "/v1/graphs/all.slow/run/degree?name=i.job&limit=1", NULL), 200);
    assert_status(generate(token, "i.third", 10), 507);
}

static void tokens_take_turns(void **state) {
    const char *tokens[] = {team_token("f", "f.", ""), team_token("g", "g.", ""), team_token("h", "h.", "")};
    const char *blockers[] = {submit(tokens[0], "all.slow"), submit(tokens[1], "all.slow")}, *jobs[3][3];
    await_as(OPERATOR, "/metrics", "\nedgewise_jobs_running 2\n"); /* the second has the spare slot */
    for (size_t i = 0; i < 9; i++)
        jobs[i / 3][i % 3] = submit(tokens[i / 3], "all.slow");
    const char *late = submit(OPERATOR, "all.small");

    delete_job(blockers[1]); /* the spare slot goes round those who have none */
    await_as(OPERATOR, jobs[2][0], "\"running\"");
    delete_job(jobs[2][0]);
    for (size_t i = 0; i < 2; i++) {
        await_as(OPERATOR, jobs[1][i], "\"running\"");
        assert_json(send_as(OPERATOR, "GET", late, NULL), "state", "'succeeded'");
        assert_json(send_as(OPERATOR, "GET", jobs[2][i + 1], NULL), "waiting_for", "'turn'");
        delete_job(jobs[1][i]);
        await_as(OPERATOR, jobs[2][i + 1], "\"running\"");
        delete_job(jobs[2][i + 1]);
    }
    assert_json(send_as(OPERATOR, "GET", jobs[0][0], NULL), "waiting_for", "'turn'");
}

API_TESTS(API_TEST(running_jobs_are_counted_by_prefix_and_after_a_restart),
          API_TEST(job_seconds_and_job_memory_are_named), API_TEST(the_jobs_of_a_prefix_share_job_memory),
          API_TEST(a_filter_outside_a_job_is_held_to_the_same_limits),
          API_TEST(a_filter_holds_up_only_its_own_graph_and_stops_with_its_client),
          API_TEST(a_write_past_stored_bytes_changes_nothing), API_TEST(what_others_store_under_a_prefix_counts),
          API_TEST(tokens_take_turns))
