/* `answer_filter` and `candidate_filter`, for entries that answer node by node. They leave the graph whole. An entry
 * lists the parameters beside its `nodes`, and reads them here; binding checks them by itself. */
#pragma once

#include "core/catalog/args.h"

#define EW_ANSWER_FILTER_PARAM                                                                                   \
    {                                                                                                            \
        "answer_filter", EW_PARAM_TEXT,                                                                          \
            "An SQLite expression over node columns. Answer only for the nodes where it is true, as if `nodes` " \
            "listed them."                                                                                       \
    }

#define EW_CANDIDATE_FILTER_PARAM                                                                                      \
    {                                                                                                                  \
        "candidate_filter", EW_PARAM_TEXT,                                                                             \
            "An SQLite expression over node columns. Offer as `target` only the nodes where it is true, before `top` " \
            "cuts."                                                                                                    \
    }

/* The nodes to answer for: those of `nodes`, or else all, that pass `answer_filter`. The list may be empty. It is NULL,
 * with a count of 0, if neither parameter was given. Errors: EW_UNKNOWN_NODE, EW_INVALID_PARAMETER. */
ew_status ew_arg_answered(ew_task *t, const ew_input *in, ew_node **nodes, size_t *count);

/* Narrows such a list to the nodes that have a 1 in marks[n]. */
ew_status ew_keep_marked_nodes(ew_task *t, size_t n, const uint8_t *marks, ew_node **nodes, size_t *count);

/* A 1 for each node that passes `candidate_filter`; NULL if there is none. Errors: EW_INVALID_PARAMETER. */
ew_status ew_arg_candidates(ew_task *t, const ew_input *in, const uint8_t **offered);
