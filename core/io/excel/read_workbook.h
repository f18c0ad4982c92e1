/* Which sheets of a workbook are read. One takes the place of the file, and is read as CSV. If it holds edges, a sheet
 * of nodes beside it is read afterwards, as it would be if it were sent to the graph's nodes. */
#pragma once

#include "core/io/builder.h"
#include "core/io/excel/workbook.h"

typedef struct {
    ew_workbook book;
    size_t max_bytes;      /* of a sheet's text */
    const ew_sheet *nodes; /* or NULL */
} ew_workbook_reading;

/* Reads the archive, and makes `f` the text of the sheet that the request names or that suits builder->into. Sets
 * builder->used.sheet. Errors: EW_AMBIGUOUS_INPUT if several suit it; EW_INVALID_PARAMETER; EW_INVALID_INPUT. */
ew_status ew_open_workbook(ew_task *t, ew_file *f, ew_builder *builder, ew_workbook_reading *w);

/* Adds w->nodes, if there is such a sheet, to a builder that has read the edges. */
ew_status ew_read_node_sheet(ew_task *t, const ew_workbook_reading *w, ew_builder *builder);
