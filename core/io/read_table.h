/* A table that is in memory, such as a result, read in place of a file. Its columns keep their types, and only ids
 * become text. The rules for names, weights and mirrored edges are those of files, where they apply. */
#pragma once

#include "core/io/builder.h"

/* The columns to take, each as NAME or NAME:NEW_NAME. With none listed, it takes all but `label` and `split`.
 *
 * Of the builder, only `into`, `options`, `graph`, `updates` and `directed` are read, and `used` and `records` are set.
 * The dataset shares the table's arrays, but for its ids. Cost: linear in the rows.
 * Errors: EW_INVALID_PARAMETER for a column that is missing or whose name is taken; EW_INVALID_INPUT for a row without
 * an id, and for two rows about one node or member. */
ew_status ew_read_table(ew_task *t, const ew_table *table, ew_names columns, ew_builder *builder, ew_dataset *dataset);
