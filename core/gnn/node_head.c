#include "core/gnn/node_head.h"

#include <assert.h>

typedef struct {
    const ew_node_head *head;
    const ew_training_step *step;
} epoch_plan;

static ew_status sample_minibatch(ew_task *t, ew_arena *a, const ew_sampler *sampler, const void *context, size_t index,
                                  ew_sampled_subgraph *subgraph) {
    const epoch_plan *plan = context;
    ew_random random = ew_random_stream(plan->step->epoch_seed, index);
    ew_row_list seeds = ew_rows_of_batch(plan->step, index);
    if (!plan->head->examples)
        EW_TRY(ew_contrastive_seeds(t, a, &plan->head->contrastive, ew_random_u64(&random), &seeds));
    ew_sampler by_position = *sampler;
    by_position.node_ids = NULL; /* these draws are used once, so they need not pay for hashing ids */
    EW_TRY(ew_sample_subgraph(t, a, &by_position, seeds.items, seeds.count, ew_random_u64(&random), subgraph));
    return ew_transpose_hops(t, a, sampler, subgraph);
}

static ew_status next_minibatch(const ew_node_head *h, const ew_training_step *step, ew_minibatch *batch) {
    ew_network *n = h->network;
    ew_subgraph_series series = {&n->sampler, step->batches, n->design.batch_size, sample_minibatch,
                                 &(epoch_plan){h, step}};
    EW_TRY(ew_next_subgraph(n->task, &n->workspace.arena, &n->prefetcher, &series, step->index, &batch->subgraph));
    return ew_minibatch_gather(n->task, &n->workspace.arena, h->x, batch);
}

static ew_status train_step(void *context, const ew_training_step *step, double *loss) {
    const ew_node_head *h = context;
    ew_network *n = h->network;
    const ew_matrix *outputs = ew_network_outputs(n);
    ew_minibatch batch = h->train;
    ew_matrix gradient;
    ew_arena_reset(&n->workspace.arena);
    if (n->design.batch_size)
        EW_TRY(next_minibatch(h, step, &batch));
    EW_TRY(ew_network_forward(n, &batch, step->dropout, step->dropout_seed));
    EW_TRY(ew_op_zeros(&n->workspace, outputs->rows, outputs->columns, &gradient));
    ew_scored_rows scored = {h->examples, ew_rows_of_batch(step, step->index), outputs, batch.subgraph.seed_rows};
    EW_TRY(h->examples ? ew_supervised_loss(&n->workspace, &scored, &gradient, loss)
                       : ew_contrastive_loss(&n->workspace, &batch.subgraph, outputs, &gradient, loss));
    return ew_network_backward(n, &gradient);
}

static bool validates_at_once(const ew_node_head *h) {
    return ew_seeds_per_pass(h->network, h->examples->val.count) == h->examples->val.count;
}

static ew_status validate(void *context, ew_validation *figures) {
    const ew_node_head *h = context;
    ew_network *n = h->network;
    ew_row_list val = h->examples->val;
    ew_inference inference = h->inference;
    ew_scored_rows scored = {h->examples, val, &inference.outputs};
    if (validates_at_once(h)) {
        ew_arena_reset(&n->workspace.arena);
        EW_TRY(ew_network_evaluate(n, &h->val));
        scored = (ew_scored_rows){h->examples, val, ew_network_outputs(n), h->val.subgraph.seed_rows};
    } else {
        inference.outputs.rows = val.count;
        EW_TRY(ew_network_infer(n, h->x, val.items, &inference));
    }
    return ew_validate_outputs(&n->workspace, &scored, h->stopping, figures);
}

static ew_status build_fixed_batch(ew_node_head *h, ew_row_list nodes, ew_minibatch *batch) {
    ew_network *n = h->network;
    EW_TRY(ew_minibatch_of(n, &h->fixed_arena, h->x, nodes.items, nodes.count, n->design.seed, batch));
    return ew_minibatch_restrict_basis(n, batch);
}

ew_status ew_node_head_open(ew_node_head *h, ew_head *head) {
    ew_network *n = h->network;
    const ew_examples *e = h->examples;
    assert(h->x->rows == n->sampler.graph->n && h->x->columns == n->design.inputs && !e == n->design.unsupervised);
    EW_TRY(ew_inference_new(n, h->x->rows, &h->inference));
    if (!e)
        EW_TRY(ew_contrastive_open(n->task, n->sampler.graph, &h->contrastive));
    *head = (ew_head){h,          e ? e->train : h->contrastive.anchors, n->design.batch_size,
                      train_step, e && e->val.count ? validate : NULL,   e};
    n->sampler.sort_by_degree = !n->sampler.fanouts;
    if (head->validate && validates_at_once(h))
        EW_TRY(build_fixed_batch(h, e->val, &h->val));
    if (!head->batch_size) {
        EW_TRY(build_fixed_batch(h, head->rows, &h->train));
        EW_TRY(ew_transpose_hops(n->task, &h->fixed_arena, &n->sampler, &h->train.subgraph));
    }
    return ew_network_dry_run(n, h->x, h->inference);
}

/* Progress is shared out by nodes passed through the network, and a pass that trains counts as several. */
ew_status ew_train_on_nodes(ew_node_head *h, const ew_network_training *training, ew_trainer *trainer) {
    ew_network *n = h->network;
    ew_head head;
    double nodes = (double)h->x->rows;
    double work = 3.0 * training->epochs * (h->examples ? (double)h->examples->train.count : nodes);
    ew_phases phases = ew_phases_begin(n->task, work + nodes);
    ew_phase(&phases, "training", 0);
    EW_TRY(ew_node_head_open(h, &head));
    EW_TRY(ew_trainer_open(n, &head, training, trainer));
    ew_phase(&phases, "training", work);
    EW_TRY(ew_trainer_run(trainer, training->epochs));
    ew_trainer_finish(trainer);
    ew_phase(&phases, "inference", nodes);
    EW_TRY(ew_network_infer(n, h->x, NULL, &h->inference));
    ew_phases_end(&phases);
    return EW_OK;
}
