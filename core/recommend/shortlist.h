/* One user's best items so far. Of equal scores, the item that more users have comes first. */
#pragma once

#include "core/base/top_k.h"

/* The items, as all users' shortlists see them. */
typedef struct {
    uint32_t count;
    const uint32_t *holders;       /* how many users have each */
    const uint32_t *by_popularity; /* all items, the most held first */
    const uint8_t *offered;        /* 1 for each item that may be offered; NULL if all may */
} ew_shelf;

typedef struct {
    const uint32_t *items; /* ascending */
    size_t count;
} ew_item_set;

typedef struct {
    const ew_shelf *shelf;
    ew_item_set had, disliked; /* these are never taken */
    float floor;               /* no lower score can enter */
    ew_top_k best;
} ew_shortlist;

/* For an item whose score is not below the floor. An item may be offered only once. */
ew_status ew_shortlist_consider(ew_task *t, ew_shortlist *list, uint32_t item, float score);

/* Offers `count` scores: of these items, or if that is NULL, of the items from `first` on. */
ew_status ew_shortlist_scan(ew_task *t, ew_shortlist *list, const float *scores, size_t count, const uint32_t *items,
                            uint32_t first);

/* Fills the list up with the most popular items, at `per_holder` for each user who has one. It passes over those whose
 * number in `scored`, which may be NULL, is not 0. */
ew_status ew_shortlist_fill(ew_task *t, ew_shortlist *list, float per_holder, const float *scored);

/* Writes the items and their scores, best first, and frees the list. */
ew_status ew_shortlist_close(ew_task *t, ew_shortlist *list, uint32_t *items, float *scores, uint32_t *count);

/* The first place from `at` on whose score is not below the floor, or `count`. */
EW_SIMD_DECLARE(size_t, ew_next_at_least, (const float *scores, size_t at, size_t count, float floor));
