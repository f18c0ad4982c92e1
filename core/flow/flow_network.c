#include "core/flow/flow_network.h"

typedef struct {
    const ew_graph *out, *in;
    uint64_t *offsets;
    ew_node *heads;
    double *forth, *back;
} row_merge;

/* Counts each node's arcs while there are no heads to write, and afterwards writes them. */
static void merge_rows(void *context, ew_piece piece) {
    const row_merge m = *(const row_merge *)context;
    const ew_graph out = *m.out, in = *m.in;
    for (size_t u = piece.begin; u < piece.end; u++) {
        uint64_t i = out.offsets[u], j = in.offsets[u], arc = m.heads ? m.offsets[u] : 0;
        for (; i < out.offsets[u + 1] || j < in.offsets[u + 1]; arc++) {
            ew_node to = i < out.offsets[u + 1] ? out.targets[i] : EW_NONE;
            ew_node from = j < in.offsets[u + 1] ? in.targets[j] : EW_NONE;
            if (m.heads) {
                m.heads[arc] = EW_MIN(to, from);
                m.forth[arc] = to <= from ? ew_value(&out, i) : 0;
                m.back[arc] = from <= to ? ew_value(&in, j) : 0;
            }
            i += to <= from;
            j += from <= to;
        }
        if (!m.heads)
            m.offsets[u + 1] = arc;
    }
}

ew_status ew_flow_network_of(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_flow_network *net) {
    *net = (ew_flow_network){*g, g->values};
    if (!g->directed)
        return EW_OK;
    row_merge m = {g, reversed};
    EW_NEW(t, m.offsets, (size_t)g->n + 1);
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), merge_rows, &m));
    for (ew_node u = 0; u < g->n; u++)
        m.offsets[u + 1] += m.offsets[u];
    EW_NEW(t, m.heads, m.offsets[g->n]);
    EW_NEW(t, m.forth, m.offsets[g->n]);
    EW_NEW(t, m.back, m.offsets[g->n]);
    *net = (ew_flow_network){{g->n, false, m.offsets, m.heads, m.forth}, m.back};
    return ew_for(t, ew_pieces_by_entries(&net->arcs), merge_rows, &m);
}
