#include "core/sql/comparisons.h"

#include <ctype.h>
#include <strings.h>

#include "core/base/parallel.h"
#include "core/sql/cells.h"
#include "core/sql/sandbox.h"
#include "core/sql/times.h"

enum { MAX_COMPARISONS = 32, STRINGS_PER_PIECE = 1 << 14 };

/* Recognising. */

typedef struct {
    enum { END, WORD, QUOTED_NAME, STRING, NUMBER, OTHER } kind;
    ew_text text; /* with any quotes */
} token;

#define DIGITS "0123456789"

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

/* These give the end of what begins at `at`. An open quote, or a number that is none, ends where it begins. */
static const char *past_quotes(const char *at) {
    const char *end = at;
    if (*at == '[')
        return (end = strchr(at, ']')) ? end + 1 : at;
    while ((end = strchr(end + 1, *at)) && *++end == *at) {
    }
    return end ? end : at;
}

static const char *past_number(const char *at) {
    const char *digits = at + (*at == '-' || *at == '+'), *end = digits + strspn(digits, DIGITS);
    if (*end == '.')
        end += 1 + strspn(end + 1, DIGITS);
    if (end == digits || (end == digits + 1 && *digits == '.'))
        return at;
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '-' || end[1] == '+');
        end = isdigit((unsigned char)*exponent) ? exponent + strspn(exponent, DIGITS) : end;
    }
    return is_in_word(*end) ? at : end;
}

static const char *past_other(const char *at) {
    const char *end;
    if (at[0] == '-' && at[1] == '-')
        return strchrnul(at, '\n');
    if (at[0] == '/' && at[1] == '*')
        return (end = strstr(at + 2, "*/")) ? end + 2 : at + strlen(at);
    return at + EW_MAX(strspn(at, "<>=!"), 1);
}

static token next_token(const char **rest) {
    const char *at = *rest + strspn(*rest, " \t\n\r"), *end;
    token found = {END};
    if (*at && strchr("'\"`[", *at) && (end = past_quotes(at)) > at) {
        found.kind = *at == '\'' ? STRING : QUOTED_NAME;
    } else if ((end = past_number(at)) > at) {
        found.kind = NUMBER;
    } else if (is_in_word(*at)) {
        found.kind = isdigit((unsigned char)*at) || *at == '$' ? OTHER : WORD;
        while (is_in_word(*end))
            end++;
    } else if (*at) {
        found.kind = OTHER;
        end = past_other(at);
    }
    found.text = (ew_text){at, (size_t)(end - at)};
    *rest = end;
    return found;
}

/* Whether a word or a quoted name is this name: in any case, or else exactly. */
static bool spells(token word, const char *name, bool any_case) {
    bool quoted = word.kind == QUOTED_NAME;
    const char *at = word.text.bytes + quoted, *end = word.text.bytes + word.text.length - quoted;
    if (!name || (!quoted && word.kind != WORD))
        return false;
    for (; at < end; at += 1 + (quoted && *at == *end), name++)
        if (any_case ? strncasecmp(at, name, 1) != 0 : *at != *name)
            return false;
    return !*name;
}

bool ew_sql_mentions(const char *text, const ew_column *c) {
    for (token word; (word = next_token(&text)).kind != END;)
        if (spells(word, c->name, true) || spells(word, c->alias, true))
            return true;
    return false;
}

static const ew_column *column_named(const ew_table *table, token name) {
    if (name.kind == WORD && sqlite3_keyword_check(name.text.bytes, (int)name.text.length))
        return NULL;
    for (const ew_column *c = table->columns; c < table->columns + table->count; c++)
        if (spells(name, c->name, false))
            return c->shape == EW_SCALAR ? c : NULL;
    return NULL;
}

/* The standings that an operator asks for, or 0. */
static unsigned standings_of(token operator) {
    static const struct {
        const char *text;
        unsigned wanted;
    } operators[] = {{"=", EW_EQUAL},
                     {"==", EW_EQUAL},
                     {"!=", EW_BELOW | EW_ABOVE},
                     {"<>", EW_BELOW | EW_ABOVE},
                     {"<", EW_BELOW},
                     {"<=", EW_BELOW | EW_EQUAL},
                     {">", EW_ABOVE},
                     {">=", EW_ABOVE | EW_EQUAL}};
    for (size_t i = 0; i < EW_COUNT(operators); i++)
        if (ew_text_is(operator.text, operators[i].text))
            return operators[i].wanted;
    return 0;
}

static bool is_equality(unsigned wanted) {
    return wanted == EW_EQUAL || wanted == (EW_BELOW | EW_ABOVE);
}

static bool is_word(token word, const char *keyword) {
    return word.kind == WORD && spells(word, keyword, true);
}

static bool read_moment(ew_text quoted, int64_t *microseconds) {
    return ew_sql_moment((ew_text){quoted.bytes + 1, quoted.length - 2}, microseconds);
}

/* TRUE and FALSE are literals unless a column has that name. What SQLite's tables may refuse is left to them. */
static bool is_literal(const ew_table *table, const ew_column *c, unsigned wanted, token literal) {
    if (c->type == EW_TIME)
        return literal.kind == STRING && read_moment(literal.text, &(int64_t){0});
    if ((c->type == EW_NODE || c->type == EW_MEMBER) && !is_equality(wanted))
        return literal.kind == STRING;
    if (!is_word(literal, "true") && !is_word(literal, "false"))
        return literal.kind == STRING || literal.kind == NUMBER;
    for (c = table->columns; c < table->columns + table->count; c++)
        if (spells(literal, c->name, true) || spells(literal, c->alias, true))
            return false;
    return true;
}

typedef struct {
    ew_column column;
    unsigned wanted;
    ew_text literal; /* as it is written */

    /* Its value beside that column. A long double holds every integer and every double. */
    bool is_text;
    ew_text text;
    long double number;
    ew_printer *scratch;
} comparison;

typedef struct {
    ew_task *task;
    comparison items[MAX_COMPARISONS];
    size_t count;
} conjunction;

static bool recognise(const ew_table *table, const char *text, conjunction *all) {
    token after;
    do {
        const ew_column *c = column_named(table, next_token(&text));
        unsigned wanted = standings_of(next_token(&text));
        token literal = next_token(&text);
        if (!c || !wanted || !is_literal(table, c, wanted, literal) || all->count == MAX_COMPARISONS)
            return false;
        all->items[all->count++] = (comparison){*c, wanted, literal.text};
    } while (is_word(after = next_token(&text), "and"));
    return after.kind == END;
}

/* Reading the literals. */

static ew_status read_value(ew_task *t, sqlite3_value *value, comparison *c) {
    bool numeric = !ew_is_coded(c->column.type) && c->column.type != EW_TIME;
    int type = numeric ? sqlite3_value_numeric_type(value) : SQLITE_TEXT;
    c->is_text = type == SQLITE_TEXT;
    if (!c->is_text) {
        c->number = type == SQLITE_INTEGER ? (long double)sqlite3_value_int64(value) : sqlite3_value_double(value);
        return EW_OK;
    }
    const char *text = (const char *)sqlite3_value_text(value);
    if (!text)
        return ew_out_of_memory(t);
    c->text.length = strlen(text);
    return (c->text.bytes = ew_copy(t, text, c->text.length)) ? EW_OK : ew_failure(t);
}

static ew_status read_values(void *context, sqlite3_stmt *row) {
    conjunction *all = context;
    for (size_t i = 0; i < all->count; i++) {
        sqlite3_value *value = sqlite3_value_dup(sqlite3_column_value(row, (int)i));
        ew_status status = value ? read_value(all->task, value, &all->items[i]) : ew_out_of_memory(all->task);
        sqlite3_value_free(value);
        EW_TRY(status);
    }
    return EW_OK;
}

static ew_status read_literals(ew_task *t, const char *parameter, conjunction *all) {
    ew_buffer list = {0};
    ew_sandbox *sandbox;
    for (size_t i = 0; i < all->count; i++) {
        ew_text literal = all->items[i].literal;
        EW_TRY(ew_buffer_printf(t, &list, "%s%.*s", i ? ", " : "", (int)literal.length, literal.bytes));
    }
    EW_TRY(ew_sandbox_open(t, (ew_sql_source){list.data, parameter}, &sandbox));
    EW_TRY(ew_sandbox_prepare(sandbox, "SELECT ", ""));
    return ew_sandbox_run(sandbox, read_values, all);
}

/* Comparing. */

static ew_standing standing_of(int order) {
    return order < 0 ? EW_BELOW : order > 0 ? EW_ABOVE : EW_EQUAL;
}

static long double number_of(const ew_column *cell, ew_printer *scratch) {
    const int64_t *integer = cell->values;
    if (cell->type == EW_I64 || (cell->type == EW_U64 && *integer >= 0))
        return (long double)*integer;
    return ew_sql_real(scratch, cell, 0);
}

/* To SQLite, every number is less than any text. */
static ew_standing compare_number(const ew_column *cell, const void *bound) {
    const comparison *c = bound;
    long double number = number_of(cell, c->scratch);
    return c->is_text ? EW_BELOW : standing_of((number > c->number) - (number < c->number));
}

static ew_standing compare_time(const ew_column *cell, const void *bound) {
    const comparison *c = bound;
    int64_t time = *(const int64_t *)cell->values, moment = 0;
    read_moment(c->literal, &moment);
    return standing_of((time > moment) - (time < moment));
}

typedef struct {
    const comparison *comparison;
    uint8_t *passed;
} string_test;

static void compare_strings(void *context, ew_piece piece) {
    const string_test *s = context;
    const comparison *c = s->comparison;
    for (uint32_t i = (uint32_t)piece.begin; i < piece.end; i++)
        s->passed[i] = (standing_of(strcmp(ew_string(&c->column.strings, i).bytes, c->text.bytes)) & c->wanted) != 0;
}

/* Text is compared once for each distinct string. Equality needs only the number of one. */
static ew_status text_condition(ew_task *t, const comparison *c, ew_condition *condition) {
    const ew_strings *strings = &c->column.strings;
    if (is_equality(c->wanted)) {
        uint32_t code = ew_strings_scan(strings, c->text);
        *condition =
            (ew_condition){c->column, c->wanted == EW_EQUAL ? EW_IS_BETWEEN : EW_IS_OUTSIDE, .low = code, .high = code};
        return EW_OK;
    }
    string_test test = {c};
    EW_NEW(t, test.passed, strings->count);
    *condition = (ew_condition){c->column, EW_HAS_STRING, .strings = test.passed};
    return ew_for(t, ew_pieces_of(strings->count, STRINGS_PER_PIECE), compare_strings, &test);
}

static ew_status make_conditions(ew_task *t, const char *parameter, conjunction *all, ew_condition *conditions) {
    ew_printer scratch = {t};
    EW_TRY(read_literals(t, parameter, all));
    for (size_t i = 0; i < all->count; i++) {
        comparison *c = &all->items[i];
        c->scratch = &scratch;
        EW_TRY(ew_column_load(t, &c->column));
        if (ew_is_coded(c->column.type))
            EW_TRY(text_condition(t, c, &conditions[i]));
        else
            conditions[i] =
                ew_comparing(&c->column, c->wanted, c->column.type == EW_TIME ? compare_time : compare_number, c);
    }
    return ew_check(t);
}

ew_status ew_narrow_by_comparisons(ew_task *t, const ew_table *table, ew_sql_expression expression, ew_mask *mask,
                                   bool *plain) {
    ew_task scratch; /* holds the columns, so that a mask that is remembered does not */
    conjunction all = {&scratch};
    *plain = recognise(table, expression.text, &all);
    if (!*plain || !mask)
        return EW_OK;
    ew_task_open_child(&scratch, t);
    scratch.for_cache = false;
    ew_condition conditions[MAX_COMPARISONS];
    ew_status status = make_conditions(&scratch, expression.parameter, &all, conditions);
    if (status == EW_OK)
        status = ew_mask_narrow_all(t, mask, conditions, all.count);
    ew_task_close(&scratch);
    return status;
}
