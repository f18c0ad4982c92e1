/* The parameter `edges` of `predict`: rows that are not stored yet, as a list of objects such as
 * {"source": "a", "target": "b", "time": "2025-06-01T12:00:00Z", "amount": 950}. */
#pragma once

#include "core/catalog/args.h"

/* Makes a table with the columns of the graph's edges, each read as an append would read it. `source` and `target` are
 * text, with the same strings, and need not be nodes of the graph.
 * Errors: EW_INVALID_PARAMETER for an edge that lacks an end or names no column; EW_INVALID_INPUT for a cell of the
 * wrong kind. */
ew_status ew_arg_new_edges(ew_task *t, const ew_input *in, ew_table *edges);
