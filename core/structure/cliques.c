#include "core/structure/cliques.h"

#include "core/structure/upward.h"

enum { ENTRIES_PER_PIECE = 1024 };

static ew_status search_roots(void *searches, ew_piece piece, ew_list_writer *writer) {
    ew_clique_search *s = (ew_clique_search *)searches + piece.slot;
    s->writer = writer;
    for (ew_node root = (ew_node)piece.begin; root < piece.end; root++)
        EW_TRY(EW_SIMD_PICK(s->task, ew_search_cliques)(s, root));
    return EW_OK;
}

ew_status ew_maximal_cliques(ew_task *t, const ew_graph *g, uint32_t min_size, ew_node_lists *cliques) {
    ew_graph upward;
    ew_clique_search *searches;
    ew_pieces pieces = ew_pieces_of_rows(g->offsets, g->n, ENTRIES_PER_PIECE);
    unsigned slots = ew_slots(t, pieces);
    EW_TRY(ew_upward_graph(t, g, &upward));
    EW_NEW(t, searches, slots);
    for (ew_clique_search *s = searches; s < searches + slots; s++) {
        *s = (ew_clique_search){t, g, &upward, min_size};
        EW_NEW(t, s->place, g->n);
    }
    EW_TRY(ew_collect_lists(t, pieces, search_roots, searches, cliques));
    for (ew_clique_search *s = searches; s < searches + slots; s++) {
        ew_free(t, s->place);
        ew_free(t, s->bits.data);
        ew_free(t, s->outsiders.data);
    }
    ew_graph_free(t, &upward);
    return EW_OK;
}
