/* The stored arrays:
 *
 *     ensemble/..., inductive/...     the blend, and what serves other graphs if that cannot; see stored_ensemble.c
 *     auto/...                        what the automatic blocks have learnt
 *     edge_sample/...                 by which the model knows its own graph
 *     search/...                      the networks of `effort=high`; see node_networks.h */
#include "core/learn/tasks/node_model.h"

#include <assert.h>

#include "core/learn/recipe/kept_features.h"

enum {
    NAMED = 1 << EW_BLOCK_NAMED,
    STANDARD = 1 << EW_BLOCK_STANDARD_NAMED | 1 << EW_BLOCK_STANDARD_VECTOR,
    NEIGHBOR_NAMED = 1 << EW_BLOCK_NEIGHBOR_NAMED, /* the means of the named features over neighbours */
    MAX_AVERAGED_COLUMNS = 256,
    HOPS = 1 << EW_BLOCK_REDUCED | 1 << EW_BLOCK_REDUCED_HOP_1 | 1 << EW_BLOCK_REDUCED_HOP_2,
    FOR_TREES = NAMED | NEIGHBOR_NAMED | EW_STRUCTURE_BLOCKS | 1 << EW_BLOCK_VECTOR_FOR_TREES,
    /* The matrices of these last for as long as the automatic features are open. */
    KEPT_OPEN = NAMED | 1 << EW_BLOCK_STANDARD_NAMED | 1 << EW_BLOCK_STRUCTURE | 1 << EW_BLOCK_VECTOR |
                1 << EW_BLOCK_REDUCED | EW_LABEL_BLOCKS,
};

/* The simplest come first. Each is given those of its blocks that there are. */
static const ew_candidate CANDIDATES[] = {
    {"linear_named", &ew_linear_estimator, NAMED},
    {"linear_vector", &ew_linear_estimator, 1 << EW_BLOCK_VECTOR},
    {"linear_standard", &ew_linear_estimator, STANDARD},
    {"linear_smoothed", &ew_linear_estimator, 1 << EW_BLOCK_SMOOTHED},
    {"linear_structure", &ew_linear_estimator, EW_STRUCTURE_BLOCKS, .weak = true},
    {"linear_labels", &ew_linear_estimator, EW_LABEL_BLOCKS},
    {"linear_relations", &ew_linear_estimator, EW_RELATION_BLOCKS},
    {"linear_fastrp", &ew_linear_estimator, 1 << EW_BLOCK_FASTRP},
    {"linear_neighbors", &ew_linear_estimator, 1 << EW_BLOCK_NEIGHBORS},
    {"linear", &ew_linear_estimator, NAMED | NEIGHBOR_NAMED | HOPS | EW_STRUCTURE_BLOCKS | EW_LABEL_BLOCKS},
    {"trees", &ew_trees_estimator, FOR_TREES},
    {"trees_labels", &ew_trees_estimator, FOR_TREES | EW_LABEL_BLOCKS},
};

static const ew_candidate NAMED_CANDIDATES[] = {{"linear", &ew_linear_estimator, NAMED},
                                                {"linear_standard", &ew_linear_estimator, STANDARD},
                                                {"trees", &ew_trees_estimator, NAMED}};

/* Each round grows a tree for each output. So with many outputs, trees are tried only on few rows, or if asked for. */
static bool trees_pay(const ew_examples *e) {
    enum { FEW_OUTPUTS = 20, MAX_OUTPUTS = 64, MAX_SCORES = 150000 };
    size_t outputs = ew_output_count(e);
    return !ew_too_few_to_hold_out(e) &&
           (outputs <= FEW_OUTPUTS || (outputs <= MAX_OUTPUTS && outputs * e->train.count <= MAX_SCORES));
}

static bool is_wanted(const ew_candidate *c, ew_node_method method, ew_block_set available, const ew_examples *e) {
    bool with_trees = method == EW_METHOD_TREES || (method == EW_METHOD_AUTO && trees_pay(e));
    if (c->estimator == &ew_trees_estimator ? !with_trees : method == EW_METHOD_TREES)
        return false;
    /* A node's own fold is hidden from it, so with a handful of labels those that it sees mislead. */
    if (ew_too_few_to_hold_out(e) && c->blocks & EW_BLOCKS_NEEDING_LABELS)
        return false;
    if (c->estimator == &ew_trees_estimator && c->blocks & EW_LABEL_BLOCKS & ~available)
        return false; /* it would repeat the trees without labels */
    /* Structure alone adds nothing to a blend, but may be all that can serve another graph. */
    return c->blocks != EW_STRUCTURE_BLOCKS || !(with_trees || available & (NAMED | EW_VECTOR_BLOCKS));
}

static ew_status list_candidates(ew_task *t, ew_node_model_options options, ew_block_set available,
                                 ew_ensemble_options *list) {
    const ew_candidate *all = options.automatic ? CANDIDATES : NAMED_CANDIDATES;
    size_t count = options.automatic ? EW_COUNT(CANDIDATES) : EW_COUNT(NAMED_CANDIDATES);
    ew_candidate *chosen;
    EW_NEW(t, chosen, count);
    for (const ew_candidate *c = all; c < all + count; c++)
        if (c->blocks & available && is_wanted(c, options.method, available, list->examples))
            chosen[list->count++] = (ew_candidate){c->name, c->estimator, c->blocks & available, c->weak};
    list->candidates = chosen;
    return EW_OK;
}

typedef struct {
    const char *names[EW_NODE_BLOCKS + 1];
} block_names;

static block_names names_of_blocks(void) {
    block_names list = {.names[EW_BLOCK_NAMED] = "named",
                        .names[EW_BLOCK_STANDARD_NAMED] = "standard_named",
                        .names[EW_BLOCK_NEIGHBOR_NAMED] = "neighbor_named"};
    memcpy(list.names, ew_auto_block_names, sizeof ew_auto_block_names);
    return list;
}

typedef struct {
    ew_auto_features *automatic;
    ew_feature_block named;
    ew_features standard;
    bool whole; /* those two have a row for each node, and not only for the listed ones */
    const ew_node *nodes;
    size_t count;
} node_blocks;

static ew_status make_block(ew_task *t, const void *context, unsigned block, ew_feature_block *made) {
    const node_blocks *b = context;
    if (block < EW_AUTO_BLOCKS)
        return ew_auto_features_make(t, b->automatic, block, b->nodes, b->count, made);
    if (block == EW_BLOCK_NEIGHBOR_NAMED)
        return ew_auto_features_average(t, b->automatic, &b->named, b->nodes, b->count, made);
    const ew_features *x = block == EW_BLOCK_NAMED ? &b->named.x : &b->standard;
    *made = (ew_feature_block){*x, b->named.names};
    return b->whole && b->nodes ? ew_features_take(t, x, b->nodes, b->count, &made->x) : EW_OK;
}

/* About what a dataset takes, with its views, its labels and the result. */
static size_t dataset_bytes(const ew_dataset *d) {
    enum { BYTES_A_NODE = 128, BYTES_AN_EDGE = 24, BYTES_AN_EDGE_CELL = 4 };
    size_t bytes = d->nodes.rows * BYTES_A_NODE + d->edges.rows * (BYTES_AN_EDGE + d->edges.count * BYTES_AN_EDGE_CELL);
    for (const ew_column *c = d->nodes.columns; c < d->nodes.columns + d->nodes.count; c++)
        bytes += ew_row_begin(c, d->nodes.rows) * (ew_type_size(c->type) + (c->indices ? sizeof *c->indices : 0));
    return bytes;
}

ew_status ew_distinguish_name(ew_task *t, ew_model m, const char **name) {
    ew_strings structural = {0};
    if (ew_model_has(m, "auto/structure/names"))
        EW_TRY(ew_model_get_strings(t, m, "auto/structure/names", &structural));
    if (ew_strings_scan(&structural, ew_text_of(*name)) != EW_NONE)
        *name = ew_format(t, "%s_", *name);
    return *name ? EW_OK : ew_failure(t);
}

static ew_status open_store(ew_task *t, const ew_dataset *d, ew_model m, node_blocks blocks, ew_block_store **store) {
    for (size_t i = 0; i < blocks.named.names.count; i++)
        EW_TRY(ew_distinguish_name(t, m, &blocks.named.names.items[i].name));
    ew_block_maker maker = {blocks.count, make_block, ew_copy(t, &blocks, sizeof blocks)};
    EW_TRY(maker.context ? EW_OK : ew_failure(t));
    for (unsigned b = 0; b < EW_AUTO_BLOCKS; b++)
        if (ew_has_block(ew_auto_features_available(blocks.automatic), b)) {
            maker.columns[b] = ew_auto_block_columns(blocks.automatic, b);
            maker.bytes[b] = ew_auto_block_bytes(blocks.automatic, b);
        }
    for (unsigned b = EW_BLOCK_NAMED; b < EW_NODE_BLOCKS; b++) {
        const ew_features *x = b == EW_BLOCK_STANDARD_NAMED ? &blocks.standard : &blocks.named.x;
        maker.columns[b] = x->columns;
        maker.bytes[b] = sizeof(float) * (x->is_sparse && b != EW_BLOCK_NEIGHBOR_NAMED ? 2 * x->sparse.offsets[x->rows]
                                                                                       : x->rows * x->columns);
    }
    maker.reserved = dataset_bytes(d) + ew_blocks_bytes(&maker, KEPT_OPEN);
    return ew_block_store_open(t, &maker, store);
}

/* Labels are spread when the features are opened, so whether they have room is settled before any candidate's size is
 * known. They take a column for each output at each range, and about twice that while they spread. */
static ew_status choose_blocks(ew_task *t, const ew_block_source *source, ew_block_set *blocks) {
    size_t columns = EW_LABEL_RANGES * EW_MIN(ew_output_count(source->examples) + 1, EW_MAX_LABEL_COLUMNS);
    *blocks = EW_ALL_BLOCKS;
    if (3 * columns * source->dataset->nodes.rows * sizeof(float) <=
        ew_room_for_blocks(t, dataset_bytes(source->dataset)))
        return EW_OK;
    *blocks &= ~(ew_block_set)EW_LABEL_BLOCKS;
    return ew_note(t,
                   "The neighbours' labels were left out of all candidates, for they would not fit the memory budget.");
}

ew_status ew_plain_node_model_save(ew_task *t, ew_predictor predictor, size_t columns, size_t outputs, ew_model m) {
    ew_ensemble ensemble;
    EW_TRY(ew_ensemble_of_one(t, "linear", predictor, EW_BLOCK_NAMED, columns, outputs, &ensemble));
    return ew_ensemble_save(t, &ensemble, names_of_blocks().names, ew_submodel(m, "ensemble"));
}

static ew_status fit_plain(ew_task *t, const ew_node_inputs *inputs, double c, ew_model m, ew_node_model *model) {
    const ew_examples *e = inputs->source.examples;
    const ew_dataset *d = inputs->source.dataset;
    ew_predictor predictor;
    EW_TRY(ew_predictor_fit(t, &ew_linear_estimator, &inputs->named.x, e, &(ew_estimator_settings){c}, &predictor));
    EW_TRY(ew_plain_node_model_save(t, predictor, inputs->named.x.columns, ew_output_count(e), m));
    EW_TRY(ew_node_model_load(t, m, d, d, model));
    return ew_node_model_open(t, inputs, m, NULL, d->nodes.rows, model);
}

static ew_status save(ew_task *t, const ew_fitted_ensemble *fitted, const ew_dataset *d, ew_model m) {
    block_names blocks = names_of_blocks();
    if (ew_ensemble_blocks(&fitted->blend, 0) & EW_TRANSDUCTIVE_BLOCKS)
        EW_TRY(ew_edge_sample_save(t, d, ew_submodel(m, "edge_sample")));
    if (fitted->inductive.count)
        EW_TRY(ew_ensemble_save(t, &fitted->inductive, blocks.names, ew_submodel(m, "inductive")));
    return ew_ensemble_save(t, &fitted->blend, blocks.names, ew_submodel(m, "ensemble"));
}

ew_status ew_node_model_fit(ew_task *t, const ew_node_inputs *inputs, ew_node_model_options options, ew_model m,
                            ew_node_model *model, ew_fitted_ensemble *fitted) {
    assert(inputs->named.x.columns > 0 || (options.automatic && options.c == 0));
    *fitted = (ew_fitted_ensemble){0};
    if (options.c > 0)
        return fit_plain(t, inputs, options.c, m, model);
    ew_block_source source = inputs->source;
    if (ew_too_few_to_hold_out(source.examples))
        EW_TRY(ew_note(t,
                       "With %zu training nodes there are too few labels to hold any out, so no candidate was judged "
                       "and the answers are not calibrated.",
                       source.examples->train.count));
    node_blocks blocks = {.named = inputs->named, .standard = inputs->standard, .count = source.dataset->nodes.rows};
    ew_block_set wanted = 0;
    ew_phases phases = ew_phases_begin(t, 4);
    ew_phase(&phases, "features", 1);
    EW_TRY(ew_deal_source_folds(t, &source));
    if (options.automatic)
        EW_TRY(choose_blocks(t, &source, &wanted));
    EW_TRY(ew_auto_features_fit(t, &source, wanted, ew_submodel(m, "auto"), &blocks.automatic));
    EW_TRY(open_store(t, source.dataset, m, blocks, &model->store));

    ew_phase(&phases, "training", 3);
    ew_ensemble_options list = {source.examples, source.fold, .transductive = EW_TRANSDUCTIVE_BLOCKS, source.seed};
    ew_block_set available = ew_auto_features_available(blocks.automatic) | (inputs->named.x.columns ? NAMED : 0) |
                             (inputs->standard.columns ? 1 << EW_BLOCK_STANDARD_NAMED : 0);
    if (options.automatic && available & NAMED && !options.cross_fitted &&
        inputs->named.x.columns <= MAX_AVERAGED_COLUMNS)
        available |= NEIGHBOR_NAMED;
    EW_TRY(list_candidates(t, options, available, &list));
    EW_TRY(ew_ensemble_fit(t, &list, model->store, fitted));
    ew_phases_end(&phases);
    model->ensemble = fitted->blend;
    return save(t, fitted, source.dataset, m);
}

ew_status ew_node_model_load(ew_task *t, ew_model m, const ew_dataset *trained_on, const ew_dataset *d,
                             ew_node_model *model) {
    block_names blocks = names_of_blocks();
    bool same = true;
    EW_TRY(ew_ensemble_load(t, ew_submodel(m, "ensemble"), blocks.names, &model->ensemble));
    if (d->revision != trained_on->revision && ew_ensemble_blocks(&model->ensemble, 0) & EW_TRANSDUCTIVE_BLOCKS)
        EW_TRY(ew_is_same_graph(t, ew_submodel(m, "edge_sample"), trained_on, d, &same));
    if (same)
        return EW_OK;
    if (!ew_model_has(m, "inductive/members"))
        return ew_fail_param(t, EW_INVALID_INPUT, "model",
                             "This model rests on the ids or labels of the graph that it was trained on. This is "
                             "another graph, or has lost most of those edges. Train it again here.");
    EW_TRY(ew_ensemble_load(t, ew_submodel(m, "inductive"), blocks.names, &model->ensemble));
    return ew_note(t,
                   "This is another graph than the model's, or has lost most of its edges. So only the candidate '%s' "
                   "was used%s, which needs no ids or labels, and the training's figures may not hold.",
                   model->ensemble.members->name, ew_model_has(m, "search/count") ? " beside the networks" : "");
}

ew_status ew_node_model_open(ew_task *t, const ew_node_inputs *inputs, ew_model m, const ew_node *nodes, size_t count,
                             ew_node_model *model) {
    ew_block_set wanted = ew_ensemble_blocks(&model->ensemble, 0) & EW_ALL_BLOCKS;
    node_blocks blocks = {.named = inputs->named, .standard = inputs->standard, .nodes = nodes, .count = count};
    blocks.whole = ew_ensemble_blocks(&model->ensemble, 0) & NEIGHBOR_NAMED;
    EW_TRY(ew_auto_features_load(t, &inputs->source, wanted, ew_submodel(m, "auto"), &blocks.automatic));
    return open_store(t, inputs->source.dataset, m, blocks, &model->store);
}
