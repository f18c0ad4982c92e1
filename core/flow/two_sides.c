#include "core/flow/two_sides.h"

#include <assert.h>

/* u and v are neighbours on one level, so their paths toward the root meet after equally many steps. */
static ew_status trace_cycle(ew_task *t, const ew_node *parent, ew_node u, ew_node v, ew_two_sides *sides) {
    uint32_t steps = 0;
    for (ew_node a = u, b = v; a != b; a = parent[a], b = parent[b])
        steps++;
    ew_free(t, sides->side);
    *sides = (ew_two_sides){.cycle_length = 2 * steps + 1};
    EW_NEW(t, sides->odd_cycle, sides->cycle_length);
    for (uint32_t i = steps; i > 0; i--, u = parent[u], v = parent[v]) {
        sides->odd_cycle[i] = u;
        sides->odd_cycle[sides->cycle_length - i] = v;
    }
    sides->odd_cycle[0] = u;
    return EW_OK;
}

/* Gives sides to the component of queue[0], or finds an odd cycle in it. */
static ew_status split_component(ew_task *t, const ew_graph *g, ew_node *queue, ew_node *parent, size_t *unchecked,
                                 ew_two_sides *sides) {
    uint8_t *side = sides->side;
    uint32_t count = 1, right = 0;
    side[queue[0]] = EW_LEFT_SIDE;
    for (uint32_t i = 0; i < count; i++) {
        ew_node u = queue[i];
        right += side[u];
        for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
            ew_node v = g->targets[entry];
            if (side[v] == side[u])
                return trace_cycle(t, parent, u, v, sides);
            if (side[v] == EW_NO_SIDE) {
                side[v] = !side[u];
                parent[queue[count++] = v] = u;
            }
        }
        EW_TRY(ew_check_after(t, unchecked, ew_degree(g, u)));
    }
    for (uint32_t i = 0; right < count - right && i < count; i++)
        side[queue[i]] = !side[queue[i]];
    return EW_OK;
}

ew_status ew_find_two_sides(ew_task *t, const ew_graph *g, ew_two_sides *sides) {
    assert(!g->directed);
    ew_node *queue, *parent;
    size_t unchecked = 0;
    *sides = (ew_two_sides){0};
    EW_NEW(t, sides->side, g->n);
    EW_NEW(t, queue, g->n);
    EW_NEW(t, parent, g->n);
    memset(sides->side, EW_NO_SIDE, g->n);
    for (ew_node root = 0; root < g->n && sides->side; root++)
        if (sides->side[root] == EW_NO_SIDE) {
            queue[0] = root;
            EW_TRY(split_component(t, g, queue, parent, &unchecked, sides));
        }
    ew_free(t, queue);
    ew_free(t, parent);
    return EW_OK;
}

typedef struct {
    const ew_graph *graph;
    const uint8_t *side;
    uint64_t *offsets;
    ew_node *targets;
    double *values;
} crossing;

/* Counts each row's entries while there are no targets to write, and afterwards copies them. */
static void copy_across(void *context, ew_piece piece) {
    const crossing c = *(const crossing *)context;
    for (size_t u = piece.begin; u < piece.end; u++) {
        uint64_t at = c.targets ? c.offsets[u] : 0;
        for (uint64_t entry = c.graph->offsets[u]; entry < c.graph->offsets[u + 1]; entry++) {
            if (c.side[u] + c.side[c.graph->targets[entry]] != EW_LEFT_SIDE + EW_RIGHT_SIDE)
                continue;
            if (c.targets)
                c.targets[at] = c.graph->targets[entry];
            if (c.values)
                c.values[at] = c.graph->values[entry];
            at++;
        }
        if (!c.targets)
            c.offsets[u + 1] = at;
    }
}

ew_status ew_edges_across(ew_task *t, const ew_graph *g, const uint8_t *side, ew_graph *across) {
    crossing c = {g, side};
    EW_NEW(t, c.offsets, (size_t)g->n + 1);
    EW_TRY(ew_for(t, ew_pieces_by_entries(g), copy_across, &c));
    for (ew_node u = 0; u < g->n; u++)
        c.offsets[u + 1] += c.offsets[u];
    *across = *g;
    if (c.offsets[g->n] == ew_entries(g))
        return EW_OK;
    EW_NEW(t, c.targets, c.offsets[g->n]);
    if (g->values)
        EW_NEW(t, c.values, c.offsets[g->n]);
    *across = (ew_graph){g->n, false, c.offsets, c.targets, c.values};
    return ew_for(t, ew_pieces_by_entries(g), copy_across, &c);
}
