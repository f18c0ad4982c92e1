#include "core/learn/tasks/network_model.h"

#include <assert.h>

#include "core/gnn/basis.h"
#include "core/gnn/layer.h"
#include "core/gnn/neighbor_sample.h"
#include "core/learn/tasks/network_relations.h"
#include "core/paths/components.h"

/* Opening. */

static ew_status find_mean_weight(ew_task *t, const void *context, const void **value) {
    const ew_graph *g = context;
    double *mean;
    EW_NEW(t, mean, 1);
    for (uint64_t e = 0; e < ew_entries(g); e++)
        *mean += g->values[e] / (double)ew_entries(g);
    *value = mean;
    return EW_OK;
}

typedef struct {
    const ew_graph *graph;
    const ew_architecture *design;
} basis_request;

/* A seed would only start the eigensolver, so one basis serves every seed. */
static ew_status build_basis(ew_task *t, const void *context, const void **value) {
    const basis_request *r = context;
    ew_components components;
    ew_basis *basis;
    EW_NEW(t, basis, 1);
    *value = basis;
    EW_TRY(ew_weak_components(t, r->graph, &components));
    uint32_t count = components.count;
    ew_components_free(t, &components);
    if (r->design->frequencies > r->graph->n - count)
        return ew_fail(t, EW_INTERNAL, "The network has more frequencies than the graph.");
    return ew_basis_of(t, r->graph, count, r->design->frequencies, r->design->smooth, 0, basis);
}

ew_status ew_network_open_on(ew_task *t, ew_network_graph on, ew_architecture design, ew_network *n) {
    assert(!on.graph->directed && on.graph->n == on.dataset->nodes.rows);
    const void *mean = &(double){1}, *basis = NULL;
    if (design.kind == &ew_gcn && on.graph->values && ew_entries(on.graph))
        EW_TRY(ew_view_remember(t, on.dataset, on.spec, "mean weight", find_mean_weight, &mean));
    if (design.kind == &ew_spectral_cnn) {
        const char *key = ew_format(t, "basis %u %d %d %s", design.frequencies, design.smooth, on.spec.direction,
                                    on.spec.column ? on.spec.column : "");
        EW_TRY(key ? ew_remember(t, on.dataset, key, build_basis, &(basis_request){on.graph, &design}, &basis)
                   : ew_failure(t));
    }
    if (ew_relation_count(&design))
        EW_TRY(ew_entry_relations_of(t, on.dataset, on.spec, on.direction, &design, &design.relations));
    if (on.edge_encoding) {
        ew_sparse *features;
        EW_NEW(t, features, 1);
        EW_TRY(ew_entry_features(t, on.edge_encoding, on.dataset, on.spec, features));
        design.edge_inputs = features->columns;
        design.edge_features = features;
    }
    design.mean_weight = *(const double *)mean;
    design.basis = basis;
    design.node_ids = design.sample_by_id ? &on.dataset->node_ids : NULL;
    return ew_network_open(t, &design, on.graph, n);
}

/* Saving and loading. An architecture's settings that its kind has no use for are 0. */

static const ew_layer_kind *const kinds[] = {&ew_gcn,       &ew_chebnet,      &ew_gat,  &ew_sage_mean, &ew_sage_pool,
                                             &ew_sage_lstm, &ew_spectral_cnn, &ew_rgcn, &ew_gin};

ew_status ew_architecture_save(ew_task *t, const ew_architecture *design, ew_model m) {
    m = ew_submodel(m, "network");
    const struct {
        const char *name;
        uint64_t value;
    } integers[] = {{"layers", design->layers},
                    {"inputs", design->inputs},
                    {"hidden", design->hidden},
                    {"outputs", design->outputs},
                    {"order", design->order},
                    {"heads", design->heads},
                    {"batch_size", design->batch_size},
                    {"aggregate", design->aggregate},
                    {"frequencies", design->frequencies},
                    {"edge_inputs", design->edge_inputs},
                    {"member_size", design->member_size},
                    {"seed", design->seed}};
    const uint32_t *fanouts = ew_copy(t, design->fanouts, design->layers * sizeof *fanouts);
    EW_TRY(fanouts ? ew_model_put_text(t, m, "kind", design->kind->name) : ew_failure(t));
    for (size_t i = 0; i < EW_COUNT(integers); i++)
        EW_TRY(ew_model_put_integer(t, m, integers[i].name, (int64_t)integers[i].value));
    EW_TRY(ew_model_put_array(t, m, "fanouts", (ew_array){EW_ARRAY_U32, design->layers, 1, fanouts}));
    EW_TRY(ew_model_put_flag(t, m, "unsupervised", design->unsupervised));
    EW_TRY(ew_model_put_flag(t, m, "sample_by_id", design->sample_by_id));
    EW_TRY(ew_model_put_flag(t, m, "residual", design->residual));
    EW_TRY(ew_model_put_flag(t, m, "layer_norm", design->layer_norm));
    EW_TRY(ew_model_put_flag(t, m, "directed", design->directed));
    if (design->edge_types.count)
        EW_TRY(ew_model_put_strings(t, m, "edge_types", design->edge_types));
    return ew_model_put_flag(t, m, "smooth", design->smooth);
}

static ew_status load_kind(ew_task *t, ew_model m, const ew_layer_kind **kind) {
    const char *names[EW_COUNT(kinds)];
    int choice;
    for (size_t i = 0; i < EW_COUNT(kinds); i++)
        names[i] = kinds[i]->name;
    EW_TRY(ew_model_get_choice(t, m, "kind", names, EW_COUNT(names), &choice));
    *kind = kinds[choice];
    return EW_OK;
}

static bool samples_neighbors(const ew_layer_kind *kind) {
    return kind == &ew_sage_mean || kind == &ew_sage_pool || kind == &ew_sage_lstm;
}

static ew_status load_fanouts(ew_task *t, ew_model m, ew_architecture *design) {
    ew_array fanouts = {EW_ARRAY_U32, design->layers, 1};
    EW_TRY(ew_model_get_array(t, m, "fanouts", &fanouts));
    memcpy(design->fanouts, fanouts.data, ew_array_bytes(&fanouts));
    for (uint32_t i = 0; samples_neighbors(design->kind) && i < design->layers; i++)
        if (design->fanouts[i] < 1 || design->fanouts[i] > EW_MAX_FANOUT)
            return ew_model_damaged(t, m, "fanouts", "is out of range");
    return EW_OK;
}

ew_status ew_architecture_load(ew_task *t, ew_model m, ew_architecture *design) {
    m = ew_submodel(m, "network");
    const ew_layer_kind *kind;
    int64_t layers, inputs, hidden, outputs, order, heads, batch_size, aggregate, frequencies, edge_inputs, member_size,
        seed;
    EW_TRY(load_kind(t, m, &kind));
    EW_TRY(ew_model_get_integer(t, m, "layers", 1, EW_MAX_LAYERS, &layers));
    EW_TRY(ew_model_get_integer(t, m, "inputs", 1, UINT32_MAX, &inputs));
    EW_TRY(ew_model_get_integer(t, m, "hidden", 1, UINT16_MAX, &hidden));
    EW_TRY(ew_model_get_integer(t, m, "outputs", 1, INT32_MAX, &outputs));
    EW_TRY(ew_model_get_integer(t, m, "order", kind == &ew_chebnet, UINT8_MAX, &order));
    EW_TRY(ew_model_get_integer(t, m, "heads", kind == &ew_gat, EW_MAX_HEADS, &heads));
    EW_TRY(ew_model_get_integer(t, m, "batch_size", samples_neighbors(kind), INT32_MAX, &batch_size));
    EW_TRY(ew_model_get_integer(t, m, "aggregate", samples_neighbors(kind), UINT16_MAX, &aggregate));
    EW_TRY(ew_model_get_integer(t, m, "frequencies", 0, INT32_MAX, &frequencies));
    EW_TRY(ew_model_get_integer(t, m, "edge_inputs", 0, kind == &ew_gin ? UINT32_MAX : 0, &edge_inputs));
    EW_TRY(ew_model_get_integer(t, m, "member_size", 0, UINT32_MAX, &member_size));
    EW_TRY(ew_model_get_integer(t, m, "seed", INT64_MIN, INT64_MAX, &seed));
    *design = (ew_architecture){kind,
                                layers,
                                inputs,
                                hidden,
                                outputs,
                                .member_size = member_size,
                                .edge_inputs = edge_inputs,
                                .order = order,
                                .heads = heads,
                                .batch_size = batch_size,
                                .aggregate = aggregate,
                                .frequencies = frequencies,
                                .seed = seed};
    EW_TRY(ew_model_get_flag(t, m, "unsupervised", &design->unsupervised));
    EW_TRY(ew_model_get_flag(t, m, "sample_by_id", &design->sample_by_id));
    EW_TRY(ew_model_get_flag(t, m, "smooth", &design->smooth));
    EW_TRY(ew_model_get_flag(t, m, "residual", &design->residual));
    EW_TRY(ew_model_get_flag(t, m, "layer_norm", &design->layer_norm));
    EW_TRY(ew_model_get_flag(t, m, "directed", &design->directed));
    if (ew_model_has(m, "edge_types"))
        EW_TRY(ew_model_get_strings(t, m, "edge_types", &design->edge_types));
    return load_fanouts(t, m, design);
}

/* Calls visit() for each parameter of each layer, with the submodel and the name under which it is kept. */
static ew_status for_each_parameter(ew_task *t, const ew_network *n, ew_model m,
                                    ew_status (*visit)(ew_task *, ew_model, const char *, const ew_matrix *)) {
    for (uint32_t i = 0; i < n->depth; i++)
        for (uint32_t index = 0; index < EW_LAYER_PARAMETERS; index++) {
            const char *name;
            const ew_matrix *value = &ew_layer_parameter(&n->layers[i], index, &name)->value;
            if (value->rows)
                EW_TRY(visit(t, ew_submodel(m, "network/layer_%u", i), name, value));
        }
    return EW_OK;
}

ew_status ew_network_save(ew_task *t, const ew_network *n, ew_model m) {
    EW_TRY(ew_architecture_save(t, &n->design, m));
    return for_each_parameter(t, n, m, ew_model_put_matrix);
}

ew_status ew_network_graph_save(ew_task *t, ew_network_graph on, ew_model m) {
    return on.edge_encoding ? ew_edge_encoding_save(t, on.edge_encoding, ew_submodel(m, "network/edges")) : EW_OK;
}

static ew_status load_parameter(ew_task *t, ew_model m, const char *name, const ew_matrix *parameter) {
    ew_matrix stored;
    EW_TRY(ew_model_get_matrix(t, m, name, parameter->rows, parameter->columns, &stored));
    memcpy(parameter->values, stored.values, stored.rows * stored.columns * sizeof *stored.values);
    return EW_OK;
}

ew_status ew_network_load_weights(ew_task *t, ew_model m, const ew_network *n) {
    return for_each_parameter(t, n, m, load_parameter);
}

ew_status ew_network_load(ew_task *t, ew_model m, ew_network_graph on, size_t classes, ew_network *n) {
    ew_model network = ew_submodel(m, "network");
    ew_architecture design;
    EW_TRY(ew_architecture_load(t, m, &design));
    if (design.outputs != (design.unsupervised ? design.hidden : classes))
        return ew_model_damaged(t, network, "outputs", "does not fit the classes");
    if (design.member_size)
        return ew_model_damaged(t, network, "member_size", "is out of range");
    ew_edge_encoding edges;
    if (design.edge_inputs) {
        EW_TRY(ew_edge_encoding_load(t, ew_submodel(network, "edges"), &edges));
        on.edge_encoding = &edges;
    }
    EW_TRY(ew_network_open_on(t, on, design, n));
    return ew_network_load_weights(t, m, n);
}

/* Applying. */

typedef struct {
    ew_feature_source source;
    size_t width;
} checked_source;

static ew_status take_checked(ew_task *t, const void *context, const ew_node *nodes, size_t count, ew_features *x) {
    const checked_source *c = context;
    EW_TRY(c->source.take(t, c->source.context, nodes, count, x));
    return x->columns == c->width ? EW_OK
                                  : ew_model_damaged(t, (ew_model){0}, "network/inputs", "does not fit the features");
}

ew_status ew_network_predict(ew_network *n, ew_feature_source source, const ew_node *nodes, size_t count,
                             ew_inference *inference) {
    checked_source checked = {source, n->design.inputs};
    return ew_network_apply(n, (ew_feature_source){take_checked, &checked}, nodes, count, inference);
}

/* The distinct nodes that were asked about are the first rows of every layer's edges. */
ew_status ew_attention_table(ew_task *t, const ew_network *n, const ew_inference *inference, ew_table *table) {
    assert(n->design.kind == &ew_gat && table->count == 0);
    const ew_sampled_subgraph *subgraph = &inference->subgraph;
    size_t targets = subgraph->hops[0].edges.rows, at = 0;
    uint32_t layers = n->design.layers;
    table->rows = subgraph->hops[0].edges.offsets[targets] *
                  ((layers - 1) * n->design.heads + ew_graph_layer(n, layers - 1)->heads);
    ew_node *source = ew_table_add_scalars(t, table, "source", EW_NODE);
    ew_node *target = ew_table_add_scalars(t, table, "target", EW_NODE);
    int64_t *layer = ew_table_add_scalars(t, table, "layer", EW_I64);
    int64_t *head = ew_table_add_scalars(t, table, "head", EW_I64);
    float *weight = ew_table_add_scalars(t, table, "weight", EW_F32);
    if (!source || !target || !layer || !head || !weight)
        return ew_failure(t);
    for (size_t i = 0; i < targets; i++) {
        EW_TRY(ew_check(t));
        for (uint32_t l = 0; l < layers; l++) {
            ew_sparse edges;
            ew_matrix weights;
            ew_network_attention(n, l, &edges, &weights);
            for (uint32_t h = 0; h < weights.columns; h++)
                for (uint64_t e = edges.offsets[i]; e < edges.offsets[i + 1]; e++, at++) {
                    source[at] = ew_sampled_node(subgraph, edges.indices[e]);
                    target[at] = ew_sampled_node(subgraph, i);
                    layer[at] = l;
                    head[at] = h;
                    weight[at] = ew_matrix_row(&weights, e)[h];
                }
        }
    }
    return EW_OK;
}
