/* Classifies edges, such as payments, each from its own columns and from what came before it. The labelled edges are
 * split by time: the earliest train, the next validate and the latest test. Labels that are pending when the test
 * period begins neither train nor validate.
 *
 *     ew_edge_task_open();  ew_edge_task_fit();  ew_stored_edge_logits();  ew_classification_finish()
 *
 * Cost: O(m log degree) for the features. The fit takes a bounded sample of the edges. */
#pragma once

#include "core/learn/tasks/classification.h"
#include "core/learn/tasks/edge_model.h"

typedef struct {
    const ew_column *time, *label;
    ew_table own; /* the weight and the other columns to learn from */
    bool unlabeled_negative;
    const char *label_delay; /* spans, as ew_read_span() reads them */
    ew_names windows;        /* none has them chosen from the training edges' times */
    double train;
    const char *positive;
    bool balanced;
    uint64_t seed;
} ew_edge_task_options;

typedef struct {
    ew_dataset dataset; /* with only the edge columns that are read, all loaded */
    ew_classification classification;
    ew_edge_model model;
} ew_edge_task;

/* Splits the edges, and settles which features they get. The options' columns are loaded.
 * Errors: those of ew_classification_open(), ew_fill_unlabeled() and ew_read_span(); EW_INVALID_INPUT if the labelled
 * edges have no two different times. */
ew_status ew_edge_task_open(ew_task *t, const ew_dataset *d, const ew_edge_task_options *options, ew_edge_task *task);

/* Completes task->model. `candidates` are some of ew_edge_candidates, and *sample holds the features of the edges that
 * they were fitted to and judged on. */
ew_status ew_edge_task_fit(ew_task *t, const ew_edge_task_options *options, const ew_candidate *candidates,
                           unsigned count, ew_edge_task *task, ew_candidate_reports *reports, ew_block_store **sample);
