/* PageRank: the stationary distribution of a walk that follows an out-edge, chosen by weight, with probability
 * `damping`, and otherwise, or at a dead end, jumps. It is found by power iteration, which on an undirected graph
 * starts from a solution by conjugate gradients.
 *
 * Source: Page, Brin, Motwani and Winograd 1999, "The PageRank Citation Ranking: Bringing Order to the Web". */
#pragma once

#include "core/graph/graph.h"

/* `reversed` is g with its edges turned round. A jump lands on a node in proportion to preference[g->n], numbers from 0
 * to 1 of which the largest is 1; if that is NULL, on all alike. The errors of score[g->n] add up to less than 1e-10,
 * as far as rounding allows. Errors: EW_UNDEFINED if it does not converge. Cost: O(m) a round, and four doubles a node.
 */
ew_status ew_pagerank(ew_task *t, const ew_graph *g, const ew_graph *reversed, double damping, const double *preference,
                      double *score);

/* The same, starting from the guess that is in `score`: numbers of 0 or more, on any scale. A good guess saves rounds,
 * and any gives the same scores, to that error. */
ew_status ew_pagerank_from(ew_task *t, const ew_graph *g, const ew_graph *reversed, double damping,
                           const double *preference, double *score);

/* Refuses the sum of a node's weights if a walk could not be shared out by it. */
static inline ew_status ew_check_divisible(ew_task *t, double strength) {
    if (isnormal(strength))
        return EW_OK;
    return ew_fail(t, EW_UNDEFINED, "A node's weights add up to %g, which cannot be divided by. Scale the weights.",
                   strength);
}
