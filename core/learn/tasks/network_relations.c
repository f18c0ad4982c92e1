#include "core/learn/tasks/network_relations.h"

#include "core/base/sort.h"
#include "core/gnn/relations.h"
#include "core/learn/features/aggregate.h"
#include "core/learn/features/categories.h"

/* The code of a row's type, which is one beyond the column's strings if the cell is empty. */
static uint32_t code_of(const ew_column *type, size_t row) {
    return ew_is_null(type, row) ? type->strings.count : ((const uint32_t *)type->values)[row];
}

static ew_text name_of(const ew_column *type, uint32_t code) {
    return code < type->strings.count ? ew_string(&type->strings, code) : ew_text_of("");
}

ew_status ew_choose_edge_types(ew_task *t, const ew_dataset *d, ew_strings *types) {
    const ew_column *column = ew_edge_roles_of(d).type;
    ew_column type;
    ew_keyed *order;
    ew_string_list list = {0};
    *types = (ew_strings){0};
    if (!column)
        return EW_OK;
    EW_TRY(ew_column_as_text(t, column, d->edges.rows, &type));
    size_t codes = (size_t)type.strings.count + 1, used = 0;
    EW_NEW(t, order, 2 * codes);
    for (size_t code = 0; code < codes; code++)
        order[code] = (ew_keyed){UINT64_MAX, {code}};
    for (size_t row = 0; row < d->edges.rows; row++)
        order[code_of(&type, row)].key--;
    ew_sort_keyed(order, codes, order + codes);
    for (; used < codes && order[used].key < UINT64_MAX; used++)
        if (used < EW_MAX_EDGE_TYPES)
            EW_TRY(ew_list_string(t, &list, name_of(&type, (uint32_t)order[used].index)));
    *types = ew_listed(&list);
    return used > EW_MAX_EDGE_TYPES ? ew_note(t, "The edges have %zu types, and only the %d commonest pass messages.",
                                              used, EW_MAX_EDGE_TYPES)
                                    : EW_OK;
}

typedef struct {
    const ew_dataset *dataset;
    ew_direction direction;
    const ew_architecture *design;
    const ew_graph *graph;
    const ew_edge_rows *rows;

    ew_column type;
    uint32_t *places; /* of each code of `type` among the design's types, or EW_NONE; NULL if it has no types */
} request;

static ew_status find_places(ew_task *t, request *q) {
    const ew_column *column = ew_edge_roles_of(q->dataset).type;
    if (!column)
        return ew_fail(t, EW_INVALID_INPUT, "The model needs the edge column 'type', which this graph lacks.");
    EW_TRY(ew_column_as_text(t, column, q->dataset->edges.rows, &q->type));
    EW_NEW(t, q->places, (size_t)q->type.strings.count + 1);
    for (uint32_t code = 0; code <= q->type.strings.count; code++)
        q->places[code] = ew_strings_scan(&q->design->edge_types, name_of(&q->type, code));
    return EW_OK;
}

/* Gives the relations that an edge row has for its end u, and returns how many those are. */
static int relations_of_row(const request *q, size_t row, ew_node u, uint32_t relations[2]) {
    uint32_t place = q->places ? q->places[code_of(&q->type, row)] : 0;
    bool both_ways = !q->dataset->directed || q->direction == EW_UNDIRECTED;
    if (place == EW_NONE)
        return 0;
    if (!q->design->directed) {
        relations[0] = place;
        return 1;
    }
    relations[0] = 2 * place + ((ew_sources(q->dataset)[row] == u) == (q->direction == EW_REVERSED));
    relations[1] = relations[0] ^ 1;
    return both_ways ? 2 : 1;
}

static ew_status build_relations(ew_task *t, const void *context, const void **value) {
    request q = *(const request *)context;
    const ew_graph *g = q.graph;
    const ew_edge_rows *from = q.rows;
    ew_entry_relations *made;
    uint64_t *offsets, *seen_until, count = 0; /* for each relation, 1 + the last entry that had it */
    uint32_t *items, relations[2];
    if (q.design->edge_types.count && q.dataset->edges.rows)
        EW_TRY(find_places(t, &q));
    bool both_ways = q.design->directed && (!q.dataset->directed || q.direction == EW_UNDIRECTED);
    EW_NEW(t, made, 1);
    EW_NEW(t, offsets, ew_entries(g) + 1);
    EW_NEW(t, items, from->offsets[ew_entries(g)] * (both_ways ? 2 : 1));
    EW_NEW(t, seen_until, ew_relation_count(q.design));
    size_t unchecked = 0;
    for (ew_node u = 0; u < g->n; u++) {
        EW_TRY(ew_check_after(t, &unchecked, 1 + (size_t)ew_degree(g, u)));
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; offsets[++e] = count)
            for (uint64_t at = from->offsets[e]; at < from->offsets[e + 1]; at++)
                for (int i = relations_of_row(&q, from->rows[at], u, relations); i-- > 0;)
                    if (seen_until[relations[i]] <= e) {
                        seen_until[relations[i]] = e + 1;
                        items[count++] = relations[i];
                    }
    }
    *made = (ew_entry_relations){ew_relation_count(q.design), offsets, items};
    *value = made;
    return EW_OK;
}

ew_status ew_entry_relations_of(ew_task *t, const ew_dataset *d, ew_view_spec spec, ew_direction direction,
                                const ew_architecture *design, const ew_entry_relations **relations) {
    ew_buffer key = {0};
    const void *value;
    request q = {d, direction, design};
    EW_TRY(ew_view(t, d, spec, &q.graph));
    EW_TRY(ew_view_edge_rows(t, d, spec, &q.rows));
    EW_TRY(ew_buffer_printf(t, &key, "relations %d %d %u", direction, design->directed, design->edge_types.count));
    for (uint32_t i = 0; i < design->edge_types.count; i++) {
        const char *name = ew_string(&design->edge_types, i).bytes;
        EW_TRY(ew_buffer_printf(t, &key, " %zu:%s", strlen(name), name));
    }
    EW_TRY(ew_buffer_printf(t, &key, " %s", spec.column ? spec.column : ""));
    EW_TRY(ew_remember(t, d, (const char *)key.data, build_relations, &q, &value));
    *relations = value;
    return EW_OK;
}
