#include "core/learn/tasks/member_networks.h"

#include "core/learn/tasks/graph_features.h"
#include "core/learn/tasks/network_model.h"
#include "core/learn/tasks/network_relations.h"

enum { USUAL_STEPS = 6000, MIN_STEPS = 500, MIN_EPOCHS = 20, MAX_EPOCHS = 100, MAX_NETWORKS = 1000 };

static const ew_view_spec UNDIRECTED = {EW_UNDIRECTED};

/* No column that a user uploads has this name, for a name is never empty. */
static const char DEGREE[] = "";

uint32_t ew_member_epochs(const ew_member_network_settings *settings, size_t members) {
    size_t batches = members / settings->design.batch_size + 1;
    size_t epochs = EW_MAX(MIN_EPOCHS, EW_MIN(USUAL_STEPS / batches, MAX_EPOCHS));
    return settings->training.epochs ? settings->training.epochs : EW_MAX(epochs, MIN_STEPS / batches);
}

double ew_member_network_cost(const ew_member_network_settings *settings, const ew_dataset *d, size_t members) {
    const double per_weight = 2e-10, per_message = 6e-10;
    double hidden = (double)settings->design.hidden, share = (double)members / (double)d->members.rows;
    double layer = (double)d->nodes.rows * hidden * hidden * per_weight * (1 + settings->design.directed) +
                   (double)d->edges.rows * hidden * per_message;
    return layer * settings->design.layers * share * ew_member_epochs(settings, members);
}

/* Inputs. */

/* Whole numbers in the usual column of labels, as the TU files have, name categories however many there are. */
static ew_status usable_columns(ew_task *t, const ew_table *table, const char *labels, ew_table *columns) {
    *columns = (ew_table){table->rows};
    for (uint32_t i = 0; i < table->count; i++) {
        ew_column c = table->columns[i];
        c.categorical |=
            labels && strcasecmp(c.name, labels) == 0 && c.shape == EW_SCALAR && (c.type == EW_I64 || c.type == EW_U64);
        if (ew_describes_members(&c, labels))
            EW_TRY(ew_table_add(t, columns, c));
    }
    return EW_OK;
}

static ew_status with_degrees(ew_task *t, const ew_table *nodes, const ew_graph *g, ew_table *table) {
    *table = (ew_table){nodes->rows};
    int64_t *degrees = ew_table_add_scalars(t, table, DEGREE, EW_I64);
    if (!degrees)
        return ew_failure(t);
    for (ew_node u = 0; u < g->n; u++)
        degrees[u] = ew_degree(g, u);
    for (uint32_t i = 0; i < nodes->count; i++)
        EW_TRY(ew_table_add(t, table, nodes->columns[i]));
    return EW_OK;
}

/* Appends to each node's row that of its member. */
static ew_status append_named(ew_task *t, const ew_features *named, const uint32_t *member_of, ew_features *x) {
    ew_buffer indices = {0}, values = {0};
    uint64_t *offsets;
    EW_NEW(t, offsets, x->rows + 1);
    for (size_t u = 0; u < x->rows; offsets[++u] = values.size / sizeof(float)) {
        EW_TRY(ew_append_feature_row(t, x, u, 0, &indices, &values));
        EW_TRY(ew_append_feature_row(t, named, member_of[u], x->columns, &indices, &values));
    }
    size_t columns = x->columns + named->columns;
    ew_features_free(t, x);
    *x = (ew_features){x->rows, columns, true, .sparse = {x->rows, columns, offsets, indices.data, values.data}};
    return EW_OK;
}

static ew_status make_graphs(ew_task *t, const ew_member_networks *networks, const ew_dataset *d, const ew_graph *g,
                             const ew_table *nodes, const ew_features *named, ew_member_graphs *graphs) {
    ew_collection collection;
    *graphs = (ew_member_graphs){g};
    EW_TRY(ew_collection_of(t, d, g, &collection));
    EW_TRY(ew_group_by_member(t, &collection, NULL, g->n, &graphs->nodes));
    EW_TRY(ew_table_features(t, &networks->nodes, nodes, &graphs->x));
    if (named->columns)
        EW_TRY(append_named(t, named, collection.member_of, &graphs->x));
    if (networks->design.directed)
        EW_TRY(ew_entry_relations_of(t, d, UNDIRECTED, EW_STORED, &networks->design, &graphs->relations));
    if (networks->design.edge_inputs)
        EW_TRY(ew_entry_features(t, &networks->edges, d, UNDIRECTED, &graphs->edges));
    return EW_OK;
}

ew_status ew_member_networks_open(ew_task *t, const ew_member_network_settings *settings, const ew_graph_kernel *kernel,
                                  const ew_dataset *d, const ew_graph *g, const ew_features *named, size_t outputs,
                                  ew_member_networks *networks, ew_member_graphs *graphs) {
    ew_architecture *design = &networks->design;
    ew_table own, nodes, edges;
    *networks = (ew_member_networks){.design = settings->design};
    EW_TRY(usable_columns(t, &d->nodes, kernel->node_labels, &own));
    EW_TRY(with_degrees(t, &own, g, &nodes));
    EW_TRY(ew_table_encoding_fit(t, &nodes, false, &networks->nodes));
    if (design->kind == &ew_gin) {
        EW_TRY(usable_columns(t, &d->edges, kernel->edge_labels, &edges));
        EW_TRY(ew_table_encoding_fit(t, settings->edge_columns ? settings->edge_columns : &edges,
                                     settings->edge_columns, &networks->edges.columns));
        networks->edges.directed = design->directed;
    }
    design->inputs = networks->nodes.scaling.width + named->columns;
    design->edge_inputs = ew_edge_encoding_width(&networks->edges);
    design->outputs = outputs;
    design->member_size = (uint32_t)EW_MAX(d->nodes.rows / d->members.rows, 1);
    return make_graphs(t, networks, d, g, &nodes, named, graphs);
}

/* Training and applying. */

static ew_status open_network(ew_task *t, ew_architecture design, const ew_member_graphs *graphs, ew_network *n) {
    design.mean_weight = 1;
    design.edge_features = &graphs->edges;
    design.relations = graphs->relations;
    return ew_network_open(t, &design, graphs->graph, n);
}

/* A network on no graph, for the shapes of its weights. */
static ew_status open_shape(ew_task *t, ew_architecture design, ew_network *n) {
    static const uint64_t start;
    static const ew_graph no_graph = {.offsets = &start};
    static const ew_entry_relations no_relations;
    design.relations = ew_relation_count(&design) ? &no_relations : NULL;
    return ew_network_open(t, &design, &no_graph, n);
}

typedef struct {
    ew_task *task;
    const ew_member_network_settings *settings;
    const ew_member_graphs *graphs;
    const ew_examples *examples;
    ew_member_networks *networks;
    ew_matrix *scores;
} fitting;

static ew_status train_network(ew_task *t, const fitting *f, size_t i) {
    ew_network n;
    ew_member_head members = {&n, f->graphs, f->examples + i};
    ew_network_training training = f->settings->training;
    ew_head head;
    ew_trainer trainer;
    training.epochs = ew_member_epochs(f->settings, members.examples->train.count);
    training.seed = ew_subseed(training.seed, i);
    ew_scope scope = ew_scope_open(t);
    EW_TRY(open_network(t, f->networks->design, f->graphs, &n));
    EW_TRY(ew_member_head_open(&members, &head));
    EW_TRY(ew_trainer_open(&n, &head, &training, &trainer));
    EW_TRY(ew_trainer_run(&trainer, training.epochs));
    ew_trainer_finish(&trainer);
    EW_TRY(ew_member_outputs(&members, NULL, f->scores + i));
    memcpy(ew_matrix_row(&f->networks->weights, i), n.weights, n.size * sizeof *n.weights);
    ew_scope_close(t, scope);
    return EW_OK;
}

static void train_on_one_thread(void *context, ew_piece piece) {
    const fitting *f = context;
    ew_task child;
    ew_task_open_child(&child, f->task);
    child.threads = 1;
    (void)train_network(&child, f, piece.index);
    ew_task_close(&child);
}

ew_status ew_member_networks_fit(ew_task *t, const ew_member_network_settings *settings, const ew_member_graphs *graphs,
                                 const ew_examples *examples, unsigned count, ew_member_networks *networks,
                                 ew_matrix *scores) {
    fitting f = {t, settings, graphs, examples, networks, scores};
    ew_network shape;
    EW_TRY(open_shape(t, networks->design, &shape));
    EW_TRY(ew_matrix_new(t, count, shape.size, &networks->weights));
    for (unsigned i = 0; i < count; i++)
        EW_TRY(ew_matrix_new(t, graphs->nodes.n, networks->design.outputs, scores + i));
    return count == 1 ? train_network(t, &f, 0) : ew_for_progress(t, ew_pieces_of(count, 1), train_on_one_thread, &f);
}

ew_status ew_member_networks_apply(ew_task *t, const ew_member_networks *networks, const ew_dataset *d,
                                   const ew_graph *g, const ew_features *named, ew_matrix *scores) {
    const ew_matrix *weights = &networks->weights;
    ew_table nodes;
    ew_member_graphs graphs;
    ew_network n;
    ew_member_head head = {&n, &graphs};
    ew_matrix own;
    if (networks->design.inputs != networks->nodes.scaling.width + named->columns ||
        networks->design.edge_inputs != ew_edge_encoding_width(&networks->edges))
        return ew_model_damaged(t, (ew_model){0}, "networks/0/network/inputs", "does not fit the features");
    EW_TRY(with_degrees(t, &d->nodes, g, &nodes));
    EW_TRY(make_graphs(t, networks, d, g, &nodes, named, &graphs));
    EW_TRY(ew_matrix_new(t, graphs.nodes.n, networks->design.outputs, scores));
    ew_scope scope = ew_scope_open(t);
    EW_TRY(ew_matrix_new(t, scores->rows, scores->columns, &own));
    EW_TRY(open_network(t, networks->design, &graphs, &n));
    for (size_t i = 0; i < weights->rows; i++) {
        memcpy(n.weights, ew_matrix_row(weights, i), n.size * sizeof *n.weights);
        EW_TRY(ew_member_outputs(&head, NULL, &own));
        for (size_t at = 0; at < own.rows * own.columns; at++)
            scores->values[at] += own.values[at] / (float)weights->rows;
    }
    ew_scope_close(t, scope);
    return EW_OK;
}

/* Searching. */

/* A 0 keeps the setting as it is. */
static const struct variation {
    const char *suffix;
    uint32_t layers, hidden;
    float dropout, learning_rate;
} VARIATIONS[] = {
    {""}, {"", 2}, {"_narrow", 3, 32, 0, 0.01F}, {"_dropout", 0, 0, 0.1F}, {"", 8}, {"_wide", 0, 128, 0, 0.001F}};

/* False if that would change a setting that was given. */
static bool vary(const struct variation *v, ew_member_network_settings *s) {
    s->design.layers = v->layers ? v->layers : s->design.layers;
    s->design.hidden = v->hidden ? v->hidden : s->design.hidden;
    s->training.dropout = v->dropout > 0 ? v->dropout : s->training.dropout;
    s->training.learning_rate = v->learning_rate > 0 ? v->learning_rate : s->training.learning_rate;
    return !(v->layers && s->given.layers) && !(v->hidden && s->given.hidden) &&
           !(v->dropout > 0 && s->given.dropout) && !(v->learning_rate > 0 && s->given.learning_rate);
}

static ew_status open_trial(ew_task *t, const void *graphs, const ew_architecture *design, ew_examples *e,
                            ew_network *n, ew_head *head) {
    ew_member_head *members;
    EW_NEW(t, members, 1);
    *members = (ew_member_head){n, graphs, e};
    EW_TRY(open_network(t, *design, graphs, n));
    return ew_member_head_open(members, head);
}

ew_status ew_search_member_networks(ew_task *t, const ew_member_graphs *graphs, const ew_examples *e,
                                    const ew_holdout *plan, const ew_dataset *d, ew_member_network_settings *settings,
                                    ew_member_networks *networks, ew_network_trials *trials) {
    size_t members = plan->fits->train.count;
    *trials = (ew_network_trials){0};
    if (settings->search_seconds == 0 || plan->held.count == 0)
        return EW_OK;
    EW_NEW(t, trials->items, EW_COUNT(VARIATIONS));
    for (const struct variation *v = VARIATIONS; v < VARIATIONS + EW_COUNT(VARIATIONS); v++) {
        ew_member_network_settings own = {networks->design, settings->training, .given = settings->given};
        own.design.layers = settings->design.layers;
        own.design.hidden = settings->design.hidden;
        own.training.epochs = ew_member_epochs(settings, members);
        if (!vary(v, &own))
            continue;
        const char *method = own.design.kind->name,
                   *name = ew_format(t, "%s_%u%s", method, own.design.layers, v->suffix);
        if (!name)
            return ew_failure(t);
        trials->items[trials->count++] =
            (ew_network_trial){name, method, own.design, own.training, ew_member_network_cost(&own, d, members)};
    }
    if (trials->count == 1)
        return EW_OK;
    EW_TRY(
        ew_choose_network(t, &(ew_network_search){*trials, e, plan, 1, settings->search_seconds, open_trial, graphs}));
    for (ew_network_trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        trial->score = e->numbers ? trial->score : trial->val.accuracy;
        if (trial->share == 0)
            continue;
        trial->epochs = trial->training.epochs;
        settings->design = networks->design = trial->design;
        settings->training = trial->training;
    }
    return EW_OK;
}

/* Saving and loading. */

ew_status ew_member_networks_save(ew_task *t, const ew_member_networks *networks, ew_model m) {
    EW_TRY(ew_model_put_integer(t, m, "count", (int64_t)networks->weights.rows));
    for (size_t i = 0; i < networks->weights.rows; i++) {
        ew_network n;
        EW_TRY(open_shape(t, networks->design, &n));
        memcpy(n.weights, ew_matrix_row(&networks->weights, i), n.size * sizeof *n.weights);
        EW_TRY(ew_network_save(t, &n, ew_submodel(m, "%zu", i)));
    }
    if (networks->design.edge_inputs)
        EW_TRY(ew_edge_encoding_save(t, &networks->edges, ew_submodel(m, "edges")));
    return ew_table_encoding_save(t, &networks->nodes, ew_submodel(m, "nodes"));
}

ew_status ew_member_networks_load(ew_task *t, ew_model m, size_t outputs, ew_member_networks *networks) {
    ew_architecture *design = &networks->design;
    ew_network n;
    int64_t count;
    *networks = (ew_member_networks){0};
    EW_TRY(ew_model_get_integer(t, m, "count", 1, MAX_NETWORKS, &count));
    EW_TRY(ew_architecture_load(t, ew_submodel(m, "0"), design));
    if (design->outputs != outputs || !design->member_size || (design->kind != &ew_gin && design->kind != &ew_gcn))
        return ew_model_damaged(t, m, "0/network/kind", "is not that of a network on these members");
    EW_TRY(open_shape(t, *design, &n));
    EW_TRY(ew_matrix_new(t, (size_t)count, n.size, &networks->weights));
    for (size_t i = 0; i < (size_t)count; i++) {
        EW_TRY(ew_network_load_weights(t, ew_submodel(m, "%zu", i), &n));
        memcpy(ew_matrix_row(&networks->weights, i), n.weights, n.size * sizeof *n.weights);
    }
    if (networks->design.edge_inputs)
        EW_TRY(ew_edge_encoding_load(t, ew_submodel(m, "edges"), &networks->edges));
    return ew_table_encoding_load(t, ew_submodel(m, "nodes"), &networks->nodes);
}
