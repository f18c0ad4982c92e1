/* The head for links: a row is a pair of nodes, and its logit is a product of the outputs of its two ends,
 *
 *     logit(u, v) = Σ s_k z_uk z_vk,   where s_k is 1, but -1 in the last quarter of the columns.
 *
 * A plain dot product could only say that like joins like. The negative columns let unlike ends attract too, as users
 * and items do. The loss is the cross-entropy of links and non-edges.
 *
 * A network that passed messages along the very link that it scores would learn to look for that link. So pairs come in
 * rounds, each with a graph and features of its own, from which its links are missing.
 * Source: Kipf and Welling, "Variational Graph Auto-Encoders", 2016. Cost of a step: a pass for the batch's ends. */
#pragma once

#include "core/gnn/pass.h"
#include "core/gnn/train.h"

enum { EW_LINK_STEPS = 10 }; /* in an epoch; they take the rounds in turn */

typedef struct {
    const ew_graph *graph; /* it has none of the pairs */
    ew_features x;         /* a row for each node, made without them too */
    const ew_node *sources, *targets;
    ew_examples examples; /* a row for each pair; links are of class 1 */
} ew_link_round;

typedef struct {
    ew_network *network;         /* opened on the graph of the first round */
    const ew_link_round *rounds; /* the first has the validation rows */
    unsigned count;              /* at most EW_LINK_STEPS */
    size_t batch_size;           /* in pairs */

    ew_node *val_ends;
    ew_inference val;
} ew_link_head;

/* The caller has set the first four fields, and `h` must not be moved afterwards. */
ew_status ew_link_head_open(ew_link_head *h, ew_head *head);

/* The logit of the pair whose ends have these two rows of z. Their order does not change a bit of it. */
float ew_link_logit(const ew_matrix *z, size_t one, size_t other);
