/* A table of figures, such as those of a node's or an edge's past, as a block of features. Cost: linear. */
#pragma once

#include "core/learn/features/feature_block.h"
#include "core/learn/features/scaling.h"

/* The columns hold one EW_F32 a row, which is NaN where unknown. With a NULL `scaling` they stay as they are, which
 * suits trees. */
ew_status ew_block_of_floats(ew_task *t, const ew_table *table, const ew_scaling *scaling, ew_feature_block *block);
