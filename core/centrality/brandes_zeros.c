/* Brandes's method where some edges have length 0. Shortest paths then form no DAG, for such an edge is tight both
 * ways. But a path is a series of legs, each of which enters a node by an edge with a length (or starts there) and goes
 * on along a simple path of zeros. The legs do form a DAG, in the order in which Dijkstra's search reaches the nodes
 * that they enter; and the paths of zeros are the same for all sources, so they are listed once. */
#include "core/centrality/brandes.h"

#include <assert.h>

enum { MIN_WORK = 1 << 24, WORK_PER_ENTRY = 16 };

/* A long double holds counts of up to 2^16383. */
struct ew_zero_count {
    long double entering; /* shortest paths whose last leg enters this node */
    long double sigma;    /* all that end here */
    long double share;    /* of the pairs that a path which enters here goes on to serve */
    ew_node rank;         /* its place in the search's order */
};

typedef struct ew_zero_step zero_step;

/* Whether that path contains v. */
static bool passes(const zero_step *steps, uint32_t path, ew_node v, uint64_t *work) {
    for (; path != EW_NONE && steps[path].node != v; path = steps[path].parent)
        ++*work;
    return path != EW_NONE;
}

/* Appends the simple paths of zeros from `start`, by extending each one found by every edge that it can take. */
static ew_status list_from(ew_task *t, const ew_graph *g, ew_node start, ew_buffer *steps, uint64_t *work) {
    size_t first = steps->size / sizeof(zero_step), unchecked = 0;
    EW_PUSH(t, steps, zero_step, ((zero_step){start, EW_NONE}));
    for (uint32_t path = 0; first + path < steps->size / sizeof(zero_step); path++) {
        ew_node u = ((zero_step *)steps->data)[first + path].node;
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
            if (g->values[e] == 0 && !passes((zero_step *)steps->data + first, path, g->targets[e], work))
                EW_PUSH(t, steps, zero_step, ((zero_step){g->targets[e], path}));
        if ((*work += ew_degree(g, u)) > MIN_WORK + WORK_PER_ENTRY * ew_entries(g))
            return ew_fail_param(
                t, EW_UNDEFINED, "length",
                "The edges of length 0 form too many paths to count. Merge the nodes that they join, or "
                "give them a small length.");
        EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, u)));
    }
    return ew_check(t);
}

ew_status ew_list_zero_paths(ew_task *t, const ew_graph *g, ew_zero_paths *zeros) {
    ew_buffer steps = {0};
    uint64_t work = 0;
    bool any = false;
    *zeros = (ew_zero_paths){0};
    for (uint64_t e = 0; g->values && e < ew_entries(g); e++)
        any |= g->values[e] == 0;
    if (!any)
        return EW_OK;
    EW_NEW(t, zeros->first, (size_t)g->n + 1);
    for (ew_node u = 0; u < g->n; u++) {
        EW_TRY(list_from(t, g, u, &steps, &work));
        zeros->first[u + 1] = steps.size / sizeof(zero_step);
        zeros->max_paths = EW_MAX(zeros->max_paths, zeros->first[u + 1] - zeros->first[u]);
    }
    zeros->steps = steps.data;
    return EW_OK;
}

/* Whether a leg that entered x may end at y. On a directed graph, y may be nearer than x. */
static bool is_leg(const ew_brandes *b, ew_node x, ew_node y) {
    return b->search.distance[x] <= b->search.distance[y] * EW_LENGTH_TIE;
}

/* Whether the next leg may follow by entry e of y. Ranks keep a tiny length from leading backwards. */
static bool leads_on(const ew_brandes *b, ew_node x, ew_node y, uint64_t e) {
    const ew_graph *g = b->graph;
    const double *distance = b->search.distance;
    return g->values[e] > 0 && distance[y] + g->values[e] <= distance[g->targets[e]] * EW_LENGTH_TIE &&
           b->zero_counts[g->targets[e]].rank > b->zero_counts[x].rank;
}

static ew_status count_paths(ew_task *t, const ew_brandes *b, const ew_zero_paths *zeros) {
    const ew_graph *g = b->graph;
    const ew_path_search *s = &b->search;
    struct ew_zero_count *counts = b->zero_counts;
    size_t unchecked = 0;
    for (ew_node i = 0; i < s->reached; i++)
        counts[s->order[i]] = (struct ew_zero_count){.entering = i == 0, .rank = i};
    for (const ew_node *x = s->order; x < s->order + s->reached; x++)
        for (uint64_t leg = zeros->first[*x]; leg < zeros->first[*x + 1]; leg++) {
            ew_node y = zeros->steps[leg].node;
            if (!is_leg(b, *x, y))
                continue;
            if (!isfinite(counts[y].sigma += counts[*x].entering))
                return ew_fail_param(t, EW_UNDEFINED, "length",
                                     "There are too many shortest paths to count over edges of length 0. Give those a "
                                     "small length.");
            for (uint64_t e = g->offsets[y]; e < g->offsets[y + 1]; e++)
                if (leads_on(b, *x, y, e))
                    counts[g->targets[e]].entering += counts[*x].entering;
            EW_TRY(ew_check_after(t, &unchecked, ew_degree(g, y)));
        }
    return EW_OK;
}

/* Goes back along the legs that enter x. onward[leg] gathers the shares of all that continues it. */
static ew_status gather_legs(ew_task *t, const ew_brandes *b, const ew_zero_paths *zeros, ew_node x,
                             size_t *unchecked) {
    const ew_graph *g = b->graph;
    const zero_step *steps = zeros->steps + zeros->first[x];
    struct ew_zero_count *counts = b->zero_counts;
    ew_node source = b->search.order[0];
    long double entering = counts[x].entering;
    size_t legs = zeros->first[x + 1] - zeros->first[x];
    memset(b->onward, 0, legs * sizeof *b->onward);
    for (size_t leg = legs; leg-- > 0;) {
        ew_node y = steps[leg].node;
        if (!is_leg(b, x, y))
            continue;
        long double onward = b->onward[leg];
        for (uint64_t e = g->offsets[y]; e < g->offsets[y + 1]; e++)
            if (leads_on(b, x, y, e)) {
                onward += counts[g->targets[e]].share;
                ew_credit_edge(b, source, y, g->targets[e], (double)(entering * counts[g->targets[e]].share));
            }
        long double ending = b->multiplicity[y].mass / counts[y].sigma;
        ew_credit_node(b, source, y, (double)(entering * onward), (double)(entering * ending));
        if (leg)
            ew_credit_edge(b, source, steps[steps[leg].parent].node, y, (double)(entering * (ending + onward)));
        *(leg ? &b->onward[steps[leg].parent] : &counts[x].share) += ending + onward;
        EW_TRY(ew_check_after(t, unchecked, ew_degree(g, y)));
    }
    return EW_OK;
}

ew_status ew_brandes_add_over_zeros(ew_task *t, ew_brandes *b, const ew_zero_paths *zeros, ew_node source) {
    assert(zeros->first && b->graph->values);
    size_t unchecked = 0;
    if (!b->onward) {
        EW_TRY(ew_path_search_open(t, b->graph, &b->search));
        EW_NEW(t, b->zero_counts, b->graph->n);
        EW_NEW(t, b->onward, zeros->max_paths);
    }
    EW_TRY(ew_shortest_paths(t, &b->search, source, EW_NONE));
    EW_TRY(count_paths(t, b, zeros));
    for (ew_node i = b->search.reached; i-- > 0;)
        EW_TRY(gather_legs(t, b, zeros, b->search.order[i], &unchecked));
    return EW_OK;
}
