/* The cache knows a column by a digest of its chunks, so revisions that agree on it share one copy. Other contents of
 * the same column are dropped when a revision first asks for its own. A worker has no chunks, and goes by revisions.
 *
 * Each read has a fixed cost, so in a wide table neighbouring columns are read and kept together, as a group. */
#include "server/cache/columns.h"

#include <inttypes.h>
#include <stb/stb_sprintf.h>

#include "server/store/parts.h"

#define GRAPH_PREFIX "columns %s "

enum { MAX_GROUPS = 64, MAX_KEY_LENGTH = 256 };

typedef struct {
    ew_context *ctx;
    const char *graph, *name;
    int64_t revision;
    size_t rows;
    uint32_t count, group; /* of columns: in all, and in a group */
} stored_table;

typedef struct {
    ew_column_source source;
    const stored_table *table;
    uint32_t index;
} stored_column;

static uint32_t first_of_group(const stored_column *c) {
    return c->index - c->index % c->table->group;
}

/* The prefixes of the parts in a column's group. */
static ew_status list_group(ew_task *t, const stored_column *c, ew_buffer *prefixes) {
    uint32_t first = first_of_group(c);
    for (uint32_t i = first; i < EW_MIN(first + c->table->group, c->table->count); i++)
        EW_TRY(ew_buffer_printf(t, prefixes, "%s%s/%u/", i > first ? "," : "", c->table->name, i));
    return EW_OK;
}

static ew_status read_group(ew_task *t, const void *column, const void **value) {
    const stored_table *table = ((const stored_column *)column)->table;
    ew_buffer prefixes = {0};
    ew_bundle *b;
    EW_NEW(t, b, 1);
    EW_TRY(list_group(t, column, &prefixes));
    EW_TRY(table->ctx->read(t, table->ctx->source, table->revision, prefixes.data, false, b));
    json_object_clear(b->header);
    *value = b;
    return EW_OK;
}

static ew_status drop_other_contents(ew_task *t, ew_cache *cache, const char *prefix, const char *key) {
    ew_scope scope = ew_scope_open(t);
    const void *kept;
    EW_TRY(ew_cache_get(t, cache, key, NULL, NULL, &kept));
    if (!kept)
        ew_cache_drop_all(cache, prefix);
    ew_scope_close(t, scope);
    return EW_OK;
}

static ew_status make_key(ew_task *t, const void *column, const void **key) {
    const stored_table *table = ((const stored_column *)column)->table;
    ew_buffer prefixes = {0};
    ew_digest digest;
    EW_TRY(list_group(t, column, &prefixes));
    EW_TRY(ew_store_digest(t, table->ctx->store, table->revision, prefixes.data, &digest));
    const char *prefix = ew_format(t, GRAPH_PREFIX "%s %u ", table->graph, table->name, first_of_group(column));
    if (!prefix || !(*key = ew_format(t, "%s%016" PRIx64 "%016" PRIx64, prefix, digest.high64, digest.low64)))
        return ew_failure(t);
    return drop_other_contents(t, table->ctx->cache, prefix, *key);
}

static ew_status load_column(ew_task *t, const ew_column_source *source, ew_column *c) {
    const stored_column *stored = (const stored_column *)source;
    const stored_table *table = stored->table;
    char of_revision[MAX_KEY_LENGTH];
    const void *key = of_revision, *group;
    stbsp_snprintf(of_revision, sizeof of_revision, EW_REVISION_PREFIX "%s/%u", table->revision, table->name,
                   first_of_group(stored));
    if (table->ctx->store)
        EW_TRY(ew_cache_get(t, table->ctx->cache, of_revision, make_key, stored, &key));
    EW_TRY(ew_cache_get(t, table->ctx->cache, key, read_group, stored, &group));
    return ew_unpack_column(t, group, table->name, stored->index, table->rows, c);
}

static ew_status read_rows(ew_task *t, const ew_column_source *source, size_t first, size_t count, ew_column *c) {
    const stored_column *stored = (const stored_column *)source;
    const stored_table *table = stored->table;
    return ew_store_read_rows(t, table->ctx->store, table->revision, table->name, stored->index, first, count, c);
}

ew_status ew_declare_stored_table(ew_task *t, ew_context *ctx, const ew_dataset *d, const ew_bundle *b,
                                  const char *name, ew_table *table) {
    stored_table *stored;
    stored_column *columns;
    EW_TRY(ew_unpack_table(t, b, name, true, table));
    table->rows = (size_t)ew_json_integer_at(json_object_get(b->header, name), "rows");
    EW_NEW(t, stored, 1);
    EW_NEW(t, columns, table->count);
    *stored = (stored_table){
        ctx, d->name, name, d->revision, table->rows, table->count, (table->count + MAX_GROUPS - 1) / MAX_GROUPS};
    for (uint32_t i = 0; i < table->count; i++) {
        ew_column *c = &table->columns[i];
        bool in_slices = ctx->store && c->shape == EW_SCALAR && c->type != EW_TEXT;
        columns[i] = (stored_column){{load_column, in_slices ? read_rows : NULL}, stored, i};
        ew_column_declare(c, &columns[i].source);
    }
    ew_dataset_link(d, table);
    return EW_OK;
}

static ew_status build_mark(ew_task *t, const void *context, const void **value) {
    *value = ew_alloc(t, 1, 1);
    return *value ? EW_OK : ew_failure(t);
}

/* An entry under the bare prefix marks whose values the cache has. It lasts as long as the revision's tables. */
ew_status ew_share_edge_memo(ew_task *t, ew_context *ctx, const ew_bundle *b, ew_dataset *d) {
    ew_digest parts[2];
    const void *mark;
    if (!ctx->store)
        return EW_OK;
    const char *columns = ew_json_print(t, json_object_get(b->header, EW_EDGE_PARTS));
    const char *form = columns ? ew_format(t, "%d %s %s", d->directed, columns, d->weight ? d->weight : "") : NULL;
    const char *prefix = ew_format(t, GRAPH_PREFIX "from edges ", d->name);
    if (!form || !prefix)
        return ew_failure(t);
    parts[0] = ew_digest_of(form, strlen(form));
    EW_TRY(ew_store_digest(t, ctx->store, d->revision, "node_ids/," EW_EDGE_PARTS, &parts[1]));
    ew_digest digest = ew_digest_of(parts, sizeof parts);
    if (!(d->memo.edges_prefix = ew_format(t, "%s%016" PRIx64 "%016" PRIx64 " ", prefix, digest.high64, digest.low64)))
        return ew_failure(t);
    EW_TRY(drop_other_contents(t, ctx->cache, prefix, d->memo.edges_prefix));
    return ew_cache_get(t, ctx->cache, d->memo.edges_prefix, build_mark, NULL, &mark);
}

void ew_forget_columns(ew_context *ctx, const char *graph) {
    char prefix[MAX_KEY_LENGTH];
    stbsp_snprintf(prefix, sizeof prefix, GRAPH_PREFIX, graph);
    ew_cache_drop_all(ctx->cache, prefix);
}
