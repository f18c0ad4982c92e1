#include "server/app/options.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/parallel.h"
#include "core/table/time_span.h"
#include "server/app/machine.h"

enum {
    DATA,
    LISTEN,
    THREADS,
    WORKERS,
    MEMORY,
    MAX_UPLOAD,
    KEEP_JOBS,
    TOKEN_FILE,
    READ_TOKEN_FILE,
    CORS_ORIGIN,
    TLS_CERT,
    TLS_KEY,
    NATS,
    NATS_CREDENTIALS,
    SERVER,
    PROXY,
    TLS_CA,
    LOG_FORMAT,
    HELP,
    VERSION,
    FLAGS
};

enum {
    SERVE = 1 << EW_SERVE,
    WORK = 1 << EW_WORK,
    COPY = 1 << EW_BACK_UP | 1 << EW_RESTORE,
    ANY = SERVE | WORK | COPY
};

static const struct {
    const char *name, *argument;
    unsigned commands;
    const char *help;
} flags[FLAGS] = {
    [DATA] = {"data", "DIR", SERVE | COPY, "folder of the database (default: $XDG_DATA_HOME/edgewise)"},
    [LISTEN] = {"listen", "HOST:PORT", SERVE, "address to serve on (default: 127.0.0.1:8470)"},
    [THREADS] = {"threads", "N", SERVE | WORK, "compute threads, shared by all jobs (default: the usable CPUs)"},
    [WORKERS] = {"workers", "N", SERVE, "jobs that run at once (default: 4)"},
    [MEMORY] = {"memory", "SIZE", SERVE | WORK,
                "budget for uploads, cache and jobs: 512M, 8G (default: 75% of memory)"},
    [MAX_UPLOAD] = {"max-upload", "SIZE", SERVE, "largest file, after decompression (default: 16G)"},
    [KEEP_JOBS] = {"keep-jobs", "SPAN", SERVE, "how long to keep jobs without a name: 12h, 30d (default: for ever)"},
    [TOKEN_FILE] = {"token-file", "FILE", SERVE | WORK, "the token that allows everything"},
    [READ_TOKEN_FILE] = {"read-token-file", "FILE", SERVE, "the token that allows reading and running"},
    [CORS_ORIGIN] = {"cors-origin", "ORIGIN", SERVE, "a site whose pages may use the service; may repeat"},
    [TLS_CERT] = {"tls-cert", "FILE", SERVE, "serve HTTPS with this certificate chain (PEM)"},
    [TLS_KEY] = {"tls-key", "FILE", SERVE, "its private key (PEM)"},
    [NATS] = {"nats", "URL", SERVE | WORK, "hand stored jobs to workers through this NATS server"},
    [NATS_CREDENTIALS] = {"nats-credentials", "FILE", SERVE | WORK, "a NATS .creds file"},
    [SERVER] = {"server", "URL", WORK, "the daemon that a worker works for"},
    [PROXY] = {"proxy", "URL", WORK, "reach that daemon through this proxy (default: none, whatever http_proxy says)"},
    [TLS_CA] = {"tls-ca", "FILE", SERVE | WORK, "trust this authority (PEM) when connecting to NATS or the daemon"},
    [LOG_FORMAT] = {"log-format", "text|json", SERVE | WORK, "how each line of the log is written (default: text)"},
    [HELP] = {"help", NULL, ANY, "print this text"},
    [VERSION] = {"version", NULL, ANY, "print the version"},
};

void ew_options_print_help(void) {
    puts("Usage: edgewise [FLAG]...                                 serve graph analytics over HTTP\n"
         "       edgewise worker --nats URL --server URL [FLAG]...  run jobs for that daemon\n"
         "       edgewise backup FILE [--data DIR]                  copy the database, also while it is served\n"
         "       edgewise restore FILE [--data DIR]                 put such a copy in its place\n");
    for (int i = 0; i < FLAGS; i++)
        printf("  --%s %-*s %s\n", flags[i].name, 21 - (int)strlen(flags[i].name),
               flags[i].argument ? flags[i].argument : "", flags[i].help);
    puts("\nEach flag can also be set in the environment: --max-upload as EDGEWISE_MAX_UPLOAD.");
}

static const char *from_environment(const char *flag) {
    char name[64] = "EDGEWISE_";
    for (size_t at = strlen(name); *flag; flag++)
        name[at++] = *flag == '-' ? '_' : (char)toupper(*flag);
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static ew_status read_command(ew_task *t, int count, char **words, ew_options *o) {
    if (count == 1 && strcmp(words[0], "worker") == 0)
        o->command = EW_WORK;
    else if (count == 2 && strcmp(words[0], "backup") == 0)
        *o = (ew_options){.command = EW_BACK_UP, .backup = words[1]};
    else if (count == 2 && strcmp(words[0], "restore") == 0)
        *o = (ew_options){.command = EW_RESTORE, .backup = words[1]};
    else if (count > 0)
        return ew_fail(t, EW_INVALID_PARAMETER,
                       "The commands are 'worker', 'backup FILE' and 'restore FILE'. See --help.");
    return EW_OK;
}

/* Gives each flag's text, and the command. Repeats of --cors-origin are joined by commas, as in its variable. */
static ew_status collect(ew_task *t, int argc, char **argv, const char *values[FLAGS], ew_options *o) {
    struct option options[FLAGS + 1] = {0};
    for (int i = 0; i < FLAGS; i++)
        options[i] = (struct option){flags[i].name, flags[i].argument ? required_argument : no_argument, NULL, i};
    for (int flag; (flag = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (flag >= FLAGS && flag != 'h')
            return ew_fail(t, EW_INVALID_PARAMETER,
                           flag == ':' ? "%s needs a value." : "There is no flag %s. See --help.", argv[optind - 1]);
        bool repeated = flag == CORS_ORIGIN && values[flag];
        values[flag == 'h' ? HELP : flag] = repeated ? ew_format(t, "%s,%s", values[flag], optarg)
                                            : optarg ? optarg
                                                     : "";
    }
    EW_TRY(read_command(t, argc - optind, argv + optind, o));
    for (int i = 0; i < FLAGS; i++) {
        bool applies = flags[i].commands & 1U << o->command;
        if (values[i] && !applies)
            return ew_fail(t, EW_INVALID_PARAMETER, "--%s does not apply to this command. See --help.", flags[i].name);
        if (!values[i] && applies && flags[i].argument)
            values[i] = from_environment(flags[i].name);
    }
    return ew_check(t);
}

static ew_status read_origins(ew_task *t, const char *text, ew_names *origins) {
    const char **items;
    char *rest = ew_format(t, "%s", text ? text : "");
    EW_TRY(rest ? EW_OK : ew_failure(t));
    EW_NEW(t, items, strlen(rest));
    *origins = (ew_names){items, 0};
    for (char *origin; (origin = strsep(&rest, ", "));) {
        char *host = strstr(origin, "://"), *path = host ? strchr(host + 3, '/') : NULL;
        if (*origin && (!host || (path && path[1])))
            return ew_fail(t, EW_INVALID_PARAMETER, "--cors-origin must be like https://example.org, not '%s'.",
                           origin);
        if (path)
            *path = '\0';
        if (*origin)
            items[origins->count++] = origin;
    }
    return EW_OK;
}

static ew_status read_count(ew_task *t, int flag, const char *text, unsigned *count) {
    char *end;
    long value = text ? strtol(text, &end, 10) : *count;
    if (text && (*end || value < 1 || value > EW_MAX_THREADS))
        return ew_fail(t, EW_INVALID_PARAMETER, "--%s must be from 1 to %d, not '%s'.", flags[flag].name,
                       EW_MAX_THREADS, text);
    *count = (unsigned)value;
    return EW_OK;
}

static ew_status read_size(ew_task *t, int flag, const char *text, size_t *size) {
    static const char units[] = "KMGT";
    if (!text)
        return EW_OK;
    char *end;
    double value = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper(*end)) : NULL;
    if (unit) {
        value *= (double)(1ULL << 10 * (unit - units + 1));
        end += 1 + (end[1] == 'i');
    }
    if (end[toupper(*end) == 'B'] || !(value >= 1 && value < 0x1p62))
        return ew_fail(t, EW_INVALID_PARAMETER, "--%s must be a size such as 512M or 8G, not '%s'.", flags[flag].name,
                       text);
    *size = (size_t)value;
    return EW_OK;
}

ew_status ew_read_lifetime(ew_task *t, const char *name, const char *text, int64_t *milliseconds) {
    const double century = 100 * 365.25 * 86400;
    double seconds = 0;
    if (text && (ew_read_span(t, name, text, 1, &seconds) != EW_OK || seconds == 0 || seconds > century)) {
        ew_task_recover(t);
        return ew_fail_param(
            t, EW_INVALID_PARAMETER, name,
            "'%s' must be seconds, or a span such as 15m, 12h, 30d or 2w, above 0 and up to 100 years; not '%.60s'.",
            name, text);
    }
    *milliseconds = (int64_t)ceil(seconds * 1000);
    return EW_OK;
}

static ew_status read_address(ew_task *t, ew_options *o) {
    const char *colon = strrchr(o->listen, ':');
    size_t brackets = colon && *o->listen == '[' && colon[-1] == ']';
    const char *host =
        colon ? ew_format(t, "%.*s", (int)(colon - o->listen) - 2 * (int)brackets, o->listen + brackets) : NULL;
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    if (!host || !colon[1] || strtol(colon + 1, NULL, 10) > UINT16_MAX ||
        getaddrinfo(host, colon + 1, &hints, &found) != 0)
        return ew_fail(t, EW_INVALID_PARAMETER,
                       "--listen must be HOST:PORT, as 127.0.0.1:8470 or [::1]:8470, not '%s'.", o->listen);
    memcpy(&o->address, found->ai_addr, o->address_size = found->ai_addrlen);
    freeaddrinfo(found);
    const struct sockaddr_in *v4 = (const struct sockaddr_in *)&o->address;
    const struct sockaddr_in6 *v6 = (const struct sockaddr_in6 *)&o->address;
    o->loopback = o->address.ss_family == AF_INET ? ntohl(v4->sin_addr.s_addr) >> 24 == 127
                                                  : IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
    return EW_OK;
}

static ew_status default_folder(ew_task *t, const char **folder) {
    const char *data_home = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data_home && *data_home == '/')
        *folder = ew_format(t, "%s/edgewise", data_home);
    else if (home && *home)
        *folder = ew_format(t, "%s/.local/share/edgewise", home);
    else
        return ew_fail(t, EW_INVALID_PARAMETER, "Neither XDG_DATA_HOME nor HOME is set. Name a folder with --data.");
    return *folder ? EW_OK : ew_failure(t);
}

ew_status ew_options_read(ew_task *t, int argc, char **argv, ew_options *o) {
    const char *values[FLAGS] = {0};
    *o = (ew_options){0};
    EW_TRY(collect(t, argc, argv, values, o));
    unsigned cpus = ew_usable_cpus("");
    *o = (ew_options){.command = values[HELP]      ? EW_SHOW_HELP
                                 : values[VERSION] ? EW_SHOW_VERSION
                                                   : o->command,
                      .backup = o->backup,
                      .data = values[DATA],
                      .listen = values[LISTEN] ? values[LISTEN] : "127.0.0.1:8470",
                      .threads = EW_MIN(cpus, EW_MAX_THREADS),
                      .workers = 4,
                      .memory = ew_usable_memory("") / 4 * 3,
                      .max_upload = (size_t)16 << 30,
                      .token_file = values[TOKEN_FILE],
                      .read_token_file = values[READ_TOKEN_FILE],
                      .tls_cert = values[TLS_CERT],
                      .tls_key = values[TLS_KEY],
                      .tls_ca = values[TLS_CA],
                      .nats = values[NATS],
                      .nats_credentials = values[NATS_CREDENTIALS],
                      .server = values[SERVER],
                      .proxy = values[PROXY]};
    if (o->command >= EW_SHOW_HELP)
        return EW_OK;
    if (!o->tls_cert != !o->tls_key)
        return ew_fail(t, EW_INVALID_PARAMETER, "--tls-cert and --tls-key go together.");
    if (o->command == EW_WORK && (!o->nats || !o->server))
        return ew_fail(t, EW_INVALID_PARAMETER, "A worker needs --nats and --server.");
    o->json_log = values[LOG_FORMAT] && strcmp(values[LOG_FORMAT], "json") == 0;
    if (values[LOG_FORMAT] && !o->json_log && strcmp(values[LOG_FORMAT], "text") != 0)
        return ew_fail(t, EW_INVALID_PARAMETER, "--log-format must be text or json, not '%s'.", values[LOG_FORMAT]);
    EW_TRY(read_count(t, THREADS, values[THREADS], &o->threads));
    EW_TRY(read_count(t, WORKERS, values[WORKERS], &o->workers));
    EW_TRY(read_size(t, MEMORY, values[MEMORY], &o->memory));
    EW_TRY(read_size(t, MAX_UPLOAD, values[MAX_UPLOAD], &o->max_upload));
    EW_TRY(ew_read_lifetime(t, "--keep-jobs", values[KEEP_JOBS], &o->keep_jobs));
    EW_TRY(read_origins(t, values[CORS_ORIGIN], &o->origins));
    EW_TRY(read_address(t, o));
    return o->data || o->command == EW_WORK ? EW_OK : default_folder(t, &o->data);
}
