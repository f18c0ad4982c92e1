#include "core/catalog/edge_result.h"

#include <assert.h>

enum { ROWS_PER_PIECE = 1 << 15 };

typedef struct {
    size_t count;
    ew_node *sources, *targets;
    uint64_t *entries;
} edge_list;

static ew_status open_list(ew_task *t, size_t count, edge_list *list) {
    list->count = count;
    EW_NEW(t, list->sources, count);
    EW_NEW(t, list->targets, count);
    EW_NEW(t, list->entries, count);
    return EW_OK;
}

typedef struct {
    const ew_graph *graph;
    ew_dataset dataset; /* with the ends of its edges loaded */
    const ew_edge_rows *from;
    uint64_t *entry_plus_one; /* for each stored edge that is the first of its pair; 0 for the others */
} listing;

static void mark_first_edges(void *context, ew_piece piece) {
    const listing *l = context;
    const ew_graph *g = l->graph;
    const ew_node *sources = ew_sources(&l->dataset);
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++)
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
            size_t first = l->from->rows[l->from->offsets[entry]];
            if (g->directed || sources[first] == u)
                l->entry_plus_one[first] = entry + 1;
        }
}

static ew_status list_edges(ew_task *t, const void *context, const void **value) {
    listing l = *(const listing *)context;
    const ew_dataset *d = &l.dataset;
    EW_NEW(t, l.entry_plus_one, d->edges.rows);
    EW_TRY(ew_for(t, ew_pieces_by_entries(l.graph), mark_first_edges, &l));
    size_t count = 0;
    for (size_t row = 0; row < d->edges.rows; row++)
        count += l.entry_plus_one[row] != 0;
    edge_list *list;
    EW_NEW(t, list, 1);
    EW_TRY(open_list(t, count, list));
    const ew_node *sources = ew_sources(d), *targets = ew_targets(d);
    for (size_t row = 0, at = 0; at < count; row++)
        if (l.entry_plus_one[row]) {
            list->sources[at] = sources[row];
            list->targets[at] = targets[row];
            list->entries[at++] = l.entry_plus_one[row] - 1;
        }
    ew_free(t, l.entry_plus_one);
    *value = list;
    return ew_check(t);
}

static ew_status all_edges(ew_task *t, const ew_input *in, edge_list *list) {
    listing l = {in->graph, *in->dataset};
    const void *value;
    const char *key = ew_format(t, "edge result %d %d %d %s", in->spec.direction, in->spec.loops,
                                in->spec.column ? 1 + in->spec.lengths : 0, in->spec.column ? in->spec.column : "");
    if (!key)
        return ew_failure(t);
    EW_TRY(ew_dataset_load_ends(t, &l.dataset));
    EW_TRY(ew_view_edge_rows(t, in->dataset, in->spec, &l.from));
    EW_TRY(ew_remember(t, in->dataset, key, list_edges, &l, &value));
    *list = *(const edge_list *)value;
    return EW_OK;
}

typedef struct {
    edge_list all, kept;
    const uint8_t *keep;
    uint8_t *is_kept; /* for each of all edges */
    size_t *begin;    /* of each piece's edges among the kept */
} selection;

static void count_kept(void *context, ew_piece piece) {
    const selection s = *(const selection *)context;
    size_t count = 0;
    for (size_t i = piece.begin; i < piece.end; i++)
        count += s.is_kept[i] = s.keep[s.all.entries[i]] != 0;
    s.begin[piece.index + 1] = count;
}

/* Every edge is written, and the next overwrites one that is not kept, which spares a branch. */
static void copy_kept(void *context, ew_piece piece) {
    const selection s = *(const selection *)context;
    for (size_t i = piece.begin, at = s.begin[piece.index], end = s.begin[piece.index + 1]; at < end; i++) {
        s.kept.sources[at] = s.all.sources[i];
        s.kept.targets[at] = s.all.targets[i];
        s.kept.entries[at] = s.all.entries[i];
        at += s.is_kept[i];
    }
}

static ew_status select_edges(ew_task *t, const uint8_t *keep, edge_list *list) {
    selection s = {.all = *list, .keep = keep};
    ew_pieces pieces = ew_pieces_of(list->count, ROWS_PER_PIECE);
    EW_NEW(t, s.is_kept, list->count);
    EW_NEW(t, s.begin, pieces.count + 1);
    EW_TRY(ew_for(t, pieces, count_kept, &s));
    for (size_t i = 0; i < pieces.count; i++)
        s.begin[i + 1] += s.begin[i];
    EW_TRY(open_list(t, s.begin[pieces.count], &s.kept));
    EW_TRY(ew_for(t, pieces, copy_kept, &s));
    ew_free(t, s.is_kept);
    ew_free(t, s.begin);
    *list = s.kept;
    return EW_OK;
}

ew_status ew_start_edge_result(ew_task *t, const ew_input *in, const uint8_t *keep, ew_result *out,
                               const uint64_t **entries) {
    assert(in->graph && out->table.count == 0);
    edge_list list;
    EW_TRY(all_edges(t, in, &list));
    if (keep)
        EW_TRY(select_edges(t, keep, &list));
    *entries = list.entries;
    out->table.rows = list.count;
    EW_TRY(ew_table_add(t, &out->table, (ew_column){"source", EW_NODE, .values = list.sources}));
    return ew_table_add(t, &out->table, (ew_column){"target", EW_NODE, .values = list.targets});
}

typedef struct {
    ew_type type;
    const uint64_t *entries;
    const void *values;
    void *column;
} gathering;

static void gather(void *context, ew_piece piece) {
    const gathering g = *(const gathering *)context;
    for (size_t row = piece.begin; row < piece.end; row++)
        if (g.type == EW_F64)
            ((double *)g.column)[row] = g.values ? ((const double *)g.values)[g.entries[row]] : 1;
        else if (g.type == EW_BOOL)
            ((uint8_t *)g.column)[row] = ((const uint8_t *)g.values)[g.entries[row]] != 0;
        else
            ((int64_t *)g.column)[row] = ((const uint32_t *)g.values)[g.entries[row]];
}

static ew_status add_column(ew_task *t, ew_result *out, const char *name, gathering g) {
    EW_RESULT_SCALARS(t, out, g.column, name, g.type);
    return ew_for(t, ew_pieces_of(out->table.rows, ROWS_PER_PIECE), gather, &g);
}

ew_status ew_add_entry_numbers(ew_task *t, ew_result *out, const char *name, const uint64_t *entries,
                               const double *values) {
    return add_column(t, out, name, (gathering){EW_F64, entries, values});
}

ew_status ew_add_entry_flags(ew_task *t, ew_result *out, const char *name, const uint64_t *entries,
                             const uint8_t *values) {
    return add_column(t, out, name, (gathering){EW_BOOL, entries, values});
}

ew_status ew_add_entry_counts(ew_task *t, ew_result *out, const char *name, const uint64_t *entries,
                              const uint32_t *values) {
    return add_column(t, out, name, (gathering){EW_I64, entries, values});
}

ew_status ew_summarize_last_column(ew_task *t, ew_result *out, const char *key) {
    const ew_column *c = &out->table.columns[out->table.count - 1];
    assert(c->type == EW_F64 && c->shape == EW_SCALAR);
    long double sum = 0;
    for (size_t row = 0; row < out->table.rows; row++)
        sum += ((const double *)c->values)[row];
    return ew_summarize(t, out, key, json_real((double)sum));
}
