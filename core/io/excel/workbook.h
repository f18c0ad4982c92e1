/* An Excel workbook (ECMA-376, part 1) is a zip of XML parts. A cell may refer to a string or a format in another
 * part, and they come in any order, so the cells are held until the zip ends. */
#pragma once

#include "core/io/file.h"

enum { EW_SHEET_ROWS = 1 << 20, EW_SHEET_COLUMNS = 1 << 14 };

typedef enum { EW_CELL_NUMBER, EW_CELL_SHARED, EW_CELL_TEXT, EW_CELL_BOOLEAN, EW_CELL_UNCOMPUTED } ew_sheet_cell_kind;

/* A cell that is not empty. Rows and columns count from 0. */
typedef struct {
    uint32_t row, style;
    size_t value_at; /* in the sheet's values, where it stands as the file writes it */
    uint32_t length;
    uint16_t column;
    uint8_t kind;
    bool formula;
} ew_sheet_cell;

typedef struct {
    const char *name;
    bool hidden;
    ew_buffer cells;  /* ew_sheet_cell, row by row */
    ew_buffer values; /* theirs, end to end */
    bool computed;    /* some formula has a value other than 0 */
} ew_sheet;

/* The first column of a range of merged cells. */
typedef struct {
    uint32_t first_row, last_row;
    uint16_t column;
} ew_merged_cells;

/* What a number stands for, by the format that shows it. */
typedef struct {
    enum { EW_AS_NUMBER, EW_AS_DATE, EW_AS_CLOCK, EW_AS_DURATION } meaning;
    int digits; /* zeros in front fill a whole number to this many */
} ew_number_style;

typedef struct {
    ew_sheet *sheets; /* in the order of their tabs; one that holds a chart has no cells */
    size_t sheet_count;
    ew_string_list strings;
    ew_buffer styles; /* ew_number_style */
    bool from_1904;   /* days count from then, and not from 1900 */
    bool stale;       /* its writer asks for the formulas to be computed when it is opened */
} ew_workbook;

/* Whether a zip that begins with an entry of this name is one of Office's. */
bool ew_is_office_part(const char *path);

/* Reads the archive to its end. Errors: EW_INVALID_INPUT; those of the file. */
ew_status ew_load_workbook(ew_task *t, ew_file *f, ew_workbook *book);

/* Repeats the value of each range in those of its rows that have other cells. Errors: EW_INVALID_INPUT for ranges that
 * overlap; EW_TOO_LARGE. */
ew_status ew_fill_merged_cells(ew_task *t, ew_sheet *sheet, const ew_merged_cells *merged, size_t merges);

/* The style of one of Excel's own formats, by its number; and of a format code such as `dd/mm/yy`. */
ew_number_style ew_builtin_style(uint32_t format);
ew_number_style ew_custom_style(const char *code);

/* Makes `f` a decoded file that holds the sheet as CSV, with a line for each row, times in ISO 8601, and `decimal` as
 * the mark in numbers. Columns without any cell are left out. The text is made as it is read, and may come to
 * `max_bytes`. Errors, also while reading: EW_INVALID_INPUT for a damaged cell, or a formula without a value. */
ew_status ew_open_sheet(ew_task *t, const ew_workbook *book, const ew_sheet *sheet, char decimal, size_t max_bytes,
                        ew_file *f);
