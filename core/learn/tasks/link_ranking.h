/* The missing links that a model finds likeliest. It ranks a shortlist, each node's best candidates by a cheap metric
 * (candidates.h), and so never sees all pairs. */
#pragma once

#include "core/learn/tasks/link_model.h"
#include "core/link/candidates.h"

/* The best `top` of each listed node, node by node; or if `nodes` is NULL, of the whole graph, each pair once and with
 * the type that edges mostly start from as its source. The scores are probabilities. A larger `top` only adds rows at
 * the end of each ranking, and a node's ranking does not depend on which others are listed. `targets` marks the nodes
 * that may be offered, or is NULL. */
ew_status ew_recommend(ew_task *t, const ew_link_setup *s, const ew_link_model *model, const ew_node *nodes,
                       size_t count, const uint8_t *targets, size_t top, ew_candidates *best);

/* How many candidates of a listed node compete for its first rank; and the best `length` of each node's, unranked. */
size_t ew_shortlist_length(const ew_graph *g);
ew_status ew_link_shortlists(ew_task *t, const ew_link_setup *s, const ew_node *nodes, size_t count, size_t length,
                             ew_candidates *found);

/* Sets pairs->scores to probabilities. The model has seen only pairs that could be links and were not, and would answer
 * at random for others; so an edge gets 1, and a loop, or a pair of types that no edge joins, 0. */
ew_status ew_score_given_pairs(ew_task *t, const ew_link_setup *s, const ew_link_model *model, ew_candidates *pairs);
