#include "core/io/excel/read_workbook.h"

#include <stdio.h>

#include "core/io/csv/read_csv.h"
#include "core/io/infer/layout.h"
#include "core/io/infer/names.h"
#include "core/io/print.h"
#include "core/table/parse.h"

enum { ROWS_SAMPLED = 10, MAX_LIST_LENGTH = 400 };

/* How surely a sheet holds some table. */
typedef enum { UNFIT, ANY_CELLS, BY_SHAPE, BY_HEADER, BY_NAME } fitness;

typedef struct {
    fitness as[EW_TABLES];
} sheet_fitness;

static bool is_named_for(const char *name, ew_table_id table) {
    static const char *const names[EW_TABLES][10] = {
        [EW_EDGES] = {"edges", "edge", "edge list", "edgelist", "links", "relationships", "connections", "ties",
                      "arcs"},
        [EW_NODES] = {"nodes", "node", "node list", "nodelist", "vertices", "elements"},
        [EW_MEMBERS] = {"members"}};
    for (const char *const *usual = names[table]; *usual; usual++)
        if (strcasecmp(name, *usual) == 0)
            return true;
    return false;
}

static bool has_name(const ew_record *r, const char *name) {
    return ew_find_name(r->cells, r->count, name) != EW_NO_COLUMN;
}

static void judge_rows(const ew_builder *builder, const ew_sample *s, fitness *as) {
    const ew_read_options *o = &builder->options;
    bool pair = false, node = false, member = false;
    size_t wide = 0;
    for (const ew_record *r = s->records; r < s->records + s->count; r++) {
        pair |= ew_find_pair(r->cells, r->count, (size_t[2]){0}) == EW_PLAIN_PAIR ||
                (has_name(r, o->source) && has_name(r, o->target));
        node |= wide == 0 && (has_name(r, "node") || has_name(r, "id") || has_name(r, o->node));
        member |= wide == 0 && has_name(r, o->member ? o->member : "member");
        wide += r->filled > 1;
    }
    fitness plain = wide > 1 ? BY_SHAPE : ANY_CELLS;
    as[EW_EDGES] = pair ? BY_HEADER : plain;
    as[EW_NODES] = pair ? ANY_CELLS : node ? BY_HEADER : plain;
    as[EW_MEMBERS] = pair || node ? ANY_CELLS : member ? BY_HEADER : plain;
}

/* A sheet that cannot be read is judged by its name alone: its fault matters only if it is chosen. */
static ew_status judge(ew_task *t, const ew_workbook_reading *w, const ew_builder *builder, ew_sheet sheet,
                       fitness *as) {
    const ew_sheet_cell *cells = sheet.cells.data;
    size_t count = 0;
    ew_file head;
    ew_sample sample = {0};
    if (sheet.hidden || sheet.cells.size == 0)
        return EW_OK;
    for (size_t rows = 0; count < sheet.cells.size / sizeof *cells; count++)
        if ((rows += count > 0 && cells[count].row != cells[count - 1].row) == ROWS_SAMPLED)
            break;
    sheet.cells.size = count * sizeof *cells;
    ew_task trial;
    ew_task_open(&trial, t->budget, NULL);
    trial.patience = t->root->patience;
    ew_status status = ew_open_sheet(&trial, &w->book, &sheet, '.', w->max_bytes, &head);
    if (status == EW_OK)
        status = ew_sample_records(&trial, &head, ',', ROWS_SAMPLED, &sample);
    judge_rows(builder, &sample, as);
    if (status != EW_OK && status != EW_INVALID_INPUT)
        ew_record_error_with(t, trial.error.remedy, status, 0, NULL, "%s", trial.error.detail);
    ew_task_close(&trial);
    for (ew_table_id table = 0; table < EW_TABLES; table++) {
        as[table] = status == EW_OK ? as[table] : BY_SHAPE;
        if (is_named_for(sheet.name, table)) {
            as[EW_EDGES] = as[EW_NODES] = as[EW_MEMBERS] = ANY_CELLS;
            as[table] = BY_NAME;
            break;
        }
    }
    return ew_check(t);
}

/* The names of the sheets that have cells, but for two. NULL on failure. */
static const char *list_sheets(ew_task *t, const ew_workbook *book, const ew_sheet *one, const ew_sheet *other) {
    ew_buffer list = {0};
    for (const ew_sheet *s = book->sheets; s < book->sheets + book->sheet_count && list.size < MAX_LIST_LENGTH; s++)
        if (s != one && s != other && s->cells.size &&
            ew_buffer_printf(t, &list, "%s'%.120s'%s", list.size ? ", " : "", s->name, s->hidden ? " (hidden)" : ""))
            return NULL;
    return list.size ? list.data : "";
}

static ew_status find_named(ew_task *t, const ew_workbook *book, const char *name, const ew_sheet **sheet) {
    int64_t position;
    for (*sheet = book->sheets; *sheet < book->sheets + book->sheet_count; ++*sheet)
        if (strcasecmp((*sheet)->name, name) == 0)
            return EW_OK;
    if (ew_parse_integer(ew_text_of(name), &position) && position >= 1 && (size_t)position <= book->sheet_count) {
        *sheet = &book->sheets[position - 1];
        return EW_OK;
    }
    const char *list = list_sheets(t, book, NULL, NULL);
    return list ? ew_fail_param(t, EW_INVALID_PARAMETER, "sheet",
                                "'sheet' names no sheet '%.120s'. The sheets are: %s.", name, list)
                : ew_failure(t);
}

static void suggest_sheet(ew_task *t, const ew_workbook *book, const ew_sheet *sheet) {
    char position[24];
    snprintf(position, sizeof position, "%td", sheet - book->sheets + 1);
    (void)ew_suggest(t, "sheet", strlen(sheet->name) > EW_MAX_SETTING_LENGTH ? position : sheet->name);
}

/* How well the best sheets fit a table. *sheet is NULL if several do, or none. */
static fitness find_best(const ew_workbook *book, const sheet_fitness *fit, ew_table_id table, const ew_sheet **sheet) {
    fitness best = UNFIT;
    *sheet = NULL;
    for (size_t i = 0; i < book->sheet_count; i++)
        if (fit[i].as[table] >= EW_MAX(best, ANY_CELLS)) {
            *sheet = fit[i].as[table] > best ? &book->sheets[i] : NULL;
            best = fit[i].as[table];
        }
    return best;
}

static ew_status ask_for_sheet(ew_task *t, const ew_workbook *book, const sheet_fitness *fit, ew_table_id table,
                               fitness best) {
    const char *list = list_sheets(t, book, NULL, NULL);
    if (!list)
        return ew_failure(t);
    if (!*list)
        return ew_fail(t, EW_INVALID_INPUT, "The workbook has no cells.");
    ew_record_error(t, EW_AMBIGUOUS_INPUT, 0, "sheet",
                    "It is not clear which sheet to read. The sheets are: %s. Name one with sheet=.", list);
    for (size_t i = 0; i < book->sheet_count; i++)
        if (fit[i].as[table] == best && book->sheets[i].cells.size)
            suggest_sheet(t, book, &book->sheets[i]);
    return EW_AMBIGUOUS_INPUT;
}

static ew_status choose_sheets(ew_task *t, const ew_builder *builder, ew_workbook_reading *w, const ew_sheet **sheet) {
    const ew_workbook *book = &w->book;
    sheet_fitness *fit;
    EW_NEW(t, fit, book->sheet_count);
    for (size_t i = 0; i < book->sheet_count; i++)
        EW_TRY(judge(t, w, builder, book->sheets[i], fit[i].as));
    fitness best = find_best(book, fit, builder->into, sheet);
    if (!*sheet)
        return ask_for_sheet(t, book, fit, builder->into, best);
    fit[*sheet - book->sheets].as[EW_NODES] = UNFIT;
    if (builder->into != EW_EDGES || builder->updates || find_best(book, fit, EW_NODES, &w->nodes) < BY_HEADER)
        w->nodes = NULL;
    const char *others = list_sheets(t, book, *sheet, w->nodes);
    if (!others)
        return ew_failure(t);
    return *others ? ew_note(t, "Sheets were skipped: %s. Send sheet= to read one.", others) : EW_OK;
}

ew_status ew_open_workbook(ew_task *t, ew_file *f, ew_builder *builder, ew_workbook_reading *w) {
    ew_read_options *o = &builder->options;
    const ew_sheet *sheet;
    EW_TRY(ew_load_workbook(t, f, &w->book));
    EW_TRY(o->sheet ? find_named(t, &w->book, o->sheet, &sheet) : choose_sheets(t, builder, w, &sheet));
    builder->used.sheet = sheet->name;
    o->delimiter = ',';
    o->encoding = NULL;
    return ew_open_sheet(t, &w->book, sheet, o->decimal ? o->decimal : '.', w->max_bytes, f);
}

/* The sheet of nodes. */

static ew_status copy_column(ew_task *t, const ew_column *c, size_t rows, const ew_node *nodes, ew_builder *builder) {
    ew_printer cell = {t};
    uint32_t column;
    EW_TRY(ew_builder_column(t, builder, EW_NODES, ew_text_of(c->name), EW_KIND_UNKNOWN, &column));
    for (size_t row = 0; row < rows; row++, cell.text.size = 0) {
        if (ew_is_null(c, row))
            continue;
        if (c->type == EW_TEXT && c->shape == EW_SCALAR) {
            EW_TRY(ew_builder_string(t, builder, EW_NODES, column, nodes[row], ew_element_text(c, row)));
        } else if (c->type == EW_F64 && c->shape == EW_SCALAR) {
            EW_TRY(ew_builder_number(t, builder, EW_NODES, column, nodes[row], ew_element_number(c, row)));
        } else {
            if (c->shape == EW_SCALAR)
                ew_print_plain(&cell, c, row);
            else
                ew_print_json_cell(&cell, c, row);
            EW_TRY(t->root->status);
            EW_TRY(
                ew_builder_cell(t, builder, EW_NODES, column, nodes[row], (ew_text){cell.text.data, cell.text.size}));
        }
    }
    return EW_OK;
}

static ew_status copy_nodes(ew_task *t, const ew_dataset *d, ew_builder *builder) {
    ew_node *nodes;
    EW_NEW(t, nodes, d->nodes.rows);
    ew_builder_enter(builder, EW_NONE);
    for (ew_node u = 0; u < d->nodes.rows; u++)
        EW_TRY(ew_builder_node(t, builder, ew_string(&d->node_ids, u), &nodes[u]));
    for (const ew_column *c = d->nodes.columns + 1; c < d->nodes.columns + d->nodes.count; c++) {
        if (c->type != EW_MEMBER)
            EW_TRY(copy_column(t, c, d->nodes.rows, nodes, builder));
        for (uint32_t u = 0, member; c->type == EW_MEMBER && u < d->nodes.rows; u++) {
            EW_TRY(ew_builder_member(t, builder, ew_element_text(c, u), &member));
            EW_TRY(ew_builder_join(t, builder, nodes[u], member));
        }
    }
    return EW_OK;
}

/* Its builder is shown the nodes of the edges as a graph, by which it finds and checks the column of ids. */
static ew_status read_nodes(ew_task *t, const ew_workbook_reading *w, ew_builder *builder) {
    const ew_read_options *o = &builder->options;
    ew_dataset ends, listed;
    ew_builder nodes = {EW_NODES, {.delimiter = ',', .node = o->node}, &ends, .earlier.time_format = o->time_format};
    ew_file f;
    EW_TRY(ew_dataset_make(t, *ew_builder_ids(builder), 0, NULL, NULL, &ends));
    EW_TRY(ew_open_sheet(t, &w->book, w->nodes, '.', w->max_bytes, &f));
    EW_TRY(ew_read_csv(t, &f, &nodes));
    if (ew_builder_ids(&nodes)->count == 0)
        return EW_OK;
    EW_TRY(ew_builder_finish(t, &nodes, &listed));
    EW_TRY(copy_nodes(t, &listed, builder));
    return ew_note(t, "The sheet '%.120s' gave %zu nodes, by its column '%.120s'.", w->nodes->name, listed.nodes.rows,
                   nodes.used.node);
}

ew_status ew_read_node_sheet(ew_task *t, const ew_workbook_reading *w, ew_builder *builder) {
    if (!w->nodes)
        return EW_OK;
    if (builder->sides.size)
        return ew_note(t,
                       "The graph has two sides, so the sheet '%.120s' was skipped. Send it to the graph's nodes, "
                       "with sheet= and node_type=.",
                       w->nodes->name);
    ew_status status = read_nodes(t, w, builder);
    if (status != EW_INVALID_INPUT && status != EW_AMBIGUOUS_INPUT)
        return status;
    const ew_error error = t->root->error;
    ew_task_recover(t);
    ew_record_error(t, status, error.line, error.parameter,
                    "In the sheet of nodes, '%.120s': %.700s To read the edges alone, name their sheet with sheet=.",
                    w->nodes->name, error.detail);
    for (const ew_suggestion *s = error.suggestions; s < error.suggestions + error.suggestion_count; s++)
        if (s->count == 1 && strcmp(s->settings->parameter, "node") == 0) /* any other would apply to the edges */
            (void)ew_suggest(t, "node", s->settings->value);
    if (status == EW_AMBIGUOUS_INPUT)
        (void)ew_suggest(t, "sheet", builder->used.sheet);
    return status;
}
