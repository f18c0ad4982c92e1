/* Joins the catalog to the task of classification, so that an entry supplies only its model:
 *
 *     run:    ew_classifier_read_labels(); fit a model to c.task.examples; ew_classifier_report() with every node's
 * logits apply:  ew_arg_answered(); ew_features_replay(); ew_classifier_answer() with those nodes' logits
 *
 * In apply(), in->spec and in->graph are the view that the model was trained with, of the graph it is applied to. */
#pragma once

#include "core/catalog/feature_list.h"
#include "core/catalog/supervised.h"
#include "core/learn/tasks/classification.h"

/* clang-format off */
#define EW_CLASS_PARAMS                                                                                                \
    {"class_weight", EW_PARAM_TEXT, "`balanced` makes a rare class count as much in training as a common one.",        \
     .default_value = "none", .choices = "none|balanced"},                                                             \
    {"positive", EW_PARAM_TEXT, "With two classes, the one that `score` is about. The default is the rarer."}

#define EW_CLASSIFIER_PARAMS                                                                                           \
    EW_FEATURE_PARAMS,                                                                                                 \
    EW_LABEL_PARAM,                                                                                                    \
    {"multilabel", EW_PARAM_BOOL,                                                                                      \
     "Whether `a|b` is two labels, or the name of one class. By default it is two, with a note."},                     \
    {"unlabeled", EW_PARAM_TEXT,                                                                                       \
     "`negative` is for when only the positives are known: every node with an empty label then counts as negative.",   \
     .default_value = "unknown", .choices = "unknown|negative"},                                                       \
    EW_SPLIT_PARAMS,                                                                                                   \
    EW_CLASS_PARAMS

#define EW_CLASSIFIER_COLUMNS                                                                                          \
    {"label", "text", "What the node is known to be, in the type of the label column."},                               \
    {"split", "text", "`train`, `val` or `test`; null for a node that is in none."},                                   \
    {"prediction", "text", "The likeliest class. With several labels, also any other above one half, as `a|b`."},      \
    {"probability", "number", "Of that prediction."},                                                                  \
    {"score", "number", "With two classes: the probability of `positive`."}

#define EW_CLASSIFIER_METRICS                                                                                          \
    {"accuracy", "object", "The share of rows predicted exactly. Like every score, it is `{train, val, test}`."},      \
    {"micro_f1", "object", "F1 over all labels together."},                                                            \
    {"macro_f1", "object", "The mean of each class's F1."},                                                            \
    {"micro_f1_at_k", "object", "Micro F1 when each node is given as many of its likeliest labels as it truly has."},  \
    {"macro_f1_at_k", "object", "Macro F1, likewise."},                                                                \
    {"auc", "object", "With two classes: the area under the ROC curve of `score`."},                                   \
    {"average_precision", "object", "With two classes: the mean precision at which positives are found."},             \
    {"majority_baseline", "number", "The test accuracy of always answering the commonest training class."},            \
    EW_UNCERTAINTY_METRICS,                                                                                            \
    {"positives", "object", "With two classes: how many of the rows in `counts` are `positive`."},                     \
    {"classes", "list", "The classes, in the order of `confusion`."},                                                  \
    {"confusion", "list", "With one label a row: test rows counted by true class (rows) and prediction (columns)."}
/* clang-format on */

typedef struct {
    ew_classification task;
} ew_classifier;

/* How the parameter `multilabel` says to read a cell such as `a|b`. */
ew_bar_rule ew_bar_rule_of(const ew_input *in);

/* Opens the task as the parameters say, on nodes or on members as the entry's rows are. An entry without the parameter
 * `train` trains on every labelled row, unless a column splits them. */
ew_status ew_classifier_read_labels(ew_task *t, const ew_input *in, ew_classification *c);

/* Records the task's positive class, if it has one, as the parameter `positive`. */
ew_status ew_record_positive(ew_task *t, const ew_input *in, const ew_classification *c);

/* Finishes the task, and puts its report in the summary. */
ew_status ew_classifier_report(ew_task *t, const ew_classifier *c, const ew_matrix *logits, ew_result *out);

/* Adds `classes` to the summary, and `confusion` unless that is NULL. */
ew_status ew_summarize_classes(ew_task *t, const ew_classification *c, const uint64_t *confusion, ew_result *out);

/* Gives an empty result the rows of the listed nodes (NULL for all), and the same columns as in training. `logits`
 * has a row for each of them. */
ew_status ew_classifier_answer(ew_task *t, const ew_input *in, const ew_result *model, const ew_node *nodes,
                               const ew_matrix *logits, ew_result *out);
