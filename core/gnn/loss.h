/* What training minimises. Each loss is a mean over a mini-batch, and can give its gradient for the network's
 * outputs. */
#pragma once

#include "core/gnn/ops.h"
#include "core/learn/labels/labels.h"
#include "core/paths/walks.h"

/* A network's outputs for some of the examples, which may be nodes, members or pairs. */
typedef struct {
    const ew_examples *examples;
    ew_row_list rows; /* of the examples; distinct */
    const ew_matrix *outputs;
    const uint32_t *output_rows; /* where each of `rows` stands in `outputs`; NULL if they are in order */
} ew_scored_rows;

/* Cross-entropy for classes: of the softmax, or with several labels the sum over each one's logistic function. Two
 * classes may have one output or two. Half the squared error for a number. `gradient` starts as zeros in the shape of
 * the outputs. */
ew_status ew_supervised_loss(ew_workspace *ws, const ew_scored_rows *scored, ew_matrix *gradient, double *loss);

/* How a network does on held-out rows. */
typedef struct {
    double loss;
    double accuracy; /* NaN for a number */
    double score;    /* what epochs and settings are chosen by; higher is better */
} ew_validation;

static inline bool ew_validates_better(ew_validation a, ew_validation b) {
    return a.score == b.score ? a.loss < b.loss : a.score > b.score;
}

/* What the score is. For a number it is always minus the loss. */
typedef enum {
    /* With two classes, the mean of the AUC and of the rarer class's average precision; with several labels, minus the
     * loss; else the accuracy. Where a class is rare, accuracy says nothing, and the loss is nearly as low for a
     * network that knows only that it is rare. */
    EW_STOP_BY_RANKING,
    EW_STOP_BY_ACCURACY, /* the accuracy, but with two classes minus the loss */
    EW_STOP_BY_LOSS
} ew_stopping;

ew_status ew_validate_outputs(ew_workspace *ws, const ew_scored_rows *scored, ew_stopping stopping,
                              ew_validation *figures);

/* GraphSAGE's loss without labels, on outputs that are scaled to unit length. Each anchor is pulled towards a node that
 * a short random walk from it visited, and pushed away from negative samples, which the whole mini-batch shares and
 * which are drawn in proportion to degree^0.75. All the negatives together weigh as much as the one positive. */
typedef struct {
    ew_walker walker;
    ew_alias *negatives;
    ew_row_list anchors; /* the nodes that have a neighbour */
} ew_contrastive;

/* Errors: EW_UNDEFINED if there is no edge. */
ew_status ew_contrastive_open(ew_task *t, const ew_graph *g, ew_contrastive *c);

/* Replaces a list of anchors by the seeds of their mini-batch: the anchors, a positive for each, and the negatives. */
ew_status ew_contrastive_seeds(ew_task *t, ew_arena *a, const ew_contrastive *c, uint64_t seed, ew_row_list *list);

/* `subgraph` was sampled for those seeds. `gradient` starts as zeros in the shape of `outputs`. */
ew_status ew_contrastive_loss(ew_workspace *ws, const ew_sampled_subgraph *subgraph, const ew_matrix *outputs,
                              ew_matrix *gradient, double *loss);
