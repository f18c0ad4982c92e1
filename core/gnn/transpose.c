/* The transposes of a subgraph's hops, by a counting sort. The sort is stable however the rows are cut into pieces, so
 * the cut may follow the number of threads. */
#include "core/gnn/relations.h"

enum { GRAIN = 1 << 16, CHECK_EVERY = 1 << 14, ENTRIES_PER_COUNTER = 2 };

typedef struct {
    ew_task *task;
    ew_sparse edges;
    uint64_t *cursors; /* for each piece and source, how many entries it has; later, where the next goes */
    uint64_t *entry_map;
    uint32_t *indices;
    float *values;
} transposition;

static void count_entries(void *context, ew_piece piece) {
    transposition s = *(transposition *)context;
    uint64_t *counts = s.cursors + piece.index * s.edges.columns;
    memset(counts, 0, s.edges.columns * sizeof *counts);
    for (uint64_t e = s.edges.offsets[piece.begin], end = s.edges.offsets[piece.end]; e < end; e++)
        counts[s.edges.indices[e]]++;
}

static void place_entries(void *context, ew_piece piece) {
    transposition s = *(transposition *)context;
    uint64_t *cursors = s.cursors + piece.index * s.edges.columns;
    for (size_t i = piece.begin; i < piece.end && (i % CHECK_EVERY || ew_check(s.task) == EW_OK); i++)
        for (uint64_t e = s.edges.offsets[i], end = s.edges.offsets[i + 1]; e < end; e++) {
            uint64_t at = cursors[s.edges.indices[e]]++;
            s.indices[at] = (uint32_t)i;
            s.values[at] = s.edges.values[e];
            if (s.entry_map)
                s.entry_map[at] = e;
        }
}

ew_status ew_transpose_hop(ew_task *t, ew_arena *a, bool needs_entry_map, ew_hop *hop) {
    transposition s = {t, hop->edges};
    size_t targets = s.edges.rows, sources = s.edges.columns;
    uint64_t entries = s.edges.offsets[targets], *offsets;
    size_t grain = EW_MAX(EW_MAX(GRAIN, sources * ENTRIES_PER_COUNTER), (entries + targets) / t->threads + 1);
    ew_pieces pieces = ew_pieces_of_rows(s.edges.offsets, targets, grain);
    EW_TAKE(t, a, offsets, sources + 1);
    EW_TAKE(t, a, s.cursors, pieces.count * sources);
    EW_TAKE(t, a, s.indices, entries);
    EW_TAKE(t, a, s.values, entries);
    if (needs_entry_map)
        EW_TAKE(t, a, s.entry_map, entries);
    EW_TRY(ew_for(t, pieces, count_entries, &s));
    uint64_t total = offsets[0] = 0;
    for (size_t j = 0; j < sources; offsets[++j] = total)
        for (size_t piece = 0; piece < pieces.count; piece++) {
            uint64_t *cursor = &s.cursors[piece * sources + j], count = *cursor;
            *cursor = total;
            total += count;
        }
    hop->transposed = (ew_sparse){sources, targets, offsets, s.indices, s.values};
    hop->entry_map = s.entry_map;
    return ew_for(t, pieces, place_entries, &s);
}

ew_status ew_transpose_hops(ew_task *t, ew_arena *a, const ew_sampler *sampler, ew_sampled_subgraph *subgraph) {
    for (uint32_t d = 0; d < subgraph->depth; d++)
        if (ew_repeats_last_hop(subgraph, d))
            subgraph->hops[d] = subgraph->hops[d - 1];
        else
            EW_TRY(ew_transpose_hop(t, a, sampler->needs_entry_map, &subgraph->hops[d]));
    for (uint32_t d = 0; subgraph->grouped && d < EW_MAX(subgraph->depth, 1); d++)
        if (ew_repeats_last_hop(subgraph, d))
            subgraph->grouped[d] = subgraph->grouped[d - 1];
        else
            EW_TRY(ew_transpose_hop(t, a, false, &subgraph->grouped[d].means));
    return EW_OK;
}
