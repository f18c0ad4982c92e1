/* The program's settings: flags, or else EDGEWISE_* variables, or else defaults. */
#pragma once

#include <sys/socket.h>

#include "core/dataset/dataset.h"

typedef enum { EW_SERVE, EW_WORK, EW_BACK_UP, EW_RESTORE, EW_SHOW_HELP, EW_SHOW_VERSION } ew_command;

/* Text that was not given, and has no default, is NULL. */
typedef struct {
    ew_command command;
    const char *backup; /* the file to write, or to restore */
    const char *data, *listen;
    struct sockaddr_storage address;
    socklen_t address_size;
    bool loopback, json_log;
    unsigned threads, workers;
    size_t memory, max_upload;
    int64_t keep_jobs; /* milliseconds; 0 for ever */
    const char *token_file, *read_token_file;
    ew_names origins;
    const char *tls_cert, *tls_key, *tls_ca;
    const char *nats, *nats_credentials, *server, *proxy;
} ew_options;

/* What it gives belongs to the task. Errors: EW_INVALID_PARAMETER. */
ew_status ew_options_read(ew_task *t, int argc, char **argv, ew_options *o);
void ew_options_print_help(void);

/* Reads how long to keep a job, for the flag or parameter `name`. NULL gives 0. Errors: EW_INVALID_PARAMETER. */
ew_status ew_read_lifetime(ew_task *t, const char *name, const char *text, int64_t *milliseconds);
