/* How a summary shows the candidates of an ensemble, and those that `effort` adds. */
#pragma once

#include "core/catalog/args.h"
#include "core/catalog/result.h"
#include "core/learn/ensemble/ensemble_fit.h"
#include "core/learn/tasks/network_search.h"

/* clang-format off */
#define EW_EFFORT_PARAM                                                                                                \
    {"effort", EW_PARAM_TEXT,                                                                                          \
     "With `high`, `auto` also searches among networks and their settings. That takes seconds to minutes.",            \
     .default_value = "normal", .choices = "normal|high"}
/* clang-format on */

/* Errors: EW_INVALID_PARAMETER if it is high, and the method, which must be recorded by then, is not `auto`. */
ew_status ew_arg_high_effort(ew_task *t, const ew_input *in, bool *high);

/* Adds the list `candidates`. */
ew_status ew_summarize_candidates(ew_task *t, ew_candidate_reports reports, ew_result *out);

/* Adds to that list the trials that ran. */
ew_status ew_summarize_trials(ew_task *t, ew_network_trials trials, ew_result *out);
