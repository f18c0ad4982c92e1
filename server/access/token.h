/* Tokens, and what each may see and write.
 *
 * A request's task carries the token that it came with, as its caller. The store and the job system ask for it wherever
 * they bind a name or an id to data, and treat what the caller may not see as absent. So no route, parameter or list
 * needs a check of its own. A task without a caller works for the daemon, which sees everything.
 *
 * Everything is decided by names. A graph has its own. A job is *filed under* one when it is submitted (see
 * server/jobs/submit.c), and is seen by the tokens whose prefix begins that. */
#pragma once

#include "core/catalog/json.h"

enum { EW_MAX_NAME_LENGTH = 128 }; /* of a graph, a job or a token */

typedef enum { EW_WRITER, EW_READER, EW_SCRAPER } ew_role;
#define EW_ROLE_NAMES "write|read|metrics"

/* 0 is no limit. `job_seconds` holds for each job, and the others for the token's prefix as a whole. */
typedef struct {
    size_t running_jobs;
    double job_seconds;
    size_t job_memory;
    size_t stored_bytes;
} ew_limits;

/* A token stays in memory until the daemon stops, even once it is revoked, so requests and jobs may point at it. */
typedef struct ew_token {
    const char *name;
    ew_role role;
    const char *prefix; /* "" for all names */
    const json_t *read_prefixes;
    ew_limits limits;
    int64_t expires_at; /* on ew_wall_clock(); 0 for never */
    atomic_bool revoked;
    _Atomic uint64_t replies[5]; /* since the start, by the first digit of their status */

    /* Of a token that is stored; see server/store/tokens.h. */
    int64_t id;
    json_t *record; /* as the API shows it; the text above points into it */
    uint8_t digest[32];
    int64_t stored_at_most; /* under its prefix, or 0 if that is not known; see server/store/quota.c */
    struct ew_token *older;
} ew_token;

/* The daemon's own tokens, of --token-file and --read-token-file. If it has none, everyone who may ask is the first.
 * The third is the caller of a request that has not shown a token, and sees nothing. */
extern ew_token ew_own_writer, ew_own_reader, ew_nobody;

static inline ew_token *ew_caller(const ew_task *t) {
    return t->root->caller ? t->root->caller : &ew_own_writer;
}

/* Whether it has been revoked or has expired; and the error for that, EW_UNAUTHORIZED. */
bool ew_token_has_lapsed(const ew_token *token);
ew_status ew_require_valid(ew_task *t, const ew_token *token);

/* Whether a graph's name, or what a job is filed under, begins with the token's prefix. */
bool ew_token_owns(const ew_token *token, const char *name);

/* The same for a graph, or with one of its `read_prefixes`. */
bool ew_token_sees_graph(const ew_token *token, const char *name);

/* Both as SQL, given the column and the parameters that `prefix` (s) and `read_prefixes` (j) are bound to. Names are
 * ASCII, and '~' sorts after all their characters, so an index can serve the range. */
#define EW_SQL_OWNS(column, prefix) "(" column " >= " prefix " AND " column " < " prefix " || '~')"
#define EW_SQL_SEES_GRAPH(column, prefix, read_prefixes)                                 \
    "(" EW_SQL_OWNS(column, prefix) " OR EXISTS (SELECT 1 FROM json_each(" read_prefixes \
                                    ") WHERE " EW_SQL_OWNS(column, "value") "))"

/* EW_NOT_FOUND, in the same words whether the graph or job is absent or hidden from the caller. */
ew_status ew_no_graph(ew_task *t, const char *name);
ew_status ew_no_job(ew_task *t, const char *name);

/* Whether the caller may make, change or delete a graph of this name, whether or not there is one.
 * Errors: EW_NOT_FOUND; EW_FORBIDDEN if it may only read it; EW_UNAUTHORIZED. */
ew_status ew_require_writable(ew_task *t, const char *graph);
