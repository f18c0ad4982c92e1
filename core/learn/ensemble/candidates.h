/* Fits the candidates of an ensemble, each fit as one piece of a parallel loop, within the memory budget. */
#pragma once

#include "core/learn/ensemble/blend.h"
#include "core/learn/ensemble/ensemble_fit.h"

typedef struct {
    const ew_candidate **candidates; /* those that fit the budget */
    ew_member *members;              /* for each of them, without a weight */
    unsigned count;
    ew_held_scores held; /* a fold is scored by the fit that left it out, and a validation row by the mean of all */
    ew_holdout plan;
} ew_fitted_candidates;

ew_status ew_fit_candidates(ew_task *t, const ew_ensemble_options *options, ew_block_store *store,
                            ew_fitted_candidates *fitted);
