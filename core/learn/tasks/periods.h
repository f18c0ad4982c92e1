/* The examples of a forecast. Time is divided into periods of one horizon each, counted back from now. An example is a
 * node at the cut that begins a period, and its target is what became known of it during that period. The last period
 * tests, the one before validates, and the earlier ones train. Cost: O(nodes) for each period. */
#pragma once

#include "core/learn/labels/labels.h"
#include "core/learn/tasks/chronology.h"

/* What is known of each node's label, whenever that became so. */
typedef enum {
    EW_OUTCOME_UNKNOWN,
    EW_OUTCOME_LABELLED, /* it has a label, or in a forecast of events the positive one */
    EW_OUTCOME_NEGATIVE  /* only in a forecast of events */
} ew_outcome;

/* A forecast of *events* asks whether a node will be found positive, so every node that has not been is an example.
 * Any other asks what a label will be, so its examples are the nodes whose labels became known. */
typedef struct {
    ew_chronology line;
    bool events;
    const uint8_t *outcome; /* an ew_outcome for each node */
} ew_outcomes;

static inline bool ew_label_is_known(const ew_outcomes *o, ew_node u, double cut) {
    return o->outcome[u] == EW_OUTCOME_LABELLED && o->line.labelled[u] < cut;
}

/* Whether there is anything to forecast: the node exists, and has no label that is earlier or without a time. */
static inline bool ew_is_open_case(const ew_outcomes *o, ew_node u, double cut) {
    return o->line.appeared[u] < cut && (o->outcome[u] != EW_OUTCOME_LABELLED || o->line.labelled[u] >= cut);
}

typedef struct {
    double cut, end;
    uint8_t role;
    size_t first, count; /* its examples */
    size_t labels;       /* how many of them became known */
} ew_period;

typedef struct {
    double horizon;
    ew_period *items; /* the earliest first */
    size_t count;

    /* For each example, period by period. */
    size_t examples;
    ew_node *node;
    uint8_t *role;
    bool *became_known;
} ew_periods;

/* A horizon of 0 asks for one that suits the data: the shortest round span that puts enough labels into each split.
 * Errors: EW_INVALID_INPUT for too few periods or labels, saying how many there are and what would do. */
ew_status ew_periods_of(ew_task *t, const ew_outcomes *outcomes, double horizon, ew_periods *periods);
