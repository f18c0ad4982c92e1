/* A feature list as a matrix: the one way in which any model gets its inputs, in training and in `predict`. */
#pragma once

#include "core/catalog/auto_item.h"
#include "core/learn/recipe/leakage.h"
#include "core/learn/recipe/recipe.h"

/* clang-format off */
#define EW_FEATURE_PARAMS                                                                                              \
    {"features", EW_PARAM_FEATURE,                                                                                     \
     "What is known of each node: node columns, algorithms' names, `{\"algorithm\", \"params\"}`, `{\"job\"}`, "       \
     "`structure` (log degree, PageRank, clustering and core number) or `auto` (features made from the graph). "       \
     "Linear models and trees default to `auto`. All else defaults to the vector column `features`; without one, "     \
     "networks take `auto` and perhaps `fastrp`, and the rest `structure`.",                                           \
     .choices = EW_AUTO "|" EW_STRUCTURE, .list = true},                                                               \
    {"scale", EW_PARAM_TEXT,                                                                                           \
     "`rows` divides each node's features by the sum of their sizes; `standard` gives each feature mean 0 and "        \
     "variance 1; `auto` takes `rows` for sparse non-negative vectors and `standard` for the rest, after a signed "    \
     "log for skewed features such as counts and amounts.",                                                            \
     .default_value = "auto", .choices = "auto|rows|standard|none"}
/* clang-format on */

/* Reads `features` for an ensemble, whose default is `auto`: whether it has that item, and a new list of the others, or
 * NULL if there are none. Without `features`, a note lists the node columns that are left out. */
ew_status ew_features_choose(ew_task *t, const ew_input *in, bool *automatic, json_t **named);

/* The list `items`, or the default if that is NULL, as a matrix with a row for each node: one-hot, imputed and
 * scaled. The recipe is kept in out's model. `target` is what will be learned, or NULL.
 * Errors: EW_INVALID_PARAMETER or EW_INVALID_INPUT, naming a feature that cannot serve. */
ew_status ew_features_fit(ew_task *t, const ew_input *in, json_t *items, const ew_target *target, ew_result *out,
                          ew_features *x);

/* Features that name some validation nodes cost those their role. This takes them out of the examples. */
static inline void ew_drop_lost_validation_rows(const ew_target *target, ew_examples *e) {
    size_t kept = 0;
    for (size_t i = 0; i < e->val.count; i++)
        if (target->role[e->val.items[i]] == EW_VAL)
            e->val.items[kept++] = e->val.items[i];
    e->val.count = kept;
}

/* The model's features on in->dataset, for the listed nodes in that order; NULL stands for all. Columns cost only the
 * rows asked for; but once the graph has changed, other items cost a pass over all of it, so call this once.
 * Errors: EW_INVALID_INPUT, naming a feature that is missing or of another width. */
ew_status ew_features_replay(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes, size_t count,
                             ew_features *x);

/* The same features as users know them: unscaled, with a column for each, under its name. */
ew_status ew_features_values(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes, size_t count,
                             ew_table *values);

/* As ew_features_fit() and ew_features_replay(), with a second matrix, which is set only if a feature took the signed
 * log: the features merely standardized. A number that is a sum of skewed features is linear only in that one. */
ew_status ew_features_fit_both(ew_task *t, const ew_input *in, json_t *items, const ew_target *target, ew_result *out,
                               ew_features *x, ew_features *standard);
ew_status ew_features_replay_both(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes,
                                  size_t count, ew_features *x, ew_features *standard);

/* Whether in->dataset is the revision that the model was trained on, or has the same nodes, edges and weights. */
ew_status ew_graph_is_unchanged(ew_task *t, const ew_input *in, const ew_result *model, bool *unchanged);

/* The part of a result's model that holds the recipe. */
static inline ew_model ew_recipe_of(const ew_result *result) {
    return ew_submodel(result->model, "features");
}
