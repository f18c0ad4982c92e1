/* A feature list for a forecast (core/learn/tasks/forecast_model.h). Algorithms run at each cut, on the past alone.
 * Node columns and jobs have no history, and go through a recipe as for any model; but a column of dates becomes the
 * time that had passed by the cut. */
#pragma once

#include "core/catalog/feature_list.h"
#include "core/learn/tasks/forecast_model.h"

/* Reads `features`, sets model->automatic and the source's features, and keeps what `predict` needs in `out`.
 * Errors: EW_INVALID_PARAMETER for a feature that may give labels away, or whose numbers do not compare between cuts.
 */
ew_status ew_forecast_features_fit(ew_task *t, const ew_input *in, ew_forecast_model *model, ew_forecast_source *source,
                                   ew_result *out);

/* Names the features that have no history, once the model is fitted. */
ew_status ew_note_timeless_features(ew_task *t, const ew_input *in, const ew_forecast_source *source,
                                    const ew_result *out);

/* Gives the source the features of a trained model. */
ew_status ew_forecast_features_replay(ew_task *t, const ew_input *in, const ew_result *trained,
                                      ew_forecast_source *source);

/* A timeless feature that shares its name with a dated one, as a column `age` may, is shown as `age_`. */
ew_status ew_distinguish_timeless(ew_task *t, const ew_forecast_model *model, ew_feature_names names);
