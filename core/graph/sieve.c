#include "core/graph/sieve.h"

ew_status ew_sift(ew_task *t, ew_sieve s, void (*sift_rows)(void *sieve, ew_piece rows), ew_graph *kept) {
    const ew_graph *g = &s.graph;
    EW_NEW(t, s.offsets, (size_t)g->n + 1);
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), sift_rows, &s));
    for (ew_node u = 0; u < g->n; u++)
        s.offsets[u + 1] += s.offsets[u];
    if (s.may_share && s.offsets[g->n] == ew_entries(g)) {
        ew_free(t, s.offsets);
        *kept = *g;
        return EW_OK;
    }
    EW_NEW(t, s.targets, s.offsets[g->n] + EW_SIEVE_PADDING);
    if (g->values)
        EW_NEW(t, s.values, s.offsets[g->n]);
    *kept = (ew_graph){g->n, g->directed, s.offsets, s.targets, s.values};
    return ew_for(t, ew_pieces_by_entries(g), sift_rows, &s);
}
