/* A bounded sample of a task's examples, for tasks that have too many rows to make the features of all at once. */
#pragma once

#include "core/learn/labels/labels.h"

/* Its rows are the training rows that were drawn and then the validation rows, each in their old order. */
typedef struct {
    size_t *rows, count; /* which of the task's rows each is */
    uint8_t *roles;
    ew_examples examples;
} ew_example_sample;

/* Rare classes are kept whole, and the examples' `base` makes up for that. A row has one class, or a number. */
ew_status ew_sample_examples(ew_task *t, const ew_examples *all, uint64_t seed, ew_example_sample *sample);
