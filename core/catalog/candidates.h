/* How a summary shows the candidates of an ensemble, and those that `effort` adds. */
#pragma once

#include "core/catalog/args.h"
#include "core/catalog/result.h"
#include "core/learn/ensemble/ensemble_fit.h"
#include "core/learn/tasks/network_search.h"

/* clang-format off */
#define EW_EFFORT_PARAM                                                                                                \
    {"effort", EW_PARAM_TEXT,                                                                                          \
     "With `high`, `auto` also searches among networks, and a network searches among its settings that are not given. " \
     "That takes seconds to minutes.",                                                                                 \
     .default_value = "normal", .choices = "normal|high"}

#define EW_CANDIDATES_FIELD                                                                                            \
    {"candidates", "list",                                                                                             \
     "Each candidate's `name` and `method`, its `score` (the share of the baseline's held-out loss that it removes "   \
     "by itself) and its `share` of the blend, which is 0 if it was dropped. A network has its `epochs` too."}
/* clang-format on */

static inline bool ew_wants_high_effort(const ew_input *in) {
    return strcmp(ew_arg_text(in, "effort"), "high") == 0;
}

/* The same, for a method that has no search of its own.
 * Errors: EW_INVALID_PARAMETER if it is high, and the method, which must be recorded by then, is not `auto`. */
ew_status ew_arg_high_effort(ew_task *t, const ew_input *in, bool *high);

/* Adds one item to the list `candidates`, and starts that if need be. 0 `epochs` are not shown. */
ew_status ew_summarize_candidate(ew_task *t, const char *name, const char *method, double score, double share,
                                 uint32_t epochs, ew_result *out);

/* Starts the list with those of an ensemble. */
ew_status ew_summarize_candidates(ew_task *t, ew_candidate_reports reports, ew_result *out);

/* Adds to that list the trials that ran. */
ew_status ew_summarize_trials(ew_task *t, ew_network_trials trials, ew_result *out);
