/* Fits the candidates of a link model, and keeps the mix of them that ranks best (link_mix.h).
 *
 * `linear_tuned` and `trees` learn to tell hidden links from random non-edges. So does `linear`, whose penalty is
 * fixed, and which is left out if there are vectors. `linear_ranker` and `trees_ranker` learn to tell hidden links from
 * the other candidates of their nodes, and so spend themselves on the order at the top of a list. Networks are trained
 * beforehand (link_networks.h). */
#pragma once

#include "core/learn/tasks/link_examples.h"

/* The method chooses which of the five are fitted; EW_LINK_GRAPHSAGE fits none. The trials' finalists join them, and
 * get their shares. The networks that earn one are in model->networks, but have no embeddings yet. */
ew_status ew_link_blend_fit(ew_task *t, ew_link_model *model, const ew_link_examples *e, ew_link_method method,
                            ew_network_trials trials, uint64_t seed);
