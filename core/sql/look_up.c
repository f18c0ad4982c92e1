#include "core/sql/look_up.h"

#include <stdlib.h>

#include "core/sql/times.h"

/* SQLite's reading of a decimal may be so many last places off ours. */
enum { LAST_PLACES = 4 };

static int add_group(ew_group_list *found, uint32_t group) {
    if (group == EW_NONE)
        return SQLITE_OK;
    if (found->count == found->capacity) {
        size_t capacity = 2 * found->capacity + 4;
        uint32_t *groups = sqlite3_realloc64(found->groups, capacity * sizeof *groups);
        if (!groups)
            return SQLITE_NOMEM;
        found->groups = groups;
        found->capacity = capacity;
    }
    found->groups[found->count++] = group;
    return SQLITE_OK;
}

static ew_text text_of_value(sqlite3_value *value) {
    const char *bytes = (const char *)sqlite3_value_text(value);
    return (ew_text){bytes ? bytes : "", bytes ? (size_t)sqlite3_value_bytes(value) : 0};
}

static int add_text(const ew_declared_column *d, ew_text text, ew_group_list *found) {
    const ew_strings *strings = &d->cells.strings;
    uint32_t string = found->next_string;
    if (string >= strings->count || !ew_text_equal(ew_string(strings, string), text))
        string = strings->count ? ew_dictionary_find(&d->strings, text) : EW_NONE;
    if (string == EW_NONE)
        return SQLITE_OK;
    found->next_string = string + 1;
    return add_group(found, string + 1);
}

/* A number may equal any text that reads as it, and a real also the 15 digits that SQLite rounds it to. */
static int add_numerals(const ew_declared_column *d, sqlite3_value *value, ew_group_list *found) {
    char digits[32];
    double number = sqlite3_value_double(value);
    uint64_t key = ew_key_of_f64(number);
    int code =
        add_text(d, ew_text_of(sqlite3_snprintf(sizeof digits, digits, "%lld", sqlite3_value_int64(value))), found);
    if (code == SQLITE_OK && sqlite3_value_type(value) == SQLITE_FLOAT)
        code = add_text(d, ew_text_of(sqlite3_snprintf(sizeof digits, digits, "%!.15g", number)), found);
    for (size_t i = ew_first_numeral(d->index, key - LAST_PLACES);
         code == SQLITE_OK && i < d->index->numeral_count && d->index->numerals[i].key <= key + LAST_PLACES; i++)
        code = add_group(found, (uint32_t)d->index->numerals[i].index);
    return code;
}

static int add_number(const ew_declared_column *d, sqlite3_value *value, ew_group_list *found) {
    ew_type type = d->cells.type;
    double number = sqlite3_value_double(value);
    int code = SQLITE_OK;
    if (type == EW_U64 && number >= 0x1p63) /* these are rounded */
        for (uint32_t group = d->index->groups - 1; code == SQLITE_OK && d->index->keys[group] > INT64_MAX; group--)
            code = add_group(found, group);
    uint64_t key = type == EW_I64   ? ew_key_of_i64(sqlite3_value_int64(value))
                   : type == EW_U64 ? (uint64_t)sqlite3_value_int64(value)
                                    : ew_key_of_f64(type == EW_F32 ? (float)number : number);
    return code == SQLITE_OK ? add_group(found, ew_group_of_key(d->index, key)) : code;
}

static int add_value(const ew_declared_column *d, sqlite3_value *value, ew_group_list *found) {
    int type = sqlite3_value_type(value);
    int64_t time;
    if (type == SQLITE_NULL || type == SQLITE_BLOB)
        return SQLITE_OK;
    if (ew_is_coded(d->cells.type))
        return type == SQLITE_TEXT ? add_text(d, text_of_value(value), found) : add_numerals(d, value, found);
    if (d->cells.type == EW_TIME) {
        char digits[32]; /* a year may be given as a number */
        ew_text text = type == SQLITE_TEXT
                           ? text_of_value(value)
                           : ew_text_of(sqlite3_snprintf(sizeof digits, digits, "%lld", sqlite3_value_int64(value)));
        return ew_sql_moment(text, &time) ? add_group(found, ew_group_of_key(d->index, ew_key_of_i64(time)))
                                          : SQLITE_OK;
    }
    if (type != SQLITE_TEXT)
        return add_number(d, value, found);
    sqlite3_value *copy = sqlite3_value_dup(value); /* reading text as a number changes it */
    int code = !copy                                             ? SQLITE_NOMEM
               : sqlite3_value_numeric_type(copy) == SQLITE_TEXT ? SQLITE_OK
                                                                 : add_number(d, copy, found);
    sqlite3_value_free(copy);
    return code;
}

static int compare_groups(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void drop_repeats(ew_group_list *found) {
    if (found->count < 2)
        return;
    qsort(found->groups, found->count, sizeof *found->groups, compare_groups);
    size_t kept = 1;
    for (size_t i = 1; i < found->count; i++)
        if (found->groups[i] != found->groups[kept - 1])
            found->groups[kept++] = found->groups[i];
    found->count = kept;
}

int ew_sql_look_up(const ew_declared_column *d, sqlite3_value *value, ew_group_list *found) {
    int code = add_value(d, value, found);
    drop_repeats(found);
    return code;
}

int ew_sql_look_up_list(const ew_declared_column *d, sqlite3_value *list, ew_group_list *found) {
    sqlite3_value *value;
    int code = sqlite3_vtab_in_first(list, &value);
    while (code == SQLITE_OK && (code = add_value(d, value, found)) == SQLITE_OK)
        code = sqlite3_vtab_in_next(list, &value);
    drop_repeats(found);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}
