/* Results with a row for each of some lists of nodes, which may be exponentially many. */
#pragma once

#include "core/catalog/catalog.h"
#include "core/graph/node_lists.h"

/* Gives an empty result its rows, with the lists in the column `name` and their lengths in `length_name`. */
ew_status ew_start_list_result(ew_task *t, const ew_node_lists *lists, const char *name, const char *length_name,
                               ew_result *out);

/* Returns `status`. If that is EW_TOO_LARGE, the error instead blames `parameter`, and says that there are too many
 * `things` and what to do. */
ew_status ew_blame_bound(ew_task *t, ew_status status, const char *parameter, const char *things, const char *advice);
