#include "core/dataset/subset.h"

#include <assert.h>

#include "core/base/parallel.h"

enum { BLOCK_ROWS = 1 << 12, BLOCKS_PER_PIECE = 16 };

/* Choosing the rows. */

static size_t blocks_of(size_t rows) {
    return (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

static ew_status start_mask(ew_task *t, size_t rows, uint8_t *given, ew_mask *mask) {
    *mask = (ew_mask){rows, given};
    if (given)
        return EW_OK;
    EW_NEW(t, mask->keep, rows);
    memset(mask->keep, 1, rows);
    return EW_OK;
}

/* Drops the rows whose node or member, in the column `key`, has gone. */
typedef struct {
    ew_task *task;
    const ew_column *key;
    const uint8_t *stays;
    uint8_t *keep;
} following;

static void follow_slice(void *context, ew_piece piece) {
    const following f = *(const following *)context;
    ew_task alone;
    ew_column slice;
    ew_task_open_child(&alone, f.task);
    if (ew_column_slice(&alone, f.key, piece.begin, piece.end - piece.begin, &slice) == EW_OK) {
        const uint32_t *keys = slice.values;
        for (size_t row = piece.begin; row < piece.end; row++)
            f.keep[row] &= f.stays[keys[row - piece.begin]];
    }
    ew_task_close(&alone);
}

static ew_status follow(ew_task *t, const ew_column *key, const ew_kept_rows *owners, ew_mask *mask) {
    return ew_for(t, ew_pieces_of(mask->rows, EW_SLICE_ROWS), follow_slice,
                  &(following){t, key, owners->mask.keep, mask->keep});
}

static ew_status count_rows(ew_task *t, ew_kept_rows *kept) {
    EW_NEW(t, kept->before, blocks_of(kept->mask.rows) + 1);
    for (size_t block = 0, row = 0; row < kept->mask.rows; row += BLOCK_ROWS) {
        kept->count += ew_mask_count(&(ew_mask){EW_MIN(BLOCK_ROWS, kept->mask.rows - row), kept->mask.keep + row});
        kept->before[++block] = kept->count;
    }
    return EW_OK;
}

static ew_status number_rows(ew_task *t, const ew_strings *ids, ew_kept_rows *kept) {
    ew_string_list list = {0};
    EW_TRY(count_rows(t, kept));
    EW_NEW(t, kept->number, ids->count);
    EW_NEW(t, kept->was, kept->count);
    for (uint32_t row = 0, count = 0; row < ids->count; row++)
        if (kept->mask.keep[row]) {
            kept->was[count] = row;
            kept->number[row] = count++;
            EW_TRY(ew_list_string(t, &list, ew_string(ids, row)));
        }
    kept->ids = ew_listed(&list);
    return EW_OK;
}

ew_status ew_subset_choose(ew_task *t, const ew_dataset *d, ew_dataset_masks masks, ew_subset *subset) {
    bool loses_nodes = masks.nodes || masks.members;
    *subset = (ew_subset){0};
    if (loses_nodes)
        EW_TRY(start_mask(t, d->nodes.rows, masks.nodes, &subset->nodes.mask));
    if (masks.members) {
        assert(d->members.rows > 0);
        EW_TRY(start_mask(t, d->members.rows, masks.members, &subset->members.mask));
        EW_TRY(number_rows(t, &d->member_ids, &subset->members));
        EW_TRY(follow(t, ew_table_find(&d->nodes, "member"), &subset->members, &subset->nodes.mask));
    }
    EW_TRY(start_mask(t, d->edges.rows, masks.edges, &subset->edges.mask));
    if (loses_nodes)
        EW_TRY(number_rows(t, &d->node_ids, &subset->nodes));
    for (int end = 0; loses_nodes && end < 2; end++)
        EW_TRY(follow(t, &d->edges.columns[end], &subset->nodes, &subset->edges.mask));
    return count_rows(t, &subset->edges);
}

/* The columns of a subset. */

typedef struct {
    ew_column_source source;
    ew_column whole;
    const ew_kept_rows *kept;
    const uint32_t *number; /* the new numbers of its cells, if they are nodes or members that have any */
} part_column;

/* The row of the whole that is this row of the part. */
static size_t row_in_whole(const ew_kept_rows *kept, size_t wanted) {
    size_t block = 0;
    for (size_t count = blocks_of(kept->mask.rows); count > 1; count -= count / 2)
        block += kept->before[block + count / 2] <= wanted ? count / 2 : 0;
    size_t row = block * BLOCK_ROWS;
    for (size_t passed = kept->before[block]; passed + kept->mask.keep[row] <= wanted; row++)
        passed += kept->mask.keep[row];
    return row;
}

/* Every cell is written, and the next overwrites it unless it stays, so there is no branch to mispredict. */
#define PACK(type)                                         \
    for (size_t row = 0; row < rows; count += keep[row++]) \
    ((type *)to)[count] = ((const type *)from)[row]

/* Copies the cells that stay, and gives their count. */
static size_t pack(const void *from, size_t size, const uint8_t *keep, size_t rows, void *to) {
    size_t count = 0;
    while (rows > 0 && !keep[rows - 1]) /* or it would be written past the end */
        rows--;
    if (size == sizeof(uint64_t))
        PACK(uint64_t);
    else if (size == sizeof(uint32_t))
        PACK(uint32_t);
    else
        PACK(uint8_t);
    return count;
}

/* Appends to c, which has `*count` cells, those that stay of a slice that begins at the row `first` of the whole. */
static void pack_slice(const part_column *p, const ew_column *slice, size_t first, size_t rows, ew_column *c,
                       size_t *count) {
    const uint8_t *keep = p->kept->mask.keep + first;
    size_t size = ew_type_size(c->type), begin = *count;
    if (slice->nulls)
        pack(slice->nulls, 1, keep, rows, c->nulls + begin);
    *count += pack(slice->values, size, keep, rows, (char *)c->values + begin * size);
    for (size_t i = begin; p->number && i < *count; i++)
        ((uint32_t *)c->values)[i] = p->number[((uint32_t *)c->values)[i]];
}

static ew_status allocate_cells(ew_task *t, size_t count, ew_column *c) {
    return (c->values = ew_alloc(t, count, ew_type_size(c->type))) ? EW_OK : ew_failure(t);
}

static void forget_unused_nulls(ew_task *t, size_t count, ew_column *c) {
    if (c->nulls && !memchr(c->nulls, 1, count)) {
        ew_free(t, c->nulls);
        c->nulls = NULL;
    }
}

static ew_status read_part(ew_task *t, const ew_column_source *source, size_t first, size_t count, ew_column *c) {
    const part_column *p = (const part_column *)source;
    EW_TRY(allocate_cells(t, count, c));
    if (count == 0)
        return EW_OK;
    EW_NEW(t, c->nulls, count);
    size_t row = row_in_whole(p->kept, first), end = row_in_whole(p->kept, first + count - 1) + 1;
    for (size_t done = 0, rows; row < end; row += rows) {
        ew_scope scope = ew_scope_open(t);
        ew_column slice;
        rows = EW_MIN(end - row, EW_SLICE_ROWS - row % EW_SLICE_ROWS);
        EW_TRY(ew_column_slice(t, &p->whole, row, rows, &slice));
        pack_slice(p, &slice, row, rows, c, &done);
        ew_scope_close(t, scope);
    }
    forget_unused_nulls(t, count, c);
    return EW_OK;
}

typedef struct {
    const part_column *part;
    ew_column whole, *to;
} packing;

static void pack_blocks(void *context, ew_piece piece) {
    const packing *k = context;
    size_t first = piece.begin * BLOCK_ROWS, end = EW_MIN(piece.end * BLOCK_ROWS, k->part->kept->mask.rows);
    ew_column slice = k->whole;
    slice.values = (char *)slice.values + first * ew_type_size(slice.type);
    slice.nulls = slice.nulls ? slice.nulls + first : NULL;
    pack_slice(k->part, &slice, first, end - first, k->to, &(size_t){k->part->kept->before[piece.begin]});
}

static ew_status take_vectors(ew_task *t, const part_column *p, ew_column *c) {
    size_t *rows;
    EW_NEW(t, rows, p->kept->count);
    for (size_t row = 0, count = 0; count < p->kept->count; count += p->kept->mask.keep[row++])
        rows[count] = row;
    ew_column taken;
    EW_TRY(ew_column_take(t, &p->whole, rows, p->kept->count, &taken));
    ew_free(t, rows);
    taken.name = c->name;
    *c = taken;
    return EW_OK;
}

static ew_status load_part(ew_task *t, const ew_column_source *source, ew_column *c) {
    const part_column *p = (const part_column *)source;
    packing k = {p, p->whole, c};
    if (c->shape != EW_SCALAR)
        return take_vectors(t, p, c);
    EW_TRY(ew_column_load(t, &k.whole));
    if (c->type == EW_TEXT)
        c->strings = k.whole.strings;
    EW_TRY(allocate_cells(t, p->kept->count, c));
    if (k.whole.nulls)
        EW_NEW(t, c->nulls, p->kept->count);
    EW_TRY(ew_for(t, ew_pieces_of(blocks_of(p->kept->mask.rows), BLOCKS_PER_PIECE), pack_blocks, &k));
    forget_unused_nulls(t, p->kept->count, c);
    return EW_OK;
}

/* Makes `table`, of the part, declare the rows that stay of its columns. */
static ew_status declare_table(ew_task *t, const ew_subset *subset, const ew_kept_rows *kept, ew_table *table) {
    const ew_column *whole = table->columns;
    part_column *parts;
    if (!kept->mask.keep)
        return EW_OK;
    table->rows = kept->count;
    EW_NEW(t, table->columns, table->count);
    EW_NEW(t, parts, table->count);
    for (uint32_t i = 0; i < table->count; i++) {
        ew_type type = whole[i].type;
        const uint32_t *number = type == EW_NODE     ? subset->nodes.number
                                 : type == EW_MEMBER ? subset->members.number
                                                     : NULL;
        parts[i] = (part_column){{load_part, type == EW_TEXT ? NULL : read_part}, whole[i], kept, number};
        table->columns[i] = whole[i];
        ew_column_declare(&table->columns[i], &parts[i].source);
    }
    return kept->was ? ew_column_load(t, table->columns) : EW_OK; /* the ids, which every dataset has loaded */
}

static ew_status mark_stored_edges(ew_task *t, const ew_dataset *d, const ew_mask *kept, ew_mask *stored) {
    const uint8_t *had = d->stored_edges.keep;
    if (!had) {
        *stored = *kept;
        return EW_OK;
    }
    EW_NEW(t, stored->keep, stored->rows);
    for (size_t row = 0, e = 0; e < kept->rows; e += had[row++])
        stored->keep[row] = had[row] & kept->keep[e];
    return EW_OK;
}

ew_status ew_subset_open(ew_task *t, const ew_dataset *d, const ew_subset *subset, ew_dataset *part) {
    assert(part != d);
    *part = *d;
    part->memo = (ew_memo){0};
    if (subset->nodes.was)
        part->node_ids = subset->nodes.ids;
    if (subset->members.was)
        part->member_ids = subset->members.ids;
    EW_TRY(declare_table(t, subset, &subset->nodes, &part->nodes));
    EW_TRY(declare_table(t, subset, &subset->edges, &part->edges));
    EW_TRY(declare_table(t, subset, &subset->members, &part->members));
    if (subset->nodes.was) {
        ew_dataset_link(part, &part->nodes);
        ew_dataset_link(part, &part->edges);
    }
    if (subset->members.was)
        ew_dataset_link(part, &part->members);
    return mark_stored_edges(t, d, &subset->edges.mask, &part->stored_edges);
}

ew_status ew_dataset_subset(ew_task *t, const ew_dataset *d, const uint8_t *keep_node, const uint8_t *keep_edge,
                            ew_dataset *part, const ew_node **original) {
    ew_subset subset;
    ew_dataset_masks masks = {keep_node ? ew_copy(t, keep_node, d->nodes.rows) : NULL,
                              keep_edge ? ew_copy(t, keep_edge, d->edges.rows) : NULL};
    EW_TRY(ew_check(t));
    EW_TRY(ew_subset_choose(t, d, masks, &subset));
    EW_TRY(ew_subset_open(t, d, &subset, part));
    *original = subset.nodes.was;
    return ew_dataset_load(t, part);
}
