/* Flags, start and stop. */
#include <cblas.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/app/embed.h"
#include "server/app/log.h"
#include "server/errors/problem.h"
#include "server/graphs/write.h"
#include "server/http/http.h"
#include "server/remote/dispatch.h"
#include "server/remote/worker.h"

enum { STOP_SECONDS = 4 };

static void exit_at_once(int signal) {
    _exit(0);
}

static pthread_t main_thread;

/* OpenBLAS starts its threads before main() does, with no signal blocked. One of them may be handed a signal that is
 * meant for sigwait(), and by default that would kill the process. */
static void pass_to_main_thread(int signal) {
    pthread_kill(main_thread, signal);
}

/* Returns the signals that stop the daemon. They are blocked, in every thread that is started from here on. */
static sigset_t prepare_process(const ew_options *options) {
    if (options->json_log)
        ew_log_as_json();
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigaddset(&stop, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    main_thread = pthread_self();
    signal(SIGTERM, pass_to_main_thread);
    signal(SIGINT, pass_to_main_thread);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGALRM, exit_at_once);

    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    /* malloc keeps some tens of megabytes that were freed. That is faster, but would tell on a small budget. The roomy
     * thresholds are those at which the ones that glibc adjusts by itself stop rising. */
    bool roomy = ew_is_roomy(options->memory);
    mallopt(M_MMAP_THRESHOLD, roomy ? 32 << 20 : 128 << 10);
    mallopt(M_TRIM_THRESHOLD, roomy ? 64 << 20 : 1 << 20);
    if (!roomy)
        mallopt(M_ARENA_MAX, 2);
    setenv("TZ", "UTC0", 1); /* all times are UTC, so the C library need never look for another zone */
    openblas_set_num_threads(1);
    return stop;
}

static ew_status start(ew_task *t, ew_service *service) {
    const ew_options *o = service->options;
    EW_TRY(ew_context_open(t, o->memory, o->threads, service->ctx));
    EW_TRY(ew_context_open_store(t, service->ctx, o->data));
    ew_scope scope = ew_scope_open(t);
    ew_status status = ew_add_sample_graph(t, service->ctx);
    ew_scope_close(t, scope);
    EW_TRY(status);
    EW_TRY(ew_jobs_open(t, service->ctx, o, &service->jobs));
    return ew_http_start(t, service);
}

/* A stop is recovered from just as a crash is. Nothing depends on its finishing, so an alarm cuts it short. */
static void await_stop(const sigset_t *signals, ew_status started) {
    if (started == EW_OK) {
        sigwait(signals, &(int){0});
        ew_log("stopping");
    }
    alarm(STOP_SECONDS);
}

static ew_status serve(ew_task *t, const ew_options *options) {
    ew_context ctx;
    ew_service service = {.options = options, .ctx = &ctx};
    sigset_t signals = prepare_process(options);
    pthread_t dispatcher;
    ew_status status = start(t, &service);
    if (status == EW_OK && options->nats)
        status = ew_dispatcher_start(t, service.jobs, &dispatcher);
    await_stop(&signals, status);
    service.stopping = true;
    if (service.jobs)
        ew_jobs_stop(service.jobs);
    if (service.daemon)
        ew_http_stop(&service);
    if (status == EW_OK && options->nats)
        pthread_join(dispatcher, NULL);
    if (service.jobs)
        ew_jobs_close(service.jobs);
    ew_context_close(&ctx);
    return status;
}

static ew_status work(ew_task *t, const ew_options *options) {
    ew_worker *worker = NULL;
    sigset_t signals = prepare_process(options);
    ew_status status = ew_worker_start(t, options, &worker);
    await_stop(&signals, status);
    if (worker)
        ew_worker_stop(worker);
    return status;
}

static ew_status run_command(ew_task *t, const ew_options *options) {
    if (options->command == EW_SERVE)
        return serve(t, options);
    if (options->command == EW_WORK)
        return work(t, options);
    if (options->command == EW_BACK_UP)
        return ew_store_back_up(t, options->data, options->backup);
    if (options->command == EW_RESTORE)
        return ew_store_restore(t, options->data, options->backup);
    if (options->command == EW_SHOW_HELP)
        ew_options_print_help();
    else
        printf("edgewise %s (build %s)\n", ew_version, ew_build);
    return EW_OK;
}

int main(int argc, char **argv) {
    ew_budget budget = {.limit = SIZE_MAX / 2};
    ew_task t;
    ew_options options;
    umask(0077);
    ew_task_open(&t, &budget, NULL);
    ew_status status = ew_options_read(&t, argc, argv, &options);
    if (status == EW_OK)
        status = run_command(&t, &options);
    if (status != EW_OK)
        fprintf(stderr, "edgewise: %s%s\n", t.error.detail, ew_remedy_text(t.error.remedy));
    ew_task_close(&t);
    return status == EW_OK ? 0 : status == EW_INVALID_PARAMETER ? 2 : 1;
}
