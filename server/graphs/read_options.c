#include "server/graphs/read_options.h"

#include <ctype.h>

/* A member of ew_read_options, and how JSON writes it. */
typedef struct {
    const char *name;
    enum { TEXT, CHOICE, CHARACTER } type;
    size_t offset;
} field;

#define FIELD(name, type) \
    { #name, type, offsetof(ew_read_options, name) }

static const field fields[] = {FIELD(format, TEXT),       FIELD(encoding, TEXT),    FIELD(delimiter, CHARACTER),
                               FIELD(header, CHOICE),     FIELD(source, TEXT),      FIELD(target, TEXT),
                               FIELD(weight, TEXT),       FIELD(time, TEXT),        FIELD(node, TEXT),
                               FIELD(member, TEXT),       FIELD(source_type, TEXT), FIELD(target_type, TEXT),
                               FIELD(node_type, TEXT),    FIELD(directed, CHOICE),  FIELD(mirrored, CHOICE),
                               FIELD(decimal, CHARACTER), FIELD(time_format, TEXT), FIELD(sheet, TEXT)};

const char *ew_option_name(size_t i) {
    return i < EW_COUNT(fields) ? fields[i].name : NULL;
}

static ew_status read_character(ew_task *t, const char *parameter, const char *text, char *character) {
    static const char *const names[] = {"comma", "semicolon",  "tab",   "\\t", "pipe",
                                        "space", "whitespace", "point", "dot"};
    static const char characters[] = ",;\t\t|  ..";
    *character = strlen(text) == 1 ? *text : 0;
    for (size_t i = 0; i < EW_COUNT(names); i++)
        if (strcasecmp(text, names[i]) == 0)
            *character = characters[i];
    if (strcmp(parameter, "decimal") == 0 && *character != '.' && *character != ',')
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter, "'decimal' is a point or a comma.");
    if (strchr("\"\r\n", *character) || isalnum((uint8_t)*character))
        return ew_fail_param(t, EW_INVALID_PARAMETER, parameter,
                             "'delimiter' is one punctuation mark, or comma, semicolon, tab, pipe or space.");
    return EW_OK;
}

ew_status ew_options_from_json(ew_task *t, const json_t *object, ew_read_options *options) {
    *options = (ew_read_options){0};
    for (const field *f = fields; f < fields + EW_COUNT(fields); f++) {
        const json_t *value = json_object_get(object, f->name);
        void *place = (char *)options + f->offset;
        if (f->type == CHOICE && json_is_boolean(value))
            *(ew_choice *)place = json_is_true(value) ? EW_YES : EW_NO;
        else if (f->type == CHARACTER && json_is_string(value))
            EW_TRY(read_character(t, f->name, json_string_value(value), place));
        else if (f->type == TEXT && json_string_length(value) > 0)
            *(const char **)place = json_string_value(value);
    }
    return EW_OK;
}

ew_status ew_describe_reading(ew_task *t, const ew_builder *builder, json_t **read_as) {
    EW_JSON(t, *read_as, json_pack("{s:s, s:I}", "format", builder->used.format, "rows", (json_int_t)builder->records));
    for (const field *f = fields; f < fields + EW_COUNT(fields); f++) {
        const void *place = (const char *)&builder->used + f->offset;
        if (f->type == CHOICE && *(const ew_choice *)place)
            EW_TRY(ew_json_set(t, *read_as, f->name, json_boolean(*(const ew_choice *)place == EW_YES)));
        else if (f->type == CHARACTER && *(const char *)place)
            EW_TRY(ew_json_set(t, *read_as, f->name, json_stringn(place, 1)));
        else if (f->type == TEXT && *(const char *const *)place)
            EW_TRY(ew_json_set(t, *read_as, f->name, ew_json_text(*(const char *const *)place)));
    }
    if (builder->into == EW_EDGES && !builder->used.weight)
        return ew_json_set(t, *read_as, "weight", json_null());
    return EW_OK;
}
