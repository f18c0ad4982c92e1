/* Lists of nodes, such as cycles or cliques, that a parallel loop finds without knowing how many there will be. Each
 * slot appends to buffers of its own, and the lists are then joined in the order of the pieces that found them. */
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
} ew_list_writer;

typedef struct {
    ew_pieces pieces;
    unsigned slots;
    ew_list_writer *writers;
    struct ew_piece_lists *found; /* for each piece */
} ew_list_collector;

ew_status ew_list_collector_open(ew_task *t, ew_pieces pieces, ew_list_collector *c);

/* A piece calls these before its first list and after its last. */
ew_list_writer *ew_begin_lists(const ew_list_collector *c, ew_piece piece);
void ew_end_lists(const ew_list_collector *c, ew_piece piece);

/* Adds a list, and points *nodes at it for the caller to fill. */
static inline ew_status ew_add_list(ew_task *t, ew_list_writer *w, uint32_t length, ew_node **nodes) {
    EW_TRY(ew_buffer_reserve(t, &w->nodes, length * sizeof **nodes));
    *nodes = (ew_node *)w->nodes.data + w->nodes.size / sizeof **nodes;
    w->nodes.size += length * sizeof **nodes;
    return ew_buffer_add(t, &w->lengths, &length, sizeof length);
}

/* Joins the lists once the loop has ended, and frees the collector. */
ew_status ew_join_lists(ew_task *t, ew_list_collector *c, ew_node_lists *lists);
