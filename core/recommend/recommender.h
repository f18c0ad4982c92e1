/* A fitted recommender, and each user's best items by it. */
#pragma once

#include "core/recommend/method.h"

/* In the order of the choices of `method`. */
enum { EW_RECOMMENDER_METHODS = 4 };
extern const ew_recommender_method *const ew_recommender_methods[EW_RECOMMENDER_METHODS];

typedef struct {
    const ew_recommender_method *method;
    ew_profile_values values;
    ew_shelf shelf;
    int64_t users;   /* whom it was fitted to */
    ew_model fitted; /* the method's own arrays */
} ew_recommender;

/* The caller sets r->method and r->values. The recommender is also put into the model. */
ew_status ew_recommender_train(ew_task *t, const ew_recommender_fit *fit, ew_model m, ew_recommender *r);

/* Cost: O(1). */
ew_status ew_recommender_load(ew_task *t, ew_model m, uint32_t items, ew_recommender *r);

/* User i has counts[i] items, best first, from i * top on. */
typedef struct {
    size_t top;
    uint32_t *counts, *items;
    float *scores;
} ew_recommendations;

/* The best items that the users neither have nor dislike, as far as `known` tells; its `values` are not read. A user
 * who has no events, or is EW_NONE, gets the most popular, scored by the share of the users who have them. The caller
 * sets out->top, from 1 to the number of items. The cost does not depend on other users, and the rows do not either. */
ew_status ew_rank_items(ew_task *t, const ew_recommender *r, ew_profile_spec known, const ew_node *users, size_t count,
                        ew_recommendations *out);
