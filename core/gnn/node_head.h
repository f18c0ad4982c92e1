/* The head for nodes: a row is a node of the network's graph, and its output is the node's own. It learns classes,
 * several labels or a number; without examples, it learns an embedding by the contrastive loss. */
#pragma once

#include "core/gnn/pass.h"
#include "core/gnn/train.h"

typedef struct {
    ew_network *network;
    const ew_features *x;        /* a row for each node */
    const ew_examples *examples; /* NULL if the network is unsupervised */
    ew_stopping stopping;

    ew_contrastive contrastive;
    ew_inference inference; /* for every node; until the end, the validation nodes' outputs may borrow its memory */

    /* What is the same in every epoch is made once: the training batch, if there are no others, and the validation
     * batch, if one pass takes it. */
    ew_arena fixed_arena;
    ew_minibatch train, val;
} ew_node_head;

/* The caller has set the first four fields, and `h` must not be moved afterwards.
 * Errors: EW_TOO_LARGE if inference would not fit, so that no time is spent on training first. */
ew_status ew_node_head_open(ew_node_head *h, ew_head *head);

/* Opens the head, trains to the end, and fills h->inference. */
ew_status ew_train_on_nodes(ew_node_head *h, const ew_network_training *training, ew_trainer *trainer);

/* A decay that falls with the labels, as a fixed prior does beside a mean loss. */
static inline double ew_fitted_weight_decay(const ew_examples *e) {
    const double prior = 0.07, most = 1e-3;
    return fmin(prior / (double)e->train.count, most);
}

/* Only a wide input can spare much of itself to dropout. */
static inline bool ew_is_wide_input(const ew_features *x) {
    return x->columns > 128;
}
