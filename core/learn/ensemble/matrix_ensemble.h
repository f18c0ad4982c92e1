/* An ensemble (ensemble.h) whose candidates all read one matrix that is already made, as those of links and of members
 * do. Each row has one class, or a number. */
#pragma once

#include "core/learn/ensemble/ensemble_fit.h"

/* Linear and then trees. Either or both may be the candidates. */
extern const ew_candidate ew_matrix_candidates[2];

/* How the fits of the ensemble's first member did on the rows that each of them left out. */
typedef struct {
    double accuracy; /* NaN if there were too few labels to hold any out */
    size_t rows;
} ew_held_accuracy;

/* Deals the training rows into stratified folds, in a new array with an item for each row. */
ew_status ew_deal_example_folds(ew_task *t, const ew_examples *e, uint64_t seed, uint8_t **fold);

/* The rows that each fit of an ensemble with this seed learns from, and holds out. */
ew_status ew_matrix_holdout(ew_task *t, const ew_examples *e, uint64_t seed, ew_holdout *plan);

/* `held` may be NULL, and is for classes only. */
ew_status ew_matrix_ensemble_fit(ew_task *t, const ew_features *x, const ew_examples *e, const ew_candidate *candidates,
                                 unsigned count, uint64_t seed, ew_fitted_ensemble *fitted, ew_held_accuracy *held);

/* A new matrix with the raw scores of each row of x. */
ew_status ew_matrix_ensemble_apply(ew_task *t, const ew_ensemble *ensemble, const ew_features *x, ew_matrix *scores);

/* An ensemble that gives the one raw score of a linear model. The coefficients are as in linear.h. */
ew_status ew_matrix_ensemble_of_linear(ew_task *t, ew_matrix coefficients, ew_ensemble *ensemble);

/* It is kept in the submodel "ensemble". Loading checks that it takes so many columns and gives so many scores. */
ew_status ew_matrix_ensemble_save(ew_task *t, const ew_ensemble *ensemble, ew_model m);
ew_status ew_matrix_ensemble_load(ew_task *t, ew_model m, size_t columns, size_t outputs, ew_ensemble *ensemble);

/* The class that a row of raw scores favours. A single score is the logit of class 1. */
static inline uint32_t ew_likeliest_class(const ew_matrix *scores, size_t row) {
    const float *raw = ew_matrix_row(scores, row);
    uint32_t best = scores->columns == 1 && *raw > 0;
    for (uint32_t c = 1; c < scores->columns; c++)
        best = raw[c] > raw[best] ? c : best;
    return best;
}
