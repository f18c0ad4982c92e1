/* What one team can learn of another. The red team names the blue team's graphs and jobs in every place that the
 * OpenAPI document offers. Then those are deleted, and it asks again: the replies must be the same bytes. */
#include <ctype.h>
#include <signal.h>

#include "tests/support/teams.h"

enum { MAX_PROBES = 8192, JOBS = 5 };

static const char *red, *blue, *blue_jobs[JOBS];

typedef struct {
    const char *method, *path, *body, *header;
    bool names_one; /* it is sure to name a graph or job, so it must get 404 */
    const reply *first;
} probe;

static probe probes[MAX_PROBES];
static size_t probe_count;

static void add_probe(probe p) {
    require(probe_count < MAX_PROBES, "too many probes");
    probes[probe_count++] = p;
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static const char *with_names(const char *path, const char *graph, const char *job) {
    const char *open = strchr(path, '{');
    if (!open)
        return path;
    const char *name = open[1] == 'n' ? graph : open[1] == 'j' ? job : "degree";
    return text_of("%.*s%s%s", (int)(open - path), path, name, with_names(strchr(open, '}') + 1, graph, job));
}

static const json_t *item_of(const json_t *schema) {
    return json_object_get(schema, "items") ? json_object_get(schema, "items") : schema;
}

/* A value that lets a request get as far as binding its other parameters. */
static json_t *plausible(const char *name, const json_t *schema) {
    const json_t *item = item_of(schema);
    const char *kind = text_at(item, "x-kind"), *type = text_at(item, "type");
    if (json_object_get(item, "enum"))
        return json_incref(json_array_get(json_object_get(item, "enum"), 0));
    if (strcmp(text_at(schema, "x-kind"), "pairs") == 0)
        return json_pack("[[i, i]]", 1, 2);
    if (strcmp(type, "integer") == 0 || strcmp(type, "number") == 0 || strcmp(kind, "node") == 0)
        return json_integer(2);
    return json_string(strcmp(kind, "job") == 0                                         ? "red.model"
                       : strcmp(name, "graph") == 0                                     ? "red.g"
                       : strcmp(name, "algorithm") == 0 || strcmp(kind, "feature") == 0 ? "degree"
                       : strcmp(name, "sql") == 0                                       ? "SELECT 1"
                                                                                        : "label");
}

static const char *body_with(const json_t *schema, const char *name, json_t *value) {
    json_t *body = json_object(), *required;
    size_t i;
    json_array_foreach(json_object_get(schema, "required"), i, required) {
        const char *key = json_string_value(required);
        json_object_set_new(body, key, plausible(key, json_object_get(json_object_get(schema, "properties"), key)));
    }
    if (name)
        json_object_set_new(body, name, value);
    char *dumped = json_dumps(body, 0);
    const char *text = text_of("%s", dumped);
    free(dumped);
    json_decref(body);
    return text;
}

/* An algorithm declares which of its parameters name something. Of a route, any text is tried. */
static void probe_parameter(probe p, bool of_algorithm, const char *name, const json_t *schema, const json_t *body) {
    const char *kind = text_at(item_of(schema), "x-kind");
    bool feature = strcmp(kind, "feature") == 0, graph = strcmp(kind, "graph") == 0, job = strcmp(kind, "job") == 0;
    p.names_one = feature || graph || job;
    if (!p.names_one && (of_algorithm || strcmp(text_at(item_of(schema), "type"), "string") != 0))
        return;
    for (size_t i = 0; i <= JOBS; i++) {
        const char *target = i < JOBS ? blue_jobs[i] : "blue.g";
        probe named = p;
        if (body)
            named.body = body_with(body, name, feature ? json_pack("[{s:s}]", "job", target) : json_string(target));
        else
            named.path = text_of("%s?%s=%s", p.path, name, target);
        add_probe(named);
    }
    if (feature) { /* an item's own parameters */
        p.body = body_with(body, name,
                           json_pack("[{s:s, s:{s:s}}]", "algorithm", "pagerank", "params", "init", blue_jobs[0]));
        add_probe(p);
    }
}

static void probe_operation(const char *method, const char *path, const json_t *operation) {
    static const char *const headers[] = {NULL, "If-Match: 1", "If-None-Match: *", "Idempotency-Key: blue-key"};
    const json_t *content = json_object_get(json_object_get(operation, "requestBody"), "content"), *parameter;
    const json_t *body = json_object_get(json_object_get(content, "application/json"), "schema");
    bool of_algorithm = strncmp(text_at(operation, "operationId"), "run_", 4) == 0 && !strstr(path, "/degree");
    size_t names = strstr(path, "{job}") ? JOBS : 1, i;
    const char *name;
    if (!strchr(path, '{') && strcmp(method, "GET") == 0 && !strstr(path, "/events"))
        add_probe((probe){method, path});
    for (i = 0; (strstr(path, "{name}") || strstr(path, "{job}")) && i < names * (of_algorithm ? 1 : 4); i++)
        add_probe((probe){method, with_names(path, "blue.g", blue_jobs[i % names]),
                          body ? body_with(body, NULL, NULL) : NULL, headers[i / names]});

    probe own = {method, with_names(path, "red.g", "red.model")};
    json_array_foreach(json_object_get(operation, "parameters"), i, parameter) {
        if (!of_algorithm && strcmp(text_at(parameter, "in"), "query") == 0 && !strstr(path, "/events"))
            probe_parameter(own, false, text_at(parameter, "name"), json_object_get(parameter, "schema"), NULL);
    }
    json_object_foreach(json_object_get(body, "properties"), name, parameter) {
        probe_parameter(own, of_algorithm || strstr(path, "/degree"), name, parameter, body);
    }
}

static void probe_document(json_t *document) {
    const char *path, *method;
    json_t *operations, *operation;
    json_object_foreach(json_object_get(document, "paths"), path, operations) {
        json_object_foreach(operations, method, operation) {
            char *upper = (char *)text_of("%s", method);
            for (char *c = upper; *c; c++)
                *c = (char)toupper(*c);
            probe_operation(upper, path, operation);
        }
    }
}

static const char *run_as(const char *token, const char *graph, const char *run, long status) {
    const reply *r = send_as(token, "POST", text_of("/v1/graphs/%s/run/%s", graph, run), NULL);
    return header_in(assert_status(r, status), "edgewise-job");
}

static void copy_karate(const char *token, const char *graph) {
    const char *file = send_as(OPERATOR, "GET", "/v1/graphs/karate/export?format=graphml", NULL)->body;
    assert_status(send_request((request){"PUT", text_of("/v1/graphs/%s", graph), file, .headers = {token}}), 201);
}

static void make_teams(const char *suffix) {
    red =
        make_token(text_of("'name': 'red%s', 'access': 'write', 'prefix': 'red.', 'read_prefixes': ['all.']", suffix));
    blue = make_token(
        text_of("'name': 'blue%s', 'access': 'write', 'prefix': 'blue.', 'read_prefixes': ['all.']", suffix));
}

/* Blue has a job in each place where one can be: named, stored, in the cache, failed, and running. */
static void make_data(void) {
    copy_karate(OPERATOR, "all.g");
    copy_karate(red, "red.g");
    copy_karate(blue, "blue.g");
    assert_status(
        send_as(blue, "POST", "/v1/graphs/blue.slow/generate?model=erdos_renyi&nodes=100000&edges=300000", NULL), 201);
    run_as(red, "red.g", "node_classification?name=red.model&method=linear&features=degree", 200);
    run_as(blue, "blue.g", "pagerank?name=blue.ranks", 200);
    blue_jobs[0] = "blue.ranks";
    blue_jobs[1] = run_as(blue, "all.g", "node_classification?method=linear&features=degree", 200);
    blue_jobs[2] = run_as(blue, "all.g", "degree", 200);
    blue_jobs[3] = string_in(send_request((request){"POST", "/v1/jobs",
                                                    "{\"graph\": \"blue.slow\", \"algorithm\": \"betweenness\", "
                                                    "\"params\": {\"timeout\": 0.001}}",
                                                    .headers = {blue, "Idempotency-Key: blue-key"}}),
                             "id");
    await_as(blue, text_of("/v1/jobs/%s", blue_jobs[3]), "\"failed\"");
    blue_jobs[4] = run_as(blue, "blue.slow", "betweenness?wait=0&threads=1", 202);
}

static const reply *send_probe(const probe *p) {
    const reply *r = send_request((request){p->method, p->path, p->body, .headers = {red, p->header}});
    json_object_del(r->headers, "date");
    json_object_del(r->headers, "x-request-id");
    return r;
}

static void no_route_or_parameter_tells_of_another_team(void **state) {
    size_t named = 0, absent = 0;
    restart_with_token(SIGTERM, "--threads 2");
    make_teams("");
    make_data();
    probe_document(assert_status(send_as(red, "GET", "/openapi.json", NULL), 200)->json);
    const char *graphs = send_as(blue, "GET", "/v1/graphs", NULL)->body;
    for (probe *p = probes; p < probes + probe_count; p++) {
        p->first = send_probe(p);
        named += p->names_one;
        absent += p->first->status == 404;
        if (p->names_one && p->first->status != 404)
            fail_msg("%s %s %s got %s", p->method, p->path, p->body, p->first->body);
    }
    assert_true(named > 50 && absent > named + 100);
    assert_string_equal(send_as(blue, "GET", "/v1/graphs", NULL)->body, graphs);
    assert_json(send_as(blue, "GET", text_of("/v1/jobs/%s", blue_jobs[4]), NULL), "state", "'running'");

    for (size_t i = 0; i < JOBS; i++)
        assert_status(send_as(blue, "DELETE", text_of("/v1/jobs/%s", blue_jobs[i]), NULL), 204);
    assert_status(send_as(blue, "DELETE", "/v1/graphs/blue.g", NULL), 204);
    assert_status(send_as(blue, "DELETE", "/v1/graphs/blue.slow", NULL), 204);
    for (const probe *p = probes; p < probes + probe_count; p++) {
        const reply *r = send_probe(p);
        if (r->status != p->first->status || strcmp(r->body, p->first->body) != 0 ||
            !json_equal(r->headers, p->first->headers))
            fail_msg("%s %s %s got %.400s, and then %.400s", p->method, p->path, p->body, p->first->body, r->body);
    }
}

static void a_job_on_a_shared_graph_is_its_teams_alone(void **state) {
    make_teams("2");
    const char *runs[] = {"pagerank", "node_classification?method=linear&features=degree"};
    for (size_t i = 0; i < 2; i++) {
        const char *blues = run_as(blue, "all.g", runs[i], 200), *reds = run_as(red, "all.g", runs[i], 200);
        assert_string_not_equal(reds, blues);
        assert_string_equal(run_as(red, "all.g", runs[i], 200), reds);
        assert_status(send_as(red, "GET", text_of("/v1/jobs/%s/result", reds), NULL), 200);
        assert_status(send_as(OPERATOR, "GET", text_of("/v1/jobs/%s/result", reds), NULL), 200);
    }
    const char *publisher = make_token("'name': 'all', 'access': 'write', 'prefix': 'all.'");
    assert_json(send_as(publisher, "GET", "/v1/jobs", NULL), "total", "0");
    assert_json(send_as(red, "GET", "/v1/jobs?graph=all.g", NULL), "total", "1");
    assert_json(send_as(red, "GET", "/v1/graphs", NULL), "total", "2");
    assert_problem(send_as(red, "DELETE", "/v1/graphs/all.g", NULL), 403, "forbidden", "not write");
    assert_problem(send_as(red, "PUT", "/v1/graphs/all.new", "1 2\n"), 403, "forbidden", "not write");
    assert_problem(send_as(red, "PUT", "/v1/graphs/redder", "1 2\n"), 404, "not_found", "begin with 'red.'");
    assert_problem(send_as(red, "POST", "/v1/graphs/all.g/run/degree?name=all.x", NULL), 404, "not_found", "'red.'");
}

static void a_result_joins_no_graph_that_the_token_cannot_read(void **state) {
    make_teams("3");
    const char *narrow = make_token("'name': 'narrow', 'access': 'read', 'prefix': 'red.'");
    run_as(red, "all.g", "degree?name=red.degrees", 200);
    assert_status(send_as(red, "GET", "/v1/jobs/red.degrees/result?columns=node,label", NULL), 200);
    assert_status(send_as(narrow, "GET", "/v1/jobs/red.degrees/result", NULL), 200);
    assert_status(send_as(narrow, "GET", "/v1/jobs/red.degrees/result?columns=node,label", NULL), 400);
}

static void the_operators_job_is_a_teams_only_if_all_that_it_reads_is(void **state) {
    make_teams("4");
    copy_karate(blue, "blue.g");
    run_as(blue, "blue.g", "pagerank?name=blue.ranks", 200);
    static const struct {
        const char *run;
        long status;
    } cases[] = {{"core_number", 200},
                 {"degree?name=red.gift", 200},
                 {"degree?name=private", 404},
                 {"pagerank?init=blue.ranks", 404},
                 {"wl_kernel?against=blue.g", 404}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *path = text_of("/v1/jobs/%s", run_as(OPERATOR, "red.g", cases[i].run, 200));
        assert_status(send_as(red, "GET", path, NULL), cases[i].status);
        assert_status(send_as(blue, "GET", path, NULL), 404);
    }
}

static const reply *keyed(const char *token, const char *path, const char *body) {
    return send_request((request){"POST", path, body, .headers = {token, "Idempotency-Key: once"}});
}

static void idempotency_keys_are_per_prefix(void **state) {
    make_teams("5");
    const char *first = keyed(red, "/v1/graphs/red.g/edges", "1 99\n")->body;
    assert_status(keyed(blue, "/v1/jobs?graph=blue.g&algorithm=degree", NULL), 202);
    assert_status(keyed(OPERATOR, "/v1/graphs/all.g/edges", "1 99\n"), 200);
    make_teams("6");
    assert_string_equal(assert_status(keyed(red, "/v1/graphs/red.g/edges", "1 99\n"), 200)->body, first);
    assert_status(keyed(blue, "/v1/graphs/blue.g/edges", "1 99\n"), 409);
}

API_TESTS(API_TEST(no_route_or_parameter_tells_of_another_team), API_TEST(a_job_on_a_shared_graph_is_its_teams_alone),
          API_TEST(a_result_joins_no_graph_that_the_token_cannot_read),
          API_TEST(the_operators_job_is_a_teams_only_if_all_that_it_reads_is),
          API_TEST(idempotency_keys_are_per_prefix))
