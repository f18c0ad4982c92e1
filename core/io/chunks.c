#include "core/io/chunks.h"

#include <assert.h>

#include "core/base/parallel.h"

/* A chunk's builder should stay in the cache of its core. Fuzzers have short inputs, and must reach the cuts too. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { CHUNK_BYTES = 96, CHUNK_MEMORY = 64 << 10 };
#else
enum { CHUNK_BYTES = 128 << 10, CHUNK_MEMORY = 4 << 20 };
#endif

enum { CHUNKS_A_THREAD = 4, MAX_CHUNKS = 32, BUDGET_SHARE = 16 };

typedef struct {
    ew_task task; /* no child, for its error is not the file's */
    ew_budget budget;
    ew_file file;
    ew_builder builder;
    bool good;
    uint32_t *members; /* the number that each of its members has in the file's builder */
    size_t first_edge;
    uint64_t lines_before;
} chunk;

/* The chunks that are read side by side. */
typedef struct {
    ew_task *task;
    ew_builder *builder;
    ew_chunk_reader reader;
    ew_task payer; /* a child, which is charged for the chunks' budgets */
    chunk *chunks;
    size_t opened, count, merged; /* have a task; are in this batch; have been read well */
} batch;

/* A chunk's builder borrows the options and the column names of the file's, and has no rows yet. */
static ew_status start_builder(ew_task *t, const ew_builder *whole, ew_builder *builder) {
    *builder = (ew_builder){whole->into, whole->options, whole->graph, whole->earlier, .whole = whole};
    builder->directed = whole->directed;
    builder->used = whole->used;
    for (ew_table_id table = 0; table < EW_TABLES; table++) {
        builder->tables[table].names = whole->tables[table].names;
        EW_TRY(ew_buffer_pad(t, &builder->tables[table].cells, whole->tables[table].cells.size));
    }
    return EW_OK;
}

static ew_status read_chunk(ew_task *t, const batch *b, chunk *c) {
    EW_TRY(start_builder(t, b->builder, &c->builder));
    EW_TRY(b->reader.read(t, &c->file, &c->builder, SIZE_MAX, b->reader.context));
    EW_NEW(t, c->members, c->builder.member_ids.strings.count);
    return ew_mentions_find(t, &b->builder->node_ids, &c->builder.mentions);
}

/* The task of the last chunk in this place is closed only here, just before as much memory is needed again. That way
 * the memory stays with the process, and in the cache. */
static void read_piece(void *context, ew_piece piece) {
    const batch *b = context;
    chunk *c = &b->chunks[piece.index];
    ew_task_close(&c->task);
    ew_task_open(&c->task, &c->budget, NULL);
    c->good = read_chunk(&c->task, b, c) == EW_OK;
}

/* A node in two members fails the chunk, so that reading it again finds the line. */
static ew_status merge_nodes(ew_task *t, ew_builder *builder, chunk *c) {
    ew_builder *part = &c->builder;
    const ew_node *nodes = part->mentions.numbers.data;
    const uint32_t *membership = part->membership.data;
    const char *const *sides = part->sides.data;
    EW_TRY(ew_dictionary_add_all(t, &builder->member_ids, &part->member_ids.strings, c->members));
    EW_TRY(ew_mentions_add(t, &builder->node_ids, &part->mentions));
    for (size_t i = 0; i < part->membership.size / sizeof *membership && c->good; i++)
        if (membership[i] && (c->good = ew_builder_may_join(builder, nodes[i], c->members[membership[i] - 1])))
            EW_TRY(ew_builder_join(t, builder, nodes[i], c->members[membership[i] - 1]));
    for (size_t i = 0; i < part->sides.size / sizeof *sides; i++)
        EW_TRY(ew_builder_set_side(t, builder, nodes[i], sides[i]));
    return EW_OK;
}

static ew_status merge_edges(ew_task *t, ew_builder *builder, const ew_builder *part) {
    const ew_node *nodes = part->mentions.numbers.data;
    for (ew_side side = EW_SOURCE; side <= EW_TARGET; side++) {
        EW_TRY(ew_buffer_add(t, &builder->ends.held[side], part->ends.held[side].data, part->ends.held[side].size));
        ew_node *ends = (ew_node *)builder->ends.held[side].data + (builder->edges - builder->ends.spooled);
        for (size_t e = 0; nodes && e < part->edges; e++)
            ends[e] = nodes[ends[e]];
    }
    if (part->directions.size) {
        EW_TRY(ew_buffer_pad(t, &builder->directions, builder->edges));
        EW_TRY(ew_buffer_add(t, &builder->directions, part->directions.data, part->directions.size));
    }
    builder->edges += part->edges;
    return ew_ends_spool(t, &builder->ends);
}

static ew_status merge_rows(ew_task *t, ew_file *f, ew_builder *builder, chunk *c) {
    const ew_node *nodes = c->builder.mentions.numbers.data;
    c->first_edge = builder->edges;
    c->lines_before = f->line;
    EW_TRY(merge_edges(t, builder, &c->builder));
    for (size_t i = 0; i < c->task.note_count; i++)
        EW_TRY(ew_note(t, "%s", c->task.notes[i]));
    for (size_t i = 0; i < c->builder.listed.size / sizeof(ew_node); i++)
        EW_PUSH(t, &builder->listed, ew_node, nodes[((const ew_node *)c->builder.listed.data)[i]]);
    builder->counts.rows += c->builder.counts.rows;
    builder->counts.comments += c->builder.counts.comments;
    builder->counts.repeated_headers += c->builder.counts.repeated_headers;
    f->line += c->file.line;
    ew_file_skip(f, c->file.buffer.size);
    return EW_OK;
}

static ew_status merge_column(const batch *b, ew_table_id table, uint32_t column) {
    const ew_builder *builder = b->builder;
    const size_t rows[EW_TABLES] = {builder->edges, ew_builder_ids(builder)->count, builder->member_ids.strings.count};
    for (const chunk *c = b->chunks; c < b->chunks + b->merged; c++) {
        const uint32_t *places[EW_TABLES] = {NULL, c->builder.mentions.numbers.data, c->members};
        EW_TRY(ew_cells_merge(b->task, ew_builder_cells(builder, table, column),
                              ew_builder_cells(&c->builder, table, column),
                              (ew_cell_places){places[table], c->first_edge, rows[table], c->lines_before}));
    }
    return EW_OK;
}

/* Item i stands for column i of each table that has so many. */
static void merge_columns(void *context, ew_piece piece) {
    const batch *b = context;
    for (ew_table_id table = 0; table < EW_TABLES; table++)
        for (size_t i = piece.begin; i < EW_MIN(piece.end, b->builder->tables[table].names.strings.count); i++)
            if (merge_column(b, table, (uint32_t)i) != EW_OK)
                return;
}

/* Merges the chunks before the first that failed. Only where that one ends is it known where the next begins. */
static ew_status read_and_merge(ew_task *t, ew_file *f, batch *b) {
    size_t columns = 0;
    for (ew_table_id table = 0; table < EW_TABLES; table++)
        columns = EW_MAX(columns, b->builder->tables[table].names.strings.count);
    EW_TRY(ew_for(t, ew_pieces_of(b->count, 1), read_piece, b));
    for (b->merged = 0; b->merged < b->count; b->merged++) {
        chunk *c = &b->chunks[b->merged];
        c->good &= !b->reader.max_rows || b->builder->counts.rows + c->builder.counts.rows <= b->reader.max_rows;
        if (c->good)
            EW_TRY(merge_nodes(t, b->builder, c));
        if (!c->good)
            break;
        EW_TRY(merge_rows(t, f, b->builder, c));
    }
    return ew_for(t, ew_pieces_at_most(columns, 1, MAX_CHUNKS), merge_columns, b);
}

static ew_status read_batch(ew_task *t, ew_file *f, batch *b, size_t max_size) {
    ew_text rest;
    EW_TRY(ew_file_peek(t, f, max_size * CHUNK_BYTES, &rest));
    for (b->count = 0; b->count < max_size && rest.length >= CHUNK_BYTES; b->count++) {
        size_t length = b->reader.cut((ew_text){rest.bytes, CHUNK_BYTES});
        if (length == 0)
            break;
        b->chunks[b->count].file = ew_file_of((ew_text){rest.bytes, length});
        rest = (ew_text){rest.bytes + length, rest.length - length};
    }
    for (; b->opened < b->count; b->opened++) {
        chunk *c = &b->chunks[b->opened];
        EW_TRY(ew_charge(&b->payer, c->budget.limit = CHUNK_MEMORY));
        ew_task_open(&c->task, &c->budget, NULL);
    }
    return read_and_merge(t, f, b);
}

/* `size` is the number of chunks in the next batch, and 0 reads a chunk's worth straight into the file's builder.
 * Batches double while they succeed, so guesses that fail waste no more than the work that was kept. */
static ew_status read_batches(ew_task *t, ew_file *f, batch *b) {
    size_t max_size = EW_MIN(MAX_CHUNKS, CHUNKS_A_THREAD * t->threads);
    max_size = EW_MIN(max_size, t->budget->limit / BUDGET_SHARE / CHUNK_MEMORY);
    for (size_t size = 0;; size = b->merged < size ? 0 : EW_MIN(2 * size + 1, max_size)) {
        ew_text rest;
        EW_TRY(ew_file_peek(t, f, 1, &rest));
        if (rest.length == 0)
            return EW_OK;
        if (size > 0 && !b->chunks)
            EW_NEW(t, b->chunks, max_size);
        EW_TRY(size > 0 ? read_batch(t, f, b, size)
                        : b->reader.read(t, f, b->builder, ew_file_place(f) + CHUNK_BYTES, b->reader.context));
    }
}

ew_status ew_read_chunks(ew_task *t, ew_file *f, ew_builder *builder, ew_chunk_reader reader) {
    assert(!builder->whole && reader.cut && reader.read);
    batch b = {t, builder, reader};
    ew_task_open_child(&b.payer, t);
    ew_status status = read_batches(t, f, &b);
    for (size_t i = 0; i < b.opened; i++)
        ew_task_close(&b.chunks[i].task);
    ew_task_close(&b.payer);
    ew_free(t, b.chunks);
    return status;
}
