/* A timeline arranged by the entries of a view: when each can be followed. It tells whether a cycle can be travelled in
 * time. From a given first edge, taking the earliest later edge at every step arrives soonest, so each start needs
 * one pass round the cycle. */
#pragma once

#include "core/paths/earliest_arrival.h"

#define EW_NEVER UINT64_MAX

/* Entry i has the departures from offsets[i] up to offsets[i + 1], earliest first. It may have none. */
typedef struct {
    uint64_t *offsets;
    struct ew_departure {
        uint64_t moment;
        size_t row;
    } * departures;
} ew_schedule;

/* `g` is the view of the timeline's edges with its loops; they are followed `forwards`, `backwards` or both ways.
 * Cost: a binary search and 16 bytes for each way of each edge. */
ew_status ew_schedule_of(ew_task *t, const ew_timeline *timeline, const ew_graph *g, bool forwards, bool backwards,
                         ew_schedule *schedule);

/* The entry's first departure after that moment, or NULL. */
static inline const struct ew_departure *ew_departure_after(const ew_schedule *s, uint64_t entry, uint64_t moment) {
    uint64_t low = s->offsets[entry], end = s->offsets[entry + 1];
    for (uint64_t high = end; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (s->departures[middle].moment <= moment)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end ? &s->departures[low] : NULL;
}

/* Which rounds count: those whose moments rise strictly, and whose last edge is at most `max_duration` after the first.
 */
typedef struct {
    const ew_schedule *schedule;
    const ew_column *times; /* scalar, and not text; NULL if there is no limit */
    double max_duration;    /* in seconds, or in the units of a column of numbers */
} ew_timing;

/* Whether `last` comes at most max_duration after `first`. */
bool ew_is_in_time(const ew_timing *timing, const struct ew_departure *first, const struct ew_departure *last);

/* The moment at which the earliest round ends that starts with entries[start], and takes the `length` entries of a
 * cycle in turn; EW_NEVER if there is none. Unless `rows` is NULL, it gets that round's edges. */
uint64_t ew_earliest_round(const ew_timing *timing, const uint64_t *entries, uint32_t length, uint32_t start,
                           size_t *rows);
