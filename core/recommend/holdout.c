#include "core/recommend/holdout.h"

#include "core/base/random.h"
#include "core/base/sort.h"

enum {
    USERS_A_PIECE = 1024,
    SAMPLED_TIMES = 1 << 16,
    ENOUGH_USERS = 500, /* to judge by; or else this share of all: */
    ENOUGH_SHARE = 4,
    MOST_TO_CHOOSE_BY = 4000,
    MOST_TO_TEST_BY = 10000,
};

static const double CHOOSING_SHARE = 0.1;

typedef struct {
    const ew_event_split *spec;
    ew_event_split_kind kind;
    double moments[EW_ALL_PARTS]; /* at which each part begins */
    uint8_t *parts, *matched;
    uint8_t *can_judge; /* for each user, a bit for each part */
} dealing;

static ew_event_part first_part_among(const uint8_t *parts, uint64_t first, uint64_t end) {
    ew_event_part part = EW_ALL_PARTS;
    for (uint64_t e = first; e < end; e++)
        part = EW_MIN(part, (ew_event_part)parts[e]);
    return part;
}

ew_event_part ew_first_part(const ew_histories *h, const uint8_t *parts, ew_node u, uint32_t item) {
    uint64_t at = ew_entry_from(&(ew_graph){.offsets = h->offsets, .targets = h->items}, u, item);
    bool has = at < h->offsets[u + 1] && h->items[at] == item;
    return has ? first_part_among(parts, at, ew_repeats_end(h, u, at)) : EW_ALL_PARTS;
}

void ew_count_new_items(const ew_histories *h, const uint8_t *parts, ew_node u, size_t counts[EW_ALL_PARTS]) {
    memset(counts, 0, EW_ALL_PARTS * sizeof *counts);
    for (uint64_t e = h->offsets[u], end; e < h->offsets[u + 1]; e = end)
        counts[first_part_among(parts, e, end = ew_repeats_end(h, u, e))]++;
}

/* Events at one time stay together, so each part begins with the first of its time. */
static ew_status find_moments(ew_task *t, dealing *d) {
    const ew_histories *h = d->spec->histories;
    size_t events = 0, count = 0;
    uint64_t *keys;
    for (size_t i = 0; i < d->spec->user_count; i++)
        events += ew_history_length(h, d->spec->users[i]);
    size_t step = events / SAMPLED_TIMES + 1, skip = 0;
    EW_NEW(t, keys, 2 * (events / step + 1));
    for (size_t i = 0; i < d->spec->user_count; i++) {
        ew_node u = d->spec->users[i];
        for (; skip < ew_history_length(h, u); skip += step)
            keys[count++] = ew_key_of_f64(h->times[h->offsets[u] + skip]);
        skip -= ew_history_length(h, u);
    }
    ew_sort_u64(keys, count, keys + count);
    size_t first = count;
    for (ew_event_part part = EW_TESTING_PART; part > EW_EARLY_PART; part--) {
        first -=
            EW_MIN(first, (size_t)ceil((part == EW_TESTING_PART ? d->spec->test : CHOOSING_SHARE) * (double)count));
        while (first > 0 && first < count && keys[first - 1] == keys[first])
            first--;
        d->moments[part] = first < count ? ew_f64_of_key(keys[first]) : INFINITY;
    }
    ew_free(t, keys);
    return EW_OK;
}

/* `place` runs from 0, for the first to be held out, to 1. */
static uint8_t part_at(const dealing *d, double place) {
    return (place < d->spec->test + CHOOSING_SHARE) + (place < d->spec->test);
}

static double draw(const dealing *d, ew_node u, ew_node v) {
    ew_random r = ew_random_stream(d->spec->seed, (uint64_t)EW_MIN(u, v) << 32 | EW_MAX(u, v));
    return ew_random_unit(&r);
}

/* A user's share of latest events is rounded up or down at random, and never takes in the earliest. */
static void deal_events(void *context, ew_piece piece) {
    const dealing *d = context;
    const ew_histories *h = d->spec->histories;
    for (size_t i = piece.begin; i < piece.end; i++) {
        ew_node u = d->spec->users[i];
        double rounding = draw(d, u, u), length = (double)ew_history_length(h, u);
        uint32_t oldest = 0;
        for (uint64_t e = h->offsets[u]; d->kind == EW_BY_LATEST && e < h->offsets[u + 1]; e++)
            oldest = EW_MAX(oldest, h->ages[e]);
        for (uint64_t e = h->offsets[u]; e < h->offsets[u + 1]; e++)
            if (d->kind == EW_BY_MOMENT)
                d->parts[e] =
                    (h->times[e] >= d->moments[EW_CHOOSING_PART]) + (h->times[e] >= d->moments[EW_TESTING_PART]);
            else if (d->kind == EW_BY_LATEST)
                d->parts[e] = h->ages[e] == oldest ? EW_EARLY_PART : part_at(d, (h->ages[e] + rounding) / length);
            else
                d->parts[e] = part_at(d, draw(d, u, h->node_of[h->items[e]]));
    }
}

/* An edge goes into the later of the parts that its two ends gave it. */
static void match_ends(void *context, ew_piece piece) {
    const dealing *d = context;
    const ew_histories *h = d->spec->histories;
    for (size_t i = piece.begin; i < piece.end; i++) {
        ew_node u = d->spec->users[i];
        for (uint64_t e = h->offsets[u]; e < h->offsets[u + 1]; e++) {
            bool repeat = e > h->offsets[u] && h->items[e] == h->items[e - 1];
            d->matched[e] =
                repeat ? d->matched[e - 1] : ew_first_part(h, d->parts, h->node_of[h->items[e]], h->item_of[u]);
        }
        for (uint64_t e = h->offsets[u]; e < h->offsets[u + 1]; e++)
            d->matched[e] = EW_MAX(d->matched[e], d->parts[e]);
    }
}

static void mark_judged(void *context, ew_piece piece) {
    const dealing *d = context;
    for (size_t i = piece.begin; i < piece.end; i++) {
        size_t counts[EW_ALL_PARTS], before = 0;
        ew_count_new_items(d->spec->histories, d->parts, d->spec->users[i], counts);
        d->can_judge[i] = 0;
        for (ew_event_part part = 0; part < EW_ALL_PARTS; before += counts[part++])
            d->can_judge[i] |= (before && counts[part]) << part;
    }
}

static size_t count_judged(const dealing *d, ew_event_part part) {
    size_t count = 0;
    for (size_t i = 0; i < d->spec->user_count; i++)
        count += d->can_judge[i] >> part & 1;
    return count;
}

static ew_status deal(ew_task *t, dealing *d, bool *enough) {
    const ew_event_split *spec = d->spec;
    ew_pieces pieces = ew_pieces_of(spec->user_count, USERS_A_PIECE);
    if (d->kind == EW_BY_MOMENT)
        EW_TRY(find_moments(t, d));
    EW_TRY(ew_for(t, pieces, deal_events, d));
    if (d->kind == EW_BY_LATEST && spec->symmetric) {
        EW_TRY(ew_for(t, pieces, match_ends, d));
        EW_SWAP(d->parts, d->matched);
    }
    EW_TRY(ew_for(t, pieces, mark_judged, d));
    size_t wanted = EW_MIN(ENOUGH_USERS, spec->user_count / ENOUGH_SHARE + 1);
    if (d->kind == EW_BY_LATEST) /* chance would do better only where most of a user's events have one time */
        wanted = wanted / ENOUGH_SHARE + 1;
    *enough =
        count_judged(d, EW_CHOOSING_PART) >= wanted && (spec->test == 0 || count_judged(d, EW_TESTING_PART) >= wanted);
    return EW_OK;
}

/* Each user is taken with the chance that leaves the right number in the end. */
static ew_status sample_judged(ew_task *t, const dealing *d, ew_event_part part, size_t most, ew_judged_users *judged) {
    ew_random r = ew_random_stream(~d->spec->seed, part);
    size_t left = count_judged(d, part), count = EW_MIN(left, most);
    ew_node *users;
    EW_NEW(t, users, count);
    *judged = (ew_judged_users){users};
    for (size_t i = 0; judged->count < count; i++)
        if (d->can_judge[i] >> part & 1 && ew_random_below(&r, left--) < count - judged->count)
            users[judged->count++] = d->spec->users[i];
    return EW_OK;
}

ew_status ew_hold_out_events(ew_task *t, const ew_event_split *spec, ew_event_parts *holdout) {
    const ew_histories *h = spec->histories;
    size_t events = spec->user_count ? h->offsets[spec->users[spec->user_count - 1] + 1] : 0;
    dealing d = {spec, h->times && events ? EW_BY_MOMENT : EW_AT_RANDOM};
    EW_NEW(t, d.parts, events);
    EW_NEW(t, d.matched, spec->symmetric && h->times ? events : 0);
    EW_NEW(t, d.can_judge, spec->user_count);
    for (bool enough;; d.kind++) {
        EW_TRY(deal(t, &d, &enough));
        if (enough || d.kind == EW_AT_RANDOM)
            break;
    }
    *holdout = (ew_event_parts){d.kind, d.parts};
    EW_TRY(sample_judged(t, &d, EW_CHOOSING_PART, MOST_TO_CHOOSE_BY, &holdout->judged[EW_CHOOSING_PART]));
    EW_TRY(sample_judged(t, &d, EW_TESTING_PART, MOST_TO_TEST_BY, &holdout->judged[EW_TESTING_PART]));
    ew_free(t, d.matched);
    ew_free(t, d.can_judge);
    return EW_OK;
}
