/* What graph_classification and graph_regression share: the parameters of their methods, and the list of candidates. */
#pragma once

#include "core/catalog/candidates.h"
#include "core/catalog/kernel_args.h"
#include "core/learn/tasks/member_methods.h"

/* clang-format off */
#define EW_MEMBER_METHOD_PARAMS                                                                                        \
    {"method", EW_PARAM_TEXT,                                                                                          \
     "By default `auto`; or `svm` if `kernel`, `iterations` or `normalized` is given, and `gin` if a setting of the "  \
     "networks is.", .choices = "auto|svm|trees|gin|gcn"},                                                             \
    EW_EFFORT_PARAM,                                                                                                   \
    {"features", EW_PARAM_MEMBER_COLUMN, "Member columns that trees and networks learn from too.", .list = true},      \
    {"kernel", EW_PARAM_TEXT, "That of `wl_kernel`, which is the default, or that of `graphlet_kernel`.",              \
     .choices = "wl|graphlet"},                                                                                        \
    {"iterations", EW_PARAM_INTEGER, "For `wl`: rounds of refinement. By default it is chosen.",                       \
     .range = EW_ITERATIONS_RANGE},                                                                                    \
    {"labels", EW_PARAM_NODE_COLUMN, "For `wl`: the node column that gives the first colours, or `none`.",             \
     .default_value = "label"},                                                                                        \
    {"edge_labels", EW_PARAM_EDGE_COLUMN, "For `wl`: the edge column that labels edges, or `none`.",                   \
     .default_value = "label"},                                                                                        \
    EW_SHAPE_PARAMS,                                                                                                   \
    {"normalized", EW_PARAM_BOOL, "As for the kernel: by default false for `wl` and true for `graphlet`."},            \
    {"layers", EW_PARAM_INTEGER, "Networks: the rounds of messages. The default is 4.", .range = "[1, 64]"},           \
    {"hidden", EW_PARAM_INTEGER, "Networks: the width of each layer. The default is 64.", .range = "[1, 16384]"},      \
    {"residual", EW_PARAM_BOOL, "Networks: each layer adds its input to its output. The default is true."},            \
    {"norm", EW_PARAM_TEXT, "Networks: the norm in each layer. The default is `layer`.", .choices = "none|layer"},     \
    {"edge_features", EW_PARAM_EDGE_COLUMN, "For `gin`: the edge columns to use. The default is all.",                 \
     .list = true},                                                                                                    \
    {"epochs", EW_PARAM_INTEGER, "Networks: by default 100; down to 20 on many members, and up to 500 on few.",        \
     .range = "[1, 100000]"},                                                                                          \
    {"batch_size", EW_PARAM_INTEGER, "Networks: the most members in one step. The default is 32.",                     \
     .range = "[1, 1000000]"},                                                                                         \
    {"learning_rate", EW_PARAM_NUMBER, "Networks: Adam's first step size, which falls to 0. The default is 0.003.",    \
     .range = "(0, inf)"},                                                                                             \
    {"weight_decay", EW_PARAM_NUMBER,                                                                                  \
     "Networks: half of this times the sum of squared weights is added to the loss. The default is 0.",                \
     .range = "[0, 1e6]"},                                                                                             \
    {"dropout", EW_PARAM_NUMBER, "Networks: the share of each layer's inputs that a step leaves out. The default is 0.", \
     .range = "[0, 0.99]"},                                                                                            \
    {"patience", EW_PARAM_INTEGER,                                                                                     \
     "Networks: stop after so many epochs without a gain on `val`. By default all are run.", .range = "[0, 100000]"},  \
    {"label", EW_PARAM_MEMBER_COLUMN, "The member column to learn. An empty cell is unknown.", .default_value = "label"}

#define EW_MEMBER_NETWORK_DETAILS                                                                                      \
    "`gin` and `gcn` are networks. A node's inputs are its degree and all its columns, and whole numbers with up to "  \
    "64 values count as categories too. A dense layer leads to `layers` layers h′ = h + ReLU(norm(f(h)) + b). In "     \
    "`gin` (Xu et al. 2019; Hu et al. 2020), f is a perceptron of two layers on h_i + Σ ReLU(h_j + e_ij W), where e "  \
    "holds the edge's columns and its direction; with no e the terms are h_j. `gcn` reads no edge column. The sum "    \
    "and the mean over each member's nodes then pass two dense layers. The epoch that does best on `val` is kept, "    \
    "or else the last. On a directed graph each layer also has weights for the neighbours on either side. "            \
    "A category that training did not see counts as none of the known ones.\n\n"                               \
    "With `effort=high`, `auto` tries every method however few or many the members are. A network then tries up to "   \
    "six settings on held-out members, none of which changes one that is given. It drops the worse half after an "     \
    "eighth, a quarter and a half of their epochs, and takes the last that is left."
/* clang-format on */

/* Refuses a graph that is no collection. `instead` ends the sentence "To ...". */
ew_status ew_require_collection(ew_task *t, const ew_input *in, const char *instead);

/* Every method runs on the undirected view. A network learns of direction through its relations. */
static inline ew_status ew_member_view(ew_task *t, const ew_input *in, const ew_graph **g) {
    return ew_view(t, in->dataset, (ew_view_spec){EW_UNDIRECTED}, g);
}

/* Reads those parameters, and records the defaults that it chooses. */
ew_status ew_arg_member_training(ew_task *t, const ew_input *in, const ew_column *label, ew_member_training *training);

ew_status ew_summarize_member_candidates(ew_task *t, const ew_member_training *training,
                                         const ew_member_candidates *candidates, ew_result *out);

/* Starts the answer of a trained model with the columns `member` and `label`. */
ew_status ew_start_member_answer(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out);
