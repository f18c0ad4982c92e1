#include "core/sql/names.h"

#include <ctype.h>
#include <sqlite3.h>

static char *copy_of(ew_task *t, const char *text) {
    return ew_copy(t, text, strlen(text));
}

ew_status ew_sql_find_twins(ew_task *t, ew_sql_names *names, const ew_table *table) {
    ew_dictionary folded = {0};
    uint32_t *first, number;
    EW_NEW(t, first, table->count);
    for (uint32_t i = 0; i < table->count; i++) {
        char *name = copy_of(t, table->columns[i].name);
        if (!name)
            return ew_failure(t);
        for (char *c = name; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        uint32_t before = folded.strings.count;
        EW_TRY(ew_dictionary_add(t, &folded, ew_text_of(name), &number));
        ew_free(t, name);
        if (number == before) {
            first[number] = i;
            continue;
        }
        EW_TRY(ew_dictionary_add(t, &names->twins, ew_text_of(table->columns[first[number]].name), &number));
        EW_TRY(ew_dictionary_add(t, &names->twins, ew_text_of(table->columns[i].name), &number));
    }
    return EW_OK;
}

static bool is_twin(const ew_sql_names *names, ew_text name) {
    return names->twins.strings.count && ew_dictionary_find(&names->twins, name) != EW_NONE;
}

static void mark_capitals(char *from, const char *to) {
    for (; from < to; from++)
        if (isupper((unsigned char)*from))
            *from = (char)(*from | 0x80);
}

char *ew_sql_mark_name(ew_task *t, const ew_sql_names *names, const char *name) {
    char *marked = copy_of(t, name);
    if (marked && is_twin(names, ew_text_of(name)))
        mark_capitals(marked, marked + strlen(marked));
    return marked;
}

static bool is_word_byte(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

/* Steps over a word, a comment, something in quotes, or else one byte. If that could be a column's name, it is left in
 * `name`, without its quotes. */
static char *skip_token(char *at, char *name) {
    *name = '\0';
    if (strncmp(at, "--", 2) == 0)
        return strchrnul(at, '\n');
    if (strncmp(at, "/*", 2) == 0) {
        char *end = strstr(at + 2, "*/");
        return end ? end + 2 : strchr(at, '\0');
    }
    char *end = at + 1, *to = name;
    if (strchr("'\"`[", *at)) {
        char quote = *at == '[' ? ']' : *at;
        for (; *end && (*end != quote || (quote != ']' && end[1] == quote)); end += 1 + (*end == quote))
            *to++ = *end;
        *(quote == '\'' ? name : to) = '\0';
        return end + (*end != '\0');
    }
    if (!is_word_byte(*at) && !strchr(":@", *at))
        return end;
    while (is_word_byte(*end))
        end++;
    bool is_function = end[strspn(end, " \t\r\n")] == '(';
    if (!is_function && !isdigit((unsigned char)*at) && !sqlite3_keyword_check(at, (int)(end - at)))
        *(char *)mempcpy(name, at, (size_t)(end - at)) = '\0';
    return end;
}

char *ew_sql_mark_names(ew_task *t, const ew_sql_names *names, const char *sql) {
    char *marked = copy_of(t, sql), *name = copy_of(t, sql);
    if (!marked || !name)
        return NULL;
    for (char *at = marked, *end; *at && names->twins.strings.count; at = end) {
        end = skip_token(at, name);
        if (is_twin(names, ew_text_of(name)))
            mark_capitals(at, end);
    }
    ew_free(t, name);
    return marked;
}

char *ew_sql_unmark_names(ew_task *t, const ew_sql_names *names, const char *text) {
    char *plain = copy_of(t, text);
    for (uint32_t i = 0; plain && i < names->twins.strings.count; i++) {
        ew_text twin = ew_string(&names->twins.strings, i);
        char *marked = ew_sql_mark_name(t, names, twin.bytes);
        if (!marked)
            return NULL;
        for (char *at = plain; (at = strstr(at, marked)); at += twin.length)
            memcpy(at, twin.bytes, twin.length);
        ew_free(t, marked);
    }
    return plain;
}
