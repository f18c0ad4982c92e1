#include "core/gnn/member_head.h"

#include <assert.h>

/* A smaller shard would spend too much of its time on the weights. */
enum { MIN_SHARD_NODES = 128, NODES_PER_INFERENCE = EW_MAX_BATCH_SHARDS * 256 };

/* One pass over some members. */
typedef struct {
    ew_member_head *head;
    ew_row_list members;
    const ew_training_step *step; /* NULL for inference */
    ew_matrix outputs;            /* of inference, a row for each of the members */
    size_t shards;
} pass;

static size_t count_nodes(const ew_graph *nodes, ew_row_list members) {
    size_t count = 0;
    for (size_t i = 0; i < members.count; i++)
        count += ew_degree(nodes, members.items[i]);
    return count;
}

/* No edge leaves the members, so their nodes are the whole subgraph, and keep the order in which they are listed. */
static ew_status gather_members(ew_network *n, const ew_member_graphs *graphs, ew_row_list members,
                                ew_minibatch *batch) {
    ew_arena *arena = &n->workspace.arena;
    size_t count = count_nodes(&graphs->nodes, members);
    uint64_t *offsets;
    ew_node *nodes;
    EW_TAKE(n->task, arena, offsets, members.count + 1);
    EW_TAKE(n->task, arena, nodes, count);
    offsets[0] = 0;
    for (size_t i = 0; i < members.count; i++) {
        size_t size = ew_degree(&graphs->nodes, members.items[i]);
        memcpy(nodes + offsets[i], ew_neighbors(&graphs->nodes, members.items[i]), size * sizeof *nodes);
        offsets[i + 1] = offsets[i] + size;
    }
    EW_TRY(ew_minibatch_of(n, arena, &graphs->x, nodes, count, 0, batch));
    assert(batch->subgraph.count == count);
    batch->members = (ew_hop){{members.count, count, offsets}};
    return EW_OK;
}

static ew_status pass_shard(const pass *p, size_t index) {
    ew_batch_shard *s = p->head->shards[index];
    ew_network *n = &s->replica;
    ew_minibatch batch;
    ew_matrix gradient;
    ew_arena_reset(&n->workspace.arena);
    EW_TRY(gather_members(n, p->head->graphs, s->members, &batch));
    if (!p->step) {
        ew_matrix outputs = ew_rows_of(&p->outputs, (size_t)(s->members.items - p->members.items), s->members.count);
        EW_TRY(ew_network_forward(n, &batch, 0, 0));
        ew_op_copy(ew_network_outputs(n), &outputs);
        return EW_OK;
    }
    EW_TRY(ew_transpose_hops(n->task, &n->workspace.arena, &n->sampler, &batch.subgraph));
    EW_TRY(ew_network_forward(n, &batch, p->step->dropout, ew_subseed(p->step->dropout_seed, index)));
    EW_TRY(ew_op_zeros(&n->workspace, s->members.count, n->design.outputs, &gradient));
    EW_TRY(ew_supervised_loss(&n->workspace, &(ew_scored_rows){p->head->examples, s->members, ew_network_outputs(n)},
                              &gradient, &s->loss));
    /* From the mean over the shard to its part of the mean over the batch. */
    float share = (float)s->members.count / (float)p->members.count;
    s->loss *= share;
    for (size_t i = 0; i < gradient.rows * gradient.columns; i++)
        gradient.values[i] *= share;
    return ew_network_backward(n, &gradient);
}

static void run_shard(void *context, ew_piece piece) {
    (void)pass_shard(context, piece.index);
}

static void close_shard(void *shard) {
    ew_task_close(&((ew_batch_shard *)shard)->task);
}

/* The first shard writes the network's own gradient. */
static ew_status open_shard(ew_member_head *h, size_t index) {
    ew_network *n = h->network;
    ew_batch_shard *s;
    float *gradient = n->gradient;
    EW_NEW(n->task, s, 1);
    if (gradient && index > 0)
        EW_NEW(n->task, gradient, n->size);
    ew_task_open_child(&s->task, n->task);
    EW_TRY(ew_defer(n->task, close_shard, s));
    h->shards[index] = s;
    return ew_network_replicate(&s->task, n, gradient, &s->replica);
}

/* Cuts the members into runs of about as many nodes each. A power of two of them shares out evenly among threads. */
static ew_status cut_into_shards(pass *p) {
    ew_member_head *h = p->head;
    size_t nodes = count_nodes(&h->graphs->nodes, p->members), wanted = 1, taken = 0;
    while (wanted < EW_MAX_BATCH_SHARDS && 2 * wanted * MIN_SHARD_NODES <= nodes)
        wanted *= 2;
    for (size_t i = 0; i < p->members.count; i++) {
        size_t size = ew_degree(&h->graphs->nodes, p->members.items[i]);
        if (i == 0 || (p->shards < wanted && (taken + size / 2) * wanted >= p->shards * nodes)) {
            if (!h->shards[p->shards])
                EW_TRY(open_shard(h, p->shards));
            assert(h->shards[p->shards]);
            h->shards[p->shards++]->members = (ew_row_list){p->members.items + i};
        }
        h->shards[p->shards - 1]->members.count++;
        taken += size;
    }
    for (size_t i = 0; i < p->shards; i++)
        h->shards[i]->task.threads = p->shards > 1 ? 1 : h->network->task->threads;
    return EW_OK;
}

static ew_status run_pass(pass *p) {
    EW_TRY(cut_into_shards(p));
    return p->shards == 1 ? pass_shard(p, 0) : ew_for(p->head->network->task, ew_pieces_of(p->shards, 1), run_shard, p);
}

static ew_status train_on_batch(void *context, const ew_training_step *step, double *loss) {
    ew_member_head *h = context;
    ew_network *n = h->network;
    pass p = {h, ew_rows_of_batch(step, step->index), step};
    ew_matrix sum = {1, n->size, n->gradient};
    EW_TRY(run_pass(&p));
    *loss = h->shards[0]->loss;
    for (size_t i = 1; i < p.shards; i++) {
        *loss += h->shards[i]->loss;
        EW_TRY(ew_op_add(&n->workspace, &sum, &(ew_matrix){1, n->size, h->shards[i]->replica.gradient}, &sum));
    }
    return EW_OK;
}

ew_status ew_member_outputs(ew_member_head *h, const uint32_t *members, ew_matrix *outputs) {
    ew_task *t = h->network->task;
    uint32_t listed[NODES_PER_INFERENCE];
    for (size_t first = 0, count; first < outputs->rows; first += count) {
        size_t nodes = 0;
        for (count = 0; first + count < outputs->rows && count < EW_COUNT(listed) &&
                        (nodes < NODES_PER_INFERENCE || count < EW_MAX_BATCH_SHARDS);
             count++) {
            listed[count] = members ? members[first + count] : (uint32_t)(first + count);
            nodes += ew_degree(&h->graphs->nodes, listed[count]);
        }
        EW_TRY(run_pass(&(pass){h, {listed, count}, NULL, ew_rows_of(outputs, first, count)}));
    }
    for (size_t i = 0; i < outputs->rows * outputs->columns; i++)
        if (!isfinite(outputs->values[i]))
            return ew_fail(t, EW_UNDEFINED,
                           "The network's outputs are not finite. Lower learning_rate, or scale the features.");
    return EW_OK;
}

static ew_status validate(void *context, ew_validation *figures) {
    ew_member_head *h = context;
    ew_workspace *ws = &h->network->workspace;
    EW_TRY(ew_member_outputs(h, h->examples->val.items, &h->val_outputs));
    ew_arena_reset(&ws->arena);
    return ew_validate_outputs(ws, &(ew_scored_rows){h->examples, h->examples->val, &h->val_outputs},
                               EW_STOP_BY_RANKING, figures);
}

ew_status ew_member_head_open(ew_member_head *h, ew_head *head) {
    const ew_architecture *design = &h->network->design;
    const ew_examples *e = h->examples;
    assert(design->member_size && design->batch_size);
    *head = (ew_head){h, e->train, design->batch_size, train_on_batch, e->val.count ? validate : NULL, e};
    return ew_matrix_new(h->network->task, e->val.count, design->outputs, &h->val_outputs);
}
