#include "server/app/log.h"

#include <assert.h>
#include <stb/stb_sprintf.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "core/catalog/json.h"
#include "core/table/calendar.h"

int64_t ew_wall_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void ew_format_time(int64_t microseconds, char text[EW_TIMESTAMP_SIZE]) {
    const int64_t end_of_9999 = 253402300799999999; /* a fifth digit would sort first */
    ew_moment at = ew_moment_of(EW_MIN(microseconds, end_of_9999));
    stbsp_snprintf(text, EW_TIMESTAMP_SIZE, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", at.date.year, at.date.month,
                   at.date.day, at.hour, at.minute, at.second, at.microsecond / 1000);
}

static bool as_json;

void ew_log_as_json(void) {
    as_json = true;
}

enum { MAX_MESSAGE_LENGTH = 2000, MAX_VALUE_LENGTH = 300, MAX_FIELDS = 16 };

/* There is room for every byte to be escaped. */
typedef struct {
    char text[2 * (MAX_MESSAGE_LENGTH + MAX_FIELDS * MAX_VALUE_LENGTH)];
    size_t length;
} log_line;

static EW_PRINTF(2) void add(log_line *line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    line->length +=
        (size_t)stbsp_vsnprintf(line->text + line->length, (int)(sizeof line->text - line->length), format, arguments);
    va_end(arguments);
}

/* Control characters become '?'. Between quotes, so do all bytes beyond ASCII unless the text is UTF-8. */
static void add_text(log_line *line, const char *text, size_t max_length, bool quoted) {
    size_t length = strnlen(text, max_length);
    bool only_ascii = quoted && !ew_is_utf8((ew_text){text, length});
    add(line, "%s", quoted ? "\"" : "");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        if (quoted && (c == '"' || c == '\\'))
            line->text[line->length++] = '\\';
        line->text[line->length++] = c < ' ' || c == 0x7f || (c > 0x7f && only_ascii) ? '?' : text[i];
    }
    add(line, "%s", quoted ? "\"" : "");
}

static void begin_line(log_line *line) {
    char time[EW_TIMESTAMP_SIZE];
    ew_format_time(ew_wall_clock(), time);
    line->length = 0;
    add(line, as_json ? "{\"time\":\"%s\"," : "%s ", time);
}

static void end_line(log_line *line) {
    add(line, as_json ? "}\n" : "\n");
    fwrite(line->text, 1, line->length, stderr);
}

void ew_log(const char *format, ...) {
    char message[MAX_MESSAGE_LENGTH];
    log_line line;
    va_list arguments;
    va_start(arguments, format);
    stbsp_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    begin_line(&line);
    add(&line, "%s", as_json ? "\"event\":\"message\",\"message\":" : "");
    add_text(&line, message, sizeof message, as_json);
    end_line(&line);
}

void ew_log_event(const char *event, const ew_log_field *fields) {
    log_line line;
    begin_line(&line);
    add(&line, as_json ? "\"event\":\"%s\"" : "%s", event);
    for (const ew_log_field *f = fields; f->name; f++) {
        assert(f - fields < MAX_FIELDS);
        add(&line, as_json ? ",\"%s\":" : " %s=", f->name);
        if (f->text)
            add_text(&line, f->text, MAX_VALUE_LENGTH, as_json || !*f->text || strpbrk(f->text, " \"=\\"));
        else
            add(&line, "%.*f", f->decimals, f->number);
    }
    end_line(&line);
}
