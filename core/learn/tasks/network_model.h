/* A graph neural network as a model: opened on a graph, saved, loaded and applied.
 *
 * It is kept in the submodel "network": its architecture, and an array for each parameter of each layer, such as
 * "network/layer_0/weights" and "network/layer_0/bias". */
#pragma once

#include "core/gnn/network.h"
#include "core/learn/tasks/edge_features.h"

/* The graph that a network runs on: an undirected view without loops, and where it comes from. */
typedef struct {
    const ew_dataset *dataset;
    ew_view_spec spec;
    const ew_graph *graph;
    ew_direction direction;                /* in which a directed design reads the rows of edges */
    const ew_edge_encoding *edge_encoding; /* GIN: how edge columns become features; NULL for none */
} ew_network_graph;

/* As ew_network_open(), but it first fills in the parts of the design that follow from the graph: `mean_weight`,
 * `basis`, `relations`, `node_ids` and `edge_features`. The first three are remembered with the dataset. */
ew_status ew_network_open_on(ew_task *t, ew_network_graph on, ew_architecture design, ew_network *n);

/* The weights are not copied. */
ew_status ew_network_save(ew_task *t, const ew_network *n, ew_model m);

/* Keeps what a network on nodes needs of its graph: the encoding of the edge columns, if there is one. */
ew_status ew_network_graph_save(ew_task *t, ew_network_graph on, ew_model m);

/* The part of that which is not weights. */
ew_status ew_architecture_save(ew_task *t, const ew_architecture *design, ew_model m);

/* Opens a saved network on a graph. `classes` is the number of outputs that it must have, unless it is unsupervised.
 * Errors: EW_INTERNAL if an array does not have the shape that the architecture implies. */
ew_status ew_network_load(ew_task *t, ew_model m, ew_network_graph on, size_t classes, ew_network *n);

/* The two halves of that, for a caller that opens the network itself. */
ew_status ew_architecture_load(ew_task *t, ew_model m, ew_architecture *design);
ew_status ew_network_load_weights(ew_task *t, ew_model m, const ew_network *n);

/* As ew_network_apply(), and checks that the features are as wide as the network's inputs. */
ew_status ew_network_predict(ew_network *n, ew_feature_source source, const ew_node *nodes, size_t count,
                             ew_inference *inference);

/* After a GAT was applied: fills an empty table with the columns `source`, `target`, `layer`, `head` and `weight`, for
 * the edges into the nodes that were asked about. */
ew_status ew_attention_table(ew_task *t, const ew_network *n, const ew_inference *inference, ew_table *table);
