/* Vectors go to SQL as JSON arrays. This reads those that come back as they were written. */
#pragma once

#include "core/dataset/dataset.h"

/* Makes a column of the type and shape of `like`, with a row for each text. If some text is not what such a row prints
 * as, `read` is left as it is. */
ew_status ew_sql_read_vectors(ew_task *t, const ew_dataset *d, const ew_column *like, const ew_strings *texts,
                              ew_column *read);
