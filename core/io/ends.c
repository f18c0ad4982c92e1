#include "core/io/ends.h"

#include "core/graph/csr.h"

/* Each side may take this share of the budget before spooling begins, and so many rows after that. */
enum { HELD_SHARE = 32, BATCH_ROWS = 2 * EW_SLICE_ROWS };

static size_t held_count(const ew_ends *ends) {
    return ends->held[0].size / sizeof(ew_node);
}

static ew_status send(ew_task *t, ew_ends *ends, size_t count) {
    const ew_node *const held[2] = {ends->held[0].data, ends->held[1].data};
    size_t needed = (ends->spooled + count) * EW_BYTES_TO_BUILD_ENTRY;
    if (needed > t->budget->limit)
        return ew_fail_too_large(t, needed);
    EW_TRY(ends->spool->add(t, ends->spool->context, held, ends->spooled, count, ends->sources));
    for (int side = 0; side < 2; side++) {
        ew_buffer *b = &ends->held[side];
        memmove(b->data, held[side] + count, b->size -= count * sizeof(ew_node));
        if (ends->spooled == 0)
            EW_TRY(ew_buffer_fit(t, b));
    }
    ends->spooled += count;
    return EW_OK;
}

ew_status ew_ends_spool(ew_task *t, ew_ends *ends) {
    size_t most = t->budget->limit / HELD_SHARE / sizeof(ew_node);
    size_t whole_slices = held_count(ends) / EW_SLICE_ROWS * EW_SLICE_ROWS;
    bool due = whole_slices > 0 && whole_slices >= (ends->spooled ? EW_MIN(most, BATCH_ROWS) : most);
    return ends->spool && due ? send(t, ends, whole_slices) : EW_OK;
}

ew_status ew_ends_read(ew_task *t, const ew_ends *ends, size_t first, ew_ends_slice *slice) {
    if (first >= ends->spooled) {
        *slice = (ew_ends_slice){held_count(ends), ends->held[0].data, ends->held[1].data};
        return EW_OK;
    }
    ew_column read[2] = {{.type = EW_NODE}, {.type = EW_NODE}};
    for (int side = 0; side < 2; side++)
        EW_TRY(ends->sources[side]->read(t, ends->sources[side], first, EW_SLICE_ROWS, &read[side]));
    *slice = (ew_ends_slice){EW_SLICE_ROWS, read[0].values, read[1].values};
    return EW_OK;
}

ew_status ew_ends_finish(ew_task *t, ew_ends *ends, ew_table *edges) {
    if (ends->spooled && held_count(ends) > 0)
        EW_TRY(send(t, ends, held_count(ends)));
    for (int side = 0; side < 2; side++) {
        ew_column *c = &edges->columns[side];
        EW_TRY(ew_buffer_fit(t, &ends->held[side]));
        *c = ew_column_described(c);
        c->values = ends->held[side].data;
        if (ends->spooled)
            ew_column_declare(c, ends->sources[side]);
    }
    return EW_OK;
}
