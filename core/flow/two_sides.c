#include "core/flow/two_sides.h"

#include <assert.h>

#include "core/graph/sieve.h"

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

static bool joins_sides(const ew_sieve *s, ew_node u, uint64_t entry) {
    const uint8_t *side = s->context;
    return side[u] + side[s->graph.targets[entry]] == EW_LEFT_SIDE + EW_RIGHT_SIDE;
}

static void sift_across(void *sieve, ew_piece rows) {
    ew_sift_rows(sieve, rows, joins_sides);
}

ew_status ew_edges_across(ew_task *t, const ew_graph *g, const uint8_t *side, ew_graph *across) {
    return ew_sift(t, (ew_sieve){*g, side, .may_share = true}, sift_across, across);
}
