/* Joins the catalog to the networks that `effort=high` adds to a node model (core/learn/tasks/node_networks.h). They
 * and the recipe of their features are kept in the submodel "search". */
#pragma once

#include "core/catalog/feature_list.h"
#include "core/learn/tasks/node_networks.h"

/* Makes the networks' features, and goes on as ew_node_networks_fit(). Where no network could be judged fairly, it only
 * leaves a note. `cross_fitted` is as in ew_node_model_options. */
ew_status ew_add_searched_networks(ew_task *t, const ew_input *in, const ew_target *target,
                                   const ew_fitted_ensemble *ensemble, bool cross_fitted, ew_result *out,
                                   ew_matrix *scores, ew_network_trials *trials);

bool ew_has_searched_networks(const ew_result *trained);

/* False if the networks have taken the whole blend. */
ew_status ew_ensemble_has_weight(ew_task *t, const ew_result *trained, bool *has);

/* As ew_node_networks_apply(), on in->dataset. */
ew_status ew_apply_searched_networks(ew_task *t, const ew_input *in, const ew_result *trained, const ew_node *nodes,
                                     size_t count, ew_matrix *scores);
