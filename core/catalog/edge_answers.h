/* What `predict` gives for a model of edges: their classes, the reasons for those, or their features. */
#pragma once

#include "core/catalog/args.h"

/* Gives an empty result a row for each of the edges, with the columns `source`, `target` and `time`. */
ew_status ew_start_dated_edge_rows(ew_task *t, const ew_table *edges, const char *time, ew_result *out);

/* The entry's apply(). It answers for `edges`; or else for the stored edges at the nodes that are asked for, or all. */
ew_status ew_apply_edge_model(ew_task *t, const ew_input *in, const ew_result *trained, ew_result *out);
