/* Fits candidates side by side, judges them on held-out rows (holdout.h), and blends the best of them (blend.h). No
 * candidate is fitted again afterwards, so the blend's calibration holds for the very models that are kept.
 *
 * A fit takes a bounded sample of the training rows, so beyond that only making the blocks grows with the data. */
#pragma once

#include "core/learn/ensemble/blend.h"
#include "core/learn/ensemble/ensemble.h"

typedef struct {
    const char *name; /* of 16 letters at most */
    const ew_estimator *estimator;
    ew_block_set blocks;
    bool weak; /* it joins the blend only on the evidence of held-out rows, or if there is no other */
} ew_candidate;

typedef struct {
    const ew_examples *examples;
    const uint8_t *fold;            /* of each training row; see holdout.h */
    const ew_candidate *candidates; /* the simplest first, for it wins a tie */
    unsigned count;
    ew_block_set transductive; /* blocks that mean nothing on other data */
    uint64_t seed;
} ew_ensemble_options;

typedef struct {
    const ew_candidate *candidate;
    double
        score; /* the share of the base scores' held-out loss that it removes by itself; NaN if no row was held out */
    double share; /* of the blend's weight; 0 if it was dropped */
} ew_candidate_report;

typedef struct {
    ew_candidate_report *items;
    unsigned count;
} ew_candidate_reports;

typedef struct {
    ew_ensemble blend;
    /* If the blend reads transductive blocks: the best candidate that reads none, calibrated by itself. Otherwise, or
     * if there is no such candidate, it has no members. */
    ew_ensemble inductive;
    ew_candidate_reports reports; /* of the candidates that were fitted */

    /* With these, the blend can itself be one candidate of a further blend. */
    ew_holdout plan;
    ew_held_scores held;
} ew_fitted_ensemble;

/* A candidate that would not fit the budget is left out with a note, but the smallest is always tried. With too few
 * labels to hold any out, all candidates but the weak weigh the same. The store keeps blocks for ew_ensemble_apply().
 */
ew_status ew_ensemble_fit(ew_task *t, const ew_ensemble_options *options, ew_block_store *store,
                          ew_fitted_ensemble *fitted);
