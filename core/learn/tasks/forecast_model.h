/* A model that judges a node at a cut. It keeps nothing by node, so it serves any later revision, or another graph.
 *
 * Its *dated* features are computed at each cut from the past alone. Its *timeless* ones, from node columns and jobs,
 * are the same at all cuts. */
#pragma once

#include "core/dataset/view.h"
#include "core/learn/ensemble/ensemble_fit.h"
#include "core/learn/features/scaling.h"
#include "core/learn/tasks/node_model.h"
#include "core/learn/tasks/periods.h"

typedef struct {
    bool automatic;     /* it has the features of past_features.h */
    bool events;        /* as in periods.h */
    bool numbers;       /* the label is a number */
    ew_strings classes; /* else those that are counted among neighbours: of events, the positive one */
    double horizon, ticks_a_second;
    double clock; /* see ew_past_at() */

    /* Fitting sets the rest. */
    ew_strings types; /* of edges */
    ew_strings names; /* of the dated features */
    ew_scaling scaling;
    ew_ensemble ensemble;
} ew_forecast_model;

/* It is kept in the submodels "forecast" and "ensemble". */
ew_status ew_forecast_model_save(ew_task *t, const ew_forecast_model *model, ew_model m);
ew_status ew_forecast_model_load(ew_task *t, ew_model m, ew_forecast_model *model);

static inline bool ew_is_forecast_model(ew_model m) {
    return ew_model_has(m, "forecast/horizon");
}

/* What a model reads of one graph. */
typedef struct {
    ew_outcomes outcomes;
    ew_table labels; /* as in past_features.h */
    ew_direction direction;
    const char *weight;
    ew_feature_block timeless; /* a row for each node; without columns if there are none */

    /* Appends further dated features, with a row for each node of the past. It may be NULL. */
    ew_status (*add_named)(ew_task *t, const void *context, const ew_past *past, ew_table *features);
    const void *context;
} ew_forecast_source;

/* Fills in the outcomes and the labels of a source whose chronology is open. `label` is NULL if none is known, and a
 * note counts those without a time. An empty cell is EW_OUTCOME_NEGATIVE if `unlabeled_negative`. */
ew_status ew_read_outcomes(ew_task *t, const ew_forecast_model *model, const ew_column *label, bool unlabeled_negative,
                           ew_forecast_source *source);

/* Some nodes, each at a cut. */
typedef struct {
    const ew_node *nodes;
    ew_table dated; /* a column of floats for each of the model's names */
} ew_described_nodes;

/* Describes nodes that have appeared before the cut. A feature that the graph cannot give is empty.
 * Cost: that of the features of the whole past, however few nodes are listed. */
ew_status ew_describe_nodes(ew_task *t, const ew_forecast_model *model, const ew_forecast_source *source, double cut,
                            const ew_node *nodes, size_t count, ew_described_nodes *described);

/* The blocks that the model's candidates read. The store borrows from all three arguments. */
ew_status ew_open_forecast_blocks(ew_task *t, const ew_forecast_model *model, const ew_forecast_source *source,
                                  const ew_described_nodes *described, ew_block_store **store);

/* Fits the model to examples that are those of the periods. *sample holds the blocks of the rows that it saw. */
ew_status ew_forecast_model_fit(ew_task *t, const ew_forecast_source *source, const ew_periods *periods,
                                const ew_examples *examples, ew_node_method method, uint64_t seed,
                                ew_forecast_model *model, ew_candidate_reports *reports, ew_block_store **sample);

/* Writes the raw scores of those nodes into the rows of `scores` from `first` on. Nothing stays allocated. */
ew_status ew_forecast_scores(ew_task *t, const ew_forecast_model *model, const ew_forecast_source *source, double cut,
                             const ew_node *nodes, size_t count, size_t first, ew_matrix *scores);
