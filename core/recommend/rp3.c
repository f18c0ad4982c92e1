/* RP3β (Paudel, Christoffel, Newell and Bernstein 2016, "Updatable, Accurate, Diverse, and Scalable Recommendations for
 * Interactive Applications"): the chance that a walk from a user's items, through another user, ends at an item, over
 * that item's degree to the power β. From the item i to j that is Σ_u x_ui x_uj / (d_i d_u d_j^β), where degrees add up
 * the values.
 *
 * Each item keeps its 200 best others. A walk through a user with more than 1,000 items goes on to an even sample.
 * Cost: the sum of the users' degrees squared, or of 1,000 times those. */
#include "core/recommend/method.h"

enum { KEPT = 200, MOST_FOLLOWED = 1000 };

static ew_recommender_cost cost(const ew_interactions *x) {
    double steps = 0;
    for (size_t u = 0; u < x->by_user.rows; u++) {
        size_t degree = ew_sparse_row_length(&x->by_user, u);
        steps += (double)(degree * EW_MIN(degree, MOST_FOLLOWED));
    }
    double kept = EW_MIN(steps, (double)x->by_item.rows * (double)EW_MIN(KEPT, x->by_item.rows));
    return (ew_recommender_cost){kept * (sizeof(float) + sizeof(uint32_t)), 2 * steps + 200 * kept};
}

/* Sums over the items, and the list of those that are not 0. Every term is positive. */
typedef struct {
    float *sums;
    uint32_t *reached;
    size_t count;
} tally;

static inline void add_row(tally *to, const ew_sparse *a, size_t row, size_t skip, size_t step, float times) {
    size_t count = to->count;
    for (uint64_t e = a->offsets[row] + skip, end = a->offsets[row + 1]; e < end; e += step) {
        uint32_t item = a->indices[e];
        float before = to->sums[item];
        to->reached[count] = item;
        count += before == 0;
        to->sums[item] = before + EW_MAX(times * a->values[e], 1e-30F);
    }
    to->count = count;
}

typedef struct {
    ew_task *task;
    const ew_interactions *x;
    float *user_degrees, *item_degrees, *discounts;
    tally *tallies;    /* for each slot */
    uint64_t *offsets; /* of the room for each item's row */
    uint32_t *counts, *indices;
    float *values;
} fitting;

static ew_status keep_best(const fitting *f, size_t item, tally *walks, ew_top_k *best) {
    const ew_keyed *sorted;
    size_t count;
    for (size_t i = 0; i < walks->count; i++) {
        uint32_t other = walks->reached[i];
        ew_keyed entry = {~ew_key_of_f64(walks->sums[other] * f->discounts[other]), {other}};
        walks->sums[other] = 0;
        if (other != item)
            EW_TRY(ew_top_k_offer(f->task, best, entry));
    }
    walks->count = 0;
    EW_TRY(ew_top_k_drain(f->task, best, &sorted, &count));
    for (size_t i = 0; i < count; i++) {
        f->indices[f->offsets[item] + i] = (uint32_t)sorted[i].index;
        f->values[f->offsets[item] + i] = (float)ew_f64_of_key(~sorted[i].key) / f->item_degrees[item];
    }
    f->counts[item] = (uint32_t)count;
    return EW_OK;
}

static void walk_from_items(void *context, ew_piece piece) {
    const fitting *f = context;
    const ew_sparse *by_item = &f->x->by_item, *by_user = &f->x->by_user;
    tally walks = f->tallies[piece.slot];
    ew_top_k best = {KEPT};
    for (size_t item = piece.begin; item < piece.end; item++) {
        for (uint64_t e = by_item->offsets[item], end = by_item->offsets[item + 1]; e < end; e++) {
            uint32_t u = by_item->indices[e];
            size_t step = (ew_sparse_row_length(by_user, u) + MOST_FOLLOWED - 1) / MOST_FOLLOWED;
            uint64_t soon = by_user->offsets[by_item->indices[EW_MIN(e + 2, end - 1)]];
            __builtin_prefetch(by_user->offsets + by_item->indices[EW_MIN(e + 6, end - 1)]);
            __builtin_prefetch(by_user->indices + soon);
            __builtin_prefetch(by_user->values + soon);
            add_row(&walks, by_user, u, step > 1 ? (item + u) % step : 0, step,
                    (float)step * by_item->values[e] / f->user_degrees[u]);
        }
        if (keep_best(f, item, &walks, &best) != EW_OK)
            break;
    }
    ew_top_k_free(f->task, &best);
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
        for (uint64_t e = by_item->offsets[item]; e < by_item->offsets[item + 1] && others < KEPT; e++)
            others += ew_sparse_row_length(&f->x->by_user, by_item->indices[e]) - 1;
        f->offsets[item + 1] = f->offsets[item] + EW_MIN(others, EW_MIN(KEPT, by_item->rows));
    }
    EW_NEW(t, f->indices, f->offsets[by_item->rows]);
    EW_NEW(t, f->values, f->offsets[by_item->rows]);
    return EW_OK;
}

static ew_status fit(ew_task *t, const ew_recommender_fit *request, ew_model m) {
    size_t items = request->x->by_item.rows, kept = 0;
    ew_pieces pieces = ew_pieces_of_rows(request->x->by_item.offsets, items, 1 << 12);
    fitting f = {t, request->x};
    EW_TRY(make_room(t, &f));
    ew_scope scope = ew_scope_open(t);
    EW_TRY(sum_rows(t, &f.x->by_user, &f.user_degrees));
    EW_TRY(sum_rows(t, &f.x->by_item, &f.item_degrees));
    EW_NEW(t, f.discounts, items);
    EW_NEW(t, f.counts, items);
    EW_NEW(t, f.tallies, ew_slots(t, pieces));
    for (unsigned slot = 0; slot < ew_slots(t, pieces); slot++) {
        EW_NEW(t, f.tallies[slot].sums, items);
        EW_NEW(t, f.tallies[slot].reached, items + 1);
    }
    for (size_t item = 0; item < items; item++)
        f.discounts[item] = powf(f.item_degrees[item], -(float)request->setting);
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
    tally scores = {zeros};
    size_t longest = 0;
    EW_TRY(ew_sparse_load(t, ew_submodel(m, "walks"), &walks));
    for (size_t u = 0; u < profiles->rows; u++)
        longest = EW_MAX(longest, ew_sparse_row_length(profiles, u));
    EW_NEW(t, scores.reached, EW_MIN(longest * KEPT, profiles->columns) + 1);
    for (size_t u = 0; u < profiles->rows; u++) {
        for (uint64_t e = profiles->offsets[u]; e < profiles->offsets[u + 1]; e++)
            add_row(&scores, &walks, profiles->indices[e], 0, 1, profiles->values[e]);
        for (const uint32_t *item = scores.reached; item < scores.reached + scores.count; item++)
            if (zeros[*item] >= lists[u].floor)
                EW_TRY(ew_shortlist_consider(t, &lists[u], *item, zeros[*item]));
        EW_TRY(ew_shortlist_fill(t, &lists[u], 0, zeros));
        while (scores.count > 0)
            zeros[scores.reached[--scores.count]] = 0;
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
