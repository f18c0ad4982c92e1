#include "core/learn/tasks/member_model.h"

#include <assert.h>

enum { PRODUCTS_PER_BATCH = 1 << 23 };

/* Saving and loading. */

static ew_status save_kernel(ew_task *t, const ew_graph_kernel *kernel, ew_model m) {
    EW_TRY(ew_model_put_text(t, m, "kind", ew_kernel_names[kernel->kind]));
    EW_TRY(ew_model_put_flag(t, m, "normalized", kernel->normalized));
    if (kernel->kind == EW_KERNEL_GRAPHLET) {
        EW_TRY(ew_model_put_integer(t, m, "size", kernel->shapes.size));
        return ew_model_put_flag(t, m, "connected", kernel->shapes.connected);
    }
    if (kernel->node_labels)
        EW_TRY(ew_model_put_text(t, m, "node_labels", kernel->node_labels));
    if (kernel->edge_labels)
        EW_TRY(ew_model_put_text(t, m, "edge_labels", kernel->edge_labels));
    return ew_model_put_integer(t, m, "iterations", kernel->iterations);
}

static ew_status load_kernel(ew_task *t, ew_model m, ew_graph_kernel *kernel) {
    int kind;
    int64_t size, iterations;
    EW_TRY(ew_model_get_choice(t, m, "kind", ew_kernel_names, EW_KERNEL_KINDS, &kind));
    *kernel = (ew_graph_kernel){kind};
    EW_TRY(ew_model_get_flag(t, m, "normalized", &kernel->normalized));
    if (kernel->kind == EW_KERNEL_GRAPHLET) {
        EW_TRY(ew_model_get_flag(t, m, "connected", &kernel->shapes.connected));
        EW_TRY(ew_model_get_integer(t, m, "size", 3, kernel->shapes.connected ? EW_LARGEST_GRAPHLET : 4, &size));
        kernel->shapes.size = (unsigned)size;
        return EW_OK;
    }
    if (ew_model_has(m, "node_labels"))
        EW_TRY(ew_model_get_text(t, m, "node_labels", &kernel->node_labels));
    if (ew_model_has(m, "edge_labels"))
        EW_TRY(ew_model_get_text(t, m, "edge_labels", &kernel->edge_labels));
    EW_TRY(ew_model_get_integer(t, m, "iterations", 0, EW_MAX_WL_ITERATIONS, &iterations));
    kernel->iterations = (unsigned)iterations;
    return EW_OK;
}

/* A key is two words: its low half, then its high half. */
static ew_status save_profiles(ew_task *t, const ew_profiles *p, ew_model m) {
    EW_TRY(ew_model_put_array(t, m, "offsets", (ew_array){EW_ARRAY_U64, (size_t)p->rows + 1, 1, p->offsets}));
    EW_TRY(ew_model_put_array(t, m, "keys", (ew_array){EW_ARRAY_U64, p->offsets[p->rows], 2, p->keys}));
    return ew_model_put_array(t, m, "values", (ew_array){EW_ARRAY_F64, p->offsets[p->rows], 1, p->values});
}

static ew_status load_profiles(ew_task *t, ew_model m, uint32_t rows, ew_profiles *p) {
    ew_array offsets = {EW_ARRAY_U64, (size_t)rows + 1, 1};
    EW_TRY(ew_model_get_array(t, m, "offsets", &offsets));
    *p = (ew_profiles){rows, (uint64_t *)offsets.data};
    for (uint32_t row = 0; row < rows; row++)
        if (p->offsets[row] > p->offsets[row + 1] || p->offsets[row + 1] == EW_ANY_SIZE)
            return ew_model_damaged(t, m, "offsets", "is out of order");
    ew_array keys = {EW_ARRAY_U64, p->offsets[rows], 2}, values = {EW_ARRAY_F64, p->offsets[rows], 1};
    EW_TRY(ew_model_get_array(t, m, "keys", &keys));
    EW_TRY(ew_model_get_array(t, m, "values", &values));
    p->keys = (ew_digest *)keys.data;
    p->values = (double *)values.data;
    return EW_OK;
}

/* The support vectors come class by class, and "offsets" has libsvm's rho for each pair of classes. */
static ew_status save_svm(ew_task *t, const ew_svm *svm, ew_model m) {
    size_t classes = svm->classes, coefficients = (classes - 1) * svm->supports;
    EW_TRY(ew_model_put_array(t, m, "classes", (ew_array){EW_ARRAY_I32, classes, 1, svm->groups}));
    EW_TRY(ew_model_put_array(t, m, "support_counts", (ew_array){EW_ARRAY_I32, classes, 1, svm->groups + classes}));
    EW_TRY(ew_model_put_array(t, m, "coefficients",
                              (ew_array){EW_ARRAY_F64, classes - 1, svm->supports, svm->coefficients}));
    return ew_model_put_array(
        t, m, "offsets", (ew_array){EW_ARRAY_F64, classes * (classes - 1) / 2, 1, svm->coefficients + coefficients});
}

static ew_status load_groups(ew_task *t, ew_model m, ew_svm *svm) {
    ew_array classes = {EW_ARRAY_I32, svm->classes, 1}, counts = classes;
    int64_t supports = 0;
    EW_TRY(ew_model_get_array(t, m, "classes", &classes));
    EW_TRY(ew_model_get_array(t, m, "support_counts", &counts));
    EW_NEW(t, svm->groups, 2 * (size_t)svm->classes);
    for (uint32_t i = 0; i < svm->classes; i++) {
        int32_t class = ((const int32_t *)classes.data)[i], count = ((const int32_t *)counts.data)[i];
        if ((uint32_t) class >= svm->classes)
            return ew_model_damaged(t, m, "classes", "is out of range");
        if (count < 0 || (supports += count) > INT32_MAX)
            return ew_model_damaged(t, m, "support_counts", "is out of range");
        svm->groups[i] = class;
        svm->groups[svm->classes + i] = count;
    }
    svm->supports = (uint32_t)supports;
    return EW_OK;
}

static ew_status load_svm(ew_task *t, ew_model m, uint32_t classes, ew_svm *svm) {
    *svm = (ew_svm){classes};
    EW_TRY(load_groups(t, m, svm));
    ew_array coefficients = {EW_ARRAY_F64, classes - 1, svm->supports};
    ew_array offsets = {EW_ARRAY_F64, (size_t)classes * (classes - 1) / 2, 1};
    EW_TRY(ew_model_get_array(t, m, "coefficients", &coefficients));
    EW_TRY(ew_model_get_array(t, m, "offsets", &offsets));
    EW_NEW(t, svm->coefficients, ew_svm_coefficient_count(svm));
    memcpy(svm->coefficients, coefficients.data, ew_array_bytes(&coefficients));
    memcpy(svm->coefficients + coefficients.rows * coefficients.columns, offsets.data, ew_array_bytes(&offsets));
    return EW_OK;
}

static ew_status save_trees(ew_task *t, const ew_member_trees *trees, ew_model m) {
    const ew_vocabulary *v = &trees->vocabulary;
    EW_TRY(save_kernel(t, &trees->kernel, ew_submodel(m, "kernel")));
    EW_TRY(ew_model_put_array(t, m, "keys", (ew_array){EW_ARRAY_U64, v->count, 2, v->keys}));
    EW_TRY(ew_model_put_strings(t, m, "node_columns", v->node_columns));
    EW_TRY(ew_model_put_strings(t, m, "edge_columns", v->edge_columns));
    return ew_matrix_ensemble_save(t, &trees->ensemble, m);
}

static ew_status load_trees(ew_task *t, ew_model m, uint32_t classes, ew_member_trees *trees) {
    ew_vocabulary *v = &trees->vocabulary;
    ew_array keys = {EW_ARRAY_U64, EW_ANY_SIZE, 2};
    EW_TRY(load_kernel(t, ew_submodel(m, "kernel"), &trees->kernel));
    EW_TRY(ew_model_get_array(t, m, "keys", &keys));
    *v = (ew_vocabulary){keys.rows, keys.data};
    EW_TRY(ew_model_get_strings(t, m, "node_columns", &v->node_columns));
    EW_TRY(ew_model_get_strings(t, m, "edge_columns", &v->edge_columns));
    return ew_matrix_ensemble_load(t, m, v->count, classes == 2 ? 1 : classes, &trees->ensemble);
}

ew_status ew_member_model_save(ew_task *t, const ew_member_model *model, ew_model m) {
    assert(model->supports.rows == model->svm.supports);
    if (model->svm.classes) {
        EW_TRY(save_kernel(t, &model->kernel, ew_submodel(m, "kernel")));
        EW_TRY(save_profiles(t, &model->supports, ew_submodel(m, "supports")));
        EW_TRY(save_svm(t, &model->svm, ew_submodel(m, "svm")));
    }
    if (model->trees.ensemble.count)
        EW_TRY(save_trees(t, &model->trees, ew_submodel(m, "trees")));
    if (model->networks.weights.rows)
        EW_TRY(ew_member_networks_save(t, &model->networks, ew_submodel(m, "networks")));
    if (model->named.count)
        EW_TRY(ew_table_encoding_save(t, &model->named, ew_submodel(m, "named")));
    return ew_model_put_number(t, m, "slope", model->slope);
}

ew_status ew_member_model_load(ew_task *t, ew_model m, uint32_t classes, ew_member_model *model) {
    bool has_trees = ew_model_has(m, "trees/keys"), has_networks = ew_model_has(m, "networks/count");
    *model = (ew_member_model){0};
    if (!(has_trees || has_networks) || ew_model_has(m, "kernel/kind")) {
        EW_TRY(load_kernel(t, ew_submodel(m, "kernel"), &model->kernel));
        EW_TRY(load_svm(t, ew_submodel(m, "svm"), classes, &model->svm));
        EW_TRY(load_profiles(t, ew_submodel(m, "supports"), model->svm.supports, &model->supports));
    }
    if (has_trees)
        EW_TRY(load_trees(t, ew_submodel(m, "trees"), classes, &model->trees));
    if (has_networks)
        EW_TRY(ew_member_networks_load(t, ew_submodel(m, "networks"), classes == 2 ? 1 : classes, &model->networks));
    if (ew_model_has(m, "named/encoders"))
        EW_TRY(ew_table_encoding_load(t, ew_submodel(m, "named"), &model->named));
    return ew_model_get_number(t, m, "slope", &model->slope);
}

/* Predicting. */

void ew_decide_by_scores(const ew_matrix *scores, bool blend, ew_svm_decision *decisions) {
    for (size_t row = 0; row < scores->rows; row++) {
        double margin = scores->columns == 1 ? scores->values[row] / EW_USUAL_SLOPE : 0;
        if (blend)
            margin = (margin + decisions[row].margin) / 2;
        decisions[row] = (ew_svm_decision){blend ? margin > 0 : ew_likeliest_class(scores, row), margin};
    }
}

ew_status ew_add_member_predictions(ew_task *t, const ew_member_model *model, const ew_classes *classes,
                                    const ew_svm_decision *decisions, ew_table *table, ew_predictions *predictions) {
    uint32_t *class_of;
    *predictions = (ew_predictions){0};
    EW_NEW(t, class_of, table->rows);
    for (size_t row = 0; row < table->rows; row++)
        class_of[row] = decisions[row].class;
    EW_TRY(ew_labels_from(t, class_of, table->rows, classes->names.count, &predictions->labels));
    EW_TRY(ew_add_prediction_column(t, classes, &predictions->labels, table));
    if (classes->positive == EW_NONE)
        return EW_OK;
    if (!(predictions->score = ew_table_add_scalars(t, table, "score", EW_F64)))
        return ew_failure(t);
    for (size_t row = 0; row < table->rows; row++)
        predictions->score[row] = ew_platt_probability(classes->positive, decisions[row].margin, model->slope);
    return EW_OK;
}

static size_t count_zero_rows(const double *matrix, size_t rows, size_t columns) {
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t column = 0;
        while (column < columns && matrix[row * columns + column] == 0)
            column++;
        count += column == columns;
    }
    return count;
}

/* In batches, so that memory does not grow with members times support vectors. */
static ew_status classify_profiles(ew_task *t, const ew_member_model *model, const ew_profiles *members,
                                   ew_svm_decision *decisions) {
    uint32_t supports = model->svm.supports, batch = EW_MIN(members->rows, PRODUCTS_PER_BATCH / (supports + 1) + 1),
             *rows;
    double *matrix;
    size_t unrelated = 0; /* members that share no key with any support vector */
    EW_NEW(t, rows, batch);
    EW_NEW(t, matrix, (size_t)batch * supports);
    ew_phases phases = ew_phases_begin(t, members->rows);
    for (uint32_t first = 0; first < members->rows; first += batch) {
        uint32_t count = EW_MIN(batch, members->rows - first);
        ew_profiles some;
        for (uint32_t i = 0; i < count; i++)
            rows[i] = first + i;
        ew_phase(&phases, NULL, count);
        ew_scope scope = ew_scope_open(t);
        EW_TRY(ew_profiles_take(t, members, rows, count, &some));
        EW_TRY(ew_kernel_of_profiles(t, &model->kernel, &some, &model->supports, matrix));
        unrelated += count_zero_rows(matrix, count, supports);
        EW_TRY(ew_svm_apply(t, &model->svm, matrix, count, decisions + first));
        ew_scope_close(t, scope);
    }
    ew_phases_end(&phases);
    return unrelated ? ew_note(t,
                               "The model knows nothing about %zu of the %u members, so their prediction is a guess. "
                               "Check that their nodes' labels are spelled as they were in training.",
                               unrelated, members->rows)
                     : EW_OK;
}

ew_status ew_named_member_features(ew_task *t, const ew_member_model *model, const ew_dataset *d, ew_features *x) {
    ew_table members = d->members;
    members.rows = EW_MAX(members.rows, 1);
    return ew_table_features(t, &model->named, &members, x);
}

ew_status ew_member_model_apply(ew_task *t, const ew_member_model *model, const ew_dataset *d, const ew_graph *g,
                                ew_member_answers *answers) {
    bool has_svm = model->svm.classes, has_trees = model->trees.ensemble.count,
         has_networks = model->networks.weights.rows;
    ew_features named;
    *answers = (ew_member_answers){0};
    EW_TRY(ew_named_member_features(t, model, d, &named));
    EW_NEW(t, answers->svm, named.rows);
    ew_phases phases = ew_phases_begin(t, 2 * (has_svm + has_trees + has_networks));
    if (has_svm) {
        ew_profiles members;
        ew_phase(&phases, "features", 1);
        EW_TRY(ew_profile_members(t, &model->kernel, d, g, &members));
        ew_phase(&phases, "predicting", 1);
        EW_TRY(classify_profiles(t, model, &members, answers->svm));
    }
    if (has_trees) {
        ew_vocabulary vocabulary = model->trees.vocabulary;
        ew_features x;
        ew_phase(&phases, "features", 1);
        EW_TRY(ew_graph_features(t, &model->trees.kernel, d, g, &named, &vocabulary, &x));
        ew_phase(&phases, "predicting", 1);
        EW_TRY(ew_matrix_ensemble_apply(t, &model->trees.ensemble, &x, &answers->trees));
    }
    if (has_networks) {
        ew_phase(&phases, "predicting", 2);
        EW_TRY(ew_member_networks_apply(t, &model->networks, d, g, &named, &answers->networks));
    }
    ew_phases_end(&phases);
    return EW_OK;
}

ew_status ew_member_model_predict(ew_task *t, const ew_member_model *model, const ew_classes *classes,
                                  const ew_dataset *d, const ew_graph *g, ew_table *table) {
    assert(table->rows == EW_MAX(d->members.rows, 1));
    ew_member_answers answers;
    EW_TRY(ew_member_model_apply(t, model, d, g, &answers));
    ew_decide_by_scores(&answers.trees, model->svm.classes, answers.svm);
    ew_decide_by_scores(&answers.networks, model->svm.classes || model->trees.ensemble.count, answers.svm);
    return ew_add_member_predictions(t, model, classes, answers.svm, table, &(ew_predictions){0});
}
