/* The head for members: a row is one graph of a collection, and the network's readout pools its nodes. It learns
 * classes or a number, in batches of members.
 *
 * A batch of molecules has a few hundred nodes, which is too few to share each product among threads. So it is cut into
 * shards, each of which makes the whole pass on one thread with a replica of the network, and their gradients are added
 * in order. The cut follows from the batch alone, so the weights do not depend on the number of threads. */
#pragma once

#include "core/gnn/pass.h"
#include "core/gnn/train.h"

typedef struct {
    const ew_graph *graph;               /* the union of the members: undirected, without loops or edges between them */
    ew_graph nodes;                      /* row i lists the nodes of member i */
    ew_features x;                       /* a row for each node */
    ew_sparse edges;                     /* a row for each entry of the graph */
    const ew_entry_relations *relations; /* for a directed design */
} ew_member_graphs;

enum { EW_MAX_BATCH_SHARDS = 8 };

typedef struct {
    ew_task task; /* owns the replica's tensors */
    ew_network replica;
    ew_row_list members;
    double loss;
} ew_batch_shard;

typedef struct {
    ew_network *network; /* its design has a `member_size` */
    const ew_member_graphs *graphs;
    const ew_examples *examples; /* NULL if it is only applied */

    ew_batch_shard *shards[EW_MAX_BATCH_SHARDS]; /* each is made when first needed */
    ew_matrix val_outputs;
} ew_member_head;

/* The caller has set the first three fields, and `h` must not be moved afterwards. */
ew_status ew_member_head_open(ew_member_head *h, ew_head *head);

/* Fills outputs[members, outputs] for the listed members, or with no list for the first outputs->rows.
 * Errors: EW_UNDEFINED if one is not finite. */
ew_status ew_member_outputs(ew_member_head *h, const uint32_t *members, ew_matrix *outputs);
