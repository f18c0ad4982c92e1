/* The relations (core/gnn/relations.h) that a network tells apart, found in a dataset's edge rows. */
#pragma once

#include "core/dataset/view.h"
#include "core/gnn/network.h"

/* The commonest values of the edge column `type`, at most EW_MAX_EDGE_TYPES; none if there is no such column. An empty
 * cell is the type "". Rarer types are left out, with a note. */
ew_status ew_choose_edge_types(ew_task *t, const ew_dataset *d, ew_strings *types);

/* The relations of the design for each entry of the undirected view `spec`, which are remembered with the dataset. The
 * relation of a row is its type's place in design->edge_types; a design that is `directed` has twice that place for
 * the row's source, and one more for its target. A row of another type has no relation. If the dataset or `direction`
 * gives rows no direction, each counts both ways.
 * Errors: EW_INVALID_INPUT if the design has types and the edges have none. Cost: O(edge rows). */
ew_status ew_entry_relations_of(ew_task *t, const ew_dataset *d, ew_view_spec spec, ew_direction direction,
                                const ew_architecture *design, const ew_entry_relations **relations);
