/* The link metrics, which measure how closely two nodes u and v are tied. Below, k is a node's degree and C is the set
 * of the pair's common neighbours. Loops never count.
 *
 * To add a metric, add a row to EW_LINK_METRIC_TABLE. The enum, the parameters' choices, the columns of link_scores and
 * the default features of link_prediction all come from there, and stored models keep metrics by name. A metric of
 * common neighbours needs nothing else but its formula. Any other also needs a case in scores.c, for given pairs, and
 * one in candidate_search.c, for each node's best.
 *
 * Sources: Liben-Nowell and Kleinberg 2007, "The Link-Prediction Problem for Social Networks"; Zhou, Lü and Zhang 2009,
 * "Predicting Missing Links via Local Information". */
#pragma once

#include <math.h>

#include "core/dataset/view.h"

/* Each row is X(constant, name, kind of column, definition, the other fields of ew_link_metric_info). */
/* clang-format off */
#define EW_LINK_METRIC_TABLE(X)                                                                                        \
    X(EW_DISTANCE, "distance", "number", "Hops, or the sum of `length`, on a shortest path; null if none.",            \
      EW_OF_PATHS, .follows_direction = true)                                                                          \
    X(EW_COMMON_NEIGHBORS, "common_neighbors", "integer", "The size of C.",                                            \
      EW_OF_COMMON_NEIGHBORS)                                                                                          \
    X(EW_JACCARD, "jaccard", "number", "The size of C over that of both neighbourhoods together.",                     \
      EW_OF_COMMON_NEIGHBORS, .formula = ew_jaccard, .min_sum = ew_jaccard_min_sum)                                    \
    X(EW_SORENSEN, "sorensen", "number", "Twice the size of C over the sum of the two degrees.",                       \
      EW_OF_COMMON_NEIGHBORS, .formula = ew_sorensen, .min_sum = ew_sorensen_min_sum)                                  \
    X(EW_ADAMIC_ADAR, "adamic_adar", "number", "Σ 1 / ln k over C.",                                                   \
      EW_OF_COMMON_NEIGHBORS, .term = ew_adamic_adar_term)                                                             \
    X(EW_RESOURCE_ALLOCATION, "resource_allocation", "number", "Σ 1 / k over C.",                                      \
      EW_OF_COMMON_NEIGHBORS, .term = ew_resource_allocation_term)                                                     \
    X(EW_PREFERENTIAL_ATTACHMENT, "preferential_attachment", "integer", "The product of the two degrees.",             \
      EW_OF_DEGREES, .formula = ew_preferential_attachment)                                                            \
    X(EW_PATHS3, "paths3", "number", "Σ 1 / √(k_a · k_b) over paths u–a–b–v, which repeat no node.",                   \
      EW_OF_PATHS)                                                                                                     \
    X(EW_WALK_COUNT, "walk_count", "integer", "Walks of exactly `steps` steps: an entry of A^steps.",                  \
      EW_OF_PATHS, .follows_direction = true)                                                                          \
    X(EW_KATZ, "katz", "number", "Σ βˡ (Aˡ)_uv over l ≥ 1, which is ((I − βA)⁻¹ − I)_uv.",                             \
      EW_OF_PATHS, .follows_direction = true)
/* clang-format on */

static inline double ew_jaccard(double common, double one, double other) {
    return common / EW_MAX(one + other - common, 1);
}

static inline double ew_sorensen(double common, double one, double other) {
    return 2 * common / EW_MAX(one + other, 1);
}

static inline double ew_cosine(double common, double one, double other) {
    return common / sqrt(EW_MAX(one * other, 1));
}

static inline double ew_overlap_coefficient(double common, double one, double other) {
    return common / EW_MAX(EW_MIN(one, other), 1);
}

/* The sum is the cosine already, but for rounding. */
static inline double ew_weighted_cosine(double sum, double one, double other) {
    return EW_MIN(sum, 1);
}

static inline double ew_jaccard_min_sum(double score, double degree) {
    return score * degree;
}

static inline double ew_sorensen_min_sum(double score, double degree) {
    return score * degree / 2;
}

static inline double ew_cosine_min_sum(double score, double degree) {
    return score * score * degree;
}

static inline double ew_adamic_adar_term(double degree) {
    return 1 / log(degree);
}

static inline double ew_resource_allocation_term(double degree) {
    return 1 / degree;
}

static inline double ew_preferential_attachment(double common, double one, double other) {
    (void)common;
    return one * other;
}

typedef enum {
    EW_OF_COMMON_NEIGHBORS, /* formula(the sum of term(k) over C, k(u), k(v)), which is 0 if C is empty */
    EW_OF_DEGREES,          /* formula(0, k(u), k(v)), which rises with both degrees */
    EW_OF_PATHS,            /* it looks further than the pair's neighbours, and has code of its own */
} ew_link_metric_family;

typedef struct {
    const char *name;
    const char *kind; /* "number", or "integer" if it counts something */
    ew_link_metric_family family;
    bool follows_direction;
    double (*term)(double degree);                           /* above zero; NULL stands for 1 */
    double (*formula)(double sum, double one, double other); /* symmetric; NULL stands for the sum itself */
    /* A formula of common neighbours rises with the sum, and does not rise with a degree.
     * A pair that has this score, and a node of this degree, has at least this sum; NULL stands for the score itself.
     * The search for candidates uses it to skip nodes, so a lower one is always right, but slower. */
    double (*min_sum)(double score, double degree);
} ew_link_metric_info;

#define EW_METRIC_CONSTANT(constant, ...) constant,
typedef enum {
    EW_LINK_METRIC_TABLE(EW_METRIC_CONSTANT) EW_LINK_METRICS,
    EW_COSINE = EW_LINK_METRICS, /* these three are only for ew_link_candidates(), to find similar nodes */
    EW_OVERLAP,
    EW_WEIGHTED_COSINE,
} ew_link_metric;

/* The table is in the header so that a loop over the metrics compiles to their formulas. */
#define EW_METRIC_INFO(constant, name, kind, definition, ...) {name, kind, __VA_ARGS__},
static const ew_link_metric_info ew_link_metrics[] = {
    EW_LINK_METRIC_TABLE(EW_METRIC_INFO) /* then those for similar nodes */
    {"cosine", "number", EW_OF_COMMON_NEIGHBORS, .formula = ew_cosine, .min_sum = ew_cosine_min_sum},
    {"overlap", "number", EW_OF_COMMON_NEIGHBORS, .formula = ew_overlap_coefficient},
    {"cosine", "number", EW_OF_COMMON_NEIGHBORS, .formula = ew_weighted_cosine},
};

static inline const char *ew_link_metric_name(ew_link_metric metric) {
    return ew_link_metrics[metric].name;
}

/* False if no metric has that name. */
bool ew_link_metric_find(ew_text name, ew_link_metric *metric);

/* Distinct metrics, in an order. */
typedef struct {
    uint32_t count;
    ew_link_metric at[EW_LINK_METRICS];
} ew_metric_list;

ew_metric_list ew_all_link_metrics(void);
bool ew_metric_list_has(const ew_metric_list *list, ew_link_metric metric);

/* Appends the metric, unless it is there already. */
void ew_metric_list_add(ew_metric_list *list, ew_link_metric metric);

/* What metrics are taken on. Each builds the views that it needs, so give the dataset a memo if it is used often. */
typedef struct {
    const ew_dataset *dataset;
    ew_direction direction;
    const char *weight;  /* the edge column for Katz and the weighted cosine, or NULL */
    const char *length;  /* the edge column for distance, or NULL */
    uint32_t steps;      /* of the walks that are counted; at least 1 */
    double beta;         /* of Katz; 0 for the default */
    uint32_t max_length; /* of the walks that Katz sums; 0 for all */
    uint32_t effort;     /* if not 0, metrics of paths are estimated from about so many edges a pair (scores.h) */
    /* Estimates sample a hub's neighbours as one run of its row, and walks sample their first step too, as they did
     * for the models of storage format 1. Between a hub and a rare node, such estimates are off by a large factor. */
    bool contiguous;
} ew_link_setup;

/* Half of the beta at which the Katz series diverges on a graph of this spectral radius, if it ever does. */
static inline double ew_default_beta(double radius) {
    return radius > 0 ? 0.5 / radius : 0.5;
}

/* The graph that a metric is taken on, and the same with every edge turned round. */
ew_view_spec ew_link_spec(const ew_link_setup *s, ew_link_metric metric);
ew_status ew_link_views(ew_task *t, const ew_link_setup *s, ew_link_metric metric, const ew_graph **g,
                        const ew_graph **reversed);

/* The simple undirected graph of a dataset, which says which pairs are links. */
static inline ew_status ew_link_graph(ew_task *t, const ew_dataset *d, const ew_graph **g) {
    return ew_view(t, d, (ew_view_spec){.direction = EW_UNDIRECTED}, g);
}
