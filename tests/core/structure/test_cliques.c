#include "core/base/grain.h"
#include "core/structure/cliques.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

enum { MAX_SIZE = 40 };

typedef struct {
    uint64_t count, digest;
} tally;

static void add_clique(tally *to, const ew_node *nodes, size_t size) {
    uint64_t digest = 0;
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ digest >> 29 ^ (nodes[i] + 1)) * 0x9e3779b97f4a7c15;
    to->count++;
    to->digest += digest;
}

/* Visits every clique, in ascending order of its nodes, and keeps those that no node could join. */
ORACLE static void try_cliques(const ew_graph *g, ew_node *clique, uint32_t size, uint32_t min_size, tally *found) {
    bool maximal = true;
    for (ew_node u = 0; u < g->n; u++) {
        uint32_t joined = 0;
        while (joined < size && ew_has_edge(g, u, clique[joined]))
            joined++;
        maximal &= joined < size;
        if (joined == size && (size == 0 || u > clique[size - 1])) {
            clique[size] = u;
            try_cliques(g, clique, size + 1, min_size, found);
        }
    }
    if (maximal && size >= min_size)
        add_clique(found, clique, size);
}

static void check_cliques(ew_task *t, const ew_graph *g, uint32_t min_size) {
    tally expected = {0};
    try_cliques(g, (ew_node[MAX_SIZE]){0}, 0, min_size, &expected);
    FOR_EACH_ISA(t) {
        ew_node_lists cliques;
        tally found = {0};
        assert_ok(ew_maximal_cliques(t, g, min_size, &cliques));
        for (size_t i = 0; i < cliques.count; i++)
            add_clique(&found, cliques.nodes + cliques.offsets[i], cliques.offsets[i + 1] - cliques.offsets[i]);
        assert_int_equal(found.count, expected.count);
        assert_int_equal(found.digest, expected.digest);
    }
}

static void small_graphs_match_the_oracle(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < SIZED(300, 100); seed++)
        check_cliques(t, view_of(t, random_dataset(t, seed, 20, 0)), 1 + seed / 6 % 5);
}

/* Nearly all edges join the two halves, which keeps the cliques small and the sets two words wide. */
static void wide_sets_do_too(void **state) {
    ew_task *t = *state;
    enum { NODES = 180 };
    ew_node *sources = must_alloc(t, NODES * NODES, sizeof *sources), *targets = sources + NODES * NODES / 2;
    ew_random random = {0};
    size_t count = 0;
    for (ew_node u = 0; u < NODES; u++)
        for (ew_node v = 0; v < u; v++) {
            sources[count] = u;
            targets[count] = v;
            count += ew_random_below(&random, 100) < ((u + v) % 2 ? 90 : 3);
        }
    ew_graph g;
    assert_ok(ew_graph_from_edges(t, &(ew_edge_list){NODES, count, sources, targets}, &g));
    check_cliques(t, &g, 1);
}

UNIT_TESTS(UNIT_TEST(small_graphs_match_the_oracle), UNIT_TEST(wide_sets_do_too))
