/* Which columns of a stored revision are loaded, and when. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/cache/columns.h"
#include "tests/support/unit.h"

static ew_context ctx;
static const char folder[] = "/tmp/edgewise-columns-XXXXXX";

/* Stores the dataset, and gives it back declared. */
static ew_dataset stored(ew_task *t, const ew_dataset *d) {
    ew_bundle b;
    ew_dataset opened;
    int64_t revision;
    assert_ok(ew_pack_dataset(t, d, &b));
    assert_ok(ew_store_write(t, ctx.store, &b, 0, &revision));
    assert_ok(ew_open_dataset(t, &ctx, revision, &opened));
    return opened;
}

static const int64_t *loaded(ew_task *t, const ew_table *table, uint32_t index) {
    ew_column c = table->columns[index];
    assert_non_null(c.source);
    assert_ok(ew_column_load(t, &c));
    return c.values;
}

static int64_t *add_numbers(ew_task *t, ew_table *table, const char *name, int64_t first) {
    int64_t *numbers = ew_table_add_scalars(t, table, name, EW_I64);
    require(numbers, "no memory");
    for (size_t row = 0; row < table->rows; row++)
        numbers[row] = first + (int64_t)row;
    return numbers;
}

static void check_sharing(ew_task *t) {
    ew_dataset *d = dataset_of(t, "a-b b-c");
    add_numbers(t, &d->nodes, "kept", 10);
    int64_t *changed = add_numbers(t, &d->nodes, "changed", 20);
    ew_dataset before = stored(t, d);
    changed[2] = -1;
    ew_dataset after = stored(t, d);
    const int64_t *kept = loaded(t, &before.nodes, 1), *old = loaded(t, &before.nodes, 2);
    assert_ptr_equal(loaded(t, &after.nodes, 1), kept);
    assert_int_equal(loaded(t, &after.nodes, 2)[2], -1);
    assert_int_equal(old[2], 22);
    assert_int_equal(loaded(t, &before.nodes, 2)[2], 22);
}

static void check_wide_table(ew_task *t) {
    ew_dataset *d = dataset_of(t, "a-b b-c");
    for (int64_t i = 1; i < 200; i++)
        add_numbers(t, &d->nodes, ew_format(t, "c%d", (int)i), 10 * i);
    ew_dataset opened = stored(t, d);
    for (uint32_t i = 1; i < 200; i++)
        assert_int_equal(loaded(t, &opened.nodes, i)[1], 10 * i + 1);
}

static void check_slices(ew_task *t) {
    enum { ROWS = 2 * EW_SLICE_ROWS + 5000 };
    ew_node *ends = must_alloc(t, ROWS, sizeof *ends);
    ew_dataset d;
    assert_ok(ew_dataset_make(t, dataset_of(t, "a")->node_ids, ROWS, ends, ends, &d));
    int64_t *numbers = add_numbers(t, &d.edges, "number", 0);
    uint8_t *nulls = d.edges.columns[2].nulls = must_alloc(t, ROWS, 1);
    for (size_t row = 0; row < ROWS; row += 7)
        nulls[row] = 1;
    ew_dataset opened = stored(t, &d);
    const size_t slices[][2] = {{0, ROWS}, {0, 1}, {ROWS - 1, 1}, {EW_SLICE_ROWS, EW_SLICE_ROWS}, {12345, 400000}};
    for (size_t i = 0; i < EW_COUNT(slices); i++) {
        size_t first = slices[i][0], count = slices[i][1];
        ew_column slice;
        assert_ok(ew_column_slice(t, &opened.edges.columns[2], first, count, &slice));
        assert_true(memcmp(slice.values, numbers + first, count * sizeof *numbers) == 0);
        assert_true(memcmp(slice.nulls, nulls + first, count) == 0);
    }
}

static int remove_file(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    return remove(path);
}

static void with_store(ew_task *t, void (*check)(ew_task *)) {
    char path[sizeof folder];
    assert_non_null(mkdtemp(memcpy(path, folder, sizeof folder)));
    assert_ok(ew_context_open(t, 1 << 28, 2, &ctx));
    assert_ok(ew_context_open_store(t, &ctx, path));
    ew_task user;
    ew_task_open(&user, &ctx.budget, ctx.pool);
    check(&user);
    ew_task_close(&user);
    ew_context_close(&ctx);
    assert_int_equal(nftw(path, remove_file, 4, FTW_DEPTH), 0);
}

static void revisions_share_the_columns_that_they_agree_on(void **state) {
    with_store(*state, check_sharing);
}

static void a_wide_table_gives_each_column_its_own_cells(void **state) {
    with_store(*state, check_wide_table);
}

static void slices_begin_and_end_anywhere(void **state) {
    with_store(*state, check_slices);
}

UNIT_TESTS(UNIT_TEST(revisions_share_the_columns_that_they_agree_on),
           UNIT_TEST(a_wide_table_gives_each_column_its_own_cells), UNIT_TEST(slices_begin_and_end_anywhere))
