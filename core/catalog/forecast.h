/* node_classification and node_regression as forecasts. The task is opened on the examples of
 * core/learn/tasks/periods.h, and judged there. Its rows are then the forecast from now. */
#pragma once

#include "core/catalog/forecast_features.h"

/* clang-format off */
#define EW_FORECAST_PARAMS                                                                                             \
    {"label_time", EW_PARAM_NODE_COLUMN,                                                                               \
     "A node column that says when each label became known. It makes the task a forecast. With `horizon`, the "       \
     "default is `label_time`."},                                                                                      \
    {"horizon", EW_PARAM_TEXT,                                                                                         \
     "How far a forecast looks ahead: a span such as `30d`, or a number in the unit of the times. By default it is "   \
     "the shortest round span that gives each split enough labels."}

#define EW_FORECAST_FIELDS                                                                                             \
    {"now", "time", "Of a forecast: the cut from which its rows look ahead."},                                         \
    {"periods", "list",                                                                                                \
     "Of a forecast: each period's `cut`, `end` and `split`, its `examples`, and the `labels` that became known."}
/* clang-format on */

static inline bool ew_wants_forecast(const ew_input *in) {
    return ew_arg_given(in, "label_time") || ew_arg_given(in, "horizon");
}

/* The entries' run(). */
ew_status ew_forecast_classes(ew_task *t, const ew_input *in, ew_result *out);
ew_status ew_forecast_numbers(ew_task *t, const ew_input *in, ew_result *out);
