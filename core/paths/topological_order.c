#include "core/paths/topological_order.h"

#include "core/base/memory.h"

enum { NODES_AHEAD = 8 };

/* `waiting` is above 0 for the nodes that are left over. The walk is written backwards, so the cycle reads forwards. */
static ew_status find_cycle(ew_task *t, const ew_graph *reversed, const uint32_t *waiting, ew_node *walk,
                            ew_node_list *cycle) {
    uint32_t *place, at = reversed->n; /* 1 + the node's place in the walk */
    ew_node u = 0;
    EW_NEW(t, place, reversed->n);
    while (!waiting[u])
        u++;
    while (!place[u]) {
        place[u] = at;
        walk[--at] = u;
        const ew_node *before = ew_neighbors(reversed, u);
        while (!waiting[*before])
            before++;
        u = *before;
    }
    *cycle = (ew_node_list){.nodes = walk + at, .count = place[u] - at};
    return EW_OK;
}

ew_status ew_topological_order(ew_task *t, const ew_graph *graph, const ew_graph *reversed, ew_topology *order) {
    const ew_graph g = *graph;
    uint32_t *waiting, *level, *next_position, levels = 0; /* `waiting` counts the edges from nodes not yet taken */
    ew_node *queue;
    size_t tail = 0, unchecked = 0;
    EW_NEW(t, waiting, g.n);
    EW_NEW(t, next_position, g.n);
    EW_NEW(t, queue, (size_t)g.n + 1);
    level = waiting; /* a node that is taken waits for nothing, so its count is free to hold its level */
    for (ew_node u = 0; u < g.n; u++) {
        queue[tail] = u;
        tail += (waiting[u] = ew_degree(reversed, u)) == 0;
    }
    for (size_t head = 0; head < tail; levels++) {
        next_position[levels] = (uint32_t)head;
        for (size_t end = tail; head < end; head++) {
            ew_node u = queue[head];
            if (head + 2 * NODES_AHEAD < tail) {
                __builtin_prefetch(g.offsets + queue[head + 2 * NODES_AHEAD]);
                __builtin_prefetch(ew_neighbors(&g, queue[head + NODES_AHEAD]));
            }
            level[u] = levels;
            for (uint64_t entry = g.offsets[u], row_end = g.offsets[u + 1]; entry < row_end; entry++) {
                ew_node v = queue[tail] = g.targets[entry];
                tail += --waiting[v] == 0;
            }
            EW_TRY(ew_check_after(t, &unchecked, ew_degree(&g, u)));
        }
    }
    order->levels = levels;
    order->cycle = (ew_node_list){0};
    if (tail < g.n) {
        for (size_t i = 0; i < tail; i++)
            waiting[queue[i]] = 0;
        return find_cycle(t, reversed, waiting, queue, &order->cycle);
    }
    for (ew_node u = 0; u < g.n; u++) {
        order->level[u] = level[u];
        order->position[u] = next_position[level[u]]++;
    }
    ew_free(t, waiting);
    ew_free(t, next_position);
    ew_free(t, queue);
    return EW_OK;
}
