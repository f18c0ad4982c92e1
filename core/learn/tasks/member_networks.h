/* Networks that read whole members (core/gnn/member_head.h), with the way from a collection's columns to their inputs.
 * A node's inputs are its columns, its degree, and the named columns of its member. An edge's are its columns. */
#pragma once

#include "core/gnn/member_head.h"
#include "core/graph_kernels/kernel.h"
#include "core/learn/tasks/edge_features.h"
#include "core/learn/tasks/network_search.h"

/* One design, and the weights of several networks whose raw scores are averaged. */
typedef struct {
    ew_table_encoding nodes;
    ew_edge_encoding edges;
    ew_architecture design;
    ew_matrix weights; /* a row for each network */
} ew_member_networks;

typedef struct {
    ew_architecture design;       /* without its inputs and outputs */
    ew_network_training training; /* `epochs` is 0 to have them follow the number of members */
    const ew_table *edge_columns; /* NULL for all */
    double search_seconds;        /* for trying other depths, widths and rates; 0 tries none */
    struct {
        bool layers, hidden, dropout, learning_rate;
    } given; /* a search leaves these as they are */
} ew_member_network_settings;

/* The epochs that were set; or else 100, but fewer on many training members and more on very few. */
uint32_t ew_member_epochs(const ew_member_network_settings *settings, size_t members);

/* About how many seconds of one core it takes to train one network on so many of the members. It follows from sizes
 * alone, so a choice that rests on it is the same on every machine. */
double ew_member_network_cost(const ew_member_network_settings *settings, const ew_dataset *d, size_t members);

/* Starts a model without networks, and makes their inputs. `named` has a row for each member. Of the kernel, only
 * `none` for its labels counts. */
ew_status ew_member_networks_open(ew_task *t, const ew_member_network_settings *settings, const ew_graph_kernel *kernel,
                                  const ew_dataset *d, const ew_graph *g, const ew_features *named, size_t outputs,
                                  ew_member_networks *networks, ew_member_graphs *graphs);

/* If the settings allow it and the plan holds rows out, tries others (network_search.h), and gives the best to them and
 * to the model, which has yet to be fitted. That trial's share is 1. */
ew_status ew_search_member_networks(ew_task *t, const ew_member_graphs *graphs, const ew_examples *e,
                                    const ew_holdout *plan, const ew_dataset *d, ew_member_network_settings *settings,
                                    ew_member_networks *networks, ew_network_trials *trials);

/* Trains a network on each of `count` sets of examples, side by side, in place of those that the model had. scores[i]
 * becomes a new matrix with the raw scores that network i gives every member. Errors: those of training. */
ew_status ew_member_networks_fit(ew_task *t, const ew_member_network_settings *settings, const ew_member_graphs *graphs,
                                 const ew_examples *examples, unsigned count, ew_member_networks *networks,
                                 ew_matrix *scores);

/* A new matrix with the mean raw scores of each member of `d`. Errors: those of ew_table_features(). */
ew_status ew_member_networks_apply(ew_task *t, const ew_member_networks *networks, const ew_dataset *d,
                                   const ew_graph *g, const ew_features *named, ew_matrix *scores);

/* Give them a submodel of their own. */
ew_status ew_member_networks_save(ew_task *t, const ew_member_networks *networks, ew_model m);
ew_status ew_member_networks_load(ew_task *t, ew_model m, size_t outputs, ew_member_networks *networks);
