/* How well a recommender's ten best foretell a held-out part. Each figure is a mean over the judged users. */
#pragma once

#include "core/recommend/holdout.h"
#include "core/recommend/recommender.h"

enum { EW_JUDGED_TOP = 10 };

typedef struct {
    double mean, error; /* the second is the standard error */
} ew_user_mean;

typedef struct {
    ew_user_mean recall; /* the share of a user's new items that are among the ten */
    ew_user_mean ndcg;   /* the sum of 1 / log2(1 + rank) over those, as a share of the most that it could be */
    double coverage;     /* the share of the items that are among some judged user's ten */
    size_t users, pairs; /* that were judged */
    double *ndcgs;       /* for each of the users; the caller gives it room */
} ew_verdict;

/* The recommender must have been fitted to the earlier parts only, and the part must have users to judge. */
ew_status ew_judge(ew_task *t, const ew_recommender *r, const ew_histories *h, const ew_event_parts *holdout,
                   ew_event_part part, ew_verdict *verdict);

/* By how much the first has the higher NDCG, user by user. Both are on one part. */
ew_user_mean ew_lead_over(const ew_verdict *one, const ew_verdict *other);
