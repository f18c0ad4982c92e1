/* How a column of times compares in SQL. Its cells are text, but a text that reads as a time stands for that moment,
 * however it is written: 2025-06-01 12:00+02:00 equals 2025-06-01T10:00:00Z. */
#pragma once

#include "core/table/strings.h"

/* Reads what ew_parse_time() does. A bare year, month or hour stands for its first moment, as a bare date does. */
bool ew_sql_moment(ew_text text, int64_t *microseconds);

/* Refuses a text that begins with a digit and is no moment, such as Unix seconds or 01/06/2025. It was meant for a
 * time, and any answer would be wrong. Errors: EW_INVALID_PARAMETER. */
ew_status ew_sql_check_time(ew_task *t, const char *parameter, ew_text text);

/* The collation. Words sort before or after all moments, by their bytes. A text that is refused fails the task. */
int ew_sql_compare_times(ew_task *t, const char *parameter, ew_text a, ew_text b);
