/* A row of features for each member of a collection, for estimators that take no kernel:
 *
 *   - its numbers of nodes and edges, its density, and statistics of its degrees;
 *   - statistics of every node and edge column of numbers, and the means of vectors;
 *   - how often the values of their text columns occur, and each WL colour or graphlet;
 *   - the member columns that were named.
 *
 * Each feature is known by a key (keys.h), so a model finds it again in another collection. Of the counts, only those
 * that the most members have are kept. Cost: linear in the collection. */
#pragma once

#include "core/graph_kernels/kernel.h"
#include "core/learn/recipe/table_features.h"

/* The key of each feature, and the columns that they were made from. */
typedef struct {
    size_t count;
    const ew_digest *keys;
    ew_strings node_columns, edge_columns;
} ew_vocabulary;

/* Whether a node or edge column may be a feature. `labels` is the kernel's setting for that table; if it is "none", the
 * usual column of labels is unwanted. Times would only tell when a member was recorded. */
bool ew_describes_members(const ew_column *c, const char *labels);

/* Lists the rows of each member, in their order. Row i belongs to the member of nodes[i], or of node i if that is NULL.
 */
ew_status ew_group_by_member(ew_task *t, const ew_collection *c, const ew_node *nodes, size_t rows, ew_graph *lists);

/* Makes sparse features for the members of `d`, whose undirected view is `g`. An empty vocabulary is filled in.
 * Errors: EW_INVALID_INPUT if `d` lacks a column of the vocabulary; those of ew_profile_members(). */
ew_status ew_graph_features(ew_task *t, const ew_graph_kernel *kernel, const ew_dataset *d, const ew_graph *g,
                            const ew_features *named, ew_vocabulary *vocabulary, ew_features *x);
