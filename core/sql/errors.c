#include "core/sql/errors.h"

#include "core/sql/functions.h"

enum { SHOWN_BYTES = 30, MAX_LISTED_BYTES = 400 };

static bool starts_character(char byte) {
    return (byte & 0xC0) != 0x80;
}

/* " at line 2, column 7 (FORM nodes)"; or "" if the place is not known. */
static const char *place_of(ew_task *t, const char *text, ptrdiff_t offset) {
    if (offset < 0)
        return "";
    if ((size_t)offset >= strlen(text))
        return " at its end";
    size_t line = 1, column = 1, shown = EW_MIN(strcspn(text + offset, "\r\n"), SHOWN_BYTES);
    for (const char *c = text; c < text + offset; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + starts_character(*c);
    }
    while (!starts_character(text[(size_t)offset + shown]))
        shown++;
    const char *place = ew_format(t, " at line %zu, column %zu (%.*s)", line, column, (int)shown, text + offset);
    return place ? place : "";
}

static void offer(ew_task *t, ew_closest_name *closest, ew_buffer *list, const char *name) {
    ew_closest_name_try(closest, name);
    if (list->size < MAX_LISTED_BYTES)
        (void)ew_buffer_printf(t, list, "%s%.100s", list->size ? ", " : "", name);
}

/* What follows `prefix` in the message, or NULL. */
static const char *after(const char *message, const char *prefix) {
    return ew_text_starts(ew_text_of(message), prefix) ? message + strlen(prefix) : NULL;
}

/* Near misses are sought in the tables that the text names; an expression names none, and has but one. */
static const char *hint_for_column(ew_sandbox *s, const char *name) {
    ew_task *t = &s->task;
    const char *dot = strrchr(name, '.'), *owner = NULL;
    ew_closest_name closest = {dot ? dot + 1 : name};
    ew_buffer list = {0};
    const ew_sql_table *tables = s->source.tables;
    for (const ew_sql_table *table = tables; table < tables + s->source.table_count; table++) {
        if (table->piece)
            continue;
        if (!owner && !tables->piece && ew_table_find_usual(table->table, closest.name))
            owner = table->name;
        for (uint32_t i = 0; (tables->piece || strcasestr(s->source.text, table->name)) && i < table->table->count; i++)
            offer(t, &closest, &list, table->table->columns[i].name);
    }
    if (owner)
        return ew_format(t, " The table %s has a column of that name.", owner);
    return ew_format(t, "%s%s%s%s%s", ew_did_you_mean(t, &closest),
                     closest.best || dot ? "" : " Text goes in single quotes.", list.size ? " The columns are: " : "",
                     list.size ? (char *)list.data : "", list.size ? "." : "");
}

static const char *hint_for_table(ew_sandbox *s, const char *name) {
    ew_closest_name closest = {name};
    ew_buffer list = {0};
    for (size_t i = 0; i < s->source.table_count; i++)
        if (!s->source.tables[i].piece)
            offer(&s->task, &closest, &list, s->source.tables[i].name);
    return ew_format(&s->task, "%s The tables are: %s.", ew_did_you_mean(&s->task, &closest),
                     list.size ? (char *)list.data : "none");
}

/* Where a name first stands as a word of its own, for the errors that SQLite gives no place; or -1. */
static ptrdiff_t find_word(const char *text, const char *word) {
    static const char borders[] = " \t\r\n,;()\"`[]";
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || strchr(borders, at[-1])) && strchr(borders, at[strlen(word)]))
            return at - text;
    return -1;
}

ew_status ew_sql_fail(ew_sandbox *s, ptrdiff_t offset) {
    ew_task *t = &s->task;
    const char *text = s->source.text, *parameter = s->source.parameter, *hint = "", *name;
    EW_TRY(ew_check(t));
    if (sqlite3_errcode(s->db) == SQLITE_NOMEM)
        return ew_out_of_memory(t);
    const char *message = ew_sql_unmark_names(t, &s->names, sqlite3_errmsg(s->db));
    if (!message)
        return ew_failure(t);
    bool at_end = offset >= (ptrdiff_t)strlen(text) || strcmp(message, "incomplete input") == 0;
    if ((name = after(message, "no such column: "))) {
        hint = hint_for_column(s, name);
    } else if ((name = after(message, "cannot join using column ")) && strstr(name, " - ")) {
        name = ew_copy(t, name, (size_t)(strstr(name, " - ") - name));
        hint = name ? hint_for_column(s, name) : NULL;
    } else if ((name = after(message, "no such table: "))) {
        hint = hint_for_table(s, name);
    } else if ((name = after(message, "no such function: "))) {
        ew_closest_name closest = {name};
        ew_sql_closest_function(&closest);
        hint = ew_did_you_mean(t, &closest);
    } else if (after(message, "unrecognized token: \"'") || after(message, "unrecognized token: \"\"")) {
        message = "a quote is not closed";
    } else if (after(message, "not authorized to use function")) {
        hint = " None may read the clock, draw on chance, or run without a bound.";
    } else if (sqlite3_errcode(s->db) == SQLITE_AUTH) {
        message = "only a SELECT over the given tables is allowed";
    } else if (sqlite3_errcode(s->db) == SQLITE_TOOBIG) {
        hint = ew_format(t, " The limit is %d bytes.", sqlite3_limit(s->db, SQLITE_LIMIT_LENGTH, -1));
    } else if (at_end) {
        message = "syntax error, for something is missing";
        offset = (ptrdiff_t)strlen(text);
    }
    if (name && offset < 0)
        offset = find_word(text, name);
    const char *place = place_of(t, text, offset);
    EW_TRY(ew_check(t));
    return ew_fail_param(t, EW_INVALID_PARAMETER, parameter, "'%s' fails%s: %.200s.%s", parameter, place, message,
                         hint);
}
