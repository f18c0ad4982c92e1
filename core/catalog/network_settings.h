/* From a job's parameters to a network on nodes: which method they select, and the settings that were not given.
 *
 * Each method has an entry of its name, whose parameters say what the method takes. A task such as node_classification
 * takes those of all methods, without defaults. */
#pragma once

#include "core/catalog/args.h"
#include "core/gnn/node_head.h"

/* clang-format off */
#define EW_NETWORK_METHODS "gcn|gat|graphsage|chebnet|spectral_cnn|gin|rgcn"

#define EW_NETWORK_PARAMS                                                                                              \
    {"preset", EW_PARAM_TEXT,                                                                                          \
     "Where a network's other settings come from: `auto` fits them to the labels and features, and `paper` takes the " \
     "published ones. The job's `params` show them.", .choices = "auto|paper"},                                        \
    {"layers", EW_PARAM_INTEGER, "A network's layers that pass messages.", .range = "[1, 64]"},                        \
    {"hidden", EW_PARAM_INTEGER, "The width of its hidden layers; in GAT, of each head.", .range = "[1, 16384]"},      \
    {"residual", EW_PARAM_BOOL,                                                                                        \
     "Put a dense layer before the layers and one after, and let each layer between add its input to its output."},    \
    {"norm", EW_PARAM_TEXT, "`layer` brings each node's hidden values to mean 0 and variance 1 before the activation.",\
     .choices = "none|layer"},                                                                                         \
    {"dropout", EW_PARAM_NUMBER, "The share of each layer's inputs that a training step leaves out.",                  \
     .range = "[0, 0.99]"},                                                                                            \
    {"learning_rate", EW_PARAM_NUMBER, "Adam's step size.", .range = "(0, inf)"},                                      \
    {"weight_decay", EW_PARAM_NUMBER, "Half of this times the sum of squared weights is added to the loss.",           \
     .range = "[0, 1e6]"},                                                                                             \
    {"epochs", EW_PARAM_INTEGER, "The most passes over the training nodes.", .range = "[1, 100000]"},                  \
    {"patience", EW_PARAM_INTEGER, "Stop after so many epochs in which no validation figure improved; 0 runs them all.",\
     .range = "[0, 100000]"}

/* The parameters of single methods. An entry gives their defaults, and a task gives NULL. */
#define EW_GAT_PARAMS(heads) {"heads", EW_PARAM_INTEGER, "GAT: the attention heads of a hidden layer.", heads, "[1, 64]"}
#define EW_CHEBNET_PARAMS(order)                                                                                       \
    {"order", EW_PARAM_INTEGER, "ChebNet: the filters' degree, which is how many hops a layer sees.", order, "[1, 64]"}
#define EW_GRAPHSAGE_PARAMS(aggregator, samples, batch_size, aggregate)                                                \
    {"aggregator", EW_PARAM_TEXT, "GraphSAGE: how neighbours are summed up.", aggregator, .choices = "mean|pool|lstm"},\
    {"samples", EW_PARAM_INTEGER,                                                                                      \
     "GraphSAGE: the neighbours drawn for each node, hop by hop from the batch. By default there is a layer for "      \
     "each, and the last serves for any further.", samples, "[1, 1000]", .list = true},                                \
    {"batch_size", EW_PARAM_INTEGER, "GraphSAGE: the most training nodes in one step.", batch_size, "[1, 1000000]"},   \
    {"aggregate", EW_PARAM_INTEGER, "GraphSAGE: the width of `pool` and `lstm`.", aggregate, "[1, 1024]"}
#define EW_SPECTRAL_CNN_PARAMS(smooth)                                                                                 \
    {"k", EW_PARAM_INTEGER, "Spectral CNN: eigenvectors besides the null vectors.", "256", "[0, 10000]", .fits = true},\
    {"smooth", EW_PARAM_BOOL, "Spectral CNN: interpolate each filter from 8 points.", smooth}
#define EW_GIN_PARAMS                                                                                                  \
    {"edge_features", EW_PARAM_EDGE_COLUMN, "GIN: edge columns, of numbers or categories, that its messages carry.",   \
     .list = true}

#define EW_NETWORK_TASK_PARAMS                                                                                         \
    EW_NETWORK_PARAMS, EW_GAT_PARAMS(NULL), EW_CHEBNET_PARAMS(NULL), EW_GRAPHSAGE_PARAMS(NULL, NULL, NULL, NULL),      \
    EW_SPECTRAL_CNN_PARAMS(NULL), EW_GIN_PARAMS
/* clang-format on */

enum { EW_DEFAULT_STEPS = 200 }; /* about how many steps of Adam a training takes */

/* For a task: the entry of the network that `method` names; or with `auto`, of the first that takes every network
 * parameter that was given. It records the method, and the entry's defaults. *entry is NULL if no network is asked for.
 * Errors: EW_INVALID_PARAMETER, naming a parameter that the method does not take. */
ew_status ew_select_network(ew_task *t, const ew_input *in, const ew_algorithm **entry);

/* Whether the job asks for the published settings. Those are also the only ones for learning without labels. */
bool ew_wants_paper_preset(const ew_input *in);

typedef struct {
    ew_architecture design;
    ew_network_training training;
    ew_stopping stopping;
    bool doubts_direction; /* the labels may be too few for the weights that direction adds */
} ew_network_settings;

/* Reads the settings of the entry's method, and chooses and records those that were not given. `e` is NULL to learn
 * without labels. */
ew_status ew_network_settings_of(ew_task *t, const ew_input *in, const ew_algorithm *entry, const ew_graph *g,
                                 const ew_features *x, const ew_examples *e, ew_network_settings *settings);
