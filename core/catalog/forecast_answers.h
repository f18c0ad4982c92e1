/* What a forecast says from now: the rows of its training, and those of `predict`. */
#pragma once

#include "core/catalog/args.h"

/* Gives an empty table a row for each node, or for those that `predict` lists. A node whose label is known, or that has
 * no earlier edge, has null predictions. `trained` needs only its model, its parameters and its table's `label`. */
ew_status ew_forecast_from_now(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out);
