/* The log: one line for each event, on standard error. */
#pragma once

#include <stdbool.h>

#include "core/base/status.h"

enum { EW_REQUEST_ID_SIZE = 65 };

/* From here on each line is a JSON object. Only for the start, while no other thread runs. */
void ew_log_as_json(void);

/* Puts the time in front. Control characters become '?', so users' text cannot forge a line. */
void ew_log(const char *format, ...) EW_PRINTF(1);

/* A value is text, or else a number. */
typedef struct {
    const char *name, *text;
    double number;
    int decimals;
} ew_log_field;

/* Writes `event name=value ...`, up to the first field without a name. Text that is not a plain word is quoted, so
 * users' text cannot forge a field. Long text is cut short. */
void ew_log_event(const char *event, const ew_log_field *fields);

/* Microseconds since 1970, and that as ISO 8601 to the millisecond, which sorts as text. */
int64_t ew_wall_clock(void);
enum { EW_TIMESTAMP_SIZE = 32 };
void ew_format_time(int64_t microseconds, char text[EW_TIMESTAMP_SIZE]);
