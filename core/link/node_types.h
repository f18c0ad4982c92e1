/* The kinds of node, by the node column `type`, and which of them the edges join. A link is possible only between such
 * kinds. */
#pragma once

#include "core/dataset/view.h"

/* The node column `type`, loaded. *found is false if there is none, or it holds vectors. */
ew_status ew_type_column(ew_task *t, const ew_dataset *d, ew_column *c, bool *found);

/* A cell of that column as text, which is empty for null. A number is written into `room`. */
enum { EW_TYPE_NAME_ROOM = 32 };
ew_text ew_node_type_name(const ew_column *c, ew_node u, char room[EW_TYPE_NAME_ROOM]);

typedef struct {
    const uint32_t *of; /* [n]: the number of each node's type; NULL if there is no such column */
    ew_strings names;   /* in the order of their first nodes */
} ew_node_types;

/* Cost: O(n). */
ew_status ew_node_types_of(ew_task *t, const ew_dataset *d, ew_node_types *types);

/* The number of the type that `parameter` names. Errors: EW_INVALID_PARAMETER, listing the types there are. */
ew_status ew_node_type_require(ew_task *t, const ew_node_types *types, const char *parameter, const char *name,
                               uint32_t *type);

/* A 1 for each node of that type; NULL if `name` is. Errors: the same. */
ew_status ew_nodes_of_type(ew_task *t, const ew_dataset *d, const char *parameter, const char *name,
                           const uint8_t **mask);

typedef struct {
    const uint32_t *of; /* [n]: each node's type, below joined.n; NULL if there is no such column. No type is one too */
    ew_graph joined;    /* of types, undirected: it has an edge or a loop where some edge joins two nodes of theirs */
    bool unlike;        /* there are edges, and none joins two nodes of one type */
} ew_link_types;

/* Remembered with the dataset. Cost: O(n + m). */
ew_status ew_link_types_of(ew_task *t, const ew_dataset *d, const ew_link_types **types);

static inline bool ew_link_possible(const ew_link_types *types, ew_node u, ew_node v) {
    return !types->of || ew_has_edge(&types->joined, types->of[u], types->of[v]);
}
