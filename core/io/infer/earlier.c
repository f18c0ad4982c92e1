#include "core/io/infer/earlier.h"

#include "core/io/csv/records.h"
#include "core/io/infer/names.h"
#include "core/io/print.h"

enum { ROWS_SAMPLED = 20 };

static ew_status begins_with_header(ew_task *t, ew_file *f, bool *header) {
    *header = false;
    for (const char *delimiter = " ,;|"; *delimiter && !*header; delimiter++) {
        ew_sample s;
        EW_TRY(ew_sample_records(t, f, *delimiter, 1, &s));
        *header = s.count > 0 && ew_find_pair(s.records->cells, s.records->count, (size_t[2]){0}) == EW_PLAIN_PAIR;
    }
    return EW_OK;
}

/* Once the edges have other attributes, a further cell is more likely one of those than a second neighbour. */
static bool may_continue_lists(const ew_builder *builder) {
    const ew_read_options *o = &builder->options;
    const char *earlier = builder->into == EW_EDGES && builder->earlier.format ? builder->earlier.format : "";
    bool typed = strcmp(earlier, "sif") == 0 || strcmp(earlier, "triples") == 0;
    return (typed || strcmp(earlier, "adjlist") == 0) && builder->graph->edges.count == 2u + typed && !o->format &&
           o->header != EW_YES && !o->source && !o->target && !o->weight && !o->time && !o->member;
}

ew_status ew_split_as_earlier(ew_task *t, ew_file *f, ew_builder *builder, const ew_file_format **format) {
    if (!builder->options.delimiter && builder->told.delimiter) {
        ew_sample s;
        EW_TRY(ew_sample_records(t, f, builder->told.delimiter, ROWS_SAMPLED, &s));
        builder->options.delimiter = s.width > 1 ? builder->told.delimiter : 0;
    }
    if (!may_continue_lists(builder))
        return EW_OK;
    bool header;
    EW_TRY(begins_with_header(t, f, &header));
    builder->options.format = header ? NULL : builder->earlier.format;
    return header ? EW_OK : ew_find_format(t, f, builder, format);
}

static ew_status read_again(ew_task *t, ew_column *c, size_t rows, ew_kind kind) {
    ew_cells cells = {c->name};
    ew_printer cell = {t};
    for (size_t row = 0; row < rows; row++, cell.text.size = 0)
        if (!ew_is_null(c, row) && ew_print_plain(&cell, c, row))
            EW_TRY(ew_cells_set(t, &cells, row, (ew_text){cell.text.data, cell.text.size}, 0));
    const char *provenance = c->provenance;
    EW_TRY(ew_cells_finish(t, &cells, rows, &(ew_cell_rules){kind}, c));
    c->provenance = provenance;
    return EW_OK;
}

static ew_status clear_column(ew_task *t, ew_column *c, size_t rows) {
    return ew_cells_finish(t, &(ew_cells){c->name}, rows, &(ew_cell_rules){EW_KIND_TEXT}, c);
}

ew_status ew_reconcile_types(ew_task *t, ew_table *table, const ew_table *more) {
    for (const ew_column *added = more->columns; added < more->columns + more->count; added++) {
        ew_column *c = ew_table_find(table, added->name);
        if (!c || c->shape != EW_SCALAR || c->type == added->type)
            continue;
        if (added->type == EW_TEXT && added->strings.count > 0 && !ew_is_coded(c->type))
            EW_TRY(read_again(t, c, table->rows, EW_KIND_TEXT));
        else if (added->type == EW_TIME && ew_is_numeric(c->type))
            EW_TRY(read_again(t, c, table->rows, EW_KIND_TIME));
        else if (c->type == EW_TEXT && c->strings.count > 0 && ew_is_untyped(c, table->rows) &&
                 !ew_is_untyped(added, more->rows))
            EW_TRY(clear_column(t, c, table->rows));
    }
    return EW_OK;
}
