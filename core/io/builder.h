/* A builder is a graph while it is being read. Every reader streams into one, so that ids, types, limits, weights,
 * direction and mirroring follow the same rules, with the same messages, in every format.
 *
 * A reader keeps `line` up to date, for it goes into errors, and tells what it skips or assumes with ew_note(). All
 * text that it passes is UTF-8, and is copied. Errors: EW_INVALID_INPUT; EW_TOO_LARGE past a limit. */
#pragma once

#include "core/dataset/dataset.h"
#include "core/io/ends.h"
#include "core/io/ids.h"
#include "core/table/cells.h"

typedef enum { EW_EDGES, EW_NODES, EW_MEMBERS, EW_TABLES } ew_table_id;
typedef enum { EW_SOURCE, EW_TARGET } ew_side;
typedef enum { EW_UNSAID, EW_NO, EW_YES } ew_choice;

/* How to read a file, as the request's parameters of the same names say; NULL or 0 for what they leave open. */
typedef struct {
    const char *format, *encoding, *sheet;
    ew_choice directed, mirrored, header;
    char delimiter; /* a space stands for any run of blanks */
    char decimal;
    ew_names types; /* each is COLUMN:TYPE */
    const char *time_format;
    const char *source, *target, *weight, *time, *node, *member;
    const char *source_type, *target_type, *node_type;
} ew_read_options;

typedef struct {
    ew_dictionary names;
    ew_buffer cells; /* an ew_cells for each name */
} ew_builder_table;

/* The header of a delimited table of edges. It has no names if there is none. */
typedef struct {
    ew_names names;
    size_t ends[2];
} ew_edge_header;

/* What a reader counts as it goes. */
typedef struct {
    uint64_t rows; /* of a table, or entries of a matrix */
    uint64_t comments, repeated_headers;
} ew_read_counts;

typedef struct ew_builder {
    /* Set by whoever starts the reading. */
    ew_table_id into;        /* the table that the file was sent to; a whole graph counts as EW_EDGES */
    ew_read_options options; /* what the request says */
    const ew_dataset
        *graph; /* the one that is being changed, perhaps without its edge rows and untyped edge columns; or NULL */
    ew_read_options earlier;    /* how its earlier files for this table were read */
    ew_read_options told;       /* the part of that which their requests said, and that was not guessed */
    ew_edge_header last_header; /* among those files */
    ew_ends ends;               /* only its spool, if long lists of edges are to go there */
    bool updates;               /* its edges set cells of the graph's, and are not appended */

    /* Set by the reader. */
    ew_edge_header header;
    uint64_t line;
    uint64_t totals_line; /* of a row without an id, which must prove to hold the totals of the others; or 0 */
    ew_read_counts counts;
    ew_buffer listed;          /* an ew_node for each entry in the file's list of nodes */
    ew_choice directed;        /* what the file declares for edges that do not say so themselves */
    bool unless_mirrored;      /* that is only a hint, which fails if every edge is listed both ways */
    bool symmetric;            /* each entry stands for both directions, even under directed=true */
    bool commas;               /* a comma in a number may be a decimal mark */
    ew_read_options used;      /* what it chose; the builder fills in the rest */
    ew_column matrix;          /* of a matrix sent to EW_NODES: EW_FIXED or EW_SPARSE, of EW_F32 or EW_F64 */
    size_t matrix_rows;        /* and its height */
    size_t edges, records;     /* counted by the builder: edges so far; once finished, the rows that the file held */
    const char *weight, *time; /* the names of the columns that it found for these, if it has looked itself */

    /* The builder's own. */
    ew_ids node_ids;
    ew_dictionary member_ids;
    ew_buffer directions; /* an ew_choice, in a byte, for each edge up to the last that has its own */
    ew_buffer membership; /* 1 + the member of each node, or 0 */
    uint32_t within;      /* 1 + the member that ids are local to, or 0 */
    ew_buffer sides;      /* for each node, the name of the type that its side gives it, or NULL */
    ew_buffer id;
    ew_builder_table tables[EW_TABLES];

    /* If this is the builder of one chunk (chunks.h): that of the file, and the mentions that stand for nodes. */
    const struct ew_builder *whole;
    ew_mentions mentions;
} ew_builder;

/* Refuses the file at the line being read. */
#define ew_refuse(t, builder, ...) ew_fail_line(t, EW_INVALID_INPUT, (builder)->line, __VA_ARGS__)

static inline const ew_strings *ew_builder_ids(const ew_builder *builder) {
    return &builder->node_ids.all.strings;
}

/* Fails in the builder of a chunk, which is then read again into that of the file. */
static inline ew_status ew_builder_require_whole(ew_task *t, const ew_builder *builder) {
    return builder->whole ? ew_fail(t, EW_INTERNAL, "This chunk cannot be read by itself.") : EW_OK;
}

/* The node with this id, which is added if it is new. An id is never empty, and has at most EW_MAX_ID_LENGTH bytes. */
ew_status ew_builder_node(ew_task *t, ew_builder *builder, ew_text id, ew_node *node);

/* The same for one end of an edge. If the graph has two sides, the id gets its side's prefix and the node its type. */
ew_status ew_builder_end(ew_task *t, ew_builder *builder, ew_side side, ew_text id, ew_node *node);

/* Says that sources and targets are different things: `left` and `right`, unless the request names them. */
void ew_builder_two_sides(ew_builder *builder);

/* Gives a node the type of its side, unless it was added before the last that has one. */
ew_status ew_builder_set_side(ew_task *t, ew_builder *builder, ew_node node, const char *type);

/* The type of the nodes on one side, or NULL. */
const char *ew_builder_side_type(const ew_builder *builder, ew_side side);

/* Adds an edge, whose row is then builder->edges - 1. ew_builder_link() finds its ends with ew_builder_end(). */
ew_status ew_builder_edge(ew_task *t, ew_builder *builder, ew_node source, ew_node target);
ew_status ew_builder_link(ew_task *t, ew_builder *builder, ew_text source, ew_text target);

/* Gives one edge a direction of its own. */
ew_status ew_builder_direct(ew_task *t, ew_builder *builder, size_t edge, bool directed);

/* The member with this id, which is added if it is new; and putting a node in it. */
ew_status ew_builder_member(ew_task *t, ew_builder *builder, ew_text id, uint32_t *member);
ew_status ew_builder_join(ew_task *t, ew_builder *builder, ew_node node, uint32_t member);

/* Whether the node is in no other member. */
bool ew_builder_may_join(const ew_builder *builder, ew_node node, uint32_t member);

/* From here on node ids are local to `member`: they are stored as "member/id", and join it. EW_NONE ends that. */
static inline void ew_builder_enter(ew_builder *builder, uint32_t member) {
    builder->within = member + 1;
}

/* The number of the attribute column of this name, which is added if it is new. Its type is `kind` or, if that is
 * unknown, what its cells show. The edge column `weight` or `value` gives the weights. A name that the table needs for
 * itself, such as `source`, is changed at the end, with a note. */
ew_status ew_builder_column(ew_task *t, ew_builder *builder, ew_table_id table, ew_text name, ew_kind kind,
                            uint32_t *column);

static inline ew_cells *ew_builder_cells(const ew_builder *builder, ew_table_id table, uint32_t column) {
    return (ew_cells *)builder->tables[table].cells.data + column;
}

/* Each of the next four sets a cell, in place of what it held. `row` is an edge, node or member, in any order; it
 * need not exist until the end. A cell that is never set is null.
 *
 * A cell as the file writes it: `4`, `0.5`, `true`, `2021-03-04`, `red`. An empty one is null. */
static inline ew_status ew_builder_cell(ew_task *t, ew_builder *builder, ew_table_id table, uint32_t column, size_t row,
                                        ew_text text) {
    return ew_cells_set(t, ew_builder_cells(builder, table, column), row, text, builder->line);
}

/* A cell that the file marks as a string: it may be a date, but "4" is text, unless it is a weight. */
static inline ew_status ew_builder_string(ew_task *t, ew_builder *builder, ew_table_id table, uint32_t column,
                                          size_t row, ew_text text) {
    ew_builder_cells(builder, table, column)->quoted |= text.length > 0;
    return ew_builder_cell(t, builder, table, column, row, text);
}

static inline ew_status ew_builder_number(ew_task *t, ew_builder *builder, ew_table_id table, uint32_t column,
                                          size_t row, double number) {
    return ew_cells_set_number(t, ew_builder_cells(builder, table, column), row, number, builder->line);
}

/* Vectors of one length make a matrix, and others a ragged column. Among cells of other kinds they become text. */
static inline ew_status ew_builder_vector(ew_task *t, ew_builder *builder, ew_table_id table, uint32_t column,
                                          size_t row, const double *numbers, size_t count) {
    return ew_cells_set_vector(t, ew_builder_cells(builder, table, column), row, numbers, count);
}

/* ew_builder_cell() for the column of this name, which is added if it is new. */
ew_status ew_builder_named_cell(ew_task *t, ew_builder *builder, ew_table_id table, ew_text name, size_t row,
                                ew_text text);

/* Infers types, weights, direction and mirroring, completes builder->used, and makes the dataset out of the builder's
 * own memory; ends that went to the spool are only declared. Errors: EW_INVALID_INPUT for a file without nodes or a
 * cell that does not fit; EW_AMBIGUOUS_INPUT for weights that are nearly mirrored; EW_INVALID_PARAMETER for a column
 * that the options name and the file lacks. */
ew_status ew_builder_finish(ew_task *t, ew_builder *builder, ew_dataset *dataset);
