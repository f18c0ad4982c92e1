#include "core/gnn/link_head.h"

#include <assert.h>

static size_t positive_columns(const ew_matrix *z) {
    return z->columns - z->columns / 4;
}

float ew_link_logit(const ew_matrix *z, size_t one, size_t other) {
    const float *a = ew_matrix_row(z, one), *b = ew_matrix_row(z, other);
    float sums[2] = {0};
    for (size_t k = 0; k < positive_columns(z); k++)
        sums[0] += a[k] * b[k];
    for (size_t k = positive_columns(z); k < z->columns; k++)
        sums[1] += a[k] * b[k];
    return sums[0] - sums[1];
}

/* Adds to the gradient of one end what comes to it from a logit whose own gradient is `slope`. */
static void add_end_gradient(const ew_matrix *z, size_t end, size_t other, float slope, ew_matrix *dz) {
    const float *from = ew_matrix_row(z, other);
    float *to = ew_matrix_row(dz, end);
    for (size_t k = 0; k < z->columns; k++)
        to[k] += (k < positive_columns(z) ? slope : -slope) * from[k];
}

/* The ends of pair i become items 2i and 2i + 1. */
static void list_ends(const ew_link_round *round, ew_row_list pairs, ew_node *ends) {
    for (size_t i = 0; i < pairs.count; i++) {
        ends[2 * i] = round->sources[pairs.items[i]];
        ends[2 * i + 1] = round->targets[pairs.items[i]];
    }
}

/* Draws one training pair from each of `size` equal runs of them, so that none comes twice. */
static ew_status draw_pairs(ew_workspace *ws, ew_row_list all, size_t size, ew_random *random, ew_row_list *pairs) {
    pairs->count = EW_MIN(size, all.count);
    EW_TAKE(ws->task, &ws->arena, pairs->items, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        size_t first = i * all.count / pairs->count, end = (i + 1) * all.count / pairs->count;
        pairs->items[i] = all.items[first + ew_random_below(random, end - first)];
    }
    return EW_OK;
}

static ew_status sample_ends(ew_network *n, const ew_link_round *round, ew_row_list pairs, uint64_t seed,
                             ew_minibatch *batch) {
    ew_arena *arena = &n->workspace.arena;
    ew_sampler sampler = n->sampler;
    ew_node *ends;
    sampler.graph = round->graph;
    sampler.node_ids = NULL; /* these draws are used once, so they need not pay for hashing ids */
    EW_TAKE(n->task, arena, ends, 2 * pairs.count);
    list_ends(round, pairs, ends);
    EW_TRY(ew_sample_subgraph(n->task, arena, &sampler, ends, 2 * pairs.count, seed, &batch->subgraph));
    EW_TRY(ew_transpose_hops(n->task, arena, &sampler, &batch->subgraph));
    return ew_minibatch_gather(n->task, arena, &round->x, batch);
}

static ew_status logits_of(ew_workspace *ws, const ew_matrix *z, const ew_sampled_subgraph *ends, size_t pairs,
                           ew_matrix *logits) {
    EW_TRY(ew_op_new(ws, pairs, 1, logits));
    for (size_t i = 0; i < pairs; i++)
        logits->values[i] = ew_link_logit(z, ew_seed_row(ends, 2 * i), ew_seed_row(ends, 2 * i + 1));
    return EW_OK;
}

static ew_status train_on_pairs(void *context, const ew_training_step *step, double *loss) {
    const ew_link_head *h = context;
    const ew_link_round *round = h->rounds + step->order.items[step->index] % h->count;
    ew_network *n = h->network;
    ew_workspace *ws = &n->workspace;
    ew_random random = ew_random_stream(step->epoch_seed, step->index);
    const ew_matrix *z = ew_network_outputs(n);
    ew_row_list pairs;
    ew_minibatch batch;
    ew_matrix logits, slopes, dz;
    ew_arena_reset(&ws->arena);
    EW_TRY(draw_pairs(ws, round->examples.train, h->batch_size, &random, &pairs));
    EW_TRY(sample_ends(n, round, pairs, ew_random_u64(&random), &batch));
    EW_TRY(ew_network_forward(n, &batch, step->dropout, step->dropout_seed));
    EW_TRY(logits_of(ws, z, &batch.subgraph, pairs.count, &logits));
    EW_TRY(ew_op_zeros(ws, pairs.count, 1, &slopes));
    EW_TRY(ew_supervised_loss(ws, &(ew_scored_rows){&round->examples, pairs, &logits}, &slopes, loss));
    EW_TRY(ew_op_zeros(ws, z->rows, z->columns, &dz));
    for (size_t end = 0; end < 2 * pairs.count; end++)
        add_end_gradient(z, ew_seed_row(&batch.subgraph, end), ew_seed_row(&batch.subgraph, end ^ 1),
                         slopes.values[end / 2], &dz);
    return ew_network_backward(n, &dz);
}

static ew_status validate_pairs(void *context, ew_validation *figures) {
    ew_link_head *h = context;
    const ew_examples *e = &h->rounds->examples;
    ew_workspace *ws = &h->network->workspace;
    ew_matrix logits;
    EW_TRY(ew_network_infer(h->network, &h->rounds->x, h->val_ends, &h->val));
    EW_TRY(logits_of(ws, &h->val.outputs, &(ew_sampled_subgraph){0}, e->val.count, &logits));
    return ew_validate_outputs(ws, &(ew_scored_rows){e, e->val, &logits}, EW_STOP_BY_RANKING, figures);
}

ew_status ew_link_head_open(ew_link_head *h, ew_head *head) {
    ew_network *n = h->network;
    ew_row_list val = h->rounds->examples.val, steps = {.count = EW_LINK_STEPS};
    assert(h->count > 0 && h->count <= EW_LINK_STEPS && h->batch_size > 0);
    assert(n->sampler.graph == h->rounds->graph && !n->design.relations && !n->design.edge_inputs && !n->design.basis);
    EW_NEW(n->task, steps.items, steps.count);
    for (uint32_t i = 0; i < steps.count; i++)
        steps.items[i] = i;
    EW_NEW(n->task, h->val_ends, 2 * val.count);
    list_ends(h->rounds, val, h->val_ends);
    *head = (ew_head){h, steps, 1, train_on_pairs, val.count ? validate_pairs : NULL};
    return ew_inference_new(n, 2 * val.count, &h->val);
}
