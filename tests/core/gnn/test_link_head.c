/* The link head against its dense formula, and against finite differences. */
#include "core/gnn/link_head.h"
#include "tests/core/gnn/random_sparse.h"

enum { NODES = 24, INPUTS = 5, WIDTH = 8, PAIRS = 30, ROUNDS = 2, DEGREE = 4 };

typedef struct {
    ew_link_round rounds[ROUNDS];
    ew_network network;
    ew_link_head links;
    ew_head head;
} model;

/* Every node has as many neighbours as GraphSAGE draws, so its sample is exact. */
static const ew_architecture designs[] = {
    {&ew_sage_mean, 2, INPUTS, 6, WIDTH, .fanouts = {DEGREE, DEGREE}, .batch_size = 64},
    {&ew_sage_mean, 2, INPUTS, 6, WIDTH, .residual = true, .layer_norm = true, .fanouts = {3, 2}, .batch_size = 64},
    {&ew_gcn, 2, INPUTS, 6, WIDTH, .mean_weight = 1},
};

/* A ring in which each node is also joined to those `chord` steps away. Pairs share ends, and all are for both uses. */
static ew_link_round round_of(ew_task *t, uint32_t chord, ew_random *r) {
    ew_node *sources = must_alloc(t, PAIRS, sizeof *sources), *targets = must_alloc(t, PAIRS, sizeof *targets);
    uint32_t *rows = must_alloc(t, PAIRS, sizeof *rows), classes[PAIRS];
    ew_buffer edges = {0};
    ew_matrix x;
    for (uint32_t i = 0; i < 2 * NODES; i++)
        assert_ok(ew_buffer_printf(t, &edges, "%u-%u ", i % NODES, (i + (i < NODES ? 1 : chord)) % NODES));
    assert_ok(ew_matrix_new(t, NODES, INPUTS, &x));
    for (size_t i = 0; i < x.rows * x.columns; i++)
        x.values[i] = (float)random_normal(r);
    for (uint32_t i = 0; i < PAIRS; i++) {
        sources[i] = (ew_node)ew_random_below(r, NODES);
        targets[i] = (sources[i] + 6 + i % 5) % NODES;
        classes[i] = i % 2;
        rows[i] = i;
    }
    ew_link_round round = {view_of(t, dataset_of(t, edges.data)),
                           ew_features_of(x),
                           sources,
                           targets,
                           {.train = {rows, PAIRS}, .val = {rows, PAIRS}}};
    assert_ok(ew_labels_from(t, classes, PAIRS, 2, &round.examples.labels));
    return round;
}

static model *open_model(ew_task *t, const ew_architecture *design) {
    model *m = must_alloc(t, 1, sizeof *m);
    ew_random r = {3};
    for (uint32_t i = 0; i < ROUNDS; i++)
        m->rounds[i] = round_of(t, 2 + i, &r);
    assert_ok(ew_network_open(t, design, m->rounds->graph, &m->network));
    assert_ok(ew_network_initialize(&m->network, 1));
    for (size_t i = 0; i < m->network.size; i++) /* so that no bias is zero */
        m->network.weights[i] += 0.1F * (float)random_normal(&r);
    m->links = (ew_link_head){&m->network, m->rounds, ROUNDS, PAIRS};
    assert_ok(ew_link_head_open(&m->links, &m->head));
    return m;
}

static double loss_of(model *m, size_t round, float dropout) {
    ew_task *t = m->network.task;
    double loss;
    assert_ok(
        m->head.step(m->head.context, &(ew_training_step){m->head.rows, round, EW_LINK_STEPS, dropout, 7}, &loss));
    return loss;
}

/* y = x W_self + (A x / degree) W_neighbours + bias, and ReLU unless the layer is the last. */
static void layer_by_formula(const ew_layer *l, const ew_graph *g, bool last, double x[NODES][WIDTH]) {
    double y[NODES][WIDTH] = {0};
    for (ew_node u = 0; u < NODES; u++)
        for (size_t j = 0; j < l->outputs; j++) {
            double sum = l->bias.value.values[j];
            for (ew_node v = 0; v < NODES; v++)
                for (size_t k = 0; k < l->inputs; k++)
                    sum += x[v][k] *
                           ((u == v) * (double)ew_matrix_row(&l->parameters[0].value, k)[j] +
                            ew_has_edge(g, u, v) * (double)ew_matrix_row(&l->parameters[1].value, k)[j] / DEGREE);
            y[u][j] = last ? sum : fmax(sum, 0);
        }
    memcpy(x, y, sizeof y);
}

static double loss_by_formula(const ew_network *n, const ew_link_round *round) {
    double z[NODES][WIDTH] = {0}, loss = 0;
    for (ew_node u = 0; u < NODES; u++)
        for (size_t k = 0; k < INPUTS; k++)
            z[u][k] = ew_matrix_row(&round->x.dense, u)[k];
    for (uint32_t i = 0; i < n->depth; i++)
        layer_by_formula(n->layers + i, round->graph, i + 1 == n->depth, z);
    for (size_t i = 0; i < PAIRS; i++) {
        double logit = 0;
        for (size_t k = 0; k < WIDTH; k++)
            logit += (k < 3 * WIDTH / 4 ? 1 : -1) * z[round->sources[i]][k] * z[round->targets[i]][k];
        loss += log1p(exp(i % 2 ? -logit : logit)) / PAIRS;
    }
    return loss;
}

static void each_round_matches_the_formula_on_its_own_graph(void **state) {
    ew_task *t = *state;
    FOR_EACH_ISA(t) {
        model *m = open_model(t, designs);
        ew_validation figures;
        for (size_t round = 0; round < ROUNDS; round++)
            assert_close(loss_of(m, round, 0), loss_by_formula(&m->network, m->rounds + round), 1e-4);
        assert_ok(m->head.validate(m->head.context, &figures));
        assert_close(figures.loss, loss_by_formula(&m->network, m->rounds), 1e-4);
    }
}

/* ReLU has corners, where the two one-sided slopes differ and the gradient lies between them. */
static bool slope_agrees(model *m, double loss, size_t i, float gradient, float step) {
    float weight = m->network.weights[i];
    m->network.weights[i] = weight + step;
    double after = (loss_of(m, 1, 0.1F) - loss) / step;
    m->network.weights[i] = weight - step;
    double before = (loss - loss_of(m, 1, 0.1F)) / step;
    m->network.weights[i] = weight;
    return fabs(gradient - (after + before) / 2) <= fabs(after - before) / 2 + 5e-7 * (1 + loss) / step;
}

static void the_gradient_matches_finite_differences(void **state) {
    ew_task *t = *state;
    for (size_t d = 0; d < EW_COUNT(designs); d++) {
        model *m = open_model(t, designs + d);
        size_t size = m->network.size;
        double loss = loss_of(m, 1, 0.1F);
        const float *gradient = ew_copy(t, m->network.gradient, size * sizeof *gradient);
        for (size_t i = 0; i < size; i++)
            require(slope_agrees(m, loss, i, gradient[i], 2e-3F) || slope_agrees(m, loss, i, gradient[i], 3e-4F),
                    "design %zu, weight %zu of %zu", d, i, size);
    }
}

UNIT_TESTS(UNIT_TEST(each_round_matches_the_formula_on_its_own_graph),
           UNIT_TEST(the_gradient_matches_finite_differences))
