/* One pass through a network, for the trainer and for inference. */
#pragma once

#include "core/gnn/layer.h"

/* A sampled subgraph with the features of its nodes. In full-batch training it is the only one. */
typedef struct {
    ew_sampled_subgraph subgraph;
    ew_features x;
    const ew_basis *seed_basis; /* set by ew_minibatch_restrict_basis() where that pays; else NULL */
    ew_hop members;             /* for a readout: [members, nodes], with only the offsets of their runs of nodes */
} ew_minibatch;

/* Samples the subgraph of the seeds, and gathers its rows from x[nodes of the graph, inputs]. The result lasts until
 * the arena is reset. */
ew_status ew_minibatch_of(ew_network *n, ew_arena *a, const ew_features *x, const ew_node *seeds, size_t count,
                          uint64_t seed, ew_minibatch *batch);

/* Only gathers the features, for a mini-batch whose subgraph has been sampled. */
ew_status ew_minibatch_gather(ew_task *t, ew_arena *a, const ew_features *x, ew_minibatch *batch);

/* For a batch that is used again and again, and only for its outputs: lets the last layer of a Spectral CNN compute
 * the rows of the seeds alone. */
ew_status ew_minibatch_restrict_basis(ew_network *n, ew_minibatch *batch);

/* Both take their memory from n->workspace.arena, which the caller resets. Backward needs ew_transpose_hops(), and the
 * gradient of the outputs, which it overwrites; it sets n->gradient. */
ew_status ew_network_forward(ew_network *n, const ew_minibatch *batch, float dropout, uint64_t seed);
ew_status ew_network_backward(ew_network *n, ew_matrix *d_outputs);

/* A forward pass without dropout that no backward pass will follow. It keeps no more than the outputs and the embedding
 * and GAT's attention, so a residual network of any depth takes the memory of one layer. */
ew_status ew_network_evaluate(ew_network *n, const ew_minibatch *batch);

/* One layer alone, without dropout. The batch has that layer's hops and inputs. */
ew_status ew_network_forward_layer(ew_network *n, const ew_minibatch *batch, uint32_t layer);

/* After a forward pass: a row for each distinct seed, at the subgraph's seed_rows. */
static inline const ew_matrix *ew_network_outputs(const ew_network *n) {
    return &ew_last_layer(n)->y;
}

/* How many of `count` nodes inference takes in one pass. */
size_t ew_seeds_per_pass(const ew_network *n, size_t count);

/* The two halves of ew_network_apply(), for a caller that has every node's features. */
ew_status ew_inference_new(ew_network *n, size_t count, ew_inference *inference);
ew_status ew_network_infer(ew_network *n, const ew_features *x, const ew_node *nodes, ew_inference *inference);

/* Makes the first pass of inference over all nodes, which may need more memory than any pass of training. If it does
 * not fit, the job fails before it has spent its time on training. */
ew_status ew_network_dry_run(ew_network *n, const ew_features *x, ew_inference inference);
