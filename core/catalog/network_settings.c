#include "core/catalog/network_settings.h"

#include <assert.h>

#include "core/learn/tasks/network_relations.h"
#include "core/paths/components.h"

typedef struct {
    uint32_t hidden, epochs, patience; /* 0 epochs stands for enough mini-batches to make `steps` steps */
    double dropout, learning_rate, weight_decay;
    uint32_t steps;
    bool residual, anneals;
} defaults;

/* In the order in which a parameter selects them, with the settings of their papers. */
static const struct method {
    const char *name;
    const ew_layer_kind *kind;
    defaults paper;
} methods[] = {
    {"gcn", &ew_gcn, {16, 200, 0, 0.5, 0.01, 5e-4}},
    {"gat", &ew_gat, {8, 1000, 100, 0.6, 0.005, 5e-4}},
    {"graphsage", &ew_sage_mean, {128, 0, 0, 0.5, 0.01, 5e-4, EW_DEFAULT_STEPS}},
    {"chebnet", &ew_chebnet, {16, 200, 0, 0.5, 0.01, 5e-4}},
    {"spectral_cnn", &ew_spectral_cnn, {16, 200, 0, 0.5, 0.01, 5e-4}},
    {"gin", &ew_gin, {64, 200, 0, 0.5, 0.01, 0}},
    {"rgcn", &ew_rgcn, {16, 50, 0, 0, 0.01, 0}},
};

/* Selecting. */

static const ew_param task_params[] = {EW_NETWORK_TASK_PARAMS, {0}};

/* The first network parameter that was given and that the entry does not take, or NULL. No entry takes none. */
static const char *foreign_parameter(const ew_input *in, const ew_algorithm *entry) {
    for (const ew_param *p = task_params; p->name; p++)
        if (ew_arg_given(in, p->name) && !(entry && ew_param_find((ew_param_lists){entry->params, NULL}, p->name)))
            return p->name;
    return NULL;
}

/* The first method that takes a network parameter. */
static const ew_algorithm *owner_of(const char *parameter) {
    const struct method *m = methods;
    while (!ew_param_find((ew_param_lists){ew_catalog_find(m->name)->params, NULL}, parameter))
        m++;
    return ew_catalog_find(m->name);
}

static ew_status record_entry_defaults(ew_task *t, const ew_input *in, const ew_algorithm *entry) {
    for (const ew_param *p = task_params; p->name; p++) {
        const ew_param *own = ew_param_find((ew_param_lists){entry->params, NULL}, p->name);
        json_t *value;
        if (!own || !own->default_value || own->fits || ew_arg_given(in, p->name))
            continue;
        EW_TRY(ew_param_default(t, own, &value));
        EW_TRY(ew_arg_record(t, in, p->name, json_incref(value)));
    }
    return ew_arg_record(t, in, "method", json_string(entry->name));
}

ew_status ew_select_network(ew_task *t, const ew_input *in, const ew_algorithm **entry) {
    const char *method = ew_arg_text(in, "method");
    bool automatic = strcmp(method, "auto") == 0 && !ew_arg_given(in, "c");
    *entry = ew_choice_index(EW_NETWORK_METHODS, method) >= 0 ? ew_catalog_find(method) : NULL;
    if (automatic && foreign_parameter(in, NULL)) {
        const char *special = foreign_parameter(in, ew_catalog_find(methods->name));
        *entry = owner_of(special ? special : foreign_parameter(in, NULL));
    }
    method = *entry ? (*entry)->name : strcmp(method, "auto") == 0 ? "linear" : method;
    const char *foreign = foreign_parameter(in, *entry);
    if (foreign)
        return ew_fail_param(t, EW_INVALID_PARAMETER, foreign, "'%s' is a setting of method=%s, and not of %s.",
                             foreign, owner_of(foreign)->name, method);
    if (*entry && ew_arg_given(in, "c"))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "c", "'c' is a setting of method=linear, and not of %s.", method);
    return *entry ? record_entry_defaults(t, in, *entry) : EW_OK;
}

/* Defaults. */

bool ew_wants_paper_preset(const ew_input *in) {
    const char *preset = ew_arg_text(in, "preset");
    return (preset && strcmp(preset, "paper") == 0) || json_is_false(ew_arg(in, "supervised"));
}

/* Many classes need more room, given the labels to fill it. A step on the whole graph holds some twenty matrices of
 * this width with a row for each node, so a large graph gets less. */
static uint32_t fitted_width(const ew_architecture *design, size_t nodes, const ew_examples *e) {
    enum { MIN_WIDTH = 16, WIDTH = 64, MANY_CLASSES = 32, MANY_LABELS = 2000, MAX_CELLS = 1 << 24 };
    uint32_t width = e->labels.classes >= MANY_CLASSES && e->train.count >= MANY_LABELS ? 2 * WIDTH : WIDTH;
    while (!design->batch_size && width > MIN_WIDTH && nodes * width > MAX_CELLS)
        width /= 2;
    return width;
}

static bool has_few_labels(const ew_examples *e) {
    enum { FEW_LABELS_A_CLASS = 40 };
    return !e->numbers && !e->labels.multilabel && e->train.count <= (size_t)FEW_LABELS_A_CLASS * e->labels.classes;
}

/* The papers' settings were found for a few labels a class and a wide, sparse vector such as a bag of words. They
 * leave a network little choice but to smooth that vector over the graph, which is then the best that can be done.
 *
 * Anywhere else a residual network does better, for it can also weigh a node's own features against its neighbours'.
 * A deep network takes longer to start learning. R-GCN on typed edges has so many weights that with few
 * labels it would learn them by heart through the residual path, so there it goes without. */
static defaults fitted_defaults(const struct method *m, const ew_architecture *design, const ew_features *x,
                                const ew_examples *e) {
    enum { SHALLOW = 3 };
    bool few = has_few_labels(e), wide = ew_is_wide_input(x), deep = design->layers > SHALLOW;
    if (few && wide && x->is_sparse && !deep && m->kind != &ew_rgcn)
        return m->paper;
    bool plain = few && !deep && design->edge_types.count > 1;
    return (defaults){.hidden = EW_MAX(fitted_width(design, x->rows, e) / EW_MAX(design->heads, 1), 1),
                      .epochs = design->batch_size ? 0
                                : deep             ? 1000
                                                   : 300,
                      .patience = design->batch_size ? 0
                                  : deep             ? 100
                                                     : 50,
                      .dropout = wide && !plain ? 0.5 : 0.2,
                      .learning_rate = 0.01,
                      .weight_decay = ew_fitted_weight_decay(e),
                      .steps = EW_DEFAULT_STEPS,
                      .residual = !plain,
                      .anneals = true};
}

/* Records the value, and takes over the reference to it, unless the parameter was given. */
static ew_status fill_in(ew_task *t, const ew_input *in, const char *name, json_t *value) {
    if (!ew_arg_given(in, name))
        return ew_arg_record(t, in, name, value);
    json_decref(value);
    return EW_OK;
}

static ew_status record_defaults(ew_task *t, const ew_input *in, defaults d) {
    EW_TRY(fill_in(t, in, "preset", json_string(ew_wants_paper_preset(in) ? "paper" : "auto")));
    EW_TRY(fill_in(t, in, "hidden", json_integer(d.hidden)));
    EW_TRY(fill_in(t, in, "residual", json_boolean(d.residual)));
    EW_TRY(fill_in(t, in, "norm", json_string(d.residual && ew_arg_bool(in, "residual") ? "layer" : "none")));
    EW_TRY(fill_in(t, in, "dropout", json_real(d.dropout)));
    EW_TRY(fill_in(t, in, "learning_rate", json_real(d.learning_rate)));
    EW_TRY(fill_in(t, in, "weight_decay", json_real(d.weight_decay)));
    EW_TRY(fill_in(t, in, "epochs", json_integer(d.epochs)));
    return fill_in(t, in, "patience", json_integer(d.patience));
}

/* Reading. */

static ew_status read_graphsage(ew_task *t, const ew_input *in, ew_architecture *design) {
    static const ew_layer_kind *const kinds[] = {&ew_sage_mean, &ew_sage_pool, &ew_sage_lstm};
    const json_t *samples = ew_arg(in, "samples");
    size_t listed = json_array_size(samples);
    if (listed < 1 || listed > EW_MAX_LAYERS)
        return ew_fail_param(t, EW_INVALID_PARAMETER, "samples", "'samples' needs from 1 to %d numbers, one a layer.",
                             EW_MAX_LAYERS);
    EW_TRY(fill_in(t, in, "layers", json_integer((json_int_t)listed)));
    design->kind = kinds[ew_arg_choice(in, "aggregator")];
    design->sample_by_id = true;
    for (size_t i = 0; i < (size_t)ew_arg_integer(in, "layers"); i++)
        design->fanouts[i] = json_integer_value(json_array_get(samples, EW_MIN(i, listed - 1)));
    return EW_OK;
}

static ew_status read_frequencies(ew_task *t, const ew_input *in, const ew_graph *g, ew_architecture *design) {
    ew_components components;
    int64_t k;
    EW_TRY(ew_weak_components(t, g, &components));
    EW_TRY(ew_arg_fit(t, in, "k", g->n - components.count, &k));
    ew_components_free(t, &components);
    design->frequencies = k;
    return EW_OK;
}

/* Of the papers, only R-GCN's tells the two directions apart. */
static ew_status read_relations(ew_task *t, const ew_input *in, const struct method *m, ew_architecture *design) {
    design->directed = in->dataset->directed && in->spec.direction != EW_UNDIRECTED;
    if (m->kind == &ew_rgcn)
        return ew_choose_edge_types(t, in->dataset, &design->edge_types);
    if (!design->directed || !ew_wants_paper_preset(in))
        return EW_OK;
    design->directed = false;
    return ew_note(t, "%s as published is defined on undirected graphs, so it ran on the undirected view.", m->name);
}

static ew_status read_design(ew_task *t, const ew_input *in, const struct method *m, const ew_graph *g,
                             ew_architecture *design) {
    *design = (ew_architecture){m->kind,
                                .order = ew_arg_integer(in, "order"),
                                .heads = ew_arg_integer(in, "heads"),
                                .batch_size = ew_arg_integer(in, "batch_size"),
                                .aggregate = ew_arg_integer(in, "aggregate"),
                                .smooth = ew_arg_bool(in, "smooth"),
                                .seed = in->seed};
    if (m->kind == &ew_sage_mean)
        EW_TRY(read_graphsage(t, in, design));
    if (m->kind == &ew_spectral_cnn)
        EW_TRY(read_frequencies(t, in, g, design));
    EW_TRY(fill_in(t, in, "layers", json_integer(2)));
    design->layers = ew_arg_integer(in, "layers");
    return read_relations(t, in, m, design);
}

ew_status ew_network_settings_of(ew_task *t, const ew_input *in, const ew_algorithm *entry, const ew_graph *g,
                                 const ew_features *x, const ew_examples *e, ew_network_settings *settings) {
    enum { MIN_EPOCHS = 3 };
    const struct method *m = methods;
    while (strcmp(m->name, entry->name) != 0)
        m++;
    bool paper = ew_wants_paper_preset(in);
    assert(e || paper);
    ew_architecture *design = &settings->design;
    EW_TRY(read_design(t, in, m, g, design));
    defaults d = paper ? m->paper : fitted_defaults(m, design, x, e);
    if (!d.epochs)
        d.epochs = EW_MAX(d.steps / ((e ? e->train.count : x->rows) / design->batch_size + 1), MIN_EPOCHS);
    EW_TRY(record_defaults(t, in, d));

    design->inputs = x->columns;
    design->hidden = ew_arg_integer(in, "hidden");
    design->outputs = !e ? design->hidden : e->numbers ? 1 : e->labels.classes;
    design->unsupervised = !e;
    design->residual = ew_arg_bool(in, "residual");
    design->layer_norm = strcmp(ew_arg_text(in, "norm"), "layer") == 0;
    settings->training = (ew_network_training){.learning_rate = ew_arg_number(in, "learning_rate"),
                                               .weight_decay = ew_arg_number(in, "weight_decay"),
                                               .dropout = ew_arg_number(in, "dropout"),
                                               .epochs = ew_arg_integer(in, "epochs"),
                                               .patience = ew_arg_integer(in, "patience"),
                                               .seed = in->seed};
    /* Without validation the last step counts, and with mini-batches every step is noisy. */
    settings->training.anneals = d.anneals && (design->batch_size || !e->val.count);
    settings->doubts_direction = design->directed && m->kind != &ew_rgcn && has_few_labels(e) && ew_is_wide_input(x);
    settings->stopping = paper ? EW_STOP_BY_ACCURACY : EW_STOP_BY_RANKING;
    return EW_OK;
}
