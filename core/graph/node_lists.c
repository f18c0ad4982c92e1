#include "core/graph/node_lists.h"

enum { PIECES_PER_COPY = 8 };

typedef struct {
    size_t lists, nodes;
} list_count;

struct ew_piece_lists {
    const ew_list_writer *writer;
    list_count begin, end; /* in the writer */
    list_count joined;     /* where they begin in the joined lists */
};

static list_count written(const ew_list_writer *w) {
    return (list_count){w->lengths.size / sizeof(uint32_t), w->nodes.size / sizeof(ew_node)};
}

ew_status ew_list_collector_open(ew_task *t, ew_pieces pieces, ew_list_collector *c) {
    *c = (ew_list_collector){pieces, ew_slots(t, pieces)};
    EW_NEW(t, c->writers, c->slots);
    EW_NEW(t, c->found, pieces.count);
    return EW_OK;
}

ew_list_writer *ew_begin_lists(const ew_list_collector *c, ew_piece piece) {
    ew_list_writer *w = &c->writers[piece.slot];
    c->found[piece.index] = (struct ew_piece_lists){w, written(w), written(w)};
    return w;
}

void ew_end_lists(const ew_list_collector *c, ew_piece piece) {
    c->found[piece.index].end = written(&c->writers[piece.slot]);
}

typedef struct {
    const struct ew_piece_lists *found;
    ew_node_lists *lists;
} joining;

static void copy_lists(void *context, ew_piece piece) {
    const joining *j = context;
    for (const struct ew_piece_lists *p = j->found + piece.begin; p < j->found + piece.end; p++) {
        if (p->end.nodes > p->begin.nodes)
            memcpy(j->lists->nodes + p->joined.nodes, (const ew_node *)p->writer->nodes.data + p->begin.nodes,
                   (p->end.nodes - p->begin.nodes) * sizeof(ew_node));
        uint64_t end = p->joined.nodes, *ends = j->lists->offsets + p->joined.lists + 1;
        for (size_t i = p->begin.lists; i < p->end.lists; i++)
            *ends++ = end += ((const uint32_t *)p->writer->lengths.data)[i];
    }
}

ew_status ew_join_lists(ew_task *t, ew_list_collector *c, ew_node_lists *lists) {
    list_count total = {0};
    for (struct ew_piece_lists *p = c->found; p < c->found + c->pieces.count; p++) {
        p->joined = total;
        total.lists += p->end.lists - p->begin.lists;
        total.nodes += p->end.nodes - p->begin.nodes;
    }
    lists->count = total.lists;
    EW_NEW(t, lists->offsets, total.lists + 1);
    EW_NEW(t, lists->nodes, total.nodes);
    EW_TRY(ew_for(t, ew_pieces_of(c->pieces.count, PIECES_PER_COPY), copy_lists, &(joining){c->found, lists}));
    for (unsigned slot = 0; slot < c->slots; slot++) {
        ew_free(t, c->writers[slot].nodes.data);
        ew_free(t, c->writers[slot].lengths.data);
    }
    ew_free(t, c->writers);
    ew_free(t, c->found);
    return EW_OK;
}
