/* Link prediction as a learning task: the split, the training and the evaluation.
 *
 * To train, a tenth of the pairs is hidden, every feature is computed on the rest of the graph, and a model learns to
 * tell the hidden pairs from as many non-edges. That is done twice. First the test pairs are removed, and a model that
 * is trained without them is scored on them. Then the whole graph trains the model that is kept. Sources: Al Hasan,
 * Chaoji, Salem and Zaki 2006, "Link Prediction using Supervised Learning"; Lichtenwalter, Lussier and Chawla 2010,
 * "New Perspectives and Methods in Link Prediction".
 * Cost: near-linear in the edges, since the examples are capped, and on a large graph metrics of paths are estimated.
 */
#pragma once

#include "core/learn/tasks/link_model.h"

/* Computes a row of features for each node of `d`, a dataset that lacks the pairs to be predicted. `kept` says that
 * they are for the model that is kept, and not for the one that is tested. */
typedef ew_status ew_node_features_maker(ew_task *t, void *context, const ew_dataset *d, bool kept, ew_features *x);

/* The same for networks. Features that were fitted on one graph are replayed on others. */
typedef struct {
    /* Sets *replayable unless replayed features would still show the edges that they were fitted on. */
    ew_status (*fit)(ew_task *t, void *context, const ew_dataset *d, bool kept, ew_features *x, bool *replayable);
    ew_status (*replay)(ew_task *t, void *context, const ew_dataset *d, ew_features *x);
} ew_network_features_maker;

typedef struct {
    const ew_dataset *dataset;
    const char *weight; /* the edge column for Katz, or NULL */
    ew_metric_list metrics;
    ew_node_features_maker *node_features;             /* or NULL */
    const ew_network_features_maker *network_features; /* NULL if no network is to be trained */
    void *context;                                     /* for those */
    ew_model stored;                                   /* receives the networks of the model that is kept */
    ew_pair_operator op;
    ew_link_method method;
    double test;           /* the share of the pairs to test on */
    const ew_column *time; /* to test on the latest pairs by this edge column; NULL draws them at random */
    bool time_declined;    /* the user chose a random test, and needs no note that the edges have times */
    uint64_t seed;
} ew_link_task;

/* How well some of the test pairs are told from their non-edges. */
typedef struct {
    ew_ranking model;
    double baselines[EW_LINK_METRICS]; /* each metric's own AUC */
    size_t links;
} ew_link_test_scores;

/* The share of some nodes' test links that are among the node's best ten candidates; NaN if there are no such links. */
typedef struct {
    double model, baselines[EW_LINK_METRICS];
    size_t nodes, links;
} ew_link_hits;

typedef struct {
    ew_link_test_scores all;
    ew_link_hits hits;
    /* Only with `time`: the pairs whose ends both had an edge before the test period, and the others. */
    ew_link_test_scores with_history, without_history;
    size_t train_edges, test_edges;
    ew_network_trials trials; /* of the model that is kept */
} ew_link_evaluation;

/* Errors: EW_UNDEFINED if the graph is too small or too dense to split. */
ew_status ew_link_train(ew_task *t, const ew_link_task *task, ew_link_model *model, ew_link_evaluation *evaluation);

/* Readies a model that was trained on so many nodes for the dataset `d`. It goes on computing its metrics as it did in
 * training, unless the graph has grown so far that they must be estimated. */
ew_status ew_link_model_adapt(ew_task *t, const ew_dataset *d, size_t trained_nodes, ew_link_model *model);
