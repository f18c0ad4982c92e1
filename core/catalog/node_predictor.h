/* Joins the catalog to the node model (core/learn/tasks/node_model.h), for node_classification and node_regression. */
#pragma once

#include "core/catalog/candidates.h"
#include "core/catalog/network.h"
#include "core/learn/tasks/node_model.h"

/* clang-format off */
#define EW_METHOD_PARAM                                                                                                \
    {"method", EW_PARAM_TEXT,                                                                                          \
     "`auto` blends linear models and boosted trees; `linear` and `trees` try only those candidates. The others are "   \
     "graph neural networks. A parameter of one method selects it, and one of all networks selects `gcn`.",            \
     .default_value = "auto", .choices = "auto|linear|trees|" EW_NETWORK_METHODS},                                      \
    EW_EFFORT_PARAM
/* clang-format on */

/* Makes the features, fits a model to the examples, saves it in out->model, and gives every node's raw scores. The
 * features may cost some nodes their role, and these leave e->val. `unit` is what a raw score of 1 is to the user. */
ew_status ew_train_node_model(ew_task *t, const ew_input *in, const ew_target *target, ew_examples *e, double unit,
                              ew_result *out, ew_matrix *scores);

/* A trained model on the listed nodes of in->dataset; NULL lists all, and `count` is their number in either case. */
ew_status ew_open_node_model(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                             size_t count, ew_node_model *model);

/* Turns raw scores into a result's rows, as ew_regressor_answer() does. */
typedef ew_status ew_answerer(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                              const ew_matrix *scores, ew_result *out);

/* The entry's apply(). */
ew_status ew_apply_node_model(ew_task *t, const ew_input *in, const ew_result *trained, ew_answerer *answer,
                              ew_result *out);
