#include "tests/support/kept_rows.h"

#include "core/dataset/change.h"
#include "tests/support/unit.h"

/* The new number of each node and member, or EW_NONE. */
typedef struct {
    uint32_t *of[EW_TYPES];
} numbering;

/* `ids` are those of the table's rows, or NULL for edges. */
static ew_table keep_rows(ew_task *t, ew_table *table, ew_random *r, int least, numbering *numbers, ew_strings *ids) {
    int64_t *lots = ew_table_add_scalars(t, table, "lot", EW_I64);
    size_t *rows = must_alloc(t, table->rows, sizeof *rows), count = 0;
    uint32_t *own = must_alloc(t, table->rows, sizeof *own);
    ew_string_list kept_ids = {0};
    require(lots, "no memory");
    for (size_t row = 0; row < table->rows; row++) {
        lots[row] = row == 0 ? 9 : (int64_t)ew_random_below(r, 10);
        bool stays = lots[row] >= least;
        for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
            stays &= !numbers->of[c->type] || numbers->of[c->type][((uint32_t *)c->values)[row]] != EW_NONE;
        own[row] = stays ? (uint32_t)count : EW_NONE;
        if (stays)
            rows[count++] = row;
        if (stays && ids)
            assert_ok(ew_list_string(t, &kept_ids, ew_string(ids, (uint32_t)row)));
    }
    if (ids) {
        *ids = ew_listed(&kept_ids);
        numbers->of[table->columns->type] = own;
    }
    ew_table kept;
    assert_ok(ew_table_take(t, table, rows, count, &kept));
    for (const ew_column *c = kept.columns; c < kept.columns + kept.count; c++)
        for (size_t row = 0; numbers->of[c->type] && row < count; row++)
            ((uint32_t *)c->values)[row] = numbers->of[c->type][((uint32_t *)c->values)[row]];
    return kept;
}

ew_dataset *draw_lots(ew_task *t, ew_dataset *d, uint64_t seed, int for_nodes, int for_edges, int for_members) {
    ew_dataset *kept = must_alloc(t, 1, sizeof *kept);
    ew_random r = ew_random_stream(seed, 2);
    numbering numbers = {0};
    assert_ok(ew_dataset_unshare(t, d));
    *kept = *d;
    kept->memo = (ew_memo){0};
    kept->members = keep_rows(t, &d->members, &r, for_members, &numbers, &kept->member_ids);
    kept->nodes = keep_rows(t, &d->nodes, &r, for_nodes, &numbers, &kept->node_ids);
    kept->edges = keep_rows(t, &d->edges, &r, for_edges, &numbers, NULL);
    ew_dataset_link(kept, &kept->members);
    ew_dataset_link(kept, &kept->nodes);
    ew_dataset_link(kept, &kept->edges);
    assert_ok(ew_dataset_compact(t, kept));
    return kept;
}
