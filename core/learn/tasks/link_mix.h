/* Weighs the candidates of a link model by how their sum ranks the validation links.
 *
 * The loss would be the wrong guide, for it is nearly blind to the order among the likeliest pairs, which is all that
 * users see. So a sum has three figures: its AUC against random non-edges; the share of links that are among their
 * node's best ten; and its average precision over all nodes' candidates together. The first candidate has the weight 1.
 * Each other in turn takes the weight, of a few, that gives the highest total, unless a figure then falls clearly below
 * that of the first candidate alone. Last, the sum is calibrated on the random non-edges, which changes no order. Cost:
 * a few dozen sorts of the validation pairs. */
#pragma once

#include "core/learn/tasks/link_examples.h"

enum { EW_MAX_LINK_CANDIDATES = 8 };

/* A candidate's raw scores of each drawn pair and of each listed one. Only validation rows are read. */
typedef struct {
    const float *drawn, *listed;
} ew_link_candidate_scores;

/* log odds = bias + Σ weights[k] · scores[k] */
typedef struct {
    double weights[EW_MAX_LINK_CANDIDATES], bias;
} ew_link_mix;

ew_status ew_choose_link_mix(ew_task *t, const ew_link_examples *e, const ew_link_candidate_scores *scores,
                             unsigned count, ew_link_mix *mix);
