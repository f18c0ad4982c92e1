#include "core/structure/upward.h"

#include <assert.h>

#include "core/graph/degree_order.h"

static bool rises(const ew_sieve *s, ew_node u, uint64_t entry) {
    const ew_node *rank = s->context;
    return rank[s->graph.targets[entry]] > rank[u];
}

static void sift_rising(void *sieve, ew_piece rows) {
    ew_sift_rows(sieve, rows, rises);
}

ew_status ew_upward_graph(ew_task *t, const ew_graph *g, ew_graph *upward) {
    assert(!g->directed);
    ew_node *rank;
    EW_TRY(ew_rank_by_degree(t, g, &rank));
    EW_TRY(ew_sift(t, (ew_sieve){{g->n, true, g->offsets, g->targets}, rank}, sift_rising, upward));
    ew_free(t, rank);
    return EW_OK;
}

ew_status ew_ranked_upward_graph(ew_task *t, const ew_graph *g, ew_node **rank, ew_graph *upward) {
    assert(!g->directed);
    EW_TRY(ew_rank_by_degree(t, g, rank));
    return ew_sift(t, (ew_sieve){{g->n, true, g->offsets, g->targets, g->values}, *rank, .number = *rank}, sift_rising,
                   upward);
}

uint32_t ew_longest_row(const ew_graph *g) {
    uint32_t longest = 0;
    for (ew_node u = 0; u < g->n; u++)
        longest = EW_MAX(longest, ew_degree(g, u));
    return longest;
}
