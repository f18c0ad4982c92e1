/* Two held-out parts of the events: one to choose a method on, and a later one to test it on.
 *
 * With times they come after two moments that are the same for all users, so that nothing is learned from the future.
 * If that leaves too few users to judge by, they are each user's latest events; failing that, or without times, pairs
 * drawn at random. An edge that counts both ways is hidden from both its ends. */
#pragma once

#include "core/recommend/profiles.h"

typedef enum { EW_BY_MOMENT, EW_BY_LATEST, EW_AT_RANDOM } ew_event_split_kind;

typedef struct {
    const ew_histories *histories;
    const ew_node *users; /* those with any history, ascending */
    size_t user_count;
    bool symmetric; /* the graph is one-sided, and each edge is an event of both its ends */
    double test;    /* the share of the events to test on; a tenth is taken to choose on */
    uint64_t seed;
} ew_event_split;

/* Users who can be judged on a part: they have something before it, and something new in it. */
typedef struct {
    const ew_node *users; /* all of them, or a sample of some thousands */
    size_t count;
} ew_judged_users;

typedef struct {
    ew_event_split_kind kind;
    const uint8_t *parts; /* an ew_event_part for each event */
    ew_judged_users judged[EW_ALL_PARTS];
} ew_event_parts;

/* Cost: linear in the events, times a binary search if they are symmetric. */
ew_status ew_hold_out_events(ew_task *t, const ew_event_split *spec, ew_event_parts *holdout);

/* The part in which u first has the item, or EW_ALL_PARTS. */
ew_event_part ew_first_part(const ew_histories *h, const uint8_t *parts, ew_node u, uint32_t item);

/* Counts, for each part, the items that u first has in it. */
void ew_count_new_items(const ew_histories *h, const uint8_t *parts, ew_node u, size_t counts[EW_ALL_PARTS]);
