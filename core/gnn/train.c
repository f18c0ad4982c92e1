#include "core/gnn/train.h"

#include "core/gnn/layer.h"
#include "core/learn/estimators/loss.h"

/* From a bias of 0, the weights would first learn that a class is rare, and would do so by turning against the very
 * features that mark it. */
static ew_status start_at_base_scores(ew_network *n, const ew_examples *e) {
    const ew_matrix *bias = &ew_last_layer(n)->bias.value;
    if (bias->columns == 1 && !e->labels.multilabel)
        return ew_base_scores(n->task, e, e->train, bias->values);
    return e->weights ? EW_OK : ew_base_logits(n->task, e, bias->values);
}

ew_status ew_trainer_open(ew_network *n, const ew_head *head, const ew_network_training *training, ew_trainer *r) {
    ew_task *t = n->task;
    *r = (ew_trainer){.network = n, *head, *training, ew_random_stream(training->seed, 0)};
    r->records = (ew_validation){INFINITY, -INFINITY, -INFINITY};
    EW_TRY(ew_network_initialize(n, ew_random_u64(&r->random)));
    if (head->examples)
        EW_TRY(start_at_base_scores(n, head->examples));
    r->adam = (ew_adam){training->learning_rate, training->weight_decay, n->size, n->weights, n->gradient};
    EW_NEW(t, r->adam.mean, n->size);
    EW_NEW(t, r->adam.square, n->size);
    EW_NEW(t, r->best_weights, head->validate ? n->size : 0);
    EW_NEW(t, r->history, training->epochs);
    r->head.rows.items = ew_copy(t, head->rows.items, head->rows.count * sizeof *head->rows.items);
    return r->head.rows.items ? EW_OK : ew_failure(t);
}

static ew_status take_step(ew_trainer *r, ew_training_step *step, double *loss) {
    ew_network *n = r->network;
    step->dropout_seed = ew_random_u64(&r->random);
    EW_TRY(r->head.step(r->head.context, step, loss));
    if (!isfinite(*loss))
        return ew_fail_param(n->task, EW_UNDEFINED, "learning_rate",
                             "The loss stopped being finite. Lower learning_rate, or scale the features.");
    if (r->training.anneals) {
        double done = (r->epochs + (double)step->index / (double)step->batches) / r->training.epochs;
        r->adam.rate = r->training.learning_rate * (float)(1 + cos(M_PI * done)) / 2;
    }
    return ew_op_adam_step(&n->workspace, &r->adam);
}

static ew_status run_epoch(ew_trainer *r, ew_epoch *epoch) {
    enum { TRAINING_SHARE = 9 }; /* of an epoch's progress, to 1 for validation */
    ew_task *t = r->network->task;
    const ew_head *head = &r->head;
    size_t batches = head->batch_size ? ew_pieces_of(head->rows.count, head->batch_size).count : 1;
    ew_training_step step = {head->rows, 0, batches, r->training.dropout};
    ew_phases phases = ew_phases_begin(t, TRAINING_SHARE + 1);
    ew_phase(&phases, NULL, TRAINING_SHARE);
    *epoch = (ew_epoch){0, {NAN, NAN, NAN}};
    if (batches > 1)
        ew_shuffle(&r->random, head->rows.items, head->rows.count);
    if (head->batch_size)
        step.epoch_seed = ew_random_u64(&r->random);
    for (; step.index < batches; step.index++) {
        double loss;
        EW_TRY(take_step(r, &step, &loss));
        epoch->loss += loss / (double)batches;
        EW_TRY(ew_progress(t, (double)(step.index + 1) / (double)batches));
    }
    ew_phase(&phases, NULL, 1);
    if (head->validate)
        EW_TRY(head->validate(head->context, &epoch->val));
    ew_phases_end(&phases);
    return EW_OK;
}

/* Counts the epoch that has just run against the patience, and keeps its weights if it is the best so far. */
static void judge_epoch(ew_trainer *r) {
    ew_validation now = r->history[r->epochs].val, records = r->records;
    bool gained = now.loss < records.loss || now.accuracy > records.accuracy || now.score > records.score;
    r->epochs_without_gain = gained ? 0 : r->epochs_without_gain + 1;
    r->records = (ew_validation){fmin(now.loss, records.loss), fmax(now.accuracy, records.accuracy),
                                 fmax(now.score, records.score)};
    if (r->epochs == 0 || ew_validates_better(now, r->history[r->best].val)) {
        r->best = r->epochs;
        memcpy(r->best_weights, r->network->weights, r->network->size * sizeof *r->best_weights);
    }
}

static bool has_patience(const ew_trainer *r) {
    return !r->training.patience || r->epochs_without_gain < r->training.patience;
}

ew_status ew_trainer_run(ew_trainer *r, uint32_t epochs) {
    epochs = EW_MIN(epochs, r->training.epochs);
    ew_phases phases = ew_phases_begin(r->network->task, fmax((double)epochs - r->epochs, 1));
    for (; r->epochs < epochs && has_patience(r); r->epochs++) {
        ew_phase(&phases, NULL, 1);
        EW_TRY(run_epoch(r, &r->history[r->epochs]));
        if (r->head.validate)
            judge_epoch(r);
        else
            r->best = r->epochs;
    }
    ew_phases_end(&phases);
    return EW_OK;
}

void ew_trainer_finish(ew_trainer *r) {
    if (r->head.validate && r->epochs > 0)
        memcpy(r->network->weights, r->best_weights, r->network->size * sizeof *r->best_weights);
}
