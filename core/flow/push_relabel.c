#include "core/flow/push_relabel.h"

/* Raising a node counts as reading its arcs and so many more. A search is due when that has cost half as much. */
enum { RELABEL_OVERHEAD = 12, NODES_AHEAD = 8 };

typedef struct {
    int64_t excess;
    ew_node next, previous; /* among the nodes of its label */
    ew_node next_active;    /* among those of them with an excess */
    uint32_t current;       /* the arcs before this place in its row lead no lower */
} node_state;

typedef struct {
    ew_node first, first_active;
} level;

typedef struct {
    ew_flow_network net;
    ew_node source, target;
    uint32_t *label; /* n for a node that is cut off from the target */
    node_state *nodes;
    level *levels; /* up to `top` */
    ew_node *queue;
    uint32_t top;                    /* no label in use is higher */
    uint32_t low_active, top_active; /* the nodes with an excess lie between these labels */
    uint64_t work;                   /* since the last search */
    uint64_t source_work;            /* the arcs that were read to raise the source */
    size_t unchecked;
} preflow;

static void activate(preflow *p, ew_node u) {
    level *l = &p->levels[p->label[u]];
    p->nodes[u].next_active = l->first_active;
    l->first_active = u;
    p->low_active = EW_MIN(p->low_active, p->label[u]);
    p->top_active = EW_MAX(p->top_active, p->label[u]);
}

static void enter_level(preflow *p, ew_node u) {
    if (p->label[u] > p->top)
        p->levels[++p->top] = (level){EW_NONE, EW_NONE};
    level *l = &p->levels[p->label[u]];
    p->nodes[u].next = l->first;
    p->nodes[u].previous = EW_NONE;
    if (l->first != EW_NONE)
        p->nodes[l->first].previous = u;
    l->first = u;
}

static void leave_level(preflow *p, ew_node u) {
    const node_state *node = &p->nodes[u];
    *(node->previous == EW_NONE ? &p->levels[p->label[u]].first : &p->nodes[node->previous].next) = node->next;
    if (node->next != EW_NONE)
        p->nodes[node->next].previous = node->previous;
}

/* Makes the labels exact, by a breadth-first search against the arcs, and leaves the nodes reached in the queue. */
static ew_status search(ew_task *t, preflow *p, uint32_t *reached) {
    const ew_flow_network net = p->net;
    const ew_graph g = net.arcs;
    uint32_t *label = p->label, count = 1;
    for (ew_node u = 0; u < g.n; u++)
        label[u] = g.n;
    label[p->queue[0] = p->target] = 0;
    for (uint32_t i = 0; i < count && count < g.n; i++) {
        ew_node u = p->queue[i];
        __builtin_prefetch(&g.offsets[p->queue[EW_MIN(i + 2 * NODES_AHEAD, count - 1)]]);
        uint64_t ahead = g.offsets[p->queue[EW_MIN(i + NODES_AHEAD, count - 1)]];
        __builtin_prefetch(&g.targets[ahead]);
        __builtin_prefetch(&net.flow[ahead]);
        __builtin_prefetch(net.back ? &net.back[ahead] : NULL);
        for (uint64_t arc = g.offsets[u]; arc < g.offsets[u + 1]; arc++)
            if (label[g.targets[arc]] == g.n && ew_residual_back(&net, arc) > 0)
                label[p->queue[count++] = g.targets[arc]] = label[u] + 1;
        EW_TRY(ew_check_after(t, &p->unchecked, ew_degree(&g, u)));
    }
    *reached = count;
    return EW_OK;
}

static ew_status relabel_all(ew_task *t, preflow *p) {
    uint32_t reached;
    EW_TRY(search(t, p, &reached));
    p->work = p->top = p->top_active = 0;
    for (uint32_t i = 1; i < reached; i++) {
        ew_node u = p->queue[i];
        __builtin_prefetch(&p->nodes[p->queue[EW_MIN(i + 2 * NODES_AHEAD, reached - 1)]]);
        p->nodes[u].current = 0;
        enter_level(p, u);
        if (p->nodes[u].excess > 0)
            activate(p, u);
    }
    return EW_OK;
}

static void push(preflow *p, ew_node u, uint64_t arc, int64_t amount) {
    ew_node v = p->net.arcs.targets[arc];
    p->net.flow[arc] += amount;
    p->net.flow[ew_entry_from(&p->net.arcs, v, u)] -= amount;
    if (p->nodes[v].excess == 0 && v != p->target)
        activate(p, v);
    p->nodes[v].excess += amount;
    p->nodes[u].excess -= amount;
}

/* Raises u to just above the lowest node that it has room to. If it was the last of its label, no path leads from it
 * or from any higher node to the target. */
static void relabel(preflow *p, ew_node u) {
    const ew_graph *g = &p->net.arcs;
    uint32_t old = p->label[u], lowest = g->n - 1;
    leave_level(p, u);
    p->label[u] = g->n;
    if (p->levels[old].first == EW_NONE) {
        for (; p->top >= old; p->top--)
            for (ew_node v = p->levels[p->top].first; v != EW_NONE; v = p->nodes[v].next)
                p->label[v] = g->n;
        return;
    }
    for (uint64_t arc = g->offsets[u]; arc < g->offsets[u + 1]; arc++)
        if (p->label[g->targets[arc]] < lowest && ew_residual(&p->net, arc) > 0) {
            lowest = p->label[g->targets[arc]];
            p->nodes[u].current = (uint32_t)(arc - g->offsets[u]);
        }
    p->work += ew_degree(g, u) + RELABEL_OVERHEAD;
    p->source_work += u == p->source ? ew_degree(g, u) : 0;
    p->label[u] = lowest + 1;
    if (p->label[u] < g->n) {
        enter_level(p, u);
        activate(p, u);
    }
}

/* Pushes all of u's excess down, or as much as will go, and then raises it. Gives the arcs that it read. */
static uint32_t discharge(preflow *p, ew_node u) {
    const ew_graph *g = &p->net.arcs;
    node_state *node = &p->nodes[u];
    uint32_t below = p->label[u] - 1, degree = ew_degree(g, u);
    for (uint32_t first = node->current; node->current < degree; node->current++) {
        uint64_t arc = g->offsets[u] + node->current;
        int64_t room = p->label[g->targets[arc]] == below ? ew_residual(&p->net, arc) : 0;
        if (room == 0)
            continue;
        push(p, u, arc, EW_MIN(room, node->excess));
        if (node->excess == 0)
            return node->current - first;
    }
    relabel(p, u);
    return degree;
}

/* Discharges the levels from the top down. A node that is raised waits for the next wave, so that the excesses of
 * many nodes travel together. */
static ew_status run_wave(ew_task *t, preflow *p) {
    uint32_t label = p->top_active, low = p->low_active;
    p->top_active = 0;
    p->low_active = UINT32_MAX;
    for (; label >= EW_MIN(low, p->low_active); label--, p->work++)
        for (ew_node u; label <= p->top && (u = p->levels[label].first_active) != EW_NONE;) {
            p->levels[label].first_active = p->nodes[u].next_active;
            EW_TRY(ew_check_after(t, &p->unchecked, discharge(p, u)));
        }
    return EW_OK;
}

/* Fills all the source's arcs, whatever is left of its supply, unless the sum could overflow. No arc with room leaves
 * it then, so the next search cuts it off for good. */
static void flood_from_source(preflow *p) {
    const ew_graph *g = &p->net.arcs;
    double room = 0;
    p->source_work = 0;
    for (uint64_t arc = g->offsets[p->source]; arc < g->offsets[p->source + 1]; arc++)
        room += (double)ew_residual(&p->net, arc);
    for (uint64_t arc = g->offsets[p->source]; room < 0x1p62 && arc < g->offsets[p->source + 1]; arc++) {
        int64_t amount = ew_residual(&p->net, arc);
        p->net.flow[arc] += amount;
        p->net.flow[ew_entry_from(g, g->targets[arc], p->source)] -= amount;
        p->nodes[g->targets[arc]].excess += amount;
    }
}

ew_status ew_push_relabel(ew_task *t, const ew_flow_network *net, ew_node source, ew_node target, int64_t supply,
                          uint32_t *label) {
    ew_node n = net->arcs.n;
    preflow p = {*net, source, target, label, .low_active = UINT32_MAX};
    ew_scope scope = ew_scope_open(t);
    EW_NEW(t, p.nodes, n);
    EW_NEW(t, p.levels, n);
    EW_NEW(t, p.queue, n);
    p.nodes[source].excess = supply;
    EW_TRY(relabel_all(t, &p));
    while (p.top_active > 0) {
        EW_TRY(run_wave(t, &p));
        if (p.top_active == 0 || 2 * p.work <= n + ew_entries(&net->arcs))
            continue;
        if (p.source_work > ew_entries(&net->arcs))
            flood_from_source(&p);
        EW_TRY(relabel_all(t, &p));
    }
    EW_TRY(search(t, &p, &(uint32_t){0}));
    ew_scope_close(t, scope);
    return EW_OK;
}
