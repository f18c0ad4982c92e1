#include "core/io/text/dot_tokens.h"

#include <ctype.h>

#include "core/io/scan.h"

/* Moves to the next line of something that began on builder->line. */
static ew_status continue_on_next_line(ew_task *t, ew_dot_tokens *d, const char *what) {
    if (d->copy.size > EW_MAX_LINE_LENGTH)
        return ew_fail_line(t, EW_TOO_LARGE, d->builder->line, "A string is longer than 64 MiB, which is the limit.");
    EW_TRY(ew_file_line(t, d->file, &d->rest));
    return d->rest.bytes ? EW_OK : ew_refuse(t, d->builder, "A %s that opens on this line is never closed.", what);
}

static ew_status skip_block_comment(ew_task *t, ew_dot_tokens *d) {
    const char *close;
    d->builder->line = d->file->line;
    for (ew_drop_bytes(&d->rest, 2); !(close = memmem(d->rest.bytes, d->rest.length, "*/", 2));)
        EW_TRY(continue_on_next_line(t, d, "comment"));
    ew_drop_bytes(&d->rest, (size_t)(close + 2 - d->rest.bytes));
    return EW_OK;
}

static ew_status skip_space(ew_task *t, ew_dot_tokens *d) {
    for (;;) {
        ew_drop_blanks(&d->rest);
        if (ew_text_starts(d->rest, "/*")) {
            EW_TRY(skip_block_comment(t, d));
        } else if (d->rest.length == 0 || *d->rest.bytes == '#' || ew_text_starts(d->rest, "//")) {
            EW_TRY(ew_file_line(t, d->file, &d->rest));
            if (!d->rest.bytes)
                return EW_OK;
        } else {
            return EW_OK;
        }
    }
}

/* A backslash escapes a quote, or joins two lines. Any other stays, for it means something only in a drawing. */
static ew_status copy_quoted(ew_task *t, ew_dot_tokens *d) {
    for (ew_drop_bytes(&d->rest, 1); !ew_text_starts(d->rest, "\"");) {
        if (d->rest.length == 0 || ew_text_is(d->rest, "\\")) {
            EW_TRY(ew_buffer_add(t, &d->copy, "\n", d->rest.length == 0));
            EW_TRY(continue_on_next_line(t, d, "string"));
            continue;
        }
        bool quote = ew_text_starts(d->rest, "\\\"");
        size_t length = *d->rest.bytes == '\\' ? 2 : strcspn(d->rest.bytes, "\"\\\r\n");
        EW_TRY(ew_buffer_add(t, &d->copy, d->rest.bytes + quote, length - quote));
        ew_drop_bytes(&d->rest, length);
    }
    ew_drop_bytes(&d->rest, 1);
    return EW_OK;
}

static ew_status copy_html(ew_task *t, ew_dot_tokens *d) {
    ew_drop_bytes(&d->rest, 1);
    for (size_t depth = 1;;) {
        if (d->rest.length == 0) {
            EW_PUSH(t, &d->copy, char, '\n');
            EW_TRY(continue_on_next_line(t, d, "'<'"));
            continue;
        }
        char c = *d->rest.bytes;
        ew_drop_bytes(&d->rest, 1);
        depth += c == '<';
        if (c == '>' && --depth == 0)
            return EW_OK;
        EW_PUSH(t, &d->copy, char, c);
    }
}

static bool begins_string(ew_text text) {
    return ew_text_starts(text, "\"") || ew_text_starts(text, "<");
}

static ew_status read_string(ew_task *t, ew_dot_tokens *d) {
    d->kind = EW_DOT_STRING;
    EW_TRY(ew_buffer_reserve(t, &d->copy, 1));
    for (d->copy.size = 0; begins_string(d->rest);) {
        EW_TRY(*d->rest.bytes == '"' ? copy_quoted(t, d) : copy_html(t, d));
        EW_TRY(skip_space(t, d));
        if (!ew_text_starts(d->rest, "+")) {
            d->text = (ew_text){d->copy.data, d->copy.size};
            return EW_OK;
        }
        ew_drop_bytes(&d->rest, 1);
        EW_TRY(skip_space(t, d));
    }
    return ew_refuse(t, d->builder, "A '+' joins two strings in quotes, and the second is missing.");
}

static bool is_letter(char c) {
    return isalpha((uint8_t)c) || c == '_' || (uint8_t)c >= 0x80;
}

/* Graphviz would cut `2nd` or `v1.2` in two, which nobody means. */
static ew_status read_word(ew_task *t, ew_dot_tokens *d) {
    const char *start = d->rest.bytes, *digits = start + (*start == '-'), *end = digits;
    size_t letters = 0, points = 0;
    for (; is_letter(*end) || isdigit((uint8_t)*end) || *end == '.'; end++) {
        letters += is_letter(*end);
        points += *end == '.';
    }
    bool name = is_letter(*start) && points == 0, number = letters == 0 && points <= 1 && digits + points < end;
    ew_text line = d->rest;
    d->kind = EW_DOT_WORD;
    d->text = (ew_text){start, EW_MAX((size_t)(end - start), 1)};
    if ((name || number) && (*end != '-' || end[1] == '-' || end[1] == '>'))
        return EW_OK;
    ew_text word = ew_take_word(&line);
    return ew_refuse(t, d->builder, "In DOT, '%.*s' is no name or number. Put it in double quotes.", EW_SHOW(word));
}

ew_status ew_dot_next(ew_task *t, ew_dot_tokens *d) {
    EW_TRY(skip_space(t, d));
    d->builder->line = d->file->line;
    if (!d->rest.bytes) {
        d->kind = EW_DOT_END;
        d->text = ew_text_of("");
        return EW_OK;
    }
    if (begins_string(d->rest))
        return read_string(t, d);
    if (ew_text_starts(d->rest, "->") || ew_text_starts(d->rest, "--")) {
        d->kind = d->rest.bytes[1] == '>' ? EW_DOT_ARROW : EW_DOT_LINE;
        d->text = (ew_text){d->rest.bytes, 2};
    } else if (strchr("{}[]=;,:", *d->rest.bytes)) {
        d->kind = (uint8_t)*d->rest.bytes;
        d->text = (ew_text){d->rest.bytes, 1};
    } else {
        EW_TRY(read_word(t, d));
    }
    ew_drop_bytes(&d->rest, d->text.length);
    return EW_OK;
}
