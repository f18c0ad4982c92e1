/* Labels of which only the positives are known, as in a list of reported frauds. */
#pragma once

#include "core/table/table.h"

/* Whether a cell of text names no class: it is null, or holds only spaces. */
bool ew_is_unlabeled(const ew_column *text, size_t row);

/* Makes a copy of a loaded label column whose empty cells hold the negative class, and settles *positive, which is the
 * name of the positive class or NULL.
 *
 * The column has one class, which is positive, or two. Of those the positive is *positive, or else `1` or `true`, or
 * else the rarer. A negative class that the column lacks is `false` or 0, or in text `negative`.
 * Errors: EW_INVALID_INPUT for no class or more than two, and EW_INVALID_PARAMETER for `positive`. */
ew_status ew_fill_unlabeled(ew_task *t, const ew_column *label, size_t rows, const char **positive, ew_column *filled);
