/* The features of a network on nodes. */
#pragma once

#include "core/catalog/feature_list.h"

/* As ew_features_fit() on the parameter `features`. Its default is the vector column `features`; or else the item
 * `auto`, and `fastrp` too if a linear model clearly gains by it on the validation nodes. The neighbours' labels are
 * never taken unasked, for one layer would hand a training node its own label back. */
ew_status ew_network_features_fit(ew_task *t, const ew_input *in, const ew_target *target, ew_result *out,
                                  ew_features *x);
