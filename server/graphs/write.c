#include "server/graphs/write.h"

#include "core/catalog/pairs.h"
#include "core/dataset/change.h"
#include "core/dataset/join.h"
#include "core/dataset/near_miss.h"
#include "core/generate/karate.h"
#include "core/io/infer/earlier.h"
#include "server/cache/columns.h"
#include "server/errors/status.h"
#include "server/graphs/choices.h"
#include "server/graphs/read_options.h"
#include "server/graphs/revise.h"
#include "server/graphs/spool.h"

/* Locks the graph's name, and pins its current revision. If there is no such graph, that has id 0 and no record. */
static ew_status lock(ew_task *t, const ew_graph_write *w, ew_revision *current) {
    EW_TRY(ew_store_lock_name(t, w->ctx->store, w->graph));
    EW_TRY(ew_store_graph(t, w->ctx->store, w->graph, &current->id, &current->record));
    return w->check_revision(t, w->context, current->id);
}

static ew_status lock_existing(ew_task *t, const ew_graph_write *w, ew_revision *current) {
    EW_TRY(lock(t, w, current));
    return current->id ? EW_OK : ew_store_require_graph(t, w->ctx->store, w->graph, &current->id, NULL);
}

static ew_status publish(ew_task *t, const ew_graph_write *w, ew_revision before, ew_revision after,
                         ew_deletion deletion, ew_written *written) {
    const ew_receipt *receipt;
    *written = (ew_written){after.record, .created = before.id == 0};
    EW_TRY(w->make_receipt(t, w->context, *written, &receipt));
    return ew_store_publish(t, w->ctx->store, after.id, after.record, deletion, receipt);
}

/* The new revision does not depend on the old, so it is stored before the lock is taken. */
ew_status ew_write_graph_from_dataset(ew_task *t, const ew_graph_write *w, ew_dataset *d, json_t *read_as,
                                      ew_edge_header header, ew_written *written) {
    ew_revision before, after;
    json_t *choices;
    d->name = w->graph;
    EW_TRY(ew_remember_choices(t, NULL, (ew_file_reading){EW_EDGES, w->args, read_as, d, header}, &choices));
    EW_TRY(ew_revise_whole(t, w->ctx, d, read_as, choices, ew_spooled_bundle(&d->edges), &after));
    EW_TRY(lock(t, w, &before));
    ew_forget_columns(w->ctx, w->graph);
    return publish(t, w, before, after, EW_DELETES_GRAPH, written);
}

ew_status ew_write_graph_from_file(ew_task *t, const ew_graph_write *w, ew_written *written) {
    ew_builder builder = {0};
    ew_dataset d;
    json_t *read_as;
    EW_TRY(ew_spool_open(t, w->ctx->store, &builder.ends.spool));
    EW_TRY(w->read_file(t, w->context, &builder, &d));
    EW_TRY(ew_describe_reading(t, &builder, &read_as));
    return ew_write_graph_from_dataset(t, w, &d, read_as, builder.header, written);
}

/* A file that has been read, and is to be added to a graph. */
typedef struct {
    const json_t *args;
    ew_builder builder;
    ew_dataset more;
} upload;

static ew_status merge_upload(ew_task *t, ew_dataset *d, upload *u) {
    EW_TRY(ew_dataset_unshare(t, d));
    EW_TRY(ew_reconcile_types(t, &d->nodes, &u->more.nodes));
    EW_TRY(ew_reconcile_types(t, &d->members, &u->more.members));
    EW_TRY(ew_reconcile_types(t, &d->edges, &u->more.edges));
    size_t known = d->nodes.rows;
    EW_TRY(ew_dataset_merge(t, d, &u->more));
    if (u->builder.into != EW_NODES || d->nodes.rows == known)
        return EW_OK;
    return ew_note(t, "Nodes that the graph did not have were added: %zu, the first being '%.*s'.",
                   d->nodes.rows - known, EW_SHOW(ew_string(&d->node_ids, (ew_node)known)));
}

static ew_status apply_upload(ew_task *t, ew_dataset *d, void *context) {
    upload *u = context;
    ew_builder *builder = &u->builder;
    if (builder->into == EW_EDGES && u->more.directed != d->directed)
        return ew_fail(t, EW_CONFLICT, "The graph was replaced while the file was being read. Send it again.");
    if (builder->matrix.shape == EW_SCALAR)
        return merge_upload(t, d, u);
    builder->matrix.name = ew_json_string_at(u->args, "column");
    return ew_dataset_attach(t, d, &builder->matrix, builder->matrix_rows,
                             strcmp(ew_json_string_at(u->args, "rows"), "table") == 0);
}

/* A graph's first members must hold all its edges, and its first weights give each of them one. */
static bool changes_old_edges(const ew_dataset *more, const json_t *record) {
    return (more->members.rows > 0 && ew_json_integer_at(record, "members") == 0) ||
           (more->weight && !json_is_true(json_object_get(record, "weighted")));
}

/* The file is read against the graph as it is now, and applied to the graph as it is once it is locked. */
ew_status ew_add_to_graph(ew_task *t, const ew_graph_write *w, ew_table_id into, ew_written *written) {
    ew_context *ctx = w->ctx;
    ew_dataset graph;
    json_t *choices;
    upload u = {w->args, {.into = into, .graph = &graph}};
    int64_t revision;
    EW_TRY(ew_store_require_graph(t, ctx->store, w->graph, &revision, NULL));
    EW_TRY(ew_load_without_edge_rows(t, ctx, revision, &graph, &choices));
    EW_TRY(ew_recall_choices(t, choices, &u.builder));
    EW_TRY(w->read_file(t, w->context, &u.builder, &u.more));
    if (u.builder.into != EW_EDGES && u.more.edges.rows > 0)
        return ew_fail(t, EW_INVALID_INPUT, "The file holds edges. Send it to /v1/graphs/%s/edges.", w->graph);

    ew_revision before, after;
    ew_append append = {u.more.edges.rows ? &u.more.edges : NULL, .apply = apply_upload, .context = &u};
    EW_TRY(ew_describe_reading(t, &u.builder, &append.read_as));
    EW_TRY(lock_existing(t, w, &before));
    if (before.id != revision)
        EW_TRY(ew_load_choices(t, ctx, before.id, &choices));
    EW_TRY(ew_remember_choices(t, choices, (ew_file_reading){into, w->args, append.read_as, &u.more, u.builder.header},
                               &append.choices));
    append.sees_all_edges = changes_old_edges(&u.more, before.record);
    EW_TRY(ew_revise_appending(t, ctx, before, &append, &after));
    bool only_adds = into == EW_EDGES && u.more.nodes.count <= 1 && u.more.members.count <= 1;
    return publish(t, w, before, after, only_adds ? EW_DELETES_NOTHING : EW_DELETES_CELLS, written);
}

static ew_status mask_members(ew_task *t, const ew_graph_write *w, const ew_dataset *d, const uint8_t **mask) {
    ew_dictionary index;
    ew_names ids;
    uint8_t *gone;
    EW_TRY(ew_json_names(t, json_object_get(w->args, "members"), &ids));
    if (ids.count == 0)
        return EW_OK;
    EW_TRY(ew_dictionary_over(t, &d->member_ids, &index));
    EW_NEW(t, gone, d->members.rows);
    for (size_t i = 0; i < ids.count; i++) {
        uint32_t member = ew_dictionary_find(&index, ew_text_of(ids.items[i]));
        if (member == EW_NONE)
            return ew_fail_param(t, EW_INVALID_PARAMETER, "members", "The graph has no member '%.120s'.", ids.items[i]);
        gone[member] = 1;
    }
    *mask = gone;
    return EW_OK;
}

static ew_status read_removal(ew_task *t, const ew_graph_write *w, const ew_dataset *d, ew_removal *removal) {
    const json_t *edges = json_object_get(w->args, "edges");
    ew_dictionary index;
    ew_names ids;
    ew_node *nodes, *sources = NULL, *targets = NULL;
    size_t pairs = 0;
    EW_TRY(ew_node_index(t, d, &index));
    EW_TRY(ew_json_names(t, json_object_get(w->args, "nodes"), &ids));
    EW_NEW(t, nodes, ids.count);
    for (size_t i = 0; i < ids.count; i++)
        EW_TRY(ew_node_require(t, d, &index, "nodes", ew_text_of(ids.items[i]), &nodes[i]));
    if (edges)
        EW_TRY(ew_pairs_find(t, edges, d, "edges", &sources, &targets, &pairs));
    *removal = (ew_removal){nodes, ids.count, sources, targets, pairs};
    EW_TRY(mask_members(t, w, d, &removal->members));
    if (ids.count + pairs == 0 && !removal->members)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "nodes",
                             "Say what to remove: {\"nodes\": [id], \"edges\": [[source, target]]}.");
    return EW_OK;
}

ew_status ew_remove_from_graph(ew_task *t, const ew_graph_write *w, ew_written *written) {
    ew_context *ctx = w->ctx;
    ew_removal removal;
    ew_revision before, after;
    ew_dataset d;
    json_t *choices;
    EW_TRY(lock_existing(t, w, &before));
    EW_TRY(ew_load_dataset(t, ctx, before.id, true, &d));
    EW_TRY(ew_load_choices(t, ctx, before.id, &choices));
    EW_TRY(read_removal(t, w, &d, &removal));
    EW_TRY(ew_dataset_remove(t, &d, &removal));
    EW_TRY(ew_revise_whole(t, ctx, &d, json_object_get(before.record, "read_as"), choices, before.id, &after));
    return publish(t, w, before, after, EW_DELETES_CELLS, written);
}

ew_status ew_delete_graph(ew_task *t, const ew_graph_write *w) {
    ew_revision current;
    const ew_receipt *receipt;
    EW_TRY(lock(t, w, &current));
    EW_TRY(w->make_receipt(t, w->context, (ew_written){0}, &receipt));
    EW_TRY(ew_store_delete_graph(t, w->ctx->store, w->graph, receipt));
    ew_forget_pairs(w->ctx, w->graph);
    ew_forget_columns(w->ctx, w->graph);
    return EW_OK;
}

ew_status ew_add_sample_graph(ew_task *t, ew_context *ctx) {
    bool added;
    EW_TRY(ew_store_has_milestone(t, ctx->store, "sample", &added));
    if (added)
        return EW_OK;
    ew_dataset d;
    ew_revision revision;
    json_t *read_as;
    EW_TRY(ew_karate(t, &d));
    EW_JSON(t, read_as, json_pack("{s:s, s:I}", "format", "sample", "rows", (json_int_t)d.edges.rows));
    EW_TRY(ew_revise_whole(t, ctx, &d, read_as, NULL, 0, &revision));
    EW_TRY(ew_store_publish(t, ctx->store, revision.id, revision.record, EW_DELETES_NOTHING, NULL));
    return ew_store_add_milestone(t, ctx->store, "sample");
}
