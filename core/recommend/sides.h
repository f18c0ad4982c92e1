/* Which nodes are the users, and which the items.
 *
 * With a node column `type`, the users are by default of the commonest type among the edges' sources, and the items of
 * the commonest type that those edges lead to. Between two types an edge counts whichever way it runs. Without that
 * column, the sources are the users and the targets the items; if some node is both, the graph is one-sided,
 * unless its degrees show two kinds of thing whose ids merely overlap. */
#pragma once

#include "core/dataset/view.h"

typedef struct {
    const char *source_type, *target_type; /* NULL if there is no such column, and "" for the nodes without a type */
    bool one_sided;                        /* the items are users too */
    bool both_ways;                        /* an edge also gives its source to its target */
    const uint8_t *is_user;                /* [n] */
    const ew_node *items;                  /* ascending */
    uint32_t item_count;
} ew_sides;

/* The caller sets the two types, or leaves them NULL. Errors: EW_INVALID_PARAMETER for a type that no node has, and
 * EW_INVALID_INPUT if no edge joins a user to an item. Cost: O(n + m). */
ew_status ew_find_sides(ew_task *t, const ew_dataset *d, ew_direction direction, ew_sides *sides);
