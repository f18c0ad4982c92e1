/* An item of a feature list is a node column, an algorithm's name, {"algorithm", "params"} or {"job"}, and brings
 * columns. An algorithm runs on the job's graph, and inherits its seed, direction and weight. A job is joined by id. */
#pragma once

#include "core/catalog/provenance.h"

/* The item that stands for log degree, PageRank, clustering and core number. */
#define EW_STRUCTURE "structure"

/* The item that stands for the automatic features; see auto_item.h. */
#define EW_AUTO "auto"

typedef struct {
    const char *name; /* the column's, or that of the algorithm that made the columns */
    ew_table table;   /* as they came, without `node`, and with a row for each node of in->dataset */
    json_t *provenance;
    const uint8_t *untrained; /* from ew_feature_columns(): 1 for each node whose embedding is random; may be NULL */
} ew_feature;

/* Whether it gives a row for each node: always, or with by=node, which an item then implies. */
bool ew_can_be_feature(const ew_algorithm *algorithm);

/* The columns of one item, and what they were made from. */
ew_status ew_feature_columns(ew_task *t, const ew_input *in, json_t *item, ew_feature *feature);

/* Runs an algorithm as a step of the job `in`, whose seed, direction and weight it inherits. */
ew_status ew_run_inline(ew_task *t, const ew_input *in, const ew_algorithm *algorithm, json_t *given, ew_result *result,
                        json_t **used);

/* Whether an item or a list of them, or any list inside them, takes columns from a job or starts from one. */
bool ew_names_a_job(json_t *value);

/* Whether an item of the form {"algorithm", "params"} may depend on more than its job's nodes, edges and weights. */
bool ew_item_reads_columns(const json_t *item);
