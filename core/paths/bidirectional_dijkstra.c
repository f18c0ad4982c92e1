#include "core/paths/bidirectional_dijkstra.h"

#include "core/paths/heap.h"

enum { SHARE_OF_GRAPH = 32, LEAST_WORK = 256 }; /* the two searches give up after a 32nd of the entries, and so many */

/* Zeros mean not reached, so that memory is touched only where the search goes. */
typedef struct {
    double distance;
    ew_node previous;
    bool reached;
} label;

typedef struct {
    const ew_graph *graph;
    label *labels;
    ew_heap heap;
    uint64_t work;
} side;

typedef struct {
    side sides[2];
    double best;
    ew_node meeting;
} search;

static inline void reach(search *s, int which, ew_node v, ew_node from, double distance) {
    label *own = &s->sides[which].labels[v];
    const label *other = &s->sides[!which].labels[v];
    if (own->reached && own->distance <= distance)
        return;
    *own = (label){distance, from, true};
    ew_heap_push(&s->sides[which].heap, v, distance);
    if (other->reached && distance + other->distance < s->best) {
        s->best = distance + other->distance;
        s->meeting = v;
    }
}

static bool is_over(const search *s) {
    return ew_heap_least_key(&s->sides[0].heap) + ew_heap_least_key(&s->sides[1].heap) >= s->best;
}

static ew_status approach(ew_task *t, search *s, uint64_t max_work) {
    for (size_t unchecked = 0; !is_over(s) && s->sides[0].work + s->sides[1].work < max_work;) {
        int which = s->sides[1].work < s->sides[0].work;
        side *own = &s->sides[which];
        const ew_graph *g = own->graph;
        ew_node u = ew_heap_pop(&own->heap);
        double here = own->labels[u].distance;
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
            reach(s, which, g->targets[e], u, here + ew_value(g, e));
        own->work += ew_degree(g, u);
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, u)));
    }
    return EW_OK;
}

static ew_status join_halves(ew_task *t, const search *s, ew_node_list *path) {
    ew_node *nodes;
    size_t steps[2] = {0};
    for (int which = 0; which < 2; which++)
        for (ew_node u = s->meeting; (u = s->sides[which].labels[u].previous) != EW_NONE;)
            steps[which]++;
    EW_NEW(t, nodes, steps[0] + 1 + steps[1]);
    *path = (ew_node_list){nodes, steps[0] + 1 + steps[1]};
    nodes[steps[0]] = s->meeting;
    for (size_t i = steps[0]; i > 0; i--)
        nodes[i - 1] = s->sides[0].labels[nodes[i]].previous;
    for (size_t i = steps[0]; i + 1 < path->count; i++)
        nodes[i + 1] = s->sides[1].labels[nodes[i]].previous;
    return EW_OK;
}

ew_status ew_shortest_path(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_node_list sources,
                           ew_node target, ew_node_list *path) {
    ew_scope scope = ew_scope_open(t);
    search s = {{{g}, {reversed}}, INFINITY};
    for (int which = 0; which < 2; which++) {
        EW_NEW(t, s.sides[which].labels, g->n);
        EW_TRY(ew_heap_open(t, g->n, &s.sides[which].heap));
    }
    for (size_t i = 0; i < sources.count; i++)
        reach(&s, 0, sources.nodes[i], EW_NONE, 0);
    reach(&s, 1, target, EW_NONE, 0);
    EW_TRY(approach(t, &s, ew_entries(g) / SHARE_OF_GRAPH + LEAST_WORK));
    *path = (ew_node_list){0};
    if (is_over(&s))
        return s.best < INFINITY ? join_halves(t, &s, path) : EW_OK;
    ew_scope_close(t, scope);
    ew_path_tree tree;
    EW_TRY(ew_shortest_path_tree(t, g, reversed, NULL, sources, &tree));
    return ew_path_in_tree(t, &tree, target, path);
}
