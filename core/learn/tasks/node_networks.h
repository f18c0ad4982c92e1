/* The networks that `effort=high` adds to a node model. The finalists of a search (network_search.h) are blended
 * (blend.h) with the model's ensemble, on the rows that the ensemble held out:
 *
 *     raw score = bias + ensemble_weight · the ensemble's + Σ weight · a network's
 *
 * The stored arrays are `bias`, `ensemble_weight` and `count`, and for each network `N/weight` and `N/network/...`.
 * If no network earns a share, none of them is stored, and the ensemble stands as it is. */
#pragma once

#include "core/learn/ensemble/ensemble_fit.h"
#include "core/learn/tasks/network_model.h"
#include "core/learn/tasks/network_search.h"

typedef struct {
    ew_network_graph on;
    ew_features x; /* a row for each node */
    uint64_t seed;
} ew_network_inputs;

/* `scores` has the ensemble's raw scores of every node, and receives the blend's. The ensemble, which must have held
 * rows out, has the shares in its reports scaled to that blend. */
ew_status ew_node_networks_fit(ew_task *t, const ew_network_inputs *inputs, const ew_fitted_ensemble *ensemble,
                               ew_model m, ew_matrix *scores, ew_network_trials *trials);

/* A search that keeps no network: the best of the trials has its share set to 1, unless all failed. It sets their
 * `seconds` too. */
ew_status ew_choose_node_network(ew_task *t, const ew_network_inputs *inputs, const ew_examples *e,
                                 const ew_holdout *plan, ew_network_trials trials);

static inline bool ew_has_node_networks(ew_model m) {
    return ew_model_has(m, "count");
}

/* The same for the listed nodes; NULL lists all. If `scores` has no values, because the ensemble has no weight, they
 * are allocated. */
ew_status ew_node_networks_apply(ew_task *t, const ew_network_inputs *inputs, ew_model m, const ew_node *nodes,
                                 size_t count, ew_matrix *scores);
