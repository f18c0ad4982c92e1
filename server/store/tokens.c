/* The table of tokens. A revoked token loses its digest at once, but its row stays while an unfinished job needs its
 * prefix and its limits. */
#include "server/store/tokens.h"

#include <gnutls/crypto.h>
#include <stdlib.h>

#include "core/catalog/params.h"
#include "core/table/parse.h"
#include "server/errors/status.h"
#include "server/store/sql.h"

static ew_status digest_secret(const char *secret, uint8_t *digest) {
    return gnutls_hash_fast(GNUTLS_DIG_SHA256, secret, strlen(secret), digest) == 0 ? EW_OK : EW_INTERNAL;
}

static void free_token(ew_token *token) {
    json_decref(token->record);
    free(token);
}

/* NULL if there is no memory. */
static ew_token *token_of(const json_t *record) {
    ew_token *token = calloc(1, sizeof *token);
    if (!token || !(token->record = json_deep_copy(record))) {
        free(token);
        return NULL;
    }
    const json_t *limits = json_object_get(token->record, "limits");
    const char *prefix = ew_json_string_at(token->record, "prefix"), *expiry = ew_json_string_at(record, "expires_at");
    token->name = ew_json_string_at(token->record, "name");
    token->role = (ew_role)ew_choice_index(EW_ROLE_NAMES, ew_json_string_at(record, "access"));
    token->prefix = prefix ? prefix : "";
    token->read_prefixes = json_object_get(token->record, "read_prefixes");
    token->limits = (ew_limits){
        (size_t)ew_json_integer_at(limits, "running_jobs"), json_number_value(json_object_get(limits, "job_seconds")),
        (size_t)ew_json_integer_at(limits, "job_memory"), (size_t)ew_json_integer_at(limits, "stored_bytes")};
    if (expiry)
        ew_parse_time(ew_text_of(expiry), &token->expires_at);
    return token;
}

static void list_token(ew_store *s, ew_token *token) {
    token->older = s->tokens;
    while (!atomic_compare_exchange_weak(&s->tokens, &token->older, token))
        continue;
}

static ew_status read_token(ew_task *t, sqlite3_stmt *row, void *store) {
    json_t *record;
    EW_TRY(ew_to_json(NULL).read(t, row, &record));
    ew_token *token = token_of(record);
    if (!token)
        return ew_out_of_memory(t);
    token->id = sqlite3_column_int64(row, 1);
    token->revoked = sqlite3_column_bytes(row, 2) != sizeof token->digest;
    if (!token->revoked)
        memcpy(token->digest, sqlite3_column_blob(row, 2), sizeof token->digest);
    list_token(store, token);
    return EW_OK;
}

#define IS_NEEDED "(digest NOTNULL OR id IN (SELECT token FROM jobs WHERE state IN ('queued', 'running')))"

ew_status ew_read_tokens(ew_task *t, ew_store *s) {
    return ew_sql_rows(t, &s->reader, (ew_rows_to){read_token, s},
                       "SELECT record, id, digest FROM tokens WHERE " IS_NEEDED " ORDER BY id", "");
}

void ew_free_tokens(ew_store *s) {
    for (ew_token *token = s->tokens, *older; token; token = older) {
        older = token->older;
        free_token(token);
    }
}

ew_token *ew_store_tokens(ew_store *s) {
    return s->tokens;
}

/* The time that comparing digests takes says nothing of use about a secret. */
ew_token *ew_store_find_token(ew_store *s, const char *secret) {
    uint8_t digest[sizeof ew_nobody.digest];
    ew_token *token = digest_secret(secret, digest) == EW_OK ? s->tokens : NULL;
    while (token && memcmp(token->digest, digest, sizeof digest) != 0)
        token = token->older;
    return token;
}

static ew_status insert_token(ew_task *t, ew_store *s, ew_token *token, const char *secret) {
    if (digest_secret(secret, token->digest) != EW_OK)
        return ew_fail(t, EW_INTERNAL, "GnuTLS does not compute SHA-256.");
    EW_TRY(ew_begin(t, s, true));
    EW_TRY(ew_commit(t, s,
                     ew_sql_rows(t, &s->writer, ew_to_integer(&token->id),
                                 "INSERT OR IGNORE INTO tokens (name, digest, record) VALUES (?, ?, ?) RETURNING id",
                                 "sbj", token->name, token->digest, sizeof token->digest, token->record)));
    if (!token->id)
        return ew_fail_param(t, EW_CONFLICT, "name",
                             "A token is already named '%s'. Revoke it, or choose another name.", token->name);
    return EW_OK;
}

/* Keeps a revocation from coming between a token's row and the list. No graph has this name, so none holds it up. */
static ew_status lock_tokens(ew_task *t, ew_store *s) {
    return ew_store_lock_name(t, s, "\ntokens");
}

ew_status ew_store_add_token(ew_task *t, ew_store *s, const json_t *record, const char *secret) {
    EW_TRY(lock_tokens(t, s));
    ew_token *token = token_of(record);
    if (!token)
        return ew_out_of_memory(t);
    ew_status status = insert_token(t, s, token, secret);
    if (status == EW_OK)
        list_token(s, token);
    else
        free_token(token);
    return status;
}

static ew_status clear_digest(ew_task *t, ew_store *s, int64_t id) {
    EW_TRY(ew_sql(t, &s->writer, "UPDATE tokens SET name = NULL, digest = NULL WHERE id = ?", "i", id));
    return ew_sql(t, &s->writer, "DELETE FROM tokens WHERE NOT " IS_NEEDED, "");
}

ew_status ew_store_revoke_token(ew_task *t, ew_store *s, const char *name) {
    EW_TRY(lock_tokens(t, s));
    ew_token *token = s->tokens;
    while (token && (token->revoked || strcmp(token->name, name) != 0))
        token = token->older;
    if (!token)
        return ew_fail(t, EW_NOT_FOUND, "There is no token '%s'. GET /v1/tokens lists them.", name);
    EW_TRY(ew_begin(t, s, true));
    EW_TRY(ew_commit(t, s, clear_digest(t, s, token->id)));
    token->revoked = true;
    return EW_OK;
}
