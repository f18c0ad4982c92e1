#include "core/structure/cliques.h"

#include "core/structure/upward.h"

enum { ENTRIES_PER_PIECE = 1024 };

typedef struct {
    ew_list_collector collector;
    ew_clique_search *searches; /* for each slot */
} listing;

static void search_roots(void *context, ew_piece piece) {
    const listing *l = context;
    ew_clique_search *s = &l->searches[piece.slot];
    s->writer = ew_begin_lists(&l->collector, piece);
    for (ew_node root = (ew_node)piece.begin; root < piece.end; root++)
        if (EW_SIMD_PICK(s->task, ew_search_cliques)(s, root) != EW_OK)
            return;
    ew_end_lists(&l->collector, piece);
}

ew_status ew_maximal_cliques(ew_task *t, const ew_graph *g, uint32_t min_size, ew_node_lists *cliques) {
    ew_graph upward;
    listing l;
    ew_pieces pieces = ew_pieces_of_rows(g->offsets, g->n, ENTRIES_PER_PIECE);
    EW_TRY(ew_upward_graph(t, g, &upward, &(uint32_t){0}));
    EW_TRY(ew_list_collector_open(t, pieces, &l.collector));
    EW_NEW(t, l.searches, l.collector.slots);
    for (ew_clique_search *s = l.searches; s < l.searches + l.collector.slots; s++) {
        *s = (ew_clique_search){t, g, &upward, min_size};
        EW_NEW(t, s->place, g->n);
    }
    EW_TRY(ew_for_progress(t, pieces, search_roots, &l));
    for (ew_clique_search *s = l.searches; s < l.searches + l.collector.slots; s++) {
        ew_free(t, s->place);
        ew_free(t, s->bits.data);
        ew_free(t, s->outsiders.data);
    }
    ew_graph_free(t, &upward);
    return ew_join_lists(t, &l.collector, cliques);
}
