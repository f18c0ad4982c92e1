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

/* Adds a visit to v if any lanes are arriving there. It writes one either way, so that nothing branches. */
static inline void add_visit(const ew_brandes *b, trail *r, ew_node v) {
    ew_lane_mask lanes = b->arriving[v], seen = b->seen[v];
    ((visit *)b->visits.data)[r->visits] = (visit){.node = v, .lanes = lanes};
    r->visits += lanes != 0;
    b->reached[r->reached] = v;
    r->reached += (lanes != 0) & !seen;
    b->seen[v] = seen | lanes;
    b->arriving[v] = 0;
}

/* Takes the edge off its node's in-degree in the DAG, and returns the lanes in which that has become 0. */
static inline unsigned remove_in_edge(double *in_degree, ew_dag_edge to) {
    const ew_vf64 one = (ew_vf64){0} + 1;
    unsigned lanes = 0;
    FOR_PARTS(p)
        lanes |= lanes_below(p, parts_of(in_degree, to.node)[p] -= only(to.lanes, p, one), one);
    return lanes & to.lanes;
}

/* Moves the batch's dependencies to the totals, or if they are of no use drops them; and clears the nodes it reached.
 */
SPECIALIZED void end_batch(const ew_brandes *b, const trail *r, bool entries, bool useful) {
    const ew_brandes same = *b;
    for (ew_node i = 0; i < r->reached; i++) {
        ew_node u = same.reached[i];
        uint64_t begin = entries ? same.graph->offsets[u] : u, end = entries ? same.graph->offsets[u + 1] : begin + 1;
        for (uint64_t at = begin; at < end; at++) {
            same.total[at] += useful ? ew_to_fixed_point(same.delta[at]) : 0;
            same.delta[at] = 0;
        }
        same.seen[u] = 0;
        FOR_PARTS(p)
            parts_of(same.sigma, u)[p] = (ew_vf64){0};
    }
}
