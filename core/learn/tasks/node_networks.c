#include "core/learn/tasks/node_networks.h"

#include "core/gnn/node_head.h"
#include "core/learn/tasks/network_relations.h"

enum { FINALISTS = 3, BATCH_SIZE = 512, FIRST_HOP = 25, SECOND_HOP = 10, MIN_EPOCHS = 3, MAX_SAMPLED_ROWS = 100000 };

/* A plain network smooths the features over the graph, which is best on few labels; it ignores direction. A residual
 * one can set a node against its neighbours, and with depth can reason over many hops. GraphSAGE's time hardly grows
 * with the graph, so it comes first, and serves where no other can. For it, `epochs` counts steps. */
static const struct setting {
    const char *name, *method;
    const ew_layer_kind *kind;
    uint32_t layers, hidden, heads;
    bool residual;
    uint32_t epochs, patience;
    float dropout, dropout_if_wide;
} SETTINGS[] = {
    {"graphsage_2", "graphsage", &ew_sage_mean, 2, 64, 0, true, 200, 0, 0.2F, 0.5F},
    {"gcn_2", "gcn", &ew_gcn, 2, 64, 0, true, 300, 50, 0.2F, 0.5F},
    {"gcn_plain", "gcn", &ew_gcn, 2, 128, 0, false, 400, 50, 0.1F, 0.7F},
    {"rgcn_2", "rgcn", &ew_rgcn, 2, 32, 0, true, 300, 50, 0.2F, 0.5F},
    {"rgcn_plain", "rgcn", &ew_rgcn, 2, 32, 0, false, 300, 50, 0.2F, 0.2F},
    {"gcn_12", "gcn", &ew_gcn, 12, 32, 0, true, 1000, 200, 0.2F, 0.5F},
    {"gcn_6", "gcn", &ew_gcn, 6, 32, 0, true, 600, 100, 0.2F, 0.5F},
    {"gat_plain", "gat", &ew_gat, 2, 8, 8, false, 400, 100, 0.1F, 0.7F},
    {"gat_3", "gat", &ew_gat, 3, 8, 4, true, 300, 50, 0.2F, 0.5F},
    {"gin_3", "gin", &ew_gin, 3, 32, 0, true, 300, 50, 0.2F, 0.5F},
};

/* The constants were measured on one core, and are right within a factor of about three. */
static double seconds_for(const ew_network_trial *trial, const ew_network_inputs *inputs, double examples) {
    const double per_cell = 2e-9, per_weight = 5e-11, per_message = 3e-10, attention_factor = 4;
    const ew_architecture *design = &trial->design;
    const ew_features *x = &inputs->x;
    double nodes = inputs->on.graph->n, entries = (double)ew_entries(inputs->on.graph);
    double width = (double)design->hidden * EW_MAX(design->heads, 1),
           layers = design->layers * EW_MAX(design->order, 1);
    double inputs_a_node = x->is_sparse ? (double)x->sparse.offsets[x->rows] / nodes : (double)x->columns;
    if (design->batch_size) {
        entries = 0;
        for (uint32_t hop = design->layers; hop-- > 0;)
            entries = design->fanouts[hop] * (examples + entries);
        nodes = fmin(entries, nodes * ceil(examples / (double)design->batch_size));
        layers = 1; /* the other is on far fewer nodes */
    }
    double products = nodes + fmin(entries, nodes * ew_relation_count(design));
    double messages = entries * (design->heads ? attention_factor : 1) * (1 + (ew_relation_count(design) > 0));
    double layer = nodes * per_cell + products * width * per_weight + messages * per_message;
    return trial->training.epochs * width * (layers * layer + nodes * inputs_a_node * per_weight);
}

static ew_network_trial trial_of(const struct setting *s, const ew_network_inputs *inputs, const ew_examples *e,
                                 ew_strings edge_types) {
    const float learning_rate = 0.01F;
    bool directed = inputs->on.dataset->directed && inputs->on.direction != EW_UNDIRECTED;
    ew_network_trial trial = {s->name, s->method,
                              .design = {s->kind, s->layers, inputs->x.columns, s->hidden, ew_output_count(e),
                                         .residual = s->residual, .layer_norm = s->residual,
                                         .directed = directed && (s->residual || s->kind == &ew_rgcn),
                                         .heads = s->heads, .seed = inputs->seed},
                              .training = {learning_rate, (float)ew_fitted_weight_decay(e),
                                           ew_is_wide_input(&inputs->x) ? s->dropout_if_wide : s->dropout, s->epochs,
                                           s->patience, inputs->seed, .anneals = true}};
    size_t rows = EW_MIN(e->train.count, MAX_SAMPLED_ROWS);
    if (s->kind == &ew_rgcn)
        trial.design.edge_types = edge_types;
    if (s->kind == &ew_sage_mean) {
        trial.design.batch_size = BATCH_SIZE;
        trial.design.aggregate = s->hidden;
        trial.design.fanouts[0] = FIRST_HOP;
        trial.design.fanouts[1] = SECOND_HOP;
        trial.design.sample_by_id = true;
        trial.training.epochs = EW_MAX(s->epochs / (rows / BATCH_SIZE + 1), MIN_EPOCHS);
    }
    trial.seconds = seconds_for(&trial, inputs, (double)rows);
    return trial;
}

static ew_status list_trials(ew_task *t, const ew_network_inputs *inputs, const ew_examples *e,
                             ew_network_trials *trials) {
    ew_strings edge_types;
    EW_TRY(ew_choose_edge_types(t, inputs->on.dataset, &edge_types));
    *trials = (ew_network_trials){0};
    EW_NEW(t, trials->items, EW_COUNT(SETTINGS));
    for (const struct setting *s = SETTINGS; s < SETTINGS + EW_COUNT(SETTINGS); s++)
        if (s->kind != &ew_rgcn || edge_types.count > 1)
            trials->items[trials->count++] = trial_of(s, inputs, e, edge_types);
    return EW_OK;
}

/* On a few rows the best accuracy of many epochs is mostly luck, which the blend would then believe. */
static ew_status open_network(ew_task *t, const void *context, const ew_architecture *design, ew_examples *e,
                              ew_network *n, ew_head *head) {
    enum { FEW_ROWS = 400 };
    const ew_network_inputs *inputs = context;
    ew_node_head *nodes;
    EW_NEW(t, nodes, 1);
    *nodes = (ew_node_head){n, &inputs->x, e, e->val.count < FEW_ROWS ? EW_STOP_BY_LOSS : EW_STOP_BY_RANKING};
    if (design->batch_size)
        EW_TRY(ew_sample_rows(t, e->train, NULL, MAX_SAMPLED_ROWS, inputs->seed, &e->train));
    EW_TRY(ew_network_open_on(t, inputs->on, *design, n));
    return ew_node_head_open(nodes, head);
}

ew_status ew_choose_node_network(ew_task *t, const ew_network_inputs *inputs, const ew_examples *e,
                                 const ew_holdout *plan, ew_network_trials trials) {
    for (ew_network_trial *trial = trials.items; trial < trials.items + trials.count; trial++)
        trial->seconds = seconds_for(trial, inputs, (double)EW_MIN(e->train.count, MAX_SAMPLED_ROWS));
    return ew_choose_network(t, &(ew_network_search){trials, e, plan, 1, EW_SEARCH_SECONDS, open_network, inputs});
}

static ew_node_head *head_of(const ew_network_trial *trial, unsigned fit) {
    return trial->trainers[fit].head.context;
}

/* Leaves every node's outputs with the trial's heads. */
static ew_status score_held_rows(const ew_network_trial *trial, const ew_holdout *plan, const float *base,
                                 float *held) {
    for (unsigned fit = 0; fit < plan->count; fit++) {
        ew_node_head *h = head_of(trial, fit);
        EW_TRY(ew_network_infer(h->network, h->x, NULL, &h->inference));
        ew_arena_free(trial->task, &h->network->workspace.arena);
        ew_add_held_scores(plan, fit, &h->inference.outputs, base, held);
    }
    return EW_OK;
}

static void start_blend(const ew_matrix *bias, double ensemble_weight, ew_matrix *scores) {
    for (size_t row = 0; row < scores->rows; row++)
        for (size_t c = 0; c < scores->columns; c++)
            ew_matrix_row(scores, row)[c] = bias->values[c] + (float)ensemble_weight * ew_matrix_row(scores, row)[c];
}

static void add_to_blend(const ew_matrix *outputs, double weight, ew_matrix *scores) {
    for (size_t i = 0; i < scores->rows * scores->columns; i++)
        scores->values[i] += (float)weight * outputs->values[i];
}

/* The ensemble is candidate 0 of the blend, and finalists[k] is candidate k. */
static ew_status keep_blend(ew_task *t, const ew_fitted_ensemble *ensemble, const ew_blend *blend,
                            ew_network_trial **finalists, unsigned candidates, ew_model m, ew_matrix *scores) {
    ew_matrix bias = {1, scores->columns, blend->bias};
    unsigned fits = ensemble->plan.count, count = 0;
    double sum = 0;
    for (unsigned k = 0; k < candidates; k++)
        sum += blend->weights[k];
    if (!(sum > blend->weights[0]))
        return EW_OK;
    for (unsigned i = 0; i < ensemble->reports.count; i++)
        ensemble->reports.items[i].share *= blend->weights[0] / sum;
    start_blend(&bias, blend->weights[0], scores);
    for (unsigned k = 1; k < candidates; k++) {
        finalists[k]->share = blend->weights[k] / sum;
        for (unsigned fit = 0; blend->weights[k] > 0 && fit < fits; fit++) {
            const ew_node_head *h = head_of(finalists[k], fit);
            ew_model own = ew_submodel(m, "%u", count++);
            add_to_blend(&h->inference.outputs, blend->weights[k] / fits, scores);
            EW_TRY(ew_model_put_number(t, own, "weight", blend->weights[k] / fits));
            EW_TRY(ew_network_save(t, h->network, own));
        }
    }
    EW_TRY(ew_model_put_matrix(t, m, "bias", &bias));
    EW_TRY(ew_model_put_number(t, m, "ensemble_weight", blend->weights[0]));
    return ew_model_put_integer(t, m, "count", count);
}

static ew_status blend_finalists(ew_task *t, const ew_fitted_ensemble *ensemble, ew_network_trials trials, ew_model m,
                                 ew_matrix *scores) {
    ew_network_trial *finalists[1 + FINALISTS] = {0};
    ew_held_scores held = ensemble->held;
    ew_blend blend;
    unsigned candidates = 1;
    EW_TRY(ew_matrix_new(t, EW_COUNT(finalists), held.scores.columns, &held.scores));
    memcpy(held.scores.values, ensemble->held.scores.values, held.scores.columns * sizeof(float));
    for (ew_network_trial *trial = trials.items; trial < trials.items + trials.count; trial++)
        if (trial->task) {
            EW_TRY(score_held_rows(trial, &ensemble->plan, held.base, ew_matrix_row(&held.scores, candidates)));
            finalists[candidates++] = trial;
        }
    held.scores.rows = candidates;
    EW_TRY(ew_blend_fit(t, &held, &blend));
    return keep_blend(t, ensemble, &blend, finalists, candidates, m, scores);
}

ew_status ew_node_networks_fit(ew_task *t, const ew_network_inputs *inputs, const ew_fitted_ensemble *ensemble,
                               ew_model m, ew_matrix *scores, ew_network_trials *trials) {
    const ew_examples *e = ensemble->held.examples;
    EW_TRY(list_trials(t, inputs, e, trials));
    ew_network_search search = {*trials, e, &ensemble->plan, FINALISTS, EW_SEARCH_SECONDS, open_network, inputs};
    ew_phases phases = ew_phases_begin(t, 2);
    ew_phase(&phases, "searching", 1);
    EW_TRY(ew_search_networks(t, &search));
    ew_phase(&phases, "training", 1);
    EW_TRY(ew_finish_finalists(t, &search));
    ew_phase(&phases, "inference", 0);
    EW_TRY(blend_finalists(t, ensemble, *trials, m, scores));
    ew_phases_end(&phases);
    return EW_OK;
}

static ew_status take_rows(ew_task *t, const void *context, const ew_node *nodes, size_t count, ew_features *x) {
    *x = *(const ew_features *)context;
    return nodes ? ew_features_take(t, context, nodes, count, x) : EW_OK;
}

ew_status ew_node_networks_apply(ew_task *t, const ew_network_inputs *inputs, ew_model m, const ew_node *nodes,
                                 size_t count, ew_matrix *scores) {
    int64_t networks;
    double weight;
    ew_matrix bias;
    EW_TRY(ew_model_get_integer(t, m, "count", 1, (int64_t)FINALISTS * EW_LABEL_FOLDS, &networks));
    EW_TRY(ew_model_get_matrix(t, m, "bias", 1, scores->values ? scores->columns : EW_ANY_SIZE, &bias));
    EW_TRY(ew_model_get_number(t, m, "ensemble_weight", &weight));
    if (!scores->values)
        EW_TRY(ew_matrix_new(t, count, bias.columns, scores));
    start_blend(&bias, weight, scores);
    for (unsigned i = 0; i < networks; i++) {
        ew_model own = ew_submodel(m, "%u", i);
        ew_network n;
        ew_inference inference;
        ew_scope scope = ew_scope_open(t);
        EW_TRY(ew_model_get_number(t, own, "weight", &weight));
        EW_TRY(ew_network_load(t, own, inputs->on, bias.columns, &n));
        if (n.design.unsupervised)
            return ew_model_damaged(t, own, "network/unsupervised", "is set");
        EW_TRY(ew_network_predict(&n, (ew_feature_source){take_rows, &inputs->x}, nodes, count, &inference));
        add_to_blend(&inference.outputs, weight, scores);
        ew_scope_close(t, scope);
    }
    return EW_OK;
}
