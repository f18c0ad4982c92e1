/* A workbook holds the value of merged cells once, in the first. People merge cells downwards to say that rows share a
 * value, and so does pandas, for the outer levels of an index. */
#include <stdlib.h>

#include "core/io/excel/workbook.h"

enum { MAX_COPIES_PER_CELL = 64 };

static int compare_places(const void *one, const void *other) {
    const ew_sheet_cell *a = one, *b = other;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row) : a->column - b->column;
}

/* The first of `count` cells that is in this row or below it. */
static size_t first_from(const ew_sheet_cell *cells, size_t count, uint32_t row) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (cells[middle].row < row)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The sheet's own cells are the first `count`. */
static ew_status fill_down(ew_task *t, ew_sheet *sheet, size_t count, ew_merged_cells merged) {
    ew_sheet_cell copy = {.row = merged.first_row, .column = merged.column};
    const ew_sheet_cell *top = bsearch(&copy, sheet->cells.data, count, sizeof copy, compare_places);
    if (!top)
        return EW_OK;
    for (copy = *top;;) {
        const ew_sheet_cell *cells = sheet->cells.data;
        size_t next = first_from(cells, count, copy.row + 1);
        if (next == count || (copy.row = cells[next].row) > merged.last_row ||
            bsearch(&copy, cells, count, sizeof copy, compare_places))
            return EW_OK;
        if (sheet->cells.size / sizeof copy > MAX_COPIES_PER_CELL * count)
            return ew_fail(t, EW_TOO_LARGE, "Merged cells make a sheet over %d times as large. Unmerge them.",
                           MAX_COPIES_PER_CELL);
        EW_TRY(ew_buffer_add(t, &sheet->cells, &copy, sizeof copy));
    }
}

ew_status ew_fill_merged_cells(ew_task *t, ew_sheet *sheet, const ew_merged_cells *merged, size_t merges) {
    size_t count = sheet->cells.size / sizeof(ew_sheet_cell);
    for (size_t i = 0; i < merges && count > 0; i++) {
        EW_TRY(fill_down(t, sheet, count, merged[i]));
        EW_TRY(ew_check(t));
    }
    ew_sheet_cell *cells = sheet->cells.data;
    size_t filled = sheet->cells.size / sizeof *cells;
    if (filled == count)
        return EW_OK;
    qsort(cells, filled, sizeof *cells, compare_places);
    for (size_t i = 1; i < filled; i++)
        if (compare_places(&cells[i - 1], &cells[i]) == 0)
            return ew_fail(t, EW_INVALID_INPUT, "The workbook is damaged: merged cells overlap. Save it again.");
    return EW_OK;
}
