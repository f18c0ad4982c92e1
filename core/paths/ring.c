#include "core/paths/ring.h"

#include <assert.h>

/* The ring, cut open at its longest edge. Were that part of the sums, its rounding could swallow all the others. */
typedef struct {
    ew_node *nodes;
    double *position; /* of each of those, from the first */
    double end, gap;  /* the last one's position, and the length of the edge that was cut */
} open_ring;

bool ew_is_ring(const ew_graph *g) {
    for (ew_node u = 0; u < g->n; u++)
        if (ew_degree(g, u) != (g->directed ? 1 : 2))
            return false;
    return g->n > 0;
}

static ew_status cut_open(ew_task *t, const ew_graph *g, open_ring *r) {
    uint64_t longest = 0;
    for (uint64_t entry = 1; entry < ew_entries(g); entry++)
        longest = ew_value(g, entry) > ew_value(g, longest) ? entry : longest;
    EW_NEW(t, r->nodes, g->n);
    EW_NEW(t, r->position, g->n);
    r->nodes[0] = g->targets[longest];
    for (ew_node i = 1, before = (ew_node)(longest / ew_degree(g, 0)); i < g->n; before = r->nodes[i++ - 1]) {
        uint64_t entry = g->offsets[r->nodes[i - 1]];
        entry += !g->directed && g->targets[entry] == before;
        r->nodes[i] = g->targets[entry];
        r->position[i] = r->position[i - 1] + ew_value(g, entry);
    }
    r->end = r->position[g->n - 1];
    r->gap = ew_value(g, longest);
    return ew_check(t);
}

/* The length of the way from the i-th node forwards to the j-th. Both count on into a second turn. */
static double forwards(const open_ring *r, size_t n, size_t i, size_t j) {
    double from = r->position[i % n], to = r->position[j % n];
    return i / n == j / n ? to - from : r->end - from + r->gap + to;
}

ew_status ew_ring_eccentricity(ew_task *t, const ew_graph *g, double *eccentricity) {
    assert(ew_is_ring(g));
    ew_scope scope = ew_scope_open(t);
    open_ring r;
    size_t n = g->n;
    EW_TRY(cut_open(t, g, &r));
    for (size_t i = 0, far = 0; i < n; i++) {
        /* `far` is the last node that is reached forwards. The next is the farthest of those reached backwards. */
        far = g->directed ? i + n - 1 : EW_MAX(far, i);
        while (far + 1 < i + n && forwards(&r, n, i, far + 1) <= forwards(&r, n, far + 1, i + n))
            far++;
        eccentricity[r.nodes[i]] = EW_MAX(forwards(&r, n, i, far), forwards(&r, n, far + 1, i + n));
    }
    ew_scope_close(t, scope);
    return EW_OK;
}
