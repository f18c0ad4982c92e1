#include "core/graph/node_lists.h"

enum { PIECES_PER_COPY = 8 };
enum { TRUSTED_SHARE = 16 }; /* of the budget, which lists may take before it is known that all will fit */

typedef struct {
    size_t lists, nodes;
} list_count;

typedef struct {
    const ew_list_writer *writer;
    list_count begin, end; /* in the writer */
    list_count joined;     /* where they begin in the joined lists */
} piece_lists;

typedef struct ew_list_collector {
    ew_task *task;
    ew_list_finder *find;
    void *context;
    ew_list_writer *writers; /* for each slot */
    piece_lists *found;      /* for each piece */
    size_t allowance;        /* the bytes beyond which lists are only counted */
    atomic_size_t bytes;
    ew_node_lists *lists;
} collector;

ew_status ew_report_lists(ew_list_writer *w) {
    collector *c = w->collector;
    size_t bytes = atomic_fetch_add(&c->bytes, w->unreported) + w->unreported;
    w->unreported = 0;
    w->only_counts = bytes > c->allowance;
    return bytes > c->task->budget->limit ? ew_fail(c->task, EW_TOO_LARGE, "The lists do not fit in the memory budget.")
                                          : EW_OK;
}

static list_count written(const ew_list_writer *w) {
    return (list_count){w->lengths.size / sizeof(uint32_t), w->nodes.size / sizeof(ew_node)};
}

static void find_lists(void *context, ew_piece piece) {
    const collector *c = context;
    ew_list_writer *w = &c->writers[piece.slot];
    list_count begin = written(w);
    if (c->find(c->context, piece, w) == EW_OK)
        c->found[piece.index] = (piece_lists){w, begin, written(w)};
}

static ew_status find_all(ew_task *t, collector *c, ew_pieces pieces, size_t allowance) {
    c->allowance = allowance;
    c->bytes = 0;
    for (ew_list_writer *w = c->writers; w < c->writers + ew_slots(t, pieces); w++) {
        w->nodes.size = w->lengths.size = 0;
        *w = (ew_list_writer){w->nodes, w->lengths, .collector = c};
    }
    return ew_for_progress(t, pieces, find_lists, c);
}

static void copy_lists(void *context, ew_piece piece) {
    const collector *c = context;
    for (const piece_lists *p = c->found + piece.begin; p < c->found + piece.end; p++) {
        if (p->end.nodes > p->begin.nodes)
            memcpy(c->lists->nodes + p->joined.nodes, (const ew_node *)p->writer->nodes.data + p->begin.nodes,
                   (p->end.nodes - p->begin.nodes) * sizeof(ew_node));
        uint64_t end = p->joined.nodes, *ends = c->lists->offsets + p->joined.lists + 1;
        for (size_t i = p->begin.lists; i < p->end.lists; i++)
            *ends++ = end += ((const uint32_t *)p->writer->lengths.data)[i];
    }
}

static ew_status join_lists(ew_task *t, collector *c, size_t pieces) {
    list_count total = {0};
    for (piece_lists *p = c->found; p < c->found + pieces; p++) {
        p->joined = total;
        total.lists += p->end.lists - p->begin.lists;
        total.nodes += p->end.nodes - p->begin.nodes;
    }
    c->lists->count = total.lists;
    EW_NEW(t, c->lists->offsets, total.lists + 1);
    EW_NEW(t, c->lists->nodes, total.nodes);
    return ew_for(t, ew_pieces_of(pieces, PIECES_PER_COPY), copy_lists, c);
}

ew_status ew_collect_lists(ew_task *t, ew_pieces pieces, ew_list_finder *find, void *context, ew_node_lists *lists) {
    collector c = {t, find, context, .lists = lists};
    EW_NEW(t, c.writers, ew_slots(t, pieces));
    EW_NEW(t, c.found, pieces.count);
    EW_TRY(find_all(t, &c, pieces, t->budget->limit / TRUSTED_SHARE));
    if (c.bytes > c.allowance)
        EW_TRY(find_all(t, &c, pieces, SIZE_MAX));
    EW_TRY(join_lists(t, &c, pieces.count));
    for (unsigned slot = 0; slot < ew_slots(t, pieces); slot++) {
        ew_free(t, c.writers[slot].nodes.data);
        ew_free(t, c.writers[slot].lengths.data);
    }
    ew_free(t, c.writers);
    ew_free(t, c.found);
    return EW_OK;
}
