/* The sampler builds the subgraph that a network must see to compute the outputs of some seed nodes: their receptive
 * field, either whole or with a fixed number of neighbours sampled at each hop. Nodes are numbered by distance from the
 * seeds, so each layer computes a prefix of the rows of the layer before it, and no row that does not reach a seed.
 * Source: Hamilton, Ying and Leskovec, "Inductive Representation Learning on Large Graphs", 2017. */
#pragma once

#include "core/base/arena.h"
#include "core/graph/graph.h"
#include "core/linalg/matrix.h"
#include "core/table/strings.h"

/* See relations.h. */
typedef struct ew_entry_relations ew_entry_relations;
typedef struct ew_grouped_hop ew_grouped_hop;

typedef struct {
    const ew_graph *graph; /* undirected, with no loops */
    uint32_t depth;        /* in hops; 0 stands for all nodes in their own order, with no edges */

    /* Without `fanouts` every edge is taken. The values are D^-½ (A + loop_weight · I) D^-½, where D holds the row sums
     * of the matrix in brackets. */
    double loop_weight;
    bool unweighted;     /* every value is 1 instead; there are loops if `loop_weight` is above 0 */
    bool needs_entries;  /* whether to fill each hop's `entries` */
    bool sort_by_degree; /* orders the rows for speed, not as the seeds are listed; it pays if they are reused */

    /* How many neighbours are sampled at each hop, with replacement only if the node has fewer. As `sequences` they
     * stay in the order drawn, each with the value 1. Otherwise a neighbour appears once, and its value is its share of
     * the draws. A node with no neighbours draws itself. */
    const uint32_t *fanouts;
    bool sequences;

    /* A node's id seeds its draws, so that removing other nodes changes none. If NULL, its position does. */
    const ew_strings *node_ids;
    uint32_t first_hop; /* samples the hops from this one on, exactly as a deeper subgraph would */

    uint32_t *row_of_node; /* scratch [n]: 1 + the node's row while sampling; all zeros before and after */
    bool needs_entry_map;  /* whether ew_transpose_hops() fills each hop's `entry_map` */

    const ew_entry_relations *relations; /* if set, each hop is also grouped by relation */
} ew_sampler;

/* The edges along which one layer passes messages, from sources to targets. The targets are the first sources. */
typedef struct {
    ew_sparse edges;           /* [targets, sources]; the columns in a row are not sorted */
    bool is_sampled;           /* whether it has only a sample of the targets' edges */
    ew_sparse transposed;      /* [sources, targets], after ew_transpose_hops() */
    const uint64_t *entry_map; /* for each entry of `transposed`, its index in `edges` */
    const uint64_t *entries;   /* for each entry of `edges` but the loops, its index in the graph */
} ew_hop;

typedef struct {
    const ew_node *nodes; /* NULL if they are all the graph's, in order */
    size_t count;
    const uint32_t *seed_rows; /* where each seed stands among them; NULL if the seeds come first, in order */
    size_t seed_count;
    uint32_t depth;
    ew_hop *hops;            /* outward: the targets of hops[0] are the seeds */
    ew_grouped_hop *grouped; /* with relations: one for each hop, or at depth 0 one for the whole graph */
} ew_sampled_subgraph;

/* Whether hop d is the same as the one before it, because the subgraph has stopped growing. */
static inline bool ew_repeats_last_hop(const ew_sampled_subgraph *subgraph, uint32_t d) {
    return d > 0 && subgraph->hops[d].edges.offsets == subgraph->hops[d - 1].edges.offsets &&
           subgraph->hops[d].edges.rows == subgraph->hops[d - 1].edges.rows;
}

static inline size_t ew_seed_row(const ew_sampled_subgraph *subgraph, size_t seed) {
    return subgraph->seed_rows ? subgraph->seed_rows[seed] : seed;
}

static inline ew_node ew_sampled_node(const ew_sampled_subgraph *subgraph, size_t row) {
    return subgraph->nodes ? subgraph->nodes[row] : (ew_node)row;
}

/* How many nodes the samples of so many seeds come to, if none is met twice. */
double ew_max_sampled_nodes(const ew_sampler *sampler, size_t seeds);

/* `seeds` may repeat, and NULL stands for all nodes. A node's draws depend on `seed`, the hop and that node alone, so
 * its output does not depend on which others are asked about. Cost: linear in the subgraph. */
ew_status ew_sample_subgraph(ew_task *t, ew_arena *a, const ew_sampler *sampler, const ew_node *seeds, size_t count,
                             uint64_t seed, ew_sampled_subgraph *subgraph);

/* Adds the transpose of each hop, which a backward pass needs. */
ew_status ew_transpose_hops(ew_task *t, ew_arena *a, const ew_sampler *sampler, ew_sampled_subgraph *subgraph);
ew_status ew_transpose_hop(ew_task *t, ew_arena *a, bool needs_entry_map, ew_hop *hop);
