/* Many files number their nodes and keep the names in the column `label`, and people then ask for a node by its name.
 */
#pragma once

#include "core/dataset/dataset.h"

/* For an error about an id that is no node: " Did you mean 'ID', which has that label?" if exactly one node has it, as
 * written or else in any case; otherwise "". The task owns it. Cost: a pass over the nodes. */
const char *ew_label_hint(ew_task *t, const ew_dataset *d, ew_text label);

/* Records EW_UNKNOWN_NODE, with that hint, for an id that the user gave in `parameter`. */
ew_status ew_fail_unknown_node(ew_task *t, const ew_dataset *d, const char *parameter, ew_text id);

/* The node with this id, or that error. `d` serves only for its labels, so it may be a later revision. */
static inline ew_status ew_node_require(ew_task *t, const ew_dataset *d, const ew_dictionary *index,
                                        const char *parameter, ew_text id, ew_node *node) {
    *node = ew_dictionary_find(index, id);
    return *node == EW_NONE ? ew_fail_unknown_node(t, d, parameter, id) : EW_OK;
}
