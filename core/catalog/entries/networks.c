/* The graph neural networks. Each entry is node_classification with the method of its name, and network.c does the
 * work. */
#include "core/catalog/network.h"

#define COMMON_PARAMS EW_NETWORK_PARAMS, EW_EFFORT_PARAM, EW_CLASSIFIER_PARAMS

#define TRAINING_DETAILS                                                                                              \
    "\n\nThis is `node_classification` with this `method`, and with the column `embedding`; its section on networks " \
    "says how they are built and trained."

#define INDUCTIVE_DETAILS                                                                                   \
    " `predict` applies the model to added nodes and to other graphs; with `nodes` it computes only their " \
    "neighbourhoods."

static const ew_field columns[] = {
    EW_CLASSIFIER_COLUMNS, {"embedding", "vector", "The node's last hidden layer; with one layer, its outputs."}, {0}};

static const ew_field summary_fields[] = {EW_CLASSIFIER_METRICS, EW_CANDIDATES_FIELD, EW_TRAINING_FIELDS, {0}};

EW_ALGORITHM(gcn) = {
    .name = "gcn",
    .group = "learning",
    .summary =
        "Labels nodes with a graph convolutional network, which mixes each node's features with its neighbours'.",
    .details = "A layer (Kipf and Welling 2017) is H′ = ReLU(D̃^-½ Ã D̃^-½ H W + b). Ã = A + I, with the weights in A "
               "first divided by their mean, and D̃ holds its row sums." TRAINING_DETAILS INDUCTIVE_DETAILS,
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){COMMON_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = columns,
    .summary_fields = summary_fields,
    .run = ew_run_network,
    .apply = ew_apply_network,
};

EW_ALGORITHM(chebnet) = {
    .name = "chebnet",
    .group = "learning",
    .summary = "Labels nodes with a network whose filters are polynomials of the Laplacian.",
    .details =
        "A layer (Defferrard, Bresson and Vandergheynst 2016) is H′ = ReLU(Σ T_i(L̃) H W_i + b) over i from 0 to "
        "`order`, where T_i is the Chebyshev polynomial. L̃ = L − I for the symmetric Laplacian L, so the "
        "largest eigenvalue is taken as 2 on every graph; a node without edges has a zero row in L̃." TRAINING_DETAILS
            INDUCTIVE_DETAILS,
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){EW_CHEBNET_PARAMS("2"), COMMON_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = columns,
    .summary_fields = summary_fields,
    .run = ew_run_network,
    .apply = ew_apply_network,
};

EW_ALGORITHM(gat) = {
    .name = "gat",
    .group = "learning",
    .summary = "Labels nodes with a graph attention network, which learns how much each neighbour counts.",
    .details =
        "Each head of a layer (Veličković et al. 2018) gives h′_i = Σ α_ij W h_j over the node i and its neighbours, "
        "where α_i is the softmax of LeakyReLU(aᵀ[W h_i ‖ W h_j]) with slope 0.2. The heads are set side by side, "
        "interleaved, and followed by a bias and ELU. A layer that gives the classes has one head. `dropout` applies "
        "to α "
        "too." TRAINING_DETAILS INDUCTIVE_DETAILS
        " With `output=attention` it lists α as `source` (j), `target` (i), `layer`, `head` and `weight`. Layers and "
        "heads count from 0, and the weights of one target, layer and head sum to 1.",
    .view = EW_VIEW_NONE,
    .params = (const ew_param[]){EW_GAT_PARAMS("8"), COMMON_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = columns,
    .summary_fields = summary_fields,
    .run = ew_run_network,
    .apply = ew_apply_network,
    .apply_outputs = "attention",
};

EW_ALGORITHM(graphsage) = {
    .name = "graphsage",
    .group = "learning",
    .summary = "Labels or embeds nodes with a network that samples neighbours, and so trains on graphs of any size.",
    .details =
        "A layer (Hamilton, Ying and Leskovec 2017) is h′ = ReLU(W₁ h + W₂ m + b). m sums up "
        "the neighbours drawn for the node: it is their `mean`; or, for `pool`, the largest of each element of "
        "ReLU(W₃ h + b₃); or the last state of an `lstm` that reads them in random order. They are drawn with "
        "replacement only if there are too few, and a node with none stands in for them itself. Outside training a "
        "node's draws follow from the seed and its id, so they are the same every time, whatever other nodes are "
        "added or removed.\n\n"
        "Each step works on one batch and what was drawn for it, so its memory does not grow with the graph.\n\n"
        "With `supervised=false` no labels are needed, and the result is only `embedding`: the last layer, `hidden` "
        "wide and of length 1. An epoch pairs each node with one met on a walk of up to 5 steps, and sets it against "
        "20 nodes drawn by degree^0.75." TRAINING_DETAILS INDUCTIVE_DETAILS,
    .example = "samples=5,3",
    .view = EW_VIEW_NONE,
    .params = (const ew_param[]){EW_GRAPHSAGE_PARAMS("mean", "25,10", "512", "32"),
                                 {"supervised", EW_PARAM_BOOL,
                                  "Learn the labels; or else learn embeddings from the edges.", "true"},
                                 COMMON_PARAMS,
                                 {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = columns,
    .summary_fields = summary_fields,
    .run = ew_run_network,
    .apply = ew_apply_network,
};

EW_ALGORITHM(spectral_cnn) = {
    .name = "spectral_cnn",
    .group = "learning",
    .summary = "Labels nodes with a network that learns filters on the graph's lowest frequencies.",
    .details =
        "In a layer (Bruna, Zaremba, Szlam and LeCun 2014), output column j is ReLU(Σ_i U diag(θ_ij) Uᵀ h_i + b_j). "
        "U holds the symmetric Laplacian's null vectors, one for each component, and "
        "its next `k` eigenvectors. The filters are factored as θ_ij = W_ij g_j, so that a few labels can determine "
        "them. "
        "A `smooth` g_j is linear between 8 learned points, evenly spread from 0 to the largest eigenvalue kept; a "
        "free one has a value for each eigenvector, and one for all the null vectors." TRAINING_DETAILS
        " The filters mean nothing on another graph, so `predict` serves only while the nodes and edges are those of "
        "training.",
    .example = "k=8",
    .view = EW_VIEW_WEIGHTS | EW_VIEW_NONE,
    .params = (const ew_param[]){EW_SPECTRAL_CNN_PARAMS("true"), COMMON_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = columns,
    .summary_fields = summary_fields,
    .run = ew_run_network,
    .apply = ew_apply_network,
    .transductive = true,
};

EW_ALGORITHM(gin) = {
    .name = "gin",
    .group = "learning",
    .summary = "Labels nodes with a graph isomorphism network, which sums neighbours and so can count them.",
    .details = "A layer (Xu, Hu, Leskovec and Jegelka 2019) is h′_i = ReLU(MLP(h_i + Σ h_j)) over the neighbours j, "
               "where the MLP has one hidden layer. With `edge_features` (Hu et al. 2020) a neighbour's term is "
               "ReLU(h_j + e_ij W), and a dense layer comes before these layers and one after. e holds the scaled "
               "numbers and the one-hot categories of those columns, summed over repeated edges. A category that the "
               "training did not have counts as none of the known ones." TRAINING_DETAILS INDUCTIVE_DETAILS,
    .view = EW_VIEW_NONE,
    .params = (const ew_param[]){EW_GIN_PARAMS, COMMON_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = columns,
    .summary_fields = summary_fields,
    .run = ew_run_network,
    .apply = ew_apply_network,
};

EW_ALGORITHM(rgcn) = {
    .name = "rgcn",
    .group = "learning",
    .summary = "Labels nodes with a network that has weights of its own for each type and direction of edge.",
    .details =
        "A layer (Schlichtkrull et al. 2018) is h′ = ReLU(W₀ h + Σ W_r m_r + b), where m_r is the mean of h over the "
        "node's neighbours under the relation r. A relation is a value of the edge column `type`, and on a directed "
        "graph each value gives two, one for each direction. A dense layer comes before these layers, and one after. "
        "The 256 commonest types count. An edge of a type that the training did not have passes no "
        "message." TRAINING_DETAILS INDUCTIVE_DETAILS,
    .view = EW_VIEW_NONE,
    .params = (const ew_param[]){COMMON_PARAMS, {0}},
    .rows = EW_ROW_PER_NODE,
    .columns = columns,
    .summary_fields = summary_fields,
    .run = ew_run_network,
    .apply = ew_apply_network,
};
