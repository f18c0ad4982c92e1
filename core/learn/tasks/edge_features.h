/* What a network knows of each entry of a graph: the sum of the features of the edge rows that it came from. Two
 * more columns may count the rows that come in from the neighbour, and those that go out to it.
 * Cost: linear in the entries and their features. */
#pragma once

#include "core/dataset/view.h"
#include "core/learn/recipe/table_features.h"

typedef struct {
    ew_table_encoding columns;
    bool directed; /* whether there are those two columns; an undirected edge then counts in both */
} ew_edge_encoding;

static inline size_t ew_edge_encoding_width(const ew_edge_encoding *encoding) {
    return encoding->columns.scaling.width + (encoding->directed ? 2 : 0);
}

/* Makes features[entries, width] for the undirected view `spec` of `d`. A row may hold a column more than once, and
 * then the values add up. Errors: those of ew_table_features(). */
ew_status ew_entry_features(ew_task *t, const ew_edge_encoding *encoding, const ew_dataset *d, ew_view_spec spec,
                            ew_sparse *features);

/* Give it a submodel of its own. */
ew_status ew_edge_encoding_save(ew_task *t, const ew_edge_encoding *encoding, ew_model m);
ew_status ew_edge_encoding_load(ew_task *t, ew_model m, ew_edge_encoding *encoding);
