/* The stored tokens, and what they may store. Of a token's secret there is only a SHA-256 digest, in memory as on disk.
 * A secret is 260 random bits, so a slow hash would add nothing. */
#pragma once

#include "server/access/token.h"

typedef struct ew_store ew_store;

/* All are in memory, newest first, the revoked ones too; follow `older`. Reading them takes no lock. */
ew_token *ew_store_tokens(ew_store *s);

/* NULL if no token has this secret. It may have lapsed. */
ew_token *ew_store_find_token(ew_store *s, const char *secret);

/* `record` is the token as the API shows it, and has been checked. Errors: EW_CONFLICT if its name is in use. */
ew_status ew_store_add_token(ew_task *t, ew_store *s, const json_t *record, const char *secret);

/* Frees the name, and leaves the token's graphs and jobs. Errors: EW_NOT_FOUND. */
ew_status ew_store_revoke_token(ew_task *t, ew_store *s, const char *name);

/* What the graphs and jobs under a prefix take on disk. A chunk that several share counts once. */
ew_status ew_store_prefix_bytes(ew_task *t, ew_store *s, const char *prefix, int64_t *bytes);
