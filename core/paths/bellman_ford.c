#include "core/paths/bellman_ford.h"

#include <assert.h>
#include <float.h>

/* The tree's nodes form a ring in preorder, through an extra node n of depth 0. So a subtree is a node and all that
 * follow it at a greater depth. */
typedef struct {
    ew_node before, after;
    uint32_t depth; /* 1 for a root; 0 if it is not in the tree */
    bool queued;
} place;

typedef struct {
    const ew_graph *graph;
    ew_path_tree tree;
    place *places;  /* [n + 1] */
    ew_node *queue; /* [n], a ring */
    size_t head, queued, work;
} search;

static void attach(search *s, ew_node v, ew_node parent) {
    place *p = s->places;
    if (!p[v].queued)
        s->queue[(s->head + s->queued++) % s->graph->n] = v;
    p[v] = (place){parent, p[parent].after, p[parent].depth + 1, true};
    p[p[v].after].before = p[parent].after = v;
}

/* Takes v's subtree out of the tree, unless u is in it. */
static bool detach_unless_above(search *s, ew_node v, ew_node u) {
    place *p = s->places;
    ew_node end = v;
    do {
        if (end == u)
            return false;
        end = p[end].after;
        s->work++;
    } while (p[end].depth > p[v].depth);
    p[p[v].before].after = end;
    p[end].before = p[v].before;
    for (; v != end; v = p[v].after)
        p[v].depth = 0;
    return true;
}

/* The tree leads from v down to u, and an edge of this length back. Sets *cycle if the sum is clearly negative. */
static ew_status close_cycle(ew_task *t, const search *s, ew_node v, ew_node u, double length, ew_node_list *cycle) {
    const ew_node *previous = s->tree.previous;
    size_t count = s->places[u].depth - s->places[v].depth + 1;
    double sum = length, size = fabs(length);
    for (ew_node w = u; w != v; w = previous[w]) {
        double step = s->graph->values[ew_entry_from(s->graph, previous[w], w)];
        sum += step;
        size += fabs(step);
    }
    if (sum >= -DBL_EPSILON * (double)count * size)
        return EW_OK;
    ew_node *nodes;
    EW_NEW(t, nodes, count);
    *cycle = (ew_node_list){nodes, count};
    for (; count > 0; u = previous[u])
        nodes[--count] = u;
    return EW_OK;
}

static ew_status relax_row(ew_task *t, search *s, ew_node u, ew_node_list *cycle) {
    const ew_graph *g = s->graph;
    double *distance = s->tree.distance;
    for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1] && !cycle->count; e++) {
        ew_node v = g->targets[e];
        double there = distance[u] + g->values[e];
        /* A node that has left the tree comes back even if rounding has swallowed its gain. */
        if (there > distance[v] || (there == distance[v] && s->places[v].depth))
            continue;
        if (s->places[v].depth && !detach_unless_above(s, v, u)) {
            EW_TRY(close_cycle(t, s, v, u, g->values[e], cycle));
            continue;
        }
        distance[v] = there;
        s->tree.previous[v] = u;
        attach(s, v, u);
    }
    return EW_OK;
}

ew_status ew_bellman_ford(ew_task *t, const ew_graph *g, ew_node_list sources, ew_path_tree *tree,
                          ew_node_list *cycle) {
    assert(g->values);
    EW_TRY(ew_path_tree_open(t, g->n, sources, tree));
    search s = {g, *tree};
    EW_NEW(t, s.places, (size_t)g->n + 1);
    EW_NEW(t, s.queue, g->n);
    s.places[g->n] = (place){g->n, g->n};
    for (size_t i = 0; i < sources.count; i++)
        if (!s.places[sources.nodes[i]].depth)
            attach(&s, sources.nodes[i], g->n);
    *cycle = (ew_node_list){0};
    for (size_t unchecked = 0; s.queued > 0 && !cycle->count;) {
        ew_node u = s.queue[s.head];
        s.head = (s.head + 1) % g->n;
        s.queued--;
        s.places[u].queued = false;
        s.work = ew_degree(g, u);
        if (s.places[u].depth)
            EW_TRY(relax_row(t, &s, u, cycle));
        EW_TRY(ew_check_after(t, &unchecked, s.work));
    }
    ew_free(t, s.places);
    ew_free(t, s.queue);
    return EW_OK;
}
