/* A revision is two entries: its ids, which are all that a result keeps of it, and its tables with their columns
 * declared. Their keys, and those of all that is built from them, begin with the revision, and go when it is swept.
 * What is built from the ids and edges alone is shared with other revisions (columns.h). */
#include "server/cache/context.h"

#include <inttypes.h>
#include <stb/stb_sprintf.h>

#include "core/base/parallel.h"
#include "server/cache/columns.h"

#define RESULT_KEY "result %s"

enum { MAX_KEY_LENGTH = 96 };

/* What a cache entry is to be built from. */
typedef struct {
    ew_context *ctx;
    int64_t bundle, revision;
    const char *job;
    ew_task *maker; /* of a fresh result */
    const ew_result *fresh;
} entry_source;

static void forget_revision(void *ctx, int64_t bundle) {
    char prefix[MAX_KEY_LENGTH];
    stbsp_snprintf(prefix, sizeof prefix, EW_REVISION_PREFIX, bundle);
    ew_cache_drop_all(((ew_context *)ctx)->cache, prefix);
}

ew_status ew_context_open(ew_task *t, size_t memory, unsigned threads, ew_context *ctx) {
    *ctx = (ew_context){.budget.limit = memory};
    if (!(ctx->pool = ew_pool_open(threads)) || !(ctx->cache = ew_cache_open(&ctx->budget)))
        return ew_fail(t, EW_INTERNAL, "Cannot start %u threads.", threads);
    return EW_OK;
}

static ew_status read_stored(ew_task *t, void *ctx, int64_t id, const char *prefix, bool others, ew_bundle *b) {
    return ew_store_read(t, ((ew_context *)ctx)->store, id, prefix, others, b);
}

ew_status ew_context_open_store(ew_task *t, ew_context *ctx, const char *folder) {
    ctx->read = read_stored;
    ctx->source = ctx;
    return ew_store_open(t, folder, forget_revision, ctx, &ctx->store);
}

void ew_context_close(ew_context *ctx) {
    if (ctx->store)
        ew_store_close(ctx->store);
    if (ctx->cache)
        ew_cache_close(ctx->cache);
    if (ctx->pool)
        ew_pool_close(ctx->pool);
}

static ew_status load_ids(ew_task *t, const void *context, const void **value) {
    const entry_source *from = context;
    ew_bundle b;
    ew_dataset *d;
    EW_NEW(t, d, 1);
    EW_TRY(from->ctx->read(t, from->ctx->source, from->bundle, EW_ID_PARTS, false, &b));
    EW_TRY(ew_unpack_ids(t, &b, d));
    d->name = ew_format(t, "%s", d->name);
    d->weight = d->weight ? ew_format(t, "%s", d->weight) : NULL;
    json_object_clear(b.header); /* the rest of it is about columns, which may be deleted while these ids live on */
    d->revision = from->revision;
    d->memo = (ew_memo){ew_cache_get, from->ctx->cache, ew_format(t, EW_REVISION_PREFIX, from->revision)};
    *value = d;
    return t->root->status;
}

/* A revision's ids, which all who use them share. The pinned `bundle` is that revision, or a result on it. */
static ew_status get_ids(ew_task *t, ew_context *ctx, int64_t revision, int64_t bundle, ew_dataset *d) {
    const entry_source from = {.ctx = ctx, .bundle = bundle, .revision = revision};
    const void *value;
    char key[MAX_KEY_LENGTH];
    stbsp_snprintf(key, sizeof key, EW_REVISION_PREFIX "ids", revision);
    EW_TRY(ew_cache_get(t, ctx->cache, key, load_ids, &from, &value));
    *d = *(const ew_dataset *)value;
    return EW_OK;
}

static ew_status declare_tables(ew_task *t, const void *context, const void **value) {
    const entry_source *from = context;
    ew_context *ctx = from->ctx;
    ew_bundle b;
    ew_dataset *d;
    EW_NEW(t, d, 1);
    EW_TRY(get_ids(t, ctx, from->bundle, from->bundle, d));
    EW_TRY(ctx->read(t, ctx->source, from->bundle, "nodes/0/,members/0/", false, &b));
    EW_TRY(ew_declare_stored_table(t, ctx, d, &b, EW_EDGE_PARTS, &d->edges));
    EW_TRY(ew_share_edge_memo(t, ctx, &b, d));
    d->notation = ew_unpack_notation(&b);
    for (int members = 0; members < 2; members++) {
        const char *name = members ? "members" : "nodes";
        ew_table *table = members ? &d->members : &d->nodes;
        EW_TRY(ew_declare_stored_table(t, ctx, d, &b, name, table));
        table->columns[0].source = NULL;
        EW_TRY(ew_unpack_column(t, &b, name, 0, table->rows, table->columns));
    }
    *value = d;
    return EW_OK;
}

ew_status ew_open_dataset(ew_task *t, ew_context *ctx, int64_t revision, ew_dataset *d) {
    const entry_source from = {.ctx = ctx, .bundle = revision};
    const void *value;
    char key[MAX_KEY_LENGTH];
    stbsp_snprintf(key, sizeof key, EW_REVISION_PREFIX "tables", revision);
    EW_TRY(get_ids(t, ctx, revision, revision, d)); /* the task must count them, or it could wait for their room */
    EW_TRY(ew_cache_get(t, ctx->cache, key, declare_tables, &from, &value));
    *d = *(const ew_dataset *)value;
    return EW_OK;
}

ew_status ew_load_dataset(ew_task *t, ew_context *ctx, int64_t revision, bool edges, ew_dataset *d) {
    EW_TRY(ew_open_dataset(t, ctx, revision, d));
    EW_TRY(ew_dataset_unshare(t, d));
    if (!edges) {
        d->edges.rows = 0;
        for (ew_column *c = d->edges.columns; c < d->edges.columns + d->edges.count; c++)
            *c = ew_column_described(c);
    }
    return ew_dataset_load(t, d);
}

ew_status ew_load_current(ew_task *t, ew_context *ctx, const ew_dataset *then, ew_dataset *now) {
    int64_t revision;
    *now = *then;
    EW_TRY(ew_store_current(t, ctx->store, then->origin, &revision));
    return revision ? ew_load_dataset(t, ctx, revision, false, now) : EW_OK;
}

static ew_status read_result(ew_task *t, const entry_source *from, ew_result *result) {
    ew_bundle b;
    ew_dataset d;
    EW_TRY(from->ctx->read(t, from->ctx->source, from->bundle, EW_ID_PARTS, true, &b));
    EW_TRY(get_ids(t, from->ctx, ew_packed_revision(&b), from->bundle, &d));
    return ew_unpack_result(t, &b, &d, result);
}

static ew_status take_result(ew_task *t, const entry_source *from, ew_result *result) {
    ew_dataset d;
    *result = *from->fresh;
    EW_TRY(get_ids(t, from->ctx, result->dataset.revision, result->dataset.revision, &d));
    return ew_result_hand_over(from->maker, t, &d, result);
}

static ew_status build_result(ew_task *t, const void *context, const void **value) {
    const entry_source *from = context;
    ew_result *result;
    EW_NEW(t, result, 1);
    EW_TRY(from->fresh ? take_result(t, from, result) : read_result(t, from, result));
    result->job = ew_copy(t, from->job, strlen(from->job));
    *value = result;
    return result->job ? ew_charge(t, ew_result_footprint(result)) : ew_failure(t);
}

static ew_status get_result(ew_task *t, const entry_source *from, const void **result) {
    char key[MAX_KEY_LENGTH];
    stbsp_snprintf(key, sizeof key, RESULT_KEY, from->job);
    return ew_cache_get(t, from->ctx->cache, key, from->bundle || from->fresh ? build_result : NULL, from, result);
}

ew_status ew_load_result(ew_task *t, ew_context *ctx, const char *job, int64_t bundle, const ew_result **result) {
    const void *value;
    EW_TRY(get_result(t, &(entry_source){.ctx = ctx, .bundle = bundle, .job = job}, &value));
    *result = value;
    return EW_OK;
}

ew_status ew_store_result(ew_task *t, ew_context *ctx, const ew_result *result, int64_t *bundle) {
    ew_bundle b;
    EW_TRY(ew_pack_result(t, result, &b));
    EW_TRY(ew_pack_ids(t, &result->dataset, &b));
    return ew_store_write(t, ctx->store, &b, result->dataset.revision, bundle);
}

ew_status ew_keep_result(ew_task *t, ew_context *ctx, const char *job, const ew_result *fresh) {
    const void *value;
    return get_result(t, &(entry_source){.ctx = ctx, .job = job, .maker = t, .fresh = fresh}, &value);
}

void ew_drop_result(ew_context *ctx, const char *job, bool in_use_too) {
    char key[MAX_KEY_LENGTH];
    stbsp_snprintf(key, sizeof key, RESULT_KEY, job);
    (in_use_too ? ew_cache_drop : ew_cache_evict)(ctx->cache, key);
}
