#include "core/learn/ensemble/holdout.h"

#include <assert.h>

#include "core/base/random.h"
#include "core/base/sort.h"

enum { MAX_HELD_ROWS = 50000, MAX_HELD_SCORES = 2000000 }; /* of the validation rows, and of each fold */

/* So many rows, of which so many lie outside the largest class. */
typedef struct {
    size_t rows, rare;
} quota;

static const quota ENOUGH_VALIDATION = {100, 10}, ENOUGH_IN_FOLDS = {2000, 100};

static bool has_one_class_a_row(const ew_labels *y) {
    return y && y->classes > 0 && !y->multilabel;
}

ew_status ew_sample_rows(ew_task *t, ew_row_list rows, const ew_labels *classes, size_t max_rows, uint64_t seed,
                         ew_row_list *sample) {
    *sample = rows;
    if (rows.count <= max_rows)
        return EW_OK;
    EW_NEW(t, sample->items, max_rows);
    sample->count = max_rows;
    ew_scope scope = ew_scope_open(t);
    ew_keyed *order, *scratch;
    EW_NEW(t, order, rows.count);
    EW_NEW(t, scratch, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        order[i] = (ew_keyed){ew_subseed(seed, rows.items[i]), {rows.items[i]}};
    ew_sort_keyed(order, rows.count, scratch);
    if (has_one_class_a_row(classes)) {
        size_t *turns;
        EW_NEW(t, turns, classes->classes);
        for (size_t i = 0; i < rows.count; i++)
            order[i].key = turns[ew_label_of(classes, order[i].index)]++;
        ew_sort_keyed(order, rows.count, scratch);
    }
    for (size_t i = 0; i < max_rows; i++)
        sample->items[i] = (uint32_t)order[i].index;
    ew_sort_u32(sample->items, max_rows, (uint32_t *)scratch);
    ew_scope_close(t, scope);
    return ew_check(t);
}

static ew_status meets(ew_task *t, const ew_labels *y, ew_row_list rows, quota wanted, bool *met) {
    size_t *sizes, largest = 0;
    *met = rows.count >= wanted.rows;
    if (!has_one_class_a_row(y))
        return EW_OK;
    EW_TRY(ew_count_classes(t, y, rows, &sizes));
    for (uint32_t c = 0; c < y->classes; c++)
        largest = EW_MAX(largest, sizes[c]);
    *met &= rows.count - largest >= wanted.rare;
    ew_free(t, sizes);
    return EW_OK;
}

static size_t max_held_rows(const ew_examples *e) {
    return EW_MIN(MAX_HELD_ROWS, MAX_HELD_SCORES / ew_output_count(e) + 1);
}

static void append(ew_row_list *list, ew_row_list more) {
    for (size_t i = 0; i < more.count; i++)
        list->items[list->count++] = more.items[i];
}

static ew_status leave_out_fold(ew_task *t, const ew_examples *e, const uint8_t *fold, uint64_t seed,
                                ew_holdout *plan) {
    ew_holdout_fit *fit = &plan->fits[plan->count];
    ew_row_list whole = {0};
    EW_NEW(t, whole.items, e->train.count);
    EW_NEW(t, fit->train.items, e->train.count);
    for (size_t i = 0; i < e->train.count; i++) {
        ew_row_list *side = fold[e->train.items[i]] == plan->count ? &whole : &fit->train;
        side->items[side->count++] = e->train.items[i];
    }
    EW_TRY(ew_sample_rows(t, whole, NULL, max_held_rows(e), seed, &fit->fold));
    EW_NEW(t, fit->stop.items, fit->fold.count + plan->val.count);
    append(&fit->stop, fit->fold);
    append(&fit->stop, plan->val);
    append(&plan->held, fit->fold);
    plan->count++;
    return EW_OK;
}

ew_status ew_plan_holdout(ew_task *t, const ew_examples *e, const uint8_t *fold, uint64_t seed, ew_holdout *plan) {
    assert(e->train.count > 0);
    bool enough;
    *plan = (ew_holdout){.fits = {{.train = e->train}}, .count = 1};
    EW_TRY(ew_sample_rows(t, e->val, NULL, max_held_rows(e), seed, &plan->val));
    EW_TRY(meets(t, &e->labels, plan->val, ENOUGH_VALIDATION, &enough));
    if (ew_too_few_to_hold_out(e)) {
        plan->val.count = 0;
        return EW_OK;
    }
    if (enough) {
        plan->held = plan->fits[0].stop = plan->val;
        return EW_OK;
    }
    *plan = (ew_holdout){.val = plan->val};
    EW_NEW(t, plan->held.items, e->train.count + plan->val.count);
    while (plan->count < EW_LABEL_FOLDS && !enough) {
        EW_TRY(leave_out_fold(t, e, fold, seed, plan));
        EW_TRY(meets(t, &e->labels, plan->held, ENOUGH_IN_FOLDS, &enough));
    }
    append(&plan->held, plan->val);
    return EW_OK;
}

static void add_scores(ew_row_list rows, const ew_matrix *scores, const float *base, float share, float *sums) {
    for (size_t i = 0; i < rows.count; i++)
        for (size_t c = 0; c < scores->columns; c++)
            *sums++ += share * (ew_matrix_row(scores, rows.items[i])[c] - base[c]);
}

void ew_add_held_scores(const ew_holdout *plan, unsigned fit, const ew_matrix *scores, const float *base, float *held) {
    size_t first = 0, first_val = plan->held.count - plan->val.count;
    for (unsigned i = 0; i < fit; i++)
        first += plan->fits[i].fold.count;
    add_scores(plan->fits[fit].fold, scores, base, 1, held + first * scores->columns);
    add_scores(plan->val, scores, base, 1 / (float)plan->count, held + first_val * scores->columns);
}
