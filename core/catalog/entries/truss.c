#include "core/structure/truss.h"
#include "core/catalog/edge_result.h"

static ew_status run_truss(ew_task *t, const ew_input *in, ew_result *out) {
    const uint64_t *entries;
    uint32_t *truss, largest;
    EW_TRY(ew_start_edge_result(t, in, NULL, out, &entries));
    EW_NEW(t, truss, ew_entries(in->graph));
    EW_TRY(ew_truss_numbers(t, in->graph, truss, &largest));
    EW_TRY(ew_add_entry_counts(t, out, "truss", entries, truss));
    return ew_summarize(t, out, "max_truss", json_integer(largest));
}

EW_ALGORITHM(truss) = {
    .name = "truss",
    .group = "links",
    .summary = "Says how deep each edge lies in a tightly knit group, by the triangles that hold it.",
    .details = "The k-truss is the largest subgraph in which every edge lies in at least k − 2 triangles. An edge's "
               "`truss` is the largest k whose k-truss has it, so the rows with `truss >= k` are NetworkX's "
               "`k_truss(G, k)`. An edge in no triangle has 2, and one in a clique of k nodes at least k. Each pair of "
               "neighbours has one row, and loops have none. Weights play no part.\n\n"
               "Edges are peeled level by level (Cohen 2008; Kabir and Madduri 2017).",
    .view = EW_VIEW_UNDIRECTED,
    .rows = EW_ROWS_OTHER,
    .columns = (const ew_field[]){EW_EDGE_FIELDS, {"truss", "integer", "The edge's truss number, from 2."}, {0}},
    .summary_fields = (const ew_field[]){{"max_truss", "integer", "The largest of them; 0 without edges."}, {0}},
    .run = run_truss,
    .view_only = true,
};
