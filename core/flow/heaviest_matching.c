#include "core/flow/heaviest_matching.h"

#include <assert.h>

#include "core/flow/largest_matching.h"
#include "core/paths/heap.h"

/* A right node. */
typedef struct {
    double price;
    double loss; /* of the best chain of moves that is known to end by taking it; infinite between searches */
} good;

typedef struct {
    ew_node buyer;
    double weight;
} purchase;

typedef struct {
    ew_graph graph;
    ew_node *mate;
    good *goods;
    double *held;    /* for each matched right node, the weight of its edge */
    purchase *moves; /* for each right node, the last move of its chain */
    ew_heap heap;
    ew_node *touched;
    uint32_t touched_count;
    double least;   /* the loss of the best whole chain so far */
    ew_node ending; /* its free right node, or else the right node whose mate goes without; EW_NONE for no move */
    size_t unchecked;
} market;

/* Tries the moves of u, which has lost `loss` in giving up its mate. Rounding must not let a chain's loss fall, so none
 * is below `floor`. */
static void try_moves(market *m, ew_node u, double loss, double floor) {
    const ew_graph *g = &m->graph;
    for (uint64_t entry = g->offsets[u]; entry < g->offsets[u + 1]; entry++) {
        ew_node v = g->targets[entry];
        if (loss - g->values[entry] >= m->least)
            continue;
        good *it = &m->goods[v];
        double after = EW_MAX(loss - (g->values[entry] - it->price), floor);
        if (after >= EW_MIN(m->least, it->loss))
            continue;
        if (it->loss == INFINITY)
            m->touched[m->touched_count++] = v;
        it->loss = after;
        m->moves[v] = (purchase){u, g->values[entry]};
        if (it->price > 0 || m->mate[v] != EW_NONE) {
            ew_heap_push(&m->heap, v, after);
        } else {
            m->least = after;
            m->ending = v;
        }
    }
}

static void make_moves(market *m) {
    if (m->ending != EW_NONE && m->mate[m->ending] != EW_NONE)
        m->mate[m->mate[m->ending]] = EW_NONE;
    for (ew_node v = m->ending, given_up; v != EW_NONE; v = given_up) {
        purchase move = m->moves[v];
        given_up = m->mate[move.buyer];
        m->mate[m->mate[v] = move.buyer] = v;
        m->held[v] = move.weight;
    }
}

static ew_status admit(ew_task *t, market *m, ew_node newcomer) {
    m->least = 0;
    m->ending = EW_NONE;
    try_moves(m, newcomer, 0, -INFINITY);
    while (ew_heap_least_key(&m->heap) < m->least) {
        ew_node v = ew_heap_pop(&m->heap), u = m->mate[v];
        double floor = m->goods[v].loss, loss = floor + EW_MAX(m->held[v] - m->goods[v].price, 0);
        if (loss < m->least) {
            m->least = loss;
            m->ending = v;
        }
        try_moves(m, u, loss, floor);
        EW_TRY(ew_check_after(t, &m->unchecked, ew_degree(&m->graph, u)));
    }
    make_moves(m);
    ew_heap_clear(&m->heap);
    while (m->touched_count > 0) {
        good *it = &m->goods[m->touched[--m->touched_count]];
        *it = (good){it->price + EW_MAX(m->least - it->loss, 0), INFINITY};
    }
    return ew_check_after(t, &m->unchecked, ew_degree(&m->graph, newcomer));
}

/* Every other run of left nodes comes first, then every other of the rest, and so on. In their own order, each node of
 * a long path could move all those before it. */
static ew_status admit_all(ew_task *t, market *m, const uint8_t *side) {
    enum { RUN = 32 };
    ew_node *left;
    size_t count = 0;
    EW_NEW(t, left, m->graph.n);
    for (ew_node u = 0; u < m->graph.n; u++) {
        left[count] = u;
        count += side[u] == EW_LEFT_SIDE;
    }
    for (size_t step = RUN; step - RUN < count; step *= 2)
        for (size_t first = step - RUN; first < count; first += 2 * step)
            for (size_t i = first; i < EW_MIN(first + RUN, count); i++)
                EW_TRY(admit(t, m, left[i]));
    return EW_OK;
}

static bool weighs_alike(const ew_graph *g) {
    for (uint64_t entry = 1; g->values && entry < ew_entries(g); entry++)
        if (g->values[entry] != g->values[0])
            return false;
    return true;
}

ew_status ew_heaviest_matching(ew_task *t, const ew_graph *g, const uint8_t *side, ew_node *mate) {
    assert(!g->directed);
    if (weighs_alike(g))
        return ew_largest_matching(t, g, side, mate);
    market m = {*g, mate};
    ew_scope scope = ew_scope_open(t);
    EW_NEW(t, m.goods, g->n);
    EW_NEW(t, m.held, g->n);
    EW_NEW(t, m.moves, g->n);
    EW_NEW(t, m.touched, g->n);
    EW_TRY(ew_heap_open(t, g->n, &m.heap));
    for (ew_node u = 0; u < g->n; u++) {
        mate[u] = EW_NONE;
        m.goods[u].loss = INFINITY;
    }
    EW_TRY(admit_all(t, &m, side));
    ew_scope_close(t, scope);
    return EW_OK;
}
