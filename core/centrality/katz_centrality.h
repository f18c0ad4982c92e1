/* Katz centrality: for each node the walks that end there, where one of k steps counts αᵏ times the product of its
 * weights. The scores solve x = 1 + αAᵀx, and exist if α is below 1 / λ_max.
 *
 * They are found by repeating that equation, which on an undirected graph starts from a solution by conjugate
 * gradients. Positive scores that miss each equation by at most ε < 1 prove that the series converges, and are within
 * a share ε of its sum. So λ_max is computed only if the iteration goes badly.
 *
 * Cost: O(n + m) a round, and up to three doubles a node. There are about 23 / ln(1 / αλ_max) rounds at most.
 * Source: Katz 1953, "A New Status Index Derived from Sociometric Analysis". */
#pragma once

#include "core/graph/graph.h"

/* Both functions take the graph with its edges turned round. */

/* 0.1, or 0.75 / ρ if that is less, where ρ is an upper bound on λ_max from a few products. */
ew_status ew_default_katz_alpha(ew_task *t, const ew_graph *reversed, double *alpha);

/* Fills score[n], each to about nine digits; `normalized` scales them to unit length.
 * Errors: EW_UNDEFINED if the series diverges, stating the bound on alpha, or overflows or converges too slowly. */
ew_status ew_katz_centrality(ew_task *t, const ew_graph *reversed, double alpha, bool normalized, double *score);
