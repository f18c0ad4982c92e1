/* The classes that a model chooses among, and the result columns that follow from its choice. Training and `predict`
 * both come here, so they cannot differ. */
#pragma once

#include "core/learn/labels/labels.h"
#include "core/learn/model/model.h"
#include "core/table/table.h"

typedef struct {
    ew_strings names; /* one for each of the model's outputs */
    bool multilabel;
    uint32_t positive;  /* the class that `score` is about; EW_NONE unless a row has one of two */
    ew_type label_type; /* of the column that was learned */
} ew_classes;

/* The name of a class is a label's text without the spaces around it. */
static inline ew_text ew_class_name_in(ew_text label) {
    for (; label.length && label.bytes[0] == ' '; label.length--)
        label.bytes++;
    while (label.length && label.bytes[label.length - 1] == ' ')
        label.length--;
    return label;
}

/* They are kept in the submodel "classes". */
ew_status ew_classes_save(ew_task *t, const ew_classes *classes, ew_model m);
ew_status ew_classes_load(ew_task *t, ew_model m, ew_classes *classes);

static inline bool ew_model_has_classes(ew_model m) {
    return ew_model_has(m, "classes/names");
}

static inline bool ew_model_has_positive_class(ew_model m) {
    return ew_model_has(m, "classes/positive");
}

/* Adds the column `prediction`, in the type of the label so that a client can compare the two. */
ew_status ew_add_prediction_column(ew_task *t, const ew_classes *classes, const ew_labels *predicted, ew_table *table);

/* A logit for each class, from an estimator's raw scores. Two classes have one of those, which is the logit of the
 * second against the first. */
ew_status ew_logits_of_scores(ew_task *t, const ew_matrix *scores, ew_matrix *logits);

typedef struct {
    const ew_matrix *logits; /* a model's outputs before softmax, or if multilabel before the logistic function */
    ew_labels labels;
    double *score; /* the probability of the positive class; NULL if there is none */
} ew_predictions;

/* Decides each row's classes, and adds the columns `prediction`, `probability` and, with a positive class, `score`.
 * Errors: EW_UNDEFINED if a logit is not finite. */
ew_status ew_predict_classes(ew_task *t, const ew_classes *classes, const ew_matrix *logits, ew_table *table,
                             ew_predictions *predictions);
