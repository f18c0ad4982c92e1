/* Similar nodes, against the formulas on a dense matrix. */
#include "core/base/grain.h"
#include "core/base/random.h"
#include "core/link/candidates.h"
#include "tests/support/unit.h"

const size_t ew_max_grain = EW_EXACT_GRAIN;

enum { NODES = 700, TOP = 6 };

typedef struct {
    ew_dataset dataset;
    double weights[NODES][NODES];
    double degrees[NODES];
} dense_graph;

/* The first nodes are hubs, and most others have few edges besides: so rows are skipped, merged and inherited. */
static const dense_graph *random_graph(ew_task *t, uint64_t seed) {
    enum { ROOM = 8 * NODES };
    dense_graph *g = must_alloc(t, 1, sizeof *g);
    ew_node *sources = must_alloc(t, ROOM, sizeof *sources), *targets = must_alloc(t, ROOM, sizeof *targets);
    double *weights = must_alloc(t, ROOM, sizeof *weights);
    ew_random random = {seed};
    ew_strings ids;
    size_t count = 0, hubs = seed % 4, others = seed % 3 * 2 * NODES / 3 + 50;
    for (ew_node u = 0; u < NODES; u++)
        for (ew_node hub = 0; hub < hubs; hub++) {
            sources[count] = u;
            targets[count] = hub;
            count += ew_random_below(&random, 4) > 0;
        }
    for (; others > 0; others--, count++) {
        sources[count] = (ew_node)ew_random_below(&random, NODES);
        targets[count] = (ew_node)ew_random_below(&random, 1 + sources[count]);
    }
    for (size_t e = 0; e < count; e++) {
        ew_node u = sources[e], v = targets[e];
        weights[e] = 1 + (double)ew_random_below(&random, 5);
        g->degrees[u] += u != v && g->weights[u][v] == 0;
        g->degrees[v] += u != v && g->weights[u][v] == 0;
        g->weights[u][v] = g->weights[v][u] += u != v ? weights[e] : 0;
    }
    assert_ok(ew_counting_ids(t, NODES, 0, &ids));
    assert_ok(ew_dataset_make(t, ids, count, sources, targets, &g->dataset));
    assert_ok(ew_table_add(t, &g->dataset.edges, (ew_column){"w", EW_F64, .values = weights}));
    return g;
}

ORACLE static double plain_score(const dense_graph *g, ew_link_metric metric, ew_node u, ew_node v) {
    double common = 0, rare = 0, uv = 0, uu = 0, vv = 0, a = g->degrees[u], b = g->degrees[v];
    for (ew_node w = 0; w < NODES; w++) {
        double x = g->weights[u][w], y = g->weights[v][w];
        common += x * y > 0;
        rare += x * y > 0 ? 1 / log(g->degrees[w]) : 0;
        uv += x * y;
        uu += x * x;
        vv += y * y;
    }
    if (common == 0)
        return 0;
    switch (metric) {
    case EW_JACCARD: return common / (a + b - common);
    case EW_COSINE: return common / sqrt(a * b);
    case EW_WEIGHTED_COSINE: return uv / sqrt(uu * vv);
    case EW_OVERLAP: return common / fmin(a, b);
    case EW_ADAMIC_ADAR: return rare;
    default: return common;
    }
}

/* The rows of u, from `first` to `end`, are right and in order, and no node that is missing is better. */
static void check_source(const dense_graph *g, const ew_candidate_query *q, const ew_candidates *found, ew_node u,
                         size_t first, size_t end) {
    bool listed[NODES] = {false};
    listed[u] = true;
    for (size_t i = first; i < end; i++) {
        ew_node v = found->targets[i];
        assert_true(!listed[v] && ew_may_offer(q, v) && found->scores[i] >= q->min_score);
        assert_close(found->scores[i], plain_score(g, q->metric, u, v), 1e-12);
        assert_true(i == first || found->scores[i] <= found->scores[i - 1]);
        listed[v] = true;
    }
    assert_true(end - first <= TOP);
    double bar = end - first == TOP ? found->scores[end - 1] : q->min_score;
    for (ew_node v = 0; v < NODES; v++)
        assert_true(listed[v] || !ew_may_offer(q, v) || plain_score(g, q->metric, u, v) <= bar + 1e-12);
}

static void the_best_are_those_of_the_formulas(void **state) {
    ew_task *t = *state;
    const ew_link_metric metrics[] = {EW_JACCARD, EW_COSINE,      EW_WEIGHTED_COSINE,
                                      EW_OVERLAP, EW_ADAMIC_ADAR, EW_COMMON_NEIGHBORS};
    uint8_t odd[NODES];
    for (ew_node u = 0; u < NODES; u++)
        odd[u] = u % 2;
    for (uint64_t seed = 0; seed < SIZED(12, 4); seed++) {
        const dense_graph *g = random_graph(t, seed);
        for (size_t m = 0; m < sizeof metrics / sizeof *metrics; m++) {
            ew_candidate_query q = {metrics[m], TOP, .targets = seed % 5 == 2 ? odd : NULL, .similar = true,
                                    .min_score = seed % 5 == 1 ? 0.6 : 0};
            ew_candidates found;
            assert_ok(ew_link_candidates(t, &(ew_link_setup){&g->dataset, .weight = "w"}, &q, &found));
            size_t end = 0;
            for (ew_node u = 0; u < NODES; u++) {
                size_t first = end;
                while (end < found.count && found.sources[end] == u)
                    end++;
                if (u % SIZED(41, 173) == seed)
                    check_source(g, &q, &found, u, first, end);
            }
            assert_int_equal(end, found.count);
        }
    }
}

UNIT_TESTS(UNIT_TEST(the_best_are_those_of_the_formulas))
