#include "core/learn/tasks/link_model.h"

#include <assert.h>
#include <float.h>
#include <math.h>

#include "core/learn/estimators/linear.h"
#include "core/learn/model/stored_scaling.h"

enum { CELLS_A_BATCH = 1 << 22, MIN_A_BATCH = 1 << 12 };

/* Stored models depend on these. */
enum { WALK_STEPS = 3, KATZ_LENGTH = 6 };

static const char *const operator_names[] = {
    [EW_HADAMARD] = "hadamard", [EW_AVERAGE] = "average", [EW_L1] = "l1", [EW_L2] = "l2"};

/* Katz scores are far below 1, and fall by a factor with each step. In this unit the logarithm spreads them out, so
 * that a model can still rank pairs which have no neighbour in common. */
static const double KATZ_UNIT = 1e-9;

ew_link_setup ew_link_model_setup(const ew_link_model *model, const ew_dataset *d, const char *weight) {
    return (ew_link_setup){d,
                           EW_UNDIRECTED,
                           weight,
                           .steps = WALK_STEPS,
                           .max_length = KATZ_LENGTH,
                           .effort = model->effort,
                           .contiguous = model->contiguous};
}

ew_status ew_measure_pairs(ew_task *t, const ew_link_setup *s, const ew_link_model *model, ew_pairs pairs,
                           ew_pair_measures *measures) {
    assert(s->direction == EW_UNDIRECTED);
    ew_node *lower, *higher;
    EW_NEW(t, lower, pairs.count);
    EW_NEW(t, higher, pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        lower[i] = EW_MIN(pairs.sources[i], pairs.targets[i]);
        higher[i] = EW_MAX(pairs.sources[i], pairs.targets[i]);
    }
    *measures = (ew_pair_measures){{pairs.count, lower, higher}};
    for (uint32_t i = 0; i < model->metrics.count; i++)
        EW_NEW(t, measures->of[model->metrics.at[i]], pairs.count);
    ew_scope scope = ew_scope_open(t);
    if (model->metrics.count && pairs.count)
        EW_TRY(ew_link_scores(t, s, &measures->pairs, measures->of));
    ew_scope_close(t, scope);
    for (int m = 0; m < EW_LINK_METRICS; m++) {
        double *x = measures->of[m], unit = m == EW_KATZ     ? KATZ_UNIT
                                            : m == EW_PATHS3 ? pow(10, -model->paths_digits)
                                                             : 1;
        for (size_t i = 0; x && i < pairs.count; i++)
            x[i] = m == EW_DISTANCE ? 1 / fmax(x[i], 1) : log1p(x[i] / unit);
        EW_TRY(ew_check(t));
    }
    return EW_OK;
}

/* The features of `count` pairs from `first` on, before scaling. */
static ew_status columns_of(ew_task *t, const ew_link_model *model, const ew_pair_measures *measures, size_t first,
                            size_t count, ew_table *table) {
    ew_column paired;
    *table = (ew_table){count};
    for (const ew_link_metric *m = model->metrics.at; m < model->metrics.at + model->metrics.count; m++)
        EW_TRY(
            ew_table_add(t, table, (ew_column){ew_link_metric_name(*m), EW_F64, .values = measures->of[*m] + first}));
    if (model->vectors.columns == 0)
        return EW_OK;
    EW_TRY(ew_pair_features(t, &model->vectors, model->op, measures->pairs.sources + first,
                            measures->pairs.targets + first, count, &paired));
    return ew_table_add(t, table, paired);
}

ew_status ew_link_features(ew_task *t, const ew_link_model *model, const ew_pair_measures *measures, size_t first,
                           size_t count, ew_features *x) {
    ew_table columns;
    EW_TRY(columns_of(t, model, measures, first, count, &columns));
    return ew_scaling_apply(t, &model->scaling, &columns, x);
}

ew_status ew_link_scaling_fit(ew_task *t, ew_link_model *model, const ew_pair_measures *measures, ew_features *x) {
    ew_table columns;
    EW_TRY(columns_of(t, model, measures, 0, measures->pairs.count, &columns));
    EW_TRY(ew_scaling_fit(t, &columns, EW_SCALE_STANDARD, &model->scaling));
    return ew_scaling_apply(t, &model->scaling, &columns, x);
}

ew_status ew_link_pair_examples(ew_task *t, size_t count, size_t links, ew_examples *e) {
    uint32_t *class_of;
    *e = (ew_examples){.train.count = count};
    EW_NEW(t, class_of, count);
    EW_NEW(t, e->train.items, count);
    for (size_t i = 0; i < count; i++) {
        e->train.items[i] = (uint32_t)i;
        class_of[i] = i < links;
    }
    return ew_labels_from(t, class_of, count, 2, &e->labels);
}

ew_status ew_link_plain_fit(ew_task *t, const ew_features *x, size_t links, ew_fitted_ensemble *fitted) {
    ew_examples examples;
    ew_matrix coefficients;
    EW_TRY(ew_link_pair_examples(t, x->rows, links, &examples));
    *fitted = (ew_fitted_ensemble){.reports.count = 1};
    EW_NEW(t, fitted->reports.items, 1);
    *fitted->reports.items = (ew_candidate_report){ew_matrix_candidates, NAN, 1};
    EW_TRY(ew_linear_fit(t, x, &examples, &(double){1}, &coefficients));
    return ew_matrix_ensemble_of_linear(t, coefficients, &fitted->blend);
}

static ew_status fit_linear(ew_task *t, ew_link_model *model, const ew_pair_measures *measures, size_t links) {
    ew_features x;
    EW_TRY(ew_link_scaling_fit(t, model, measures, &x));
    return ew_link_plain_fit(t, &x, links, &model->fitted);
}

/* In batches, for the vectors of all pairs may be far larger than the graph. */
ew_status ew_link_model_score(ew_task *t, const ew_link_model *model, const ew_pair_measures *measures, double **odds) {
    const ew_pairs *pairs = &measures->pairs;
    size_t batch = EW_MAX(CELLS_A_BATCH / EW_MAX(model->scaling.width, 1), MIN_A_BATCH);
    EW_NEW(t, *odds, pairs->count);
    for (size_t first = 0; model->fitted.blend.count && first < pairs->count; first += batch) {
        ew_scope scope = ew_scope_open(t);
        ew_features x;
        ew_matrix logits;
        EW_TRY(ew_link_features(t, model, measures, first, EW_MIN(batch, pairs->count - first), &x));
        EW_TRY(ew_matrix_ensemble_apply(t, &model->fitted.blend, &x, &logits));
        for (size_t i = 0; i < logits.rows; i++)
            (*odds)[first + i] = logits.values[i];
        ew_scope_close(t, scope);
    }
    return ew_add_network_odds(t, &model->networks, pairs->sources, pairs->targets, pairs->count, *odds);
}

ew_status ew_rank_links(ew_task *t, const double *scores, size_t count, size_t links, ew_ranking *ranking) {
    uint8_t *is_link;
    EW_NEW(t, is_link, count);
    memset(is_link, 1, links);
    EW_TRY(ew_ranking_of(t, scores, is_link, count, ranking));
    ew_free(t, is_link);
    return EW_OK;
}

/* Sets *better to the metric that ranks the pairs best, if any ranks them better than the model does. */
static ew_status find_better_metric(ew_task *t, const ew_link_model *model, const ew_pair_measures *measures,
                                    size_t links, int *better) {
    ew_ranking best, own;
    double *odds;
    EW_TRY(ew_link_model_score(t, model, measures, &odds));
    EW_TRY(ew_rank_links(t, odds, measures->pairs.count, links, &best));
    for (const ew_link_metric *m = model->metrics.at; m < model->metrics.at + model->metrics.count; m++) {
        EW_TRY(ew_rank_links(t, measures->of[*m], measures->pairs.count, links, &own));
        *better = own.auc > best.auc ? (int)*m : *better;
        best.auc = fmax(best.auc, own.auc);
    }
    return EW_OK;
}

ew_status ew_link_linear_fit(ew_task *t, ew_link_model *model, const ew_pair_measures *measures, size_t links) {
    assert(links <= measures->pairs.count);
    int better = -1;
    EW_TRY(fit_linear(t, model, measures, links));
    if (model->vectors.columns == 0 && model->metrics.count > 1)
        EW_TRY(find_better_metric(t, model, measures, links, &better));
    if (better < 0)
        return EW_OK;
    model->metrics = (ew_metric_list){1, {better}};
    EW_TRY(fit_linear(t, model, measures, links));
    return ew_note(t, "A model uses only %s, which ranked its training pairs better than all the metrics together.",
                   ew_link_metric_name(better));
}

ew_status ew_link_model_save(ew_task *t, const ew_link_model *model, ew_model stored) {
    ew_string_list names = {0};
    EW_TRY(ew_link_networks_save(t, &model->networks));
    if (model->fitted.blend.count == 0)
        return EW_OK;
    for (uint32_t i = 0; i < model->metrics.count; i++)
        EW_TRY(ew_list_string(t, &names, ew_text_of(ew_link_metric_name(model->metrics.at[i]))));
    EW_TRY(ew_model_put_strings(t, stored, "metrics", ew_listed(&names)));
    EW_TRY(ew_model_put_text(t, stored, "operator", operator_names[model->op]));
    EW_TRY(ew_model_put_integer(t, stored, "effort", model->effort));
    EW_TRY(ew_model_put_integer(t, stored, "paths_digits", model->paths_digits));
    EW_TRY(ew_model_put_flag(t, stored, "contiguous", model->contiguous));
    EW_TRY(ew_scaling_save(t, &model->scaling, ew_submodel(stored, "pair_scaling")));
    return ew_matrix_ensemble_save(t, &model->fitted.blend, stored);
}

static ew_status load_metrics(ew_task *t, ew_model stored, ew_metric_list *metrics) {
    ew_strings names;
    EW_TRY(ew_model_get_strings(t, stored, "metrics", &names));
    for (uint32_t i = 0; i < names.count; i++) {
        ew_link_metric metric;
        if (!ew_link_metric_find(ew_string(&names, i), &metric) || ew_metric_list_has(metrics, metric))
            return ew_model_damaged(t, stored, "metrics", "has an unknown or repeated name");
        ew_metric_list_add(metrics, metric);
    }
    return EW_OK;
}

ew_status ew_link_model_load(ew_task *t, ew_model stored, ew_link_model *model) {
    int64_t effort, digits;
    int op;
    *model = (ew_link_model){0};
    EW_TRY(ew_link_networks_load(t, ew_link_networks_of(stored), &model->networks));
    if (model->networks.count && !ew_model_has(stored, "metrics"))
        return EW_OK;
    EW_TRY(load_metrics(t, stored, &model->metrics));
    EW_TRY(ew_model_get_choice(t, stored, "operator", operator_names, EW_COUNT(operator_names), &op));
    EW_TRY(ew_model_get_integer(t, stored, "effort", 0, UINT32_MAX, &effort));
    EW_TRY(ew_model_get_integer(t, stored, "paths_digits", 0, DBL_DIG, &digits));
    EW_TRY(ew_model_get_flag(t, stored, "contiguous", &model->contiguous));
    model->op = (ew_pair_operator)op;
    model->effort = (uint32_t)effort;
    model->paths_digits = (int)digits;
    EW_TRY(ew_scaling_load(t, ew_submodel(stored, "pair_scaling"), EW_ANY_SIZE, &model->scaling));
    if (model->scaling.width < EW_MAX(model->metrics.count, 1))
        return ew_model_damaged(t, stored, "metrics", "does not match the features");
    return ew_matrix_ensemble_load(t, stored, model->scaling.width, 1, &model->fitted.blend);
}
