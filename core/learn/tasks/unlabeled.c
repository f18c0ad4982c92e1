#include "core/learn/tasks/unlabeled.h"

#include "core/learn/features/categories.h"
#include "core/learn/tasks/classes.h"

typedef struct {
    ew_text name;
    size_t row, count; /* the first row that has it, and how many do */
} known_class;

bool ew_is_unlabeled(const ew_column *text, size_t row) {
    return ew_is_null(text, row) || ew_class_name_in(ew_element_text(text, row)).length == 0;
}

static ew_status find_classes(ew_task *t, const ew_column *text, size_t rows, known_class classes[2]) {
    for (size_t row = 0; row < rows; row++) {
        if (ew_is_unlabeled(text, row))
            continue;
        ew_text name = ew_class_name_in(ew_element_text(text, row));
        known_class *c = classes + (classes[0].count && !ew_text_equal(name, classes[0].name));
        if (c->count == 0)
            *c = (known_class){name, row};
        if (!ew_text_equal(name, c->name))
            return ew_fail_param(t, EW_INVALID_INPUT, "unlabeled",
                                 "unlabeled=negative needs a label of one class or two, but '%s' has more, such as "
                                 "'%.*s', '%.*s' and '%.*s'.",
                                 text->name, EW_SHOW(classes[0].name), EW_SHOW(classes[1].name), EW_SHOW(name));
        c->count++;
    }
    if (classes[0].count == 0)
        return ew_fail_param(t, EW_INVALID_INPUT, "label",
                             "The column '%s' is empty in every row, so there is no positive to learn from.",
                             text->name);
    return ew_check(t);
}

static bool says_yes(ew_text name) {
    return ew_text_is(name, "1") || ew_text_is(name, "true");
}

static bool second_is_positive(const known_class classes[2], const char *given) {
    if (classes[1].count == 0)
        return false;
    if (given)
        return ew_text_equal(classes[1].name, ew_text_of(given));
    if (says_yes(classes[0].name) != says_yes(classes[1].name))
        return says_yes(classes[1].name);
    return classes[1].count < classes[0].count;
}

/* Makes up the cell of a negative class that differs from the positive one, and puts it in every empty row. */
static ew_status invent_negative(ew_task *t, const ew_column *text, size_t rows, known_class positive,
                                 ew_column *filled) {
    union {
        uint8_t flag;
        uint32_t code;
        int64_t integer;
        float single;
        double number;
    } cell = {.integer = 0};
    if (ew_is_coded(filled->type)) {
        ew_dictionary names;
        ew_text name = ew_text_of(ew_text_is(positive.name, "negative") ? "other" : "negative");
        EW_TRY(ew_dictionary_over(t, &filled->strings, &names));
        EW_TRY(ew_dictionary_add(t, &names, name, &cell.code));
        filled->type = EW_TEXT;
        filled->strings = names.strings;
    } else if (ew_element_number(filled, positive.row) == 0) {
        switch (filled->type) {
        case EW_BOOL: cell.flag = 1; break;
        case EW_F32: cell.single = 1; break;
        case EW_F64: cell.number = 1; break;
        default: cell.integer = 1;
        }
    }
    size_t size = ew_type_size(filled->type);
    for (size_t row = 0; row < rows; row++)
        if (ew_is_unlabeled(text, row))
            memcpy((char *)filled->values + row * size, &cell, size);
    return EW_OK;
}

ew_status ew_fill_unlabeled(ew_task *t, const ew_column *label, size_t rows, const char **positive, ew_column *filled) {
    known_class classes[2] = {0};
    ew_column text;
    size_t *taken;
    *filled = *label;
    if (label->shape != EW_SCALAR) /* the task refuses it */
        return EW_OK;
    EW_TRY(ew_column_as_text(t, label, rows, &text));
    EW_TRY(find_classes(t, &text, rows, classes));
    if (second_is_positive(classes, *positive))
        EW_SWAP(classes[0], classes[1]);
    if (*positive && !ew_text_equal(classes[0].name, ew_text_of(*positive)))
        return ew_fail_param(t, EW_INVALID_PARAMETER, "positive",
                             "'positive' must be a class of the column '%s', such as '%.*s', and not '%.120s'.",
                             label->name, EW_SHOW(classes[0].name), *positive);
    if (!(*positive = ew_copy(t, classes[0].name.bytes, classes[0].name.length)))
        return ew_failure(t);
    EW_NEW(t, taken, rows);
    for (size_t row = 0; row < rows; row++)
        taken[row] = ew_is_unlabeled(&text, row) ? classes[classes[1].count > 0].row : row;
    EW_TRY(ew_column_take(t, label, taken, rows, filled));
    ew_free(t, taken);
    return classes[1].count ? EW_OK : invent_negative(t, &text, rows, classes[0], filled);
}
