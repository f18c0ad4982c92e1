/* Predicting a number for each member of a collection. The candidates are support vector regression on a graph kernel,
 * boosted trees and networks. All learn from the same rows and are judged on the same held-out ones (holdout.h), which
 * also set their weights in the blend (blend.h). */
#pragma once

#include "core/learn/tasks/member_methods.h"

/* Fits a model to examples of numbers, keeps it in `m`, and gives every member's raw score. A candidate's score is the
 * share of the mean's squared error that it removes on held-out members.
 * Errors: those of ew_choose_member_methods(), of ew_profile_members() and of training a network. */
ew_status ew_regress_members(ew_task *t, ew_member_training training, const ew_examples *e, ew_model m,
                             ew_matrix *scores, ew_member_candidates *candidates);

/* The raw scores of the members of `d`, whose undirected view is `g`, by the model in `m`. */
ew_status ew_member_regression_apply(ew_task *t, ew_model m, const ew_dataset *d, const ew_graph *g, ew_matrix *scores);
