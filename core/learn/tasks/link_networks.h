/* The networks of a link model (core/gnn/link_head.h). Each turns every node into an embedding, and adds to a pair's
 * log odds its weight times the logit of the two ends. They see the graph without direction or weights.
 *
 * The stored arrays are `count` and `bias`, and for each network `N/weight` and `N/network/...`. */
#pragma once

#include "core/gnn/link_head.h"
#include "core/learn/tasks/network_model.h"
#include "core/learn/tasks/network_search.h"

enum { EW_MAX_LINK_NETWORKS = 3 };

typedef struct {
    unsigned count;
    double bias, weights[EW_MAX_LINK_NETWORKS];
    ew_model stored;                            /* their weights and architectures */
    ew_matrix embeddings[EW_MAX_LINK_NETWORKS]; /* on the graph that is being asked about */
} ew_link_networks;

typedef struct {
    const ew_dataset *dataset; /* of the first round */
    const ew_link_round *rounds;
    unsigned count;
    bool searches; /* else only GraphSAGE is tried */
    uint64_t seed;
} ew_link_network_inputs;

/* Searches (network_search.h) and trains. Afterwards up to EW_MAX_LINK_NETWORKS trials have a task. */
ew_status ew_train_link_networks(ew_task *t, const ew_link_network_inputs *inputs, ew_network_trials *trials);

/* A new matrix with a finalist's embedding of each node of the first round. */
ew_status ew_link_trial_embedding(ew_task *t, const ew_network_trial *trial, ew_matrix *embedding);

/* Adds a finalist to networks->stored, and leaves its embedding unset. */
ew_status ew_keep_link_network(ew_task *t, const ew_network_trial *trial, double weight, ew_link_networks *networks);

/* Sets the embeddings to those on `d`, whose nodes have the features x. */
ew_status ew_embed_for_links(ew_task *t, const ew_dataset *d, const ew_features *x, ew_link_networks *networks);

/* Adds the networks' part to the log odds of `count` pairs. */
ew_status ew_add_network_odds(ew_task *t, const ew_link_networks *networks, const ew_node *sources,
                              const ew_node *targets, size_t count, double *odds);

/* The first completes networks->stored. The second finds no networks in an empty submodel. */
ew_status ew_link_networks_save(ew_task *t, const ew_link_networks *networks);
ew_status ew_link_networks_load(ew_task *t, ew_model m, ew_link_networks *networks);
