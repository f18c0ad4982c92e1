/* RP3β (Paudel, Christoffel, Newell and Bernstein 2016, "Updatable, Accurate, Diverse, and Scalable Recommendations for
 * Interactive Applications"): the chance that a walk from a user's items, through another user, ends at an item, over
 * that item's degree to the power β. From the item i to j that is Σ_u x_ui x_uj / (d_i d_u d_j^β), where degrees add up
 * the values.
 *
 * Each item keeps its 200 best others, or 100 on a graph of millions of edges. A walk through a user with more than
 * 1,000 items goes on to an even sample. Cost: the sum of the users' degrees squared, or of 1,000 times those. */
#include <float.h>

#include "core/recommend/method.h"

enum {
    MOST_KEPT = 200,
    MANY_ENTRIES = 2000000,
    MOST_FOLLOWED = 1000,
    ITEMS_A_TERM = 32, /* so many sums can be scanned and cleared in the time that it takes to list one */
    CACHE_LINE_ENTRIES = 16,
};

static size_t kept_by_each(const ew_interactions *x) {
    return EW_MIN(x->by_item.rows, x->by_user.offsets[x->by_user.rows] < MANY_ENTRIES ? MOST_KEPT : MOST_KEPT / 2);
}

static ew_recommender_cost cost(const ew_interactions *x) {
    double steps = 0;
    for (size_t u = 0; u < x->by_user.rows; u++) {
        size_t degree = ew_sparse_row_length(&x->by_user, u);
        steps += (double)(degree * EW_MIN(degree, MOST_FOLLOWED));
    }
    double kept = EW_MIN(steps, (double)x->by_item.rows * (double)kept_by_each(x));
    return (ew_recommender_cost){kept * (sizeof(float) + sizeof(uint32_t)), steps + 150 * kept};
}

/* Sums of positive terms over the items. If there are few terms, the items that they reach are listed. */
typedef struct {
    float *sums;
    uint32_t *reached; /* [items / ITEMS_A_TERM + 1] */
    size_t items, count;
    bool lists;
} tally;

/* Begins a sum of at most these rows of `a`. */
static void tally_begin(tally *to, const ew_sparse *a, const uint32_t *rows, size_t count) {
    size_t terms = 0, most = to->items / ITEMS_A_TERM;
    for (size_t i = 0; i < count && terms <= most; i++)
        terms += ew_sparse_row_length(a, rows[i]);
    to->lists = terms <= most;
}

static inline void tally_add(tally *to, const ew_sparse *a, size_t row, size_t skip, size_t step, float times) {
    const uint32_t *items = a->indices + a->offsets[row];
    const float *values = a->values + a->offsets[row];
    float *sums = to->sums;
    size_t length = ew_sparse_row_length(a, row);
    for (size_t e = skip; to->lists && e < length; e += step) {
        to->reached[to->count] = items[e];
        to->count += sums[items[e]] == 0 && times * values[e] > 0;
    }
#pragma GCC unroll 4
    for (size_t e = skip; e < length; e += step)
        sums[items[e]] += times * values[e];
}

static ew_status tally_offer(ew_task *t, const tally *from, ew_shortlist *list) {
    list->floor = FLT_TRUE_MIN;
    if (!from->lists)
        return ew_shortlist_scan(t, list, from->sums, from->items, NULL, 0);
    for (const uint32_t *item = from->reached; item < from->reached + from->count; item++)
        if (from->sums[*item] >= list->floor)
            EW_TRY(ew_shortlist_consider(t, list, *item, from->sums[*item]));
    return EW_OK;
}

static void tally_clear(tally *to) {
    if (!to->lists)
        memset(to->sums, 0, to->items * sizeof *to->sums);
    while (to->count > 0)
        to->sums[to->reached[--to->count]] = 0;
}

/* Rows are read in no order, so the start of one that is soon needed is fetched, and the place of a later one. */
__attribute__((always_inline)) static inline void fetch_rows(const ew_sparse *a, const uint32_t *rows, size_t left) {
    uint64_t soon = a->offsets[rows[EW_MIN(2, left - 1)]];
    __builtin_prefetch(a->offsets + rows[EW_MIN(6, left - 1)]);
#pragma GCC unroll 4
    for (size_t line = 0; line < 4; line++) {
        __builtin_prefetch(a->indices + soon + line * CACHE_LINE_ENTRIES);
        __builtin_prefetch(a->values + soon + line * CACHE_LINE_ENTRIES);
    }
}

typedef struct {
    ew_task *task;
    const ew_interactions *x;
    ew_sparse onward; /* x_uj / (d_u d_j^β) */
    float *item_degrees;
    tally *tallies;    /* for each slot */
    uint64_t *offsets; /* of the room for each item's row */
    uint32_t *counts, *indices;
    float *values;
} fitting;

static ew_status walk_from(const fitting *f, uint32_t item, tally walks) {
    const ew_sparse *by_item = &f->x->by_item;
    const ew_shelf shelf = {(uint32_t)by_item->rows, f->x->holders};
    const uint32_t *users = by_item->indices + by_item->offsets[item];
    size_t count = ew_sparse_row_length(by_item, item);
    ew_shortlist best = {&shelf, {&item, 1}, .best = {kept_by_each(f->x)}};
    tally_begin(&walks, &f->onward, users, count);
    for (size_t i = 0; i < count; i++) {
        size_t step = (ew_sparse_row_length(&f->onward, users[i]) + MOST_FOLLOWED - 1) / MOST_FOLLOWED;
        fetch_rows(&f->onward, users + i, count - i);
        tally_add(&walks, &f->onward, users[i], step > 1 ? (item + users[i]) % step : 0, step,
                  (float)step * by_item->values[by_item->offsets[item] + i] / f->item_degrees[item]);
    }
    EW_TRY(tally_offer(f->task, &walks, &best));
    tally_clear(&walks);
    return ew_shortlist_close(f->task, &best, f->indices + f->offsets[item], f->values + f->offsets[item],
                              &f->counts[item]);
}

static void walk_from_items(void *context, ew_piece piece) {
    const fitting *f = context;
    for (uint32_t item = (uint32_t)piece.begin; item < piece.end; item++)
        if (ew_check(f->task) != EW_OK || walk_from(f, item, f->tallies[piece.slot]) != EW_OK)
            break;
}

static ew_status sum_rows(ew_task *t, const ew_sparse *a, float **sums) {
    EW_NEW(t, *sums, a->rows);
    for (size_t row = 0; row < a->rows; row++) {
        double sum = 0;
        for (uint64_t e = a->offsets[row]; e < a->offsets[row + 1]; e++)
            sum += a->values[e];
        (*sums)[row] = (float)sum;
    }
    return ew_check(t);
}

/* An item has no more others than its users have items. */
static ew_status make_room(ew_task *t, fitting *f) {
    const ew_sparse *by_item = &f->x->by_item;
    EW_NEW(t, f->offsets, by_item->rows + 1);
    for (size_t item = 0; item < by_item->rows; item++) {
        size_t others = 0;
        for (uint64_t e = by_item->offsets[item]; e < by_item->offsets[item + 1] && others < MOST_KEPT; e++)
            others += ew_sparse_row_length(&f->x->by_user, by_item->indices[e]) - 1;
        f->offsets[item + 1] = f->offsets[item] + EW_MIN(others, kept_by_each(f->x));
    }
    EW_NEW(t, f->indices, f->offsets[by_item->rows]);
    EW_NEW(t, f->values, f->offsets[by_item->rows]);
    return EW_OK;
}

static ew_status weigh_last_steps(ew_task *t, fitting *f, float beta) {
    const ew_sparse *x = &f->x->by_user;
    float *user_degrees, *discounts;
    f->onward = *x;
    EW_TRY(sum_rows(t, x, &user_degrees));
    EW_TRY(sum_rows(t, &f->x->by_item, &f->item_degrees));
    EW_NEW(t, discounts, x->columns);
    EW_NEW(t, f->onward.values, x->offsets[x->rows]);
    for (size_t item = 0; item < x->columns; item++)
        discounts[item] = powf(f->item_degrees[item], -beta);
    for (size_t u = 0; u < x->rows; u++)
        for (uint64_t e = x->offsets[u]; e < x->offsets[u + 1]; e++)
            f->onward.values[e] = x->values[e] * discounts[x->indices[e]] / user_degrees[u];
    return EW_OK;
}

static ew_status fit(ew_task *t, const ew_recommender_fit *request, ew_model m) {
    size_t items = request->x->by_item.rows, kept = 0;
    ew_pieces pieces = ew_pieces_of_rows(request->x->by_item.offsets, items, 1 << 12);
    fitting f = {t, request->x};
    EW_TRY(make_room(t, &f));
    ew_scope scope = ew_scope_open(t);
    EW_TRY(weigh_last_steps(t, &f, (float)request->setting));
    EW_NEW(t, f.counts, items);
    EW_NEW(t, f.tallies, ew_slots(t, pieces));
    for (unsigned slot = 0; slot < ew_slots(t, pieces); slot++) {
        EW_NEW(t, f.tallies[slot].sums, items);
        EW_NEW(t, f.tallies[slot].reached, items / ITEMS_A_TERM + 1);
        f.tallies[slot].items = items;
    }
    EW_TRY(ew_for_progress(t, pieces, walk_from_items, &f));
    for (size_t item = 0; item < items; kept += f.counts[item++]) {
        memmove(f.indices + kept, f.indices + f.offsets[item], f.counts[item] * sizeof *f.indices);
        memmove(f.values + kept, f.values + f.offsets[item], f.counts[item] * sizeof *f.values);
        f.offsets[item] = kept;
    }
    f.offsets[items] = kept;
    ew_scope_close(t, scope);
    return ew_sparse_save(t, &(ew_sparse){items, items, f.offsets, f.indices, f.values}, ew_submodel(m, "walks"));
}

/* Items that no walk reaches score 0. */
static ew_status rank(ew_task *t, ew_model m, const ew_sparse *profiles, ew_shortlist *lists, float *zeros) {
    ew_sparse walks = {profiles->columns, profiles->columns};
    tally scores = {zeros, .items = profiles->columns};
    EW_TRY(ew_sparse_load(t, ew_submodel(m, "walks"), &walks));
    EW_NEW(t, scores.reached, scores.items / ITEMS_A_TERM + 1);
    for (size_t u = 0; u < profiles->rows; u++) {
        uint64_t first = profiles->offsets[u], end = profiles->offsets[u + 1];
        tally_begin(&scores, &walks, profiles->indices + first, end - first);
        for (uint64_t e = first; e < end; e++) {
            fetch_rows(&walks, profiles->indices + e, end - e);
            tally_add(&scores, &walks, profiles->indices[e], 0, 1, profiles->values[e]);
        }
        EW_TRY(tally_offer(t, &scores, &lists[u]));
        EW_TRY(ew_shortlist_fill(t, &lists[u], 0, zeros));
        tally_clear(&scores);
    }
    return EW_OK;
}

const ew_recommender_method ew_rp3 = {
    .name = "rp3",
    .setting_name = "beta",
    .settings = {0, 0.15, 0.3, 0.45, 0.6, 0.8},
    .setting_count = 6,
    .usual_setting = 2,
    .cost = cost,
    .fit = fit,
    .rank = rank,
    .needs_zeros = true,
};
