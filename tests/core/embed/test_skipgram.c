#include "core/embed/sgd.h"
#include "core/generate/karate.h"
#include "core/knn/knn.h"
#include "tests/support/catalog.h"

enum { ROWS = 6, WIDEST = 48, NEGATIVE_NODE = 2 };

/* The vectors, then the context vectors. */
typedef struct {
    double values[2 * ROWS * WIDEST];
    size_t width, count;
    uint32_t negatives;
    ew_training_pair pairs[40];
} example;

ORACLE static double log_logistic(const example *e, ew_node u, ew_node c, double sign) {
    double score = 0;
    for (size_t i = 0; i < e->width; i++)
        score += e->values[u * e->width + i] * e->values[(ROWS + c) * e->width + i];
    return -log1p(exp(-sign * score));
}

static double loss_of(const example *e) {
    double loss = 0;
    for (const ew_training_pair *pair = e->pairs; pair < e->pairs + e->count; pair++) {
        loss -= log_logistic(e, pair->node, pair->context, 1);
        if (pair->context != NEGATIVE_NODE)
            loss -= e->negatives * log_logistic(e, pair->node, NEGATIVE_NODE, -1);
    }
    return loss;
}

static void check_sgd(ew_task *t, example *e) {
    const double rate = 1e-4, nudge = 1e-5;
    float values[2 * ROWS * WIDEST];
    for (size_t i = 0; i < 2 * ROWS * e->width; i++)
        values[i] = (float)e->values[i];
    ew_sgns_step descent = {values, values + ROWS * e->width, e->width, e->negatives, (float)rate};
    ew_negative_sampler sampler = {1, NEGATIVE_NODE, (ew_alias[]){{0}}};
    double loss = EW_SIMD_PICK(t, ew_sgns_train_pairs)(&descent, e->pairs, e->count, &sampler, &(ew_random){0});
    double before = loss_of(e);
    assert_close(loss, before, 0.01);
    for (size_t i = 0; i < 2 * ROWS * e->width; i++) {
        double start = e->values[i];
        e->values[i] += nudge;
        double slope = (loss_of(e) - before) / nudge;
        e->values[i] = start;
        assert_close((start - values[i]) / rate, slope,
                     0.01 + 5e-4 * e->count * e->negatives); /* later steps start from earlier ones */
    }
}

static void steps_follow_the_gradient(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        ew_random random = {seed};
        example e = {.width = EW_ROW_MULTIPLE * (1 + seed % 3), .count = 1 + 3 * seed, .negatives = 1 + seed * 5 % 12};
        for (size_t i = 0; i < EW_COUNT(e.values); i++)
            e.values[i] = (float)(ew_random_unit(&random) - 0.5);
        for (size_t i = 0; i < e.count; i++)
            e.pairs[i] = (ew_training_pair){ew_random_below(&random, ROWS), ew_random_below(&random, ROWS)};
        FOR_EACH_ISA(t)
            check_sgd(t, &e);
    }
}

enum { NODES = 600, SEQUENCE = 6 };

/* Consecutive nodes; every other sequence is short. */
static void fill_in_order(const void *context, uint64_t first, size_t count, ew_node *nodes) {
    for (size_t u = first * SEQUENCE; u < (first + count) * SEQUENCE; u++)
        *nodes++ = u % (2 * SEQUENCE) < 2 * SEQUENCE - 2 ? u % NODES : EW_NONE;
}

static void pairs_lie_in_their_blocks_and_windows_shrink(void **state) {
    ew_task *t = *state;
    enum { SEQUENCES = 4000 };
    ew_corpus corpus = {NODES, .length = SEQUENCE, .window = 2, .fill = fill_in_order};
    ew_row_partition parts;
    ew_pair_pool pool;
    assert_ok(ew_row_partition_open(t, NODES, SEQUENCES, 1, &parts));
    assert_ok(ew_row_partition_rank(t, &parts, must_alloc(t, NODES, sizeof(double))));
    assert_ok(ew_repartition(t, &parts, 1));
    float *node_in = must_alloc(t, parts.count * parts.size, sizeof *node_in); /* each row says whose it is */
    for (ew_node u = 0; u < NODES; u++)
        node_in[parts.row_of[u]] = (float)u;
    assert_ok(ew_repartition(t, &parts, 2));
    assert_ok(ew_move_partitioned_rows(t, &parts, node_in));
    assert_ok(ew_pair_pool_open(t, &corpus, &parts, SEQUENCES, &pool));
    assert_ok(ew_pair_pool_fill(t, &pool, 0, SEQUENCES, 1));
    assert_true(parts.count > 1);
    size_t apart[3] = {0};
    for (uint32_t block = 0; block < parts.count * parts.count; block++) {
        ew_training_pair rows;
        for (ew_block_cursor cursor = {block}; ew_pair_pool_read(&pool, &cursor, 1, &rows) == 1;) {
            ew_node u = (ew_node)node_in[rows.node], c = (ew_node)node_in[rows.context];
            assert_int_equal(rows.node / parts.size * parts.count + rows.context / parts.size, block);
            assert_int_equal(u / SEQUENCE, c / SEQUENCE);
            assert_in_range(abs((int)u - (int)c), 1, 2);
            apart[abs((int)u - (int)c)]++;
        }
    }
    assert_int_equal(apart[1] + apart[2], pool.size);
    assert_int_equal(apart[1], SEQUENCES * (5 + 3));
    assert_close((double)apart[2], SEQUENCES * (4 + 2) / 2.0, 0.03);
}

enum { GROUPS = 6 };

/* Each node has five edges within its group, and one in four has another to anywhere. */
static const ew_dataset *planted_groups(ew_task *t, char arrow) {
    ew_buffer edges = {0};
    ew_random random = {0};
    for (int u = 0; u < NODES; u++)
        assert_ok(ew_buffer_printf(t, &edges, "%d ", u));
    for (int u = 0; u < NODES; u++)
        for (int k = 0; k < 5 + (u % 4 == 0); k++) {
            int v = (int)ew_random_below(&random, NODES);
            assert_ok(ew_buffer_printf(t, &edges, "%d%c%d ", u, arrow, k < 5 ? v - v % GROUPS + u % GROUPS : v));
        }
    ew_dataset *d = dataset_of(t, edges.data);
    ew_dataset_link(d, &d->nodes);
    return d;
}

static double loss_at(const ew_result *o, size_t stage) {
    return json_number_value(json_object_get(json_array_get(json_object_get(o->summary, "history"), stage), "loss"));
}

static void nearest_vectors_share_a_group(void **state) {
    ew_task *t = *state;
    const char *runs[][2] = {{"deepwalk", "dimensions=20&walks=5&walk_length=40&window=3"},
                             {"node2vec", "dimensions=16&walks=3&walk_length=40&window=3&epochs=2&p=0.5&q=2"},
                             {"line", "dimensions=16&samples=300000&order=1"},
                             {"line", "dimensions=16&samples=600000&order=2"}};
    for (size_t i = 0; i < 2 * EW_COUNT(runs); i++) {
        const ew_result *o = run_entry(t, runs[i / 2][0], planted_groups(t, "->"[i % 2]), runs[i / 2][1]);
        int right = 0;
        ew_knn_pairs nearest;
        assert_ok(ew_knn(t, &(ew_knn_search){column_of(o, "embedding"), NODES, EW_KNN_COSINE, 1}, &nearest));
        for (size_t u = 0; u < NODES; u += 5)
            right += nearest.targets[u] % GROUPS == u % GROUPS;
        require(right >= 0.85 * NODES / 5, "run %zu has only %d right", i, right);
        require(loss_at(o, EW_LOSS_STAGES - 1) < loss_at(o, 0), "run %zu ends at the loss %g, from %g", i,
                loss_at(o, EW_LOSS_STAGES - 1), loss_at(o, 0));
    }
}

static bool same_vectors(const ew_result *a, const ew_result *b) {
    const ew_column *c = column_of(a, "embedding");
    return memcmp(c->values, column_of(b, "embedding")->values, a->table.rows * c->width * sizeof(float)) == 0;
}

static void only_the_seed_changes_the_bytes(void **state) {
    ew_task *t = *state;
    const ew_dataset *d = planted_groups(t, '-');
    const char *light = "dimensions=8&walks=1&walk_length=10", *first_order = "dimensions=8&samples=50000&order=1";
    const ew_result *deepwalk = run_entry(t, "deepwalk", d, light), *line = run_entry(t, "line", d, first_order);
    t->threads = 1;
    assert_true(same_vectors(deepwalk, run_entry(t, "node2vec", d, light)));
    assert_true(same_vectors(line, run_entry(t, "line", d, first_order)));
    assert_false(same_vectors(deepwalk, run_entry(t, "deepwalk", d, "dimensions=8&walks=1&walk_length=10&seed=1")));
}

/* Enough nodes and pairs for 16 parts, which fewer threads take in larger groups. */
static void the_size_of_the_groups_changes_no_byte(void **state) {
    enum { MANY_NODES = 2100 };
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 0; u < MANY_NODES; u++)
        for (int k = 1; k <= 4; k++)
            assert_ok(ew_buffer_printf(t, &edges, "%d-%d ", u, (7 * u + k) % MANY_NODES));
    const ew_dataset *d = dataset_of(t, edges.data);
    const char *query = "dimensions=8&samples=660000";
    t->threads = 8;
    const ew_result *round_by_round = run_entry(t, "line", d, query);
    for (t->threads = 1; t->threads < 8; t->threads *= 4)
        assert_true(same_vectors(round_by_round, run_entry(t, "line", d, query)));
}

/* On a star a batch holds the hub many times over, and on a small graph any node. */
static void high_rates_and_hubs_do_not_diverge(void **state) {
    ew_task *t = *state;
    ew_dataset karate;
    assert_ok(ew_karate(t, &karate));
    const ew_dataset *graphs[] = {&karate, dataset_of(t, "h-a h-b h-c h-d h-e h-f"), dataset_of(t, "a-b")};
    for (size_t i = 0; i < EW_COUNT(graphs); i++) {
        const char *query = "dimensions=16&learning_rate=1";
        assert_true(loss_at(run_entry(t, "deepwalk", graphs[i], query), EW_LOSS_STAGES - 1) < 4);
    }
}

UNIT_TESTS(UNIT_TEST(steps_follow_the_gradient), UNIT_TEST(pairs_lie_in_their_blocks_and_windows_shrink),
           UNIT_TEST(nearest_vectors_share_a_group), UNIT_TEST(only_the_seed_changes_the_bytes),
           UNIT_TEST(the_size_of_the_groups_changes_no_byte), UNIT_TEST(high_rates_and_hubs_do_not_diverge))
