/* Reads a node column as a partition: nodes with equal cells belong together. */
#pragma once

#include "core/catalog/args.h"

/* (*first)[u] is the first node whose cell equals u's, or EW_NONE if that is empty. Both are NULL if the parameter
 * names no column. Errors: EW_INVALID_PARAMETER for a column of vectors or lists. Cost: O(n). */
ew_status ew_arg_node_groups(ew_task *t, const ew_input *in, const char *name, const ew_column **column,
                             ew_node **first);

/* Adds the cells of that column at some nodes, one for each row of the result, and null for EW_NO_ROW. */
ew_status ew_add_group_names(ew_task *t, ew_result *out, const char *name, const ew_column *column,
                             const size_t *nodes);
