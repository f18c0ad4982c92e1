/* deploy/nginx.conf in a real nginx, on loopback. Only its addresses and its certificate's files are changed. */
#include <arpa/inet.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/api.h"

#define TOKEN "Authorization: Bearer secret"

static struct {
    pid_t pid;
    int port;
    char log[96];
} nginx;

static int free_port(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    int s = socket(AF_INET, SOCK_STREAM, 0);
    require(bind(s, (struct sockaddr *)&address, sizeof address) == 0 &&
                getsockname(s, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0,
            "no port is free");
    close(s);
    return ntohs(address.sin_port);
}

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    require(at, "the recipe has no '%s'", old);
    return text_of("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const char *in_folder(const char *name) {
    return text_of("%s/%s", the_daemon.folder, name);
}

static const reply *proxied(request r) {
    test_daemon direct = the_daemon;
    the_daemon.port = nginx.port;
    the_daemon.certificate = in_folder("cert.pem");
    const reply *answer = send_request(r);
    the_daemon = direct;
    return answer;
}

static void stop_nginx(void) {
    if (nginx.pid)
        end_process(nginx.pid, SIGTERM, nginx.log);
    nginx.pid = 0;
}

/* As one process, with all its files in the test's folder, so that any user can run it. */
static void start_nginx(const char *server) {
    stop_nginx();
    const char *configuration = write_file(
        "nginx.conf", text_of("daemon off; master_process off; pid nginx.pid; events {}\n"
                              "http { access_log off; client_body_temp_path body; proxy_temp_path proxy;\n"
                              "fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;\n%s}\n",
                              server));
    strcpy(nginx.log, in_folder("nginx.log"));
    nginx.pid = spawn_command(text_of("%s -p %s -c %s -e stderr",
                                      access("/usr/sbin/nginx", X_OK) == 0 ? "/usr/sbin/nginx" : "nginx",
                                      the_daemon.folder, configuration),
                              nginx.log);
    for (int waited = 0; proxied((request){"GET", "/healthz"})->status != 200; waited += 10, usleep(10000))
        require(waited < 30000, "nginx did not start: %s", read_file(nginx.log, NULL));
}

static void start_recipe(void) {
    const char *recipe = read_file("deploy/nginx.conf", NULL);
    recipe = replaced(recipe, "listen 443", text_of("listen 127.0.0.1:%d", nginx.port = free_port()));
    recipe = replaced(recipe, "127.0.0.1:8470", text_of("127.0.0.1:%d", the_daemon.port));
    recipe = replaced(recipe, "/etc/ssl/certs/edgewise.pem", in_folder("cert.pem"));
    start_nginx(replaced(recipe, "/etc/ssl/private/edgewise.key", in_folder("key.pem")));
}

static void start_stock_proxy(void) {
    nginx.port = free_port();
    start_nginx(text_of("server { listen 127.0.0.1:%d ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;\n"
                        "location / { proxy_pass http://127.0.0.1:%d; } }",
                        nginx.port, the_daemon.port));
}

/* The daemon itself, beside the proxy. */
static const reply *direct(const char *method, const char *path) {
    return send_request((request){method, path, .headers = {TOKEN}});
}

static void await_text_at(const char *path, const char *text) {
    for (int waited = 0; !strstr(direct("GET", path)->body, text); waited += 10, usleep(10000))
        require(waited < 60000, "%s never had '%s'", path, text);
}

static void no_proxy_opens_up_a_daemon_without_a_token(void **state) {
    make_certificate();
    make_slow_graph();
    start_stock_proxy();
    assert_problem(proxied((request){"DELETE", "/v1/graphs/karate"}), 403, "forbidden", "--token-file");
    start_recipe();
    assert_problem(proxied((request){"DELETE", "/v1/graphs/karate"}), 403, "forbidden", "--token-file");
}

static void the_token_and_the_headers_pass(void **state) {
    restart_daemon(SIGTERM, text_of("--threads 1 --max-upload 4M --token-file %s", write_file("token", "secret")));
    start_recipe();
    assert_status(proxied((request){"GET", "/v1/graphs"}), 401);
    const char *path = "/v1/graphs/karate/export?around=1&max_nodes=3";
    assert_status(proxied((request){"GET", text_of("/v1/graphs/karate/nodes?search=%020000d", 1), .headers = {TOKEN}}),
                  200);
    const reply *r = assert_status(proxied((request){"GET", path, .headers = {TOKEN}}), 200);
    assert_contains(header_in(r, "edgewise-notes"), "cut off");
    assert_string_equal(header_in(r, "etag"), header_in(direct("GET", path), "etag"));
}

static void two_teams_share_the_proxy(void **state) {
    const char *teams[2];
    for (int i = 0; i < 2; i++) {
        const char *path = text_of("/v1/tokens?name=t%d&access=write&prefix=t%d.", i, i);
        teams[i] = text_of("Authorization: Bearer %s",
                           string_in(proxied((request){"POST", path, .headers = {TOKEN}}), "token"));
    }
    const reply *r = proxied((request){"PUT", "/v1/graphs/t0.g", "1 2\n", .headers = {teams[0], "X-Request-Id: r1"}});
    assert_string_equal(header_in(assert_status(r, 201), "x-request-id"), "r1");
    assert_status(proxied((request){"GET", "/v1/graphs/t0.g", .headers = {teams[1]}}), 404);
    assert_status(proxied((request){"DELETE", "/v1/tokens/t0", .headers = {TOKEN}}), 204);
    assert_status(proxied((request){"GET", "/v1/graphs/t0.g", .headers = {teams[0]}}), 401);
}

static void large_files_pass_both_ways(void **state) {
    const reply *file = direct("GET", "/v1/graphs/slow/edges?format=csv");
    assert_in_range(file->size, 2 << 20, 4 << 20);
    assert_status(proxied((request){"PUT", "/v1/graphs/copy", file->body, .headers = {TOKEN}}), 201);
    const reply *copy = proxied((request){"GET", "/v1/graphs/copy/edges?format=csv", .headers = {TOKEN}});
    assert_true(copy->status == 200 && strcmp(copy->body, file->body) == 0);
    const char *twice = text_of("%s%s", file->body, file->body);
    assert_problem(
        proxied((request){"PUT", "/v1/graphs/copy", twice, .headers = {TOKEN, "Transfer-Encoding: chunked"}}), 413,
        "too_large", "--max-upload");
}

/* A client of the proxy that goes on beside the test, and writes what it gets to a file. */
static pid_t start_curl(const char *options, const char *path, const char *file) {
    const char *settings = write_file("curlrc", "header = \"" TOKEN "\"\nnoproxy = \"*\"\nsilent\nno-buffer\n");
    return spawn_command(text_of("curl -q -K %s --cacert %s %s https://127.0.0.1:%d%s", settings, in_folder("cert.pem"),
                                 options, nginx.port, path),
                         in_folder(file));
}

static void clients_of_http_1_0_are_refused(void **state) {
    pid_t client = start_curl("--http1.0 --no-alpn", "/v1/graphs/slow/edges", "old");
    await_text(in_folder("old"), "505 HTTP Version Not Supported");
    waitpid(client, NULL, 0);
}

static void an_upload_arrives_while_it_is_sent(void **state) {
    pid_t client = start_curl(text_of("--limit-rate 1k -T %s", write_file("slow.txt", text_of("%900000s", ""))),
                              "/v1/graphs/never", "upload");
    await_text_at("/metrics", "\nedgewise_requests_in_progress 2\n");
    end_process(client, SIGKILL, in_folder("upload"));
    await_text_at("/metrics", "\nedgewise_requests_in_progress 1\n");
    assert_status(direct("GET", "/v1/graphs/never"), 404);
}

static void events_come_at_once_and_a_run_ends_with_its_client(void **state) {
    pid_t runner = start_curl("-X POST", SLOW_RUN, "run");
    await_text_at("/v1/jobs", "\"running\"");
    const char *job = text_of("/v1/jobs/%s", string_in(direct("GET", "/v1/jobs"), "jobs.0.id"));
    pid_t watcher = start_curl("", text_of("%s/events", job), "events");
    await_text(in_folder("events"), "\"state\":\"running\"");
    end_process(runner, SIGKILL, in_folder("run"));
    await_text(in_folder("events"), "\"state\":\"cancelled\"");
    end_process(watcher, SIGKILL, in_folder("events"));
}

/* Stock nginx speaks HTTP/1.0 to the daemon, so only a reset tells it that a reply is not whole. */
static void a_crash_is_an_error_even_behind_a_stock_proxy(void **state) {
    int status;
    start_stock_proxy();
    const char *job = header_in(direct("POST", SLOW_RUN "?wait=0"), "location");
    pid_t watcher = start_curl("", text_of("%s/events", job), "cut");
    await_text(in_folder("cut"), "data: ");
    restart_daemon(SIGKILL, "");
    waitpid(watcher, &status, 0);
    assert_int_not_equal(status, 0);
    stop_nginx();
}

API_TESTS(API_TEST(no_proxy_opens_up_a_daemon_without_a_token), API_TEST(the_token_and_the_headers_pass),
          API_TEST(two_teams_share_the_proxy), API_TEST(large_files_pass_both_ways),
          API_TEST(clients_of_http_1_0_are_refused), API_TEST(an_upload_arrives_while_it_is_sent),
          API_TEST(events_come_at_once_and_a_run_ends_with_its_client),
          API_TEST(a_crash_is_an_error_even_behind_a_stock_proxy))
