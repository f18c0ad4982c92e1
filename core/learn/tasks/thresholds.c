#include "core/learn/tasks/thresholds.h"

#include <assert.h>

#include "core/base/sort.h"
#include "core/learn/features/categories.h"
#include "core/learn/model/stored_table.h"
#include "core/learn/tasks/split.h"

/* The held-out rows by falling score. An item's index is 1 if it is positive. */
typedef struct {
    ew_keyed *items;
    size_t count, positives;
} ranked_rows;

static ew_status rank_held_out(ew_task *t, const ew_classes *classes, const ew_table *trained, ranked_rows *r) {
    const ew_column *split = ew_table_find(trained, "split"), *score = ew_table_find(trained, "score");
    ew_text positive = ew_string(&classes->names, classes->positive);
    ew_column label;
    uint8_t *role;
    EW_TRY(ew_column_as_text(t, ew_table_find(trained, "label"), trained->rows, &label));
    EW_NEW(t, role, trained->rows);
    if (split)
        EW_TRY(ew_read_split(t, split, trained->rows, role, &(bool){0}));
    EW_NEW(t, r->items, 2 * trained->rows);
    for (size_t row = 0; row < trained->rows; row++) {
        if (ew_is_null(&label, row) || (split && role[row] != EW_VAL && role[row] != EW_TEST))
            continue;
        ew_text name = ew_class_name_in(ew_element_text(&label, row));
        if (name.length == 0)
            continue;
        bool is_positive = ew_text_compare(name, positive) == 0;
        r->items[r->count++] = (ew_keyed){~ew_key_of_f64(ew_element_number(score, row)), .index = is_positive};
        r->positives += is_positive;
    }
    ew_sort_keyed(r->items, r->count, r->items + r->count);
    return ew_check(t);
}

static bool ends_run(const ranked_rows *r, size_t i) {
    return i + 1 == r->count || r->items[i + 1].key != r->items[i].key;
}

ew_status ew_keep_held_out_rows(ew_task *t, const ew_table *judged, size_t first, ew_model m) {
    ew_column columns[] = {*ew_table_find(judged, "label"), *ew_table_find(judged, "score")};
    size_t count = judged->rows - first, *rows;
    ew_table held;
    EW_NEW(t, rows, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = first + i;
    EW_TRY(ew_table_take(t, &(ew_table){judged->rows, EW_COUNT(columns), columns}, rows, count, &held));
    EW_TRY(ew_model_put_integer(t, m, "held_out_rows", (int64_t)count));
    return ew_table_save(t, &held, ew_submodel(m, "held_out"));
}

ew_status ew_threshold_table(ew_task *t, const ew_classes *classes, ew_model m, const ew_table *trained,
                             ew_table *table) {
    assert(classes->positive != EW_NONE && table->count == 0);
    ranked_rows r = {0};
    ew_table judged = *trained;
    if (ew_model_has(m, "held_out_rows"))
        EW_TRY(ew_table_load(t, ew_submodel(m, "held_out"), &judged));
    EW_TRY(rank_held_out(t, classes, &judged, &r));
    if (r.positives == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "output",
                             "Thresholds are measured on held-out labels, and none of this model's %zu is '%.*s'. "
                             "Train it with some of that class in val or test.",
                             r.count, EW_SHOW(ew_string(&classes->names, classes->positive)));
    size_t distinct = 0;
    for (size_t i = 0; i < r.count; i++)
        distinct += ends_run(&r, i);
    double growth = distinct > EW_MAX_THRESHOLDS ? pow((double)r.count, 1.0 / (EW_MAX_THRESHOLDS - 2)) : 1;

    table->rows = EW_MIN(distinct, EW_MAX_THRESHOLDS);
    double *threshold = ew_table_add_scalars(t, table, "threshold", EW_F64);
    int64_t *alerts = ew_table_add_scalars(t, table, "alerts", EW_I64);
    double *precision = ew_table_add_scalars(t, table, "precision", EW_F64);
    double *recall = ew_table_add_scalars(t, table, "recall", EW_F64);
    if (!threshold || !alerts || !precision || !recall)
        return ew_failure(t);
    size_t row = 0;
    double found = 0, next = 0;
    for (size_t i = 0; i < r.count; i++) {
        double above = (double)(i + 1);
        found += (double)r.items[i].index;
        if (!ends_run(&r, i) || (above < next && i + 1 < r.count))
            continue;
        threshold[row] = ew_f64_of_key(~r.items[i].key);
        alerts[row] = (int64_t)above;
        precision[row] = found / above;
        recall[row++] = found / (double)r.positives;
        next = above * growth;
    }
    table->rows = row;
    return EW_OK;
}

ew_status ew_apply_threshold(ew_task *t, const ew_classes *classes, double threshold, ew_table *table) {
    assert(classes->positive != EW_NONE);
    const double *score = ew_table_find(table, "score")->values;
    uint8_t *unscored = ew_table_find(table, "score")->nulls;
    const ew_column *probability = ew_table_find(table, "probability");
    ew_table decided = {table->rows};
    ew_labels predicted;
    uint32_t *class_of;
    EW_NEW(t, class_of, table->rows);
    for (size_t row = 0; row < table->rows; row++) {
        bool alert = score[row] >= threshold, scored = !unscored || !unscored[row];
        class_of[row] = !scored ? 0 : alert ? classes->positive : 1 - classes->positive;
        if (probability && scored)
            ((double *)probability->values)[row] = alert ? score[row] : 1 - score[row];
    }
    EW_TRY(ew_labels_from(t, class_of, table->rows, 2, &predicted));
    EW_TRY(ew_add_prediction_column(t, classes, &predicted, &decided));
    decided.columns[0].nulls = unscored;
    *ew_table_find(table, "prediction") = decided.columns[0];
    return EW_OK;
}
