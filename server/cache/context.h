/* The context that every part of the daemon works in, and the loading of stored revisions and results through its
 * cache. What these functions give is shared, and lasts until the task's scope closes. */
#pragma once

#include <inttypes.h>

#include "core/catalog/result.h"
#include "server/cache/cache.h"
#include "server/store/store.h"

/* Entries of the cache whose keys begin so go when the revision is swept. */
#define EW_REVISION_PREFIX "revision %" PRId64 " "

/* It must stay where it was opened. */
typedef struct {
    ew_budget budget;
    ew_pool *pool;
    ew_cache *cache;
    ew_store *store; /* NULL in a worker */

    /* Where bundles come from, as in ew_store_read(): the store, or a worker's daemon. */
    ew_status (*read)(ew_task *t, void *source, int64_t id, const char *prefix, bool others, ew_bundle *b);
    void *source;
} ew_context;

/* `t` is only for the error. Close the context even if opening fails. */
ew_status ew_context_open(ew_task *t, size_t memory, unsigned threads, ew_context *ctx);
ew_status ew_context_open_store(ew_task *t, ew_context *ctx, const char *folder);
void ew_context_close(ew_context *ctx);

/* A pinned revision, with its columns declared. They can be loaded for as long as it stays pinned. */
ew_status ew_open_dataset(ew_task *t, ew_context *ctx, int64_t revision, ew_dataset *d);

/* The same, with its columns loaded. Without `edges` its edge table has columns but no rows, and loads much sooner. */
ew_status ew_load_dataset(ew_task *t, ew_context *ctx, int64_t revision, bool edges, ew_dataset *d);

/* The graph that `then` is a revision of, as it is now and without edges. If it has been deleted, *now is `then`. */
ew_status ew_load_current(ew_task *t, ew_context *ctx, const ew_dataset *then, ew_dataset *now);

/* A job's result: from memory or else, unless it is 0, from the pinned `bundle`. NULL if it is in neither. */
ew_status ew_load_result(ew_task *t, ew_context *ctx, const char *job, int64_t bundle, const ew_result **result);

/* Writes a result to the store with its ids, which share their chunks with the revision, and pins it. */
ew_status ew_store_result(ew_task *t, ew_context *ctx, const ew_result *result, int64_t *bundle);

/* Moves a result that `t` has just made into the cache. Its table is then the cache's, and `t` must not use it. */
ew_status ew_keep_result(ew_task *t, ew_context *ctx, const char *job, const ew_result *fresh);

/* Forgets a result; unless `in_use_too`, only if nobody is using it. */
void ew_drop_result(ew_context *ctx, const char *job, bool in_use_too);
