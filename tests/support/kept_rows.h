#pragma once

#include "core/dataset/dataset.h"

/* The oracle of filters. It adds a column `lot`, of seeded numbers from 0 to 9, to each table of `d`. The result is a
 * dataset made afresh of just the rows whose lot is at least so high, less the nodes and edges that go with others. */
ew_dataset *draw_lots(ew_task *t, ew_dataset *d, uint64_t seed, int for_nodes, int for_edges, int for_members);
