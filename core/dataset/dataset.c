#include "core/dataset/dataset.h"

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

ew_status ew_remember_with_edges(ew_task *t, const ew_dataset *d, const char *key, ew_memo_build *build,
                                 const void *context, const void **value) {
    ew_dataset edges = {.memo = d->memo};
    if (d->memo.edges_prefix)
        edges.memo.prefix = d->memo.edges_prefix;
    return ew_remember(t, &edges, key, build, context, value);
}

static ew_status build_index(ew_task *t, const void *ids, const void **value) {
    ew_dictionary *index;
    EW_NEW(t, index, 1);
    *value = index;
    return ew_dictionary_over(t, ids, index);
}

ew_status ew_node_index(ew_task *t, const ew_dataset *d, ew_dictionary *index) {
    const void *remembered;
    EW_TRY(ew_remember_with_edges(t, d, "index", build_index, &d->node_ids, &remembered));
    *index = *(const ew_dictionary *)remembered;
    index->strings = d->node_ids; /* the same ids, but perhaps loaded again since */
    return EW_OK;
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
