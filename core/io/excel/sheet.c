/* A sheet as the CSV that it stands for, so that it is read by the same rules. */
#include <inttypes.h>
#include <math.h>

#include "core/io/excel/workbook.h"
#include "core/io/print.h"
#include "core/io/unpack/unpacker.h"
#include "core/table/parse.h"

/* Days, as the 1900 system counts them. It takes that year for a leap year. */
enum { FALSE_LEAP_DAY = 60, START_OF_1904 = 1462, START_OF_1970 = 25569, START_OF_10000 = 2958466 };
enum { MILLISECONDS_A_DAY = 86400000 };

typedef struct {
    const ew_workbook *book;
    const ew_sheet *sheet;
    char decimal;
    uint16_t *places; /* of each column, among those that have cells */
    uint32_t width;
    ew_unpacker counter;

    size_t next;         /* cell */
    uint32_t row, place; /* that the text has come to */
    ew_printer text, number;
    size_t sent; /* of the text */
} rendering;

static ew_status refuse_cell(ew_task *t, const rendering *r, const ew_sheet_cell *cell, const char *fault) {
    char letters[4] = "", *first = letters + 3;
    for (unsigned column = cell->column + 1u; column > 0; column = (column - 1) / 26)
        *--first = (char)('A' + (column - 1) % 26);
    return ew_fail_line(t, EW_INVALID_INPUT, cell->row + 1, "The cell %s%u of the sheet '%.120s' %s", first,
                        cell->row + 1, r->sheet->name, fault);
}

/* Excel keeps times to the millisecond. */
static ew_status print_time(ew_task *t, rendering *r, double days, ew_number_style style) {
    int64_t time = llround(days * MILLISECONDS_A_DAY);
    if (style.meaning == EW_AS_DURATION || (style.meaning == EW_AS_CLOCK && days < 1)) {
        EW_TRY(ew_buffer_printf(t, &r->number.text, "%02" PRId64 ":%02d:%02d", time / 3600000, (int)(time / 60000 % 60),
                                (int)(time / 1000 % 60)));
        return time % 1000 ? ew_buffer_printf(t, &r->number.text, ".%03d", (int)(time % 1000)) : EW_OK;
    }
    int64_t shift = (r->book->from_1904 ? START_OF_1904 : days < FALSE_LEAP_DAY) - START_OF_1970;
    ew_print_time(&r->number, (time + shift * MILLISECONDS_A_DAY) * 1000);
    return EW_OK;
}

/* A whole number may be an id, so it is written in full, however the file has it: 7.0, 1.2E+11. */
static ew_status print_number(ew_task *t, rendering *r, const ew_sheet_cell *cell, ew_text value) {
    const ew_buffer *styles = &r->book->styles;
    ew_number_style style = {EW_AS_NUMBER};
    double number;
    int64_t whole;
    if (cell->style < styles->size / sizeof style)
        style = ((const ew_number_style *)styles->data)[cell->style];
    else if (cell->style > 0)
        return refuse_cell(t, r, cell, "has a style that the workbook lacks. Save it again.");
    if (!ew_parse_number(value, &number))
        return ew_looks_missing(value) ? ew_buffer_add(t, &r->number.text, value.bytes, value.length)
                                       : refuse_cell(t, r, cell, "is damaged: it should hold a number.");
    if (style.meaning != EW_AS_NUMBER && number >= 0 && number < START_OF_10000 - START_OF_1904 * r->book->from_1904)
        return print_time(t, r, number, style);
    if (!ew_parse_integer(value, &whole)) {
        if (number != trunc(number) || fabs(number) >= 0x1p63) {
            ew_print_f64(&r->number, number);
            char *point = r->number.text.size ? memchr(r->number.text.data, '.', r->number.text.size) : NULL;
            if (point)
                *point = r->decimal;
            return EW_OK;
        }
        whole = (int64_t)number;
    }
    if (style.digits > 1 && whole >= 0)
        return ew_buffer_printf(t, &r->number.text, "%0*" PRId64, style.digits, whole);
    ew_print_i64(&r->number, whole);
    return EW_OK;
}

/* Libraries that write formulas do not compute them. They leave the values out, or put 0 for all. */
static ew_status show_cell(ew_task *t, rendering *r, const ew_sheet_cell *cell, ew_text *value) {
    ew_strings strings = ew_listed(&r->book->strings);
    int64_t number;
    if (cell->kind == EW_CELL_UNCOMPUTED || (cell->formula && r->book->stale && !r->sheet->computed))
        return refuse_cell(t, r, cell,
                           "holds a formula that has not been computed. Open the workbook in a spreadsheet program, "
                           "recalculate it, and save it.");
    if (cell->kind == EW_CELL_SHARED) {
        if (!ew_parse_integer(*value, &number) || number < 0 || number >= strings.count)
            return refuse_cell(t, r, cell, "refers to a text that the workbook lacks. Save it again.");
        *value = ew_string(&strings, (uint32_t)number);
    } else if (cell->kind == EW_CELL_BOOLEAN) {
        *value = ew_text_of(ew_text_is(*value, "0") || ew_text_is(*value, "false") ? "false" : "true");
    } else if (cell->kind == EW_CELL_NUMBER) {
        r->number.text.size = 0;
        EW_TRY(print_number(t, r, cell, *value));
        *value = (ew_text){r->number.text.data, r->number.text.size};
    }
    return t->root->status;
}

/* A cell such as `# of calls` begins a comment only if it is alone in its row. */
static void print_cell(ew_printer *p, ew_text value, bool alone) {
    bool quoted = value.length && (*value.bytes == '{' || (!alone && (*value.bytes == '#' || *value.bytes == '%')));
    for (size_t i = 0; i < value.length && !quoted; i++)
        quoted = value.bytes[i] == ',' || value.bytes[i] == '"' || value.bytes[i] == '\n' || value.bytes[i] == '\r';
    if (!quoted) {
        ew_print_bytes(p, value.bytes, value.length);
        return;
    }
    ew_print_char(p, '"');
    for (size_t i = 0; i < value.length; i++) {
        if (value.bytes[i] == '"')
            ew_print_char(p, '"');
        ew_print_char(p, value.bytes[i]);
    }
    ew_print_char(p, '"');
}

static void move_to(rendering *r, uint32_t place) {
    for (; r->place < place; r->place++)
        ew_print_char(&r->text, ',');
}

static ew_status print_next_cell(ew_task *t, rendering *r) {
    const ew_sheet_cell *cell = (const ew_sheet_cell *)r->sheet->cells.data + r->next++;
    ew_text value = {(const char *)r->sheet->values.data + cell->value_at, cell->length};
    bool first = r->next == 1 || cell[-1].row != cell->row;
    bool last = r->next == r->sheet->cells.size / sizeof *cell || cell[1].row != cell->row;
    EW_TRY(show_cell(t, r, cell, &value));
    for (; r->row < cell->row; r->row++)
        ew_print_char(&r->text, '\n');
    move_to(r, r->places[cell->column]);
    print_cell(&r->text, value, first && last);
    if (last) {
        move_to(r, r->width - 1);
        ew_print_char(&r->text, '\n');
        r->row++;
        r->place = 0;
    }
    return t->root->status;
}

static ew_status read_text(ew_task *t, void *context, void *bytes, size_t room, size_t *got) {
    rendering *r = context;
    ew_buffer *text = &r->text.text;
    if (r->sent == text->size)
        for (r->sent = text->size = 0; text->size < room && r->next < r->sheet->cells.size / sizeof(ew_sheet_cell);)
            EW_TRY(print_next_cell(t, r));
    if ((*got = EW_MIN(room, text->size - r->sent)))
        memcpy(bytes, (const char *)text->data + r->sent, *got);
    r->sent += *got;
    return ew_unpacker_count_bytes(t, &r->counter, *got);
}

ew_status ew_open_sheet(ew_task *t, const ew_workbook *book, const ew_sheet *sheet, char decimal, size_t max_bytes,
                        ew_file *f) {
    const ew_sheet_cell *cells = sheet->cells.data;
    size_t count = sheet->cells.size / sizeof *cells, columns = 0;
    rendering *r;
    EW_NEW(t, r, 1);
    *r = (rendering){book, sheet, decimal, .counter.max_bytes = max_bytes, .text = {t}, .number = {t}};
    for (size_t i = 0; i < count; i++)
        columns = EW_MAX(columns, cells[i].column + 1u);
    EW_NEW(t, r->places, columns);
    for (size_t i = 0; i < count; i++)
        r->places[cells[i].column] = 1;
    for (size_t column = 0; column < columns; column++)
        if (r->places[column])
            r->places[column] = (uint16_t)r->width++;
    *f = (ew_file){.source = {read_text, r}, .decoded = true};
    return EW_OK;
}
