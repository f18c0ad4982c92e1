/* Replying with a table: every route that does takes the same parameters, and offers the same formats. */
#pragma once

#include "server/http/request.h"

extern const ew_param ew_table_params[];

/* Whether the request names any columns, which may then be the graph's. */
bool ew_names_columns(const ew_request *r);

/* Marks the rows that pass the request's filters, `candidate_filter` too, for a route that must filter before it cuts.
 */
ew_status ew_rows_passing(ew_request *r, const ew_dataset *d, const ew_table *table, uint8_t **passed);

/* Tags the reply beforehand, for a route that makes a table of its own from a result and the graph's columns. */
ew_status ew_tag_derived_table(ew_request *r, const ew_result *result);

/* `table` is one of the dataset's, or was computed on it. If it is a job's, or comes from one, `result` gives the
 * job's id, summary and notes; else it is NULL. If `d` has only ids, as a finished job's does, the node and member
 * columns that the request names come from its graph as that is now. */
ew_status ew_reply_table(ew_request *r, const ew_dataset *d, const ew_table *table, const ew_result *result);
