#include "core/structure/upward.h"

#include <assert.h>

#include "core/base/memory.h"

typedef struct {
    ew_graph graph;
    uint64_t *offsets;
    ew_node *targets;
} orienting;

static void count_rows(void *context, ew_piece piece) {
    const orienting o = *(const orienting *)context;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        uint32_t above = 0;
        for (uint32_t i = 0; i < ew_degree(&o.graph, u); i++)
            above += ew_points_upward(&o.graph, u, ew_neighbors(&o.graph, u)[i]);
        o.offsets[u + 1] = above;
    }
}

static void fill_rows(void *context, ew_piece piece) {
    const orienting o = *(const orienting *)context;
    for (ew_node u = (ew_node)piece.begin; u < piece.end; u++) {
        const ew_node *neighbor = ew_neighbors(&o.graph, u);
        for (uint64_t at = o.offsets[u], end = o.offsets[u + 1]; at < end; neighbor++) {
            o.targets[at] = *neighbor;
            at += ew_points_upward(&o.graph, u, *neighbor);
        }
    }
}

ew_status ew_upward_graph(ew_task *t, const ew_graph *g, ew_graph *upward, uint32_t *longest_row) {
    assert(!g->directed);
    orienting o = {*g};
    EW_NEW(t, o.offsets, (size_t)g->n + 1);
    EW_NEW(t, o.targets, ew_entries(g) / 2);
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), count_rows, &o));
    uint64_t longest = 0;
    for (ew_node u = 0; u < g->n; u++) {
        longest = EW_MAX(longest, o.offsets[u + 1]);
        o.offsets[u + 1] += o.offsets[u];
    }
    *longest_row = (uint32_t)longest;
    *upward = (ew_graph){g->n, true, o.offsets, o.targets};
    return ew_for(t, ew_pieces_by_entries(g), fill_rows, &o);
}
