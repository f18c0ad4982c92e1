/* A column that results wrote into a graph keeps their provenance (provenance.h), and whatever reads the column takes
 * that on. So a label cannot come back as a feature by way of the graph. */
#pragma once

#include "core/catalog/provenance.h"

/* What the columns that a result writes are to keep: a line of JSON, or NULL if it read no column and named no node.
 * `now` is the result's graph, of which only the names of the node columns are needed. */
ew_status ew_provenance_of_writes(ew_task *t, const ew_result *result, const ew_dataset *now, const char **line);

/* Adds what a column was made from, if results wrote it. */
ew_status ew_record_origins(ew_task *t, json_t *provenance, const ew_column *c);

/* The same for each node column that `provenance` has as read; and for those, and each other column that the run's
 * parameters and filters name. */
ew_status ew_record_origins_of_read(ew_task *t, json_t *provenance, const ew_dataset *d);
ew_status ew_record_origins_of_run(ew_task *t, json_t *provenance, const ew_input *in);

/* Refuses to learn `label`, a column of `table`, if a column that the task reads outside of a feature list was made
 * from it. Errors: EW_INVALID_PARAMETER. */
ew_status ew_refuse_copies_of_label(ew_task *t, const ew_input *in, const ew_table *table, const ew_column *label);
