/* A model of links: a weighted sum of linear models and boosted trees, on a pair's metrics and on the vectors of its
 * two ends, and of networks. link_blend.h fits all but a lone linear model. */
#pragma once

#include "core/learn/ensemble/matrix_ensemble.h"
#include "core/learn/features/pair_features.h"
#include "core/learn/features/scaling.h"
#include "core/learn/labels/metrics.h"
#include "core/learn/tasks/link_networks.h"
#include "core/learn/tasks/link_split.h"

typedef enum { EW_LINK_AUTO, EW_LINK_LINEAR, EW_LINK_TREES, EW_LINK_GRAPHSAGE } ew_link_method;

typedef struct {
    ew_metric_list metrics; /* in the order of their features, which come before those of the vectors */
    uint32_t effort;        /* this and the next are as in ew_link_setup */
    bool contiguous;
    int paths_digits;    /* paths3 is mostly far below 1, so its decimal point is moved by so many */
    ew_features vectors; /* a row for each node; it has no columns if there are none */
    ew_pair_operator op;
    ew_scaling scaling;        /* these three are what is fitted */
    ew_fitted_ensemble fitted; /* only its blend is stored, which has no members if there are only networks */
    ew_link_networks networks;
} ew_link_model;

/* How the model takes its metrics on a dataset. `weight` is the edge column for Katz, or NULL. */
ew_link_setup ew_link_model_setup(const ew_link_model *model, const ew_dataset *d, const char *weight);

/* The part of a stored model that holds the networks. */
static inline ew_model ew_link_networks_of(ew_model stored) {
    return ew_submodel(stored, "networks");
}

/* All but the vectors and the networks' embeddings is stored, with metrics and the operator by name. */
ew_status ew_link_model_save(ew_task *t, const ew_link_model *model, ew_model stored);
ew_status ew_link_model_load(ew_task *t, ew_model stored, ew_link_model *model);

/* Whether a model that is loaded needs its caller to fill in `vectors`. */
static inline bool ew_link_model_uses_vectors(const ew_link_model *model) {
    return model->scaling.width > model->metrics.count;
}

/* Metrics as a model takes them, for which more is always likelier: 1 / distance, and log(1 + x) of the rest, with
 * paths3 and Katz in small units. */
typedef struct {
    ew_pairs pairs;
    double *of[EW_LINK_METRICS]; /* NULL if it is not among the model's */
} ew_pair_measures;

/* The setup must be undirected. (u, v) and (v, u) get the same bytes. */
ew_status ew_measure_pairs(ew_task *t, const ew_link_setup *s, const ew_link_model *model, ew_pairs pairs,
                           ew_pair_measures *measures);

/* The scaled features of `count` pairs from `first` on. The second function fits the scaling first, to all pairs. */
ew_status ew_link_features(ew_task *t, const ew_link_model *model, const ew_pair_measures *measures, size_t first,
                           size_t count, ew_features *x);
ew_status ew_link_scaling_fit(ew_task *t, ew_link_model *model, const ew_pair_measures *measures, ew_features *x);

/* Training examples of `count` pairs, of which the first `links` are of class 1 and the others of class 0. */
ew_status ew_link_pair_examples(ew_task *t, size_t count, size_t links, ew_examples *e);

/* Logistic regression with c = 1 on all rows of x, of which the first `links` are links. */
ew_status ew_link_plain_fit(ew_task *t, const ew_features *x, size_t links, ew_fitted_ensemble *fitted);

/* Makes that the model. The best fit is not always the best
 * ranking: if a model without vectors ranks them worse than one of its metrics does alone, it keeps only that one, with
 * a note. */
ew_status ew_link_linear_fit(ew_task *t, ew_link_model *model, const ew_pair_measures *measures, size_t links);

/* A new array with each pair's log odds of being a link. */
ew_status ew_link_model_score(ew_task *t, const ew_link_model *model, const ew_pair_measures *measures, double **odds);

/* How well the scores of `count` pairs tell the first `links` from the others. */
ew_status ew_rank_links(ew_task *t, const double *scores, size_t count, size_t links, ew_ranking *ranking);
