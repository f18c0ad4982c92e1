/* The one trainer. It shuffles the training rows, cuts them into batches, takes a step of Adam for each, and keeps the
 * weights of the epoch with the best validation score. What a row is (a node, a member, a pair of nodes), which graph
 * its batch has and what loss is minimised is up to the head.
 *
 *     ew_trainer_open();  ew_trainer_run(), in one go or a few epochs at a time;  ew_trainer_finish() */
#pragma once

#include "core/gnn/loss.h"
#include "core/gnn/network.h"

typedef struct {
    float learning_rate, weight_decay, dropout;
    uint32_t epochs;
    uint32_t patience; /* stop after so many epochs in which no validation figure improved; 0 never does */
    uint64_t seed;
    bool anneals; /* the rate falls to 0 over `epochs`, along half a cosine */
} ew_network_training;

/* One step of an epoch. */
typedef struct {
    ew_row_list order;     /* the training rows, as this epoch has shuffled them */
    size_t index, batches; /* which batch this is, and of how many */
    float dropout;
    uint64_t dropout_seed, epoch_seed; /* the second is the same for all steps of an epoch */
} ew_training_step;

/* The batches are of nearly one size, because a last one of only a few rows would give a very noisy step. */
static inline ew_row_list ew_rows_of_batch(const ew_training_step *s, size_t index) {
    size_t first = index * s->order.count / s->batches, end = (index + 1) * s->order.count / s->batches;
    return (ew_row_list){s->order.items + first, end - first};
}

/* What a network is trained for: a readout, a loss and a metric. */
typedef struct {
    void *context;
    ew_row_list rows;  /* to train on; the trainer copies them */
    size_t batch_size; /* 0 takes all rows in every step, in their order */

    /* Passes a batch forward and backward, which sets the network's gradient, and gives its mean loss. */
    ew_status (*step)(void *context, const ew_training_step *step, double *loss);

    /* Judges the present weights. It is NULL if no rows are held out, and the last epoch is then kept. */
    ew_status (*validate)(void *context, ew_validation *figures);

    /* If set, the output bias starts at the scores of a model that knows only these examples' classes or mean. */
    const ew_examples *examples;
} ew_head;

typedef struct {
    double loss;       /* the mean over the training batches, under dropout */
    ew_validation val; /* NaN if no rows are held out */
} ew_epoch;

typedef struct {
    ew_epoch *history;
    uint32_t epochs, best; /* how many have run; which is kept, from 0 */

    ew_network *network;
    ew_head head;
    ew_network_training training;
    ew_random random;
    ew_adam adam;
    float *best_weights;
    ew_validation records; /* the best that each figure has been */
    uint32_t epochs_without_gain;
} ew_trainer;

/* Draws the initial weights of a network that was just opened. */
ew_status ew_trainer_open(ew_network *n, const ew_head *head, const ew_network_training *training, ew_trainer *r);

/* Trains on until `epochs` have run in all, unless the training's own epochs or its patience run out first. A search
 * can thus give each setting a few epochs, compare history[best].val, and go on with the better ones.
 * Errors: EW_UNDEFINED if the loss stops being finite. */
ew_status ew_trainer_run(ew_trainer *r, uint32_t epochs);

/* Gives the network the weights of the best epoch. */
void ew_trainer_finish(ew_trainer *r);
