/* A model of whole graphs, in up to three parts: a support vector machine (SVM) on a graph kernel, boosted trees on
 * features of each member (graph_features.h), and networks. It holds the profiles of its support vectors and the keys
 * of its features, so it needs nothing of the collection that it was trained on. A model of a number is kept as one of
 * two classes, whose margin and logits are its raw scores. */
#pragma once

#include "core/learn/ensemble/matrix_ensemble.h"
#include "core/learn/estimators/svm.h"
#include "core/learn/tasks/classes.h"
#include "core/learn/tasks/graph_features.h"
#include "core/learn/tasks/member_networks.h"

/* About the logit of a member that lies on an SVM's margin. Other logits are divided by it, to be margins too. */
static const double EW_USUAL_SLOPE = 2;

typedef struct {
    ew_graph_kernel kernel; /* whose colours or graphlets are counted */
    ew_vocabulary vocabulary;
    ew_ensemble ensemble;
} ew_member_trees;

typedef struct {
    ew_graph_kernel kernel;
    ew_profiles supports;
    ew_svm svm;                  /* without classes if there is none */
    double slope;                /* turns a margin into a probability; see ew_calibrate_margins() */
    ew_member_trees trees;       /* its ensemble may be empty */
    ew_member_networks networks; /* there may be none */
    ew_table_encoding named;     /* the member columns that trees and networks read */
} ew_member_model;

/* It is kept in the submodels "kernel", "supports", "svm", "trees", "networks" and "named". Its arrays are not copied.
 * Errors: EW_INTERNAL if the stored arrays do not fit each other or the classes. */
ew_status ew_member_model_save(ew_task *t, const ew_member_model *model, ew_model m);
ew_status ew_member_model_load(ew_task *t, ew_model m, uint32_t classes, ew_member_model *model);

/* A row for each member of `d`. Errors: those of ew_table_features(). */
ew_status ew_named_member_features(ew_task *t, const ew_member_model *model, const ew_dataset *d, ew_features *x);

/* What each part says of each member. Without an SVM its decisions are zeros; another absent part has no values. */
typedef struct {
    ew_svm_decision *svm;
    ew_matrix trees, networks;
} ew_member_answers;

/* `g` is the undirected view of `d`. Errors: those of ew_profile_members() and ew_table_features(). */
ew_status ew_member_model_apply(ew_task *t, const ew_member_model *model, const ew_dataset *d, const ew_graph *g,
                                ew_member_answers *answers);

/* Replaces each decision by that of the raw scores, or with `blend` by the mean of both margins. */
void ew_decide_by_scores(const ew_matrix *scores, bool blend, ew_svm_decision *decisions);

/* Adds the columns `prediction` and, with a positive class, `score`, for the decision on each row of the table. */
ew_status ew_add_member_predictions(ew_task *t, const ew_member_model *model, const ew_classes *classes,
                                    const ew_svm_decision *decisions, ew_table *table, ew_predictions *predictions);

/* Classifies the members of `d`, whose undirected view is `g`, and adds those columns to a table with a row for each.
 * Errors: those of ew_member_model_apply(). */
ew_status ew_member_model_predict(ew_task *t, const ew_member_model *model, const ew_classes *classes,
                                  const ew_dataset *d, const ew_graph *g, ew_table *table);
