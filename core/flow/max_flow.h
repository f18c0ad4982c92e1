/* A maximum flow and a minimum cut. Push-relabel finds a maximum preflow. Of that, only what arrives at the target is
 * kept, and what runs in circles is dropped.
 *
 * Sums of doubles would lose a small capacity beside a large one. So all is counted in whole units of a power of ten,
 * in which a bound on the flow has 15 digits: decimals such as 0.1 then add up exactly. If the cut shows that the bound
 * was far too high, its own capacity is the bound of another run. The unit ends up below 10^-11 of the flow's value.
 *
 * Cost: that of push_relabel.h. */
#pragma once

#include "core/graph/graph.h"

typedef struct {
    double value;
    double *flow;    /* for each entry; the two of an undirected edge have opposite signs */
    uint8_t *in_cut; /* for each entry. Of the minimum cuts, this is the nearest to the target */
} ew_flow;

/* The graph's values are capacities, and it has no loops. `reversed` is `g` with its edges turned round. */
ew_status ew_max_flow(ew_task *t, const ew_graph *g, const ew_graph *reversed, ew_node source, ew_node target,
                      ew_flow *f);
