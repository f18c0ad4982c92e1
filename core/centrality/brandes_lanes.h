/* For brandes.simd.c and brandes_sparse.simd.c: what the two ways of running Brandes's method in lanes share. */
#pragma once

#include "core/centrality/brandes.h"
#include "core/paths/lanes.h"

/* Up to here, the inverse of a count keeps all its digits. */
static const double MAX_SIGMA = 0x1p900;

/* For the passes, so that each case of their flags gets a loop of its own. */
#define SPECIALIZED static inline __attribute__((always_inline))

typedef struct {
    ew_node node;
    uint32_t steps;
    ew_lane_mask lanes;
} visit;

typedef struct {
    size_t visits, steps; /* so far */
    ew_node reached;
    size_t unchecked;
} trail;

/* Returns the lanes that are arriving at v, which have then seen it. */
static inline ew_lane_mask take_arrivals(const ew_brandes *b, trail *r, ew_node v) {
    ew_lane_mask lanes = b->arriving[v], seen = b->seen[v];
    b->reached[r->reached] = v;
    r->reached += (lanes != 0) & !seen;
    b->seen[v] = seen | lanes;
    b->arriving[v] = 0;
    return lanes;
}

/* Takes the edge off its node's in-degree in the DAG, and returns the lanes in which that has become 0. */
static inline unsigned remove_in_edge(double *in_degree, ew_dag_edge to) {
    const ew_vf64 one = (ew_vf64){0} + 1;
    unsigned lanes = 0;
    FOR_PARTS(p)
        lanes |= lanes_below(p, parts_of(in_degree, to.node)[p] -= only(to.lanes, p, one), one);
    return lanes & to.lanes;
}

static inline void flush_dependencies(const ew_brandes *b, uint64_t begin, uint64_t end) {
    for (uint64_t at = begin; at < end; at++) {
        b->total[at] += ew_to_fixed_point(b->delta[at]);
        b->delta[at] = 0;
    }
}

/* Clears the nodes that the batch reached. Unless entries get the credit, it moves their dependencies to the totals. */
SPECIALIZED void end_batch(const ew_brandes *b, const trail *r, bool entries) {
    const ew_brandes same = *b;
    for (const ew_node *u = same.reached, *end = u + r->reached; u < end; u++) {
        if (!entries)
            flush_dependencies(&same, *u, *u + 1);
        same.seen[*u] = 0;
        FOR_PARTS(p)
            parts_of(same.sigma, *u)[p] = (ew_vf64){0};
    }
}
