/* Classifying the members of a collection by an SVM on a graph kernel, by boosted trees or by a network, judged by
 * nested cross-validation.
 *
 * The labelled members are split into stratified folds. Each fold is predicted by a model that was fitted on the
 * others, and that chose its own method and settings on them (svm_search.h). One more is fitted on all of them, and is
 * kept. If a column splits the members, there is only that last one, and it is judged on the test members.
 * Cost: for the SVM, 24 bytes for each pair of members and some 50 fits for each fold; for trees, linear memory and up
 * to five fits for each fold; for a network, one training for each fold. */
#pragma once

#include "core/learn/tasks/classification.h"
#include "core/learn/tasks/member_methods.h"

/* Both are unused if a column gave the split. */
typedef struct {
    size_t folds, repeats;
} ew_member_folds;

typedef struct {
    double accuracy;     /* over all folds and repeats */
    double accuracy_std; /* among the folds; NaN if a column gave the split */
    size_t tested;       /* the members that were judged; repeats add none, and so do not narrow the interval */
    ew_interval accuracy_interval;
    double majority_baseline;
    ew_ranking ranking;              /* only with a positive class; like `confusion`, it is of the first repeat */
    uint64_t *confusion;             /* as ew_classification_confusion() gives it */
    unsigned iterations;             /* of the model that is kept: its SVM's, unless it has only trees */
    double penalty;                  /* the last SVM's C, or NaN */
    ew_member_candidates candidates; /* of the last trial; a score is an accuracy on rows held out of its training */
} ew_member_report;

/* The class with the fewest labelled members, and their number, which is the most folds that there can be. */
ew_status ew_rarest_class(ew_task *t, const ew_classification *c, uint32_t *class, size_t *size);

/* Trains on the members, saves the model in `m`, and adds the columns `label`,
 * `split` (if a column gave it), `prediction` and `score` to a table with a row for each member.
 * Errors: EW_INVALID_INPUT for a member with several labels, or a class with fewer members than there are folds;
 * EW_TOO_LARGE, before any work; those of ew_profile_members(). */
ew_status ew_classify_members(ew_task *t, const ew_classification *c, ew_member_training training,
                              ew_member_folds folds, ew_model m, ew_table *table, ew_member_report *report);
