#include "core/dataset/dataset.h"

#include <assert.h>
#include <inttypes.h>

#include "core/table/parse.h"

ew_status ew_dataset_make(ew_task *t, ew_strings node_ids, size_t edges, ew_node *sources, ew_node *targets,
                          ew_dataset *d) {
    *d = (ew_dataset){.name = "graph", .node_ids = node_ids, .nodes.rows = node_ids.count, .edges.rows = edges};
    EW_TRY(ew_table_add_ids(t, &d->nodes, "node", EW_NODE));
    EW_TRY(ew_table_add(t, &d->edges, (ew_column){.name = "source", .type = EW_NODE, .values = sources}));
    EW_TRY(ew_table_add(t, &d->edges, (ew_column){.name = "target", .type = EW_NODE, .values = targets}));
    EW_TRY(ew_table_add_ids(t, &d->members, "member", EW_MEMBER));
    ew_dataset_link(d, &d->nodes);
    ew_dataset_link(d, &d->edges);
    return EW_OK;
}

ew_status ew_counting_ids(ew_task *t, uint32_t count, uint64_t first, ew_strings *ids) {
    uint64_t *ends;
    ew_buffer bytes = {0};
    EW_NEW(t, ends, count);
    for (uint32_t i = 0; i < count; i++) {
        EW_TRY(ew_buffer_printf(t, &bytes, "%" PRIu64, first + i));
        ends[i] = ++bytes.size;
    }
    *ids = (ew_strings){count, ends, bytes.data};
    return EW_OK;
}

/* Ids are distinct, so n of them, all in plain digits and within a range of n, fill it. */
ew_status ew_places_by_id(ew_task *t, const ew_strings *ids, const ew_node **places, int *first) {
    int lowest = ew_strings_scan(ids, ew_text_of("0")) == EW_NONE;
    ew_node *found;
    EW_NEW(t, found, ids->count);
    *places = NULL;
    *first = -1;
    for (ew_node u = 0; u < ids->count; u++) {
        ew_text id = ew_string(ids, u);
        int64_t number;
        if ((id.length > 1 && id.bytes[0] < '1') || !ew_parse_integer(id, &number) || number - lowest >= ids->count) {
            ew_free(t, found);
            return EW_OK;
        }
        found[u] = (ew_node)(number - lowest);
    }
    *places = found;
    *first = lowest;
    return EW_OK;
}

ew_status ew_dataset_load(ew_task *t, ew_dataset *d) {
    EW_TRY(ew_columns_load(t, &d->nodes));
    EW_TRY(ew_columns_load(t, &d->edges));
    return ew_columns_load(t, &d->members);
}

ew_status ew_dataset_load_ends(ew_task *t, ew_dataset *d) {
    if (!d->edges.columns[0].source && !d->edges.columns[1].source)
        return EW_OK;
    if (!(d->edges.columns = ew_copy(t, d->edges.columns, d->edges.count * sizeof(ew_column))))
        return ew_failure(t);
    EW_TRY(ew_column_load(t, &d->edges.columns[0]));
    return ew_column_load(t, &d->edges.columns[1]);
}

ew_status ew_dataset_unshare(ew_task *t, ew_dataset *d) {
    ew_table *tables[] = {&d->nodes, &d->edges, &d->members};
    for (size_t i = 0; i < EW_COUNT(tables); i++)
        if (!(tables[i]->columns = ew_copy(t, tables[i]->columns, tables[i]->count * sizeof(ew_column))))
            return ew_failure(t);
    return EW_OK;
}

void ew_dataset_link(const ew_dataset *d, ew_table *table) {
    for (uint32_t i = 0; i < table->count; i++)
        if (table->columns[i].type == EW_NODE)
            table->columns[i].strings = d->node_ids;
        else if (table->columns[i].type == EW_MEMBER)
            table->columns[i].strings = d->member_ids;
}

ew_status ew_remember(ew_task *t, const ew_dataset *d, const char *key, ew_memo_build *build, const void *context,
                      const void **value) {
    if (!d->memo.get)
        return build(t, context, value);
    const char *full_key = ew_format(t, "%s%s", d->memo.prefix, key);
    return full_key ? d->memo.get(t, d->memo.store, full_key, build, context, value) : ew_failure(t);
}

static ew_status build_index(ew_task *t, const void *ids, const void **value) {
    ew_dictionary *index;
    EW_NEW(t, index, 1);
    *value = index;
    return ew_dictionary_over(t, ids, index);
}

ew_status ew_node_index(ew_task *t, const ew_dataset *d, ew_dictionary *index) {
    const void *remembered;
    EW_TRY(ew_remember(t, d, "index", build_index, &d->node_ids, &remembered));
    *index = *(const ew_dictionary *)remembered;
    index->strings = d->node_ids; /* the same ids, but perhaps loaded again since */
    return EW_OK;
}

ew_status ew_node_require(ew_task *t, const ew_dictionary *index, const char *parameter, ew_text id, ew_node *node) {
    *node = ew_dictionary_find(index, id);
    if (*node == EW_NONE)
        return ew_fail_param(t, EW_UNKNOWN_NODE, parameter, "The graph has no node '%.*s'.", EW_SHOW(id));
    return EW_OK;
}

static ew_status take_ids(ew_task *t, const ew_strings *ids, const size_t *rows, uint32_t count, ew_strings *taken) {
    ew_string_list list = {0};
    for (uint32_t i = 0; i < count; i++)
        EW_TRY(ew_list_string(t, &list, ew_string(ids, (uint32_t)rows[i])));
    *taken = ew_listed(&list);
    return EW_OK;
}

/* Renumbers the first `columns` columns, and links the table to the new ids. */
static void renumber(const ew_dataset *d, ew_table *table, uint32_t columns, const ew_node *number) {
    for (uint32_t i = 0; i < columns; i++) {
        ew_node *nodes = table->columns[i].values;
        for (size_t row = 0; row < table->rows; row++)
            nodes[row] = number[nodes[row]];
    }
    ew_dataset_link(d, table);
}

static ew_status keep_nodes(ew_task *t, ew_dataset *d, const uint8_t *keep, const ew_node **original) {
    size_t *rows;
    ew_node *number, *was, count = 0;
    EW_NEW(t, rows, d->nodes.rows);
    EW_NEW(t, number, d->nodes.rows);
    EW_NEW(t, was, d->nodes.rows);
    for (ew_node u = 0; u < d->nodes.rows; u++)
        if (keep[u]) {
            rows[count] = was[count] = u;
            number[u] = count++;
        }
    EW_TRY(take_ids(t, &d->node_ids, rows, count, &d->node_ids));
    EW_TRY(ew_table_take(t, &d->nodes, rows, count, &d->nodes));
    renumber(d, &d->nodes, 1, number);
    renumber(d, &d->edges, 2, number);
    ew_free(t, rows);
    ew_free(t, number);
    *original = was;
    return EW_OK;
}

/* The stored edges that are left when `d` is cut down to the listed rows, which ascend. */
static ew_status mark_stored_edges(ew_task *t, const ew_dataset *d, const size_t *rows, size_t count, ew_mask *left) {
    const uint8_t *had = d->stored_edges.keep;
    uint8_t *keep;
    size_t stored_count = had ? d->stored_edges.rows : d->edges.rows;
    EW_NEW(t, keep, stored_count);
    for (size_t i = 0; !had && i < count; i++)
        keep[rows[i]] = 1;
    for (size_t stored = 0, e = 0, i = 0; had && i < count; e += had[stored++])
        i += keep[stored] = had[stored] && rows[i] == e;
    *left = (ew_mask){stored_count, keep};
    return EW_OK;
}

ew_status ew_dataset_subset(ew_task *t, const ew_dataset *d, const uint8_t *keep_node, const uint8_t *keep_edge,
                            ew_dataset *part, const ew_node **original) {
    assert(part != d);
    size_t *rows, count = 0;
    *part = *d;
    EW_TRY(ew_dataset_load_ends(t, part));
    EW_NEW(t, rows, d->edges.rows);
    for (size_t e = 0; e < d->edges.rows; e++)
        if ((!keep_edge || keep_edge[e]) &&
            (!keep_node || (keep_node[ew_sources(part)[e]] && keep_node[ew_targets(part)[e]])))
            rows[count++] = e;
    part->memo = (ew_memo){0};
    *original = NULL;
    EW_TRY(mark_stored_edges(t, d, rows, count, &part->stored_edges));
    EW_TRY(ew_table_take(t, &d->edges, rows, count, &part->edges));
    ew_free(t, rows);
    return keep_node ? keep_nodes(t, part, keep_node, original) : EW_OK;
}

ew_status ew_stored_edge_rows(ew_task *t, const ew_dataset *d, size_t **rows) {
    const uint8_t *has = d->stored_edges.keep;
    EW_NEW(t, *rows, d->edges.rows);
    for (size_t stored = 0, e = 0; e < d->edges.rows; stored++) {
        (*rows)[e] = stored;
        e += !has || has[stored];
    }
    return EW_OK;
}
