/* The search among networks and their settings that `effort=high` makes, for any task.
 *
 * It is successive halving (Jamieson and Talwalkar, "Non-stochastic Best Arm Identification and Hyperparameter
 * Optimization", 2016): every trial trains for a while, the better half go on for as long again, and so on. A deep
 * network starts slowly, so a trial is judged after a share of its own epochs, and a deep one is given more of them.
 *
 * Trials are judged on held-out rows alone (holdout.h), with a network for each fit of that plan. They run one after
 * another, each on all threads. Which of them run follows from sizes and never from a clock, so the result is the same
 * on any number of threads. Cost: at most the search's `seconds`, or those of its first trial. */
#pragma once

#include "core/gnn/train.h"
#include "core/learn/ensemble/holdout.h"

enum { EW_SEARCH_SECONDS = 600 }; /* of one core, for all the searches of a job */

typedef struct {
    const char *name, *method;
    ew_architecture design;
    ew_network_training training;
    double seconds; /* about how long one core takes for all epochs of one network */

    /* The search sets these. */
    uint32_t epochs;   /* the most that one of its networks has run; 0 if it was left out */
    ew_validation val; /* the mean over its networks, each at its best epoch */
    double score;      /* the share of the base scores' held-out loss that they remove */
    ew_task *task;     /* owns its networks; NULL once it is dropped */
    ew_trainer *trainers;

    double share; /* of the task's final blend, which the task sets */
} ew_network_trial;

typedef struct {
    ew_network_trial *items;
    unsigned count;
} ew_network_trials;

typedef struct {
    ew_network_trials trials; /* in the order in which they are given time, which also breaks ties */
    const ew_examples *examples;
    const ew_holdout *plan; /* which holds some rows out */
    unsigned finalists;
    double seconds; /* the most that all trials together may take, were none dropped */

    /* Opens a network and its head in the task `t`. It may take a sample of e->train. */
    ew_status (*open)(ew_task *t, const void *context, const ew_architecture *design, ew_examples *e, ew_network *n,
                      ew_head *head);
    const void *context;
} ew_network_search;

/* Drops trials until at most `finalists` have a task. Trials that would take too long are left out with a note, but the
 * first is always tried. One that diverges or does not fit the memory budget is dropped, so none may be left. */
ew_status ew_search_networks(ew_task *t, const ew_network_search *s);

/* Trains the finalists to the end, and gives their networks the weights of their best epochs. */
ew_status ew_finish_finalists(ew_task *t, const ew_network_search *s);

/* Searches for one finalist, to be trained anew: it frees that trial's networks, and sets its share to 1. */
ew_status ew_choose_network(ew_task *t, const ew_network_search *s);
