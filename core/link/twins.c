#include "core/link/twins.h"

#include <string.h>

enum { MAX_NEIGHBORS = 4, HUB_DEGREE = 256, NODES_BETWEEN_CHECKS = 1 << 14 };

/* Twins have the same bytes here. */
typedef struct {
    double weights[MAX_NEIGHBORS];
    ew_node neighbors[MAX_NEIGHBORS];
    uint32_t degree, type;
    uint64_t offered; /* whether it may be a candidate itself; so wide that the struct has no padding */
} signature;

/* Returns whether u is a node whose twins are worth knowing. */
static bool describe(const ew_graph *g, const ew_link_types *types, ew_node u, signature *l) {
    bool beside_hub = false;
    *l = (signature){.degree = ew_degree(g, u), .type = types->of ? types->of[u] : 0};
    for (uint32_t i = 0; i < l->degree && l->degree <= MAX_NEIGHBORS; i++) {
        l->neighbors[i] = ew_neighbors(g, u)[i];
        l->weights[i] = ew_value(g, g->offsets[u] + i);
        beside_hub |= ew_degree(g, l->neighbors[i]) >= HUB_DEGREE;
    }
    return beside_hub;
}

/* Gives each of the query's nodes a number that it shares with its twins, or EW_NONE, and counts those of each. */
static ew_status number_signatures(ew_task *t, const ew_graph *g, const ew_graph *plain, const ew_link_types *types,
                                   const ew_candidate_query *q, uint32_t *kinds, uint32_t *sizes) {
    ew_scope scope = ew_scope_open(t);
    ew_dictionary seen = {0};
    for (size_t i = 0; i < q->count; i++) {
        signature l;
        kinds[i] = EW_NONE;
        if (describe(g, types, q->nodes[i], &l) && l.degree == ew_degree(plain, q->nodes[i])) {
            l.offered = ew_may_offer(q, q->nodes[i]);
            EW_TRY(ew_dictionary_add(t, &seen, (ew_text){(const char *)&l, sizeof l}, &kinds[i]));
            sizes[kinds[i]]++;
        }
        if (i % NODES_BETWEEN_CHECKS == 0)
            EW_TRY(ew_check(t));
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

ew_status ew_find_twins(ew_task *t, const ew_graph *g, const ew_graph *plain, const ew_link_types *types,
                        const ew_candidate_query *q, ew_twins *twins) {
    uint32_t *kinds, *sizes, *families;
    *twins = (ew_twins){0};
    if (g->directed || q->count <= q->top)
        return EW_OK;
    EW_NEW(t, kinds, q->count);
    EW_NEW(t, sizes, q->count);
    EW_NEW(t, families, q->count);
    EW_TRY(number_signatures(t, g, plain, types, q, kinds, sizes));
    for (size_t kind = 0; kind < q->count; kind++)
        families[kind] = sizes[kind] > q->top ? twins->count++ : EW_NONE;
    if (twins->count == 0)
        return EW_OK;
    EW_NEW(t, twins->last, twins->count);
    EW_NEW(t, twins->of, g->n);
    memset(twins->of, 0xff, g->n * sizeof *twins->of);
    for (size_t i = 0; i < q->count; i++)
        if (kinds[i] != EW_NONE && families[kinds[i]] != EW_NONE) {
            uint32_t family = twins->of[q->nodes[i]] = families[kinds[i]];
            twins->last[family] = EW_MAX(twins->last[family], q->nodes[i]);
        }
    return EW_OK;
}
