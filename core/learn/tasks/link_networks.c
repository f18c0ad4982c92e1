#include "core/learn/tasks/link_networks.h"

#include <assert.h>

#include "core/gnn/node_head.h"

enum { WIDTH = 64, BATCH_PAIRS = 1024, FIRST_HOP = 15, SECOND_HOP = 5, EPOCHS = 30, PATIENCE = 8 };
enum { MAX_VALIDATION_PAIRS = 4096, PAIRS_A_PIECE = 1 << 12 };

/* The first is method=graphsage; but on sparse features, such as words, the second is, which has less to overfit with.
 * GCN takes every neighbour, and so costs more on a large graph. */
static const struct link_setting {
    const char *name, *method;
    const ew_layer_kind *kind;
    uint32_t layers;
    bool residual;
} LINK_SETTINGS[] = {
    {"graphsage_2", "graphsage", &ew_sage_mean, 2, true},
    {"graphsage_plain", "graphsage", &ew_sage_mean, 2, false},
    {"gcn_plain", "gcn", &ew_gcn, 2, false},
    {"gcn_3", "gcn", &ew_gcn, 3, true},
    {"gcn_1", "gcn", &ew_gcn, 1, false},
};

/* The constants are right within a factor of about three. */
static double seconds_of_training(const ew_architecture *design, const ew_link_round *round) {
    const double per_cell = 5e-9, per_weight = 5e-11, per_message = 3e-10;
    const ew_features *x = &round->x;
    double nodes = round->graph->n, entries = (double)ew_entries(round->graph);
    double inputs_a_node = x->is_sparse ? (double)x->sparse.offsets[x->rows] / nodes : (double)x->columns;
    if (design->batch_size) {
        entries = fmin(entries, 2.0 * BATCH_PAIRS * FIRST_HOP * (1 + SECOND_HOP));
        nodes = fmin(nodes, entries);
    }
    double step = design->layers * (nodes * per_cell + entries * per_message) + nodes * inputs_a_node * per_weight;
    return (double)EPOCHS * EW_LINK_STEPS * WIDTH * step;
}

static ew_network_trial link_trial_of(const struct link_setting *s, const ew_link_network_inputs *inputs) {
    const float learning_rate = 0.01F, decay = 1e-5F, dropout = 0.1F, dropout_if_wide = 0.5F;
    const ew_features *x = &inputs->rounds->x;
    ew_network_trial trial = {s->name, s->method,
                              .design = {s->kind, s->layers, x->columns, WIDTH, WIDTH, .residual = s->residual,
                                         .layer_norm = s->residual, .seed = inputs->seed},
                              .training = {learning_rate, decay, ew_is_wide_input(x) ? dropout_if_wide : dropout,
                                           EPOCHS, PATIENCE, inputs->seed, .anneals = true}};
    if (s->kind == &ew_sage_mean) {
        trial.design.batch_size = 2 * (size_t)BATCH_PAIRS;
        trial.design.aggregate = WIDTH;
        trial.design.fanouts[0] = FIRST_HOP;
        trial.design.fanouts[1] = SECOND_HOP;
        trial.design.sample_by_id = true;
    }
    trial.seconds = seconds_of_training(&trial.design, inputs->rounds);
    return trial;
}

static ew_status open_link_network(ew_task *t, const void *context, const ew_architecture *design, ew_examples *e,
                                   ew_network *n, ew_head *head) {
    const ew_link_network_inputs *inputs = context;
    ew_link_round *rounds = ew_copy(t, inputs->rounds, inputs->count * sizeof *rounds);
    ew_link_head *links;
    if (!rounds)
        return ew_failure(t);
    EW_TRY(ew_sample_rows(t, e->val, NULL, MAX_VALIDATION_PAIRS, inputs->seed, &rounds->examples.val));
    EW_NEW(t, links, 1);
    *links = (ew_link_head){n, rounds, inputs->count, BATCH_PAIRS};
    EW_TRY(ew_network_open_on(t, (ew_network_graph){inputs->dataset, {EW_UNDIRECTED}, rounds->graph}, *design, n));
    return ew_link_head_open(links, head);
}

/* A job trains twice, once to be tested and once to be kept, so each search gets half the time. */
ew_status ew_train_link_networks(ew_task *t, const ew_link_network_inputs *inputs, ew_network_trials *trials) {
    const ew_examples *e = &inputs->rounds->examples;
    ew_holdout plan = {{{e->train, e->val}}, 1, e->val, e->val};
    trials->count = inputs->searches ? EW_COUNT(LINK_SETTINGS) : 1;
    EW_NEW(t, trials->items, trials->count);
    for (unsigned i = 0; i < trials->count; i++)
        trials->items[i] = link_trial_of(LINK_SETTINGS + (inputs->searches ? i : inputs->rounds->x.is_sparse), inputs);
    ew_network_search search = {*trials,           e,     &plan, EW_MAX_LINK_NETWORKS, EW_SEARCH_SECONDS / 2.0,
                                open_link_network, inputs};
    ew_phases phases = ew_phases_begin(t, 1 + inputs->searches);
    ew_phase(&phases, NULL, inputs->searches);
    EW_TRY(ew_search_networks(t, &search));
    ew_phase(&phases, NULL, 1);
    EW_TRY(ew_finish_finalists(t, &search));
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_status lend_features(ew_task *t, const void *context, const ew_node *nodes, size_t count, ew_features *x) {
    *x = *(const ew_features *)context;
    return nodes ? ew_features_take(t, context, nodes, count, x) : EW_OK;
}

static ew_status embed_all(ew_network *n, const ew_features *x, const ew_matrix *embedding) {
    ew_scope scope = ew_scope_open(n->task);
    ew_inference inference;
    EW_TRY(ew_network_predict(n, (ew_feature_source){lend_features, x}, NULL, x->rows, &inference));
    memcpy(embedding->values, inference.outputs.values, embedding->rows * embedding->columns * sizeof(float));
    ew_arena_free(n->task, &n->workspace.arena);
    ew_scope_close(n->task, scope);
    return EW_OK;
}

ew_status ew_link_trial_embedding(ew_task *t, const ew_network_trial *trial, ew_matrix *embedding) {
    const ew_link_head *h = trial->trainers->head.context;
    EW_TRY(ew_matrix_new(t, h->rounds->x.rows, WIDTH, embedding));
    return embed_all(h->network, &h->rounds->x, embedding);
}

ew_status ew_keep_link_network(ew_task *t, const ew_network_trial *trial, double weight, ew_link_networks *networks) {
    assert(networks->count < EW_MAX_LINK_NETWORKS);
    ew_model own = ew_submodel(networks->stored, "%u", networks->count);
    networks->weights[networks->count++] = weight;
    EW_TRY(ew_model_put_number(t, own, "weight", weight));
    return ew_network_save(t, trial->trainers->network, own);
}

ew_status ew_embed_for_links(ew_task *t, const ew_dataset *d, const ew_features *x, ew_link_networks *networks) {
    ew_network_graph on = {d, {EW_UNDIRECTED}};
    EW_TRY(ew_view(t, d, on.spec, &on.graph));
    ew_phases phases = ew_phases_begin(t, EW_MAX(networks->count, 1));
    for (unsigned i = 0; i < networks->count; i++) {
        ew_network n;
        ew_phase(&phases, NULL, 1);
        EW_TRY(ew_matrix_new(t, x->rows, WIDTH, networks->embeddings + i));
        ew_scope scope = ew_scope_open(t);
        EW_TRY(ew_network_load(t, ew_submodel(networks->stored, "%u", i), on, WIDTH, &n));
        EW_TRY(embed_all(&n, x, networks->embeddings + i));
        ew_scope_close(t, scope);
    }
    ew_phases_end(&phases);
    return EW_OK;
}

typedef struct {
    const ew_link_networks *networks;
    const ew_node *sources, *targets;
    double *odds;
} pair_scoring;

static void add_odds(void *context, ew_piece piece) {
    const pair_scoring *s = context;
    const ew_link_networks *n = s->networks;
    for (size_t i = piece.begin; i < piece.end; i++) {
        s->odds[i] += n->bias;
        for (unsigned k = 0; k < n->count; k++)
            s->odds[i] += n->weights[k] * ew_link_logit(n->embeddings + k, s->sources[i], s->targets[i]);
    }
}

ew_status ew_add_network_odds(ew_task *t, const ew_link_networks *networks, const ew_node *sources,
                              const ew_node *targets, size_t count, double *odds) {
    return ew_for(t, ew_pieces_of(networks->count ? count : 0, PAIRS_A_PIECE), add_odds,
                  &(pair_scoring){networks, sources, targets, odds});
}

ew_status ew_link_networks_save(ew_task *t, const ew_link_networks *networks) {
    if (networks->count == 0)
        return EW_OK;
    EW_TRY(ew_model_put_number(t, networks->stored, "bias", networks->bias));
    return ew_model_put_integer(t, networks->stored, "count", networks->count);
}

ew_status ew_link_networks_load(ew_task *t, ew_model m, ew_link_networks *networks) {
    int64_t count;
    *networks = (ew_link_networks){.stored = m};
    if (!ew_model_has(m, "count"))
        return EW_OK;
    EW_TRY(ew_model_get_integer(t, m, "count", 1, EW_MAX_LINK_NETWORKS, &count));
    for (networks->count = 0; networks->count < count; networks->count++)
        EW_TRY(ew_model_get_number(t, ew_submodel(m, "%u", networks->count), "weight",
                                   networks->weights + networks->count));
    return ew_model_get_number(t, m, "bias", &networks->bias);
}
