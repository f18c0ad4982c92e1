/* Inference: no dropout, and each node's neighbours drawn in one fixed way. So the outputs are the same whether they
 * come from one pass, from a pass for each mini-batch, or layer by layer. */
#include "core/gnn/pass.h"

enum { FLOATS_PER_PIECE = 1 << 14 };

static uint32_t embedding_layer(const ew_network *n) {
    return n->depth - (n->design.unsupervised || n->depth == 1 ? 1 : 2);
}

/* Where one batch can reach every node, several would only do the same work again. But an LSTM keeps a state for each
 * draw, so its memory would go on growing with the seeds. */
size_t ew_seeds_per_pass(const ew_network *n, size_t count) {
    size_t size = n->design.batch_size;
    bool reaches_all = ew_max_sampled_nodes(&n->sampler, size) >= n->sampler.graph->n;
    return !size || (reaches_all && !n->sampler.sequences) ? count : EW_MIN(size, count);
}

/* Batch by batch, a node's hidden layers would be computed again for each node that draws it. */
static bool goes_by_layers(const ew_network *n, size_t count) {
    return n->design.layers > 1 && count == n->sampler.graph->n && ew_seeds_per_pass(n, count) < count;
}

ew_status ew_inference_new(ew_network *n, size_t count, ew_inference *inference) {
    size_t width = n->layers[embedding_layer(n)].outputs;
    bool needs_spare = goes_by_layers(n, count) && embedding_layer(n) > 0;
    EW_TRY(ew_matrix_new(n->task, count, width, &inference->embedding));
    EW_TRY(ew_matrix_new(n->task, needs_spare ? count : 0, width, &inference->spare));
    inference->outputs = inference->embedding;
    return n->design.unsupervised ? EW_OK : ew_matrix_new(n->task, count, n->design.outputs, &inference->outputs);
}

typedef struct {
    const ew_sampled_subgraph *subgraph;
    const ew_matrix *from;
    ew_matrix to;
} row_copy;

static void copy_rows(void *context, ew_piece piece) {
    const row_copy *d = context;
    for (size_t i = piece.begin; i < piece.end; i++)
        memcpy(ew_matrix_row(&d->to, i), ew_matrix_row(d->from, ew_seed_row(d->subgraph, i)),
               d->to.columns * sizeof(float));
}

/* Copies what a layer gave for the subgraph's seeds to the rows from `first` on. */
static ew_status copy_outputs(ew_network *n, const ew_sampled_subgraph *subgraph, uint32_t layer, const ew_matrix *to,
                              size_t first) {
    row_copy d = {subgraph, &n->layers[layer].y, ew_rows_of(to, first, subgraph->seed_count)};
    return ew_for(n->task, ew_pieces_of(d.to.rows, FLOATS_PER_PIECE / d.to.columns), copy_rows, &d);
}

static ew_status infer_minibatch(ew_network *n, const ew_minibatch *batch, size_t first, ew_inference *inference) {
    EW_TRY(ew_network_evaluate(n, batch));
    inference->subgraph = batch->subgraph;
    if (!n->design.unsupervised)
        EW_TRY(copy_outputs(n, &batch->subgraph, n->depth - 1, &inference->outputs, first));
    return copy_outputs(n, &batch->subgraph, embedding_layer(n), &inference->embedding, first);
}

typedef struct {
    const ew_network *network;
    const ew_matrix *outputs;
} finishing;

static void finish_rows(void *context, ew_piece piece) {
    const finishing *f = context;
    size_t width = f->outputs->columns;
    bool finite = true;
    for (size_t i = piece.begin; i < piece.end; i++) {
        ew_matrix row = ew_rows_of(f->outputs, i, 1);
        float length = 1;
        if (f->network->design.unsupervised)
            ew_op_l2_normalize(&row, &length);
        finite &= isfinite(length);
        for (size_t j = 0; j < width; j++)
            finite &= isfinite(row.values[j]);
    }
    if (!finite)
        ew_record_error(f->network->task, EW_UNDEFINED, 0, NULL,
                        "The network's outputs are not finite. Lower learning_rate, or scale the features.");
}

/* Scales unsupervised outputs to unit length, and checks that all outputs are finite. */
static ew_status finish(ew_network *n, const ew_matrix *outputs) {
    return ew_for(n->task, ew_pieces_of(outputs->rows, FLOATS_PER_PIECE / outputs->columns), finish_rows,
                  &(finishing){n, outputs});
}

/* The nodes asked about, or NULL for the first `count`, in batches of `size`; and the hops that are wanted of each. */
typedef struct {
    const ew_node *nodes;
    size_t count, size;
    ew_sampler sampler;
    uint64_t seed;
} inference_plan;

static ew_status sample_minibatch(ew_task *t, ew_arena *a, const ew_sampler *sampler, const void *context, size_t index,
                                  ew_sampled_subgraph *subgraph) {
    const inference_plan *q = context;
    size_t first = index * q->size, count = EW_MIN(q->size, q->count - first);
    ew_node *seeds = NULL;
    if (q->nodes || q->size < sampler->graph->n) {
        EW_TAKE(t, a, seeds, count);
        for (size_t i = 0; i < count; i++)
            seeds[i] = q->nodes ? q->nodes[first + i] : (ew_node)(first + i);
    }
    return ew_sample_subgraph(t, a, sampler, seeds, count, q->seed, subgraph);
}

static ew_status next_batch(ew_network *n, const inference_plan *q, const ew_features *x, size_t index,
                            ew_minibatch *batch) {
    ew_subgraph_series series = {&q->sampler, ew_pieces_of(q->count, q->size).count, q->size, sample_minibatch, q};
    EW_TRY(ew_progress(n->task, (double)index / (double)series.count));
    ew_arena_reset(&n->workspace.arena);
    EW_TRY(ew_next_subgraph(n->task, &n->workspace.arena, &n->prefetcher, &series, index, &batch->subgraph));
    return ew_minibatch_gather(n->task, &n->workspace.arena, x, batch);
}

static ew_status infer_by_minibatches(ew_network *n, const ew_features *x, const ew_node *nodes,
                                      ew_inference *inference) {
    inference_plan q = {nodes, inference->outputs.rows, ew_seeds_per_pass(n, inference->outputs.rows), n->sampler,
                        n->design.seed};
    for (size_t i = 0; i * q.size < q.count; i++) {
        ew_minibatch batch;
        EW_TRY(next_batch(n, &q, x, i, &batch));
        EW_TRY(infer_minibatch(n, &batch, i * q.size, inference));
    }
    return EW_OK;
}

/* A projection needs no neighbours, so it takes the nodes in runs. */
static ew_status infer_projection(ew_network *n, uint32_t layer, const ew_features *x, const ew_matrix *y) {
    enum { RUN = 1 << 14 };
    for (size_t first = 0; first < y->rows; first += RUN) {
        size_t count = EW_MIN(RUN, y->rows - first);
        ew_minibatch batch = {{.seed_count = count}, ew_features_slice(x, first, first + count)};
        ew_arena_reset(&n->workspace.arena);
        EW_TRY(ew_network_forward_layer(n, &batch, layer));
        EW_TRY(copy_outputs(n, &batch.subgraph, layer, y, first));
    }
    return EW_OK;
}

/* Fills y with one layer's outputs for all nodes. A pass takes as many targets as the layer has in a training step. */
static ew_status infer_layer(ew_network *n, uint32_t layer, const ew_features *x, const ew_matrix *y) {
    inference_plan q = {NULL, y->rows, .sampler = n->sampler, n->design.seed};
    q.sampler.first_hop = n->design.layers - 1 - (layer - ew_has_projections(&n->design));
    q.sampler.depth = 1;
    ew_sampler inner = {.depth = q.sampler.first_hop, .fanouts = q.sampler.fanouts};
    q.size = (size_t)fmin(ew_max_sampled_nodes(&inner, n->design.batch_size), (double)q.count);
    for (size_t i = 0; i * q.size < q.count; i++) {
        ew_minibatch batch;
        EW_TRY(next_batch(n, &q, x, i, &batch));
        EW_TRY(ew_network_forward_layer(n, &batch, layer));
        EW_TRY(copy_outputs(n, &batch.subgraph, layer, y, i * q.size));
    }
    return EW_OK;
}

/* The hidden layers alternate between two matrices, so that the last of them lands in the embedding. */
static ew_status infer_by_layers(ew_network *n, ew_features x, const ew_inference *inference) {
    uint32_t layers = n->depth, embedded = embedding_layer(n);
    ew_phases phases = ew_phases_begin(n->task, layers);
    for (uint32_t i = 0; i < layers; i++) {
        const ew_matrix *y = i + 1 == layers      ? &inference->outputs
                             : (embedded - i) % 2 ? &inference->spare
                                                  : &inference->embedding;
        ew_phase(&phases, NULL, 1);
        EW_TRY(n->layers[i].kind == &ew_dense ? infer_projection(n, i, &x, y) : infer_layer(n, i, &x, y));
        x = ew_features_of(*y);
    }
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_network_infer(ew_network *n, const ew_features *x, const ew_node *nodes, ew_inference *inference) {
    inference->x = *x;
    inference->x_rows = nodes;
    EW_TRY(!nodes && goes_by_layers(n, inference->outputs.rows) ? infer_by_layers(n, *x, inference)
                                                                : infer_by_minibatches(n, x, nodes, inference));
    return finish(n, &inference->outputs);
}

ew_status ew_network_dry_run(ew_network *n, const ew_features *x, ew_inference inference) {
    inference.outputs.rows = ew_seeds_per_pass(n, x->rows);
    return ew_network_infer(n, x, NULL, &inference);
}

ew_status ew_network_apply(ew_network *n, ew_feature_source source, const ew_node *nodes, size_t count,
                           ew_inference *inference) {
    ew_minibatch batch = {0};
    EW_TRY(ew_inference_new(n, count, inference));
    if (ew_seeds_per_pass(n, count) < count) {
        EW_TRY(source.take(n->task, source.context, NULL, n->sampler.graph->n, &batch.x));
        return ew_network_infer(n, &batch.x, nodes, inference);
    }
    EW_TRY(
        ew_sample_subgraph(n->task, &n->workspace.arena, &n->sampler, nodes, count, n->design.seed, &batch.subgraph));
    EW_TRY(source.take(n->task, source.context, batch.subgraph.nodes, batch.subgraph.count, &batch.x));
    inference->x = batch.x;
    inference->x_rows = batch.subgraph.seed_rows;
    EW_TRY(infer_minibatch(n, &batch, 0, inference));
    return finish(n, &inference->outputs);
}
