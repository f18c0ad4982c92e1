/* Held-out links as users would meet them: among the candidates that are ranked for a node (link_ranking.h). Almost any
 * model tells a link from a pair of random nodes, but a candidate is near its node, and far harder to tell from a link.
 * Cost: a search for candidates from some hundreds of nodes, and the metrics of a bounded number of pairs. */
#pragma once

#include "core/learn/tasks/link_model.h"

enum { EW_BEST_FEW = 10 };

typedef struct {
    ew_pairs pairs; /* node by node; the source is the node */
    ew_pair_measures measures;
    uint8_t *is_link;
} ew_link_lists;

/* Two graphs, of which the second has the held-out links too, and how long a node's list may be. */
typedef struct {
    ew_link_setup setup; /* on the dataset that lacks them */
    const ew_graph *past, *whole;
    size_t length;
} ew_link_contest;

static inline size_t ew_held_links_of(const ew_link_contest *c, ew_node u) {
    return ew_degree(c->whole, u) - ew_degree(c->past, u);
}

/* A new list of the nodes that have a held-out link, in a random order. Where edges join unlike types, they are the
 * ends that edges start from, such as the users. */
ew_status ew_shuffle_contestants(ew_task *t, const ew_link_contest *c, uint64_t seed, ew_row_list *nodes);

/* How many of the nodes, from the first on, have about so many candidates between them. */
ew_status ew_count_contestants(ew_task *t, const ew_link_contest *c, ew_row_list nodes, size_t pairs, size_t *count);

/* The candidates of the nodes, with the model's metrics. */
ew_status ew_list_candidates(ew_task *t, const ew_link_contest *c, const ew_link_model *model, ew_row_list nodes,
                             ew_link_lists *lists);

/* How many links are among the best EW_BEST_FEW of their node. A tie for the last places is shared out evenly. */
double ew_count_hits(const ew_node *nodes, const uint8_t *is_link, const double *scores, size_t count);
