/* A graph through time: when each node appeared and when its label became known, and so what could be seen at any
 * moment. That moment is a *cut*, and it sees what is strictly earlier. Rows without a time are never seen. */
#pragma once

#include "core/learn/features/windows.h"

typedef struct {
    const ew_dataset *dataset;
    ew_edge_times edges;
    const double *appeared; /* for each node: the time of its first edge, or infinity */
    const double *labelled; /* for each node: its label's time, or NaN; labels from `until` on have infinity */
    double now;             /* `until`, or else just after the latest edge or label */
    bool whole_numbers;     /* all times are, so that "just after" is 1 later */
} ew_chronology;

/* `label_time` is a node column, or NULL if no label has a time. Dates and Unix times of any unit may be mixed.
 * Errors: EW_INVALID_INPUT if no edge has a time, or if only one of the two columns holds dates. */
ew_status ew_chronology_open(ew_task *t, const ew_dataset *d, const ew_column *label_time, const char *until,
                             ew_chronology *line);

/* The graph at a cut. It has only the nodes that had appeared, so not even their number tells of the future. */
typedef struct {
    ew_dataset dataset;
    const ew_node *original; /* each node's number in the whole graph, ascending */
    const double *times;     /* of its edges, which is also their column `time` */
    double cut, shift;       /* `times` are later than the true ones by `shift` */
} ew_past;

/* Its clock is set so that the cut falls on `clock`. Given the same clock, a time means the same at every cut. Some
 * node must have appeared. */
ew_status ew_past_at(ew_task *t, const ew_chronology *line, double cut, double clock, ew_past *past);
