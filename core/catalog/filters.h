/* The parameters that choose a part of a graph, for every algorithm and for routes (core/filter/graph_filter.h). */
#pragma once

#include "core/catalog/params.h"

#define EW_GRAPH_FILTER_PARAMS                                                                                      \
    {"node_filter", EW_PARAM_TEXT,                                                                                  \
     "Keep only the nodes where this SQLite expression is true, and the edges among them."},                        \
        {"edge_filter", EW_PARAM_TEXT,                                                                              \
         "Keep only the edges where this SQLite expression is true. Their nodes all stay."},                        \
        {"member_filter", EW_PARAM_TEXT,                                                                            \
         "In a collection, keep only the members where this SQLite expression is true."},                           \
        {"edge_type", EW_PARAM_TEXT, "Keep only the edges whose `type` is one of these.", .list = true},            \
        {"node_type", EW_PARAM_TEXT, "Keep only the nodes whose `type` is one of these, and the edges among them.", \
         .list = true},                                                                                             \
        {"since", EW_PARAM_TIME, "Keep only the edges whose `time` is this or later."}, {                           \
        "until", EW_PARAM_TIME, "Keep only the edges whose `time` is before this."                                  \
    }

/* Those by themselves, ending with {0}. */
extern const ew_param ew_graph_filter_params[];

/* Refuses a filter that could not run on the graph's columns; those of answers.h too. It reads no row. */
ew_status ew_filters_check(ew_task *t, const ew_dataset *d, const json_t *params);

/* The part that the filters keep, which is `d` itself if there are none. Its columns may be only declared. For
 * `original`, see ew_graph_filter_apply(). */
ew_status ew_filters_apply(ew_task *t, const ew_dataset *d, const json_t *params, const ew_dataset **part,
                           const ew_node **original);
