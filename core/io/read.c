#include "core/io/read.h"

#include <assert.h>

#include "core/io/excel/read_workbook.h"
#include "core/io/formats.h"
#include "core/io/infer/earlier.h"
#include "core/io/infer/suggestions.h"

/* A checksum is verified only at the end of what it covers, and a client that leaves is noticed only by reading. */
static ew_status drain(ew_task *t, ew_file *f) {
    for (ew_text block = {.length = 1}; block.length > 0;)
        EW_TRY(ew_file_block(t, f, &block));
    return EW_OK;
}

static bool is_prose(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".txt") == 0 || strcasecmp(dot, ".html") == 0 || strcasecmp(dot, ".md") == 0);
}

static bool is_list_of_rows(const char *format) {
    return strcmp(format, "csv") == 0 || strcmp(format, "adjlist") == 0 || strcmp(format, "triples") == 0;
}

/* A text file after a table may be more of the table; after a format that holds a whole graph, it describes it. */
static ew_status refuse_more_entries(ew_task *t, ew_file *f, bool whole_graph) {
    for (;;) {
        EW_TRY(drain(t, f));
        EW_TRY(ew_file_next_entry(t, f));
        if (!f->entry || !whole_graph || !is_prose(f->entry))
            break;
        EW_TRY(ew_note(t, "The archive's file '%.120s' was skipped.", f->entry));
    }
    if (f->entry)
        return ew_fail_remedy(
            t, EW_INVALID_INPUT, EW_READ_AS_NODES,
            "The archive holds several files, '%.120s' among them, and is not in the TU layout. Send one file "
            "at a time: first the edges, then the nodes.",
            f->entry);
    return EW_OK;
}

static ew_status read_as(ew_task *t, ew_file *f, ew_builder *builder, const ew_file_format *format) {
    if (strcmp(format->name, "csv") == 0)
        EW_TRY(ew_split_as_earlier(t, f, builder, &format));
    builder->used.format = format->name;
    builder->used.encoding = builder->options.encoding;
    return format->read(t, f, builder);
}

static ew_status finish(ew_task *t, ew_builder *builder, ew_dataset *dataset) {
    builder->records = builder->matrix_rows;
    return builder->matrix.shape == EW_SCALAR ? ew_builder_finish(t, builder, dataset) : EW_OK;
}

static ew_status read_on_trial(ew_task *t, ew_file *head, ew_builder *builder) {
    const ew_file_format *format;
    EW_TRY(ew_find_format(t, head, builder, &format));
    EW_TRY(read_as(t, head, builder, format));
    return finish(t, builder, &(ew_dataset){0});
}

static ew_status read_to_end(ew_task *t, ew_file *f, ew_builder *builder, const ew_file_format *format) {
    bool archive = f->entry;
    EW_TRY(read_as(t, f, builder, format));
    if (f->entry)
        EW_TRY(refuse_more_entries(t, f, !is_list_of_rows(builder->used.format)));
    if (!archive)
        EW_TRY(drain(t, f));
    ew_free(t, f->buffer.data);
    return EW_OK;
}

/* One sheet of a workbook takes the file's place. Any format but xlsx that the request names is that of the sheet. */
static ew_status open_if_workbook(ew_task *t, ew_file *f, ew_builder *builder, ew_workbook_reading *workbook) {
    ew_read_options *o = &builder->options;
    bool named = o->format && strcmp(o->format, "xlsx") == 0;
    o->format = named ? NULL : o->format;
    if (named || (f->entry && ew_is_office_part(f->entry)))
        return ew_open_workbook(t, f, builder, workbook);
    return o->sheet ? ew_fail_param(t, EW_INVALID_PARAMETER, "sheet",
                                    "'sheet' is for Excel workbooks (.xlsx), and the file is none.")
                    : EW_OK;
}

ew_status ew_read_file(ew_task *t, ew_source source, size_t max_bytes, ew_builder *builder, ew_dataset *dataset) {
    assert(builder->into < EW_TABLES && builder->edges == 0);
    ew_file f = {source};
    const ew_file_format *format;
    ew_workbook_reading workbook = {.max_bytes = max_bytes};
    EW_TRY(ew_file_unpack(t, &f, max_bytes));
    EW_TRY(open_if_workbook(t, &f, builder, &workbook));
    if (builder->options.encoding)
        EW_TRY(ew_file_decode(t, &f, builder->options.encoding));
    EW_TRY(ew_find_format(t, &f, builder, &format));
    if (!format->raw)
        EW_TRY(ew_file_decode(t, &f, NULL));
    ew_trial trial = {.binary = format->raw, .read = read_on_trial};
    if (format->guesses)
        EW_TRY(ew_trial_prepare(t, &f, builder, &trial));
    ew_status status = read_to_end(t, &f, builder, format);
    if (status == EW_OK)
        status = ew_read_node_sheet(t, &workbook, builder);
    if (status == EW_OK)
        status = finish(t, builder, dataset);
    if (status == EW_AMBIGUOUS_INPUT && format->guesses)
        status = ew_try_suggestions(t, &trial);
    ew_free(t, trial.head.buffer.data);
    if (builder->used.sheet) {
        builder->used.format = strcmp(builder->used.format, "csv") == 0 ? "xlsx" : builder->used.format;
        builder->used.delimiter = 0;
    }
    return status;
}
