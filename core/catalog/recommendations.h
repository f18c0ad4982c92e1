/* The rows of `recommend`, in training and in `predict`: who is answered, what may be offered, and the columns. With
 * `nodes`, nothing here costs more for there being other users. */
#pragma once

#include "core/catalog/args.h"
#include "core/recommend/recommender.h"

typedef struct {
    ew_recommender recommender;
    const ew_histories *histories;
    const char *source_type; /* of the users; NULL if the training graph had no types */
    bool one_sided;
    bool welcomes_unknown; /* ids in `nodes` that the graph does not have */
} ew_recommendation_source;

/* Reads `nodes`, `top`, `answer_filter` and `candidate_filter`. Errors: EW_INVALID_PARAMETER if one of `nodes` is no
 * user; EW_UNKNOWN_NODE. */
ew_status ew_add_recommendations(ew_task *t, const ew_input *in, const ew_recommendation_source *from, ew_result *out);
