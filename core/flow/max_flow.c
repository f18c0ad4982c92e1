#include "core/flow/max_flow.h"

#include <assert.h>
#include <float.h>

#include "core/flow/push_relabel.h"

/* Digits of the bound on the flow, in units; and how many fewer the flow itself may have. */
enum { DIGITS = 15, SPARE_DIGITS = 3 };

typedef struct {
    const ew_graph *graph, *reversed;
    ew_node source, target;
    ew_flow_network net;
    uint32_t *label;
    ew_flow *out;
} flow_problem;

static double row_capacity(const ew_graph *g, ew_node u) {
    double sum = 0;
    for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++)
        sum += ew_value(g, entry);
    return sum;
}

static int64_t row_units(const ew_flow_network *net, const ew_graph *g, ew_node u) {
    int64_t sum = 0;
    for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1] && sum < (int64_t)EW_AMPLE_UNITS; entry++)
        sum += ew_flow_units(net, ew_value(g, entry));
    return sum;
}

/* Adds up the edges that enter the target's side, from the rows of whichever side has fewer entries. */
static double measure_cut(const flow_problem *p, uint8_t *in_cut) {
    const ew_graph *g = p->graph;
    uint64_t entering = 0, leaving = 0;
    for (ew_node u = 0; u < g->n; u++)
        if (p->label[u] < g->n)
            entering += ew_degree(p->reversed, u);
        else
            leaving += ew_degree(g, u);
    bool from_target = entering < leaving;
    const ew_graph *rows = from_target ? p->reversed : g;
    long double capacity = 0;
    for (ew_node u = 0; u < g->n; u++)
        for (uint64_t at = rows->offsets[u]; (p->label[u] < g->n) == from_target && at < rows->offsets[u + 1]; at++) {
            ew_node v = rows->targets[at];
            if ((p->label[v] < g->n) == from_target)
                continue;
            capacity += ew_value(rows, at);
            if (in_cut && (!from_target || !g->directed))
                in_cut[at] = true;
            if (in_cut && (from_target || !g->directed))
                in_cut[ew_entry_from(g, v, u)] = true;
        }
    return (double)capacity;
}

static int decimals_for(double bound) {
    return bound > 0 ? DIGITS - (int)ceil(log10(bound)) : 0;
}

/* Units above 1 would round whole capacities, so those have no digit to spare. */
static ew_status find_preflow(ew_task *t, flow_problem *p) {
    ew_flow_network *net = &p->net;
    int decimals = decimals_for(fmin(row_capacity(p->graph, p->source), row_capacity(p->reversed, p->target)));
    for (;;) {
        net->scale[0] = pow(10, EW_MIN(decimals, DBL_MAX_10_EXP));
        net->scale[1] = pow(10, EW_MAX(decimals - DBL_MAX_10_EXP, 0));
        int64_t supply = EW_MIN(row_units(net, p->graph, p->source), row_units(net, p->reversed, p->target));
        EW_TRY(ew_push_relabel(t, net, p->source, p->target, supply, p->label));
        p->out->value = measure_cut(p, NULL);
        int wanted = decimals_for(p->out->value);
        if (p->out->value == 0 || wanted <= decimals + (decimals >= 0 ? SPARE_DIGITS : 0))
            return EW_OK;
        decimals = wanted;
        memset(net->flow, 0, ew_entries(&net->arcs) * sizeof *net->flow);
    }
}

/* A depth-first search from the target against the flow. It reads and changes only the arcs with a negative flow, which
 * tell what enters a node. */
enum { UNSEEN, ON_PATH, SORTED };

typedef struct {
    const ew_flow_network *net;
    uint8_t *state;
    uint32_t *followed; /* of each node's arcs; on the path, the next leads to the next node */
    ew_node *path, *sorted;
    uint32_t depth, sorted_count;
} upstream_search;

static int64_t *next_flow(const upstream_search *s, ew_node u) {
    return &s->net->flow[s->net->arcs.offsets[u] + s->followed[u]];
}

/* The path has come back to `start`. Takes the least flow of that cycle off all its arcs, and backs up to the first
 * that is then empty. Gives the cycle's length. */
static uint32_t cancel_cycle(upstream_search *s, ew_node start) {
    uint32_t first = s->depth, end = s->depth;
    int64_t least = INT64_MAX;
    do {
        int64_t entering = -*next_flow(s, s->path[--first]);
        if (entering <= least) {
            least = entering;
            s->depth = first + 1;
        }
    } while (s->path[first] != start);
    for (uint32_t i = first; i < end; i++) {
        *next_flow(s, s->path[i]) += least;
        s->state[s->path[i]] = i < s->depth ? ON_PATH : UNSEEN;
    }
    return end - first;
}

/* Lists the nodes between source and target, each after all that send it flow. */
static ew_status sort_by_flow(ew_task *t, const flow_problem *p, upstream_search *s) {
    const ew_graph *arcs = &p->net.arcs;
    s->state[p->source] = SORTED;
    s->state[s->path[s->depth++] = p->target] = ON_PATH;
    for (size_t unchecked = 0; s->depth > 0;) {
        ew_node u = s->path[s->depth - 1];
        ew_node v = s->followed[u] < ew_degree(arcs, u) ? ew_neighbors(arcs, u)[s->followed[u]] : EW_NONE;
        uint32_t work = 0;
        if (v == EW_NONE)
            s->state[s->sorted[s->sorted_count++] = s->path[--s->depth]] = SORTED;
        else if (*next_flow(s, u) >= 0 || s->state[v] == SORTED)
            s->followed[u]++;
        else if (s->state[v] == UNSEEN)
            s->state[s->path[s->depth++] = v] = ON_PATH;
        else
            work = cancel_cycle(s, v);
        EW_TRY(ew_check_after(t, &unchecked, work));
    }
    return EW_OK;
}

/* A full edge shows its own capacity, whatever that was rounded to. */
static void record_flow(const flow_problem *p, ew_node from, ew_node to, int64_t units) {
    uint64_t entry = ew_entry_from(p->graph, from, to);
    double capacity = ew_value(p->graph, entry);
    bool full = units == ew_flow_units(&p->net, capacity);
    p->out->flow[entry] = full ? capacity : (double)units / p->net.scale[1] / p->net.scale[0];
    if (!p->graph->directed)
        p->out->flow[ew_entry_from(p->graph, to, from)] = -p->out->flow[entry];
}

/* From the target upstream, each node keeps as much of what enters it as is kept of what leaves. */
static ew_status keep_what_arrives(ew_task *t, const flow_problem *p) {
    const ew_graph *arcs = &p->net.arcs;
    upstream_search s = {&p->net};
    int64_t *needed;
    EW_NEW(t, s.state, arcs->n);
    EW_NEW(t, s.followed, arcs->n);
    EW_NEW(t, s.path, arcs->n);
    EW_NEW(t, s.sorted, arcs->n);
    EW_NEW(t, needed, arcs->n);
    EW_TRY(sort_by_flow(t, p, &s));
    needed[p->target] = INT64_MAX;
    for (size_t unchecked = 0; s.sorted_count > 0;) {
        ew_node u = s.sorted[--s.sorted_count];
        for (uint64_t arc = arcs->offsets[u]; arc < arcs->offsets[u + 1]; arc++) {
            int64_t kept = EW_MIN(-p->net.flow[arc], needed[u]);
            if (kept <= 0)
                continue;
            needed[u] -= kept;
            needed[arcs->targets[arc]] += kept;
            record_flow(p, arcs->targets[arc], u, kept);
        }
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(arcs, u)));
    }
    return EW_OK;
}

ew_status ew_max_flow(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_node source, ew_node target,
                      ew_flow *f) {
    assert(source < g->n && target < g->n && source != target);
    flow_problem p = {g, reversed, source, target, .out = f};
    EW_NEW(t, f->flow, ew_entries(g));
    EW_NEW(t, f->in_cut, ew_entries(g));
    ew_scope scope = ew_scope_open(t);
    EW_TRY(ew_flow_network_of(t, g, reversed, &p.net));
    EW_NEW(t, p.net.flow, ew_entries(&p.net.arcs));
    EW_NEW(t, p.label, g->n);
    EW_TRY(find_preflow(t, &p));
    measure_cut(&p, f->in_cut);
    EW_TRY(keep_what_arrives(t, &p));
    ew_scope_close(t, scope);
    return EW_OK;
}
