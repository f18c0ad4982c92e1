#include "core/dataset/change.h"

#include <assert.h>

#include "core/dataset/pairs.h"
#include "core/dataset/subset.h"
#include "core/table/compact.h"
#include "core/table/upsert.h"

/* Merges the columns from `first` on into `merged`, which has those before. */
static ew_status merge_columns(ew_task *t, const ew_upsert *upsert, const ew_table *table, const ew_table *more,
                               uint32_t first, ew_table *merged) {
    ew_column column;
    for (const ew_column *c = table->columns + first; c < table->columns + table->count; c++) {
        EW_TRY(ew_upsert_column(t, upsert, c, ew_table_find(more, c->name), &column));
        EW_TRY(ew_table_add(t, merged, column));
    }
    for (const ew_column *c = more->columns + first; c < more->columns + more->count; c++)
        if (!ew_table_find(table, c->name)) {
            EW_TRY(ew_upsert_column(t, upsert, NULL, c, &column));
            EW_TRY(ew_table_add(t, merged, column));
        }
    return EW_OK;
}

/* Upserts the rows of `more` into the node or member table. (*numbers)[i] is the row that the i-th of them has there.
 */
static ew_status merge_by_id(ew_task *t, ew_strings *ids, ew_table *table, const ew_strings *more_ids,
                             const ew_table *more, uint32_t **numbers) {
    EW_TRY(ew_strings_merge(t, ids, more_ids, numbers));
    ew_table merged = {.rows = ids->count};
    const ew_column *id = table->columns;
    EW_TRY(merged.rows == table->rows ? ew_table_add(t, &merged, *id)
                                      : ew_table_add_ids(t, &merged, id->name, id->type));
    EW_TRY(merge_columns(t, &(ew_upsert){table->rows, more->rows, merged.rows, *numbers}, table, more, 1, &merged));
    *table = merged;
    return EW_OK;
}

/* Renumbers in place the columns of that type, from `first` on. */
static void renumber_columns(ew_table *table, uint32_t first, ew_type type, const uint32_t *numbers) {
    for (const ew_column *c = table->columns + first; c < table->columns + table->count; c++)
        for (size_t row = 0; row < table->rows && c->type == type; row++)
            ((uint32_t *)c->values)[row] = numbers[((uint32_t *)c->values)[row]];
}

/* A weight column with nulls has just been made, and is not shared, so it may be written to. */
void ew_complete_weights(ew_dataset *d, const ew_dataset *more) {
    d->weight = d->weight ? d->weight : more->weight;
    ew_column *weights = d->weight ? ew_table_find(&d->edges, d->weight) : NULL;
    if (!weights || weights->source || !weights->nulls || weights->type != EW_F64)
        return;
    for (size_t e = 0; e < d->edges.rows; e++)
        if (weights->nulls[e])
            ((double *)weights->values)[e] = 1;
    weights->nulls = NULL;
}

static ew_status merge_edges(ew_task *t, ew_dataset *d, const ew_dataset *more) {
    ew_table merged = {.rows = d->edges.rows + more->edges.rows};
    EW_TRY(merge_columns(t, &(ew_upsert){d->edges.rows, more->edges.rows, merged.rows}, &d->edges, &more->edges, 0,
                         &merged));
    d->edges = merged;
    ew_complete_weights(d, more);
    return EW_OK;
}

ew_status ew_clear_columns(ew_task *t, ew_table *table, const ew_table *more) {
    size_t *none;
    EW_NEW(t, none, table->rows);
    for (size_t row = 0; row < table->rows; row++)
        none[row] = EW_NO_ROW;
    for (const ew_column *c = more->columns; c < more->columns + more->count; c++) {
        ew_column *old = ew_table_find(table, c->name);
        if (old && old->type != EW_NODE && old->type != EW_MEMBER)
            EW_TRY(ew_column_take(t, c, none, table->rows, old));
    }
    ew_free(t, none);
    return EW_OK;
}

ew_status ew_note_lacking(ew_task *t, const char *what, size_t count) {
    return ew_note(t, "%s that were given no row keep the values that they had: %zu. Send clear=true to empty them.",
                   what, count);
}

/* In a collection every node is in one member, where it stays, and no edge joins two members. */
static ew_status check_collection(ew_task *t, const ew_dataset *d, const ew_table *nodes_before) {
    const ew_column *column = ew_table_find(&d->nodes, "member"), *before = ew_table_find(nodes_before, "member");
    if (!column || column->type != EW_MEMBER)
        return ew_fail(
            t, EW_INVALID_INPUT,
            "The graph is not a collection. Upload it with a `member` column, or send its nodes with member=.");
    const uint32_t *members = column->values;
    for (ew_node u = 0; u < d->nodes.rows; u++) {
        if (ew_is_null(column, u))
            return ew_fail(t, EW_INVALID_INPUT, "The node '%.*s' would be in no member. Add a `member` column.",
                           EW_SHOW(ew_string(&d->node_ids, u)));
        if (before && before->type == EW_MEMBER && u < nodes_before->rows &&
            members[u] != ((const uint32_t *)before->values)[u])
            return ew_fail(t, EW_INVALID_INPUT, "The node '%.*s' is in another member. Remove it from that one first.",
                           EW_SHOW(ew_string(&d->node_ids, u)));
    }
    for (size_t e = 0; e < d->edges.rows; e++)
        if (members[ew_sources(d)[e]] != members[ew_targets(d)[e]])
            return ew_fail(
                t, EW_INVALID_INPUT, "The edge from '%.*s' to '%.*s' would join two members of the collection.",
                EW_SHOW(ew_string(&d->node_ids, ew_sources(d)[e])), EW_SHOW(ew_string(&d->node_ids, ew_targets(d)[e])));
    return EW_OK;
}

ew_status ew_dataset_merge(ew_task *t, ew_dataset *d, ew_dataset *more) {
    assert(!d->stored_edges.keep);
    uint32_t *members, *nodes;
    const ew_table nodes_before = d->nodes;
    d->memo = (ew_memo){0};
    EW_TRY(merge_by_id(t, &d->member_ids, &d->members, &more->member_ids, &more->members, &members));
    renumber_columns(&more->nodes, 1, EW_MEMBER, members);
    EW_TRY(merge_by_id(t, &d->node_ids, &d->nodes, &more->node_ids, &more->nodes, &nodes));
    renumber_columns(&more->edges, 0, EW_NODE, nodes);
    if (more->edges.rows > 0)
        EW_TRY(merge_edges(t, d, more));
    EW_TRY(ew_dataset_unshare(t, d));
    ew_dataset_link(d, &d->members);
    ew_dataset_link(d, &d->nodes);
    ew_dataset_link(d, &d->edges);
    return d->members.rows > 0 ? check_collection(t, d, &nodes_before) : EW_OK;
}

static ew_status order_by_id(ew_task *t, const ew_dataset *d, ew_column *matrix) {
    const ew_node *places;
    size_t *rows;
    int first;
    EW_TRY(ew_places_by_id(t, &d->node_ids, &places, &first));
    if (!places)
        return ew_fail_param(
            t, EW_INVALID_INPUT, "rows",
            "The node ids are not the numbers from 0 or from 1, so they do not say which row is whose. "
            "Send rows=table if the rows are in the order of the graph's node table.");
    EW_NEW(t, rows, d->nodes.rows);
    for (ew_node u = 0; u < d->nodes.rows; u++)
        rows[u] = places[u];
    EW_TRY(ew_note(t, "The rows of the matrix follow the ids: the first is that of node %d.", first));
    return ew_column_take(t, matrix, rows, d->nodes.rows, matrix);
}

ew_status ew_dataset_attach(ew_task *t, ew_dataset *d, const ew_column *matrix, size_t rows, bool in_table_order) {
    if (rows != d->nodes.rows)
        return ew_fail_remedy(t, EW_INVALID_INPUT, rows > d->nodes.rows ? EW_READ_AS_NODES : EW_NO_REMEDY,
                              "The matrix has %zu rows, but the graph has %zu nodes. It needs a row for each.%s", rows,
                              d->nodes.rows, rows > d->nodes.rows ? " Add the nodes without edges first." : "");
    ew_column column = *matrix;
    if (!in_table_order)
        EW_TRY(order_by_id(t, d, &column));
    EW_TRY(ew_dataset_unshare(t, d));
    ew_column *old = ew_table_find(&d->nodes, column.name);
    if (!old)
        return ew_table_add(t, &d->nodes, column);
    if (old->type == EW_NODE || old->type == EW_MEMBER)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "column", "The column '%s' holds ids. Name another.", old->name);
    *old = column;
    return EW_OK;
}

static ew_status mask_edges(ew_task *t, const ew_dataset *d, const ew_removal *removal, uint8_t *keep) {
    size_t absent = 0;
    ew_pair_set set;
    uint8_t *found;
    EW_TRY(ew_pair_set_of(t, d->directed, removal->sources, removal->targets, removal->pair_count, &set));
    EW_NEW(t, found, set.count);
    for (size_t e = 0; e < d->edges.rows; e++) {
        size_t pair = ew_pair_set_find(&set, ew_sources(d)[e], ew_targets(d)[e]);
        if (pair != SIZE_MAX) {
            keep[e] = 0;
            found[pair] = 1;
        }
    }
    for (size_t pair = 0; pair < set.count; pair++)
        absent += !found[pair];
    return absent ? ew_note(t, "Edges to remove that the graph did not have: %zu.", absent) : EW_OK;
}

ew_status ew_dataset_compact(ew_task *t, ew_dataset *d) {
    EW_TRY(ew_dataset_unshare(t, d));
    EW_TRY(ew_table_compact(t, &d->nodes));
    EW_TRY(ew_table_compact(t, &d->edges));
    return ew_table_compact(t, &d->members);
}

ew_status ew_dataset_detach(ew_task *t, ew_dataset *part) {
    EW_TRY(ew_dataset_load(t, part));
    part->stored_edges = (ew_mask){0};
    part->memo = (ew_memo){0};
    return ew_dataset_compact(t, part);
}

/* Leaves *keep NULL if `gone` is. */
static ew_status mask_others(ew_task *t, const uint8_t *gone, size_t rows, uint8_t **keep) {
    uint8_t *stays = NULL;
    if (gone)
        EW_NEW(t, stays, rows);
    for (size_t row = 0; gone && row < rows; row++)
        stays[row] = !gone[row];
    *keep = stays;
    return EW_OK;
}

ew_status ew_dataset_remove(ew_task *t, ew_dataset *d, const ew_removal *removal) {
    ew_dataset whole = *d;
    ew_dataset_masks masks;
    ew_subset subset;
    EW_TRY(ew_dataset_load(t, &whole));
    EW_TRY(mask_others(t, removal->nodes, d->nodes.rows, &masks.nodes));
    EW_TRY(mask_others(t, removal->members, d->members.rows, &masks.members));
    EW_NEW(t, masks.edges, d->edges.rows);
    for (size_t e = 0; e < d->edges.rows; e++)
        masks.edges[e] = !removal->edges || !removal->edges[e];
    if (removal->pair_count)
        EW_TRY(mask_edges(t, &whole, removal, masks.edges));
    EW_TRY(ew_subset_choose(t, &whole, masks, &subset));
    if (subset.nodes.mask.keep && subset.nodes.count == 0)
        return ew_fail(t, EW_INVALID_INPUT, "That would remove every node. Delete the graph instead.");
    EW_TRY(ew_subset_open(t, &whole, &subset, d));
    return ew_dataset_detach(t, d);
}
