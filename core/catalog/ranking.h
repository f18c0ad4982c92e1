/* What the entries that rank targets for each source share: which nodes take part, and the rows that come of it. */
#pragma once

#include "core/catalog/answers.h"

#define EW_RANKING_PARAMS                                                                           \
    {"top", EW_PARAM_INTEGER, "The most targets for each source.", "10", "[1, inf)"},               \
        {"nodes", EW_PARAM_NODE, "The sources; by default every node.", .list = true},              \
        {"source_type", EW_PARAM_TEXT, "Answer only for nodes of this `type`."},                    \
        {"target_type", EW_PARAM_TEXT, "Offer only nodes of this `type`."}, EW_ANSWER_FILTER_PARAM, \
        EW_CANDIDATE_FILTER_PARAM

typedef struct {
    size_t top;
    const ew_node *sources; /* NULL for all */
    size_t source_count;
    const uint8_t *targets; /* [n]: 1 for each node that may be offered; NULL for all */
} ew_ranking_args;

/* Errors: EW_UNKNOWN_NODE; EW_INVALID_PARAMETER, which for a type lists those that there are. */
ew_status ew_arg_ranking(ew_task *t, const ew_input *in, ew_ranking_args *args);

/* Gives an empty result the columns `source`, `target` and `score`, and takes over the arrays. */
ew_status ew_ranked_rows(ew_task *t, size_t count, ew_node *sources, ew_node *targets, double *scores, ew_result *out);
