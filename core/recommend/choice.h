/* Training a recommender: choose on one held-out part, test on the next, and fit to everything.
 *
 * Where EASE is too large, the head of the catalogue is tried in its place. Each method starts from its usual setting.
 * It tries weighting a user's latest items more, which needs no new fit; then, as far as some seconds of fitting allow,
 * the neighbouring settings for as long as they help, and the edges' weights. A method displaces one that was tried
 * before it only by a lead of a standard error. What may be tried follows from the sizes and from the budget's limit,
 * never from a clock or from free memory. */
#pragma once

#include "core/recommend/judge.h"

/* A method with its settings. */
typedef struct {
    const ew_recommender_method *method;
    int setting; /* a place in the method's list */
    ew_profile_values values;
    double ndcg; /* on the part that it was chosen on; NaN if that is empty */
} ew_recommender_choice;

typedef struct {
    ew_event_split_kind holdout;
    ew_recommender_choice candidates[EW_RECOMMENDER_METHODS]; /* each method that was tried, at its best */
    size_t candidate_count, chosen;
    ew_verdict test, popularity; /* on the testing part; no users if there were none to judge */
} ew_recommender_report;

/* `method` may be NULL. One that does not fit gives way to the best of the others, with a note. There must be users. */
ew_status ew_choose_recommender(ew_task *t, const ew_event_split *spec, const ew_recommender_method *method, ew_model m,
                                ew_recommender *r, ew_recommender_report *report);
