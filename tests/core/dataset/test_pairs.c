#include "core/dataset/mirror.h"
#include "core/dataset/pairs.h"
#include "tests/support/unit.h"

/* How often each ordered pair stands among the rows from `begin` to `end`. */
static size_t *count_pairs(ew_task *t, const ew_dataset *d, size_t begin, size_t end) {
    size_t n = d->nodes.rows, *counts = must_alloc(t, n * n, sizeof *counts);
    for (size_t e = begin; e < end; e++)
        counts[ew_sources(d)[e] * n + ew_targets(d)[e]]++;
    return counts;
}

static void indexed_and_new_pairs_add_up(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        const ew_dataset *d = random_dataset(t, seed, 40, seed % 2 ? DIRECTED : 0);
        size_t n = d->nodes.rows, *counts = count_pairs(t, d, 0, d->edges.rows);
        ew_pair_count expected = {0}, added;
        for (size_t u = 0; u < n; u++)
            for (size_t v = d->directed ? 0 : u; v < n; v++) {
                bool present = counts[u * n + v] || (!d->directed && counts[v * n + u]);
                expected.pairs += present;
                expected.loops += present && u == v;
            }
        ew_dataset earlier = *d;
        ew_pair_index index;
        earlier.edges.rows /= 2;
        assert_ok(ew_index_pairs(t, &earlier, &index));
        assert_ok(ew_count_new_pairs(t, d, earlier.edges.rows, &index, &added));
        assert_int_equal(index.count.pairs + added.pairs, expected.pairs);
        assert_int_equal(index.count.loops + added.loops, expected.loops);
    }
}

/* The last graphs are large enough to be matched in slices. */
static void each_edge_has_at_most_one_mirror(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 80; seed++) {
        ew_scope scope = ew_scope_open(t);
        const ew_dataset *d =
            seed < 74 ? random_dataset(t, seed, 30, DIRECTED) : random_dataset(t, 7 * seed + 2, 900, DIRECTED);
        size_t n = d->nodes.rows, *counts = count_pairs(t, d, 0, d->edges.rows), matches = 0, edges = 0, dropped = 0;
        for (size_t u = 0; u < n; u++)
            for (size_t v = 0; v < u; v++) {
                matches += EW_MIN(counts[u * n + v], counts[v * n + u]);
                edges += counts[u * n + v] + counts[v * n + u];
            }
        double share;
        uint8_t *keep;
        assert_ok(ew_find_mirrors(t, &(ew_mirror_search){d->edges.rows, d->edges.columns}, 0, &share, &keep));
        for (size_t e = 0; e < d->edges.rows; e++)
            dropped += !keep[e];
        assert_int_equal(dropped, matches);
        assert_close(share, edges ? 2.0 * (double)matches / (double)edges : 0, 1e-12);
        ew_scope_close(t, scope);
    }
}

UNIT_TESTS(UNIT_TEST(indexed_and_new_pairs_add_up), UNIT_TEST(each_edge_has_at_most_one_mirror))
