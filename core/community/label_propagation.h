/* Communities by label propagation: each node takes the label that weighs most among its neighbours, or among equals
 * the one that more nodes have, and is visited again only after a neighbour has taken another label than its own. In
 * the end every node has a heaviest label. A loop is a vote for the node's own.
 *
 * Each round deals its nodes into a few batches at random. Those of a batch choose in parallel, all seeing the same
 * labels, so no result depends on which thread came first. Two neighbours that share a batch may swap labels, and a
 * later round, which deals afresh, mends that.
 *
 * Sources: Raghavan, Albert and Kumara 2007, "Near Linear Time Algorithm to Detect Community Structures in Large-Scale
 * Networks"; Traag and Šubelj 2023, "Large Network Community Detection by Fast Label Propagation".
 * Cost: a few passes over the entries; 18 bytes a node, and 8 more for each thread. */
#pragma once

#include "core/graph/graph.h"

/* The graph must be undirected. On entry label[u] is a node that stands for u's label and has it too, or EW_NONE. A
 * node without a label casts no vote until it has taken one, and one with a label that was given keeps it in a tie. In
 * components that have no label at all, every node starts with itself. `fixed` keeps the labels that were given. */
ew_status ew_label_propagation(ew_task *t, const ew_graph *g, bool fixed, uint64_t seed, ew_node *label);
