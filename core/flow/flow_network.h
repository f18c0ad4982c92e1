/* What the steps of max_flow.h share: a graph in which every arc has a twin that runs the other way, with capacities
 * and flows in whole units. */
#pragma once

#include "core/graph/graph.h"

/* A flow has about 10^15 units at most, which a double holds exactly. No capacity counts for more than this. */
#define EW_AMPLE_UNITS 2e15

typedef struct {
    ew_graph arcs;      /* symmetric in shape; its values are the capacities, 0 for an arc that is only a twin */
    const double *back; /* the capacity of each arc's twin; NULL if all are 1 */
    double scale[2];    /* their product is the units in a capacity of 1, which may be more than a double holds */
    int64_t *flow;      /* along each arc; its twin has the opposite */
} ew_flow_network;

/* Fills in `arcs` and `back`. An undirected graph lends its own arrays. Cost: O(n + m). */
ew_status ew_flow_network_of(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_flow_network *net);

static inline int64_t ew_flow_units(const ew_flow_network *net, double capacity) {
    return (int64_t)(EW_MIN(capacity * net->scale[0] * net->scale[1], EW_AMPLE_UNITS) + 0.5);
}

/* How much more an arc can carry; how much more its twin can. */
static inline int64_t ew_residual(const ew_flow_network *net, uint64_t arc) {
    return ew_flow_units(net, ew_value(&net->arcs, arc)) - net->flow[arc];
}

static inline int64_t ew_residual_back(const ew_flow_network *net, uint64_t arc) {
    return ew_flow_units(net, net->back ? net->back[arc] : 1) + net->flow[arc];
}
