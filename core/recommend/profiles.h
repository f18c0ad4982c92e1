/* A profile is a user's history as a sparse row of the items: what a method is fitted to, and what it is asked about.
 *
 * On a one-sided graph a user with any history also has itself. Methods that follow three steps, from user to item to
 * user to item, then reach the friends of friends too. */
#pragma once

#include "core/linalg/matrix.h"
#include "core/recommend/histories.h"

/* Events are dealt into parts, in the order in which a model may learn of them. */
typedef enum { EW_EARLY_PART, EW_CHOOSING_PART, EW_TESTING_PART, EW_ALL_PARTS } ew_event_part;

/* An item's value is the product of a factor for its weight and one for its age. With zeros here, both are 1. */
typedef struct {
    double usual_weight; /* log2(1 + w / usual_weight), where w adds up the repeats */
    double half_life;    /* 1 / (1 + later events / half_life), scaled so that a profile's mean is 1 */
} ew_profile_values;

typedef struct {
    const ew_histories *histories;
    const uint8_t *parts; /* for each event; NULL if all count */
    ew_event_part before; /* only the events of earlier parts do */
    ew_profile_values values;
} ew_profile_spec;

/* A row for each of the users. Cost: linear in their events. */
ew_status ew_profiles_of(ew_task *t, const ew_profile_spec *spec, const ew_node *users, size_t count, ew_sparse *rows);

/* The geometric mean weight of the users' items, or 0 if all weigh the same. */
double ew_usual_weight(const ew_histories *h, const ew_node *users, size_t count);

/* All users' profiles, by rows and by columns. */
typedef struct {
    ew_sparse by_user, by_item;
    const uint32_t *holders; /* [items]: how many users have each, apart from itself */
} ew_interactions;

ew_status ew_interactions_of(ew_task *t, const ew_profile_spec *spec, const ew_node *users, size_t count,
                             ew_interactions *x);

ew_status ew_sparse_transpose(ew_task *t, const ew_sparse *a, ew_sparse *transposed);

static inline size_t ew_sparse_row_length(const ew_sparse *a, size_t row) {
    return a->offsets[row + 1] - a->offsets[row];
}
