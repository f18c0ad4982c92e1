/* The model that predicts a class or a number for each node: an ensemble (ensemble.h) over the automatic blocks of
 * features (auto_features.h) and one more block, which holds the features that the user named. */
#pragma once

#include "core/learn/blocks/auto_features.h"
#include "core/learn/ensemble/ensemble_fit.h"

enum { EW_BLOCK_NAMED = EW_AUTO_BLOCKS, EW_BLOCK_STANDARD_NAMED, EW_BLOCK_NEIGHBOR_NAMED, EW_NODE_BLOCKS };
enum { EW_NAMED_BLOCKS = 1 << EW_BLOCK_NAMED | 1 << EW_BLOCK_STANDARD_NAMED | 1 << EW_BLOCK_NEIGHBOR_NAMED };

typedef enum { EW_METHOD_AUTO, EW_METHOD_LINEAR, EW_METHOD_TREES } ew_node_method;

/* What a model reads of one graph. Fitting deals the folds of `source`; to serve, see current_labels.h. */
typedef struct {
    ew_block_source source;
    ew_feature_block named; /* without columns if there is none */
    ew_features standard;   /* to predict a number: the named features without their logs, if any took one */
} ew_node_inputs;

/* A model together with the features of some nodes, ready for ew_ensemble_apply() or ew_ensemble_explain(). */
typedef struct {
    ew_ensemble ensemble;
    ew_block_store *store;
} ew_node_model;

typedef struct {
    ew_node_method method;
    bool automatic;    /* false if the named features are all that it may see */
    double c;          /* above 0 asks for one linear fit to the named features, with this `c` and no calibration */
    bool cross_fitted; /* a named feature hides each training node's label from it, but not from its neighbours */
} ew_node_model_options;

/* Fits a model to inputs->source.examples, and saves it in `m`. Its store has a row for each node. With
 * `c`, *fitted is left empty. */
ew_status ew_node_model_fit(ew_task *t, const ew_node_inputs *inputs, ew_node_model_options options, ew_model m,
                            ew_node_model *model, ew_fitted_ensemble *fitted);

/* The ensemble that serves the graph `d`: on another graph than its own, one that needs no ids or labels, with a note.
 * Errors: EW_INVALID_INPUT if it has none such. */
ew_status ew_node_model_load(ew_task *t, ew_model m, const ew_dataset *trained_on, const ew_dataset *d,
                             ew_node_model *model);

/* Opens the store of a loaded model, with a row for each listed node; NULL lists all. The inputs need only what the
 * ensemble's blocks do, and the named features have just those rows, or all if EW_BLOCK_NEIGHBOR_NAMED is among
 * those blocks. */
ew_status ew_node_model_open(ew_task *t, const ew_node_inputs *inputs, ew_model m, const ew_node *nodes, size_t count,
                             ew_node_model *model);

/* A named feature that shares its name with a structural one, as a column `degree` may, is shown as `degree_`. */
ew_status ew_distinguish_name(ew_task *t, ew_model m, const char **name);

/* Saves a model that is one predictor of the named features. */
ew_status ew_plain_node_model_save(ew_task *t, ew_predictor predictor, size_t columns, size_t outputs, ew_model m);
