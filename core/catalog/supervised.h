/* What the tasks that learn a column share in the catalog: the parameters for the label and the split, the form of
 * their figures, and the first columns of an answer. */
#pragma once

#include "core/catalog/args.h"
#include "core/learn/labels/intervals.h"

/* clang-format off */
#define EW_LABEL_PARAM                                                                                                 \
    {"label", EW_PARAM_NODE_COLUMN,                                                                                    \
     "The node column to learn; an empty cell is unknown. The default is `label`, but on a collection it must be "     \
     "named."}

#define EW_SPLIT_PARAMS                                                                                                \
    {"split", EW_PARAM_NODE_COLUMN,                                                                                    \
     "A node column of `train`, `val` and `test`. Without one, or with `none`, labelled nodes are split at random.",   \
     .default_value = "split"},                                                                                        \
    {"train", EW_PARAM_NUMBER, "The share that a random split trains on. The rest is halved into `val` and `test`.",   \
     .default_value = "0.6", .range = "(0, 1]"}

#define EW_UNCERTAINTY_METRICS                                                                                         \
    {"counts", "object", "How many labelled rows the figures rest on, by split."},                                     \
    {"intervals", "object", "For each test figure, by name, its 95% interval as `[low, high]`."}
/* clang-format on */

/* The column of `table` that the parameter `label` names. `noun` is "node" or "member". */
ew_status ew_find_label(ew_task *t, const ew_input *in, const ew_table *table, const char *noun,
                        const ew_column **label);

/* Whether a job with these parameters has unlabeled=negative. */
bool ew_takes_unlabeled_as_negative(const json_t *params);

/* The node column that a trained model learned, as it reads that on in->dataset; NULL if there is none. With
 * unlabeled=negative, its empty cells hold the negative class. */
ew_status ew_learned_label(ew_task *t, const ew_input *in, const ew_result *trained, const ew_column **label);

/* For a task that has split its nodes at random: says so if the edges have times. */
ew_status ew_note_hindsight(ew_task *t, const ew_input *in);

/* These set summary[name][role], for EW_TRAIN, EW_VAL or EW_TEST. Only a test figure's interval is shown. */
ew_status ew_summarize_count(ew_task *t, ew_result *out, const char *name, int role, size_t count);
ew_status ew_summarize_figure(ew_task *t, ew_result *out, const char *name, int role, double figure,
                              ew_interval interval);

/* Sets summary.intervals[name], which is null if there were too few rows. */
ew_status ew_summarize_interval(ew_task *t, ew_result *out, const char *name, ew_interval interval);

/* Gives an empty result the column `node`, and a row for each listed node (NULL for all). */
ew_status ew_start_node_rows(ew_task *t, const ew_input *in, const ew_node *nodes, size_t count, ew_result *out);

/* The same, and the columns `label` and `split` as far as they are known to this graph and to the model. */
ew_status ew_start_answer(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes, size_t count,
                          ew_result *out);
