/* The nodes, edges and members of a JSON file, one value at a time. read_json.c finds the lists that hold them.
 *
 * An edge may name its ends by id, by name or by position, and may come before the nodes. So ends are only gathered
 * at first, and are resolved once the whole graph has been seen. */
#pragma once

#include "core/io/builder.h"
#include "core/io/json/token_queue.h"

typedef struct {
    ew_token_queue tokens;
    ew_builder *builder;
    ew_choice implied; /* the direction that goes with the dialect, if the file declares none */
    bool rows_checked; /* see json_rows.h */
    ew_buffer properties;

    ew_buffer setters[EW_TABLES]; /* for each column, the last object that set it, counted from 1 */
    uint64_t objects;
    ew_printer formatted;
    ew_buffer name, numbers;
} ew_json_file;

/* The whole graph, or one member. It starts as {file, task}; the task holds only this, and can close afterwards. */
typedef struct {
    ew_json_file *file;
    ew_task *scratch;
    ew_ids ids;            /* of the nodes and the ends alike */
    ew_buffer nodes;       /* a uint32_t for each listed node: its id */
    ew_buffer ends;        /* two for each edge that is not yet in the builder */
    ew_mentions last_ends; /* those that follow, whose ids have not been looked up */
    ew_dictionary names;
    ew_buffer named; /* a uint32_t for each name of a node without an id: its position, or EW_NONE if two share it */
    bool mixed_rows; /* nodes stand among the edges */
    bool wrapped;    /* its lists stand within "graph" or "graphs", as the JSON Graph Format has them */
    bool positional, numeric_ids, text_ends, links; /* the last: the list is called "links", as d3 calls it */
} ew_json_graph;

/* Each takes a whole value. `id` and `source` may be NULL; they give what the value's place in the file says. */
ew_status ew_json_add_node(ew_task *t, ew_json_graph *g, const ew_queued_token *value, const ew_queued_token *id);
ew_status ew_json_add_edge(ew_task *t, ew_json_graph *g, const ew_queued_token *value, const uint32_t *source);
ew_status ew_json_add_member(ew_task *t, ew_json_file *f, const ew_queued_token *value, uint32_t *member);

/* An edge that is a row of a table. As in CSV it may name its member, and its ids are then local to that. */
ew_status ew_json_add_edge_row(ew_task *t, ew_json_graph *g, const ew_queued_token *value);

/* Whether a row among edges is a node. Cytoscape and Neo4j's APOC mix the two. */
bool ew_json_is_node(const ew_json_file *f, const ew_queued_token *value);

/* Resolves the ends of the edges so far, and adds those edges to the builder. */
ew_status ew_json_flush_edges(ew_task *t, ew_json_graph *g);

/* Sets one cell; and all that an object holds, but for the values listed in `used`, which may be NULL there. */
typedef struct {
    ew_table_id table;
    size_t row;
    const ew_queued_token *used[4];
    const ew_queued_token *type; /* a value that goes to the column `type`, whatever its key; or NULL */
} ew_json_row;

ew_status ew_json_set_cell(ew_task *t, ew_json_file *f, const ew_json_row *row, ew_text name,
                           const ew_queued_token *value);
ew_status ew_json_set_cells(ew_task *t, ew_json_file *f, const ew_json_row *row, const ew_queued_token *object);
