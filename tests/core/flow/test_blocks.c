#include "tests/support/catalog.h"

const size_t ew_max_grain = 64;

enum { MOST = 40 };

/* Labels the components that remain without a node and a stored edge, and counts them. */
ORACLE static uint32_t components_without(const ew_dataset *d, ew_node node, size_t edge, uint32_t *label) {
    uint32_t count = 0;
    for (ew_node u = 0; u < d->nodes.rows; u++)
        label[u] = u;
    for (size_t e = 0; e < d->edges.rows; e++) {
        ew_node a = ew_sources(d)[e], b = ew_targets(d)[e];
        uint32_t from = label[a], to = label[b];
        for (ew_node u = 0; e != edge && a != node && b != node && from != to && u < d->nodes.rows; u++)
            label[u] = label[u] == from ? to : label[u];
    }
    for (ew_node u = 0; u < d->nodes.rows; u++)
        count += u != node && label[u] == u;
    return count;
}

static size_t first_stored(const ew_dataset *d, ew_node source, ew_node target) {
    size_t e = 0;
    while (ew_sources(d)[e] != source || ew_targets(d)[e] != target)
        e++;
    return e;
}

/* Two edges share a block unless the loss of some node, or of none, parts what is left of them. */
ORACLE static void check_blocks(ew_task *t, const ew_dataset *d) {
    const ew_result *edges = run_entry(t, "bridges", d, NULL), *nodes = run_entry(t, "articulation_points", d, NULL);
    const ew_node *sources = column_of(edges, "source")->values, *targets = column_of(edges, "target")->values;
    const int64_t *block = column_of(edges, "block")->values;
    ew_node n = (ew_node)d->nodes.rows;
    uint32_t label[MOST + 1][MOST], scratch[MOST], whole = components_without(d, n, SIZE_MAX, label[n]);
    uint64_t members[MOST] = {0};
    for (ew_node u = 0; u < n; u++)
        assert_int_equal(number_at(nodes, "is_cut", u), components_without(d, u, SIZE_MAX, label[u]) > whole);
    for (size_t i = 0; i < edges->table.rows; i++) {
        size_t stored = first_stored(d, sources[i], targets[i]);
        assert_int_equal(number_at(edges, "bridge", i), components_without(d, n, stored, scratch) > whole);
        members[block[i]] |= 1ULL << sources[i] | 1ULL << targets[i];
        for (size_t j = 0; j < i; j++) {
            bool together = true;
            for (ew_node u = 0; u <= n; u++)
                together &= label[u][sources[i] == u ? targets[i] : sources[i]] ==
                            label[u][sources[j] == u ? targets[j] : sources[j]];
            assert_int_equal(block[i] == block[j], together);
        }
    }
    for (size_t i = 1; i < MOST; i++)
        assert_true(__builtin_popcountll(members[i - 1]) >= __builtin_popcountll(members[i]));
}

static void blocks_follow_their_definition(void **state) {
    for (uint64_t seed = 0; seed < SIZED(240, 48); seed++)
        check_blocks(*state, random_dataset(*state, seed, seed % 5 ? MOST / 3 : MOST, 0));
}

UNIT_TESTS(UNIT_TEST(blocks_follow_their_definition))
