/* What the parameters of a request to remove stand for. */
#pragma once

#include "core/catalog/json.h"
#include "core/dataset/change.h"

/* The rows that `nodes`, `edges`, `members` and `matching` name. *any is false if none of those is given.
 * Errors, of both: EW_INVALID_PARAMETER, EW_UNKNOWN_NODE. */
ew_status ew_read_removal(ew_task *t, const json_t *args, const ew_dataset *d, ew_removal *removal, bool *any);

/* Takes the columns that `columns` names out of the dataset. *any is false if it names none. */
ew_status ew_remove_columns(ew_task *t, const json_t *args, ew_dataset *d, bool *any);
