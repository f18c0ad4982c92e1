#include "core/flow/largest_matching.h"

#include <assert.h>

/* The label of a node that no change can make free, or whose mate is settled. */
static const uint32_t OUT_OF_REACH = UINT32_MAX - 1;

typedef struct {
    ew_graph graph;
    const uint8_t *side;
    ew_node *mate;
    uint32_t *choices; /* each node's neighbours that are not settled; 0 if it is settled itself */
    ew_node *queue;
    ew_node *open; /* the right nodes that are not settled */
    uint32_t open_count;
    uint32_t *label;
    size_t unchecked;
} matcher;

/* Settles each node that has a single choice, and those that are then left with one. */
static ew_status take_only_choices(ew_task *t, matcher *m) {
    const ew_graph g = m->graph;
    uint32_t *choices = m->choices;
    for (ew_node u = 0; u < g.n; u++) {
        m->mate[u] = EW_NONE;
        choices[u] = ew_degree(&g, u);
    }
    for (ew_node next = 0; next < g.n; next++) {
        m->queue[0] = next;
        for (uint32_t count = 1; count > 0;) {
            ew_node u = m->queue[--count], v = 0;
            if (choices[u] != 1)
                continue;
            for (uint64_t entry = g.offsets[u]; choices[v = g.targets[entry]] == 0;)
                entry++;
            m->mate[m->mate[u] = v] = u;
            choices[u] = choices[v] = 0;
            for (uint64_t entry = g.offsets[v]; entry < g.offsets[v + 1]; entry++) {
                ew_node w = g.targets[entry];
                choices[w] -= choices[w] > 0;
                m->queue[count] = w;
                count += choices[w] == 1;
            }
            EW_TRY(ew_check_after(t, &m->unchecked, ew_degree(&g, v)));
        }
    }
    return EW_OK;
}

/* Makes the labels exact, by a breadth-first search from the free right nodes. Gives the entries that it read. */
static ew_status relabel_all(ew_task *t, matcher *m, uint64_t *work) {
    const ew_graph g = m->graph;
    uint32_t count = 0;
    *work = m->open_count;
    for (uint32_t i = 0; i < m->open_count; i++) {
        ew_node v = m->open[i];
        bool free = m->mate[v] == EW_NONE;
        m->label[v] = free ? 0 : EW_NONE;
        m->queue[count] = v;
        count += free;
    }
    for (uint32_t i = 0; i < count; i++) {
        ew_node v = m->queue[i];
        for (uint64_t entry = g.offsets[v]; entry < g.offsets[v + 1]; entry++) {
            ew_node w = m->mate[g.targets[entry]];
            if (w != EW_NONE && m->label[w] == EW_NONE)
                m->label[m->queue[count++] = w] = m->label[v] + 1;
        }
        *work += ew_degree(&g, v);
        EW_TRY(ew_check_after(t, &m->unchecked, ew_degree(&g, v)));
    }
    return EW_OK;
}

/* u takes its lowest neighbour, which can then be freed only by moving u to its second lowest. Gives the node that
 * loses its mate, or EW_NONE. */
static ew_node take_lowest(matcher *m, ew_node u) {
    const ew_graph *g = &m->graph;
    uint32_t lowest = OUT_OF_REACH, second = OUT_OF_REACH;
    ew_node v = EW_NONE;
    for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1] && second > 0; entry++) {
        uint32_t label = m->label[g->targets[entry]];
        v = label < lowest ? g->targets[entry] : v;
        second = EW_MIN(second, EW_MAX(label, lowest));
        lowest = EW_MIN(lowest, label);
    }
    if (v == EW_NONE)
        return EW_NONE;
    ew_node loser = m->mate[v];
    if (loser != EW_NONE)
        m->mate[loser] = EW_NONE;
    m->mate[m->mate[u] = v] = u;
    m->label[v] = second < m->open_count ? second + 1 : OUT_OF_REACH;
    return loser;
}

static ew_status match_the_rest(ew_task *t, matcher *m) {
    ew_node *waiting;
    uint32_t count = 0;
    EW_NEW(t, waiting, m->graph.n);
    for (ew_node u = 0; u < m->graph.n; u++) {
        m->label[u] = m->choices[u] ? 0 : OUT_OF_REACH;
        if (m->choices[u] && m->side[u] == EW_LEFT_SIDE)
            waiting[count++] = u;
        else if (m->choices[u])
            m->open[m->open_count++] = u;
    }
    for (uint64_t work = 0, allowed = ew_entries(&m->graph) / 2; count > 0;) {
        uint32_t losers = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t degree = ew_degree(&m->graph, waiting[i]);
            waiting[losers] = take_lowest(m, waiting[i]);
            losers += waiting[losers] != EW_NONE;
            work += degree;
            EW_TRY(ew_check_after(t, &m->unchecked, degree));
        }
        count = losers;
        if (count > 0 && work > allowed) {
            EW_TRY(relabel_all(t, m, &allowed));
            work = 0;
        }
    }
    return EW_OK;
}

ew_status ew_largest_matching(ew_task *t, const ew_graph *g, const uint8_t *side, ew_node *mate) {
    assert(!g->directed);
    matcher m = {*g, side, mate};
    ew_scope scope = ew_scope_open(t);
    EW_NEW(t, m.choices, g->n);
    EW_NEW(t, m.queue, (size_t)g->n + 1);
    EW_NEW(t, m.open, g->n);
    EW_NEW(t, m.label, g->n);
    EW_TRY(take_only_choices(t, &m));
    EW_TRY(match_the_rest(t, &m));
    ew_scope_close(t, scope);
    return EW_OK;
}
