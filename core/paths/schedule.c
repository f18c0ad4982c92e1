#include "core/paths/schedule.h"

#include "core/base/memory.h"

enum { CONTACTS_PER_PIECE = 1 << 14 };

typedef struct {
    const ew_timeline *timeline;
    const ew_graph *graph;
    bool forwards, backwards;
    uint64_t (*entries)[2]; /* for each contact and way: 1 + its entry, or 0 */
} locating;

static void find_entries(void *context, ew_piece piece) {
    const locating *l = context;
    for (size_t i = piece.begin; i < piece.end; i++) {
        const struct ew_contact *c = &l->timeline->contacts[i];
        if (l->forwards)
            l->entries[i][0] = 1 + ew_entry_from(l->graph, c->source, c->target);
        if (l->backwards && !(l->forwards && c->source == c->target))
            l->entries[i][1] = 1 + ew_entry_from(l->graph, c->target, c->source);
    }
}

/* A counting sort by entry, which keeps the order of time. */
ew_status ew_schedule_of(ew_task *t, const ew_timeline *timeline, const ew_graph *g, bool forwards, bool backwards,
                         ew_schedule *schedule) {
    locating l = {timeline, g, forwards, backwards};
    uint64_t *offsets;
    EW_NEW(t, offsets, ew_entries(g) + 2);
    EW_NEW(t, schedule->departures, timeline->count * (size_t)(forwards + backwards));
    EW_NEW(t, l.entries, timeline->count);
    EW_TRY(ew_for(t, ew_pieces_of(timeline->count, CONTACTS_PER_PIECE), find_entries, &l));
    for (size_t i = 0; i < timeline->count; i++)
        for (int way = 0; way < 2; way++)
            offsets[l.entries[i][way] + 1] += l.entries[i][way] != 0;
    for (uint64_t entry = 0; entry < ew_entries(g); entry++)
        offsets[entry + 2] += offsets[entry + 1];
    for (size_t i = 0, unchecked = 0; i < timeline->count; i++) {
        const struct ew_contact *c = &timeline->contacts[i];
        for (int way = 0; way < 2; way++)
            if (l.entries[i][way])
                schedule->departures[offsets[l.entries[i][way]]++] = (struct ew_departure){c->moment, c->row};
        EW_TRY(ew_check_after(t, &unchecked, 0));
    }
    ew_free(t, l.entries);
    schedule->offsets = offsets;
    return EW_OK;
}

/* Integers and times are subtracted before they are rounded. */
static double duration(const ew_column *times, size_t first, size_t last) {
    if (times->type != EW_TIME && times->type != EW_I64 && times->type != EW_U64)
        return ew_element_number(times, last) - ew_element_number(times, first);
    const uint64_t *values = times->values;
    return (double)(values[last] - values[first]) / (times->type == EW_TIME ? 1e6 : 1);
}

bool ew_is_in_time(const ew_timing *timing, const struct ew_departure *first, const struct ew_departure *last) {
    return !timing->times || last->moment <= first->moment ||
           duration(timing->times, first->row, last->row) <= timing->max_duration;
}

uint64_t ew_earliest_round(const ew_timing *timing, const uint64_t *entries, uint32_t length, uint32_t start,
                           size_t *rows) {
    const ew_schedule *s = timing->schedule;
    for (uint64_t first = s->offsets[entries[start]]; first < s->offsets[entries[start] + 1]; first++) {
        const struct ew_departure *last = &s->departures[first];
        for (uint32_t step = 0, at = start; step < length; step++, at = at + 1 < length ? at + 1 : 0) {
            if (step && !(last = ew_departure_after(s, entries[at], last->moment)))
                return EW_NEVER; /* a later start would do no better */
            if (rows)
                rows[step] = last->row;
        }
        if (ew_is_in_time(timing, &s->departures[first], last))
            return last->moment;
    }
    return EW_NEVER;
}
