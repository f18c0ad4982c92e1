/* A model that judges an edge by its own columns and by the past of its two ends (history_features.h). It keeps nothing
 * by node, so it serves any graph whose edges have those columns, with the history of that graph. */
#pragma once

#include "core/dataset/dataset.h"
#include "core/learn/ensemble/ensemble_fit.h"
#include "core/learn/features/history_features.h"
#include "core/learn/recipe/table_features.h"
#include "core/learn/tasks/classes.h"

/* So many numeric columns are summed over the past, and so many classes counted. */
enum { EW_MAX_AMOUNTS = 4, EW_MAX_COUNTED_CLASSES = EW_MAX_MEASURES - EW_MAX_AMOUNTS };

typedef struct {
    const char *time, *label; /* the names of edge columns, as are those of the amounts in `spec` */
    bool unlabeled_negative;
    ew_classes classes;
    ew_edge_history_spec spec;
    ew_table_encoding own; /* of the edge's own columns */
    ew_scaling scaling;    /* of its history, for linear models; trees take that as it is */
    ew_ensemble ensemble;
} ew_edge_model;

/* Linear and then trees. */
extern const ew_candidate ew_edge_candidates[2];

/* Adds the measures of the label to model->spec, after its amounts: one for the positive class, or else one for each
 * of the first classes. */
ew_status ew_count_edge_classes(ew_task *t, ew_edge_model *model);

/* All but the classes is kept in the submodels "history", "own", "scaling" and "ensemble". Loading reads those too. */
ew_status ew_edge_model_save(ew_task *t, const ew_edge_model *model, ew_model m);
ew_status ew_edge_model_load(ew_task *t, ew_model m, ew_edge_model *model);

/* A copy of the dataset with only the edge columns that the model reads, which are loaded. */
ew_status ew_load_edges_for(ew_task *t, const ew_edge_model *model, const ew_dataset *d, ew_dataset *loaded);

/* The edges of such a copy that have one of the nodes at either end, and their rows. A node may be EW_NONE. */
ew_status ew_edges_at_nodes(ew_task *t, const ew_dataset *d, const ew_node *nodes, size_t count, size_t **rows,
                            ew_table *edges);

/* Some edges, with what a model may know of them. */
typedef struct {
    ew_table columns; /* as in a dataset: `source`, `target` and the rest */
    ew_table past;    /* the features of history_features.h */
} ew_described_edges;

/* Describes the listed edges of such a copy; NULL lists all. The first call on a revision
 * builds its history, which is remembered with it. Errors: EW_INVALID_INPUT for a column that is missing. */
ew_status ew_describe_stored_edges(ew_task *t, const ew_edge_model *model, const ew_dataset *d, const size_t *rows,
                                   size_t count, ew_described_edges *described);

/* The same for edges that `d` lacks, as if they were appended. Their table has the columns of d->edges, but its ends
 * are text, with the same strings. An edge without a time comes just after all others. */
ew_status ew_describe_new_edges(ew_task *t, const ew_edge_model *model, const ew_dataset *d, const ew_table *edges,
                                ew_described_edges *described);

/* The blocks that the model's candidates read. The store borrows from both arguments. */
ew_status ew_open_edge_blocks(ew_task *t, const ew_edge_model *model, const ew_described_edges *edges,
                              ew_block_store **store);

/* New matrices with a logit for each edge and class. Stored edges are described a batch at a time, so their features
 * are never all in memory. */
ew_status ew_edge_logits(ew_task *t, const ew_edge_model *model, const ew_described_edges *edges, ew_matrix *logits);
ew_status ew_stored_edge_logits(ew_task *t, const ew_edge_model *model, const ew_dataset *d, const size_t *rows,
                                size_t count, ew_matrix *logits);
