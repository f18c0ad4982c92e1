/* Blends the raw scores of several candidates, which also calibrates them. It is stacking (Wolpert 1992, "Stacked
 * Generalization") with weights that are not negative (Breiman 1996, "Stacked Regressions"):
 *
 *     raw = base + b + Σ weight[k] · (scores[k] - base)
 *
 * The weights and b minimise the loss of held-out rows plus a small penalty. The weights need not add up to 1: their
 * sum is the temperature. Then, from the last candidate to the first, each is dropped if the others do nearly as well,
 * so list the simplest first. Cost: O(candidates² · rows · outputs) for a few dozen steps. */
#pragma once

#include "core/learn/estimators/loss.h"

typedef struct {
    const ew_examples *examples;
    ew_row_list rows;
    const float *base; /* the base scores of the training rows */
    ew_matrix scores;  /* a row for each candidate, with all its raw scores of `rows` less `base`, row after row */
    bool keeps_all;    /* no candidate is dropped merely for adding little */
} ew_held_scores;

/* raw = bias + Σ weights[k] · scores[k]. The task owns the arrays. */
typedef struct {
    double *weights;
    bool *kept; /* at least one is, though its weight is 0 if none helps */
    float *bias;
} ew_blend;

ew_status ew_blend_fit(ew_task *t, const ew_held_scores *held, ew_blend *blend);

/* Sets skills[candidates] to the share of the base scores' loss that each candidate removes by itself. */
ew_status ew_candidate_skills(ew_task *t, const ew_held_scores *held, double *skills);
