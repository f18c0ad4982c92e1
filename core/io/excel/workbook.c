/* The parts of a workbook, each known by its root element. */
#include "core/io/excel/workbook.h"

#include <ctype.h>
#include <stdlib.h>

#include "core/io/utf8.h"
#include "core/io/xml/xml.h"
#include "core/io/xml/xml_parser.h"
#include "core/table/parse.h"

typedef enum { WORKSHEET, STRINGS, STYLES, WORKBOOK, LINKS, OTHER } part_kind;

static const char *const roots[OTHER] = {"worksheet", "sst", "styleSheet", "workbook", "Relationships"};

typedef struct {
    const char *name, *link;
    bool hidden;
} tab;

typedef struct {
    ew_workbook *book;
    bool seen[OTHER];
    ew_buffer tabs;
    ew_dictionary link_ids, paths, format_ids;
    ew_buffer targets;      /* for each link, the path of its worksheet, or NULL */
    ew_buffer sheets;       /* an ew_sheet for each path */
    ew_buffer formats;      /* an ew_number_style for each format id */
    ew_buffer cell_formats; /* for each style, the uint32_t id of its format */

    /* The part being read. */
    part_kind part;
    int depth;
    bool in_list;   /* of cells, of their styles, or of formats; others have elements of the same names */
    bool in_sounds; /* which spell out how Japanese text is read */
    bool gathering;
    ew_buffer text;
    ew_sheet sheet;
    ew_buffer merged; /* ew_merged_cells */
    ew_sheet_cell cell;
    uint32_t next_row, next_column;
} loading;

static ew_status refuse_damaged(ew_task *t, const char *what) {
    return ew_fail(t, EW_INVALID_INPUT, "The workbook is damaged: %s. Save it again.", what);
}

static const char *local_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/* The value of an attribute under any prefix; empty if there is none. */
static const char *value_of(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (ew_xml_is(local_name(*attributes), name))
            return attributes[1];
    return "";
}

static bool is_set(const char **attributes, const char *name) {
    return ew_xml_is(value_of(attributes, name), "1") || ew_xml_is(value_of(attributes, name), "true");
}

static uint32_t number_of(const char *digits) {
    unsigned long number = strtoul(digits, NULL, 10);
    return (uint32_t)EW_MIN(number, UINT32_MAX);
}

static ew_status copy_value(ew_task *t, const char **attributes, const char *name, const char **copy) {
    return (*copy = ew_format(t, "%s", value_of(attributes, name))) ? EW_OK : ew_failure(t);
}

/* Gives a key the next number, and refuses one that has a number. */
static ew_status add_new(ew_task *t, ew_dictionary *keys, const char *key) {
    uint32_t before = keys->strings.count, number;
    EW_TRY(ew_dictionary_add(t, keys, ew_text_of(key), &number));
    return number == before ? EW_OK : refuse_damaged(t, "it holds a part twice");
}

/* What XML cannot hold is written as in _x000D_. */
static bool is_escape(const char *at, const char *end, uint32_t *code) {
    if (end - at < 7 || at[0] != '_' || at[1] != 'x' || at[6] != '_' || strspn(at + 2, "0123456789abcdefABCDEF") != 4)
        return false;
    *code = (uint32_t)strtoul(at + 2, NULL, 16);
    return *code && !ew_is_surrogate(*code);
}

static ew_text gathered(const loading *l) {
    char *start = l->text.data, *to = start;
    if (l->text.size == 0)
        return ew_text_of("");
    for (const char *at = start, *end = start + l->text.size; at < end;) {
        uint32_t code;
        if (is_escape(at, end, &code)) {
            to += ew_utf8_encode(code, to);
            at += strlen("_x0000_");
        } else {
            *to++ = *at++;
        }
    }
    return (ew_text){start, (size_t)(to - start)};
}

/* Passes over the letters of a place such as AB12, and gives their column, from 1. */
static uint32_t take_column(const char **place) {
    uint32_t column = 0;
    for (; isalpha((uint8_t) * *place) && column <= EW_SHEET_COLUMNS; ++*place)
        column = 26 * column + (uint32_t)(toupper((uint8_t) * *place) - 'A' + 1);
    return column;
}

static ew_status add_merged(ew_task *t, loading *l, const char *range) {
    const char *last = strchr(range, ':') ? strchr(range, ':') + 1 : range;
    uint32_t column = take_column(&range), last_column = take_column(&last);
    if (column == 0 || column > last_column || last_column > EW_SHEET_COLUMNS || number_of(range) == 0 ||
        number_of(range) > number_of(last))
        return refuse_damaged(t, "merged cells have no proper range");
    EW_PUSH(t, &l->merged, ew_merged_cells, {number_of(range) - 1, number_of(last) - 1, (uint16_t)(column - 1)});
    return EW_OK;
}

/* A row or cell that does not give its place follows the last. */
static ew_status open_row(ew_task *t, loading *l, const char *place) {
    uint32_t row = *place ? number_of(place) - 1 : l->next_row;
    if (row < l->next_row || row >= EW_SHEET_ROWS)
        return refuse_damaged(t, "a row is out of order, or beyond the last that a sheet has");
    l->next_row = row + 1;
    l->next_column = 0;
    return EW_OK;
}

static ew_status open_cell(ew_task *t, loading *l, const char **attributes) {
    const char *place = value_of(attributes, "r"), *type = value_of(attributes, "t");
    uint32_t column = *place ? take_column(&place) : l->next_column + 1;
    if (column <= l->next_column || column > EW_SHEET_COLUMNS || l->next_row == 0 ||
        (*place && number_of(place) != l->next_row))
        return refuse_damaged(t, "a cell is out of order, or beyond the last that a row has");
    l->next_column = column;
    l->text.size = 0;
    l->cell = (ew_sheet_cell){l->next_row - 1, number_of(value_of(attributes, "s")), .column = (uint16_t)(column - 1)};
    l->cell.kind = !*type || ew_xml_is(type, "n") ? EW_CELL_NUMBER
                   : ew_xml_is(type, "s")         ? EW_CELL_SHARED
                   : ew_xml_is(type, "b")         ? EW_CELL_BOOLEAN
                                                  : EW_CELL_TEXT; /* or an error, or a date in ISO 8601 */
    return EW_OK;
}

static ew_status close_cell(ew_task *t, loading *l) {
    ew_text value = ew_trimmed(gathered(l));
    ew_sheet_cell cell = l->cell;
    l->cell = (ew_sheet_cell){.row = cell.row, .column = cell.column};
    l->text.size = 0;
    if (cell.formula && value.length == 0 && cell.kind != EW_CELL_TEXT)
        cell.kind = EW_CELL_UNCOMPUTED;
    else if (value.length == 0)
        return EW_OK;
    l->sheet.computed |= cell.formula && !ew_text_is(value, "0");
    cell.value_at = l->sheet.values.size;
    cell.length = (uint32_t)value.length;
    EW_TRY(ew_buffer_add(t, &l->sheet.values, value.bytes, value.length));
    return ew_buffer_add(t, &l->sheet.cells, &cell, sizeof cell);
}

static ew_status add_format(ew_task *t, loading *l, const char **attributes) {
    uint32_t id = number_of(value_of(attributes, "numFmtId")), number;
    EW_TRY(ew_dictionary_add(t, &l->format_ids, (ew_text){(const char *)&id, sizeof id}, &number));
    EW_TRY(ew_buffer_pad(t, &l->formats, (number + 1) * sizeof(ew_number_style)));
    ((ew_number_style *)l->formats.data)[number] = ew_custom_style(value_of(attributes, "formatCode"));
    return EW_OK;
}

static ew_status add_tab(ew_task *t, loading *l, const char **attributes) {
    tab added = {.hidden = strcasestr(value_of(attributes, "state"), "hidden")};
    EW_TRY(copy_value(t, attributes, "name", &added.name));
    EW_TRY(copy_value(t, attributes, "id", &added.link));
    return ew_buffer_add(t, &l->tabs, &added, sizeof added);
}

static ew_status add_link(ew_task *t, loading *l, const char **attributes) {
    const char *target = value_of(attributes, "Target"), *type = strrchr(value_of(attributes, "Type"), '/');
    const char *path = ew_format(t, "%s%s", *target == '/' ? "" : "xl/", target + (*target == '/'));
    EW_TRY(path ? add_new(t, &l->link_ids, value_of(attributes, "Id")) : ew_failure(t));
    EW_PUSH(t, &l->targets, const char *, ew_xml_is(type, "/worksheet") ? path : NULL);
    return EW_OK;
}

static ew_status open_part(ew_task *t, loading *l, const char *root) {
    for (l->part = 0; l->part < OTHER && !ew_xml_is(root, roots[l->part]);)
        l->part++;
    if (l->part == OTHER)
        return EW_OK;
    if (l->part != WORKSHEET && l->seen[l->part])
        return refuse_damaged(t, "it holds a part twice");
    l->seen[l->part] = true;
    l->sheet = (ew_sheet){0};
    l->merged.size = l->next_row = 0;
    return EW_OK;
}

static ew_status open_element(ew_task *t, void *context, uint64_t line, const char *name, const char **attributes) {
    loading *l = context;
    name = local_name(name);
    if (++l->depth == 1)
        return open_part(t, l, name);
    if (l->depth > EW_MAX_NESTING)
        return refuse_damaged(t, "its elements are nested too deep");
    if (l->depth == 2)
        l->in_list = ew_xml_is(name, "sheetData") || ew_xml_is(name, "cellXfs") || ew_xml_is(name, "numFmts");
    l->in_sounds |= ew_xml_is(name, "rPh");
    l->gathering = !l->in_sounds && (ew_xml_is(name, "v") || ew_xml_is(name, "t"));
    if (l->part == WORKSHEET && l->in_list) {
        l->cell.formula |= ew_xml_is(name, "f");
        if (l->depth == 3 && ew_xml_is(name, "row"))
            return open_row(t, l, value_of(attributes, "r"));
        if (l->depth == 4 && ew_xml_is(name, "c"))
            return open_cell(t, l, attributes);
    } else if (l->part == WORKSHEET && ew_xml_is(name, "mergeCell")) {
        return add_merged(t, l, value_of(attributes, "ref"));
    } else if (l->part == STRINGS && l->depth == 2) {
        l->text.size = 0;
    } else if (l->part == STYLES && l->in_list) {
        if (ew_xml_is(name, "numFmt"))
            return add_format(t, l, attributes);
        if (ew_xml_is(name, "xf"))
            EW_PUSH(t, &l->cell_formats, uint32_t, number_of(value_of(attributes, "numFmtId")));
    } else if (l->part == WORKBOOK) {
        l->book->from_1904 |= is_set(attributes, "date1904");
        l->book->stale |= is_set(attributes, "fullCalcOnLoad");
        if (l->depth == 3 && ew_xml_is(name, "sheet"))
            return add_tab(t, l, attributes);
    } else if (l->part == LINKS && ew_xml_is(name, "Relationship")) {
        return add_link(t, l, attributes);
    }
    return EW_OK;
}

static ew_status add_text(ew_task *t, void *context, ew_text text) {
    loading *l = context;
    if (l->text.size > EW_MAX_LINE_LENGTH)
        return ew_fail(t, EW_TOO_LARGE, "A cell is longer than 64 MiB, which is the limit.");
    return l->gathering ? ew_buffer_add(t, &l->text, text.bytes, text.length) : EW_OK;
}

static ew_status close_element(ew_task *t, void *context, const char *name) {
    loading *l = context;
    int depth = l->depth--;
    name = local_name(name);
    l->gathering = false;
    l->in_sounds &= !ew_xml_is(name, "rPh");
    if (l->part == WORKSHEET && l->in_list && depth == 4 && ew_xml_is(name, "c"))
        return close_cell(t, l);
    if (l->part == STRINGS && depth == 2 && ew_xml_is(name, "si"))
        return ew_list_string(t, &l->book->strings, ew_trimmed(gathered(l)));
    return EW_OK;
}

/* expat starts an unfinished tag afresh with each block, so blocks grow with it to keep the work linear. */
static ew_status read_part(ew_task *t, ew_file *f, loading *l) {
    static const ew_xml_handlers handlers = {open_element, add_text, close_element};
    ew_xml_parser parser = {t, f, &handlers, l};
    EW_TRY(ew_xml_start(&parser));
    for (ew_text block = {.length = 1}; block.length > 0;) {
        EW_TRY(ew_file_peek(t, f, parser.fed - parser.reported + 1, &block));
        EW_TRY(ew_xml_feed(&parser, block.length));
    }
    if (l->part != WORKSHEET)
        return EW_OK;
    EW_TRY(ew_fill_merged_cells(t, &l->sheet, l->merged.data, l->merged.size / sizeof(ew_merged_cells)));
    EW_TRY(add_new(t, &l->paths, f->entry));
    return ew_buffer_add(t, &l->sheets, &l->sheet, sizeof l->sheet);
}

/* Themes, charts, pictures and pivot caches lie in folders of their own. */
static bool may_hold_data(const char *path) {
    const char *slash = strrchr(path, '/'), *dot = strrchr(path, '.');
    ew_text folder = {path, slash ? (size_t)(slash - path) : 0};
    return ew_text_is(ew_text_of(path), "xl/_rels/workbook.xml.rels") ||
           (ew_xml_is(dot, ".xml") && (ew_text_is(folder, "xl") || ew_text_is(folder, "xl/worksheets")));
}

static ew_status list_sheets(ew_task *t, const loading *l) {
    ew_workbook *book = l->book;
    EW_NEW(t, book->sheets, l->tabs.size / sizeof(tab));
    for (size_t i = 0; i < l->tabs.size / sizeof(tab); i++) {
        const tab *listed = (const tab *)l->tabs.data + i;
        uint32_t link = ew_dictionary_find(&l->link_ids, ew_text_of(listed->link));
        const char *path = link == EW_NONE ? "" : ((const char *const *)l->targets.data)[link];
        uint32_t part = path ? ew_dictionary_find(&l->paths, ew_text_of(path)) : EW_NONE;
        if (path && part == EW_NONE)
            return ew_fail(t, EW_INVALID_INPUT, "The workbook lists the sheet '%.120s', but lacks it. Save it again.",
                           listed->name);
        ew_sheet *sheet = &book->sheets[book->sheet_count++];
        if (path) { /* the part is taken, so that no number of tabs can make more of it */
            *sheet = ((ew_sheet *)l->sheets.data)[part];
            ((ew_sheet *)l->sheets.data)[part] = (ew_sheet){0};
        }
        sheet->name = listed->name;
        sheet->hidden = listed->hidden;
    }
    return EW_OK;
}

static ew_status list_styles(ew_task *t, const loading *l) {
    for (size_t i = 0; i < l->cell_formats.size / sizeof(uint32_t); i++) {
        const uint32_t *id = (const uint32_t *)l->cell_formats.data + i;
        uint32_t own = ew_dictionary_find(&l->format_ids, (ew_text){(const char *)id, sizeof *id});
        EW_PUSH(t, &l->book->styles, ew_number_style,
                own == EW_NONE ? ew_builtin_style(*id) : ((const ew_number_style *)l->formats.data)[own]);
    }
    return EW_OK;
}

bool ew_is_office_part(const char *path) {
    static const char *const starts[] = {"[Content_Types].xml", "xl/", "docProps/", "customXml/", "docMetadata/"};
    for (size_t i = 0; i < EW_COUNT(starts); i++)
        if (ew_text_starts(ew_text_of(path), starts[i]))
            return true;
    return false;
}

ew_status ew_load_workbook(ew_task *t, ew_file *f, ew_workbook *book) {
    loading l = {book};
    *book = (ew_workbook){0};
    while (f->entry) {
        if (ew_xml_is(f->entry, "xl/workbook.bin"))
            return ew_fail(t, EW_INVALID_INPUT,
                           "The file is a binary Excel workbook (.xlsb), which is not read. Save it as .xlsx or CSV.");
        if (may_hold_data(f->entry))
            EW_TRY(read_part(t, f, &l));
        EW_TRY(ew_file_next_entry(t, f));
    }
    if (!l.seen[WORKBOOK])
        return ew_fail(t, EW_INVALID_INPUT, "The file is no Excel workbook, for that is a zip with xl/workbook.xml.");
    EW_TRY(list_styles(t, &l));
    return list_sheets(t, &l);
}
