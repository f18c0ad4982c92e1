#include "server/graphs/write.h"

#include "core/catalog/filters.h"
#include "core/dataset/change.h"
#include "core/dataset/join.h"
#include "core/dataset/update_edges.h"
#include "core/generate/karate.h"
#include "core/io/infer/earlier.h"
#include "server/cache/columns.h"
#include "server/errors/status.h"
#include "server/graphs/choices.h"
#include "server/graphs/from_result.h"
#include "server/graphs/read_options.h"
#include "server/graphs/removal.h"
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
    json_t *choices = NULL;
    d->name = w->graph;
    if (!w->result)
        EW_TRY(ew_remember_choices(t, NULL, (ew_file_reading){EW_EDGES, w->args, read_as, d, header}, &choices));
    EW_TRY(ew_revise_whole(t, w->ctx, d, read_as, choices, ew_spooled_bundle(&d->edges), &after));
    EW_TRY(lock(t, w, &before));
    ew_forget_columns(w->ctx, w->graph);
    return publish(t, w, before, after, EW_DELETES_GRAPH, written);
}

static ew_status read_input(ew_task *t, const ew_graph_write *w, ew_builder *builder, ew_dataset *d) {
    return w->result ? ew_read_result(t, w->ctx, w->result, w->args, builder, d)
                     : w->read_file(t, w->context, builder, d);
}

static ew_status describe_input(ew_task *t, const ew_graph_write *w, const ew_builder *builder, json_t **read_as) {
    EW_TRY(ew_describe_reading(t, builder, read_as));
    return w->result ? ew_json_set(t, *read_as, "job", json_string(w->result->job)) : EW_OK;
}

ew_status ew_write_graph_from_file(ew_task *t, const ew_graph_write *w, ew_written *written) {
    ew_builder builder = {0};
    ew_dataset d;
    json_t *read_as;
    EW_TRY(ew_spool_open(t, w->ctx->store, &builder.ends.spool));
    EW_TRY(read_input(t, w, &builder, &d));
    EW_TRY(describe_input(t, w, &builder, &read_as));
    return ew_write_graph_from_dataset(t, w, &d, read_as, builder.header, written);
}

static bool has_same_rows(const ew_dataset *a, const ew_dataset *b) {
    return a->nodes.rows == b->nodes.rows && a->edges.rows == b->edges.rows && a->members.rows == b->members.rows;
}

/* The copy is made under the lock, so that a graph that is filtered in place loses no write. */
ew_status ew_copy_graph(ew_task *t, const ew_graph_write *w, ew_written *written) {
    ew_revision before, after;
    ew_dataset whole;
    const ew_dataset *part;
    json_t *choices, *read_as;
    EW_TRY(lock(t, w, &before));
    bool in_place = before.id && strcmp(ew_json_string_at(w->original.record, "name"), w->graph) == 0;
    ew_revision original = in_place ? before : w->original;
    EW_TRY(ew_open_dataset(t, w->ctx, original.id, &whole));
    EW_TRY(ew_load_choices(t, w->ctx, original.id, &choices));
    EW_TRY(ew_filters_apply(t, &whole, w->args, &part, &(const ew_node *){NULL}));
    EW_JSON(t, read_as,
            json_pack("{s:s, s:I, s:s, s:I}", "format", "graph", "rows", (json_int_t)part->edges.rows, "graph",
                      whole.name, "revision", (json_int_t)original.id));
    bool same = has_same_rows(&whole, part);
    ew_dataset copy = same ? whole : *part;
    copy.name = w->graph;
    if (!same)
        EW_TRY(ew_dataset_detach(t, &copy));
    EW_TRY(same ? ew_revise_columns(t, w->ctx, original, &copy, read_as, choices, &after)
                : ew_revise_whole(t, w->ctx, &copy, read_as, choices, original.id, &after));
    ew_forget_columns(w->ctx, w->graph);
    return publish(t, w, before, after, EW_DELETES_GRAPH, written);
}

/* A file or a result that has been read, and is to be added to a graph. */
typedef struct {
    const json_t *args;
    ew_builder builder;
    ew_dataset more;
    const ew_result *result;
} upload;

static bool is_set(const json_t *args, const char *parameter) {
    return json_is_true(json_object_get(args, parameter));
}

/* A file's types are guessed, so the graph's columns give way to them. A result's are known, and must fit. */
static ew_status merge_upload(ew_task *t, ew_dataset *d, upload *u) {
    bool nodes = u->builder.into == EW_NODES, clear = is_set(u->args, "clear");
    ew_table *table = nodes ? &d->nodes : &d->members;
    const ew_table *more = nodes ? &u->more.nodes : &u->more.members;
    EW_TRY(ew_dataset_unshare(t, d));
    if (clear)
        EW_TRY(ew_clear_columns(t, table, more));
    if (!u->result) {
        EW_TRY(ew_reconcile_types(t, &d->nodes, &u->more.nodes));
        EW_TRY(ew_reconcile_types(t, &d->members, &u->more.members));
        EW_TRY(ew_reconcile_types(t, &d->edges, &u->more.edges));
    }
    size_t known = d->nodes.rows;
    EW_TRY(ew_dataset_merge(t, d, &u->more));
    if (u->result && u->builder.into != EW_EDGES && !clear && table->rows > more->rows)
        EW_TRY(ew_note_lacking(t, nodes ? "Nodes" : "Members", table->rows - more->rows));
    if (!nodes || d->nodes.rows == known)
        return EW_OK;
    return ew_note(t, "Nodes that the graph did not have were added: %zu, the first being '%.*s'.",
                   d->nodes.rows - known, EW_SHOW(ew_string(&d->node_ids, (ew_node)known)));
}

static ew_status check_direction(ew_task *t, const ew_dataset *d, const upload *u) {
    if (u->builder.into == EW_EDGES && u->more.directed != d->directed)
        return ew_fail(t, EW_CONFLICT, "The graph was replaced while the file was being read. Send it again.");
    return EW_OK;
}

static ew_status revise_updating(ew_task *t, ew_context *ctx, ew_revision before, const ew_append *append,
                                 ew_revision *after) {
    const upload *u = append->context;
    const ew_table *given = &u->more.edges;
    ew_dataset d;
    EW_TRY(ew_open_dataset(t, ctx, before.id, &d));
    EW_TRY(check_direction(t, &d, u));
    EW_TRY(ew_dataset_unshare(t, &d));
    for (const ew_column *c = given->columns + 2; c < given->columns + given->count; c++)
        if (ew_table_find(&d.edges, c->name))
            EW_TRY(ew_column_load(t, ew_table_find(&d.edges, c->name)));
    if (!u->result)
        EW_TRY(ew_reconcile_types(t, &d.edges, given));
    ew_edge_update how = {is_set(u->args, "clear"), u->result && ew_result_is_undirected(u->result), !u->result};
    EW_TRY(ew_update_edges(t, &d, &u->more, how));
    return ew_revise_columns(t, ctx, before, &d, append->read_as, append->choices, after);
}

static ew_status apply_upload(ew_task *t, ew_dataset *d, void *context) {
    upload *u = context;
    ew_builder *builder = &u->builder;
    EW_TRY(check_direction(t, d, u));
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

/* A write to the nodes leaves the views in the cache, so with the nodes loaded too, the next request finds all that it
 * needs. The next write would load them anyway. This one is published already, and must not fail. */
static void preload_nodes(ew_task *t, ew_context *ctx, int64_t revision) {
    ew_dataset d;
    if (ew_load_dataset(t, ctx, revision, false, &d) != EW_OK)
        ew_task_recover(t);
}

/* The file is read against the graph as it is now, and applied to the graph as it is once it is locked. */
ew_status ew_add_to_graph(ew_task *t, const ew_graph_write *w, ew_table_id into, ew_written *written) {
    ew_context *ctx = w->ctx;
    ew_dataset graph;
    json_t *choices;
    bool updates = is_set(w->args, "update");
    upload u = {w->args, {.into = into, .graph = &graph, .updates = updates}, .result = w->result};
    int64_t revision;
    if (into == EW_EDGES && !updates && is_set(w->args, "clear"))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "clear", "On edges, 'clear' needs update=true.");
    EW_TRY(ew_store_require_graph(t, ctx->store, w->graph, &revision, NULL));
    EW_TRY(ew_load_without_edge_rows(t, ctx, revision, &graph, &choices));
    EW_TRY(ew_recall_choices(t, choices, &u.builder));
    EW_TRY(read_input(t, w, &u.builder, &u.more));
    if (u.builder.into != EW_EDGES && u.more.edges.rows > 0)
        return ew_fail(t, EW_INVALID_INPUT, "The file holds edges. Send it to /v1/graphs/%s/edges.", w->graph);

    ew_revision before, after;
    ew_append append = {u.more.edges.rows ? &u.more.edges : NULL, .apply = apply_upload, .context = &u};
    EW_TRY(describe_input(t, w, &u.builder, &append.read_as));
    EW_TRY(lock_existing(t, w, &before));
    if (before.id != revision)
        EW_TRY(ew_load_choices(t, ctx, before.id, &choices));
    if (w->result || updates) /* neither says how later files of this table will look */
        EW_JSON(t, append.choices, choices ? json_incref(choices) : json_object());
    else
        EW_TRY(ew_remember_choices(
            t, choices, (ew_file_reading){into, w->args, append.read_as, &u.more, u.builder.header}, &append.choices));
    append.sees_all_edges = changes_old_edges(&u.more, before.record);
    EW_TRY((updates ? revise_updating : ew_revise_appending)(t, ctx, before, &append, &after));
    bool only_adds = into == EW_EDGES && !updates && u.more.nodes.count <= 1 && u.more.members.count <= 1;
    EW_TRY(publish(t, w, before, after, only_adds ? EW_DELETES_NOTHING : EW_DELETES_CELLS, written));
    if (into == EW_NODES && ew_is_roomy(ctx->budget.limit))
        preload_nodes(t, ctx, after.id);
    return EW_OK;
}

/* Conditions are tested first, so they may read the columns that go. */
ew_status ew_remove_from_graph(ew_task *t, const ew_graph_write *w, ew_written *written) {
    ew_context *ctx = w->ctx;
    ew_removal removal;
    ew_revision before, after;
    ew_dataset d;
    json_t *choices;
    bool rows, columns;
    EW_TRY(lock_existing(t, w, &before));
    EW_TRY(ew_open_dataset(t, ctx, before.id, &d));
    EW_TRY(ew_load_choices(t, ctx, before.id, &choices));
    EW_TRY(ew_read_removal(t, w->args, &d, &removal, &rows));
    EW_TRY(ew_remove_columns(t, w->args, &d, &columns));
    if (!rows && !columns)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "nodes",
                             "Say what to remove: {\"nodes\": [id], \"edges\": [[source, target]]}, or 'members', "
                             "'matching' or 'columns'.");
    json_t *read_as = json_object_get(before.record, "read_as");
    if (rows)
        EW_TRY(ew_dataset_remove(t, &d, &removal));
    EW_TRY(rows ? ew_revise_whole(t, ctx, &d, read_as, choices, before.id, &after)
                : ew_revise_columns(t, ctx, before, &d, read_as, choices, &after));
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
