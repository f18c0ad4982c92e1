/* Writing a table, in each of its formats. A writer that refuses a table does so before it writes anything. */
#pragma once

#include "core/dataset/selection.h"
#include "core/io/print.h"

/* Some rows, and what stands around them. */
typedef struct {
    ew_selection selection;
    const char *job;        /* its id, or NULL */
    const char *summary;    /* a JSON object */
    ew_names summary_lines; /* the same for a terminal, a line for each */
    ew_names notes;
    bool verbatim; /* CSV: leave text that a spreadsheet would run as it is */
} ew_report;

typedef ew_status ew_table_writer(ew_task *t, const ew_report *report, ew_sink sink);

ew_table_writer ew_write_json, ew_write_ndjson, ew_write_csv, ew_write_aligned;

/* A zip that numpy.load() reads without pickle, with an array for each column. Vectors are rows of a matrix, padded
 * if they differ in length. Null is NaN, NaT or "", so integers and booleans with nulls become floats. */
ew_table_writer ew_write_npz;

/* word2vec's text format: the first column of ids and the first of vectors, less the rows that have none. The format
 * has no quotes, so if any id holds white space, that and '%' are percent-encoded in all.
 * Errors: EW_INVALID_PARAMETER if the table lacks either column. */
ew_table_writer ew_write_word2vec;

/* The rows as JSON objects, with commas between them. */
ew_status ew_write_objects(ew_task *t, const ew_selection *s, ew_sink sink);

/* The most places that a row of the column has; at least 1. */
size_t ew_widest_row(const ew_column *c, size_t rows);

/* The same for a format that pads every row to that width, with `size` bytes a place. If that would be out of all
 * proportion to the data, it is the widest of the selected rows. Errors: EW_INVALID_PARAMETER if that is too. */
ew_status ew_padded_width(ew_task *t, const ew_selection *s, const ew_column *c, size_t size, size_t *width);

/* About how many values a row holds, for ew_print_items(). */
size_t ew_values_in_a_row(const ew_table *table);

/* ew_selected_row(), for a loop over the items. It also fetches what the next rows will need from memory. */
size_t ew_row_to_print(const ew_selection *s, size_t item);
