/* A way to score items. Its model is about the items alone, and scores any profile, so a user who came after the fit is
 * served like any other. Each method's file opens with its formula. */
#pragma once

#include "core/learn/model/model.h"
#include "core/recommend/profiles.h"
#include "core/recommend/shortlist.h"

typedef struct {
    const ew_interactions *x;
    double setting;
    uint64_t seed;

    /* For a method that iterates: the state that an earlier fit left, on the same events or fewer. The caller gives it
     * room, and says whether to go on from it. */
    float *state;
    bool resumes;

    const uint32_t *by_popularity; /* all items, the most held first; ew_recommender_train() sets it */
} ew_recommender_fit;

/* What a fit takes, roughly. */
typedef struct {
    double bytes, nanoseconds; /* the second on one core */
    size_t state_floats;
} ew_recommender_cost;

enum { EW_MAX_RANKED_AT_ONCE = 192, EW_MAX_RECOMMENDER_SETTINGS = 8 };

typedef struct {
    const char *name;
    const char *setting_name;                     /* of its one setting; NULL if it has none */
    double settings[EW_MAX_RECOMMENDER_SETTINGS]; /* those worth trying, ascending */
    int setting_count, usual_setting;
    ew_recommender_cost (*cost)(const ew_interactions *x);

    /* The model may point into fit->x->by_item. */
    ew_status (*fit)(ew_task *t, const ew_recommender_fit *fit, ew_model m);

    /* Offers each profile's items to its shortlist. It runs inside a piece, on a task of its own. `zeros` has a float
     * for each item if the method asks for them, and must be left as it was. */
    ew_status (*rank)(ew_task *t, ew_model m, const ew_sparse *profiles, ew_shortlist *lists, float *zeros);
    bool needs_zeros;
    uint32_t head; /* if not 0, it learns from and scores only so many items, the most popular */
} ew_recommender_method;

extern const ew_recommender_method ew_ease, ew_als, ew_rp3, ew_popularity;

/* EASE on the head of a catalogue that is too large for it. Its models are those of ew_ease. */
extern const ew_recommender_method ew_ease_of_head;

/* Its fit, with a head of `count` items: no more than there are users. */
ew_status ew_fit_ease_to_head(ew_task *t, const ew_recommender_fit *request, uint32_t count, ew_model m);

/* A sparse matrix in a model. Give it a submodel of its own. The getter is given the shape. */
ew_status ew_sparse_save(ew_task *t, const ew_sparse *a, ew_model m);
ew_status ew_sparse_load(ew_task *t, ew_model m, ew_sparse *a);

/* A list of numbers of items, or of users. */
ew_status ew_numbers_save(ew_task *t, const uint32_t *numbers, size_t count, ew_model m, const char *name);
ew_status ew_numbers_load(ew_task *t, ew_model m, const char *name, size_t count, const uint32_t **numbers);
