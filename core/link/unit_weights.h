/* A weighted graph, prepared for the cosines of its nodes. Each node's weights are scaled to a vector of length 1, so
 * that the cosine of u and v is the sum, over their common neighbours a, of the entries (a, u) times (a, v).
 * Cost: O(m), remembered with the view. */
#pragma once

#include "core/dataset/view.h"

typedef struct {
    const double *values;     /* for the entry (a, v): the weight over the length of v's weights */
    const double *mirrored;   /* for the entry (v, a): the same */
    const uint32_t *by_value; /* for each row, the places of its entries, from the highest value down */
} ew_unit_weights;

/* The view must be undirected, and have weights. */
ew_status ew_unit_weights_of(ew_task *t, const ew_dataset *d, ew_view_spec spec, const ew_unit_weights **weights);
