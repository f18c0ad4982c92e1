/* What a result was made from, through any number of jobs and feature lists. It is a JSON object:
 *
 *     "read": {"age": true}                                      the node columns that were read
 *     "read_edges", "read_members"                               the same for the columns of those tables
 *     "named": [{"parameter": "sources", "nodes": ["a", "b"]}]   the nodes that parameters named
 *     "arbitrary": "leiden"                                      an algorithm whose arbitrary numbers it rests on
 *     "local": "fastrp"                                          one whose numbers compare only within a graph
 *
 * Whoever takes the result as a feature can then tell whether it has seen labels, and whether it may be made again. */
#pragma once

#include "core/catalog/args.h"

ew_status ew_record_column(ew_task *t, json_t *provenance, const char *name);
bool ew_has_read(const json_t *provenance, const char *column);

/* The same two for a column of the kind EW_PARAM_NODE_COLUMN, EW_PARAM_EDGE_COLUMN or EW_PARAM_MEMBER_COLUMN. */
ew_status ew_record_column_in(ew_task *t, json_t *provenance, ew_param_type kind, const char *name);
bool ew_has_read_in(const json_t *provenance, ew_param_type kind, const char *column);

/* Adds all that `source` records. */
ew_status ew_record_provenance(ew_task *t, json_t *provenance, const json_t *source);

/* Adds what a run of the algorithm with these parameters takes in directly, for use as a feature of the job `in`. */
ew_status ew_record_run(ew_task *t, json_t *provenance, const ew_input *in, const ew_algorithm *algorithm,
                        json_t *params);

/* The algorithm whose arbitrary numbers it rests on, or NULL. */
const char *ew_arbitrary_source(const json_t *provenance);

/* Numbers that follow from the nodes' ids can be made again on a later revision, but mean nothing on another graph. */
ew_status ew_record_local_source(ew_task *t, json_t *provenance, const char *algorithm);
const char *ew_local_source(const json_t *provenance);
