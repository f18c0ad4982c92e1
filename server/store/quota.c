/* The limit `stored_bytes`. It is checked inside the transaction that would pass it, so writes that race cannot pass it
 * together, and one that is refused changes nothing.
 *
 * Counting reads all that a prefix has, and holds up every other write. So each token with the limit keeps an upper
 * bound, under the writer's lock. A write adds its whole size to it, whatever it shares or replaces, and a deletion
 * takes nothing off. The prefix is counted only when that bound passes the limit. */
#include <inttypes.h>

#include "server/errors/status.h"
#include "server/store/sql.h"
#include "server/store/tokens.h"

#define OWN_GRAPHS "graphs WHERE " EW_SQL_OWNS("name", "?1")
#define OWN_JOBS "jobs WHERE " EW_SQL_OWNS("filed_under", "?1")

/* A revision that only an unfinished job holds is not counted: it may be another team's, and it soon goes. */
static ew_status count_bytes(ew_task *t, ew_connection *c, const char *prefix, int64_t *bytes) {
    return ew_sql_rows(t, c, ew_to_integer(bytes),
                       "WITH own (bundle) AS (SELECT revision FROM " OWN_GRAPHS " UNION SELECT result FROM " OWN_JOBS
                       ")"
                       " SELECT (SELECT total(size) FROM (SELECT DISTINCT chunk, size FROM links WHERE bundle IN own))"
                       " + (SELECT total(length(header)) FROM bundles WHERE id IN own)"
                       " + (SELECT total(length(record)) FROM " OWN_GRAPHS ")"
                       " + (SELECT total(length(record) + length(params)) FROM " OWN_JOBS ")",
                       "s", prefix);
}

ew_status ew_store_prefix_bytes(ew_task *t, ew_store *s, const char *prefix, int64_t *bytes) {
    ew_connection *c;
    EW_TRY(ew_connection_borrow(t, s, &c));
    ew_status status = count_bytes(t, c, prefix, bytes);
    ew_connection_return(s, c);
    return status;
}

#define BUNDLE_BYTES(column)                                       \
    "(SELECT total(size) FROM links WHERE bundle = " column ") + " \
    "(SELECT total(length(header)) FROM bundles WHERE id = " column ")"

static ew_status raise_bounds(ew_task *t, sqlite3_stmt *row, void *tokens) {
    for (ew_token *token = tokens; token; token = token->older)
        if (token->stored_at_most && ew_token_owns(token, (const char *)sqlite3_column_text(row, 0)))
            token->stored_at_most += sqlite3_column_int64(row, 1);
    return EW_OK;
}

ew_status ew_count_toward_quotas(ew_task *t, ew_store *s, const char *written) {
    const ew_token *token = s->tokens;
    while (token && !token->stored_at_most)
        token = token->older;
    if (!token)
        return EW_OK;
    return ew_sql_rows(t, &s->writer, (ew_rows_to){raise_bounds, s->tokens},
                       "SELECT name, length(record) + " BUNDLE_BYTES(
                           "revision") " FROM graphs WHERE name = ?1 UNION ALL"
                                       " SELECT filed_under, length(record) + length(params) + " BUNDLE_BYTES(
                                           "result") " FROM jobs WHERE id = ?1",
                       "s", written);
}

static ew_status refuse(ew_task *t, const char *at_least, int64_t bytes) {
    return ew_fail(t, EW_STORAGE_FULL,
                   "This would bring what is stored under the token's prefix to %s%" PRId64 " bytes, and its limit "
                   "stored_bytes is %zu. Nothing was changed. Delete graphs or jobs to make room.",
                   at_least, bytes, ew_caller(t)->limits.stored_bytes);
}

ew_status ew_check_quota_early(ew_task *t, ew_store *s, size_t bytes) {
    const ew_token *token = ew_caller(t);
    int64_t stored = 0;
    if (!token->limits.stored_bytes || bytes <= token->limits.stored_bytes)
        return EW_OK;
    EW_TRY(ew_store_prefix_bytes(t, s, token->prefix, &stored));
    return (int64_t)bytes <= stored ? EW_OK : refuse(t, "at least ", (int64_t)bytes);
}

/* The reader still sees the database as it was before this transaction. The bound must hold whether or not that
 * commits. */
ew_status ew_check_quota(ew_task *t, ew_store *s, const char *written) {
    ew_token *token = ew_caller(t);
    int64_t before = 0, after = 0, limit = (int64_t)token->limits.stored_bytes;
    EW_TRY(ew_count_toward_quotas(t, s, written));
    if (!limit || (token->stored_at_most && token->stored_at_most <= limit))
        return EW_OK;
    EW_TRY(count_bytes(t, &s->writer, token->prefix, &after));
    EW_TRY(count_bytes(t, &s->reader, token->prefix, &before));
    token->stored_at_most = EW_MAX(before, after);
    if (after <= limit || after <= before)
        return EW_OK;
    return refuse(t, "", after);
}
