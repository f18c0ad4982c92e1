/* Each kind of layer against its formula on dense matrices of doubles, and its gradient against finite differences. */
#include "core/gnn/basis.h"
#include "core/gnn/loss.h"
#include "core/gnn/pass.h"
#include "core/paths/components.h"
#include "tests/core/gnn/random_sparse.h"

enum { MOST = 40, INPUTS = 18, CLASSES = 3, AGGREGATE = 3, TYPES = 2 };

/* Large enough for any matrix here; what lies outside its shape is zero. */
typedef struct {
    double at[MOST][MOST];
} square;

typedef struct {
    ew_task *task;
    const ew_graph *graph;
    ew_network network;
    ew_features x;
    square dense_x;
    ew_basis basis;
} model;

static square square_of(const ew_matrix *m, size_t first_row, size_t rows) {
    square s = {0};
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < m->columns; j++)
            s.at[i][j] = ew_matrix_row(m, first_row + i)[j];
    return s;
}

static square parameter(const ew_layer *l, int i) {
    return square_of(&l->parameters[i].value, 0, l->parameters[i].value.rows);
}

/* scale * a b + c */
static square multiply_add(double scale, square a, square b, square c) {
    for (int i = 0; i < MOST; i++)
        for (int k = 0; k < MOST; k++)
            for (int j = 0; j < MOST && a.at[i][k] != 0; j++)
                c.at[i][j] += scale * a.at[i][k] * b.at[k][j];
    return c;
}

static square times(square a, square b) {
    return multiply_add(1, a, b, (square){0});
}

static square diagonal(double value) {
    square s = {0};
    for (int i = 0; i < MOST; i++)
        s.at[i][i] = value;
    return s;
}

/* D^-½ (A / unit + loop I) D^-½, where a row of zeros stays one. */
static square normalized(const ew_graph *g, double unit, double loop) {
    square a = diagonal(loop);
    double sums[MOST];
    for (ew_node u = 0; u < g->n; u++) {
        sums[u] = loop;
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; e++)
            sums[u] += a.at[u][g->targets[e]] = ew_value(g, e) / unit;
    }
    for (ew_node u = 0; u < g->n; u++)
        for (ew_node v = 0; v < g->n; v++)
            a.at[u][v] = sums[u] * sums[v] > 0 ? a.at[u][v] / sqrt(sums[u] * sums[v]) : 0;
    return a;
}

static square gcn_formula(const model *m, const ew_layer *l, square x) {
    return times(normalized(m->graph, m->network.design.mean_weight, 1), times(x, parameter(l, 0)));
}

static square chebnet_formula(const model *m, const ew_layer *l, square x) {
    square scaled = times(diagonal(-1), normalized(m->graph, 1, 0)), older = {0}, term = diagonal(1), y = {0};
    for (uint32_t k = 0; k <= m->network.design.order; k++) {
        y = multiply_add(1, times(term, x), square_of(&l->parameters[0].value, k * l->inputs, l->inputs), y);
        square next = multiply_add(k ? 2 : 1, scaled, term, times(diagonal(-1), older));
        older = term;
        term = next;
    }
    return y;
}

static square gat_formula(const model *m, const ew_layer *l, square x) {
    square z = times(x, parameter(l, 0)), a = parameter(l, 1), y = {0};
    for (size_t h = 0; h < l->heads; h++)
        for (ew_node i = 0; i < m->graph->n; i++) {
            double power[MOST], sum = 0;
            for (ew_node j = 0; j < m->graph->n; j++) {
                double score = 0;
                for (size_t c = h; c < l->outputs; c += l->heads)
                    score += a.at[c][0] * z.at[j][c] + a.at[c][1] * z.at[i][c];
                sum += power[j] = i == j || ew_has_edge(m->graph, i, j) ? exp(fmax(score, 0.2 * score)) : 0;
            }
            for (ew_node j = 0; j < m->graph->n; j++)
                for (size_t c = h; c < l->outputs; c += l->heads)
                    y.at[i][c] += power[j] / sum * z.at[j][c];
        }
    return y;
}

static double logistic(double x) {
    return 1 / (1 + exp(-x));
}

static void lstm_step(const double *message, const square *recurrence, double *cell, double *state) {
    double gates[EW_GATES][AGGREGATE];
    for (int g = 0; g < EW_GATES * AGGREGATE; g++) {
        gates[g / AGGREGATE][g % AGGREGATE] = message[g];
        for (int k = 0; k < AGGREGATE; k++)
            gates[g / AGGREGATE][g % AGGREGATE] += state[k] * recurrence->at[k][g];
    }
    for (int k = 0; k < AGGREGATE; k++) {
        cell[k] = logistic(gates[EW_FORGET_GATE][k] + 1) * cell[k] +
                  logistic(gates[EW_INPUT_GATE][k]) * tanh(gates[EW_CANDIDATE][k]);
        state[k] = logistic(gates[EW_OUTPUT_GATE][k]) * tanh(cell[k]);
    }
}

/* It takes the draws from the layer's last pass, which was over all nodes. */
static square sage_formula(const model *m, const ew_layer *l, square x) {
    const ew_layer_kind *kind = m->network.design.kind;
    const ew_sparse *draws = &l->hops->edges;
    square messages = times(x, parameter(l, 2)), bias = parameter(l, 3), recurrence = parameter(l, 4);
    square aggregates = {0}, cells = {0};
    for (size_t i = 0; i < draws->rows; i++)
        for (uint64_t e = draws->offsets[i]; e < draws->offsets[i + 1]; e++) {
            double message[MOST], *aggregate = aggregates.at[i];
            for (int k = 0; k < MOST; k++) {
                message[k] = messages.at[draws->indices[e]][k] + bias.at[0][k];
                if (kind == &ew_sage_mean)
                    aggregate[k] += draws->values[e] * x.at[draws->indices[e]][k];
                if (kind == &ew_sage_pool)
                    aggregate[k] = fmax(aggregate[k], message[k]);
            }
            if (kind == &ew_sage_lstm)
                lstm_step(message, &recurrence, cells.at[i], aggregate);
        }
    return multiply_add(1, x, parameter(l, 0), times(aggregates, parameter(l, 1)));
}

static square spectral_formula(const model *m, const ew_layer *l, square x) {
    const ew_basis *b = &m->basis;
    square u = square_of(&b->vectors, 0, m->graph->n), transposed = {0}, points = parameter(l, 1);
    for (ew_node i = 0; i < m->graph->n; i++) {
        u.at[i][b->vectors.columns + b->nulls.indices[i]] = b->nulls.values[i];
        for (int j = 0; j < MOST; j++)
            transposed.at[j][i] = u.at[i][j];
    }
    square coefficients = times(transposed, times(x, parameter(l, 0)));
    for (size_t f = 0; f < b->interpolation.rows; f++)
        for (size_t j = 0; j < l->outputs; j++) {
            double gain = 1;
            for (uint64_t e = b->interpolation.offsets[f]; e < b->interpolation.offsets[f + 1]; e++)
                gain += b->interpolation.values[e] * points.at[b->interpolation.indices[e]][j];
            coefficients.at[f][j] *= gain;
        }
    return times(u, coefficients);
}

static square gin_formula(const model *m, const ew_layer *l, square x) {
    const ew_sparse *features = m->network.design.edge_features;
    square sums = x, w = parameter(l, 3), bias = parameter(l, 1);
    for (ew_node u = 0; u < m->graph->n; u++)
        for (uint64_t e = m->graph->offsets[u]; e < m->graph->offsets[u + 1]; e++)
            for (size_t j = 0; j < l->inputs; j++) {
                double message = x.at[m->graph->targets[e]][j];
                for (uint64_t at = features ? features->offsets[e] : 0; features && at < features->offsets[e + 1]; at++)
                    message += features->values[at] * w.at[features->indices[at]][j];
                sums.at[u][j] += features ? fmax(message, 0) : message;
            }
    square hidden = times(sums, parameter(l, 0));
    for (ew_node u = 0; u < m->graph->n; u++)
        for (int j = 0; j < MOST; j++)
            hidden.at[u][j] = fmax(hidden.at[u][j] + bias.at[0][j], 0);
    return times(hidden, parameter(l, 2));
}

static square rgcn_formula(const model *m, const ew_layer *l, square x) {
    return times(x, parameter(l, 0));
}

/* Some pairs have no relation, and some have several. The last relation of four has no pairs. */
static bool is_related(ew_node u, ew_node v, uint32_t relation) {
    return relation < 3 && (7 * u + 3 * v + u * v) >> relation & 1;
}

static const ew_entry_relations *relations_of(ew_task *t, const ew_graph *g, uint32_t count) {
    ew_entry_relations *r = must_alloc(t, 1, sizeof *r);
    uint64_t *offsets = must_alloc(t, ew_entries(g) + 1, sizeof *offsets), at = 0;
    uint32_t *items = must_alloc(t, ew_entries(g) * count + 1, sizeof *items);
    for (ew_node u = 0; u < g->n; u++)
        for (uint64_t e = g->offsets[u]; e < g->offsets[u + 1]; offsets[++e] = at)
            for (uint32_t k = 0; k < count; k++)
                if (is_related(u, g->targets[e], k))
                    items[at++] = k;
    *r = (ew_entry_relations){count, offsets, items};
    return r;
}

static bool passes_message(const model *m, const ew_layer *l, ew_node u, ew_node v) {
    bool drawn = !m->network.sampler.fanouts;
    for (uint64_t e = drawn ? 0 : l->hops->edges.offsets[u]; !drawn && e < l->hops->edges.offsets[u + 1]; e++)
        drawn = l->hops->edges.indices[e] == v;
    return drawn && ew_has_edge(m->graph, u, v);
}

static square add_relations(const model *m, const ew_layer *l, square x, square y) {
    for (uint32_t k = 0; k < l->by_relation.value.rows / l->inputs; k++) {
        square means = {0};
        for (ew_node u = 0; u < m->graph->n; u++) {
            double count = 0;
            for (ew_node v = 0; v < m->graph->n; v++)
                count += means.at[u][v] = is_related(u, v, k) && passes_message(m, l, u, v);
            for (ew_node v = 0; v < m->graph->n; v++)
                means.at[u][v] /= fmax(count, 1);
        }
        y = multiply_add(1, times(means, x), square_of(&l->by_relation.value, k * l->inputs, l->inputs), y);
    }
    return y;
}

static const struct {
    ew_architecture design;
    square (*formula)(const model *m, const ew_layer *l, square x);
} trials[] = {
    {{&ew_gcn, 2, .hidden = 5, .mean_weight = 2.5}, gcn_formula},
    {{&ew_gcn, 3, .hidden = 20, .mean_weight = 1}, gcn_formula},
    {{&ew_chebnet, 2, .hidden = 5, .order = 1}, chebnet_formula},
    {{&ew_chebnet, 2, .hidden = 4, .order = 4}, chebnet_formula},
    {{&ew_gat, 2, .hidden = 2, .heads = 8}, gat_formula},
    {{&ew_gat, 3, .hidden = 3, .heads = 3}, gat_formula},
    {{&ew_gat, 2, .hidden = 1, .heads = 4}, gat_formula},
    {{&ew_sage_mean, 2, .hidden = 5, .fanouts = {4, 2}, .batch_size = MOST}, sage_formula},
    {{&ew_sage_pool, 2, .hidden = 5, .fanouts = {3, 4}, .batch_size = MOST, .aggregate = AGGREGATE}, sage_formula},
    {{&ew_sage_lstm, 2, .hidden = 5, .fanouts = {4, 1}, .batch_size = MOST, .aggregate = AGGREGATE}, sage_formula},
    {{&ew_spectral_cnn, 2, .hidden = 5}, spectral_formula},
    {{&ew_gcn, 2, .hidden = 9, .layer_norm = true, .mean_weight = 1}, gcn_formula},
    {{&ew_gcn, 3, .hidden = 19, .residual = true, .layer_norm = true, .mean_weight = 1}, gcn_formula},
    {{&ew_chebnet, 2, .hidden = 4, .residual = true, .order = 2}, chebnet_formula},
    {{&ew_gat, 2, .hidden = 3, .residual = true, .layer_norm = true, .heads = 2}, gat_formula},
    {{&ew_sage_mean, 2, .hidden = 5, .residual = true, .fanouts = {4, 2}, .batch_size = MOST}, sage_formula},
    {{&ew_spectral_cnn, 2, .hidden = 5, .residual = true}, spectral_formula},
    {{&ew_gin, 2, .hidden = 5, .layer_norm = true}, gin_formula},
    {{&ew_gin, 2, .hidden = 37, .residual = true, .layer_norm = true, .edge_inputs = 3}, gin_formula},
    {{&ew_gin, 1, .hidden = 6, .directed = true, .edge_inputs = 1}, gin_formula},
    {{&ew_rgcn, 2, .hidden = 5}, rgcn_formula},
    {{&ew_rgcn, 3, .hidden = 9, .residual = true, .directed = true, .edge_types.count = TYPES}, rgcn_formula},
    {{&ew_gcn, 2, .hidden = 5, .directed = true, .mean_weight = 1}, gcn_formula},
    {{&ew_chebnet, 2, .hidden = 4, .directed = true, .order = 2}, chebnet_formula},
    {{&ew_gat, 2, .hidden = 3, .directed = true, .heads = 2}, gat_formula},
    {{&ew_sage_mean, 2, .hidden = 5, .directed = true, .fanouts = {4, 2}, .batch_size = MOST}, sage_formula},
    {{&ew_spectral_cnn, 2, .hidden = 5, .directed = true}, spectral_formula},
};

static void make_features(model *m, bool sparse, ew_random *r) {
    size_t n = m->graph->n;
    uint64_t *offsets = must_alloc(m->task, n + 1, sizeof *offsets), count = 0;
    uint32_t *indices = must_alloc(m->task, n * INPUTS, sizeof *indices);
    float *values = must_alloc(m->task, n * INPUTS, sizeof *values);
    for (size_t i = 0; i < n; offsets[++i] = count)
        for (uint32_t j = 0; j < INPUTS; j++)
            if (!sparse || ew_random_below(r, 3) == 0) {
                indices[count] = j;
                m->dense_x.at[i][j] = values[count++] = (float)random_normal(r);
            }
    m->x = (ew_features){n, INPUTS, sparse, {n, INPUTS, values}, {n, INPUTS, offsets, indices, values}};
}

static model *open_model(ew_task *t, ew_architecture design, uint64_t seed) {
    model *m = must_alloc(t, 1, sizeof *m);
    ew_random r = {seed};
    m->task = t;
    m->graph = view_of(t, random_dataset(t, seed, MOST - 10, WEIGHTED));
    make_features(m, seed % 2, &r);
    if (design.kind == &ew_spectral_cnn) {
        ew_components c;
        assert_ok(ew_weak_components(t, m->graph, &c));
        assert_ok(ew_basis_of(t, m->graph, c.count, (m->graph->n - c.count) / 2, seed % 3, 0, &m->basis));
        design.basis = &m->basis;
    }
    if (ew_relation_count(&design))
        design.relations = relations_of(t, m->graph, ew_relation_count(&design));
    if (design.edge_inputs)
        design.edge_features = random_sparse(t, ew_entries(m->graph), design.edge_inputs, &r);
    design.inputs = INPUTS;
    design.outputs = design.outputs ? design.outputs : CLASSES;
    assert_ok(ew_network_open(t, &design, m->graph, &m->network));
    m->network.sampler.sort_by_degree = !m->network.sampler.fanouts && seed % 4 < 2;
    assert_ok(ew_network_initialize(&m->network, seed));
    for (size_t i = 0; i < m->network.size; i++) /* so that no bias is zero */
        m->network.weights[i] += 0.1F * (float)random_normal(&r);
    return m;
}

static void normalize_row(const ew_layer *l, double *row) {
    double mean = 0, variance = 0;
    for (size_t j = 0; j < l->outputs; j++)
        mean += row[j] / (double)l->outputs;
    for (size_t j = 0; j < l->outputs; j++)
        variance += (row[j] - mean) * (row[j] - mean) / (double)l->outputs;
    for (size_t j = 0; j < l->outputs; j++)
        row[j] = (row[j] - mean) / sqrt(variance + 1e-5) * (1 + l->gain.value.values[j]);
}

static square outputs_by_formula(const model *m, size_t trial) {
    const ew_architecture *design = &m->network.design;
    square x = m->dense_x;
    for (uint32_t i = 0; i < m->network.depth; i++) {
        const ew_layer *l = &m->network.layers[i];
        bool is_projection = l->kind == &ew_dense, is_linear = is_projection || i + 1 == m->network.depth;
        square y = is_projection ? times(x, parameter(l, 0)) : trials[trial].formula(m, l, x);
        y = add_relations(m, l, x, multiply_add(1, x, square_of(&l->self.value, 0, l->self.value.rows), y));
        for (ew_node u = 0; u < m->graph->n; u++) {
            if (design->layer_norm && !is_linear)
                normalize_row(l, y.at[u]);
            for (size_t j = 0; j < l->outputs; j++) {
                double z = y.at[u][j] + l->bias.value.values[j];
                y.at[u][j] = z > 0 || is_linear ? z : design->kind == &ew_gat ? expm1(z) : 0;
                y.at[u][j] += design->residual && !is_projection ? x.at[u][j] : 0;
            }
        }
        x = y;
    }
    return x;
}

static void check_outputs(model *m, const ew_node *nodes, size_t count, size_t trial, square *expected) {
    ew_task *t = m->task;
    ew_inference inference;
    assert_ok(ew_inference_new(&m->network, count, &inference));
    assert_ok(ew_network_infer(&m->network, &m->x, nodes, &inference));
    if (!nodes)
        *expected = outputs_by_formula(m, trial);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < CLASSES; j++)
            assert_close(ew_matrix_row(&inference.outputs, i)[j], expected->at[nodes ? nodes[i] : i][j], 1e-4);
}

static void check_narrowed(model *m, ew_node seed, const square *expected) {
    ew_task *t = m->task;
    ew_network *n = &m->network;
    ew_minibatch batch;
    assert_ok(ew_minibatch_of(n, &n->workspace.arena, &m->x, &seed, 1, n->design.seed, &batch));
    assert_ok(ew_minibatch_restrict_basis(n, &batch));
    assert_ok(ew_network_forward(n, &batch, 0, 0));
    for (size_t j = 0; j < CLASSES; j++)
        assert_close(ew_matrix_row(ew_network_outputs(n), ew_seed_row(&batch.subgraph, 0))[j], expected->at[seed][j],
                     1e-4);
}

static void layers_match_their_formulas_on_all_nodes_and_on_a_few(void **state) {
    ew_task *t = *state;
    for (size_t trial = 0; trial < EW_COUNT(trials); trial++)
        for (uint64_t seed = 0; seed < 12; seed++) {
            model *m = open_model(t, trials[trial].design, seed);
            ew_node n = m->graph->n, few[] = {n - 1, n / 3, n - 1};
            square expected;
            FOR_EACH_ISA(t) {
                check_outputs(m, NULL, n, trial, &expected);
                check_outputs(m, few, EW_COUNT(few), trial, &expected);
                check_narrowed(m, n / 2, &expected);
            }
        }
}

/* With batches of one, all nodes are answered layer by layer, and listed ones batch by batch. */
static void small_minibatches_give_the_outputs_of_one_pass(void **state) {
    ew_task *t = *state;
    const ew_layer_kind *kinds[] = {&ew_sage_mean, &ew_sage_pool, &ew_sage_lstm};
    for (uint64_t seed = 0; seed < 24; seed++) {
        ew_architecture design = {kinds[seed % 3],          1 + seed % 4,
                                  .hidden = CLASSES,        .unsupervised = seed >= 12,
                                  .residual = seed % 5 < 2, .directed = seed % 7 < 3,
                                  .fanouts = {2, 1, 1, 1},  .aggregate = AGGREGATE};
        model *m = open_model(t, design, seed);
        ew_node n = m->graph->n, nodes[MOST];
        for (ew_node u = 0; u < n; u++)
            nodes[u] = u;
        ew_inference ways[3];
        for (size_t way = 0; way < EW_COUNT(ways); way++) {
            m->network.design.batch_size = way > 0;
            assert_ok(ew_inference_new(&m->network, n, &ways[way]));
            assert_ok(ew_network_infer(&m->network, &m->x, way == 2 ? nodes : NULL, &ways[way]));
            assert_memory_equal(ways[way].outputs.values, ways[0].outputs.values, n * CLASSES * sizeof(float));
            assert_memory_equal(ways[way].embedding.values, ways[0].embedding.values, n * CLASSES * sizeof(float));
        }
    }
}

typedef struct {
    model *model;
    ew_minibatch batch;
    ew_row_list seeds;
    ew_examples examples; /* with no classes, the loss is the unsupervised one */
    ew_matrix gradient;
} objective;

/* The same seed drops the same inputs, so the loss is a function of the weights alone. */
static double loss_of(objective *o) {
    ew_task *t = o->model->task;
    ew_network *n = &o->model->network;
    ew_arena_reset(&n->workspace.arena);
    assert_ok(ew_network_forward(n, &o->batch, 0.25F, 7));
    assert_ok(ew_op_zeros(&n->workspace, ew_network_outputs(n)->rows, n->design.outputs, &o->gradient));
    ew_scored_rows scored = {&o->examples, o->seeds, ew_network_outputs(n), o->batch.subgraph.seed_rows};
    double loss;
    assert_ok(o->examples.labels.rows
                  ? ew_supervised_loss(&n->workspace, &scored, &o->gradient, &loss)
                  : ew_contrastive_loss(&n->workspace, &o->batch.subgraph, scored.outputs, &o->gradient, &loss));
    return loss;
}

/* ReLU and max have corners, where the two one-sided slopes differ and the gradient lies between them. */
static bool slope_agrees(objective *o, double loss, size_t i, float step) {
    const double rounding = 5e-7 * (1 + loss) / step;
    ew_network *n = &o->model->network;
    float weight = n->weights[i];
    n->weights[i] = weight + step;
    double after = (loss_of(o) - loss) / step;
    n->weights[i] = weight - step;
    double before = (loss - loss_of(o)) / step;
    n->weights[i] = weight;
    return fabs(n->gradient[i] - (after + before) / 2) <= fabs(after - before) / 2 + rounding;
}

/* A step that spans two corners can miss, so a shorter one is tried too. */
static void check_gradient(objective *o) {
    ew_task *t = o->model->task;
    ew_network *n = &o->model->network;
    ew_arena fixed_arena = {0};
    assert_ok(ew_minibatch_of(n, &fixed_arena, &o->model->x, o->seeds.items, o->seeds.count, 3, &o->batch));
    assert_ok(ew_minibatch_restrict_basis(n, &o->batch));
    assert_ok(ew_transpose_hops(t, &fixed_arena, &n->sampler, &o->batch.subgraph));
    double loss = loss_of(o);
    assert_ok(ew_network_backward(n, &o->gradient));
    for (size_t i = 0; i < n->size; i += 1 + n->size / 300)
        require(slope_agrees(o, loss, i, 2e-3F) || slope_agrees(o, loss, i, 5e-4F), "weight %zu of %zu", i, n->size);
}

static ew_examples random_examples(ew_task *t, size_t rows, bool multilabel, ew_random *r) {
    static const float weights[2 * CLASSES] = {1, 2, 0.5F, 1.5F, 0.25F, 1};
    ew_labels y = {rows, CLASSES, multilabel, must_alloc(t, rows + 1, sizeof *y.offsets),
                   must_alloc(t, rows * CLASSES, sizeof *y.items)};
    for (size_t i = 0, count = 0; i < rows; y.offsets[++i] = count)
        for (uint32_t k = 0, sure = ew_random_below(r, CLASSES); k < CLASSES; k++)
            if (k == sure || (multilabel && ew_random_below(r, 2)))
                y.items[count++] = k;
    return (ew_examples){y, .weights = weights};
}

static double plain_loss(const ew_examples *e, ew_node u, const float *logits) {
    double loss = 0, sum = 0;
    bool yes[CLASSES] = {0};
    for (size_t j = 0; j < ew_label_count(&e->labels, u); j++)
        yes[ew_labels_at(&e->labels, u)[j]] = true;
    for (size_t k = 0; k < CLASSES; k++) {
        loss -= e->weights[yes[k] ? k : CLASSES + k] * log(logistic(yes[k] ? logits[k] : -logits[k]));
        sum += exp((double)logits[k]);
    }
    uint32_t truth = ew_labels_at(&e->labels, u)[0];
    return e->labels.multilabel ? loss : e->weights[truth] * (log(sum) - logits[truth]);
}

static void cross_entropy_matches_its_formula(void **state) {
    enum { NODES = 3001 };
    ew_task *t = *state;
    ew_random r = {1};
    ew_workspace workspace = {t};
    ew_matrix logits = {NODES, CLASSES, must_alloc(t, NODES * CLASSES, sizeof(float))};
    ew_node *nodes = must_alloc(t, NODES, sizeof *nodes);
    for (int multilabel = 0; multilabel < 2; multilabel++) {
        ew_examples e = random_examples(t, NODES, multilabel, &r);
        double loss = 0;
        for (ew_node u = 0; u < NODES; u++) {
            for (size_t k = 0; k < CLASSES; k++)
                ew_matrix_row(&logits, u)[k] = (float)(u % 9 * random_normal(&r));
            nodes[u] = NODES - 1 - u;
            loss += plain_loss(&e, nodes[u], ew_matrix_row(&logits, u)) / NODES;
        }
        FOR_EACH_ISA(t) {
            ew_validation c;
            assert_ok(ew_validate_outputs(&workspace, &(ew_scored_rows){&e, {nodes, NODES}, &logits}, 0, &c));
            assert_close(c.loss, loss, 1e-6);
        }
    }
}

static void gradients_match_finite_differences(void **state) {
    ew_task *t = *state;
    for (size_t trial = 0; trial < EW_COUNT(trials); trial++)
        for (uint64_t seed = 0; seed < 6; seed++) {
            model *m = open_model(t, trials[trial].design, seed);
            ew_node n = m->graph->n, seeds[] = {n - 1, n / 2, 0};
            t->isa = seed % (ew_best_isa() + 1);
            check_gradient(&(objective){m, .seeds = {seeds, n < 3 ? 1 : 3},
                                        random_examples(t, n, seed / 2 % 2, &(ew_random){seed})});
        }
}

static void heads_for_a_number_and_for_two_classes_match_their_formulas(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        model *m = open_model(t, (ew_architecture){&ew_gcn, 2, .hidden = 5, .outputs = 1, .mean_weight = 1}, seed);
        ew_node n = m->graph->n;
        uint32_t classes[MOST];
        float numbers[MOST];
        for (ew_node u = 0; u < n; u++)
            numbers[u] = (float)(classes[u] = u % 2) + 0.25F;
        objective o = {m, .seeds = {(ew_node[]){n - 1}, 1}, {{n}, .numbers = seed % 2 ? numbers : NULL}};
        if (!o.examples.numbers)
            assert_ok(ew_labels_from(t, classes, n, 2, &o.examples.labels));
        check_gradient(&o);
        double loss = loss_of(&o), y = ew_network_outputs(&m->network)->values[ew_seed_row(&o.batch.subgraph, 0)];
        assert_close(loss, seed % 2 ? pow(y - numbers[n - 1], 2) / 2 : -log(logistic(classes[n - 1] ? y : -y)), 1e-5);
    }
}

static void the_unsupervised_gradient_matches_finite_differences(void **state) {
    ew_task *t = *state;
    for (uint64_t seed = 1; seed < 5; seed++) {
        model *m = open_model(t, (ew_architecture){&ew_sage_mean, 2, .hidden = 5, .fanouts = {3, 2}}, seed);
        ew_contrastive contrastive;
        assert_ok(ew_contrastive_open(t, m->graph, &contrastive));
        ew_row_list seeds = contrastive.anchors;
        assert_ok(ew_contrastive_seeds(t, &m->network.workspace.arena, &contrastive, seed, &seeds));
        for (size_t i = 0; i < contrastive.anchors.count; i++)
            assert_int_not_equal(seeds.items[i], seeds.items[contrastive.anchors.count + i]);
        seeds.items = ew_copy(t, seeds.items, seeds.count * sizeof *seeds.items);
        check_gradient(&(objective){m, .seeds = seeds});
    }
}

/* The hub of a star has many more neighbours than draws, a few more, as many, and fewer. */
static void neighbours_are_drawn_evenly_and_repeat_only_if_too_few(void **state) {
    enum { LEAVES = 24, ROUNDS = 2000 };
    ew_task *t = *state;
    ew_buffer star = {0};
    for (int i = 1; i <= LEAVES; i++)
        assert_ok(ew_buffer_printf(t, &star, "0-%d ", i));
    for (uint32_t fanout = 3; fanout <= 2 * LEAVES; fanout *= 2) {
        ew_sampler sampler = {view_of(t, dataset_of(t, star.data)), 1, .fanouts = &fanout,
                              .row_of_node = must_alloc(t, LEAVES + 1, sizeof(uint32_t))};
        ew_arena arena = {0};
        double share[LEAVES + 1] = {0};
        for (uint64_t seed = 0; seed < ROUNDS; seed++) {
            ew_sampled_subgraph f;
            ew_arena_reset(&arena);
            assert_ok(ew_sample_subgraph(t, &arena, &sampler, &(ew_node){0}, 1, seed, &f));
            const ew_sparse *edges = &f.hops->edges;
            assert_int_equal(edges->offsets[1], f.count - 1);
            assert_true(fanout > LEAVES || f.count == fanout + 1);
            for (uint64_t e = 0; e < edges->offsets[1]; e++)
                share[f.nodes[edges->indices[e]]] += edges->values[e] / ROUNDS;
        }
        for (int i = 1; i <= LEAVES; i++)
            assert_close(share[i] * LEAVES, 1, 0.25);
    }
}

/* Enough edges for several pieces. */
static void hops_are_transposed_alike_on_any_number_of_threads(void **state) {
    enum { NODES = 400 };
    ew_task *t = *state;
    ew_buffer edges = {0};
    for (int u = 0; u < NODES; u++)
        for (int v = 0; v < u; v += 1 + u % 2)
            assert_ok(ew_buffer_printf(t, &edges, "%d-%d ", u, v));
    ew_sampler sampler = {view_of(t, dataset_of(t, edges.data)), 2,
                          .row_of_node = must_alloc(t, NODES, sizeof(uint32_t)), .needs_entry_map = true};
    for (t->threads = 1; t->threads <= 3; t->threads += 2) {
        ew_arena arena = {0};
        ew_sampled_subgraph subgraph;
        assert_ok(ew_sample_subgraph(t, &arena, &sampler, &(ew_node){0}, 1, 0, &subgraph));
        assert_ok(ew_transpose_hops(t, &arena, &sampler, &subgraph));
        ew_hop h = subgraph.hops[1];
        assert_int_equal(h.transposed.offsets[h.transposed.rows], h.edges.offsets[h.edges.rows]);
        for (size_t j = 0; j < h.transposed.rows; j++)
            for (uint64_t e = h.transposed.offsets[j]; e < h.transposed.offsets[j + 1]; e++) {
                const uint64_t from = h.entry_map[e], *row = h.edges.offsets + h.transposed.indices[e];
                assert_in_range(from, row[0], row[1] - 1);
                assert_true(h.edges.indices[from] == j && h.edges.values[from] == h.transposed.values[e]);
                assert_true(e == h.transposed.offsets[j] || h.entry_map[e - 1] < from);
            }
    }
}

UNIT_TESTS(UNIT_TEST(hops_are_transposed_alike_on_any_number_of_threads),
           UNIT_TEST(layers_match_their_formulas_on_all_nodes_and_on_a_few),
           UNIT_TEST(small_minibatches_give_the_outputs_of_one_pass), UNIT_TEST(cross_entropy_matches_its_formula),
           UNIT_TEST(gradients_match_finite_differences),
           UNIT_TEST(heads_for_a_number_and_for_two_classes_match_their_formulas),
           UNIT_TEST(the_unsupervised_gradient_matches_finite_differences),
           UNIT_TEST(neighbours_are_drawn_evenly_and_repeat_only_if_too_few))
