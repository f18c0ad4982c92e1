#include "core/learn/tasks/classes.h"

#include <assert.h>
#include <math.h>

#include "core/base/parallel.h"
#include "core/learn/labels/metrics.h"
#include "core/learn/model/stored_table.h"
#include "core/table/parse.h"

enum { LOGITS_A_PIECE = 1 << 14 };

ew_status ew_classes_save(ew_task *t, const ew_classes *classes, ew_model m) {
    m = ew_submodel(m, "classes");
    EW_TRY(ew_model_put_strings(t, m, "names", classes->names));
    EW_TRY(ew_model_put_flag(t, m, "multilabel", classes->multilabel));
    if (classes->positive != EW_NONE)
        EW_TRY(ew_model_put_text(t, m, "positive", ew_string(&classes->names, classes->positive).bytes));
    return ew_column_type_save(t, classes->label_type, m, "label_type");
}

ew_status ew_classes_load(ew_task *t, ew_model m, ew_classes *classes) {
    const char *positive;
    m = ew_submodel(m, "classes");
    *classes = (ew_classes){.positive = EW_NONE};
    EW_TRY(ew_model_get_strings(t, m, "names", &classes->names));
    EW_TRY(ew_model_get_flag(t, m, "multilabel", &classes->multilabel));
    EW_TRY(ew_column_type_load(t, m, "label_type", &classes->label_type));
    if (classes->names.count < 2)
        return ew_model_damaged(t, m, "names", "has fewer than two classes");
    if (!ew_model_has(m, "positive"))
        return EW_OK;
    EW_TRY(ew_model_get_text(t, m, "positive", &positive));
    classes->positive = ew_strings_scan(&classes->names, ew_text_of(positive));
    return classes->positive != EW_NONE ? EW_OK : ew_model_damaged(t, m, "positive", "is none of the classes");
}

static const char *class_name(const ew_classes *classes, uint32_t number) {
    return ew_string(&classes->names, number).bytes;
}

/* Each row's classes, joined by '|'. */
static ew_status name_predictions(ew_task *t, const ew_classes *classes, const ew_labels *predicted,
                                  ew_column *column) {
    ew_dictionary names;
    ew_buffer joined = {0};
    uint32_t *codes;
    EW_TRY(ew_dictionary_over(t, &classes->names, &names));
    EW_NEW(t, codes, predicted->rows);
    for (size_t row = 0; row < predicted->rows; row++, joined.size = 0) {
        codes[row] = ew_label_of(predicted, row);
        if (ew_label_count(predicted, row) == 1)
            continue;
        for (uint32_t i = 0; i < ew_label_count(predicted, row); i++)
            EW_TRY(ew_buffer_printf(t, &joined, "%s%s", i ? "|" : "",
                                    class_name(classes, ew_labels_at(predicted, row)[i])));
        EW_TRY(ew_dictionary_add(t, &names, (ew_text){joined.data, joined.size}, &codes[row]));
    }
    *column = (ew_column){"prediction", EW_TEXT, .values = codes, .strings = names.strings};
    return EW_OK;
}

ew_status ew_add_prediction_column(ew_task *t, const ew_classes *classes, const ew_labels *predicted, ew_table *table) {
    ew_type type = classes->label_type;
    ew_column column;
    if (type != EW_BOOL && type != EW_I64 && type != EW_F64) {
        EW_TRY(name_predictions(t, classes, predicted, &column));
        return ew_table_add(t, table, column);
    }
    ew_table typed = {predicted->classes}; /* each class once */
    void *values = ew_table_add_scalars(t, &typed, "prediction", type);
    size_t *rows;
    EW_TRY(values ? EW_OK : ew_failure(t));
    for (uint32_t i = 0; i < predicted->classes; i++)
        if (type == EW_BOOL)
            ((uint8_t *)values)[i] = strcmp(class_name(classes, i), "true") == 0;
        else if (type == EW_I64)
            ew_parse_integer(ew_text_of(class_name(classes, i)), (int64_t *)values + i);
        else
            ew_parse_number(ew_text_of(class_name(classes, i)), (double *)values + i);
    EW_NEW(t, rows, predicted->rows);
    for (size_t row = 0; row < predicted->rows; row++)
        rows[row] = ew_label_of(predicted, row);
    EW_TRY(ew_column_take(t, typed.columns, rows, predicted->rows, &column));
    column.categorical = type == EW_I64;
    return ew_table_add(t, table, column);
}

typedef struct {
    const ew_predictions *predictions;
    uint32_t positive;
    double *scratch, *probability;
} probability_loop;

/* With several labels, a prediction's probability is that of all its yeses and noes together. */
static void find_probabilities(void *context, ew_piece piece) {
    const probability_loop *loop = context;
    const ew_labels *y = &loop->predictions->labels;
    double *p = loop->scratch + (size_t)piece.slot * y->classes;
    for (size_t row = piece.begin; row < piece.end; row++) {
        const uint32_t *next = ew_labels_at(y, row), *end = next + ew_label_count(y, row);
        ew_probabilities(ew_matrix_row(loop->predictions->logits, row), y->classes, y->multilabel, p);
        if (loop->predictions->score)
            loop->predictions->score[row] = p[loop->positive];
        loop->probability[row] = y->multilabel ? 1 : p[*next];
        for (uint32_t c = 0; y->multilabel && c < y->classes; c++) {
            bool yes = next < end && *next == c;
            loop->probability[row] *= yes ? p[c] : 1 - p[c];
            next += yes;
        }
    }
}

ew_status ew_logits_of_scores(ew_task *t, const ew_matrix *scores, ew_matrix *logits) {
    *logits = *scores;
    if (scores->columns > 1)
        return EW_OK;
    EW_TRY(ew_matrix_new(t, scores->rows, 2, logits));
    for (size_t row = 0; row < scores->rows; row++)
        ew_matrix_row(logits, row)[1] = scores->values[row];
    return EW_OK;
}

ew_status ew_predict_classes(ew_task *t, const ew_classes *classes, const ew_matrix *logits, ew_table *table,
                             ew_predictions *predictions) {
    assert(logits->columns == classes->names.count && logits->rows == table->rows);
    ew_pieces pieces = ew_pieces_of(logits->rows, LOGITS_A_PIECE / logits->columns + 1);
    probability_loop loop = {predictions, classes->positive};
    *predictions = (ew_predictions){logits};
    for (size_t i = 0; i < logits->rows * logits->columns; i++)
        if (!isfinite(logits->values[i]))
            return ew_fail(t, EW_UNDEFINED, "The model's outputs are not finite. Scale the features down.");
    EW_TRY(ew_decide(t, logits, classes->multilabel, &predictions->labels));
    EW_TRY(ew_add_prediction_column(t, classes, &predictions->labels, table));
    if (!(loop.probability = ew_table_add_scalars(t, table, "probability", EW_F64)))
        return ew_failure(t);
    if (classes->positive != EW_NONE && !(predictions->score = ew_table_add_scalars(t, table, "score", EW_F64)))
        return ew_failure(t);
    EW_NEW(t, loop.scratch, ew_slots(t, pieces) * logits->columns);
    return ew_for(t, pieces, find_probabilities, &loop);
}
