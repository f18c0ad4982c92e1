#include "core/catalog/path_args.h"

enum { MAX_CYCLE_SHOWN = 12, MAX_ID_SHOWN = 48 };

typedef struct {
    ew_dataset dataset; /* with the ends of its edges loaded */
    const ew_column *times;
} timed_edges;

static ew_status build_timeline(ew_task *t, const void *context, const void **value) {
    const timed_edges *e = context;
    const ew_dataset *d = &e->dataset;
    ew_timeline *timeline;
    EW_NEW(t, timeline, 1);
    *value = timeline;
    return ew_timeline_of(t, ew_sources(d), ew_targets(d), e->times, d->edges.rows, timeline);
}

ew_status ew_input_timeline(ew_task *t, const ew_input *in, const ew_column *times, const ew_timeline **timeline) {
    timed_edges e = {*in->dataset, times};
    size_t rows = in->dataset->edges.rows;
    const char *key = ew_format(t, "timeline %s", times->name);
    const void *remembered;
    if (!key)
        return ew_failure(t);
    EW_TRY(ew_dataset_load_ends(t, &e.dataset));
    EW_TRY(ew_remember(t, in->dataset, key, build_timeline, &e, &remembered));
    *timeline = remembered;
    if ((*timeline)->count == rows)
        return EW_OK;
    return ew_note(t, "Edges with no value in '%.120s' were not followed: %zu of %zu.", times->name,
                   rows - (*timeline)->count, rows);
}

/* Cuts between characters, and not within one. */
static int shown_length(ew_text id) {
    size_t length = EW_MIN(id.length, MAX_ID_SHOWN);
    while (length > 0 && length < id.length && (id.bytes[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

ew_status ew_show_cycle(ew_task *t, const ew_dataset *d, ew_node_list cycle, const char **text) {
    ew_buffer shown = {0};
    for (size_t i = 0; i <= cycle.count; i++) {
        ew_text id = ew_string(&d->node_ids, cycle.nodes[i < cycle.count ? i : 0]);
        if (i < MAX_CYCLE_SHOWN || i == cycle.count)
            EW_TRY(ew_buffer_printf(t, &shown, "%s'%.*s'", i ? " → " : "", shown_length(id), id.bytes));
        else if (i == MAX_CYCLE_SHOWN)
            EW_TRY(ew_buffer_printf(t, &shown, " → (%zu more)", cycle.count - i));
    }
    *text = shown.data;
    return EW_OK;
}
