/* Lists of nodes, such as cycles or cliques, that a parallel loop finds without knowing how many there will be. Each
 * slot appends to buffers of its own, and the lists are then joined in the order of the pieces that found them.
 *
 * There can be exponentially many, and filling the whole budget only to learn that would take long and crowd out other
 * jobs. So once the lists take a small share of it, the rest are only counted. If all would fit, the loop runs again.
 */
#pragma once

#include "core/base/buffer.h"
#include "core/graph/graph.h"

/* List i is nodes[offsets[i]] up to nodes[offsets[i + 1]]. */
typedef struct {
    size_t count;
    uint64_t *offsets;
    ew_node *nodes;
} ew_node_lists;

typedef struct {
    _Alignas(64) ew_buffer nodes; /* slots share no cache line */
    ew_buffer lengths;            /* a uint32_t for each list */
    size_t unreported;            /* bytes that the collector has not heard of */
    bool only_counts;
    struct ew_list_collector *collector;
} ew_list_writer;

/* Adds the lists of a piece to `writer`. It must find the same ones if it is called again. */
typedef ew_status ew_list_finder(void *context, ew_piece piece, ew_list_writer *writer);

/* Calls `find` for every piece, on ew_slots() slots, and reports progress.
 * Errors: EW_TOO_LARGE if the lists do not fit in the budget. */
ew_status ew_collect_lists(ew_task *t, ew_pieces pieces, ew_list_finder *find, void *context, ew_node_lists *lists);

/* Only for ew_add_list(). */
enum { EW_LIST_BYTES_PER_REPORT = 1 << 16 };
ew_status ew_report_lists(ew_list_writer *w);

/* Adds a list, and points *nodes at it for the caller to fill; or sets that to NULL if the list is only counted. */
static inline ew_status ew_add_list(ew_task *t, ew_list_writer *w, uint32_t length, ew_node **nodes) {
    size_t bytes = length * sizeof **nodes;
    w->unreported += 2 * bytes + sizeof length + sizeof(uint64_t); /* in the writer, and again when joined */
    if (w->unreported >= EW_LIST_BYTES_PER_REPORT)
        EW_TRY(ew_report_lists(w));
    *nodes = NULL;
    if (w->only_counts)
        return EW_OK;
    EW_TRY(ew_buffer_reserve(t, &w->nodes, bytes));
    *nodes = (ew_node *)w->nodes.data + w->nodes.size / sizeof **nodes;
    w->nodes.size += bytes;
    return ew_buffer_add(t, &w->lengths, &length, sizeof length);
}
