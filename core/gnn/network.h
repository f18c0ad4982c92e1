/* Graph neural networks. A network is a stack of layers of one kind, with dropout before each, a bias after each and
 * an activation between them. Its weights do not depend on the graph, except in the Spectral CNN, so it can be applied
 * to another graph than it was trained on.
 *
 * A residual network puts a dense layer before that stack and one after it. Each layer between them keeps the width,
 * has weights for a node's own row, and adds its input to its output. With layer norm, a dozen such layers train well.
 * Source: Luo, Shi and Wu, "Classic GNNs are Strong Baselines: Reassessing GNNs for Node Classification", 2024.
 *
 * In a network with relations (relations.h), each layer adds the mean over a node's neighbours under each relation,
 * times that relation's weights. That is how direction reaches every kind. R-GCN always has the two dense layers.
 *
 * train.h fits the weights. sampler.h chooses the nodes and edges of a pass, layers/ holds the kinds of layer, and
 * ops.h the operations that they are made of. */
#pragma once

#include "core/gnn/ops.h"
#include "core/gnn/prefetch.h"

typedef struct ew_layer_kind ew_layer_kind;
typedef struct ew_layer ew_layer;
typedef struct ew_basis ew_basis;

/* Each is defined in its file in layers/. */
extern const ew_layer_kind ew_gcn, ew_chebnet, ew_gat, ew_sage_mean, ew_sage_pool, ew_sage_lstm, ew_spectral_cnn;
extern const ew_layer_kind ew_dense, ew_rgcn, ew_gin, ew_readout;

enum { EW_MAX_LAYERS = 64, EW_MAX_EDGE_TYPES = 256 };

typedef struct {
    const ew_layer_kind *kind;
    uint32_t layers;
    size_t inputs, hidden, outputs; /* widths; `hidden` is that of one head */
    bool unsupervised;              /* the outputs are scaled to unit length, and are the embedding */
    bool residual, layer_norm;
    bool directed;         /* each layer has weights for the neighbours that a node points to, and for the others */
    ew_strings edge_types; /* R-GCN: those that have weights of their own; none if edges are all alike */

    uint32_t member_size; /* if set, a readout pools the nodes of each member; this is their typical number */

    size_t edge_inputs;              /* GIN: the width of the edge features, or 0 */
    uint32_t order;                  /* ChebNet */
    uint32_t heads;                  /* GAT */
    uint32_t fanouts[EW_MAX_LAYERS]; /* GraphSAGE: the neighbours sampled at each hop, outward */
    size_t batch_size;               /* GraphSAGE: the seeds in a mini-batch; 0 for full-batch training */
    size_t aggregate;                /* GraphSAGE: the width of the pool, or of the LSTM's state */
    bool sample_by_id;    /* GraphSAGE: outside training, a node's draws follow from its id, not its position */
    uint32_t frequencies; /* Spectral CNN: the `k` of its basis */
    bool smooth;          /* Spectral CNN: likewise */
    uint64_t seed;        /* of the neighbours that are drawn outside training */

    /* These come from the graph, and are not saved. */
    double mean_weight;                  /* GCN: of its edges */
    const ew_strings *node_ids;          /* GraphSAGE, with `sample_by_id` */
    const ew_basis *basis;               /* Spectral CNN */
    const ew_entry_relations *relations; /* if ew_relation_count() is above 0 */
    const ew_sparse *edge_features;      /* GIN: [entries, edge_inputs] */
} ew_architecture;

static inline uint32_t ew_relation_count(const ew_architecture *design) {
    uint32_t types = EW_MAX(design->edge_types.count, 1);
    return design->directed ? 2 * types : design->kind == &ew_rgcn ? types : 0;
}

/* Whether a dense layer comes before the design's `layers`, and one after them. */
static inline bool ew_has_projections(const ew_architecture *design) {
    return design->residual || design->kind == &ew_rgcn || design->member_size || design->edge_inputs;
}

typedef struct {
    ew_task *task;
    ew_architecture design;
    ew_sampler sampler;
    ew_prefetcher prefetcher;
    ew_layer *layers;
    uint32_t depth; /* how many there are, with the projections */
    size_t size;    /* how many weights there are */
    float *weights, *gradient;

    ew_workspace workspace; /* of the pass in progress */
} ew_network;

/* A network with all weights zero, on an undirected graph with no loops. It must not be moved afterwards. */
ew_status ew_network_open(ew_task *t, const ew_architecture *design, const ew_graph *g, ew_network *n);

/* Draws the initial weights, and allocates their gradient. */
ew_status ew_network_initialize(ew_network *n, uint64_t seed);

/* A network in the task `t` that shares the weights of `n`, so that both can make a pass at once, on nodes that are
 * not the same. It writes to gradient[n->size], which may be NULL if it only goes forward. */
ew_status ew_network_replicate(ew_task *t, const ew_network *n, float *gradient, ew_network *replica);

/* Supplies the features of the listed nodes, or of all for NULL. It is called once. */
typedef struct {
    ew_status (*take)(ew_task *t, const void *context, const ew_node *nodes, size_t count, ew_features *x);
    const void *context;
} ew_feature_source;

/* A row for each node asked about. The embedding is the input of the last layer; or its output, in a network that
 * is unsupervised or has only one layer. */
typedef struct {
    ew_matrix outputs, embedding;
    ew_matrix spare;              /* holds the hidden layers when all nodes are computed layer by layer */
    ew_sampled_subgraph subgraph; /* of the last mini-batch; it lasts until the next pass */
    ew_features x;                /* the features that were read */
    const uint32_t *x_rows;       /* where each node asked about stands in them; NULL if those come first, in order */
} ew_inference;

/* Computes only the neighbourhoods of the listed nodes; NULL stands for all `count` of the graph.
 * Errors: EW_UNDEFINED if an output is not finite. */
ew_status ew_network_apply(ew_network *n, ew_feature_source source, const ew_node *nodes, size_t count,
                           ew_inference *inference);

/* After GAT was applied: a layer's edges, numbered as in the sampled subgraph, and weights[edges, heads]. */
void ew_network_attention(const ew_network *n, uint32_t layer, ew_sparse *edges, ew_matrix *weights);
