#include "core/learn/ensemble/example_sample.h"

#include "core/learn/ensemble/holdout.h"
#include "core/learn/estimators/loss.h"

enum { MAX_TRAINING_ROWS = 100000, MAX_VALIDATION_ROWS = 50000 };

ew_status ew_sample_examples(ew_task *t, const ew_examples *all, uint64_t seed, ew_example_sample *s) {
    ew_row_list train, val;
    uint32_t *class_of;
    float *base, *numbers = NULL;
    EW_TRY(ew_sample_rows(t, all->train, &all->labels, MAX_TRAINING_ROWS, seed, &train));
    EW_TRY(ew_sample_rows(t, all->val, NULL, MAX_VALIDATION_ROWS, seed, &val));
    *s = (ew_example_sample){.count = train.count + val.count};
    EW_NEW(t, s->rows, s->count);
    EW_NEW(t, s->roles, s->count);
    EW_NEW(t, class_of, s->count);
    if (all->numbers)
        EW_NEW(t, numbers, s->count);
    for (size_t i = 0; i < s->count; i++) {
        s->rows[i] = i < train.count ? train.items[i] : val.items[i - train.count];
        s->roles[i] = i < train.count ? EW_TRAIN : EW_VAL;
        if (numbers)
            numbers[i] = all->numbers[s->rows[i]];
        else
            class_of[i] = ew_label_of(&all->labels, s->rows[i]);
    }
    ew_examples *e = &s->examples;
    EW_TRY(ew_labels_from(t, class_of, s->count, EW_MAX(all->labels.classes, 1), &e->labels));
    EW_TRY(ew_rows_in_role(t, &e->labels, s->roles, EW_TRAIN, &e->train));
    EW_TRY(ew_rows_in_role(t, &e->labels, s->roles, EW_VAL, &e->val));
    if (numbers)
        *e = (ew_examples){{s->count}, e->train, e->val, .numbers = numbers};
    if (all->weights)
        return ew_balance_classes(t, e);
    EW_NEW(t, base, ew_output_count(all));
    e->base = base;
    return ew_base_scores(t, all, all->train, base);
}
