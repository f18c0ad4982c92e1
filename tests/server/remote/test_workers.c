/* A real NATS server and real workers, on loopback. */
#include <arpa/inet.h>
#include <dirent.h>
#include <nats/nats.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/teams.h"

#define SHARDED "\"algorithm\": \"betweenness\", \"graph\": \"medium\""

static pid_t nats, workers[2];
static int nats_port;
static char daemon_flags[256];

static const char *log_of(const char *name, int number) {
    return text_of("%s/%s%d.log", the_daemon.folder, name, number);
}

/* Each start has an empty store, so every message is lost with a restart. */
static void start_nats(const char *flags) {
    static int starts;
    const char *log = log_of("nats", ++starts);
    nats = spawn_command(
        text_of("/usr/sbin/nats-server -js -a 127.0.0.1 -p %d -sd %s/nats%d --user edge --pass nats-secret %s",
                nats_port ? nats_port : -1, the_daemon.folder, starts, flags),
        log);
    nats_port = (int)strtol(await_text(log, "client connections on 127.0.0.1:"), NULL, 10);
    await_text(log, "Server is ready");
}

static void start_worker_with(int i, const char *flags) {
    unlink(log_of("worker", i));
    workers[i] = spawn_program(text_of("worker --threads 1 %s", flags), log_of("worker", i));
    await_text(log_of("worker", i), "connected to NATS");
}

static void start_worker(int i) {
    start_worker_with(i, text_of("--nats nats://edge:nats-secret@127.0.0.1:%d --server http://127.0.0.1:%d/", nats_port,
                                 the_daemon.port));
}

static void stop_worker(int i, int signal) {
    end_process(workers[i], signal, log_of("worker", i));
    assert_null(strstr(read_file(log_of("worker", i), NULL), "secret"));
}

static const char *submit(const char *members) {
    return text_of("/v1/jobs/%s", string_in(assert_status(POST(text_of("{%s}", members), "/v1/jobs"), 202), "id"));
}

/* The rows, summary and notes, which follow the job's id. */
static const char *result_text(const reply *r) {
    return strchr(assert_status(r, 200)->body, ',');
}

static const char *local_result(const char *path) {
    return result_text(send_request((request){"POST", path, .headers = {"Cache-Control: no-cache"}}));
}

static void check_sharded(const char *job) {
    assert_true(
        strcmp(result_text(GET("%s/result?wait=200", job)), local_result("/v1/graphs/medium/run/betweenness")) == 0);
}

static void a_job_waits_for_a_worker(void **state) {
    start_nats("");
    snprintf(daemon_flags, sizeof daemon_flags, "--nats nats://edge:nats-secret@127.0.0.1:%d --listen 127.0.0.1:%d",
             nats_port, the_daemon.port);
    restart_daemon(SIGTERM, daemon_flags);
    const char *job = submit("\"algorithm\": \"degree\", \"graph\": \"karate\"");
    assert_json(GET("%s?wait=0.3", job), "waiting_for", "'worker'");
    assert_json(GET("/v1/jobs/%s", header_in(POST(NULL, "/v1/graphs/karate/run/degree"), "edgewise-job")), "ran_on",
                "['local']");
    start_worker(0);
    assert_contains(string_in(GET("%s?wait=60", job), "ran_on.0"), text_of(":%d", workers[0]));
    assert_json(GET("%s/result?node=34", job), "rows.0.degree", "17");
}

static void a_worker_reports_its_phase(void **state) {
    const char *job = submit("\"algorithm\": \"gcn\", \"graph\": \"karate\", \"params\": {\"epochs\": 100000, "
                             "\"patience\": 0, \"hidden\": 1024}");
    await_field(job, "phase", "training");
    assert_json(POST(NULL, "%s/cancel", job), "phase", "null");
}

typedef struct {
    const char *run, *remote;
} comparison;

/* Models are stored even without a name, so the local results come from a start without --nats. */
static void every_algorithm_gives_the_local_bytes(void **state) {
    static comparison comparisons[128];
    size_t count = 0, i;
    const json_t *algorithm, *algorithms = json_at(GET("/v1/algorithms"), "algorithms");
    const char *members = "";
    for (int m = 0; m < 24; m++)
        members = text_of("%s%s{\"id\": %d, \"label\": %d, \"edges\": [[1, 2], [2, 3], [3, 4], [4, %d]]}", members,
                          m ? "," : "", m, m % 2, m % 2 ? 1 : 5);
    assert_status(PUT(text_of("{\"members\": [%s]}", members), "/v1/graphs/shapes"), 201);
    assert_status(PUT("source,target,time,label\na,b,1,0\nc,b,2,1\nb,d,3,0\n", "/v1/graphs/tasks?directed=true"), 201);
    start_worker(1);
    assert_status(POST(NULL, "/v1/graphs/karate/run/gcn?name=trained&epochs=5"), 200);
    json_array_foreach(algorithms, i, algorithm) {
        const char *name = json_string_value(json_object_get(algorithm, "name")),
                   *example = json_string_value(json_object_get(algorithm, "example"));
        bool collection = strcmp(json_string_value(json_object_get(algorithm, "group")), "graphs") == 0;
        bool ordered = strcmp(name, "topological_order") == 0 || strcmp(name, "edge_classification") == 0;
        const char *graph = collection ? "shapes" : ordered ? "tasks" : "karate";
        const char *run = text_of("/v1/graphs/%s/run/%s?%s", graph, name,
                                  strcmp(name, "predict") == 0 ? "model=trained"
                                  : example                    ? example
                                                               : "");
        comparisons[count++] = (comparison){run, result_text(POST(NULL, "%s&name=%s", run, name))};
        assert_string_not_equal(string_in(GET("/v1/jobs/%s", name), "ran_on.0"), "local");
    }
    const char *inline_features =
        "/v1/graphs/karate/run/kmeans?k=2&features=[%7B%22job%22:%22deepwalk%22%7D,%22pagerank%22]";
    comparisons[count++] = (comparison){inline_features, result_text(POST(NULL, "%s&name=inline", inline_features))};
    const char *const warm[] = {"leiden?init=leiden", "layout?init=layout", "deepwalk?dimensions=8&init=deepwalk"};
    for (i = 0; i < sizeof warm / sizeof *warm; i++) {
        const char *run = text_of("/v1/graphs/karate/run/%s", warm[i]);
        comparisons[count++] = (comparison){run, result_text(POST(NULL, "%s&name=warm%zu", run, i))};
    }
    restart_daemon(SIGTERM, text_of("--listen 127.0.0.1:%d", the_daemon.port));
    for (i = 0; i < count; i++)
        require(strcmp(local_result(comparisons[i].run), comparisons[i].remote) == 0, "%s differs", comparisons[i].run);
    restart_daemon(SIGTERM, daemon_flags);
}

static void a_worker_reads_new_edges_as_the_file_was(void **state) {
    assert_status(PUT("source,target,time,label\n1,1,30/01/2024,0\n2,1,30/01/2024,1\n1,2,31/01/2024,0\n",
                      "/v1/graphs/cards?source_type=card&target_type=shop"),
                  201);
    assert_status(POST(NULL, "/v1/graphs/cards/run/edge_classification?name=cards"), 200);
    assert_status(POST("source,target,time\n1,1,01/02/2024\n", "/v1/graphs/cards/edges"), 200);
    const reply *r =
        POST("{\"edges\": [{\"source\": 1, \"target\": 1, \"time\": \"02/02/2024\"}]}",
             "/v1/graphs/cards/run/predict?model=cards&output=features&edge_filter=label+IS+NULL&name=new");
    assert_json(assert_status(r, 200), "rows.0.pair_count", "1");
    assert_json(r, "rows.0.pair_idle", "86400");
    assert_string_not_equal(string_in(GET("/v1/jobs/new"), "ran_on.0"), "local");
}

static void shards_add_up_to_the_local_bytes(void **state) {
    assert_status(POST(NULL, "/v1/graphs/medium/generate?model=watts_strogatz&nodes=4000&degree=2&rewire=0.2"), 201);
    check_sharded(submit(SHARDED));
    make_slow_graph();
    const char *job = text_of("/v1/jobs/%s", submit_slow_job());
    const reply *r;
    while (json_array_size(json_at(r = GET("%s?wait=0.05", job), "ran_on")) < 2 || number_in(r, "progress") == 0)
        assert_json(r, "error", "null");
    assert_json(POST(NULL, "%s/cancel", job), "state", "'cancelled'");
    check_sharded(submit(SHARDED)); /* the workers are free again */
}

static void failures_and_timeouts_come_back(void **state) {
    assert_problem(POST(NULL, SLOW_RUN "?name=late&timeout=0.3"), 422, "timeout", "timeout");
    assert_status(PUT("source,target,weight\na,b,-1\n", "/v1/graphs/negative"), 201);
    assert_problem(POST(NULL, "/v1/graphs/negative/run/degree?name=refused"), 422, "invalid_input", "'a' to 'b'");
}

/* The workers are frozen so that the restart finds the job unfinished. */
static void jobs_finish_after_a_restart_of_either_server(void **state) {
    for (int daemon = 0; daemon < 2; daemon++) {
        kill(workers[0], SIGSTOP);
        kill(workers[1], SIGSTOP);
        const char *job = submit(SHARDED);
        assert_json(GET("%s?wait=0.2", job), "state", "'queued'");
        if (daemon) {
            restart_daemon(SIGKILL, daemon_flags);
        } else {
            end_process(nats, SIGKILL, "/dev/null");
            start_nats("");
        }
        kill(workers[0], SIGCONT);
        kill(workers[1], SIGCONT);
        check_sharded(job);
    }
}

static void await_workers(const char *job, size_t count) {
    for (int waited = 0; json_array_size(json_at(GET("%s?wait=0.02", job), "ran_on")) < count; waited += 20)
        require(waited < 15000, "no worker took it within 15 seconds");
}

static void a_dead_workers_job_goes_to_another(void **state) {
    stop_worker(1, SIGTERM);
    const char *job = submit("\"algorithm\": \"closeness\", \"graph\": \"slow\"");
    await_workers(job, 1);
    start_worker(1);
    stop_worker(0, SIGKILL);
    time_t killed = time(NULL);
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    await_field(job, "ran_on.0", text_of("%.52s:%d", host, workers[1]));
    assert_true(time(NULL) - killed <= 15);
    assert_status(DELETE("%s", job), 204);
}

/* The query with which the test plays a worker. */
static const char *as_worker(int shard) {
    const char *version;
    run_program("--version", &version);
    return text_of("build=%.12s&worker=test&shard=%d", strstr(version, "build ") + 6, shard);
}

/* Three workers fall silent at once, as in an outage, and then two more on the first shard. */
static void a_shard_that_kills_three_workers_fails_its_job(void **state) {
    stop_worker(1, SIGTERM);
    const char *id = submit_slow_job(), *job = text_of("/v1/jobs/%s", id);
    for (int round = 0; round < 3; round++) {
        await_field(job, "state", "queued");
        for (int shard = 0; shard < (round == 0 ? 3 : 1); shard++)
            assert_json(POST(NULL, "/work/%s/claim?%s", id, as_worker(shard)), "algorithm", "'betweenness'");
    }
    assert_contains(string_in(GET("%s?wait=60", job), "error.detail"), "three times");
}

/* The test plays the worker. */
static void what_a_worker_sends_is_checked(void **state) {
    const char *job = submit("\"algorithm\": \"degree\", \"graph\": \"karate\"") + strlen("/v1/jobs/");
    const char *as = as_worker(0);
    assert_problem(POST(NULL, "/work/%s/claim?build=other&worker=test&shard=0", job), 412, "precondition_failed",
                   "same");
    assert_json(POST(NULL, "/work/%s/claim?%s", job, as), "algorithm", "'degree'");
    assert_problem(POST("not a bundle", "/work/%s/result?%s", job, as), 422, "invalid_input", "bundle");

    const reply *sound = NULL;
    for (int id = 1; !sound || !memmem(sound->body, sound->size, "\"degree\"", 8); id++)
        sound = GET("/work/bundle?id=%d&prefix=table/&others=false", id);
    request deliver = {"POST", text_of("/work/%s/result?%s", job, as), sound->body, sound->size};
    char *first_node = sound->body + (8 + *(const uint64_t *)sound->body + 63) / 64 * 64;
    *first_node = 34;
    assert_problem(send_request(deliver), 422, "invalid_input", "out of range");
    *first_node = 0;
    assert_status(send_request(deliver), 204);
    const reply *once = GET("/v1/jobs/%s", job);
    assert_json(once, "ran_on", "['test']");
    assert_status(send_request(deliver), 204);
    assert_string_equal(GET("/v1/jobs/%s", job)->body, once->body);
}

/* Calls JetStream's API as an operator would, and gives its answer. */
static const char *ask_nats(const char *verb, const char *body) {
    natsConnection *connection;
    natsMsg *answer;
    assert_int_equal(natsConnection_ConnectTo(&connection, text_of("nats://edge:nats-secret@127.0.0.1:%d", nats_port)),
                     NATS_OK);
    assert_int_equal(natsConnection_RequestString(&answer, connection, text_of("$JS.API.%s", verb), body, 30000),
                     NATS_OK);
    const char *text = text_of("%s", natsMsg_GetData(answer));
    natsMsg_Destroy(answer);
    natsConnection_Destroy(connection);
    require(!strstr(text, "\"error\""), "%s", text);
    return text;
}

static const char *submit_published(void) {
    const char *job = submit("\"algorithm\": \"degree\", \"graph\": \"karate\"");
    while (strstr(ask_nats("STREAM.INFO.EDGEWISE", ""), "\"messages\":0,"))
        usleep(10000);
    return job;
}

/* The worker is frozen, and so stays connected without taking the job. */
static void jobs_finish_after_the_queue_is_deleted(void **state) {
    const char *const verbs[] = {"STREAM.PURGE.EDGEWISE", "CONSUMER.DELETE.EDGEWISE.workers", "STREAM.DELETE.EDGEWISE"};
    ask_nats(verbs[0], "");
    start_worker(0);
    for (int i = 0; i < 3; i++) {
        kill(workers[0], SIGSTOP);
        const char *job = submit_published();
        ask_nats(verbs[i], "");
        kill(workers[0], SIGCONT);
        assert_json(GET("%s?wait=60", job), "state", "'succeeded'");
    }
    stop_worker(0, SIGTERM);
}

static void add_consumer(const char *name) {
    ask_nats(text_of("CONSUMER.DURABLE.CREATE.EDGEWISE.%s", name),
             text_of("{\"stream_name\": \"EDGEWISE\", \"config\": {\"durable_name\": \"%s\", "
                     "\"ack_policy\": \"explicit\", \"ack_wait\": 9000000000, \"max_ack_pending\": 77}}",
                     name));
}

static void an_operators_consumer_is_left_alone(void **state) {
    start_worker(0); /* which has made the stream and its consumer, if they were missing, by the time it is connected */
    stop_worker(0, SIGTERM);
    ask_nats("CONSUMER.DELETE.EDGEWISE.workers", "");
    add_consumer("other");
    unlink(log_of("worker", 0));
    workers[0] =
        spawn_program(text_of("worker --nats nats://edge:nats-secret@127.0.0.1:%d --server http://127.0.0.1:%d",
                              nats_port, the_daemon.port),
                      log_of("worker", 0));
    await_text(log_of("worker", 0), "not allowed on workqueue stream");
    stop_worker(0, SIGTERM);

    ask_nats("CONSUMER.DELETE.EDGEWISE.other", "");
    add_consumer("workers");
    start_worker(0);
    assert_json(GET("%s?wait=60", submit("\"algorithm\": \"degree\", \"graph\": \"karate\"")), "state", "'succeeded'");
    assert_contains(ask_nats("CONSUMER.INFO.EDGEWISE.workers", ""), "\"max_ack_pending\":77");
    stop_worker(0, SIGTERM);
}

/* The proxy is a socket that only listens. */
static void a_worker_uses_a_proxy_only_if_asked(void **state) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    struct pollfd proxy = {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN};
    assert_true(bind(proxy.fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(proxy.fd, 4) == 0 &&
                getsockname(proxy.fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    const char *url = text_of("http://127.0.0.1:%d", ntohs(address.sin_port));
    const char *flags =
        text_of("--nats nats://edge:nats-secret@127.0.0.1:%d --server http://127.0.0.1:%d", nats_port, the_daemon.port);
    workers[0] = spawn_command(text_of("env http_proxy=%s all_proxy=%s no_proxy= NO_PROXY= %s worker %s", url, url,
                                       getenv("TEST_PROGRAM"), flags),
                               log_of("worker", 0));
    assert_json(GET("%s?wait=60", submit("\"algorithm\": \"degree\", \"graph\": \"karate\"")), "state", "'succeeded'");
    assert_int_equal(poll(&proxy, 1, 0), 0);
    stop_worker(0, SIGTERM);

    start_worker_with(0, text_of("%s --proxy %s", flags, url));
    const char *job = submit("\"algorithm\": \"degree\", \"graph\": \"karate\"");
    assert_int_equal(poll(&proxy, 1, 60000), 1);
    close(proxy.fd);
    stop_worker(0, SIGTERM);
    assert_status(DELETE("%s", job), 204);
}

/* The kernel may hand a second SIGTERM to any thread that does not block it. */
static void signal_every_thread(pid_t pid) {
    DIR *threads = opendir(text_of("/proc/%d/task", pid));
    require(threads, "cannot list the threads of %d", pid);
    for (const struct dirent *thread; (thread = readdir(threads));)
        if (*thread->d_name != '.')
            tgkill(pid, (pid_t)strtol(thread->d_name, NULL, 10), SIGTERM);
    closedir(threads);
}

static void further_stop_signals_do_no_harm(void **state) {
    start_worker(0);
    signal_every_thread(workers[0]);
    stop_worker(0, SIGTERM);
    signal_every_thread(the_daemon.pid);
    restart_daemon(SIGTERM, daemon_flags);
}

static const char *submit_as(const char *token, const char *query) {
    return text_of("/v1/jobs/%s", string_in(send_as(token, "POST", text_of("/v1/jobs?%s", query), NULL), "id"));
}

static void limits_and_turns_hold_on_workers(void **state) {
    const char *limits[] = {"", "'running_jobs': 1", "'job_seconds': 0.2", "'job_memory': 100000"}, *teams[4],
               *flood[12];
    restart_with_token(SIGTERM, daemon_flags);
    for (int i = 0; i < 4; i++)
        teams[i] = make_token(
            text_of("'name': 't%d', 'access': 'write', 'prefix': 't%d.', 'read_prefixes': ['all.'], 'limits': {%s}", i,
                    i, limits[i]));
    assert_status(
        send_as(OPERATOR, "POST", "/v1/graphs/all.g/generate?model=erdos_renyi&nodes=20000&edges=60000", NULL), 201);
    for (int i = 0; i < 12; i++)
        flood[i] = submit_as(teams[0], "graph=all.g&algorithm=degree");
    const char *first = submit_as(teams[1], "graph=all.g&algorithm=degree");
    await_as(teams[1], first, "\"waiting_for\":\"worker\"");
    const char *second = submit_as(teams[1], "graph=all.g&algorithm=degree");
    await_as(teams[1], second, "\"waiting_for\":\"running_jobs\"");
    start_worker_with(
        0, text_of("--nats nats://edge:nats-secret@127.0.0.1:%d --server http://127.0.0.1:%d --token-file %s/token",
                   nats_port, the_daemon.port, the_daemon.folder));
    const char *turn = string_in(await_as(teams[1], first, "\"succeeded\""), "finished_at");
    assert_true(strcmp(turn, string_in(await_as(teams[0], flood[11], "\"succeeded\""), "finished_at")) < 0);
    await_as(teams[1], second, "\"succeeded\"");
    await_as(teams[3], submit_as(teams[3], "graph=all.g&algorithm=pagerank"), "job_memory");
    await_as(teams[2], submit_as(teams[2], "graph=all.g&algorithm=betweenness"), "job_seconds");
    stop_worker(0, SIGTERM);
}

static void workers_use_the_token_and_tls(void **state) {
    const char *folder = the_daemon.folder, *token = write_file("token", "token-secret\n");
    make_certificate();
    end_process(nats, SIGKILL, "/dev/null");
    start_nats(text_of("--tls --tlscert %s/cert.pem --tlskey %s/key.pem", folder, folder));
    const char *both = text_of("--nats tls://edge:nats-secret@localhost:%d --tls-ca %s/cert.pem", nats_port, folder);
    restart_daemon(SIGTERM, text_of("%s --token-file %s --tls-cert %s/cert.pem --tls-key %s/key.pem", both, token,
                                    folder, folder));
    the_daemon.certificate = text_of("%s/cert.pem", folder);
    request run = {"POST", "/v1/graphs/karate/run/degree?name=secure&wait=0",
                   .headers = {"Authorization: Bearer token-secret"}};
    assert_status(send_request(run), 202);
    start_worker_with(0, text_of("%s --server https://127.0.0.1:%d", both, the_daemon.port));
    await_text(log_of("worker", 0), "needs a token");
    stop_worker(0, SIGTERM);
    start_worker_with(0, text_of("%s --server https://127.0.0.1:%d --token-file %s", both, the_daemon.port, token));
    assert_json(send_request((request){"GET", "/v1/jobs/secure/result?wait=60", .headers = {run.headers[0]}}), "total",
                "34");
    assert_null(strstr(read_file(text_of("%s/log", folder), NULL), "secret"));
    the_daemon.certificate = NULL;
    stop_worker(0, SIGTERM);
    end_process(nats, SIGKILL, "/dev/null");
}

API_TESTS(API_TEST(a_job_waits_for_a_worker), API_TEST(a_worker_reports_its_phase),
          API_TEST(every_algorithm_gives_the_local_bytes), API_TEST(a_worker_reads_new_edges_as_the_file_was),
          API_TEST(shards_add_up_to_the_local_bytes), API_TEST(failures_and_timeouts_come_back),
          API_TEST(jobs_finish_after_a_restart_of_either_server), API_TEST(a_dead_workers_job_goes_to_another),
          API_TEST(a_shard_that_kills_three_workers_fails_its_job), API_TEST(what_a_worker_sends_is_checked),
          API_TEST(jobs_finish_after_the_queue_is_deleted), API_TEST(an_operators_consumer_is_left_alone),
          API_TEST(a_worker_uses_a_proxy_only_if_asked), API_TEST(further_stop_signals_do_no_harm),
          API_TEST(limits_and_turns_hold_on_workers), API_TEST(workers_use_the_token_and_tls))
