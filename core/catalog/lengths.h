/* The parameter `length`, which the entries that measure paths share. */
#pragma once

#include "core/catalog/args.h"

#define EW_LENGTH_PARAM \
    { "length", EW_PARAM_EDGE_COLUMN, "An edge column of distances, none below zero. Without it, paths count hops." }

/* Leaves a note if no `length` was given, though the graph has weights or a column of that name. */
ew_status ew_note_hops(ew_task *t, const ew_dataset *d, const json_t *params);

/* The length of each stored edge, of any sign, from that column. The edges' ends must be loaded. It is remembered. */
ew_status ew_signed_lengths(ew_task *t, const ew_dataset *d, const char *name, const double **lengths);
