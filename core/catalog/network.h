/* Joins the catalog to the networks on nodes: as a method of a task, and as entries of their own. */
#pragma once

#include "core/catalog/candidates.h"
#include "core/catalog/classifier.h"
#include "core/catalog/network_settings.h"

/* clang-format off */
#define EW_TRAINING_FIELDS                                                                                             \
    {"best_epoch", "integer", "A network's epoch whose weights were kept, from 1."},                                   \
    {"history", "list",                                                                                                \
     "For each of its epochs, `{epoch, loss, val_loss, val_accuracy}`. `loss` is measured under dropout."}
/* clang-format on */

/* Makes the features, trains the network of `entry`, saves it in out->model, and gives every node's outputs: a
 * calibrated logit for each class, or one score for a number. The features may cost some nodes their role, and these
 * leave e->val. To learn without labels, `target` and `e` are NULL. */
ew_status ew_train_node_network(ew_task *t, const ew_input *in, const ew_algorithm *entry, const ew_target *target,
                                ew_examples *e, ew_result *out, ew_inference *inference);

static inline bool ew_is_network_model(const ew_result *trained) {
    return ew_model_has(trained->model, "network/kind");
}

/* Applies a trained network to the listed nodes; NULL lists all, and `count` is their number in either case. If
 * `predict` asks for attention it fills out->table with that, and inference->outputs is left without columns. */
ew_status ew_apply_node_network(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                                size_t count, ew_result *out, ew_inference *inference);

/* run() and apply() of the entries that are named for a method. They classify nodes, and add the column `embedding`. */
ew_status ew_run_network(ew_task *t, const ew_input *in, ew_result *out);
ew_status ew_apply_network(ew_task *t, const ew_input *in, const ew_result *model, ew_result *out);
