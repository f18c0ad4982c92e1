/* What the candidates of a link model learn from, and what they are judged on.
 *
 * Validation goes by node: some nodes are set apart with all their hidden links, which come to a fifth of those. So a
 * validation node's whole list of candidates can be judged, and no link in it has been trained on. */
#pragma once

#include "core/learn/tasks/link_lists.h"

typedef struct {
    /* The hidden links and as many random non-edges. */
    ew_pair_measures measures;
    ew_examples drawn;
    size_t links; /* which come first */

    /* The candidates of some training nodes and of some validation nodes. */
    ew_link_lists lists;
    ew_examples listed;
    size_t val_links; /* all hidden links of those validation nodes, whether or not they are candidates */
} ew_link_examples;

/* The contest is between h->rest and the graph that it came from. If its length is 0, no lists are made. */
ew_status ew_make_link_examples(ew_task *t, const ew_link_contest *c, const ew_link_model *model,
                                const ew_link_holdout *h, uint64_t seed, ew_link_examples *e);
