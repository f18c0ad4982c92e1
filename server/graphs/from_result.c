#include "server/graphs/from_result.h"

#include "core/catalog/written_columns.h"
#include "core/dataset/join_rows.h"
#include "core/io/read_table.h"
#include "server/graphs/read_options.h"

static bool is_query(const ew_result *result) {
    return strcmp(result->algorithm, "query") == 0;
}

/* A query sees the edges as they are stored. */
bool ew_result_is_undirected(const ew_result *result) {
    const ew_algorithm *algorithm = ew_catalog_find(result->algorithm);
    const char *direction = ew_json_string_at(result->params, "direction");
    return !result->dataset.directed || (!is_query(result) && ((algorithm && algorithm->view & EW_VIEW_UNDIRECTED) ||
                                                               (direction && strcmp(direction, "undirected") == 0)));
}

static ew_status refuse_file_options(ew_task *t, const json_t *args) {
    static const char *const of_files[] = {"format",      "encoding",    "header",      "delimiter", "decimal", "types",
                                           "time_format", "source_type", "target_type", "node_type", "sheet"};
    for (size_t i = 0; i < EW_COUNT(of_files); i++)
        if (json_object_get(args, of_files[i]))
            return ew_fail_param(t, EW_INVALID_PARAMETER, of_files[i],
                                 "'%s' says how to read a file, and does not apply to a job's result.", of_files[i]);
    return EW_OK;
}

/* Writing a result back must not bring back the nodes or members that were removed after it was made. */
static ew_status drop_removed(ew_task *t, const ew_builder *builder, ew_table *table) {
    const ew_dataset *d = builder->graph;
    bool nodes = builder->into == EW_NODES;
    const char *given = nodes ? builder->options.node : builder->options.member;
    const ew_column *ids = ew_table_find(table, given ? given : nodes ? "node" : "member");
    size_t *rows, count = 0;
    if (!ids || ids->type != (nodes ? EW_NODE : EW_MEMBER) || ids->shape != EW_SCALAR)
        return EW_OK;
    EW_TRY(ew_join_rows(t, ew_keys_of_column(ids, table->rows),
                        nodes ? ew_keys_of_nodes(d, NULL, d->nodes.rows) : ew_keys_of_ids(d->member_ids), &rows));
    for (size_t row = 0; row < table->rows; row++)
        if (rows[row] != EW_NO_ROW || ew_is_null(ids, row))
            rows[count++] = row;
    if (count == table->rows)
        return EW_OK;
    EW_TRY(ew_note(t, "Rows about %s that have been removed since were left out: %zu.", nodes ? "nodes" : "members",
                   table->rows - count));
    return ew_table_take(t, table, rows, count, table);
}

static void give_provenance(ew_table *table, const char *provenance) {
    for (ew_column *c = table->columns; c < table->columns + table->count; c++)
        if (c->type != EW_NODE && c->type != EW_MEMBER)
            c->provenance = provenance;
}

ew_status ew_read_result(ew_task *t, ew_context *ctx, const ew_result *result, const json_t *args, ew_builder *builder,
                         ew_dataset *d) {
    const ew_dataset *graph = builder->graph;
    ew_read_options *options = &builder->options;
    ew_table table = result->table;
    ew_dataset now;
    ew_names columns;
    const char *provenance;
    EW_TRY(refuse_file_options(t, args));
    EW_TRY(ew_options_from_json(t, args, options));
    EW_TRY(ew_json_names(t, json_object_get(args, "columns"), &columns));
    if (graph && builder->into != EW_EDGES && graph->origin == result->dataset.origin &&
        graph->revision != result->dataset.revision)
        EW_TRY(drop_removed(t, builder, &table));

    /* A ranking lists a pair from both its ends, where a query has just the rows that were asked for. */
    builder->directed = ew_result_is_undirected(result) ? EW_NO : EW_YES;
    bool directed = graph ? graph->directed : (options->directed ? options->directed : builder->directed) == EW_YES;
    if (!options->mirrored && !directed && !is_query(result))
        options->mirrored = EW_YES;
    EW_TRY(ew_read_table(t, &table, columns, builder, d));

    EW_TRY(ew_load_current(t, ctx, &result->dataset, &now));
    EW_TRY(ew_provenance_of_writes(t, result, &now, &provenance));
    give_provenance(&d->nodes, provenance);
    give_provenance(&d->edges, provenance);
    give_provenance(&d->members, provenance);
    return EW_OK;
}
