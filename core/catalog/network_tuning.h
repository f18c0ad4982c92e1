/* `effort=high` with a named network on nodes: a search (network_search.h) among its settings that were not given. */
#pragma once

#include "core/catalog/network_settings.h"
#include "core/learn/tasks/node_networks.h"

/* Records the best settings as the job's parameters, so that ew_network_settings_of() then reads them. The best trial's
 * share is 1. With too few labels to judge by, it only leaves a note. */
ew_status ew_tune_network(ew_task *t, const ew_input *in, const ew_algorithm *entry, const ew_network_inputs *inputs,
                          const ew_examples *e, ew_network_trials *trials);
