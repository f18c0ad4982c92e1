/* The items of a list whose parameter has `whole_results`. They are those of a feature list (feature_items.h), but any
 * algorithm or job will do, and it brings its table as it is. */
#pragma once

#include "core/catalog/args.h"

/* Its "as", or else the name of its job, algorithm or column. */
const char *ew_item_name(const json_t *item);

/* A result with the item's table and the dataset of its ids. What it was made from is added to `provenance`. */
ew_status ew_item_result(ew_task *t, const ew_input *in, json_t *item, json_t *provenance, const ew_result **result);
