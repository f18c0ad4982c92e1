/* Before a classifier trains: its labels, its split, and the part of them that it may see. */
#include "core/learn/tasks/classification.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/sort.h"
#include "core/learn/features/categories.h"
#include "core/table/parse.h"

ew_text ew_next_label(ew_text *rest, bool split) {
    const char *bar = split ? memchr(rest->bytes, '|', rest->length) : NULL;
    ew_text label = {rest->bytes, bar ? (size_t)(bar - rest->bytes) : rest->length};
    *rest = bar ? (ew_text){bar + 1, rest->length - label.length - 1} : (ew_text){0};
    return ew_class_name_in(label);
}

static ew_status note_splitting(ew_task *t, const ew_labels *y, const ew_column *text) {
    for (size_t row = 0; row < y->rows; row++)
        if (ew_label_count(y, row) > 1)
            return ew_note(t,
                           "Cells of '%s' were split at '|' into several labels: '%.*s' counts as %u classes. To take "
                           "each cell as one class, send multilabel=false.",
                           text->name, EW_SHOW(ew_element_text(text, row)), ew_label_count(y, row));
    return EW_OK;
}

/* Whether a label of numbers measures something. Classes are often numbered, but seldom by fractions, and seldom so
 * finely that each has only a few rows. */
static bool are_amounts(const ew_column *label, const ew_labels *y) {
    enum { MANY_FRACTIONS = 100, MANY_INTEGERS = 1000, FEW_ROWS = 10 };
    size_t filled = y->offsets[y->rows];
    bool fractions = false;
    for (size_t row = 0; row < y->rows && !fractions; row++)
        fractions = !ew_is_null(label, row) && fmod(ew_element_number(label, row), 1) != 0;
    return ew_mostly_unique(y->classes, filled, y->rows) || (fractions && y->classes > MANY_FRACTIONS) ||
           (y->classes > MANY_INTEGERS && filled < (size_t)FEW_ROWS * y->classes);
}

/* Classes are numbered as they appear, and a row's are in no order yet. */
static ew_status read_labels(ew_task *t, const ew_classification_options *options, ew_classification *c) {
    size_t rows = options->rows;
    bool split = options->bars != EW_BARS_KEPT;
    ew_dictionary names = {0};
    ew_buffer items = {0};
    ew_column text;
    ew_labels *y = &c->truth;
    EW_TRY(ew_column_as_text(t, c->label, rows, &text));
    EW_NEW(t, y->offsets, rows + 1);
    EW_TRY(ew_buffer_reserve(t, &items, rows * sizeof(uint32_t)));
    for (size_t row = 0; row < rows; y->offsets[++row] = items.size / sizeof(uint32_t))
        for (ew_text rest = ew_is_null(&text, row) ? (ew_text){0} : ew_element_text(&text, row); rest.bytes;) {
            ew_text label = ew_next_label(&rest, split);
            uint32_t number;
            if (label.length == 0)
                continue;
            EW_TRY(ew_dictionary_add(t, &names, label, &number));
            EW_PUSH(t, &items, uint32_t, number);
        }
    *y = (ew_labels){rows, names.strings.count, false, y->offsets, items.data};
    c->names = names.strings;
    if (ew_is_numeric(c->label->type) && !c->label->categorical && are_amounts(c->label, y))
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The label '%s' has mostly unique values or very many (%u numbers in %zu), so it does not "
                             "name classes. %s",
                             c->label->name, y->classes, (size_t)y->offsets[rows],
                             strcmp(c->noun, "node") == 0 ? "To predict a number, use node_regression."
                                                          : "Choose another column with 'label'.");
    if (ew_mostly_unique(y->classes, y->offsets[rows], rows))
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The label '%s' has mostly unique values (%u in %zu), so it does not name classes. Choose "
                             "another column with 'label'.",
                             c->label->name, y->classes, (size_t)y->offsets[rows]);
    return options->bars == EW_BARS_SPLIT_WITH_NOTE ? note_splitting(t, y, &text) : ew_check(t);
}

/* Whether a row that the model may see has several labels. Without roles, it may see all. */
static bool has_several(const ew_labels *y, const uint8_t *role) {
    for (size_t row = 0; row < y->rows; row++)
        if (ew_label_count(y, row) > 1 && (!role || role[row] <= EW_VAL))
            return true;
    return false;
}

static ew_status split_rows(ew_task *t, const ew_classification_options *options, ew_classification *c) {
    EW_NEW(t, c->role, c->truth.rows);
    if (options->split)
        EW_TRY(ew_read_split(t, options->split, c->truth.rows, c->role, &c->split_given));
    c->truth.multilabel = has_several(&c->truth, c->split_given ? c->role : NULL);
    return c->split_given ? EW_OK : ew_split_at_random(t, &c->truth, options->train, options->seed, c->role);
}

typedef struct {
    ew_text name;
    uint32_t number;
    bool trained;
} class_entry;

/* The trained first; then numbers by size; then words. */
static int compare_classes(const void *left, const void *right) {
    const class_entry *a = left, *b = right;
    double x, y;
    if (a->trained != b->trained)
        return a->trained ? -1 : 1;
    x = ew_parse_number(a->name, &x) ? x : INFINITY;
    y = ew_parse_number(b->name, &y) ? y : INFINITY;
    return x < y ? -1 : x > y ? 1 : ew_text_compare(a->name, b->name);
}

/* Renumbers each row's classes, sorts them and drops repeats. */
static ew_status renumber(ew_task *t, ew_labels *y, const uint32_t *number) {
    uint32_t *scratch;
    EW_NEW(t, scratch, y->offsets[y->rows]);
    for (size_t row = 0, begin = 0, kept = 0; row < y->rows; y->offsets[++row] = kept) {
        size_t end = y->offsets[row + 1];
        for (size_t at = begin; at < end; at++)
            y->items[at] = number[y->items[at]];
        ew_sort_u32(y->items + begin, end - begin, scratch);
        for (; begin < end; begin++)
            if (kept == y->offsets[row] || y->items[kept - 1] != y->items[begin])
                y->items[kept++] = y->items[begin];
    }
    ew_free(t, scratch);
    return EW_OK;
}

/* The model's classes and their order follow from the training rows alone, so no test label can sway it. */
static ew_status order_classes(ew_task *t, ew_classification *c, uint32_t *trained) {
    ew_labels *y = &c->truth;
    ew_dictionary names = {0};
    class_entry *classes;
    uint32_t *number;
    EW_NEW(t, classes, y->classes);
    EW_NEW(t, number, y->classes);
    for (uint32_t i = 0; i < y->classes; i++)
        classes[i] = (class_entry){ew_string(&c->names, i), i};
    for (size_t row = 0; row < y->rows; row++)
        for (uint32_t i = 0; c->role[row] == EW_TRAIN && i < ew_label_count(y, row); i++)
            classes[ew_labels_at(y, row)[i]].trained = true;
    qsort(classes, y->classes, sizeof *classes, compare_classes);
    *trained = 0;
    for (uint32_t i = 0; i < y->classes; i++) {
        EW_TRY(ew_dictionary_add(t, &names, classes[i].name, &number[classes[i].number]));
        *trained += classes[i].trained;
    }
    c->names = names.strings;
    return renumber(t, y, number);
}

static ew_status hide_test_labels(ew_task *t, ew_classification *c, uint32_t trained) {
    const ew_labels *all = &c->truth;
    ew_labels *seen = &c->examples.labels;
    *seen = (ew_labels){all->rows, trained, all->multilabel};
    EW_NEW(t, seen->offsets, all->rows + 1);
    EW_NEW(t, seen->items, all->offsets[all->rows]);
    for (size_t row = 0, count = 0; row < all->rows; seen->offsets[++row] = count)
        for (uint32_t i = 0; c->role[row] <= EW_VAL && i < ew_label_count(all, row); i++)
            if (ew_labels_at(all, row)[i] < trained)
                seen->items[count++] = ew_labels_at(all, row)[i];
    EW_TRY(ew_rows_in_role(t, seen, c->role, EW_TRAIN, &c->examples.train));
    return ew_rows_in_role(t, seen, c->role, EW_VAL, &c->examples.val);
}

static ew_status check_classes(ew_task *t, const ew_classification *c, uint32_t trained) {
    if (trained == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "There are no labelled training %ss: the column '%s' is empty for every %s%s.", c->noun,
                             c->label->name, c->noun, c->truth.classes ? " whose split is train" : "");
    bool only_positives = c->truth.classes == 1 && strcmp(c->noun, "member") != 0;
    const char *other_way = only_positives ? " If only the positives are known, send unlabeled=negative." : "";
    size_t labelled = 0;
    for (size_t row = 0; row < c->truth.rows; row++)
        labelled += c->role[row] == EW_TRAIN && ew_label_count(&c->truth, row);
    if (trained == 1 && labelled == 1)
        return ew_fail_param(
            t, EW_INVALID_INPUT, "label",
            "There are too few labels: one training %s, and so only one class, '%.*s', in the column '%s'. Label at "
            "least one of each class.%s",
            c->noun, EW_SHOW(ew_string(&c->names, 0)), c->label->name, other_way);
    if (trained == 1)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The training %ss have only one class, '%.*s', in the column '%s'. Label some of "
                             "another class too.%s",
                             c->noun, EW_SHOW(ew_string(&c->names, 0)), c->label->name, other_way);
    if (trained < c->truth.classes)
        return ew_note(t, "No training %s has %u of the classes, such as '%.*s', so they are never predicted.", c->noun,
                       c->truth.classes - trained, EW_SHOW(ew_string(&c->names, trained)));
    return EW_OK;
}

static ew_status choose_positive(ew_task *t, const ew_classification_options *options, ew_classification *c) {
    const ew_examples *e = &c->examples;
    const char *given = options->positive;
    c->classes.positive = EW_NONE;
    if (e->labels.multilabel || e->labels.classes != 2)
        return given
                   ? ew_fail_param(t, EW_INVALID_PARAMETER, "positive",
                                   "'positive' needs two classes and one label a %s, but '%s' has %u%s.", c->noun,
                                   c->label->name, e->labels.classes, e->labels.multilabel ? ", several at a time" : "")
                   : EW_OK;
    if (given) {
        if ((c->classes.positive = ew_strings_scan(&c->names, ew_text_of(given))) < 2)
            return EW_OK;
        return ew_fail_param(t, EW_INVALID_PARAMETER, "positive", "'positive' must be '%.*s' or '%.*s', not '%.120s'.",
                             EW_SHOW(ew_string(&c->names, 0)), EW_SHOW(ew_string(&c->names, 1)), given);
    }
    size_t second = 0;
    for (size_t i = 0; i < e->train.count; i++)
        second += ew_label_of(&e->labels, e->train.items[i]);
    c->classes.positive = 2 * second <= e->train.count;
    return EW_OK;
}

ew_status ew_classification_open(ew_task *t, const ew_classification_options *options, ew_classification *c) {
    assert(options->label && options->train > 0 && options->train <= 1);
    uint32_t trained = 0;
    *c = (ew_classification){options->noun, options->label};
    if (c->label->shape != EW_SCALAR)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The label '%s' holds vectors. Write several labels as text, such as a|b.",
                             c->label->name);
    EW_TRY(read_labels(t, options, c));
    EW_TRY(split_rows(t, options, c));
    EW_TRY(order_classes(t, c, &trained));
    EW_TRY(check_classes(t, c, trained));
    EW_TRY(hide_test_labels(t, c, trained));
    c->classes = (ew_classes){.names = {trained, c->names.ends, c->names.bytes},
                              .multilabel = c->truth.multilabel,
                              .label_type = c->label->type};
    EW_TRY(choose_positive(t, options, c));
    return options->balanced ? ew_balance_classes(t, &c->examples) : EW_OK;
}
