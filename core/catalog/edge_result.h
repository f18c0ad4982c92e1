/* Results with a row for each edge of the entry's view, or for some of them:
 *
 *     const uint64_t *entries;
 *     EW_TRY(ew_start_edge_result(t, in, NULL, out, &entries));
 *     return ew_add_entry_numbers(t, out, "score", entries, score_of_entry);
 *
 * A repeated pair has one row, and so has an undirected edge. Whatever the view's direction, a row names its ends as
 * the first of its stored edges does, and the rows come in the order of those. */
#pragma once

#include "core/catalog/catalog.h"

/* Gives an empty result its rows and the columns `source` and `target`. (*entries)[row] is the row's entry in
 * in->graph; of an undirected edge's two, the one that leads from `source` to `target`. If `keep` is not NULL, only
 * edges with keep[entry] get a row, so mark both entries of an undirected edge.
 * Cost: O(n + m). The list of all edges, 16 bytes for each, is remembered with the dataset. */
ew_status ew_start_edge_result(ew_task *t, const ew_input *in, const uint8_t *keep, ew_result *out,
                               const uint64_t **entries);

/* Each adds a column that holds values[entries[row]]: as numbers, booleans or integers. Numbers that are NULL are
 * all 1, as in a graph. */
ew_status ew_add_entry_numbers(ew_task *t, ew_result *out, const char *name, const uint64_t *entries,
                               const double *values);
ew_status ew_add_entry_flags(ew_task *t, ew_result *out, const char *name, const uint64_t *entries,
                             const uint8_t *values);
ew_status ew_add_entry_counts(ew_task *t, ew_result *out, const char *name, const uint64_t *entries,
                              const uint32_t *values);

/* Puts the sum of the result's last column, which holds such numbers, into the summary. */
ew_status ew_summarize_last_column(ew_task *t, ew_result *out, const char *key);

/* The first two of such an entry's `columns`. */
#define EW_EDGE_FIELDS                                           \
    {"source", "text", "The edge's source, as it is stored."}, { \
        "target", "text", "Its target."                          \
    }
