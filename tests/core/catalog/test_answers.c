/* answer_filter and candidate_filter, against the whole ranking with rows struck out. */
#include "core/base/grain.h"
#include "core/link/metrics.h"
#include "tests/support/catalog.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

/* Two hubs with many leaves, which are twins, and a few edges among those. */
static ew_dataset *two_hubs(ew_task *t) {
    ew_buffer edges = {0};
    for (int leaf = 0; leaf < 290; leaf++)
        assert_ok(
            ew_buffer_printf(t, &edges, "a-%d %s-%d %d-%d ", leaf, leaf < 270 ? "b" : "a", leaf, leaf % 7, leaf % 11));
    return dataset_of(t, edges.data);
}

/* Adds a node column of numbers from 0 to 9. */
static const int64_t *add_digits(ew_task *t, ew_dataset *d, uint64_t seed, const char *name) {
    ew_random r = ew_random_stream(seed, (uint64_t)*name);
    int64_t *digits = ew_table_add_scalars(t, &d->nodes, name, EW_I64);
    require(digits, "no memory");
    for (size_t u = 0; u < d->nodes.rows; u++)
        digits[u] = (int64_t)ew_random_below(&r, 10);
    return digits;
}

typedef struct {
    ew_dataset *dataset;
    const int64_t *x, *y;
    int offered_below; /* of y */
} world;

static void check_ranking(ew_task *t, world w, const char *algorithm, const char *query) {
    enum { TOP = 4 };
    ew_scope scope = ew_scope_open(t);
    const ew_result *all = run_entry(t, algorithm, w.dataset, ew_format(t, "%s&top=1000", query));
    const ew_result *some = run_entry(
        t, algorithm, w.dataset,
        ew_format(t, "%s&top=%d&answer_filter=x %% 5 > 0&candidate_filter=y < %d", query, TOP, w.offered_below));
    const ew_node *sources = column_of(all, "source")->values, *targets = column_of(all, "target")->values;
    size_t count = 0;
    for (size_t row = 0, rank = 0; row < all->table.rows; row++) {
        rank = row > 0 && sources[row] == sources[row - 1] ? rank : 0;
        if (w.x[sources[row]] % 5 == 0 || w.y[targets[row]] >= w.offered_below || rank++ >= TOP)
            continue;
        require(count < some->table.rows, "%s lacks rows", query);
        ew_node target = ((const ew_node *)column_of(some, "target")->values)[count];
        assert_int_equal(((const ew_node *)column_of(some, "source")->values)[count], sources[row]);
        assert_true(w.y[target] < w.offered_below);
        assert_close(number_at(some, "score", count), number_at(all, "score", row), 1e-6);
        if (!strstr(query, "distance") && !strstr(query, "katz")) /* their searches decide among ties */
            assert_int_equal(target, targets[row]);
        count++;
    }
    assert_int_equal(some->table.rows, count);
    ew_scope_close(t, scope);
}

static void filters_come_before_the_cut(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(14, 4); seed++) {
        ew_dataset *d = seed == 3 ? two_hubs(t) : random_dataset(t, seed, 60, seed % 2 ? DIRECTED : 0);
        world w = {d, add_digits(t, d, seed, "x"), add_digits(t, d, seed, "y"), (int[]){5, 1, 0, 3}[seed % 4]};
        for (ew_link_metric m = 0; m < EW_LINK_METRICS; m++)
            check_ranking(t, w, "link_candidates", ew_format(t, "metric=%s", ew_link_metric_name(m)));
        check_ranking(t, w, "knn", "features=x,y,degree&metric=euclidean");
        check_ranking(t, w, "knn", "features=x,y&metric=dot");
    }
}

/* A pair of two sources is given once, from the lower; but from the higher if only the lower may be offered. */
static void the_best_overall_have_their_target_among_the_candidates(void **state) {
    ew_task *t = *state;
    const ew_result *found = run_entry(t, "link_candidates", dataset_of(t, "a-hub b-hub c-hub"),
                                       "overall=true&candidate_filter=node <= 'b'");
    assert_int_equal(found->table.rows, 3);
    for (size_t row = 0; row < 3; row++) {
        assert_int_equal(*ew_element_text(column_of(found, "source"), row).bytes, "acc"[row]);
        assert_int_equal(*ew_element_text(column_of(found, "target"), row).bytes, "bab"[row]);
    }
}

UNIT_TESTS(UNIT_TEST(filters_come_before_the_cut), UNIT_TEST(the_best_overall_have_their_target_among_the_candidates))
