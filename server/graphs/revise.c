/* A graph's record counts distinct pairs, so an append must know which of its pairs are there already. Revisions that
 * grew from one another share a lineage, the revision that was last stored whole, and the cache keeps one index of
 * pairs for it. Rows added since that index was built are simply scanned, until there are enough to build it again. */
#include "server/graphs/revise.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "core/dataset/join.h"
#include "core/table/upsert.h"
#include "server/graphs/describe.h"
#include "server/store/append.h"

enum { MIN_INDEXED = EW_TAIL_ROWS, UNINDEXED_DIVISOR = 16, MAX_KEY_LENGTH = 192 };

#define INDEX_PREFIX "pairs %s "

void ew_forget_pairs(ew_context *ctx, const char *graph) {
    char prefix[MAX_KEY_LENGTH];
    snprintf(prefix, sizeof prefix, INDEX_PREFIX, graph);
    ew_cache_drop_all(ctx->cache, prefix);
}

static ew_status build_index(ew_task *t, const void *dataset, const void **value) {
    ew_pair_index *index;
    EW_NEW(t, index, 1);
    *value = index;
    return ew_index_pairs(t, dataset, index);
}

/* Builds the index afresh from all the dataset's edges; or else finds it in the cache, or gives NULL. */
static ew_status get_index(ew_task *t, ew_context *ctx, const ew_dataset *d, int64_t lineage, bool build,
                           const ew_pair_index **index) {
    char key[MAX_KEY_LENGTH];
    const void *value;
    snprintf(key, sizeof key, INDEX_PREFIX "%" PRId64, d->name, lineage);
    if (build)
        ew_cache_drop(ctx->cache, key);
    EW_TRY(ew_cache_get(t, ctx->cache, key, build ? build_index : NULL, d, &value));
    *index = value;
    return EW_OK;
}

static bool is_listed(const json_t *names, const char *name) {
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(json_string_value(json_array_get(names, i)), name) == 0)
            return true;
    return false;
}

/* A revision's header names its untyped edge columns, so that an append need not read the rows to learn of them. If
 * `edges` are only the last rows, `before` is the header of the revision that has the others. */
static ew_status list_untyped(ew_task *t, const ew_table *edges, const json_t *before, json_t *header) {
    const json_t *earlier = json_object_get(before, "untyped");
    json_t *names;
    if (before && !earlier)
        return EW_OK;
    EW_JSON(t, names, json_array());
    for (const ew_column *c = edges->columns + 2; c < edges->columns + edges->count; c++)
        if ((!before || is_listed(earlier, c->name)) && ew_is_untyped(c, edges->rows))
            EW_TRY(ew_json_append(t, names, ew_json_text(c->name)));
    return ew_json_set(t, header, "untyped", json_incref(names));
}

ew_status ew_revise_whole(ew_task *t, ew_context *ctx, const ew_dataset *d, json_t *read_as, json_t *choices,
                          int64_t base, ew_revision *revision) {
    ew_bundle bundle;
    const ew_pair_index *index;
    EW_TRY(ew_pack_dataset(t, d, &bundle));
    if (choices)
        EW_TRY(ew_json_set(t, bundle.header, "choices", json_incref(choices)));
    EW_TRY(list_untyped(t, &d->edges, NULL, bundle.header));
    EW_TRY(ew_store_write(t, ctx->store, &bundle, base, &revision->id));
    ew_forget_pairs(ctx, d->name);
    if (d->edges.rows < MIN_INDEXED)
        return ew_describe_graph(t, d, read_as, &revision->record);
    EW_TRY(get_index(t, ctx, d, revision->id, true, &index));
    return ew_describe_counted(t, d, d->edges.rows, index->count, read_as, &revision->record);
}

static ew_status load_moved(ew_task *t, const ew_table *stored, ew_table *table) {
    for (uint32_t i = 0; i < table->count; i++)
        if (i >= stored->count || table->columns[i].source != stored->columns[i].source)
            EW_TRY(ew_column_load(t, &table->columns[i]));
    return EW_OK;
}

/* A column that is left in the store is untyped if it was. */
static ew_status relist_untyped(ew_task *t, const ew_table *edges, const json_t *before, json_t *header) {
    const json_t *earlier = json_object_get(before, "untyped");
    json_t *names;
    if (!earlier)
        return EW_OK;
    EW_JSON(t, names, json_array());
    for (const ew_column *c = edges->columns + 2; c < edges->columns + edges->count; c++)
        if (c->source ? is_listed(earlier, c->name) : ew_is_untyped(c, edges->rows))
            EW_TRY(ew_json_append(t, names, ew_json_text(c->name)));
    return ew_json_set(t, header, "untyped", json_incref(names));
}

/* Another graph begins a lineage of its own, for the two will grow apart. */
ew_status ew_revise_columns(ew_task *t, ew_context *ctx, ew_revision base, ew_dataset *d, json_t *read_as,
                            json_t *choices, ew_revision *revision) {
    ew_dataset stored;
    ew_bundle bundle;
    json_t *header;
    EW_TRY(ew_store_read_header(t, ctx->store, base.id, &header));
    EW_TRY(ew_open_dataset(t, ctx, base.id, &stored));
    EW_TRY(ew_dataset_unshare(t, d));
    EW_TRY(load_moved(t, &stored.nodes, &d->nodes));
    EW_TRY(load_moved(t, &stored.edges, &d->edges));
    EW_TRY(load_moved(t, &stored.members, &d->members));
    ew_pair_count count = {(size_t)ew_json_integer_at(base.record, "edges"),
                           (size_t)ew_json_integer_at(base.record, "self_loops")};
    EW_TRY(ew_describe_counted(t, d, d->edges.rows, count, read_as, &revision->record));
    EW_TRY(ew_pack_dataset(t, d, &bundle));
    if (choices)
        EW_TRY(ew_json_set(t, bundle.header, "choices", json_incref(choices)));
    EW_TRY(relist_untyped(t, &d->edges, header, bundle.header));
    int64_t lineage = ew_json_integer_at(header, "lineage");
    if (strcmp(d->name, stored.name) == 0)
        EW_TRY(ew_json_set(t, bundle.header, "lineage", json_integer(lineage ? lineage : base.id)));
    else
        ew_forget_pairs(ctx, d->name);
    return ew_store_write(t, ctx->store, &bundle, base.id, &revision->id);
}

ew_status ew_load_choices(ew_task *t, ew_context *ctx, int64_t revision, json_t **choices) {
    json_t *header;
    EW_TRY(ew_store_read_header(t, ctx->store, revision, &header));
    *choices = json_object_get(header, "choices");
    return EW_OK;
}

ew_status ew_load_without_edge_rows(ew_task *t, ew_context *ctx, int64_t revision, ew_dataset *d, json_t **choices) {
    json_t *header;
    EW_TRY(ew_store_read_header(t, ctx->store, revision, &header));
    *choices = json_object_get(header, "choices");
    const json_t *untyped = json_object_get(header, "untyped");
    EW_TRY(ew_load_dataset(t, ctx, revision, !untyped, d));
    EW_TRY(ew_dataset_unshare(t, d));
    ew_table *edges = &d->edges;
    uint32_t count = 0;
    for (const ew_column *c = edges->columns; c < edges->columns + edges->count; c++)
        if (!is_listed(untyped, c->name))
            edges->columns[count++] = *c;
    edges->count = count;
    return EW_OK;
}

/* Whether the arrays of a table stay as they are, up to where `more` rows, or NULL, are appended. */
static bool only_grows(const ew_table *table, const ew_table *more, const char *weight) {
    uint32_t shared = 0;
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++) {
        const ew_column *added = more ? ew_table_find(more, c->name) : c;
        bool is_weight = weight && strcmp(c->name, weight) == 0;
        if (c->shape != EW_SCALAR || (added && (added->type != c->type || added->shape != EW_SCALAR)) ||
            (!c->nulls && !is_weight && (!added || added->nulls)))
            return false;
        shared += added != NULL;
    }
    return !more || shared == more->count;
}

/* As much of the revision before an append as that has to see. */
typedef struct {
    ew_context *ctx;
    int64_t revision, lineage;
    size_t rows, first; /* of edges: in all, and the first that the dataset has */
    ew_dataset dataset;
    const ew_pair_index *index; /* covers at least the rows before `first` */
} base_revision;

static ew_status load_edges(ew_task *t, base_revision *b, size_t first) {
    ew_dataset *d = &b->dataset;
    b->first = first / EW_TAIL_ROWS * EW_TAIL_ROWS;
    if (b->first == 0)
        return ew_load_dataset(t, b->ctx, b->revision, true, d);
    const ew_table columns = d->edges;
    EW_TRY(ew_store_read_tail(t, b->ctx->store, b->revision, &columns, b->first, &d->edges));
    ew_dataset_link(d, &d->edges);
    return EW_OK;
}

/* Loads the edges that the index of pairs does not cover, or all of them if the change must see or rewrite them. */
static ew_status load_base(ew_task *t, base_revision *b, const ew_append *append) {
    EW_TRY(ew_load_dataset(t, b->ctx, b->revision, false, &b->dataset));
    size_t first = b->rows;
    if (append->edges) {
        EW_TRY(get_index(t, b->ctx, &b->dataset, b->lineage, false, &b->index));
        first = b->index ? b->index->rows : 0;
        if (b->rows - first >= EW_MAX(MIN_INDEXED, b->rows / UNINDEXED_DIVISOR)) {
            ew_dataset stored;
            EW_TRY(ew_open_dataset(t, b->ctx, b->revision, &stored));
            EW_TRY(get_index(t, b->ctx, &stored, b->lineage, true, &b->index));
            first = b->rows;
        }
    }
    bool whole = append->sees_all_edges || !only_grows(&b->dataset.edges, NULL, NULL);
    EW_TRY(load_edges(t, b, whole || first == 0 ? 0 : first - 1));
    if (b->first > 0 && !only_grows(&b->dataset.edges, append->edges, b->dataset.weight))
        return load_edges(t, b, 0);
    return EW_OK;
}

ew_status ew_revise_appending(ew_task *t, ew_context *ctx, ew_revision before, const ew_append *append,
                              ew_revision *revision) {
    assert(before.id > 0 && before.record);
    json_t *header;
    EW_TRY(ew_store_read_header(t, ctx->store, before.id, &header));
    base_revision b = {ctx, before.id, ew_json_integer_at(header, "lineage"),
                       (size_t)ew_json_integer_at(before.record, "edge_rows")};
    b.lineage = b.lineage ? b.lineage : before.id;
    EW_TRY(load_base(t, &b, append));
    ew_dataset *d = &b.dataset;
    EW_TRY(append->apply(t, d, append->context));

    ew_pair_count count;
    EW_TRY(ew_count_new_pairs(t, d, b.rows - b.first, b.index ? b.index : &(ew_pair_index){0}, &count));
    count.pairs += (size_t)ew_json_integer_at(before.record, "edges");
    count.loops += (size_t)ew_json_integer_at(before.record, "self_loops");
    EW_TRY(ew_describe_counted(t, d, b.first + d->edges.rows, count, append->read_as, &revision->record));

    ew_bundle bundle;
    EW_TRY(ew_pack_dataset(t, d, &bundle));
    EW_TRY(ew_bundle_follow(t, &bundle, &d->edges, b.first));
    EW_TRY(ew_json_set(t, bundle.header, "lineage", json_integer(b.lineage)));
    EW_TRY(ew_json_set(t, bundle.header, "choices", json_incref(append->choices)));
    EW_TRY(list_untyped(t, &d->edges, b.first ? header : NULL, bundle.header));
    return ew_store_write(t, ctx->store, &bundle, before.id, &revision->id);
}
