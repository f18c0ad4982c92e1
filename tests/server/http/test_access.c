/* The loopback rules, tokens, CORS and TLS. */
#include <signal.h>
#include <sys/stat.h>

#include "tests/support/api.h"

#define WRITER "Authorization: Bearer write-secret"
#define READER "Authorization: Bearer read-secret"
#define DASHBOARD "Origin: https://dash.example"

static const reply *ask(const char *method, const char *path, const char *header) {
    return send_request((request){method, path, .headers = {header}});
}

static void without_a_token_only_local_programs_are_served(void **state) {
    const char *refused[] = {"Host: attacker.example",           "Host: localhost.attacker.example",
                             "Host: 127.0.0.1.attacker.example", "X-Forwarded-For: 192.0.2.1",
                             "Forwarded: for=192.0.2.1",         "Origin: null",
                             "Origin: http://127.0.0.1:1",       DASHBOARD};
    const char *served[] = {"Host: localhost:8470", "Host: [::1]:8470",
                            text_of("Origin: http://127.0.0.1:%d", the_daemon.port)};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_problem(ask("DELETE", "/v1/graphs/karate", refused[i]), 403, "forbidden", "");
    for (size_t i = 0; i < sizeof served / sizeof *served; i++)
        assert_status(ask("GET", "/v1/graphs/karate", served[i]), 200);
    struct stat folder;
    assert_int_equal(stat(text_of("%s/data", the_daemon.folder), &folder), 0);
    assert_int_equal(folder.st_mode & 0777, 0700);
}

static void listed_origins_may_read_replies(void **state) {
    restart_daemon(SIGTERM, "--cors-origin https://other.example --cors-origin https://dash.example/");
    const reply *r = assert_status(ask("OPTIONS", "/v1/graphs/g?directed=true", DASHBOARD), 204);
    assert_contains(header_in(r, "access-control-allow-methods"), "PUT");
    assert_contains(header_in(r, "access-control-allow-headers"), "Authorization");
    r = assert_status(ask("GET", "/v1/graphs/nothing", DASHBOARD), 404);
    assert_string_equal(header_in(r, "access-control-allow-origin"), "https://dash.example");
    assert_string_equal(header_in(r, "access-control-expose-headers"),
                        "Location, ETag, Retry-After, Edgewise-Job, Edgewise-Notes, X-Request-Id");
    r = assert_status(ask("OPTIONS", "/v1/graphs", "Origin: https://dash.example.org"), 403);
    assert_null(json_object_get(r->headers, "access-control-allow-origin"));
}

static void each_token_allows_what_it_should(void **state) {
    restart_daemon(SIGTERM, text_of("--token-file %s --read-token-file %s --cors-origin https://dash.example",
                                    write_file("write", "write-secret\n"), write_file("read", "read-secret\r\n")));
    const char *wrong[] = {NULL, "Authorization: Bearer write-secre", "Authorization: Bearer write-secrets",
                           "Authorization: Bearer ", "Authorization: Basic write-secret"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_string_equal(header_in(assert_problem(ask("GET", "/v1/graphs", wrong[i]), 401, "unauthorized", "token"),
                                      "www-authenticate"),
                            "Bearer");
    assert_status(GET("/metrics"), 401);
    assert_status(GET("/v1/nothing"), 401);
    assert_status(ask("GET", "/healthz", "Host: edgewise.example"), 200);
    assert_status(ask("OPTIONS", "/v1/graphs", DASHBOARD), 204);

    assert_status(ask("POST", "/v1/graphs/karate/run/degree", READER), 200);
    assert_status(ask("POST", "/v1/graphs/karate/run/node_classification", READER), 200);
    assert_json(ask("GET", "/v1/jobs", READER), "total", "0");
    const char *writes[][2] = {{"POST", "/v1/graphs/karate/run/degree?name=mine"},
                               {"POST", "/v1/jobs"},
                               {"PUT", "/v1/graphs/g"},
                               {"POST", "/v1/graphs/karate/edges"},
                               {"POST", "/v1/graphs/g/generate"},
                               {"POST", "/v1/jobs/any/cancel"},
                               {"DELETE", "/v1/graphs/karate"},
                               {"GET", "/work/bundle"}};
    for (size_t i = 0; i < sizeof writes / sizeof *writes; i++)
        assert_problem(ask(writes[i][0], writes[i][1], READER), 403, "forbidden", "read token");
    assert_status(ask("POST", "/v1/graphs/karate/run/degree?name=mine", WRITER), 200);
    assert_status(ask("GET", "/v1/graphs?token=write-secret", WRITER), 400);
    assert_null(strstr(read_file(text_of("%s/log", the_daemon.folder), NULL), "secret"));
}

static void a_missing_token_is_made_and_kept(void **state) {
    const char *flags = text_of("--read-token-file %s/read", the_daemon.folder),
               *file = text_of("%s/data/token", the_daemon.folder);
    restart_daemon(SIGTERM, flags);
    const char *token = text_of("%.52s", read_file(file, NULL)),
               *log = read_file(text_of("%s/log", the_daemon.folder), NULL), *output;
    assert_contains(log, file);
    assert_null(strstr(log, token));
    restart_daemon(SIGTERM, flags);
    assert_status(ask("DELETE", "/v1/jobs/mine", text_of("Authorization: Bearer %s", token)), 204);
    assert_int_equal(run_program(text_of("--data %s/other --listen 127.0.0.1:0 --token-file %s", the_daemon.folder,
                                         write_file("empty", "\n")),
                                 &output),
                     2);
    assert_contains(output, "must hold one token");
}

static void tls_serves_uploads_and_streams(void **state) {
    make_certificate();
    restart_daemon(SIGTERM,
                   text_of("--tls-cert %s/cert.pem --tls-key %s/key.pem", the_daemon.folder, the_daemon.folder));
    assert_int_equal(GET("/healthz")->status, 0);
    the_daemon.certificate = text_of("%s/cert.pem", the_daemon.folder);
    assert_status(POST(NULL, "/v1/graphs/big/generate?model=erdos_renyi&nodes=10000&edges=50000"), 201);
    assert_json(PUT(GET("/v1/graphs/big/edges?format=csv")->body, "/v1/graphs/copy"), "edges", "50000");
    the_daemon.certificate = NULL;
}

API_TESTS(API_TEST(without_a_token_only_local_programs_are_served), API_TEST(listed_origins_may_read_replies),
          API_TEST(each_token_allows_what_it_should), API_TEST(a_missing_token_is_made_and_kept),
          API_TEST(tls_serves_uploads_and_streams))
