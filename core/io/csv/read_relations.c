/* Lines such as `ann likes bob`: the triples of knowledge graphs, and Cytoscape's SIF, where a line may also have
 * several targets or be a node alone. */
#include "core/io/chunks.h"
#include "core/io/csv/records.h"
#include "core/io/infer/names.h"
#include "core/io/readers.h"
#include "core/io/scan.h"
#include "core/table/parse.h"

enum { SIF_HEAD = 1 << 20 };

typedef struct {
    bool sif;
    uint32_t type; /* the column */
} reading;

static ew_status read_lines(ew_task *t, ew_file *f, ew_builder *builder, size_t until, void *context) {
    const reading *how = context;
    ew_records r = {f, builder->used.delimiter, .width = how->sif ? 0 : 3};
    while (ew_file_place(f) < until) {
        EW_TRY(ew_records_next(t, &r));
        if (r.count == 0)
            break;
        builder->line = r.line;
        size_t count = r.count;
        while (r.cells[count - 1].length == 0)
            count--;
        if (how->sif ? count == 2 : count != 3)
            return ew_refuse(t, builder, "This line has %zu cells, but %s.", count,
                             how->sif ? "SIF has a node alone, or a node, a relation and its targets"
                                      : "a triple has a head, a relation and a tail");
        ew_node source, target;
        EW_TRY(ew_builder_end(t, builder, EW_SOURCE, r.cells[0], &source));
        for (size_t i = 2; i < count; i++) {
            if (r.cells[i].length == 0)
                continue;
            EW_TRY(ew_builder_end(t, builder, EW_TARGET, r.cells[i], &target));
            EW_TRY(ew_builder_edge(t, builder, source, target));
            EW_TRY(ew_builder_cell(t, builder, EW_EDGES, how->type, builder->edges - 1, r.cells[1]));
        }
    }
    ew_records_free(t, &r);
    return EW_OK;
}

/* `head,relation,tail`, `subject,predicate,object` or `source,type,target`. */
static bool is_header(const ew_record *r) {
    if (r->count != 3)
        return false;
    const ew_text ends[] = {r->cells[0], r->cells[2]};
    return ew_find_pair(ends, 2, (size_t[2]){0}) == EW_PLAIN_PAIR ||
           (ew_text_is(ends[0], "head") && ew_text_is(ends[1], "tail")) ||
           (ew_text_is(ends[0], "subject") && ew_text_is(ends[1], "object")) || ew_text_is(r->cells[1], "relation") ||
           ew_text_is(r->cells[1], "predicate") || ew_text_is(r->cells[1], "interaction");
}

static ew_status read_relations(ew_task *t, ew_file *f, ew_builder *builder, bool sif) {
    reading how = {sif};
    ew_sample first;
    EW_TRY(ew_sample_records(t, f, builder->used.delimiter, 1, &first));
    bool header = builder->options.header ? builder->options.header == EW_YES : first.count && is_header(first.records);
    builder->used.header = header ? EW_YES : EW_NO;
    builder->directed = sif ? EW_NO : EW_YES;
    if (header)
        EW_TRY(ew_records_next(t, &(ew_records){f, builder->used.delimiter}));
    EW_TRY(ew_builder_column(t, builder, EW_EDGES, ew_text_of("type"), EW_KIND_TEXT, &how.type));
    return ew_read_chunks(t, f, builder, (ew_chunk_reader){ew_cut_lines, read_lines, &how});
}

ew_status ew_read_triples(ew_task *t, ew_file *f, ew_builder *builder) {
    EW_TRY(ew_find_delimiter(t, f, builder->options.delimiter, &builder->used.delimiter));
    return read_relations(t, f, builder, false);
}

/* Cytoscape's rule: if there are tabs, then spaces are part of the names. */
ew_status ew_read_sif(ew_task *t, ew_file *f, ew_builder *builder) {
    ew_text head;
    EW_TRY(ew_file_peek(t, f, SIF_HEAD, &head));
    if (!(builder->used.delimiter = builder->options.delimiter))
        builder->used.delimiter = memchr(head.bytes, '\t', EW_MIN(head.length, SIF_HEAD)) ? '\t' : ' ';
    return read_relations(t, f, builder, true);
}

static bool is_interaction(ew_text word) {
    static const char *const usual[] = {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"};
    for (size_t i = 0; i < EW_COUNT(usual); i++)
        if (ew_text_equal(word, ew_text_of(usual[i])))
            return true;
    return false;
}

/* In `a pp 1` or `a pp b 0.5` the number could be a weight, so such lines are left to the rules of tables. */
bool ew_is_sif(ew_text head, bool whole) {
    bool tabs = memchr(head.bytes, '\t', head.length), any = false;
    while (head.length) {
        const char *end = memchr(head.bytes, '\n', head.length);
        ew_text line = {head.bytes, end ? (size_t)(end - head.bytes) : head.length};
        if (!end && !whole)
            break;
        ew_drop_bytes(&head, line.length + (end != NULL));
        line = ew_trimmed(line);
        const char *tab = memchr(line.bytes, '\t', line.length);
        if (tabs)
            ew_drop_bytes(&line, tab ? (size_t)(tab - line.bytes) : line.length);
        else
            ew_take_word(&line);
        if (line.length == 0)
            continue;
        if (!is_interaction(ew_take_word(&line)) || line.length == 0)
            return false;
        while (line.length)
            if (ew_looks_numeric(ew_take_word(&line)))
                return false;
        any = true;
    }
    return any;
}
