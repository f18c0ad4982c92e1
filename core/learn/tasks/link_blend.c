#include "core/learn/tasks/link_blend.h"

#include <assert.h>

#include "core/base/parallel.h"
#include "core/learn/tasks/link_mix.h"

enum { MAX_TREE_CELLS = 1 << 22, MIN_TREE_ROWS = 1 << 12, MAX_TREE_ROWS = 1 << 15, MIN_RANKED_LINKS = 30 };

/* In the order in which they may join the mix. */
static const struct link_candidate {
    ew_candidate named;
    enum { PLAIN, DRAWN, LISTED } learns; /* as method=linear does; or from the training rows of those pairs */
} LINK_CANDIDATES[] = {{{"linear", &ew_linear_estimator}, PLAIN},
                       {{"linear_tuned", &ew_linear_estimator}, DRAWN},
                       {{"linear_ranker", &ew_linear_estimator}, LISTED},
                       {{"trees", &ew_trees_estimator}, DRAWN},
                       {{"trees_ranker", &ew_trees_estimator}, LISTED}};

typedef struct {
    const ew_link_examples *examples;
    ew_features drawn, listed;
    uint64_t seed;

    /* The estimators come first, and then the networks. */
    unsigned count, estimators;
    ew_link_candidate_scores scores[EW_MAX_LINK_CANDIDATES];
    const struct link_candidate *chosen[EW_COUNT(LINK_CANDIDATES)];
    ew_task *owners; /* a child task for each estimator */
    ew_ensemble fitted[EW_COUNT(LINK_CANDIDATES)];
    ew_network_trial *trials[EW_MAX_LINK_CANDIDATES];
    ew_candidate_report *reports;
} blending;

/* Trees take time for every cell in every round, so they get only a sample of many or wide pairs. */
static ew_status fit_estimator(ew_task *t, const ew_estimator *estimator, const ew_features *x, ew_examples e,
                               uint64_t seed, ew_fitted_ensemble *fitted) {
    size_t width = x->is_sparse ? x->sparse.offsets[x->rows] / x->rows + 1 : x->columns;
    bool trees = estimator == &ew_trees_estimator;
    if (trees)
        EW_TRY(ew_sample_rows(t, e.train, &e.labels,
                              EW_MIN(EW_MAX(MAX_TREE_CELLS / width, MIN_TREE_ROWS), MAX_TREE_ROWS), seed, &e.train));
    return ew_matrix_ensemble_fit(t, x, &e, ew_matrix_candidates + trees, 1, seed, fitted, NULL);
}

/* The very model of method=linear, which the mix must not fall below. It has seen the validation pairs, but with so few
 * coefficients that hardly flatters it. */
static ew_status fit_plain(ew_task *t, const blending *b, ew_fitted_ensemble *fitted) {
    const ew_examples *e = &b->examples->drawn;
    ew_held_scores held = {e, e->val, &(float){0}};
    ew_features val;
    EW_TRY(ew_link_plain_fit(t, &b->drawn, b->examples->links, fitted));
    EW_TRY(ew_features_take(t, &b->drawn, e->val.items, e->val.count, &val));
    EW_TRY(ew_matrix_ensemble_apply(t, &fitted->blend, &val, &held.scores));
    EW_SWAP(held.scores.rows, held.scores.columns);
    return ew_candidate_skills(t, &held, &fitted->reports.items->score);
}

static ew_status fit_candidate(ew_task *t, blending *b, size_t k) {
    const struct link_candidate *c = b->chosen[k];
    ew_fitted_ensemble fitted;
    ew_matrix drawn, listed = {0};
    bool ranks = c->learns == LISTED;
    EW_TRY(c->learns == PLAIN ? fit_plain(t, b, &fitted)
                              : fit_estimator(t, c->named.estimator, ranks ? &b->listed : &b->drawn,
                                              ranks ? b->examples->listed : b->examples->drawn, b->seed, &fitted));
    assert(fitted.blend.count == 1);
    fitted.blend.members->name = c->named.name;
    EW_TRY(ew_matrix_ensemble_apply(t, &fitted.blend, &b->drawn, &drawn));
    if (b->listed.rows)
        EW_TRY(ew_matrix_ensemble_apply(t, &fitted.blend, &b->listed, &listed));
    b->reports[k] = (ew_candidate_report){&c->named, fitted.reports.items->score};
    b->fitted[k] = fitted.blend;
    b->scores[k] = (ew_link_candidate_scores){drawn.values, listed.values};
    return EW_OK;
}

/* The trees are last in the list and take longest, so they start first. */
static void fit_on_one_thread(void *context, ew_piece piece) {
    blending *b = context;
    size_t k = b->estimators - 1 - piece.index;
    (void)fit_candidate(b->owners + k, b, k);
}

static void close_owner(void *task) {
    ew_task_close(task);
}

static ew_status fit_side_by_side(ew_task *t, blending *b) {
    EW_NEW(t, b->reports, b->estimators);
    EW_NEW(t, b->owners, b->estimators);
    for (ew_task *owner = b->owners; owner < b->owners + b->estimators; owner++) {
        ew_task_open_child(owner, t);
        owner->threads = 1;
        EW_TRY(ew_defer(t, close_owner, owner));
    }
    b->count = b->estimators;
    return ew_for_progress(t, ew_pieces_of(b->estimators, 1), fit_on_one_thread, b);
}

static bool has_both_classes(const ew_examples *e, ew_row_list rows, size_t least) {
    size_t links = 0;
    for (size_t i = 0; i < rows.count; i++)
        links += ew_label_of(&e->labels, rows.items[i]);
    return links >= least && rows.count - links >= least;
}

static ew_status add_estimators(ew_task *t, blending *b, ew_link_model *model, ew_link_method method) {
    const ew_link_examples *e = b->examples;
    const bool possible[] = {[PLAIN] = model->vectors.columns == 0 && e->drawn.val.count,
                             [DRAWN] = true,
                             [LISTED] = has_both_classes(&e->listed, e->listed.train, MIN_RANKED_LINKS) &&
                                        has_both_classes(&e->listed, e->listed.val, 1)};
    EW_TRY(ew_link_scaling_fit(t, model, &e->measures, &b->drawn));
    if (e->lists.pairs.count)
        EW_TRY(ew_link_features(t, model, &e->lists.measures, 0, e->lists.pairs.count, &b->listed));
    for (const struct link_candidate *c = LINK_CANDIDATES; c < LINK_CANDIDATES + EW_COUNT(LINK_CANDIDATES); c++)
        if (possible[c->learns] && (method != EW_LINK_TREES || c->named.estimator == &ew_trees_estimator))
            b->chosen[b->estimators++] = c;
    return fit_side_by_side(t, b);
}

static ew_status score_by_embedding(ew_task *t, const ew_matrix *z, const ew_pairs *pairs, ew_row_list rows,
                                    const float **scores) {
    float *logits;
    EW_NEW(t, logits, pairs->count);
    for (const uint32_t *row = rows.items; row < rows.items + rows.count; row++)
        logits[*row] = ew_link_logit(z, pairs->sources[*row], pairs->targets[*row]);
    *scores = logits;
    return EW_OK;
}

static ew_status add_network(ew_task *t, blending *b, ew_network_trial *trial) {
    const ew_link_examples *e = b->examples;
    ew_link_candidate_scores *scores = b->scores + b->count;
    ew_matrix z;
    b->trials[b->count++] = trial;
    EW_TRY(ew_link_trial_embedding(t, trial, &z));
    EW_TRY(score_by_embedding(t, &z, &e->measures.pairs, e->drawn.val, &scores->drawn));
    EW_TRY(score_by_embedding(t, &z, &e->lists.pairs, e->listed.val, &scores->listed));
    ew_free(t, z.values);
    return EW_OK;
}

/* Each fitted estimator is an ensemble of one, and those that have a weight become the members of the model's. */
static ew_status keep_mix(ew_task *t, const blending *b, const ew_link_mix *mix, ew_link_model *model) {
    ew_ensemble *blend = &model->fitted.blend;
    double total = 0;
    for (unsigned k = 0; k < b->count; k++)
        total += mix->weights[k];
    model->fitted = (ew_fitted_ensemble){.reports = {b->reports, b->estimators}};
    EW_NEW(t, blend->members, b->estimators);
    EW_TRY(ew_matrix_new(t, 1, 1, &blend->bias));
    *blend->bias.values = (float)mix->bias;
    model->networks.bias = b->estimators ? 0 : mix->bias;
    for (unsigned k = 0; k < b->count; k++) {
        double weight = mix->weights[k];
        *(k < b->estimators ? &b->reports[k].share : &b->trials[k]->share) = weight / total;
        if (weight > 0 && k < b->estimators) {
            blend->members[blend->count] = *b->fitted[k].members;
            blend->members[blend->count++].weight *= weight;
            *blend->bias.values += (float)weight * *b->fitted[k].bias.values;
        } else if (weight > 0) {
            EW_TRY(ew_keep_link_network(t, b->trials[k], weight, &model->networks));
        }
    }
    return EW_OK;
}

ew_status ew_link_blend_fit(ew_task *t, ew_link_model *model, const ew_link_examples *e, ew_link_method method,
                            ew_network_trials trials, uint64_t seed) {
    assert(method != EW_LINK_LINEAR);
    blending b = {e, .seed = seed};
    ew_link_mix mix;
    if (method != EW_LINK_GRAPHSAGE)
        EW_TRY(add_estimators(t, &b, model, method));
    for (ew_network_trial *trial = trials.items; trial < trials.items + trials.count; trial++)
        if (trial->task)
            EW_TRY(add_network(t, &b, trial));
    if (b.count == 0)
        return ew_fail_param(t, EW_TOO_LARGE, "method",
                             "The network did not fit the memory budget, or its loss stopped being finite. Name fewer "
                             "'features', or leave out 'method'.");
    EW_TRY(ew_choose_link_mix(t, e, b.scores, b.count, &mix));
    return keep_mix(t, &b, &mix, model);
}
