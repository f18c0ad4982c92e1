/* The layout is decided on a sample of the first rows; then the rows stream through it. */
#include "core/io/csv/read_csv.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/io/chunks.h"
#include "core/io/csv/python_dict.h"
#include "core/io/infer/float_ids.h"
#include "core/io/infer/infer.h"
#include "core/io/infer/layout.h"
#include "core/io/infer/names.h"
#include "core/table/parse.h"

enum { SAMPLE_ROWS = 2000, PREAMBLE = 4096 };

typedef struct {
    size_t place;
    uint32_t column; /* the builder's; EW_NONE while a nameless one has had no cell */
} attribute;

typedef struct {
    ew_builder *builder;
    ew_records records;
    ew_layout layout;
    attribute *attributes;
    size_t attribute_count;
    ew_dictionary graph_ids;
    ew_buffer scratch;
    bool lenient;      /* rows of a table without a header may differ in width */
    uint64_t declared; /* edges, by a comment */
} reading;

/* What a comment such as `# directed, weighted` declares, if it has no other words. */
static ew_choice direction_in(char *comment) {
    static const char *const others[] = {"weighted", "unweighted", "signed", "and", "graph", "network", "edges"};
    ew_choice directed = EW_UNSAID;
    for (char *word; (word = strtok_r(comment, "#%,;. \t", &comment));) {
        size_t i = 0;
        while (i < EW_COUNT(others) && strcasecmp(word, others[i]) != 0)
            i++;
        if (strcasecmp(word, "directed") == 0 || strcasecmp(word, "undirected") == 0)
            directed = strcasecmp(word, "directed") == 0 ? EW_YES : EW_NO;
        else if (i == EW_COUNT(others))
            return EW_UNSAID;
    }
    return directed;
}

/* The comments with which SNAP, KONECT and Network Repository files begin. */
static ew_status read_preamble(ew_task *t, ew_file *f, reading *r) {
    ew_builder *builder = r->builder;
    ew_text head;
    EW_TRY(ew_file_peek(t, f, PREAMBLE, &head));
    const char *at = head.bytes + strspn(head.bytes, "\r\n");
    for (int number = 1; *at == '#' || *at == '%'; number++, at += strspn(at, "\r\n")) {
        char line[80], word[8] = "", count[20] = "";
        size_t length = strcspn(at, "\r\n");
        snprintf(line, sizeof line, "%.*s", (int)EW_MIN(length, sizeof line - 1), at);
        at += length;
        if (number == 1 && sscanf(line, "%% %7s", word) == 1 && strstr(" asym sym bip ", word) && strlen(word) >= 3) {
            builder->directed = strcmp(word, "asym") == 0 ? EW_YES : EW_NO;
            r->lenient = true;
            if (strcmp(word, "bip") == 0)
                ew_builder_two_sides(builder);
        } else if (strncasecmp(line, "# Directed graph", strlen("# Directed graph")) == 0) {
            builder->directed = EW_YES;
            builder->unless_mirrored = true;
        } else if (strncasecmp(line, "# Undirected graph", strlen("# Undirected graph")) == 0) {
            builder->directed = EW_NO;
        } else if (sscanf(line, "# Nodes: %*[0-9] Edges: %18[0-9]", count) == 1 ||
                   (number == 2 && builder->directed &&
                    sscanf(line, "%% %18[0-9] %*[0-9] %7[0-9]", count, word) == 2)) {
            ew_parse_integer(ew_text_of(count), (int64_t *)&r->declared);
        } else if (!builder->directed && line[1] == ' ') {
            builder->directed = direction_in(line);
        }
    }
    return EW_OK;
}

/* Neptune's `~label`, or the nameless text between the ends in `ann likes bob`. A graph that holds such a column under
 * another name keeps that name. */
static bool is_edge_type(const reading *r, size_t place) {
    const ew_layout *l = &r->layout;
    const ew_builder *builder = r->builder;
    bool named = l->header || l->inherited;
    char plain[sizeof "column_18446744073709551615"];
    snprintf(plain, sizeof plain, "column_%zu", place + 1);
    if (builder->into != EW_EDGES ||
        (builder->graph && ew_table_find(&builder->graph->edges, named ? "~label" : plain)))
        return false;
    if (named)
        return ew_text_is(l->names[place], "~label") && ew_find_name(l->names, l->width, "type") == EW_NO_COLUMN;
    return place == EW_MIN(l->ends[0], l->ends[1]) + 1 && place + 1 == EW_MAX(l->ends[0], l->ends[1]) &&
           place != l->weight && place != l->time &&
           ew_holds_text(ew_count_cells(l->rows.records, l->rows.count, place));
}

/* Makes the builder's column for a place in the row. A name that the header has twice gets a number. */
static ew_status add_column(ew_task *t, reading *r, attribute *a) {
    ew_builder *builder = r->builder;
    const ew_layout *l = &r->layout;
    ew_typed_name typed = ew_read_typed_name(l->names[a->place]);
    const char *name = is_edge_type(r, a->place) ? "type"
                       : typed.name.length       ? ew_copy(t, typed.name.bytes, typed.name.length)
                       : a->place == l->weight   ? "weight"
                       : a->place == l->time     ? "time"
                                                 : ew_format(t, "column_%zu", a->place + 1);
    if (name && ew_dictionary_find(&builder->tables[builder->into].names, ew_text_of(name)) != EW_NONE) {
        const char *twice = name;
        if ((name = ew_format(t, "%s_%zu", twice, a->place + 1)))
            EW_TRY(ew_note(t, "Two columns are named '%.120s', so the later is stored as '%.130s'.", twice, name));
    }
    if (!name)
        return ew_failure(t);
    if (ew_dictionary_find(&builder->tables[builder->into].names, ew_text_of(name)) != EW_NONE)
        return ew_fail(t, EW_INVALID_INPUT, "Several columns are named '%.120s'. Give each its own name.", name);
    builder->weight = a->place == l->weight ? name : builder->weight;
    builder->time = a->place == l->time ? name : builder->time;
    return ew_builder_column(t, builder, builder->into, ew_text_of(name), typed.kind, &a->column);
}

static ew_status list_attributes(ew_task *t, reading *r) {
    const ew_layout *l = &r->layout;
    EW_NEW(t, r->attributes, l->width);
    for (size_t place = 0; place < l->width; place++) {
        if (place == l->ends[0] || place == l->ends[1] || place == l->member)
            continue;
        bool chosen = place == l->weight || place == l->time;
        if (place == l->index && !chosen) {
            EW_TRY(ew_note(t, "The first column has no name and only numbers the rows, so it was skipped."));
            continue;
        }
        attribute *a = &r->attributes[r->attribute_count++];
        *a = (attribute){place, EW_NONE};
        if (l->names[place].length > 0 || chosen)
            EW_TRY(add_column(t, r, a));
    }
    return EW_OK;
}

static ew_text cell_at(const reading *r, size_t place) {
    return place < r->records.count ? r->records.cells[place] : ew_text_of("");
}

static ew_text id_at(const reading *r, ew_side side) {
    ew_text id = cell_at(r, r->layout.ends[side]);
    return r->layout.float_ids[side] ? ew_integer_id(id) : id;
}

static bool repeats_header(const reading *r) {
    const ew_layout *l = &r->layout;
    if (!l->header || !ew_text_equal(cell_at(r, l->ends[0]), l->names[l->ends[0]]))
        return false;
    for (size_t place = 0; place < l->width; place++)
        if (!ew_text_equal(cell_at(r, place), l->names[place]))
            return false;
    return true;
}

static ew_status check_width(ew_task *t, const reading *r) {
    const ew_layout *l = &r->layout;
    size_t count = r->records.count;
    while (count > l->width && r->records.cells[count - 1].length == 0)
        count--;
    if (count == l->width || (count < l->width && (l->header || r->lenient)))
        return EW_OK;
    if (l->header || r->lenient)
        return ew_fail_line(t, EW_INVALID_INPUT, r->records.line,
                            "Line %" PRIu64 " has %zu cells, but the table has %zu columns. Put quotes round any "
                            "cell that holds the delimiter, or give every column a name.",
                            r->records.line, count, l->width);
    ew_record_error(t, EW_AMBIGUOUS_INPUT, r->records.line, "format",
                    "The file is ragged: line %" PRIu64 " has %zu cells, and most have %zu. Send format=adjlist if "
                    "each line is a node and its neighbours. If it is an edge list, mend that line, or send "
                    "format=csv to allow short rows.",
                    r->records.line, count, l->width);
    (void)ew_suggest(t, "format", "adjlist");
    return count < l->width ? ew_suggest(t, "format", "csv") : EW_AMBIGUOUS_INPUT;
}

static ew_status read_attributes(ew_task *t, reading *r, size_t row) {
    ew_builder *builder = r->builder;
    size_t cells = r->records.count - r->records.dictionary;
    for (attribute *a = r->attributes; a < r->attributes + r->attribute_count && a->place < cells; a++) {
        ew_text cell = r->records.cells[a->place];
        if (a->column == EW_NONE && cell.length > 0)
            EW_TRY(add_column(t, r, a));
        if (a->column != EW_NONE)
            EW_TRY(ew_builder_cell(t, builder, builder->into, a->column, row, cell));
    }
    return r->records.dictionary ? ew_read_python_dict(t, builder, r->records.cells[cells], &r->scratch) : EW_OK;
}

/* In a node table, an id that the graph has already is not a local one. */
static ew_status find_row(ew_task *t, reading *r, uint32_t *row) {
    ew_builder *builder = r->builder;
    ew_text id = id_at(r, EW_SOURCE);
    uint32_t member = EW_NONE;
    if (id.length == 0 && r->layout.header)
        EW_TRY(ew_hold_as_totals(t, builder, &id));
    if (builder->into == EW_MEMBERS)
        return ew_builder_member(t, builder, id, row);
    if (r->layout.member != EW_NO_COLUMN)
        EW_TRY(ew_builder_member(t, builder, cell_at(r, r->layout.member), &member));
    ew_builder_enter(builder, ew_dictionary_find(&r->graph_ids, id) == EW_NONE ? member : EW_NONE);
    EW_TRY(ew_builder_node(t, builder, id, row));
    return member == EW_NONE ? EW_OK : ew_builder_join(t, builder, *row, member);
}

static ew_status read_row(ew_task *t, reading *r) {
    ew_builder *builder = r->builder;
    const ew_layout *l = &r->layout;
    uint32_t number;
    if (r->records.count != l->width)
        EW_TRY(check_width(t, r));
    if (builder->into != EW_EDGES) {
        EW_TRY(find_row(t, r, &number));
        return read_attributes(t, r, number);
    }
    if (l->member != EW_NO_COLUMN) {
        EW_TRY(ew_builder_member(t, builder, cell_at(r, l->member), &number));
        ew_builder_enter(builder, number);
    }
    EW_TRY(ew_builder_link(t, builder, id_at(r, EW_SOURCE), id_at(r, EW_TARGET)));
    return r->attribute_count ? read_attributes(t, r, builder->edges - 1) : EW_OK;
}

/* Titles and the header stand in the first chunk, which is read until they are over. */
static ew_status read_rows(ew_task *t, ew_file *f, ew_builder *builder, size_t until, void *context) {
    reading r = *(const reading *)context;
    r.builder = builder;
    r.records = (ew_records){f, builder->used.delimiter, .python = builder->into == EW_EDGES && !r.layout.header};
    uint64_t first_line = builder->whole ? 0 : r.layout.first_line;
    while (ew_file_place(f) < until || f->line < first_line) {
        EW_TRY(ew_records_next(t, &r.records));
        builder->line = r.records.line;
        if (r.records.count == 0)
            break;
        if (r.records.line < first_line)
            continue;
        bool repeat = repeats_header(&r);
        builder->counts.repeated_headers += repeat;
        builder->counts.rows += !repeat;
        if (!repeat)
            EW_TRY(read_row(t, &r));
    }
    builder->counts.comments += r.records.comments;
    ew_records_free(t, &r.records);
    ew_free(t, r.scratch.data);
    return EW_OK;
}

/* The first edge's ends are the first nodes. */
static ew_status first_ids_recur(ew_task *t, const ew_builder *builder, bool *recur) {
    ew_node last = 0; /* of those nodes */
    ew_ends_slice slice;
    *recur = builder->edges <= 1;
    for (size_t first = 0; first < builder->edges && !*recur; first += slice.count) {
        ew_scope scope = ew_scope_open(t);
        EW_TRY(ew_ends_read(t, &builder->ends, first, &slice));
        if (first == 0) {
            last = slice.targets[0];
            *recur = slice.sources[0] == last;
        }
        for (size_t e = first == 0; e < slice.count && !*recur; e++)
            *recur = slice.sources[e] <= last || slice.targets[e] <= last;
        ew_scope_close(t, scope);
    }
    return EW_OK;
}

/* The sample may have left it open whether the first row is a header. A supposed edge none of whose ids comes again,
 * or a supposed header whose names turn out to be ids, is put to the user. */
static ew_status confirm_header(ew_task *t, const reading *r) {
    const ew_builder *builder = r->builder;
    const ew_layout *l = &r->layout;
    const ew_text *first = l->header ? l->names : l->rows.records[0].cells;
    bool recur = true;
    if (l->doubt == EW_DATA_IF_IDS_RECUR)
        EW_TRY(first_ids_recur(t, builder, &recur));
    bool unclear = !recur;
    for (ew_side side = EW_SOURCE; side <= EW_TARGET && l->doubt == EW_HEADER_IF_NAMES_ARE_NEW; side++)
        unclear |= ew_dictionary_find(&builder->node_ids.all, first[l->ends[side]]) != EW_NONE;
    if (!unclear)
        return EW_OK;
    ew_record_error(t, EW_AMBIGUOUS_INPUT, 0, "header",
                    "The first row, with '%.*s' and '%.*s', could be a header or an edge. Send header=true or "
                    "header=false.",
                    EW_SHOW(first[l->ends[0]]), EW_SHOW(first[l->ends[1]]));
    bool likely = !l->header && ew_numbers_in(l->rows.records) == 0;
    (void)ew_suggest(t, "header", likely ? "true" : "false");
    return ew_suggest(t, "header", likely ? "false" : "true");
}

static ew_status conclude(ew_task *t, const reading *r) {
    const ew_builder *builder = r->builder;
    if (builder->into == EW_EDGES && builder->counts.rows < r->declared)
        return ew_fail(t, EW_INVALID_INPUT,
                       "The file declares %" PRIu64 " edges but ends after %" PRIu64 ". Send all of it or, if it was "
                       "cut on purpose, remove the comment with that count.",
                       r->declared, builder->counts.rows);
    EW_TRY(confirm_header(t, r));
    uint64_t ids = (builder->into == EW_NODES ? builder->node_ids.all : builder->member_ids).strings.count;
    if (builder->into != EW_EDGES && ids < builder->counts.rows)
        EW_TRY(ew_note(t, "Rows that repeat an id, of which there are %" PRIu64 ", replaced the earlier ones.",
                       builder->counts.rows - ids));
    if (builder->counts.repeated_headers)
        EW_TRY(ew_note(t, "Repeats of the header were skipped: %" PRIu64 ".", builder->counts.repeated_headers));
    if (builder->counts.comments)
        EW_TRY(ew_note(t, "Comment lines were skipped: %" PRIu64 ".", builder->counts.comments));
    return EW_OK;
}

/* Under a header of one word, the spaces in a node table's rows are inside its ids. */
static bool is_one_column(const ew_builder *builder, const ew_sample *s) {
    if (builder->into == EW_EDGES || builder->used.delimiter != ' ' || builder->options.delimiter || s->count < 2 ||
        s->records[0].count > 1)
        return false;
    const ew_record *next = &s->records[1];
    return ew_find_name(next->cells, next->count, "node") == EW_NO_COLUMN &&
           ew_find_name(next->cells, next->count, "id") == EW_NO_COLUMN;
}

ew_status ew_read_csv(ew_task *t, ew_file *f, ew_builder *builder) {
    reading r = {builder, .lenient = builder->options.format != NULL};
    ew_sample sample;
    EW_TRY(ew_find_delimiter(t, f, builder->options.delimiter, &builder->used.delimiter));
    if (builder->into == EW_EDGES)
        EW_TRY(read_preamble(t, f, &r));
    EW_TRY(ew_sample_records(t, f, builder->used.delimiter, SAMPLE_ROWS, &sample));
    if (is_one_column(builder, &sample))
        EW_TRY(ew_sample_records(t, f, builder->used.delimiter = ',', SAMPLE_ROWS, &sample));
    builder->commas = builder->used.delimiter != ',';
    if (sample.count == 0) {
        r.records = (ew_records){f, builder->used.delimiter};
        EW_TRY(ew_records_next(t, &r.records));
        return r.records.count == 0 ? EW_OK
                                    : ew_fail_line(t, EW_INVALID_INPUT, r.records.line,
                                                   "The table must begin within the first megabyte of the file. Remove "
                                                   "the comments above it.");
    }
    EW_TRY((builder->into == EW_EDGES ? ew_lay_out_edges : ew_lay_out_ids)(t, builder, &sample, &r.layout));
    EW_TRY(ew_find_float_ids(t, builder, &r.layout));
    if (builder->into == EW_NODES && builder->graph && r.layout.member != EW_NO_COLUMN)
        EW_TRY(ew_node_index(t, builder->graph, &r.graph_ids));
    EW_TRY(list_attributes(t, &r));
    EW_TRY(ew_read_chunks(t, f, builder, (ew_chunk_reader){ew_cut_lines, read_rows, &r}));
    return conclude(t, &r);
}
