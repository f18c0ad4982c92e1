/* The readout against its formula, and a batch of members, cut into shards, against finite differences. */
#include "core/gnn/member_head.h"
#include "tests/core/gnn/random_sparse.h"

/* Node u is in member u % FILLED, so a member's nodes are not next to each other. The last member has none. */
enum { FILLED = 12, MEMBERS = FILLED + 1, NODES = 300, INPUTS = 4, TYPICAL_SIZE = 20 };

typedef struct {
    ew_member_graphs graphs;
    ew_network network;
    ew_examples examples;
    ew_member_head members;
    ew_head head;
} model;

static const ew_architecture designs[] = {
    {&ew_gin, 2, .hidden = 70, .outputs = 1, .residual = true, .layer_norm = true, .edge_inputs = 3},
    {&ew_gin, 1, .hidden = 5, .outputs = 3},
    {&ew_gcn, 2, .hidden = 9, .outputs = 1, .residual = true, .mean_weight = 1},
};

static ew_member_graphs random_trees(ew_task *t, ew_random *r) {
    uint64_t *offsets = must_alloc(t, MEMBERS + 1, sizeof *offsets), count = 0;
    ew_node *nodes = must_alloc(t, NODES, sizeof *nodes);
    ew_buffer edges = {0};
    for (uint32_t u = 0; u < NODES; u++) /* a loop gives each node its number, and is left out of the view */
        assert_ok(ew_buffer_printf(t, &edges, "%u-%u ", u,
                                   u < FILLED ? u : u - FILLED * (1 + (uint32_t)ew_random_below(r, u / FILLED))));
    for (uint32_t m = 0; m < MEMBERS; offsets[++m] = count)
        for (ew_node u = m; m < FILLED && u < NODES; u += FILLED)
            nodes[count++] = u;
    const ew_graph *g = view_of(t, dataset_of(t, edges.data));
    return (ew_member_graphs){g,
                              {MEMBERS, .offsets = offsets, .targets = nodes},
                              {NODES, INPUTS, true, .sparse = *random_sparse(t, NODES, INPUTS, r)},
                              *random_sparse(t, ew_entries(g), 3, r)};
}

static model *open_model(ew_task *t, ew_architecture design) {
    model *m = must_alloc(t, 1, sizeof *m);
    uint32_t *rows = must_alloc(t, MEMBERS, sizeof *rows), classes[MEMBERS];
    float *numbers = must_alloc(t, MEMBERS, sizeof *numbers);
    ew_random r = {design.hidden};
    m->graphs = random_trees(t, &r);
    for (uint32_t i = 0; i < MEMBERS; i++) {
        rows[i] = 5 * i % MEMBERS;
        numbers[i] = (float)(classes[i] = i % 3);
    }
    m->examples = (ew_examples){{MEMBERS}, {rows, MEMBERS}, .numbers = design.outputs == 1 ? numbers : NULL};
    if (!m->examples.numbers)
        assert_ok(ew_labels_from(t, classes, MEMBERS, 3, &m->examples.labels));
    design.inputs = INPUTS;
    design.member_size = TYPICAL_SIZE;
    design.batch_size = MEMBERS;
    design.edge_features = &m->graphs.edges;
    assert_ok(ew_network_open(t, &design, m->graphs.graph, &m->network));
    assert_ok(ew_network_initialize(&m->network, 1));
    for (size_t i = 0; i < m->network.size; i++) /* so that no bias is zero */
        m->network.weights[i] += 0.05F * (float)random_normal(&r);
    m->members = (ew_member_head){&m->network, &m->graphs, &m->examples};
    assert_ok(ew_member_head_open(&m->members, &m->head));
    return m;
}

/* From the rows that the last graph layer gave in a pass over one member. */
static double output_by_formula(const ew_network *n, size_t output) {
    const ew_layer *last = ew_last_layer(n), *readout = last - 1;
    const ew_matrix *x = &readout[-1].y, *w = &readout->parameters->value;
    double y = last->bias.value.values[output];
    for (size_t j = 0; j < readout->outputs; j++) {
        double hidden = readout->bias.value.values[j];
        for (size_t u = 0; u < x->rows; u++)
            for (size_t k = 0; k < x->columns; k++)
                hidden += ew_matrix_row(x, u)[k] * ((double)ew_matrix_row(w, k)[j] / TYPICAL_SIZE +
                                                    ew_matrix_row(w, x->columns + k)[j] / (double)x->rows);
        y += fmax(hidden, 0) * ew_matrix_row(&last->parameters->value, j)[output];
    }
    return y;
}

static void the_readout_matches_its_formula_in_any_batch(void **state) {
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(designs); i++)
        FOR_EACH_ISA(t) {
            model *m = open_model(t, designs[i]);
            ew_matrix all, one;
            assert_ok(ew_matrix_new(t, MEMBERS, designs[i].outputs, &all));
            assert_ok(ew_matrix_new(t, 1, all.columns, &one));
            assert_ok(ew_member_outputs(&m->members, NULL, &all));
            for (uint32_t member = 0; member < MEMBERS; member++) {
                assert_ok(ew_member_outputs(&m->members, &member, &one));
                for (size_t c = 0; c < all.columns; c++)
                    assert_close(ew_matrix_row(&all, member)[c], output_by_formula(&m->members.shards[0]->replica, c),
                                 1e-4);
            }
        }
}

/* The same seed drops the same inputs, so the loss is a function of the weights alone. */
static double loss_of(model *m) {
    ew_task *t = m->network.task;
    double loss;
    assert_ok(m->head.step(m->head.context, &(ew_training_step){m->head.rows, 0, 1, 0.1F, 7}, &loss));
    return loss;
}

/* ReLU has corners, where the two one-sided slopes differ and the gradient lies between them. */
static bool slope_agrees(model *m, double loss, size_t i, float gradient, float step) {
    float weight = m->network.weights[i];
    m->network.weights[i] = weight + step;
    double after = (loss_of(m) - loss) / step;
    m->network.weights[i] = weight - step;
    double before = (loss - loss_of(m)) / step;
    m->network.weights[i] = weight;
    return fabs(gradient - (after + before) / 2) <= fabs(after - before) / 2 + 5e-7 * (1 + loss) / step;
}

static void the_gradient_of_shards_matches_finite_differences(void **state) {
    ew_task *t = *state;
    for (size_t d = 0; d < EW_COUNT(designs); d++) {
        model *m = open_model(t, designs[d]);
        size_t size = m->network.size;
        double loss = loss_of(m);
        const float *gradient = ew_copy(t, m->network.gradient, size * sizeof *gradient);
        assert_non_null(m->members.shards[1]);
        for (size_t i = 0; i < size; i += 1 + size / 60)
            require(slope_agrees(m, loss, i, gradient[i], 2e-3F) || slope_agrees(m, loss, i, gradient[i], 3e-4F),
                    "design %zu, weight %zu of %zu", d, i, size);
    }
}

static void the_gradient_is_the_same_on_any_number_of_threads(void **state) {
    ew_task *t = *state;
    const float *gradients[2];
    size_t size = 0;
    for (unsigned i = 0; i < 2; i++) {
        t->threads = 1 + 2 * i;
        model *m = open_model(t, designs[0]);
        loss_of(m);
        gradients[i] = m->network.gradient;
        size = m->network.size;
    }
    assert_memory_equal(gradients[0], gradients[1], size * sizeof(float));
}

UNIT_TESTS(UNIT_TEST(the_readout_matches_its_formula_in_any_batch),
           UNIT_TEST(the_gradient_of_shards_matches_finite_differences),
           UNIT_TEST(the_gradient_is_the_same_on_any_number_of_threads))
