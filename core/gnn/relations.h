/* Edges of several kinds. A relation is a type of edge together with the way that it points, and a layer gives each
 * relation weights of its own. The graph of a network stays undirected, and its entries say which relations they have.
 *
 * With dozens of relations, most nodes have neighbours under only a few. So a hop is regrouped: a group is one target's
 * neighbours under one relation, and only the groups that are not empty are kept, relation by relation. */
#pragma once

#include "core/gnn/sampler.h"

/* Entry e of the graph, which leads from u to v, has the distinct relations from items[offsets[e]] up to
 * items[offsets[e + 1]], which may be none. Under each of them, v is a neighbour of u. */
struct ew_entry_relations {
    uint32_t count;
    const uint64_t *offsets;
    const uint32_t *items;
};

struct ew_grouped_hop {
    uint32_t relations;
    const size_t *starts; /* relation r has the groups from starts[r] up to starts[r + 1] */
    ew_hop means;         /* [groups, sources]: each row takes the mean over a group */
    ew_hop owners;        /* [groups, targets]: a 1 at the group's target; it always has its transpose */
};

/* Fills subgraph->grouped. Of a sampled hop, the groups hold the neighbours that were drawn.
 * Cost: O(log degree) for each entry of the hops, and O(1) for each relation that it has. */
ew_status ew_group_by_relation(ew_task *t, ew_arena *a, const ew_sampler *sampler, ew_sampled_subgraph *subgraph);
