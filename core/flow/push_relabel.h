/* A maximum preflow: as much as can arrive at the target, while more may enter a node than leaves it. Each node has a
 * label, which is at most its distance to the target along arcs with room. In waves from the highest label on, each
 * node with an excess pushes it one label down, or else is raised. Now and then a search from the target makes the
 * labels exact, and when a label falls out of use, all nodes above it are cut off at once.
 *
 * The source starts as an ordinary node with an excess, so a small flow stays near it. But it then serves one distance
 * from the target at a time. If raising it gets costly, all its arcs are filled at once, as in the paper.
 *
 * Cost: O(n³), and a few searches of the graph on most inputs.
 * Sources: Goldberg and Tarjan 1988, "A New Approach to the Maximum-Flow Problem"; Cherkassky and Goldberg 1997, "On
 * Implementing the Push-Relabel Method for the Maximum Flow Problem". */
#pragma once

#include "core/flow/flow_network.h"

/* Adds to net->flow, which starts as zeros. `supply` must be at least the maximum flow. Afterwards label[u] < n for
 * exactly those nodes from which arcs with room lead to the target. */
ew_status ew_push_relabel(ew_task *t, const ew_flow_network *net, ew_node source, ew_node target, int64_t supply,
                          uint32_t *label);
