/* Changing a graph: adding edges, adding or updating nodes and members, and removing. */
#include "server/http/filtering.h"
#include "server/http/graphs.h"
#include "server/http/reading.h"

#define CLEAR_PARAM                                                                                     \
    {                                                                                                   \
        "clear", EW_PARAM_BOOL, "Rows that the file or result lacks lose their values in its columns.", \
            .default_value = "false"                                                                    \
    }

static const ew_param edge_params[] = {{"update", EW_PARAM_BOOL,
                                        "Set columns of the edges that the graph has, by pair, and add none.",
                                        .default_value = "false"},
                                       CLEAR_PARAM,
                                       {0}};

static const ew_param member_params[] = {CLEAR_PARAM, {0}};

static const ew_param node_params[] = {
    CLEAR_PARAM,
    {"node_type", EW_PARAM_TEXT, "The type of these nodes, whose ids are then TYPE/id."},
    {"column", EW_PARAM_TEXT, "The vector column that a matrix becomes.", "features"},
    {"rows", EW_PARAM_TEXT, "What the rows of a matrix follow: the ids, from 0 or 1, or the node table.", "ids",
     .choices = "ids|table"},
    {0}};

static const ew_param remove_params[] = {
    {"nodes", EW_PARAM_NODE, "The nodes to remove, with their edges.", .list = true, .may_be_empty = true},
    {"edges", EW_PARAM_PAIRS, "The pairs whose edges to remove, as [[source, target]].", .may_be_empty = true},
    {"members", EW_PARAM_NODE, "The members to remove, with their nodes.", .list = true, .may_be_empty = true},
    {"matching", EW_PARAM_OBJECT,
     "SQLite expressions under `nodes`, `edges` or `members`. Rows go where they are true."},
    {"columns", EW_PARAM_OBJECT, "Lists of the columns to remove, under `nodes`, `edges` or `members`."},
    {0}};

static ew_status add_file(ew_task *t, ew_request *r, ew_table_id into) {
    ew_graph_write write = ew_graph_write_of(r);
    ew_written written;
    EW_TRY(ew_find_stand_in(t, r, &write));
    EW_TRY(ew_add_to_graph(t, &write, into, &written));
    return ew_reply_written(r, written);
}

static ew_status add_edges(ew_task *t, ew_request *r) {
    return add_file(t, r, EW_EDGES);
}

static ew_status add_nodes(ew_task *t, ew_request *r) {
    return add_file(t, r, EW_NODES);
}

static ew_status add_members(ew_task *t, ew_request *r) {
    return add_file(t, r, EW_MEMBERS);
}

static ew_status remove_parts(ew_task *t, ew_request *r) {
    ew_graph_write write = ew_graph_write_of(r);
    ew_written written;
    ew_begin_filtering(r);
    EW_TRY(ew_end_filtering(r, ew_remove_from_graph(t, &write, &written)));
    return ew_reply_written(r, written);
}

EW_ROUTES(changes) = {
    {"POST", "/v1/graphs/{name}/edges", add_edges, EW_NEEDS_WRITE, EW_FILE_BODY,
     .params = {ew_file_params, ew_edge_file_params, edge_params}},
    {"POST", "/v1/graphs/{name}/nodes", add_nodes, EW_NEEDS_WRITE, EW_FILE_BODY,
     .params = {ew_file_params, node_params}},
    {"POST", "/v1/graphs/{name}/members", add_members, EW_NEEDS_WRITE, EW_FILE_BODY,
     .params = {ew_file_params, member_params}},
    {"POST", "/v1/graphs/{name}/remove", remove_parts, EW_NEEDS_WRITE, EW_JSON_BODY, .params = {remove_params}},
    {0},
};
