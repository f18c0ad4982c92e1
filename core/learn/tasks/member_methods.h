/* What classifying members and predicting their numbers share: the methods, their settings, and which of them `auto`
 * can afford. */
#pragma once

#include "core/learn/tasks/member_model.h"

typedef enum { EW_MEMBER_AUTO, EW_MEMBER_SVM, EW_MEMBER_TREES, EW_MEMBER_NETWORK, EW_MEMBER_METHODS } ew_member_method;

typedef struct {
    const ew_dataset *dataset;
    const ew_graph *graph; /* its undirected view */
    ew_member_method method;
    bool high_effort; /* `auto` tries every method, however long that takes */
    uint64_t seed;
    ew_graph_kernel kernel;
    bool choose_iterations; /* for WL: try several in place of the kernel's own */
    ew_profiles profiles;   /* see ew_profile_only_kernel() */
    ew_member_network_settings network;
    ew_table named; /* the member columns that are features */
} ew_member_training;

/* How each method did, by ew_member_method. A score is NaN if the method was not tried or no member was held out. */
typedef struct {
    double scores[EW_MEMBER_METHODS], shares[EW_MEMBER_METHODS];
    ew_network_trials trials; /* of the search that chose the networks' settings, if there was one */
} ew_member_candidates;

static const ew_member_candidates EW_NO_MEMBER_CANDIDATES = {{NAN, NAN, NAN, NAN}};

/* Sets tried[EW_MEMBER_METHODS] for a model that learns from so many members. `auto` leaves out a kernel whose matrix
 * has no room, with a note; and a network, if the members are too few for one to learn from or it would take minutes.
 * Errors: EW_TOO_LARGE if the kernel was asked for and has no room. */
ew_status ew_choose_member_methods(ew_task *t, const ew_member_training *training, size_t members, bool *tried);

/* Starts an empty model, which knows how to encode the named columns, and gives their features. */
ew_status ew_member_model_open(ew_task *t, const ew_member_training *training, ew_member_model *model,
                               ew_features *named);

/* The kernel that is candidate number `candidate`, and its matrix[members][members]. The second has the form of
 * ew_svm_search's `fill`, with the training as its context. */
ew_graph_kernel ew_candidate_kernel(const ew_member_training *training, unsigned candidate);
ew_status ew_fill_member_kernel(ew_task *t, const void *training, unsigned candidate, double *matrix);

/* If there is only one candidate, makes its profiles once for all that follows. */
ew_status ew_profile_only_kernel(ew_task *t, ew_member_training *training);

/* Completes a model whose `svm` was fitted on that candidate. */
ew_status ew_keep_supports(ew_task *t, const ew_member_training *training, unsigned candidate, ew_member_model *model);

/* Chooses the kernel and the vocabulary of the trees, and makes their features. */
ew_status ew_member_trees_open(ew_task *t, const ew_member_training *training, const ew_features *named,
                               ew_member_trees *trees, ew_features *x);

/* Takes out of the model each part whose share is 0. */
void ew_drop_unshared_parts(const ew_member_candidates *candidates, ew_member_model *model);
