#include "server/graphs/spool.h"

#include <assert.h>

#include "server/store/parts.h"

typedef struct edge_list edge_list;

typedef struct {
    ew_column_source source;
    const edge_list *list;
} spooled_column;

struct edge_list {
    ew_store *store;
    int64_t bundle;
    size_t rows;
    spooled_column columns[2];
};

typedef struct {
    ew_spool spool;
    ew_store *store;
    ew_task owner; /* of the lists and their pins, so that they outlast a reader's scopes */
    edge_list *last;
} upload_spool;

static ew_status read_rows(ew_task *t, const ew_column_source *source, size_t first, size_t count, ew_column *c) {
    const spooled_column *column = (const spooled_column *)source;
    const edge_list *list = column->list;
    return ew_store_read_rows(t, list->store, list->bundle, EW_EDGE_PARTS, (uint32_t)(column - list->columns), first,
                              count, c);
}

static ew_status load_rows(ew_task *t, const ew_column_source *source, ew_column *c) {
    return read_rows(t, source, 0, ((const spooled_column *)source)->list->rows, c);
}

static ew_status add_edges(ew_task *t, void *context, const ew_node *const ends[2], size_t first, size_t count,
                           const ew_column_source *sources[2]) {
    static const char *const names[2] = {EW_EDGE_PARTS "/0/values", EW_EDGE_PARTS "/1/values"};
    upload_spool *s = context;
    if (first == 0)
        EW_NEW(&s->owner, s->last, 1);
    edge_list *list = s->last;
    assert(first == list->rows);
    list->store = s->store;
    list->rows += count;
    for (int side = 0; side < 2; side++) {
        list->columns[side] = (spooled_column){{load_rows, read_rows}, list};
        sources[side] = &list->columns[side].source;
        ew_part part = {ends[side], count * sizeof(ew_node), first * sizeof(ew_node)};
        EW_TRY(ew_store_extend(&s->owner, s->store, names[side], part, &list->bundle));
    }
    return EW_OK;
}

static void close_spool(void *spool) {
    ew_task_close(&((upload_spool *)spool)->owner);
}

ew_status ew_spool_open(ew_task *t, ew_store *store, const ew_spool **spool) {
    upload_spool *s;
    EW_NEW(t, s, 1);
    s->spool = (ew_spool){add_edges, s};
    s->store = store;
    ew_task_open_child(&s->owner, t);
    *spool = &s->spool;
    return ew_defer(t, close_spool, s);
}

int64_t ew_spooled_bundle(const ew_table *edges) {
    const ew_column_source *source = edges->columns[0].source;
    assert(!source || source->load == load_rows);
    return source ? ((const spooled_column *)source)->list->bundle : 0;
}
